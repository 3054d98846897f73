"""Passages of a company's documents as facts of a run, and the searches that briefs offer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ...core.catalogue import FactId
from ...core.facts import Fact, fence, text_fact
from ...core.formats.markdown import excerpt
from ...core.llm.question import Search
from ...knowledge.documents.queries import search_documents
from ...knowledge.documents.results import Quote, origin_of
from ...knowledge.documents.store import SUPPLIED
from ...market.kinds.documents import Document
from ...market.market import Market
from ..record.annex import Annex
from ..record.document_facts import DOCUMENT_PASSAGE, SUPPLIED_PASSAGE
from ..record.run import Run, Step
from .offers import client_can_use

if TYPE_CHECKING:
    from ..record.step_context import StepContext

PASSAGES_PER_SEARCH = 3
# Of each supplied text. The rest is found by searching it.
SUPPLIED_PASSAGES = 3


@dataclass(frozen=True)
class Searchable:
    count: int
    # What it finds on the web may join the run.
    today: bool


SEARCHABLE = Annex("documents", lambda stored: Searchable(stored["count"], stored["today"]))


def document_name(document: Document) -> str:
    title = document.form or excerpt(document.title, 60)
    return (
        f"{title}, {SUPPLIED}" if document.source == SUPPLIED else f"{title}, {document.published}"
    )


def quoted_fact(fact_id: FactId, label: str, text: str, document: Document, place: str) -> Fact:
    """Stages after the analysts get only `label`, and the sentences that claims quote."""
    source = f"{document.id}, {place} ({origin_of(document)})"
    return text_fact(
        fact_id, f"{label}: {text}", source, document.published, headline=label, url=document.url
    )


def passage_facts(run: Run, quotes: Sequence[Quote], *, in_briefs: bool = False) -> list[Fact]:
    """A brief shows a fact on one line, so a table's rows end in semicolons."""
    family = SUPPLIED_PASSAGE if in_briefs else DOCUMENT_PASSAGE
    facts = []
    for each in quotes:
        company = "" if each.ticker == run.ticker else f"{each.ticker}'s "
        dropped = ", dropped since" if each.change == "dropped" else ""
        label = f"{company}{document_name(each.document)}, {each.passage.place}{dropped}"
        text = each.text.replace("\n", "; " if each.passage.has_table else " ")
        fact_id = family.member(passage=each.id.partition(".")[2])
        facts.append(quoted_fact(fact_id, label, text, each.document, each.passage.place))
    return facts


def documents_offer(run: Run, step: Step, *, web: bool = False) -> dict[str, str]:
    """A section for the brief, empty unless the client answers `step`. `web` adds document_add."""
    known = SEARCHABLE.of(run)
    if not (known and client_can_use(run, step, "research")):
        return {}
    offers = []
    if count := known.count:
        offers.append(
            f'To read more in {count} document(s), call document_search("{run.ticker}", query, '
            f'run_id="{run.run_id}") or document_read.'
        )
    if web and known.today:
        offers.append("To cite what your own web search finds, call document_add with this run_id.")
    return {"Documents": " ".join(offers)}


def document_tools(context: "StepContext") -> tuple[Sequence[Search], int]:
    """For `Stage.tools`. What the model finds becomes citable, and is saved with its answer."""
    run, services = context.run, context.services
    rounds, known = services.settings.document_search_rounds, SEARCHABLE.of(run)
    if not (rounds and known and known.count):
        return (), 0

    async def search_filings(query: str) -> str:
        """The company's filings, as citable passages."""
        view = await services.get(Market).view(run.ticker, run.as_of)
        found = await search_documents(
            services, view, query, k=PASSAGES_PER_SEARCH, run_id=run.run_id
        )
        for warning in found.warnings:
            context.warn(warning)
        context.add_facts(facts := passage_facts(run, found.quotes))
        return "\n".join(f"{fact.id}: {fence(fact.text)}" for fact in facts) or "No match."

    return (search_filings,), rounds
