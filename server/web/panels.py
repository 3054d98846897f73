"""Panels that go on loading after their page is sent, and are kept for the next request."""

import asyncio
import time
from collections.abc import Hashable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeVar

from ...core.background import BackgroundTasks
from ...core.pages.panel import Panel, Query, load_panel
from ...core.services import Service, Services
from ...memory.files import path_of

T = TypeVar("T")
# Which kept results are loaded again. A page that renews itself asks for "nothing": it would never
# be whole if each renewal began its slow panels anew.
Retry = Literal["nothing", "failures", "all"]

# How long a result is shown again, unless the depots or the calls change first.
KEPT_SECONDS = 30
_MOST_KEPT = 200
# Reading thousands of tickers from a vendor takes minutes, and a page never waits for it.
_MOST_SECONDS = 600
_MOST_LOADING = 50


@dataclass
class _Kept:
    panel: Panel[Any]
    # The state of the calls when its loading began.
    calls: Hashable
    expires: float
    # Until then it is not retried, or a slow result would never be seen.
    was_shown: bool = False

    def serves(self, retry: Retry) -> bool:
        is_retried = retry == "all" or (retry == "failures" and self.panel.problem is not None)
        return time.monotonic() < self.expires and not (self.was_shown and is_retried)

    def show(self) -> Panel[Any]:
        self.was_shown = True
        return self.panel


class Panels(Service):
    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._tasks: BackgroundTasks[Hashable, _Kept] = BackgroundTasks()
        # Oldest first.
        self._kept: dict[Hashable, _Kept] = {}

    async def get(
        self,
        query: Query[T],
        arguments: tuple[Hashable, ...],
        seconds: float,
        retry: Retry = "nothing",
    ) -> Panel[T]:
        """After `seconds` the panel is `loading`, and the work goes on for the next request."""
        deadline = time.monotonic() + seconds
        key = (query, arguments, _state(self.settings.home / "portfolio.db"))
        calls = _state(path_of(self.settings, self.settings.memory_id))
        # A batch stores a call every moment, so a new call starts no second load beside the first.
        if earlier := self._tasks.by_key.get(key):
            await asyncio.wait([earlier], timeout=seconds)
            if not earlier.done():
                return Panel(loading=True)
        kept = self._kept.get(key)
        if kept and kept.calls == calls and kept.serves(retry):
            return kept.show()
        if key not in self._tasks.by_key and len(self._tasks.by_key) >= _MOST_LOADING:
            return Panel(loading=True)
        task = self._tasks.start(key, lambda: self._load(key, calls, query, arguments))
        await asyncio.wait([task], timeout=deadline - time.monotonic())
        return task.result().show() if task.done() else Panel(loading=True)

    async def stop(self) -> None:
        await self._tasks.stop()

    async def _load(
        self, key: Hashable, calls: Hashable, query: Query[T], arguments: tuple[Hashable, ...]
    ) -> _Kept:
        panel = await load_panel(self.services, query, *arguments, seconds=_MOST_SECONDS)
        now = time.monotonic()
        fresh = [(other, kept) for other, kept in self._kept.items() if now < kept.expires]
        self._kept = dict([*fresh[-_MOST_KEPT:], (key, _Kept(panel, calls, now + KEPT_SECONDS))])
        return self._kept[key]


def _state(database: Path) -> Hashable:
    """Changes when any process writes to it."""
    return _file_state(database), _file_state(Path(f"{database}-wal"))


def _file_state(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    # A reader creates an empty log.
    return (status.st_mtime_ns, status.st_size) if status.st_size else None
