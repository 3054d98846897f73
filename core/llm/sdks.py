"""A provider's pydantic-ai model, on an SDK client that has only that provider's key.

No client retries by itself: `Connection` does, in the same way for all. Building a model imports
its SDK, which takes seconds, so it is done off the event loop.
"""

import os
from importlib.util import find_spec
from typing import Any

import httpx2
from pydantic_ai.models import Model, infer_model
from pydantic_ai.providers import Provider, infer_provider_class

from ..settings import Settings
from .providers import Endpoint
from .question import ModelFailed

os.environ.setdefault("PYDANTIC_AI_NO_BANNER", "1")

# Extras: the SDK's module, and the path that the SDK adds to an address. Without its SDK, or at
# an address of another form, each of these is reached at its OpenAI-compatible endpoint.
_OPTIONAL_SDKS = {
    "google": ("google.genai", "/v1beta/openai"),
    "mistral": ("mistralai", "/v1"),
    "groq": ("groq", "/openai/v1"),
}


def build_model(
    endpoint: Endpoint, settings: Settings, http: httpx2.AsyncClient, seconds: float
) -> Model:
    kind = endpoint.spec.kind
    if kind == "anthropic":
        provider = _anthropic(endpoint, http)
    elif kind == "bedrock":
        provider = _bedrock(endpoint, settings, seconds)
    elif kind in _OPTIONAL_SDKS and _can_use_own_sdk(kind, endpoint.url):
        provider = _optional_sdk(kind, endpoint, http)
    elif kind is None or kind in _OPTIONAL_SDKS:
        return chat_model(endpoint, http)
    elif kind == "openrouter" and "/" not in endpoint.model:
        # pydantic-ai's class refuses a name without its maker.
        return chat_model(endpoint, http)
    else:
        provider_class: Any = infer_provider_class(kind)
        provider = provider_class(openai_client=_openai_client(endpoint, http))
    return infer_model(f"{kind}:{endpoint.model}", provider_factory=lambda _: provider)


def chat_model(endpoint: Endpoint, http: httpx2.AsyncClient) -> Model:
    """Any server that speaks OpenAI's Chat Completions."""
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

    profile = OpenAIModelProfile(
        supports_json_schema_output=not endpoint.spec.ignores_schema,
        supports_json_object_output=not endpoint.spec.ignores_schema,
        # `max_completion_tokens` is OpenAI's own; others ignore or refuse it.
        openai_chat_supports_max_completion_tokens=endpoint.provider in ("openai", "azure"),
    )
    # The name finds the price. A user's own server has none, whatever its model is called.
    name = "unlisted" if endpoint.provider == "openai_compatible" else endpoint.provider
    provider = OpenAICompatibleProvider(
        name, openai_client=_openai_client(endpoint, http), profile=profile
    )
    return OpenAIChatModel(endpoint.model, provider=provider)


def model_settings(endpoint: Endpoint, settings: Settings, model: Model) -> dict[str, Any]:
    """Sampling and effort, each sent only where it is understood."""
    chosen: dict[str, Any] = {}
    if settings.temperature is not None and endpoint.provider != "anthropic":
        chosen["temperature"] = settings.temperature
    if endpoint.provider == "ollama" and not settings.ollama_think:
        chosen["extra_body"] = {"reasoning_effort": "none"}
    if uses_responses(model):
        # The Responses API keeps every request unless it is told not to.
        chosen["openai_store"] = False
    setting = endpoint.spec.effort
    if setting and (effort := getattr(settings, setting)):
        if setting == "anthropic_effort":
            if model.profile.get("anthropic_supports_effort"):
                chosen[setting] = effort
        elif type(model).__name__ == "GoogleModel":
            chosen["thinking"] = effort
        elif not endpoint.model.startswith(("gpt-3", "gpt-4")):
            chosen["openai_reasoning_effort"] = effort
            if uses_responses(model) and effort != "none":
                # Refused beside reasoning. pydantic-ai cannot tell that from a deployment's name.
                chosen.pop("temperature", None)
    return chosen


def uses_responses(model: Model) -> bool:
    return type(model).__name__.endswith("ResponsesModel")


def _openai_client(endpoint: Endpoint, http: httpx2.AsyncClient) -> Any:
    from openai import AsyncOpenAI

    # The key is always given, or the SDK would send OPENAI_API_KEY to whoever serves the URL.
    return AsyncOpenAI(
        api_key=endpoint.key or "no-key",
        base_url=endpoint.url,
        timeout=http.timeout,
        max_retries=0,
        http_client=http,
    )


def _anthropic(endpoint: Endpoint, http: httpx2.AsyncClient) -> Provider[Any]:
    from anthropic import AsyncAnthropic
    from pydantic_ai.providers.anthropic import AnthropicProvider

    client = AsyncAnthropic(
        api_key=endpoint.key,
        base_url=endpoint.url,
        timeout=http.timeout,
        max_retries=0,
        http_client=http,
    )
    return AnthropicProvider(anthropic_client=client)


def _can_use_own_sdk(kind: str, url: str) -> bool:
    module, path = _OPTIONAL_SDKS[kind]
    return url.endswith(path) and _is_installed(module)


def _is_installed(module: str) -> bool:
    try:
        return find_spec(module) is not None
    except ModuleNotFoundError:
        return False


def _optional_sdk(kind: str, endpoint: Endpoint, http: httpx2.AsyncClient) -> Provider[Any]:
    root = endpoint.url.removesuffix(_OPTIONAL_SDKS[kind][1])
    provider_class: Any = infer_provider_class(kind)
    if kind != "groq":
        return provider_class(api_key=endpoint.key, base_url=root, http_client=http)
    import httpx
    from groq import AsyncGroq

    # This SDK is still on httpx. It keeps no connection open, so it leaves nothing to close.
    own = httpx.AsyncClient(
        timeout=http.timeout.read,
        trust_env=http.trust_env,
        limits=httpx.Limits(max_keepalive_connections=0),
    )
    client = AsyncGroq(api_key=endpoint.key, base_url=root, max_retries=0, http_client=own)
    return provider_class(groq_client=client)


def _bedrock(endpoint: Endpoint, settings: Settings, seconds: float) -> Provider[Any]:
    if not _is_installed("boto3"):
        raise ModelFailed(
            "Bedrock needs the AWS SDK. In Tickerdesk's folder and environment, run "
            "`pip install '.[bedrock]'`."
        )
    from botocore.exceptions import BotoCoreError
    from pydantic_ai.exceptions import UserError
    from pydantic_ai.providers.bedrock import BedrockProvider

    variables = settings.provider_variables
    # With no key given here, boto3 looks in ~/.aws and then for the machine's role.
    credentials: dict[str, Any] = {
        name.lower(): settings.api_key(name)
        for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN")
    }
    if endpoint.key:
        credentials = {"api_key": endpoint.key}
    try:
        provider = BedrockProvider(
            **credentials,
            base_url=endpoint.url or None,
            region_name=variables.get("AWS_REGION") or variables.get("AWS_DEFAULT_REGION"),
            profile_name=variables.get("AWS_PROFILE"),
            aws_read_timeout=seconds,
        )
    except UserError:
        raise ModelFailed("Bedrock needs a region. Set AWS_REGION, such as us-west-2.") from None
    except BotoCoreError as error:
        raise ModelFailed(f"Bedrock is not set up ({error}). Check the AWS variables.") from None
    provider.client.meta.events.register_first("needs-retry.bedrock-runtime", lambda **_: False)
    return provider
