"""A summary that advises another action than its rating is warned of."""

import pytest

from tickerdesk.agents.methods.summary_check import contrary_advice

from support.answers import play
from support.desk import call, connect


@pytest.mark.parametrize(
    ("summary", "rating", "said"),
    [
        ("Buy", "Hold", "Buy"),
        ("**BUY AAPL.** The price is 20% under its value.", "Hold", "Buy"),
        ("Buy the shares now.", "Underweight", "Buy"),
        ("We recommend selling AAPL because growth is slowing.", "Overweight", "Sell"),
        ("Rating: Overweight. Add slowly.", "Hold", "Overweight"),
        ("Hold.", "Sell", "Hold"),
        ("Sell the position; margins are shrinking.", "Hold", "Sell"),
        ("卖出。增长放缓。", "Hold", "Sell"),
    ],
)
def test_plain_advice_against_the_rating_is_found(summary, rating, said):
    assert contrary_advice(summary, rating, 10) == said


@pytest.mark.parametrize(
    "summary",
    [
        "Not yet a buy.",
        "We would buy below 180.",
        "Buy below 180.",
        "Buy - but only if margins recover.",
        "Recommendation: buy on a pullback.",
        "Action: sell if the probe widens.",
        "Hold. Rating: Buy would need a lower price.",
        "Do not buy; keep what you have.",
        "Buy? Not at this price.",
        "Sell-side estimates look high.",
        "Sell covered calls against it.",
        "Buy nothing, and sell nothing.",
        "Buybacks support the price.",
        "Brokers rate it Buy.",
        "Buy J.P. Morgan only below 200.",
        "Buy; but only after earnings.",
        "Action: buy nothing now.",
        "The signal is Buy, but the price is stretched, so we hold.",
        "建议买入前等待财报。",
    ],
)
def test_a_hold_may_speak_of_buying_and_selling(summary):
    assert contrary_advice(summary, "Hold", 0) is None


@pytest.mark.parametrize(
    ("summary", "rating"),
    [
        ("Hold the shares; trim a third.", "Underweight"),
        ("Recommendation: hold a reduced position.", "Underweight"),
        ("Action: hold existing shares and add a small tranche.", "Overweight"),
        ("建议持有并适度加仓。", "Overweight"),
    ],
)
def test_a_trade_may_speak_of_holding_the_rest(summary, rating):
    assert contrary_advice(summary, rating, 30) is None


def test_the_same_action_or_no_trade_is_no_contradiction():
    assert contrary_advice("Buy.", "Overweight", 10) is None
    assert contrary_advice("Hold the position.", "Overweight", 0) is None
    assert contrary_advice("Hold off adding.", "Underweight", 30) is None


async def test_the_reply_and_the_report_carry_the_warning(tmp_path):
    verdict = {"rating": "Hold", "confidence": 0.3, "size_pct": 0, "executive_summary": "Buy."}
    verdict |= {"thesis": "Fairly priced.", "invalidation": ["Growth stops."]}
    async with connect(tmp_path, demo=True) as client:
        run = await call(client, "analyze_stock", ticker="ANVIL.DEMO", date="2025-04-15")
        await play(client, run, until="portfolio_manager")
        run = await call(client, "portfolio_manager", run_id=run["run_id"], answer=verdict)
        report = await call(client, "get_report", run_id=run["run_id"])
    warning = "the summary says Buy, but the rating is Hold"
    assert run["decision"]["rating"] == "Hold"
    assert warning in " ".join(run["warnings"]) and warning in str(report)
