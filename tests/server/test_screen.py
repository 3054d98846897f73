"""`market_screen` and the `screen` command."""

import json
from dataclasses import replace

import pytest

from tickerdesk.cli.main import run as command
from tickerdesk.market.records import Statement
from tickerdesk.server.tools.research import screen

from support.desk import at, call, connect, refusal
from support.paper_market import day, history, paper_desk

DAY = "2025-05-20"


def below(fact, value):
    return {"fact": fact, "op": "below", "value": value}


@pytest.fixture
def folder(tmp_path):
    """Three shares that end at 10, 20 and 30. NEW has no week of prices, and GONE left in April."""
    folder = tmp_path / "data"
    (folder / "universes").mkdir(parents=True)
    days = [f"2025-05-{number}" for number in (12, 13, 14, 15, 16, 19, 20)]
    for name, close, first in (("LOW", 10, 0), ("HIGH", 30, 0), ("NEW", 20, 5)):
        rows = [f"{date},{close}" for date in days[first:]]
        (folder / f"{name}.csv").write_text("\n".join(["date,close", *rows]))
    spells = "ticker,start,end\nLOW,,\nHIGH,,\nNEW,,\nNOFILE,,\nGONE,,2025-04-01\n"
    (folder / "universes/few.csv").write_text(spells)
    return folder


async def test_a_missing_value_passes_nothing_and_each_reason_is_given(tmp_path, folder):
    async with connect(tmp_path, data_dir=folder) as client:
        ask = {"universe": "few", "date": DAY}
        flat = [below("return_1w_pct", 1)]
        found = await call(client, "market_screen", **ask, where=flat, sort="-close", limit=1)
        assert (found["screened"], found["matched"]) == (4, 2)
        assert [(row["ticker"], row["close"]) for row in found["rows"]] == [("HIGH", 30)]
        assert found["left_out"].keys() == {"NEW", "NOFILE"}
        assert found["left_out"]["NEW"].startswith("no return_1w_pct")
        assert found["left_out"]["NOFILE"].startswith("no prices")
        for order in ("return_1w_pct", "-return_1w_pct"):
            last = (await call(client, "market_screen", **ask, sort=order))["rows"][-1]
            assert (last["ticker"], last["return_1w_pct"]) == ("NEW", None)
        (folder / "LOW.csv").write_text("date,close\n2025-05-19,40.5\n2025-05-20,40.5")
        assert (await call(client, "market_screen", **ask, sort="-close"))["rows"][0][
            "close"
        ] == 40.5


async def test_rows_agree_with_the_snapshot_and_show_the_call_that_is_still_open(
    tmp_path, stockbench
):
    async with connect(tmp_path, data_dir=stockbench) as client:
        for date, horizon in (("2025-04-15", 252), ("2025-04-22", 5)):
            ask = {"ticker": "JPM", "date": date, "options": {"horizon_days": horizon}}
            await call(client, "analyze_stock", **ask, driver="rules", wait_seconds=200)
        await call(client, "watchlist_set", tickers=["JPM", "MSFT"])
        jpm, msft = (await call(client, "market_screen", date=DAY))["rows"]
        facts = (await call(client, "market_snapshot", ticker="MSFT", date=DAY))["facts"]
        assert msft["return_3m_pct"] == pytest.approx(facts["return_3m_pct"]["value"], rel=1e-4)
        assert (jpm["open_call"]["date"], msft["open_call"]) == ("2025-04-15", None)
        both = await client.call_tool("market_screen", {"date": "2025-04-23", "sort": "pe_ttm"})
        first = both.structured_content["rows"][0]
        dates = [each["date"] for each in (first["open_call"], *first["older_calls"])]
        assert dates == ["2025-04-22", "2025-04-15"]
        assert all(f"{date} to " in both.content[0].text for date in dates)
        assert first.keys() >= jpm.keys() and first["net_margin_ttm_pct"] > 0
        (unh,) = (await call(client, "market_screen", tickers=["UNH"], date="2025-04-21"))["rows"]
        assert unh["caution"].startswith("odd quarter (P/E 1") and msft["caution"] is None
        earlier = await call(client, "market_screen", date="2025-04-14")
        assert earlier["rows"][0]["open_call"] is None
        banks = await call(client, "market_screen", date=DAY, where=[below("current_ratio", 99)])
        assert "does not suit" in banks["left_out"]["JPM"] and banks["matched"] == 1


async def test_money_in_several_currencies_is_labelled_and_warned_of_where_it_decides(tmp_path):
    async with paper_desk(tmp_path, {"AAA": 100, "BBB.DE": 50}) as client:
        filed = at("2024-05-01T11:00")()
        client.market.filings["AAA"] = [
            Statement(
                day("2024-03-31"), "quarter", filed, "CNY", {"revenue": 9e6, "eps_diluted": 2}
            )
        ]

        async def doubts(*where):
            found = await call(client, "market_screen", tickers=["AAA", "BBB.DE"], where=where)
            return [each for each in found["warnings"] if "unconverted" in each or "unit" in each]

        assert await doubts(below("close", 70)) == ["close is compared unconverted, in EUR, USD."]
        assert await doubts(below("close", "sma_20")) == []
        assert "unconverted for AAA" in (await doubts(below("eps_last_quarter", "close")))[0]
        assert "differ in unit" in (await doubts(below("rsi_14", "close")))[0]
        found = await call(
            client, "market_screen", tickers=["AAA"], columns=["revenue_last_quarter"]
        )
    (row,) = found["rows"]
    assert (row["currency"], row["other_currencies"]) == ("USD", {"revenue_last_quarter": "CNY"})
    assert found["columns"] == {"revenue_last_quarter": "Revenue, last reported quarter"}


async def test_every_row_keeps_its_warnings(tmp_path):
    market = {f"T{n}": replace(history(10), warnings=[f"Feed {n} is late."]) for n in range(12)}
    async with paper_desk(tmp_path, market) as client:
        found = await call(client, "market_screen", tickers=list(market), columns=["close"])
    assert sum("is late" in warning for warning in found["warnings"]) == 12


async def test_rows_beyond_a_reply_are_cut_and_counted(tmp_path):
    names = [f"T{number}" for number in range(200)]
    async with paper_desk(
        tmp_path, dict.fromkeys(names, history(10, until="2024-01-10"))
    ) as client:
        found = await call(client, "market_screen", tickers=names, limit=200, date="2024-01-10")
        stale = await client.call_tool("market_screen", {"tickers": names})
    shown = [row["ticker"] for row in found["rows"]]
    assert found["matched"] == 200 and len(shown) > 100 and shown == names[: len(shown)]
    assert f"room for {len(shown)} of the 200 rows" in found["warnings"][0]
    assert "prices end on 2024-01-10" in stale.structured_content["left_out"]["T0"]
    assert "prices end on 2024-01-10" in stale.content[0].text


async def test_with_a_run_it_keeps_that_clock_and_its_cells_can_be_cited(tmp_path):
    async with connect(tmp_path, demo=True) as client:
        run = (await call(client, "analyze_stock", ticker="ANVIL.DEMO", date=DAY))["run_id"]
        found = await call(client, "market_screen", universe="demo", run_id=run)
        quill = next(row for row in found["rows"] if row["ticker"] == "QUILL.DEMO")
        text = f"Quill trades at a P/E of {quill['pe_ttm']:.1f}x."
        claims = [
            {"text": each, "direction": "neutral", "facts": ["screen.quill_demo.pe_ttm"]}
            for each in (text, "Quill trades at a P/E of 93.1x.")
        ]
        answer = {"stance": "neutral", "confidence": 0.5, "summary": "Fair.", "claims": claims}
        reply = await call(client, "fundamentals_analyst", run_id=run, answer=answer)
    assert found["date"] == DAY
    assert [check["status"] for check in reply["checks"]] == ["verified", "withheld"]


async def test_a_slow_screen_becomes_a_job(tmp_path, folder, monkeypatch):
    monkeypatch.setattr(screen, "DEFAULT_WAIT_SECONDS", 0)
    async with connect(tmp_path, data_dir=folder) as client:
        job = await call(client, "market_screen", universe="few", date=DAY, sort="close")
        done = await call(client, "get_job", job_id=job["job_id"], wait_seconds=100)
    assert [row["ticker"] for row in done["result"]["rows"]] == ["LOW", "NEW", "HIGH"]


async def test_a_thousand_tickers_fit_in_a_reply_and_bad_input_is_explained(tmp_path):
    async with connect(tmp_path, at("2025-06-02T21:00"), demo=True) as client:
        unknown = [f"T{number}" for number in range(1000)]
        assert len((await call(client, "market_screen", tickers=unknown))["left_out"]) == 1000
        for arguments, words in (
            ({"tickers": [*unknown, "X"]}, "takes 1,000"),
            ({"universe": "demo", "sort": "-rsi"}, "Did you mean rsi_14"),
            ({"universe": "demo", "columns": ["next_day_vote"]}, "is a text"),
            ({"universe": "../runs"}, "no universe"),
            ({"universe": "yahoo:day_loser"}, "day_losers"),
            ({"universe": "yahoo:day_losers", "date": DAY}, "past date"),
            ({}, "Name tickers"),
        ):
            assert words in await refusal(client, "market_screen", **arguments)


def test_the_command_takes_a_file_and_conditions_in_words(tmp_path, folder, capsys):
    flags = ["--home", str(tmp_path), "--data-dir", str(folder), "--date", DAY, "--json"]
    asked = ["--universe", str(folder / "universes/few.csv"), "--where", "close > 15"]
    assert command(["screen", *asked, "--sort", "-close", *flags]) == 0
    rows = json.loads(capsys.readouterr().out)["rows"]
    assert [row["ticker"] for row in rows] == ["HIGH", "NEW"]
