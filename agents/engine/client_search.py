"""A search that the client has planned for itself."""

from collections.abc import Sequence

from ...core.errors import BadInput, DeskError
from ...core.services import Services
from ..lookup.web import gate_now, search
from ..lookup.web_log import OPEN, WEB_LOG, Query
from ..record.run import Run
from ..stages.researcher import RESEARCHER
from .desk import Desk
from .store import RunStore


async def search_for_client(
    services: Services, run_id: str, queries: Sequence[Query]
) -> tuple[Run, list[str]]:
    """The run with what was found, and the warnings of this call."""
    store = services.get(RunStore)
    run = await services.get(Desk).opened(run_id)
    if _too_late(run) and await gate_now(services, run) != OPEN:
        return run, []
    # The researcher's own lease, since the server searches under it when it answers that stage.
    async with store.leased(run_id, f"{RESEARCHER.name}/1") as lease:
        if lease is None:
            raise DeskError("Research for this run is under way. Call again when it has returned.")
        _refuse_if_late(run := await store.load(run_id))
        found = await search(services, run, queries)
        async with store.editing(run_id, lease) as run:
            _refuse_if_late(run)
            run.add_facts(found.facts)
            run.annex |= WEB_LOG.holding(found.log)
            run.warn(*found.warnings)
    return run, found.warnings


def _too_late(run: Run) -> bool:
    return run.is_over or bool(run.entries_of(RESEARCHER.name))


def _refuse_if_late(run: Run) -> None:
    if _too_late(run):
        raise BadInput(
            f"The research of {run.run_id} is over, so no stage would read the results. Search "
            "before answering the researcher, in a new run: analyze_stock(fresh=true)."
        )
