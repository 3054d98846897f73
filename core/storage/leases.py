"""Expiring claims on background work, so that two processes never both pay for it."""

import asyncio
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

import anyio

from ..cancellation import finish
from ..errors import StorageError
from .database import Connection, Database

SCHEMA = "CREATE TABLE leases (work TEXT PRIMARY KEY, owner TEXT NOT NULL, expires REAL NOT NULL)"
RETRY_SECONDS = 0.25
# Seconds since 1970, read once the statement has the lock, for which it may have waited long.
_NOW = "(julianday('now') - 2440587.5) * 86400"
_CLAIM = (
    f"INSERT INTO leases VALUES (?, ?, {_NOW} + ?) ON CONFLICT (work) DO UPDATE "
    f"SET owner = excluded.owner, expires = excluded.expires WHERE expires < {_NOW} RETURNING 1"
)
_RENEW = f"UPDATE leases SET expires = {_NOW} + ? WHERE work = ? AND owner = ? RETURNING 1"
_RELEASE = "DELETE FROM leases WHERE work = ? AND owner = ? RETURNING 1"


class LeaseLost(Exception):
    """The work was cancelled or taken over, so its result must be dropped."""


@dataclass(frozen=True)
class Lease:
    work: str
    owner: str

    async def redeem(self, tx: Connection) -> None:
        """Call inside the transaction that commits the work. That ends the lease too."""
        if not await tx.execute_fetchall(_RELEASE, (self.work, self.owner)):
            raise LeaseLost


async def revoke(tx: Connection, prefix: str) -> None:
    """Take away every lease on work whose name starts with `prefix`."""
    await tx.execute("DELETE FROM leases WHERE substr(work, 1, ?) = ?", (len(prefix), prefix))


@asynccontextmanager
async def leased(db: Database, work: str, seconds: float) -> AsyncIterator[Lease | None]:
    """Hold `work` for the block, or yield None when another holder has it.

    The lease is renewed while the block runs. Losing it ends the block early and quietly.
    """
    lease = Lease(work, uuid.uuid4().hex)
    try:
        claimed = await _claim(db, lease, seconds)
    except asyncio.CancelledError:
        # The claim may have been committed just before.
        await finish(_release(db, lease))
        raise
    if not claimed:
        yield None
        return
    with anyio.CancelScope() as scope, suppress(LeaseLost):
        renewal = asyncio.create_task(_renew(db, lease, seconds, scope))
        try:
            yield lease
        finally:
            renewal.cancel()
            await finish(_release(db, lease))


async def _release(db: Database, lease: Lease) -> None:
    with suppress(StorageError):
        await db.commit(_RELEASE, (lease.work, lease.owner))


async def _claim(db: Database, lease: Lease, seconds: float) -> bool:
    return bool(await db.commit(_CLAIM, (lease.work, lease.owner, seconds)))


async def _renew(db: Database, lease: Lease, seconds: float, scope: anyio.CancelScope) -> None:
    while True:
        await anyio.sleep(seconds / 4)
        # A missed renewal is safe: `redeem` has the last word.
        with suppress(StorageError):
            if not await db.commit(_RENEW, (seconds, lease.work, lease.owner)):
                scope.cancel()
                return
