"""A document once it has been split: passages that can be quoted alone, by section and page."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ...core.errors import BadInput
from .blocks import Block, paragraphs, sentences
from .sections import Role, Section

PASSAGE_CHARACTERS = 1200
TABLE_CHARACTERS = 2400
EDITION = 2
# A longer heading is a sentence, and no heading stands under it.
_LONGEST_LABEL = 120


class Unreadable(BadInput):
    """The fault is in the file, so reading it again is no use."""


@dataclass(frozen=True)
class Passage:
    # Counts from 1, through the document.
    number: int
    section: str
    # The headings that it stands under, which may be in an earlier passage.
    heading: str
    blocks: tuple[Block, ...]
    # Such as "EX-99.1". An exhibit numbers its own pages.
    exhibit: str | None = None

    @property
    def page(self) -> int:
        return self.blocks[-1].page

    @property
    def place(self) -> str:
        return f"{self.exhibit or ''} p. {self.page}".strip()

    @property
    def has_table(self) -> bool:
        return any(block.kind == "table" for block in self.blocks)

    @property
    def text(self) -> str:
        return "\n".join(block.text for block in self.blocks)


@dataclass(frozen=True)
class DocumentText:
    """This is a stored format, in a cache. When it or the splitting changes, raise `EDITION`."""

    # Letters made from the content, which start the ids of its passages.
    key: str
    # As its name or, failing that, its cover has it.
    form: str | None
    passages: Sequence[Passage]
    # The search terms of each passage, with a space before and after each.
    terms: Sequence[str]
    roles: dict[str, Role] = field(default_factory=dict)
    # The sections that only point to a text which is not here.
    pointers: Sequence[str] = ()
    warnings: Sequence[str] = ()
    # False if an exhibit could not be fetched, so that it is tried again.
    is_whole: bool = True

    @property
    def sections(self) -> list[str]:
        return list(dict.fromkeys(passage.section for passage in self.passages))

    def with_role(self, role: Role) -> list[Passage]:
        """Without pointers."""
        names = {name for name, its in self.roles.items() if its == role} - {*self.pointers}
        return [passage for passage in self.passages if passage.section in names]


def paragraphs_of(passages: Sequence[Passage]) -> list[tuple[Passage, Block]]:
    """Each paragraph, heading and table, with the passage in which it stands."""
    return [(passage, block) for passage in passages for block in paragraphs(passage.blocks)]


def passages_of(section: Section, first: int, exhibit: str | None) -> list[Passage]:
    """A passage keeps to one page and one heading. A table keeps the lines that introduce it."""
    passages: list[Passage] = []
    held: list[Block] = []
    headings: list[str] = []

    def close() -> None:
        label = " / ".join(headings)
        passages.append(Passage(first + len(passages), section.name, label, tuple(held), exhibit))
        held.clear()

    was_heading = False
    for block in (part for whole in section.blocks for part in _parts(whole)):
        if held and _starts_anew(held, block):
            close()
        if block.kind == "heading":
            above = [text for text in headings if was_heading and len(text) < _LONGEST_LABEL]
            headings = [*above[-2:], block.text]
        was_heading = block.kind == "heading"
        held.append(block)
    if held:
        close()
    return passages


def _starts_anew(held: Sequence[Block], block: Block) -> bool:
    size = sum(len(each.text) for each in held)
    if all(each.kind == "heading" for each in held):
        return size > PASSAGE_CHARACTERS
    if block.page != held[-1].page:
        return True
    if block.kind == "heading":
        return size > 200
    if block.kind == "table":
        return size > 600 and size + len(block.text) > TABLE_CHARACTERS
    return size > 200 and size + len(block.text) > PASSAGE_CHARACTERS


def _parts(block: Block) -> Iterator[Block]:
    """A long table is cut between rows, and each part repeats the columns' headings."""
    if block.kind == "table":
        rows = block.text.split("\n")
        head = _column_headings(rows)
        texts = ["\n".join([*head, part]) for part in _packed(rows[len(head) :], "\n")]
    elif len(block.text) > PASSAGE_CHARACTERS:
        texts = _packed(sentences(block.text), " ")
    else:
        texts = [block.text]
    return (Block(block.kind, text, block.page) for text in texts)


def _column_headings(rows: Sequence[str]) -> Sequence[str]:
    """The rows before the first that has a figure other than a year or a day."""
    figure = re.compile(r"[$€£%]|\d[,.]\d|\| \(?\d{1,3}\)?( \||$)")
    first = next((n for n, row in enumerate(rows[:6]) if figure.search(row)), 0)
    return rows[:first] if sum(map(len, rows[:first])) < 600 else []


def _packed(pieces: Sequence[str], gap: str) -> list[str]:
    limit = TABLE_CHARACTERS if gap == "\n" else PASSAGE_CHARACTERS
    parts: list[str] = []
    for piece in pieces:
        if parts and len(parts[-1]) + len(piece) < limit:
            parts[-1] += gap + piece
        else:
            # Cut at a space if there is one, so that no number is cut in two.
            parts += re.findall(rf"(?s).{{1,{limit}}}(?=\s|$)|.{{{limit}}}", piece)
    return [part.strip(" ") for part in parts if part.strip()]
