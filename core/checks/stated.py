"""Which facts a sentence's figures state."""

from collections.abc import Sequence

from ..facts import PERCENT
from .attachment import has_its_period, is_named, misattached
from .extract import Figure
from .lexicon import content_words
from .matching import PRECISE, same_sign, significant_digits
from .quantities import Known
from .sentence import Sentence
from .verdict import Finding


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
            for known in sorted(alike, key=lambda known: known not in self.cited_numbers):
                self._weigh(figure, known)
                if figure.start in self.found:
                    break

    @property
    def rests_on_texts(self) -> bool:
        return self.is_claim and not self.cited_numbers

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
        reason = f'"{self.sentence.text[start:end]}" could not be tested. Name both facts plainly.'
        return Finding(start, end, "unchecked", reason)

    def _weigh(self, figure: Figure, known: Known) -> None:
        is_meant = self._is_meant(figure, known)
        if not self._has_its_sign(figure, known):
            if is_meant:
                self._reversed.setdefault(figure.start, known)
        elif is_meant or significant_digits(figure) >= PRECISE:
            self._alike[figure.start].append(known)
            if is_meant and misattached(self.sentence, figure, known) is None:
                self.found[figure.start] = known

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
        if not self.is_claim:
            has_decimals = "." in figure.text and (digits > 1 or figure.unit == PERCENT)
            if digits >= PRECISE or (is_shown and (has_decimals or not evidence.reads_names)):
                return True
        if declared is None:
            name = known.fact.id.partition(".")[2].replace("_", " ")
            is_called_so = bool(content_words(name) & content_words(sentence.text))
            return is_called_so or (digits > 1 and figure.unit != PERCENT and not self.is_claim)
        if known is evidence.price and evidence.names_subject(sentence.lowered):
            return True
        if not is_named(sentence, figure, declared):
            # "Slid 11% today": a direction and a period name a return well enough.
            if not (figure.direction or figure.sign):
                return False
            is_a_change = evidence.lexicon.is_a_move(declared) or bool(figure.sign and is_shown)
            return is_a_change and has_its_period(sentence, figure, declared)
        if has_its_period(sentence, figure, declared):
            return True
        others = evidence.having(evidence.lexicon.other_periods(declared))
        is_given = any(sentence.is_given_as(figure, name) for name in sentence.labels(figure))
        return len(others) <= 1 or (is_shown and (digits > 1 or is_given))
