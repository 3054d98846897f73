"""Telling a figure that is asserted from a threshold, a forecast or a plan."""

import re

from .attachment import is_named
from .extract import Figure
from .matching import PRECISE, significant_digits
from .sentence import Sentence
from .stated import Stated
from .vocabulary import DOLLAR, MODAL, NEGATED

_PLAN = re.compile(
    r"\b(?:stops?(?:-loss)?|entry|enter|exit|siz(?:e[ds]?|ing)|trim\w*|confidence|probability"
    r"|odds|breaks?[- ]?even|expected value|take[- ]profit|stake|aim\w*"
    r"|review\w* (?:at|below|above)|i(?=[ '’])|we|my|our|(?:bull|bear)ish at 0"
    r"|of (?:the |a |any )?(?:account|holding|position|portfolio|capital|stake))\b"
)
# These speak of a plan only where there is one: a broker has a target too.
_OF_A_PLAN = re.compile(
    r"\b(?:targets?|reward|risk(?:s|ing|ed)?|buy|sell(?:ing)?|add|cut|raise|reduce|keep|tighten"
    r"|widen|position|allocation|cash|upside|downside|gap|move|chance|payoff|half|of the time)\b"
)
_AN_ORDER = re.compile(r"(?:start|open|take|put|go|make) ")
_FORECAST = re.compile(r"\b(?:expect\w*|forecast\w*|project\w+|assum\w+|scenario|re-?rat\w+)\b")
# These look ahead only to a figure that follows them or lies beside them.
_LEADS_TO_A_FORECAST = re.compile(
    r"\b(?:next|likely|potential|room|towards?|typical|risk of|retest)\b"
)
_BESIDE = 20
_LEVEL_BEFORE = re.compile(
    r"\b(?:to|towards?|through|past|beyond|between|reclaim\w*|regain\w*|reach\w*|los(?:es|ing)"
    r"|break\w*(?: of)?|hold\w*|an? [\w -]{0,30}(?:of|at|near))\s\(?(?:the |about |roughly )?$"
)
# "The 70 line", "oversold (30)".
_NAMED_LEVEL_AFTER = re.compile(
    r"[ -](?:\w+ )?(?:line|level|threshold|mark|mid\w*|neutral|cut-?off|area|zone|handle|over\w+)\b"
)
_NAMED_LEVEL_BEFORE = re.compile(
    r"(?:\b(?:threshold|midline|midpoint|neutral|over(?:sold|bought)\w*)(?: \w+)?(?: of| at)?"
    r"|\b(?:out of|scale of|between \S+ and|towards?|near(?:ing)? the|approach\w+|(?:not|nor) \w+"
    r"(?: \w+)?)) \(?(?:the |[<>] ?)?$"
)
# A level that has been proposed is a fact like any other.
_AS_PROPOSED = re.compile(
    r"\b(?:the|trader['’]s) (?:\S+ )?(?:stop|target)(?: (?:at|of) \S+)? (?:is|sits|lies|puts)"
    r"(?: [a-z]+){0,2} $"
)
_DEFINITE = re.compile(r"(?:\b(?:the|its|current|latest|last)|['’]s) (?:\w+ing )?[\0 ]*$")
_OTHER_TIME = re.compile(
    r"\b(?:next(?! (?:support|resistance|level|hurdle))|future|forward|implied|expected|another"
    r"|further|target)\b"
)
_SUPPOSED = re.compile(r"\b(?:i|we|my|our|expect\w*|forecast\w*|project\w+|will|may|should|can)\b")
_WOULD = re.compile(r"\b(?:would|could|might|should|instead|rather)\b|['’]d\b")
_PER_DOLLAR = re.compile(r"\b(?:each|every|per|on the) (?:\w+ )?dollar\b")
_APPOSED = re.compile(r"(?:,|or)(?: (?:about|around|near|roughly))* ")
_THE_PLANS = re.compile(r"the |.*\btrader['’]s ")


def is_asserted(stated: Stated, figure: Figure) -> bool:
    sentence = stated.sentence
    if not sentence.evidence.reads_names:
        return not sentence.supposes
    start, end = sentence.clause(figure.start)
    # In "I would buy at 30x, around $225", it says the same as the clause before.
    if start and _APPOSED.fullmatch(sentence.lowered, start, figure.start):
        start = sentence.clause(start - 1)[0]
    clause, is_supposed = sentence.lowered[start:end], sentence.is_conditional(figure.start)
    # A forecast in a claim that cites only texts is given as theirs.
    if stated.rests_on_texts:
        return not is_supposed
    if _stands_for_a_fact(stated, figure):
        return True
    # "$1.73 of cash for each dollar of profit" is a ratio, which only a claim's facts can give.
    if not stated.is_claim and figure.unit == DOLLAR and _PER_DOLLAR.search(sentence.lowered):
        return False
    # In "a ruling, or a 25% tariff, would hurt", the verb comes after the clause.
    modal = MODAL.search(sentence.text, start, end) or MODAL.match(sentence.text, end + len(", "))
    if _is_given_as_it_stands(sentence, figure, is_supposed or bool(modal and modal[0] == "would")):
        return True
    is_described = sentence.evidence.levels and not (is_supposed or modal or figure.bound)
    if is_described and _AS_PROPOSED.search(sentence.lowered, start, figure.start):
        return True
    if is_supposed or modal or _FORECAST.search(clause) or _PLAN.search(clause):
        return False
    if _LEADS_TO_A_FORECAST.search(sentence.lowered, start, min(end, figure.end + _BESIDE)):
        return False
    if sentence.evidence.levels:
        is_a_fact = figure.direction or any(map(sentence.facts_named, sentence.labels(figure)))
        is_a_plan = _PLAN.search(sentence.lowered) or _AN_ORDER.match(sentence.lowered)
        if _OF_A_PLAN.search(clause) or (is_a_plan and not is_a_fact):
            return False
    # "Below 155, the trend is broken".
    if (
        figure.bound
        and not figure.unit
        and sentence.lowered[: figure.start] in ("above ", "below ")
    ):
        return False
    if sentence.looks_ahead and (figure.bound or _LEVEL_BEFORE.search(figure.before)):
        return False
    is_round = bool(figure.readings) and (
        figure.readings[0][0] % 5 == 0 or figure.readings[0][0] == 1
    )
    is_level = _NAMED_LEVEL_AFTER.match(figure.after) or _NAMED_LEVEL_BEFORE.search(figure.before)
    is_a_threshold = figure.bound and (figure.text == "100%" or NEGATED.search(clause))
    return not (is_round and is_level) and not is_a_threshold


def _stands_for_a_fact(stated: Stated, figure: Figure) -> bool:
    """A claim cites a fact of this kind and states it nowhere else, and supposes nothing."""
    sentence, facts = stated.sentence, stated.unstated_like(figure)
    if not facts or figure.bound or _SUPPOSED.search(sentence.lowered, 0, figure.start):
        return False
    if sentence.is_conditional(figure.start) or _WOULD.search(sentence.lowered):
        return False
    has_its_value = significant_digits(figure) >= PRECISE and stated.with_its_value(figure)
    has_its_name = any(k.declared and is_named(sentence, figure, k.declared) for k in facts)
    if not has_its_name and (not has_its_value or _PLAN.search(sentence.lowered)):
        return False
    if _NAMED_LEVEL_AFTER.match(figure.after) or _NAMED_LEVEL_BEFORE.search(figure.before):
        return False
    # "A stop at 250 is safer" proposes another.
    is_a_level = any(known.fact.id in stated.evidence.levels for known in facts)
    is_another = is_a_level and not _THE_PLANS.match(sentence.lowered)
    return not (is_another or figure.before.endswith((" to ", "toward ", "towards ")))


def _is_given_as_it_stands(sentence: Sentence, figure: Figure, is_supposed: bool) -> bool:
    """ "A close above the 50-day average of 472 would..." still says where that average is."""
    for name in sentence.labels(figure):
        facts = sentence.facts_named(name)
        if not facts or not sentence.is_given_as(figure, name) or figure.bound:
            continue
        if any(known.fact.id in sentence.evidence.levels for known in facts):
            continue
        before = sentence.blanked[sentence.clause(figure.start)[0] : min(name.start, figure.start)]
        link = sentence.lowered[name.end : figure.start]
        if _OTHER_TIME.search(sentence.lowered[slice(*sentence.clause(figure.start))]):
            continue
        if _DEFINITE.search(before) and not re.search(r"\bto\b", link):
            return True
        if (
            not is_supposed
            and name.start < figure.start
            and not re.search(r"\ban? [\w\0 ]{0,20}$", before)
        ):
            return True
    return False
