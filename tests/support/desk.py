"""The desk behind a real MCP client, in this process or in its own."""

import datetime as dt
import os
import socket
import subprocess
import sys
import time
from contextlib import asynccontextmanager, contextmanager

from fastmcp import Client

from tickerdesk.core.asof import utc_now
from tickerdesk.core.services import Services
from tickerdesk.core.settings import Settings
from tickerdesk.server.app import build_server

TICKERDESK = [sys.executable, "-m", "tickerdesk.cli"]


class Clock:
    """Stopped at an instant in UTC, until a test moves it."""

    def __init__(self, stamp):
        self.set(stamp)

    def set(self, stamp):
        self.instant = dt.datetime.fromisoformat(stamp).replace(tzinfo=dt.UTC)

    def advance(self, **span):
        self.instant += dt.timedelta(**span)

    def __call__(self):
        return self.instant


# For a clock that never moves: `now=at("2025-04-15T21:00")`.
at = Clock


def open_services(home, now=utc_now, **settings):
    return Services(Settings(home=home, **settings), now)


@asynccontextmanager
async def connect(home, now=utc_now, **settings):
    async with (
        open_services(home, now, **settings) as services,
        Client(build_server(services)) as client,
    ):
        yield client


async def call(client, tool, /, **arguments):
    """A tool that waits for its work is given its longest wait, so a slow machine fails no test."""
    if tool in ("analyze_stock", "backtest_start", "mt5_import"):
        arguments.setdefault("wait_seconds", 300)
    return (await client.call_tool(tool, arguments)).structured_content


async def refusal(client, tool, /, **arguments):
    result = await client.call_tool(tool, arguments, raise_on_error=False)
    assert result.is_error, f"{tool} accepted {arguments}"
    assert "A bug in Tickerdesk" not in result.content[0].text
    return result.content[0].text


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def variables(**settings):
    return {f"TRADINGAGENTS_{name.upper()}": str(value) for name, value in settings.items()}


@contextmanager
def http_server(home, env=None, **settings):
    """Yields the server's address, and its process."""
    port = free_port()
    environment = os.environ | variables(home=home, **settings) | (env or {})
    command = [*TICKERDESK, "serve", "--transport", "streamable-http", "--port", str(port)]
    with subprocess.Popen(command, env=environment) as process:
        try:
            wait_for_port(port, process)
            yield f"http://127.0.0.1:{port}", process
        finally:
            process.kill()


def wait_for_port(port, process, seconds=120):
    deadline = time.monotonic() + seconds
    while process.poll() is None and time.monotonic() < deadline:
        try:
            socket.create_connection(("127.0.0.1", port)).close()
            return
        except OSError:
            time.sleep(0.05)
    raise AssertionError("the server did not start")
