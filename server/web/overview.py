"""The overview: what needs attention, open calls, holdings, and the record."""

import asyncio
from urllib.parse import quote, urlencode

from ...agents.reports.run_list import RunList, run_list
from ...core.pages.panel import Panel
from ...core.services import Services
from ...core.tickers import parse_ticker
from ...portfolio.morning import morning_brief
from ...portfolio.morning_report import MorningBrief
from ...portfolio.overview import read_depot
from ...portfolio.risk import PortfolioRisk, read_risk
from ...portfolio.store import DepotStore
from ...portfolio.theses import OpenCalls, WatchedCall, open_calls
from ...portfolio.watchlist import edit_watchlist
from .portfolio import depot_names, shown_name
from .record import final_records
from .visit import Redirect, Visit

_CALLS_SHOWN = 25
_TROUBLE_FIRST = ("broken", "stopped", "target_reached", "unknown", "intact")


async def page(visit: Visit) -> str:
    services = visit.services
    lists = await services.get(DepotStore).watchlists() if visit.offers("portfolio") else {}
    watchlist = shown_name(visit.text("watchlist"), list(lists), "watchlist")
    depots, depot = await depot_names(visit)
    runs = await run_list(services) if visit.offers("analysis") else RunList([], 0)
    listed = watchlist if watchlist in lists else None
    brief, calls, holdings, risk, record = await asyncio.gather(
        visit.panel(read_brief, listed, depot) if listed or depot else _nothing(),
        visit.panel_of("memory", open_calls),
        visit.panel(read_depot, depot) if depot else _nothing(),
        visit.panel(read_daily_risk, depot) if depot else _nothing(),
        visit.panel_of("memory", final_records),
    )
    has_runs = any(run.status != "failed" for run in runs.runs)
    if not (lists or depots or has_runs or record.value or record.problem):
        # While the record loads, the page renews itself: the home may hold imported calls.
        return visit.render("welcome.html", record=record)
    positions = risk.value.figures.positions if risk.value else []
    return visit.render(
        "overview.html",
        today=services.now().astimezone().date(),
        brief=brief,
        calls=calls,
        ranked_calls=ranked(calls.value)[: None if visit.text("calls") else _CALLS_SHOWN],
        holdings=holdings,
        risk=risk,
        risks={each.ticker: each.risk_share_pct for each in positions},
        record=record,
        runs=runs.runs,
        lists=lists,
        watchlist=watchlist or "default",
        depots=depots,
        depot=depot,
    )


async def edit_list(visit: Visit) -> Redirect:
    removed = visit.text("remove")
    tickers = [removed] if removed else (visit.text("tickers") or "").split()
    edit = "remove" if removed else "add"
    name, left = await edit_watchlist(visit.services, visit.text("watchlist"), tickers, edit)
    if from_page := visit.text("ticker"):
        return Redirect(f"/tickers/{quote(parse_ticker(from_page))}")
    return Redirect(f"/?{urlencode({'watchlist': name})}" if left else "/")


async def read_brief(
    services: Services, watchlist: str | None, depot: str | None
) -> MorningBrief | None:
    """None if there is only a depot, and it is all cash."""
    if watchlist is None and not (await services.get(DepotStore).load(depot)).ledger().positions:
        return None
    return await morning_brief(services, watchlist, depot)


async def read_daily_risk(services: Services, depot: str) -> PortfolioRisk:
    """With no shock, which the overview does not show, and so with no warning about one."""
    return await read_risk(services, depot, shock_pct=0)


async def _nothing() -> Panel[None]:
    return Panel()


def ranked(found: OpenCalls | None) -> list[WatchedCall]:
    calls = found.calls if found else []
    return sorted(calls, key=lambda c: (_TROUBLE_FIRST.index(c.state), -c.date.toordinal()))
