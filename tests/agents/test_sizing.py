import re
from dataclasses import replace

import pytest

from tickerdesk.agents.engine.desk import Desk
from tickerdesk.agents.methods.odds import chance_of_a_right_hold, confidence_in
from tickerdesk.agents.methods.sizing import size_by_rule
from tickerdesk.agents.stages.portfolio_manager import PORTFOLIO_MANAGER
from tickerdesk.core.facts import Fact

from support.answers import answer_to
from support.companies import write_prices
from support.desk import open_services
from support.runs import answer, brief_of, by_rules, opened


@pytest.fixture
async def run(stockbench, tmp_path):
    async with open_services(tmp_path, data_dir=stockbench) as services:
        return await opened(services, "JPM", "2025-06-30", selected_analysts=["market"])


def give(run, **values):
    run.facts |= {id: Fact(id, f"{v}", "position", "", value=v) for id, v in values.items()}


@pytest.mark.parametrize(
    ("rating", "depot", "size"),
    [
        ("Buy", {}, 60),
        ("Overweight", {}, 30),
        ("Buy", {"position_weight_pct": 20, "cash_weight_pct": 80}, 50),
        ("Overweight", {"position_weight_pct": 40, "cash_weight_pct": 60}, 0),
        ("Buy", {"effective_positions": 5, "cash_weight_pct": 20}, 50),
        ("Buy", {"effective_positions": 5, "cash_weight_pct": 4}, 100),
        ("Buy", {"effective_positions": 5, "cash_weight_pct": 0}, 0),
        ("Underweight", {"position_weight_pct": 2}, 50),
        ("Underweight", {"position_weight_pct": 100}, 50),
        ("Sell", {"position_weight_pct": 2}, 100),
        ("Hold", {}, 0),
    ],
)
def test_the_size_moves_the_holding_towards_its_exposure(run, rating, depot, size):
    give(run, target_exposure_pct=60, **depot)
    assert size_by_rule(rating, run) == size


def test_a_full_holding_keeps_its_bullish_call_and_buys_nothing(run):
    give(run, position_weight_pct=95, cash_weight_pct=5)
    verdict = PORTFOLIO_MANAGER.latest(by_rules(run))
    assert (verdict.rating, verdict.size_pct) == ("Buy", 0)


def test_the_trader_gets_only_the_signals_of_its_job(run):
    market, trader = brief_of(run, "market_analyst"), brief_of(by_rules(run), "trader")
    assert "target_exposure_pct:" in trader and "next_day_vote:" in trader
    assert "volatility_1w_pct:" in market and "volatility_1w_pct:" not in trader


@pytest.mark.parametrize(("kind", "chance"), [("stock", 0.16), ("crypto", 0.19)])
def test_a_holds_confidence_counts_the_sessions_in_the_instruments_year(run, kind, chance):
    # P(|Z| < 2% / (50% * sqrt(10 / sessions a year))), with 252 sessions or 365.
    give(run, volatility_20d_pct=50)
    run.instrument = replace(run.instrument, kind=kind)
    assert chance_of_a_right_hold(run, 10) == chance


def test_the_chance_of_a_hold_is_not_cut_to_the_most_that_a_rule_claims(run):
    give(run, volatility_20d_pct=4.5)
    assert (chance_of_a_right_hold(run, 10), confidence_in("neutral", 0, run)) == (0.97, 0.9)


async def test_rules_say_what_they_assume_of_a_short_history(tmp_path):
    write_prices(tmp_path, "NEW", lambda day: 50 + day.day % 3, first="2025-06-16")
    async with open_services(tmp_path / "home", data_dir=tmp_path) as services:
        young = (await services.get(Desk).analyze("NEW", "2025-06-30", driver="rules")).run
    assert "assume 25% a year" in " ".join(young.warnings)


def test_a_brief_gives_the_odds_of_a_hold_and_says_what_is_not_known(run):
    brief = brief_of(run, "market_analyst")
    chance = chance_of_a_right_hold(run, 10)
    assert f"within 2.0% of zero (a {chance:.0%} chance at today's volatility)" in brief
    assert "Next results: date unknown." in brief
    assert re.search(r"atr_14: \d\.\d\d USD", brief)
    said = f"A Hold needs a move under 2.0%, which has a chance of {chance:.0%}."
    answer(run, "market_analyst", answer_to("market_analyst", {"close": "1"}) | {"summary": said})
    assert not run.entries[0].marked
