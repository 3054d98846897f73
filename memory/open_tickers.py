"""Which tickers have a final call whose horizon has not passed."""

import datetime as dt

from ..core.services import Services
from .files import Store
from .records import MANAGER, agent_name


async def tickers_with_open_calls(
    services: Services, memory_id: str | None, day: dt.date
) -> list[str]:
    """At some time on `day`, in this home's memory."""
    rows = await Store(services, memory_id).read(
        "SELECT DISTINCT ticker FROM decisions "
        "WHERE agent IN (:model, :rules) AND decision_date <= :after AND end_date >= :before",
        {
            "model": MANAGER,
            "rules": agent_name(MANAGER, "rules"),
            # An exchange's date may be a day from the user's.
            "before": str(day - dt.timedelta(days=1)),
            "after": str(day + dt.timedelta(days=1)),
        },
    )
    return [ticker for (ticker,) in rows]
