"""The values that a figure may stand for: those that facts state, and those that follow."""

import itertools
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from operator import itemgetter
from typing import Generic, NamedTuple, TypeVar

from ..catalogue import Declaration, Unit
from ..currencies import MINOR_UNITS
from ..facts import MULTIPLE, PERCENT, PLAIN, Fact
from .extract import POINTS, Figure, find_figures
from .vocabulary import DOLLAR, FALLING, IN_THOUSANDS, SCALES, YARDSTICKS

# The unit of a formula's result, which only its writer knows.
ANY_UNIT = "any"
# Above this, nobody gives a multiple as a percentage: a P/E of 32x is not "3,100% above" anything.
_LARGEST_MULTIPLE_AS_PERCENT = 10
_LARGEST_RATIO_AS_A_SHARE = 1.5
_QUARTERS = 4
# A writer gives a formula's result before seeing it, and rounds on the way there.
_FORMULA_SLACK = 0.005
_WITH_MINOR_UNITS = {*MINOR_UNITS, *MINOR_UNITS.values()}
# How far a value may lie beyond a bound such as "over 200", as a share of the figure.
FURTHEST = 0.2
# Several numbers such as 95,359, with no scale after them, are those of a table.
_GROUPED = re.compile(r"\d,\d{3}\b(?! [mb]illion)")
_AGAINST = re.compile(r"(?: in 20\d\d)?,? (?:against|from|compared (?:to|with)) ")
_COLUMN = re.compile(r"\.(fy|q)(\d{4})_(\d\d)$")

T = TypeVar("T")


class Quantity(NamedTuple):
    value: float
    # None: a bare number in a text, whose unit is unknown.
    unit: str | None
    # A change: "fell 4%" contradicts +4.
    signed: bool = False
    # Worked out or quoted without a sign, so a figure needs no word to say which way it goes.
    either_way: bool = False
    # One number as a percentage of another: 65% of the average is not "65% above" it.
    share: bool = False
    # If it is the gap between two facts, the one that is measured and the one measured against.
    gap: "tuple[Known, Known] | None" = None
    # How far a figure may be from it besides its own rounding, as a share.
    slack: float = 0


class Column(NamedTuple):
    """The past period of the accounts that an id such as revenue.fy2024_09 names."""

    # "fy" or "q".
    span: str
    # Of its end.
    year: int
    month: int


class InText(NamedTuple):
    quantity: Quantity
    figure: Figure
    text: str


@dataclass(frozen=True, eq=False)
class Known:
    """A fact with a value."""

    fact: Fact
    # None for a formula, and for a fact from outside the catalogue.
    declared: Declaration | None
    value: float
    # As a brief shows it. For a formula, its result from such values.
    rounded: float

    @cached_property
    def kind(self) -> Unit | None:
        return self.declared and self.declared.unit

    @property
    def yardstick(self) -> str | None:
        """Which of YARDSTICKS it is, if it is a median of multiples."""
        words = re.split(r"[._]", self.fact.id) if self.kind is Unit.MULTIPLE else []
        return next((key for key in YARDSTICKS if key in words and "median" in words), None)

    @cached_property
    def column(self) -> Column | None:
        match = _COLUMN.search(self.fact.id)
        return Column(match[1], int(match[2]), int(match[3])) if match else None

    @property
    def is_a_rank(self) -> bool:
        return self.declared is not None and self.declared.metric.endswith("percentile")

    @cached_property
    def is_a_share(self) -> bool:
        return self.declared is not None and self.declared.metric.startswith("share of")

    @cached_property
    def is_a_fall(self) -> bool:
        """A drawdown is kept as a positive number, and written with either sign."""
        return self.declared is not None and _is_a_fall(self.declared.metric)

    @property
    def lower_is_better(self) -> bool:
        return self.declared is not None and self.declared.lower_is_better

    @cached_property
    def quantities(self) -> tuple[Quantity, ...]:
        fact = self.fact
        if fact.formula:
            return tuple(
                Quantity(value * scale, unit, value < 0, value > 0, slack=_FORMULA_SLACK)
                for value in dict.fromkeys((self.value, self.rounded))
                for scale, unit in ((1, ANY_UNIT), (100, PERCENT))
            )
        values = dict.fromkeys((self.value, self.rounded))
        units = (fact.unit, PERCENT) if self.is_a_rank else (fact.unit,)
        found = [Quantity(v, u, fact.signed, self.is_a_fall) for v in values for u in units]
        # A cash conversion of 0.84x is "84% of profit".
        if fact.unit == MULTIPLE and 0 < self.value < _LARGEST_RATIO_AS_A_SHARE:
            found += [Quantity(100 * value, PERCENT, share=True) for value in values]
        return tuple(found)

    def __str__(self) -> str:
        return f"{self.fact.id} is {self.fact.text.removesuffix(f', {self.fact.note}')}"


@cache
def _is_a_fall(metric: str) -> bool:
    return FALLING.search(metric) is not None


class SizeIndex(Generic[T]):
    """Finds the few values that a figure could be a rounding of, among many."""

    def __init__(self, valued: list[tuple[float, T]]) -> None:
        """Each item comes with its size, which is never negative."""
        ordered = sorted(valued, key=itemgetter(0))
        self._sizes = list(map(itemgetter(0), ordered))
        self._items: list[T] = list(map(itemgetter(1), ordered))

    def near(self, figure: Figure) -> list[T]:
        # Pence may be written as pounds, and pounds as pence.
        scales = (1, 100, 0.01) if figure.unit in _WITH_MINOR_UNITS else (1,)
        share = FURTHEST if figure.bound or figure.approximate else 0.01
        found = []
        for (size, step), scale in itertools.product(figure.readings, scales):
            reach = step + size * share
            first = bisect_left(self._sizes, (size - reach) * scale)
            last = bisect_right(self._sizes, (size + reach) * scale)
            found += self._items[first:last]
        return found


def words_of(fact: Fact) -> str:
    """What a fact says besides its value, which is never read back from the text that shows it."""
    return fact.text if fact.value is None else fact.formula or fact.note


@lru_cache(maxsize=4096)
def quantities_in(text: str) -> tuple[tuple[Quantity, Figure], ...]:
    """The figures of a text that others may repeat."""
    found = []
    # A statement's table gives its scale once, if at all.
    scales = [SCALES[word.lower()] for word in IN_THOUSANDS.findall(text)]
    if not scales and len(_GROUPED.findall(text)) > 1:
        scales = [1e3, 1e6]
    figures = [figure for figure in find_figures(text) if figure.readings]
    for figure in figures:
        # In running text only a percentage takes its sign from a verb: "shares fell 4%".
        sign = figure.sign or (figure.direction if figure.unit == PERCENT else 0)
        value = figure.readings[0][0] * (sign or 1)
        found.append((Quantity(value, figure.unit, bool(sign), not figure.sign), figure))
        if figure.unit not in (PERCENT, POINTS, MULTIPLE) and figure.text[-1].isdigit():
            found += [(Quantity(value * n, ANY_UNIT, either_way=True), figure) for n in scales]
    for now, then in itertools.pairwise(figures):
        if now.unit == then.unit and _AGAINST.fullmatch(text, now.end, then.start):
            found += [(each, now) for each in _change(now, then, scales)]
    return tuple(found)


def _change(now: Figure, then: Figure, scales: Sequence[float]) -> Iterator[Quantity]:
    """What "95,359 against 90,753" and "to $315 from $340" leave their reader to work out."""
    new, old = now.readings[0][0], then.readings[0][0]
    if now.unit == PERCENT or now.sign or then.sign or not old:
        return
    yield Quantity(100 * (new / old - 1), PERCENT, signed=True, either_way=True)
    for scale in scales or [1]:
        yield Quantity((new - old) * scale, now.unit or ANY_UNIT, signed=True, either_way=True)


def in_texts(texts: Iterable[str]) -> Iterator[InText]:
    return (InText(*each, text) for text in texts for each in quantities_in(text))


def derived_from(operands: Sequence[Known]) -> list[Quantity]:
    """What an analyst works out in the head from one fact or two, or from two and a daily range."""
    found = [each for known in operands for each in _from_one(known)]
    ranges = [known for known in operands if known.kind is Unit.PRICE_GAP and known.value > 0]
    for first, second in itertools.permutations(operands, 2):
        found += _from_pair(first, second)
        if first.kind is second.kind is Unit.PRICE:
            for step in ranges:
                distance = (first.value - second.value) / step.value
                found.append(Quantity(distance, MULTIPLE, True, True, gap=(first, second)))
    return found


def _from_one(known: Known) -> Iterator[Quantity]:
    value, unit = known.rounded, known.fact.unit
    if known.kind in (Unit.MONEY, Unit.PER_SHARE):
        yield Quantity(value * _QUARTERS, unit)
        yield Quantity(value / _QUARTERS, unit)
    elif known.is_a_rank:
        yield Quantity(100 - value, PERCENT, share=True)
    elif unit == MULTIPLE and value > 0:
        # A P/E of 14.8x is an earnings yield of 6.8%, and "0.65x its average" is "35% below it".
        yield Quantity(100 / value, PERCENT, share=True)
        if value < _LARGEST_MULTIPLE_AS_PERCENT:
            yield from _as_percent(value, None)
            yield Quantity(value, DOLLAR)
    elif unit == PERCENT and not known.fact.signed and 0 < value < 100:
        yield Quantity(100 - value, PERCENT, share=True)
        yield Quantity(value / 100, DOLLAR)
    elif unit == PERCENT and not known.fact.signed:
        yield Quantity(abs(value) / 100, DOLLAR)
    elif unit == PERCENT and -100 < value < -10:
        # After a fall of 20%, it takes 25% to get back.
        yield Quantity(100 / (1 + value / 100) - 100, PERCENT, signed=True, share=True)


@lru_cache(maxsize=256)
def _from_pair(first: Known, second: Known) -> list[Quantity]:
    """From their exact values, and from those that a brief shows."""
    values = dict.fromkeys([(first.value, second.value), (first.rounded, second.rounded)])
    return [each for a, b in values for each in _from_two(first, a, second, b)]


def _from_two(first: Known, a: float, second: Known, b: float) -> Iterator[Quantity]:
    unit, other = first.fact.unit, second.fact.unit
    is_amount = unit not in (PERCENT, MULTIPLE)
    if unit == other or first.fact.formula or second.fact.formula:
        gap, unit = (first, second), unit or other
        yield Quantity(a - b, unit, signed=True, either_way=True, gap=gap)
        if unit == PERCENT and a * b < 0:
            yield Quantity(abs(a) - abs(b), unit, either_way=True)
        is_of_shares = unit == PERCENT and all(k.is_a_share for k in gap)
        if is_of_shares or (is_amount and first.kind is not Unit.PRICE):
            yield Quantity(a + b, unit)
        if b != 0:
            yield Quantity(abs(a / b), MULTIPLE)
            if unit == PERCENT:
                yield Quantity(abs(a / b) * 100, PERCENT, share=True)
            elif b > 0:
                yield from _as_percent(a / b, gap)
            # Profit over profit per share is the number of shares.
            if first.kind is Unit.MONEY and second.kind is not Unit.MONEY:
                yield Quantity(a / b, PLAIN)
            # "24 cents of each dollar".
            elif first.kind is Unit.MONEY and 0 < a < b:
                yield Quantity(a / b, DOLLAR)
        if first.kind is Unit.PRICE and second.kind is Unit.PER_SHARE and b > 0:
            yield Quantity(a / (b * _QUARTERS), MULTIPLE)
        if first.kind is Unit.PRICE and second.kind is Unit.PRICE_GAP:
            yield from (Quantity(a + n * b, unit) for n in (-2, -1, 1, 2))
    elif is_amount and other == MULTIPLE and b > 0:
        # The price over price to book is book value per share.
        yield Quantity(a / b, unit)
        yield Quantity(a * b, unit)
    elif is_amount and other == PERCENT:
        yield Quantity(a * b / 100, unit, either_way=True)
        if second.fact.signed and b > -100:
            before = a / (1 + b / 100)
            yield Quantity(before, unit)
            yield Quantity(a - before, unit, signed=True, either_way=True)
    elif unit == MULTIPLE and other == PERCENT and b > 0:
        yield Quantity(a / b, MULTIPLE)
        yield Quantity(a * b, PERCENT, share=True)
    elif first.kind is Unit.SHARES and second.kind is Unit.PRICE:
        yield Quantity(a * b, other)
    elif first.kind is Unit.MONEY and second.kind is Unit.SHARES and b > 0:
        yield Quantity(a / b, unit)


def _as_percent(ratio: float, gap: tuple[Known, Known] | None) -> Iterator[Quantity]:
    yield Quantity(ratio * 100, PERCENT, share=True)
    yield Quantity((ratio - 1) * 100, PERCENT, signed=True, either_way=True, gap=gap)
