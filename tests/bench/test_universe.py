"""Backtests of a universe: membership, coverage, rankings, samples and workers."""

import csv
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tickerdesk.bench.backtest.outlook import Grid, Outlook
from tickerdesk.bench.backtest.plan import BacktestPlan
from tickerdesk.bench.backtest.ranking import rank_correlation, rating_returns
from tickerdesk.market.records import Dividend, Split

from support.backtests import (
    backtest,
    bars_of,
    by_the_brief,
    day,
    history,
    price_folder,
    printed,
    walk,
)  # fmt: skip
from support.desk import call, connect, refusal, variables
from support.models import LoopbackModel

TICKERS = [f"T{letter}" for letter in "ABCDEFGHIJ"]
WINDOW = {"start": "2023-02-01", "end": "2023-12-29"}
FLAGS = ["--start", WINDOW["start"], "--end", WINDOW["end"], "--every", 21]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    bars = {t: walk(n, "2022-01-03", "2023-12-29") for n, t in enumerate(TICKERS)}
    ends = walk(77, "2022-01-03", "2023-06-15")
    folder = price_folder(tmp_path_factory.mktemp("universe"), **bars, ENDS=ends)
    (folder / "BAD.csv").write_text("nothing,useful\n1,2\n")
    (folder / "universes").mkdir()
    spells = "TA,2023-06-01,\nTB,,2023-04-30\nTB,2023-10-01,\nTC,,\nENDS,,\nGONE,,\nBAD,,\n"
    (folder / "universes/club.csv").write_text(
        f"Symbol,start_date,end_date\n{spells}OLD,,2019-01-01"
    )
    (folder / "universes/all.csv").write_text("\n".join(["ticker", *TICKERS]))
    return folder


def rows_of(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def command(capsys, data, *flags, code=0):
    return printed(capsys, "backtest", *FLAGS, "--data-dir", data, *flags, code=code)


@pytest.mark.slow
def test_only_the_members_of_the_day_are_rated_and_those_without_prices_are_counted(data, capsys):
    result = command(capsys, data, "--universe", "club", "--driver", "rules")
    rated = pd.read_csv(result["files"]["decisions"]).groupby("ticker").date.agg(list)
    assert len(rated["TC"]) == 11 and list(rated.index) == ["ENDS", "TA", "TB", "TC"]
    assert rated["TA"] == [date for date in rated["TC"] if date >= "2023-06-01"]
    assert rated["TB"] == [date for date in rated["TC"] if not "2023-04-30" < date < "2023-10-01"]
    assert (result["coverage"]["members"], result["coverage"]["lacking"]) == (6, ["BAD", "GONE"])
    assert "2 lacked prices" in result["caveats"][0] and "survivor bias" in result["caveats"][0]
    assert any("BAD: It is left out" in warning for warning in result["warnings"])
    # The file of ENDS merely ends, during its last rating's span.
    assert result["results"][0]["unscored"] == 1
    assert "Without prices: BAD, GONE" in Path(result["files"]["report"]).read_text("utf-8")


async def test_momentum_agrees_with_a_calculation_in_pandas(data, tmp_path):
    plan = WINDOW | {"universe": "all", "strategies": ["momentum"], "every": 21}
    report = await backtest(tmp_path, settings={"data_dir": data}, **plan)
    frames = {t: pd.read_csv(data / f"{t}.csv", index_col="Date") for t in TICKERS}
    opens, closes = (pd.DataFrame({t: f[c] for t, f in frames.items()}) for c in ("Open", "Close"))
    days = closes.loc["2023-01-31":].index[:-1:21]
    past = (closes.shift(21) / closes.shift(252)).loc[days]
    fifths = past.apply(lambda row: pd.qcut(row, 5, labels=False), axis=1)
    later = (closes.shift(-21) / closes - 1).loc[days].dropna()
    daily = fifths.loc[later.index].rank(axis=1).corrwith(later.rank(axis=1), axis=1)
    bought = opens.shift(-1).loc[days]
    growth = bought.shift(-1).fillna(closes.iloc[-1]) / bought
    momentum, held = report.results
    assert momentum.rank_correlation.value == pytest.approx(daily.mean())
    margin = momentum.rank_correlation.high - daily.mean()
    assert margin == pytest.approx(2.262 * daily.sem(), rel=1e-3)
    assert momentum.by_rating[0].return_pct.value == pytest.approx(
        100 * later[fifths == 4].stack().mean()
    )
    assert momentum.final_equity == pytest.approx(1e5 * growth[fifths >= 3].mean(axis=1).prod())
    assert held.final_equity == pytest.approx(1e5 * growth.mean(axis=1).prod())
    listed = await backtest(
        tmp_path, settings={"data_dir": data}, **plan | {"universe": None, "tickers": TICKERS}
    )
    assert listed.results[0].rank_correlation == momentum.rank_correlation


async def test_splits_dividends_and_costs_in_a_universe(tmp_path):
    (tmp_path / "universes").mkdir()
    (tmp_path / "universes/one.csv").write_text("ticker\nA\n")
    bars = bars_of(
        ("2024-01-02", 100, 100), ("2024-01-03", 100, 100), ("2024-01-04", 50, 50),
        ("2024-01-05", 45, 45), ("2024-01-08", 45, 54),
    )  # fmt: skip
    events = [Split(day("2024-01-04"), 2)], [Dividend(day("2024-01-05"), 5)]
    report = await backtest(
        tmp_path, {"A": history(bars, *events)}, universe="one", start="2024-01-03",
        end="2024-01-08", strategies=["buy-and-hold"], commission_bps=60, slippage_bps=40,
        cash=101_000,
    )  # fmt: skip
    assert report.histories[0].equity == pytest.approx([101_000, 1e5, 1e5, 1e5, 120_000])
    assert (report.results[0].fills, report.results[0].trading_costs) == (1, 1000)


async def test_a_halted_holding_is_not_sold_at_its_last_price_before_the_halt(tmp_path):
    (tmp_path / "universes").mkdir()
    (tmp_path / "universes/one.csv").write_text("ticker\nA\n")
    bars = bars_of(
        ("2024-01-02", 100, 100), ("2024-01-03", 100, 100), ("2024-01-08", 70, 70),
        ("2024-01-09", 70, 70),
    )  # fmt: skip
    report = await backtest(
        tmp_path, {"A": history(bars)}, universe="one", start="2024-01-03", end="2024-01-09",
        strategies=["buy-and-hold", "momentum"],
    )  # fmt: skip
    assert report.results[0].final_equity == 70_000
    said = " ".join(report.warnings)
    assert "momentum: 3 of its 3 cases lack the close" in said and "It never traded" in said


def market_with_a_signal(dice, strength, days=60, tickers=100):
    """Weekly ratings of ten-session returns, which overlap, in a market that moves as one."""
    weekly = dice.normal(0, 0.03, (days + 1, tickers)) + dice.normal(0, 0.03, (days + 1, 1))
    scores = dice.integers(-2, 3, (1, tickers)).repeat(days, axis=0).astype(float)
    later = weekly[:-1] + weekly[1:] + strength * scores
    outlooks = {str(n): Outlook(column, column) for n, column in enumerate(later.T)}
    return scores, Grid.of(range(0, days * 5, 5), range(1, days * 5 + 10), 10, outlooks)


@pytest.mark.parametrize("sampled", [False, True])
def test_a_planted_signal_is_found_and_shuffled_ratings_are_not(sampled):
    dice = np.random.default_rng(4)

    def judged(scores, grid):
        drawn = dice.random(scores.shape) < (0.1 if sampled else 1)
        return rank_correlation(np.where(drawn, scores, np.nan), grid, sampled=sampled).verdict

    scores, grid = market_with_a_signal(dice, 0.006)
    assert judged(scores, grid) == "above zero"
    buy, *_, sell = rating_returns(scores, grid)
    assert sell.excess_pct.high < 0 < buy.excess_pct.low < 1.2 < buy.excess_pct.high
    shuffled = [judged(dice.permuted(scores, axis=1), grid) for _ in range(60)]
    assert shuffled.count("within chance") >= 54


def test_ratings_that_never_differ_have_no_correlation():
    scores, grid = market_with_a_signal(np.random.default_rng(5), 0)
    assert [rank_correlation(scores * 0, grid, sampled=s) for s in (False, True)] == [None, None]


@pytest.mark.slow
def test_a_sample_costs_what_its_dry_run_says_and_workers_replay_it(data, capsys, monkeypatch):
    monkeypatch.setattr("tickerdesk.bench.backtest.universe.CHUNK_SIZE", 4)
    monkeypatch.setattr("tickerdesk.bench.sweep.executors.local_processes", ThreadPoolExecutor)
    flags = ["--universe", "all", "--sample", 4, "--strategy", "desk,momentum"]
    with LoopbackModel(by_the_brief) as model:
        for name, value in variables(**model.settings, risk_stage="none").items():
            monkeypatch.setenv(name, value)
        expected = command(capsys, data, *flags, "--dry-run")
        first = command(capsys, data, *flags, "--workers", 2)
        cases = [(row["date"], row["ticker"]) for row in rows_of(first["files"]["decisions"])]
        again = command(capsys, data, *flags, "--replay")
    desk = first["results"][0]
    assert (
        (desk["decisions"], desk["model_calls"])
        == (4, expected["calls"])
        == (4, len(model.requests))
    )
    assert again["results"] == first["results"] and cases[:4] == cases[4:]
    other = command(capsys, data, *flags[:4], "--strategy", "momentum", "--seed", 1)
    assert [(r["date"], r["ticker"]) for r in rows_of(other["files"]["decisions"])] != cases[:4]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--universe", "clubs"], "Did you mean club?"),
        (["--universe", "club", "--tickers", "TA"], "either tickers or a universe"),
        ([], "either tickers or a universe"),
        (["--universe", "club", "--sample", 500], "cases have their 21 sessions"),
        (["--universe", "club", "--style", "aggressive"], "no depot style"),
        (["--tickers", "TA", "--workers", 2], "Only --universe and --sample"),
        (["--tickers", "TA", "--blind", "--strategy", "sma"], "only the desk reads briefs"),
    ],
)
def test_bad_requests_are_refused_by_name(data, capsys, flags, message):
    assert message in command(capsys, data, *flags, code=2)


async def test_the_tool_takes_a_name_and_never_a_path(data, tmp_path):
    asked = WINDOW | {"strategies": ["sma"], "sample": 20, "wait_seconds": 200}
    async with connect(tmp_path, data_dir=data, toolsets=["backtest"]) as client:
        job = await call(client, "backtest_start", universe="club", **asked)
        path = str(data / "universes/club.csv")
        assert "no universe" in await refusal(client, "backtest_start", universe=path, **asked)
    assert job["result"]["results"][0]["decisions"] == 20


def test_unused_fields_do_not_move_the_folder_of_a_plans_recorded_answers():
    dumped = BacktestPlan(tickers=["AAPL"], **WINDOW).model_dump()
    assert (next(iter(dumped)), list(dumped)[-1]) == ("tickers", "repeat")
