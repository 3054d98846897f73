"""Whether a decision's summary plainly recommends another action than its rating."""

import re

from ...core.rating_words import rating_in
from ...core.ratings import ACTION_OF, Rating

# Not after an initial, as in "J.P. Morgan".
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\b[A-Z]\.)\s|(?<=[。！？])")
# Any rating may give advice for a later day or another price, for a part, or with a second action.
_QUALIFIED = re.compile(
    r"\d|\b(?:if|only|unless|when|once|after|until|later|would|below|above|on|into|near|but|not?"
    r"|nothing|less|add|trim|reduced?)\b|[前后後若逢不半]|如果|[加减減][仓倉]",
    re.IGNORECASE,
)
_IMPERATIVE = re.compile(r"\A(buy|sell|hold)\b", re.IGNORECASE)


def contrary_advice(summary: str, rating: Rating, size_pct: float) -> Rating | None:
    """What the first sentence says to do now, if that is not the rating's action."""
    first = _SENTENCE_END.split(summary.replace("*", "").strip(), maxsplit=1)[0]
    if _QUALIFIED.search(first):
        return None
    said = rating_in(first) or rating_in(_IMPERATIVE.sub(r"I recommend \1ing", first))
    if said is None or ACTION_OF[said] == ACTION_OF[rating]:
        return None
    # Whoever has enough already, or nothing to sell, is rightly told to hold.
    return None if said == "Hold" and not size_pct else said
