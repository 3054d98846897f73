"""Exchange rates, and the ways to derive one pair from others."""

import datetime as dt
from dataclasses import dataclass
from typing import NamedTuple

from ..calendars import Calendar
from ..records import PriceHistory, Records
from .base import DataKind


class Pair(NamedTuple):
    """Two whole currencies. The rate is what one of `base` is worth in `quote`."""

    base: str
    quote: str

    def __str__(self) -> str:
        return f"{self.base}/{self.quote}"

    @property
    def ticker(self) -> str:
        return f"{self.base}{self.quote}=X"


@dataclass(frozen=True, slots=True)
class Rate:
    date: dt.date
    value: float
    known_at: dt.datetime


# Providers give them oldest first.
EXCHANGE_RATES = DataKind("exchange rates", Rate, "exchange_rates", lambda _: Pair("EUR", "USD"))


def closing_rates(history: PriceHistory, calendar: Calendar) -> Records[Rate]:
    """A currency pair's final closes, each known when its day ends."""
    last = history.final_through or dt.date.max
    bars = (bar for bar in history.bars if bar.date <= last and calendar.is_session(bar.date))
    rates = [Rate(bar.date, bar.close, calendar.close_of(bar.date)) for bar in bars]
    return Records(history.source, rates, history.warnings)


def inverted(rates: Records[Rate]) -> Records[Rate]:
    items = [Rate(rate.date, 1 / rate.value, rate.known_at) for rate in rates.items]
    return Records(rates.source, items, rates.warnings)


def chained(first: Records[Rate], second: Records[Rate]) -> Records[Rate]:
    """A/B and B/C as A/C, on the days that both have."""
    by_day = {rate.date: rate for rate in second.items}
    items = [
        Rate(rate.date, rate.value * other.value, max(rate.known_at, other.known_at))
        for rate in first.items
        if (other := by_day.get(rate.date))
    ]
    source = " and ".join(dict.fromkeys([first.source, second.source]))
    return Records(source, items, list(dict.fromkeys([*first.warnings, *second.warnings])))
