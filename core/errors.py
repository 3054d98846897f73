"""Errors that a user can act on. Each message names the cause and the next step.

Anything that is not a `DeskError` is a bug, and its text never reaches a client.
"""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import TypeVar

from pydantic import BaseModel, ValidationError

M = TypeVar("M", bound=BaseModel)


class DeskError(Exception):
    """The work failed. The command line exits with 1.

    `tool_hint` ends the message with a next step that names a tool. A page leaves it out.
    """

    def __init__(self, *args: object, tool_hint: str = "") -> None:
        super().__init__(*args)
        self.tool_hint = tool_hint

    @property
    def for_page(self) -> str:
        return super().__str__()

    def __str__(self) -> str:
        return f"{self.for_page} {self.tool_hint}" if self.tool_hint else self.for_page


class BadInput(DeskError, ValueError):
    """The caller can correct the request and try again. The command line exits with 2."""


class NotFound(BadInput):
    """Nothing is stored under that name."""


class StorageError(DeskError):
    """A file of ours cannot be read or written."""


def explain(error: ValidationError, limit: int = 6) -> str:
    """A validation failure as `field: problem` pairs. Input is not echoed: it may be a secret."""
    problems = []
    for item in error.errors(include_url=False)[:limit]:
        where = ".".join(str(part) for part in item["loc"])
        what = item["msg"].removeprefix("Value error, ")
        if item["type"] == "extra_forbidden":
            what = "not a known field; remove it"
        elif item["type"] == "string_too_long":
            what += f", not {len(item['input'])}"
        problems.append(f"{clip(where)}: {what}" if where else what)
    if error.error_count() > limit:
        problems.append(f"and {error.error_count() - limit} more")
    return "; ".join(problems)


def validated(kind: type[M], given: object, lead: str) -> M:
    """`given` as a `kind`. Else BadInput, with `lead` before the problems."""
    try:
        return kind.model_validate(given)
    except ValidationError as error:
        raise BadInput(f"{lead} {explain(error).rstrip('.')}.") from None


def nearest(word: str, known: Iterable[str]) -> str:
    """A "did you mean" sentence with a leading space, or nothing when no name is close."""
    matches = get_close_matches(word[:100], list(known), n=1)
    return f" Did you mean {matches[0]}?" if matches else ""


def clip(text: str, limit: int = 60) -> str:
    """Never cuts inside a number: half of one is a wrong one."""
    if len(text) <= limit:
        return text
    kept = text[: limit - 1]
    return (kept.rstrip("0123456789.,") or kept).rstrip() + "…"
