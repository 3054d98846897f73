"""A typed request to a model, and the ways that it can fail."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pydantic import BaseModel

from ..errors import DeskError

T = TypeVar("T", bound=BaseModel)
CORRECTIONS = 2
# `async def name(query: str) -> str`, whose docstring tells the model what it searches. It returns
# one passage a line, the best first. It raises BadInput to refuse, which fails no question.
Search = Callable[..., Awaitable[str]]


class ModelFailed(DeskError):
    """No usable answer came back."""


class ContextTooSmall(ModelFailed):
    """The request does not fit the model's context."""


@dataclass(frozen=True)
class Question(Generic[T]):
    instructions: str
    prompt: str
    answer: type[T]
    # Raises BadInput to send the model its message and ask again, up to CORRECTIONS times.
    check: Callable[[T], object] | None = None
    # Searches that the model may ask for, in at most `tool_rounds` replies.
    tools: Sequence[Search] = ()
    tool_rounds: int = 0
    # A type whose schema admits only valid answers, and which validates to an `answer`. Called
    # before each narrowed request, so that it can name what a search has just found.
    narrow: Callable[[], type[T]] | None = None
    # What a valid answer should mend, if anything. The model gets one chance; if that fails in any
    # way, the first answer stands.
    review: Callable[[T], str | None] | None = None
    # The answer to keep, given the reviewed one and its correction. Unset: the correction.
    merge: Callable[[T, T], T] | None = None
    # The start of `prompt`, if a later question has the same one, with the same instructions and
    # type of answer. The provider is asked to cache it.
    shared: str = ""


@dataclass(frozen=True)
class CompletionRequest:
    instructions: str
    prompt: str
    schema: dict[str, Any]
    max_tokens: int
    shared: str
