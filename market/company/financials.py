"""A company's history as it was known at one instant: the query behind `company_financials`."""

import datetime as dt
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from ...core.catalogue import Business, Unit
from ...core.facts import Fact, numeric_fact
from ..catalogue.business import COLUMNS
from ..errors import NoData, UnknownSymbol
from ..facts.business import business_facts
from ..facts.industries import fund_facts
from ..market import Market
from ..prices import Prices
from ..records import Instrument, Item, Statement
from ..view import MarketView
from .accounts import Accounts, Span
from .company import Company, load_company
from .fourth_quarter import DERIVED, derived_eps, eps_growth
from .gaps import gaps_in
from .multiples import hides_revaluations
from .odd_quarters import odd_quarters
from .returns import loss_ratio, return_on, return_on_capital
from .segments import Segments, segment_facts, segments_at

PERIODS: dict[Span, int] = {"quarter": 12, "year": 10}
_AS_FILED: tuple[Item, ...] = (
    "revenue", "gross_profit", "operating_income", "net_income", "eps_diluted",
    "net_interest_income", "credit_loss_provision", "deposits", "premiums", "operating_cash_flow",
    "capital_expenditure", "stock_pay", "buybacks", "dividends_paid", "diluted_shares", "cash",
    "total_debt", "long_term_debt", "equity",
)  # fmt: skip
_MARGINS: dict[str, Item] = {
    "gross_margin_pct": "gross_profit",
    "operating_margin_pct": "operating_income",
    "net_margin_pct": "net_income",
    "efficiency_ratio_pct": "noninterest_expense",
}
# These can be empty though the source has their figures: after a loss, or with negative equity.
_RESTS_ON = {"eps_growth_pct": "eps_diluted", "return_on_equity_pct": "equity"}


@dataclass(frozen=True)
class Period:
    period_end: dt.date
    span: Span
    # When it was first filed, and when its revenue or profit last changed.
    filed: dt.date | None
    restated: dt.date | None
    # What is odd about it, if anything.
    odd: str | None
    # By the keys of `COLUMNS` that suit the business. Percentages are in points.
    values: Mapping[str, float | None]

    @property
    def name(self) -> str:
        return f"{'q' if self.span == 'quarter' else 'fy'}{self.period_end:%Y_%m}"


@dataclass(frozen=True)
class Financials:
    instrument: Instrument
    date: dt.date
    business: Business
    source: str
    currency: str | None
    span: Span
    periods: Sequence[Period] = ()
    segments: Segments = field(default_factory=Segments)
    # Of the trailing year and of several years; for a fund, its cost and holdings.
    measures: Sequence[Fact] = ()
    warnings: Sequence[str] = ()

    @property
    def facts(self) -> list[Fact]:
        return [*self._period_facts(), *self.measures, *segment_facts(self.segments)]

    def _period_facts(self) -> Iterator[Fact]:
        for period in self.periods:
            end, note = period.period_end, f"{period.span} to {period.period_end}"
            for key, value in period.values.items():
                if value is not None:
                    fact_id = COLUMNS[key][0].member(period=period.name)
                    yield numeric_fact(fact_id, value, self.source, end, self.currency or "", note)

    def as_data(self) -> dict[str, Any]:
        return {
            "ticker": self.instrument.ticker,
            "date": self.date,
            "business": self.business,
            "source": self.source,
            "currency": self.currency,
            "span": self.span,
            "periods": [
                {"period_end": each.period_end, "filed": each.filed, "restated": each.restated}
                | {"odd": each.odd, "id": each.name, **each.values}
                for each in self.periods
            ],
            "segments": [vars(each) | {"id": each.id} for each in self.segments.items],
            "measures": {fact.id: fact.value for fact in self.measures},
            "warnings": self.warnings,
        }


async def company_financials(
    market: Market, view: MarketView, span: Span, *, with_segments: bool = True
) -> Financials:
    company = await _load(market, view)
    instrument, accounts, date = company.instrument, company.accounts, view.as_of.date
    if accounts is None:
        if not (measures := fund_facts(company)):
            raise no_accounts(market, company, date)
        source, currency = company.profile_source, instrument.currency
        return Financials(instrument, date, "fund", source, currency, span, measures=measures)
    warnings = list(gaps_in(company, accounts, date))
    source = company.statements.source
    if not accounts.periods(span):
        other: Span = "year" if span == "quarter" else "quarter"
        warnings.append(f"{source} has no {span}s of {view.ticker}, so these are {other}s.")
        span = other
    periods, measures = _periods(company, accounts, span), business_facts(company)
    segments = await segments_at(market, view, span) if with_segments else Segments()
    warnings += _limits(company, accounts, periods)
    warnings += [*company.statements.warnings, *accounts.basis.warnings, *accounts.warnings]
    return Financials(
        instrument,
        date,
        company.business,
        source,
        accounts.currency,
        span,
        periods,
        segments,
        measures,
        [*warnings, *segments.warnings],
    )


def no_accounts(market: Market, company: Company, date: dt.date) -> NoData:
    ticker, online = company.instrument.ticker, market.source.is_online
    if company.business == "fund":
        return NoData(
            f"{ticker} is a fund, and has no accounts. Its cost and holdings come from Yahoo, "
            "for today only.",
            tool_hint="Ask company_financials with no date and no data folder.",
        )
    if company.business == "other":
        return NoData(
            f"{ticker} is no company, and has no accounts.", tool_hint="Try market_snapshot."
        )
    remedy = (
        "Check the ticker. For a US company's older accounts, set sec_contact."
        if online
        else f"Choose a later date, or add {ticker}.companyfacts.json or {ticker}.fundamentals.csv "
        "to the data folder."
    )
    causes = " ".join(company.statements.warnings) or f"No accounts of {ticker} by {date}."
    return NoData(f"{causes} {remedy}")


async def _load(market: Market, view: MarketView) -> Company:
    """Accounts can be read without prices, which only say what splits came after them."""
    try:
        prices = await view.prices()
    except (UnknownSymbol, NoData):
        prices = Prices("", view.calendar, [], [], [], None, [])
        company = await load_company(market, view, prices, await view.instrument())
        if company.accounts is None and not company.statements.warnings:
            raise
        return company
    return await load_company(market, view, prices, await view.instrument())


def _periods(company: Company, accounts: Accounts, span: Span) -> list[Period]:
    count = PERIODS[span]
    odd = odd_quarters(accounts, count) if span == "quarter" else []
    notes = {each.statement.period_end: each.why for each in odd}
    keys = [key for key, (_, suits) in COLUMNS.items() if company.business in suits]
    periods = []
    for statement in accounts.periods(span)[:count]:
        figures = dict(_figures(accounts, statement, keys))
        values = {key: _in_unit(key, figures.get(key)) for key in keys}
        end, first = statement.period_end, [*statement.versions][-1]
        filed, restated = first.filed, _restated(statement)
        periods.append(Period(end, span, filed, restated, notes.get(end), values))
    return periods


def _figures(
    accounts: Accounts, statement: Statement, keys: Sequence[str]
) -> Iterator[tuple[str, float | None]]:
    def value(item: Item) -> float | None:
        return accounts.value(statement, item)

    yield from ((item, value(item)) for item in _AS_FILED if item in keys)
    yield from ((k, accounts.margin(statement, item)) for k, item in _MARGINS.items() if k in keys)
    if (eps := derived_eps(accounts, statement)) is not None:
        yield "eps_diluted", eps
    yield "revenue_growth_pct", accounts.growth(statement, "revenue")
    yield "eps_growth_pct", eps_growth(accounts, statement)
    yield "return_on_equity_pct", return_on(accounts, "equity", statement.period_end)
    if "return_on_capital_pct" in keys:
        yield "return_on_capital_pct", return_on_capital(accounts, statement.period_end)
    if "loss_ratio_pct" in keys:
        yield "loss_ratio_pct", loss_ratio(accounts, statement)
    cash_flow, spent = value("operating_cash_flow"), value("capital_expenditure")
    if cash_flow is not None and spent is not None:
        yield "free_cash_flow", cash_flow - spent
    profit, depreciation = value("net_income"), value("depreciation")
    if profit is not None and depreciation is not None and not hides_revaluations(statement):
        one_offs = (value("property_impairment") or 0) - (value("property_gains") or 0)
        common = value("common_income")
        yield "ffo", (profit if common is None else common) + depreciation + one_offs


def _in_unit(key: str, value: float | None) -> float | None:
    if value is None:
        return None
    unit = COLUMNS[key][0].declaration.unit
    if unit is Unit.PERCENT:
        return round(value * 100, 4)
    return float(f"{value:.6g}") if unit is Unit.PER_SHARE else round(value)


def _restated(statement: Statement) -> dt.date | None:
    for version in statement.versions:
        for item in ("revenue", "net_income"):
            was = version.earlier and version.earlier.values.get(item)
            if was and abs(version.values.get(item, was) / was - 1) > 0.001:
                return version.filed
    return None


def _limits(company: Company, accounts: Accounts, periods: Sequence[Period]) -> Iterator[str]:
    source, span = company.statements.source, periods[0].span
    ends = [period.period_end for period in periods]
    longest = 125 if span == "quarter" else 385
    if holes := [str(a) for a, b in pairwise(ends) if (a - b).days > longest]:
        yield f"{source} lacks the {span}(s) just before {', '.join(holes)}."
    if span == "year" and (accounts.latest.period_end - ends[0]).days > 345:
        yield f"{source} lacks the year(s) after {ends[0]}. Its quarters go further."
    for period in periods:
        if period.odd:
            yield f"The quarter to {period.period_end} is odd: {period.odd}. Read its filing."
    shown = accounts.periods(span)[: len(periods)]
    if uneven := [f"{s.period_end} ({how})" for s in shown if (how := accounts.uneven_weeks(s))]:
        yield f"A 53-week year moves the growth of the {span}s to {', '.join(uneven)}."
    if derived := [str(s.period_end) for s in shown if derived_eps(accounts, s) is not None]:
        yield (
            f"Earnings per share to {', '.join(derived)} are {DERIVED}, and can be a few cents "
            "from the company's own."
        )
    if len({s.origins["revenue"].basis for s in shown if "revenue" in s.origins}) > 1:
        yield (
            "Revenue was restated, and not for all of these periods, so their levels are not all "
            "comparable. Each growth rate compares like with like."
        )
    empty = [key for key in periods[0].values if all(p.values[key] is None for p in periods)]
    if lacking := [key for key in empty if _RESTS_ON.get(key, key) in empty]:
        yield f"Not in {source}, so left empty: {', '.join(lacking)}."
    if any((period.values.get("equity") or 0) < 0 for period in periods):
        yield "There is no return on equity where equity is below zero."
    if accounts.latest.foreign:
        yield "Per-share figures are of the company's own shares, not of a depositary receipt."
