"""The screen: tickers side by side, filtered by conditions."""

from ...core.conditions import parse_condition
from ...core.pages.panel import Panel
from ...core.services import Services
from ...market.catalogue import MARKET_CATALOGUE
from ...market.screen import MAX_TICKERS, USUAL_COLUMNS, ScreenQuery
from ...portfolio.screening import Lists, ScreenResult, screen_lists
from ...portfolio.store import DepotStore
from .visit import Visit

_FIELDS = ("tickers", "universe", "where", "columns", "sort", "date")
_ROWS = 100


async def page(visit: Visit) -> str:
    store = visit.services.get(DepotStore)
    fields = [visit.text(name) for name in _FIELDS]
    found = Panel()
    if any(fields) or await store.watchlists() or await store.names():
        found = await visit.panel(_screen, *fields, visit.whole_number("limit", _ROWS, MAX_TICKERS))
    groups = {
        group.title: [each for each in group.declarations if each.is_numeric and "{" not in each.id]
        for group in MARKET_CATALOGUE.groups
    }
    return visit.render("screen.html", found=found, groups=groups, rows=_ROWS)


async def _screen(
    services: Services,
    tickers: str | None,
    universe: str | None,
    where: str | None,
    columns: str | None,
    sort: str | None,
    date: str | None,
    limit: int,
) -> ScreenResult:
    conditions = [parse_condition(part) for part in (where or "").split(",") if part.strip()]
    query = ScreenQuery(conditions, sort, _words(columns) or USUAL_COLUMNS, limit)
    return await screen_lists(services, Lists(_words(tickers), universe=universe), query, date)


def _words(text: str | None) -> list[str]:
    return (text or "").replace(",", " ").split()
