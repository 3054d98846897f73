"""How the desk's own record on a ticker limits a rule's confidence and size.

Both are ceilings: feedback never changes a direction or adds risk, and applying one twice is safe.
"""

from ...core.ratings import Action
from ...memory.feedback import Stretch
from ..record.annex import Annex
from ..record.run import Run

# The short and the long stretch.
FEEDBACK = Annex[dict[str, Stretch | None]]("feedback", dict)
# A rule's highest confidence, held with the weight of so many independent calls.
_PRIOR, _PRIOR_CALLS = 0.62, 10
_DEEP_DRAWDOWN = -0.10
# Percent of cash, by how many of three warnings hold: short loss, long loss, deep drawdown.
_MAX_BUY_PCT = (100, 35, 25, 15)


def bounded_confidence(run: Run, action: Action, confidence: float) -> float:
    """A Hold's confidence comes from volatility, of which directional calls say nothing."""
    record = (FEEDBACK.of(run) or {}).get("long")
    if record is None or action == "HOLD":
        return confidence
    weight = record["independent"]
    hits = record["hits"] / record["calls"] * weight
    ceiling = (hits + _PRIOR * _PRIOR_CALLS) / (weight + _PRIOR_CALLS)
    return min(confidence, max(0.5, round(ceiling, 2)))


def bounded_size(run: Run, action: Action, size_pct: float) -> float:
    """Only purchases are cut: a smaller sale would keep more risk."""
    if action != "BUY":
        return size_pct
    stretches = FEEDBACK.of(run) or {}
    short, long = stretches.get("short"), stretches.get("long")
    warnings = (
        short is not None and short["mean_return"] < 0,
        long is not None and long != short and long["mean_return"] < 0,
        short is not None and (short["drawdown"] or 0) <= _DEEP_DRAWDOWN,
    )
    return min(size_pct, _MAX_BUY_PCT[sum(warnings)])
