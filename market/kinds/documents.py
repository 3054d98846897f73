"""A company's filings and other texts, newest first. Listing them reads none of their files."""

import datetime as dt
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

from ..records import Records
from .base import DataKind, TickerPeriod

ANNUAL_FORMS = ("10-K", "20-F", "40-F")
# Two annual reports, so that the later can be compared with the earlier.
DOCUMENT_DAYS = 800
MAX_DOCUMENT_BYTES = 60_000_000


class DocumentFiles(Protocol):
    """Its methods raise a `DeskError` if a file cannot be had."""

    @property
    def version(self) -> str:
        """Equal for as long as the content is, and for no other document."""
        ...

    async def main(self) -> bytes:
        """The file as published: HTML with its inline XBRL, a PDF or text."""
        ...

    async def exhibits(self, number: str | None) -> Sequence[tuple[str, bytes]]:
        """The type and content of those at hand, or else of those to download: `EX-99`, say."""
        ...


@dataclass(frozen=True)
class InMemory:
    """`DocumentFiles` that are at hand."""

    content: bytes
    attached: Sequence[tuple[str, bytes]] = ()

    @property
    def version(self) -> str:
        parts = (self.content, *(exhibit for _, exhibit in self.attached))
        return hashlib.sha256(b"".join(parts)).hexdigest()

    async def main(self) -> bytes:
        return self.content

    async def exhibits(self, number: str | None) -> Sequence[tuple[str, bytes]]:
        return self.attached


@dataclass(frozen=True)
class Document:
    # Unique for its ticker: "2025-10-31_10-K".
    id: str
    title: str
    # "10-K", "10-K/A", "8-K", "EX-99.1", or None for a text that is no filing.
    form: str | None
    published: dt.date
    known_at: dt.datetime
    source: str
    files: DocumentFiles = field(compare=False, repr=False)
    # Those of an 8-K, such as "2.02".
    items: tuple[str, ...] = ()
    # Of a document that has to be downloaded.
    url: str | None = None
    # Its figures as inline XBRL, where they are not in its own file.
    xbrl: bytes = field(default=b"", compare=False, repr=False)
    # Where a client says that it found the text. It is shown, and never fetched.
    origin: str | None = None


def _newest_first(found: Records[Document], period: TickerPeriod) -> Records[Document]:
    ordered = sorted(found.items, key=lambda each: (each.published, each.known_at, each.id))
    return replace(found, items=ordered[::-1])


DOCUMENTS = DataKind(
    "filings",
    Document,
    "fundamental_data",
    lambda scope: TickerPeriod(scope.days_ago(DOCUMENT_DAYS), scope.as_of.date, scope.ticker),
    arrange=_newest_first,
)
