"""The documents that were known at an instant, and their texts, each read only once."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import anyio
import anyio.to_thread
from cachetools import LRUCache

from ...core.background import BackgroundTasks
from ...core.discovery import preload
from ...core.errors import DeskError
from ...core.services import Service, Services
from ...market.kinds.documents import DOCUMENTS, Document, DocumentFiles
from ...market.listings import is_american
from ...market.view import MarketView
from .listing import DocumentList, merged
from .ranking import TextIndex
from .store import AddedDocuments, TextCache
from .text import DocumentText, Unreadable

NO_CONTACT = (
    "The company's filings, and its accounts as first filed, are missing: the SEC asks every "
    "caller for a contact. Give your name and e-mail: tickerdesk install CLIENT --sec-contact, "
    "the plugin's or bundle's settings, or sec_contact (TRADINGAGENTS_SEC_CONTACT)."
)
_KEPT_IN_MEMORY = 48


@dataclass(frozen=True)
class Opened:
    document: Document
    index: TextIndex

    @property
    def text(self) -> DocumentText:
        return self.index.text

    @property
    def form(self) -> str | None:
        return self.document.form or self.text.form


@dataclass
class Reading:
    """The documents that could be read, in the order asked for, and what became of the others."""

    opened: list[Opened] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # Still being read, in the background.
    pending: list[Document] = field(default_factory=list)


class DocumentLibrary(Service):
    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self.added = AddedDocuments(self.settings)
        self._cache = TextCache(self.settings)
        self._indexes = LRUCache[str, TextIndex](_KEPT_IN_MEMORY)
        self._reading: BackgroundTasks[str, TextIndex | DeskError] = BackgroundTasks()
        self._at_once = anyio.Semaphore(3)

    async def listing(self, view: MarketView, run_id: str | None = None) -> DocumentList:
        """Reads none of their files."""
        listed = await view.get(DOCUMENTS)
        added = await self.added.known(view.ticker, view.as_of, run_id)
        warnings = [NO_CONTACT] if self._lacks_contact(view) else listed.warnings
        return DocumentList(view.ticker, merged(listed.items, added), warnings)

    async def open(self, documents: Sequence[Document], seconds: float | None = None) -> Reading:
        """One that cannot be read is a warning. After `seconds`, the rest are left `pending`."""
        versions = [self._version(document.files, document.form) for document in documents]
        found: dict[str, TextIndex | DeskError] = {}
        tasks = {}
        for version, document in zip(versions, documents, strict=True):
            if version in self._indexes:
                found[version] = self._indexes[version]
            else:
                tasks[version] = self._reading.start(
                    version, partial(self._index, document, version)
                )
        if tasks:
            await asyncio.wait(tasks.values(), timeout=seconds)
        found |= {version: task.result() for version, task in tasks.items() if task.done()}
        reading = Reading()
        for version, document in zip(versions, documents, strict=True):
            result = found.get(version)
            if result is None:
                reading.pending.append(document)
            elif isinstance(result, DeskError):
                reading.warnings.append(f"{document.id} was not read. {result}")
            else:
                reading.opened.append(Opened(document, result))
                reading.warnings += [f"{document.id}: {each}" for each in result.text.warnings]
        return reading

    async def split(
        self, files: DocumentFiles, form: str | None, items: Sequence[str] = ()
    ) -> DocumentText:
        """From the cache, if it has been split before. So is the error of an unreadable one."""
        version = self._version(files, form)
        if (text := await self._cache.get(version)) is not None:
            return text
        await preload(".splitting", __package__)
        from .splitting import split_files

        try:
            async with self._at_once:
                text = await split_files(files, form, items, self.settings.file_encoding)
        except Unreadable as error:
            await self._cache.put(version, error)
            raise
        if text.is_whole:
            await self._cache.put(version, text)
        return text

    async def stop(self) -> None:
        await self._reading.stop()

    async def aclose(self) -> None:
        await self.added.aclose()
        await self._cache.aclose()

    async def _index(self, document: Document, version: str) -> TextIndex | DeskError:
        """Returns the error instead of raising it, since there may be no caller waiting."""
        try:
            text = await self.split(document.files, document.form, document.items)
        except DeskError as error:
            return error
        index = await anyio.to_thread.run_sync(TextIndex, text)
        if text.is_whole:
            self._indexes[version] = index
        return index

    def _version(self, files: DocumentFiles, form: str | None) -> str:
        return f"{form} {self.settings.file_encoding} {files.version}"

    def _lacks_contact(self, view: MarketView) -> bool:
        wants_edgar = "sec_edgar" in self.settings.data_vendors[DOCUMENTS.setting]
        is_online = not self.settings.demo and self.settings.data_dir is None
        could_ask = is_online and wants_edgar and is_american(view.ticker)
        return could_ask and not self.settings.sec_contact
