"""What a server does between calls: load what a first run needs, and give back freed memory."""

import ctypes
import gc
import sys
from contextlib import suppress

import anyio
import anyio.to_thread

from ..core.asof import AsOf
from ..core.discovery import preload
from ..core.errors import DeskError
from ..core.llm.client import ModelClient
from ..core.llm.providers import choose_model
from ..core.services import Services
from ..knowledge.library import Wiki
from ..market.calendars import load_calendar
from ..market.listings import US

# A client lists the tools as soon as it has started the server, and loading would slow that.
START_SECONDS = 0.5
RELEASE_SECONDS = 5
_FOR_A_RUN = (
    "market.snapshot",
    "core.checks.check",
    "agents.evidence.filings",
    "knowledge.documents.splitting",
)


async def keep_up(services: Services) -> None:
    """Until cancelled. It asks no vendor and no model."""
    await anyio.sleep(START_SECONDS)
    if services.settings.offers("analysis"):
        await warm_up(services)
        # Or the collector would look through all those modules in the middle of a run.
        gc.freeze()
    # glibc keeps what was freed, about 18 MB for each filing read, until it is told not to.
    trim = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None
    while trim:
        await anyio.to_thread.run_sync(trim, 0)
        await anyio.sleep(RELEASE_SECONDS)


async def warm_up(services: Services) -> None:
    settings = services.settings
    await anyio.to_thread.run_sync(load_calendar, US.calendar)
    for module in _FOR_A_RUN:
        await preload(f"..{module}", __package__)
    if not settings.demo and settings.data_dir is None:
        await preload("yfinance")
    if settings.names_a_model:
        # The run that needs the model says what is wrong with its settings.
        with suppress(DeskError):
            for tier in ("quick", "deep"):
                await services.get(ModelClient).prepare(choose_model(settings, tier))
    if settings.knowledge_base_enabled:
        now = services.now()
        await services.get(Wiki).edition(AsOf(now, now.date(), live=True))
