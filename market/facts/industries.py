"""The measures of banks, insurers, REITs and funds."""

from ...core.facts import Fact, FactSheet
from ..catalogue import industries as ids
from ..company.accounts import Accounts, ratio, same_day_ratio
from ..company.company import Company
from ..company.multiples import funds_from_operations, states_property_gains
from ..company.returns import loss_ratio


def add_industry_facts(sheet: FactSheet, accounts: Accounts) -> None:
    now, newest = accounts.latest, accounts.newest
    before, period = accounts.year_before(now), f"{now.span} to {now.period_end}"
    if equity := newest("equity"):
        per_share = ratio(equity.value, accounts.shares)
        sheet.add(ids.BOOK_VALUE_PER_SHARE, per_share, "with any preferred stock")
    sheet.add(ids.EQUITY_TO_ASSETS, same_day_ratio(equity, newest("assets")))
    sheet.add(ids.NET_INTEREST_INCOME, accounts.value(now, "net_interest_income"), period)
    sheet.add(ids.NET_INTEREST_INCOME_GROWTH, accounts.growth(now, "net_interest_income"))
    sheet.add(ids.EFFICIENCY_RATIO, accounts.margin(now, "noninterest_expense"), period)
    sheet.add(ids.EFFICIENCY_RATIO_YEAR_AGO, accounts.margin(before, "noninterest_expense"))
    sheet.add(ids.CREDIT_LOSS_PROVISION, accounts.value(now, "credit_loss_provision"), period)
    sheet.add(ids.CREDIT_LOSS_PROVISION_YEAR_AGO, accounts.value(before, "credit_loss_provision"))
    sheet.add(ids.LOANS_TO_DEPOSITS, same_day_ratio(newest("loans"), newest("deposits")))
    sheet.add(ids.LOSS_RATIO, loss_ratio(accounts, now), period)
    sheet.add(ids.LOSS_RATIO_YEAR_AGO, loss_ratio(accounts, before))
    sheet.add(ids.PREMIUM_GROWTH, accounts.growth(now, "premiums"))
    if funds := funds_from_operations(accounts):
        has_gains = states_property_gains(accounts)
        gains = "less gains on property" if has_gains else "with any gains on property still in it"
        sheet.add(
            ids.FFO_TTM, funds.value, f"year to {funds.end}, profit and depreciation, {gains}"
        )
        sheet.add(ids.FFO_PAYOUT, same_day_ratio(accounts.trailing_year("dividends_paid"), funds))
    sheet.add(ids.DEBT_TO_ASSETS, same_day_ratio(newest("total_debt"), newest("assets")))


def fund_facts(company: Company) -> list[Fact]:
    """A fund's cost and largest holdings."""
    profile, prices = company.profile, company.prices
    if company.business != "fund" or profile is None:
        return []
    sheet = FactSheet(company.profile_source, prices.last.date, company.instrument.currency or "")
    sheet.add(ids.EXPENSE_RATIO, profile.expense_ratio, "a year")
    # Elsewhere the assets may be in another currency than the listing.
    sheet.add(ids.FUND_ASSETS, profile.fund_assets if sheet.currency == "USD" else None)
    if holdings := profile.holdings:
        weight = sum(holding.weight for holding in holdings)
        sheet.add(ids.TOP_HOLDINGS_WEIGHT, weight, f"in the largest {len(holdings)}")
    for holding in holdings:
        sheet.add(ids.HOLDING.member(ticker=holding.ticker), holding.weight)
    return sheet.facts
