"""Documents on disk: those that were added, in the home, and every split text, in the cache."""

import datetime as dt
import hashlib
import json
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import anyio.to_thread
from pydantic import TypeAdapter

from ...core.asof import AsOf, stamp
from ...core.settings import Settings
from ...core.storage.database import Database, Row
from ...market.files.documents import document_id, form_in, items_in
from ...market.kinds.documents import Document
from .text import EDITION, DocumentText, Unreadable

ADDED, SUPPLIED = "added by the user", "supplied by the client"
_ADDED_MIGRATIONS = [
    (
        "CREATE TABLE contents (digest TEXT PRIMARY KEY, content BLOB NOT NULL)",
        """CREATE TABLE documents (
            ticker TEXT NOT NULL, id TEXT NOT NULL, title TEXT NOT NULL, form TEXT,
            items TEXT NOT NULL, published TEXT NOT NULL, known_at TEXT NOT NULL,
            source TEXT NOT NULL, origin TEXT, digest TEXT NOT NULL REFERENCES contents,
            PRIMARY KEY (ticker, id))""",
        """CREATE TABLE run_documents (
            run_id TEXT NOT NULL, id TEXT NOT NULL, PRIMARY KEY (run_id, id))""",
    )
]
_INSERT = "INSERT INTO documents VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
_DELETE = "DELETE FROM documents WHERE ticker = ? AND id = ?"
_TEXT_MIGRATIONS = [
    ("CREATE TABLE texts (version TEXT PRIMARY KEY, text BLOB, error TEXT)",),
]


@dataclass(frozen=True)
class NewDocument:
    ticker: str
    title: str
    content: bytes
    published: dt.date
    known_at: dt.datetime
    # ADDED or SUPPLIED.
    source: str
    origin: str | None = None
    run_id: str | None = None


@dataclass(frozen=True)
class _StoredFile:
    db: Database
    version: str

    async def main(self) -> bytes:
        rows = await self.db.read("SELECT content FROM contents WHERE digest = ?", (self.version,))
        return zlib.decompress(rows[0]["content"])

    async def exhibits(self, number: str | None) -> Sequence[tuple[str, bytes]]:
        return []


class AddedDocuments:
    def __init__(self, settings: Settings) -> None:
        self._db = Database(settings.home / "documents.db", _ADDED_MIGRATIONS)

    async def add(self, new: NewDocument) -> tuple[Document, bool]:
        """The stored document, and whether it is new. Adding a file again corrects its day."""
        digest = hashlib.sha256(new.content).hexdigest()
        form = form_in(new.title) if new.source == ADDED else None
        packed = await anyio.to_thread.run_sync(zlib.compress, new.content)
        async with self._db.write() as tx:
            ours = "SELECT * FROM documents WHERE ticker = ?"
            rows = list(await tx.execute_fetchall(ours, (new.ticker,)))
            old = next(
                (r for r in rows if (r["digest"], r["source"]) == (digest, new.source)), None
            )
            day = str(new.published)
            is_new = old is None or (old["title"], old["published"]) != (new.title, day)
            name = old["id"] if old else ""
            if is_new:
                await tx.execute(_DELETE, (new.ticker, name))
                name = _free_id(new, {row["id"].casefold() for row in rows} - {name.casefold()})
                items = json.dumps(items_in(new.content) if form in ("8-K", "8-K/A") else ())
                await tx.execute("INSERT OR IGNORE INTO contents VALUES (?, ?)", (digest, packed))
                known_at = stamp(new.known_at)
                about = (new.ticker, name, new.title, form, items, day, known_at)
                await tx.execute(_INSERT, (*about, new.source, new.origin, digest))
            if new.run_id:
                await tx.execute(
                    "INSERT OR IGNORE INTO run_documents VALUES (?, ?)", (new.run_id, name)
                )
            [row] = await tx.execute_fetchall(f"{ours} AND id = ?", (new.ticker, name))
        return self._document(row), is_new

    async def known(self, ticker: str, as_of: AsOf, run_id: str | None) -> list[Document]:
        """A client's text has no date that can be checked, so no past date ever sees it.

        A run of today also has those that were supplied to it after it opened.
        """
        if not self._db.is_open and not self._db.path.exists():
            return []
        rows = await self._db.read(
            """SELECT * FROM documents WHERE ticker = ? AND (? OR source != ?)
               AND (known_at <= ? OR id IN (SELECT id FROM run_documents WHERE run_id = ?))""",
            (ticker, as_of.live, SUPPLIED, stamp(as_of.instant), run_id),
        )
        return [self._document(row) for row in rows]

    async def revision(self, ticker: str, as_of: AsOf) -> list[str]:
        """Changes when the user adds or removes a file, so that an earlier run is not reused."""
        known = await self.known(ticker, as_of, None)
        return sorted(f"{each.id} {each.files.version}" for each in known if each.source == ADDED)

    async def remove(self, ticker: str, name: str) -> bool:
        async with self._db.write() as tx:
            gone = await tx.execute_fetchall(f"{_DELETE} RETURNING id", (ticker, name))
            await tx.execute(
                "DELETE FROM contents WHERE digest NOT IN (SELECT digest FROM documents)"
            )
        return bool(gone)

    async def aclose(self) -> None:
        await self._db.aclose()

    def _document(self, row: Row) -> Document:
        return Document(
            id=row["id"],
            title=row["title"],
            form=row["form"],
            published=dt.date.fromisoformat(row["published"]),
            known_at=dt.datetime.fromisoformat(row["known_at"]),
            source=row["source"],
            files=_StoredFile(self._db, row["digest"]),
            items=tuple(json.loads(row["items"])),
            origin=row["origin"],
        )


def _free_id(new: NewDocument, taken: set[str]) -> str:
    counted = Counter[str]()
    while (name := document_id(new.published, new.title, counted)).casefold() in taken:
        continue
    return name


class TextCache:
    """Safe to delete: each text can be split again from its file."""

    def __init__(self, settings: Settings) -> None:
        self._db = Database(settings.cache_folder / "document_texts.db", _TEXT_MIGRATIONS)

    async def get(self, version: str) -> DocumentText | None:
        """Raises Unreadable for a document that could not be read."""
        rows = await self._db.read(
            "SELECT text, error FROM texts WHERE version = ?", (f"{EDITION} {version}",)
        )
        if rows and rows[0]["error"]:
            raise Unreadable(rows[0]["error"])
        return await anyio.to_thread.run_sync(_unpacked, rows[0]["text"]) if rows else None

    async def put(self, version: str, text: DocumentText | Unreadable) -> None:
        if isinstance(text, Unreadable):
            values = None, str(text)
        else:
            values = await anyio.to_thread.run_sync(_packed, text), None
        await self._db.commit(
            "INSERT OR REPLACE INTO texts VALUES (?, ?, ?)", (f"{EDITION} {version}", *values)
        )

    async def aclose(self) -> None:
        await self._db.aclose()


@cache
def _adapter() -> TypeAdapter[DocumentText]:
    return TypeAdapter(DocumentText)


def _packed(text: DocumentText) -> bytes:
    return zlib.compress(_adapter().dump_json(text), 1)


def _unpacked(stored: bytes) -> DocumentText:
    return _adapter().validate_json(zlib.decompress(stored))
