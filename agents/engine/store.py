"""Runs on disk, shared by every process on one home."""

import datetime as dt
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass

from cachetools import LRUCache

from ...core.errors import NotFound, clip
from ...core.services import Service, Services
from ...core.storage import leases
from ...core.storage.database import Connection, Database, Row
from ..record.run import Run, Status
from ..stages.portfolio_manager import PORTFOLIO_MANAGER
from . import pipeline

_MIGRATIONS = [
    (
        """CREATE TABLE runs (
            id TEXT PRIMARY KEY, fingerprint TEXT NOT NULL, ticker TEXT NOT NULL,
            date TEXT NOT NULL, driver TEXT NOT NULL, created_at TEXT NOT NULL,
            status TEXT NOT NULL, rating TEXT, record TEXT NOT NULL)""",
        "CREATE INDEX runs_by_fingerprint ON runs (fingerprint)",
        "CREATE INDEX runs_by_ticker ON runs (ticker, date)",
        leases.SCHEMA,
    )
]


@dataclass(frozen=True)
class RunListing:
    run_id: str
    ticker: str
    date: str
    driver: str
    created_at: str
    status: Status
    rating: str | None


class RunStore(Service):
    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._db = Database(self.settings.home / "runs.db", _MIGRATIONS)
        # By their records. Each version of a run is read several times, soon after it is written.
        self._parsed = LRUCache[str, Run](4)

    async def add(
        self,
        run: Run,
        fingerprint: str,
        stands_in: Callable[[Run], bool] = lambda _: False,
        admit: Callable[[Run], object] = lambda _: None,
    ) -> Run:
        """Store `run`, unless the newest run with its fingerprint `stands_in`. Returns which.

        `admit` is called with that run first, and may raise to leave the store unchanged.
        """
        async with self._db.write() as tx:
            newest = "SELECT record FROM runs WHERE fingerprint = ? ORDER BY rowid DESC LIMIT 1"
            for row in await tx.execute_fetchall(newest, (fingerprint,)):
                if stands_in(earlier := Run.model_validate_json(row["record"])):
                    admit(earlier)
                    return earlier
            admit(run)
            created_at = run.created_at.astimezone(dt.UTC).isoformat(timespec="seconds")
            await tx.execute(
                "INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (
                    run.run_id,
                    fingerprint,
                    run.ticker,
                    str(run.date),
                    run.driver,
                    created_at,
                    *_state(run),
                ),
            )
        return run

    async def load(self, run_id: str) -> Run:
        return self._parse(
            await self._db.read("SELECT record FROM runs WHERE id = ?", (run_id,)), run_id
        )

    @asynccontextmanager
    async def editing(self, run_id: str, lease: leases.Lease | None = None) -> AsyncIterator[Run]:
        """The run, to change in one transaction. A `lease` must still be held, and ends."""
        async with self._db.write() as tx:
            if lease is not None:
                await lease.redeem(tx)
            rows = await tx.execute_fetchall("SELECT record FROM runs WHERE id = ?", (run_id,))
            run = self._parse(list(rows), run_id)
            yield run
            record = await _save(tx, run)
            self._parsed[record] = run.working_copy()

    def leased(self, run_id: str, work: str) -> AbstractAsyncContextManager[leases.Lease | None]:
        return leases.leased(self._db, f"{run_id}/{work}", self.settings.lease_seconds)

    async def listing(
        self,
        ticker: str | None = None,
        status: Status | None = None,
        limit: int = 50,
        offset: int = 0,
    ) -> tuple[list[RunListing], int]:
        """The newest runs that match, and how many match in all."""
        where = "FROM runs WHERE ticker = coalesce(?, ticker) AND status = coalesce(?, status)"
        rows = await self._db.read(
            f"SELECT id, ticker, date, driver, created_at, status, rating {where} "
            "ORDER BY rowid DESC LIMIT ? OFFSET ?",
            (ticker, status, limit, offset),
        )
        [(total,)] = await self._db.read(f"SELECT count(*) {where}", (ticker, status))
        return [RunListing(*row) for row in rows], total

    async def aclose(self) -> None:
        await self._db.aclose()

    def _parse(self, rows: list[Row], run_id: str) -> Run:
        if not rows:
            raise NotFound(
                f"No run {clip(run_id)!r}.",
                tool_hint="Find it with list_runs, or call analyze_stock.",
            )
        if (record := rows[0]["record"]) not in self._parsed:
            self._parsed[record] = Run.model_validate_json(record)
        return self._parsed[record].working_copy()


async def _save(tx: Connection, run: Run) -> str:
    """Returns the record that it stored."""
    if run.status in ("running", "waiting"):
        drivers = {pipeline.driver_of(run, step) for step in pipeline.ready(run)}
        run.status = "waiting" if drivers == {"client"} else "running"
    if run.status == "cancelled":
        await leases.revoke(tx, f"{run.run_id}/")
    status, rating, record = _state(run)
    await tx.execute(
        "UPDATE runs SET status = ?, rating = ?, record = ? WHERE id = ?",
        (status, rating, record, run.run_id),
    )
    return record


def _state(run: Run) -> tuple[str, str | None, str]:
    verdict = PORTFOLIO_MANAGER.latest(run) if run.status == "done" else None
    return run.status, verdict and verdict.rating, run.model_dump_json()
