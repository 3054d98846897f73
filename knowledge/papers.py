"""Reading PDFs in the background, so that a slow one holds up no call and is read only once."""

import asyncio
from functools import partial
from pathlib import Path

import anyio.to_thread

from ..core.background import BackgroundTasks
from ..core.errors import BadInput, DeskError
from ..core.services import Service, Services
from ..core.storage.files import file_stamp
from .pdf import read_pdf

# Leaves a call time for its other work within the 45 seconds that it may take.
WAIT_SECONDS = 30
# A client asks for a paper page by page and then saves it, so the last few texts are kept. A check
# of whether a file can be read holds little, and a listing needs one for every file.
_KEPT_TEXTS, _KEPT_CHECKS = 4, 1000
_Readings = BackgroundTasks[object, str | BadInput]


class StillReading(DeskError):
    """The PDF is still being read in the background. A later call gets the result."""


class Papers(Service):
    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._texts: _Readings = BackgroundTasks(_KEPT_TEXTS)
        self._checks: _Readings = BackgroundTasks(_KEPT_CHECKS)

    async def text(self, path: Path, *, patient: bool = False) -> str:
        """Raises StillReading after WAIT_SECONDS, unless `patient`."""
        return await _result(self._reading(path, False), None if patient else WAIT_SECONDS)

    async def check_readable(self, path: Path, seconds: float) -> None:
        """Raises BadInput if the file cannot be ingested, or StillReading after `seconds`."""
        await _result(self._reading(path, True), seconds)

    async def stop(self) -> None:
        await self._texts.stop()
        await self._checks.stop()

    def _reading(self, path: Path, check_only: bool) -> asyncio.Task[str | BadInput]:
        tasks = self._checks if check_only else self._texts
        return tasks.start((path, file_stamp(path)), partial(self._read, path, check_only))

    async def _read(self, path: Path, check_only: bool) -> str | BadInput:
        """Returns the error instead of raising it, since there may be no caller waiting."""
        read = partial(read_pdf, path, self.settings, check_only=check_only)
        try:
            return await anyio.to_thread.run_sync(read, abandon_on_cancel=True)
        except BadInput as error:
            return BadInput(str(error))


async def _result(reading: asyncio.Task[str | BadInput], seconds: float | None) -> str:
    await asyncio.wait([reading], timeout=seconds)
    if not reading.done():
        raise StillReading(
            "The PDF is still being read, and nothing was saved. Repeat this call to wait for it."
        )
    if isinstance(result := reading.result(), BadInput):
        raise BadInput(str(result))
    return result
