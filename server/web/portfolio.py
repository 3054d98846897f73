"""A depot's holdings, risk and ledger."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from ...core.errors import BadInput
from ...portfolio.catalogue import CORRELATION_SESSIONS
from ...portfolio.ledger_table import ledger_rows
from ...portfolio.overview import read_depot
from ...portfolio.risk import read_risk
from ...portfolio.store import DepotStore, choose_name
from ...portfolio.theses import open_calls
from .visit import Visit

_LEDGER_ROWS = 30


async def page(visit: Visit) -> str:
    depots, depot = await depot_names(visit)
    if depot is None:
        return visit.render("no_depot.html")
    ledger = (await visit.services.get(DepotStore).load(depot)).ledger()
    holdings, risk, calls = await asyncio.gather(
        visit.panel(read_depot, depot),
        visit.panel(read_risk, depot),
        visit.panel_of("memory", open_calls, tuple(ledger.positions)),
    )
    # The valued ledger also has the dividends and splits since the last change.
    entries = (holdings.value.ledger if holdings.value else ledger).entries
    return visit.render(
        "portfolio.html",
        depots=depots,
        depot=depot,
        holdings=holdings,
        risk=risk,
        calls=calls,
        correlation_sessions=CORRELATION_SESSIONS,
        ledger=ledger_rows(entries)[::-1][:_LEDGER_ROWS],
        entries=len(entries),
    )


async def depot_names(visit: Visit) -> tuple[list[str], str | None]:
    """All of them, and the one to show."""
    if not visit.offers("portfolio"):
        return [], None
    names = await visit.services.get(DepotStore).names()
    asked = visit.text("depot") or visit.services.settings.depot_id
    return names, shown_name(asked, names, "depot") if names else None


def shown_name(asked: str | None, known: Sequence[str], what: str) -> str | None:
    """Where a tool would ask which is meant, a page shows the first, and links to the others."""
    with suppress(BadInput):
        return choose_name(asked, known, what)
    return next(iter(known), None)
