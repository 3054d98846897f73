"""What providers are asked to cache, on the wire."""

import json

import pytest

from support.desk import call, connect
from support.models import LoopbackModel
from support.questions import serving

MODELS = {"anthropic": ("claude-sonnet-5-6", ""), "openai": ("gpt-5.6", "/v1")}
MARKS = {"cache_control", "prompt_cache_breakpoint"}
DEBATERS = ["bull_researcher", "bear_researcher"]
DEBATERS += ["aggressive_analyst", "conservative_analyst", "neutral_analyst"]


class CachingModel(LoopbackModel):
    """As both providers do, it keeps a request up to a mark: model, schema, system and prompt."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.written, self.read = [], []

    def _reply_to(self, request):
        status, reply = super()._reply_to(request)
        if start := marked_start(request):
            is_kept = start in self.written
            (self.read if is_kept else self.written).append(start)
            if request.protocol.name == "messages":
                reply["usage"]["cache_read_input_tokens"] = 100 * is_kept
            else:
                reply["usage"]["input_tokens_details"]["cached_tokens"] = 100 * is_kept
        return status, reply

    def serving(self, provider):
        name, path = MODELS[provider]
        return {
            "llm_provider": provider,
            "backend_url": self.root + path,
            "deep_think_llm": name,
            "quick_think_llm": name,
            "api_keys": {f"{provider.upper()}_API_KEY": "sk-test"},
        }


def marked_start(request):
    body = request.body
    contents = [body.get("system") or body.get("instructions")]
    contents += [message["content"] for message in body.get("messages") or body["input"]]
    blocks = [b for each in contents for b in (each if isinstance(each, list) else [each])]
    marked = [n for n, block in enumerate(blocks) if isinstance(block, dict) and MARKS & set(block)]
    return marked and json.dumps([request.model, request.schema, blocks[: marked[-1] + 1]])


async def debate(tmp_path, model, provider, **options):
    options |= {"selected_analysts": ["market"], "research_stage": "debate"}
    async with connect(tmp_path, demo=True, **model.serving(provider)) as client:
        run = await call(
            client, "analyze_stock", ticker="ANVIL.DEMO", options=options, driver="model"
        )
    assert run["status"] == "done" and model.refused == []
    return run


@pytest.mark.parametrize("provider", MODELS)
async def test_each_debate_writes_its_shared_start_once_and_reads_it_after(tmp_path, provider):
    with CachingModel() as model:
        run = await debate(tmp_path, model, provider)
    assert [request.stage for request in model.requests if marked_start(request)] == DEBATERS
    research, risk = model.written
    assert model.read == [research, risk, risk]
    assert "It leans up." in research and "Follow the research." in risk
    assert run["usage"]["cached_tokens"] == 300
    if provider == "openai":
        assert all(r.body["prompt_cache_options"]["mode"] == "explicit" for r in model.requests)
        keys = {r.body["prompt_cache_key"] for r in model.requests if r.stage in DEBATERS}
        assert len(keys) == 2


async def test_one_round_at_once_writes_nothing_as_nothing_could_read_it(tmp_path):
    with CachingModel() as model:
        await debate(tmp_path, model, "anthropic", debate_order="together")
    assert model.written == []


@pytest.mark.parametrize("provider", MODELS)
async def test_instructions_are_cached_once_they_have_come_again(provider):
    with CachingModel(lambda _: {"view": "up"}) as model:
        async with serving(model.serving(provider)) as put:
            for ticker in ("A", "B", "C"):
                await put(f"Is {ticker} going up?")
    assert [bool(marked_start(request)) for request in model.requests] == [False, True, True]
    assert model.read == model.written
