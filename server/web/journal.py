"""The journal: the user's real trades and their results."""

from ...core.errors import validated
from ...journal.page import results_html
from ...journal.performance import money, performance
from ...journal.records import Selection
from ...journal.trades import Trades
from .visit import Visit

_TRADES_SHOWN = 50


async def page(visit: Visit) -> str:
    services = visit.services
    given = {name: visit.text(name) for name in Selection.model_fields}
    selection = validated(Selection, given, "Correct the filter:")
    found = await performance(services, selection)
    return visit.render(
        "journal.html",
        found=found,
        results=found.trades and await results_html(services, selection, found),
        trades=await services.get(Trades).history(selection, _TRADES_SHOWN),
        is_filtered=any(given.values()),
        money=money,
    )
