"""Copying in the calls of TradingAgents: its Markdown log, or its Prompts fork's database."""

import datetime as dt
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import anyio.to_thread

from ..core.errors import BadInput, clip
from ..core.formats.decoding import decodings
from ..core.formats.foreign import kind_of
from ..core.formats.tables.files import content_of
from ..core.settings import Settings
from ..core.storage.foreign import is_database, kind_of_database, tables_of, untouched
from . import legacy
from .files import Store, path_of
from .records import MANAGER

# TradingAgents settles a call after five sessions.
LOG_HORIZON = 5
_END = "<!-- ENTRY_END -->"
# [date | ticker | rating | pending], or [date | ticker | rating | return | alpha | 5d | ...].
_TAG = re.compile(r"(?m)^\[(\d{4}-\d\d-\d\d ?\|[^\n]*)\][ \t]*$")
_PERCENT = re.compile(r"[-+]?\d{1,9}(?:\.\d+)?%")


@dataclass
class ImportedCalls:
    imported: int = 0
    # Of those imported.
    scored: int = 0
    # The memory already had a call of that agent, ticker and day.
    skipped: int = 0
    warnings: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return (
            f"Imported {self.imported:,} call(s), {self.scored:,} of them scored; skipped "
            f"{self.skipped:,} already known."
        )


async def import_calls(store: Store, path: Path) -> ImportedCalls:
    """All or none. The file is only read."""
    settings, result = store.services.settings, ImportedCalls()
    if path.resolve() == path_of(settings, store.memory_id).resolve():
        raise BadInput(f"{path} is the memory itself. Import it into another, without --db-path.")
    rows = await anyio.to_thread.run_sync(
        read_calls, path, settings, store.services.now(), result.warnings
    )
    names, differing = [name for name in rows[0] if name != "id"], []
    async with (await store.database()).write() as tx:
        for row in rows:
            known = await tx.execute_fetchall(
                "SELECT signal FROM decisions WHERE ticker = :ticker AND agent = :agent "
                "AND decision_date = :decision_date AND twin = :twin",
                row,
            )
            if signal := next((signal for (signal,) in known), None):
                result.skipped += 1
                if signal != row["signal"]:
                    differing.append(f"{row['ticker']} {row['decision_date']}")
                continue
            cursor = await tx.execute(
                f"INSERT INTO decisions ({', '.join(names)}) VALUES (:{', :'.join(names)}) "
                "ON CONFLICT DO NOTHING",
                row,
            )
            result.imported += cursor.rowcount
            result.scored += cursor.rowcount and row["known_at"] is not None
    if differing:
        result.warnings.append(
            f"The first call of a day stands, and it has another rating for "
            f"{clip(', '.join(differing), 200)}. To keep this file's, import with --memory-id."
        )
    return result


def read_calls(
    path: Path, settings: Settings, now: dt.datetime, warnings: list[str]
) -> list[dict[str, Any]]:
    """Rows of our table, at least one. Blocks."""
    if is_database(path):
        rows = legacy.converted(_old_rows(path))
    else:
        data = content_of(path, settings.max_file_mb)
        decoding = next(iter(decodings(data, settings.file_encoding)), None)
        text = re.sub(r"\r\n?", "\n", decoding.text) if decoding else ""
        if decoding is None or not _TAG.search(text):
            kind = "damaged by a NUL byte" if _END.encode() in data and not text else kind_of(data)
            raise BadInput(
                f"{path.name} is {kind or 'not a memory'}. Give TradingAgents' "
                "trading_memory.md, or its memory.db."
            )
        warnings += decoding.warnings(path.name)
        # The log does not say when an entry was written, only that it was by then.
        saved = min(now, dt.datetime.fromtimestamp(path.stat().st_mtime, dt.UTC))
        entries = _entries(text, saved.isoformat(), warnings)
        # A day that was run twice is one call, as it is here.
        rows = [row | {"twin": 0} for row in legacy.converted(entries)]
    if not rows:
        raise BadInput(f"{path.name} holds no calls.")
    return rows


def _old_rows(path: Path) -> list[dict[str, Any]]:
    with untouched(path) as db:
        if legacy.is_old(db):
            return [dict(row) for row in db.execute("SELECT * FROM decisions ORDER BY id")]
        tables = tables_of(db)
    if "tallies" in tables:
        raise BadInput(f"{path.name} is a Tickerdesk memory already. Open it with --db-path.")
    raise BadInput(f"{path.name} is {kind_of_database(tables)}. Give TradingAgents' memory.db.")


def _entries(text: str, saved: str, warnings: list[str]) -> list[dict[str, Any]]:
    entries = []
    for block in text.split(_END):
        # A decision may quote an earlier entry's tag. Only one above "DECISION:" opens an entry.
        tags = [t for t in _TAG.finditer(block) if re.match(r"\s*DECISION:", block[t.end() :])]
        tags = tags or [*_TAG.finditer(block)][:1]
        for tag, end in zip(tags, [*(tag.start() for tag in tags[1:]), None], strict=False):
            fields = [part.strip() for part in tag[1].split("|")]
            if len(fields) < 4 or not all(fields[:3]):
                warnings.append(f"The entry {clip(tag[0])} is incomplete, and was left out.")
            else:
                entries.append(_entry(fields, block[tag.end() : end], saved) | {"id": len(entries)})
        if not tags and block.strip():
            warnings.append(f"{clip(block.strip())!r} has no line that names a call. Left out.")
    return entries


def _entry(fields: list[str], body: str, saved: str) -> dict[str, Any]:
    date, ticker, rating, *outcome = fields
    decision, _, reflection = body.strip().removeprefix("DECISION:").partition("\nREFLECTION:")
    earned, alpha = (_fraction(text) for text in (*outcome, "")[:2])
    days = (int(text[:-1]) for text in outcome if re.fullmatch(r"[0-9]{1,3}d", text))
    return {
        "agent": MANAGER,
        "ticker": ticker,
        "decision_date": date,
        "signal": rating,
        "thesis": decision.strip() or None,
        "lesson": reflection.strip() or None,
        "horizon_days": next(days, LOG_HORIZON),
        "created_at": saved,
        "forward_return": earned,
        "benchmark_return": None if earned is None or alpha is None else round(earned - alpha, 8),
        "resolved_at": None if earned is None else saved,
    }


def _fraction(text: str) -> float | None:
    return round(float(text[:-1]) / 100, 8) if _PERCENT.fullmatch(text) else None
