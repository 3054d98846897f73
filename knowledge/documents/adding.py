"""Adding a user's file, or a text that a client found, to a company's documents."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import anyio.to_thread

from ...core.asof import parse_date
from ...core.errors import BadInput, DeskError, clip
from ...core.formats.markdown import one_line
from ...core.services import Services
from ...market.files.documents import form_in, read_document_file, split_name
from ...market.kinds.documents import InMemory
from ...market.sources.base import known_after
from ...market.view import MarketView
from .library import DocumentLibrary, Opened
from .store import ADDED, SUPPLIED, NewDocument

MAX_SUPPLIED_CHARACTERS = 200_000
MAX_TITLE_CHARACTERS = 200
MAX_ORIGIN_CHARACTERS = 300


@dataclass(frozen=True)
class Added:
    opened: Opened
    is_new: bool
    warnings: Sequence[str]

    def __str__(self) -> str:
        document, text = self.opened.document, self.opened.text
        return (
            f"{'Added' if self.is_new else 'Already had'} {document.id}: {len(text.passages):,} "
            f"passage(s) in {len(text.sections)} section(s), known from "
            f"{document.known_at:%Y-%m-%d %H:%M} UTC."
        )


async def add_file(
    services: Services, ticker: str, path: Path, date: str | None = None, title: str | None = None
) -> Added:
    """`date` is the day it was published. Default: the one that starts its name, or else today."""
    now = services.now()
    named_day, named_title = split_name(path.stem)
    day = parse_date(date) if date else named_day
    # East of Greenwich, today can be tomorrow in UTC.
    if day and day > max(now.date(), now.astimezone().date()):
        raise BadInput(f"{day} is in the future. Give the day that it was published as --date.")
    try:
        content = await anyio.to_thread.run_sync(read_document_file, path)
        title = _title(title or named_title)
        text = await services.get(DocumentLibrary).split(InMemory(content), form_in(title))
    except DeskError as error:
        raise BadInput(f"{clip(path.name, 100)} was not added. {error}") from None
    if text.form and not form_in(title):
        title = f"{text.form} {title}"
    known_at = min(known_after(day), now) if day else now
    new = NewDocument(ticker, title, content, day or now.date(), known_at, ADDED)
    undated = "It has no date, so no earlier day sees it. To date it, add it again with --date."
    return await _add(services, new, [] if day else [undated])


async def add_supplied(
    services: Services,
    view: MarketView,
    title: str,
    text: str,
    origin: str | None = None,
    run_id: str | None = None,
) -> Added:
    """`view` is today's. The text is known from now, whatever date it is about."""
    if not text.strip() or len(text) > MAX_SUPPLIED_CHARACTERS:
        raise BadInput(
            f"Give a text of 1 to {MAX_SUPPLIED_CHARACTERS:,} characters. For a longer file, the "
            "user can run: tickerdesk documents add."
        )
    if origin and len(origin) > MAX_ORIGIN_CHARACTERS:
        raise BadInput(f"Give a source of at most {MAX_ORIGIN_CHARACTERS} characters.")
    title, content = _title(title), text.encode()
    await services.get(DocumentLibrary).split(InMemory(content), None)
    today, origin = view.as_of.date, one_line(origin or "") or None
    new = NewDocument(view.ticker, title, content, today, services.now(), SUPPLIED, origin, run_id)
    return await _add(services, new, [])


async def _add(services: Services, new: NewDocument, warnings: Sequence[str]) -> Added:
    library = services.get(DocumentLibrary)
    document, is_new = await library.added.add(new)
    reading = await library.open([document])
    if not reading.opened:
        raise DeskError(reading.warnings[0])
    return Added(reading.opened[0], is_new, [*warnings, *reading.warnings])


def _title(given: str) -> str:
    if not 1 <= len(title := one_line(given)) <= MAX_TITLE_CHARACTERS:
        raise BadInput(f"Give a title of 1 to {MAX_TITLE_CHARACTERS} characters.")
    return title
