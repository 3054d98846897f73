"""Parsed files, kept in memory until they change."""

from collections.abc import Callable, Hashable, Sequence
from pathlib import Path
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import anyio
import anyio.to_thread
from cachetools import LRUCache

from ...core.storage.files import file_stamp

T = TypeVar("T")
# Nine years of prices take about 1 MB. A screen of more tickers than this keeps its own facts.
MAX_ENTRIES = 256


class FileCache:
    def __init__(self) -> None:
        self._entries = LRUCache[Hashable, tuple[object, Any]](MAX_ENTRIES)
        # One for each key, so that a large file holds up only those who ask for it.
        self._loading: WeakValueDictionary[Hashable, anyio.Lock] = WeakValueDictionary()

    async def get(self, key: Hashable, watched: Sequence[Path], load: Callable[[], T]) -> T:
        """`load()`, run in a thread, and again only when a `watched` file or folder has changed."""
        stamp = [file_stamp(path) for path in watched]
        if (entry := self._entries.get(key)) and entry[0] == stamp:
            return entry[1]
        async with self._loading.setdefault(key, anyio.Lock(fast_acquire=True)):
            entry = self._entries.get(key)
            if entry is None or entry[0] != stamp:
                entry = self._entries[key] = (stamp, await anyio.to_thread.run_sync(load))
            return entry[1]
