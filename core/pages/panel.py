"""A part of a page that needs a vendor. One that fails or is slow costs only itself."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from ..errors import DeskError
from ..services import Services

log = logging.getLogger(__name__)
T = TypeVar("T", covariant=True)
V = TypeVar("V")

BUG = "A bug in Tickerdesk stopped this. See the server's log."

# Called with the services, and then with its own arguments.
Query = Callable[..., Awaitable[V]]


@dataclass(frozen=True)
class Panel(Generic[T]):
    value: T | None = None
    problem: str | None = None
    loading: bool = False


class PanelLoader(Protocol):
    async def __call__(self, query: Query[V], /, *arguments: Hashable) -> Panel[V]: ...


async def load_panel(
    services: Services, query: Query[V], *arguments: Hashable, seconds: float
) -> Panel[V]:
    try:
        return Panel(await asyncio.wait_for(query(services, *arguments), seconds))
    except DeskError as error:
        return Panel(problem=services.settings.scrub(error.for_page))
    except TimeoutError:
        return Panel(problem=f"Its source did not answer in {seconds:g} seconds. Try again.")
    except Exception:
        log.exception("A panel failed")
        return Panel(problem=BUG)
