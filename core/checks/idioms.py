"""Set phrases that state a fact with no figure: "a new high", "more than half", "double-digit"."""

import math
import re
from collections.abc import Iterator

from ..catalogue import Unit
from .quantities import Known
from .stated import Stated
from .subjects import Subjects
from .verdict import Finding
from .vocabulary import NEGATED, PAST

_NEW_EXTREME = re.compile(r"\b(?:new|fresh) \0+ (?=high|low)")
# In daily ranges. A high is a session's, and the close of that session lies some way under it.
_AT_THE_EXTREME, _FAR_FROM_IT = 0.25, 1.5
_HALF = re.compile(
    r"\b(?:(?P<less>(?:less|fewer) than|under) half|(?:more than|over) half"
    r"|(?P<most>(?<!the )(?<!at )most(?! recent)|majority))\b"
)
_BAND = re.compile(r"\b(?:(?P<part>low|mid|high)[- ](?=single))?(?P<size>single|double)[- ]digit\b")
# The least and the most that each can fairly mean, in percent.
_BANDS = {
    (None, "double"): (9.5, math.inf),
    (None, "single"): (0, 10),
    ("low", "single"): (0, 4.5),
    ("mid", "single"): (3, 7.5),
    ("high", "single"): (6, 10),
}
_HOPED_FOR = re.compile(
    r"\b(?:pric\w+|impl\w+|assum\w+|expect\w*|requir\w+|bak\w+|guid\w+|return to|from|was|past)\b"
)
# Amounts and ranks in words, which nothing else tests.
_UNREAD = re.compile(
    r"\b(?:(?:an?|one|two|three|four)[- ](?:third|fifth|tenth)s?|(?:a|three)[- ]quarters? of"
    r"|(?<!first )(?<!second )half(?![- ](?:a )?year)|doubled|tripled|halved|teens"
    r"|(?:single|double|triple)[- ]digits?|largest|biggest|smallest|fastest|slowest"
    r"|every (?:region|segment))\b"
)


def idiom_findings(stated: Stated, subjects: Subjects) -> Iterator[Finding]:
    found = [*_new_extremes(stated, subjects), *_halves(stated), *_bands(stated)]
    if found and not (stated.sentence.looks_ahead or NEGATED.search(stated.sentence.lowered)):
        yield from found
    if stated.cited_numbers:
        tested = [finding for finding in found if finding.status == "verified"]
        for match in _UNREAD.finditer(stated.sentence.lowered):
            if not any(each.start <= match.start() < each.end for each in tested):
                yield stated.untested(*match.span())


def _new_extremes(stated: Stated, subjects: Subjects) -> Iterator[Finding]:
    sentence, price = stated.sentence, stated.evidence.price
    for match in _NEW_EXTREME.finditer(sentence.blanked):
        subject = subjects.before(match.start())
        names = sentence.names_in(match.end(), match.end() + 1)
        levels = [known for name in names for known in sentence.facts_named(name)]
        # With a time or a level after it, it may tell of an earlier day.
        is_now = re.match(r"\w+(?: \0{5})?(?:[.,;]|$)", sentence.blanked[match.end() :])
        is_now = is_now and not PAST.search(sentence.blanked) and "last" not in sentence.lowered
        away = None
        if price and subject and subject.is_the_stock and len(levels) == 1 and is_now:
            ranges = stated.evidence.having(stated.evidence.lexicon.named("atr"))
            steps = (k.value for k in ranges if k.kind is Unit.PRICE_GAP and k.value > 0)
            away = next((abs(price.value - levels[0].value) / step for step in steps), None)
        span = (match.start(), names[0].end if names else match.end())
        if away is None or _AT_THE_EXTREME < away < _FAR_FROM_IT:
            yield stated.untested(*span)
        else:
            yield stated.tested(*span, away <= _AT_THE_EXTREME, f"{price}, and {levels[0]}")


def _halves(stated: Stated) -> Iterator[Finding]:
    sentence = stated.sentence
    for match in _HALF.finditer(sentence.blanked) if stated.cited_numbers else ():
        names = sentence.names_in(
            sentence.clause(match.start())[0], sentence.clause(match.end())[1]
        )
        metrics = {metric for name in names for metric in name.metrics}
        named = [k for k in stated.cited_numbers if k.declared and k.declared.metric in metrics]
        # "Most of the fall" is no size of a fall, as "fell by more than half" is.
        is_a_part = bool(match["most"]) or sentence.blanked.startswith(" of ", match.end())
        share = _share(named, stated.cited_numbers, is_a_part)
        if share is not None:
            holds = share <= 50 if match["less"] else share >= 50
            yield stated.tested(*match.span(), holds, ", and ".join(map(str, named)))
        elif not match["most"] or sentence.blanked.startswith(" of ", match.end()):
            yield stated.untested(*match.span())


def _bands(stated: Stated) -> Iterator[Finding]:
    """ "Double-digit revenue growth" fails only if no rate of that name is of that size."""
    sentence = stated.sentence
    for match in _BAND.finditer(sentence.lowered) if "digit" in sentence.lowered else ():
        names = sentence.names_in(match.end(), match.end() + len(" trailing "))
        if not names or _HOPED_FOR.search(sentence.lowered):
            continue
        facts = [
            k for k in sentence.facts_named(names[0]) if k.fact.signed and k.kind is Unit.PERCENT
        ]
        rates = [known for known in facts if known in stated.cited_numbers] or facts
        least, most = _BANDS[match["part"], match["size"]]
        if rates and (not stated.is_claim or rates[0] in stated.cited_numbers):
            holds = any(least <= abs(known.value) <= most for known in rates)
            yield stated.tested(match.start(), names[0].end, holds, str(rates[0]))


def _share(named: list[Known], cited: list[Known], is_a_part: bool) -> float | None:
    """In percent, if the claim cites just one change, or just a count and its whole."""
    if len(named) != len(cited):
        return None
    if [known.kind for known in named] == [Unit.PERCENT]:
        return abs(named[0].value) if named[0].fact.signed and not is_a_part else None
    if [known.kind for known in named] != [Unit.NUMBER] * 2:
        return None
    part, whole = sorted(named, key=lambda known: known.value)
    names = [known.declared.metric if known.declared else "" for known in (part, whole)]
    is_of_it = names[0].endswith(f" {names[1]}") and whole.value > 0
    return 100 * part.value / whole.value if is_of_it else None
