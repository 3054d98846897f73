"""Parsed files, kept in memory until they change."""

from collections.abc import Callable, Hashable, Sequence
from pathlib import Path
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import anyio
import anyio.to_thread

T = TypeVar("T")
# Nine years of prices take about 1 MB. A screen of more tickers than this keeps its own facts.
MAX_ENTRIES = 256


class FileCache:
    def __init__(self) -> None:
        self._entries: dict[Hashable, tuple[object, Any]] = {}
        # One for each key, so that a large file holds up only those who ask for it.
        self._loading: WeakValueDictionary[Hashable, anyio.Lock] = WeakValueDictionary()

    async def get(self, key: Hashable, watched: Sequence[Path], load: Callable[[], T]) -> T:
        """`load()`, run in a thread, and again only when a `watched` file or folder has changed."""
        stamp = [_stamp(path) for path in watched]
        if (entry := self._entries.get(key)) and entry[0] == stamp:
            self._entries[key] = self._entries.pop(key)
            return entry[1]
        lock = self._loading.setdefault(key, anyio.Lock(fast_acquire=True))
        async with lock:
            entry = self._entries.pop(key, None)
            if entry is None or entry[0] != stamp:
                entry = (stamp, await anyio.to_thread.run_sync(load))
            self._entries[key] = entry
            if len(self._entries) > MAX_ENTRIES:
                del self._entries[next(iter(self._entries))]
            return entry[1]


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
