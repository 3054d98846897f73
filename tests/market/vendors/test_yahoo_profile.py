"""Estimates, industries and funds, from Yahoo's recorded replies."""

import json

import pytest

from support.vendors import chart

DAY = {"2025-02-24": 247.1}


def series(**values):
    """In the shape of the recorded statements."""
    point = {"asOfDate": "2024-09-30", "periodType": "12M", "currencyCode": "USD"}
    result = [
        {f"annual{name}": [point | {"reportedValue": {"raw": value}}]}
        for name, value in values.items()
    ]
    return {"timeseries": {"result": result, "error": None}}


@pytest.fixture
def apple(yahoo, recorded):
    yahoo.routes |= {
        "/chart/AAPL": chart({"2025-02-20": 245.83} | DAY),
        "/quoteSummary/AAPL": recorded / "quoteSummary_AAPL.json",
        "/timeseries/AAPL": recorded / "timeseries_AAPL_annual.json",
    }


async def test_estimates_and_their_revisions_are_for_today_only(look, apple, recorded):
    modules = json.loads((recorded / "quoteSummary_AAPL.json").read_text())["quoteSummary"]
    this, following = (
        row["epsTrend"] for row in modules["result"][0]["earningsTrend"]["trend"][2:4]
    )
    facts, _ = await look("AAPL", domains=["estimates"])
    assert facts["eps_estimate_this_year"].startswith(f"{this['current']['raw']:.4f} USD")
    revised = this["current"]["raw"] / this["90daysAgo"]["raw"] - 1
    assert facts["eps_revision_90d_pct"] == f"{revised:+.1%}"
    assert facts["forward_pe"].startswith(f"{247.1 / following['current']['raw']:.1f}x")
    assert "forward_pe" not in (await look("AAPL", "2025-02-20", domains=["estimates"]))[0]


async def test_estimates_in_another_currency_give_no_multiple(look, yahoo, research):
    yahoo.routes["/chart/BABA"] = chart(DAY)
    yahoo.routes["/quoteSummary/BABA"] = research / "yahoo" / "quoteSummary-all-BABA.json"
    facts, _ = await look("BABA", domains=["estimates"])
    assert " CNY" in facts["eps_estimate_next_year"] and "forward_pe" not in facts


async def test_a_fund_has_its_cost_and_holdings(look, yahoo, research):
    yahoo.routes["/chart/QQQ"] = chart(
        {"2025-02-20": 537.2} | DAY | {"2025-02-24": 519.9}, instrumentType="ETF"
    )
    yahoo.routes["/quoteSummary/QQQ"] = research / "yahoo" / "quoteSummary-all-QQQ.json"
    facts, _ = await look("QQQ")
    assert (facts["expense_ratio_pct"], facts["holding.AAPL"]) == ("0.20%, a year", "9.0%")
    assert "holding.AAPL" not in (await look("QQQ", "2025-02-20"))[0]


async def test_peers_come_from_the_industry(look, apple, yahoo):
    """No recording of this reply exists: its shape is from yfinance's source."""
    yahoo.routes |= {
        "/industries/consumer-electronics": {
            "data": {"topCompanies": [{"symbol": "AAPL"}, {"symbol": "SONO"}, {"symbol": "GONE"}]}
        },
        "/chart/SONO": chart({"2025-02-24": 12.0}),
        "/timeseries/SONO": series(TotalRevenue=1.5e12, DilutedAverageShares=125e9),
    }
    facts, _ = await look("AAPL", domains=["comparison"])
    assert facts["peers"].startswith("SONO (same industry")
    assert facts["peers"].endswith("too few for a median; P/S of SONO 1.0x")
