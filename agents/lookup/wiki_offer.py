"""Telling a client that it may search the wiki. The server's model is given a tool instead."""

from ..record.run import Run, Step


def wiki_offer(run: Run, step: Step) -> dict[str, str]:
    """A section for the brief, empty unless the client answers `step`."""
    if run.driver_of(step) != "client" or not run.options.knowledge_base_enabled:
        return {}
    return {"Wiki": f'For more research, you may call wiki_search(query, run_id="{run.run_id}").'}
