"""Holdings' daily returns in a depot's currency, on one calendar and with no gaps."""

import datetime as dt
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import cycle, pairwise
from statistics import fmean
from typing import Literal

from ..market.calendars import Calendar
from ..market.prices import Prices
from .quotes import Quote

# With fewer returns than this, a holding's own history says too little to use.
MIN_RETURNS = 20
# Closes that are further apart than this reflect different news.
_SAME_HOURS = dt.timedelta(hours=2)

Hours = Literal["same", "earlier", "later"]
Returns = Mapping[dt.date, float]


@dataclass(frozen=True)
class Series:
    # One for each day of the window.
    returns: list[float]
    # How many of them are the holding's own. The rest are estimates.
    own: int
    # None if there is no market to measure it against.
    beta: float | None
    # When its exchange closes, against the market's.
    hours: Hours = "same"


@dataclass(frozen=True)
class Window:
    days: list[dt.date]
    sessions_a_year: int
    series: dict[str, Series]


def return_between(quote: Quote, start: dt.date, end: dt.date, slack: int = 0) -> float | None:
    """With dividends, in the depot's currency. On a holiday of its own, the last close stands.

    So it does for a session that has no bar, if it is at most `slack` sessions old.
    """
    prices, conversion = quote.prices, quote.conversion
    if start < prices.bars[0].date:
        return None
    local = prices.total_return(_priced(prices, start, slack), _priced(prices, end, slack))
    if local is None or conversion is None:
        return local
    before, after = conversion.on(start), conversion.on(end)
    return (1 + local) * after / before - 1 if before and after else None


def _priced(prices: Prices, day: dt.date, slack: int) -> dt.date:
    session = prices.calendar.shift(day, 0)
    recent = prices.between(prices.calendar.shift(day, -slack), session) if slack else ()
    return recent[-1].date if recent else session


def returns_on(quote: Quote, days: Sequence[dt.date]) -> dict[dt.date, float]:
    """From each of `days` to the next, where both have a price and a rate."""
    found = {day: return_between(quote, before, day) for before, day in pairwise(days)}
    return {day: value for day, value in found.items() if value is not None}


def window_of(
    quotes: Mapping[str, Quote | None], market: Quote | None, clock: Quote, sessions: int
) -> Window:
    """The last `sessions` sessions of `clock`, without those on which no holding has a return."""
    calendar, last = clock.prices.calendar, clock.prices.last.date
    grid = calendar.between(clock.prices.session_back(sessions), last)
    own = {ticker: returns_on(quote, grid) if quote else {} for ticker, quote in quotes.items()}
    own = {ticker: found if len(found) >= MIN_RETURNS else {} for ticker, found in own.items()}
    index = returns_on(market, grid) if market else {}
    days = sorted({day for found in own.values() for day in found} or index)
    # With no market, the mean of the holdings serves to fill gaps, and gives no beta.
    index = index or {day: fmean(each[day] for each in own.values() if day in each) for day in days}
    series = {}
    for ticker, quote in quotes.items():
        hours = _hours(quote, calendar, last)
        found = _series(own[ticker], index, days, hours if market else "same")
        series[ticker] = found if market else replace(found, beta=None, hours=hours)
    return Window(days, calendar.sessions_a_year, series)


def covariance(ours: Sequence[float], theirs: Sequence[float]) -> float:
    """Of a sample. `statistics.covariance` is several times slower."""
    count = len(ours)
    if count < 2:
        return 0
    products = sum(one * other for one, other in zip(ours, theirs, strict=True))
    return (products - sum(ours) * sum(theirs) / count) / (count - 1)


def _hours(quote: Quote | None, calendar: Calendar, day: dt.date) -> Hours:
    if quote is None or quote.prices.calendar is calendar:
        return "same"
    theirs = quote.prices.calendar
    # The median of two weeks, as an exchange may close early on any one day.
    shared = [d for d in calendar.between(calendar.shift(day, -10), day) if theirs.is_session(d)]
    gaps = sorted(theirs.close_of(each) - calendar.close_of(each) for each in shared)
    gap = gaps[len(gaps) // 2] if gaps else dt.timedelta()
    return "same" if abs(gap) <= _SAME_HOURS else "earlier" if gap.days < 0 else "later"


def _series(own: Returns, market: Returns, days: Sequence[dt.date], hours: Hours) -> Series:
    """A day that a holding lacks is its beta times the market, plus one of its own other moves."""
    if not own:
        return Series([market.get(day, 0) for day in days], 0, 1)
    shared = [day for day in own if day in market]
    index = [market[day] for day in shared]
    variance = covariance(index, index) if len(shared) >= MIN_RETURNS else 0
    beta = covariance([own[day] for day in shared], index) / variance if variance > 0 else None
    rest = {day: value - (beta or 0) * market.get(day, 0) for day, value in own.items()}
    if beta is None:
        hours = "same"
    elif hours != "same":
        beta, rest = _synchronised(own, market, days, beta, rest, hours)
    # Without their mean, so that a young share's rise is not repeated into a trend.
    drift = sum(rest.values()) / len(rest)
    spare = cycle(value - drift for value in rest.values())
    returns = [
        (beta or 0) * market.get(day, 0) + (rest[day] if day in rest else next(spare))
        for day in days
    ]
    return Series(returns, len(own), beta, hours)


def _synchronised(
    own: Returns,
    market: Returns,
    days: Sequence[dt.date],
    beta: float,
    rest: dict[dt.date, float],
    hours: Hours,
) -> tuple[float, dict[dt.date, float]]:
    """The beta and the remaining moves, as if the holding closed when the market does.

    London takes in New York's afternoon on the next morning, so same-day returns understate how
    the two move together. The beta is the sum of the slopes on the same day and on the adjacent one
    (Dimson, 1979), and the remaining moves are scaled to keep the holding's own volatility.
    """
    pairs = pairwise(days) if hours == "earlier" else pairwise(reversed(days))
    adjacent = {day: market.get(other, 0) for other, day in pairs}
    shared = [day for day in own if day in market]
    ours, same = [own[day] for day in shared], [market[day] for day in shared]
    near = [adjacent.get(day, 0) for day in shared]
    same_same, near_near = covariance(same, same), covariance(near, near)
    same_near = covariance(same, near)
    determinant = same_same * near_near - same_near**2
    if determinant <= 0.01 * same_same * near_near:
        return beta, rest
    with_same, with_near = covariance(ours, same), covariance(ours, near)
    on_same = (with_same * near_near - with_near * same_near) / determinant
    on_near = (with_near * same_same - with_same * same_near) / determinant
    rest = {
        day: value - on_same * market.get(day, 0) - on_near * adjacent.get(day, 0)
        for day, value in own.items()
    }
    beta = on_same + on_near
    left = [rest[day] for day in shared]
    room, found = covariance(ours, ours) - beta**2 * same_same, covariance(left, left)
    scale = math.sqrt(room / found) if room > 0 and found > 0 else 0
    return beta, {day: value * scale for day, value in rest.items()}
