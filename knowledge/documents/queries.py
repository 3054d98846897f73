"""Listing, searching and reading a company's documents, as they were known at a view's instant."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ...core.errors import BadInput, clip
from ...core.formats.paging import choose_page, pages_of_items
from ...core.services import Services
from ...core.tickers import parse_ticker
from ...market.kinds.documents import ANNUAL_FORMS, Document
from ...market.market import Market
from ...market.view import MarketView
from .comparing import changes_in
from .library import DocumentLibrary
from .listing import DocumentList
from .ranking import TextIndex, absent_words, rank, statements_named
from .results import (
    Contents,
    Extras,
    Passages,
    Quote,
    none_known,
    pointer_warning,
    quote,
    wrapper_warnings,
)
from .sections import Role, role_of
from .text import Passage

MAX_RESULTS = 10
MAX_QUERY_CHARACTERS = 1000
# A reply holds each passage twice, as text and as data.
PAGE_CHARACTERS = 14_000
_LABEL_CHARACTERS = 200
DOCUMENTS_PER_PAGE = 60
_SECTIONS_LISTED = 60
# A passage from a document a year older than the newest needs this much more to rank as high.
_YEARLY_DISCOUNT = 0.85
_ROLE_WORDS: dict[str, Role] = {
    "risk": "risks", "risks": "risks", "mda": "discussion", "discussion": "discussion",
    "financials": "statements", "statements": "statements", "accounts": "statements",
}  # fmt: skip


async def list_documents(
    services: Services, view: MarketView, page: int = 1, run_id: str | None = None
) -> Contents:
    listed = await services.get(DocumentLibrary).listing(view, run_id)
    shown = choose_page(pages_of_items(listed.documents, DOCUMENTS_PER_PAGE), page)
    date = view.as_of.date
    return Contents(view.ticker, date, shown.content, shown.number, shown.pages, listed.warnings)


async def search_documents(
    services: Services,
    view: MarketView,
    query: str,
    document: str | None = None,
    k: int = 5,
    run_id: str | None = None,
    seconds: float | None = None,
) -> Passages:
    """Documents that are not read within `seconds` are left out, as `pending`."""
    if not query.strip() or len(query) > MAX_QUERY_CHARACTERS:
        raise BadInput(f"Give a query of 1 to {MAX_QUERY_CHARACTERS:,} characters.")
    if not 1 <= k <= MAX_RESULTS:
        raise BadInput(f"k is how many passages to return. Give 1 to {MAX_RESULTS}.")
    library = services.get(DocumentLibrary)
    listed = await library.listing(view, run_id)
    chosen = listed.searched if document is None else [listed.named(document)]
    if not chosen:
        return Passages(none_known(view.ticker, view.as_of.date), [], listed.warnings)
    reading = await library.open(chosen, seconds)
    opened = reading.opened
    ages = [(opened[0].document.published - each.document.published).days for each in opened]
    priors = [_YEARLY_DISCOUNT ** min(age / 365, 3) for age in ages]
    hits = rank([each.index for each in opened], priors, query, k)
    summary = (
        f"{len(hits) or 'No'} passage(s) in {len(opened)} document(s) of {view.ticker}, as known "
        f"on {view.as_of.date}."
    )
    if document is None and (others := len(listed.documents) - len(chosen)):
        summary += f" {others} older one(s) are searched only when named as document."
    quotes = [quote(view.ticker, opened[source], passage) for source, passage in hits]
    if hits and (absent := absent_words([each.index for each in opened], query)):
        words = clip(", ".join(absent), _LABEL_CHARACTERS)
        summary += f" Not in any of them: {words}. Check that the passages are on your subject."
    audited = [
        each.id
        for each, (source, passage) in zip(quotes, hits, strict=True)
        if passage.number - 1 in opened[source].index.auditors
    ]
    if audited:
        summary += f" The auditor's words, and not management's: {', '.join(audited)}."
    warnings = [*listed.warnings, *reading.warnings, *wrapper_warnings(opened)]
    return Passages(summary, quotes, warnings, reading.pending)


async def read_document(
    services: Services,
    view: MarketView,
    document: str | None,
    section: str | None = None,
    page: int = 1,
    changes: bool = False,
    run_id: str | None = None,
    seconds: float | None = None,
) -> Passages:
    """By default the last annual report, or else 10-Q. `changes` are by default of the risks."""
    library = services.get(DocumentLibrary)
    listed = await library.listing(view, run_id)
    chosen = listed.named(document) if document else _last_report(listed)
    reading = await library.open([chosen], seconds)
    if reading.pending:
        return Passages(f"{chosen.id} is still being read.", [], [], reading.pending)
    if not reading.opened:
        raise BadInput(reading.warnings[0])
    [opened] = reading.opened
    text, section = opened.text, section or ("risk factors" if changes else None)
    passages = _section_of(opened.index, section, chosen.id) if section else text.passages
    warnings = [*listed.warnings, *reading.warnings, *_amendments(listed, chosen)]
    names = list(dict.fromkeys(passage.section for passage in passages))
    extras = Extras(document=chosen.id)
    if pointers := [name for name in names if name in text.pointers]:
        warnings.append(pointer_warning(opened, pointers))
        extras["pointers"] = pointers
    if changes and not pointers:
        found = await changes_in(library, listed, opened, passages, seconds)
    else:
        found = Passages(f"{chosen.id}.", [quote(view.ticker, opened, each) for each in passages])
    shown = choose_page(pages_of_items(found.quotes, PAGE_CHARACTERS, _size), page)
    if section is None and page == 1:
        extras["sections"] = names[:_SECTIONS_LISTED]
    return replace(
        found,
        summary=f"{found.summary} {shown}.",
        quotes=shown.content,
        warnings=[*warnings, *found.warnings],
        extras=extras | found.extras | Extras(page=shown.number, pages=shown.pages),
    )


async def index_job(services: Services, ticker: str, date: str, ids: list[str]) -> dict[str, Any]:
    """Reads the documents that a call could not wait for."""
    market, library = services.get(Market), services.get(DocumentLibrary)
    view = await market.view(parse_ticker(ticker), await market.as_of(ticker, date))
    listed = await library.listing(view)
    reading = await library.open([each for each in listed.documents if each.id in ids])
    read = [each.document.id for each in reading.opened]
    lines = [f"{len(read)} document(s) of {ticker} are read. Repeat the call.", *reading.warnings]
    return {"text": "\n".join(lines), "read": read, "warnings": reading.warnings}


def _section_of(index: TextIndex, wanted: str, name: str) -> list[Passage]:
    """By item ("1A"), subject ("risk factors"), statement, page ("page 23"), or heading."""
    text, key = index.text, " ".join(wanted.casefold().split()).rstrip(".")
    if page := re.fullmatch(r"p(?:age|\.)? ?(\d{1,5})", key):
        tests = [lambda passage: passage.page == int(page[1])]
    else:
        role = _ROLE_WORDS.get(key) or role_of(key)
        statements = statements_named(key) if "off-balance" not in key else set()
        number = re.fullmatch(r"(?:(part i+)\W*)?(?:item\W*)?(\d{1,2}(?:[a-k]|\.\d\d)?)", key)
        item = number and rf"{number[1] or '(part i+)?'}\W*item {re.escape(number[2])}\.(?!\d)"
        tests = [
            lambda passage: passage.section.casefold() == key,
            lambda passage: bool(item and re.match(item, passage.section.casefold())),
            lambda passage: role is not None and text.roles.get(passage.section) == role,
            lambda passage: index.statement_of.get(passage.number - 1) in statements,
            lambda passage: not number and key in passage.section.casefold(),
            lambda passage: not number and key in passage.heading.casefold(),
        ]
    for test in tests:
        if found := list(filter(test, text.passages)):
            return found
    sections = clip("; ".join(text.sections), 1500)
    raise BadInput(f"{name} has no section {clip(wanted)!r}. Search, or choose from: {sections}.")


def _size(each: Quote) -> int:
    return len(each.text.encode()) + _LABEL_CHARACTERS


def _last_report(listed: DocumentList) -> Document:
    if reports := listed.of_form(*ANNUAL_FORMS) or listed.of_form("10-Q"):
        return reports[0]
    raise BadInput(
        f"No report of {listed.ticker} was known at this date. Name a document: "
        "document_read with only the ticker lists them."
    )


def _amendments(listed: DocumentList, document: Document) -> Sequence[str]:
    """An amendment to a report comes between it and the next of its form."""
    form = (document.form or "").removesuffix("/A")
    if form not in (*ANNUAL_FORMS, "10-Q"):
        return []
    series = listed.of_form(form, f"{form}/A")[::-1]
    at = series.index(document)
    if document.form != form:
        original = [each.id for each in series[:at] if each.form == form][-1:]
        return [f"This amendment may hold only what it changes. Also read {x}." for x in original]
    later = itertools.takewhile(lambda each: each.form != form, series[at + 1 :])
    return [f"{each.id} is a later amendment, and may change this report." for each in later]
