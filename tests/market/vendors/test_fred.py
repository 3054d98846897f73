"""FRED's and ALFRED's recorded replies, from a server on loopback."""

import datetime as dt

import pytest

from tickerdesk.market.kinds.economy import ECONOMY, Series, vintage_of
from tickerdesk.market.market import Market

from support.vendors import chart

FRED = {"data_vendors": "macro_data=fred"}
KEY = "SECRETKEY1234567"


@pytest.fixture
def macro(research, web, yahoo, clock):
    folder = research / "macro"
    clock.set("2026-03-30T22:00")
    yahoo.routes["/chart/ACME"] = chart({"2025-04-15": 50, "2025-10-10": 50, "2026-03-30": 50})
    for series in Series:
        web.routes[f"/fredgraph.csv?id={series}"] = folder / f"fredgraph_{series}.csv"
    return folder


async def test_today_has_the_latest_figures_and_names_the_series_that_have_ended(look, macro):
    facts, warnings = await look("ACME", None, ["macro"], **FRED)
    assert facts["credit_spread_pct"] == "3.21%, over Treasuries, 2026-03-26"
    assert facts["unemployment_pct"] == "4.4%, US, February 2026"
    # October 2025 is blank, so twelve rows back would be January.
    assert facts["unemployment_year_ago_pct"].endswith("February 2025")
    assert facts["jobs_added"] == "-92,000, US payrolls, February 2026"
    assert "lacks DFF, T10Y2Y, CPIAUCSL" in warnings and "inflation_pct" not in facts


async def test_inflation_is_the_change_on_the_year(look, macro, clock):
    clock.set("2025-10-10T22:00")
    facts, _ = await look("ACME", None, ["macro"], **FRED)
    assert facts["inflation_pct"] == "2.9%, US CPI on the year, August 2025"
    assert facts["inflation_3m_ago_pct"] == "2.4%, US CPI on the year, May 2025"


async def test_without_its_vintage_a_past_day_sees_only_what_is_never_revised(look, macro, web):
    # ALFRED answers with the vintage of 2026, and for prices with no vintage at all.
    for series in ("UNRATE", "PAYEMS"):
        web.routes[f"alfredgraph.csv?id={series}"] = macro / f"alfredgraph_{series}_one_vintage.csv"
    web.routes["alfredgraph.csv?id=CPIAUCSL"] = macro / "fredgraph_CPIAUCSL.csv"
    facts, warnings = await look("ACME", "2025-04-15", ["macro"], **FRED)
    assert facts["fed_funds_pct"].startswith("4.33%")
    # Monday's rates come out on Tuesday, after the close.
    assert facts["yield_curve_pct"] == "+0.52%, 10-year less 2-year yield, 2025-04-11"
    assert not {"unemployment_pct", "jobs_added", "inflation_pct"} & facts.keys()
    assert "lacks CPIAUCSL, UNRATE, PAYEMS as published by 2025-04-15" in warnings


async def test_a_past_day_sees_the_vintage_of_that_day(look, macro, web, clock):
    clock.set("2026-04-10T22:00")
    vintage = macro / "alfredgraph_UNRATE_one_vintage.csv"
    web.routes["alfredgraph.csv?id=UNRATE&vintage_date=2026-03-30"] = vintage
    facts, _ = await look("ACME", "2026-03-30", ["macro"], **FRED)
    assert facts["unemployment_pct"] == "4.4%, US, February 2026"


@pytest.mark.parametrize(
    ("ticker", "day", "second_quarter"),
    [
        ("ACME", "2020-07-29", None),
        ("ACME", "2020-07-30", 19408.759),
        # Tokyo had closed before it came out.
        ("7203.T", "2020-07-30", None),
        ("ACME", "2020-08-27", 19486.509),
    ],
)
async def test_with_a_key_each_day_has_its_own_revision(
    online, macro, web, ticker, day, second_quarter
):
    # GDP's is the one recording with every vintage.
    web.routes[f"series_id=PAYEMS&api_key={KEY}"] = macro / "fred_GDP_all_vintages.json"
    async with online(**FRED, api_keys={"FRED_API_KEY": KEY}) as services:
        market = services.get(Market)
        as_of = await market.as_of(ticker, day)
        found = await market.require(ECONOMY, vintage_of(Series.PAYROLLS, as_of), as_of)
    values = {each.date: each.value for each in found.items}
    assert values.get(dt.date(2020, 4, 1)) == second_quarter and dt.date(2020, 1, 1) in values


async def test_a_refused_key_is_named_and_not_shown(look, macro, web, caplog):
    caplog.set_level("INFO", "httpx")
    web.routes["/observations"] = (400, {"error_message": f"{KEY} is not registered."})
    facts, warnings = await look(
        "ACME", "2025-04-15", ["macro"], **FRED, api_keys={"FRED_API_KEY": KEY}
    )
    assert "FRED refuses FRED_API_KEY" in warnings and KEY not in warnings
    assert "api_key=…" in caplog.text and KEY not in caplog.text
    assert "fed_funds_pct" in facts


async def test_fred_is_not_asked_unless_it_is_chosen(look, macro, web):
    await look("ACME", None, ["macro"])
    assert web.asked == []
