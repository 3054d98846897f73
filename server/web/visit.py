"""What one drawing of a page knows: who asks, with what, and where it will be shown."""

from collections.abc import Awaitable, Callable, Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar
from urllib.parse import urlencode

from ...agents.methods.fact_text import in_words
from ...core.errors import BadInput, clip
from ...core.formats.tables import Upload
from ...core.pages import Site, render
from ...core.pages.panel import Panel, Query
from ...core.ratings import ACTION_OF
from ...core.services import Services
from .panels import Panels, Retry

T = TypeVar("T")

# After this a page is sent without its slow panels, and renews itself.
PAGE_SECONDS = 2.5


@dataclass(frozen=True)
class Visit:
    services: Services
    # From the path, and from the query or the form.
    given: Mapping[str, str] = field(default_factory=dict)
    # None in a chat, where a page has no navigation and no form.
    site: Site | None = None
    # Why the form that was just sent was refused.
    problem: str | None = None
    upload: Upload | None = None
    query: Mapping[str, str] = field(default_factory=dict)
    # How long to wait for a panel, if not PAGE_SECONDS.
    seconds: float | None = None
    retry: Retry = "nothing"

    def text(self, name: str) -> str | None:
        return self.given.get(name, "").strip() or None

    def whole_number(self, name: str, usual: int, most: int) -> int:
        text = self.text(name) or str(usual)
        if not (text.isdecimal() and len(text) < 10 and 1 <= int(text) <= most):
            raise BadInput(f"{name} is {clip(text)!r}. Give a whole number from 1 to {most:,}.")
        return int(text)

    def query_with(self, name: str, value: str) -> str:
        return urlencode({**self.query, name: value})

    def offers(self, toolset: str) -> bool:
        """Pages show and do only what the server's tools would."""
        return self.services.settings.offers(toolset)

    async def panel(self, query: Query[T], /, *arguments: Hashable) -> Panel[T]:
        """Of `query(services, *arguments)`."""
        seconds = self.seconds or PAGE_SECONDS
        return await self.services.get(Panels).get(query, arguments, seconds, self.retry)

    async def panel_of(self, toolset: str, query: Query[T], /, *arguments: Hashable) -> Panel[T]:
        """Empty while the toolset is off."""
        return await self.panel(query, *arguments) if self.offers(toolset) else Panel()

    def render(self, template: str, /, **values: Any) -> str:
        loading = sum(isinstance(value, Panel) and value.loading for value in values.values())
        shared = {"visit": self, "site": self.site, "loading": loading, "actions": ACTION_OF}
        return render(__package__, template, in_words=in_words, **shared, **values)


@dataclass(frozen=True)
class Redirect:
    path: str


# HTML, or where to go for it.
View = Callable[[Visit], Awaitable[str | Redirect]]
