"""A ticker's prices as they stood at one instant."""

import datetime as dt
import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter

from ..core.asof import AsOf
from .calendars import Calendar
from .records import Adjustment, Bar, Dividend, PriceHistory, Split

_DATE = attrgetter("date")
# No indicator looks further back than this.
_NOTED_FOR = dt.timedelta(days=600)
_MOST_NOTES = 5


@dataclass(frozen=True)
class Prices:
    """Closed sessions only, oldest first, in the shares of the as-of date.

    So that day's close is the price that traded, and earlier ones are comparable with it.
    """

    source: str
    calendar: Calendar
    bars: Sequence[Bar]
    splits: Sequence[Split]
    dividends: Sequence[Dividend]
    # Today's bar while the session is still open. No indicator or score uses it.
    unfinished: Bar | None
    warnings: Sequence[str]
    # Per share, of the dividends that have gone ex since the last close. Zero in a past run.
    paid_since_close: float = 0
    # What a file's bars may be adjusted for without saying so, and its first and last day.
    unlisted: frozenset[Adjustment] = frozenset()
    source_span: tuple[dt.date, dt.date] = (dt.date.min, dt.date.max)

    @property
    def last(self) -> Bar:
        return self.bars[-1]

    @property
    def latest(self) -> Bar:
        """Today's bar while the session is open, else the last."""
        return self.unfinished or self.last

    def on(self, day: dt.date) -> Bar | None:
        index = bisect_left(self.bars, day, key=_DATE)
        return self.bars[index] if index < len(self.bars) and self.bars[index].date == day else None

    def between(self, first: dt.date, last: dt.date) -> Sequence[Bar]:
        start = bisect_left(self.bars, first, key=_DATE)
        return self.bars[start : bisect_right(self.bars, last, key=_DATE)]

    def session_back(self, sessions: int) -> dt.date:
        """The date so many sessions before the last bar, whether or not it has a bar."""
        return self.calendar.sessions[max(0, self._last_session - sessions)]

    @cached_property
    def _last_session(self) -> int:
        return self.calendar.index_of(self.last.date)

    def window(self, sessions: int) -> Sequence[Bar]:
        """The bars of the last so many sessions. Where data is missing there are fewer."""
        return self.between(self.session_back(sessions - 1), self.last.date)

    def days(self, sessions: int) -> Sequence[dt.date]:
        """The last so many sessions from the first that has a bar, gaps included."""
        first = self.window(sessions)[0].date
        return self.calendar.between(first, self.last.date) or [self.last.date]

    def total_return(self, start: dt.date, end: dt.date) -> float | None:
        """Close to close as a fraction, dividends reinvested. None if either end has no bar."""
        first, last = self.on(start), self.on(end)
        if first is None or last is None:
            return None
        growth = last.close / first.close
        low = bisect_right(self.dividends, start, key=_DATE)
        for dividend in self.dividends[low : bisect_right(self.dividends, end, key=_DATE)]:
            reinvested_at = self.bars[bisect_left(self.bars, dividend.date, key=_DATE)].close
            growth *= 1 + dividend.amount / reinvested_at
        return growth - 1

    def trailing_return(self, sessions: int) -> float | None:
        return self.total_return(self.session_back(sessions), self.last.date)

    def return_since_close(self) -> float | None:
        """From the last close to the unfinished bar, dividends included."""
        if self.unfinished is None:
            return None
        return (self.unfinished.close + self.paid_since_close) / self.last.close - 1

    def split_factor(self, since: dt.date) -> float:
        """How many of today's shares one share held at the close of `since` has become."""
        return math.prod(split.ratio for split in self.splits if split.date > since)


def prices_as_of(history: PriceHistory, calendar: Calendar, as_of: AsOf) -> Prices:
    """The one place where bars, splits and dividends meet the clock."""
    closed = calendar.last_closed(as_of.instant)
    last_day = min(closed, history.final_through or dt.date.max)
    count = bisect_right(history.bars, last_day, key=_DATE)
    later = history.bars[count : count + 2] if as_of.live else ()
    unfinished = next((bar for bar in later if bar.date == as_of.date), None)
    # Even before the open: an order placed now is for today's shares.
    shares_of = as_of.date if as_of.live else last_day
    splits = [split for split in history.splits if split.date <= shares_of]
    if len(splits) not in history.restated:
        history.restated[len(splits)] = _in_shares_after(history, splits)
    all_bars, all_dividends = history.restated[len(splits)]
    bars = all_bars[:count]
    dividends = all_dividends[: bisect_right(all_dividends, last_day, key=_DATE)]
    notes = [n.text for n in history.notes if dt.timedelta(0) <= shares_of - n.date < _NOTED_FOR]
    warnings = [*history.warnings, *notes[-_MOST_NOTES:]]
    if not unfinished and count < len(history.bars) and history.bars[count].date <= closed:
        warnings.append(
            f"The bar of {history.bars[count].date} from {history.source} was saved before it was "
            "final, and is left out. Download it again."
        )
    if bars and splits and splits[-1].date > bars[-1].date and as_of.live and not unfinished:
        warnings.append(
            f"Prices are restated for the split of {splits[-1].date}, {splits[-1].ratio:g} new "
            "shares for each old. No trade in the new shares confirms them yet: check a live quote."
        )
    paid = sum(paid.amount for paid in all_dividends[len(dividends) :] if paid.date <= shares_of)
    span = (history.bars[0].date, history.bars[-1].date) if history.bars else (last_day, last_day)
    return Prices(
        history.source,
        calendar,
        bars,
        splits,
        dividends,
        unfinished,
        warnings,
        paid,
        history.unlisted,
        span,
    )


def _in_shares_after(
    history: PriceHistory, splits: Sequence[Split]
) -> tuple[Sequence[Bar], Sequence[Dividend]]:
    def factor(day: dt.date) -> float:
        return math.prod(split.ratio for split in splits if split.date > day)

    if not splits:
        return history.bars, history.dividends
    return (
        [_after_split(bar, factor(bar.date)) for bar in history.bars],
        [Dividend(day, amount / factor(day)) for day, amount in history.dividends],
    )


def _after_split(bar: Bar, ratio: float) -> Bar:
    open_, high, low = (price and price / ratio for price in (bar.open, bar.high, bar.low))
    return Bar(bar.date, open_, high, low, bar.close / ratio, bar.volume and bar.volume * ratio)
