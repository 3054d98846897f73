"""Formulas, quotes, conditions and amendments, as a client and the server's model use them."""

import pytest

from tickerdesk.core.conditions import ThesisCondition, fact_ids_in
from tickerdesk.core.errors import BadInput
from tickerdesk.core.formulas import evaluate, inputs_of, with_formulas

from support.answers import answer_to, play
from support.desk import call, connect, refusal
from support.models import LoopbackModel, valid_answer

DEMO = {"ticker": "ANVIL.DEMO", "date": "2025-04-15"}


@pytest.fixture
async def client(tmp_path):
    async with connect(tmp_path, demo=True) as client:
        yield client


def analysis(*claims, **more):
    given = [
        {"text": text, "facts": facts.split(), "direction": "bullish"} for text, facts in claims
    ]
    return {
        "stance": "bullish",
        "confidence": 0.6,
        "summary": "It leans up.",
        "claims": given,
    } | more


async def start(client, *analysts):
    run = await call(client, "analyze_stock", **DEMO, options={"selected_analysts": analysts})
    return run, {key: text for brief in run["next"] for key, text in brief["facts"].items()}


def statuses(reply):
    return [check["status"] for check in reply["checks"]]


async def test_each_status_reaches_the_next_stage_as_it_should_and_can_be_amended_once(client):
    run, facts = await start(client, "market")
    rsi, adx = facts["rsi_14"], facts["adx_14"].partition(",")[0]
    claims = [(f"RSI is {rsi}.", "rsi_14"), ("The trend is tired.", "sma_50")]
    claims += [(f"RSI reads {adx}.", "adx_14"), ("Volume was 987M.", "volume")]
    stage = {"run_id": run["run_id"], "answer": analysis(*claims)}
    reply = await call(client, "market_analyst", **stage)
    assert statuses(reply) == ["verified", "unchecked", "disputed", "withheld"]
    assert sum("unverified" in warning for warning in reply["warnings"]) == 2
    [brief] = reply["next"]
    assert "[sma_50] (unchecked)" in brief["context"] and f"rsi_14 is {rsi})" in brief["context"]
    assert "987M" not in brief["context"] and "volume" in brief["facts"]

    mended = [(f"ADX reads {adx}.", "adx_14"), (f"Volume was {facts['volume']}.", "volume")]
    stage["answer"] = analysis(*mended, stance="bearish", confidence=0.9)
    reply = await call(client, "market_analyst", **stage, amend=True)
    assert statuses(reply) == ["verified", "unchecked", "verified", "verified"]
    assert not any("unverified" in warning for warning in reply["warnings"])
    context = reply["next"][0]["context"]
    assert "bullish, confidence 0.60" in context and mended[1][0] in context
    assert "once" in await refusal(client, "market_analyst", **stage, amend=True)
    await play(client, reply, until="trader")
    assert "too late" in await refusal(client, "market_analyst", **stage, amend=True)


async def test_the_reply_to_the_last_answer_says_that_it_cannot_be_amended(client):
    run, _ = await start(client, "market")
    run, briefs = await play(client, run, until="portfolio_manager")
    answer = answer_to("portfolio_manager", briefs["portfolio_manager", 1]["facts"])
    stage = {"run_id": run["run_id"], "answer": answer | {"thesis": "Volume was 987M."}}
    reply = (await client.call_tool("portfolio_manager", stage)).content[0].text
    assert "cannot be amended: the run has had its last answer" in reply
    assert "amend=true" not in reply
    assert "never changes" in await refusal(client, "portfolio_manager", **stage, amend=True)


async def test_formulas_become_facts_that_no_other_stage_overwrites(client):
    run, facts = await start(client, "market", "fundamentals")
    close = float(facts["close"].split()[0])
    claims = [(f"A 7% rise gives {close * 1.07:.2f}.", "calc.level")]
    answer = analysis(*claims, formulas={"level": "close * 1.07"})
    first = await call(client, "market_analyst", run_id=run["run_id"], answer=answer)
    formulas = {"level": "year * 12", "year": "close / 4"}
    answer = analysis((f"The level is {close * 3:.0f}.", "calc.level"), formulas=formulas)
    reply = await call(client, "fundamentals_analyst", run_id=run["run_id"], answer=answer)
    assert "withheld" not in statuses(first) and statuses(reply) == ["verified"]
    [brief] = reply["next"]
    assert "= close * 1.07, an assumption" in brief["facts"]["calc.level"]
    assert brief["facts"]["calc.level_2"].endswith("= calc.year * 12")
    assert "[calc.level_2]" in brief["context"]
    for formula, why in (
        ("2 + 2", "no fact"),
        ("clse * 2", "close?"),
        ("calc.x + close", "itself"),
    ):
        answer = answer_to("researcher", brief["facts"]) | {"formulas": {"x": formula}}
        assert why in await refusal(client, "researcher", run_id=run["run_id"], answer=answer)


@pytest.mark.parametrize(
    "formula",
    [
        "a / 0",
        "a ** 9 ** 9",
        "sqrt(-a)",
        "a if a else 1",
        "'a' * 9",
        "print(a)",
        "a, a",
        "a+" * 150,
    ],
)
def test_a_formula_is_arithmetic_with_a_finite_result(formula):
    with pytest.raises(BadInput):
        evaluate(formula, {"a": 2.0, "if": 1.0, "else": 1.0})


async def test_a_quote_passes_on_its_whole_sentence(client):
    run, facts = await start(client, "news")
    words = facts["news.1"].removeprefix("<quoted>").split()
    answer = analysis(("It is good news.", "news.1"), ("It is bad news.", "news.1"))
    answer["claims"][0]["quote"] = " ".join(words[1:4]).upper()
    answer["claims"][1]["quote"] = "the board has resigned"
    reply = await call(client, "news_analyst", run_id=run["run_id"], answer=answer)
    assert statuses(reply) == ["unchecked", "withheld"]
    assert f"(unchecked: <quoted>{' '.join(words[:4])}" in reply["next"][0]["context"]


async def test_conditions_are_stored_with_all_that_is_needed_to_test_them_later(client):
    run, _ = await start(client, "market")
    run, briefs = await play(client, run, until="portfolio_manager")
    answer = answer_to("portfolio_manager", briefs["portfolio_manager", 1]["facts"])
    answer["formulas"] = {"cushion": "close / manager.stop_loss"}
    for fact, op, why in (("close", "above", "true already"), ("hold_band_pct", "below", "never")):
        given = answer | {"conditions": [{"fact": fact, "op": op, "value": 1}]}
        assert why in await refusal(client, "portfolio_manager", run_id=run["run_id"], answer=given)
    answer["conditions"] = [{"fact": "calc.cushion", "op": "below", "value": 1, "note": "Stopped."}]
    answer["invalidation"] = ["Quarterly EPS falls below 4.50."]
    run = await call(client, "portfolio_manager", run_id=run["run_id"], answer=answer)
    assert run["decision"]["conditions"] == answer["conditions"] and run["checks"] == []
    found = await call(
        client, "memory_get_decisions", agent="portfolio_manager", ticker=DEMO["ticker"], full="all"
    )
    [stored] = [
        each["key_drivers"] for each in next(v for v in found.values() if isinstance(v, list))
    ]
    [condition] = [ThesisCondition(**each) for each in stored["conditions"]]
    assert inputs_of(fact_ids_in([condition]), stored["formulas"]) == ["close"]
    for change, broken in ((-1, True), (1, False)):
        later = {"close": answer["stop_loss"] + change}
        assert condition.holds(with_formulas(stored["formulas"], later.get)) is broken


async def test_the_servers_model_gets_one_chance_to_correct_its_claims(tmp_path):
    def script(request):
        if request.stage != "market_analyst":
            return valid_answer(request)
        wrong = ("Volume was 987M.", "volume")
        if "claims.0: 1.23 matches none" not in request.text:
            return analysis(("RSI is 1.23.", "rsi_14"), wrong)
        return analysis((f"RSI is {request.facts['rsi_14']}.", "rsi_14"), wrong, stance="bearish")

    with LoopbackModel(script) as model:
        async with connect(tmp_path, demo=True, **model.settings) as client:
            run, _ = await start(client, "market")
            reply = await call(client, "market_analyst", run_id=run["run_id"], driver="model")
    assert len(model.requests) == 2 and statuses(reply) == ["verified", "withheld"]
    assert "bullish, confidence" in reply["next"][0]["context"]
