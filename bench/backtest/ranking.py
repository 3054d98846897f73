"""Whether higher ratings were followed by higher returns."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...memory.luck import Periods
from .metrics import Series
from .outlook import SCORES, Grid, ranks

MIN_PERIODS = 6


@dataclass(frozen=True)
class Measured:
    """A mean with its 95% interval, which is None with too few periods."""

    value: float
    low: float | None
    high: float | None

    @property
    def verdict(self) -> str:
        if self.low is None or self.high is None:
            return "too few periods to judge"
        return "above zero" if self.low > 0 else "below zero" if self.high < 0 else "within chance"

    def __format__(self, form: str) -> str:
        interval = "" if self.low is None else f" [{self.low:{form}}, {self.high:{form}}]"
        return f"{self.value:{form}}{interval}"


@dataclass(frozen=True)
class RatingReturn:
    rating: str
    cases: int
    return_pct: Measured
    # Over the mean of all that could be rated on the same day.
    excess_pct: Measured


def rating_returns(scores: Series, grid: Grid) -> list[RatingReturn]:
    """`scores` has the grid's shape, and is NaN where nothing was rated."""
    known = np.isfinite(grid.later)
    means = np.nansum(grid.later, axis=1) / np.maximum(known.sum(axis=1), 1)
    found = []
    for rating, score in SCORES.items():
        rows, columns = np.nonzero(known & (scores == score))
        if len(rows):
            later = grid.later[rows, columns]
            measured = (_measured(100 * each, rows, grid) for each in (later, later - means[rows]))
            found.append(RatingReturn(rating, len(rows), *measured))
    return found


def rank_correlation(scores: Series, grid: Grid, *, sampled: bool) -> Measured | None:
    """The mean of each day's Spearman correlation. None if the ratings never differ.

    A sample has too few cases a day for that. Its ratings are set against each case's rank among
    all the tickers of its day, in one correlation.
    """
    known = np.isfinite(scores) & np.isfinite(grid.later)
    if sampled:
        places = np.full(grid.later.shape, np.nan)
        for row, later in zip(places, grid.later, strict=True):
            row[np.isfinite(later)] = ranks(later[np.isfinite(later)])
        terms = _correlation_terms(ranks(scores[known]), places[known])
        return None if terms is None else _measured(terms, np.nonzero(known)[0], grid)
    daily = {}
    for day, rated in enumerate(known):
        terms = _correlation_terms(ranks(scores[day, rated]), ranks(grid.later[day, rated]))
        if terms is not None:
            daily[day] = terms.mean()
    return _measured(np.array([*daily.values()]), [*daily], grid) if daily else None


def _correlation_terms(one: Series, other: Series) -> Series | None:
    """Their mean is the correlation. None if either does not vary."""
    if len(one) == 0 or not (np.ptp(one) and np.ptp(other)):
        return None
    return (one - one.mean()) * (other - other.mean()) / (one.std() * other.std())


def _measured(values: Series, rows: Sequence[int] | NDArray[np.intp], grid: Grid) -> Measured:
    periods = Periods([(grid.places[row], grid.places[row] + grid.span) for row in rows])
    mean = float(values.mean())
    if periods.count < MIN_PERIODS:
        return Measured(mean, None, None)
    margin = float(periods.margin(values))
    return Measured(mean, mean - margin, mean + margin)
