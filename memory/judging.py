"""From a set of calls to its record and its verdict. This module loads NumPy."""

import math
from collections import Counter
from dataclasses import replace

import numpy as np

from ..core.ratings import ACTION_OF, hold_band, is_right
from . import luck, scorecard
from .call_table import Calls, Flags, Places, numbered
from .luck import GrowingSample, Numbers, RunningMean, Values
from .records import rating_of
from .sampling import MIN_PERIODS, independent_calls, wilson_interval
from .scorecard import Record

_EXITS = ("target", "stop", "neither", "unknown", "unfilled")
# A base rate that is taken from fewer calls is mostly their own outcomes.
_CALLS_FOR_A_BASE_RATE = 20
# A ticker hardly moves if its returns deviate by less than this part of a Hold's band.
_STEADY = 0.2
# Sums of equal and opposite terms leave this much rounding.
_ROUNDING = 1e-9


def record_of(calls: Calls, rivals: int = 1) -> Record | None:
    """`rivals` is the number of records that are judged side by side, this one included."""
    if not calls:
        return None
    counts, mix = Counter(calls.status.tolist()), dict.fromkeys(map(str, ACTION_OF), 0)
    for signal, count in Counter(calls.signal.tolist()).items():
        mix[str(rating_of(signal))] += count
    record = Record(0, counts["pending"], counts["overdue"], 0, 0, scorecard.TOO_FEW, mix)
    is_scored = calls.status == "scored"
    record = replace(record, swing=_swing(calls, is_scored | (calls.status == "unfilled")))
    if scored := calls.where(is_scored):
        error, kinds, dated = luck.ERROR / rivals, _kinds(scored), scored.start < scored.end
        record = _with_returns(_with_hits(record, scored, kinds), scored, error)
        record = _with_verdict(record, scored.where(dated), kinds[dated], error)
    if record.overdue > scorecard.MAX_UNSCORED * (record.scored + record.overdue):
        return replace(record, verdict=scorecard.WITHHELD)
    return record


def edge_over_luck(
    sample: GrowingSample,
    sides: Values,
    changes: Values,
    kinds: Numbers,
    error: float = luck.ERROR,
) -> tuple[RunningMean, Values] | None:
    """The hit rate over luck's, and its verdict: 1 for better, -1 for worse, else 0.

    A Hold takes no side, so that telling calm from storm is no skill. Being right often counts
    only if the calls also earned more than luck: many small gains can hide a few large losses.
    """
    edge = sample.mean(_hits_over_luck(sides, changes, kinds), error)
    if edge is None:
        return None
    earned = luck.beyond_luck(sides, changes, kinds).mean(axis=-1)
    better = (edge.mean - edge.margin > _ROUNDING) & (earned > 0)
    worse = (edge.mean + edge.margin < -_ROUNDING) & (earned < 0)
    return edge, better * 1.0 - worse


def _hits_over_luck(sides: Values, changes: Values, kinds: Numbers) -> Values:
    return luck.beyond_luck(sides, np.sign(changes), kinds) / 2


def _kinds(calls: Calls) -> Places:
    """Prices rise more often in some markets and over longer horizons, which is no skill."""
    parts = (numbered(calls.benchmark), luck.horizon_classes(calls.horizon), _is_steady(calls))
    return np.ravel_multi_index(parts, [part.max() + 1 for part in parts])


def _is_steady(calls: Calls) -> Flags:
    """Whether its ticker is like a fund of Treasury bills, where a Buy is nearly always right."""
    # Calls from another system can have a horizon of 0, and so no band.
    tickers, has_band = numbered(calls.ticker), calls.horizon > 0
    moves = np.divide(calls.change, _bands(calls), out=np.zeros(len(calls)), where=has_band)
    count, total, squares = (np.bincount(tickers, each) for each in (has_band, moves, moves**2))
    variance = (squares * count - total**2) / np.maximum(count, 1) ** 2
    return ((count > 2) & (variance < _STEADY**2))[tickers]


def _bands(calls: Calls) -> Values:
    horizons, inverse = np.unique(calls.horizon, return_inverse=True)
    return np.array([hold_band(horizon) for horizon in horizons.tolist()])[inverse]


def _sample(calls: Calls) -> GrowingSample:
    return GrowingSample(np.column_stack((calls.start, calls.end)), calls.horizon)


def _independent(calls: Calls) -> float:
    columns = (calls.ticker, calls.start, calls.end)
    return independent_calls(zip(*(column.tolist() for column in columns), strict=True))


def _would_be_right(calls: Calls) -> Values:
    """A row each for a sale, a Hold and a buy in place of every call."""
    rows = np.empty((3, len(calls)))
    for horizon in np.unique(calls.horizon).tolist():
        change = calls.change[alike := calls.horizon == horizon]
        rows[:, alike] = [is_right(action, change, horizon) for action in ("SELL", "HOLD", "BUY")]
    return rows


def _with_hits(record: Record, scored: Calls, kinds: Places) -> Record:
    would_be_right = _would_be_right(scored)
    taken = scored.side.astype(int) + 1, np.arange(len(scored))
    right = would_be_right[taken]
    base_rates = luck.group_means(would_be_right, kinds)[taken]
    independent, flags = _independent(scored), Counter(scored.flag.tolist())
    record = replace(
        record,
        scored=len(scored),
        hits=int(right.sum()),
        independent=round(independent, 1),
        hit_rate=float(right.mean()),
        interval=wilson_interval(float(right.mean()), independent),
        always_buy_hit_rate=float(would_be_right[-1].mean()),
        luck_hit_rate=float(base_rates.mean()),
        delisted=flags["delisted"],
        halted=flags["halted"],
        rescored=int(scored.rescored.sum()),
    )
    stated = scored.confidence
    # An imported confidence can be any number.
    if not (usable := (stated >= 0) & (stated <= 1)).any():
        return record
    enough = len(scored) >= _CALLS_FOR_A_BASE_RATE
    return replace(
        record,
        brier=float(((stated - right)[usable] ** 2).mean()),
        luck_brier=float(((base_rates - right)[usable] ** 2).mean()) if enough else None,
        calibration=_calibration(stated[usable], right[usable]),
    )


def _with_returns(record: Record, scored: Calls, error: float) -> Record:
    sided, excess = scored.side != 0, scored.side * (scored.change - scored.benchmark_change)
    benchmarked = sided & ~np.isnan(excess)
    dated = benchmarked & (scored.start < scored.end)
    running = _sample(scored.where(dated)).mean(excess[dated], error)
    # An interval for only some of the calls would not be that of the mean beside it.
    covers_all = running is not None and running.calls == benchmarked.sum()
    return replace(
        record,
        mean_return=_mean((scored.side * scored.change)[sided]),
        return_over_benchmark=_mean(excess[benchmarked]),
        return_over_benchmark_interval=running.interval if running and covers_all else None,
        benchmarked=int(benchmarked.sum()),
    )


def _with_verdict(record: Record, calls: Calls, kinds: Places, error: float) -> Record:
    if not calls:
        return record
    sample = _sample(calls)
    years = _years_to_detect(calls, sample, _hits_over_luck(calls.side, calls.change, kinds))
    record = replace(record, periods=sample.periods, years_to_detect=years)
    if (found := edge_over_luck(sample, calls.side, calls.change, kinds, error)) is None:
        return record
    edge, verdict = found
    return replace(
        record,
        verdict=(scorecard.LIKE_LUCK, scorecard.BETTER, scorecard.WORSE)[int(verdict)],
        edge=float(edge.mean),
        edge_interval=edge.interval if math.isfinite(edge.margin) else None,
        judged=edge.calls,
    )


def _years_to_detect(calls: Calls, sample: GrowingSample, edges: Values) -> float:
    """By the class of horizon that has the most periods, and so gives the first verdict."""
    members, periods = max(sample.classes, key=lambda each: each[1].count)
    error = float(periods.standard_error(edges[members])) if periods.count >= MIN_PERIODS else 0
    if error < _ROUNDING:
        # There is no spread to go by, so a coin's is assumed.
        error = 0.5 / math.sqrt(_independent(calls.where(members)))
    deviation = error * math.sqrt(periods.count)
    needed = luck.periods_to_detect(scorecard.REAL_EDGE, deviation, scorecard.POWER)
    days = calls.end[members].max() - calls.start[members].min()
    return math.ceil(10 * needed * days / periods.count / 365.25) / 10


def _calibration(stated: Values, right: Values) -> list[dict[str, int | float]]:
    tenths = np.minimum(stated * 10 + _ROUNDING, 9).astype(int)
    return [
        {
            "n": int(band.sum()),
            "confidence": round(float(stated[band].mean()), 4),
            "hit_rate": round(float(right[band].mean()), 4),
        }
        for band in (tenths == tenth for tenth in np.unique(tenths))
    ]


def _swing(calls: Calls, ended: Flags) -> dict[str, int | float | None] | None:
    if not (exits := Counter(filter(None, calls.first_hit[ended].tolist()))):
        return None
    returns = calls.trade_return[ended & ~np.isnan(calls.trade_return)]
    return {**{name: exits[name] for name in _EXITS}, "mean_trade_return": _mean(returns)}


def _mean(values: Values) -> float | None:
    return float(values.mean()) if len(values) else None
