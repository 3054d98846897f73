"""The cache of vendors' replies. While a vendor is down, an expired copy is used."""

import datetime as dt
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Generic, TypeVar

import anyio
import anyio.to_thread
from cachetools import LRUCache

from ...core.errors import DeskError
from ..errors import MALFORMED, BadReply, Offline, Throttled
from ..records import Records
from .disk import DiskCache
from .gate import Gate

T = TypeVar("T")
R = TypeVar("R")
MAX_IN_MEMORY = 200
# Callers that waited on a download share its failure, rather than each trying again.
FAILURE_KEPT_FOR = dt.timedelta(seconds=30)


@dataclass(frozen=True)
class Request(Generic[T]):
    gate: Gate
    # Names the request in the cache and in warnings: "prices of AAPL".
    what: str
    fetch: Callable[[], Awaitable[str]]
    # Runs in a thread. A reply that it refuses is never cached.
    parse: Callable[[str], T]
    max_age: dt.timedelta
    # A copy from before this is out of date however young: a session has closed since.
    not_before: dt.datetime | None = None


@dataclass(frozen=True)
class Download(Generic[T]):
    value: T
    vendor: str
    fetched_at: dt.datetime
    warnings: Sequence[str] = ()

    def records(self, items: Sequence[R], caveat: str | None = None) -> Records[R]:
        return Records(self.vendor, items, self.warnings, self.fetched_at, caveat)


@dataclass
class _Entry:
    lock: anyio.Lock = field(default_factory=anyio.Lock)
    copy: Download[Any] | None = None
    failure: tuple[dt.datetime, DeskError] | None = None


class Downloads:
    def __init__(self, folder: Path | None, now: Callable[[], dt.datetime]) -> None:
        """With no `folder`, replies are kept in memory only."""
        self.now = now
        self._disk = DiskCache(folder) if folder else None
        self._entries = LRUCache[str, _Entry](MAX_IN_MEMORY)

    async def get(self, request: Request[T]) -> Download[T]:
        key = f"{request.gate.vendor}: {request.what}"
        entry = self._entries.setdefault(key, _Entry())
        async with entry.lock:
            if entry.copy and self._is_fresh(entry.copy.fetched_at, request):
                return entry.copy
            if entry.failure is None or self.now() >= entry.failure[0]:
                try:
                    return await self._renew(key, entry, request)
                except DeskError as error:
                    entry.failure = self.now() + FAILURE_KEPT_FOR, error
            error = entry.failure[1]
            if entry.copy is None or not isinstance(error, Throttled | Offline):
                raise type(error)(str(error))
            return replace(entry.copy, warnings=[self._age_warning(entry.copy, request, error)])

    async def _renew(self, key: str, entry: _Entry, request: Request[T]) -> Download[T]:
        # Another process may have downloaded it meanwhile.
        entry.copy = await anyio.to_thread.run_sync(self._newer_from_disk, key, request, entry.copy)
        if entry.copy and self._is_fresh(entry.copy.fetched_at, request):
            return entry.copy
        # Taken before the request, so that the reply is at least as recent as its stamp.
        fetched_at = self.now()
        body = await request.gate.send(request.fetch)
        entry.copy = copy = await anyio.to_thread.run_sync(_parsed, request, fetched_at, body)
        if self._disk:
            await anyio.to_thread.run_sync(self._disk.write, key, fetched_at, body)
        return copy

    def _newer_from_disk(
        self, key: str, request: Request[T], held: Download[T] | None
    ) -> Download[T] | None:
        stored = self._disk.read(key) if self._disk else None
        if stored is None or (held and held.fetched_at >= stored[0]):
            return held
        try:
            return _parsed(request, *stored)
        except DeskError:
            return held

    def _is_fresh(self, fetched_at: dt.datetime, request: Request[Any]) -> bool:
        young = dt.timedelta(0) <= self.now() - fetched_at < request.max_age
        return young and (request.not_before is None or fetched_at >= request.not_before)

    def _age_warning(self, copy: Download[Any], request: Request[Any], error: DeskError) -> str:
        minutes = (self.now() - copy.fetched_at) // dt.timedelta(minutes=1)
        age = f"{minutes} minutes" if minutes < 120 else f"{minutes // 60} hours"
        if minutes >= 2 * 1440:
            age = f"{minutes // 1440} days"
        return f"Using the cached {request.what}, {age} old. {error}"


def _parsed(request: Request[T], fetched_at: dt.datetime, body: str) -> Download[T]:
    vendor = request.gate.vendor
    try:
        return Download(request.parse(body), vendor, fetched_at)
    except DeskError:
        raise
    except MALFORMED as error:
        raise BadReply(
            f"{vendor} sent {request.what} in a form that cannot be read. Try again later; if it "
            "lasts, update Tickerdesk or choose another vendor in data_vendors."
        ) from error
