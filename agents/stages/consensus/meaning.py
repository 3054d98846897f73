"""Whether two claims say the same thing, and which words of one another has said too."""

import math
import re
from collections.abc import Sequence, Set
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations

from ....core.facts import Fact
from ...record.answers import Claim

SAME_SUBJECT_FROM = 0.5
# Claims that have so much of their evidence in common need only have a word in common too.
SAME_EVIDENCE_FROM = 0.5
# Outlets repeat one story, so claims on different articles can match by wording alone.
SAME_STORY_FROM = 0.5
# The share of a clause's words that another seat, or a fact that both cite, must have used.
ECHOED_FROM = 1 / 3
CUT = "…"

UP, DOWN, NOT = "<up>", "<down>", "<not>"
_SENSES = {
    UP: r"up|above|higher|rose|rise[sn]?|rising|gain(s|ed)?|grew|grow(s|n|ing)?|beats?|raise[sd]?"
    r"|climb\w*|rall(y|ie[sd])|jump\w*|increas\w+|upgrad\w+|positive",
    DOWN: r"down|below|under|beneath|lower|fell|fall(s|en|ing)?|lost|drop\w*|declin\w+|shr[aiu]nk"
    r"|miss(es|ed)?|cuts?|slid\w*|decreas\w+|downgrad\w+|negative",
    NOT: r"not|no|never|nor|neither|without|\w+n['’]t",
}
_SENSE_PATTERNS = [(sense, re.compile(pattern)) for sense, pattern in _SENSES.items()]
_FILLER = re.compile(
    r"a|an|the|is|are|was|were|be|been|has|have|had|of|to|in|on|at|by|for|from|with|over|its?|this"
    r"|that|which|and|but|or|as|so|than|now|last|past|stocks?|shares?|prices?|company|usd|pct|vs"
)
# Scripts written without spaces are compared character by character.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\d_\u3040-\u9fff]+(?:['’]t)?")
_VARIANT = re.compile(r"^close_vs_|(?<=^macd)_.*|(?<=^bollinger)_.*|(_slope|_year_ago)?_pct$")
_CLAUSE_START = re.compile(
    r"(?<=[,;:.!?])(?=\s+\D)|(?<=[，；。])|(?=\s(?:[-–—]|(?:and|but|because|as|after|while|since"
    r"|amid|despite|though|although|which|so|with|on|following|due|thanks)\s))"
)


@dataclass(frozen=True)
class ClaimTerms:
    """A text as word stems, senses and the sizes of its figures."""

    words: frozenset[str]
    figures: tuple[float, ...]

    def __len__(self) -> int:
        return len(self.words) + len(self.figures)

    def figures_in(self, other: "ClaimTerms") -> int:
        return sum(
            any(math.isclose(own, theirs, rel_tol=0.02) for theirs in other.figures)
            for own in self.figures
        )

    def share_in(self, other: "ClaimTerms") -> float:
        return (len(self.words & other.words) + self.figures_in(other)) / (len(self) or 1)


@lru_cache(maxsize=2048)
def terms_of(text: str) -> ClaimTerms:
    from ....core.checks.extract import find_figures

    words = {_stem(word) for word in _WORD.findall(text.lower()) if not _FILLER.fullmatch(word)}
    sizes = (size for figure in find_figures(text) for size, _ in figure.readings[:1])
    return ClaimTerms(frozenset(words), tuple(sizes))


@lru_cache(maxsize=8192)
def _stem(word: str) -> str:
    """A word's sense, or its first letters: crude, but it serves in any language."""
    senses = (sense for sense, pattern in _SENSE_PATTERNS if pattern.fullmatch(word))
    return next(senses, word.removesuffix("s")[:5] or word)


@dataclass(frozen=True, eq=False)
class Said:
    """One seat's claim, at `place` in its list."""

    seat: int
    place: int
    claim: Claim
    cited: Sequence[Fact]

    @property
    def terms(self) -> ClaimTerms:
        return terms_of(self.claim.text)

    @cached_property
    def subject(self) -> frozenset[str]:
        """What the cited facts measure. Beside others, the close is only background."""
        measures = set(map(_measure, self.cited))
        return frozenset(measures - {"close"} or measures)


def _measure(fact: Fact) -> str:
    """An average, its slope and the distance to it are one thing, as are the lines of MACD."""
    return _VARIANT.sub("", fact.id)


def likeness(one: Said, other: Said) -> float:
    """How surely two claims are about one thing, whichever way they read it; 0 if they are not."""
    wording = (one.terms.share_in(other.terms) + other.terms.share_in(one.terms)) / 2
    evidence = _overlap(one.subject, other.subject)
    score = 0.6 * evidence + 0.4 * wording
    on_articles = all(any(fact.quoted for fact in said.cited) for said in (one, other))
    same = (
        score >= SAME_SUBJECT_FROM
        or (evidence >= SAME_EVIDENCE_FROM and wording > 0)
        or (on_articles and wording >= SAME_STORY_FROM)
    )
    return score if same else 0


def agree(one: Said, other: Said) -> bool:
    """The same direction, and not "above" against "below" under the same label."""
    senses = [said.terms.words & {UP, DOWN} for said in (one, other)]
    opposed = senses in ([{UP}, {DOWN}], [{DOWN}, {UP}])
    return one.claim.direction == other.claim.direction and not opposed


def group_by_meaning(claims: Sequence[Said]) -> list[list[Said]]:
    """Closest pairs first. In a group every two claims match, and each seat has at most one."""
    links = {
        (one, other): score
        for one, other in combinations(claims, 2)
        if one.seat != other.seat and agree(one, other) and (score := likeness(one, other))
    }
    groups: dict[Said, tuple[Said, ...]] = {said: (said,) for said in claims}
    for one, other in sorted(links, key=lambda pair: -links[pair]):
        if all((a, b) in links or (b, a) in links for a in groups[one] for b in groups[other]):
            merged = groups[one] + groups[other]
            groups |= dict.fromkeys(merged, merged)
    # What one seat says in one claim, another may say in two: the second pairs with it again.
    for pair in sorted(links, key=lambda pair: -links[pair]):
        for lone, compound in (pair, pair[::-1]):
            firsts = [said for said in groups[compound] if said.seat == lone.seat]
            if len(groups[lone]) == 1 and firsts and firsts[0].subject.isdisjoint(lone.subject):
                groups[lone] = (lone, compound)
    return [sorted(group, key=lambda said: said.seat) for group in dict.fromkeys(groups.values())]


def echo(said: Said, group: Sequence[Said]) -> tuple[str, float]:
    """The clauses of `said` that the group's other seats echo, and the share of it that they do.

    So a true clause cannot carry a false one along. A negation, an up or a down must have been
    said by another seat; a figure too, or be the value of something that another seat cites.
    """
    others = [other.terms for other in group if other is not said]
    shared = {measure for other in group if other is not said for measure in other.subject}
    common = [fact for fact in said.cited if _measure(fact) in shared]
    values = [abs(fact.value) for fact in common if fact.value is not None]
    heard = frozenset().union(*(terms.words for terms in others))
    evidence = " ".join(f"{fact.id} {fact.text}" for fact in common)
    known = ClaimTerms(
        heard | (terms_of(evidence).words - _SENSES.keys()),
        (*values, *(figure for terms in others for figure in terms.figures)),
    )
    parts: list[str] = []
    for clause in _CLAUSE_START.split(said.claim.text):
        terms = terms_of(clause)
        if not terms or (
            terms.figures_in(known) == len(terms.figures)
            and terms.words & _SENSES.keys() <= heard
            and terms.share_in(known) >= ECHOED_FROM
        ):
            parts.append(clause)
        elif parts[-1:] != [f" {CUT}"]:
            parts.append(f" {CUT}")
    text = "".join(parts).strip()
    return text if terms_of(text) else "", said.terms.share_in(known)


def _overlap(one: Set[str], other: Set[str]) -> float:
    """Halfway between Dice's measure and containment: citing one fact more is no disagreement."""
    shared = len(one & other)
    return shared and shared / (len(one) + len(other)) + shared / min(len(one), len(other)) / 2
