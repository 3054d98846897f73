"""Checking a draft, and writing it into the user's folder."""

import re
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Literal

import anyio.to_thread

from ..core.checks.verdict import MARK
from ..core.errors import BadInput
from ..core.llm.usage import Usage
from ..core.services import Services
from ..core.storage.files import write_text
from .article import WikiArticle, parse_article
from .library import BUILT_IN, Wiki
from .papers import Papers
from .pdf import find_pdf


@dataclass(frozen=True)
class IngestResult:
    """What became of one PDF or draft. `new` is a readable PDF that awaits its draft."""

    file: str | None
    status: Literal["created", "skipped", "invalid", "error", "new", "unchecked"]
    message: str
    id: str | None = None
    # The draft's figures and year that were not found in the PDF.
    flagged: list[str] = field(default_factory=list)
    # What the server's model spent on it, whether or not an article came of it.
    usage: Usage | None = None

    def __str__(self) -> str:
        return f"{self.file or self.id}: {self.status}. {self.message}"


async def save_draft(
    services: Services, markdown: str, file: str | None, overwrite: bool
) -> IngestResult:
    """A client's draft, checked against the PDF that `file` or its own `source.file` names."""
    article, paper = parse_article(_unfenced(markdown)), None
    if name := file or article.front.source.file:
        path = find_pdf(services.settings, name)
        paper = await services.get(Papers).text(path)
        source = article.front.source.model_copy(update={"file": path.name})
        article = replace(article, front=article.front.model_copy(update={"source": source}))
    return await save(services, article, paper, overwrite)


def _unfenced(markdown: str) -> str:
    """Models often wrap a whole draft in a code block."""
    fenced = re.fullmatch(r"`{3,}\w*\r?\n(.*\n)`{3,}", markdown.strip(), re.DOTALL)
    return fenced[1] if fenced else markdown


def check_year(services: Services, article: WikiArticle) -> None:
    year = article.front.source.year
    if year is not None and year > services.now().year:
        raise BadInput(f"source.year {year} is in the future. Give the year printed on the paper.")


async def save(
    services: Services, article: WikiArticle, paper: str | None, overwrite: bool
) -> IngestResult:
    check_year(services, article)
    path = await _place_for(services.get(Wiki), article.id, overwrite)
    flagged: list[str] = []
    verdict = "It names no PDF, so its figures were not checked."
    if paper is not None:
        from .verify import flag_figures

        article, flagged = await anyio.to_thread.run_sync(flag_figures, article, paper)
        verdict = "Every figure was found in the PDF."
    if flagged:
        verdict = (
            f"Review what the PDF does not have: {', '.join(flagged[:40])}. Search leaves out a "
            f"sentence until its {MARK} is removed."
        )
    # The marks may have taken it over the size limit.
    parse_article(article.markdown)
    await anyio.to_thread.run_sync(partial(write_text, path, article.markdown, overwrite=overwrite))
    message = f"Saved as {path}. {verdict}"
    return IngestResult(article.front.source.file, "created", message, article.id, flagged)


async def _place_for(wiki: Wiki, article_id: str, overwrite: bool) -> Path:
    """The path to save to. Both the id and the file name are checked, since they may differ."""
    paths = (await wiki.shelf()).paths
    existing = paths.get(article_id)
    if existing and not overwrite:
        raise BadInput(
            f"The article {article_id} exists. Choose another id, or ask to overwrite it."
        )
    if existing and existing.parent != BUILT_IN:
        return existing
    path = wiki.folder / f"{article_id}.md"
    if path != existing and path in paths.values():
        raise BadInput(f"{path.name} holds another article. Rename it, or choose another id.")
    return path
