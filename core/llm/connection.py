"""One model behind pydantic-ai: a prompt and a schema go in, and the reply's text comes out."""

import contextlib
import json
from dataclasses import dataclass, replace
from typing import Any, Literal, cast
from urllib.parse import urlsplit

import anyio
import anyio.to_thread
import httpx2
from pydantic_ai import ModelRequest, ModelResponse, ToolDefinition, UserPromptPart, exceptions
from pydantic_ai.direct import model_request
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.settings import ModelSettings

from ..loopback import is_loopback
from ..settings import Settings
from . import sdks
from .caching import PromptCache
from .failures import explained, refuses_schema, unreachable
from .limits import LAPTOP_SECONDS, ModelLimits
from .providers import Endpoint
from .question import CompletionRequest, ModelFailed
from .served import PROBE_SECONDS, Served, probe
from .usage import Usage

Mode = Literal["native", "tool", "prompted"]
_MODES: dict[str, Mode] = {
    "json_schema": "native",
    "function_calling": "tool",
    "json_mode": "prompted",
}
_LONGEST_PAUSE_SECONDS = 60


@dataclass(frozen=True)
class Completion:
    text: str
    usage: Usage
    # pydantic-ai's word for why it ended, such as "length" or "content_filter".
    ending: str | None


class Connection:
    def __init__(self, endpoint: Endpoint, settings: Settings) -> None:
        self.endpoint = endpoint
        self._settings = settings
        # Only a backstop: each request has its own deadline, which a slow drip cannot extend.
        self._http = httpx2.AsyncClient(
            timeout=httpx2.Timeout(max(settings.llm_timeout, LAPTOP_SECONDS), connect=10),
            trust_env=not is_loopback(urlsplit(endpoint.url).hostname or ""),
            limits=httpx2.Limits(max_connections=None),
        )
        self._model: Model | None = None
        self._building = anyio.Lock()
        self._served: Served | None = None
        self._cache = PromptCache(endpoint)
        # By hash. One schema may be too complex for a provider that takes the others.
        self._refused_schemas: set[int] = set()

    async def limits(self) -> ModelLimits:
        # Ollama may load a model anew with another size, so keep asking it.
        if self._served is None or self.endpoint.is_own_ollama:
            served = await probe(self.endpoint, self._settings, self._http)
            window = self._settings.context_window_overrides.get(self.endpoint.model)
            window = window or served.window or (await self._built()).profile.get("context_window")
            self._served = replace(served, window=window)
        return ModelLimits.of(self._served, self._settings)

    async def send(self, request: CompletionRequest, limits: ModelLimits) -> Completion:
        """Raises ModelFailed, in words that a user can act on.

        All tries share `limits.seconds`. The pauses between them do not count.
        """
        retries, seconds_left, schema = 0, limits.seconds, hash(json.dumps(request.schema))
        while True:
            model = await self._built()
            mode, started = self._mode(model, schema), anyio.current_time()
            try:
                response = await self._request(request, model, mode, seconds_left)
            # The SDKs' errors share no base class, and pydantic-ai wraps only some of them.
            except Exception as error:
                seconds_left -= anyio.current_time() - started
                if seconds_left > 0 and self._adapts_to(error, model, mode, schema):
                    continue
                spent = seconds_left <= 0 or retries == self._settings.llm_max_retries
                if spent or not _may_pass(error):
                    raise explained(error, self.endpoint, self._settings, limits.seconds) from None
                pause = getattr(error, "retry_after", None) or 0.5 * 2**retries
                await anyio.sleep(min(pause, _LONGEST_PAUSE_SECONDS))
                retries += 1
            else:
                self._cache.note_answered(request)
                calls = [call.args_as_json_str() for call in response.tool_calls]
                text = "\n".join(calls) or response.text or ""
                return Completion(text, self._usage(response), response.finish_reason)

    async def prepare(self) -> None:
        # Building Bedrock's client may ask the network for the machine's role.
        if self.endpoint.provider != "bedrock":
            await self._built()

    async def ping(self) -> None:
        try:
            await self._http.get(f"{self.endpoint.url}/models", timeout=PROBE_SECONDS)
        except httpx2.TransportError:
            raise ModelFailed(f"{self.endpoint.label} {unreachable(self.endpoint)}") from None

    async def aclose(self) -> None:
        await self._http.aclose()

    async def _request(
        self, request: CompletionRequest, model: Model, mode: Mode, seconds: float
    ) -> ModelResponse:
        prompt = UserPromptPart(self._cache.content(request, model))
        chosen = sdks.model_settings(self.endpoint, self._settings, model)
        chosen |= self._cache.settings(request, model)
        chosen |= {"max_tokens": request.max_tokens, "request_timeout": seconds}
        return await model_request(
            model,
            [ModelRequest([prompt], instructions=request.instructions)],
            model_settings=cast(ModelSettings, chosen),
            model_request_parameters=self._parameters(mode, request.schema),
        )

    async def _built(self) -> Model:
        async with self._building:
            if self._model is None:
                seconds = self._settings.llm_timeout
                try:
                    self._model = await anyio.to_thread.run_sync(
                        sdks.build_model, self.endpoint, self._settings, self._http, seconds
                    )
                    # Worked out on first use, and refused for a name of the wrong form.
                    _ = self._model.profile
                except exceptions.UserError as error:
                    self._model = None
                    raise explained(error, self.endpoint, self._settings, seconds) from None
            return self._model

    def _mode(self, model: Model, schema: int) -> Mode:
        method = self._settings.structured_output_method
        if method != "auto":
            return _MODES[method]
        cloud = self.endpoint.provider == "ollama" and not self.endpoint.is_own_ollama
        if cloud or schema in self._refused_schemas:
            return "prompted"
        if model.profile.get("supports_json_schema_output"):
            return "native"
        # pydantic-ai's Mistral class sends a schema only as a tool.
        return "tool" if type(model).__name__ == "MistralModel" else "prompted"

    @property
    def _has_grammar(self) -> bool:
        return self._served is not None and self._served.grammar

    def _parameters(self, mode: Mode, schema: dict[str, Any]) -> ModelRequestParameters:
        if mode == "tool":
            tool = ToolDefinition(
                name="answer",
                description="Give your answer.",
                parameters_json_schema=schema,
                kind="output",
            )
            return ModelRequestParameters(
                output_mode=mode, output_tools=[tool], allow_text_output=False
            )
        # Strict mode would strip the lengths, which a grammar can hold.
        strict = False if self._has_grammar else None
        output = OutputObjectDefinition(schema, name="answer", strict=strict)
        return ModelRequestParameters(output_mode=mode, output_object=output)

    def _adapts_to(self, error: Exception, model: Model, mode: Mode, schema: int) -> bool:
        """Whether the server refused a form of request that has a plainer one, now chosen."""
        automatic = self._settings.structured_output_method == "auto"
        if mode == "native" and automatic and refuses_schema(error):
            self._refused_schemas.add(schema)
            return True
        # A proxy or a local server that is set up as `openai` may have Chat Completions only.
        moved = self.endpoint.provider == "openai" and self.endpoint.url != self.endpoint.spec.url
        missing = getattr(error, "status_code", None) in (404, 405, 501)
        if moved and missing and sdks.uses_responses(model):
            self._model = sdks.chat_model(self.endpoint, self._http)
            return True
        return False

    def _usage(self, response: ModelResponse) -> Usage:
        used = response.usage
        cost = 0 if self.endpoint.is_own_ollama else used.cost
        if cost is None:
            with contextlib.suppress(LookupError, ValueError):
                cost = response.cost().total_price
        cost_usd = None if cost is None else float(cost)
        return Usage(1, used.input_tokens, used.output_tokens, cost_usd, used.cache_read_tokens)


def _may_pass(error: Exception) -> bool:
    """Whether the same request may succeed a little later."""
    if isinstance(error, exceptions.ModelQuotaExceededError):
        return False
    if isinstance(error, exceptions.ModelHTTPError):
        return error.status_code in (408, 409, 429) or error.status_code >= 500
    if isinstance(error, exceptions.ModelRequestTimeout):
        return False
    return isinstance(error, exceptions.ModelConnectionError | exceptions.ModelTimeoutError)
