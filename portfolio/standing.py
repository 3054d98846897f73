"""The desk's decisions on a ticker that no later one has replaced."""

import datetime as dt
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, cast

from ..core.ratings import Rating
from ..core.services import Services
from ..market.view import MarketView
from ..memory.call_store import final_decisions
from ..memory.inputs import MAX_HORIZON
from ..memory.records import NewCall, StoredCall
from ..memory.window import window_of

# At one call a day, the oldest that can still be open is this far back.
_CALLS_READ = MAX_HORIZON * 3 // 2


@dataclass(frozen=True)
class StandingCall:
    rating: Rating
    date: dt.date
    instant: dt.datetime
    horizon_days: int
    last_session: dt.date
    confidence: float | None
    driver: str | None
    run_id: str | None
    # Made after its date.
    backdated: bool
    thesis: str | None
    # What was stored with it. A call stored by hand may hold any JSON under any key.
    details: Mapping[str, Any]

    def has_ended(self, view: MarketView) -> bool:
        return view.calendar.last_closed(view.as_of.instant) >= self.last_session

    def number(self, name: str) -> float | None:
        """A level as it was quoted at `instant`, or another positive number of `details`."""
        value: Any = self.details.get(name)
        return value if type(value) in (int, float) and 0 < value < math.inf else None

    def listed(self, name: str) -> list[object]:
        value = self.details.get(name)
        return value if isinstance(value, list) else []


async def standing_calls(
    services: Services, memory_id: str | None, view: MarketView, *, for_a_run: bool = False
) -> list[StandingCall]:
    """The manager's latest call of each horizon, ended or not, newest first.

    A call by rules replaces none by a model. A person is shown the words of a backdated call, and
    a run is not: they were written after its instant. Nor does a run see its own day's call, so
    that a rerun does not anchor on it.
    """
    memory_id = memory_id or services.settings.memory_id
    known = await final_decisions(services, memory_id, view.ticker, view.as_of.instant, _CALLS_READ)
    if for_a_run:
        known = [call for call in known if call.decision_date < str(view.as_of.date)]
    kept = _not_replaced(known)
    if not for_a_run and any(call.with_hindsight and call.thesis is None for call in kept):
        written = await final_decisions(services, memory_id, view.ticker, None, _CALLS_READ)
        by_id = {call.id: call for call in written}
        kept = [by_id.get(call.id, call) for call in kept]
    return [_standing(call, view) for call in kept]


def as_standing(call: NewCall, view: MarketView) -> StandingCall:
    """A run's own decision, which memory lacks if another was first on that day."""
    details = call.key_drivers
    return StandingCall(
        rating=cast(Rating, call.signal),
        date=call.as_of.date,
        instant=call.as_of.instant,
        horizon_days=call.horizon_days,
        last_session=window_of(view.calendar, call.as_of.instant, call.horizon_days).end,
        confidence=call.confidence,
        driver=call.driver,
        run_id=call.run_id,
        backdated=not call.as_of.live,
        thesis=call.thesis,
        details=details if isinstance(details, dict) else {},
    )


def _not_replaced(calls: Sequence[StoredCall]) -> list[StoredCall]:
    kept, taken = [], set()
    for call in calls:
        by_rules = call.driver == "rules"
        if call.rating and call.end_date and (call.horizon_days, by_rules) not in taken:
            kept.append(call)
            taken |= {(call.horizon_days, by_rules), (call.horizon_days, True)}
    return kept


def _standing(call: StoredCall, view: MarketView) -> StandingCall:
    assert call.rating and call.end_date
    instant, details = dt.datetime.fromisoformat(call.as_of), call.key_drivers
    return StandingCall(
        rating=call.rating,
        date=view.calendar.date_at(instant),
        instant=instant,
        horizon_days=call.horizon_days,
        last_session=dt.date.fromisoformat(call.end_date),
        confidence=call.confidence,
        driver=call.driver,
        run_id=call.run_id,
        backdated=call.with_hindsight,
        thesis=call.thesis,
        details=details if isinstance(details, dict) else {},
    )
