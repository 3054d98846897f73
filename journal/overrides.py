"""A person's overrides of the risk limits. Each one expires, and the log is append-only."""

import datetime as dt
import json
import logging
from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from ..core.asof import stamp
from ..core.errors import BadInput
from ..core.services import Service, Services
from ..core.storage.database import Row
from .fields import NUMERIC, Label, Positive, Shape, shown
from .store import JournalStore, encode

log = logging.getLogger(__name__)

Status = Literal["active", "reduced", "stopped"]
MAX_MINUTES = 7 * 24 * 60
# Only the newest override for an agent (or for all) counts. Its expiry revives no older one.
_IN_FORCE = """SELECT * FROM overrides WHERE expires_at > ?
    AND id IN (SELECT max(id) FROM overrides GROUP BY agent_id) ORDER BY id"""


class OverrideRequest(Shape):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    reason: Annotated[str, Field(min_length=1, max_length=500)]
    minutes: Annotated[int, Field(ge=1, le=MAX_MINUTES), NUMERIC] = 60
    """How long it holds."""
    agent_id: Label | None = None
    """Every agent if left out."""
    status: Status | None = None
    max_lot_size: Positive | None = None
    daily_loss_limit: Positive | None = None
    consecutive_loss_limit: Annotated[int, Field(ge=1, le=10_000), NUMERIC] | None = None
    risk_per_trade_pct: Annotated[float, Field(gt=0, le=100), NUMERIC] | None = None
    scale_factor: Annotated[float, Field(gt=0, le=1), NUMERIC] | None = None
    clear: bool = False
    """End the override for this agent or, with no agent, the one for every agent."""

    @property
    def limits(self) -> dict[str, Any]:
        apart = {"reason", "minutes", "agent_id", "clear"}
        return self.model_dump(exclude=apart, exclude_none=True)

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        if self.clear == bool(self.limits):
            raise ValueError("give either limits, such as status or max_lot_size, or clear")
        return self


class Override(Shape):
    id: int
    agent_id: str | None
    limits: dict[str, Any]
    """Empty for one that clears."""
    reason: str
    made_by: str
    made_at: str
    expires_at: str

    def __str__(self) -> str:
        limits = ", ".join(f"{name} {value}" for name, value in self.limits.items())
        return (
            f"Override at {self.made_at} by {self.made_by}, for {scope_of(self.agent_id)}, "
            f"until {self.expires_at}: {limits or 'cleared'} ({' '.join(self.reason.split())})"
        )


class Overrides(Service):
    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._db = services.get(JournalStore).db

    async def add(self, request: OverrideRequest, made_by: str) -> Override:
        """Store an override. The caller must have confirmed that a person asked for it."""
        now = self.services.now()
        expires = now + dt.timedelta(minutes=0 if request.clear else request.minutes)
        values = (request.agent_id, encode(request.limits), request.reason, made_by)
        async with self._db.write() as tx:
            standing = await tx.execute_fetchall(_IN_FORCE, (stamp(now),))
            agents = [row["agent_id"] for row in standing]
            if request.clear and agents and request.agent_id not in agents:
                raise BadInput(
                    f"No override is in force for {scope_of(request.agent_id)}, only for "
                    f"{', '.join(map(scope_of, agents))}. Clear each as it was made."
                )
            [row] = await tx.execute_fetchall(
                "INSERT INTO overrides VALUES (NULL, ?, ?, ?, ?, ?, ?) RETURNING *",
                (*values, stamp(now), stamp(expires)),
            )
        override = _override(row)
        log.warning("%s", override)
        return override

    async def in_force(self, agent_id: str | None) -> list[Override]:
        """The agent's own and the one for every agent, oldest first."""
        rows = await self._db.read(_IN_FORCE, (stamp(self.services.now()),))
        return [_override(row) for row in rows if row["agent_id"] in (None, agent_id)]

    async def history(self) -> list[Override]:
        rows = await self._db.read("SELECT * FROM overrides ORDER BY id DESC")
        return [_override(row) for row in rows]


def scope_of(agent_id: str | None) -> str:
    return agent_id or "every agent"


def _override(row: Row) -> Override:
    times = {name: shown(row[name]) for name in ("made_at", "expires_at")}
    return Override.model_validate(dict(row) | times | {"limits": json.loads(row["limits"])})
