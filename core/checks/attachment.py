"""Whether a figure that is one fact's value has been attached to another metric or period.

A true claim that is flagged is lost to the run, so only plain wording counts against a figure.
"""

import re

from ..catalogue import Declaration, Unit
from .extract import POINTS, Figure
from .lexicon import Mention, all_words, content_words, own_words
from .lookalikes import other_multiple, other_part, other_yardstick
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
from .vocabulary import AT_ITS_WORST, COMPARED

_OUT_OF = re.compile(r"(?:\d +(?:out )?of (?:the |its )?|\d/) *$")
_COMPARED_WITH = re.compile(r"\b(?:above|below|under|than|(?:premium|discount) to) ")
_BEATEN = re.compile(r"\b(?:beat|outpac|\w+perform|trail|lag|ahead of|behind)\w* the $")
_VERB_AFTER = re.compile(r" (?:is|are|was|were|has|have|covers?|exceeds?|dwarfs?) ")
_ACHIEVED = re.compile(
    r"\b(?<!to have )(?:grew|grown|compounded|delivered|achieved|earned|currently earns)"
    r"(?: (?:at|by|about))* $"
)
# Nobody takes one price for another that is this many times as large.
_PRICES_APART = 4
# The most characters between a name and a figure that nothing else names.
_REACH = 35


def misattached(sentence: Sentence, figure: Figure, known: Known) -> list[Known] | None:
    """None if the figure may be `known`. Otherwise the facts that the sentence gives it to."""
    declared, evidence = known.declared, sentence.evidence
    if declared is None or not evidence.reads_names:
        return None
    for lookalike in (other_part, other_yardstick, other_multiple):
        if (meant := lookalike(sentence, figure, known)) is not None:
            return meant
    if declared.metric.startswith("implied") and _ACHIEVED.search(figure.before):
        return []
    if name := _other_metric(sentence, figure, known):
        fitting = [each for each in name.declarations if could_be(figure, each.unit)]
        periods = sentence.periods_of(name) or periods_near(sentence, figure, fitting[0])[0]
        return evidence.having(in_periods(fitting, periods) or fitting)
    if known.column and is_in_its_year(sentence, figure, known) is False:
        span = known.column.span
        alike = (k for k in evidence.having([declared]) if k.column and k.column.span == span)
        return [each for each in alike if is_in_its_year(sentence, figure, each)]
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
        labels = free if _stands_for_a_label(sentence, figure, free[0]) else []
    # "The peers' P/E" is no slip for the company's own, though no name spells it so.
    since = span[0] if sentence.figures_in(0, span[0]) or sentence.names_in(0, span[0]) else 0
    words = content_words(sentence.lowered[since : span[1]]).difference(
        *(content_words(" ".join(name.words)) for name in names if name not in free)
    )
    for name in reversed(labels):
        telling = own_words(declared).difference(*map(all_words, name.declarations))
        if _claims_it(sentence, figure, name, known) and not telling & words:
            return name
    return None


def _stands_for_a_label(sentence: Sentence, figure: Figure, name: Mention) -> bool:
    """Whether a figure with no name attached belongs to its clause's only name."""
    # "MACD leads its signal by 0.18" gives a gap.
    if name.is_move or name.is_part or (not figure.unit and figure.before.endswith(" by ")):
        return False
    if re.match(r" +(?:out )?of ", sentence.lowered[figure.end :]):
        return figure.unit is None
    # "A close below 168" gives what the close is compared with.
    is_compared = _COMPARED_WITH.search(sentence.lowered, name.end, figure.start)
    return 0 <= figure.start - name.end <= _REACH and not is_compared


def _claims_it(sentence: Sentence, figure: Figure, name: Mention, known: Known) -> bool:
    """Whether the figure, beside this name, can only be read as its value."""
    kinds = {each.unit for each in name.declarations if could_be(figure, each.unit)}
    # "29% of sales" may be a share of anything.
    if name.is_loose or not kinds or name.words[0] in ("of", "in"):
        return False
    # In "of the 8% return, only 2 points", the name has its own figure.
    if figure.unit == POINTS and sentence.figure_of(name) not in (None, figure):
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
    subject = sentence.lowered[sentence.clause(name.start)[0] : name.start]
    if "," in sentence.lowered[name.end : figure.start] and _COMPARED_WITH.search(subject):
        return False
    # "It beat the S&P 500 by 4 points" gives a gap.
    if figure.before.endswith(" by ") and _BEATEN.search(subject):
        return False
    if (name.is_relation or known.is_a_fall) and AT_ITS_WORST.search(sentence.lowered):
        return False
    if kinds == {Unit.PRICE} and (price := sentence.evidence.price):
        return 1 / _PRICES_APART < abs(known.value) / price.value < _PRICES_APART
    if name.is_move:
        if is_of_one_session(known):
            return False
        # "Fell 4%" gives a return only if it is the stock that fell, and from no other level.
        is_the_stock = sentence.evidence.names_subject(subject)
        return is_the_stock and not re.match(r" (?:from|off|peak|below|above)", figure.after)
    return name.start > figure.start or not COMPARED.match(figure.after)
