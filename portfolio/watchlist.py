"""Saved lists of tickers, and which tickers a brief covers."""

import datetime as dt
from collections.abc import Sequence
from typing import Literal, NamedTuple

from ..core.errors import BadInput
from ..core.services import Services
from ..core.tickers import parse_ticker
from .store import DepotStore, choose_name, suggest_name

MAX_TICKERS = 100
Edit = Literal["replace", "add", "remove"]
_HOW = "Save tickers with watchlist_set, or `tickerdesk watchlist add`."


class Coverage(NamedTuple):
    tickers: list[str]
    # Where they came from, in words.
    sources: list[str]
    warnings: list[str]


async def edit_watchlist(
    services: Services, name: str | None, tickers: Sequence[str], edit: Edit
) -> tuple[str, list[str]]:
    """The list's name, and what it holds now. An emptied list is gone."""
    store, given = services.get(DepotStore), _parsed(tickers)
    chosen = choose_name(name, list(await store.watchlists()), "watchlist")

    def apply(saved: list[str]) -> list[str]:
        if edit == "remove":
            if absent := [ticker for ticker in given if ticker not in saved]:
                raise BadInput(f"Watchlist {chosen} has no {', '.join(absent)}. Nothing changed.")
            return [ticker for ticker in saved if ticker not in given]
        return _parsed([*saved, *given]) if edit == "add" else given

    return chosen, await store.edit_watchlist(chosen, apply)


def list_text(name: str, tickers: Sequence[str]) -> str:
    return f"Watchlist {name}: {', '.join(tickers) or 'empty'}."


async def usual_list(services: Services) -> list[str]:
    """The list named `default`, or the only one. Raises if there are several others."""
    lists = await services.get(DepotStore).watchlists()
    return lists.get(choose_name(None, list(lists), "watchlist"), [])


async def coverage(
    services: Services,
    watchlist: str | None,
    depot_id: str | None,
    tickers: Sequence[str],
    day: dt.date | None,
) -> Coverage:
    """The tickers to brief. With none named: the usual list and depot."""
    store = services.get(DepotStore)
    lists, covered = await store.watchlists(), _parsed(tickers)
    sources, warnings = ["the tickers given"] if covered else [], []
    usual = watchlist is None and depot_id is None and not covered
    if watchlist is not None or (usual and lists):
        name = choose_name(watchlist, list(lists), "watchlist")
        if name not in lists:
            raise BadInput(
                f"There is no watchlist {name}.{suggest_name(name, list(lists))}", tool_hint=_HOW
            )
        covered += lists[name]
        sources.append(f"watchlist {name}")
    if depot_id is not None or (usual and await store.names()):
        try:
            depot = await store.load(depot_id)
        except BadInput as error:
            # If the usual watchlist has tickers, brief those even when the depot is ambiguous.
            if not (usual and covered):
                raise
            warnings.append(f"No holdings are covered. {error}")
        else:
            sources.append(f"depot {depot.name}")
            try:
                covered += depot.opened_ledger(day).positions
            except BadInput as error:
                if not covered:
                    raise
                warnings.append(f"No holdings are covered. {error}")
    if not covered:
        where = f" in {sources[0]}" if sources else ""
        raise BadInput(f"There is nothing to watch{where}.", tool_hint=_HOW)
    return Coverage(list(dict.fromkeys(covered)), sources, warnings)


def tickers_in(texts: Sequence[str]) -> list[str]:
    """Each text is a ticker, or several between commas."""
    words = (word for text in texts for word in text.split(",") if word.strip())
    return list(dict.fromkeys(map(parse_ticker, words)))


def _parsed(tickers: Sequence[str]) -> list[str]:
    parsed = tickers_in(tickers)
    if len(parsed) > MAX_TICKERS:
        raise BadInput(f"A watchlist takes {MAX_TICKERS} tickers, not {len(parsed)}. Split it.")
    return parsed
