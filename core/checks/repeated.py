"""Whether a figure repeats one that a text has."""

import math
import re
from collections.abc import Iterable, Iterator

from ..facts import MULTIPLE, PERCENT
from .extract import Figure
from .lexicon import content_words
from .matching import PRECISE, matches, same_size, same_unit, significant_digits
from .quantities import InText, Quantity, in_texts, quantities_in
from .sentence import Sentence
from .stated import Stated
from .verdict import Finding
from .vocabulary import SPELLED, alternatives

# The characters around a figure that say what it is of.
_BEFORE, _AFTER = 140, 60
_IN_WORDS = {str(value): word for word, value in SPELLED.items()}


def is_in_cited(sentence: Sentence, figure: Figure, texts: Iterable[str]) -> bool:
    english = sentence.evidence.english
    return any(
        any(matches(figure, quantity, english) for quantity, _ in quantities_in(text))
        or (figure.text.isdigit() and _has_otherwise(text, figure.text))
        or (figure.unit == MULTIPLE and _has_otherwise(text, figure.text[:-1], " times"))
        for text in texts
        if text
    )


def is_plainly_in(sentence: Sentence, figure: Figure, texts: Iterable[str]) -> bool:
    return _is_plainly_among(sentence, figure, in_texts(texts))


def is_in_brief(sentence: Sentence, figure: Figure) -> bool:
    return _is_plainly_among(sentence, figure, sentence.evidence.in_shown_texts.near(figure))


def _is_plainly_among(sentence: Sentence, figure: Figure, found: Iterable[InText]) -> bool:
    """Texts hold so many numbers that a short one counts only among the same words."""
    evidence = sentence.evidence
    return any(
        significant_digits(figure) >= PRECISE
        or not evidence.reads_names
        or _around(text, source) & _around(sentence.text, figure)
        or _is_the_same_change(sentence, figure, source)
        for quantity, source, text in found
        if matches(figure, quantity, evidence.english)
    )


def with_another_scale(stated: Stated, figure: Figure) -> str | None:
    """A text's figure with the same digits, as "$442 million" is to "$442 billion"."""
    has_a_scale = figure.readings and figure.text.endswith("illion")
    if not has_a_scale or is_in_brief(stated.sentence, figure):
        return None
    for factor in (1e3, 1e-3):
        readings = tuple((size * factor, step * factor) for size, step in figure.readings)
        scaled = figure._replace(readings=readings, approximate=False, bound=None)
        if stated.is_claim:
            found = list(in_texts(fact.text for fact in stated.cited if fact.value is None))
        else:
            found = stated.evidence.in_shown_texts.near(scaled)
        for quantity, source, text in found:
            has_its_digits = math.isclose(source.readings[0][0], readings[0][0])
            is_alike = has_its_digits and source.text[-1].isalpha()
            shared = _around(text, source) & _around(stated.sentence.text, figure)
            if is_alike and len(shared) > 1 and same_unit(figure.unit, quantity.unit):
                return source.text
    return None


def is_an_assumed_rate(stated: Stated, figure: Figure) -> bool:
    """A formula writes 7% as 7, 0.07, 1.07 or 0.93."""
    if figure.unit != PERCENT:
        return False
    assumed = stated.evidence.assumptions
    used = [fact.id for fact in stated.cited] if stated.is_claim else assumed
    numbers = {number for fact_id in used for number in assumed.get(fact_id, ())}
    rates = (rate for n in numbers for rate in (n, n * 100, (n - 1) * 100))
    return any(same_size(figure, Quantity(rate, PERCENT)) for rate in rates)


def period_findings(stated: Stated) -> Iterator[Finding]:
    """In a claim on texts, the 90 of "a 90-day pause" is a figure too."""
    sentence = stated.sentence
    for period in sentence.periods if stated.rests_on_texts else ():
        written = sentence.text[period.start : period.end]
        if (count := re.match(r"(\d+)-[a-z]", written)) and not sentence.name_led_by(period):
            texts = [fact.text for fact in stated.cited]
            if not any(_has_otherwise(text.replace("-", " "), count[1]) for text in texts):
                reason = f"{written} is in no cited text. Correct it, or cite its text."
                yield Finding(period.start, period.end, "withheld", reason)


def _is_the_same_change(sentence: Sentence, figure: Figure, source: Figure) -> bool:
    """ "The cloud business grew 19%" may be a text's "AWS sales increased 19%"."""
    start, end = sentence.clause(figure.start)
    is_of_another = any(not name.is_move for name in sentence.names_in(start, end))
    if is_of_another or sentence.evidence.names_subject(sentence.lowered[start:end]):
        return False
    return significant_digits(figure) > 1 and figure.direction * source.direction > 0


def _around(text: str, figure: Figure) -> frozenset[str]:
    return content_words(text[max(0, figure.start - _BEFORE) : figure.end + _AFTER])


def _has_otherwise(text: str, digits: str, unit: str = "") -> bool:
    """The text has the number as a word, or as part of a name or a period."""
    forms = [digits, _IN_WORDS[digits]] if digits in _IN_WORDS else [digits]
    pattern = rf"(?<![\w.,$-])(?:{alternatives(forms)}){unit}(?![\w%]|[.,-]\d)"
    return re.search(pattern, text, re.IGNORECASE) is not None
