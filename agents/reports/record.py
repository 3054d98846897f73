"""The track record that a report shows beside its decision."""

import datetime as dt
from dataclasses import replace

import anyio
from pydantic import TypeAdapter

from ...core.asof import stamp
from ...core.discovery import preload
from ...core.errors import DeskError, clip
from ...core.services import Services
from ...core.settings import Settings
from ...memory.decisions import DecisionStore
from ...memory.track_record import TrackRecord, track_record
from ...memory.track_record_text import render


async def record_text(
    services: Services, agent: str, instant: dt.datetime, memory_id: str | None
) -> str:
    """As Markdown: the agent's calls, as known at a run's instant."""
    if services.settings.memory_mcp_url:
        asked = {"agent": agent, "as_of": stamp(instant), "memory_id": memory_id}
        record = await _from_server(services.settings, asked)
    else:
        record = await track_record(DecisionStore(services, memory_id), instant, agent=agent)
    text = render(replace(record, groups=[])).removeprefix("## Track record").strip()
    return f"Of `{agent}` on all tickers, as known at this run's instant.\n\n{text}"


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
