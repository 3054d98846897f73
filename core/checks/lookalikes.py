"""Telling apart facts that go by one name: two segments' growth, or two medians of multiples.

Each function gives the facts that the sentence means in place of `known`, or None.
"""

import re

from ..catalogue import Declaration, Unit
from .extract import Figure
from .lexicon import Mention, all_words, content_words, words_in
from .quantities import Known
from .sentence import Sentence
from .vocabulary import YARDSTICK

_OF_THE_WHOLE = re.compile(r" of (?:\w+ ){0,2}(?:revenues?|sales|total|business|company|mix)\b")
_LEADS_TO_A_PART = re.compile(r"(?: growth)? (?:in|for|from|at) (?:the )?")
# After these, the sentence may speak of another part, in words that we lack.
_TURNS_AWAY = re.compile(
    r"[;%]|['’]s $|\b(?:and|but|while|whereas|than|against|versus|vs|compared|out\w+|ahead|behind"
    r"|above|below|beat\w*|lag\w*|trail\w*|offset\w*|rest|other\w*)\b"
)
_PEERS_TRADE = re.compile(r"\b(?:peers|sector|rivals) (?:trades?|sits?|are|is) (?:at|on) ")
# "Staples typically trade at 26x" says nothing of whose median that is.
_OF_ANY_MEDIAN = ("typically", "usual", "usually")
_OF_ANY_MULTIPLE = {"to", "price", "times", "value", "multi", "ratio", "marke"}


def other_part(sentence: Sentence, figure: Figure, known: Known) -> list[Known] | None:
    """A part's figure is given to another part, or its share is given as its growth."""
    declared = known.declared
    if not (declared and sentence.evidence.parts.has(declared)) or sentence.is_listed(figure):
        return None
    owners = _owners(sentence, figure, declared)
    facts = [k for part in owners for k in sentence.facts_named(part) if k.kind is known.kind]
    is_a_share = bool(_OF_THE_WHOLE.match(figure.after))
    if known.kind is Unit.PERCENT and (is_a_share or figure.direction or figure.sign):
        facts = [each for each in facts if each.fact.signed != is_a_share]
    return facts if facts and known not in facts else None


def other_yardstick(sentence: Sentence, figure: Figure, known: Known) -> list[Known] | None:
    """The peers' median is given as that of its own past, or its own figure as the peers'."""
    start, end = sentence.clause(figure.start)
    if known.kind is not Unit.MULTIPLE or len(sentence.figures_in(start, end)) > 1:
        return None
    words = list(YARDSTICK.finditer(sentence.lowered, start, end))
    said = {word.lastgroup for word in words if word[0] not in _OF_ANY_MEDIAN}
    if len(said) != 1 or known.yardstick in {word.lastgroup for word in words}:
        return None
    if not known.yardstick and not _PEERS_TRADE.search(sentence.lowered, start, figure.start):
        return None
    pairs = sentence.evidence.yardsticks
    multiples = [multiple for multiple, median in pairs if known in (multiple, median)]
    return [median for each, median in pairs if each in multiples and median.yardstick in said]


def other_multiple(sentence: Sentence, figure: Figure, known: Known) -> list[Known] | None:
    """The median or the percentile of one multiple is given as another's."""
    evidence = sentence.evidence
    if len(sentence.figures) > 2 or sentence.is_listed(figure):
        return None
    multiples = {each.fact.id: each.declared for each, _ in evidence.yardsticks if each.declared}
    own = next((each for each in multiples if known.fact.id.startswith(f"{each}_")), None)
    if own is None:
        return None
    telling = {*own.split("_"), *all_words(multiples[own])} - _OF_ANY_MULTIPLE
    if telling & {*words_in(sentence.text), *content_words(sentence.text)}:
        return None
    # "Percentile" alone names one metric for each multiple, and so none of them.
    names = (name for name in sentence.names if len(name.metrics) <= 2)
    named = {each.id for name in names for each in name.declarations}
    suffix = known.fact.id.removeprefix(own)
    meant = [each + suffix for each in multiples if named & {each, each + suffix}]
    facts = [evidence.numbers[fact_id] for fact_id in meant if fact_id in evidence.numbers]
    return facts if facts and known not in facts else None


def _owners(sentence: Sentence, figure: Figure, declared: Declaration) -> list[Mention]:
    """The parts that a figure is plainly said of."""
    text, parts = sentence.lowered, [name for name in sentence.names if name.is_part]
    beside = [name for name in sentence.labels(figure) if name.is_part]
    beside += [part for part in parts if _LEADS_TO_A_PART.fullmatch(text, figure.end, part.start)]
    earlier = [part for part in parts if part.end <= figure.start]
    if beside or not earlier:
        return beside
    last = earlier[-1]
    if not last.declares(declared) and any(part.declares(declared) for part in earlier):
        return []
    # Past a comma, only the sentence's subject is still spoken of.
    if "," in text[last.end : figure.start] and text[: last.start] not in ("", "the "):
        return []
    return [] if _TURNS_AWAY.search(text, last.end, figure.start) else [last]
