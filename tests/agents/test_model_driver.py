"""The `model` driver, through the real SDKs."""

import json
import threading

import pytest

from tickerdesk.agents.engine.desk import Desk
from tickerdesk.agents.engine.store import RunStore
from tickerdesk.core.errors import BadInput
from tickerdesk.core.llm.providers import choose_model
from tickerdesk.core.settings import Settings

from support.desk import call, connect, free_port, open_services, refusal
from support.models import Failure, LoopbackModel, valid_answer

SHORT = {"selected_analysts": ["market"], "research_stage": "none", "risk_stage": "none"}
KEY = "sk-test-0123456789"


async def analyze(home, model, options=SHORT, **settings):
    async with connect(home, demo=True, **model.settings | settings) as client:
        arguments = {"ticker": "ANVIL.DEMO", "date": "2025-04-15", "options": options}
        return await call(client, "analyze_stock", **arguments, driver="model", wait_seconds=200)


async def test_a_reply_with_words_around_it_or_a_little_too_long_costs_no_correction(tmp_path):
    long = "Add a little" + ", and then a little more" * 17

    def respond(request):
        answer = valid_answer(request)
        if request.stage == "portfolio_manager":
            answer["executive_summary"] = long
        return f"Let me see.</think>Here is the JSON: {json.dumps(answer)} Hope it helps."

    with LoopbackModel(respond) as model:
        run = await analyze(tmp_path, model)
    assert [request.model for request in model.requests] == ["quick", "quick", "deep"]
    assert len(long) > 410 and long in str(run["decision"])
    assert (run["decision"]["model"], run["usage"]["cost_usd"]) == ("openai_compatible/deep", None)


async def test_a_run_that_was_never_parsed_is_what_another_process_reads(tmp_path):
    with LoopbackModel() as model:
        async with open_services(tmp_path, demo=True, **model.settings) as services:
            kept = (
                await services.get(Desk).analyze("ANVIL.DEMO", "2025-04-15", driver="model")
            ).run
    async with open_services(tmp_path, demo=True) as services:
        read = await services.get(RunStore).load(kept.run_id)
    assert kept.status == "done" and kept.model_dump() == read.model_dump()


def test_ollama_is_the_default_and_others_need_their_models():
    assert choose_model(Settings(), "deep").label == "ollama/ministral-3:8b"
    assert choose_model(Settings(), "quick").label == "ollama/ministral-3:3b"
    with pytest.raises(BadInput, match="DEEP_THINK_LLM"):
        choose_model(Settings(llm_provider="openai"), "deep")


async def test_a_missing_key_is_named_before_any_work(tmp_path):
    async with connect(tmp_path, demo=True, llm_provider="anthropic") as client:
        message = await refusal(client, "analyze_stock", ticker="ANVIL.DEMO", driver="model")
        assert "Set ANTHROPIC_API_KEY" in message
        assert (await call(client, "list_runs"))["runs"] == []


@pytest.mark.parametrize("garbage", ["I would hold.", "", {"rating": "Hold"}])
async def test_garbage_fails_the_run_and_it_can_be_continued(tmp_path, garbage):
    def respond(request):
        return garbage if request.stage == "portfolio_manager" else valid_answer(request)

    with LoopbackModel(respond) as model:
        failed = await analyze(tmp_path, model)
        assert (failed["status"], failed["decision"]) == ("failed", None)
        assert "portfolio_manager" in failed["error"] and "no usable answer" in failed["error"]
        assert model.stages.count("portfolio_manager") == 3
        model.respond = valid_answer
        done = await analyze(tmp_path, model)
    assert (done["run_id"], done["status"]) == (failed["run_id"], "done")
    assert model.stages.count("trader") == 1
    assert done["usage"]["requests"] == len(model.requests)


async def test_a_reply_that_was_cut_off_names_the_limit(tmp_path):
    with LoopbackModel(lambda _: '{"stance": "bullish", "summary": "It goes on and') as model:
        assert "LLM_MAX_OUTPUT_TOKENS" in (await analyze(tmp_path, model))["error"]


async def test_a_broken_rule_goes_back_to_the_model(tmp_path):
    def respond(request):
        wrong = request.stage == "trader" and "must be below" not in request.text
        return valid_answer(request) | ({"stop_loss": 1e6} if wrong else {})

    with LoopbackModel(respond) as model:
        assert (await analyze(tmp_path, model))["status"] == "done"
    assert model.stages.count("trader") == 2


async def test_throttling_is_retried(tmp_path):
    failures = [Failure(429), Failure(503)]
    with LoopbackModel(lambda r: failures.pop() if failures else valid_answer(r)) as model:
        assert (await analyze(tmp_path, model))["status"] == "done"
    assert len(model.requests) == 5


@pytest.mark.parametrize(
    ("status", "advice"),
    [(401, "Check OPENAI_API_KEY"), (404, "not found"), (429, "throttling"), (400, "HTTP 400")],
)
async def test_a_providers_error_is_explained_without_the_key(tmp_path, status, advice):
    with LoopbackModel(lambda _: Failure(status, f"bad key {KEY}")) as model:
        run = await analyze(
            tmp_path, model, llm_provider="openai", api_keys={"OPENAI_API_KEY": KEY}
        )
    assert advice in run["error"]
    assert KEY not in str(run) and KEY.encode() not in (tmp_path / "runs.db").read_bytes()


async def test_time_outs_and_dead_servers_are_told_apart(tmp_path):
    with LoopbackModel(delay=1) as model:
        slow = await analyze(tmp_path, model, llm_timeout=0.1, llm_max_retries=0)
        gone = f"http://127.0.0.1:{free_port()}"
        dead = await analyze(
            tmp_path, model, llm_provider="ollama", backend_url=gone, llm_max_retries=0
        )
    assert "did not answer within 0.1 s" in slow["error"]
    assert "Ollama is not running" in dead["error"] and "--driver rules" in dead["error"]


@pytest.mark.parametrize("limit", [2, 4])
async def test_analysts_run_side_by_side_up_to_the_limit(tmp_path, limit):
    together = threading.Barrier(limit, timeout=60)

    def respond(request):
        if request.stage.endswith("_analyst"):
            together.wait()
        return valid_answer(request)

    with LoopbackModel(respond) as model:
        run = await analyze(tmp_path, model, {"risk_stage": "none"}, llm_concurrency=limit)
    assert (run["status"], model.most_at_once) == ("done", limit)


async def test_the_token_cap_stops_a_run_before_it_is_passed(tmp_path):
    with LoopbackModel() as model:
        run = await analyze(tmp_path, model, max_tokens_per_run=1900)
        assert "MAX_TOKENS_PER_RUN" in run["error"]
        assert 0 < run["usage"]["input_tokens"] + run["usage"]["output_tokens"] <= 1900
        assert (await analyze(tmp_path, model))["status"] == "done"
    assert model.stages.count("market_analyst") == 1


async def test_a_brief_is_trimmed_visibly_to_the_context_that_ollama_serves(tmp_path):
    loaded = {"/api/ps": {"models": [{"name": "quick:latest", "context_length": 1400}]}}
    with LoopbackModel(pages=loaded) as model:
        run = await analyze(tmp_path, model, llm_provider="ollama")
    assert any("market_analyst: the brief was trimmed" in warning for warning in run["warnings"])
    request = model.requests[0]
    assert "Trimmed to fit" in request.text and "close" in request.facts
    assert len(request.text) / 4 + request.body["max_tokens"] < 1400
    assert run["usage"]["cost_usd"] == 0


class ColdOllama(LoopbackModel):
    """It lists a model, with its context, only once a request has loaded it."""

    def answer(self, path, headers, body):
        if path in ("/api/generate", "/v1/chat/completions"):
            loaded = {"name": f"{json.loads(body)['model']}:latest", "context_length": 16384}
            self.pages["/api/ps"] = {"models": [loaded]}
        return super().answer(path, headers, body)


async def test_no_brief_is_trimmed_because_ollama_has_yet_to_load_its_model(tmp_path):
    pages = {"/api/ps": {"models": []}, "/api/generate": {"done": True, "done_reason": "load"}}
    with ColdOllama(pages=pages) as model:
        run = await analyze(tmp_path, model, llm_provider="ollama")
    assert run["status"] == "done" and "trimmed" not in " ".join(run["warnings"])
    assert {request.model for request in model.requests} == {"quick", "deep"}
    assert [request.body["max_tokens"] for request in model.requests] == [8192] * 3


async def test_a_providers_overflow_names_the_setting(tmp_path):
    def respond(request):
        if request.stage == "market_analyst" and "Trimmed to fit" not in request.text:
            return Failure(400, "This model's maximum context length is 1024 tokens.")
        return valid_answer(request)

    with LoopbackModel(respond) as model:
        run = await analyze(tmp_path, model)
    assert run["status"] == "failed" and "CONTEXT_WINDOW_OVERRIDES" in run["error"]


async def test_a_slow_run_returns_in_time_and_goes_on(tmp_path):
    release, progress = threading.Event(), []

    async def heard(done, total, message):
        progress.append(message)
        release.set()

    with LoopbackModel(lambda r: release.wait(60) and valid_answer(r)) as model:
        async with connect(tmp_path, demo=True, **model.settings) as client:
            arguments = {"ticker": "ANVIL.DEMO", "driver": "model", "options": SHORT}
            run = await call(client, "analyze_stock", **arguments, wait_seconds=0)
            assert (run["status"], run["decision"]) == ("running", None)
            waiting = {"run_id": run["run_id"], "wait_seconds": 200}
            result = await client.call_tool("get_run", waiting, progress_handler=heard)
    assert result.structured_content["status"] == "done"
    assert "ANVIL.DEMO: trader" in progress
