"""The tools that a brief offers to a client. The server's model is given functions instead."""

from ..record.annex import Annex
from ..record.run import Run, Step

# Of the toolsets that briefs name, those that the server which opened the run does not serve.
TOOLSETS_OFF = Annex("toolsets_off", list[str])
OFFERED_TOOLSETS = ("knowledge", "research")


def client_can_use(run: Run, step: Step, toolset: str) -> bool:
    return run.driver_of(step) == "client" and toolset not in (TOOLSETS_OFF.of(run) or ())


def wiki_offer(run: Run, step: Step) -> dict[str, str]:
    """A section for the brief, empty unless the client answers `step`."""
    if not (run.options.knowledge_base_enabled and client_can_use(run, step, "knowledge")):
        return {}
    return {"Wiki": f'For more research, you may call wiki_search(query, run_id="{run.run_id}").'}
