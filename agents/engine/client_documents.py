"""What a client reads in a company's documents, or supplies itself, as evidence of its run."""

from collections.abc import Sequence
from dataclasses import replace

from ...core.errors import BadInput
from ...core.facts import Fact
from ...core.services import Services
from ...core.tickers import parse_ticker
from ...knowledge.documents.adding import add_supplied
from ...knowledge.documents.results import Extras, Passages, Quote, quote
from ...market.market import Market
from ..lookup.documents import SUPPLIED_PASSAGES, passage_facts
from ..record.document_facts import DOCUMENT_PASSAGE, SUPPLIED_PASSAGE
from ..record.run import Run
from .joining import Joined, join_run
from .store import RunStore

# A run's record is written whole at each step.
MAX_PASSAGES_PER_RUN = 300
# Each of these is in two briefs or more.
MAX_SUPPLIED_PER_RUN = 15


async def join_passages(services: Services, run_id: str | None, quotes: Sequence[Quote]) -> Joined:
    def facts(run: Run) -> list[Fact]:
        held = {fact.id for fact in run.on_topic(DOCUMENT_PASSAGE.declaration.topic)}
        if len(held | {each.id for each in quotes}) > MAX_PASSAGES_PER_RUN:
            raise BadInput(
                f"A run holds at most {MAX_PASSAGES_PER_RUN} passages. Answer from those it has, "
                f"or read on with date={run.date} in place of run_id."
            )
        return passage_facts(run, quotes)

    return await join_run(services, run_id, facts) if quotes else Joined(run_id)


async def supply(
    services: Services, ticker: str, title: str, text: str, origin: str | None, run_id: str | None
) -> tuple[Passages, Joined]:
    """Stores the text. Its start joins the run, and the rest can be searched."""
    ticker, market = parse_ticker(ticker), services.get(Market)
    view = await market.view(ticker, await market.as_of(ticker))
    if run_id is not None:
        run = await services.get(RunStore).load(run_id)
        if not run.as_of.live or run.date != view.as_of.date:
            raise BadInput(
                f"{run_id} is dated {run.date}, and what is found today never enters a past run. "
                "Nothing was stored. Start a run of today, or give no run_id."
            )
    added = await add_supplied(services, view, title, text, origin, run_id)
    quotes = [
        quote(ticker, added.opened, p) for p in added.opened.text.passages[:SUPPLIED_PASSAGES]
    ]

    def facts(run: Run) -> list[Fact]:
        shown = len(run.on_topic(SUPPLIED_PASSAGE.declaration.topic)) + len(quotes)
        return passage_facts(run, quotes, in_briefs=shown <= MAX_SUPPLIED_PER_RUN)

    joined = await join_run(services, run_id, facts)
    if joined.facts:
        quotes = [replace(q, id=fact.id) for q, fact in zip(quotes, joined.facts, strict=True)]
    more = len(added.opened.text.passages) > len(quotes)
    summary = f"{added} Find the rest with document_search." if more else str(added)
    extras = Extras(document=added.opened.document.id)
    return Passages(summary, quotes, added.warnings, extras=extras), joined
