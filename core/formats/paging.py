"""Cutting a long text or list into pages, and choosing one of them.

Every way of cutting gives at least one page, which is empty if there is nothing to show.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

from ..errors import BadInput

T = TypeVar("T")


@dataclass(frozen=True)
class Page(Generic[T]):
    content: T
    # Counts from 1.
    number: int
    pages: int

    def __str__(self) -> str:
        return f"Page {self.number} of {self.pages}"

    def position(self) -> dict[str, int]:
        """The two keys that every paged reply has."""
        return {"page": self.number, "pages": self.pages}


def choose_page(pages: Iterable[T], number: int) -> Page[T]:
    pages = list(pages)
    if not 1 <= number <= len(pages):
        raise BadInput(f"There is no page {number}. Ask for a page from 1 to {len(pages)}.")
    return Page(pages[number - 1], number, len(pages))


def pages_of_items(
    items: Iterable[T], size: int, size_of: Callable[[T], int] = lambda item: 1
) -> Iterator[list[T]]:
    """Pages of `size` items or, with `size_of`, of items whose sizes add up to at most `size`.

    An item that is larger than a page gets a page to itself.
    """
    page: list[T] = []
    used = 0
    for item in items:
        needed = size_of(item)
        if page and used + needed > size:
            yield page
            page, used = [], 0
        page.append(item)
        used += needed
    yield page


def pages_of(text: str, size: int) -> list[str]:
    """Pages of at most `size` bytes of UTF-8, cut at line ends where there are any. None is lost.

    Bytes follow tokens more closely than characters do: Chinese takes three a character.
    """
    pages = []
    while (fits := _characters_within(text, size)) < len(text):
        cut = text.rfind("\n", fits // 2, fits) + 1 or max(fits, 1)
        pages.append(text[:cut])
        text = text[cut:]
    return [*pages, text]


def _characters_within(text: str, size: int) -> int:
    return len(text[:size].encode(errors="replace")[:size].decode(errors="ignore"))
