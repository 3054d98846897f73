"""From a folder of PDFs to articles, drafted by the server's model or handed to the client."""

import itertools
import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path, PureWindowsPath
from typing import Any

import anyio

from ..core.errors import BadInput, DeskError
from ..core.facts import fence
from ..core.formats.paging import choose_page, pages_of
from ..core.llm.client import ModelClient
from ..core.llm.providers import Endpoint, choose_model
from ..core.llm.question import ContextTooSmall, Question
from ..core.llm.usage import Meter, Usage, estimate_tokens
from ..core.services import Services
from .drafting import INSTRUCTIONS, TEMPLATE, Draft
from .library import Wiki
from .papers import Papers, StillReading
from .pdf import MIN_CHARACTERS, find_pdf, ingest_folder, list_pdfs
from .saving import IngestResult, check_year, save

DRAFT_BYTES = 100_000
PAGE_BYTES = 18_000
MAX_LISTED = 25
# How long a listing spends on checking all of its files, and any one of them.
LISTING_SECONDS, CHECK_SECONDS = 30, 5


async def ingest(
    services: Services,
    file: str | None = None,
    overwrite: bool = False,
    on_start: Callable[[str], None] = lambda _: None,
) -> list[IngestResult]:
    """Have the quick model draft each new PDF. One that fails does not stop the others."""
    settings = services.settings
    endpoint = choose_model(settings, "quick")
    outcomes = []
    for path in [find_pdf(settings, file)] if file else list_pdfs(settings):
        earlier = (await _ingested(services)).get(path.name)
        if earlier and not overwrite:
            outcomes.append(_skipped(path, earlier))
            continue
        on_start(path.name)
        meter = Meter()
        try:
            outcome = await _draft(services, endpoint, meter, path, earlier)
        except DeskError as error:
            outcome = IngestResult(path.name, "error", settings.scrub(str(error)))
        outcomes.append(replace(outcome, usage=meter.spent))
    return outcomes


async def ingest_job(services: Services, file: str | None, overwrite: bool) -> dict[str, Any]:
    return summary(services, await ingest(services, file, overwrite), MAX_LISTED)


def summary(
    services: Services, outcomes: list[IngestResult], limit: int | None = None
) -> dict[str, Any]:
    """The outcomes as text and data. Over `limit`, skipped files are left out first."""
    shown = sorted(outcomes, key=lambda outcome: outcome.status == "skipped")[:limit]
    lines = [str(outcome) for outcome in shown]
    if omitted := len(outcomes) - len(shown):
        lines.append(f"{omitted} more not listed. Ask for one by its file name.")
    usage = sum((outcome.usage for outcome in outcomes if outcome.usage), Usage())
    if usage.requests:
        lines.append(f"The model used {usage}.")
    return {
        "text": "\n".join(lines) or f"No PDFs. Put them in {ingest_folder(services.settings)}.",
        "files": [asdict(outcome) for outcome in shown],
        "omitted": omitted,
        "usage": asdict(usage),
    }


async def check_pdfs(services: Services, overwrite: bool) -> list[IngestResult]:
    """Which PDFs await a draft, and what is wrong with those that cannot have one."""
    deadline = anyio.current_time() + LISTING_SECONDS
    ingested, outcomes = await _ingested(services), []
    for path in list_pdfs(services.settings):
        if path.name in ingested and not overwrite:
            outcomes.append(_skipped(path, ingested[path.name]))
        else:
            outcomes.append(await _check_readable(services, path, deadline - anyio.current_time()))
    return outcomes


async def _check_readable(services: Services, path: Path, seconds_left: float) -> IngestResult:
    if seconds_left > 0:
        try:
            with suppress(StillReading):
                await services.get(Papers).check_readable(path, min(seconds_left, CHECK_SECONDS))
                return IngestResult(path.name, "new", "Call wiki_ingest with this file.")
        except BadInput as error:
            return IngestResult(path.name, "error", str(error))
    advice = "There was no time to open it. Call wiki_ingest again, or with this file."
    return IngestResult(path.name, "unchecked", advice)


async def page_to_draft_from(services: Services, file: str, page: int) -> dict[str, Any]:
    """One page of a PDF's text, with what a client needs to draft from it."""
    path = find_pdf(services.settings, file)
    paper = await services.get(Papers).text(path)
    shown = choose_page(pages_of(paper, PAGE_BYTES), page)
    steps = f"{INSTRUCTIONS} Then call wiki_save with file={json.dumps(file)} and:\n{TEMPLATE}"
    if page < shown.pages:
        steps = f"Read on with page={page + 1}. {steps}"
    if earlier := (await _ingested(services)).get(file):
        steps = f"The article {earlier} already comes from this PDF. {steps}"
    return {
        "file": file,
        **shown.position(),
        "instructions": steps,
        "content": _fence_lines(shown.content),
    }


def _fence_lines(text: str) -> str:
    """Without control characters, and runs of empty lines."""
    lines = ("".join(filter(str.isprintable, " ".join(row.split()))) for row in text.splitlines())
    return fence(re.sub(r"\n{3,}", "\n\n", "\n".join(lines)), keep_lines=True)


async def _ingested(services: Services) -> dict[str, str]:
    """Article ids by the name of their PDF. An article may give that name with a folder."""
    articles = (await services.get(Wiki).shelf()).articles.values()
    return {PureWindowsPath(file).name: a.id for a in articles if (file := a.front.source.file)}


def _skipped(path: Path, article_id: str) -> IngestResult:
    return IngestResult(
        path.name, "skipped", f"The article {article_id} comes from it.", article_id
    )


async def _draft(
    services: Services, endpoint: Endpoint, meter: Meter, path: Path, earlier: str | None
) -> IngestResult:
    paper = await services.get(Papers).text(path, patient=True)
    refusals: list[str] = []

    def check(draft: Draft) -> None:
        try:
            check_year(services, draft.article(path.name))
        except BadInput as error:
            refusals.append(str(error))
            raise

    client, question = services.get(ModelClient), Question(INSTRUCTIONS, "", Draft, check)
    shown = _opening(paper, await client.room(endpoint, question))
    try:
        draft = await client.ask(endpoint, replace(question, prompt=fence(shown)), meter)
    except DeskError as error:
        if not refusals:
            raise
        return IngestResult(path.name, "invalid", services.settings.scrub(str(error)))
    draft.id = earlier or await _free_id(services, draft.id)
    outcome = await save(services, draft.article(path.name), paper, overwrite=earlier is not None)
    if len(shown) < len(paper):
        cut = f"The model read the first {len(shown):,} of {len(paper):,} characters."
        return replace(outcome, message=f"{outcome.message} {cut}")
    return outcome


def _opening(paper: str, tokens: int | None) -> str:
    shown = pages_of(paper, DRAFT_BYTES)[0]
    while tokens is not None and estimate_tokens(fence(shown)) > tokens:
        if len(shown) < MIN_CHARACTERS * 10:
            raise ContextTooSmall("The model's context is too small for a paper. Choose a larger.")
        shown = pages_of(shown, len(shown.encode()) * 9 // 10)[0]
    return shown


async def _free_id(services: Services, wanted: str) -> str:
    """A second paper on momentum becomes `momentum-2`, and replaces nothing."""
    wiki = services.get(Wiki)
    taken = (await wiki.shelf()).articles
    ids = itertools.chain([wanted], (f"{wanted}-{number}" for number in itertools.count(2)))
    return next(id for id in ids if id not in taken and not (wiki.folder / f"{id}.md").exists())
