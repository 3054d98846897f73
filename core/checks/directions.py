"""Words of direction and of state: "margins widened", "MACD is positive", "it is oversold"."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from ..catalogue import Unit
from .durations import DAY, Duration
from .lexicon import Mention, words_in
from .quantities import Known
from .sentence import in_periods
from .stated import Stated
from .subjects import Subject, Subjects
from .verdict import Finding
from .vocabulary import ADVERB, BENCHMARK, JUDGING, MODAL, PAST

_MOVE = re.compile(
    r"\b(?:(?P<up>rose|risen|rising|rises|gained|climbed|climbing|rallied|jumped|surged|advanced"
    r"|grew|grown|growing|increased|increasing|expanded|expanding|widened|widening|improved"
    r"|improving|(?:returned|back) to growth"
    r"|up|upwards?|higher|slop(?:es|ing) up\w*|outperform(?:s|ed|ing)|(?P<plus>positive)"
    rf"|(?P<beats>beat(?:s|en|ing)?|outpac\w+|ahead of)(?={BENCHMARK}))"
    rf"|(?P<trails>trail(?:s|ed)|lag(?:s|ged|ging)?|behind)(?={BENCHMARK})"
    r"|fell|fallen|falling|falls|dropped|declined|declining|slid|slipped|sank|plunged|tumbled"
    r"|slumped|lost|shrank|shrunk|shrinking|decreased|contracted|contracting|narrowed|narrowing"
    r"|compressed|compressing|deteriorated|worsened|eroded|down|downwards?|lower"
    r"|dipped|in decline|slop(?:es|ing) down\w*|underperform(?:s|ed|ing)|(?P<minus>negative))\b"
    r"(?! (?:\w+ly |back |well )?(?:above|below|under|than|through|past|off|short|behind|out|into"
    r"|half|end|part|against|momentum|for\b(?! the)|towards?)|-)"
)
# Said of a change, these give its sign. "Fell" would say only that it is smaller than it was.
_STATE = re.compile(r"up|down|upwards?|downwards?|rising|falling|slop.*")
_FROM_TO = re.compile(r"\b(from|to) (?:(?:about|around|roughly|just|only|an?) |~)?$")
# Not "positive for the shares", nor "the negative headlines".
_AS_A_SIGN = re.compile(r"\s*(?:$|[.,;:(\0]|(?:at|and|but|over|on|in|across|territory)\b)")
_OVER_ANOTHER_TIME = re.compile(r"\b(?:from|since|after|when|on (?!the \0|\0))")
# Not "grew more slowly", "fell as a share of sales" or "lost share".
_ENDS = re.compile(r"(?: \w+ly| again| too)?(?:$|[.,;]| \0| (?:and|but|while|in|on|last|this)\b)")
_IS_IN = re.compile(
    rf"(?:\b(?:is|are|remains?|looks?|in|into|signals?|shows?|an?|it|on)|,) (?:{ADVERB} )*$"
)
_AS_OF_NOW = re.compile(r" (?:is|are) (?:still )?\w+ing(?:[.,;]|$| and | but )")
_NOT_SO = re.compile(
    r"\b(?:not|no|nor|neither|never|from|short|than|was|were|near\w*|before|room)\b|n['’]t"
)
# Joined to a name and its period, these give the name of its change: "50-day slope".
_CHANGES = ("slope", "change")
_MAY_BE_NEGATIVE = (Unit.MONEY, Unit.PER_SHARE, Unit.PERCENT)


class _Change(NamedTuple):
    size: float
    # The values that show it.
    shown: str
    lower_is_better: bool = False


def direction_findings(stated: Stated, subjects: Subjects) -> Iterator[Finding]:
    """A word fails only if it is false of every change that it can mean."""
    for match in _MOVE.finditer(stated.sentence.blanked):
        changes = _from_and_to(stated, match)
        if not changes and (subject := _subject(stated, subjects, match)):
            changes = _changes(stated, match, subject)
        side, judges = 1 if match["up"] else -1, JUDGING.match(match[0])
        agreeing = {
            c.size * (-side if judges and c.lower_is_better else side) >= 0 for c in changes
        }
        if len(agreeing) == 1:
            yield stated.tested(*match.span(), agreeing.pop(), changes[0].shown)
        elif _is_untested(stated, match):
            yield stated.untested(*match.span())
    yield from _zones(stated)


def _subject(stated: Stated, subjects: Subjects, match: re.Match[str]) -> Subject | None:
    has_object = stated.sentence.blanked.startswith(" its ", match.end())
    return subjects.after(match.end()) or (None if has_object else subjects.before(match.start()))


def _is_untested(stated: Stated, match: re.Match[str]) -> bool:
    """Whether it is a verb on a cited level, whose direction no figure's sign has tested."""
    sentence = stated.sentence
    start, end = sentence.clause(match.start())
    is_no_verb = match["plus"] or match["minus"] or _STATE.fullmatch(match[0])
    if is_no_verb or any(figure.direction for figure in sentence.figures_in(start, end)):
        return False
    levels = {k.declared.metric for k in stated.cited_numbers if k.declared and not k.fact.signed}
    is_signed = any(known.fact.signed for known in stated.found.values())
    names = [name for name in sentence.names_in(start, match.start()) if name.metrics & levels]
    return bool(names) and not is_signed and not sentence.names_in(match.start(), match.end())


def _from_and_to(stated: Stated, match: re.Match[str]) -> list[_Change]:
    """The change in "rose from 7.9% to 8.3%", whichever comes first."""
    sentence, end = stated.sentence, stated.sentence.clause(match.start())[1]
    figures = [f for f in sentence.figures_in(match.end(), end) if f.start in stated.found]
    if len(figures) < 2:
        return []
    ends = {word[1]: f for f in figures if (word := _FROM_TO.search(f.before))}
    if len(ends) < 2 or match["plus"] or match["minus"] or sentence.looks_ahead:
        return []
    if _MOVE.search(sentence.blanked, match.end(), figures[-1].start):
        return []
    first, last = stated.found[ends["from"].start], stated.found[ends["to"].start]
    return _between(first, last) if first.kind is last.kind else []


def _between(first: Known, last: Known) -> list[_Change]:
    """A loss that narrows rises, so nothing plain is said of two negative numbers."""
    change = _Change(last.value - first.value, f"{last}, and {first}", last.lower_is_better)
    return [change] if max(first.value, last.value) > 0 else []


def _changes(stated: Stated, match: re.Match[str], subject: Subject) -> list[_Change]:
    sentence, evidence = stated.sentence, stated.evidence
    start, end = sentence.clause(match.start())
    periods = [
        period
        for period in sentence.periods_in(start, end)
        if (led := sentence.name_led_by(period)) is None or led in subject.names or led.is_move
    ]
    # A figure after the word is checked with its sign.
    figures = sentence.figures_in(match.end(), end)
    has_size = bool(figures) and not _FROM_TO.search(figures[0].before)
    if match["plus"] or match["minus"]:
        if not _AS_A_SIGN.match(sentence.blanked, match.end()):
            return []
        named = [k for name in subject.names for k in sentence.facts_named(name, periods)]
        facts = named if periods else subject.facts
        return [
            _Change(k.value, str(k)) for k in facts if k.fact.signed or k.kind in _MAY_BE_NEGATIVE
        ]
    against_the_benchmark = match["beats"] or match["trails"]
    if subject.is_the_stock:
        if figures or _OVER_ANOTHER_TIME.search(sentence.blanked, match.end(), end):
            return []
        relative = "perform" in match[0] or against_the_benchmark
        named = evidence.lexicon.named("outperformed") if relative else evidence.lexicon.moves
        return _signed(stated, evidence.having(in_periods(named, periods)), periods)
    if len(subject.names) != 1 or not subject.facts or against_the_benchmark:
        return []
    [name] = subject.names
    # Only a year's change is known, and not that from one quarter to the next.
    is_of_a_year = all(period.lengths or period.year_on_year for period in periods)
    if name.is_part:
        is_plain = is_of_a_year and not figures and _ENDS.match(sentence.blanked, match.end())
        growths = (k for k in sentence.facts_named(name) if k.fact.signed and is_plain)
        return [_Change(known.value, str(known)) for known in growths]
    # A past year's change can only be shown by a figure.
    if any(
        k.declared and not k.declared.period.label and name.declares(k.declared)
        for k in stated.cited_numbers
    ):
        return []
    if all(each.signed for each in name.declarations):
        if not _STATE.fullmatch(match[0]) or "growth" in name.words or figures:
            return []
        return _signed(stated, sentence.facts_named(name, periods), periods)
    # In "a year ago it was lower", the word is said of the past.
    if any(period.is_earlier and period.end <= match.start() for period in periods):
        return []
    if not is_of_a_year:
        return []
    since_earlier = [
        change
        for now in subject.facts
        if now.declared and now.declared.period.label and not now.declared.period.is_earlier
        for then in evidence.having(evidence.lexicon.other_periods(now.declared))
        if then.declared and then.declared.period.is_earlier
        for change in _between(then, now)
    ]
    return since_earlier or ([] if has_size else _growth_of(stated, name, periods))


def _growth_of(stated: Stated, name: Mention, periods: Sequence[Duration]) -> list[_Change]:
    """A level's change, where a fact gives it: "revenue grew", "the 50-day is rising"."""
    sentence, evidence = stated.sentence, stated.evidence
    own = sentence.periods_of(name)
    words = [
        word for period in own for word in words_in(sentence.lowered[period.start : period.end])
    ]
    slopes = [each for change in _CHANGES for each in evidence.lexicon.made_of([change, *words])]
    if words and slopes and name.declarations[0].unit is Unit.PRICE:
        return _signed(stated, evidence.having(slopes), own)
    periods = [p for p in periods if p not in own or p.year_on_year or p.is_earlier]
    facts = evidence.having(in_periods(name.declarations, periods))
    # "EPS is shrinking", with nothing after it, can only mean the latest change.
    if not periods and _AS_OF_NOW.match(sentence.blanked, name.end):
        periods = [Duration(0, 0, year_on_year=True)]
        facts = evidence.having(in_periods(name.declarations, periods))
    return _signed(stated, facts, periods)


def _signed(stated: Stated, facts: Sequence[Known], periods: Sequence[Duration]) -> list[_Change]:
    """With no period named, only a claim's own facts say which change is meant."""
    dated = (known for known in facts if known.declared and known.declared.period.label)
    changes = (known for known in dated if known.fact.signed and known.kind is Unit.PERCENT)
    return [_Change(k.value, str(k)) for k in changes if periods or k in stated.cited_numbers]


def _zones(stated: Stated) -> Iterator[Finding]:
    sentence = stated.sentence
    for known, declared in stated.evidence.with_zones:
        for word, least, most in declared.zones:
            match = _zone_pattern(word).search(sentence.lowered)
            if match is None or sentence.is_conditional(match.start()):
                continue
            # "Above-average volume" names its fact itself.
            is_named = " " in word or any(name.means(declared) for name in sentence.names)
            if not (is_named or known in stated.cited_numbers):
                continue
            before = sentence.lowered[: match.start()]
            if not _IS_IN.search(before) or _NOT_SO.search(before) or MODAL.search(before):
                continue
            # "A rally on above-average volume would help", or one that came in April.
            periods = sentence.periods_in(*sentence.clause(match.start()))
            is_elsewhen = sentence.looks_ahead or any(p.lengths != (DAY,) for p in periods)
            if not (before.endswith(" on ") and (is_elsewhen or PAST.search(sentence.lowered))):
                yield stated.tested(*match.span(), least <= known.value <= most, str(known))


@cache
def _zone_pattern(word: str) -> re.Pattern[str]:
    return re.compile(rf"{word.replace('-', '[- ]')}\b(?! (?:line|threshold|mark|bounce))")
