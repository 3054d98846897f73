"""The desk's vocabulary for a call, and when a call counts as right."""

import math
from typing import TYPE_CHECKING, Any, Literal, overload

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Rating = Literal["Buy", "Overweight", "Hold", "Underweight", "Sell"]
Action = Literal["BUY", "HOLD", "SELL"]
Stance = Literal["bullish", "neutral", "bearish"]

ACTION_OF: dict[Rating, Action] = {
    "Buy": "BUY",
    "Overweight": "BUY",
    "Hold": "HOLD",
    "Underweight": "SELL",
    "Sell": "SELL",
}
RATING_OF_STANCE: dict[Stance, Rating] = {"bullish": "Buy", "neutral": "Hold", "bearish": "Sell"}
RATING_OF_ACTION: dict[Action, Rating] = {"BUY": "Buy", "HOLD": "Hold", "SELL": "Sell"}
SIGN_OF_STANCE: dict[Stance, int] = {"bullish": 1, "neutral": 0, "bearish": -1}


def hold_band(horizon_days: int) -> float:
    """The largest move that leaves a Hold right: 2% at ten sessions, growing as volatility does."""
    return 0.02 * math.sqrt(horizon_days / 10)


@overload
def is_right(action: Action, forward_return: float, horizon_days: int) -> bool: ...
@overload
def is_right(
    action: Action, forward_return: "NDArray[np.float64]", horizon_days: int
) -> "NDArray[np.bool_]": ...
def is_right(action: Action, forward_return: Any, horizon_days: int) -> Any:
    if action == "HOLD":
        return abs(forward_return) <= hold_band(horizon_days)
    return forward_return > 0 if action == "BUY" else forward_return < 0
