"""The trade journal beside tradememory-protocol 0.5.6, each holding the same 100,000 trades.

A write is also held against a call to a FastMCP server whose one tool does nothing.

The rival is installed into `build/rival`, unless `--rival` names a Python that has it.

Both run as real servers, over stdio for MCP and loopback for REST, and calls alternate between
them so that both meet the same load. The rival's update check and timestamp service are off.
"""

import argparse
import asyncio
import datetime as dt
import os
import random
import socket
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import httpx
from _targets import Targets
from fastmcp import Client
from fastmcp.client.transports import StdioTransport

from tickerdesk.core.formats.tables import csv_text

OURS = [sys.executable, "-m", "tickerdesk.cli"]
OUR_JOURNAL = [*OURS, "serve", "--toolsets", "journal"]
IDLE_SERVER = """
import fastmcp
server = fastmcp.FastMCP("idle")
@server.tool
async def nothing() -> None: ...
server.run()
"""
COLUMNS = (
    "id", "timestamp", "symbol", "direction", "lot_size", "strategy", "exit_timestamp",
    "exit_price", "pnl", "pnl_r", "entry_price",
)  # fmt: skip
Call = Callable[[int], Awaitable[Any]]


def history(size: int) -> Iterator[tuple[Any, ...]]:
    rng, start = random.Random(1), dt.datetime(2021, 1, 4, tzinfo=dt.UTC)
    for n in range(size):
        entered, pnl = start + dt.timedelta(minutes=20 * n), round(rng.gauss(1, 40), 2)
        symbol = rng.choice(("EURUSD", "GBPUSD", "USDJPY", "XAUUSD"))
        direction, strategy = rng.choice(("long", "short")), f"Strategy{rng.randrange(5)}"
        closed = (entered + dt.timedelta(minutes=15)).isoformat()
        head = (f"H-{n}", entered.isoformat(), symbol, direction, 0.1, strategy)
        yield (*head, closed, 1.101, pnl, round(pnl / 40, 2), 1.1)


def fill(folder: Path, rival: str, size: int, env: dict[str, str]) -> None:
    """Writing to the rival one by one would take hours, so it gets its two rows a trade by SQL."""
    (folder / "trades.csv").write_text(csv_text(COLUMNS, history(size)), newline="")
    started = time.perf_counter()
    subprocess.run([*OURS, "journal", "import", folder / "trades.csv"], env=env, check=True)
    print(f"The import took {time.perf_counter() - started:.1f} s.")
    create = "import sys; from tradememory.db import Database; Database(sys.argv[1])"
    subprocess.run([rival, "-c", create, env["TRADEMEMORY_DB"]], env=env, check=True)
    with closing(sqlite3.connect(env["TRADEMEMORY_DB"])) as db, db:
        db.executemany(
            f"INSERT INTO trade_records ({', '.join(COLUMNS[:-1])}, market_context, confidence, "
            f"reasoning, trade_references, tags) VALUES ({'?, ' * 10}"
            "json_object('price', ?), 0.5, '', '[]', '[]')",
            history(size),
        )
        db.execute(
            """INSERT INTO episodic_memory (id, timestamp, context_json, strategy, direction,
                entry_price, lot_size, exit_price, pnl, pnl_r, tags, created_at)
            SELECT id, timestamp, json_object('symbol', symbol, 'price', 1.1, 'description', ''),
                strategy, direction, 1.1, lot_size, exit_price, pnl, pnl_r, '[]', timestamp
            FROM trade_records"""
        )


def decision(trade_id: str) -> dict[str, Any]:
    return {
        "trade_id": trade_id,
        "symbol": "EURUSD",
        "direction": "long",
        "lot_size": 0.1,
        "strategy": "Strategy0",
        "confidence": 0.6,
        "reasoning": "Second test of the low.",
        "market_context": {"price": 1.1},
    }


def outcome(trade_id: str) -> dict[str, Any]:
    return {"trade_id": trade_id, "exit_price": 1.101, "pnl": 10, "exit_reasoning": "Target."}


async def timed(call: Call, n: int) -> float:
    started = time.perf_counter()
    await call(n)
    return (time.perf_counter() - started) * 1000


def compare(targets: Targets, name: str, pairs: list[tuple[float, float]], least: float) -> None:
    ours, theirs = map(statistics.median, zip(*pairs, strict=True))
    detail = (
        f"{ours:.1f} ms against {theirs:.1f} ms, median of {len(pairs)}; first call "
        f"{pairs[0][0]:.1f} against {pairs[0][1]:.1f}"
    )
    targets.at_least(f"{name}, times as fast", theirs / ours, least, detail)


def stdio_client(command: list[str], env: dict[str, str]) -> Client:
    log = Path(env["HOME"], "servers.log")
    return Client(StdioTransport(command[0], command[1:], env, keep_alive=False, log_file=log))


def closed_trades(ours: Client, series: str) -> Call:
    def write(n: int) -> Awaitable[Any]:
        trade_id = f"{series}-{n}"
        return ours.call_tool("trade_record_closed", decision(trade_id) | outcome(trade_id))

    return write


async def against_nothing(targets: Targets, env: dict[str, str]) -> None:
    async with (
        stdio_client(OUR_JOURNAL, env) as ours,
        stdio_client([sys.executable, "-c", IDLE_SERVER], env) as idle,
    ):
        write, nothing = closed_trades(ours, "N"), lambda _: idle.call_tool("nothing", {})
        pairs = [(await timed(write, n), await timed(nothing, n)) for n in range(200)]
    writing, idling = map(statistics.median, zip(*pairs, strict=True))
    what = "MCP write of a closed trade, ms over a call that does nothing"
    detail = f"{writing:.1f} ms against {idling:.1f} ms, medians of {len(pairs)}"
    targets.at_most(what, writing - idling, 3, detail)


async def over_mcp(targets: Targets, rival: str, size: int, env: dict[str, str]) -> None:
    serve = "from tradememory.mcp_server import main; main()"
    async with (
        stdio_client(OUR_JOURNAL, env) as ours,
        stdio_client([rival, "-c", serve], env) as theirs,
    ):
        our_write = closed_trades(ours, "M")

        async def their_write(n: int) -> None:
            trade = {"symbol": "EURUSD", "direction": "long", "strategy_name": "Strategy0"}
            prices = {"entry_price": 1.1, "exit_price": 1.101, "pnl": 10, "market_context": "Calm."}
            await theirs.call_tool("remember_trade", trade | prices)

        async def our_performance(n: int) -> None:
            reply = await ours.call_tool("risk_get_performance", {})
            assert reply.data["performance"]["trades"] == size + n + 1

        async def their_performance(n: int) -> None:
            await theirs.call_tool("get_strategy_performance", {})

        writes, questions = [], []
        for n in range(15):
            # A trade closes before every question, so neither can repeat an answer.
            writes.append((await timed(our_write, n), await timed(their_write, n)))
            questions.append((await timed(our_performance, n), await timed(their_performance, n)))
    compare(targets, "MCP write of a closed trade", writes, 1)
    compare(targets, "Performance over all trades", questions, 3)


@contextmanager
def listening(command: list[str], env: dict[str, str]) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen([*command, "--port", str(port)], env=env) as server:
        try:
            while server.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


async def over_rest(targets: Targets, rival: str, env: dict[str, str]) -> None:
    uvicorn = [rival, "-m", "uvicorn", "tradememory.server:app", "--log-level", "warning"]
    with (
        listening([*OURS, "serve", "--transport", "streamable-http"], env) as ours,
        listening([*uvicorn, "--host", "127.0.0.1"], env) as theirs,
    ):
        async with httpx.AsyncClient(timeout=120, trust_env=False) as http:

            def write(url: str) -> Call:
                async def both(n: int) -> None:
                    for step, body in (("decision", decision), ("outcome", outcome)):
                        reply = await http.post(f"{url}/trade/record_{step}", json=body(f"R-{n}"))
                        reply.raise_for_status()

                return both

            pairs = [
                (await timed(write(ours), n), await timed(write(theirs), n)) for n in range(100)
            ]
    compare(targets, "REST write of a decision and its outcome", pairs, 1)


def install_rival() -> str:
    folder = Path(__file__).resolve().parents[2] / "build" / "rival"
    python = str(folder / "bin" / "python")
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run(
        [python, "-m", "pip", "install", "-q", "tradememory-protocol==0.5.6"], check=True
    )
    return python


async def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rival", help="a Python that has tradememory-protocol")
    parser.add_argument("--trades", type=int, default=100_000)
    options, targets = parser.parse_args(), Targets()
    options.rival = options.rival or install_rival()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        env = {
            "PATH": os.environ["PATH"],
            "HOME": name,
            "TRADINGAGENTS_HOME": name,
            "TRADEMEMORY_DB": str(folder / "rival.db"),
            "TRADEMEMORY_TSA": "off",
            "FASTMCP_CHECK_FOR_UPDATES": "off",
            "FASTMCP_SHOW_SERVER_BANNER": "false",
        }
        fill(folder, options.rival, options.trades, env)
        await over_mcp(targets, options.rival, options.trades, env)
        await against_nothing(targets, env)
        await over_rest(targets, options.rival, env)
    print(f"{os.cpu_count()} cores, load average {os.getloadavg()[0]:.1f}.")
    return targets.exit_code


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
