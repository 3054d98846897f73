"""A call's stop and target in today's shares, and when the price first reached each."""

import datetime as dt
import math
from collections.abc import Sequence
from dataclasses import dataclass

from ..core.facts import round_price
from ..core.ratings import ACTION_OF
from ..market.prices import Prices
from ..market.records import Bar
from .money import times_apart
from .standing import StandingCall

# Closes that differ by less than this differ by rounding.
_ROUNDING = 0.002
# A call's levels centre this near its day's close. No dividend adjustment is larger, and no split
# is smaller.
_NEAR = 1.3
_RATIOS = (1.5, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 25, 30, 40, 50, 100)


@dataclass(frozen=True)
class Level:
    # In today's shares.
    price: float
    crossed_on: dt.date | None


@dataclass(frozen=True)
class Restatement:
    """What a call's figures are divided by, to compare with today's."""

    # For prices. A file that was replaced may also be adjusted for dividends.
    prices: float
    # For other figures per share.
    shares: float


def restatement(call: StandingCall, prices: Prices) -> Restatement | None:
    """By the close that the call saw, against that same close today: a file need not list splits.

    None if its levels fit no reading of today's prices.
    """
    seen = prices.calendar.last_closed(call.instant)
    stored, stored_day = call.number("close"), _day(call.details.get("close_date"))
    if stored and stored_day and (bar := prices.on(stored_day)):
        ratio = stored / bar.close
        listed = _nearest(ratio, [prices.split_factor(day) for day in (seen, call.date)])
        if times_apart(ratio, listed) < 1 + _ROUNDING:
            return Restatement(listed, listed)
        return Restatement(ratio, listed if times_apart(ratio, listed) < _NEAR else ratio)
    return _inferred(call, prices, seen)


def _inferred(call: StandingCall, prices: Prices, seen: dt.date) -> Restatement | None:
    """For a call with no stored close: one of format 1, or one stored from outside."""
    entry, stop, target = map(call.number, ("entry_price", "stop_loss", "price_target"))
    centre = entry or (math.sqrt(stop * target) if stop and target else None)
    level, bar = centre or stop or target, prices.on(seen)
    if level is None:
        return Restatement(prices.split_factor(call.date), prices.split_factor(call.date))
    ratio = level / (bar or prices.last).close
    # On a split's own day, it may be in the old shares or the new.
    listed = _nearest(ratio, [prices.split_factor(day) for day in (seen, call.date)])
    if bar is None or "splits" not in prices.unlisted or _fits(call, bar.close * listed):
        return Restatement(listed, listed)
    if centre:
        split = _nearest(ratio, [*_RATIOS, *(1 / each for each in _RATIOS)])
        if times_apart(ratio, split) < _NEAR and _fits(call, bar.close * split):
            return Restatement(split, split)
    return None


def _fits(call: StandingCall, close: float) -> bool:
    """Whether the call's levels could have been set at this close."""
    entry, below, above = map(call.number, ("entry_price", "stop_loss", "price_target"))
    if ACTION_OF[call.rating] == "SELL":
        below, above = above, below
    near_entry = entry is None or times_apart(entry, close) < _NEAR
    return near_entry and (below or 0) / _NEAR < close < (above or math.inf) * _NEAR


def levels_of(
    call: StandingCall, prices: Prices, restated: Restatement | None
) -> tuple[Level | None, Level | None]:
    """The stop and the target. Those of a Hold are the lower and the upper edge of its band."""
    bars, selling = bars_since(call, prices), ACTION_OF[call.rating] == "SELL"
    if call.rating == "Hold":
        # A stop still matters to a holder afterwards. A Hold said nothing of later prices.
        bars = [bar for bar in bars if bar.date <= call.last_session]

    def level(name: str, below: bool) -> Level | None:
        if restated is None or (stated := call.number(name)) is None:
            return None
        price = stated / restated.prices
        for bar in bars:
            # On the day of the call, the high and the low may be from before it.
            extreme = None if bar.date == call.date else bar.low if below else bar.high
            reached = extreme or bar.close
            if reached <= price if below else reached >= price:
                return Level(round_price(price), bar.date)
        return Level(round_price(price), None)

    return level("stop_loss", not selling), level("price_target", selling)


def bars_since(call: StandingCall, prices: Prices) -> list[Bar]:
    """Of the sessions that closed after the call, and of today's if it is open."""
    first = prices.calendar.next_to_close(call.instant + dt.timedelta(microseconds=1))
    return [*prices.between(first, prices.last.date), *filter(None, [prices.unfinished])]


def _day(text: object) -> dt.date | None:
    try:
        return dt.date.fromisoformat(str(text))
    except ValueError:
        return None


def _nearest(ratio: float, candidates: Sequence[float]) -> float:
    return min(candidates, key=lambda candidate: times_apart(ratio, candidate))
