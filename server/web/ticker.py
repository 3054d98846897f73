"""One ticker: its chart with the desk's calls, accounts, valuation, documents and runs."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from urllib.parse import quote

from ...agents.reports.run_list import run_list
from ...core.asof import parse_date
from ...core.catalogue import Declaration, Unit
from ...core.errors import BadInput
from ...core.facts import format_value
from ...core.pages.charts import Chart, Mark, bar_chart, line_chart
from ...core.ratings import hold_band
from ...core.services import Services
from ...core.tickers import parse_ticker
from ...knowledge.documents.queries import list_documents, search_documents
from ...knowledge.documents.results import Contents, Passages, describe
from ...market.catalogue import MARKET_CATALOGUE
from ...market.catalogue.business import COLUMNS
from ...market.company.accounts import Span
from ...market.company.financials import Financials, company_financials
from ...market.company.valuation import Valuation, company_valuation
from ...market.market import Market
from ...market.prices import Prices
from ...market.records import Instrument
from ...memory.call_store import final_decisions
from ...memory.records import StoredCall
from ...portfolio.store import DepotStore
from ...portfolio.theses import OpenCalls, open_calls, return_since
from ..clock import market_view
from .portfolio import shown_name
from .visit import Redirect, Visit

# In sessions.
RANGES = {"3m": 63, "1y": 252, "5y": 1260}
_MOST_CALLS = 300
_SPAN_DAYS = {"quarter": 91, "year": 365}
# The first four of these that the company has are drawn.
_CHARTED = (
    "revenue", "operating_margin_pct", "eps_diluted", "free_cash_flow", "return_on_equity_pct",
    "net_income",
)  # fmt: skip


@dataclass(frozen=True)
class Listing:
    instrument: Instrument
    prices: Prices
    # Of the latest session, dividends included.
    day_move: float | None
    is_stale: bool


async def find(visit: Visit) -> Redirect:
    return Redirect(f"/tickers/{quote(parse_ticker(visit.text('ticker') or ''))}")


async def page(visit: Visit) -> str:
    services, ticker = visit.services, parse_ticker(visit.given["ticker"])
    shown, span, query = visit.text("range") or "1y", visit.text("span") or "year", visit.text("q")
    if shown not in RANGES or span not in ("year", "quarter"):
        raise BadInput(f"Give a range of {', '.join(RANGES)}, and a span of year or quarter.")
    listing, calls, watched, financials, valuation, documents = await asyncio.gather(
        visit.panel(read_listing, ticker),
        visit.panel_of("memory", _calls, ticker),
        visit.panel_of("memory", open_calls, (ticker,)),
        visit.panel_of("research", _financials, ticker, span),
        visit.panel_of("research", read_valuation, ticker),
        visit.panel_of("research", _documents, ticker, query),
    )
    plot = listing.value and _price_chart(
        listing.value.prices, RANGES[shown], calls.value or [], watched.value
    )
    lists = await services.get(DepotStore).watchlists() if visit.offers("portfolio") else {}
    watchlist = shown_name(None, list(lists), "watchlist") or "default"
    return visit.render(
        "ticker.html",
        listing=listing,
        calls=calls,
        watched=watched,
        financials=financials,
        valuation=valuation,
        documents=documents,
        ticker=ticker,
        range=shown,
        ranges=RANGES,
        plot=plot,
        runs=await run_list(services, ticker) if visit.offers("analysis") else None,
        watchlist=watchlist,
        is_watched=ticker in lists.get(watchlist, []),
        history=_history,
        history_charts=_history_charts,
        shown=_shown,
        describe=describe,
        hold_band=hold_band,
        catalogue=MARKET_CATALOGUE,
    )


async def read_listing(services: Services, ticker: str) -> Listing:
    view = await market_view(services, ticker, None, None)
    prices = await view.prices()
    before = view.calendar.shift(prices.latest.date, -1)
    is_stale = prices.last.date < view.calendar.last_closed(view.as_of.instant)
    return Listing(await view.instrument(), prices, return_since(prices, before), is_stale)


async def _calls(services: Services, ticker: str) -> list[StoredCall]:
    return await final_decisions(services, services.settings.memory_id, ticker, None, _MOST_CALLS)


async def _financials(services: Services, ticker: str, span: Span) -> Financials:
    view = await market_view(services, ticker, None, None)
    return await company_financials(services.get(Market), view, span)


async def read_valuation(services: Services, ticker: str) -> Valuation:
    view = await market_view(services, ticker, None, None)
    return await company_valuation(services.get(Market), view)


async def _documents(services: Services, ticker: str, query: str | None) -> Contents | Passages:
    view = await market_view(services, ticker, None, None)
    if query:
        return await search_documents(services, view, query)
    return await list_documents(services, view)


def _price_chart(
    prices: Prices, sessions: int, calls: list[StoredCall], watched: OpenCalls | None
) -> Chart | None:
    """With the levels of the newest open call."""
    days, levels = prices.days(sessions), {}
    if watched and watched.calls:
        call = watched.calls[0]
        names = ("low", "high") if call.rating == "Hold" else ("stop", "target")
        pairs = zip(names, (call.stop, call.target), strict=True)
        levels = {name: level.price for name, level in pairs if level}
    marks = [
        Mark(parse_date(call.decision_date), call.action, call.rating or call.signal)
        for call in calls
        # A call without a start has an imported date that could not be read.
        if call.action and call.start_date
    ]
    closes = [bar.close if (bar := prices.on(day)) else None for day in days]
    return line_chart(days, closes, levels=levels, marks=marks)


def _history(found: Financials) -> list[tuple[Declaration, list[float | None]]]:
    """Each row that has a value, newest period first."""
    rows = (
        (COLUMNS[key][0].declaration, [period.values[key] for period in found.periods])
        for key in found.periods[0].values
    )
    return [row for row in rows if any(value is not None for value in row[1])]


def _history_charts(found: Financials) -> list[tuple[str, Chart]]:
    slots, charts = _slots(found), []
    labels = [label for label, _ in slots]
    for key in _CHARTED:
        declared = COLUMNS[key][0].declaration
        values = [known.get(key) for _, known in slots]
        unit = "%" if declared.unit is Unit.PERCENT else ""
        if chart := bar_chart(labels, values, show=partial(_shown, declared), unit=unit):
            charts.append((declared.metric, chart))
    return charts[:4]


def _slots(found: Financials) -> list[tuple[str, Mapping[str, float | None]]]:
    """Each period's label and values, oldest first. One that the source lacks keeps its place."""
    slots, before = [], None
    for period in found.periods[::-1]:
        if before:
            missing = round((period.period_end - before).days / _SPAN_DAYS[found.span]) - 1
            slots += [(f"After {before:%Y-%m}", {})] * missing
        slots.append((f"{period.period_end:%Y-%m}", period.values))
        before = period.period_end
    return slots


def _shown(declared: Declaration, value: float | None) -> str:
    if value is None:
        return "–"
    return f"{value:,.2f}" if declared.unit is Unit.PER_SHARE else format_value(declared, value)
