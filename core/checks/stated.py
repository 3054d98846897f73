"""Which facts a sentence's figures state."""

from collections.abc import Sequence
from functools import cached_property

from ..catalogue import Declaration, Unit
from ..facts import MULTIPLE, PERCENT
from .attachment import is_named, misattached
from .extract import Figure
from .lexicon import all_words, content_words
from .matching import PRECISE, could_be, same_sign, significant_digits
from .quantities import Known
from .sentence import Sentence
from .timing import has_its_period, is_in_its_year
from .verdict import Finding
from .vocabulary import AT_ITS_WORST

# The characters after a figure in which "17% annual growth" says what it is.
_BESIDE = 16
# A number up to this matches some fact by chance.
_SMALL = 10


class Stated:
    """`cited` is None for prose, which may repeat a figure only where it is plainly a fact's."""

    def __init__(self, sentence: Sentence, cited: Sequence[str] | None) -> None:
        self.sentence, self.evidence = sentence, sentence.evidence
        self.is_claim = cited is not None
        self.cited = [self.evidence.facts[fact_id] for fact_id in cited or ()]
        numbers = self.evidence.numbers
        self.cited_numbers = [numbers[fact_id] for fact_id in cited or () if fact_id in numbers]
        # By the figure's position, the facts of its size that it would not match by chance: those
        # with its sign, and those with the other.
        self._alike: dict[int, list[Known]] = {figure.start: [] for figure in sentence.figures}
        self._reversed: dict[int, Known] = {}
        # The fact that each figure rightly states.
        self.found: dict[int, Known] = {}
        for figure in sentence.figures:
            alike = self.evidence.of_its_size(figure)
            if figure.after.startswith(" percentile"):
                alike = [known for known in alike if known.is_a_rank]
            if len(alike) > 1:
                alike.sort(key=lambda known: self._rank(figure, known))
            for known in alike:
                self._weigh(figure, known)
                if figure.start in self.found:
                    break

    @property
    def rests_on_texts(self) -> bool:
        return self.is_claim and not self.cited_numbers

    def unstated_like(self, figure: Figure) -> list[Known]:
        """The cited facts that no figure states, and that would be written as this one is."""
        return [known for known in self._unstated if known.kind and could_be(figure, known.kind)]

    @cached_property
    def _unstated(self) -> list[Known]:
        return [known for known in self.cited_numbers if known not in self.found.values()]

    def with_its_value(self, figure: Figure) -> list[Known]:
        """Cited ones first."""
        return self._alike[figure.start]

    def with_the_other_sign(self, figure: Figure) -> Known | None:
        return self._reversed.get(figure.start)

    def tested(self, start: int, end: int, holds: bool, shown: str) -> Finding:
        """The finding on some words, which the values in `shown` bear out or not."""
        if holds:
            return Finding(start, end, "verified")
        said = " ".join(self.sentence.text[start:end].split())
        return Finding(start, end, "withheld", f'"{said}" is false: {shown}. Correct or drop it.')

    def untested(self, start: int, end: int) -> Finding:
        said = self.sentence.text[start:end]
        reason = f'"{said}" could not be tested. Name its facts plainly, or give their figures.'
        return Finding(start, end, "unchecked", reason)

    def _rank(self, figure: Figure, known: Known) -> tuple[bool, bool]:
        """Cited facts come first, and then those that the figure's own label names."""
        return known not in self.cited_numbers, not self._is_labelled(figure, known)

    def _is_labelled(self, figure: Figure, known: Known) -> bool:
        declared = known.declared
        return bool(declared and any(n.means(declared) for n in self.sentence.labels(figure)))

    def _weigh(self, figure: Figure, known: Known) -> None:
        is_meant = self._is_meant(figure, known)
        if not self._has_its_sign(figure, known):
            if is_meant:
                self._reversed.setdefault(figure.start, known)
        elif is_meant or significant_digits(figure) >= PRECISE:
            is_a_stand_in = self._is_a_stand_in(figure, known)
            self._alike[figure.start].append(known)
            if is_meant and not is_a_stand_in and misattached(self.sentence, figure, known) is None:
                self.found[figure.start] = known

    def _is_a_stand_in(self, figure: Figure, known: Known) -> bool:
        """A fact that only has its digits does not excuse the wrong period of one that it names."""
        if known.declared is None:
            return False
        has_a_rival = any(self._is_labelled(figure, each) for each in self._alike[figure.start])
        return has_a_rival and not is_named(self.sentence, figure, known.declared)

    def _is_a_coincidence(self, figure: Figure, known: Known) -> bool:
        """Whether it is of a part or a year that nothing names, or its label is a cited fact's."""
        declared = known.declared
        assert declared is not None
        if self.evidence.parts.has(declared):
            return not any(n.is_part and n.declares(declared) for n in self.sentence.names)
        if known.column:
            return not is_in_its_year(self.sentence, figure, known)
        # A label that suits both, as "margin" may, settles nothing.
        labels = [name for name in self.sentence.labels(figure) if not name.means(declared)]
        cited = (k.declared for k in self.cited_numbers if k.declared and k.kind is known.kind)
        return any(name.means(each) for each in cited for name in labels)

    def _has_its_sign(self, figure: Figure, known: Known) -> bool:
        # The distance to a stop is written with either sign.
        return known.fact.id in self.evidence.levels or any(
            same_sign(figure, each, self.evidence.english) for each in known.quantities
        )

    def _is_meant(self, figure: Figure, known: Known) -> bool:
        """The fewer digits a figure has, the more its words must point to the fact."""
        evidence, sentence, declared = self.evidence, self.sentence, known.declared
        if known in self.cited_numbers:
            return True
        digits, is_shown = significant_digits(figure), evidence.is_shown(known.fact.id)
        if not self.is_claim and (
            digits >= PRECISE or (is_shown and self._stands_out(figure, known))
        ):
            return True
        if declared is None:
            name = known.fact.id.partition(".")[2].replace("_", " ")
            is_called_so = bool(content_words(name) & content_words(sentence.text))
            return is_called_so or (digits > 1 and figure.unit != PERCENT and not self.is_claim)
        if self._is_a_coincidence(figure, known):
            return False
        if known is evidence.price and evidence.names_subject(sentence.lowered):
            return True
        if known.is_a_fall and figure.direction < 0 and AT_ITS_WORST.search(sentence.lowered):
            return known.value > _SMALL or is_named(sentence, figure, declared)
        if not is_named(sentence, figure, declared):
            return self._is_hinted_at(figure, known, declared)
        if has_its_period(sentence, figure, declared):
            return True
        others = evidence.having(evidence.lexicon.other_periods(declared))
        is_given = any(sentence.is_given_as(figure, name) for name in sentence.labels(figure))
        is_short = digits < 2 and figure.readings[0][0] <= _SMALL
        return len(others) <= 1 or (is_shown and (is_given or not is_short))

    def _stands_out(self, figure: Figure, known: Known) -> bool:
        """Whether prose may repeat a figure of its brief with no name beside it."""
        digits = significant_digits(figure)
        if not self.evidence.reads_names or ("." in figure.text and figure.unit == PERCENT):
            return True
        if digits > 1 and (
            "." in figure.text or figure.unit == MULTIPLE or known.kind is Unit.MONEY
        ):
            return True
        size = figure.readings[0][0]
        if known.is_a_rank:
            return size == known.rounded and figure.after.startswith(" of ")
        # A size that the answer itself proposes, or a count as the whole of others.
        is_the_whole = figure.before.endswith(("among ", "out of ")) and not figure.unit
        return size == known.value and (is_the_whole or known.fact.id in self.evidence.levels)

    def _is_hinted_at(self, figure: Figure, known: Known, declared: Declaration) -> bool:
        """Whether other words than its name point to the fact."""
        sentence, is_shown = self.sentence, self.evidence.is_shown(known.fact.id)
        if has_its_period(sentence, figure, declared):
            # "Sales grew 18% over five years, but 11% over three" names the measure only once.
            if not sentence.labels(figure) and any(n.means(declared) for n in sentence.names):
                return True
            # "Slid 11% today": a direction and a period name a return well enough.
            is_a_move = self.evidence.lexicon.is_a_move(declared) and (
                figure.direction or figure.sign
            )
            if is_a_move or (figure.sign and is_shown):
                return True
        if not is_shown:
            return False
        # "Even normalised, the multiple is 30" has the words of a name, but not in a row.
        if figure.unit != PERCENT and figure.readings[0][0] > _SMALL:
            return bool(content_words(sentence.text) & all_words(declared))
        beside = content_words(figure.after[:_BESIDE])
        return significant_digits(figure) > 1 and bool(beside & all_words(declared))
