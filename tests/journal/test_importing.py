"""Reports and tables, imported whole and once."""

import csv
import datetime as dt
import json
import random
import re

import openpyxl
import pytest

from tickerdesk.cli.main import run
from tickerdesk.core.errors import BadInput
from tickerdesk.core.formats.tables.markup import html_rows
from tickerdesk.core.settings.files import FileSettings
from tickerdesk.journal.export import trades_csv
from tickerdesk.journal.records import Selection
from tickerdesk.journal.statements.broker_time import BrokerClock
from tickerdesk.journal.statements.importing import import_file
from tickerdesk.journal.statements.reading import read_statement
from tickerdesk.journal.trades import Trades

from support.journal import decision, open_journal, outcome
from support.metatrader import BUY, COMMISSION, IN, INOUT, OUT, OUT_BY, SELL, Broker

HEADER = "symbol,type,volume,open time,open price,close time,close price,fee,profit\n"
ROW = "EURUSD,buy,1,2025.07.01 10:00,1.17344,2025.07.01 11:30,1.17467,4,123\n"
DEALS = "time,symbol,type,direction,volume,price,profit,commission\n"


@pytest.fixture
def load(journal, tmp_path):
    async def load(content, **options):
        if isinstance(content, str):
            (tmp_path / "trades.csv").write_text(content, newline="")
            content = tmp_path / "trades.csv"
        return await import_file(journal.services, content, **options)

    return load


async def figures(journal, *names):
    return [tuple(trade[name] for name in names) for trade in await journal.trades()]


def test_the_tester_report_agrees_with_its_own_results(real_data, tmp_path, capsys):
    def command(*arguments):
        assert run(["journal", *map(str, arguments), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    report = real_data / "mt5" / "tester_GBPUSD_H1.html"
    assert command("import", report) == {"imported": 179, "skipped": 0, "net_pnl": 1301.40}
    assert command("import", report) == {"imported": 0, "skipped": 179, "net_pnl": 0}
    book = openpyxl.Workbook()
    for row in html_rows("report", report.read_text("utf-16")):
        numeric = (re.fullmatch(r"-?\d[\d ]*(\.\d+)?", cell) for cell in row.cells)
        cells = zip(row.cells, numeric, strict=True)
        book.active.append([float(c.replace(" ", "")) if number else c for c, number in cells])
    book.save(tmp_path / "tester.xlsx")
    assert command("import", tmp_path / "tester.xlsx")["skipped"] == 179
    found = command("report", "--output", tmp_path / "page.html")
    assert (round(found["profit_factor"], 2), found["wins"]) == (1.54, 52)
    assert (found["max_drawdown"], found["longest_loss_streak"]) == (369.60, 11)
    assert found["currency"] == "profit in pips"
    assert "profit in pips" in (tmp_path / "page.html").read_text()
    assert command("export", tmp_path / "all.csv")["exported"] == 179
    assert command("import", tmp_path / "all.csv")["skipped"] == 179


async def test_prices_keep_their_decimals_and_times_their_zone(journal, load):
    result = await load(HEADER + ROW, broker_zone="Europe/Helsinki")
    assert (result.net_pnl, result.warnings) == (119, [])
    [trade] = await journal.trades()
    assert (trade["market_context"]["price"], trade["exit_price"]) == (1.17344, 1.17467)
    assert (trade["timestamp"], trade["session"]) == ("2025-07-01T07:00:00+00:00", "asian")


@pytest.mark.parametrize(
    ("zone", "month", "day", "hour"),
    [("Europe/Helsinki", 1, 15, 8), ("Europe/Helsinki", 3, 20, 8), ("NY+7", 3, 20, 7),
     ("NY+7", 1, 15, 8), ("UTC+2", 7, 1, 8)],
)  # fmt: skip
def test_ten_at_the_broker(zone, month, day, hour):
    assert BrokerClock.parse(zone).utc(dt.datetime(2025, month, day, 10)).hour == hour


async def test_a_missing_zone_is_said_and_can_be_corrected(journal, load):
    assert "read as UTC" in (await load(HEADER + ROW)).warnings[0]
    with pytest.raises(BadInput, match="not a broker zone"):
        await load(HEADER + ROW, broker_zone="../Helsinki")
    with pytest.raises(BadInput, match="--correct"):
        await load(HEADER + ROW, broker_zone="NY+7")
    await load(HEADER + ROW, broker_zone="NY+7", correct=True)
    [trade] = await journal.trades()
    assert (trade["timestamp"][11:13], trade["corrections"][0]["timestamp"][11:13]) == ("07", "10")


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [(",1,", ",-1,", "volume"), ("123", "12x", "profit"), ("buy", "hold", "direction"),
     ("11:30", "09:30", "closes before"), ("123", "", "profit"), ("2025", "2035", "future")],
)  # fmt: skip
async def test_a_bad_row_is_named_and_nothing_is_imported(journal, load, old, new, problem):
    with pytest.raises(BadInput, match=f"line 3: .*{problem}"):
        await load(HEADER + ROW + ROW.replace(old, new))
    assert await journal.trades() == []


async def test_a_conflict_undoes_the_trades_closed_before_it(journal, load):
    still_open = "EURUSD,buy,1,2025.07.01 10:00,1.17344,,,,\n"
    other = ROW.replace("EURUSD", "GBPUSD")
    await load(HEADER + still_open + other)
    with pytest.raises(BadInput, match="line 3"):
        await load(HEADER + ROW + other.replace("123", "50"))
    assert await figures(journal, "pnl") == [(None,), (119,)]


async def test_a_ticket_that_a_spreadsheet_reformatted_is_the_same_trade(journal, load):
    for ticket in ("1234567", "1234567.0", '"1,234,567"'):
        await load(f"ticket,{HEADER}{ticket},{ROW}")
    assert await figures(journal, "id") == [("MT5-1234567",)]
    with pytest.raises(BadInput, match="lost its digits"):
        await load(f"ticket,{HEADER}1.23E+06,{ROW}")


@pytest.mark.parametrize("heading", ["Commission", "Comm", "Fees", "Taxes", "Costs"])
@pytest.mark.parametrize("cost", ["4", "-4"])
async def test_a_cost_lowers_the_profit_however_it_is_written(journal, load, heading, cost):
    await load(HEADER.replace("fee", heading) + ROW.replace(",4,", f",{cost},"))
    assert await figures(journal, "pnl", "costs") == [(119, -4)]


@pytest.mark.parametrize("cost", ["3.5", "-3.5"])
async def test_a_cost_lowers_the_profit_in_a_table_of_deals_too(load, cost):
    result = await load(
        f"{DEALS}2025-03-03 11:00,GBPUSD,buy,in,1,1.3,0,{cost}\n"
        f"2025-03-03 12:00,GBPUSD,sell,out,1,1.301,100,{cost}\n"
    )
    assert result.net_pnl == 93


async def test_a_rebate_beside_a_balance_stays_a_gain(load):
    result = await load(
        DEALS.replace("\n", ",balance\n") + "2025-03-03 11:00,GBPUSD,buy,in,1,1.3,0,1,1001\n"
        "2025-03-03 12:00,GBPUSD,sell,out,1,1.301,100,1,1102\n"
    )
    assert result.net_pnl == 102


async def test_what_open_positions_have_booked_is_said(load):
    result = await load(
        f"{DEALS}2025-03-03 10:00,EURUSD,buy,in,1,1.1,0,-3\n"
        "2025-03-03 11:00,EURUSD,sell,out,0.9,1.09,-900,-3\n",
        broker_zone="UTC",
    )
    [warning] = result.warnings
    assert result.net_pnl == 0 and "booked -906.00" in warning
    floating = "GBPUSD,buy,1,2025.07.01 10:00,1.3,,,,55\n"
    assert (await load(HEADER + floating, broker_zone="UTC")).warnings == []


@pytest.mark.parametrize(("heading", "warnings"), [("P/L", 1), ("Net P/L", 0), ("Net Profit", 0)])
async def test_a_result_that_may_be_before_its_costs_is_questioned(load, heading, warnings):
    result = await load(HEADER.replace("profit", heading) + ROW, broker_zone="UTC")
    assert result.net_pnl == 123
    assert ["read as after costs" in each for each in result.warnings] == [True] * warnings


async def test_a_date_with_no_time_keeps_its_day_in_any_zone(journal, load):
    result = await load(HEADER + re.sub(r" \d\d:\d\d", "", ROW), broker_zone="Europe/Helsinki")
    assert "no time of day" in result.warnings[0]
    midnight = ROW.replace("EURUSD", "GBPUSD").replace("10:00", "00:00")
    await load(HEADER + midnight, broker_zone="Europe/Helsinki")
    assert await figures(journal, "timestamp") == [
        ("2025-06-30T21:00:00+00:00",),
        ("2025-07-01T00:00:00+00:00",),
    ]


async def test_a_tables_own_total_is_checked(load):
    with pytest.raises(BadInput, match=r"total of 500\.00"):
        await load(HEADER + ROW + "Total,,,,,,,,500\n")
    assert (await load(HEADER + ROW + ROW + "Total,,2,,2.34688,,,8,246\n")).imported == 2


@pytest.mark.parametrize("form", ["html", "xlsx"])
async def test_netting_with_a_scale_in_a_partial_close_and_a_reversal(
    journal, load, tmp_path, form
):
    broker = Broker(mode="Netting")
    number = broker.book(BUY, IN, 1, 1.1, commission=-3)
    broker.book(BUY, IN, 1, 1.102, number, commission=-3)
    broker.book(SELL, OUT, 0.5, 1.103, number, profit=100, commission=-1.5)
    broker.book(SELL, INOUT, 2.5, 1.105, number, profit=600, commission=-7.5, swap=-2)
    broker.book(BUY, OUT, 1, 1.106, number, profit=-100, commission=-3, fee=-1)
    broker.book(COMMISSION, IN, 0, 0, 0, profit=-9, symbol="")
    result = await load(getattr(broker, form)(tmp_path / f"history.{form}"), broker_zone="UTC")
    assert await figures(journal, "id", "direction", "lot_size", "exit_price", "pnl", "costs") == [
        ("MT5-901", "long", 2, 1.1045, 686, -14),
        ("MT5-901-2", "short", 1, 1.106, -107, -7),
    ]
    assert result.warnings[0].startswith("-9.00")


async def test_hedged_positions_closed_by_each_other(journal, load, tmp_path):
    broker = Broker()
    broker.book(BUY, IN, 1, 1.1)
    long, short = broker.book(BUY, IN, 1, 1.1), broker.book(SELL, IN, 1, 1.102)
    broker.book(SELL, OUT_BY, 1, 1.102, long, profit=200, comment=f"#{long} by #{short}")
    broker.book(BUY, OUT_BY, 1, 1.1, short, comment=f"#{long} by #{short}")
    await load(broker.html(tmp_path / "history.html", listing=False))
    assert await figures(journal, "pnl") == [(None,), (200,), (0,)]


def random_hedged_account(seed):
    rng, broker, held, pnl = random.Random(seed), Broker(), {}, {}
    prices = rng.sample(range(110_000, 111_000, 5), 60)
    while held or len(pnl) < 8:
        price = prices.pop()
        if len(pnl) < 8 and (not held or rng.random() < 0.6):
            side, lots = rng.choice((BUY, SELL)), rng.randint(1, 3)
            number = broker.book(side, IN, lots, price / 1e5, commission=-lots)
            held[number], pnl[number] = (side, lots, price), -lots
            continue
        number = rng.choice(list(held))
        side, lots, entry = held.pop(number)
        closed = rng.randint(1, lots)
        profit = (price - entry) * closed * (1 if side == BUY else -1)
        broker.book(1 - side, OUT, closed, price / 1e5, number, profit=profit)
        pnl[number] += profit
        if closed < lots:
            held[number] = (side, lots - closed, entry)
    return broker, {str(number): amount for number, amount in pnl.items()}


@pytest.mark.parametrize("described", [True, False], ids=["history", "deals alone"])
def test_hedged_exits_find_their_own_entries(tmp_path, described):
    warnings = []
    for seed in range(40):
        broker, expected = random_hedged_account(seed)
        broker.mode = "Hedge" if described else ""
        path = broker.html(tmp_path / "history.html", listing=described)
        statement = read_statement(path, BrokerClock.parse("UTC"), FileSettings())
        assert {p.id: p.pnl for p in statement.positions if p.closed} == expected, seed
        warnings += statement.warnings
    assert any("paired by their profits" in warning for warning in warnings) != described


def one_trade(login=5551):
    broker = Broker(login)
    number = broker.book(BUY, IN, 1, 1.1, commission=-3)
    broker.book(SELL, OUT, 1, 1.101, number, profit=100, commission=-3)
    return broker


async def test_a_period_that_starts_inside_a_position(journal, load, tmp_path):
    with pytest.raises(BadInput, match="starts before the position was opened"):
        await load(one_trade().html(tmp_path / "late.html", first_deal=2, listing=False))
    assert (await load(one_trade().html(tmp_path / "late.html", first_deal=2))).net_pnl == 94
    assert (await load(one_trade().html(tmp_path / "whole.html"))).skipped == 1


async def test_two_accounts_may_share_a_position_number(journal, load, tmp_path):
    for login in (1, 2, 1, 2):
        await load(one_trade(login).html(tmp_path / "history.html"))
    assert await figures(journal, "id", "account") == [("MT5-901", "1"), ("MT5-901@2", "2")]


async def test_a_damaged_report_is_refused(journal, load, tmp_path):
    path = one_trade().html(tmp_path / "history.html")
    text = path.read_text("utf-16")
    path.write_text(text.replace("<td>100.00</td><td>10 094", "<td>900.00</td><td>10 094"))
    with pytest.raises(BadInput, match=r"total of 94\.00.* 894\.00.*line 14"):
        await load(path)
    path.write_text(text[: text.index("<tr><td>Results")])
    with pytest.raises(BadInput, match="cut short"):
        await load(path)
    assert await journal.trades() == []


async def test_a_table_of_deals_newest_first(load):
    result = await load(
        "Time;Deal;Position;Symbol;Type;Direction;Volume;Price;Commission;Profit\n"
        "02.07.2025 10:00;3;;eurusd;sell;out;0,5;1,17467;-2;61,50\n"
        "01.07.2025 10:00;2;7;EURUSD;buy;in;0,5;1,17344;-2;0\n"
        "01.07.2025 09:00;1;;;balance;;;;0;5000\n"
    )
    assert result.counts == {"imported": 1, "skipped": 0, "net_pnl": 57.5}


async def test_an_export_is_safe_and_reads_back_whole(journal, tmp_path):
    context = {"price": 1.1, "indicators": {"adx": 31}}
    words = {"reasoning": '=HYPERLINK("x"),\nsecond line', "strategy": "@home"}
    await journal.post("/trade/record_decision", **decision(market_context=context, **words))
    await journal.post("/trade/record_outcome", **outcome(pnl=-5, hold_duration=3))
    await journal.post("/trade/record_outcome", **outcome(pnl=-6, correction=True))
    await journal.post("/trade/record_decision", **decision("T-2"))
    await journal.post("/trade/record_closed", **decision("T-3") | outcome("T-3"))
    text = trades_csv((await journal.services.get(Trades).history(Selection()))[::-1])
    row = next(csv.DictReader(text.splitlines(keepends=True)))
    assert (row["reasoning"][:2], row["strategy"], row["pnl"]) == ("'=", "'@home", "-6.0")
    (tmp_path / "all.csv").write_text(text, newline="")
    async with open_journal(tmp_path / "elsewhere") as other:
        await import_file(other.services, tmp_path / "all.csv")
        assert await other.trades() == await journal.trades()


@pytest.mark.parametrize("command", [["export"], ["report", "--output"]])
def test_no_output_replaces_the_journal(tmp_path, capsys, command):
    (tmp_path / "trades.csv").write_text(HEADER + ROW)
    assert run(["journal", "import", str(tmp_path / "trades.csv")]) == 0
    assert run(["journal", *command, str(tmp_path / "home" / "journal.db")]) == 2
    assert run(["journal", "export"]) == 0
    assert ",119.0," in capsys.readouterr().out


def test_the_page_shows_names_as_text(tmp_path):
    (tmp_path / "trades.csv").write_text(HEADER + ROW)
    assert run(["journal", "import", str(tmp_path / "trades.csv"), "--strategy", "<b>x"]) == 0
    assert run(["journal", "report"]) == 0
    page = (tmp_path / "home" / "journal-report.html").read_text()
    assert "<td>&lt;b&gt;x</td>" in page and "<td>Tuesday</td>" in page
    assert '<svg class="chart"' in page
