"""Whether a figure follows from the facts around it, as a gap, a ratio or an inverse does."""

import re
from functools import cached_property, lru_cache

from ..catalogue import Unit
from ..facts import PERCENT, Fact
from .comparisons import compared_with
from .extract import POINTS, Figure
from .lexicon import Mention
from .matching import PRECISE, could_be, matches, significant_digits
from .quantities import Known, Quantity, SizeIndex, derived_from, quantities_in, words_of
from .stated import Stated
from .vocabulary import COMPARED, DOLLAR, YARDSTICK

# With more numbers than this, some pair of them yields a short figure by chance.
FEW_OPERANDS = 4
_MOST_OPERANDS = 8
_PER_SHARE = (Unit.PRICE, Unit.PRICE_GAP, Unit.PER_SHARE)
_AS_A_GAP = re.compile(
    r" (?:of(?! (?:the |its )? *\d+ )|upside|downside|away|off|from|apart|gap|spread"
    r"|wide|per|a share|beyond|past|inside|outside|clear|overhead)\b"
)
_AS_A_SUM = re.compile(r"\b(?:annuali[sz]\w+|impl\w+|run[- ]rate|works? out|equivalent|adjusted)\b")
_NO_ADJECTIVE = re.compile(r"(?:^|[,;:(\0]|\b(?:the|its|an?|and|but|with|while)|['’]s)\s*$")


class WorkedOut:
    def __init__(self, stated: Stated) -> None:
        self._stated, self._sentence, self._evidence = stated, stated.sentence, stated.evidence

    def follows(self, figure: Figure) -> bool:
        sentence, stated = self._sentence, self._stated
        if not (stated.is_claim or self._evidence.reads_names):
            return False
        side, targets = compared_with(sentence, figure)
        is_a_gap = bool(side or COMPARED.match(figure.after) or _AS_A_GAP.match(figure.after))
        if not is_a_gap:
            labels = [] if figure.unit == POINTS else sentence.labels(figure)
            if any(self._is_given_as(figure, name) for name in labels):
                return False
            is_short = significant_digits(figure) < PRECISE and "." not in figure.text
            if is_short and figure.unit == PERCENT and not stated.is_claim:
                return False
        # A figure that is some fact's value is that fact, unless it is also a gap.
        is_a_facts = bool(stated.with_its_value(figure) or stated.with_the_other_sign(figure))
        is_a_share = any(known.is_a_share for known in stated.with_its_value(figure))
        if is_a_facts and (is_a_share or not is_a_gap) and not _AS_A_SUM.search(sentence.lowered):
            return False
        if sentence.is_listed(figure):
            side, targets = 0, []
        # "The stop is 9% away" gives the stop's distance, and not the target's.
        named = (known for name in sentence.labels(figure) for known in sentence.facts_named(name))
        levels = {k for k in named if k.kind is Unit.PRICE and k.fact.id in self._evidence.levels}
        return any(
            matches(figure, quantity, self._evidence.english)
            and not (levels and quantity.gap and levels.isdisjoint(quantity.gap))
            and not _is_backwards(figure, quantity, side, targets)
            for quantity in self._derived.near(figure)
        )

    def may_be_chance(self, figure: Figure) -> bool:
        return len(self._operands) > FEW_OPERANDS and significant_digits(figure) < PRECISE

    def _is_given_as(self, figure: Figure, name: Mention) -> bool:
        """Whether it is given as a fact that the run has: "EPS of 6", and not "cash EPS of 6"."""
        sentence, stated = self._sentence, self._stated
        facts = [k for k in sentence.facts_named(name) if k.kind and could_be(figure, k.kind)]
        # A claim that cites other facts may have worked out the same measure from those.
        if stated.is_claim and significant_digits(figure) > 1:
            facts = [known for known in facts if known in stated.cited_numbers]
        return (
            sentence.is_given_as(figure, name)
            and not _AS_A_SUM.search(sentence.lowered)
            and (
                name.start > figure.start
                or bool(_NO_ADJECTIVE.search(sentence.blanked[: name.start]))
            )
            and bool(facts)
        )

    @cached_property
    def _derived(self) -> SizeIndex[Quantity]:
        return _indexed(frozenset(self._operands))

    @cached_property
    def _operands(self) -> list[Known]:
        """The cited numbers, those that the sentence repeats or plainly names, and the price."""
        evidence, sentence, stated = self._evidence, self._sentence, self._stated
        operands = list(dict.fromkeys([*stated.cited_numbers, *stated.found.values()]))
        if len(stated.cited_numbers) < FEW_OPERANDS - 1:
            for name in sentence.names:
                named = sentence.facts_named(name)
                if len(named) > 2 and sentence.lowered.endswith("% of ", 0, name.start):
                    named = [known for known in named if known.kind is Unit.MONEY]
                if len(named) <= 2 and not name.is_move and not name.is_relation:
                    operands += named
        if any(known.fact.id in evidence.levels for known in operands):
            levels = (evidence.numbers[fact_id] for fact_id in evidence.levels)
            operands += [known for known in levels if known.kind is Unit.PRICE]
        if YARDSTICK.search(sentence.lowered) and not stated.is_claim:
            shown = [pair for pair in evidence.yardsticks if evidence.is_shown(pair[1].fact.id)]
            pairs = [pair for pair in shown if pair[0] in operands] or shown
            operands += [known for pair in pairs for known in pair]
        operands = list(dict.fromkeys(operands))[:_MOST_OPERANDS]
        price = evidence.price
        if price and price not in operands and any(known.kind in _PER_SHARE for known in operands):
            operands.append(price)
        return operands + self._in_texts()

    def _in_texts(self) -> list[Known]:
        """Those that the claim repeats, or all those of a short text that is cited alone."""
        cited, price = self._stated.cited, self._evidence.price
        found = [each for fact in cited for each, _ in quantities_in(words_of(fact)) if each.unit]
        if len(cited) > 1 or len(found) > FEW_OPERANDS:
            found = [
                each for each in found if any(matches(f, each) for f in self._sentence.figures)
            ]
        units = {DOLLAR: price.fact.unit} if price else {}
        return [
            Known(Fact("", "", "", "", unit=units.get(unit, unit)), None, value, value)
            for value, unit in dict.fromkeys((each.value, each.unit or "") for each in found)
        ][:FEW_OPERANDS]


@lru_cache(maxsize=32)
def _indexed(operands: frozenset[Known]) -> SizeIndex[Quantity]:
    return SizeIndex([(abs(each.value), each) for each in derived_from([*operands])])


def _is_backwards(figure: Figure, quantity: Quantity, side: int, targets: list[Known]) -> bool:
    """A gap has two readings: 8.5% below the average, which is 9.3% above the close."""
    if quantity.gap is None:
        return False
    if side and not figure.sign and (quantity.value > 0) != (side > 0):
        return True
    base = quantity.gap[1]
    targets = [known for known in targets if known.kind is base.kind]
    return bool(targets) and base not in targets
