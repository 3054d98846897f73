"""The periods that a text names, and whether one of them is a fact's period.

A text and the catalogue's names for a period are read by the same patterns, and compared by length.
"""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from ..periods import Period
from .vocabulary import IN_WORDS, SPELLED

# In sessions.
_LENGTHS = {"d": 1, "s": 1, "p": 1, "w": 5, "f": 10, "m": 21, "q": 63, "y": 252, "a": 252}
DAY, YEAR, QUARTER = _LENGTHS["d"], _LENGTHS["y"], _LENGTHS["q"]
# A month is 20 or 21 sessions, and a quarter 60 or 63.
_SAME_LENGTH = 1.1
# So many days are likely those of the calendar.
_CALENDAR_DAYS = {7: 5, 30: 21, 90: 63, 180: 126, 365: 252}
_COUNT = rf"(?:\d{{1,3}}|{IN_WORDS})"
_UNIT = r"(?:day|session|period|week|wk|month|mo|quarter|year|yr)s?"
_PERIOD = re.compile(
    rf"""
    (?<![\w.$])(?=\w)(?:
      (?P<yoy>year[- ](?:on|over)[- ]year|yoy|y/y)
    | (?P<sequential>quarter[- ](?:on|over)[- ]quarter|month[- ](?:on|over)[- ]month|qoq|q/q
        |sequential(?:ly)?|(?:immediately\ )?(?:prior|previous|preceding)\ quarter)
    | (?P<to_date>year[- ]to[- ]date|ytd|all[- ]time)
    | (?:(?:a|one|twelve|12)[- ])?(?P<ago>year|month|quarter|week)s?[- ](?:ago|earlier|before|prior)
        (?:\ (?:quarter|period))?
    | (?P<last_year>(?:prior|previous)[- ]year(?:\ (?:quarter|period))?
        |(?:same|year-earlier)\ (?:quarter|period)(?:\ (?:of\ )?last\ year)?)
    | (?:trailing[- ])?(?P<counts>{_COUNT}(?:-?(?:,\ and|,|\ and|\ or|/)\ ?{_COUNT}){{0,3}})[- ]?
        (?:(?:trading|calendar|fiscal)[- ])?(?P<unit>{_UNIT})
    | (?P<short>\d{{1,3}})(?P<letter>[dwy]|(?<=[136])m|(?<=12)m)
    | (?P<half>half[- ](?:a\ )?year)
    | (?P<quarter>q[1-4]|[1-4]q|(?:first|second|third|fourth)[- ]quarter)
    | (?P<trailing>ttm|ltm|trailing(?!\ (?:stop|the|its|quarter))(?:[- ]year)?|full[- ]year
        |(?:whole|all)\ of\ (?:fiscal\ )?20\d\d)
    | (?P<decade>decade)
    | (?:(?<=over\ )|(?<=for\ ))(?P<bare>{IN_WORDS})(?=[.,;)]|\ and\ )
    | (?P<day>today|yesterday|daily|overnight)
    | (?P<word>(?:week|month|quarter|year)(?:ly)?|annual|fortnight|session|day)(?![- ]end)
    )(?!\w)(?:['’]s)?
    """,
    re.VERBOSE,
)
# "The worst in a year" and "over the next month" date no figure.
_NOT_A_WINDOW = re.compile(
    r"(?:\b(?:next|coming|within|up|down|every|each|per|several|few"
    r"|(?<!most )recent)[- ]"
    r"|\b(?:\w{3,}est|worst|best|most|first)\b(?! (?:drawdown|fall|decline))[^,;]{0,30}"
    r" (?:in|of|for) (?:an? |the |over an? )?)$"
)


class Duration(NamedTuple):
    start: int
    end: int
    # In sessions. Several in "the 20- and 50-day averages", and none in "year on year".
    lengths: tuple[int, ...] = ()
    # A time in the past, as in "a year ago", and no stretch up to now.
    is_earlier: bool = False
    year_on_year: bool = False
    # Against the quarter or the month before.
    is_sequential: bool = False

    def fits(self, period: Period) -> bool:
        return _fits(self.lengths, self.is_earlier, self.year_on_year, period)


@lru_cache(maxsize=4096)
def _fits(lengths: tuple[int, ...], is_earlier: bool, year_on_year: bool, period: Period) -> bool:
    if year_on_year or is_year_on_year(period):
        return is_year_on_year(period) and (year_on_year or bool({YEAR, QUARTER} & set(lengths)))
    # "Last year" may mean a year ago.
    if is_earlier != period.is_earlier and (is_earlier or lengths != (YEAR,)):
        return False
    return any(
        max(own, other) <= _SAME_LENGTH * min(own, other)
        for length in lengths
        for own in (length, _CALENDAR_DAYS.get(length, length))
        for other in lengths_of(period)
    )


def find_durations(lowered: str) -> list[Duration]:
    found, unit = [], None
    for match in _PERIOD.finditer(lowered):
        if _NOT_A_WINDOW.search(lowered, max(0, match.start() - 60), match.start()):
            continue
        if match["bare"]:
            # "8% over five years, and 2% over three".
            if unit:
                found.append(Duration(*match.span(), (SPELLED[match["bare"]] * _LENGTHS[unit[0]],)))
        elif not (match["word"] and lowered.endswith(("rising ", "falling "), 0, match.start())):
            found.append(_duration(match))
            unit = match["unit"] or match["word"] or unit
    return found


@lru_cache(maxsize=1024)
def durations_in(note: str) -> tuple[Duration, ...]:
    return tuple(find_durations(note))


@cache
def lengths_of(period: Period) -> frozenset[int]:
    return frozenset(length for each in _durations_of(period) for length in each.lengths)


@cache
def is_year_on_year(period: Period) -> bool:
    return any(each.year_on_year for each in _durations_of(period))


def _durations_of(period: Period) -> list[Duration]:
    return [
        _duration(m) for m in _PERIOD.finditer("; ".join((period.label, *period.names)).lower())
    ]


def _duration(match: re.Match[str]) -> Duration:
    span = match.span()
    if match["yoy"]:
        return Duration(*span, year_on_year=True)
    if match["sequential"] or match["to_date"]:
        return Duration(*span, is_sequential=bool(match["sequential"]))
    if match["ago"] or match["last_year"]:
        return Duration(*span, (_LENGTHS[(match["ago"] or "year")[0]],), is_earlier=True)
    if counts := match["counts"] or match["short"]:
        unit = _LENGTHS[(match["unit"] or match["letter"])[0]]
        numbers = [SPELLED.get(count) or int(count) for count in re.findall(_COUNT, counts)]
        return Duration(*span, tuple(number * unit for number in numbers))
    named = {"half": YEAR // 2, "quarter": QUARTER, "trailing": YEAR, "decade": 10 * YEAR}
    length = next((named[name] for name in named if match[name]), DAY if match["day"] else None)
    return Duration(*span, (length or _LENGTHS[match["word"][0]],))
