"""Growth, margins, balance sheet and valuation, from the statements known at the time."""

import datetime as dt
from collections.abc import Iterator

from ...core.catalogue import Business, FactId
from ...core.facts import Fact, FactSheet
from ..catalogue import fundamentals as ids
from ..company.accounts import Accounts, Total, ratio
from ..company.company import Company
from ..company.fourth_quarter import DERIVED, derived_eps
from ..company.multiples import free_cash_flow, funds_from_operations, owners_profit
from ..company.odd_quarters import OddQuarter, in_trailing_year, odd_quarters
from ..company.returns import loss_ratio, return_on
from ..prices import Prices
from ..records import Item, Records, Statement

_RESULTS = {
    "quarter": (ids.REVENUE_LAST_QUARTER, ids.NET_INCOME_LAST_QUARTER, ids.EPS_LAST_QUARTER),
    "year": (ids.REVENUE_LAST_YEAR, ids.NET_INCOME_LAST_YEAR, ids.EPS_LAST_YEAR),
}
_GROWTH: dict[Item, FactId] = {
    "revenue": ids.REVENUE_GROWTH_YOY,
    "net_income": ids.NET_INCOME_GROWTH_YOY,
    "eps_diluted": ids.EPS_GROWTH_YOY,
}
_MARGINS: dict[Item, tuple[FactId, FactId]] = {
    "gross_profit": (ids.GROSS_MARGIN, ids.GROSS_MARGIN_YEAR_AGO),
    "operating_income": (ids.OPERATING_MARGIN, ids.OPERATING_MARGIN_YEAR_AGO),
    "net_income": (ids.NET_MARGIN, ids.NET_MARGIN_YEAR_AGO),
}
_TRAILING: dict[Item, FactId] = {
    "revenue": ids.REVENUE_TTM,
    "net_income": ids.NET_INCOME_TTM,
    "operating_cash_flow": ids.OPERATING_CASH_FLOW_TTM,
}
_BALANCES: dict[Item, FactId] = {
    "cash": ids.CASH,
    "total_debt": ids.TOTAL_DEBT,
    "long_term_debt": ids.LONG_TERM_DEBT,
    "equity": ids.EQUITY,
}
# What such a business is judged by. None stands for a measure that no source here has.
_VITAL: dict[Business, dict[str, FactId | None]] = {
    "bank": {
        "net interest income": ids.NET_INTEREST_INCOME,
        "credit provisions": ids.CREDIT_LOSS_PROVISION,
        "loans and deposits": ids.LOANS_TO_DEPOSITS,
        "tangible book value": ids.PRICE_TO_TANGIBLE_BOOK,
        "regulatory capital (CET1)": None,
        "bad loans": None,
    },
    "insurer": {
        "the loss ratio (claims or medical costs over premiums)": ids.LOSS_RATIO,
        "premiums": ids.PREMIUM_GROWTH,
        "reserves": None,
    },
    "reit": {"funds from operations": ids.FFO_TTM, "debt": ids.DEBT_TO_ASSETS, "occupancy": None},
}
_CALLED = {"bank": "a bank or lender", "insurer": "an insurer", "reit": "a REIT"}


def fundamental_facts(company: Company) -> tuple[list[Fact], list[str]]:
    """The facts that suit the business, and warnings about what limits them."""
    if (accounts := company.accounts) is None:
        return [], company.warnings
    sheet, odd = company.sheet(accounts.latest.period_end), in_trailing_year(accounts)
    _results(sheet, accounts)
    _trailing_year(sheet, accounts)
    _odd_quarter(sheet, accounts, odd)
    _balance_sheet(sheet, accounts)
    if accounts.business != "ordinary":
        _of_the_trade(sheet, accounts)
    sheet.date = company.prices.last.date
    _valuation(sheet, company, accounts, odd)
    _dividend_yield(sheet, company.prices)
    facts = company.suited(sheet.facts)
    return facts, [
        *gaps_in(company, accounts, company.prices.last.date),
        *_unvalued(company, accounts),
        *_lacking(company, facts),
        *company.warnings,
    ]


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


def gaps_in(company: Company, accounts: Accounts, day: dt.date) -> Iterator[str]:
    """Warnings about newer periods or figures that the source lacks."""
    latest, source = accounts.latest, company.statements.source
    if accounts.is_overdue(day):
        yield (
            f"The newest statement from {source} is for the {latest.span} to "
            f"{latest.period_end}. A later one is probably missing."
        )
    yield from _incomplete(company.statements, latest)
    if (year := accounts.trailing_year("revenue")) and (latest.period_end - year.end).days > 45:
        bases = {
            s.origins["revenue"].basis for s in accounts.statements[:6] if "revenue" in s.origins
        }
        yield (
            f"Revenue is restated for only some quarters so far, so its twelve months and the "
            f"ratios on it are for the year to {year.end}, as then filed."
            if len(bases) > 1
            else f"A quarter is missing from {source}, so twelve-month figures and the ratios on "
            f"them are for the year to {year.end}, not to {latest.period_end}."
        )


def _unvalued(company: Company, accounts: Accounts) -> Iterator[str]:
    """Why the commonest ratios are missing, where the price is not the cause."""
    source, multiples = company.statements.source, company.multiples
    if company.price is None:
        return
    if accounts.shares() is None:
        yield f"No market value, and no ratio on it: {source} has no sound count of shares."
    if ids.PE_TTM in multiples or accounts.business not in ids.PE_TTM.declaration.suits:
        return
    if not (earned := accounts.trailing_year("eps_diluted") or owners_profit(accounts)):
        yield f"No P/E: {source} does not give twelve recent months of net income."
    elif earned.value <= 0:
        yield f"No P/E: the year to {earned.end} shows no profit."


def _lacking(company: Company, facts: list[Fact]) -> Iterator[str]:
    known = {fact.id for fact in facts}
    if vital := _VITAL.get(company.business):
        missing = ", ".join(name for name, fact_id in vital.items() if fact_id not in known)
        yield (
            f"{company.instrument.ticker} is measured as {_CALLED[company.business]}. "
            f"Missing from {company.statements.source}: {missing}."
        )


def _incomplete(statements: Records[Statement], latest: Statement) -> list[str]:
    """A vendor may publish a period's revenue or profit before the rest of its accounts."""
    earlier = (s for s in statements.items if s.span == latest.span and s is not latest)
    before = next(earlier, latest)
    missing = [item for item in before.values if item not in latest.values]
    if latest.values.keys() >= {"revenue", "net_income"} or not missing:
        return []
    return [
        f"{statements.source} lacks these for the {latest.span} to {latest.period_end}: "
        f"{', '.join(missing).replace('_', ' ')}. Figures that need them are left out, or are "
        "for the earlier period that they name."
    ]


def _results(sheet: FactSheet, accounts: Accounts) -> None:
    now = accounts.latest
    before = accounts.year_before(now)
    period = f"{now.span} to {now.period_end}"
    revenue, profit, eps = _RESULTS[now.span]
    sheet.add(revenue, accounts.value(now, "revenue"), period)
    sheet.add(profit, accounts.value(now, "net_income"), period)
    sheet.add(eps, accounts.value(now, "eps_diluted"), f"diluted, {period}")
    sheet.add(eps, derived_eps(accounts, now), f"diluted, {period}, {DERIVED}")
    odd = odd_quarters(accounts, 8)
    for item, growth in _GROWTH.items():
        if compared := accounts.latest_compared(item):
            note = "" if compared is now else f"full year to {compared.period_end}"
            if item != "revenue" and _follows_odd_one(odd, compared):
                note = ", ".join(filter(None, [note, "against an odd quarter a year before"]))
            sheet.add(growth, accounts.growth(compared, item), note)
    for item, (latest, year_ago) in _MARGINS.items():
        if accounts.business in latest.declaration.suits:
            sheet.add(latest, accounts.margin(now, item), period)
            sheet.add(year_ago, accounts.margin(before, item))


def _follows_odd_one(odd: list[OddQuarter], now: Statement) -> bool:
    """Whether the same period a year before is, or holds, an odd quarter."""
    reach = range(345, 385 if now.span == "quarter" else 700)
    ends = (each.statement.period_end for each in odd)
    return any((now.period_end - end).days in reach for end in ends)


def _trailing_year(sheet: FactSheet, accounts: Accounts) -> None:
    totals = {fact_id: accounts.trailing_year(item) for item, fact_id in _TRAILING.items()}
    totals[ids.EPS_TTM] = accounts.trailing_year("eps_diluted")
    totals[ids.FREE_CASH_FLOW_TTM] = free_cash_flow(accounts)
    for fact_id, total in totals.items():
        if total:
            sheet.add(fact_id, total.value, f"year to {total.end}")
    profit = totals[ids.NET_INCOME_TTM]
    converted = _same_period(totals[ids.OPERATING_CASH_FLOW_TTM], profit)
    sheet.add(ids.CASH_CONVERSION, converted, "operating cash flow to profit")
    if profit:
        note = accounts.date_note(profit.end)
        sheet.add(ids.RETURN_ON_EQUITY, return_on(accounts, "equity", profit.end), note)
        sheet.add(ids.RETURN_ON_ASSETS, return_on(accounts, "assets", profit.end), note)


def _odd_quarter(sheet: FactSheet, accounts: Accounts, odd: list[OddQuarter]) -> None:
    for each in odd[:1]:
        note = f"{each}; it is inside the trailing year"
        if (eps := accounts.value(each.statement, "eps_diluted")) is not None:
            sheet.add(ids.ODD_QUARTER_EPS, eps, note)
        else:
            sheet.add(
                ids.ODD_QUARTER_NET_INCOME, accounts.value(each.statement, "net_income"), note
            )


def _balance_sheet(sheet: FactSheet, accounts: Accounts) -> None:
    for item, fact_id in _BALANCES.items():
        if total := accounts.newest(item):
            sheet.add(fact_id, total.value, f"at {total.end}")
    newest = accounts.newest
    sheet.add(ids.LIABILITIES_TO_EQUITY, _same_period(newest("liabilities"), newest("equity")))
    sheet.add(
        ids.CURRENT_RATIO, _same_period(newest("current_assets"), newest("current_liabilities"))
    )


def _of_the_trade(sheet: FactSheet, accounts: Accounts) -> None:
    """The measures of banks, insurers and REITs."""
    now, newest = accounts.latest, accounts.newest
    before, period = accounts.year_before(now), f"{now.span} to {now.period_end}"
    if equity := newest("equity"):
        per_share = ratio(equity.value, accounts.shares())
        sheet.add(ids.BOOK_VALUE_PER_SHARE, per_share, "with any preferred stock")
    sheet.add(ids.EQUITY_TO_ASSETS, _same_period(equity, newest("assets")))
    sheet.add(ids.NET_INTEREST_INCOME, accounts.value(now, "net_interest_income"), period)
    sheet.add(ids.NET_INTEREST_INCOME_GROWTH, accounts.growth(now, "net_interest_income"))
    sheet.add(ids.EFFICIENCY_RATIO, accounts.margin(now, "noninterest_expense"), period)
    sheet.add(ids.EFFICIENCY_RATIO_YEAR_AGO, accounts.margin(before, "noninterest_expense"))
    sheet.add(ids.CREDIT_LOSS_PROVISION, accounts.value(now, "credit_loss_provision"), period)
    sheet.add(ids.CREDIT_LOSS_PROVISION_YEAR_AGO, accounts.value(before, "credit_loss_provision"))
    sheet.add(ids.LOANS_TO_DEPOSITS, _same_period(newest("loans"), newest("deposits")))
    sheet.add(ids.LOSS_RATIO, loss_ratio(accounts, now), period)
    sheet.add(ids.LOSS_RATIO_YEAR_AGO, loss_ratio(accounts, before))
    sheet.add(ids.PREMIUM_GROWTH, accounts.growth(now, "premiums"))
    if funds := funds_from_operations(accounts):
        has_gains = any("property_gains" in each.values for each in accounts.statements[:6])
        gains = "less gains on property" if has_gains else "with any gains on property still in it"
        sheet.add(
            ids.FFO_TTM, funds.value, f"year to {funds.end}, profit and depreciation, {gains}"
        )
        sheet.add(ids.FFO_PAYOUT, _same_period(accounts.trailing_year("dividends_paid"), funds))
    sheet.add(ids.DEBT_TO_ASSETS, _same_period(newest("total_debt"), newest("assets")))


def _valuation(
    sheet: FactSheet, company: Company, accounts: Accounts, odd: list[OddQuarter]
) -> None:
    for fact_id, measure in company.multiples.items():
        if fact_id.declaration.topic == ids.FUNDAMENTAL_FACTS.topic:
            sheet.add(fact_id, *measure)
    value, profit = company.multiples.get(ids.MARKET_CAP), owners_profit(accounts)
    if odd and value and profit:
        usual = profit.value - sum(each.excess for each in odd)
        sheet.add(ids.PE_NORMALISED, ratio(value.value, usual), "odd quarters at the usual margin")


def _dividend_yield(sheet: FactSheet, prices: Prices) -> None:
    # The last payment's anniversary may drift by a few days, and would be counted twice.
    recent = [paid for paid in prices.dividends if (prices.last.date - paid.date).days < 380]
    if recent:
        year = [paid.amount for paid in recent if (recent[-1].date - paid.date).days < 345]
        sheet.add(ids.DIVIDEND_YIELD, sum(year) / prices.last.close, "last year's payments")


def _same_period(top: Total | None, bottom: Total | None) -> float | None:
    return ratio(top.value, bottom.value) if top and bottom and top.end == bottom.end else None
