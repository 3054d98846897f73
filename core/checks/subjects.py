"""What a comparison or a word of direction is said of, where the sentence plainly says."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from .lexicon import Mention
from .quantities import Known
from .sentence import BLANK, blanked
from .stated import Stated
from .vocabulary import ADVERB, COMPARED, MODAL, NEGATED

# Stands for each character of a figure.
_FIGURE = "\1"
# What may stand between a subject and what is said of it. No negation or modal verb is among it.
_BETWEEN = re.compile(
    rf"(?:[\s(),:~]|{_FIGURE}+(?: (?:shares|a share|per share|points?))?|{BLANK}+|{ADVERB}\b"
    r"|(?:is|are|was|were|has|have|been|of|at|an?|the|by|on|in|over|for|this|last|past|back|near"
    r"|trad(?:es?|ed|ing)|sits?|sitting|sat|stands?|stood|clos(?:es?|ed)|remains?|remained|stays?"
    r"|stayed|holds?|holding|held|runs?|running|ran|lies|came|comes|finished|ended|crossed|moved"
    r"|broke|broken|slipped|dropped|fell|fallen|rose|risen|climbed|pushed|dipped|sank|jumped"
    r"|(?:a|per) share|shares|continues? to|keeps?|line|ratio|reading|level|itself|turned|flipped"
    r"|gone|growing|grew|stuck|pinned|falls?|looks?|both|all|little|do|does|did|ticked|edged|inched|crept"
    r"|once|tucked|clings?|clinging|hover(?:s|ing)|hits?|ma[dk]es?|making|sets?)\b)*+"
)
_OPENING = re.compile(r"(?:[\s,;—–-]|(?:and|but|yet|while|though|which|or)\b)*")
# "A close above", "the gap to the average": no subject of a statement.
_NO_SUBJECT = re.compile(
    r"\b(?:an?|any|no|for|needs?|wants?|to see|whether|towards?|to|of|from|than|on)"
    r" (?:[\w\0-]+ ){0,2}$"
)
# After any other word, a name may be that of a part or a rival: "iPhone revenue", "peer margins".
_UNQUALIFIED = re.compile(
    r"(?:^|[,;:(—\0]|\b(?:the|its|an?|and|but|with|while|yet|(?:al)?though|as|because|since|that|so"
    r"|both|current|latest|last|total|reported|diluted|reali[sz]ed|annuali[sz]ed|fitted|simple|net"
    r"|rising|falling|meanwhile|however|company['’]s|stock['’]s))\s*$"
)
_OWN = re.compile(rf"(?<=ed) its |(?<=ing) {BLANK}+ ?")
_AS_IT_IS = re.compile(r"\b(?:its|the|(?:above|below|under|beneath|over) a) \w+$")
_PAST_VERB = re.compile(r"(?:\w+ed|rose|fell|grew|shrank)\b")
_VERB = re.compile(r"\b(?:is|are|has|have|was|were|\w+(?:s|ed))\b")


class Subject(NamedTuple):
    start: int
    end: int
    # It is one of these.
    facts: Sequence[Known]
    names: Sequence[Mention] = ()
    is_the_stock: bool = False


class Subjects:
    def __init__(self, stated: Stated) -> None:
        self._stated, self._sentence = stated, stated.sentence
        # The stretches that hold what earlier comparisons compared with, and so no subject.
        self.objects: list[tuple[int, int]] = []

    def before(self, at: int) -> Subject | None:
        sentence, masked = self._sentence, self._masked
        start, end = sentence.clause(at)
        if sentence.is_conditional(at) or MODAL.search(sentence.text, start, at):
            return None
        earlier = [term for term in self._terms if term.end <= at]
        nearest = max(earlier, key=lambda term: term.end, default=None)
        if nearest and not self._is_an_object(nearest) and self._is_linked(nearest, at):
            # In "price above its average would help", nothing is said to be so.
            is_a_phrase = sentence.looks_ahead and not (
                _VERB.search(masked, nearest.end, at) or _PAST_VERB.match(masked, at)
            )
            has_figure = _FIGURE in masked[nearest.start : at]
            lead = masked[
                max(sentence.clause(nearest.start)[0], nearest.start - 40) : nearest.start
            ]
            return None if is_a_phrase or (not has_figure and _NO_SUBJECT.search(lead)) else nearest
        # In "MACD is -8, and below its signal line", the subject is that of an earlier clause.
        opening = _OPENING.match(masked, start)
        if not (start and opening and _BETWEEN.fullmatch(masked, opening.end(), at)):
            return None
        terms = [term for term in earlier if not self._is_an_object(term)]
        # In "with a stop at 282, above the average", it may be the last figure that is above.
        if any(f.end == start and f.start not in self._stated.found for f in sentence.figures):
            return None
        if not (terms and all(term.facts for term in terms)):
            return None
        if MODAL.search(sentence.text, 0, end) or NEGATED.search(masked, 0, at):
            return None
        facts = [known for term in terms for known in term.facts]
        names = [name for term in terms for name in term.names]
        return Subject(0, start, facts, names, all(term.is_the_stock for term in terms))

    def after(self, at: int) -> Subject | None:
        """What "widened its margin" or "a rising 50-day average" is said of."""
        sentence, lead = self._sentence, _OWN.match(self._masked, at)
        if not lead or sentence.looks_ahead or NEGATED.search(self._masked):
            return None
        if lead[0] != " its " and not _AS_IT_IS.search(self._masked, 0, at):
            return None
        for name in sentence.names_in(at, lead.end() + 1):
            if not (name.is_loose or name.is_move or name.is_relation):
                return Subject(name.start, name.end, sentence.facts_named(name), [name])
        return None

    def _is_an_object(self, term: Subject) -> bool:
        return any(start <= term.start < end for start, end in self.objects)

    def _is_linked(self, term: Subject, at: int) -> bool:
        # Across one comma, the nearest name may be no subject: "at 11x on EPS of 23, below...".
        between = self._masked[term.end : at]
        return between.count(",") != 1 and bool(_BETWEEN.fullmatch(between))

    @cached_property
    def _masked(self) -> str:
        return blanked(self._sentence.blanked, self._sentence.figures, _FIGURE)

    @cached_property
    def _terms(self) -> list[Subject]:
        """Everything in the sentence that could be a subject."""
        sentence, price = self._sentence, self._stated.evidence.price
        names = [name for name in sentence.names if not name.is_relation and not name.is_move]
        terms = [self._named(name) for name in names]
        for figure in sentence.figures:
            known = self._stated.found.get(figure.start)
            has_name = any(name in names for name in sentence.labels(figure))
            if known and not has_name and not COMPARED.match(figure.after):
                terms.append(Subject(figure.start, figure.end, [known]))
        for match in sentence.evidence.subject_pattern.finditer(sentence.lowered) if price else ():
            inside = any(name.start <= match.start() < name.end for name in names)
            is_counted = self._masked[: match.start()].rstrip().endswith(_FIGURE)
            # "It" is the stock unless something else has been named.
            is_other = any(t.start < match.start() and price not in t.facts for t in terms)
            if price and not (inside or is_counted or (match[0] == "it" and is_other)):
                terms.append(Subject(*match.span(), [price], is_the_stock=True))
        return terms

    def _named(self, name: Mention) -> Subject:
        sentence, stated = self._sentence, self._stated
        figure = sentence.figure_of(name)
        if figure and figure.start in stated.found and sentence.is_given_as(figure, name):
            facts = [stated.found[figure.start]]
        else:
            before = sentence.blanked[: name.start]
            is_whole = (
                _UNQUALIFIED.search(before[-30:])
                or sentence.evidence.names_owner(before)
                or (name.is_part and before.endswith(("sales in ", "revenue in ")))
            )
            facts = sentence.facts_named(name) if is_whole and not name.is_loose else []
            # Of the facts of one kind that it can mean, a claim means those that it cites.
            kinds = {known.kind for known in facts if known in stated.cited_numbers}
            facts = [k for k in facts if k in stated.cited_numbers or k.kind not in kinds]
        return Subject(name.start, name.end, facts, [name], stated.evidence.price in facts)
