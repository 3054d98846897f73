"""Which model a setting names, where it is served, and with what key."""

from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import urlsplit

from ..errors import BadInput
from ..settings import Settings
from ..settings.providers import PROVIDERS, ProviderSpec

Tier = Literal["deep", "quick"]
# These list other makers' models as "openai/gpt-5", so there a prefix names no provider of ours.
_ROUTERS = ("openrouter", "groq", "nvidia")
# As in LM Studio's "qwen/qwen3-8b" and LiteLLM's "azure/gpt-5".
_ALSO_IN_MODEL_NAMES = ("azure", "bedrock", "groq", "minimax", "nvidia", "qwen")
_URL_SETTING = "TRADINGAGENTS_LLM_BACKEND_URL"


@dataclass(frozen=True)
class Endpoint:
    provider: str
    model: str
    # Empty for Bedrock, whose SDK finds it from the region.
    url: str = field(repr=False)
    key: str | None = field(repr=False)

    @property
    def label(self) -> str:
        return f"{self.provider}/{self.model}"

    @property
    def spec(self) -> ProviderSpec:
        return PROVIDERS[self.provider]

    @property
    def closes_objects(self) -> bool:
        """Its schemas allow no key that they do not name."""
        return self.provider in ("anthropic", "bedrock") or "claude" in self.model

    @property
    def is_own_ollama(self) -> bool:
        """Not one of Ollama's cloud models, which are paid for and enforce no schema."""
        cloud = self.model.endswith(("-cloud", ":cloud"))
        cloud = cloud or f".{urlsplit(self.url).hostname}".endswith(".ollama.com")
        return self.provider == "ollama" and not cloud


def provider_of(settings: Settings) -> str:
    elsewhere = settings.backend_url and settings.deep_think_llm and settings.quick_think_llm
    return settings.llm_provider or ("openai_compatible" if elsewhere else "ollama")


def choose_model(settings: Settings, tier: Tier, seat: int | None = None) -> Endpoint:
    """The model for a tier, or for an analyst's seat (from 1). Raises if it is not set up."""
    if settings.bad_model_settings:
        raise BadInput(" ".join(settings.bad_model_settings.values()))
    own = provider_of(settings)
    provider, model = own, None
    if seat is not None and settings.seat_models:
        model = settings.seat_models[(seat - 1) % len(settings.seat_models)]
        prefix, _, rest = model.partition("/")
        if rest and prefix in PROVIDERS and _names_a_provider(prefix, rest, own):
            provider, model = prefix, rest
    spec = PROVIDERS[provider]
    model = model or _tier_model(settings, provider, tier)
    url = _address(settings, provider, settings.backend_url if provider == own else None)
    key = next(filter(None, map(settings.api_key, spec.key_variables)), None)
    if key is None and spec.needs_key:
        raise BadInput(
            f"The {provider} provider needs a key. Set {spec.key_variables[0]}, or use the "
            "client or rules driver, which need none."
        )
    if key is not None and not (key.isascii() and key.isprintable()):
        raise BadInput(f"{spec.key_variables[0]} has a character that no key has. Copy it again.")
    return Endpoint(provider, model, url, key)


def _names_a_provider(prefix: str, rest: str, own: str) -> bool:
    if own == "openai_compatible":
        return prefix not in _ALSO_IN_MODEL_NAMES
    if own not in _ROUTERS:
        return True
    # NVIDIA's own models are listed as "nvidia/...".
    return prefix == own and (own != "nvidia" or "/" in rest)


def _tier_model(settings: Settings, provider: str, tier: Tier) -> str:
    named = settings.deep_think_llm if tier == "deep" else settings.quick_think_llm
    if provider == "azure":
        named = settings.provider_variables.get("AZURE_OPENAI_DEPLOYMENT_NAME", named)
    if named:
        return named
    defaults = PROVIDERS[provider].default_models
    if defaults is None:
        raise BadInput(
            f"{provider} has no default models. Set TRADINGAGENTS_DEEP_THINK_LLM and "
            "TRADINGAGENTS_QUICK_THINK_LLM."
        )
    return defaults[0 if tier == "deep" else 1]


def _address(settings: Settings, provider: str, given: str | None) -> str:
    spec = PROVIDERS[provider]
    variable = _URL_SETTING if given else spec.url_variable or _URL_SETTING
    url = given or settings.provider_variables.get(variable) or spec.url
    if url is None and provider == "bedrock":
        return ""
    if url is None:
        raise BadInput(f"{provider} needs an address. Set {variable}.")
    if not _is_web_address(url):
        raise BadInput(f"{variable} is no address. Give one such as http://127.0.0.1:11434.")
    # People give these with and without the API's path; each SDK wants it one way.
    url = url.rstrip("/")
    if provider == "anthropic":
        return url.removesuffix("/v1")
    if provider == "azure" and not url.endswith("/v1"):
        return f"{url}/".partition("/openai/")[0].rstrip("/") + "/openai/v1"
    return url.removesuffix("/v1") + "/v1" if provider == "ollama" else url


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
