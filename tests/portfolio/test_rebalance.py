import asyncio

from tickerdesk.portfolio.rebalance import open_if_missing

from support.desk import call, refusal
from support.paper_market import decide, held, history, paper_desk, shares_of

MARKET = {"AAA": 100, "BBB": 50, "SAP.DE": 180, "OLD": history(10, until="2024-03-01")}


async def rebalanced(client, ratings, style="conservative", **arguments):
    report = await call(client, "portfolio_rebalance", style=style, ratings=ratings, **arguments)
    return report["details"]


async def test_a_lone_small_holding_rated_underweight_is_halved_and_never_raised(tmp_path):
    async with paper_desk(tmp_path, MARKET) as client:
        await call(client, "portfolio_set", holdings=held(AAA=20), cash=98_000)
        for rating, delta in {"Underweight": -10, "Hold": 0, "Sell": -20}.items():
            assert (await rebalanced(client, {"AAA": rating}))["allocation"]["AAA"][
                "delta"
            ] == delta


async def test_a_target_weight_is_rounded_once(tmp_path):
    async with paper_desk(tmp_path, MARKET) as client:
        # 7.3460%, which is 7.4% by way of 7.35%.
        await call(client, "portfolio_set", holdings=held(AAA=100), cash=126_128)
        asked = {"style": "conservative", "ratings": {"AAA": "Hold"}}
        reply = await client.call_tool("portfolio_rebalance", asked)
    target = reply.structured_content["details"]["allocation"]["AAA"]
    assert target["target_weight"] == 0.0735 and "7.35%" in reply.content[0].text


async def test_a_preview_stores_nothing_and_matches_what_executes(tmp_path):
    costs = {"depot_commission_bps": 10, "depot_slippage_bps": 20}
    async with paper_desk(tmp_path, MARKET, **costs) as client:
        preview = await rebalanced(client, {"aaa": "BUY"}, "aggressive")
        assert "no depot" in await refusal(client, "portfolio_get")
        report = await call(
            client, "portfolio_rebalance", style="aggressive", ratings={"AAA": "Buy"}, execute=True
        )
        depot = await call(client, "portfolio_get")
    details = report["details"]
    assert set(report) == {"generated_at", "style", "depot_id", "summary", "details"}
    assert preview["trades_executed"] == []
    assert preview["post_snapshot"] == details["post_snapshot"]
    assert details["pre_snapshot"] == {"equity": 100_000, "cash": 100_000, "positions": {}}
    assert details["trades_executed"] == [
        {
            "symbol": "AAA", "side": "buy", "quantity": 347, "status": "executed",
            "message": "buy 347 at 100.20", "fill_price": 100.2, "fee": 34.77,
        }
    ]  # fmt: skip
    assert (details["equity_change"], depot["cash"]) == (-104.17, 65_195.83)


async def test_executing_twice_trades_once_even_from_two_servers_at_once(tmp_path):
    ratings = {"AAA": "Underweight", "BBB": "Buy"}
    async with paper_desk(tmp_path, MARKET) as one, paper_desk(tmp_path, MARKET) as other:
        await call(one, "portfolio_set", holdings=held(AAA=80), cash=92_000)
        both = await asyncio.gather(*(rebalanced(c, ratings, execute=True) for c in (one, other)))
        assert sorted(details["already_executed"] for details in both) == [False, True]
        assert shares_of(await call(one, "portfolio_get")) == {"AAA": 40, "BBB": 300}

        # With one rating changed, the other is still not acted on twice.
        await rebalanced(one, ratings | {"BBB": "Sell"}, execute=True)
        assert shares_of(await call(one, "portfolio_get")) == {"AAA": 40}
        await rebalanced(one, ratings, execute=True)
        assert shares_of(await call(one, "portfolio_get")) == {"AAA": 40, "BBB": 300}


async def test_a_past_date_trades_at_that_dates_prices(tmp_path):
    market = {"AAA": history(100, {"2024-05-02": 120})}
    async with paper_desk(tmp_path, market) as client:
        await call(client, "portfolio_set", cash=10_000)
        first = {"ratings": {"AAA": "Buy"}, "date": "2024-05-01", "execute": True}
        assert (await rebalanced(client, **first))["trades_executed"][0]["fill_price"] == 100
        await rebalanced(client, {"AAA": "Sell"}, date="2024-05-03", execute=True)
        assert (await rebalanced(client, **first))["already_executed"]
        between = {"style": "aggressive", "ratings": {"AAA": "Sell"}, "date": "2024-05-02"}
        assert (await rebalanced(client, **between))["allocation"]["AAA"]["delta"] == -15
        assert "2024-05-03" in await refusal(client, "portfolio_rebalance", execute=True, **between)
        assert (await call(client, "portfolio_get"))["cash"] == 10_300


async def test_a_ticker_that_cannot_trade_is_rejected_by_name_and_stops_no_other(tmp_path):
    async with paper_desk(tmp_path, MARKET) as client:
        ratings = dict.fromkeys(["AAA", "SAP.DE", "OLD", "TYPO"], "Buy")
        details = await rebalanced(client, ratings, execute=True)
        alone = {"style": "aggressive", "ratings": {"SAP.DE": "Buy"}}
        assert "SAP.DE is listed in EUR" in await refusal(client, "portfolio_rebalance", **alone)
        typo = {"style": "aggressive", "ratings": {"AAA": "Overwieght"}}
        assert "mean Overweight?" in await refusal(client, "portfolio_rebalance", **typo)
    reasons = {order["symbol"]: order["message"] for order in details["rejected_orders"]}
    assert (
        "EUR" in reasons["SAP.DE"] and "stale" in reasons["OLD"] and "No symbol" in reasons["TYPO"]
    )
    assert shares_of(details["post_snapshot"]) == {"AAA": 150}


async def test_coins_trade_in_fractions_and_broken_limits_are_named(tmp_path):
    async with paper_desk(tmp_path, MARKET | {"BTC-USD": 60_000}) as client:
        await call(client, "portfolio_set", holdings=held(AAA=500), cash=50_000)
        details = await rebalanced(client, {"BTC-USD": "Buy"})
    assert details["allocation"]["BTC-USD"]["delta"] == 0.25
    unrated, broken = details["warnings"]
    assert unrated.endswith("stay as they are: AAA.")
    assert "AAA at 50.0%, against a cap of 15%" in broken


async def test_with_no_ratings_the_decisions_still_open_are_used(tmp_path):
    async with paper_desk(tmp_path, MARKET) as client:
        await call(client, "portfolio_set", holdings=held(AAA=10), cash=9000)
        await call(client, "watchlist_set", tickers=["BBB"])
        assert "Analyse" in await refusal(client, "portfolio_rebalance", style="aggressive")
        for ticker, date, signal in (("AAA", "2024-05-01", "Sell"), ("BBB", "2024-06-27", "Buy")):
            await decide(client, ticker, date, signal)
        details = await rebalanced(client, None)
    assert shares_of(details["post_snapshot"]) == {"AAA": 10, "BBB": 30}
    assert details["signals"]["BBB"]["decision_date"] == "2024-06-27"


async def test_a_depot_opened_for_a_list_takes_its_currency_and_is_opened_once(tmp_path):
    async with paper_desk(tmp_path, MARKET) as client:
        for tickers in (["SAP.DE"], ["AAA"]):
            await open_if_missing(client.services, "euro", tickers)
        depot = await call(client, "portfolio_get", date="2020-01-01")
    assert (depot["currency"], depot["cash"]) == ("EUR", 100_000)


async def test_the_largest_depot_fits_in_every_reply(tmp_path):
    names = [f"LONGNAME{index:03}" for index in range(150)]
    market = dict.fromkeys(names, history(1234.5678))
    async with paper_desk(tmp_path, market, depot_slippage_bps=3.3) as client:
        holdings = [{"ticker": t, "shares": 1234.56789, "cost_per_share": 9.87} for t in names]
        assert "takes 100" in await refusal(client, "portfolio_set", holdings=holdings)
        await call(client, "portfolio_set", holdings=holdings[:100])
        await call(client, "watchlist_set", tickers=names[50:])
        assert len((await call(client, "portfolio_get", entries=50))["positions"]) == 100
        details = await rebalanced(client, dict.fromkeys(names[:50], "Underweight"), execute=True)
        brief = await call(client, "watchlist_brief")
    assert len(details["trades_executed"]) == 50
    assert (len(brief["tickers"]), len(brief["left_out"])) == (40, 110)


async def test_a_former_holding_that_is_not_watched_is_not_bought_back(tmp_path):
    async with paper_desk(tmp_path, MARKET) as client:
        for ticker in ("AAA", "BBB"):
            await decide(client, ticker, "2024-06-27", "Buy")
        await call(client, "portfolio_set", holdings=held(AAA=10, BBB=10), cash=8500)
        await rebalanced(client, None, execute=True)
        await call(client, "portfolio_set", holdings=held(AAA=0))
        assert (await rebalanced(client, None))["universe"] == ["BBB"]

        await call(client, "portfolio_set", holdings=held(AAA=10))
        await rebalanced(client, {"AAA": "Sell"}, execute=True)
        assert (await rebalanced(client, None))["universe"] == ["BBB"]


async def test_decisions_that_sold_a_holding_out_are_still_acted_on_once(tmp_path):
    async with paper_desk(tmp_path, MARKET) as client:
        await call(client, "portfolio_set", holdings=held(AAA=10, BBB=10), cash=8500)
        for ticker, signal in (("AAA", "Sell"), ("BBB", "Buy")):
            await decide(client, ticker, "2024-06-27", signal)
        twice = [await rebalanced(client, None, execute=True) for _ in range(2)]
    assert [details["already_executed"] for details in twice] == [False, True]


async def test_a_sale_against_the_rating_says_why(tmp_path):
    names = [f"T{index}" for index in range(6)]
    async with paper_desk(tmp_path, MARKET | dict.fromkeys(names, 10)) as client:
        await call(client, "portfolio_set", holdings=held(AAA=400), cash=60_000)
        alone = await rebalanced(client, {"AAA": "Buy"})
        crowded = await rebalanced(client, dict.fromkeys(["AAA", *names], "Buy"))
        dropped = await rebalanced(client, {"AAA": "Hold"}, "aggressive")
    assert [details["allocation"]["AAA"]["note"] for details in (alone, crowded, dropped)] == [
        "cut to the position cap",
        "cut to its share of the room",
        "this style sells out on Hold",
    ]


async def test_opening_cash_is_listed_no_later_than_the_trades_that_it_paid_for(tmp_path):
    async with paper_desk(tmp_path, MARKET) as client:
        await call(client, "portfolio_set", cash=10_000)
        await rebalanced(client, {"AAA": "Buy"}, date="2024-05-01", execute=True)
        depot = await call(client, "portfolio_get", entries=5)
    assert [entry["date"] for entry in depot["entries"]] == ["2024-05-01"] * 2
