"""A company's filings and other texts: search them, read them, and add one."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from ....agents.engine.client_documents import join_passages, supply
from ....agents.engine.joining import Joined
from ....core.background import QueueFull
from ....core.services import Services
from ....knowledge.documents.queries import list_documents, read_document, search_documents
from ....knowledge.documents.results import Extras, Passages
from ....market.kinds.documents import Document
from ....market.view import MarketView
from ...clock import market_view
from ...jobs import Jobs
from ...toolkit import Reply, tool
from .reading import Date, RunId, research_reply

# A comparison may wait twice, and clients give up on a call after 60 seconds.
WAIT_SECONDS = 22
Name = Annotated[str | None, Field(description="An id, or a form such as 10-K for the latest.")]


@tool()
async def document_search(
    services: Services,
    ticker: str,
    query: str,
    document: Name = None,
    k: int = 5,
    date: Date = None,
    run_id: RunId = None,
) -> Reply:
    """What management said: search a company's filings and releases, as known at the date."""
    view = await market_view(services, ticker, date, run_id)
    found = await search_documents(services, view, query, document, k, run_id, WAIT_SECONDS)
    return await _reply(services, view, found, run_id)


@tool()
async def document_read(
    services: Services,
    ticker: str,
    document: Name = None,
    section: Annotated[str | None, Field(description="1A, MD&A, a heading, or page 23.")] = None,
    page: int = 1,
    changes: bool = False,
    date: Date = None,
    run_id: RunId = None,
) -> Reply:
    """Read a document, or with none list them. changes gives what a section added and dropped
    since the filing before."""
    view = await market_view(services, ticker, date, run_id)
    if not (document or section or changes):
        listed = await list_documents(services, view, page, run_id)
        return research_reply(listed.text, listed.data, listed.warnings, Joined())
    found = await read_document(
        services, view, document, section, page, changes, run_id, WAIT_SECONDS
    )
    return await _reply(services, view, found, run_id)


@tool()
async def document_add(
    services: Services,
    ticker: str,
    title: str,
    text: str,
    source: str | None = None,
    run_id: str | None = None,
) -> Reply:
    """Store a text that you found, word for word, as evidence for today's run. It is labelled as
    yours, and no past run sees it."""
    found, joined = await supply(services, ticker, title, text, source, run_id)
    return research_reply(found.text, found.data, found.warnings, joined)


async def _reply(
    services: Services, view: MarketView, found: Passages, run_id: str | None
) -> Reply:
    if found.pending:
        found = await _with_job(services, view, found, found.pending)
    joined = await join_passages(services, run_id, found.quotes)
    return research_reply(found.text, found.data, found.warnings, joined)


async def _with_job(
    services: Services, view: MarketView, found: Passages, pending: Sequence[Document]
) -> Passages:
    ids = [document.id for document in pending]
    arguments = {"ticker": view.ticker, "date": str(view.as_of.date), "ids": ids}
    lead = f"Left out, as still being read: {', '.join(ids[:10])}."
    try:
        job = await services.get(Jobs).start("document_index", arguments, 0)
    except QueueFull:
        return replace(found, warnings=[*found.warnings, f"{lead} Repeat this call later."])
    warning = f'{lead} Wait with get_job("{job.job_id}", wait_seconds=45), then repeat this call.'
    extras = found.extras | Extras(job_id=job.job_id, status="running")
    return replace(found, warnings=[*found.warnings, warning], extras=extras)


TOOLS = [document_search, document_read, document_add]
