"""What a provider is asked to cache of a request.

A provider caches a request's start: its schema, its instructions, then its prompt. Writing to the
cache costs a quarter more than plain input, so only what will be sent again is marked.
"""

import hashlib
import json
import time
from typing import Any

from pydantic_ai.messages import CachePoint, UserContent
from pydantic_ai.models import Model

from .providers import Endpoint
from .question import CompletionRequest
from .sdks import uses_responses

# The shortest time for which a provider keeps what it has cached.
KEPT_SECONDS = 300


class PromptCache:
    """One model's. It notes which instructions have been answered, as those tend to come again."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._is_openai = endpoint.provider in ("openai", "azure")
        self._answered: dict[str, float] = {}

    def content(self, request: CompletionRequest, model: Model) -> str | list[UserContent]:
        if request.shared and model.profile.get("supports_cache"):
            return [request.shared, CachePoint(), request.prompt.removeprefix(request.shared)]
        return request.prompt

    def settings(self, request: CompletionRequest, model: Model) -> dict[str, Any]:
        chosen: dict[str, Any] = {}
        repeats = not request.shared and self._is_recent(self._answered.get(_key(request)))
        if self._is_openai and uses_responses(model):
            chosen["openai_prompt_cache_key"] = _key(request, request.shared)
        if self._is_openai and model.profile.get("supports_cache"):
            # Otherwise every whole prompt is written to the cache, and paid for.
            chosen["openai_prompt_cache_options"] = {"mode": "explicit"}
            chosen["openai_cache_instructions"] = repeats
        elif repeats:
            chosen["cache"] = {"messages": False}
        return chosen

    def note_answered(self, request: CompletionRequest) -> None:
        recent = {key: when for key, when in self._answered.items() if self._is_recent(when)}
        self._answered = recent | {_key(request): time.monotonic()}

    @staticmethod
    def _is_recent(when: float | None) -> bool:
        return when is not None and time.monotonic() - when < KEPT_SECONDS


def _key(request: CompletionRequest, shared: str = "") -> str:
    start = json.dumps([request.schema, request.instructions, shared])
    return hashlib.sha256(start.encode()).hexdigest()[:32]
