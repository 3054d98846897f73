"""Where runs keep their decisions: in this home, or on the server that the settings name."""

import datetime as dt
from collections.abc import Mapping, Sequence
from typing import Protocol

from ..core.discovery import preload
from ..core.services import Services
from ..core.settings import Settings
from .decisions import DecisionStore
from .files import unknown_memory
from .records import MANAGER, NewCall, StoredCall, agent_name
from .scoring import Scorer


class CallStore(Protocol):
    """`DecisionStore` documents these."""

    async def add(self, calls: Sequence[NewCall]) -> list[bool]: ...

    async def history(
        self, ticker: str, as_of: dt.datetime | None, limits: Mapping[str, int]
    ) -> list[StoredCall]: ...

    async def precedents(
        self,
        ticker: str,
        as_of: dt.datetime | None,
        limits: Mapping[str, int],
        situation: str | None,
        alike: Mapping[str, int],
    ) -> list[StoredCall]: ...


def call_store_of(services: Services, memory_id: str | None) -> CallStore:
    if services.settings.memory_mcp_url is None:
        return DecisionStore(services, memory_id)
    from .remote import RemoteCallStore

    return RemoteCallStore(services.settings, memory_id)


async def score_before_run(services: Services, memory_id: str | None, ticker: str) -> None:
    if services.settings.memory_mcp_url is None:
        await services.get(Scorer).catch_up(memory_id, ticker)
    else:
        await preload(".remote", __package__)
        from .remote import RemoteCallStore

        await RemoteCallStore(services.settings, memory_id).catch_up(ticker)


async def final_decisions(
    services: Services, memory_id: str | None, ticker: str, as_of: dt.datetime | None, limit: int
) -> list[StoredCall]:
    """The manager's calls, newest first. On a day with a model's, those by rules are left out."""
    by_rule = agent_name(MANAGER, "rules")
    calls = await call_store_of(services, memory_id).history(
        ticker, as_of, {MANAGER: limit, by_rule: limit}
    )
    by_model = {call.decision_date for call in calls if call.agent == MANAGER}
    return [c for c in calls if c.agent == MANAGER or c.decision_date not in by_model][:limit]


def missing_memory_notice(settings: Settings, memory_id: str | None) -> str | None:
    """For readers of the runs' calls. Another server's memories are not known here."""
    is_local = settings.memory_mcp_url is None
    return unknown_memory(settings, memory_id or settings.memory_id) if is_local else None


def elsewhere_notice(settings: Settings) -> str | None:
    """A notice for readers of the local memory, if runs store their calls on another server."""
    if settings.memory_mcp_url is None:
        return None
    return (
        "Runs keep their decisions on the server at TRADINGAGENTS_MEMORY_MCP_URL. This is the "
        "memory of this home: ask that server for theirs."
    )
