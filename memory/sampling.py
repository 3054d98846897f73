"""Effective sample sizes and intervals: calls that overlap in time are not independent."""

import math
from collections.abc import Iterable
from operator import itemgetter
from typing import TypeVar

# ISO text, or a number of days.
Day = TypeVar("Day", str, float)

# Assumed between the hits of simultaneous calls on different tickers. It is what a correlation
# of about 0.4 between two stocks' returns gives their signs: 2 / pi * asin(0.4).
CROSS_CORRELATION = 0.25
# With fewer periods than this, their spread says too little to judge by.
MIN_PERIODS = 12
_Z_95 = 1.959964


def independent_calls(windows: Iterable[tuple[str, Day, Day]]) -> float:
    """The effective size of a sample of (ticker, start date, end date)."""
    # Taking the earliest ends first gives the most windows that share no session's return.
    separate = periods = 0
    free_from: dict[str | None, Day] = {}
    for ticker, start, end in sorted(windows, key=itemgetter(2)):
        if ticker not in free_from or free_from[ticker] <= start < end:
            separate, free_from[ticker] = separate + 1, end
        # None stands for all tickers together.
        if not periods or free_from[None] <= start < end:
            periods, free_from[None] = periods + 1, end
    return separate / (1 + (separate / periods - 1) * CROSS_CORRELATION) if periods else 0


def wilson_interval(rate: float, n: float) -> tuple[float, float]:
    """The 95% Wilson score interval of a proportion."""
    weight = _Z_95**2 / n
    middle = (rate + weight / 2) / (1 + weight)
    half = _Z_95 * math.sqrt(rate * (1 - rate) / n + weight / (4 * n)) / (1 + weight)
    return max(0.0, middle - half), min(1.0, middle + half)
