"""Finding the dates in a text, and those of them that lie after a given day."""

import datetime as dt
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

_NAMES = (
    "January", "February", "March", "April", "May", "June", "July", "August", "September",
    "October", "November", "December",
)  # fmt: skip
MONTHS = [name[:3] for name in _NAMES]
_MONTH = rf"(?:{'|'.join(_NAMES)}|(?:Sept|{'|'.join(MONTHS)})\.?)(?![a-z])"
_DAY = r"(?:[12]\d|3[01]|0?[1-9])(?=(?:st|nd|rd|th)?\b(?![.,]\d|%|-[KQF]\b))"
_YEAR = r"(?:19|20)\d\d\b(?![.,]\d|%)"
_DATE = re.compile(
    rf"""
    (?=[\dA-Z]|\b[ibudo])(?:  # Saying first where one can start saves time.
    (?<![\d.])(?P<ymd_year>(?:19|20)\d\d)[ ]?[-/.年][ ]?(?P<ymd_month>\d\d?)[ ]?[-/.月][ ]?
    (?P<ymd_day>\d\d?)(?!\d)
  | \b(?P<year_and_month>\d{{4}}-\d\d)\b
  | \b(?P<us_month>0?[1-9]|1[0-2])/(?P<us_day>{_DAY})/(?P<us_year>{_YEAR})
  | (?:\b(?P<day_before>{_DAY})(?:st|nd|rd|th)?\s(?:of\s)?|\b(?P<lead>(?i:in|by|until))\s)?
    \b(?P<month>{_MONTH})
    (?:\s(?:\d\d?[-–](?=\d\d?,?\s\d{{4}}))?(?P<day>{_DAY})(?:st|nd|rd|th)?)?
    (?:,?\s(?P<year>{_YEAR}))?
  | \b(?:(?i:in|during|of)|Q[1-4]|H[12])\s(?P<lone_year>{_YEAR})(?![-/年]\d))
    """,
    # With ASCII, a Chinese character next to a date is a word boundary.
    re.VERBOSE | re.ASCII,
)
# A date with no year is read as the coming one if it is at most this many months ahead.
MONTHS_AHEAD = 3


@dataclass(frozen=True)
class DateMention:
    # As precise as it was written: "2025-05-02", "2025-06" or "2026".
    iso: str
    # None unless the text itself gives the day, the month and the year.
    full_date: dt.date | None
    start: int
    end: int


def later_mentions(text: str, today: dt.date) -> Iterator[DateMention]:
    """In the order of the text. Of a range such as "May 1-2, 2025", the last day counts."""
    for match in _DATE.finditer(text.replace("\u00a0", " ")):
        iso = _iso(match, today)
        if iso and iso > today.isoformat()[: len(iso)]:
            full_date = None
            if match["year"] or not match["month"]:
                with suppress(ValueError):
                    full_date = dt.date.fromisoformat(iso)
            start = match.start("month") if match["lead"] else match.start()
            yield DateMention(iso, full_date, start, match.end())


def later_dates(text: str, today: dt.date) -> list[str]:
    """The `iso` of each later date, once."""
    return list(dict.fromkeys(mention.iso for mention in later_mentions(text, today)))


def _iso(match: re.Match[str], today: dt.date) -> str | None:
    for form in ("ymd", "us"):
        if match[f"{form}_year"]:
            year, month, day = (int(match[f"{form}_{part}"]) for part in ("year", "month", "day"))
            return f"{year}-{month:02}-{day:02}" if month <= 12 and day <= 31 else None
    if not match["month"]:
        return match["year_and_month"] or match["lone_year"]
    month, day = MONTHS.index(match["month"][:3]) + 1, match["day"] or match["day_before"]
    if match["year"]:
        year = int(match["year"])
    elif (day or match["lead"]) and (month - today.month) % 12 <= MONTHS_AHEAD:
        year = today.year + (month < today.month)
    else:
        return None
    return f"{year}-{month:02}" + (f"-{int(day):02}" if day else "")


class WrittenDate(NamedTuple):
    """None for each part that the text leaves out."""

    year: int | None
    month: int | None
    day: int | None
    start: int
    end: int


def written_dates(text: str) -> Iterator[WrittenDate]:
    """Every date in the text, earlier or later, as precise as it was written."""
    for match in _DATE.finditer(text.replace("\u00a0", " ")):
        start = match.start("month") if match["lead"] else match.start()
        if match["month"]:
            month, day = MONTHS.index(match["month"][:3]) + 1, match["day"] or match["day_before"]
            parts = (match["year"], month, day)
        else:
            # Only a month's name needs today's date to complete it.
            parts = [*(_iso(match, dt.date.min) or "").split("-"), None, None][:3]
        year, month, day = (int(part) if part else None for part in parts)
        # "2024-25" is a fiscal year.
        if (year or month) and (month or 0) <= len(MONTHS):
            yield WrittenDate(year, month, day, start, match.end())
