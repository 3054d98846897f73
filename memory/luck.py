"""Telling an edge from luck, when calls overlap in time and tickers move together.

Calls are summed by period, and the periods are the observations. Arrays have the calls on their
last axis, so a simulation can judge many records at once. This module loads NumPy.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from .sampling import MIN_PERIODS

Values = NDArray[np.float64]
Numbers = Sequence[int] | NDArray[np.intp] | Values
# Each call's first and last close, as numbers that grow with time.
Spans = Sequence[tuple[int, int]] | Values

# The chance that luck ever crosses one given bound of an interval.
ERROR = 0.05
# The interval that may be looked at often is narrowest at about eight times this many periods.
_PRIOR_PERIODS = 6
# In sessions: the longest horizon of days, weeks and months. Each class has its own periods.
_HORIZON_CLASSES = (4, 21, 90)


class Periods:
    """Stretches of time, each as long as its calls, so that only neighbours share a session."""

    def __init__(self, spans: Spans) -> None:
        # As complex numbers they sort by start and then by end, far faster than as rows.
        distinct, inverse = np.unique(np.asarray(spans) @ [1, 1j], return_inverse=True)
        number_of: list[int] = []
        overlaps_previous: list[bool] = []
        ordered = [(span.real, span.imag) for span in distinct.tolist()]
        closes = reach = ordered[0][0]
        for start, end in ordered:
            if start >= closes:
                overlaps_previous.append(start < reach)
                closes = max(end, reach)
            reach = max(end, reach)
            number_of.append(len(overlaps_previous) - 1)
        numbers = np.array(number_of)[inverse]
        self.count = len(overlaps_previous)
        self._order = np.argsort(numbers, kind="stable")
        self._sizes = np.bincount(numbers)
        self._overlaps = np.array(overlaps_previous[1:])

    def standard_error(self, values: Values) -> Values:
        """Of the mean of `values`, by leaving out one period at a time. Needs two periods."""
        calls, sizes = values.shape[-1], self._sizes
        totals = np.add.reduceat(values[..., self._order], np.cumsum(sizes) - sizes, axis=-1)
        shifts = (totals - sizes * values.mean(axis=-1, keepdims=True)) / (calls - sizes)
        shared = (shifts[..., 1:] * shifts[..., :-1] * self._overlaps).sum(axis=-1)
        variance = (shifts**2).sum(axis=-1) + 2 * np.maximum(shared, 0)
        return np.sqrt(variance * (self.count - 1) / self.count)

    def margin(self, values: Values) -> Values:
        """Half of the mean's 95% interval, for a result that is looked at once."""
        return _student_975(self.count - 1) * self.standard_error(values)


@dataclass(frozen=True)
class RunningMean:
    """A mean and half its interval. Luck ever crosses each bound with at most the chance asked."""

    mean: Values
    margin: Values
    # Those whose class of horizon has enough periods. The others are left out.
    calls: int

    @property
    def interval(self) -> tuple[float, float]:
        return float(self.mean - self.margin), float(self.mean + self.margin)


class GrowingSample:
    """Calls of any horizons, in a record that is looked at again and again as it grows."""

    def __init__(self, spans: Spans, horizons: Numbers) -> None:
        self.classes = [
            (members, Periods(np.asarray(spans, float)[members]))
            for members in _groups(horizon_classes(horizons))
        ]
        self.periods = max((periods.count for _, periods in self.classes), default=0)

    def mean(self, values: Values, error: float = ERROR) -> RunningMean | None:
        """None with too few periods. Classes share their sessions, so their margins add up."""
        parts = [(values[..., at], each) for at, each in self.classes if each.count >= MIN_PERIODS]
        if not parts:
            return None
        calls = sum(part.shape[-1] for part, _ in parts)
        totals = [part.sum(axis=-1) for part, _ in parts]
        margins = [
            running_threshold(each.count, error) * each.standard_error(part) * part.shape[-1]
            for part, each in parts
        ]
        return RunningMean(np.sum(totals, axis=0) / calls, np.sum(margins, axis=0) / calls, calls)


def horizon_classes(horizons: Numbers) -> NDArray[np.intp]:
    return np.searchsorted(_HORIZON_CLASSES, horizons)


def group_means(values: Values, kinds: Numbers) -> Values:
    """For each call, the mean over the calls of its kind."""
    means = np.empty(values.shape)
    for members in _groups(kinds):
        means[..., members] = values[..., members].mean(axis=-1, keepdims=True)
    return means


def beyond_luck(choices: Values, results: Values, kinds: Numbers) -> Values:
    """Each call's share of what the choices earned over the same choices dealt out at random.

    They are dealt among the calls of one kind. A choice that never varies earns exactly nothing.
    """
    return (choices - group_means(choices, kinds)) * (results - group_means(results, kinds))


def running_threshold(periods: int, error: float = ERROR) -> float:
    """The t statistic at which Lai's mixture martingale for a normal mean reaches 1 / (2 * error).

    By Ville's inequality luck ever gets there, on one given side, with a chance of `error`.
    """
    total = periods + _PRIOR_PERIODS
    root = ((2 * error) ** 2 * _PRIOR_PERIODS / total) ** (1 / periods)
    room = total * root - _PRIOR_PERIODS
    return math.sqrt((periods - 1) * total * (1 - root) / room) if room > 0 else math.inf


def periods_to_detect(edge: float, deviation: float, power: float) -> int:
    """After how many periods a true `edge` has crossed the threshold with the chance `power`."""
    periods, spare = MIN_PERIODS, NormalDist().inv_cdf(power)
    while edge * math.sqrt(periods) < deviation * (running_threshold(periods) + spare):
        periods += 1 + periods // 100
    return periods


def _groups(kinds: Numbers) -> list[NDArray[np.intp]]:
    return [np.flatnonzero(np.equal(kinds, kind)) for kind in np.unique(kinds)]


def _student_975(freedom: int) -> float:
    """The 97.5% point of Student's t by its series in 1 / freedom: within 0.1% from five up."""
    terms = (1.959964, 2.372272, 2.822499, 2.555850, 1.589534)
    return sum(term / freedom**power for power, term in enumerate(terms))
