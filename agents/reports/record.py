"""The track record that a report shows beside its decision."""

import datetime as dt
from dataclasses import replace

import anyio
from pydantic import TypeAdapter

from ...core.asof import stamp
from ...core.discovery import preload
from ...core.errors import DeskError, clip
from ...core.formats.markdown import bullets
from ...core.services import Services
from ...core.settings import Settings
from ...memory.decisions import DecisionStore
from ...memory.scorecard import Record
from ...memory.scoring import Scorer
from ...memory.track_record import TrackRecord, track_record
from ...memory.track_record_text import HINDSIGHT, findings, headline

_SCORING_SECONDS = 10


async def record_text(
    services: Services, agent: str, instant: dt.datetime, memory_id: str | None
) -> str:
    """As Markdown: the agent's calls that were due at a run's instant.

    Open calls are left out, since which of a batch's are stored by now is chance.
    """
    if services.settings.memory_mcp_url:
        asked = {"agent": agent, "as_of": stamp(instant), "memory_id": memory_id}
        record = await _from_server(services.settings, asked)
    else:
        await services.get(Scorer).catch_up(memory_id, seconds=_SCORING_SECONDS)
        record = await track_record(DecisionStore(services, memory_id), instant, agent=agent)
    blocks = [
        *_part("### Made at the time", record.at_the_time),
        *_part(f"### Backdated\n\n{HINDSIGHT}", record.backdated),
    ]
    whose = "fixed rules" if agent.startswith("rules.") else "a model"
    lead = f"The final calls by {whose}, on all tickers, whose horizons had ended before this note."
    return "\n\n".join([lead, *(blocks or ["**There are none yet.**"])])


def _part(heading: str, own: Record | None) -> list[str]:
    if own is None or not (own.scored or own.overdue):
        return []
    overdue = f", {own.overdue} overdue" if own.overdue else ""
    lead = f"{headline(own) or ''} {own.hits} of {own.scored} right{overdue}: {own.verdict}."
    return [heading, f"**{lead.strip()}**", bullets(findings(replace(own, rating_mix={})))]


async def _from_server(settings: Settings, asked: dict[str, str | None]) -> TrackRecord:
    await preload("...memory.connection", __package__)
    from ...memory.connection import MemoryConnection

    async with MemoryConnection.named_by(settings) as server:
        client = await server.open()
        try:
            with anyio.fail_after(server.timeout):
                reply = await client.call_tool("memory_track_record", asked)
            return TypeAdapter(TrackRecord).validate_python(reply.structured_content)
        # Whatever another server does, the decision still gets its report.
        except Exception as error:
            cause = clip(settings.scrub(str(error) or type(error).__name__), 200)
            raise DeskError(f"The memory server's memory_track_record failed: {cause}") from error
