"""Debates whose speakers answer at once."""

import threading

import pytest

from tickerdesk.agents.engine.store import RunStore

from support.answers import answer_to, play
from support.desk import call, connect, open_services
from support.models import LoopbackModel, valid_answer

RESEARCH = ["bull_researcher", "bear_researcher"]
RISK = ["aggressive_analyst", "conservative_analyst", "neutral_analyst"]
TOGETHER = {"selected_analysts": ["market"], "research_stage": "debate", "debate_order": "together"}
DEMO = {"ticker": "ANVIL.DEMO", "date": "2025-04-15"}


@pytest.mark.parametrize(
    ("speakers", "words", "judge"),
    [(RESEARCH, "summary", "research_manager"), (RISK, "argument", "portfolio_manager")],
)
async def test_a_round_is_briefed_at_once_and_hears_only_earlier_rounds(
    tmp_path, speakers, words, judge
):
    options = TOGETHER | {"max_debate_rounds": 2, "max_risk_discuss_rounds": 2}
    async with connect(tmp_path, demo=True) as client:
        run = await call(client, "analyze_stock", **DEMO, options=options)
        run, _ = await play(client, run, until=speakers[0])
        for turn, word in ((1, "opening"), (2, "closing")):
            briefs = {brief["tool"]: brief for brief in run["next"]}
            assert list(briefs) == speakers
            for speaker in reversed(speakers):
                step = {"run_id": run["run_id"], "turn": turn}
                assert briefs[speaker] in (await call(client, speaker, **step))["next"]
                heard = [name for name in speakers if f"{name}, open" in briefs[speaker]["context"]]
                assert heard == (speakers if turn == 2 else [])
                answer = answer_to(speaker, briefs[speaker]["facts"])
                answer |= {words: f"{speaker}, {word}.", "formulas": {word: "close / sma_50"}}
                run = await call(client, speaker, **step, answer=answer)
        [verdict] = run["next"]
        assert verdict["tool"] == judge and "calc.closing" in verdict["facts"]
        assert all(f"{name}, closing" in verdict["context"] for name in speakers)
        report = await call(client, "get_report", run_id=run["run_id"])
    assert "answered at once" in report["report"]


async def test_the_servers_model_is_asked_for_a_whole_round_at_once(tmp_path):
    rounds = [(names, threading.Barrier(len(names), timeout=30)) for names in (RESEARCH, RISK)]

    def once_all_have_asked(request):
        for names, barrier in rounds:
            if request.stage in names:
                barrier.wait()
        return valid_answer(request)

    with LoopbackModel(once_all_have_asked) as model:
        async with connect(tmp_path, demo=True, **model.settings) as client:
            run = await call(client, "analyze_stock", **DEMO, options=TOGETHER, driver="model")
    assert run["status"] == "done" and len(model.requests) == 9
    async with open_services(tmp_path) as services:
        assert (await services.get(RunStore).load(run["run_id"])).options.debate_order == "together"
