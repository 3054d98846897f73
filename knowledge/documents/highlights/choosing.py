"""Which of a company's documents each highlight comes from."""

import datetime as dt
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby

import anyio.to_thread

from ....market.kinds.documents import ANNUAL_FORMS, Document
from ..changes import compare
from ..comparing import baseline_for
from ..library import DocumentLibrary, Opened
from ..listing import CURRENT_FORMS, DocumentList
from ..results import ITEM_NAMES, wrapper_warnings
from ..store import SUPPLIED
from ..text import Passage
from .business import business
from .outlook import outlook
from .picks import Pick, opening
from .results import Results, results
from .risks import new_risks

EVENT_DAYS = 45
MAX_EVENTS = 3
# Results and outlooks that are older than this are no longer the latest in any useful sense.
_RESULTS_DAYS = 460
# A release this long before a report is on the same period, and is the plainer of the two.
_RELEASE_LEAD_DAYS = 60
# Documents with no form must be read to tell what they are.
_OTHERS_READ = 6
_RELEASE_PASSAGES = 40
# Votes, bylaws and lists of exhibits move no price, and results are quoted apart.
_QUIET_ITEMS = ("2.02", "5.03", "5.07", "9.01")
# The items that tell of trouble come before newer ones that are routine.
_GRAVE_ITEMS = ("1.03", "1.05", "2.04", "2.06", "3.01", "4.01", "4.02")


@dataclass(frozen=True)
class Excerpt:
    document: Document
    # The most telling first.
    picks: Sequence[Pick]
    # What it is, where the kind of highlight does not say: "officers or directors".
    subject: str = ""


@dataclass
class Highlights:
    business: Excerpt | None = None
    results: Excerpt | None = None
    # What moved the results.
    drivers: Excerpt | None = None
    outlook: Excerpt | None = None
    risks: Excerpt | None = None
    events: list[Excerpt] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


async def highlights_of(library: DocumentLibrary, listed: DocumentList, day: dt.date) -> Highlights:
    """Reads only the documents that it may quote. None is a client's text."""
    reading = await library.open(_worth_reading(listed, day))
    found = await anyio.to_thread.run_sync(_from_documents, reading.opened, day)
    found.warnings += [*reading.warnings, *wrapper_warnings(reading.opened)]
    for report in (each for each in reading.opened if each.text.with_role("risks")):
        baseline = baseline_for(listed, report, is_risks=True)
        earlier = await library.open(baseline.documents)
        found.warnings += earlier.warnings
        if earlier.opened and len(earlier.opened) == len(baseline.documents):
            picks = await anyio.to_thread.run_sync(_new_risks, report, tuple(earlier.opened))
            if picks:
                since = f"not in the report of {earlier.opened[-1].document.published}"
                found.risks = Excerpt(report.document, picks, since)
                break
    return found


def _worth_reading(listed: DocumentList, day: dt.date) -> list[Document]:
    annual = listed.of_form(*ANNUAL_FORMS)[:1]
    quarterly = [
        q for q in listed.of_form("10-Q") if all(q.published > a.published for a in annual)
    ]
    current = listed.of_form(*CURRENT_FORMS)
    releases = [each for each in current if "2.02" in each.items][:2]
    recent = [each for each in current if (day - each.published).days <= EVENT_DAYS]
    events = [each for each in recent if not set(each.items) <= set(_QUIET_ITEMS)]
    events.sort(key=lambda each: set(each.items).isdisjoint(_GRAVE_ITEMS))
    others = [
        each
        for each in listed.documents
        if each.source != SUPPLIED
        and not each.items
        and (each.form is None or each.form.startswith(("EX-", "6-K", "8-K")))
    ]
    wanted = [*annual, *quarterly[:1], *releases, *events[:MAX_EVENTS], *others[:_OTHERS_READ]]
    return [each for each in listed.documents if each in wanted]


def _from_documents(opened: Sequence[Opened], day: dt.date) -> Highlights:
    """`opened` is newest first."""
    described = sorted(opened, key=lambda each: not each.text.with_role("business"))
    found = Highlights(business=_first(described, _business))
    fresh = [each for each in opened if (day - each.document.published).days <= _RESULTS_DAYS]
    reporting = [each for each in fresh if _has_results(each)]
    period = [
        each
        for each in reporting
        if (reporting[0].document.published - each.document.published).days <= _RELEASE_LEAD_DAYS
    ]
    releases = [each for each in period if not each.text.with_role("discussion")]
    reports = [each for each in period if each not in releases]
    found.results = _first([*releases, *reports], lambda each: _results(each).totals)
    found.drivers = _first([*reports, *releases], lambda each: _results(each).drivers)
    # Guidance may be cut or withdrawn between results.
    later = [e for e in fresh if not period or e.document.published > period[0].document.published]
    found.outlook = _first([*later, *releases, *reports], _outlook)
    recent = [each for each in opened if (day - each.document.published).days <= EVENT_DAYS]
    events = [event for each in recent for event in _events(each, each in reporting)]
    events.sort(key=lambda event: set(event.document.items).isdisjoint(_GRAVE_ITEMS))
    found.events = events[:MAX_EVENTS]
    return found


def _has_results(opened: Opened) -> bool:
    found = _results(opened)
    return bool(found.totals or (found.drivers and opened.text.with_role("discussion")))


def _first(opened: Sequence[Opened], pick: Callable[[Opened], Sequence[Pick]]) -> Excerpt | None:
    return next((Excerpt(each.document, picks) for each in opened if (picks := pick(each))), None)


def _events(opened: Opened, has_results: bool) -> list[Excerpt]:
    """Each item of an 8-K that tells of something, or the opening of another short text."""
    events, text = [], opened.text
    attached = [passage for passage in text.passages if passage.exhibit]
    has_items = False
    for name, passages in groupby(text.passages, lambda passage: passage.section):
        if item := re.match(r"Item (\d\.\d\d)", name):
            has_items, picks = True, opening(list(passages))
            # An item may only say that a release is attached.
            if attached and (not picks or "press release" in picks[0].text.lower()):
                picks = [] if has_results else opening(attached) or picks
            if picks and (item[1] not in _QUIET_ITEMS or (item[1] == "2.02" and not has_results)):
                events.append(Excerpt(opened.document, picks, ITEM_NAMES.get(item[1], "")))
    if has_items or has_results or text.roles or opened.form in (*ANNUAL_FORMS, "10-Q"):
        return list({event.picks[0].text: event for event in events}.values())
    picks = opening(attached or text.passages)
    return [Excerpt(opened.document, picks)] if picks else []


def _reported_in(opened: Opened) -> Sequence[Passage]:
    """A report's discussion, or the start of a release."""
    text = opened.text
    if text.with_role("discussion") or opened.form in (*ANNUAL_FORMS, "10-Q"):
        return text.with_role("discussion")
    attached = [passage for passage in text.passages if passage.exhibit]
    return (attached or text.passages)[:_RELEASE_PASSAGES]


# A backtest asks for the same documents day after day.
@lru_cache(maxsize=32)
def _business(opened: Opened) -> Sequence[Pick]:
    return business(opened.text)


@lru_cache(maxsize=32)
def _results(opened: Opened) -> Results:
    return results(opened.text, _reported_in(opened))


@lru_cache(maxsize=32)
def _outlook(opened: Opened) -> Sequence[Pick]:
    return outlook(_reported_in(opened))


@lru_cache(maxsize=16)
def _new_risks(report: Opened, earlier: tuple[Opened, ...]) -> Sequence[Pick]:
    before = [passage for each in earlier for passage in each.text.with_role("risks")]
    return new_risks(compare(report.text.with_role("risks"), before)) if before else []
