"""Finding the catalogue's names for facts in a text."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from ..catalogue import Catalogue, Declaration, Unit
from .durations import Duration
from .vocabulary import DIRECTION

_WORD = re.compile(r"[a-z]\w*_\w+|[a-z]+(?:&[a-z]+)?(?:['’]s?)?|\d+|×|[,;:()]|\.(?!\d)")
_ARTICLES = frozenset({"the", "its", "a", "an", "their", "both", "own"})
_SMALL_WORDS = _ARTICLES | {"of", "to", "on", "in", "as", "for", "by", "and", "or", "that", "at"}
_RELATIONS = frozenset(
    {"above", "below", "off", "from", "time", "against", "premium", "discount", "of", "in"}
)
_COMMON = frozenset({
    "about", "above", "after", "again", "also", "around", "been", "befor", "below", "from", "have",
    "into", "last", "more", "most", "nearl", "only", "over", "rough", "share", "stock", "than",
    "that", "their", "there", "these", "this", "those", "under", "were", "what", "when", "which",
    "while", "will", "with", "would", "year", "perce", "compa",
})  # fmt: skip
_SAME_AS = {"×": "time", "under": "below", "beneath": "below"}


@dataclass(eq=False, slots=True)
class Mention:
    start: int
    end: int
    words: tuple[str, ...]
    declarations: tuple[Declaration, ...]
    metrics: frozenset[str]
    # It can vouch for a figure, but is too vague to be held against one: "support".
    is_loose: bool = False
    # Such as "below its average", which says how one thing stands to another.
    is_relation: bool = False
    # Such as "fell" or "gain", which say nothing of what moved.
    is_move: bool = False
    # One of the run's segments, scenarios or peers, with each of its facts.
    is_part: bool = False

    def means(self, declared: Declaration) -> bool:
        """Whether it names that fact's metric, whatever the period."""
        return self.declares(declared) if self.is_part else declared.metric in self.metrics

    def declares(self, declared: Declaration) -> bool:
        return any(each.id == declared.id for each in self.declarations)


@dataclass
class _Node:
    words: tuple[str, ...] = ()
    after: dict[str, "_Node"] = field(default_factory=dict)
    declarations: tuple[Declaration, ...] = ()
    is_loose: bool = True

    def mention(self, start: int, end: int) -> Mention:
        fields = (self.words, self.declarations, self._metrics, self.is_loose)
        return Mention(start, end, *fields, self.words[0] in _RELATIONS, self._is_move)

    @cached_property
    def _metrics(self) -> frozenset[str]:
        return frozenset(each.metric for each in self.declarations)

    @cached_property
    def _is_move(self) -> bool:
        is_a_count = self.declarations[0].unit is Unit.NUMBER
        return len(self.words) == 1 and not is_a_count and bool(DIRECTION.fullmatch(self.words[0]))


class Lexicon:
    def __init__(self, catalogue: Catalogue) -> None:
        self._root = _Node()
        self._by_words: dict[frozenset[str], list[Declaration]] = defaultdict(list)
        self._by_metric: dict[str, list[Declaration]] = defaultdict(list)
        for each in catalogue:
            if not each.is_numeric:
                continue
            if each.period.label:
                self._by_metric[each.metric].append(each)
            own_id = [each.id] if re.fullmatch(r"\w+_\w+", each.id) else []
            for name in (*each.names, *own_id):
                self._add(name, each)

    @cached_property
    def moves(self) -> Sequence[Declaration]:
        """What a word of direction alone can name: the changes in the price."""
        return self.named("rose")

    @cached_property
    def first_words(self) -> frozenset[str]:
        return frozenset(self._root.after)

    def named(self, word: str) -> Sequence[Declaration]:
        node = self._root.after.get(word)
        return node.declarations if node else ()

    def made_of(self, words: Iterable[str]) -> Sequence[Declaration]:
        """Those with a name of just these words, in any order."""
        return self._by_words.get(frozenset(words) - _SMALL_WORDS, ())

    def other_periods(self, declared: Declaration) -> list[Declaration]:
        """The same measure over other periods."""
        alike = self._by_metric[declared.metric] if declared.period.label else []
        return [each for each in alike if each.unit is declared.unit and each.id != declared.id]

    def is_a_move(self, declared: Declaration) -> bool:
        return any(each.id == declared.id for each in self.moves)

    def find(self, lowered: str, durations: Sequence[Duration]) -> list[Mention]:
        """The longest names. A period may stand inside one: "32x trailing earnings"."""
        tokens = [token for token in _tokens(lowered) if token[0] not in _ARTICLES]
        dated = {at for each in durations for at in range(each.start, each.end)}
        mentions, first = [], 0
        while first < len(tokens):
            if tokens[first][0] not in self._root.after:
                first += 1
                continue
            node, found, resume = self._root, None, first + 1
            for index in range(first, min(first + 10, len(tokens))):
                word, start, end = tokens[index]
                if word in node.after:
                    node = node.after[word]
                    if node.declarations and not (tokens[first][1] in dated and end - 1 in dated):
                        found, resume = node.mention(tokens[first][1], end), index + 1
                elif start not in dated:
                    break
            if found:
                mentions.append(found)
            first = first + 1 if found and found.is_relation else resume
        return mentions

    def _add(self, name: str, declared: Declaration) -> None:
        words = [word for word in words_in(name) if word not in _ARTICLES]
        node = self._root
        for word in words:
            node = node.after.setdefault(word, _Node((*node.words, word)))
        if declared not in node.declarations:
            node.declarations += (declared,)
            node.is_loose &= name in declared.loose_names
            self._by_words[frozenset(words) - _SMALL_WORDS].append(declared)


@lru_cache(maxsize=8)
def lexicon_of(catalogue: Catalogue) -> Lexicon:
    return Lexicon(catalogue)


@lru_cache(maxsize=1024)
def words_in(text: str) -> Sequence[str]:
    """Without case, hyphens, possessives or plurals, which make no difference to a name."""
    return [word for word, _, _ in _tokens(text.lower())]


@lru_cache(maxsize=1024)
def content_words(text: str) -> frozenset[str]:
    """The openings of its longer words, so that "tariffs" and "tariffed" are one."""
    return frozenset(word[:5] for word in re.findall(r"[a-z]{4,}", text.lower())) - _COMMON


@lru_cache(maxsize=2048)
def own_words(declared: Declaration) -> frozenset[str]:
    """The content words of a fact's id and metric."""
    return content_words(f"{declared.id.replace('_', ' ')} {declared.metric}")


@lru_cache(maxsize=2048)
def all_words(declared: Declaration) -> frozenset[str]:
    return content_words(" ".join((declared.label, *declared.names))) | own_words(declared)


def singular(word: str) -> str:
    return word[:-1] if len(word) > 3 and word[-1] == "s" and word[-2] != "s" else word


def _tokens(lowered: str) -> list[tuple[str, int, int]]:
    tokens = []
    for match in _WORD.finditer(lowered):
        word, (start, end) = _plain(match[0]), match.span()
        is_times = word == "x" and lowered[start - 1 : start].isdigit()
        tokens.append(("time" if is_times else word, start, end))
    return tokens


@lru_cache(maxsize=4096)
def _plain(word: str) -> str:
    word = singular(word.partition("'")[0].partition("’")[0])
    return _SAME_AS.get(word, word)
