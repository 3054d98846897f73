"""What a user's own server says of itself. Ollama cuts a prompt beyond its context silently."""

import re
from dataclasses import dataclass
from typing import Any

import anyio
import httpx2

from ..settings import Settings
from .providers import Endpoint

OLLAMA_DEFAULT = 4096
PROBE_SECONDS = 5


@dataclass(frozen=True)
class Served:
    # The context size in tokens, if it is known.
    window: int | None = None
    # It constrains output by a grammar.
    grammar: bool = False
    # It works on one request at a time, slowly, as on a laptop.
    laptop: bool = False


async def probe(endpoint: Endpoint, settings: Settings, http: httpx2.AsyncClient) -> Served:
    if endpoint.is_own_ollama:
        window = settings.ollama_num_ctx or await _ask_ollama(http, endpoint, settings.llm_timeout)
        return Served(window or OLLAMA_DEFAULT, endpoint.spec.grammar, laptop=True)
    if endpoint.provider == "openai_compatible":
        listed = (await _get(http, f"{endpoint.url}/models", endpoint)).get("data")
        models = [model for model in listed or () if isinstance(model, dict)]
        for model in models:
            if model.get("id") == endpoint.model or len(models) == 1:
                size = model.get("max_model_len") or (model.get("meta") or {}).get("n_ctx")
                # llama.cpp, LM Studio and Ollama, by the owner that each gives its models.
                laptop = model.get("owned_by") in ("llamacpp", "organization_owner", "library")
                grammar = laptop or model.get("owned_by") in ("vllm", "sglang")
                return Served(size if isinstance(size, int) else None, grammar, laptop)
    return Served()


async def _ask_ollama(
    http: httpx2.AsyncClient, endpoint: Endpoint, load_seconds: float
) -> int | None:
    root, named = endpoint.url.removesuffix("/v1"), {"model": endpoint.model}

    async def loaded_size() -> int | None:
        for loaded in (await _get(http, f"{root}/api/ps", endpoint)).get("models") or ():
            if loaded.get("name") in (endpoint.model, f"{endpoint.model}:latest"):
                return loaded.get("context_length")
        return None

    if size := await loaded_size():
        return size
    # Only a loaded model tells its true size. A request with no prompt loads it.
    await _get(http, f"{root}/api/generate", endpoint, named, load_seconds)
    if size := await loaded_size():
        return size
    shown = await _get(http, f"{root}/api/show", endpoint, named)
    stated = re.search(r"num_ctx\s+(\d+)", shown.get("parameters") or "")
    return int(stated[1]) if stated else None


async def _get(
    http: httpx2.AsyncClient,
    url: str,
    endpoint: Endpoint,
    body: dict[str, str] | None = None,
    seconds: float = PROBE_SECONDS,
) -> dict[str, Any]:
    """The reply, or nothing. If the server is down, the question itself will say so."""
    headers = {"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {}
    try:
        with anyio.fail_after(seconds):
            response = await http.request(
                "POST" if body else "GET", url, json=body, headers=headers
            )
        reply = response.raise_for_status().json()
    except (httpx2.HTTPError, ValueError, TimeoutError):
        return {}
    return reply if isinstance(reply, dict) else {}
