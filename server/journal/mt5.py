"""A live MetaTrader 5 terminal."""

from pydantic import Field

from ...core.services import Services
from ...journal.fields import Label, Shape
from ...journal.statements.terminal import Login, Terminal
from ..rest import operation
from .success import Success


class Syncing(Shape):
    agent_id: Label = "ng-gold-agent"
    """The agent whose state notes the time of the sync."""


class Connected(Success):
    message: str = "Connected to MT5"


class SyncStats(Shape):
    synced: int
    skipped: int
    errors: int


class Synced(Success):
    agent_id: str
    stats: SyncStats
    warnings: list[str] = Field(default_factory=list, exclude_if=lambda warnings: not warnings)


@operation("/mt5/connect")
async def connect(services: Services, request: Login) -> Connected:
    """Connect to a MetaTrader 5 account, to read its history. Windows only."""
    await services.get(Terminal).connect(request)
    return Connected()


@operation("/mt5/sync", in_query=True)
async def sync(services: Services, request: Syncing) -> Synced:
    """Bring the connected account's positions into the journal. The counts are of closed ones."""
    result, errors = await services.get(Terminal).sync(request.agent_id)
    stats = SyncStats(synced=result.imported, skipped=result.skipped, errors=errors)
    return Synced(agent_id=request.agent_id, stats=stats, warnings=result.warnings)
