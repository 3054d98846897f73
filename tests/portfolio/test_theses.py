import shutil

import pytest

from tickerdesk.market import snapshot
from tickerdesk.market.records import Article, Statement
from tickerdesk.portfolio.theses import open_calls

from support.answers import answer_to, play
from support.desk import at, call, connect, refusal
from support.paper_market import day, decide, held, history, paper_desk
from support.runs import brief_of, by_rules, opened

MARKET_ONLY = {"selected_analysts": ["market"]}


def when(fact, op, value, note=""):
    return {"fact": fact, "op": op, "value": value, "note": note}


async def line(client, ticker, date=None):
    result = await client.call_tool("watchlist_brief", {"tickers": [ticker], "date": date})
    return result.structured_content["tickers"][0] | {"text": result.content[0].text}


def changes(row):
    return {each["kind"]: each["new"] for each in row["changes"]}


def states(row):
    return [(each["state"], each["broken_on"]) for each in row["calls"][0]["conditions"]]


async def test_conditions_are_intact_broken_or_unknown_and_a_broken_one_stays_so(tmp_path):
    market = {"AAA": history(100, {"2024-06-25": 89, "2024-06-26": 100}, wiggle=1)}
    conditions = [
        when("close", "below", 95, "Support gave way."),
        when("return_1d_pct", "below", -5),
        when("close", "above", 150),
        when("eps_last_quarter", "below", 1),
        when("no_such_fact", "below", 1),
        "anything",
    ]
    async with paper_desk(tmp_path, market) as client:
        words = ["The chief leaves."]
        await decide(client, "AAA", "2024-06-21", "Buy", conditions=conditions, invalidation=words)
        before, on_the_day, later = [
            await line(client, "AAA", date) for date in ("2024-06-24", "2024-06-25", None)
        ]
    assert before["calls"][0]["state"] == "unknown" and changes(before) == {}
    assert "For you to judge: <quoted>The chief leaves.</quoted>" in before["text"]
    assert "no value for eps_last_quarter" in before["text"]
    broken, unknown = ("broken", "2024-06-25"), ("unknown", None)
    assert states(later) == [broken, broken, ("intact", None), unknown, unknown, unknown]
    assert (changes(on_the_day)["thesis_broken"], changes(later)["thesis_broken"]) == (True, False)
    assert later["rerun"] and "<quoted>Support gave way.</quoted>" in later["text"]


@pytest.mark.parametrize(
    ("online", "expected"), [(False, ("broken", "2024-06-11")), (True, ("intact", None))]
)
async def test_a_past_break_by_news_is_found_or_said_to_be_untested(tmp_path, online, expected):
    def article(title, date):
        return Article(title, "", "Wire", None, at(f"{date}T12:00")())

    async with paper_desk(tmp_path, {"AAA": 100}) as client:
        client.market.is_online = online
        client.market.articles["AAA"] = [
            article("AAA plunges on fraud probe", "2024-06-11"),
            article("AAA holds its meeting", "2024-06-27"),
        ]
        conditions = [when("headlines_negative", "above", 0)]
        await decide(client, "AAA", "2024-06-10", "Buy", horizon=63, conditions=conditions)
        row = await line(client, "AAA")
    assert states(row) == [expected]
    assert ("earlier sessions could not be tested" in row["text"]) == online


async def test_an_old_break_is_found_and_dated(tmp_path):
    market = {"AAA": history(100, {"2024-04-10": 80, "2024-04-19": 100}, wiggle=1)}
    async with paper_desk(tmp_path, market) as client:
        conditions = [when("sma_20", "below", 99.9)]
        await decide(client, "AAA", "2024-04-09", "Buy", horizon=126, conditions=conditions)
        assert states(await line(client, "AAA")) == [("broken", "2024-04-10")]


@pytest.mark.parametrize(("price", "state"), [(25, "intact"), (22, "broken")])
async def test_conditions_and_formulas_follow_a_split(tmp_path, price, state):
    changed = {"2024-06-25": 25, "2024-06-27": price}
    market = {"AAA": history(100, changed, splits={"2024-06-25": 4})}
    conditions = [
        when("close", "below", 90),
        when("close", "below", "manager.stop_loss"),
        when("calc.gap", "below", 0),
        when("low_20d", "below", 90),
    ]
    formulas = {"manager.stop_loss": "90.0", "calc.gap": "close - 90"}
    async with paper_desk(tmp_path, market) as client:
        await decide(client, "AAA", "2024-06-21", "Buy", conditions=conditions, formulas=formulas)
        row = await line(client, "AAA")
    assert states(row) == [(state, "2024-06-27" if state == "broken" else None)] * 4
    first = row["calls"][0]["conditions"][0]
    assert (first["text"], first["value"]) == ("close below 22.50", 22.5)


async def test_a_formula_is_computed_afresh_from_new_accounts(tmp_path):
    def quarter(end, filed, eps):
        values = {"eps_diluted": eps, "net_income": eps * 1e6, "revenue": 9e6}
        return Statement(day(end), "quarter", at(f"{filed}T11:00")(), "USD", values)

    async with paper_desk(tmp_path, {"AAA": history(100, wiggle=1)}) as client:
        client.market.filings["AAA"] = [
            quarter("2024-05-31", "2024-06-26", 1),
            quarter("2024-02-29", "2024-03-26", 2),
        ]
        stored = {
            "conditions": [when("calc.run_rate_pe", "above", 20)],
            "formulas": {"calc.run_rate_pe": "close / (eps_last_quarter * 4)"},
        }
        await decide(client, "AAA", "2024-06-21", "Buy", **stored)
        before, after = await line(client, "AAA", "2024-06-25"), await line(client, "AAA")
    assert (states(before), states(after)) == ([("intact", None)], [("broken", "2024-06-26")])
    assert "on the accounts to 2024-02-29, with no report since the call)" in before["text"]
    assert "on the accounts to 2024-05-31)" in after["text"]
    assert after["calls"][0]["conditions"][0]["formulas"] == stored["formulas"]
    assert "calc.run_rate_pe is <quoted>close / (eps_last_quarter * 4)</quoted>" in after["text"]
    assert "Worth a new run: AAA (thesis broken, new filing)." in after["text"]


async def test_a_long_call_outlives_a_short_one_whose_run_reads_it(tmp_path, stockbench):
    clock = ["2025-05-20T21:00"]
    async with connect(tmp_path, lambda: at(clock[0])(), data_dir=stockbench) as client:

        async def decided(horizon, **own):
            options = MARKET_ONLY | {"horizon_days": horizon}
            run = await call(client, "analyze_stock", ticker="JPM", options=options)
            run, briefs = await play(client, run, until="portfolio_manager")
            answer = answer_to("portfolio_manager", briefs["portfolio_manager", 1]["facts"]) | own
            await call(client, "portfolio_manager", run_id=run["run_id"], answer=answer)
            return briefs

        conditions = [when("close", "below", 240)]
        await decided(252, thesis="Deposits are cheap.", conditions=conditions)
        clock[0] = "2025-06-20T21:00"
        hold = {"rating": "Hold", "size_pct": 0, "entry_price": None}
        briefs = await decided(10, **hold)
        both = await line(client, "JPM")
        clock[0] = "2025-07-15T21:00"
        row = await line(client, "JPM")
        await call(client, "watchlist_set", tickers=["JPM"])
        report = await call(client, "portfolio_rebalance", style="conservative")
        screened = await call(client, "market_screen", tickers=["JPM"])
    for stage in ("researcher", "portfolio_manager"):
        facts = briefs[stage, 1]["facts"]
        assert "Overweight of 2025-05-20 for 252 sessions" in facts["open_call.1"]
        assert "close below 240.00 (intact, now 275.00)" in facts["open_call.1"]
        assert facts["open_call.1.return_pct"] == "+3.5%"
        assert "Deposits are cheap. Wrong if: The stop is hit." in facts["open_call.1.thesis"]
    assert [each["horizon_days"] for each in both["calls"]] == [10, 252]
    assert [(each["date"], each["state"]) for each in row["calls"]] == [("2025-05-20", "intact")]
    assert "horizon_ended" not in changes(row) and row["last_decision"]["rating"] == "Hold"
    assert report["details"]["signals"]["JPM"]["decision_date"] == "2025-05-20"
    assert screened["rows"][0]["open_call"]["state"] == "intact"


async def test_a_past_run_reads_what_became_of_a_backdated_call_but_not_its_words(tmp_path):
    market = {"AAA": history(100, {"2024-06-24": 90}, wiggle=1)}
    async with paper_desk(tmp_path, market) as client:
        run = await call(client, "analyze_stock", ticker="AAA", date="2024-06-21")
        await play(client, run)
        rerun, later = [
            await opened(client.services, "AAA", date) for date in ("2024-06-21", "2024-06-26")
        ]
        row = await line(client, "AAA", "2024-06-21")
    assert rerun.on_topic("thesis") == [] and "open_call.1.thesis" not in later.facts
    assert any("but not its thesis" in warning for warning in later.warnings)
    assert "backdated, 7 left: stopped (stop" in brief_of(by_rules(later), "portfolio_manager")
    assert row["calls"][0]["invalidations"] == ["The stop is hit."]


async def test_which_calls_replace_which(tmp_path):
    async with paper_desk(tmp_path, {"AAA": 100, "BBB": 100, "ENDED": None}) as client:
        await decide(client, "AAA", "2024-06-18", "Sell", horizon=63)
        await decide(client, "AAA", "2024-06-20", "Buy", horizon=63)
        await decide(client, "AAA", "2024-06-21", "Hold", horizon=63, driver="rules")
        await decide(client, "BBB", "2024-06-20", "Sell", driver="rules")
        await decide(client, "BBB", "2024-06-21", "Buy")
        await decide(client, "ENDED", "2024-05-01", "Buy")
        found = await open_calls(client.services)
        earlier = await open_calls(client.services, ["aaa", "ENDED"], date="2024-06-18")
    calls = [(each.ticker, each.rating) for each in found.calls]
    assert (calls, found.unchecked) == ([("AAA", "Hold"), ("AAA", "Buy"), ("BBB", "Buy")], {})
    assert [each.rating for each in earlier.of("AAA")] == ["Sell"]


async def test_a_dead_call_is_not_traded_and_the_preview_shows_the_risk(tmp_path, stockbench):
    async with connect(tmp_path, data_dir=stockbench) as client:
        await call(client, "watchlist_set", tickers=["JNJ", "JPM", "GS"])
        for ticker in ("JNJ", "JPM", "GS"):
            await call(client, "analyze_stock", ticker=ticker, date="2025-05-09", driver="rules")
        asked = {"style": "conservative", "date": "2025-05-16"}
        result = await client.call_tool("portfolio_rebalance", asked)
    details, text = result.structured_content["details"], result.content[0].text
    assert {trade["symbol"] for trade in details["trades_proposed"]} == {"JPM", "GS"}
    [rejected] = details["rejected_orders"]
    assert rejected["symbol"] == "JNJ" and "crossed on 2025-05-14" in rejected["message"]
    assert details["risk"]["before"]["volatility_pct"] == 0
    assert f"{details['risk']['after']['volatility_pct']:.1f}%" in text
    assert "GS and JPM move almost as one (correlation 0.91" in text


async def test_a_broken_or_spent_call_leaves_its_holding_as_it_is(tmp_path):
    market = {
        "BROKEN": history(100, {"2024-06-25": 110}),
        "SPENT": history(100, {"2024-06-25": 121}),
    }
    async with paper_desk(tmp_path, market) as client:
        await call(client, "portfolio_set", holdings=held(BROKEN=10, SPENT=10), cash=100_000)
        await decide(
            client, "BROKEN", "2024-06-21", "Sell", conditions=[when("close", "above", 105)]
        )
        await decide(client, "SPENT", "2024-06-21", "Buy", stop_loss=90, price_target=120)
        report = await call(client, "portfolio_rebalance", style="aggressive", execute=True)
        given = await call(
            client, "portfolio_rebalance", style="aggressive", ratings={"BROKEN": "Sell"}
        )
    broken, spent = sorted(order["message"] for order in report["details"]["rejected_orders"])
    assert report["details"]["trades_executed"] == []
    assert "is broken" in broken and "no gain left" in spent
    assert given["details"]["allocation"]["BROKEN"]["delta"] == -10


async def test_the_days_move_comes_with_its_story_and_old_alerts_are_old(tmp_path, stockbench):
    async with connect(tmp_path, data_dir=stockbench) as client:
        await call(client, "analyze_stock", ticker="UNH", date="2025-05-09", driver="rules")
        row, quiet = [await line(client, "UNH", date) for date in ("2025-05-15", "2025-05-20")]
    assert row["day_move"] == pytest.approx(-0.109, abs=0.001) and "-10.9%" in row["text"]
    assert "criminal probe" in row["headline"] and row["headline_is_new"]
    assert changes(row) == {"target_crossed": False, "unusual_move": True, "new_news": True}
    assert "New since" in row["text"] and "New since" not in quiet["text"]


@pytest.mark.parametrize("stored_close", [True, False])
async def test_a_file_adjusted_for_a_later_split_stops_no_call(tmp_path, real_data, stored_close):
    (data := tmp_path / "data").mkdir()
    shutil.copy(real_data / "prices" / "NVDA_saved_before_2024_split.csv", data / "NVDA.csv")
    async with connect(tmp_path, data_dir=data) as client:
        if stored_close:
            asked = {"date": "2023-12-27", "driver": "rules", "options": MARKET_ONLY}
            await call(client, "analyze_stock", ticker="NVDA", **asked)
        else:
            await call(
                client,
                "memory_store_decision",
                agent="portfolio_manager",
                ticker="NVDA",
                date="2023-12-27",
                signal="Buy",
                key_drivers={"stop_loss": 471.18, "price_target": 528.66},
            )
        before = await line(client, "NVDA", "2023-12-29")
    shutil.copy(real_data / "prices" / "NVDA_yfinance_multirow.csv", data / "NVDA.csv")
    async with connect(tmp_path, data_dir=data) as client:
        after = await line(client, "NVDA", "2023-12-29")
    assert changes(after) == changes(before) == {}
    stops = [row["calls"][0]["stop"]["price"] for row in (before, after)]
    assert stops[1] == pytest.approx(stops[0] / 10, abs=0.05)


async def test_a_hold_that_leaves_its_band_upwards_was_wrong(tmp_path):
    async with paper_desk(tmp_path, {"AAA": history(100, {"2024-06-25": 106})}) as client:
        await decide(client, "AAA", "2024-06-21", "Hold", stop_loss=95, price_target=105)
        row = await line(client, "AAA")
    assert "target_crossed" not in changes(row) and row["calls"][0]["state"] == "stopped"
    assert "The Hold was wrong: the price left its band, above 105.00" in row["text"]


async def test_a_hold_is_not_wrong_for_a_move_after_its_horizon(tmp_path):
    async with paper_desk(tmp_path, {"AAA": history(100, {"2024-06-25": 105})}) as client:
        await decide(client, "AAA", "2024-06-03", "Hold", stop_loss=98, price_target=102)
        assert (await line(client, "AAA"))["rerun_for"] == ["horizon_ended"]


async def test_a_stop_that_is_crossed_after_the_horizon_says_so(tmp_path):
    async with paper_desk(tmp_path, {"AAA": history(100, {"2024-06-25": 90})}) as client:
        await decide(client, "AAA", "2024-06-03", "Buy", stop_loss=95)
        stop = (await line(client, "AAA"))["changes"][0]
    assert stop["text"] == "stop 95.00 crossed on 2024-06-25, after the call's horizon had ended"


async def test_last_months_thesis_is_still_tested_after_its_horizon(tmp_path):
    market = {"AAA": history(100, {"2024-06-05": 89, "2024-06-06": 100, "2024-06-25": 120})}
    conditions = [when("close", op, level) for op, level in (("below", 95), ("above", 110))]
    conditions.append(when("close", "below", 50))
    async with paper_desk(tmp_path, market) as client:
        await decide(client, "AAA", "2024-05-28", "Buy", conditions=conditions, stop_loss=70)
        row = await line(client, "AAA")
    ended = row["ended_call"]
    assert (row["calls"], ended["state"], ended["since"]) == ([], "broken", "2024-06-05")
    assert [each["broken_on"] for each in ended["conditions"]] == ["2024-06-05", "2024-06-25", None]
    late = ["after the call's horizon" in each["text"] for each in row["changes"][:2]]
    assert (row["rerun_for"][0], late) == ("thesis_broken", [False, True])
    assert "(ended), +20.0% since: broken. Stop 70.00. Also watched: close below 50" in row["text"]


async def test_a_call_with_nothing_to_test_says_so(tmp_path):
    async with paper_desk(tmp_path, {"AAA": history(100, {"2024-06-25": 106})}) as client:
        await decide(client, "AAA", "2024-06-21", "Hold")
        row = await line(client, "AAA")
    reason = "it has no level or condition to test, and is right if it ends within 2.0%"
    assert row["calls"][0]["reason"] == reason and f"intact ({reason})" in row["text"]


async def test_a_brief_on_a_few_tickers_has_their_theses(tmp_path):
    names = [letter * 3 for letter in "ABCDEF"]
    async with paper_desk(tmp_path, dict.fromkeys(names, 100)) as client:
        stored = {"agent": "portfolio_manager", "ticker": "AAA", "date": "2024-06-21"}
        await call(client, "memory_store_decision", **stored, signal="Buy", thesis="Margins widen.")
        alone, many = (
            await line(client, "AAA"),
            await call(client, "watchlist_brief", tickers=names),
        )
    assert alone["calls"][0]["thesis"] == "Margins widen."
    assert "Thesis: <quoted>Margins widen.</quoted>" in alone["text"]
    assert [each["thesis"] for row in many["tickers"] for each in row["calls"]] == [None]


async def test_a_mistyped_memory_or_a_later_depot_is_named_as_the_cause(tmp_path):
    async with paper_desk(tmp_path, {"AAA": 100}) as client:
        await call(client, "portfolio_set", holdings=held(AAA=1), date="2024-06-20")
        brief = await call(client, "watchlist_brief", memory_id="mian")
        assert brief["warnings"][0].startswith("There is no memory 'mian'")
        ask = {"style": "conservative", "memory_id": "mian"}
        assert "no memory 'mian'" in await refusal(client, "portfolio_rebalance", **ask)
        for tool in ("watchlist_brief", "market_screen"):
            assert "starts on 2024-06-20" in await refusal(client, tool, date="2024-06-03")
        await call(client, "watchlist_set", tickers=["AAA"])
        earlier = await call(client, "watchlist_brief", date="2024-06-03")
    assert "starts on 2024-06-20" in earlier["warnings"][0]


async def test_an_underweight_by_rules_sells_what_a_rebalance_does(tmp_path, stockbench):
    async with connect(tmp_path, data_dir=stockbench) as client:
        await call(client, "portfolio_set", holdings=held(UNH=20), cash=0, date="2025-05-08")
        run = await call(client, "analyze_stock", ticker="UNH", date="2025-05-09", driver="rules")
        await call(client, "portfolio_set", cash=90_000, date="2025-05-09")
        half, whole = [
            (await call(client, "portfolio_rebalance", style=style, date="2025-05-09"))["details"]
            for style in ("conservative", "aggressive")
        ]
    assert (run["decision"]["rating"], run["decision"]["size_pct"]) == ("Underweight", 50)
    assert half["allocation"]["UNH"]["delta"] == -10 and half["warnings"] == []
    assert "says to sell 50%, and the aggressive style sells 100%" in whole["warnings"][0]


async def test_a_call_of_years_ago_is_tested_on_no_more_days_than_a_years(tmp_path, monkeypatch):
    days, facts_for = [], snapshot.facts_for

    async def counted(services, ticker, as_of, ids):
        days.append(as_of.date)
        return await facts_for(services, ticker, as_of, ids)

    monkeypatch.setattr(snapshot, "facts_for", counted)
    async with connect(tmp_path, demo=True) as client:
        never = {"conditions": [when("rsi_14", "above", 100)]}
        old = {"ticker": "ANVIL.DEMO", "date": "2022-06-01", "signal": "Buy", "key_drivers": never}
        await call(client, "memory_store_decision", agent="portfolio_manager", **old)
        row = await line(client, "ANVIL.DEMO", "2025-05-15")
    assert row["ended_call"]["conditions"][0]["state"] == "intact"
    assert min(days).year == 2022 and len(days) < 21 + 252 / 5 + 2
