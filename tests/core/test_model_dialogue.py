"""The requests that one question takes, through the real SDK."""

import asyncio
import json
import threading
from typing import Literal

import pytest

from tickerdesk.core.errors import BadInput
from tickerdesk.core.llm.question import ModelFailed
from tickerdesk.core.llm.reading import CutOff, answer_among, objects_in
from tickerdesk.core.llm.usage import Meter

from support.models import Failure, LoopbackModel, looking_up
from support.questions import View, ask, serving

UP = '{"view": "up"}'
LLAMA_CPP = {"/v1/models": {"data": [{"id": "deep", "owned_by": "llamacpp"}]}}
VLLM = {"/v1/models": {"data": [{"id": "deep", "owned_by": "vllm", "max_model_len": 8192}]}}


class Listed(View):
    view: Literal["up", "down"]


def scripted(*replies, **options):
    left = iter(replies)
    return LoopbackModel(lambda _: next(left), **options)


def is_narrowed(request):
    return "enum" in request.schema["properties"]["view"]


@pytest.mark.parametrize(
    "text",
    [
        f"Here is the JSON: {UP}",
        f"{UP} Hope it helps {{you}}.",
        f"```json\n{UP}\n```",
        f'Maybe {{"view": "down"}}, or not.</think>{UP}',
        f'<think>Start with {{"view": and see.</think>\n{UP}',
        f'The schema is {{"type": "object"}}, so: {UP}',
        f"\ufeff{UP}\n{UP}",
        f"[{UP}]",
    ],
)
def test_an_answer_is_read_whatever_stands_around_it(text):
    assert answer_among(objects_in(text), View).view == "up"


def test_text_inside_an_answer_is_kept_whole():
    text = '{"view": "a } and </think>\nstay"}'
    assert answer_among(objects_in(text), View).view == "a } and </think>\nstay"


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("Up, I think.", "no JSON"),
        (f"{UP}</think>", "no JSON"),
        (f'{UP} or {{"view": "down"}}', "several"),
        (f'{{"outer": {UP}, "more": "and so', "cut off"),
        (f'{{"outer": {UP} "more": 1}}', "not valid JSON"),
        ('{"view": ' + "[" * 100_000, "too deeply"),
        ('{"view": "up", "stop": 1}', "stop: not a known field"),
    ],
    ids=range(7),
)
def test_a_doubtful_reply_is_never_guessed_at(text, fault):
    with pytest.raises(BadInput, match=fault) as raised:
        answer_among(objects_in(text), View)
    assert isinstance(raised.value, CutOff) == (fault == "cut off")


async def test_the_last_try_is_fresh_and_narrowed():
    with scripted({"opinion": "up"}, {"opinion": "up"}, UP) as model:
        await ask(model.settings, narrow=lambda: Listed)
    first, second, last = model.requests
    assert [is_narrowed(request) for request in model.requests] == [False, False, True]
    assert '"opinion"' in second.text and "view: Field required" in second.text
    assert last.text == first.text


@pytest.mark.parametrize(
    ("pages", "settings", "narrowed"),
    [
        ({}, {"llm_provider": "ollama"}, True),
        ({}, {"llm_provider": "ollama", "narrow_answers": False}, False),
        (LLAMA_CPP, {}, True),
        (VLLM, {}, True),
        ({}, {"narrow_answers": True}, True),
    ],
)
async def test_a_server_with_a_grammar_gets_the_narrowed_form_at_once(pages, settings, narrowed):
    with scripted(UP, pages=pages) as model:
        await ask(model.settings | settings, narrow=lambda: Listed)
    assert is_narrowed(model.requests[0]) == narrowed


async def filings(query):
    """The company's filings."""
    if query == "secret":
        raise BadInput("Not that.")
    return "\n".join(f"doc.{n}: {query} {'word ' * 100}" for n in range(3))


async def notes(query):
    """Notes."""
    return f"note: {query}"


SEARCHES = {"tools": [filings, notes], "tool_rounds": 2}


async def test_a_look_up_costs_nothing_unless_it_is_asked_for():
    with scripted({"view": "up", "look_up": []}) as model:
        await ask(model.settings, **SEARCHES)
    [request] = model.requests
    assert "filings: The company's filings." in request.text and "tools" not in request.body
    source = request.schema["properties"]["look_up"]["items"]["properties"]["source"]
    assert source["enum"] == ["filings", "notes"]


async def test_a_model_that_always_searches_is_bounded():
    def respond(request):
        wanted = [{"source": "notes", "query": f"{len(model.requests)}.{n}"} for n in range(9)]
        return {"view": "up", "look_up": wanted}

    with LoopbackModel(respond) as model:
        assert (await ask(model.settings, **SEARCHES)).view == "up"
    assert [request.text.count("note: ") for request in model.requests] == [0, 2, 4]
    assert not model.requests[-1].may_look_up


@pytest.mark.parametrize("asked", [[{"source": "web", "query": "x"}], [{}], 7, [[]], "", None])
async def test_a_senseless_look_up_leaves_the_answer_standing(asked):
    with scripted({"view": "up", "look_up": asked}) as model:
        assert (await ask(model.settings, **SEARCHES)).view == "up"


async def test_a_search_needs_no_draft_and_its_refusal_fails_nothing():
    again = looking_up("secret", {"view": "up"}, "filings")
    with scripted(looking_up("secret", {}, "filings"), again) as model:
        assert (await ask(model.settings, **SEARCHES)).view == "up"
    assert "Search refused. Not that." in model.requests[1].text


async def test_follow_ups_fit_a_small_context():
    long_and_wrong = {"opinion": "word " * 600}
    with scripted(looking_up("debt", {}, "filings"), long_and_wrong, UP) as model:
        chosen = model.settings | {"llm_provider": "ollama"}
        await ask(chosen, prompt="word " * 1400, **SEARCHES)
    for request in model.requests:
        assert len(request.text) / 4 * 1.53 + request.body["max_tokens"] <= 4096
        assert request.body["max_tokens"] >= 680
    last = model.requests[-1].text
    assert "doc.0: debt" in last and "did not fit" in last
    assert "view: Field required" in last and "Your last reply" not in last


@pytest.mark.parametrize(
    ("words", "draft", "view", "requests"),
    [(1400, {"view": "down"}, "up", 2), (1650, {"view": "down"}, "down", 1), (1650, {}, "up", 2)],
)
async def test_a_valid_draft_stands_if_no_passage_would_fit(words, draft, view, requests):
    with scripted(looking_up("debt", draft, "filings"), UP) as model:
        chosen = model.settings | {"llm_provider": "ollama"}
        answer = await ask(chosen, prompt="word " * words, **SEARCHES)
    assert (answer.view, len(model.requests)) == (view, requests)


@pytest.mark.parametrize(
    ("second", "kept"),
    [({"view": "still"}, "up, still"), ("No.", "up"), (Failure(400), "up")],
    ids=["mended", "unreadable", "refused"],
)
async def test_a_review_gives_one_chance_and_never_loses_the_answer(second, kept):
    with scripted(UP, second) as model:
        answer = await ask(
            model.settings,
            review=lambda answer: f"{answer.view} is unverified.",
            merge=lambda first, second: View(view=f"{first.view}, {second.view}"),
        )
    assert answer.view == kept
    assert UP in model.requests[1].text and "up is unverified." in model.requests[1].text


async def test_no_follow_up_is_sent_past_the_token_cap():
    meter = Meter(600)
    with LoopbackModel(lambda _: json.dumps({"opinion": "word " * 200})) as model:
        with pytest.raises(ModelFailed, match="MAX_TOKENS_PER_RUN"):
            await ask(model.settings, meter=meter)
        assert meter.spent.requests == len(model.requests) == 1


@pytest.mark.parametrize(("pages", "settings"), [({}, {"llm_provider": "ollama"}), (LLAMA_CPP, {})])
async def test_a_laptop_gets_one_request_at_a_time(pages, settings):
    with LoopbackModel(lambda _: UP, delay=0.05, pages=pages) as model:
        async with serving(model.settings | settings) as put:
            await asyncio.gather(*(put() for _ in range(4)))
    assert (len(model.requests), model.most_at_once) == (4, 1)


async def test_a_time_out_is_not_retried():
    release = threading.Event()
    with LoopbackModel(lambda _: release.wait(60) and UP) as model:
        with pytest.raises(ModelFailed, match=r"within 1\.5 s"):
            await ask(model.settings | {"llm_timeout": 1.5})
        release.set()
    assert len(model.requests) == 1


async def test_retries_share_the_time_of_their_request():
    with LoopbackModel(lambda _: Failure(500), delay=0.6) as model:
        chosen = model.settings | {"llm_timeout": 1}
        with pytest.raises(ModelFailed, match="within 1 s"):
            await ask(chosen)
    assert len(model.requests) <= 2


@pytest.mark.parametrize(
    ("settings", "searches", "corrections"),
    [
        ({}, 1, 0),
        ({"document_search_rounds": 0}, 1, 0),
        ({"knowledge_base_tool_max_rounds": 2}, 2, 0),
        ({"narrow_answers": False}, 2, 1),
        ({"llm_provider": "openai_compatible", "narrow_answers": True}, 2, 1),
    ],
)
async def test_a_small_local_model_is_spared_requests(settings, searches, corrections):
    def respond(request):
        return looking_up(str(len(model.requests)), {"view": "up"}, "notes")

    with LoopbackModel(respond) as model:
        chosen = model.settings | {"llm_provider": "ollama"} | settings
        await ask(chosen, review=lambda _: "It is unverified.", **SEARCHES)
    assert sum("look_up" in request.schema["properties"] for request in model.requests) == searches
    assert len(model.requests) == 1 + searches + corrections


async def test_no_correction_is_asked_for_without_room_for_its_reasons():
    with LoopbackModel(lambda _: UP) as model:
        chosen = model.settings | {"context_window_overrides": {"deep": 1024}}
        await ask(chosen, prompt="word " * 350, review=lambda _: "wrong " * 200)
    assert len(model.requests) == 1
