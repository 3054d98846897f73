"""Ranking passages by BM25, with each page's score behind that of its passages.

Word counts come only from the documents that are searched, so a later one cannot move a ranking.
"""

import itertools
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

from ..index import terms
from . import vocabulary
from .auditors import auditors_passages
from .text import DocumentText, Passage
from .vocabulary import STATEMENT_TITLES, Statement

_K1, _B = 1.2, 0.6
# Beside a word of the query, which weighs 1.
_OTHER_NAME, _WORD_PAIR, _CAUSE = 0.8, 0.4, 0.5
# As shares of the best score.
_PAGE_SHARE, _STATEMENT_BONUS, _EVERY_WORD_BONUS, _BUSINESS_BONUS = 0.5, 0.5, 0.5, 1.0
# Disclaimers and lists of exhibits mention everything, and say nothing of it. The auditor's report
# ranks with them.
_BOILERPLATE = re.compile(
    r"(?i)forward.looking (?:statements|information)|exhibit (?:number|no|index)"
)
_BOILERPLATE_SHARE = 0.7
# Passages that share this much of their words, figures aside, say the same thing.
_ALIKE = 0.8
_COMPARED = 60
# A text without page breaks is scored in stretches of about a page.
_PAGE_CHARACTERS = 7000
_TITLES: dict[Statement, re.Pattern[str]] = {
    # Some PDFs lose the spaces of a title.
    name: re.compile(title.replace(" ", " ?"), re.IGNORECASE)
    for name, title in STATEMENT_TITLES.items()
}

# The position of a document, and that of a passage or a page in it.
_Place = tuple[int, int]


class TextIndex:
    """Where each term stands in one document."""

    def __init__(self, text: DocumentText) -> None:
        self.text = text
        self.lengths = [each.count(" ") for each in text.terms]
        self._holding: dict[str, list[int]] = defaultdict(list)
        for at, passage_terms in enumerate(text.terms):
            for term in set(passage_terms.split()):
                self._holding[term].append(at)
        self.page_of = _pages(text.passages)
        self.page_lengths = Counter[int]()
        for page, length in zip(self.page_of, self.lengths, strict=True):
            self.page_lengths[page] += length
        self.auditors = auditors_passages(text.passages)
        self.boilerplate = self.auditors | {
            at
            for at, each in enumerate(text.passages)
            if _BOILERPLATE.search(f"{each.heading} {each.text[:300]}")
        }
        self.statement_of = _statements(text.passages)

    def counts(self, phrase: str) -> dict[int, int]:
        """How often each passage has these terms in a row."""
        rarest = min((self._holding.get(term, ()) for term in phrase.split()), key=len, default=())
        spaced, texts = f" {phrase} ", self.text.terms
        return {at: count for at in rarest if (count := texts[at].count(spaced))}

    def holding_all(self, things: Iterable[Sequence[str]]) -> set[int]:
        """The passages that have some name of each thing."""
        holding = ({at for name in names for at in self.counts(name)} for names in things)
        return set(range(len(self.lengths))).intersection(*holding)


@dataclass(frozen=True)
class _Query:
    # Each is the names of one thing, with its weight.
    wanted: dict[tuple[str, ...], float]
    # In "tariffs and gross margin", the names of the statement's line, and the word beside it.
    lines: list[tuple[str, ...]]
    other_words: list[tuple[str, ...]]
    statements: set[Statement]
    # As "revenue" does, which notes repeat more often than the statement, in whatever words.
    only_names_lines: bool
    about_the_business: bool
    names_a_year: bool


def rank(
    indexes: Sequence[TextIndex], priors: Sequence[float], query: str, k: int
) -> list[tuple[int, Passage]]:
    """The best passages, each with the position of its document, whose score `priors` scales.

    `indexes` are newest first. Each page gives its best passage before any gives a second.
    """
    asked = _understood(query)
    passage_scores, page_scores = _scores(indexes, asked)
    if not passage_scores and not asked.about_the_business:
        return []
    best = max(passage_scores.values(), default=1)
    best_page = max(page_scores.values(), default=1)
    bonuses = _bonuses(indexes, asked)
    scores = {}
    for source, at in passage_scores.keys() | bonuses.keys():
        page = page_scores[source, indexes[source].page_of[at]] / best_page
        score = (1 - _PAGE_SHARE) * passage_scores[source, at] / best + _PAGE_SHARE * page
        score *= _BOILERPLATE_SHARE if at in indexes[source].boilerplate else 1
        scores[source, at] = (score + bonuses.get((source, at), 0)) * priors[source]
    ranked = sorted(scores, key=lambda place: (-scores[place], place))[:_COMPARED]
    if not asked.names_a_year:
        ranked = _with_older_copies_last(indexes, ranked)
    firsts, seconds, pages, seen = [], [], set(), set()
    for source, at in ranked:
        index = indexes[source]
        if index.text.terms[at] not in seen:
            page = source, index.page_of[at]
            (seconds if page in pages else firsts).append((source, index.text.passages[at]))
            pages.add(page)
            seen.add(index.text.terms[at])
    return [*firsts, *seconds][:k]


def absent_words(indexes: Sequence[TextIndex], query: str) -> list[str]:
    """The words of a query that no passage has, and for which no other name is searched."""
    asks = (vocabulary.ASKS_WHAT_GREW, vocabulary.ASKS_WHAT_WAS_SAID, vocabulary.ASKS_WHAT_IT_DOES)
    for known in (*asks, vocabulary.ASKS_WHY, *(each.asked_as for each in vocabulary.CONCEPTS)):
        query = known.sub(" ", query)

    def is_absent(term: str) -> bool:
        is_subject = term.isalpha() and term not in _filler()
        return is_subject and not any(index.counts(term) for index in indexes)

    words = dict.fromkeys(re.findall(r"[^\W_]+(?:-[^\W_]+)*", query))
    return [word for word in words if any(map(is_absent, terms(word)))]


def _with_older_copies_last(indexes: Sequence[TextIndex], ranked: Sequence[_Place]) -> list[_Place]:
    """A report repeats much of the one before. The newest version takes the best one's rank."""
    words = {
        (source, at): set(filter(str.isalpha, indexes[source].text.terms[at].split()))
        for source, at in ranked
    }

    def is_copy(one: _Place, other: _Place) -> bool:
        text, other_text = indexes[one[0]].text, indexes[other[0]].text
        # A quarter's table is no copy of a year's.
        if one[0] == other[0] or (text.form != other_text.form and text.passages[one[1]].has_table):
            return False
        return len(words[one] & words[other]) >= _ALIKE * len(words[one] | words[other])

    newest: list[_Place] = []
    for place in ranked:
        at = next((at for at, kept in enumerate(newest) if is_copy(place, kept)), None)
        if at is None:
            newest.append(place)
        else:
            newest[at] = min(newest[at], place)
    return [*newest, *(place for place in ranked if place not in newest)]


def _understood(query: str) -> _Query:
    query = re.sub(r"(?i)\bFY ?'?(?:20)?(\d\d)(?!\d)", r"20\1 ", query)
    query = vocabulary.ASKS_WHAT_GREW.sub(vocabulary.WHAT_GREW, query)
    query = vocabulary.ASKS_WHAT_WAS_SAID.sub("", query)
    words = terms(query)
    subject = [word for word in words if word not in _filler()] or words
    wanted: dict[tuple[str, ...], float] = {(word,): 1.0 for word in subject}
    for pair in itertools.pairwise(words):
        if set(pair) <= set(subject):
            wanted[(" ".join(pair),)] = _WORD_PAIR
    statements: set[Statement] = set()
    lines, rest = [], query
    for concept in vocabulary.CONCEPTS:
        if spoken := concept.asked_as.search(query):
            wanted |= {_phrases(line): _OTHER_NAME for line in concept.lines}
            statements.update(concept.statements)
            if concept.statements:
                lines.append((*_phrases(concept.lines[0]), " ".join(terms(spoken[0]))))
                rest = concept.asked_as.sub(" ", rest)
    if vocabulary.ASKS_WHY.search(query):
        wanted[_phrases(vocabulary.GIVES_CAUSE)] = _CAUSE
        statements = set()
    named = statements_named(query)
    other_words = [(word,) for word in terms(rest) if word.isalpha() and word in subject]
    return _Query(
        wanted,
        lines,
        [] if named else other_words,
        statements=named or statements,
        only_names_lines=not other_words,
        about_the_business=bool(vocabulary.ASKS_WHAT_IT_DOES.search(query)),
        names_a_year=bool(re.search(r"\b(?:19|20)\d\d\b", query)),
    )


def statements_named(words: str) -> set[Statement]:
    return {name for name, title in _TITLES.items() if title.search(words)}


@cache
def _filler() -> frozenset[str]:
    return frozenset(terms(vocabulary.FILLER))


@cache
def _phrases(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(" ".join(terms(name)) for name in names)


def _scores(
    indexes: Sequence[TextIndex], asked: _Query
) -> tuple[dict[_Place, float], dict[_Place, float]]:
    """BM25 of each passage and of each page."""
    passages = _Bm25([dict(enumerate(index.lengths)) for index in indexes])
    pages = _Bm25([index.page_lengths for index in indexes])
    for names, weight in asked.wanted.items():
        in_passages: dict[_Place, int] = defaultdict(int)
        in_pages: dict[_Place, int] = defaultdict(int)
        for source, index in enumerate(indexes):
            for name in names:
                for at, count in index.counts(name).items():
                    in_passages[source, at] += count
                    in_pages[source, index.page_of[at]] += count
        passages.add(in_passages, weight)
        pages.add(in_pages, weight)
    return passages.scores, pages.scores


class _Bm25:
    def __init__(self, lengths: Sequence[dict[int, int]]) -> None:
        self.scores: dict[_Place, float] = defaultdict(float)
        self._lengths = lengths
        self._count = sum(map(len, lengths))
        self._mean = sum(sum(each.values()) for each in lengths) / max(self._count, 1)

    def add(self, counts: dict[_Place, int], weight: float) -> None:
        rarity = weight * math.log(1 + (self._count - len(counts) + 0.5) / (len(counts) + 0.5))
        for place, count in counts.items():
            length = self._lengths[place[0]][place[1]] / self._mean
            self.scores[place] += rarity * count / (count + _K1 * (1 - _B + _B * length))


def _bonuses(indexes: Sequence[TextIndex], asked: _Query) -> dict[_Place, float]:
    """Where some passage has every word asked for, a statement must have the other words too."""
    things = [*asked.other_words, *asked.lines]
    bonuses = {
        (source, at): _EVERY_WORD_BONUS
        for source, index in enumerate(indexes if asked.other_words and len(things) > 1 else ())
        for at in index.holding_all(things) - index.boilerplate
    }
    needed = asked.other_words if bonuses else ()
    bonus = _STATEMENT_BONUS * (2 if asked.only_names_lines else 1)
    for source, index in enumerate(indexes):
        for at in (index.holding_all(needed) - index.boilerplate) & index.statement_of.keys():
            if index.statement_of[at] in asked.statements:
                bonuses[source, at] = bonuses.get((source, at), 0) + bonus
        if asked.about_the_business:
            for place, passage in enumerate(index.text.with_role("business")[:3], 1):
                bonuses[source, passage.number - 1] = _BUSINESS_BONUS / place
    return bonuses


def _pages(passages: Sequence[Passage]) -> list[int]:
    pages, size = [], 0
    for at, passage in enumerate(passages):
        before = passages[at - 1]
        is_new = not at or (passage.page, passage.exhibit) != (before.page, before.exhibit)
        is_new = is_new or size > _PAGE_CHARACTERS
        size = len(passage.text) + (0 if is_new else size)
        pages.append(at if is_new else pages[-1])
    return pages


def _statements(passages: Sequence[Passage]) -> dict[int, Statement]:
    """The passages that are a primary statement: mostly figures, on the page of its title."""
    found: dict[int, Statement] = {}
    by_page: dict[int, Statement] = {}
    for at, passage in enumerate(passages):
        lines = (line for block in passage.blocks for line in block.text.split("\n")[:2])
        for line in lines:
            if (statement := _statement_titled(line)) is not None:
                by_page = {passage.page: statement}
                break
        if passage.page in by_page:
            text = passage.text
            has_amounts = len(re.findall(r"\d[,.]\d", text)) > 3
            if has_amounts and sum(map(str.isdigit, text)) > len(text) / 12:
                found[at] = by_page[passage.page]
    return found


def _statement_titled(line: str) -> Statement | None:
    """A title opens its line, but for the company's name. A sentence only mentions one."""
    head = line[:130]
    if re.search(
        r"(?i)off-balance|\b(?:the|our|to|in|on) (?:condensed|consolidated|balance|stat)", head
    ):
        return None
    return next((name for name, title in _TITLES.items() if title.search(head)), None)
