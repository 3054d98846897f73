"""Each ticker on each decision day: the return behind it, and the return that followed."""

import datetime as dt
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core.ratings import Rating
from ...memory.endings import ending_of
from .account import Order
from .metrics import Series
from .tape import Track

SCORES: dict[Rating, int] = {"Buy": 2, "Overweight": 1, "Hold": 0, "Underweight": -1, "Sell": -2}
RATINGS: dict[float, Rating] = {score: rating for rating, score in SCORES.items()}
# Momentum is the return from a year ago to a month ago, in sessions.
_YEAR, _MONTH = 252, 21
_FIFTHS = len(SCORES)


class Outlook(NamedTuple):
    """By decision day, as fractions. NaN where a close is missing."""

    momentum: Series
    later: Series


@dataclass(frozen=True)
class Grid:
    """Decision days by tickers. A cell is NaN unless that ticker could be rated on that day."""

    days: Sequence[dt.date]
    tickers: Sequence[str]
    # Each day's place among the sessions, of which the window's first is 1.
    places: Sequence[int]
    span: int
    # How many of the days have their whole span inside the window.
    complete: int
    momentum: Series
    later: Series

    @classmethod
    def of(
        cls,
        days: Sequence[dt.date],
        sessions: Sequence[dt.date],
        span: int,
        outlooks: dict[str, Outlook],
    ) -> "Grid":
        places = [bisect_right(sessions, day) for day in days]
        complete = bisect_right(places, len(sessions) - span)
        momentum, later = np.array(list(outlooks.values())).transpose(1, 2, 0)
        return cls(days, list(outlooks), places, span, complete, momentum, later)

    def scores_of(self, decisions: Iterable[Order]) -> Series:
        rows, columns = (
            {key: n for n, key in enumerate(keys)} for keys in (self.days, self.tickers)
        )
        scores = np.full(self.later.shape, np.nan)
        for decision in decisions:
            scores[rows[decision.date], columns[decision.ticker]] = SCORES[decision.rating]
        return scores


def growth(track: Track) -> tuple[Series, Series]:
    """At each bar's open and close, the worth of one first share with its dividends reinvested."""
    days = list(track.bars)
    opens, closes = np.array([(bar.open, bar.close) for bar in track.bars.values()], float).T
    ratios, paid = np.ones(len(days) + 1), np.zeros(len(days) + 1)
    for split in track.splits:
        ratios[bisect_left(days, split.date)] *= split.ratio
    for dividend in track.dividends:
        paid[bisect_left(days, dividend.date)] += dividend.amount
    reinvested = 1 + paid[:-1] / closes
    shares = np.cumprod(ratios[:-1] * reinvested)
    return (opens + paid[:-1]) * shares / reinvested, closes * shares


def outlook_of(
    track: Track, days: Sequence[dt.date], rated: Sequence[bool], span: int, last: dt.date
) -> Outlook:
    """`last` ends the window. A share that stops trading is treated as in the track record."""
    calendar, bars = track.calendar, list(track.bars.values())
    worth = dict(zip(track.bars, growth(track)[1].tolist(), strict=True))

    def change(start: dt.date, end: dt.date) -> float:
        return worth.get(end, np.nan) / worth.get(start, np.nan) - 1

    momentum, later = np.full((2, len(days)), np.nan)
    for index in np.flatnonzero(rated).tolist():
        day = days[index]
        if calendar.index_of(day) >= _YEAR:
            momentum[index] = change(calendar.shift(day, -_YEAR), calendar.shift(day, -_MONTH))
        if (end := calendar.shift(day, span)) <= last:
            ending = ending_of(bars, calendar, end, last, track.instrument.delisted)
            later[index] = change(day, ending.day if ending else end)
    return Outlook(momentum, later)


def ranks(values: Series) -> Series:
    """From 0 to 1. Ties share their mean rank."""
    ordered = np.sort(values)
    below, up_to = (np.searchsorted(ordered, values, side) for side in ("left", "right"))
    return (below + up_to) / 2 / len(values)


def momentum_scores(grid: Grid) -> Series:
    """The day's tickers in fifths, from Sell to Buy. Fewer than five go by their own sign."""
    scores = np.full(grid.momentum.shape, np.nan)
    for row, returns in zip(scores, grid.momentum, strict=True):
        known = np.isfinite(returns)
        if known.sum() >= _FIFTHS:
            row[known] = np.floor(ranks(returns[known]) * _FIFTHS) + SCORES["Sell"]
        else:
            row[known] = np.sign(returns[known]) * SCORES["Buy"]
    return scores


def momentum_warnings(grid: Grid, cases: NDArray[np.bool_]) -> list[str]:
    """`cases` marks the cells that were to be rated."""
    if not (unrated := int((cases & np.isnan(grid.momentum)).sum())):
        return []
    return [
        f"{unrated:,} of its {cases.sum():,} cases lack the close of {_YEAR} or of {_MONTH} "
        "sessions before, so it did not hold those. Add older prices, or start later."
    ]
