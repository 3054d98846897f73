"""The track record, with its calibration."""

from dataclasses import replace
from typing import get_args

from ...core.errors import BadInput
from ...core.pages.charts import Chart, share_chart
from ...core.services import Services
from ...memory import track_record_text
from ...memory.call_store import elsewhere_notice
from ...memory.decisions import DecisionStore
from ...memory.queries import MemoryView, read_track_record
from ...memory.scorecard import Record
from ...memory.track_record import FINAL_AGENTS, By, RecordGroup, TrackRecord
from .visit import Visit

# Calls that take longer to score are shown as overdue, until a later visit.
_SCORING_SECONDS = 15
# Judging every agent takes seconds in a large memory, and the final calls do not wait for it.
_GROUPS_SECONDS = 0.1


async def page(visit: Visit) -> str:
    by = visit.text("by") or "agent"
    if by not in get_args(By):
        raise BadInput(f"The record is grouped by {', '.join(get_args(By))}. Choose one of those.")
    return visit.render(
        "record.html",
        final=await visit.panel(final_records),
        record=await replace(visit, seconds=_GROUPS_SECONDS).panel(read_record, by),
        by=by,
        groupings=get_args(By),
        wording=track_record_text,
        calibration=_calibration,
        elsewhere=elsewhere_notice(visit.services.settings),
    )


async def read_record(services: Services, by: By, agent: str | None = None) -> TrackRecord:
    view = MemoryView(DecisionStore(services, services.settings.memory_id))
    found = await read_track_record(view, scoring_seconds=_SCORING_SECONDS, by=by, agent=agent)
    return found.record


async def final_records(services: Services) -> list[RecordGroup]:
    """`TrackRecord.final`, without reading the other agents' calls, which are ten times as many."""
    records = [await read_record(services, "agent", agent) for agent in FINAL_AGENTS]
    return [group for record in records for group in record.final]


def _calibration(record: Record) -> Chart:
    bands = ((band["confidence"], band["hit_rate"], band["n"]) for band in record.calibration)
    return share_chart(
        (said, right, n, f"said {said:.0%}, right {right:.0%} of {n}") for said, right, n in bands
    )
