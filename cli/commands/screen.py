"""`tickerdesk screen`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from ...core.conditions import parse_condition
from ...core.services import Services
from ...market.company.text import with_warnings
from ...market.screen import ScreenQuery
from ...portfolio.screening import Lists, screen_lists
from ..flags import MARKET, Json, MarketFlags
from ..output import show


async def command(
    *tickers: str,
    watchlist: str | None = None,
    depot_id: str | None = None,
    universe: str | None = None,
    where: Annotated[list[str] | None, Parameter(negative="")] = None,
    sort: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    columns: str | None = None,
    limit: int = 25,
    date: str | None = None,
    memory_id: str | None = None,
    as_json: Json = False,
    flags: MarketFlags = MARKET,
) -> int:
    """Compare tickers, or keep those that meet conditions. docs/facts.md lists the facts.

    Args:
        tickers: With no tickers and no list, the usual watchlist and depot.
        watchlist: A saved list.
        depot_id: This depot's holdings.
        universe: A saved universe, a file of tickers, or a screen of Yahoo's: yahoo:day_losers.
        where: Such as "pe_ttm below 20" or "close > sma_200". Repeat the flag for each.
        sort: A fact. With a minus before it, the largest come first.
        columns: Facts between commas, in place of the usual ones.
        limit: The most rows to show.
        date: YYYY-MM-DD; today by default.
        memory_id: The decision history whose open calls are shown.
    """
    conditions = [parse_condition(text) for text in where or ()]
    query = ScreenQuery(conditions, sort, (columns or "").replace(",", " ").split(), limit)
    named = Path(universe) if universe and Path(universe).is_file() else universe
    async with Services(flags.settings(memory_id=memory_id)) as services:
        lists = Lists(tickers, watchlist, depot_id, named)
        found = await screen_lists(services, lists, query, date)
    show(with_warnings(found.text(padded=True), found.warnings), found.as_data(), as_json)
    return 1 if len(found.screen.left_out) == found.screen.screened > 0 else 0
