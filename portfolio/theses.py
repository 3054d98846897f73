"""The desk's open calls, each with what has happened to it since."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ..core.errors import clip
from ..core.facts import format_price
from ..core.ratings import Rating, hold_band
from ..core.services import Services
from ..core.tickers import parse_ticker
from ..market.prices import Prices
from ..market.view import MarketView
from ..memory.call_store import elsewhere_notice
from ..memory.open_tickers import tickers_with_open_calls
from .call_conditions import WatchedCondition, watch_conditions
from .call_levels import Level, levels_of, restatement
from .pricing import Moment, for_each, view_of
from .standing import StandingCall, standing_calls

# "unknown": nothing is broken, but a condition or the levels could not be tested.
CallState = Literal["intact", "unknown", "target_reached", "stopped", "broken"]
_MAX_INVALIDATIONS, _MAX_CHARACTERS = 4, 400


class CallEvent(NamedTuple):
    state: CallState
    day: dt.date
    text: str


@dataclass(frozen=True)
class WatchedCall:
    """Levels are in today's shares, and in the listing's currency."""

    ticker: str
    rating: Rating
    date: dt.date
    horizon_days: int
    last_session: dt.date
    # Zero once it has ended.
    sessions_left: int
    confidence: float | None
    size_pct: float | None
    driver: str | None
    run_id: str | None
    # Made after its date.
    backdated: bool
    state: CallState
    # The session of what gave it that state. None while it is intact or unknown.
    since: dt.date | None
    # That, in words: "stop 95.00 crossed on 2025-05-14". Or what could not be tested.
    reason: str | None
    # A fraction, from the last close that it knew, dividends included.
    return_since: float | None
    # For a Hold, the lower and the upper edge of its band.
    stop: Level | None
    target: Level | None
    conditions: list[WatchedCondition]
    # These two are the manager's words: outside text. No fact tests an invalidation.
    thesis: str | None
    invalidations: list[str]

    @property
    def is_dead(self) -> bool:
        return self.state in ("stopped", "broken")

    @property
    def title(self) -> str:
        by = " by rules" if self.driver == "rules" else ""
        return f"{self.rating}{by} of {self.date} for {self.horizon_days} sessions"

    @property
    def status(self) -> str:
        state = self.state.replace("_", " ")
        return f"{state} ({self.reason})" if self.reason else state


@dataclass(frozen=True)
class OpenCalls:
    date: dt.date
    # By ticker, and newest first within each.
    calls: list[WatchedCall]
    # Why a ticker's calls could not be checked.
    unchecked: dict[str, str]
    warnings: list[str]

    def of(self, ticker: str) -> list[WatchedCall]:
        return [call for call in self.calls if call.ticker == ticker]


async def open_calls(
    services: Services,
    tickers: Sequence[str] | None = None,
    *,
    date: str | dt.date | None = None,
    memory_id: str | None = None,
) -> OpenCalls:
    """On `tickers`, or on any. A ticker with no open call costs no request for prices."""
    moment, warnings = Moment.of(services, date), []
    if tickers is None:
        memory = memory_id or services.settings.memory_id
        tickers = await tickers_with_open_calls(services, memory, moment.day)
        warnings = [*filter(None, [elsewhere_notice(services.settings)])]

    async def of_ticker(ticker: str) -> list[WatchedCall]:
        view = await view_of(services, parse_ticker(ticker), moment)
        return await open_calls_at(services, view, memory_id)

    found, unchecked = await for_each(services, sorted(tickers), of_ticker)
    calls = [call for of_one in found.values() for call in of_one]
    return OpenCalls(moment.day, calls, unchecked, warnings)


async def open_calls_at(
    services: Services,
    view: MarketView,
    memory_id: str | None,
    *,
    for_a_run: bool = False,
    most: int | None = None,
) -> list[WatchedCall]:
    """Newest first."""
    standing = await standing_calls(services, memory_id, view, for_a_run=for_a_run)
    if not (still_open := [call for call in standing if not call.has_ended(view)]):
        return []
    prices = await view.current_prices()
    return [await watch(services, view, prices, call) for call in still_open[:most]]


async def watch(
    services: Services, view: MarketView, prices: Prices, call: StandingCall
) -> WatchedCall:
    calendar, restated = view.calendar, restatement(call, prices)
    stop, target = levels_of(call, prices, restated)
    conditions = await watch_conditions(services, view, prices, call, restated)
    state, since, reason = _state(call.rating, stop, target, conditions)
    if restated is None and state in ("intact", "unknown"):
        state, reason = "unknown", f"its levels do not fit the prices of {call.date}"
    elif not (stop or target or conditions):
        reason = "it has no level or condition to test"
        if call.rating == "Hold":
            reason += f", and is right if it ends within {hold_band(call.horizon_days):.1%}"
    closed = calendar.last_closed(view.as_of.instant)
    # Those of the rules only repeat the stop.
    words = [] if call.driver == "rules" else call.listed("invalidation")
    invalidations = [clip(each, _MAX_CHARACTERS) for each in words if isinstance(each, str)]
    return WatchedCall(
        ticker=view.ticker,
        rating=call.rating,
        date=call.date,
        horizon_days=call.horizon_days,
        last_session=call.last_session,
        sessions_left=max(0, calendar.index_of(call.last_session) - calendar.index_of(closed)),
        confidence=call.confidence,
        size_pct=call.number("size_pct"),
        driver=call.driver,
        run_id=call.run_id,
        backdated=call.backdated,
        state=state,
        since=since,
        reason=reason,
        return_since=return_since(prices, calendar.last_closed(call.instant)),
        stop=stop,
        target=target,
        conditions=conditions,
        thesis=call.thesis,
        invalidations=invalidations[:_MAX_INVALIDATIONS],
    )


def return_since(prices: Prices, start: dt.date) -> float | None:
    """From the close of `start` to the latest price, dividends included."""
    closed = prices.total_return(start, prices.last.date)
    today = prices.return_since_close()
    return closed if closed is None or today is None else (1 + closed) * (1 + today) - 1


def events_of(
    rating: Rating, stop: Level | None, target: Level | None, conditions: Sequence[WatchedCondition]
) -> list[CallEvent]:
    """Each level that was crossed and each condition that came true."""
    events: list[CallEvent] = []
    for level, name, side in ((stop, "stop", "below"), (target, "target", "above")):
        if level and level.crossed_on:
            price, day = format_price(level.price), level.crossed_on
            if rating == "Hold":
                text = f"the Hold was wrong: the price left its band, {side} {price}, on {day}"
                events.append(CallEvent("stopped", day, text))
            else:
                state = "stopped" if level is stop else "target_reached"
                events.append(CallEvent(state, day, f"{name} {price} crossed on {day}"))
    if rating == "Hold":
        # Once it is wrong, the other edge adds nothing.
        events = sorted(events, key=lambda event: event.day)[:1]
    return events + [CallEvent("broken", c.broken_on, str(c)) for c in conditions if c.broken_on]


def _state(
    rating: Rating, stop: Level | None, target: Level | None, conditions: Sequence[WatchedCondition]
) -> tuple[CallState, dt.date | None, str | None]:
    """The first thing that went wrong, even if the target came before it."""
    if events := events_of(rating, stop, target, conditions):
        return min(events, key=lambda e: (e.state == "target_reached", e.day, e.state != "broken"))
    if untested := [each for each in conditions if each.state == "unknown"]:
        return "unknown", None, untested[0].problem
    return "intact", None, None
