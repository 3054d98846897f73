"""Briefs are lean, and lose nothing."""

import json
import shutil

import pytest

from tickerdesk.agents.engine.store import RunStore

from support.budgets import add_filings, read_by_a_client
from support.desk import call, connect, open_services
from support.models import LoopbackModel
from support.wordy import input_tokens, wordy_answer


async def test_a_full_debate_fits_its_token_budget_and_drops_nothing(tmp_path, stockbench):
    arguments = {"ticker": "AAPL", "date": "2025-04-15", "options": {"research_stage": "debate"}}
    with LoopbackModel(wordy_answer) as model:
        async with connect(tmp_path, data_dir=stockbench, **model.settings) as client:
            reply = await call(
                client, "analyze_stock", **arguments, driver="model", wait_seconds=200
            )
    async with open_services(tmp_path) as services:
        run = await services.get(RunStore).load(reply["run_id"])
    sent = {request.stage: request for request in model.requests}
    assert sum(map(input_tokens, model.requests)) <= 24_000
    analysts = [entry for entry in run.entries if "claims" in entry.answer]
    assert len(analysts) == 4 and not any(entry.withheld for entry in analysts)
    evidence = run.on_topic("market", "signals", "fundamentals", "news", "sentiment", "events")
    read = {fact_id for entry in analysts for fact_id in sent[entry.stage].facts}
    assert {fact.id for fact in evidence} <= read
    for side in ("bull_researcher", "bear_researcher"):
        for claim in (claim for entry in analysts for claim in entry.answer["claims"]):
            assert claim["text"] in sent[side].text and set(claim["facts"]) <= set(sent[side].facts)


async def test_the_largest_run_keeps_every_reply_within_what_clients_take(tmp_path, stockbench):
    options = {"research_stage": "debate", "max_debate_rounds": 5, "max_risk_discuss_rounds": 5}
    options |= {"mode": "trusttrade", "analyst_seats": 4, "swing_trader_enabled": True}
    arguments = {"ticker": "AAPL", "date": "2025-04-15", "options": options, "wait_seconds": 200}
    with LoopbackModel(wordy_answer) as model:
        async with connect(tmp_path, data_dir=stockbench, **model.settings) as client:
            for driver, status in (("client", "waiting"), ("model", "done")):
                result = await client.call_tool("analyze_stock", arguments | {"driver": driver})
                run = result.structured_content
                assert run["status"] == status
                assert len(result.content[0].text + json.dumps(run, ensure_ascii=False)) < 60_000
            last = await call(client, "get_report", run_id=run["run_id"], page=2)
    assert last["pages"] > 2


@pytest.fixture(scope="module")
def apple(stockbench, research, tmp_path_factory):
    """StockBench's prices and news, with Apple's company facts and its filings."""
    folder = tmp_path_factory.mktemp("apple")
    for part in ("parquet/AAPL", "parquet/SPY", "cache/news_by_day/AAPL"):
        shutil.copytree(stockbench / part, folder / "storage" / part)
    add_filings(folder, research, ["AAPL"])
    return folder


@pytest.mark.parametrize(("horizon", "budget"), [(10, 24_000), (252, 32_000)])
async def test_a_debate_with_filings_and_valuation_fits_its_budget(
    tmp_path, apple, horizon, budget
):
    options = {"research_stage": "debate", "horizon_days": horizon}
    arguments = {"ticker": "AAPL", "date": "2025-05-20", "options": options, "wait_seconds": 200}
    with LoopbackModel(wordy_answer) as model:
        async with connect(tmp_path, data_dir=apple, **model.settings) as client:
            reply = await call(client, "analyze_stock", **arguments, driver="model")
    sent = {request.stage: request for request in model.requests}
    assert reply["status"] == "done" and len(sent) == 12
    expected = {"filing.business", "filing.results", "filing.drivers", "implied_growth_pct"}
    assert expected <= set(sent["fundamentals_analyst"].facts)
    assert sum(map(input_tokens, model.requests)) <= budget


@pytest.mark.parametrize("horizon", [10, 252])
async def test_a_client_reads_a_default_run_within_its_budget(tmp_path, apple, horizon):
    arguments = {"ticker": "AAPL", "date": "2025-05-20", "options": {"horizon_days": horizon}}
    async with connect(tmp_path, data_dir=apple) as client:
        read = await read_by_a_client(client, **arguments)
    assert "filing.drivers" in read and len(read) <= 55_000
