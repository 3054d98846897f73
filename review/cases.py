"""The stored, scored runs on which a rule is tried."""

import datetime as dt
from collections.abc import Collection
from dataclasses import dataclass

from ..agents.engine.store import RunStore
from ..agents.methods.champion_check import barring
from ..agents.record.run import Run
from ..agents.stages.portfolio_manager import PORTFOLIO_MANAGER
from ..agents.stages.trader import TRADER
from ..core.facts import Fact
from ..core.ratings import Action
from ..core.services import Services
from ..memory.call_store import call_store_of, score_before_run
from ..memory.records import DIRECTION, MANAGER, StoredCall, agent_name
from ..memory.scoring import Scorer

_AGENTS = [agent_name(stage, by) for stage in (MANAGER, TRADER.name) for by in (None, "rules")]
MOST_PER_TICKER = 1000


@dataclass(frozen=True)
class RuleCase:
    """One buy or sell. `gain` and `worst` are fractions, in the call's favour."""

    run_id: str
    date: dt.date
    as_of: dt.datetime
    action: Action
    gain: float
    worst: float
    has_stop: bool
    # Only those that were asked for.
    facts: dict[str, Fact]
    # The ordinals of the first and last day over which it was scored, and the sessions between.
    span: tuple[int, int]
    horizon: int

    def value(self, fact_id: str) -> float | None:
        return self.facts[fact_id].value if fact_id in self.facts else None


async def scored_cases(
    services: Services, memory_id: str | None, fact_ids: Collection[str]
) -> tuple[list[RuleCase], set[str]]:
    """One case a ticker and day, a model's before one by rules; and every numeric fact id seen."""
    store = services.get(RunStore)
    listed, _ = await store.listing(status="done", limit=-1)
    stored = {each.run_id for each in listed}
    if services.settings.memory_mcp_url is None:
        await services.get(Scorer).resolve(memory_id)
    cases, seen = [], set[str]()
    for ticker in sorted({each.ticker for each in listed}):
        if services.settings.memory_mcp_url is not None:
            await score_before_run(services, memory_id, ticker)
        limits = dict.fromkeys(_AGENTS, MOST_PER_TICKER)
        calls = await call_store_of(services, memory_id).history(ticker, None, limits)
        scored = [call for call in calls if call.outcome and call.run_id in stored]
        plans = {call.run_id: call for call in scored if call.agent.endswith(TRADER.name)}
        finals = [call for call in scored if call.agent.endswith(MANAGER)]
        by_day = {c.decision_date: c for c in sorted(finals, key=lambda c: c.agent == MANAGER)}
        for final in by_day.values():
            run = await store.load(str(final.run_id))
            seen.update(fact.id for fact in run.facts.values() if fact.value is not None)
            if case := _case(run, final, plans.get(run.run_id), fact_ids):
                cases.append(case)
    return cases, seen


def _case(
    run: Run, final: StoredCall, plan: StoredCall | None, fact_ids: Collection[str]
) -> RuleCase | None:
    call, levels = final, PORTFOLIO_MANAGER.latest(run)
    # Where a champion held the manager back, the trader's plan is what the desk would have done.
    # Without these cases no rule could be compared with a champion on the days that it acts.
    if final.action == "HOLD" and plan and plan.action and barring(run, plan.action):
        call, levels = plan, TRADER.latest(run)
    if call.action is None or call.action == "HOLD" or call.outcome is None or levels is None:
        return None
    first, last = (dt.date.fromisoformat(str(day)) for day in (call.start_date, call.end_date))
    return RuleCase(
        run.run_id,
        run.date,
        run.as_of.instant,
        call.action,
        DIRECTION[call.action] * call.outcome.forward_return,
        call.outcome.drawdown or 0.0,
        levels.stop_loss is not None,
        {fact.id: fact for fact in run.cited(fact_ids)},
        (first.toordinal(), last.toordinal()),
        call.horizon_days,
    )
