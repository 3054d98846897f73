"""Putting a finished run into memory."""

import datetime as dt
from typing import Any

from ...core.services import Services
from ...market.catalogue.technical import CLOSE
from ...memory.call_store import MANAGER, CallStore, call_store_of
from ...memory.notes import NoteStore
from ...memory.records import NewCall, agent_name
from ..methods.swing_gates import gates_of
from ..methods.thesis_conditions import stored_conditions
from ..record.run import Run
from ..record.situation import situation_of
from ..record.stage import Phase
from ..stages import STAGES
from ..stages.portfolio_manager import PORTFOLIO_MANAGER
from .calls import StageCall, calls_of

# History is read newest first, and calls of the next two days may precede the run's own day.
_LOOK_BACK = 3


def new_calls(run: Run) -> list[NewCall]:
    """The run's calls, as memory is given them."""
    situation = situation_of(run)
    return [
        NewCall(
            agent=agent_name(made.stage, made.entry.driver),
            ticker=run.ticker,
            as_of=run.as_of,
            signal=made.call.rating,
            confidence=made.call.confidence,
            thesis=made.call.thesis,
            key_drivers=_key_drivers(run, made),
            horizon_days=made.call.horizon_days or run.options.horizon_days,
            run_id=run.run_id,
            driver=made.entry.driver,
            model=made.entry.model,
            situation=situation,
        )
        for made in calls_of(run)
    ]


async def remember(services: Services, run: Run) -> list[str]:
    """Store the run's calls, and return warnings. Safe to repeat."""
    calls, store = new_calls(run), call_store_of(services, run.options.memory_id)
    added = await store.add(calls)
    for call in calls:
        if call.agent.endswith("macro_analyst") and call.thesis:
            notes = NoteStore(services, run.options.memory_id)
            await notes.note_week(call.agent, call.thesis, run.as_of.instant)
    refused = [call.agent for call, is_new in zip(calls, added, strict=True) if not is_new]
    return await _earlier_calls_stand(store, run, refused) if refused else []


def _key_drivers(run: Run, made: StageCall) -> Any:
    drivers = made.call.key_drivers
    if STAGES[made.stage].phase == Phase.SWING and isinstance(drivers, dict):
        return {"regime": gates_of(run).regime, **drivers}
    if made.stage != PORTFOLIO_MANAGER.name:
        return drivers
    verdict, close = PORTFOLIO_MANAGER.read(made.entry), run.facts[CLOSE]
    # With the close, its levels can be restated when a price file is adjusted for a later split.
    seen = {"close": close.value, "close_date": str(close.date)}
    conditions = stored_conditions(verdict.conditions, run.facts)
    return drivers | seen | {"invalidation": verdict.invalidation} | conditions


async def _earlier_calls_stand(store: CallStore, run: Run, agents: list[str]) -> list[str]:
    end_of_day = run.as_of.instant + dt.timedelta(days=1)
    recent = await store.history(run.ticker, end_of_day, dict.fromkeys(agents, _LOOK_BACK))
    standing = [c for c in recent if c.decision_date == str(run.date) and c.run_id != run.run_id]
    if not standing:
        return []
    if not any(agent.endswith(MANAGER) for agent in agents):
        return [
            f"This run's decision is stored. Memory already holds {len(standing)} call(s) of its "
            f"other stages on {run.ticker} for {run.date}, and those are scored, not this run's."
        ]
    shown = next((call for call in standing if call.agent.endswith(MANAGER)), standing[0])
    return [
        f"Memory already holds {len(standing)} call(s) on {run.ticker} for {run.date} "
        f"({shown.agent}: {shown.signal}). The first call of a day stands, so those are scored and "
        "not this run's. Use another memory_id to keep both."
    ]
