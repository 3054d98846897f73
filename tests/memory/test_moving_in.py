"""TradingAgents' log, its database and its client."""

import datetime as dt
import json
import sqlite3
from contextlib import closing

import pytest

from tickerdesk.cli.main import run
from tickerdesk.core.settings import Settings
from tickerdesk.memory.importing import read_calls
from tickerdesk.memory.legacy import BACKUP_SUFFIX

from support.desk import Clock, call, refusal
from support.field import FIELD, OLD_INSERT, TRADE, old_memory, tradememory_db
from support.memory import growing, memory_server, result, store
from support.user import stand_in_user

LOG = FIELD / "tradingagents_memory_log.md"


@pytest.fixture
def memory(capsys, monkeypatch):
    """A command's JSON or, if it should fail, its error."""
    monkeypatch.setenv("TRADINGAGENTS_DEMO", "true")

    def memory(*arguments, fails=False):
        assert bool(run(["memory", *map(str, arguments), "--json"])) == fails
        printed = capsys.readouterr()
        memory.notes = printed.err
        return printed.err if fails else json.loads(printed.out)

    return memory


def counts(imported):
    return imported["imported"], imported["scored"], imported["skipped"]


def test_the_markdown_log(memory, tmp_path):
    assert counts(memory("import", LOG)) == (2, 1, 0)
    windows = tmp_path / "log.md"
    windows.write_bytes(LOG.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    assert counts(memory("import", windows)) == (0, 0, 2)
    scored, pending = memory("export")
    names = ("agent", "signal", "forward_return", "benchmark_return", "horizon_days", "lesson")
    assert [scored[name] for name in names] == [
        "portfolio_manager", "Overweight", 0.051, 0.017, 5,
        "The rebound came sooner than the thesis expected.",
    ]  # fmt: skip
    assert scored["thesis"].endswith("under the April low.") and scored["backdated"]
    assert (pending["signal"], pending["forward_return"]) == ("Hold", None)


def test_newer_tags_and_what_cannot_be_taken(memory, tmp_path):
    entries = [
        "[2025-04-15 | btc-usd | Sell | -1.2% | n/a | 7d | resolved:2025-04-22]\n\nDECISION:\nAs "
        "before:\n[2025-04-01 | BTC-USD | Sell | pending]\nagain.",
        "[2025-04-15 | BTC-USD | Buy | pending]\n\nDECISION:\nRun twice.",
        "[2025-04-16 | BTC-USD]\n\nDECISION:\nCut.",
    ]
    (tmp_path / "log.md").write_text("\n\n<!-- ENTRY_END -->\n\n".join(entries))
    imported = memory("import", tmp_path / "log.md")
    assert counts(imported) == (1, 1, 1)
    assert "incomplete" in imported["warnings"][0] and "another rating" in imported["warnings"][1]
    [only] = memory("export")
    assert (only["horizon_days"], only["thesis"][-6:]) == (7, "again.")


def test_the_old_database_is_copied_and_left_as_it_was(memory, tmp_path):
    (tmp_path / "old").mkdir()
    path = old_memory(tmp_path / "old" / "memory.db")
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA journal_mode = WAL")
    before = path.read_bytes()
    assert counts(memory("import", path)) == (2, 1, 0)
    assert counts(memory("import", path)) == (0, 0, 2)
    assert memory("stats", "--db-path", path)["per_agent"][0]["n"] == 1
    memory("track-record", "--db-path", path)
    assert len(memory("export", "--db-path", path)) == 2
    assert path.read_bytes() == before and list(path.parent.iterdir()) == [path]


def test_a_conversion_is_announced_and_the_old_writer_then_fails_loudly(memory, tmp_path):
    path = old_memory(tmp_path / "memory.db")
    memory("resolve", "--db-path", path)
    assert "Converting" in memory.notes and path.with_name(path.name + BACKUP_SUFFIX).exists()
    with closing(sqlite3.connect(path)) as db, pytest.raises(sqlite3.OperationalError) as failure:
        db.execute(OLD_INSERT, ("UP", "2024-03-05"))
    assert "Tickerdesk converted this memory" in str(failure.value)


async def test_a_server_follows_the_old_file_until_it_is_asked_to_write(tmp_path):
    path = old_memory(tmp_path / "old.db")
    async with memory_server(tmp_path, {"UP": growing(0.01)}, memory_db_path=path) as client:
        await call(client, "memory_track_record")
        with closing(sqlite3.connect(path)) as db, db:
            assert db.execute(OLD_INSERT, ("UP", "2024-03-05")).rowcount == 1
        await call(client, "memory_track_record")
        assert len(await result(client, "get_decisions", agent="trader", ticker="UP")) == 3
        assert not list(tmp_path.glob(f"*{BACKUP_SUFFIX}"))
        asked = {"agent": "trader", "ticker": "UP", "signal": "Buy", "date": "2024-03-06"}
        stored = await client.call_tool("memory_store_decision", asked)
        assert stored.structured_content["result"] is True
        assert BACKUP_SUFFIX in stored.content[1].text
        assert BACKUP_SUFFIX in stored.structured_content["notices"][0]
        assert await call(client, "memory_resolve_pending") == {"result": [2, 3, 4]}


def test_a_foreign_file_is_named_for_what_it_is(memory, tmp_path):
    trades = tradememory_db(tmp_path / "tradememory.db", TRADE)
    before = trades.read_bytes()
    assert "journal import" in memory("import", trades, fails=True)
    assert "TradeMemory database" in memory("stats", "--db-path", trades, fails=True)
    assert "memory log" in memory("stats", "--db-path", LOG, fails=True)
    assert "a text file" in memory("stats", "--db-path", FIELD / "ctrader.csv", fails=True)
    assert "not a memory" in memory("import", FIELD / "ctrader.csv", fails=True)
    assert trades.read_bytes() == before


async def test_the_old_client_may_send_a_brokers_symbol_and_asias_date(tmp_path):
    async with memory_server(tmp_path, {"UP": growing(0.01)}, Clock("2024-03-05T23:00")) as client:
        assert await result(client, "resolve_pending", ticker="XAUUSD+") == []
        assert await store(client, "2024-03-04", ticker="XAUUSD+")
        assert not await store(client, "2024-03-04", ticker="xauusd")
        assert await store(client, "2024-03-06")
        asked = {"agent": "trader", "ticker": "UP", "signal": "Buy", "date": "2024-03-07"}
        assert "in the future" in await refusal(client, "memory_store_decision", **asked)


def test_the_doctor_notices_the_old_folders(tmp_path, monkeypatch, capsys):
    stand_in_user(tmp_path, monkeypatch)
    monkeypatch.setenv("TRADINGAGENTS_DEMO", "true")
    for name in (".tradingagents/memory/trading_memory.md", "data/tradememory.db"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).touch()
    run(["doctor", "--json"])
    found = json.loads(capsys.readouterr().out)["checks"][-1]
    assert (
        found["ok"] and "memory import" in found["detail"] and "journal import" in found["detail"]
    )


def test_a_log_that_is_not_unicode_says_so(tmp_path):
    log, warnings = tmp_path / "trading_memory.md", []
    log.write_text("[2025-03-03 | SAP | Buy | pending]\n\nDECISION:\nGünstig bewertet.\n", "cp1252")
    [row] = read_calls(log, Settings(), dt.datetime.now(dt.UTC), warnings)
    assert row["thesis"] == "Günstig bewertet." and "was read as cp1252" in warnings[0]
