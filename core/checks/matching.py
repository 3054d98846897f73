"""Whether a figure, as written, can stand for a value: its unit, its size and its sign."""

import re

from ..catalogue import Unit
from ..currencies import MINOR_UNITS
from ..facts import MULTIPLE, PERCENT, PLAIN
from .extract import POINTS, Figure
from .quantities import ANY_UNIT, FURTHEST, Quantity
from .vocabulary import AWAY, COMPARED, FALLING, LOSS_AFTER, LOSS_BEFORE, SHARED_SIGNS, WITHIN

# "Below 208" may name a level of 208.11, but "above 1" is false of 0.92, which also rounds to it.
_ROUNDING_OF_A_LEVEL = 0.025
# How far a value may lie from "about 200", as a share of the figure.
_ABOUT = 0.07
# A figure with so many digits is plainly the fact that it matches, even where nothing names it.
PRECISE = 3
_STRICT_BOUND = re.compile(r"(?<!no )(?<!not )\b(?:more than|less than|at least|at most) $")
_NET_CASH = re.compile(r"(?:net|more|surplus|excess) cash|securities exceed|cash exceed")
_MONEY = (Unit.PRICE, Unit.PRICE_GAP, Unit.PER_SHARE, Unit.MONEY)


def matches(figure: Figure, quantity: Quantity, english: bool = True) -> bool:
    return same_size(figure, quantity, english) and same_sign(figure, quantity, english)


def same_size(figure: Figure, quantity: Quantity, english: bool = True) -> bool:
    written, unit, actual = figure.unit, quantity.unit, abs(quantity.value)
    if written not in (None, POINTS) and unit in MINOR_UNITS:
        unit, actual = MINOR_UNITS[unit], actual / 100
    if written in MINOR_UNITS and unit != ANY_UNIT:
        written, actual = MINOR_UNITS[written], actual * 100
    if not same_unit(written, unit):
        return False
    # Only outside English can "1.234" mean a thousand and more.
    for size, step in figure.readings[:1] if english else figure.readings:
        error = abs(actual - size)
        # Most values are far off, and this is the checker's innermost loop.
        if error > step + size * FURTHEST:
            continue
        if (error < actual * quantity.slack and not figure.bound) or _is_near(
            figure, size, step, actual
        ):
            return not (quantity.share and COMPARED.match(figure.after))
    return False


def same_unit(written: str | None, unit: str | None) -> bool:
    if written == unit or unit == ANY_UNIT:
        return True
    if written is None:
        return unit not in (PERCENT, POINTS)
    if written == POINTS:
        return unit != MULTIPLE
    if written == MULTIPLE and unit in (None, PLAIN):
        return unit is None
    return unit in SHARED_SIGNS.get(written, ()) or written in SHARED_SIGNS.get(unit or "", ())


def could_be(figure: Figure, unit: Unit) -> bool:
    """Whether a fact in `unit` would be written as this figure is, whatever its value."""
    if figure.unit in (PERCENT, POINTS):
        return unit is Unit.PERCENT
    if figure.unit == MULTIPLE:
        return unit is Unit.MULTIPLE
    return unit is not Unit.PERCENT if figure.unit is None else unit in _MONEY


def same_sign(figure: Figure, quantity: Quantity, english: bool = True) -> bool:
    actual = -1 if quantity.value < 0 else 1
    if quantity.value == 0:
        return True
    if figure.sign:
        return figure.sign == actual or (quantity.either_way and not quantity.signed)
    if is_a_distance(figure):
        return True
    is_loss = LOSS_BEFORE.search(figure.before) or LOSS_AFTER.match(figure.after)
    if is_loss and quantity.unit != PERCENT:
        return actual < 0 or quantity.either_way
    if figure.direction and (quantity.signed or actual < 0):
        return figure.direction == actual
    # We cannot read direction words in most other languages.
    if actual > 0 or quantity.either_way or not english:
        return True
    # "A 53% rout" may be a fall in words that we lack. "The return is 53%" is not.
    if FALLING.search(around := f"{figure.before} {figure.after[:30]}") or _NET_CASH.search(around):
        return True
    return quantity.unit == PERCENT and not re.search(r"\b(?:is|was|of|at|to):? $", figure.before)


def is_a_distance(figure: Figure) -> bool:
    return bool(WITHIN.search(figure.before) or (not figure.direction and AWAY.match(figure.after)))


def significant_digits(figure: Figure) -> int:
    """Trailing zeros of a whole number are padding."""
    if not figure.readings:
        return 0
    size, step = figure.readings[0]
    digits = str(round(size / step))
    return len(digits if "." in figure.text else digits.rstrip("0"))


def _is_near(figure: Figure, size: float, step: float, actual: float) -> bool:
    """`size` is the figure as written, and `step` the worth of its last digit."""
    error = abs(actual - size)
    # How far `actual` lies on the side that a bound promises.
    beyond = size - actual if figure.bound == "ceiling" else actual - size
    wrong_side = figure.bound is not None and beyond < -step * 1e-9
    if wrong_side and (error > size * _ROUNDING_OF_A_LEVEL or _STRICT_BOUND.search(figure.before)):
        return False
    if error <= step / 2 * (1 + 1e-9):
        return True
    # Trailing zeros are padding in "about 200", "over 120B" and "51,000,000".
    coarse = step
    while (units := round(size / step)) and units % round(coarse * 10 / step) == 0:
        coarse *= 10
    if figure.bound is not None:
        if 0 <= beyond <= max(step, min(coarse, size * FURTHEST)):
            return True
        if not figure.approximate or error > step:
            return False
    if figure.approximate:
        return error <= min(max(coarse / 2, step), size * _ABOUT)
    return size / step >= 10_000 and coarse >= 1000 and error <= min(coarse / 2, size * 0.01)
