"""Comparisons, with or without digits: "price is above its 50-day average", "RSI is under 30"."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from ..catalogue import Unit
from ..facts import MULTIPLE, PERCENT
from .dearness import dearness_findings
from .durations import Duration
from .extract import POINTS, Figure
from .lexicon import Mention, words_in
from .matching import could_be, same_unit, significant_digits
from .pairs import compared_pair
from .quantities import Known
from .sentence import BLANK, Sentence, in_periods
from .stated import Stated
from .subjects import Subject, Subjects
from .verdict import Finding
from .vocabulary import ADVERB, COMPARED, IN_WORDS, JUDGING, MODAL, PAST

_MORE = (
    "higher|greater|more(?: quickly| rapidly)?(?! slowly)|larger|bigger|faster|quicker|wider"
    "|stronger|heavier|fatter|richer|better|warmer|brighter|harder|steeper|deeper|sharper"
)
_LESS = (
    "lower|less|fewer|smaller|slower|more slowly|narrower|weaker|lighter|thinner|slimmer|cheaper"
    "|worse|cooler|gloomier|milder|shallower"
)
_COMPARISON = re.compile(
    rf"\b(?:(?P<up>above|over|(?:{_MORE}) than|exceed(?:s|ed|ing)?|top(?:s|ped|ping)|outpac\w+"
    r"|out(?:r[ua]n|strip|number|weigh|gr[eo]w)\w*|dwarfs?|surpass\w*|ahead of|premium to"
    r"|up from|north of|on top of|beats?|reclaimed|regained|in excess of)"
    rf"|below|under|beneath|(?:{_LESS}) than|trail(?:s|ed)|lag(?:s|ged|ging)?|behind"
    r"|(?:short|shy) of|discount to|down from|south of|undercuts?)\b"
    # The passive turns a comparison round.
    r"(?!(?<=ed) by )"
    r"|(?<= )(?:(?P<sign_up>>)|<)(?= )"
)
# "A higher margin than". Those of distance, and those in other words, are not tested.
_SPLIT = re.compile(
    rf"\b(?:(?:(?P<up>{_MORE})|{_LESS})(?: (?!than)[a-z]+){{1,4}} than"
    r"|(?P<distance>(?:nearer|closer|f[au]rther)(?=.* than )|beyond(?= (?:the|its) )"
    rf"|(?!{_MORE}|{_LESS}|rather|other)\w+er(?= than )))\b"
)
# Not "above-average", "more than offset" or "more than half".
_NO_COMPARISON = re.compile(
    r"(?<=more than) (?:offset|\w+ed)\b"
    rf"|-| +(?:[$\d]|(?:half|twice|an? (?:\w+ of|third|quarter|fifth|tenth)|{IN_WORDS})\b(?!-))"
)
_NOT = re.compile(r"(?:\b(?:not(?: yet)?|no longer)|n['’]t(?: yet)?) $")
# These may compare sizes, so that they say nothing plain of a negative number.
_OF_SIZE = re.compile(
    r"larger|bigger|faster|wider|more|less|small|slow|narrow|exceed|out|dwarf|over"
)
# And these always do.
_IN_SIZE = re.compile(r"larger|bigger|smaller|harder|steeper|deeper|sharper|milder|shallower")
_OF_RATES = re.compile(r"faster|quicker|slower|more (?:slow|quick|rapid)|outpac|outgr")
_BEFORE_OBJECT = re.compile(
    rf"(?:[ (]|{BLANK}+|(?:the|its|an?|their|both|all|of|own|key|rising|falling|declining|flat|last"
    rf"|latest|current|recent|simple|annuali[sz]ed|reali[sz]ed|and|{ADVERB})\b|\w+['’]s)*+"
)
# Another noun after a name makes it another thing: "the price target", "the close of 2 April".
_ANOTHER_THING = re.compile(r" (?:target|that|it |cap\b|for |of (?:[a-z]|\d\d? [a-z]))")
_WORD = re.compile(r"[\w&'’]+")
_OF_A_GAP = re.compile(r"above|below|under\b|beneath|than| of| to")
_COUNTED_IN = re.compile(r"(?:[ -](?:the |its |daily )?[a-z]+)? ")
# A threshold lies within so many times the value. Further off, it is a slip of scale.
_THRESHOLD_APART = 20
# The most characters between the size of a gap and its word: "2 daily ranges below".
_BESIDE = 16


class _Object(NamedTuple):
    """What something is compared with: one of `facts`, or else a number that is no fact's."""

    end: int
    facts: Sequence[Known] = ()
    threshold: Figure | None = None


class Comparisons:
    def __init__(self, stated: Stated) -> None:
        self._stated, self._sentence = stated, stated.sentence
        # The positions of the figures that were tested here, as thresholds.
        self.settled: set[int] = set()

    def findings(self, subjects: Subjects) -> Iterator[Finding]:
        sentence = self._sentence
        dearness = {finding.start: finding for finding in dearness_findings(self._stated)}
        yield from dearness.values()
        for match in _COMPARISON.finditer(sentence.blanked):
            if match.start() in dearness:
                subjects.objects.append((match.end(), sentence.clause(match.end())[1]))
                continue
            negation = _NOT.search(sentence.blanked, max(0, match.start() - 12), match.start())
            subject, found = subjects.before((negation or match).start()), []
            if subject:
                objects = self._objects_after(match, subject)
                tests = (self._test(subject, match, other, negation) for other in objects)
                found = list(filter(None, tests))
            if match[0] != "over":
                subjects.objects.append((match.end(), sentence.clause(match.end())[1]))
                found = found or self._by_cited_facts(match)
            yield from found
        if self._stated.is_claim and (" than" in sentence.blanked or "beyond" in sentence.blanked):
            for match in _SPLIT.finditer(sentence.blanked):
                if match.start() not in dearness:
                    yield from self._by_cited_facts(match)

    def _by_cited_facts(self, match: re.Match[str]) -> list[Finding]:
        """A claim is not verified while a comparison of its facts is untested."""
        sentence, stated = self._sentence, self._stated
        if not stated.is_claim:
            return []
        start, end = sentence.clause(match.start())[0], sentence.clause(match.end())[1]
        is_supposed = sentence.is_conditional(start) or MODAL.search(sentence.text, start, end)
        if is_supposed or _NO_COMPARISON.match(sentence.lowered, match.end()):
            return []
        # The size of a gap is tested as a figure, with its side.
        sizes = sentence.figures_in(match.start() - _BESIDE, match.start())
        if any(compared_with(sentence, figure)[0] for figure in sizes):
            return []
        pair = None if match.groupdict().get("distance") else compared_pair(stated, match)
        if pair:
            subject = Subject(match.start(), match.start(), pair[:1])
            if finding := self._test(subject, match, _Object(end, pair[1:]), None):
                return [finding]
        cited = {known.declared.metric for known in stated.cited_numbers if known.declared}
        is_of_facts = (
            any(name.metrics & cited for name in sentence.names_in(match.start(), end))
            or any(f.start in stated.found for f in sentence.figures_in(match.end(), end))
            or sentence.periods_in(match.end(), end)
            or (cited and " than" in sentence.lowered[match.start() : match.end() + len(" than")])
        )
        return [stated.untested(*match.span())] if is_of_facts else []

    def _objects_after(self, match: re.Match[str], subject: Subject) -> list[_Object]:
        sentence = self._sentence
        start, reach = match.end(), _object_start(sentence, match.end())
        if match[0] == "over" and BLANK in sentence.blanked[start:reach]:
            return []
        # "The cash behind its profit".
        if match[0] == "behind" and subject.end + 1 == match.start():
            return []
        if figures := sentence.figures_in(start, reach + 1):
            return self._figure(figures[0], match[0], subject)
        periods = sentence.periods_in(start, reach + 1)
        is_past = PAST.search(sentence.blanked, *sentence.clause(reach))
        if is_past or (match[0] == "over" and not sentence.names_in(start, reach + 1)):
            return []
        if joint := self._jointly_named(subject, reach, periods):
            return [joint]
        if name := _object_name(sentence, start):
            return self._named(name, periods)
        # "Above a year ago": the same measure as it then stood.
        declared = [known.declared for known in subject.facts if known.declared]
        if len({each.metric for each in declared}) != 1 or not periods:
            return []
        alike = in_periods(sentence.evidence.lexicon.other_periods(declared[0]), periods)
        return [_Object(periods[-1].end, sentence.evidence.having(alike))]

    def _figure(self, figure: Figure, word: str, subject: Subject) -> list[_Object]:
        """Not "more than 40% below", nor "fell over 5%", which give the size of a change."""
        if COMPARED.match(figure.after) or (figure.direction and _OF_SIZE.match(word)):
            return []
        known = self._stated.found.get(figure.start)
        if known and known not in subject.facts:
            return [_Object(figure.end, [known])]
        is_a_fact = "from" in word or self._sentence.labels(figure) or figure.unit == POINTS
        return [] if is_a_fact or not figure.readings else [_Object(figure.end, threshold=figure)]

    def _jointly_named(
        self, subject: Subject, start: int, periods: Sequence[Duration]
    ) -> _Object | None:
        """In "volume is above average", the two together name the average volume."""
        sentence, evidence = self._sentence, self._sentence.evidence
        following = _WORD.finditer(sentence.lowered, start, sentence.clause(start)[1])
        kinds = {known.kind for known in subject.facts}
        for last in reversed(list(islice(following, 3))) if subject.names else ():
            words = words_in(sentence.blanked[start : last.end()])
            for name in subject.names:
                joint = evidence.lexicon.made_of([*name.words, *words])
                if not joint:
                    continue
                others = [each for each in joint if not name.declares(each)]
                facts = [k for k in evidence.having(in_periods(others, periods)) if k.kind in kinds]
                if facts:
                    return _Object(last.end(), facts)
        return None

    def _named(self, name: Mention, periods: Sequence[Duration]) -> list[_Object]:
        sentence, stated = self._sentence, self._stated
        figure = sentence.figure_of(name)
        if figure and figure.start in stated.found and not sentence.is_listed(figure):
            return [_Object(figure.end, [stated.found[figure.start]])]
        periods = periods or sentence.periods_of(name)
        lengths = [n for period in periods for n in period.lengths if not period.is_earlier]
        # "Above its 20- and 50-day averages" says two things.
        each_alone = [[Duration(0, 0, (n,))] for n in lengths] if len(lengths) > 1 else [periods]
        named = (sentence.facts_named(name, each) for each in each_alone)
        return [
            _Object(name.end, [known for known in facts if known in stated.cited_numbers] or facts)
            for facts in named
        ]

    def _test(
        self, subject: Subject, match: re.Match[str], other: _Object, negation: re.Match[str] | None
    ) -> Finding | None:
        """It fails only if it is false of everything that its two sides can mean."""
        pairs = [
            (left, right.value, f"{left}, and {right}")
            for left in subject.facts
            for right in other.facts
            if left is not right and _are_comparable(left, right)
        ]
        if figure := other.threshold:
            level = figure.readings[0][0] * (figure.sign or 1)
            pairs = [(left, level, str(left)) for left in subject.facts if _bounds(figure, left)]
        if _OF_RATES.match(match[0]):
            pairs = [pair for pair in pairs if pair[0].fact.signed or pair[0].fact.formula]
        # A higher yield is cheaper, where a higher multiple is dearer.
        if match[0].startswith(("cheaper", "richer")):
            pairs = [pair for pair in pairs if pair[0].kind is not Unit.PERCENT]
        # A larger segment is the one with more sales, and a larger move may go either way.
        if in_size := bool(_IN_SIZE.match(match[0]) and not figure):
            pairs = [pair for pair in pairs if not pair[0].fact.signed] or pairs
        if not pairs:
            return None
        side = 1 if match["up"] or match.groupdict().get("sign_up") else -1
        has_negatives = any(left.value < 0 and (right < 0 or figure) for left, right, _ in pairs)
        if has_negatives and _OF_SIZE.match(match[0]) and not in_size:
            return None
        if JUDGING.match(match[0]) and pairs[0][0].lower_is_better:
            side = -side
        if figure:
            self.settled.add(figure.start)
        side = -side if negation else side
        gaps = (abs(a.value) - abs(b) if in_size else a.value - b for a, b, _ in pairs)
        holding = {gap * side >= 0 for gap in gaps}
        span = ((negation or match).start(), other.end)
        return self._stated.tested(*span, holding.pop(), pairs[0][2]) if len(holding) == 1 else None


def compared_with(sentence: Sentence, figure: Figure) -> tuple[int, list[Known]]:
    """For "8% below its 50-day average": -1, and the facts that the average may be."""
    unit = _COUNTED_IN.match(sentence.blanked, figure.end)
    match = unit and (
        _COMPARISON.match(sentence.blanked, figure.end + 1)
        or _COMPARISON.match(sentence.blanked, unit.end())
    )
    if match is None or not _OF_A_GAP.search(match[0]):
        return 0, []
    name = _object_name(sentence, match.end())
    return 1 if match["up"] else -1, sentence.facts_named(name) if name else []


def _object_start(sentence: Sentence, after: int) -> int:
    lead = _BEFORE_OBJECT.match(sentence.blanked, after)
    return lead.end() if lead else after


def _object_name(sentence: Sentence, after: int) -> Mention | None:
    for name in sentence.names_in(after, _object_start(sentence, after) + 1):
        is_vague = name.is_loose and not sentence.periods_of(name)
        if not (name.is_relation or is_vague or (name.is_move and not sentence.figure_of(name))):
            return None if _ANOTHER_THING.match(sentence.blanked, name.end) else name
    return None


def _bounds(figure: Figure, known: Known) -> bool:
    """ "Above 70" is a threshold. "Above $427.04" claims to be some fact's value."""
    size, step = figure.readings[0]
    if not (
        known.kind and could_be(figure, known.kind) and same_unit(figure.unit, known.fact.unit)
    ):
        return False
    is_round = significant_digits(figure) <= 2 and (step >= 1 or round(size / step) % 5 == 0)
    is_in_scale = size <= 100 or 1 / _THRESHOLD_APART < abs(known.value) / size < _THRESHOLD_APART
    return (is_round and is_in_scale) or abs(abs(known.value) - size) <= step


def _are_comparable(left: Known, right: Known) -> bool:
    if left.fact.formula or right.fact.formula:
        return True
    if left.fact.unit != right.fact.unit:
        return False
    # A segment's growth is not compared with another's share.
    if (left.is_a_share and right.fact.signed) or (right.is_a_share and left.fact.signed):
        return False
    apart = {Unit.MONEY, Unit.PRICE, Unit.SHARES} & {left.kind, right.kind}
    return left.kind is right.kind or (left.fact.unit not in (PERCENT, MULTIPLE) and not apart)
