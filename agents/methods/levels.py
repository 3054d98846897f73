"""Entry, stop, target and size: their hard rules, and the facts that they become."""

from pydantic import Field

from ...core.errors import BadInput
from ...core.facts import Fact, FactSheet, format_price, round_price
from ...core.ratings import Action
from ...market.catalogue.technical import (
    ATR_14,
    CLOSE,
    HIGH_20D,
    LOW_20D,
    PRICE_NOW,
    SMA_20,
    SMA_50,
    SMA_200,
    VOLATILITY_20D,
)
from ...portfolio.catalogue import CASH_WEIGHT, POSITION_WEIGHT
from ..record.answers import Price, StageAnswer
from ..record.catalogue import (
    ENTRY_PRICE,
    PRICE_TARGET,
    REWARD_TO_RISK,
    SIZE,
    STOP_DISTANCE,
    STOP_IN_ATRS,
    STOP_LOSS,
    TARGET_DISTANCE,
)
from ..record.run import Run
from .horizon import typical_move
from .value_bounds import CASE_OF, bounding_case

# The facts from which levels are set.
LEVEL_FACTS = (
    CLOSE,
    PRICE_NOW,
    ATR_14,
    VOLATILITY_20D,
    LOW_20D,
    HIGH_20D,
    SMA_20,
    SMA_50,
    SMA_200,
)
LEVELS_HELP = (
    "Levels: a buy needs stop_loss < entry_price < price_target, with the entry near the market. "
    "A sell reduces or exits, and never shorts; a bearish call is a sell even with nothing held. "
    "Its price_target is below the price, and its stop_loss above, where the call is wrong. A "
    "hold may give the band that would end it, stop_loss below and price_target above. size_pct "
    "is the share of cash to spend on a buy (0 if enough is held), the share of the holding to "
    "sell, and 0 on a hold."
)
# An entry further from the market than this is a slip, or a trade that will never fill.
MAX_ENTRY_DISTANCE = 0.15
# Of the price. Stands in when the history is too short for an ATR.
RANGE_IF_UNKNOWN = 0.02


class Levels(StageAnswer):
    entry_price: Price | None = None
    stop_loss: Price | None = None
    price_target: Price | None = None
    size_pct: float = Field(ge=0, le=100)


def market_price(run: Run) -> float:
    price = run.value(PRICE_NOW) or run.value(CLOSE)
    assert price is not None, "every run has a close"
    return price


def check_levels(action: Action, levels: Levels, run: Run) -> None:
    price = market_price(run)
    entry, stop, target = levels.entry_price, levels.stop_loss, levels.price_target
    if action == "BUY" and run.options.long_horizon:
        # An investment ends when its thesis breaks, so it needs no stop.
        if None in (entry, target):
            raise BadInput("A buy needs entry_price and price_target. Give both.")
    elif action == "BUY" and None in (entry, stop, target):
        raise BadInput("A buy needs entry_price, stop_loss and price_target. Give all three.")
    if entry is not None and abs(entry / price - 1) > MAX_ENTRY_DISTANCE:
        raise BadInput(
            f"entry_price {entry:g} is over {MAX_ENTRY_DISTANCE:.0%} from the market at "
            f"{format_price(price)}. Move it closer."
        )
    pivot = price if action == "HOLD" else entry or price
    below, above = (
        ("price_target", "stop_loss") if action == "SELL" else ("stop_loss", "price_target")
    )
    for name, side, sign in ((below, "below", -1), (above, "above", 1)):
        level = getattr(levels, name)
        if level is not None and (level - pivot) * sign <= 0:
            raise BadInput(
                f"On a {action.lower()}, {name} must be {side} {format_price(pivot)}, and "
                f"{level:g} is not. Move it, or change the call."
            )
    if action == "HOLD" and levels.size_pct != 0:
        raise BadInput("A hold trades nothing. Set size_pct to 0, or change the call.")
    # A bullish call on a full holding, or with no cash, is still a bullish call.
    cash = run.value(CASH_WEIGHT)
    may_add_nothing = POSITION_WEIGHT in run.facts or (cash is not None and cash <= 0)
    if action == "BUY" and levels.size_pct == 0 and not may_add_nothing:
        raise BadInput("A buy needs a size_pct above 0. Give one, or change the call.")


def level_facts(owner: str, levels: Levels, run: Run, *, sized: bool = True) -> list[Fact]:
    """The levels as `<owner>.stop_loss` and so on, with the distances that follow from them."""
    sheet = FactSheet(f"proposed by the {owner}", run.date, run.facts[CLOSE].unit)
    stop, target = levels.stop_loss, levels.price_target
    pivot = levels.entry_price or market_price(run)
    sheet.add(ENTRY_PRICE.member(owner=owner), levels.entry_price)
    for level, price, distance in (
        (stop, STOP_LOSS, STOP_DISTANCE),
        (target, PRICE_TARGET, TARGET_DISTANCE),
    ):
        if level is not None:
            sheet.add(price.member(owner=owner), level)
            sheet.add(distance.member(owner=owner), abs(level / pivot - 1))
    if sized:
        sheet.add(SIZE.member(owner=owner), levels.size_pct / 100)
    if stop is not None and stop != pivot:
        if (atr := run.value(ATR_14)) and (owner == "swing_trader" or not run.options.long_horizon):
            sheet.add(STOP_IN_ATRS.member(owner=owner), abs(pivot - stop) / atr)
        if target is not None:
            sheet.add(REWARD_TO_RISK.member(owner=owner), abs(target - pivot) / abs(pivot - stop))
    return sheet.facts


def describe_levels(levels: Levels) -> str:
    named = {"entry": levels.entry_price, "stop": levels.stop_loss, "target": levels.price_target}
    parts = [f"{name} {format_price(level)}" for name, level in named.items() if level is not None]
    return ", ".join([*parts, f"size {levels.size_pct:g}%"])


def level_step(run: Run) -> float:
    """The unit in which levels are set: the ATR or, for an investment, half a typical move.

    Its bounds keep levels apart, and above zero.
    """
    price = market_price(run)
    if run.options.long_horizon:
        step = price * typical_move(run, run.options.horizon_days) / 2
    else:
        step = run.value(ATR_14) or price * RANGE_IF_UNKNOWN
    return min(max(step, price * 0.002), price * 0.15)


def levels_in_words(run: Run) -> str:
    if not run.options.long_horizon:
        return "with the stop two average daily ranges from the price and the target three"
    return "with the stop up to a typical move for the horizon away"


def basis_of_target(action: Action, run: Run) -> str:
    """Of an investment that rules decide."""
    if action == "HOLD":
        return "A Hold has no target."
    case = bounding_case(action, run)
    if case and case.value == _investing_target(action, run):
        return f"The target is the mechanical {CASE_OF[action]} case, which is nobody's forecast."
    return "The target comes from volatility, and is no valuation."


def levels_by_rule(action: Action, size_pct: float, run: Run) -> Levels:
    """A stop two steps away and, for a trade, a target three."""
    price = market_price(run)
    step = level_step(run) * (-1 if action == "SELL" else 1)
    target = _investing_target(action, run) if run.options.long_horizon else price + 3 * step
    return Levels(
        entry_price=None if action == "HOLD" else round_price(price),
        stop_loss=round_price(price - 2 * step),
        price_target=target and round_price(target),
        size_pct=0 if action == "HOLD" else size_pct,
    )


def _investing_target(action: Action, run: Run) -> float | None:
    """Two steps away, or the mechanical case if the price reaches that first."""
    if action == "HOLD":
        return None
    price, case = market_price(run), bounding_case(action, run)
    usual = price + 2 * level_step(run) * (-1 if action == "SELL" else 1)
    if case and case.value and min(price, usual) < case.value < max(price, usual):
        return case.value
    return usual
