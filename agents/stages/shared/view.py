"""The research stage's recommendation, whichever way it was reached."""

from ....core.facts import format_price
from ....core.ratings import ACTION_OF, Action, Rating, Stance, hold_band
from ...methods.levels import market_price
from ...methods.odds import confidence_in, rating_of
from ...methods.value_bounds import CASE_OF, bounding_case
from ...record.answers import Confidence, Paragraph, StageAnswer
from ...record.run import Run
from .findings import balance, lineup

STANCE_OF_ACTION: dict[Action, Stance] = {"BUY": "bullish", "HOLD": "neutral", "SELL": "bearish"}


class Recommendation(StageAnswer):
    rating: Rating
    confidence: Confidence
    thesis: Paragraph

    def __str__(self) -> str:
        return f"{self.rating}, confidence {self.confidence:.2f}. {self.thesis}"


def recommend_by_rule(run: Run) -> Recommendation:
    score = balance(run)
    rating = rating_of(score)
    stance = STANCE_OF_ACTION[ACTION_OF[rating]]
    thesis = f"{lineup(run)} Weighted by domain and by conviction, the balance is {stance}."
    if objection := value_objection(run):
        rating, stance, thesis = "Hold", "neutral", f"{thesis} {objection}"
    elif _ignores_value(ACTION_OF[rating], run):
        thesis += " This takes no account of value, as the run has no mechanical cases."
    return Recommendation(
        rating=rating, confidence=confidence_in(stance, score, run), thesis=thesis
    )


def value_objection(run: Run) -> str | None:
    """Why the analysts' lean is only a Hold, if even its best case gains no more than a Hold's."""
    action = ACTION_OF[rating_of(balance(run))]
    if (case := bounding_case(action, run)) is None or case.value is None:
        return None
    room = (case.value / market_price(run) - 1) * (1 if action == "BUY" else -1)
    if room > hold_band(run.options.horizon_days):
        return None
    return (
        f"Value makes it a Hold: even the mechanical {CASE_OF[action]} case, "
        f"{format_price(case.value)}, gives no reason to {action.lower()} at this price."
    )


def _ignores_value(action: Action, run: Run) -> bool:
    return run.options.long_horizon and action in CASE_OF and bounding_case(action, run) is None
