"""The verdict against luck: by simulation, and on records whose answer is known."""

import random
from itertools import product

import numpy as np
import pytest

from tickerdesk.core.ratings import is_right
from tickerdesk.memory import judging
from tickerdesk.memory.call_table import Calls
from tickerdesk.memory.luck import Periods, running_threshold
from tickerdesk.memory.records import DIRECTION
from tickerdesk.memory.scorecard import BETTER, LIKE_LUCK, TOO_FEW, WITHHELD, WORSE

from support.simulated import DRIFTS, UNSKILLED, Callers


@pytest.mark.parametrize("market", DRIFTS)
@pytest.mark.parametrize(("tickers", "every", "worlds"), [(1, 2, 300), (20, 10, 100)])
def test_no_skill_is_seldom_called_better_though_looked_at_monthly(tickers, every, worlds, market):
    callers = Callers(1, worlds, tickers, DRIFTS[market], every)
    assert max(map(callers.ever_better, UNSKILLED)) <= 0.05


def test_a_true_sixty_percent_on_twenty_tickers_is_found_within_two_years():
    assert Callers(2, 50, 20, 0.1, 10).ever_better(0.6) > 0.9


def row(period, action, change, ticker="A", horizon=10, benchmark=None, **more):
    return (
        dict.fromkeys(Calls.__annotations__)
        | {"ticker": ticker, "signal": action, "side": DIRECTION[action], "status": "scored"}
        | {"horizon": horizon, "start": 14 * period, "end": 14 * period + int(horizon * 1.4)}
        | {"change": change, "benchmark": benchmark, "benchmark_change": benchmark and 0.0}
        | more
    )


def record_of(rows, rivals=1):
    columns = {name: [each[name] for each in rows] for name in rows[0]}
    return judging.record_of(Calls.of(columns), rivals)


def moves(count, size=0.04):
    dice = random.Random(count)
    return list(enumerate(dice.gauss(0, size) for _ in range(count)))


def side(change):
    return "BUY" if change > 0 else "SELL"


def test_foresight_is_better_and_its_opposite_is_worse():
    seer = record_of([row(n, side(c), c, benchmark="SPY") for n, c in moves(30)])
    assert (seer.verdict, seer.periods, seer.judged) == (BETTER, 30, 30)
    assert seer.edge == pytest.approx(seer.hit_rate - seer.luck_hit_rate)
    low, high = seer.return_over_benchmark_interval
    assert 0 < low < seer.return_over_benchmark < high
    assert record_of([row(n, side(-c), c) for n, c in moves(30)]).verdict == WORSE


@pytest.mark.parametrize("action", ["BUY", "HOLD", "SELL"])
def test_a_hit_is_what_a_calls_own_lesson_calls_right(action):
    for change, horizon in product((-0.05, -0.02, 0, 0.02, 102 / 100 - 1, 0.05), (1, 10, 252)):
        record = record_of([row(0, action, change, horizon=horizon)])
        assert record.hits == is_right(action, change, horizon)


def test_holding_a_quiet_currency_is_no_skill():
    record = record_of([row(n, "HOLD", change) for n, change in moves(44, 0.008)])
    assert record.hit_rate == record.luck_hit_rate > 0.95
    assert record.verdict == LIKE_LUCK


def test_holding_in_calm_and_buying_in_storm_is_no_skill():
    calm = [row(n, "HOLD", change, "CALM") for n, change in moves(60, 0.005)]
    storm = [row(n, "BUY", change, "STORM") for n, change in moves(61, 0.1)]
    assert record_of(calm + storm).verdict == LIKE_LUCK


def test_buying_in_the_market_that_rises_and_selling_in_the_other_is_no_skill():
    calls = [row(n, "BUY", 0.03, benchmark="SPY") for n in range(40)]
    assert record_of(calls + [row(n, "SELL", -0.03, "B") for n in range(40)]).verdict == LIKE_LUCK


def test_buying_a_cash_fund_beside_tossing_a_coin_is_no_skill():
    cash = [row(n, "BUY", 0.0018 + c, "BIL") for n, c in moves(52, 0.0002)]
    verdicts = []
    for dice in map(random.Random, range(30)):
        coin = [row(n, side(dice.gauss(0, 1)), dice.gauss(0, 0.04)) for n in range(52)]
        verdicts.append(record_of(cash + coin).verdict)
    assert BETTER not in verdicts


def test_small_gains_that_large_losses_outweigh_are_no_skill():
    calls = [row(n, side(c), c if n % 10 else -30 * c) for n, c in moves(100)]
    record = record_of(calls)
    assert record.edge_interval[0] > 0 and record.verdict == LIKE_LUCK


def test_a_low_confidence_in_holds_cannot_beat_their_base_rate():
    record = record_of([row(n, "HOLD", c, confidence=0.15) for n, c in moves(100, 0.1)])
    assert record.luck_brier <= record.brier < 0.25


def test_one_lucky_day_on_many_tickers_is_one_period():
    day = [row(0, "SELL", -0.05, f"T{n}") for n in range(500)]
    assert record_of(day).verdict == TOO_FEW
    assert record_of(day + [row(n, "BUY", 0.01) for n in range(1, 14)]).verdict == LIKE_LUCK


def test_a_few_long_calls_neither_block_nor_join_the_verdict_on_short_ones():
    calls = [row(n, side(c), c) for n, c in moves(30)]
    record = record_of(calls + [row(n, "BUY", 0.2, "B", horizon=252) for n in range(30)])
    assert (record.verdict, record.judged, record.scored) == (BETTER, 30, 60)


@pytest.mark.parametrize(("overdue", "verdict"), [(2, BETTER), (3, WITHHELD)])
def test_the_verdict_is_withheld_while_many_calls_are_unscored(overdue, verdict):
    unscored = [row(0, "BUY", None, status="overdue")] * overdue
    assert record_of([row(n, side(c), c) for n, c in moves(40)] + unscored).verdict == verdict


def test_a_row_among_many_needs_more_evidence():
    calls = [row(n, side(c if n % 4 else -c), c) for n, c in moves(40)]
    assert (record_of(calls).verdict, record_of(calls, rivals=100).verdict) == (BETTER, LIKE_LUCK)


def test_the_time_to_a_verdict_is_that_which_a_simulation_takes():
    dice = random.Random(5)
    calls = [row(n, side(dice.gauss(0, 1)), change) for n, change in moves(100)]
    years = record_of(calls).years_to_detect
    assert 0.75 < Callers(3, 100, 1, 0, 10, round(years)).ever_better(0.6) < 0.95


def test_without_overlap_the_margin_is_students():
    values = np.array([1.0, 2, 4, 4, 5, 8])
    margin = Periods([(n, n + 1) for n in range(6)]).margin(values)
    assert margin == pytest.approx(2.5706 * values.std(ddof=1) / 6**0.5, rel=1e-3)


def test_looking_often_costs_about_one_standard_error():
    assert 2.6 < running_threshold(50) < 2.9 < running_threshold(12)
