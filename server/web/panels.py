"""Panels that go on loading after their page is sent, and are kept for the next request."""

import asyncio
import time
from collections.abc import Hashable
from pathlib import Path
from typing import Any, TypeVar

from ...core.background import BackgroundTasks
from ...core.pages.panel import Panel, Query, load_panel
from ...core.services import Service, Services
from ...memory.files import path_of

T = TypeVar("T")

# How long a result is shown again, unless the depots or the calls change first.
KEPT_SECONDS = 30
_MOST_KEPT = 200
# Reading thousands of tickers from a vendor takes minutes, and a page never waits for it.
_MOST_SECONDS = 600
_MOST_LOADING = 50


class Panels(Service):
    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._tasks: BackgroundTasks[Hashable, Panel[Any]] = BackgroundTasks()
        # Oldest first, each with the time at which it expires.
        self._kept: dict[Hashable, tuple[float, Panel[Any]]] = {}

    async def get(
        self, query: Query[T], arguments: tuple[Hashable, ...], seconds: float
    ) -> Panel[T]:
        """After `seconds` the panel is `loading`, and the work goes on for the next request."""
        key = (query, arguments, self._stamp())
        if (kept := self._kept.get(key)) and time.monotonic() < kept[0]:
            return kept[1]
        if key not in self._tasks.by_key and len(self._tasks.by_key) >= _MOST_LOADING:
            return Panel(loading=True)
        task = self._tasks.start(key, lambda: self._load(key, query, arguments))
        await asyncio.wait([task], timeout=seconds)
        return task.result() if task.done() else Panel(loading=True)

    async def stop(self) -> None:
        await self._tasks.stop()

    async def _load(
        self, key: Hashable, query: Query[T], arguments: tuple[Hashable, ...]
    ) -> Panel[T]:
        panel = await load_panel(self.services, query, *arguments, seconds=_MOST_SECONDS)
        now = time.monotonic()
        fresh = [(other, kept) for other, kept in self._kept.items() if now < kept[0]]
        self._kept = dict([*fresh[-_MOST_KEPT:], (key, (now + KEPT_SECONDS, panel))])
        return panel

    def _stamp(self) -> Hashable:
        """Changes when any process writes a depot, a watchlist or a call."""
        files = self.settings.home / "portfolio.db", path_of(self.settings, self.settings.memory_id)
        return tuple(_state(Path(f"{file}{end}")) for file in files for end in ("", "-wal"))


def _state(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    # A reader creates an empty log.
    return (status.st_mtime_ns, status.st_size) if status.st_size else None
