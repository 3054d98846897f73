"""Live sync, against a stand-in for the MetaTrader5 package."""

import sys

import pytest

from tickerdesk.journal.statements.importing import import_file

from support.desk import at, call, connect
from support.journal import decision, open_journal, outcome
from support.metatrader import (
    BUY,
    COMMISSION,
    IN,
    INOUT,
    OUT,
    REASON_ROLLOVER,
    REASON_VMARGIN,
    SELL,
    Broker,
)

LOGIN = {"login": 5551, "password": "investor-secret", "server": "Example-Demo"}


@pytest.fixture
def broker(monkeypatch):
    monkeypatch.setitem(sys.modules, "MetaTrader5", Broker())
    return sys.modules["MetaTrader5"]


async def test_a_position_synced_while_open_becomes_one_closed_trade(broker, tmp_path, caplog):
    caplog.set_level("DEBUG")
    async with open_journal(tmp_path / "home", broker_zone="Europe/Helsinki") as journal:
        connected = await journal.post("/mt5/connect", **LOGIN)
        assert connected == {"success": True, "message": "Connected to MT5"}
        number = broker.book(BUY, IN, 1, 1.17344, at="2025-07-14 10:00", fee=-4, magic=77)
        broker.book(SELL, OUT, 0.4, 1.17467, number, profit=49.2)
        await journal.post("/mt5/sync")
        assert [trade["pnl"] for trade in await journal.trades()] == [None]

        broker.book(SELL, OUT, 0.6, 1.17467, number, at="2025-07-15 10:00", profit=73.8)
        for synced, skipped in ((1, 0), (0, 1)):
            stats = {"synced": synced, "skipped": skipped, "errors": 0}
            reply = await journal.post("/mt5/sync?agent_id=fx")
            assert reply == {"success": True, "agent_id": "fx", "stats": stats}
        [trade] = await journal.trades()
        assert (trade["pnl"], trade["strategy"], trade["hold_duration"]) == (119, "magic 77", 1440)
        assert trade["timestamp"] == "2025-07-14T07:00:00+00:00"

        report = broker.html(tmp_path / "history.html")
        assert (await import_file(journal.services, report)).skipped == 1
        await journal.post("/state/save", state={"agent_id": "fx", "warm_memory": {}})
        state = (await journal.post("/state/load", agent_id="fx"))["state"]
        assert state["warm_memory"] == {"last_mt5_sync_timestamp": "2025-07-16T12:00:00+00:00"}
    stored = b"".join(path.read_bytes() for path in (tmp_path / "home").iterdir())
    assert b"investor-secret" not in stored + caplog.text.encode()
    assert not broker.connected


async def test_the_tools_connect_and_sync_as_the_routes_do(broker, tmp_path):
    number = broker.book(BUY, IN, 1, 1.2)
    broker.book(SELL, OUT, 1, 1.201, number, profit=100)
    async with connect(tmp_path, at("2025-07-16T12:00"), toolsets="journal") as client:
        await call(client, "mt5_connect", **LOGIN)
        assert (await call(client, "mt5_sync"))["stats"]["synced"] == 1


async def test_a_late_charge_corrects_its_trade_and_an_orphan_is_counted(broker, journal):
    await journal.post("/mt5/connect", **LOGIN)
    number = broker.book(SELL, IN, 1, 1.2)
    broker.book(BUY, OUT, 1, 1.199, number, profit=100)
    broker.book(BUY, OUT, 1, 1.199, 42, profit=7)
    reply = await journal.post("/mt5/sync")
    assert reply["stats"] == {"synced": 1, "skipped": 0, "errors": 1}
    assert "read as UTC" in reply["warnings"][0] and "Position 42" in reply["warnings"][1]
    broker.book(COMMISSION, IN, 0, 0, number, profit=-6)
    await journal.post("/mt5/sync")
    [trade] = await journal.trades()
    assert (trade["pnl"], trade["corrections"][0]["pnl"]) == (94, 100)


@pytest.mark.parametrize("mode", ["Netting", "Hedge"])
@pytest.mark.parametrize(
    ("reason", "words"), [(REASON_VMARGIN, "variation margin"), (REASON_ROLLOVER, "rollover")]
)
async def test_a_position_reopened_every_night_is_one_trade(
    broker, journal, tmp_path, mode, reason, words
):
    broker.mode = mode
    number = broker.book(BUY, IN, 1, 1.2)
    for price in (1.199, 1.198, 1.197, 1.196, 1.195):
        closing = {"reason": reason, "comment": f"[{words} close]"}
        broker.book(SELL, OUT, 1, price, number, profit=-100, **closing)
        broker.book(BUY, IN, 1, price, number, reason=reason, comment=f"[{words} open]")
    await journal.post("/mt5/connect", **LOGIN)
    await journal.post("/mt5/sync")
    assert [trade["pnl"] for trade in await journal.trades()] == [None]
    assert (await journal.limits())["status"] == "active"

    broker.book(SELL, OUT, 1, 1.203, number, profit=800)
    report = await import_file(journal.services, broker.html(tmp_path / "history.html"))
    assert report.counts == {"imported": 1, "skipped": 0, "net_pnl": 300}
    assert (await journal.post("/mt5/sync"))["stats"] == {"synced": 0, "skipped": 1, "errors": 0}
    [trade] = await journal.trades()
    prices = trade["market_context"]["price"], trade["exit_price"]
    assert (trade["lot_size"], prices) == (1, (1.2, 1.203))


async def test_a_charge_after_a_reversal_goes_to_the_side_then_held(broker, journal):
    number = broker.book(BUY, IN, 1, 1.2, commission=-3)
    broker.book(SELL, INOUT, 3, 1.201, number, profit=100, commission=-9)
    broker.book(COMMISSION, IN, 0, 0, number, profit=-20, swap=-1)
    broker.book(BUY, OUT, 2, 1.2, number, profit=200, commission=-6)
    await journal.post("/mt5/connect", **LOGIN)
    await journal.post("/mt5/sync")
    found = [(trade["direction"], trade["pnl"], trade["costs"]) for trade in await journal.trades()]
    assert found == [("long", 94, -6), ("short", 167, -33)]


@pytest.mark.parametrize(("recorded", "mean_r"), [(None, None), (100, None), (96, 2)])
async def test_a_recorded_trade_joins_its_account_and_loses_a_stale_r(
    broker, journal, recorded, mean_r
):
    number = broker.book(BUY, IN, 0.1, 1.2, at="2025-07-14 10:00")
    broker.book(SELL, OUT, 0.1, 1.21, number, profit=100, fee=-4)
    entry = decision(f"MT5-{number}", timestamp="2025-07-14T10:00:00Z")
    await journal.post("/trade/record_decision", **entry)
    if recorded:
        result = outcome(f"MT5-{number}", recorded, pnl_r=2, exit_timestamp="2025-07-14T11:00:00Z")
        await journal.post("/trade/record_outcome", **result)
    await journal.post("/mt5/connect", **LOGIN)
    await journal.post("/mt5/sync")
    found = await journal.performance(account="5551")
    assert (found["trades"], found["net_pnl"], found["mean_r"]) == (1, 96, mean_r)


async def test_a_terminal_that_has_lost_its_broker_says_so(broker, journal):
    await journal.post("/mt5/connect", **LOGIN)
    broker.online = False
    assert "may be missing" in (await journal.post("/mt5/sync"))["warnings"][0]


async def test_only_the_configured_terminal_is_started(broker, tmp_path):
    terminal = tmp_path / "terminal64.exe"
    async with open_journal(tmp_path, mt5_path=terminal) as journal:
        other = str(tmp_path / "other.exe")
        assert "configured terminal" in await journal.refusal("/mt5/connect", **LOGIN, path=other)
        assert broker.started_with is None
        await journal.post("/mt5/connect", **LOGIN, path=str(terminal))
        assert broker.started_with == str(terminal)


async def test_each_failure_says_what_to_do(broker, journal, monkeypatch):
    wrong = LOGIN | {"password": "mistyped"}
    assert "Authorization failed" in await journal.refusal("/mt5/connect", **wrong)
    assert "Not connected" in await journal.refusal("/mt5/sync")
    await journal.post("/mt5/connect", **LOGIN)
    broker.login = 7
    assert "another account" in await journal.refusal("/mt5/sync")
    monkeypatch.setitem(sys.modules, "MetaTrader5", None)
    assert "journal import" in await journal.refusal("/mt5/connect", **LOGIN)


async def test_with_no_login_the_terminals_own_account_is_read(broker, tmp_path):
    broker.book(BUY, IN, 1, 1.17344)
    async with open_journal(tmp_path / "home", broker_zone="UTC") as journal:
        await journal.post("/mt5/connect")
        await journal.post("/mt5/sync")
        assert (len(await journal.trades()), broker.logged_in) == (1, False)
        assert "need a login" in await journal.refusal("/mt5/connect", password="investor-secret")
        broker.login = None
        assert "Log the terminal in" in await journal.refusal("/mt5/connect")
