"""Adding what a client has looked up to its run, as citable facts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ...core.errors import DeskError
from ...core.facts import Fact
from ...core.services import Services
from ..record.run import Run
from .store import RunStore


@dataclass(frozen=True)
class Joined:
    run_id: str | None = None
    # As the run holds them. Evidence is frozen, so a fact that it already had keeps its value.
    facts: Sequence[Fact] = ()
    warnings: Sequence[str] = ()


async def join_run(
    services: Services,
    run_id: str | None,
    facts: Sequence[Fact] | Callable[[Run], Sequence[Fact]],
    about: str | None = None,
    caveats: Sequence[str] = (),
) -> Joined:
    """With no `run_id`, does nothing. Give a function where ids depend on what the run holds.

    Facts whose ids do not name their company, such as `pe_ttm`, need `about`, their ticker: they
    join no run of another. `caveats` become warnings of the run, if the facts join it.
    """
    if run_id is None:
        return Joined()
    async with services.get(RunStore).editing(run_id) as run:
        if run.is_over:
            return Joined(run_id, [], [f"{run_id} is {run.status}, so nothing was added to it."])
        if run.instrument is None:
            raise DeskError(f"{run_id} has no evidence yet. Wait for it with get_run.")
        if about not in (None, run.ticker):
            other = f"{run_id} is about {run.ticker}, so the figures of {about} cannot be cited."
            return Joined(run_id, [], [other])
        given = facts(run) if callable(facts) else facts
        run.add_facts(given)
        run.warn(*caveats)
        return Joined(run_id, run.cited(fact.id for fact in given))
