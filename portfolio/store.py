"""Depots and watchlists on disk. A depot is a list of changes, each with its ledger entries."""

import datetime as dt
import json
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from contextlib import asynccontextmanager
from dataclasses import astuple, dataclass, field
from decimal import Decimal
from typing import Any, Literal

from pydantic import TypeAdapter, ValidationError

from ..core.errors import BadInput, NotFound, clip, explain, nearest
from ..core.services import Service, Services
from ..core.settings.fields import Name
from ..core.storage.database import Connection, Database, Row
from .ledger import Ledger, LedgerEntry
from .money import ExchangeRate

DEFAULT = "default"
ChangeKind = Literal["opening", "statement", "rebalance"]

_MIGRATIONS = [
    (
        """CREATE TABLE depots (
            id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE COLLATE NOCASE,
            currency TEXT NOT NULL)""",
        # `day` and `known_at` are when a change counts from; `written_at` is when it was made.
        """CREATE TABLE changes (
            id INTEGER PRIMARY KEY, depot INTEGER NOT NULL REFERENCES depots, kind TEXT NOT NULL,
            day TEXT NOT NULL, known_at TEXT NOT NULL, written_at TEXT NOT NULL,
            key TEXT, report TEXT)""",
        "CREATE INDEX changes_by_depot ON changes (depot)",
        # Amounts are text: SQLite has no exact decimal type.
        """CREATE TABLE entries (
            id INTEGER PRIMARY KEY, change INTEGER NOT NULL REFERENCES changes,
            kind TEXT NOT NULL, date TEXT NOT NULL, ticker TEXT, shares TEXT NOT NULL,
            cash TEXT NOT NULL, price TEXT, fee TEXT NOT NULL, slippage TEXT NOT NULL,
            cost TEXT)""",
        "CREATE INDEX entries_by_change ON entries (change)",
        *(
            f"""CREATE TRIGGER no_{verb}_of_{table} BEFORE {verb} ON {table}
                BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END"""
            for table in ("changes", "entries")
            for verb in ("update", "delete")
        ),
        "CREATE TABLE watchlists (name TEXT PRIMARY KEY COLLATE NOCASE, tickers TEXT NOT NULL)",
    ),
    tuple(
        f"ALTER TABLE entries ADD COLUMN {column} TEXT"
        for column in ("rate_currency", "rate", "local_cost")
    ),
]
_Read = Callable[[str, Sequence[Any]], Awaitable[Iterable[Row]]]


@dataclass(frozen=True)
class Change:
    kind: ChangeKind
    day: dt.date
    known_at: dt.datetime
    # Identifies a rebalance, so that repeating it trades nothing.
    key: str | None = None
    entries: Sequence[LedgerEntry] = ()


@dataclass(frozen=True)
class Depot:
    name: str
    currency: str
    changes: list[Change] = field(default_factory=list)

    def check_currency(self, currency: str) -> None:
        if self.currency != currency:
            raise BadInput(
                f"Depot {self.name} is kept in {self.currency}, not {currency}. "
                f"Give another depot_id for {currency}."
            )

    def changes_until(self, until: dt.date | dt.datetime | None) -> list[Change]:
        """Up to an instant, or the end of a day. The only place that filters changes by time."""
        if isinstance(until, dt.datetime):
            return [change for change in self.changes if change.known_at <= until]
        return [change for change in self.changes if until is None or change.day <= until]

    def ledger(self, until: dt.date | dt.datetime | None = None) -> Ledger:
        changes = self.changes_until(until)
        return Ledger(self.currency, (entry for change in changes for entry in change.entries))

    def opened_ledger(self, day: dt.date | None) -> Ledger:
        """Raises for a day before the depot's first."""
        ledger = self.ledger(day)
        if not ledger.entries:
            raise BadInput(
                f"Depot {self.name} starts on {self.changes[0].day}. Give a later date, or set "
                "the holdings of a new depot with the earlier date."
            )
        return ledger


class DepotStore(Service):
    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._db = Database(self.settings.home / "portfolio.db", _MIGRATIONS)

    async def names(self) -> list[str]:
        return [row[0] for row in await self._read("SELECT name FROM depots ORDER BY name")]

    async def choose(self, depot_id: str | None) -> str:
        """The one asked for, else the setting, else `default`, else the only one there is."""
        asked = self.settings.depot_id if depot_id is None else depot_id
        return choose_name(asked, await self.names(), "depot")

    async def find(self, name: str) -> Depot | None:
        return await _load(self._read, name)

    async def load(self, depot_id: str | None) -> Depot:
        name = await self.choose(depot_id)
        if depot := await self.find(name):
            return depot
        raise NotFound(
            f"There is no depot {name}.{suggest_name(name, await self.names())}",
            tool_hint="Open one with portfolio_set, or `tickerdesk portfolio set`.",
        )

    async def revision(self, depot_id: str | None, instant: dt.datetime) -> str | None:
        """Differs once the user states other holdings, so that an earlier run is not reused.

        A rebalance leaves it alone: it follows from runs, and must not make a batch repeat them.
        """
        try:
            depot = await self.load(depot_id)
        except BadInput:
            return None
        known = [c for c in depot.changes if c.kind != "rebalance" and c.known_at <= instant]
        return f"{depot.name}:{len(known)}" if known else None

    async def report_of(self, name: str, key: str) -> dict[str, Any]:
        """The report of the latest rebalance with this key, which must exist."""
        [row] = await self._read(
            "SELECT report FROM changes JOIN depots ON depots.id = depot "
            "WHERE name = ? AND key = ? ORDER BY changes.id DESC LIMIT 1",
            (name, key),
        )
        return json.loads(row[0])

    @asynccontextmanager
    async def editing(self, name: str, currency: str) -> AsyncIterator["Editor"]:
        """The depot under the write lock. A new one gets `currency`. An error stores nothing."""
        async with self._db.write() as tx:
            await tx.execute("INSERT OR IGNORE INTO depots VALUES (NULL, ?, ?)", (name, currency))
            depot = await _load(tx.execute_fetchall, name)
            assert depot is not None
            depot.check_currency(currency)
            yield Editor(depot, tx, self.services.now())

    async def rename(self, old: str, new: str) -> None:
        depot, new = await self.load(old), checked_name(new, "depot")
        async with self._db.write() as tx:
            renamed = "UPDATE OR IGNORE depots SET name = ? WHERE name = ?"
            if not (await tx.execute(renamed, (new, depot.name))).rowcount:
                raise BadInput(f"There is a depot {new} already. Choose another name.")

    async def watchlists(self) -> dict[str, list[str]]:
        rows = await self._read("SELECT name, tickers FROM watchlists ORDER BY name")
        return {name: json.loads(tickers) for name, tickers in rows}

    async def edit_watchlist(self, name: str, edit: Callable[[list[str]], list[str]]) -> list[str]:
        """An emptied list is removed."""
        async with self._db.write() as tx:
            removed = "DELETE FROM watchlists WHERE name = ? RETURNING tickers"
            rows = list(await tx.execute_fetchall(removed, (name,)))
            if tickers := edit(json.loads(rows[0][0]) if rows else []):
                saved = (name, json.dumps(tickers))
                await tx.execute("INSERT INTO watchlists VALUES (?, ?)", saved)
        return tickers

    async def aclose(self) -> None:
        await self._db.aclose()

    async def _read(self, sql: str, parameters: Sequence[Any] = ()) -> list[Row]:
        """Creates no database: every run looks for a depot, and many users have none."""
        return await self._db.read(sql, parameters) if self._db.path.exists() else []


@dataclass(frozen=True)
class Editor:
    depot: Depot
    _tx: Connection
    _now: dt.datetime

    async def append(self, change: Change, report: dict[str, Any] | None = None) -> None:
        """Changes stay in order of time, so that the depot on any date is a prefix of them."""
        known_at = max([change.known_at, *(last.known_at for last in self.depot.changes[-1:])])
        day = max([change.day, *(last.day for last in self.depot.changes[-1:])])
        stamps = (day.isoformat(), known_at.isoformat(), self._now.isoformat())
        cursor = await self._tx.execute(
            "INSERT INTO changes SELECT NULL, id, ?, ?, ?, ?, ?, ? FROM depots WHERE name = ?",
            (change.kind, *stamps, change.key, report and json.dumps(report), self.depot.name),
        )
        await self._tx.executemany(
            "INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [(cursor.lastrowid, *_cells(entry)) for entry in change.entries],
        )


def checked_name(name: str, what: str) -> str:
    try:
        return TypeAdapter(Name).validate_python(name.strip())
    except ValidationError as error:
        raise BadInput(f"{clip(name)!r} cannot name a {what}: {explain(error)}.") from None


def choose_name(asked: str | None, known: Sequence[str], what: str) -> str:
    """In its stored spelling, since case does not tell names apart. It may not exist yet."""
    spelled = {name.lower(): name for name in known}
    if asked is not None:
        name = checked_name(asked, what)
        return spelled.get(name.lower(), name)
    if DEFAULT in spelled or not known:
        return spelled.get(DEFAULT, DEFAULT)
    if len(known) > 1:
        listed = clip(", ".join(known), 300)
        raise BadInput(f"There are several {what}s, and none is named default: {listed}. Name one.")
    return known[0]


def suggest_name(name: str, known: Sequence[str]) -> str:
    listed = f" There are: {clip(', '.join(known), 300)}." if known else ""
    return nearest(name, known) or listed


async def _load(read: _Read, name: str) -> Depot | None:
    # One statement, so that a reader never sees a change without its entries.
    query = """
        SELECT name, currency, changes.id AS change_id, changes.kind AS change_kind, day,
            known_at, key, entries.*
        FROM depots LEFT JOIN changes ON depot = depots.id
            LEFT JOIN entries ON change = changes.id
        WHERE name = ? ORDER BY changes.id, entries.id"""
    rows = list(await read(query, (name,)))
    if not rows:
        return None
    depot = Depot(rows[0]["name"], rows[0]["currency"])
    entries: dict[int, list[LedgerEntry]] = {}
    for row in rows:
        if row["change_id"] is not None and row["change_id"] not in entries:
            day, known_at = dt.date.fromisoformat(row["day"]), row["known_at"]
            own = entries[row["change_id"]] = []
            instant = dt.datetime.fromisoformat(known_at)
            depot.changes.append(Change(row["change_kind"], day, instant, row["key"], own))
        if row["kind"] is not None:
            entries[row["change_id"]].append(_entry(row))
    return depot


def _cells(entry: LedgerEntry) -> list[str | None]:
    *plain, rate, local_cost = astuple(entry)
    cells = (*plain, *(rate or (None, None)), local_cost)
    return [None if cell is None else str(cell) for cell in cells]


def _entry(row: Row) -> LedgerEntry:
    columns = ("shares", "cash", "price", "fee", "slippage", "cost", "local_cost")
    amounts = {column: Decimal(row[column]) for column in columns if row[column] is not None}
    rate = ExchangeRate(row["rate_currency"], Decimal(row["rate"])) if row["rate"] else None
    date = dt.date.fromisoformat(row["date"])
    return LedgerEntry(row["kind"], date, row["ticker"], rate=rate, **amounts)
