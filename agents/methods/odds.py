"""How rules turn a score from -1 to +1 into a view and an honest confidence."""

import math

from ...core.ratings import Rating, Stance, hold_band
from ..record.run import Run
from .horizon import typical_move

NEUTRAL_WITHIN = 0.15
STRONG_FROM = 0.45
# Even unanimous signals are right only a little more often than not, over days or weeks.
MAX_EDGE = 0.12
# Calm spells end, which a random walk does not know.
_SUREST_HOLD = 0.9


def stance_of(score: float) -> Stance:
    return (
        "bullish" if score > NEUTRAL_WITHIN else "bearish" if score < -NEUTRAL_WITHIN else "neutral"
    )


def rating_of(score: float) -> Rating:
    if abs(score) <= NEUTRAL_WITHIN:
        return "Hold"
    if score > 0:
        return "Buy" if score >= STRONG_FROM else "Overweight"
    return "Sell" if score <= -STRONG_FROM else "Underweight"


def confidence_in(stance: Stance, score: float, run: Run) -> float:
    if stance != "neutral":
        return round(0.5 + MAX_EDGE * abs(score), 2)
    return confidence_in_a_hold(run, run.options.horizon_days)


def confidence_in_a_hold(run: Run, horizon: int) -> float:
    return min(_SUREST_HOLD, chance_of_a_right_hold(run, horizon))


def chance_of_a_right_hold(run: Run, horizon: int) -> float:
    """That a random walk at the volatility that suits the horizon ends inside the band."""
    sigma = typical_move(run, horizon)
    return round(min(0.99, math.erf(hold_band(horizon) / sigma / math.sqrt(2))), 2)
