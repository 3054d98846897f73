"""`tickerdesk portfolio`."""

import re
import sys
from decimal import Decimal
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from ...core.errors import BadInput, clip
from ...core.formats.tables import csv_text
from ...core.services import Services
from ...portfolio import rebalance as rebalancing
from ...portfolio.allocation import StyleName
from ...portfolio.holdings import Holding, HoldingsStatement, set_holdings
from ...portfolio.importing import ImportOptions, import_file
from ...portfolio.ledger_table import LedgerRow, describe_rows, ledger_rows
from ...portfolio.overview import read_depot
from ...portfolio.rebalance_report import rebalance_text
from ...portfolio.risk import USUAL_SHOCK_PCT, Trade, read_risk
from ...portfolio.risk_model import USUAL_SESSIONS
from ...portfolio.risk_text import risk_text
from ...portfolio.store import DepotStore
from ..flags import HOME, MARKET, HomeFlags, Json, MarketFlags, Switch
from ..output import note, show

command = App(help="Paper depots: holdings, risk, the ledger and rebalancing.")
DepotId = Annotated[str | None, Parameter(help="Default: the depot `default`, or the only one.")]
Date = Annotated[str | None, Parameter(help="YYYY-MM-DD; today by default.")]
Cash = Annotated[float | None, Parameter(help="The cash balance.")]
Currency = Annotated[
    str | None, Parameter(help="Of a new depot; by default the account's or its holdings'.")
]
_CHANGE = re.compile(r"(.+)=([-+]?\d*\.?\d+)")
_HOLDING = re.compile(r"(.+)=(\d*\.?\d+)(?:@(\d*\.?\d+)?(?:/(\d*\.?\d+))?)?")


@command.default
@command.command(name="show")
async def show_depot(
    *,
    depot_id: DepotId = None,
    date: Date = None,
    as_json: Json = False,
    flags: MarketFlags = MARKET,
) -> None:
    """Holdings, cash, concentration and correlation."""
    async with Services(flags.settings()) as services:
        overview = await read_depot(services, depot_id, date)
    show(overview.text, overview.data, as_json)


@command.command(name="list")
async def list_depots(*, as_json: Json = False, flags: HomeFlags = HOME) -> None:
    """The names of all depots."""
    async with Services(flags.settings()) as services:
        names = await services.get(DepotStore).names()
    text = "\n".join(names) or "No depots yet. Open one with `tickerdesk portfolio set`."
    show(text, {"depots": names}, as_json)


@command.command(name="set")
async def set_depot(
    *holdings: str,
    cash: Cash = None,
    currency: Currency = None,
    replace: Switch = False,
    depot_id: DepotId = None,
    date: Date = None,
    as_json: Json = False,
    flags: MarketFlags = MARKET,
) -> None:
    """Store holdings and cash, opening the depot if it is new.

    Args:
        holdings: TICKER=SHARES or TICKER=SHARES@COST, such as AAPL=10@185.50. 0 removes one.
            For a foreign listing, add the cost in its own currency: AAPL=10@171.20/185.50.
        replace: Remove the holdings that are not listed.
    """
    statement = HoldingsStatement([*map(_holding, holdings)], cash, currency, complete=replace)
    async with Services(flags.settings()) as services:
        overview = await set_holdings(services, depot_id, statement, date)
    show(overview.text, overview.data, as_json)


@command.command(name="import")
async def import_depot(
    file: Path,
    *,
    skip: Annotated[tuple[str, ...], Parameter(negative="")] = (),
    symbol: Annotated[tuple[str, ...], Parameter(negative="")] = (),
    dry_run: Switch = False,
    cash: Cash = None,
    currency: Currency = None,
    depot_id: DepotId = None,
    date: Date = None,
    as_json: Json = False,
    flags: MarketFlags = MARKET,
) -> None:
    """Replace the holdings with a broker's positions, or the sum of its history of trades.

    Args:
        file: CSV or a workbook, as the broker exports it.
        skip: A symbol, ISIN or action to leave out, or a row as line:17. May be repeated.
        symbol: The ticker of a symbol or ISIN, as in IE00B4L5Y983=IWDA.AS. May be repeated.
        dry_run: Show how the file is read and what would change, and store nothing.
    """
    options = ImportOptions(depot_id, date, cash, currency, skip, dict(map(_symbol, symbol)))
    async with Services(flags.settings()) as services:
        preview = await import_file(services, file, options, dry_run=dry_run)
    show(preview.text, preview.data, as_json)


@command.command
async def risk(
    *changes: str,
    sessions: int = USUAL_SESSIONS,
    shock_pct: float = USUAL_SHOCK_PCT,
    replay: tuple[str, str] | None = None,
    depot_id: DepotId = None,
    date: Date = None,
    as_json: Json = False,
    flags: MarketFlags = MARKET,
) -> None:
    """What the holdings could lose, and what a trade would change.

    Args:
        changes: Shares to add or remove, such as AAPL=+10 or MSFT=-5. Nothing is stored.
        sessions: How many daily returns to measure.
        shock_pct: A move of the market, in percent.
        replay: The first and the last day of a past window, such as 2025-02-19 2025-04-08.
    """
    async with Services(flags.settings()) as services:
        found = await read_risk(
            services,
            depot_id,
            date,
            sessions=sessions,
            shock_pct=shock_pct,
            replay_window=replay,
            changes=[_change(text) for text in changes],
        )
    show(risk_text(found), found.data, as_json)


@command.command
async def rebalance(
    *ratings: str,
    style: StyleName,
    execute: Switch = False,
    depot_id: DepotId = None,
    date: Date = None,
    memory_id: str | None = None,
    as_json: Json = False,
    flags: MarketFlags = MARKET,
) -> None:
    """Size paper trades from ratings.

    Args:
        ratings: TICKER=RATING, such as AAPL=Buy. By default, the desk's open decisions.
        style: Aggressive sells all that is rated Hold or lower.
        execute: Book the trades. Without it, this is a preview.
        memory_id: The decision history to read.
    """
    given = dict(_rating(text) for text in ratings)
    if len(given) < len(ratings):
        raise BadInput("A ticker is rated twice. Give each one rating.")
    async with Services(flags.settings(memory_id=memory_id)) as services:
        report = await rebalancing.rebalance(
            services, depot_id, style, given or None, date=date, execute=execute
        )
    show(rebalance_text(report), report, as_json)
    if report["details"]["trades_proposed"]:
        note("Add --execute to book these trades.")


@command.command
async def ledger(
    *,
    csv: Switch = False,
    depot_id: DepotId = None,
    date: Date = None,
    as_json: Json = False,
    flags: MarketFlags = MARKET,
) -> None:
    """Every entry: statements, trades, splits and dividends.

    Args:
        csv: Print CSV, with the exact amounts.
    """
    async with Services(flags.settings()) as services:
        overview = await read_depot(services, depot_id, date)
    rows = ledger_rows(overview.ledger.entries)
    if csv and not as_json:
        sys.stdout.write(csv_text(LedgerRow._fields, rows).replace("\r\n", "\n"))
    else:
        text, entries = describe_rows(rows)
        show(text, {"depot_id": overview.depot_id, "entries": entries}, as_json)
    for warning in overview.warnings:
        note(warning)


@command.command
async def rename(old: str, new: str, *, as_json: Json = False, flags: HomeFlags = HOME) -> None:
    """Rename a depot. The one named `default` is used when none is asked for."""
    async with Services(flags.settings()) as services:
        await services.get(DepotStore).rename(old, new)
    show(f"Depot {old} is now {new}.", {"depot_id": new}, as_json)


def _holding(text: str) -> Holding:
    if not (parts := _HOLDING.fullmatch(text)):
        raise BadInput(f"{clip(text)!r} is not a holding. Write AAPL=10, or AAPL=10@185.50.")
    each, local_each = (Decimal(cost) if cost else None for cost in parts.group(3, 4))
    return Holding.at(parts[1], Decimal(parts[2]), each, local_each)


def _symbol(text: str) -> tuple[str, str]:
    theirs, _, ticker = text.partition("=")
    if not theirs or not ticker:
        raise BadInput(f"{clip(text)!r} names no ticker. Write it as IE00B4L5Y983=IWDA.AS.")
    return theirs, ticker


def _change(text: str) -> Trade:
    if not (parts := _CHANGE.fullmatch(text)):
        raise BadInput(
            f"{clip(text)!r} is not a change. Write AAPL=+10 to add, AAPL=-10 to remove."
        )
    return Trade(parts[1], float(parts[2]))


def _rating(text: str) -> tuple[str, str]:
    ticker, _, rating = text.rpartition("=")
    if not ticker:
        raise BadInput(f"{clip(text)!r} has no rating. Write it as AAPL=Buy.")
    return ticker, rating
