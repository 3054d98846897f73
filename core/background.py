"""Work that outlives the call which started it, and the cap on how much of it may be queued."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable, Iterator
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

from .errors import DeskError
from .services import Service, Services

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")


class BackgroundTasks(Generic[K, T]):
    """At most one running task for each key. Its owner calls `stop` before it closes."""

    def __init__(self, keep_finished: int = 0) -> None:
        """The newest `keep_finished` tasks stay, so that asking again gets the same result."""
        self.by_key: dict[K, asyncio.Task[T]] = {}
        self._keep_finished = keep_finished

    def start(self, key: K, work: Callable[[], Coroutine[Any, Any, T]]) -> asyncio.Task[T]:
        """The task for `key`. `work` is called only if there is none."""
        task = self.by_key.get(key)
        if task is None or (task.done() and not self._keep_finished):
            task = self.by_key[key] = asyncio.create_task(work())
            task.add_done_callback(self._drop_finished)
        return task

    async def settle(self) -> None:
        """Wait for all tasks, and for those that they start."""
        while running := [task for task in self.by_key.values() if not task.done()]:
            await asyncio.wait(running)

    async def stop(self) -> None:
        tasks = list(self.by_key.values())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _drop_finished(self, _: asyncio.Task[T]) -> None:
        finished = [key for key, task in self.by_key.items() if task.done()]
        for key in finished[: max(0, len(finished) - self._keep_finished)]:
            del self.by_key[key]


class QueueFull(DeskError):
    """Nothing was started or stored, and the same call can be made later."""


class Workload(Service):
    """The runs and jobs on which this process is working, by id."""

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._tasks: dict[asyncio.Task[Any], str] = {}
        self._admitted: list[str] = []

    @contextmanager
    def admit(self, work_id: str) -> Iterator[None]:
        """Hold a place for the block, in which the caller starts the work. Raises QueueFull."""
        limit = self.settings.max_queued_work
        in_hand = {*self._admitted, *self._tasks.values()}
        if work_id not in in_hand and len(in_hand) >= limit:
            raise QueueFull(
                f"The server has {limit} runs and jobs in hand, which is its limit, so nothing "
                "was started. TRADINGAGENTS_MAX_QUEUED_WORK sets the limit.",
                tool_hint="Wait for one with get_run or get_job, or end one with cancel_run.",
            )
        self._admitted.append(work_id)
        try:
            yield
        finally:
            self._admitted.remove(work_id)

    def count(self, work_id: str, task: asyncio.Task[Any]) -> None:
        """Count the work until `task` ends. Work that was accepted earlier is never refused."""
        if task not in self._tasks:
            self._tasks[task] = work_id
            task.add_done_callback(self._tasks.pop)
