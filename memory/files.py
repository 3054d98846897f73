"""Where each memory lives: one SQLite file per memory id."""

import logging
import re
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

import anyio
import anyio.to_thread
from pydantic import TypeAdapter, ValidationError

from ..core.errors import BadInput, clip, explain
from ..core.services import Service, Services
from ..core.settings import Settings
from ..core.settings.fields import Name
from ..core.storage.database import Database, Parameters, Row
from ..core.storage.files import safe_name
from ..core.storage.snapshot import copy_database
from .legacy import BACKUP_SUFFIX, is_old_file
from .schema import migrations

log = logging.getLogger(__name__)

FILE_NAME = "memory.db"
# Each open file holds two threads and several descriptors.
MAX_OPEN = 16
_CLIENT_PATH = re.compile(r"(?:\./)?runs/memory/(?:([^/]+)/)?memory\.db")
_CONVERTING = (
    "Converting %s, a memory of TradingAgents, after a backup named *%s. TradingAgents can no "
    "longer write to it directly: point its TRADINGAGENTS_MEMORY_MCP_URL at this server."
)
_NAME = TypeAdapter(Name)


def choose_memory(
    settings: Settings, memory_id: str | None = None, db_path: str | None = None
) -> str | None:
    """The id of the memory that a request means. None is the memory that has no id."""
    if db_path is None:
        return settings.memory_id if memory_id is None else _checked(memory_id)
    named = _id_in_path(settings, db_path)
    if memory_id is not None and _checked(memory_id) != named:
        raise BadInput("db_path and memory_id name different memories. Give one of them.")
    return named


def _id_in_path(settings: Settings, db_path: str) -> str | None:
    with suppress(RuntimeError, ValueError):
        if Path(db_path).expanduser().absolute() == path_of(settings, None):
            return None
    if match := _CLIENT_PATH.fullmatch(db_path.replace("\\", "/")):
        return match[1] and _checked(match[1], "The memory id in db_path")
    raise BadInput(
        f"db_path {clip(db_path)!r} is not a memory of this server. Give null, "
        "runs/memory/memory.db, runs/memory/<id>/memory.db or the server's own "
        "TRADINGAGENTS_MEMORY_DB_PATH; or use memory_id."
    )


def _checked(memory_id: str, field: str = "memory_id") -> str:
    try:
        return _NAME.validate_python(memory_id)
    except ValidationError as error:
        raise BadInput(f"{field} {clip(memory_id)!r} is not an id: {explain(error)}.") from None


def path_of(settings: Settings, memory_id: str | None) -> Path:
    if memory_id is None:
        return settings.memory_db_path or settings.home / "memory" / FILE_NAME
    if memory_id.lower().startswith(FILE_NAME):
        raise BadInput(f"memory_id may not start with {FILE_NAME}, a file's name. Choose another.")
    return settings.home / "memory" / safe_name(memory_id) / FILE_NAME


def unknown_memory(settings: Settings, memory_id: str | None) -> str | None:
    """A notice, as a mistyped id would otherwise read as a desk that has made no call."""
    if memory_id and not path_of(settings, memory_id).exists():
        return f"There is no memory {memory_id!r} yet. Check the id."
    return None


class MemoryFiles(Service):
    def __init__(self, services: Services) -> None:
        super().__init__(services)
        # Least recently used first.
        self._databases: dict[str | None, Database] = {}
        # Of unconverted files, by their path and state.
        self._copies: dict[object, Database] = {}
        self._scratch: tempfile.TemporaryDirectory[str] | None = None
        self._looking = anyio.Lock()

    async def open(self, memory_id: str | None, *, convert: bool = True) -> Database:
        """Open a memory for writing. Its first use creates the file.

        A file of TradingAgents, which may still be using it, is converted only with `convert`.
        Otherwise this is a converted copy, and what is written to it is not kept.
        """
        if memory_id not in self._databases:
            path = path_of(self.settings, memory_id)
            async with self._looking:
                is_old = await anyio.to_thread.run_sync(is_old_file, path)
                if is_old and not convert and memory_id not in self._databases:
                    return await self._copy_of(path)
            if is_old and memory_id not in self._databases:
                log.warning(_CONVERTING, path, BACKUP_SUFFIX)
                self.services.notices.append(_CONVERTING % (path, BACKUP_SUFFIX))
        database = self._databases.pop(memory_id, None)
        if database is None:
            path = path_of(self.settings, memory_id)
            database = Database(path, migrations(path), adopts="decisions")
        self._databases[memory_id] = database
        if not database.is_open:
            for other in [each for each in self._databases.values() if each.is_open][:-MAX_OPEN]:
                if other.is_idle:
                    await other.aclose()
        return database

    async def read(self, memory_id: str | None, sql: str, parameters: Parameters = ()) -> list[Row]:
        """Returns no rows if the memory does not exist, and does not create it."""
        if memory_id not in self._databases and not path_of(self.settings, memory_id).exists():
            return []
        return await (await self.open(memory_id, convert=False)).read(sql, parameters)

    async def aclose(self) -> None:
        for database in (*self._databases.values(), *self._copies.values()):
            await database.aclose()
        if self._scratch:
            self._scratch.cleanup()

    def is_own(self, memory_id: str | None) -> bool:
        """False while only a copy of it has been read."""
        return memory_id in self._databases

    async def _copy_of(self, path: Path) -> Database:
        files = (file for file in (path, Path(f"{path}-wal")) if file.exists())
        state = (path, *((file.stat().st_mtime_ns, file.stat().st_size) for file in files))
        if state not in self._copies:
            for outdated in [key for key, copy in self._copies.items() if copy.is_idle]:
                copy = self._copies.pop(outdated)
                await copy.aclose()
                shutil.rmtree(copy.path.parent, ignore_errors=True)
            self._scratch = self._scratch or tempfile.TemporaryDirectory(prefix="tickerdesk-")
            target = Path(tempfile.mkdtemp(dir=self._scratch.name)) / FILE_NAME
            await anyio.to_thread.run_sync(copy_database, path, target)
            self._copies[state] = Database(target, migrations(target), adopts="decisions")
        return self._copies[state]


class Store:
    """One table of one memory. Cheap to make: the connection belongs to `MemoryFiles`."""

    def __init__(self, services: Services, memory_id: str | None) -> None:
        self.services = services
        self.memory_id = memory_id

    async def read(self, sql: str, parameters: Parameters = ()) -> list[Row]:
        return await self.services.get(MemoryFiles).read(self.memory_id, sql, parameters)

    async def database(self) -> Database:
        return await self.services.get(MemoryFiles).open(self.memory_id)
