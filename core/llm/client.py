"""Asking a model for a typed answer. The SDKs load on the first question."""

from collections import defaultdict
from contextlib import nullcontext
from typing import TYPE_CHECKING

import anyio

from ..discovery import preload
from ..services import Service, Services
from .providers import Endpoint
from .question import Question, T
from .usage import Meter

if TYPE_CHECKING:
    from .connection import Connection


class ModelClient(Service):
    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._slots = anyio.Semaphore(self.settings.llm_concurrency)
        # By address. Questions wait here, where no time-out runs, and not in a laptop's queue.
        self._turns: dict[str, anyio.Lock] = defaultdict(anyio.Lock)
        self._connections: dict[Endpoint, Connection] = {}

    async def ask(self, endpoint: Endpoint, question: Question[T], meter: Meter) -> T:
        """The model's checked answer. What it spent is on `meter`, also after a failure."""
        connection = await self._connect(endpoint)
        from .dialogue import Dialogue

        limits = await connection.limits()
        turn = self._turns[endpoint.url] if limits.one_at_a_time else nullcontext()
        async with turn, self._slots:
            return await Dialogue(connection, limits, self.settings, question, meter).answer()

    async def room(self, endpoint: Endpoint, question: Question[T]) -> int | None:
        """How many estimated tokens of prompt fit beside the instructions and the reply.

        None when the model's context size is unknown.
        """
        limits = await (await self._connect(endpoint)).limits()
        from .dialogue import overhead

        room = limits.room()
        return None if room is None else room - overhead(question, limits)

    async def prepare(self, endpoint: Endpoint) -> None:
        """Load all that the first question would, and send nothing."""
        await (await self._connect(endpoint)).prepare()

    async def check_local(self, endpoint: Endpoint) -> None:
        """Raise now if Ollama is not running, rather than once for every ticker."""
        if endpoint.provider == "ollama":
            await (await self._connect(endpoint)).ping()

    async def aclose(self) -> None:
        while self._connections:
            await self._connections.popitem()[1].aclose()

    async def _connect(self, endpoint: Endpoint) -> "Connection":
        if endpoint not in self._connections:
            await preload(".dialogue", __package__)
            from .connection import Connection

            if endpoint not in self._connections:
                self._connections[endpoint] = Connection(endpoint, self.settings)
        return self._connections[endpoint]
