"""Names that only a run knows: those of its segments, products, regions, scenarios and peers.

They come from the `{name}` in a family's id, as "greater china" does in segment.greater_china.*.
"""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from importlib.resources import files
from itertools import pairwise, takewhile
from typing import NamedTuple

from ..catalogue import Declaration
from .lexicon import Mention, singular

_PLACEHOLDER = "{name}"
_WORD = re.compile(r"[A-Z]\.[A-Z]\.|[A-Za-z]+")
_OUTSIDE = re.compile(r"\b(?:non-|ex-|outside (?:of )?(?:the )?)$", re.IGNORECASE)
_JOINT = re.compile(r"[ /-]|,? (?:and|&) |, ")
# In the singular. They are no part's name by themselves.
_GENERIC = frozenset({
    "a", "all", "and", "business", "corporate", "countrie", "disclosed", "global", "greater",
    "group", "including", "median", "net", "new", "non", "not", "of", "operation", "other",
    "product", "rest", "revenue", "sale", "segment", "separately", "state", "the", "total",
})  # fmt: skip
_JOINING = ("a", "and", "of", "the")
_SAME_AS = {
    "european": "europe", "american": "america", "asian": "asia", "chinese": "china",
    "japanese": "japan", "abroad": "international", "oversea": "international",
}  # fmt: skip
_SUFFIX = re.compile(r"(?: (?:segment|business|division|unit|region|products?|line))?(?:['’]s?)?")


class _Run(NamedTuple):
    start: int
    end: int
    parts: set[str]
    # One of its words at least can be nothing but a part's name.
    is_telling: bool


def is_of_parts(declared: Declaration) -> bool:
    """Whether it declares a whole family of parts."""
    return _PLACEHOLDER in declared.id


def own_declaration(family: Declaration, fact_id: str) -> Declaration:
    """A part's fact is declared apart, so that its name does not mean the other parts too."""
    return replace(family, id=fact_id) if is_of_parts(family) else family


class Parts:
    def __init__(
        self, members: Iterable[tuple[Declaration, Declaration]], subject: Container[str]
    ) -> None:
        """Each member is a family and one fact of it. `subject` has the company's own words."""
        self._declared: dict[str, list[Declaration]] = defaultdict(list)
        self._families: set[str] = set()
        for family, declared in members:
            name = declared.id.split(".")[family.id.split(".").index(_PLACEHOLDER)]
            self._declared[name].append(declared)
            self._families.add(family.id)
        self._ids = {each.id for declared in self._declared.values() for each in declared}
        self._with_word: dict[str, set[str]] = defaultdict(set)
        # The words that name a part in lower case too: its first, but for a ticker or a code.
        self._plain: set[str] = set()
        self._subject = subject
        spellings = [(name, words) for name in self._declared for words in _spellings(name)]
        for name, words in spellings:
            for word in words:
                self._with_word[word].add(name)
        for name, words in spellings:
            telling = [word for word in words if self._is_telling(word) and len(word) > 2]
            # Where several open alike, as "Google Cloud" does, the next word tells them apart.
            is_shared = bool(telling) and len(self._with_word[telling[0]]) > 1
            self._plain.update(telling[: 1 + is_shared] if name.islower() else ())

    def has(self, declared: Declaration) -> bool:
        return declared.id in self._ids

    def among(self, text: str, names: Sequence[Mention]) -> list[Mention]:
        """`names` and the parts, in order. A part takes in the "sales" of "iPhone sales"."""
        found = list(names)
        for start, end, parts, _ in self._runs(text, names) if self._declared else ():
            suffix = _SUFFIX.match(text, end)
            end = suffix.end() if suffix else end
            for name in [name for name in found if name.start == end + 1]:
                if any(each.id in self._families for each in name.declarations):
                    found.remove(name)
                    end = name.end
            declared = tuple(each for part in sorted(parts) for each in self._declared[part])
            found.append(Mention(start, end, (min(parts),), declared, frozenset(), is_part=True))
        return sorted(found, key=lambda name: name.start)

    def _runs(self, text: str, names: Sequence[Mention]) -> list[_Run]:
        """Words in a row that belong to the same parts."""
        runs: list[_Run] = []
        for written, word, start, end in self._words(text):
            if word in _JOINING or any(name.start <= start < name.end for name in names):
                continue
            # "Non-US" and "outside the US" are not the US.
            is_outside = bool(_OUTSIDE.search(text, max(0, start - len("outside of the ")), start))
            parts = self._with_word[word]
            if word != "international":
                parts = {each for each in parts if each.startswith("non_") == is_outside}
            is_proper = written.isupper() or (start > 0 and written[0].isupper())
            run = _Run(
                start, end, parts, self._is_telling(word) and (is_proper or word in self._plain)
            )
            if runs and runs[-1].parts & parts and _JOINT.fullmatch(text, runs[-1].end, start):
                last = runs.pop()
                run = _Run(last.start, end, parts & last.parts, last.is_telling or run.is_telling)
            runs.append(run)
        return [run for run in runs if run.parts and run.is_telling]

    def _words(self, text: str) -> Iterator[tuple[str, str, int, int]]:
        """Those of parts: as written, as indexed, and their span. An id may join two: optumrx."""
        done = 0
        for first, second in pairwise([*_WORD.finditer(text), None]):
            if first is None or first.start() < done:
                continue
            word = singular(first[0].replace(".", "").lower())
            word, done = _SAME_AS.get(word, word), first.end()
            if second and (joined := singular((first[0] + second[0]).lower())) in self._with_word:
                word, done = joined, second.end()
            if word in self._with_word:
                yield first[0], word, first.start(), done

    def _is_telling(self, word: str) -> bool:
        return word not in _GENERIC and word not in self._subject and not word.isdigit()


def _spellings(name: str) -> Iterator[list[str]]:
    """Word by word, as one word ("medtech"), by its initials ("emea"), and a country's in full."""
    written = takewhile(lambda word: word != "excluding", name.lower().split("_"))
    words = [word for word in written if word not in ("q", "fy") and not word.isdigit()]
    yield [singular(word) for word in words]
    if len(words) > 1:
        yield [singular("".join(words))]
    if len(words) > 2:
        yield ["".join(word[0] for word in words if word != "and")]
    if words[:1] == ["non"]:
        yield ["international"]
    if len(words) == 1 and name.islower() and (country := _countries().get(words[0])):
        yield [singular(word) for word in re.findall(r"[a-z]+", country)]


@cache
def _countries() -> dict[str, str]:
    """By ISO code, which is how filings name them."""
    table = files("tzdata").joinpath("zoneinfo/iso3166.tab").read_text(encoding="utf-8").lower()
    return dict(re.findall(r"^(\w\w)\t(.+)$", table, re.MULTILINE))
