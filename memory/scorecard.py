"""What a track record says of one set of calls."""

from collections.abc import Sequence
from dataclasses import dataclass

TOO_FEW = "too few to judge"
WITHHELD = "withheld while so many calls are unscored"
BETTER = "better than luck"
WORSE = "worse than luck"
LIKE_LUCK = "not distinguishable from luck"

# Of the calls that are due. Those that cannot be scored are often the worst.
MAX_UNSCORED = 0.05
# The edge for which the time to a verdict is given: right 60% of the time, where luck has 50%.
REAL_EDGE = 0.10
POWER = 0.8


@dataclass(frozen=True)
class Record:
    """Rates and returns are fractions. What needs a scored call is None without one.

    `interval` is a 95% interval for one look. The others are 90% intervals that hold however often
    they are looked at, and are None with too few `periods`.
    """

    scored: int
    pending: int
    overdue: int
    hits: int
    independent: float
    verdict: str
    rating_mix: dict[str, int]
    hit_rate: float | None = None
    interval: tuple[float, float] | None = None
    always_buy_hit_rate: float | None = None
    # Of the same ratings, dealt out at random over the same calls.
    luck_hit_rate: float | None = None
    # Stretches of time as long as a call. They are the observations that the verdict rests on.
    periods: int = 0
    # The hit rate over luck's, with a Hold as half right, on `judged` of the scored calls.
    edge: float | None = None
    edge_interval: tuple[float, float] | None = None
    judged: int = 0
    # From the first call, at this record's pace, until REAL_EDGE would show with the chance POWER.
    years_to_detect: float | None = None
    # Per bullish or bearish call, in its direction.
    mean_return: float | None = None
    return_over_benchmark: float | None = None
    return_over_benchmark_interval: tuple[float, float] | None = None
    benchmarked: int = 0
    brier: float | None = None
    # Of stating each action's base rate as the confidence. None with too few calls to have one.
    luck_brier: float | None = None
    # By tenths of confidence: `n`, the mean `confidence`, and the `hit_rate`.
    calibration: Sequence[dict[str, int | float]] = ()
    # Calls with a stop and a target, by how the trade ended.
    swing: dict[str, int | float | None] | None = None
    # Scored at a trade other than the horizon's close, because trading had stopped.
    delisted: int = 0
    halted: int = 0
    # Calls whose first outcome was replaced by `memory rescore`.
    rescored: int = 0
