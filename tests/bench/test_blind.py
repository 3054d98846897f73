"""No blind brief may say who, when, or at what price."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tickerdesk.agents.engine.brief import write_brief
from tickerdesk.agents.engine.opening import gather_evidence, new_run
from tickerdesk.agents.record.catalogue import CATALOGUE
from tickerdesk.agents.stages import STAGES
from tickerdesk.bench.blind import Guess, blinded, marked
from tickerdesk.core.catalogue import Unit
from tickerdesk.core.facts import Fact, format_price

from support.backtests import backtest, by_the_brief, day
from support.desk import open_services
from support.models import Failure, LoopbackModel

MONTHS = "January|February|March|April|June|July|August|September|October|November|December"
DATE = re.compile(rf"\b(?:19|20)\d\d\b(?![.,]\d)|\b(?:{MONTHS})\b")
AMOUNT = re.compile(r"USD|\$|\d[BMT]\b")
DEBATES = {"research_stage": "debate", "selected_analysts": "market,fundamentals,news,macro"}


@pytest.fixture
async def run(tmp_path):
    async with open_services(tmp_path, demo=True) as services:
        options = services.settings.options(DEBATES)
        found = await new_run(services, "ANVIL.DEMO", "2025-04-15", "model", options)
        await gather_evidence(services, found)
    return found


def test_whatever_a_run_knows_its_blind_briefs_hold_no_name_date_or_price(run):
    @settings(max_examples=12)
    @given(
        close=st.floats(500, 900),
        date=st.dates(day("1995-01-01"), day("2030-01-01")),
        horizon=st.sampled_from([10, 252]),
        dice=st.randoms(use_true_random=True),
    )
    def check(close, date, horizon, dice):
        """Every declared fact is there, and one that nobody declared."""
        secret, facts = f"Zyxco on {date} at {close:.2f} USD", {}
        for declared in CATALOGUE:
            id = re.sub(r"\{\w+\}", "zyxco", declared.id.replace("{n}", "1"))
            value = dice.uniform(0, 99) if declared.is_numeric else None
            if declared.unit in (Unit.PRICE, Unit.PER_SHARE, Unit.MONEY, Unit.SHARES):
                value = close if id == "close" else close * dice.uniform(0.9, 1.1)
            facts[id] = Fact(id, secret, declared.topic, secret, date, value, "USD", note=secret)
        facts["new_pct"] = Fact("new_pct", secret, "market", secret, date, close, "%")
        options = run.options.model_copy(update={"horizon_days": horizon})
        known = {"facts": facts, "annex": {"new": secret}, "warnings": [secret], "options": options}
        blind = blinded(run.model_copy(update=known))
        asked = [s for s in STAGES.values() if s.turns(blind) and not s.computed]
        text = "\n".join(write_brief(blind, stage, 1).prompt for stage in asked)
        assert "close: 100.00\n" in text and "pe_ttm" in text
        assert not re.search(r"(?i)zyxco|anvil|(?<![\d.])[4-9]\d\d\b", text)
        assert not DATE.search(text) and not AMOUNT.search(text)

    check()


@pytest.mark.slow
async def test_a_model_is_sent_nothing_that_names_a_real_company_and_is_probed(
    tmp_path, stockbench
):
    def reply(request):
        guess = {"company": "UnitedHealth Group", "ticker": "?", "year": 2019}
        if request.stage == "portfolio_manager":
            return by_the_brief(request) | {"rating": "Buy", "stop_loss": 95, "price_target": 109}
        return by_the_brief(request) if request.stage else guess

    plan = {"tickers": ["UNH", "JPM"], "start": "2025-04-22", "end": "2025-04-23", "blind": True}
    with LoopbackModel(reply) as model:
        chosen = model.settings | {"data_dir": stockbench}
        report = await backtest(tmp_path, settings=chosen, **plan, options=DEBATES)
    sent = "\n".join(request.text for request in model.requests)
    prices = [format_price(float(fill.price)) for _, fill in report.histories[1].fills]
    assert not re.findall(
        "|".join(["UNH", "JPM", "United", "Morgan", "<quoted>[^ ]", *prices]), sent
    )
    assert not DATE.findall(sent) and not AMOUNT.findall(sent)
    assert "fundamentals_analyst" in model.stages and "Position: held" in sent
    desk = report.results[0]
    assert {order.ticker for order in report.histories[0].decisions} == {"UNH", "JPM"}
    assert (desk.probe.asked, desk.probe.company_rate, desk.probe.year_rate) == (4, 0.5, 0)
    assert "named the company in 50% and the year in 0%" in report.caveats[0]


async def test_filings_valuation_and_an_open_call_give_nothing_away_at_a_long_horizon(tmp_path):
    def reply(request):
        return (
            by_the_brief(request) if request.stage else {"company": "?", "ticker": "?", "year": 0}
        )

    plan = {"tickers": ["ANVIL.DEMO"], "start": "2025-04-22", "end": "2025-04-23", "blind": True}
    with LoopbackModel(reply) as model:
        chosen = model.settings | {"demo": True}
        report = await backtest(tmp_path, settings=chosen, **plan, options={"horizon_days": 252})
    sent = "\n".join(request.text for request in model.requests)
    price = format_price(float(report.histories[1].fills[0][1].price))
    assert "implied_growth_pct" in sent and "pe_ttm_own_median" in sent
    assert not re.findall(rf"(?i)anvil|open_call\.|filing\.\w|<quoted>[^ ]|{price}", sent)
    assert not DATE.findall(sent) and not AMOUNT.findall(sent)


async def test_a_probe_that_fails_costs_no_decision(tmp_path):
    plan = {"tickers": ["ANVIL.DEMO"], "start": "2025-04-22", "end": "2025-04-22", "blind": True}
    with LoopbackModel(lambda r: by_the_brief(r) if r.stage else Failure(400)) as model:
        report = await backtest(tmp_path, settings=model.settings | {"demo": True}, **plan)
    assert (report.results[0].decisions, report.results[0].probe) == (1, None)
    assert any("The probe got no answer" in warning for warning in report.warnings)


@pytest.mark.parametrize(
    ("company", "ticker", "named"),
    [("Cloud Anvil Inc.", "X", True), ("No idea", "anvil.demo", True), ("Cloud Nine", "", False)],
)
def test_the_name_or_the_ticker_counts(run, company, ticker, named):
    probed = marked(Guess(company=company, ticker=ticker or "?", year=2025), run)
    assert (probed.named_company, probed.named_year) == (named, True)
