import asyncio
import datetime as dt
from contextlib import asynccontextmanager
from dataclasses import replace

import pytest

from tickerdesk.market.errors import Throttled
from tickerdesk.market.records import Bar, PriceHistory, Split
from tickerdesk.memory.outcomes import outcome_of
from tickerdesk.memory.scoring import Scorer

from support.desk import Clock, call
from support.memory import growing, memory_server, result, sessions, store
from support.models import Failure, LoopbackModel

UP = growing(0.01)


async def only_call(client, ticker="UP"):
    [row] = await result(client, "get_decisions", agent="trader", ticker=ticker, full="all")
    return row


async def test_a_five_day_call_is_pending_until_its_fifth_bar_has_closed(tmp_path):
    clock = Clock("2024-02-14T15:00")
    async with memory_server(tmp_path, {"UP": UP, "SPY": growing(0.002)}, clock) as client:
        await store(client, "2024-02-14", horizon_days=5)
        # The 19th is a holiday, so the fifth bar is that of the 22nd.
        for too_early in ("2024-02-15T22:00", "2024-02-21T22:00", "2024-02-22T20:59"):
            clock.set(too_early)
            assert await result(client, "resolve_pending") == []
        clock.set("2024-02-22T21:00")
        assert await result(client, "resolve_pending") == [1]
        row = await only_call(client)
    assert row["forward_return"] == pytest.approx(1.01**5 - 1)
    assert (row["benchmark"], row["benchmark_return"]) == ("SPY", pytest.approx(1.002**5 - 1))
    assert row["backdated"] is False


@pytest.mark.parametrize(
    ("now", "date", "start", "backdated"),
    [
        ("2024-02-01T23:00", "2024-02-01", "2024-02-02", False),
        ("2024-02-02T10:00", "2024-02-01", "2024-02-01", True),
        ("2024-03-01T10:00", "2024-02-03", "2024-02-05", True),
    ],
    ids=["in the evening", "the morning after", "dated on a Saturday"],
)
async def test_where_scoring_starts(tmp_path, now, date, start, backdated):
    async with memory_server(tmp_path, {"UP": UP}, Clock(now)) as client:
        await store(client, date)
        row = await only_call(client)
    assert (row["decision_date"], row["start_date"], row["backdated"]) == (date, start, backdated)


async def test_bad_and_slow_tickers_hold_up_no_other_and_show_as_overdue(tmp_path):
    short = replace(UP, bars=UP.bars[:25])
    market = {"SLOW": None, "SHORT": short, "BUG": KeyError("x"), "UP": UP}
    async with memory_server(tmp_path, market) as client:
        for ticker in ("SLOW", "GONE", "SHORT", "BUG", "UP"):
            await store(client, "2024-02-01", ticker=ticker)
        for _ in range(60):
            record = await call(client, "memory_track_record")
            reasons = {item["ticker"]: item["reason"] for item in record["overdue_reasons"]}
            if sum("waiting" in reason for reason in reasons.values()) == 1:
                break
        assert (record["scored"], record["overdue"]) == (1, 4)
        assert "No symbol GONE" in reasons["GONE"]
        assert "no SHORT close for 2024-02-15; the last before it is 2024-02-06" in reasons["SHORT"]
        assert "still under way" in record["warnings"][0]
        assert (await only_call(client))["benchmark_return"] is None
        market["SHORT"] = UP
        assert await result(client, "resolve_pending", ticker="SHORT") == [3]
        assert await result(client, "resolve_pending", wait_seconds=0.05) == []


async def test_a_benchmark_that_could_not_be_reached_is_filled_in_later(tmp_path):
    market = {"UP": UP, "SPY": Throttled("Slow down.")}
    async with memory_server(tmp_path, market) as client:
        await store(client, "2024-02-01")
        assert await result(client, "resolve_pending") == [1]
        market |= {"SPY": UP, "UP": growing(0.02)}
        assert await result(client, "resolve_pending") == []
        row = await only_call(client)
    assert row["forward_return"] == row["benchmark_return"] == pytest.approx(1.01**10 - 1)


@pytest.mark.parametrize(("now", "filled"), [("2024-02-15T22:00", True), ("2024-03-15", False)])
async def test_a_benchmark_that_is_a_close_behind_is_awaited_for_a_week(tmp_path, now, filled):
    market = {"UP": UP, "SPY": replace(UP, bars=UP.bars[: len(sessions(last="2024-02-14"))])}
    async with memory_server(tmp_path, market, Clock(now)) as client:
        await store(client, "2024-02-01")
        assert await result(client, "resolve_pending") == [1]
        assert (await only_call(client))["benchmark_return"] is None
        market["SPY"] = UP
        await result(client, "resolve_pending")
        row = await only_call(client)
    assert row["benchmark_return"] == (pytest.approx(1.01**10 - 1) if filled else None)


@pytest.mark.parametrize("refused", ["UP", "SPY"])
async def test_a_vendor_that_refuses_is_not_asked_again_for_each_horizon(tmp_path, refused):
    asked = []

    class Counting(dict):
        def get(self, ticker, default):
            asked.append(ticker)
            return Throttled("Slow down.") if ticker == refused else UP

    async with memory_server(tmp_path, Counting()) as client:
        for day in sessions()[:3]:
            await store(client, day)
        await result(client, "resolve_pending")
    assert asked.count(refused) == 1


async def test_two_scorers_at_once_report_each_call_once(tmp_path):
    async with memory_server(tmp_path, {"UP": UP}) as client:
        for day in sessions()[:5]:
            await store(client, day)
        first, second = await asyncio.gather(*(result(client, "resolve_pending") for _ in "ab"))
    assert sorted(first + second) == [1, 2, 3, 4, 5]


QUIET = (100, 101, 99, 100)


@pytest.mark.parametrize(
    ("signal", "bars", "first_hit", "trade_return"),
    [
        ("Buy", [(100, 111, 99, 105), (100, 101, 80, 90)], "target", 0.10),
        ("Buy", [(100, 111, 94, 105), QUIET], "stop", -0.05),
        ("Buy", [QUIET, (90, 92, 88, 91)], "stop", -0.10),
        ("Buy", [QUIET, (100, 103, 99, 102)], "neither", 0.02),
        ("Buy", [None, (100, 111, 99, 105)], "unknown", None),
        ("Sell", [(100, 101, 89, 95), (100, 120, 99, 110)], "target", 0.10),
        ("Sell", [(100, 106, 89, 95), QUIET], "stop", -0.05),
        ("Sell", [QUIET, (100, 101, 97, 98)], "neither", 0.02),
    ],
)
async def test_swing_calls_are_scored_by_which_level_came_first(
    tmp_path, signal, bars, first_hit, trade_return
):
    days = zip(sessions(), [QUIET, *bars], strict=False)
    history = PriceHistory("test", [Bar(day, *bar, 1) for day, bar in days if bar])
    stop, target = (95, 110) if signal == "Buy" else (105, 90)
    levels = {"entry_price": 100, "stop_loss": stop, "take_profit": target}
    async with memory_server(tmp_path, {"UP": history}) as client:
        await store(client, "2024-01-02", signal, horizon_days=2, key_drivers=levels)
        await result(client, "resolve_pending")
        row = await only_call(client)
        record = await client.call_tool("memory_track_record", {})
    assert record.structured_content["backdated"]["swing"][first_hit] == 1
    assert f"unknown {int(first_hit == 'unknown')};" in record.content[0].text
    assert (row["first_hit"], row["trade_return"]) == (first_hit, pytest.approx(trade_return))


@asynccontextmanager
async def scored_swing(home, signal, entry, bars):
    """Yields a client, once a swing call of two sessions has been scored on `bars`."""
    days = zip(sessions(), [QUIET, *bars], strict=False)
    history = PriceHistory("test", [Bar(day, *bar, 1) for day, bar in days])
    stop, target = (95, 110) if signal == "Buy" else (105, 90)
    levels = {"entry_price": entry, "stop_loss": stop, "take_profit": target}
    async with memory_server(home, {"UP": history}) as client:
        await store(client, "2024-01-02", signal, horizon_days=2, key_drivers=levels)
        await result(client, "resolve_pending")
        yield client


@pytest.mark.parametrize(
    ("signal", "entry", "bars", "first_hit", "trade_return"),
    [
        ("Buy", 97, [(100, 111, 99, 110), (100, 101, 96, 100)], "unfilled", None),
        ("Buy", 97, [QUIET, QUIET], "unfilled", None),
        ("Buy", 97, [(100, 101, 96, 98), (99, 111, 98, 110)], "target", 110 / 97 - 1),
        ("Buy", 97, [(96, 111, 96, 100), QUIET], "neither", 100 / 96 - 1),
        ("Buy", 97, [(100, 101, 94, 100), QUIET], "stop", 95 / 97 - 1),
        ("Buy", 103, [QUIET, (104, 106, 103, 105)], "neither", 105 / 104 - 1),
        ("Buy", 103, [(112, 113, 111, 112), QUIET], "unfilled", None),
        ("Sell", 103, [(100, 101, 89, 90), QUIET], "unfilled", None),
        ("Sell", 103, [(100, 104, 99, 100), (99, 99, 89, 90)], "target", 1 - 90 / 103),
    ],
)
async def test_a_swing_trade_counts_only_from_where_its_entry_fills(
    tmp_path, signal, entry, bars, first_hit, trade_return
):
    async with scored_swing(tmp_path, signal, entry, bars) as client:
        row = await only_call(client)
    assert (row["first_hit"], row["trade_return"]) == (first_hit, pytest.approx(trade_return))


@pytest.mark.parametrize(
    ("signal", "entry", "bar", "lesson", "made"),
    [
        ("Buy", 97, (100, 103, 99, 102), "Not scored: +2.00%", None),
        ("Buy", 103, (100, 104, 99, 102), "Wrong: -0.97% from its fill, and +2.00%", 102 / 103 - 1),
        ("Sell", 103, (100, 104, 99, 102), "Right: -0.97% from its fill", 1 - 102 / 103),
    ],
)
async def test_a_swing_trades_direction_is_judged_from_its_fill_or_not_at_all(
    tmp_path, signal, entry, bar, lesson, made
):
    async with scored_swing(tmp_path, signal, entry, [QUIET, bar]) as client:
        row = await only_call(client)
        reply = await client.call_tool("memory_track_record", {})
    record = reply.structured_content["backdated"]
    assert row["lesson"].startswith(lesson) and row["forward_return"] == pytest.approx(0.02)
    assert (record["scored"], record["overdue"]) == (int(made is not None), 0)
    assert (record["hits"], record["mean_return"]) == (int((made or 0) > 0), pytest.approx(made))
    assert f"never filled and so not scored {int(made is None)}," in reply.content[0].text


@pytest.mark.parametrize(("stop", "target"), [(95, 10**400), (True, 110)], ids=["huge", "true"])
async def test_a_level_that_is_no_price_is_left_out_of_the_score(tmp_path, stop, target):
    async with memory_server(tmp_path, {"UP": UP}) as client:
        await store(client, "2024-02-01", key_drivers={"stop_loss": stop, "take_profit": target})
        assert await result(client, "resolve_pending") == [1]
        assert (await only_call(client))["first_hit"] is None


async def test_a_call_that_breaks_the_scorer_holds_up_no_other_on_its_ticker(tmp_path, monkeypatch):
    def broken(call, *prices):
        return 1 / 0 if call.id == 1 else outcome_of(call, *prices)

    monkeypatch.setattr("tickerdesk.memory.scoring.outcome_of", broken)
    async with memory_server(tmp_path, {"UP": UP}) as client:
        for day in sessions()[:2]:
            await store(client, day)
        assert await result(client, "resolve_pending") == [2]
        [overdue] = (await call(client, "memory_track_record"))["overdue_reasons"]
    assert "A bug stopped its scoring" in overdue["reason"]


async def test_a_split_is_neither_a_loss_nor_a_stop(tmp_path):
    bars = [Bar(day, c, c, c, c, 1) for day, c in zip(sessions(), (100, 25, 26), strict=False)]
    history = PriceHistory("test", bars, splits=[Split(dt.date(2024, 1, 3), 4)])
    levels = {"stop_loss": 95, "take_profit": 110}
    async with memory_server(tmp_path, {"UP": history}) as client:
        await store(client, "2024-01-02", horizon_days=2, key_drivers=levels)
        await result(client, "resolve_pending")
        row = await only_call(client)
    assert (row["first_hit"], row["forward_return"]) == ("neither", pytest.approx(0.04))


@pytest.mark.parametrize(
    ("reply", "added"),
    [
        ({"lesson": "It rose 10.46%, not 33%."}, " It rose 10.46%, not 33% [unverified]."),
        (Failure(400), ""),
    ],
)
async def test_a_model_adds_a_checked_lesson_and_its_failure_costs_nothing(tmp_path, reply, added):
    factual = "Right: +10.46% in 10 sessions to 2024-02-15."
    with LoopbackModel(lambda _: reply) as model:
        async with memory_server(tmp_path, {"UP": UP}, **model.settings) as client:
            await store(client, "2024-02-01", thesis="Momentum.")
            await store(client, "2024-02-01", agent="rules.trader", thesis="By rule.")
            assert await result(client, "resolve_pending") == [1, 2]
            await client.services.get(Scorer).settle()
            assert (await only_call(client))["lesson"] == factual + added
            [then] = await result(client, "get_decisions", agent="trader", as_of="2024-03-01")
    assert (then["lesson"], len(model.requests)) == (factual, 1)


async def test_a_lesson_that_a_grammar_stops_keeps_only_whole_sentences(tmp_path):
    whole = "The trend held for all of the ten sessions that followed."

    def stopped(request):
        longest = request.schema["properties"]["lesson"]["maxLength"]
        return {"lesson": f"{whole} And {'then ' * 200}"[:longest]}

    with LoopbackModel(stopped, like="ollama") as model:
        chosen = model.settings | {"llm_provider": "ollama"}
        async with memory_server(tmp_path, {"UP": UP}, **chosen) as client:
            await store(client, "2024-02-01", thesis="Momentum.")
            await result(client, "resolve_pending")
            await client.services.get(Scorer).settle()
            lesson = (await only_call(client))["lesson"]
    assert whole in lesson and "And then" not in lesson
