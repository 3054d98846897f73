"""What the company says of itself: its trade, results, outlook, events and new risks."""

import datetime as dt
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...core.catalogue import FactId
from ...core.facts import Fact
from ...core.services import Services
from ...knowledge.documents.highlights.business import in_short
from ...knowledge.documents.highlights.choosing import Excerpt, Highlights, highlights_of
from ...knowledge.documents.library import DocumentLibrary
from ...knowledge.documents.listing import DocumentList
from ...knowledge.documents.results import quote
from ...knowledge.documents.store import SUPPLIED
from ...market.market import Market
from ..lookup.documents import (
    SEARCHABLE,
    SUPPLIED_PASSAGES,
    Searchable,
    document_name,
    passage_facts,
    quoted_fact,
)
from ..record import document_facts as ids
from ..record.run import Run
from . import Gathered, Stages

# In characters. The first sentence is quoted whatever its length.
_BUSINESS, _RESULTS, _DRIVERS, _OUTLOOK, _RISKS, _EVENT = 330, 380, 480, 330, 480, 300
# Every brief opens with this much of what the company does.
_BUSINESS_IN_SHORT = 160
# Texts that a client supplied this long before a run of today are in its briefs.
_SUPPLIED_KEPT, _SUPPLIED_SHOWN = dt.timedelta(hours=24), 3


async def gather(services: Services, run: Run, stages: Stages) -> Gathered:
    if run.instrument is None or run.instrument.kind not in ("stock", "etf"):
        return Gathered()
    library, settings = services.get(DocumentLibrary), services.settings
    view = await services.get(Market).view(run.ticker, run.as_of)
    listed = await library.listing(view)
    today = run.as_of.live and not settings.demo
    annex = SEARCHABLE.holding(Searchable(len(listed.documents), today))
    # A fund files none of these reports, so it does not miss them.
    warnings = listed.warnings if run.instrument.kind == "stock" else []
    if not listed.documents:
        return Gathered([], warnings, annex if today else {})
    found = await highlights_of(library, listed, run.date)
    facts = [*_facts(found), *await _supplied(library, listed, run)]
    return Gathered(facts, [*warnings, *found.warnings], annex)


def _facts(found: Highlights) -> Iterator[Fact]:
    if about := found.business:
        fact = _fact(ids.BUSINESS, about, _BUSINESS)
        yield replace(fact, headline=in_short(about.picks[0].text, _BUSINESS_IN_SHORT))
    for fact_id, excerpt, limit in (
        (ids.RESULTS, found.results, _RESULTS),
        (ids.DRIVERS, found.drivers, _DRIVERS),
        (ids.OUTLOOK, found.outlook, _OUTLOOK),
        (ids.NEW_RISKS, found.risks, _RISKS),
        *((ids.EVENT.member(n=n), event, _EVENT) for n, event in enumerate(found.events, 1)),
    ):
        if excerpt:
            yield _fact(fact_id, excerpt, limit)


def _fact(fact_id: FactId, excerpt: Excerpt, limit: int) -> Fact:
    kept = [excerpt.picks[0]]
    for pick in excerpt.picks[1:]:
        if sum(len(each.text) for each in (*kept, pick)) <= limit:
            kept.append(pick)
    label = ", ".join(filter(None, (document_name(excerpt.document), excerpt.subject)))
    places = dict.fromkeys(pick.passage.place for pick in kept)
    text = " ".join(pick.text for pick in kept)
    return quoted_fact(fact_id, label, text, excerpt.document, ", ".join(places))


async def _supplied(library: DocumentLibrary, listed: DocumentList, run: Run) -> Sequence[Fact]:
    since = run.as_of.instant - _SUPPLIED_KEPT
    recent = [d for d in listed.documents if d.source == SUPPLIED and d.known_at > since]
    quotes = [
        quote(run.ticker, opened, passage)
        for opened in (await library.open(recent[:_SUPPLIED_SHOWN])).opened
        for passage in opened.text.passages[:SUPPLIED_PASSAGES]
    ]
    return passage_facts(run, quotes, in_briefs=True)
