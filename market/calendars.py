"""Exchange sessions, and the instants at which they close."""

import datetime as dt
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from zoneinfo import ZoneInfo

from ..core.errors import BadInput

EVERY_DAY = "24/7"
WEEKDAYS = "24/5"
# Currencies: the day ends at 17:00 in New York, but for Yahoo at midnight in London.
FX_DAYS = "FX"
LONDON_DAYS = "FX, London days"
# New York's sessions, for what trades on past the bell: futures and volatility indices.
US_LATE = "US futures"
_MIDNIGHT = dt.time(23, 59, 59)
_FIVE_PM = dt.time(17)
# Calendars with no holidays: days a week, time zone and close.
_UNBROKEN = {
    EVERY_DAY: (7, "UTC", _MIDNIGHT),
    WEEKDAYS: (5, "UTC", _MIDNIGHT),
    FX_DAYS: (5, "America/New_York", _FIVE_PM),
    LONDON_DAYS: (5, "Europe/London", _MIDNIGHT),
}
FIRST_DAY = dt.date(1990, 1, 1)
_YEARS_AHEAD = 3


@dataclass(frozen=True, eq=False)
class Calendar:
    name: str
    zone: ZoneInfo
    sessions: Sequence[dt.date]
    closes: Sequence[dt.datetime]

    @property
    def sessions_a_year(self) -> int:
        return 365 if self.name == EVERY_DAY else 252

    def date_at(self, instant: dt.datetime) -> dt.date:
        return instant.astimezone(self.zone).date()

    def is_session(self, day: dt.date) -> bool:
        return day in self.session_set

    @cached_property
    def session_set(self) -> frozenset[dt.date]:
        return frozenset(self.sessions)

    def index_of(self, day: dt.date) -> int:
        """The position of `day`, or of the last session before it."""
        return self._checked(bisect_right(self.sessions, day) - 1)

    def shift(self, day: dt.date, sessions: int) -> dt.date:
        """So many sessions on from `day`, or from the last session before it."""
        return self.sessions[self._checked(self.index_of(day) + sessions)]

    def between(self, first: dt.date, last: dt.date) -> Sequence[dt.date]:
        """The sessions from `first` to `last`, both included."""
        return self.sessions[bisect_left(self.sessions, first) : bisect_right(self.sessions, last)]

    def close_of(self, day: dt.date) -> dt.datetime:
        """When `day` closed, or the last session before it."""
        return self.closes[self.index_of(day)]

    def last_closed(self, instant: dt.datetime) -> dt.date:
        return self.sessions[self._checked(bisect_right(self.closes, instant) - 1)]

    def next_to_close(self, instant: dt.datetime) -> dt.date:
        """The first session that closes at or after `instant`."""
        return self.sessions[self._checked(bisect_left(self.closes, instant))]

    def _checked(self, index: int) -> int:
        if not 0 <= index < len(self.sessions):
            raise BadInput(
                f"The {self.name} calendar runs from {self.sessions[0]} to {self.sessions[-1]}. "
                "Choose a date well inside it."
            )
        return index


@cache
def load_calendar(name: str) -> Calendar:
    """Slow the first time, so call it off the event loop."""
    last_day = dt.date(dt.datetime.now(dt.UTC).year + _YEARS_AHEAD, 12, 31)
    if name in _UNBROKEN:
        per_week, zone, close = _UNBROKEN[name]
        return _closing_at(name, ZoneInfo(zone), list(_days(FIRST_DAY, last_day, per_week)), close)
    if name == US_LATE:
        new_york = load_calendar("XNYS")
        return _closing_at(name, new_york.zone, list(new_york.sessions), _FIVE_PM)
    return _exchange(name, last_day)


def _exchange(name: str, last_day: dt.date) -> Calendar:
    from exchange_calendars import get_calendar

    start, end = FIRST_DAY, last_day
    try:
        exchange = get_calendar(name, start=str(start), end=str(end))
    except ValueError:
        # Its holidays are known for fewer years. Only a calendar that has been built says which.
        kind = type(get_calendar(name, start="2022-01-03", end="2022-01-31"))
        earliest, latest = kind.bound_min(), kind.bound_max()
        start = max(start, earliest.date()) if earliest is not None else start
        end = min(end, latest.date()) if latest is not None else end
        exchange = get_calendar(name, start=str(start), end=str(end))
    zone = ZoneInfo(str(exchange.tz))
    sessions = [session.date() for session in exchange.sessions]
    closes = [close.to_pydatetime().astimezone(dt.UTC) for close in exchange.closes]
    # Some exchanges publish holidays one year at a time. Past that, every weekday counts.
    usual_close = max(close.astimezone(zone).time() for close in closes[-20:])
    later = _closing_at(name, zone, list(_days(end + dt.timedelta(1), last_day, 5)), usual_close)
    return Calendar(name, zone, [*sessions, *later.sessions], [*closes, *later.closes])


def _closing_at(name: str, zone: ZoneInfo, days: list[dt.date], close: dt.time) -> Calendar:
    closes = [dt.datetime.combine(day, close, zone).astimezone(dt.UTC) for day in days]
    return Calendar(name, zone, days, closes)


def _days(first: dt.date, last: dt.date, per_week: int) -> Iterator[dt.date]:
    days = (first + dt.timedelta(offset) for offset in range((last - first).days + 1))
    return (day for day in days if day.weekday() < per_week)
