"""Comparing and screening many tickers."""

from collections.abc import Sequence
from typing import Annotated, Any

import anyio
from pydantic import Field

from ....agents.engine.joining import join_run
from ....core.conditions import Condition
from ....core.services import Services
from ....market.screen import MAX_TICKERS, ScreenQuery
from ....portfolio.screening import Lists, screen_lists
from ...clock import run_dated
from ...jobs import Jobs, job_reply
from ...toolkit import DEFAULT_WAIT_SECONDS, Reply, fullest_reply, tool
from .reading import Date, RunId, research_reply

# The rows that a run takes in as facts. Its record is rewritten at every step.
ROWS_JOINED = 25


@tool(read_only=True)
async def market_screen(
    services: Services,
    tickers: list[str] | None = None,
    watchlist: str | None = None,
    depot_id: str | None = None,
    universe: Annotated[
        str | None, Field(description="A saved one, or e.g. yahoo:undervalued_large_caps.")
    ] = None,
    where: list[Condition] | None = None,
    sort: Annotated[str | None, Field(description="Fact id; -id for largest first.")] = None,
    columns: list[str] | None = None,
    limit: Annotated[int, Field(ge=1, le=MAX_TICKERS)] = 25,
    date: Date = None,
    run_id: RunId = None,
) -> Reply:
    """Compare or filter up to 1,000 tickers on fact ids (pe_ttm, fcf_yield_pct, return_1y_pct...),
    with open calls. A missing value never passes."""
    arguments = {
        "lists": vars(Lists(tickers or [], watchlist, depot_id, universe)),
        "where": [condition.model_dump() for condition in where or ()],
        "sort": sort,
        "columns": columns or [],
        "limit": limit,
        "date": date,
        "run_id": run_id,
    }
    with anyio.move_on_after(DEFAULT_WAIT_SECONDS):
        return await _reply(services, **arguments)
    # What has been read so far is cached, so the job goes on from there.
    return job_reply(await services.get(Jobs).start("screen", arguments, 0))


async def screen_job(services: Services, **arguments: Any) -> dict[str, Any]:
    reply = await _reply(services, **arguments)
    return {"text": reply.text, **reply.data}


async def _reply(
    services: Services,
    lists: dict[str, Any],
    where: Sequence[dict[str, Any]],
    sort: str | None,
    columns: Sequence[str],
    limit: int,
    date: str | None,
    run_id: str | None,
) -> Reply:
    query = ScreenQuery([Condition(**each) for each in where], sort, columns, limit)
    run = await run_dated(services, run_id, date) if run_id else None
    when, memory_id = (run.as_of, run.options.memory_id) if run else (date, None)
    found = await screen_lists(services, Lists(**lists), query, when, memory_id)
    joined = await join_run(services, run_id, found.facts(ROWS_JOINED))
    example = f"\nEach cell's id is like {joined.facts[0].id}." if joined.facts else ""

    def reply_with(rows: int) -> Reply:
        shown = found.first(rows)
        return research_reply(shown.text() + example, shown.as_data(), shown.warnings, joined)

    return fullest_reply(len(found.screen.rows), reply_with)


TOOLS = [market_screen]
