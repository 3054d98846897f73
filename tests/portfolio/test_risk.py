import json
import math
import random
import shutil
import zipfile

import numpy as np
import pandas as pd
import pytest

from tickerdesk.cli.main import run as command
from tickerdesk.market.records import Bar, PriceHistory

from support.answers import play
from support.desk import call, connect, refusal
from support.paper_market import held, history, paper_desk

SHARES = {"AAPL": 40, "JPM": 30, "XOM": 80, "KO": 100, "NVDA": 50}
DAY, CASH = "2025-04-30", 5000
DAYS = [bar.date for bar in history(1).bars]


@pytest.fixture(scope="module")
def real(universe, research, tmp_path_factory):
    """A data folder of real prices and rates, and the same closes as a table."""
    folder, closes = tmp_path_factory.mktemp("risk"), {}
    files = {ticker: universe / "adjusted" / f"{ticker}.csv" for ticker in (*SHARES, "GS")}
    for ticker, file in (files | {"SPY": universe / "benchmarks" / "SPY.csv"}).items():
        table = pd.read_csv(file).rename(columns=str.lower).set_index("date")["2024-01-01":DAY]
        table.to_csv(folder / f"{ticker}.csv")
        closes[ticker] = table["close"]
    with zipfile.ZipFile(research / "fx" / "eurofxref-hist.zip") as archive:
        rates = pd.read_csv(archive.open("eurofxref-hist.csv"), index_col="Date")[["USD"]]
    rates = rates.sort_index()["2023-12-01":DAY]
    rates.rename(columns={"USD": "Close"}).to_csv(folder / "EURUSD.csv")
    (folder / "instruments.csv").write_text("ticker,sector\nJPM,Financials\nGS,Financials\n")
    closes = pd.DataFrame(closes)
    euros = closes.div(rates["USD"].reindex(closes.index, method="ffill"), axis=0)
    return folder, {"USD": closes, "EUR": euros}


def expected(closes, shares, cash):
    """By the textbook's matrices, which the product does not use."""
    returns = closes.pct_change().tail(252)
    values = closes.iloc[-1][list(shares)] * pd.Series(shares)
    weights = values / (values.sum() + cash)
    covariance = returns[list(shares)].cov()
    variance, daily = weights @ covariance @ weights, returns[list(shares)] @ weights
    beta = np.polyfit(returns["SPY"], daily, 1)[0]
    replayed = (closes.loc["2025-04-08"] / closes.loc["2025-02-19"] - 1)[list(shares)] @ values
    return {
        "volatility_pct": 100 * math.sqrt(252 * variance),
        "beta": beta,
        "expected_shortfall_pct": -100 * daily[daily <= daily.quantile(0.05)].mean(),
        "shares": dict(100 * weights * (covariance @ weights) / variance),
        "scenarios": [-0.2 * beta * (values.sum() + cash), replayed],
    }


def agree(found, wanted):
    for name in ("volatility_pct", "beta", "expected_shortfall_pct"):
        assert found[name] == pytest.approx(wanted[name], abs=0.0051), name
    shares = {each["ticker"]: each["risk_share_pct"] for each in found["positions"]}
    assert shares == pytest.approx(wanted["shares"], abs=0.001)
    assert sum(shares.values()) == pytest.approx(100, abs=0.001)
    changes = [each["change"] for each in found["scenarios"]]
    assert changes == pytest.approx(wanted["scenarios"], abs=0.02)
    for group in ("sectors", "currencies"):
        assert sum(each["weight_pct"] for each in found[group]) == pytest.approx(100, abs=0.02)
        assert sum(each["risk_share_pct"] for each in found[group]) == pytest.approx(100, abs=0.001)


@pytest.mark.parametrize("currency", ["USD", "EUR"])
async def test_risk_agrees_with_another_calculation_on_real_prices(tmp_path, real, currency):
    folder, closes = real[0], real[1][currency]
    changes = [{"ticker": "GS", "shares": 10}, {"ticker": "nvda", "shares": -50}]
    asked = {"date": DAY, "replay": {"start": "2025-02-19", "end": "2025-04-08"}}
    # No file is read within this limit, which is for vendors.
    async with connect(tmp_path, data_dir=folder, quote_timeout_seconds=0.0001) as client:
        depot = {"holdings": held(**SHARES), "cash": CASH, "currency": currency, "date": DAY}
        overview = await call(client, "portfolio_set", **depot)
        now = await call(client, "portfolio_risk", **asked)
        after = await call(client, "portfolio_risk", **asked, changes=changes)
    pair = overview["most_correlated"][0]
    together = closes[pair["tickers"]].pct_change().tail(60).corr().iloc[0, 1]
    assert pair["correlation"] == pytest.approx(together, abs=0.0051)
    agree(now, expected(closes, SHARES, CASH))
    agree(after["before"], expected(closes, SHARES, CASH))
    left = CASH + 50 * closes["NVDA"].iloc[-1] - 10 * closes["GS"].iloc[-1]
    shares = {ticker: count for ticker, count in SHARES.items() if ticker != "NVDA"} | {"GS": 10}
    agree(after, expected(closes, shares, left))
    assert (now["market"], now["sessions"], now["before"]) == ("SPY", 252, None)
    assert {each["name"] for each in now["currencies"]} == {"USD", currency}
    assert {each["name"] for each in after["sectors"]} == {"Financials", "Unknown", "Cash"}


async def test_the_risk_team_and_the_manager_see_what_the_plan_does(tmp_path, real):
    folder, closes = real[0], real[1]["USD"]
    async with connect(tmp_path, data_dir=folder) as client:
        await call(client, "portfolio_set", holdings=held(**SHARES), cash=50_000, date=DAY)
        options = {"selected_analysts": ["market"]}
        run = await call(client, "analyze_stock", ticker="GS", date=DAY, options=options)
        _, briefs = await play(client, run)
    # The stand-in's plan spends a tenth of the cash.
    now = expected(closes, SHARES, 50_000)
    after = expected(closes, SHARES | {"GS": 5000 / closes["GS"].iloc[-1]}, 45_000)
    for stage in ("conservative_analyst", "portfolio_manager"):
        facts = briefs[stage, 1]["facts"]
        for prefix, wanted in (("", now), ("after.", after)):
            assert facts[f"{prefix}depot_volatility_pct"] == f"{wanted['volatility_pct']:.1f}%"
            assert facts[f"{prefix}depot_beta"] == f"{wanted['beta']:.2f}"
            shortfall = wanted["expected_shortfall_pct"]
            assert facts[f"{prefix}depot_shortfall_pct"] == f"{shortfall:.1f}%"
        assert facts["after.risk_share_pct"] == f"{after['shares']['GS']:.1f}%"
        assert facts["after.sector_weight_pct"] != facts["sector_weight_pct"]


def test_the_command_gives_the_tools_figures(tmp_path, real, capsys):
    shutil.copytree(real[0], tmp_path / "data")
    shared = ["--date", DAY, "--data-dir", str(tmp_path / "data"), "--json"]
    assert command(["portfolio", "set", "AAPL=40", "JPM=30", "--cash", "0", *shared]) == 0
    capsys.readouterr()
    window = ["--replay", "2025-02-19", "2025-04-08"]
    assert command(["portfolio", "risk", "JPM=-10", "--shock-pct", "-20", *window, *shared]) == 0
    closes = real[1]["USD"]
    wanted = expected(closes, {"AAPL": 40, "JPM": 20}, 10 * closes["JPM"].iloc[-1])
    agree(json.loads(capsys.readouterr().out), wanted)


def prices(returns, first=0):
    closes = 100 * np.cumprod(1 + np.asarray(returns))
    bars = [
        Bar(day, close, close, close, close, 1)
        for day, close in zip(DAYS, closes.tolist(), strict=True)
    ]
    return PriceHistory("paper market", bars[first:])


def noise(seed, size=0.01):
    draw = random.Random(seed)
    return np.array([draw.gauss(0, size) for _ in DAYS])


def position(risk, ticker):
    return next(each for each in risk["positions"] if each["ticker"] == ticker)


async def test_a_london_share_that_follows_new_york_a_day_late_is_no_hedge(tmp_path):
    morning, afternoon = noise(1), noise(2)
    # The same asset, whose day ends before New York's afternoon.
    market = {"SPY": prices(morning + afternoon), "SAME.L": prices(morning + np.roll(afternoon, 1))}
    async with paper_desk(tmp_path, market, now="2024-08-27T21:00") as client:
        client.market.pairs = {("GBP", "USD"): history(1.25)}
        await call(
            client, "portfolio_set", holdings=held(SPY=10, **{"SAME.L": 700}), currency="USD"
        )
        risk = await call(client, "portfolio_risk")
    london, alone = position(risk, "SAME.L"), position(risk, "SPY")["volatility_pct"]
    # Same-day returns would give a beta of 0.5, and 87% of the volatility.
    assert london["beta"] == pytest.approx(1, abs=0.15)
    assert risk["volatility_pct"] == pytest.approx(alone, rel=0.07)
    assert any("other hours than SPY: SAME.L" in warning for warning in risk["warnings"])


async def test_little_history_is_estimated_and_said_and_never_taken_as_safe(tmp_path):
    index = noise(1)
    wild = 2 * index + noise(2, 0.03)
    market = {"SPY": prices(index), "OLD": prices(wild), "YOUNG": prices(wild, first=100)}
    async with paper_desk(
        tmp_path, market | {"NEW": prices(wild, first=160)}, "2024-08-27T21:00"
    ) as client:
        await call(client, "portfolio_set", holdings=held(OLD=1, YOUNG=1, NEW=1))
        window = {"start": "2024-02-01", "end": "2024-03-01"}
        risk = await call(client, "portfolio_risk", replay=window)
    old, young, new = (position(risk, ticker) for ticker in ("OLD", "YOUNG", "NEW"))
    assert young["volatility_pct"] == pytest.approx(old["volatility_pct"], rel=0.15)
    assert (new["beta"], new["sessions"]) == (1, 0)
    assert set(risk["scenarios"][1]["estimated"]) == {"YOUNG", "NEW"}
    said = " ".join(risk["warnings"])
    assert f"YOUNG ({young['sessions']})" in said and "move with SPY: NEW" in said


async def test_with_no_market_there_is_no_beta_and_the_rest_stands(tmp_path):
    async with paper_desk(tmp_path, {"AAA": prices(noise(1))}) as client:
        await call(client, "portfolio_set", holdings=held(AAA=1))
        risk = await call(client, "portfolio_risk")
        early = {"start": "2020-02-19", "end": "2020-03-23"}
        assert "cannot be replayed" in await refusal(client, "portfolio_risk", replay=early)
    assert (risk["beta"], risk["scenarios"]) == (None, [])
    assert risk["volatility_pct"] == pytest.approx(100 * 0.01 * math.sqrt(252), rel=0.15)
    assert "No symbol SPY" in risk["warnings"][0]


async def test_a_split_and_a_dividend_are_no_risk_and_a_shock_costs_at_most_all(tmp_path):
    flat = history(100, {"2024-03-01": 25, "2024-05-01": 20}, {"2024-03-01": 4}, {"2024-05-01": 5})
    market = {"FLAT": flat, "SPY": prices(noise(1)), "TRIPLE": prices(3 * noise(1))}
    async with paper_desk(tmp_path, market) as client:
        await call(client, "portfolio_set", holdings=held(FLAT=10, TRIPLE=10))
        risk = await call(client, "portfolio_risk", shock_pct=-50)
    assert position(risk, "FLAT")["volatility_pct"] == 0
    assert risk["scenarios"][0]["change"] == -position(risk, "TRIPLE")["value"]


async def test_a_shock_that_spares_much_of_the_depot_is_warned_of(tmp_path):
    market = {"SPY": prices(noise(1)), "CALM": prices(0.1 * noise(1))}
    async with paper_desk(tmp_path, market) as client:
        await call(client, "portfolio_set", holdings=held(SPY=10, CALM=10))
        asked = ({}, {"shock_pct": -3}, {"changes": held(CALM=-9)})
        found = [await call(client, "portfolio_risk", **each) for each in asked]
    said = ["beta under 0.5: CALM" in " ".join(risk["warnings"]) for risk in found]
    assert said == [True, False, False]


async def test_the_largest_depot_and_changes_fit_in_a_reply_with_true_totals(tmp_path):
    names = [f"T{number}" for number in range(150)]
    market = dict.fromkeys(["SPY", *names], prices(noise(1)))
    owned = {name: 10 + number for number, name in enumerate(names[:100])}
    bought = dict.fromkeys(names[100:], 1)
    async with paper_desk(tmp_path, market) as client:
        await call(client, "portfolio_set", holdings=held(**owned))
        ask = {"sessions": 20, "replay": {"start": "2024-03-01", "end": "2024-03-05"}}
        plain = await call(client, "portfolio_risk", **ask)
        risk = await call(client, "portfolio_risk", **ask, changes=held(**bought))
    listed = {each["ticker"] for each in risk["positions"]}
    assert len(plain["positions"]) == 100 and {"T99", *bought} <= listed and "T0" not in listed
    assert f"the {150 - len(listed)} holdings with the least risk" in risk["warnings"][0]
    assert risk["before"]["scenarios"][0]["change"] == plain["scenarios"][0]["change"]


async def test_cash_has_no_risk_and_bad_input_is_named(tmp_path):
    async with paper_desk(tmp_path, {"SPY": prices(noise(1))}) as client:
        await call(client, "portfolio_set", cash=100)
        assert (await call(client, "portfolio_risk"))["volatility_pct"] == 0
        bought = await call(client, "portfolio_risk", changes=held(SPY=10))
        for arguments, cause in (
            ({"changes": held(SPY=-1)}, "0 are held"),
            ({"changes": held(SPY=0)}, "number to buy"),
            ({"changes": held(NONE=1)}, "No symbol NONE"),
            ({"sessions": 5}, "from 20"),
            ({"shock_pct": -120}, "-100"),
            ({"replay": {"start": "2024-03-01", "end": "2024-02-01"}}, "earlier start"),
            (
                {"changes": held(SPY=1), "replay": {"start": "2024-03-01", "end": "2024-03-03"}},
                "nothing to replay",
            ),
            (
                {"date": "2024-03-01", "replay": {"start": "2024-02-01", "end": "2024-04-01"}},
                "after",
            ),
            ({"date": "2024-01-10", "changes": held(SPY=1)}, "no holding has 20"),
        ):
            assert cause in await refusal(client, "portfolio_risk", **arguments)
        assert (await call(client, "portfolio_get"))["positions"] == {}
    assert (bought["beta"], bought["cash"], bought["before"]["beta"]) == (1, 0, 0)
    assert "more than the cash" in bought["warnings"][0]
