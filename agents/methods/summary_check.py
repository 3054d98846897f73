"""Whether a decision's summary plainly recommends another action than its rating."""

import re

from ...core.rating_words import rating_in
from ...core.ratings import ACTION_OF, Rating

_SENTENCE_END = re.compile(r"(?<=[.!?;])\s|(?<=[。；])")
# Advice for a later day or another price, which any rating may give.
_CONDITIONAL = re.compile(
    r"\d|\b(?:if|only|unless|when|once|after|until|would|below|above|on|into|near|not|no)\b", re.I
)
_IMPERATIVE = re.compile(r"\A(buy|sell|hold)\b", re.IGNORECASE)


def contrary_advice(summary: str, rating: Rating, size_pct: float) -> Rating | None:
    """What the first sentence says to do now, if that is not the rating's action."""
    first = _SENTENCE_END.split(summary.replace("*", "").strip(), maxsplit=1)[0]
    if _CONDITIONAL.search(first):
        return None
    said = rating_in(first) or rating_in(_IMPERATIVE.sub(r"I recommend \1ing", first))
    if said is None or ACTION_OF[said] == ACTION_OF[rating]:
        return None
    # Whoever has enough already, or nothing to sell, is rightly told to hold.
    return None if said == "Hold" and not size_pct else said
