"""Growth, margins, balance sheet and valuation, from the statements known at the time."""

import datetime as dt

from ...core.catalogue import FactId
from ...core.facts import Fact, FactSheet
from ..catalogue import fundamentals as ids
from ..catalogue import industries
from ..company.accounts import Accounts, ratio, same_day_ratio
from ..company.company import Company
from ..company.fourth_quarter import DERIVED, derived_eps
from ..company.gaps import ODD_BEFORE, gaps_in, missing_measures
from ..company.multiples import free_cash_flow, owners_profit, value_behind_profit
from ..company.odd_quarters import OddQuarter, in_trailing_year, is_revenue_spike, odd_quarters
from ..company.returns import return_on
from ..prices import Prices
from ..records import Item, Statement
from .industries import add_industry_facts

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
        add_industry_facts(sheet, accounts)
    sheet.date = company.prices.last.date
    _valuation(sheet, company, accounts, odd)
    _dividend_yield(sheet, company.prices)
    facts = company.suited(sheet.facts)
    return facts, [
        *gaps_in(company, accounts, company.prices.last.date),
        *missing_measures(company, accounts, facts),
        *company.warnings,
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
            notes = [] if compared is now else [f"full year to {compared.period_end}"]
            is_spike = is_revenue_spike(accounts, accounts.year_before(compared))
            if is_spike or (item != "revenue" and _follows_odd_one(odd, compared)):
                notes.append(ODD_BEFORE)
            if uneven := accounts.uneven_weeks(compared):
                notes.append(f"in a {compared.span} {uneven}")
            sheet.add(growth, accounts.growth(compared, item), ", ".join(notes))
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
    converted = same_day_ratio(totals[ids.OPERATING_CASH_FLOW_TTM], profit)
    sheet.add(ids.CASH_CONVERSION, converted, "operating cash flow to profit")
    if profit:
        note = accounts.date_note(profit.end)
        sheet.add(ids.RETURN_ON_EQUITY, return_on(accounts, "equity", profit.end), note)
        sheet.add(industries.RETURN_ON_ASSETS, return_on(accounts, "assets", profit.end), note)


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
    sheet.add(ids.LIABILITIES_TO_EQUITY, same_day_ratio(newest("liabilities"), newest("equity")))
    sheet.add(
        ids.CURRENT_RATIO, same_day_ratio(newest("current_assets"), newest("current_liabilities"))
    )


def _valuation(
    sheet: FactSheet, company: Company, accounts: Accounts, odd: list[OddQuarter]
) -> None:
    for fact_id, measure in company.multiples.items():
        if fact_id.declaration.topic == ids.FUNDAMENTAL_FACTS.topic:
            sheet.add(fact_id, *measure)
    price, profit = company.price, owners_profit(accounts)
    if odd and price and profit and ids.MARKET_CAP in company.multiples:
        value = value_behind_profit(accounts, price)
        usual = profit.value - sum(each.excess for each in odd)
        sheet.add(ids.PE_NORMALISED, ratio(value, usual), "odd quarters at the usual margin")


def _dividend_yield(sheet: FactSheet, prices: Prices) -> None:
    # The last payment's anniversary may drift by a few days, and would be counted twice.
    recent = [paid for paid in prices.dividends if (prices.last.date - paid.date).days < 380]
    if not recent:
        return
    since = recent[-1].date - dt.timedelta(days=345)
    year = [paid for paid in recent if paid.date > since]
    # A file that starts later lacks some of the year's payments, unless their pace rules that out.
    start = min(prices.bars[0].date, prices.dividends[0].date)
    gap = (year[-1].date - year[0].date).days / max(len(year) - 1, 1)
    has_all = gap > 0 and round(365 / gap) <= len(year)
    if start <= since or (prices.last.date - start).days >= 364 or has_all:
        total = sum(paid.amount for paid in year)
        sheet.add(ids.DIVIDEND_YIELD, total / prices.last.close, "last year's payments")
