"""The longer record of a business: growth over years, returns, debt and shares."""

from statistics import median

from ...core.facts import Fact, FactSheet
from ..catalogue import business as ids
from ..company.accounts import Accounts, ratio
from ..company.company import Company
from ..company.multiples import ebitda, free_cash_flow, net_debt
from ..company.returns import return_on_capital, return_on_invested_capital


def business_facts(company: Company) -> list[Fact]:
    if (accounts := company.accounts) is None:
        return []
    sheet = company.sheet(accounts.latest.period_end)
    _over_years(sheet, accounts)
    _of_revenue(sheet, accounts)
    if accounts.business in ids.NET_DEBT.declaration.suits:
        _capital(sheet, accounts)
    if shares := accounts.newest("diluted_shares"):
        sheet.add(ids.DILUTED_SHARES, shares.value, accounts.date_note(shares.end))
    if compared := accounts.latest_compared("diluted_shares"):
        sheet.add(ids.SHARE_COUNT_CHANGE, accounts.growth(compared, "diluted_shares"))
    for fact_id, total in (
        (ids.BUYBACKS_TTM, accounts.trailing_year("buybacks")),
        (ids.STOCK_PAY_TTM, accounts.trailing_year("stock_pay")),
    ):
        if total:
            sheet.add(fact_id, total.value, accounts.date_note(total.end))
    return company.suited(sheet.facts)


def _over_years(sheet: FactSheet, accounts: Accounts) -> None:
    years = accounts.periods("year")[:5]
    if not years or (accounts.latest.period_end - years[0].period_end).days > 500:
        return
    note = f"a year, to {years[0].period_end}"
    sheet.add(ids.REVENUE_CAGR_3Y, accounts.growth_over(years[0], "revenue", 3), note)
    sheet.add(ids.REVENUE_CAGR_5Y, accounts.growth_over(years[0], "revenue", 5), "a year")
    *five, first = (
        accounts.margin(accounts.year_before(years[0], back), "net_income") for back in range(6)
    )
    margins = [margin for margin in five if margin is not None]
    usual = median(margins) if len(margins) >= 4 else None
    # A write-down or a windfall in the first year makes the rate, and not the business.
    is_odd = first and usual and not 0.5 < first / usual < 2
    note = f"a year, from a year with a net margin of {first:.1%}" if is_odd else "a year"
    sheet.add(ids.EPS_CAGR_5Y, accounts.growth_over(years[0], "eps_diluted", 5), note)
    sheet.add(ids.NET_MARGIN_5Y, usual, "median")


def _of_revenue(sheet: FactSheet, accounts: Accounts) -> None:
    for fact_id, total in (
        (ids.NET_MARGIN_TTM, accounts.trailing_year("net_income")),
        (ids.FCF_MARGIN, free_cash_flow(accounts)),
        (ids.STOCK_PAY_TO_REVENUE, accounts.trailing_year("stock_pay")),
    ):
        suits = accounts.business in fact_id.declaration.suits
        if suits and total and (revenue := accounts.twelve_months("revenue", total.end)):
            share = accounts.share_of_revenue(total.value, revenue, fact_id, total.end)
            sheet.add(fact_id, share, accounts.date_note(total.end))


def _capital(sheet: FactSheet, accounts: Accounts) -> None:
    if profit := accounts.trailing_year("operating_income"):
        end, note = profit.end, accounts.date_note(profit.end)
        sheet.add(ids.RETURN_ON_CAPITAL, return_on_capital(accounts, end), note)
        sheet.add(ids.RETURN_ON_INVESTED_CAPITAL, return_on_invested_capital(accounts, end), note)
    if debt := net_debt(accounts):
        has_securities = accounts.balance("investments", debt.end) is not None
        note = "less cash and securities" if has_securities else "less cash, but not securities"
        sheet.add(ids.NET_DEBT, debt.value, f"debt {note}, at {debt.end}")
        if debt.value > 0 and (earned := ebitda(accounts)):
            sheet.add(ids.NET_DEBT_TO_EBITDA, ratio(debt.value, earned.value))
