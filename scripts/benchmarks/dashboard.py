"""The dashboard's pages with 10,000 runs and their calls stored. Takes 600 MB of temporary disk.

The runs are copies of the demo's, under other tickers. A page is timed when it is asked for again,
and after a change of the watchlist, which makes it compute every panel afresh: until it is first
drawn, and until no panel is loading.
"""

import asyncio
import sqlite3
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import median

import httpx
from _targets import Targets, forget_settings

from tickerdesk.core.services import Services
from tickerdesk.core.settings import Settings
from tickerdesk.memory.files import path_of
from tickerdesk.portfolio.watchlist import edit_watchlist
from tickerdesk.server.app import build_server
from tickerdesk.server.http import build_http_app
from tickerdesk.server.web.demo import make_history

RUNS, ROUNDS, LIMIT_MS = 10_000, 5, 300
PATHS = ("/", "/runs", "/runs?page=150", "/tickers/ANVIL.DEMO", "/portfolio", "/record", "/screen")


def copy_rows(path: Path, table: str, where: str, copies: int, changed: dict[str, str]) -> int:
    """`changed` gives SQL for some columns, in which `n` numbers the copy. Returns the total."""
    with closing(sqlite3.connect(path)) as database, database:
        names = [row[1] for row in database.execute(f"PRAGMA table_info({table})")]
        database.execute(
            "WITH RECURSIVE copies(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < ?) "
            f"INSERT INTO {table} SELECT {', '.join(changed.get(name, name) for name in names)} "
            f"FROM {table}, copies WHERE {where}",
            (copies,),
        )
        return database.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


def multiply(settings: Settings) -> str:
    """Returns the id of one run. Only scored calls are copied: no prices exist for the copies."""
    with closing(sqlite3.connect(settings.home / "runs.db")) as database:
        count, run_id = database.execute("SELECT count(*), max(id) FROM runs").fetchone()
    copies, ticker = RUNS // count, {"ticker": "'C' || n || ticker"}
    runs = copy_rows(settings.home / "runs.db", "runs", "1", copies, ticker | {"id": "id || n"})
    scored = "known_at IS NOT NULL AND end_date < date('now', '-7 days')"
    calls = copy_rows(path_of(settings, None), "decisions", scored, copies, ticker | {"id": "NULL"})
    print(f"{runs:,} runs and {calls:,} calls are stored.")
    return run_id


async def milliseconds(client: httpx.AsyncClient, path: str) -> tuple[float, float]:
    """Until the first drawing, and until no panel is loading."""
    start = time.perf_counter()
    html = (await client.get(path)).raise_for_status().text
    first = time.perf_counter()
    while "Still loading" in html:
        html = (await client.get(path)).raise_for_status().text
    assert "A bug in Tickerdesk" not in html
    return (first - start) * 1000, (time.perf_counter() - start) * 1000


async def measure(home: Path) -> int:
    settings, targets = Settings(home=home, demo=True), Targets()
    async with Services(settings) as services:
        await make_history(settings, services.now())
        run_id = multiply(settings)
        transport = httpx.ASGITransport(build_http_app(build_server(services), services))
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:
            for path in (*PATHS, f"/runs/{run_id}", "/journal", "/wiki"):
                await milliseconds(client, path)
                await edit_watchlist(services, None, ["INDEX.DEMO"], "add")
                await edit_watchlist(services, None, ["INDEX.DEMO"], "remove")
                first, whole = await milliseconds(client, path)
                warm = median([(await milliseconds(client, path))[1] for _ in range(ROUNDS)])
                detail = f"afresh, {first:,.0f} to the first drawing and {whole:,.0f} in all"
                targets.at_most(f"{path}, ms", warm, LIMIT_MS, detail)
    return targets.exit_code


if __name__ == "__main__":
    forget_settings()
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(asyncio.run(measure(Path(scratch))))
