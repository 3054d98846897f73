"""The wiki: the built-in articles and the user's, read again whenever a file changes."""

import os
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import anyio.to_thread

from ..core.asof import AsOf
from ..core.errors import BadInput, NotFound, clip, nearest
from ..core.formats.decoding import Decoding, decodings
from ..core.services import Service, Services
from .article import MAX_ARTICLE_BYTES, WikiArticle, parse_article
from .index import Index, WikiHit

BUILT_IN = Path(__file__).parent / "wiki"
MAX_QUERY_CHARACTERS = 1000
MAX_RESULTS = 10
_MAX_WARNINGS = 5

# A file's path, modification time, change time and size.
Stamp = tuple[str, int, int, int]

# Kept for the process: one changed file, or another home, leaves the other articles as they were.
_parsed = lru_cache(maxsize=256)(parse_article)
_indexed = lru_cache(maxsize=8)(Index)


@dataclass
class Shelf:
    """Every article at one moment, whatever its date."""

    articles: dict[str, WikiArticle] = field(default_factory=dict)
    paths: dict[str, Path] = field(default_factory=dict)
    # Why a file or folder was skipped, by its name.
    problems: dict[str, str] = field(default_factory=dict)
    # For each article whose encoding was guessed.
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Edition:
    """The wiki as it was known at one instant."""

    articles: dict[str, WikiArticle]
    index: Index
    warnings: list[str]

    def search(self, query: str, k: int = 3, section: str | None = None) -> tuple[WikiHit, ...]:
        if not query.strip() or len(query) > MAX_QUERY_CHARACTERS:
            raise BadInput(f"Give a query of 1 to {MAX_QUERY_CHARACTERS:,} characters.")
        if not 1 <= k <= MAX_RESULTS:
            raise BadInput(f"k is the number of articles. Give 1 to {MAX_RESULTS}.")
        return self.index.search(query, k, section)

    def read(self, article_id: str) -> WikiArticle:
        """Also takes the id of a fact, such as `wiki.momentum.2`."""
        name = article_id.strip().lower().removeprefix("wiki.").partition(".")[0]
        if name not in self.articles:
            raise NotFound(
                f"No article {clip(article_id)!r} was known on that date."
                f"{nearest(name, self.articles)}",
                tool_hint="Find ids with wiki_search.",
            )
        return self.articles[name]


class Wiki(Service):
    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self.folder = self.settings.knowledge_base_dir or self.settings.home / "wiki"
        self._folders = [self.folder]
        if self.settings.knowledge_base_builtin and self.folder.resolve() != BUILT_IN.resolve():
            self._folders.insert(0, BUILT_IN)
        self._seen: tuple[list[Stamp], dict[str, str]] | None = None
        self._shelf = Shelf()
        self._lock = anyio.Lock()

    async def shelf(self) -> Shelf:
        async with self._lock:
            if (found := self._scan()) != self._seen:
                self._shelf = await anyio.to_thread.run_sync(
                    _load, *found, self.settings.file_encoding
                )
                self._seen = found
            return self._shelf

    async def edition(self, as_of: AsOf) -> Edition:
        """The only place where articles are filtered by date."""
        shelf = await self.shelf()
        known = tuple(article for article in shelf.articles.values() if article.is_known(as_of))
        async with self._lock:
            index = await anyio.to_thread.run_sync(_indexed, known)
        return Edition({a.id: a for a in known}, index, _warnings(shelf, as_of))

    def _scan(self) -> tuple[list[Stamp], dict[str, str]]:
        stamps: list[Stamp] = []
        problems = {}
        for folder in self._folders:
            try:
                with os.scandir(folder) as entries:
                    stamps += sorted(_stamp(entry) for entry in entries if _is_article(entry.name))
            except OSError as error:
                # The default folder exists only once something is saved.
                if self.settings.knowledge_base_dir or not isinstance(error, FileNotFoundError):
                    problems[folder.name] = (
                        f"Cannot list this folder ({error.strerror}). "
                        "Create it, or correct TRADINGAGENTS_KNOWLEDGE_BASE_DIR."
                    )
        return stamps, problems


def _is_article(name: str) -> bool:
    name = name.lower()
    return name.endswith(".md") and not name.startswith(("_", ".", "~")) and name != "readme.md"


def _stamp(entry: os.DirEntry[str]) -> Stamp:
    try:
        status = entry.stat()
    except OSError:
        # The error is reported when the file is read.
        return entry.path, 0, 0, 0
    return entry.path, status.st_mtime_ns, status.st_ctime_ns, status.st_size


def _load(stamps: list[Stamp], problems: dict[str, str], file_encoding: str | None) -> Shelf:
    """A user's article takes the place of a built-in one with its id."""
    shelf = Shelf(problems=dict(problems))
    for path in (Path(stamp[0]) for stamp in stamps):
        try:
            file = _read(path, file_encoding)
            article = _parsed(file.text)
        except BadInput as error:
            shelf.problems[path.name] = str(error)
            continue
        rival = shelf.paths.get(article.id)
        if rival is not None and rival.parent == path.parent:
            kept, skipped = (path, rival) if path.stem == article.id else (rival, path)
            shelf.problems[skipped.name] = f"{kept.name} has the same id. Change one of them."
            if skipped == path:
                continue
        shelf.articles[article.id], shelf.paths[article.id] = article, path
        shelf.warnings += file.warnings(path.name)
    return shelf


def _read(path: Path, file_encoding: str | None) -> Decoding:
    try:
        if not path.is_file():
            raise BadInput("This is not a file. Remove or rename it.")
        if path.stat().st_size > MAX_ARTICLE_BYTES:
            raise BadInput(f"The article is over {MAX_ARTICLE_BYTES:,} bytes. Split it.")
        # An article drafted from a PDF may hold a NUL where the PDF had a ligature.
        if not (found := decodings(path.read_bytes(), file_encoding, allow_nul=True)):
            raise BadInput("It is not text in a known encoding. Save it as UTF-8.")
        return found[0]
    except OSError as error:
        raise BadInput(f"Cannot read it ({error.strerror}). Check its permissions.") from None


def _warnings(shelf: Shelf, as_of: AsOf) -> list[str]:
    warnings = [f"Wiki: skipped {name}. {why}" for name, why in shelf.problems.items()]
    if (more := len(warnings) - _MAX_WARNINGS) > 0:
        warnings[_MAX_WARNINGS:] = [f"Wiki: skipped {more} more. Run `tickerdesk wiki check`."]
    warnings += [f"Wiki: {warning}" for warning in shelf.warnings[:_MAX_WARNINGS]]
    undated = sum(article.front.source.year is None for article in shelf.articles.values())
    if undated and not as_of.live:
        warnings.append(f"Wiki: {undated} article(s) with no source year left out of a past date.")
    return warnings
