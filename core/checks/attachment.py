"""Whether a figure that is one fact's value has been attached to another metric or period.

A true claim that is flagged is lost to the run, so only plain wording counts against a figure.
"""

import re
from functools import cache

from ..catalogue import Declaration, Unit
from .extract import Figure
from .lexicon import Mention, content_words, words_in
from .matching import could_be
from .parts import is_of_parts
from .quantities import Known
from .sentence import Sentence, in_periods
from .timing import (
    has_another_date,
    has_its_years,
    is_in_its_year,
    is_of_one_session,
    other_period,
    periods_near,
)
from .vocabulary import COMPARED, YARDSTICK

_AT_ITS_WORST = re.compile(r"\b(?:as much as|at one point|at (?:its |the )?worst|trough)\b")
_OUT_OF = re.compile(r"(?:\d +(?:out )?of (?:the |its )?|\d/) *$")
_OF_THE_WHOLE = re.compile(r" of (?:\w+ ){0,2}(?:revenues?|sales|total|business|company|mix)\b")
_LEADS_TO_A_PART = re.compile(r"(?: growth)? (?:in|for|from|at) (?:the )?")
# After these, the sentence may speak of another part, in words that we lack.
_TURNS_AWAY = re.compile(
    r"[;%]|['’]s $|\b(?:and|but|while|whereas|than|against|versus|vs|compared|out\w+|ahead|behind"
    r"|above|below|beat\w*|lag\w*|trail\w*|offset\w*|rest|other\w*)\b"
)
_COMPARED_WITH = re.compile(r"\b(?:above|below|under|than|(?:premium|discount) to) ")
_PEERS_TRADE = re.compile(r"\b(?:peers|sector|rivals) (?:trades?|sits?|are|is) (?:at|on) ")
_VERB_AFTER = re.compile(r" (?:is|are|was|were|has|have|covers?|exceeds?|dwarfs?) ")
_ACHIEVED = re.compile(
    r"\b(?<!to have )(?:grew|grown|compounded|delivered|achieved|earned|currently earns)"
    r"(?: (?:at|by|about))* $"
)
_OF_ANY_MULTIPLE = {"to", "price", "times", "value", "multi", "ratio", "marke"}
# Nobody takes one price for another that is this many times as large.
_PRICES_APART = 4
# The most characters between a name and a figure that nothing else names.
_REACH = 35


def misattached(sentence: Sentence, figure: Figure, known: Known) -> list[Known] | None:
    """None if the figure may be `known`. Otherwise the facts that the sentence gives it to."""
    declared, evidence = known.declared, sentence.evidence
    if declared is None or not evidence.reads_names:
        return None
    if evidence.parts.has(declared) and (meant := _other_part(sentence, figure, known)):
        return meant
    if (meant := _other_yardstick(sentence, figure, known)) is not None:
        return meant
    if meant := _other_multiple(sentence, figure, known):
        return meant
    if declared.metric.startswith("implied") and _ACHIEVED.search(figure.before):
        return []
    if name := _other_metric(sentence, figure, known):
        fitting = [each for each in name.declarations if could_be(figure, each.unit)]
        periods = sentence.periods_of(name) or periods_near(sentence, figure, fitting[0])[0]
        return evidence.having(in_periods(fitting, periods) or fitting)
    if known.column and is_in_its_year(sentence, figure, known) is False:
        alike = evidence.having([declared])
        return [
            each
            for each in alike
            if each.column
            and each.column[0] == known.column[0]
            and is_in_its_year(sentence, figure, each)
        ]
    if (periods := other_period(sentence, figure, declared, known.fact.note)) is not None:
        others = evidence.having(in_periods(evidence.lexicon.other_periods(declared), periods))
        return others if periods or declared.period.is_earlier else []
    return [] if has_another_date(sentence, figure, known) else None


def is_named(sentence: Sentence, figure: Figure, declared: Declaration) -> bool:
    """Whether the sentence names the fact, other than as the label of another figure."""
    for name in sentence.names:
        if name.means(declared):
            other = sentence.figure_of(name)
            if other is None or other.unit != figure.unit or sentence.is_listed(figure):
                return True
    return any(name.means(declared) for name in sentence.labels(figure))


def _other_part(sentence: Sentence, figure: Figure, known: Known) -> list[Known]:
    """The facts meant, if a part's figure is given to another part, or its share as its growth."""
    declared = known.declared
    assert declared is not None
    parts = [name for name in sentence.names if name.is_part]
    owners = [name for name in sentence.labels(figure) if name.is_part]
    owners += [
        p for p in parts if _LEADS_TO_A_PART.fullmatch(sentence.lowered, figure.end, p.start)
    ]
    if (earlier := [part for part in parts if part.end <= figure.start]) and not owners:
        is_named_before = any(part.declares(declared) for part in earlier)
        # Past a comma, only the sentence's subject is still spoken of.
        if "," in sentence.lowered[earlier[-1].end : figure.start] and earlier[-1].start > len(
            "the "
        ):
            return []
        if not (is_named_before and not earlier[-1].declares(declared)) and not _TURNS_AWAY.search(
            sentence.lowered, earlier[-1].end, figure.start
        ):
            owners = earlier[-1:]
    if not owners or sentence.is_listed(figure):
        return []
    facts = [k for part in owners for k in sentence.facts_named(part) if k.kind is known.kind]
    is_a_share = bool(_OF_THE_WHOLE.match(figure.after))
    if known.kind is Unit.PERCENT and (is_a_share or figure.direction or figure.sign):
        facts = [each for each in facts if each.fact.signed != is_a_share]
    return [] if known in facts else facts


def _other_yardstick(sentence: Sentence, figure: Figure, known: Known) -> list[Known] | None:
    """The medians meant, if the peers' is given as its own past's, or its multiple as theirs."""
    if known.kind is not Unit.MULTIPLE:
        return None
    start, end = sentence.clause(figure.start)
    said = {each.lastgroup for each in YARDSTICK.finditer(sentence.lowered, start, end)}
    if len(said) != 1 or known.yardstick in said or len(sentence.figures_in(start, end)) > 1:
        return None
    if not known.yardstick and not _PEERS_TRADE.search(sentence.lowered, start, figure.start):
        return None
    pairs = sentence.evidence.yardsticks
    multiples = [multiple for multiple, median in pairs if known in (multiple, median)]
    return [median for each, median in pairs if each in multiples and median.yardstick in said]


def _other_multiple(sentence: Sentence, figure: Figure, known: Known) -> list[Known]:
    """The facts meant, if the median or the rank of one multiple is given as another's."""
    multiples = [multiple for multiple, _ in sentence.evidence.yardsticks]
    own = next((each for each in multiples if known.fact.id.startswith(f"{each.fact.id}_")), None)
    if own is None or own.declared is None or len(sentence.figures) > 2:
        return []
    telling = {*own.fact.id.split("_"), *all_words(own.declared)} - _OF_ANY_MULTIPLE
    if telling & {*words_in(sentence.text), *content_words(sentence.text)}:
        return []
    named = {
        each.id for name in sentence.names if len(name.metrics) <= 2 for each in name.declarations
    }
    if named & {own.fact.id, known.fact.id}:
        return []
    suffix = known.fact.id.removeprefix(own.fact.id)
    meant = (
        each.fact.id + suffix for each in multiples if named & {each.fact.id, each.fact.id + suffix}
    )
    return [k for fact_id in dict.fromkeys(meant) if (k := sentence.evidence.numbers.get(fact_id))]


def _other_metric(sentence: Sentence, figure: Figure, known: Known) -> Mention | None:
    declared, labels = known.declared, sentence.labels(figure)
    assert declared is not None
    is_vague = labels and all(name.is_loose for name in labels)
    if is_vague or any(name.means(declared) for name in labels):
        return None
    if has_its_years(sentence, figure, known):
        return None
    # In "8 of 15 are positive", the name is that of the first figure.
    if _OUT_OF.search(sentence.lowered, max(0, figure.start - 16), figure.start):
        return None
    span, listed = sentence.clause(figure.start), sentence.is_listed(figure)
    names = sentence.names if listed else sentence.names_in(*span)
    free = [name for name in names if listed or sentence.figure_of(name) in (None, figure)]
    # In "14 headlines were negative", it is the negative ones that are counted.
    free = [n for n in free if not any(figure.end < n.start < label.start for label in labels)]
    # In "stock pay of $90B is offset by buybacks", the later name is that of something else.
    is_given = any(n.end < figure.start and sentence.is_given_as(figure, n) for n in labels)
    if is_given and _VERB_AFTER.match(sentence.lowered, figure.end):
        span, free = (span[0], figure.end), [name for name in free if name.start < figure.end]
    if any(name.means(declared) and not name.is_move for name in free):
        return None
    if not labels and not listed and len(free) == 1 and not is_named(sentence, figure, declared):
        # With no name attached, the clause's only name stands for one.
        is_part = re.match(r" +(?:out )?of ", sentence.lowered[figure.end :])
        is_near = 0 <= figure.start - free[0].end <= _REACH and not is_part
        # "A close below 168" gives what the close is compared with.
        is_near = is_near and not _COMPARED_WITH.search(sentence.lowered, free[0].end, figure.start)
        if not (free[0].is_move or free[0].is_part) and (
            is_near or (is_part and figure.unit is None)
        ):
            labels = free
    # "The peers' P/E" is no slip for the company's own, though no name spells it so.
    since = span[0] if sentence.figures_in(0, span[0]) or sentence.names_in(0, span[0]) else 0
    words = content_words(sentence.lowered[since : span[1]]).difference(
        *(content_words(" ".join(name.words)) for name in names if name not in free)
    )
    for name in reversed(labels):
        telling = _own_words(declared).difference(*map(all_words, name.declarations))
        if _claims_it(sentence, figure, name, known) and not telling & words:
            return name
    return None


def _claims_it(sentence: Sentence, figure: Figure, name: Mention, known: Known) -> bool:
    """Whether the figure, beside this name, can only be read as its value."""
    kinds = {each.unit for each in name.declarations if could_be(figure, each.unit)}
    # "29% of sales" may be a share of anything.
    if name.is_loose or not kinds or name.words[0] in ("of", "in"):
        return False
    # "Growth" alone is no segment's, and "a range of 146 to 166" gives both its ends.
    if all(map(is_of_parts, name.declarations)):
        return False
    if "range" in name.words and sentence.is_listed(figure):
        return False
    # "Buy at 177.75" may give the close as a level that is still to be proposed.
    if known is sentence.evidence.price and not sentence.evidence.has_any(name.declarations):
        return False
    # In "it trades below its peers, at 24x", the figure is the stock's own.
    if "," in sentence.lowered[name.end : figure.start] and _COMPARED_WITH.search(
        sentence.lowered, sentence.clause(name.start)[0], name.start
    ):
        return False
    if name.is_relation and _AT_ITS_WORST.search(sentence.lowered):
        return False
    if kinds == {Unit.PRICE} and (price := sentence.evidence.price):
        return 1 / _PRICES_APART < abs(known.value) / price.value < _PRICES_APART
    if name.is_move:
        if is_of_one_session(known):
            return False
        # "Fell 4%" gives a return only if it is the stock that fell, and from no other level.
        subject = sentence.lowered[sentence.clause(name.start)[0] : name.start]
        is_the_stock = sentence.evidence.names_subject(subject)
        return is_the_stock and not re.match(r" (?:from|off|peak|below|above)", figure.after)
    return name.start > figure.start or not COMPARED.match(figure.after)


@cache
def _own_words(declared: Declaration) -> frozenset[str]:
    return content_words(f"{declared.id.replace('_', ' ')} {declared.metric}")


@cache
def all_words(declared: Declaration) -> frozenset[str]:
    return content_words(" ".join((declared.label, *declared.names))) | _own_words(declared)
