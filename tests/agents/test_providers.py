"""Every provider, through its real SDK, against a stand-in that refuses what it refuses."""

import contextlib
import socket
import threading

import anyio
import pytest
from fastmcp import Client

from tickerdesk.agents.engine.rehearsal import rehearse
from tickerdesk.core.errors import BadInput
from tickerdesk.core.llm import sdks
from tickerdesk.core.llm.providers import choose_model
from tickerdesk.core.llm.question import ModelFailed
from tickerdesk.core.services import Services
from tickerdesk.core.settings import Settings, load_settings
from tickerdesk.core.settings.providers import PROVIDERS
from tickerdesk.server.app import build_server

from support.desk import call, connect, refusal, variables
from support.models import Failure, LoopbackModel, looking_up, valid_answer
from support.questions import ask, serving

KEY = "sk-test-0123456789"
# Provider: its key's variable, a model, the path of its address, and the path that it is asked at.
CASES = {
    "anthropic": ("ANTHROPIC_API_KEY", "claude-sonnet-5-6", "", "/v1/messages"),
    "ollama": ("OLLAMA_API_KEY", "gemma3:4b", "", "/v1/chat/completions"),
    "openai": ("OPENAI_API_KEY", "gpt-5.6", "/v1", "/v1/responses"),
    "azure": ("AZURE_OPENAI_API_KEY", "my-deployment", "/", "/openai/v1/responses"),
    "bedrock": ("AWS_ACCESS_KEY_ID", "us.anthropic.claude-sonnet-5-6", "", "/converse"),
    "google": ("GEMINI_API_KEY", "gemini-3.5-flash", "/v1beta/openai", ":generateContent"),
    "mistral": ("MISTRAL_API_KEY", "mistral-large-latest", "/v1", "/v1/chat/completions"),
    "groq": ("GROQ_API_KEY", "llama-4", "/openai/v1", "/openai/v1/chat/completions"),
    "xai": ("XAI_API_KEY", "grok-4", "/v1", "/v1/chat/completions"),
    "deepseek": ("DEEPSEEK_API_KEY", "deepseek-v4-pro", "", "/chat/completions"),
    "qwen": ("DASHSCOPE_API_KEY", "qwen-plus", "/v1", "/v1/chat/completions"),
    "glm": ("ZHIPU_API_KEY", "glm-5", "/v4", "/v4/chat/completions"),
    "kimi": ("MOONSHOT_API_KEY", "kimi-k3", "/v1", "/v1/chat/completions"),
    "minimax": ("MINIMAX_API_KEY", "MiniMax-M2.7", "/v1", "/v1/chat/completions"),
    "nvidia": ("NVIDIA_API_KEY", "nvidia/nemotron-3-super", "/v1", "/v1/chat/completions"),
    "openrouter": ("OPENROUTER_API_KEY", "openai/gpt-5.6", "/v1", "/v1/chat/completions"),
    "openai_compatible": ("OPENAI_COMPATIBLE_API_KEY", "mine", "/v1", "/v1/chat/completions"),
}


@pytest.fixture(autouse=True)
def no_aws_role(monkeypatch):
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")


def settings_for(provider, model, **changes):
    variable, name, path, _ = CASES[provider]
    return {
        "llm_provider": provider,
        "backend_url": model.root + path,
        "deep_think_llm": name,
        "quick_think_llm": name,
        "api_keys": {"OPENAI_API_KEY": "another", "AWS_SECRET_ACCESS_KEY": "signs", variable: KEY},
        "provider_variables": {"AWS_REGION": "us-west-2"},
    } | changes


def searches_first(request):
    answer = valid_answer(request)
    wants = request.may_look_up and "### Found" not in request.text
    return looking_up("Bonferroni", answer) if wants else answer


@pytest.mark.parametrize("provider", [name for name in PROVIDERS if not name.endswith("-cn")])
async def test_a_runs_hardest_requests_are_accepted(provider):
    with LoopbackModel(searches_first, like=provider) as model:
        chosen = settings_for(provider, model, narrow_answers=False)
        models, usage, _ = await rehearse(Settings(**chosen))
    assert model.refused == []
    assert models == [f"{provider}/{CASES[provider][1]}"]
    assert model.stages == ["trader", "portfolio_manager", "portfolio_manager"]
    assert "wiki.overfitting: <quoted>" in model.requests[-1].text
    assert usage.requests == 3 and usage.input_tokens > 1000
    for request in model.requests:
        assert request.path.partition("?")[0].endswith(CASES[provider][3])
        assert KEY in str(request.headers) and "another" not in str(request.headers)
        assert "stop_loss" in str(request.body), "the schema reaches the model"


async def test_claude_gives_its_formulas_as_pairs(tmp_path):
    def calculating(request):
        assert request.schema["properties"]["formulas"]["items"]["required"] == ["name", "value"]
        return valid_answer(request) | {"formulas": [{"name": "gap", "value": "close / sma_50"}]}

    options = {"selected_analysts": ["market"], "research_stage": "none", "risk_stage": "none"}
    with LoopbackModel(calculating) as model:
        async with connect(tmp_path, demo=True, **settings_for("anthropic", model)) as client:
            await call(
                client, "analyze_stock", ticker="ANVIL.DEMO", options=options, driver="model"
            )
    assert model.stages == ["market_analyst", "trader", "portfolio_manager"]
    assert model.requests[-1].facts["calc.gap"].endswith("= close / sma_50")


def first_choices(schema):
    """An answer read off the schema as it arrived. A number that lost its list has no value."""
    if "anyOf" in schema:
        return first_choices(schema["anyOf"][0])
    if "enum" in schema or "const" in schema:
        return schema.get("enum", [schema.get("const")])[0]
    if "properties" in schema:
        return {name: first_choices(schema["properties"][name]) for name in schema["required"]}
    if "items" in schema:
        return [first_choices(schema["items"])]
    return "Words." if schema["type"] == "string" else None


@pytest.mark.parametrize("provider", ["anthropic", "openai", "google", "bedrock"])
async def test_the_narrowed_schema_is_accepted_and_keeps_its_choices(provider):
    with LoopbackModel(lambda r: first_choices(r.schema), like=provider) as model:
        await rehearse(Settings(**settings_for(provider, model, narrow_answers=True)))
    assert model.refused == []
    assert not any("### Correct this" in request.text for request in model.requests)


@pytest.mark.parametrize(
    ("provider", "variable", "host"),
    [
        ("qwen-cn", "DASHSCOPE_CN_API_KEY", "dashscope.aliyuncs.com"),
        ("glm-cn", "ZHIPU_CN_API_KEY", "open.bigmodel.cn"),
        ("minimax-cn", "MINIMAX_CN_API_KEY", "api.minimaxi.com"),
    ],
)
def test_a_regional_form_has_its_own_key_and_address(provider, variable, host):
    abroad = {variable.replace("_CN", ""): "another"}
    settings = Settings(llm_provider=provider, deep_think_llm="deep", api_keys=abroad)
    with pytest.raises(BadInput, match=variable):
        choose_model(settings, "deep")
    endpoint = choose_model(settings.replace(api_keys=abroad | {variable: KEY}), "deep")
    assert (endpoint.key, endpoint.url.split("/")[2]) == (KEY, host)


@pytest.mark.parametrize("provider", ["google", "mistral", "groq"])
async def test_a_provider_works_without_its_extra(provider, monkeypatch):
    monkeypatch.setattr(sdks, "_is_installed", lambda _: False)
    with LoopbackModel(lambda _: {"view": "up"}, like=provider) as model:
        assert (await ask(settings_for(provider, model))).view == "up"
    assert model.requests[0].path == CASES[provider][2] + "/chat/completions"


async def test_bedrock_names_what_it_lacks(monkeypatch, tmp_path):
    monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "none"))
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(tmp_path / "none"))
    for name in ("DEFAULT_REGION", "ACCESS_KEY_ID", "SECRET_ACCESS_KEY", "PROFILE"):
        monkeypatch.delenv(f"AWS_{name}", raising=False)
    with LoopbackModel(lambda _: {"view": "up"}) as model:
        with pytest.raises(ModelFailed, match="Bearer authorization requires an HTTPS"):
            await ask(settings_for("bedrock", model, api_keys={"AWS_BEARER_TOKEN_BEDROCK": KEY}))
        with pytest.raises(ModelFailed, match="Set AWS_REGION"):
            await ask(settings_for("bedrock", model, provider_variables={}))
        with pytest.raises(ModelFailed, match="credentials"):
            await ask(settings_for("bedrock", model, api_keys={}))
        monkeypatch.setattr(sdks, "_is_installed", lambda _: False)
        with pytest.raises(ModelFailed, match=r"\[bedrock\]"):
            await ask(settings_for("bedrock", model))


@pytest.mark.parametrize(
    "provider", ["anthropic", "openai", "google", "mistral", "groq", "bedrock"]
)
async def test_every_sdks_failures_are_retried_alike_and_explained(provider):
    with LoopbackModel(lambda _: Failure(503)) as model:
        async with serving(settings_for(provider, model, llm_max_retries=1)) as put:
            with pytest.raises(ModelFailed, match="HTTP 503"):
                await put()
            assert len(model.requests) == 2
            model.respond = lambda _: Failure(401, f"bad key {KEY}")
            with pytest.raises(ModelFailed, match="refused the key") as raised:
                await put()
            assert len(model.requests) == 3 and KEY not in str(raised.value)
            model._server.answer = lambda *_: (200, b"<html>Sign in to the network</html>")
            with pytest.raises(ModelFailed, match="no usable answer"):
                await put()


async def test_claudes_default_models_have_a_price():
    with LoopbackModel() as model:
        chosen = settings_for("anthropic", model, deep_think_llm=None, quick_think_llm=None)
        models, usage, _ = await rehearse(Settings(**chosen, temperature=0.2))
    assert models == ["anthropic/claude-haiku-5-5", "anthropic/claude-sonnet-5-6"]
    assert 0 < usage.cost_usd < 0.05


@pytest.mark.parametrize(
    ("provider", "name", "sent"),
    [
        ("openai", "gpt-5.6", "'effort': 'high'"),
        ("openai", "gpt-4.1", None),
        ("azure", "my-deployment", "'effort': 'high'"),
        ("openai_compatible", "mine", "'reasoning_effort': 'high'"),
        ("anthropic", "claude-sonnet-5-6", "'effort': 'medium'"),
        ("anthropic", "claude-haiku-4-5", None),
        ("google", "gemini-3-flash-preview", "level': 'low'"),
        ("qwen", "qwen-plus", None),
    ],
)
@pytest.mark.filterwarnings("ignore:Sampling parameters")
async def test_effort_goes_to_the_models_that_take_it(provider, name, sent):
    efforts = {
        "openai_reasoning_effort": "High",
        "anthropic_effort": "medium",
        "google_thinking_level": "low",
    }
    with LoopbackModel(lambda _: {"view": "up"}, like=provider) as model:
        await ask(settings_for(provider, model, deep_think_llm=name, temperature=0.3, **efforts))
    body = str(model.requests[0].body).lower()
    assert sent in body if sent else "effort" not in body


async def test_openai_keeps_no_request_and_a_proxy_without_responses_still_works():
    with LoopbackModel(lambda _: {"view": "up"}) as model:
        await ask(settings_for("openai", model))
        model.like = "chat_only"
        await ask(settings_for("openai", model))
    assert model.requests[0].body["store"] is False
    assert [request.protocol.name for request in model.requests] == ["responses", "chat"]


async def test_a_refused_schema_moves_into_the_prompt_once():
    with LoopbackModel(lambda _: {"view": "up"}, like="deepseek") as model:
        async with serving(model.settings) as put:
            await put()
            await put()
    assert len(model.refused) == 1
    assert all('"view"' in request.text for request in model.requests)


async def test_ollamas_cloud_models_get_the_schema_in_the_prompt():
    with LoopbackModel(lambda _: {"view": "up"}) as model:
        await ask(settings_for("ollama", model, deep_think_llm="glm-5:cloud"))
    assert '"view"' in model.requests[0].text and model.requests[0].schema is None


@pytest.mark.parametrize("method", ["json_schema", "function_calling", "json_mode"])
async def test_each_method_of_asking_for_a_typed_answer(method):
    with LoopbackModel(lambda _: {"view": "up"}) as model:
        assert (await ask(model.settings | {"structured_output_method": method})).view == "up"
    [request] = model.requests
    used = [bool(request.schema), "tools" in request.body, '"view"' in request.text]
    assert used == [method == name for name in ("json_schema", "function_calling", "json_mode")]


@pytest.mark.parametrize("provider", ["openai_compatible", "anthropic", "bedrock"])
async def test_the_time_out_bounds_a_reply_that_drips(provider):
    done = threading.Event()

    def drip(server):
        with server.accept()[0] as client:
            client.sendall(b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\n\r\n")
            while not done.wait(0.05):
                client.sendall(b"\n")

    def serve(server):
        # The list of models, which only `openai_compatible` asks for.
        if provider == "openai_compatible":
            server.accept()[0].close()
        with contextlib.suppress(OSError):
            drip(server)

    with socket.create_server(("127.0.0.1", 0)) as server, LoopbackModel() as model:
        threading.Thread(target=serve, args=(server,), daemon=True).start()
        url = f"http://127.0.0.1:{server.getsockname()[1]}"
        chosen = settings_for(provider, model, backend_url=url, llm_timeout=1, llm_max_retries=0)
        try:
            with anyio.fail_after(60), pytest.raises(ModelFailed, match="within 1 s"):
                await ask(chosen)
        finally:
            done.set()


def test_providers_own_variables_are_read_from_an_env_file(tmp_path):
    file = tmp_path / ".env"
    file.write_text(
        "OLLAMA_BASE_URL=http://127.0.0.1:9/\nAZURE_OPENAI_ENDPOINT=http://127.0.0.1:8/\n"
        "AZURE_OPENAI_API_KEY=k\nAZURE_OPENAI_DEPLOYMENT_NAME=desk\nAWS_SECRET_ACCESS_KEY=hush-hush"
    )
    settings = load_settings(file)
    assert choose_model(settings, "deep").url == "http://127.0.0.1:9/v1"
    moved = settings.replace(backend_url="http://127.0.0.1:7")
    assert choose_model(moved, "deep").url == "http://127.0.0.1:7/v1"
    azure = choose_model(settings.replace(llm_provider="azure"), "quick")
    assert (azure.model, azure.url) == ("desk", "http://127.0.0.1:8/openai/v1")
    assert settings.scrub("hush-hush") == "[REDACTED]"
    with pytest.raises(BadInput, match="OLLAMA_BASE_URL is no address"):
        choose_model(Settings(provider_variables={"OLLAMA_BASE_URL": "localhost:x"}), "deep")


@pytest.mark.parametrize(
    ("own", "seat", "label"),
    [
        ("ollama", "groq/llama-4", "groq/llama-4"),
        ("openai_compatible", "qwen/qwen3-8b", "openai_compatible/qwen/qwen3-8b"),
        ("groq", "openai/gpt-oss-120b", "groq/openai/gpt-oss-120b"),
        ("nvidia", "nvidia/nemotron", "nvidia/nvidia/nemotron"),
        ("nvidia", "nvidia/meta/llama", "nvidia/meta/llama"),
    ],
)
def test_a_makers_prefix_is_told_from_a_providers(own, seat, label):
    keys = {"GROQ_API_KEY": KEY, "NVIDIA_API_KEY": KEY}
    settings = Settings(llm_provider=own, seat_models=[seat], api_keys=keys)
    assert (
        choose_model(settings.replace(backend_url="http://127.0.0.1:9"), "quick", 1).label == label
    )


@pytest.mark.parametrize(
    ("name", "value"),
    [("llm_provider", "qwenn"), ("llm_backend_url", "localhost"), ("anthropic_effort", "huge")],
)
async def test_a_bad_model_variable_refuses_only_work_with_a_model(
    tmp_path, monkeypatch, name, value
):
    [(variable, _)] = variables(**{name: value}).items()
    monkeypatch.setenv(variable, value)
    settings = load_settings(home=tmp_path, demo=True)
    async with Services(settings) as services, Client(build_server(services)) as client:
        assert (await call(client, "analyze_stock", ticker="ANVIL.DEMO"))["next"]
        assert variable in await refusal(
            client, "analyze_stock", ticker="ANVIL.DEMO", driver="model"
        )
    # Work with no client must not pass silently to the rules.
    assert (settings.unattended_driver == "model") == (name != "anthropic_effort")


def test_a_flag_replaces_a_bad_variable_and_a_bad_flag_is_refused(monkeypatch):
    monkeypatch.setenv("TRADINGAGENTS_LLM_PROVIDER", "qwenn")
    assert choose_model(load_settings().replace(llm_provider="ollama"), "deep").provider == "ollama"
    with pytest.raises(BadInput, match="llm_provider"):
        load_settings(llm_provider="qwenn")
