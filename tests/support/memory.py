"""A market whose prices a test chooses, and short ways to fill a memory."""

import datetime as dt
import sqlite3
from contextlib import asynccontextmanager, closing

from fastmcp import Client

from tickerdesk.market.calendars import load_calendar
from tickerdesk.market.market import Market
from tickerdesk.market.records import Bar, PriceHistory
from tickerdesk.server.app import build_server

from .desk import Clock, call, open_services
from .paper_market import PaperMarket


def sessions(first="2024-01-02", last="2024-12-31"):
    return load_calendar("XNYS").between(*map(dt.date.fromisoformat, (first, last)))


def growing(daily, **extra):
    """Through 2024, from 100, by the same fraction in each session."""
    closes = ((day, 100 * (1 + daily) ** n) for n, day in enumerate(sessions()))
    return PriceHistory("test", [Bar(day, c, c, c, c, 1000) for day, c in closes], **extra)


@asynccontextmanager
async def memory_server(home, tickers, clock=None, **settings):
    """Yields a client, with the server's services as its `services`."""
    clock = clock or Clock("2025-01-15T12:00")
    async with open_services(home, clock, **{"toolsets": ["memory"]} | settings) as services:
        services.provide(Market, Market(services, PaperMarket(tickers)))
        async with Client(build_server(services)) as client:
            client.services = services
            yield client


async def result(client, tool, /, **arguments):
    return (await call(client, f"memory_{tool}", **arguments))["result"]


async def store(client, date, signal="Buy", agent="trader", ticker="UP", **more):
    arguments = {"agent": agent, "ticker": ticker, "date": str(date), "signal": signal}
    return await result(client, "store_decision", **arguments, **more)


def query(path, sql):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(sql).fetchall()
