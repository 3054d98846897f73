"""From 63 sessions on, evidence, instructions and levels are an investor's."""

from random import Random

import pytest

from tickerdesk.agents.engine import pipeline
from tickerdesk.agents.engine.brief import write_brief
from tickerdesk.agents.engine.checks import refuse_if_broken
from tickerdesk.agents.engine.choices import narrowed_answer
from tickerdesk.agents.engine.store import RunStore
from tickerdesk.agents.stages import STAGES, investing
from tickerdesk.agents.stages.shared.worth import comparisons
from tickerdesk.agents.stages.trader import Plan
from tickerdesk.core.errors import BadInput
from tickerdesk.market.catalogue.fundamentals import PE_TTM
from tickerdesk.market.catalogue.valuation import EV_TO_EBIT

from support.answers import answer_to, play
from support.arbitrary import fitting
from support.desk import call, connect, open_services, refusal
from support.runs import answer, brief_of, by_rules, opened


@pytest.fixture
def jpm(tmp_path, stockbench):
    async def jpm(horizon):
        async with open_services(tmp_path, data_dir=stockbench) as services:
            return await opened(services, "JPM", "2025-05-20", horizon_days=horizon)

    return jpm


def briefs_of(run):
    briefs = {}
    while steps := pipeline.ready(run):
        stage, turn = STAGES[steps[0].stage], steps[0].turn
        brief = write_brief(run, stage, turn)
        briefs[stage.name] = f"{brief.instructions}\n{brief.prompt}"
        pipeline.accept(run, steps[0], stage.rule(run, turn), "rules", None)
    return briefs


async def test_a_year_has_no_one_day_signal_and_odds_from_slow_volatility(jpm):
    run = await jpm(252)
    briefs = briefs_of(run)
    text = "\n".join(briefs.values())
    for word in ("next_day", "ATR", "atr_14", "rsi_14", "return_1d_pct", "volatility_20d_pct"):
        assert word not in text
    assert run.value_of("hold_chance_pct") == 21 and "next_day_vote" in run.facts
    assert "typical_move_pct" in briefs["trader"] and "pe_ttm" in briefs["portfolio_manager"]
    passages = [fact.id.split(".")[1] for fact in run.on_topic("wiki")]
    assert passages[:2] == ["value", "quality"]
    stop = STAGES["portfolio_manager"].latest(run).stop_loss
    assert 0.2 < abs(stop / run.value_of("close") - 1) < 0.301


async def test_one_session_short_of_a_quarter_is_still_a_trade(jpm):
    trade, investment = [briefs_of(await jpm(horizon))["trader"] for horizon in (62, 63)]
    assert "next_day_vote" in trade and "ATR" in trade
    assert "next_day_vote" not in investment and "ATR" not in investment


async def test_only_an_investment_may_be_bought_without_a_stop(jpm):
    plan = Plan(
        action="BUY", confidence=0.6, reasoning="Cheap.", entry_price=265, price_target=320,
        size_pct=5,
    )  # fmt: skip
    refuse_if_broken(await jpm(252), STAGES["trader"], plan)
    with pytest.raises(BadInput, match="stop_loss"):
        refuse_if_broken(await jpm(10), STAGES["trader"], plan)


@pytest.mark.parametrize("name", ["trader", "portfolio_manager"])
async def test_narrowed_answers_are_valid_and_set_no_level_within_the_noise(jpm, name):
    run, stage = await jpm(252), STAGES[name]
    by_rules(run, until=name)
    narrow, stops = narrowed_answer(run, stage, run.facts), []
    for seed in range(25):
        answer = narrow.model_validate(fitting(narrow.model_json_schema(), Random(seed)))
        refuse_if_broken(run, stage, answer)
        stops += [answer.stop_loss / run.value_of("close")] if answer.stop_loss else []
    assert min(stops) < 0.9 and max(stops) > 1.1 and not any(0.9 < each < 1.1 for each in stops)


def test_every_stage_that_follows_the_runs_horizon_has_an_investors_instructions():
    answered = {name for name, stage in STAGES.items() if not stage.computed}
    assert answered ^ investing.INSTRUCTIONS.keys() == {"swing_trader", "fundamentals_analyst"}


async def test_those_who_decide_read_the_business_and_the_researchers_arguments(jpm):
    risk = {"text": "Provisions are rising.", "facts": ["credit_loss_provision"]}
    false = {"text": "The net margin is 91.5%.", "facts": ["net_margin_pct"]}
    research = {"rating": "Hold", "confidence": 0.3, "thesis": "Fairly priced."}
    research |= {"bull_arguments": [false], "bear_arguments": [risk]}
    signs = ("revenue_growth_yoy_pct: +8.1%", "return_on_equity_pct: 15.5%", "efficiency_ratio_pct")
    for horizon in (10, 252):
        run = by_rules(await jpm(horizon), until="researcher")
        answer(run, "researcher", research)
        by_rules(run, until="portfolio_manager")
        manager, team = brief_of(run, "portfolio_manager"), brief_of(run, "conservative_analyst")
        found = [sign in brief for sign in signs for brief in (manager, team)]
        assert {*found, risk["text"] in manager} == {horizon == 252} and "91.5" not in manager


@pytest.mark.parametrize(("date", "is_behind"), [("2025-07-14", False), ("2025-07-31", True)])
async def test_briefs_name_what_is_missing_and_results_that_may_be_out(
    tmp_path, stockbench, date, is_behind
):
    async with open_services(tmp_path, data_dir=stockbench) as services:
        run = await opened(services, "UNH", date, horizon_days=252)
    briefs, behind = briefs_of(run), "The accounts end on 2025-03-31, and another quarter has ended"
    lacks = "lacks: the text of its filings, its own past multiples, a median of peers, brokers'"
    for stage in ("fundamentals_analyst", "researcher", "portfolio_manager"):
        assert lacks in briefs[stage] and (behind in briefs[stage]) == is_behind
    assert (behind in " ".join(run.warnings)) == is_behind
    async with connect(tmp_path, data_dir=stockbench) as client:
        valued = await call(client, "company_valuation", ticker="UNH", date=date)
    assert (behind in " ".join(valued["warnings"])) == is_behind


async def test_rules_that_take_over_from_a_client_say_that_value_played_no_part(
    tmp_path, stockbench
):
    async with open_services(tmp_path, data_dir=stockbench) as services:
        run = await opened(services, "JPM", "2025-07-31", horizon_days=252)
    verdict = by_rules(run).entries[-1].answer
    assert verdict["rating"] == "Buy"
    assert "takes no account of value" in verdict["thesis"]


async def test_a_condition_that_could_never_be_seen_to_come_true_is_refused(tmp_path, stockbench):
    async with connect(tmp_path, data_dir=stockbench) as client:
        opening = {"ticker": "JPM", "date": "2025-05-20", "options": {"horizon_days": 252}}
        run = await call(client, "analyze_stock", **opening, driver="client")
        ours = {"ticker": "JPM", "run_id": run["run_id"]}
        await call(client, "company_financials", **ours, span="year")
        cases = [{"name": "bull", "growth_pct": 5, "margin_pct": 31}]
        valued = await call(client, "company_valuation", **ours, peers=["GS"], scenarios=cases)
        run, briefs = await play(client, run, until="portfolio_manager")
        assert "a median of peers" not in briefs["portfolio_manager", 1]["context"]
        verdict = answer_to("portfolio_manager", briefs["portfolio_manager", 1]["facts"])
        verdict["formulas"] = {"best": "return_on_equity_pct.fy2021_12 * 1"}

        def deciding(*conditions):
            given = [dict(zip(("fact", "op", "value"), each, strict=True)) for each in conditions]
            return {"run_id": run["run_id"], "answer": verdict | {"conditions": given}}

        for condition, why in (
            (("return_on_equity_pct.fy2021_12", "below", 12), "could never come true"),
            (("calc.best", "below", 12), "could never come true"),
            (("scenario.bull.value", "below", 100), "could never come true"),
            (("move.1.return_pct", "below", -30), "could never come true"),
            (("scenario.bull.upside_pct", "below", -30), "cannot be watched"),
            (("pe_ttm", "above", "peer.median.pe_ttm"), "cannot be watched"),
            (("revenue_last_quarter", "below", 40), "Write an amount in full"),
            (("revenue_last_quarter", "above", 50_000), "Write an amount in full"),
            (("net_margin_pct", "below", 0.25), "Write a percentage in percent"),
            (("net_margin_pct", "below", 0.05), "Write a percentage in percent"),
        ):
            assert why in await refusal(client, "portfolio_manager", **deciding(condition))
        sound = deciding(
            ("close", "above", "scenario.bull.value"),
            ("return_on_equity_pct", "above", "return_on_equity_pct.fy2021_12"),
            ("return_on_assets_pct", "below", 0.9),
            ("net_income_ttm", "below", 0),
        )
        await call(client, "portfolio_manager", **sound)
        brief = await call(client, "watchlist_brief", tickers=["JPM"], date="2025-07-31")
    assert 266 < valued["scenarios"][0]["value_per_share"] < 296
    states = [each["state"] for each in brief["tickers"][0]["calls"][0]["conditions"]]
    assert states == ["broken", "intact", "intact", "intact"]


@pytest.mark.parametrize("off", [None, "knowledge", "research"])
async def test_a_brief_offers_only_tools_that_the_client_has(tmp_path, off):
    toolsets = [name for name in ("analysis", "knowledge", "research") if name != off]
    options = {"horizon_days": 252, "swing_trader_enabled": True}
    async with connect(tmp_path, demo=True, toolsets=toolsets) as client:
        run = await call(
            client, "analyze_stock", ticker="ANVIL.DEMO", date="2025-04-15", options=options
        )
        _, briefs = await play(client, run)
    text = str(briefs)
    assert ("wiki_search" in text) == (off != "knowledge")
    assert ("company_valuation" in text) == ("document_search" in text) == (off != "research")


async def test_the_note_names_the_clients_peers_and_mixes_no_others_in(tmp_path):
    async with connect(tmp_path, demo=True) as client:
        opening = {"ticker": "ANVIL.DEMO", "date": "2025-04-15", "options": {"horizon_days": 252}}
        run = await call(client, "analyze_stock", **opening)
        ours = {"ticker": "ANVIL.DEMO", "run_id": run["run_id"]}
        valued = await call(client, "company_valuation", **ours, peers=["VAULT.DEMO", "NONE.DEMO"])
    async with open_services(tmp_path, demo=True) as services:
        run = await services.get(RunStore).load(run["run_id"])
    assert "The peers are now VAULT.DEMO (named by the caller)" in " ".join(run.warnings)
    assert "The peer NONE.DEMO is left out" in " ".join(run.warnings)
    assert comparisons(run, PE_TTM)[-1].value == valued["multiples"]["pe_ttm"]["peer_median"]
    # A bank has no enterprise value, and the desk's own peers do not stand in for it.
    assert "ev_to_ebit_peer_median" in run.facts
    assert not any("peer" in fact.id for fact in comparisons(run, EV_TO_EBIT))
