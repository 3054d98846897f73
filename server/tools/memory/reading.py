"""Reading past calls: lessons, hit rates and the track record."""

from dataclasses import asdict, replace
from itertools import zip_longest
from typing import Annotated, Literal

from pydantic import Field

from ....core.formats.paging import choose_page, pages_of_items
from ....core.services import Services
from ....memory import context, statistics, track_record_text
from ....memory.call_store import elsewhere_notice
from ....memory.inputs import parse_agent, parse_filters
from ....memory.queries import list_calls, read_statistics, read_track_record
from ....memory.track_record import By
from ...clock import memory_view
from ...toolkit import Reply, tool
from .replies import result_reply

SCORING_SECONDS = 1
GROUPS_PER_PAGE = 15
MAX_TABLE_ROWS = 50

Count = Annotated[int, Field(ge=0, le=10_000)]


@tool(read_only=True, complete=True)
async def memory_get_past_context(
    services: Services,
    agent: str,
    ticker: str,
    n_same: Count = 5,
    n_cross: Count = 3,
    db_path: str | None = None,
    as_of: str | None = None,
    memory_id: str | None = None,
    run_id: str | None = None,
) -> Reply:
    """An agent's latest lessons on this ticker and on others. In all memory reads, as_of
    (YYYY-MM-DD) or run_id hides what was learnt later."""
    view = await memory_view(services, ticker, as_of, memory_id, run_id, db_path)
    assert view.ticker is not None
    text = await context.past_context(
        view.store, parse_agent(agent), view.ticker, view.as_of, n_same, n_cross
    )
    return result_reply(text, text)


@tool(read_only=True, complete=True)
async def memory_get_statistics(
    services: Services,
    agent: str | None = None,
    ticker: str | None = None,
    since: str | None = None,
    db_path: str | None = None,
    as_of: str | None = None,
    memory_id: str | None = None,
    run_id: str | None = None,
) -> Reply:
    """Raw hit rates of scored calls. To judge the desk, use memory_track_record."""
    view = await memory_view(services, ticker, as_of, memory_id, run_id, db_path)
    result = await read_statistics(view, *parse_filters(agent, since))
    blocks = [statistics.render(result.statistics, MAX_TABLE_ROWS), result.hint]
    return result_reply("\n\n".join(filter(None, blocks)), result.statistics)


@tool(read_only=True, complete=True)
async def memory_get_decisions(
    services: Services,
    agent: str,
    ticker: str | None = None,
    db_path: str | None = None,
    limit: Count = 10,
    misses_only: bool = False,
    as_of: str | None = None,
    memory_id: str | None = None,
    run_id: str | None = None,
    full: Literal["scored", "all"] | None = None,
) -> Reply:
    """An agent's scored calls, newest first. full gives every field; all adds pending calls."""
    view = await memory_view(services, ticker, as_of, memory_id, run_id, db_path)
    result = await list_calls(
        view, parse_agent(agent), limit=limit, pending_too=full == "all", misses_only=misses_only
    )
    if not result.calls:
        advice = "No scored calls match. full=all lists pending ones too."
        return result_reply(result.hint or advice, [])
    rows = []
    for call in result.calls:
        # A short row names its ticker only when the list may hold several.
        short = {} if view.ticker else {"ticker": call.ticker}
        rows.append((call.flat() if full else short) | context.brief_row(call))
    return result_reply("\n".join(map(context.call_lines, result.calls)), rows)


@tool(read_only=True)
async def memory_track_record(
    services: Services,
    by: By = "agent",
    agent: str | None = None,
    ticker: str | None = None,
    model: str | None = None,
    since: str | None = None,
    as_of: str | None = None,
    memory_id: str | None = None,
    run_id: str | None = None,
    page: Annotated[int, Field(ge=1)] = 1,
) -> Reply:
    """Should the user listen to this desk? `final` has the final calls' return over the
    benchmark, verdict against luck, and calibration. Other totals pool all agents."""
    view = await memory_view(services, ticker, as_of, memory_id, run_id)
    agent, since = parse_filters(agent, since)
    result = await read_track_record(
        view, scoring_seconds=SCORING_SECONDS, by=by, agent=agent, model=model, since=since
    )
    both_lists = zip_longest(
        pages_of_items(result.record.groups, GROUPS_PER_PAGE),
        pages_of_items(result.record.overdue_reasons, GROUPS_PER_PAGE),
        fillvalue=[],
    )
    shown = choose_page(both_lists, page)
    groups, overdue_reasons = shown.content
    record = replace(result.record, groups=groups, overdue_reasons=overdue_reasons)
    notices = (
        None if result.scoring_finished else "Scoring is still under way. Ask again shortly.",
        f"{shown}; the totals cover all pages." if shown.pages > 1 else None,
        result.hint,
        elsewhere_notice(services.settings),
    )
    warnings = [notice for notice in notices if notice]
    text = "\n\n".join([track_record_text.render(record), *warnings])
    return Reply(text, asdict(record) | shown.position() | {"warnings": warnings})


TOOLS = [memory_get_past_context, memory_get_statistics, memory_get_decisions, memory_track_record]
