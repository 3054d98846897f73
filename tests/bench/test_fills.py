"""Orders, costs and corporate actions, against sums that can be checked on paper."""

from decimal import Decimal

import pytest

from tickerdesk.bench.backtest.account import Order
from tickerdesk.bench.backtest.plan import BacktestPlan
from tickerdesk.bench.backtest.simulation import simulate
from tickerdesk.bench.backtest.tape import load_tape
from tickerdesk.core.errors import BadInput
from tickerdesk.market.market import Market
from tickerdesk.market.records import Bar, Dividend, Split
from tickerdesk.market.sources.adjustments import rescaled

from support.backtests import GivenSource, backtest, bars_of, day, history, walk
from support.desk import open_services

pytestmark = pytest.mark.slow

WEEK = bars_of(
    ("2024-03-01", 90, 95),
    ("2024-03-04", 100, 110),
    ("2024-03-05", 125, 120),
    ("2024-03-06", 80, 100),
)
WINDOW = {"start": "2024-03-04", "end": "2024-03-06", "cash": 1000}


async def held(home, histories, **plan):
    values = WINDOW | {"tickers": list(histories), "strategies": "buy-and-hold"} | plan
    return await backtest(home, histories, **values)


class Script:
    def __init__(self, calls):
        self.calls = calls

    async def decide(self, date, tickers, account):
        return [Order(date, t, *self.calls.get(str(date), ("Hold", 0))) for t in tickers]


async def scripted(home, histories, calls, **values):
    plan = BacktestPlan(**WINDOW | {"tickers": list(histories)} | values)
    async with open_services(home) as services:
        services.provide(Market, Market(services, GivenSource(histories)))
        return await simulate("desk", Script(calls), plan, await load_tape(services, plan))


def fills(done):
    return [(str(e.date), e.shares, e.price) for _, e in done.fills]


async def test_a_decision_spends_its_percent_at_the_next_open(tmp_path):
    calls = {"2024-03-01": ("Buy", 50), "2024-03-04": ("Buy", 50), "2024-03-05": ("Sell", 50)}
    done = await scripted(tmp_path, {"AAA": history(WEEK)}, calls)
    assert fills(done) == [("2024-03-04", 5, 100), ("2024-03-05", 2, 125), ("2024-03-06", -3, 80)]
    assert [str(decided) for decided, _ in done.fills] == list(calls)
    assert done.equity == [1000, 500 + 5 * 110, 250 + 7 * 120, 490 + 4 * 100]


async def test_a_sale_of_nothing_goes_no_shorter(tmp_path):
    done = await scripted(tmp_path, {"AAA": history(WEEK)}, {"2024-03-01": ("Sell", 100)})
    assert (done.fills, done.equity) == ([], [1000] * 4)


async def test_an_order_waits_through_a_missing_session(tmp_path):
    gapped = history([WEEK[0], WEEK[1], WEEK[3]])
    markets = {"AAA": gapped, "BBB": history(WEEK)}
    done = await scripted(tmp_path, markets, {"2024-03-04": ("Buy", 100)})
    assert fills(done) == [("2024-03-05", 4, 125), ("2024-03-06", 6, 80)]
    assert "AAA has no price for 1 session" in (await held(tmp_path, markets)).warnings[0]


async def test_every_counts_sessions(tmp_path):
    done = await scripted(tmp_path, {"AAA": history(WEEK)}, {}, every=2)
    assert [str(decision.date) for decision in done.decisions] == ["2024-03-01", "2024-03-05"]


async def test_a_style_sizes_by_rating_within_its_cap(tmp_path):
    markets = {"AAA": history(WEEK), "BBB": history(WEEK)}
    calls = {"2024-03-01": ("Buy", 1)}
    done = await scripted(tmp_path, markets, calls, sizing="conservative", cash=100_000)
    assert fills(done)[:2] == [("2024-03-04", 150, 100)] * 2


async def test_costs_come_out_of_the_cash(tmp_path):
    report = await held(tmp_path, {"AAA": history(WEEK)}, commission_bps=100, slippage_bps=200)
    [(decided, fill)], [result] = report.histories[0].fills, report.results
    assert (decided, fill.shares, fill.price, fill.fee) == (None, 9, 102, Decimal("9.18"))
    assert (result.final_equity, result.trading_costs) == (972.82, 27.18)
    equity = [72.82 + 9 * close for close in (110, 120, 100)]
    assert result.turnover == pytest.approx(918 / (sum(equity) / 3))
    assert result.exposure_pct == pytest.approx(100 * sum(1 - 72.82 / e for e in equity) / 3)


@pytest.mark.parametrize(("mark", "equity"), [("close", [1100, 1200]), ("open", [1000, 1250])])
async def test_marks(tmp_path, mark, equity):
    report = await held(tmp_path, {"AAA": history(WEEK)}, mark=mark)
    assert report.histories[0].equity[1:3] == equity


async def test_over_a_missing_session_the_last_close_stands_under_either_mark(tmp_path):
    markets = {"AAA": history([WEEK[0], WEEK[1], WEEK[3]]), "BBB": history(WEEK)}
    for mark, other in (("open", 125), ("close", 120)):
        report = await held(tmp_path, markets, mark=mark)
        assert report.histories[0].equity[2] == 5 * 110 + 5 * other


@pytest.mark.parametrize(("dividends", "final"), [(True, 1000 + 20 * 1.5), (False, 1000)])
async def test_a_split_costs_nothing_and_dividends_go_to_earlier_holders(
    tmp_path, dividends, final
):
    bars = bars_of(("2024-03-04", 100, 100), ("2024-03-05", 50, 50), ("2024-03-06", 50, 50))
    paid = [Dividend(day("2024-03-04"), 7), Dividend(day("2024-03-05"), 1.5)]
    market = {"AAA": history(bars, [Split(day("2024-03-05"), 2)], paid)}
    assert (await held(tmp_path, market, dividends=dividends)).results[0].final_equity == final


async def test_a_split_gives_no_signal(tmp_path):
    bars, split = walk(5), Split(day("2024-01-16"), 4)
    traded = [
        Bar(bar.date, *(price * 4 for price in bar[1:5]), 1) if bar.date < split.date else bar
        for bar in bars
    ]
    plan = {"start": "2023-10-02", "end": "2024-04-30", "strategies": "sma,macd,kdj-rsi,zmr"}
    plain = await held(tmp_path, {"AAA": history(bars)}, **plan)
    jumpy = await held(tmp_path, {"AAA": history(traded, [split])}, **plan)
    assert [h.decisions for h in jumpy.histories] == [h.decisions for h in plain.histories]


async def test_pence_are_counted_as_pounds(tmp_path):
    report = await held(tmp_path, {"AAA.L": history(WEEK)})
    assert (report.currency, report.histories[0].fills[0][1].shares) == ("GBP", 1000)


def scaled(bars, factor, first, last="2025-01-01"):
    return [rescaled(bar, factor) if first <= str(bar.date) <= last else bar for bar in bars]


async def test_a_flip_between_pence_and_pounds_is_no_return(tmp_path):
    flipped = scaled(walk(1), 0.01, "2024-03-04", "2024-03-05")
    clean, repaired = [await held(tmp_path, {"AAA.L": history(b)}) for b in (walk(1), flipped)]
    assert repaired.histories[0].equity == clean.histories[0].equity
    assert "Repaired" in repaired.warnings[0]


async def test_an_unlisted_split_in_the_window_is_refused(tmp_path):
    market = {"AAA": history(scaled(walk(1), 1 / 40, "2024-03-06"))}
    with pytest.raises(BadInput, match="break on 2024-03-06"):
        await held(tmp_path, market, end="2024-04-30")


async def test_coins_trade_at_weekends_beside_stocks(tmp_path):
    markets = {"AAA": history(walk(1)), "BTC-USD": history(walk(2, calendar="24/7"))}
    done = await scripted(tmp_path, markets, {"2024-03-01": ("Buy", 100)}, end="2024-03-10")
    assert len(done.equity) == 8
    assert [(str(e.date), e.ticker) for _, e in done.fills] == [("2024-03-04", "AAA")]


async def test_cash_that_buys_no_share_is_reported(tmp_path):
    report = await held(tmp_path, {"AAA": history(WEEK), "BBB": history(WEEK)}, cash=150)
    assert "AAA, BBB came to less than one share" in report.warnings[0]


async def test_prices_that_end_early_are_reported(tmp_path):
    report = await held(tmp_path, {"AAA": history(WEEK)}, end="2024-03-28")
    assert "prices end on 2024-03-06" in report.warnings[0]
    assert str(report.results[0].end) == "2024-03-06"


async def test_random_follows_its_seed_and_not_the_order_of_tickers(tmp_path):
    markets = {"AAA": history(walk(1)), "BBB": history(walk(2))}

    async def equity(tickers, seed):
        plan = {"tickers": tickers, "seed": seed, "strategies": "random", "end": "2024-04-30"}
        return (await held(tmp_path, markets, **plan)).histories[0].equity

    assert await equity("AAA,BBB", 1) == await equity("BBB,AAA", 1) != await equity("AAA,BBB", 2)


@pytest.mark.parametrize(
    ("markets", "plan", "message"),
    [
        ({"AAA": WEEK, "BBB.L": WEEK}, {}, "one currency"),
        ({"AAA": WEEK, "BTC-USD": WEEK}, {"sizing": "aggressive"}, "open at different times"),
        ({"AAA": [bar._replace(open=None) for bar in WEEK]}, {}, "no opening price"),
        ({"AAA": WEEK}, {"start": "2024-03-09", "end": "2024-03-10"}, "no closed session"),
        ({"AAA": WEEK}, {"start": "2024-04-01", "end": "2024-04-05"}, "run from 2024-03-01"),
    ],
)
async def test_what_cannot_be_simulated_is_refused(tmp_path, markets, plan, message):
    with pytest.raises(BadInput, match=message):
        await held(tmp_path, {ticker: history(bars) for ticker, bars in markets.items()}, **plan)


async def test_a_style_that_cannot_invest_its_cash_in_so_few_tickers_says_so(tmp_path):
    async def caveats(count, sizing):
        markets = {f"T{index}": history(WEEK) for index in range(count)}
        return " ".join((await held(tmp_path, markets, strategies="sma", sizing=sizing)).caveats)

    assert "at most 30% of equity" in await caveats(2, "conservative")
    assert "at most" not in await caveats(3, "aggressive") + await caveats(1, "percent")
