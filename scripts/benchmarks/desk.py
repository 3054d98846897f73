"""The desk's own speed and size, on StockBench's twenty stocks with their filings.

Usage: TICKERDESK_TEST_DATA=<folder> .venv/bin/python scripts/benchmarks/desk.py [ROW...]
"""

import argparse
import asyncio
import json
import os
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from itertools import takewhile
from operator import eq
from pathlib import Path

import psutil
from _targets import Targets, forget_settings, real_data, unpack_stockbench
from fastmcp import Client
from fastmcp.client.transports import StdioTransport

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tests"))

from support.budgets import add_filings, read_by_a_client
from support.desk import TICKERDESK, call, connect, http_server, variables
from support.models import LoopbackModel, Request
from support.wordy import input_tokens, wordy_answer

APPLE = {"ticker": "AAPL", "date": "2025-04-15"}
EMPTY_SERVER = (
    "import fastmcp; fastmcp.settings.check_for_updates = 'off'; "
    "fastmcp.FastMCP('empty').run(show_banner=False, log_level='WARNING')"
)
IDLE_SECONDS = 5
# The fewest tokens that most providers cache.
SHORTEST_CACHED = 1024


@dataclass(frozen=True)
class Bench:
    targets: Targets
    # A new one for each row, so that none finds another's caches.
    home: Path
    data: Path
    tickers: list[str]


def data_folder(scratch: Path) -> tuple[Path, list[str]]:
    storage, tickers = unpack_stockbench(scratch / "data")
    with tarfile.open(real_data() / "research.tar.xz") as archive:
        archive.extractall(
            scratch, (m for m in archive if m.name.startswith("sec/")), filter="data"
        )
    add_filings(storage.parent, scratch, tickers)
    return storage.parent, tickers


@asynccontextmanager
async def slow_desk(bench: Bench) -> AsyncIterator[Client]:
    """A server of its own, whose model takes a second for each call."""
    with (
        LoopbackModel(wordy_answer, delay=1) as model,
        http_server(bench.home, data_dir=bench.data, **model.settings) as (url, _),
    ):
        async with Client(f"{url}/mcp") as client:
            await client.list_tools()
            yield client


async def debate(client: Client, **options: object) -> float:
    """The seconds that a run with both debates takes."""
    options["research_stage"] = "debate"
    start = time.perf_counter()
    run = await call(client, "analyze_stock", **APPLE, options=options, driver="model", fresh=True)
    assert run["status"] == "done", run["error"]
    return time.perf_counter() - start


async def warm_debate(bench: Bench, order: str, target: float) -> None:
    async with slow_desk(bench) as client:
        _, *warm = [await debate(client, debate_order=order) for _ in range(4)]
    detail = f"median of {', '.join(f'{seconds:.2f}' for seconds in warm)}"
    bench.targets.at_most(
        f"Seconds for a warm run, {order}", statistics.median(warm), target, detail
    )


async def warm(bench: Bench) -> None:
    await warm_debate(bench, "in_turn", 9.3)


async def together(bench: Bench) -> None:
    await warm_debate(bench, "together", 6.3)


async def idle(bench: Bench) -> None:
    async with slow_desk(bench) as client:
        await asyncio.sleep(IDLE_SECONDS)
        first, second = await debate(client), await debate(client)
    what = f"Seconds more for the first run, after {IDLE_SECONDS} idle ones"
    bench.targets.at_most(what, first - second, 1, f"{first:.2f} against {second:.2f}")


async def tokens(bench: Bench) -> None:
    for horizon, target in ((10, 24_000), (252, 32_000)):
        with LoopbackModel(wordy_answer) as model:
            async with connect(bench.home, data_dir=bench.data, **model.settings) as client:
                await debate(client, horizon_days=horizon)
        total = sum(map(input_tokens, model.requests))
        share = repeated_start(model.requests) / total
        detail = f"{len(model.requests)} calls, {share:.0%} in starts that a provider can cache"
        bench.targets.at_most(f"Input tokens at {horizon} sessions", total, target, detail)


def repeated_start(requests: list[Request]) -> int:
    """Tokens with which a request starts as an earlier one does, schema first."""
    texts = [json.dumps(each.schema, separators=(",", ":")) + each.text for each in requests]
    lengths = (
        max(sum(takewhile(bool, map(eq, text, earlier))) for earlier in texts[:index])
        for index, text in enumerate(texts[1:], 1)
    )
    return sum(length // 4 for length in lengths if length // 4 >= SHORTEST_CACHED)


async def characters(bench: Bench) -> None:
    for horizon in (10, 252):
        async with connect(bench.home, data_dir=bench.data) as client:
            read = await read_by_a_client(client, **APPLE, options={"horizon_days": horizon})
        what = f"Characters that a client reads at {horizon} sessions"
        bench.targets.at_most(what, len(read), 55_000)


async def batch(bench: Bench) -> None:
    seconds = {}
    for count in (1, 15):
        (home := bench.home / str(count)).mkdir(parents=True)
        stocks = [APPLE | {"ticker": ticker} for ticker in bench.tickers[:count]]
        (file := home / "stocks.json").write_text(json.dumps(stocks))
        command = [*TICKERDESK, "run", file, "--use-dates-from-json", "--report-dir", home / "out"]
        with LoopbackModel(delay=1) as model:
            given = variables(home=home, data_dir=bench.data, llm_concurrency=64, **model.settings)
            start = time.perf_counter()
            subprocess.run(command, env=os.environ | given, check=True, capture_output=True)
            seconds[count] = time.perf_counter() - start
    detail = f"{seconds[15]:.1f} s against {seconds[1]:.1f} s, from a cold start, with reports"
    bench.targets.at_most("15 tickers over one, times", seconds[15] / seconds[1], 1.25, detail)


async def memory(bench: Bench) -> None:
    megabytes = []
    with (
        LoopbackModel() as model,
        http_server(bench.home, data_dir=bench.data, **model.settings) as (url, server),
    ):
        async with Client(f"{url}/mcp") as client:
            for day in (1, 2, 3, 4, 7, 8, 9, 10, 11, 14):
                for ticker in bench.tickers:
                    arguments = {"ticker": ticker, "date": f"2025-04-{day}", "driver": "model"}
                    run = await call(client, "analyze_stock", **arguments)
                    assert run["status"] == "done", run["error"]
                megabytes.append(psutil.Process(server.pid).memory_info().rss / 1e6)
    half, last = megabytes[4], megabytes[-1]
    bench.targets.at_most("Server memory after 200 runs by a model, MB", last, 320)
    bench.targets.at_most("Its growth over the second hundred, %", 100 * (last / half - 1), 5)


async def spawn(bench: Bench) -> None:
    async def listed(arguments: list[str]) -> float:
        start = time.perf_counter()
        transport = StdioTransport(sys.executable, arguments, dict(os.environ), keep_alive=False)
        async with Client(transport) as client:
            await client.list_tools()
            return time.perf_counter() - start

    ours = [*TICKERDESK[1:], "serve", "--home", str(bench.home), "--data-dir", str(bench.data)]
    pairs = [(await listed(["-c", EMPTY_SERVER]), await listed(ours)) for _ in range(7)]
    empty, desk = (statistics.median(times) for times in zip(*pairs, strict=True))
    detail = f"{desk:.2f} s against {empty:.2f} s, medians of 7"
    bench.targets.at_most("Spawn to tools/list over an empty server", desk / empty, 1.2, detail)


ROWS = {
    row.__name__: row for row in (spawn, warm, together, idle, tokens, characters, batch, memory)
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", help=f"any of {', '.join(ROWS)}; all if none is named")
    names = parser.parse_args().rows or list(ROWS)
    if unknown := set(names) - set(ROWS):
        parser.error(f"no such row: {', '.join(unknown)}")
    forget_settings()
    # The stand-in answers stages only.
    os.environ.update(variables(memory_model_lessons=False))
    targets = Targets()
    with tempfile.TemporaryDirectory() as scratch:
        data, tickers = data_folder(Path(scratch))
        for name in names:
            asyncio.run(ROWS[name](Bench(targets, Path(scratch, name), data, tickers)))
    return targets.exit_code


if __name__ == "__main__":
    sys.exit(main())
