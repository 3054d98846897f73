"""MetaTrader 4's account statement, and its tester's report."""

import re
from dataclasses import replace
from decimal import Decimal

from ...core.formats.tables import Table, TableRow, fold
from ...core.formats.tables.header import Columns, HeaderFinder
from . import trade_table
from .broker_time import BrokerClock
from .cells import SIDES, amounts, check_size, digest, identifiers, place, times
from .positions import ZERO, BrokerPosition, TradeStatement
from .report import Report

_EVENTS: Columns = dict.fromkeys(
    ("time", "type", "order", "size", "price", "profit", "balance"), ()
)
_CLOSES = re.compile(r"(?:swap)?close.*|tp|sl|stopout")
_CENT = Decimal("0.01")


def read_account(
    report: Report, clock: BrokerClock
) -> tuple[TradeStatement, Decimal | None] | None:
    """The trades and the stated total, or None if this is no such statement."""
    columns, required = trade_table.COLUMNS, trade_table.REQUIRED
    closed = report.section("closed transactions", columns, required)
    if closed is None:
        return None
    account = re.match(r"\d+", report.text("Account") or report.text("A/C No"))
    statement = TradeStatement([], "mt5", account and account[0], report.text("Currency") or None)
    total = report.number("Closed P/L")
    closed = trade_table.only_trades(_tickets(closed))
    # Closing one trade by another leaves a row of no size, which may still carry a commission.
    sizes = amounts(closed, "volume")
    hedges = closed.where(size == 0 for size in sizes)
    costs = ("commission", "tax", "swap", "profit")
    if rest := sum((value or ZERO for name in costs for value in amounts(hedges, name)), ZERO):
        statement.warnings.append(f"{rest:+,.2f} is in rows of no size, and so in no trade.")
    tables = [closed.where(size != 0 for size in sizes)]
    if running := report.section("open trades", columns, required[:-1]):
        # Its second price is the market's.
        tables.append(_tickets(running).without("close price"))
    for table in tables:
        found = trade_table.read_trades(table, clock, signed=True)
        statement.positions += [replace(each, symbol=each.symbol.upper()) for each in found]
    return statement, None if total is None else total - rest


def read_test(report: Report, clock: BrokerClock) -> tuple[TradeStatement, Decimal | None] | None:
    """The tester lists events: each order's opening, changes and close."""
    start = next((n for n, row in enumerate(report.rows) if row.cells[0] == "#"), None)
    if start is None:
        return None
    header = HeaderFinder(_EVENTS, list(_EVENTS)).match(report.rows[start])
    if header.missing or "symbol" in map(fold, header.row.cells):
        return None
    table = _tickets(report.table(header.row.cells, header.positions, report.rows[start + 1 :]))
    symbol = report.text("Symbol", bare=True).partition(" (")[0]
    run = digest(symbol, table.texts("time"), table.numbers("size"), table.numbers("price"))
    statement = TradeStatement(_tested(table, symbol, clock), "tester", f"tester-{run[:8]}")
    total = report.number("Total net profit", bare=True)
    ours = sum(p.pnl for p in statement.positions)
    # Each row's profit is rounded, and the total is not their sum.
    if total is not None and abs(total - ours) <= _CENT * len(statement.positions) / 2:
        total = Decimal(ours)
    return statement, total


def _tested(table: Table, symbol: str, clock: BrokerClock) -> list[BrokerPosition]:
    orders: dict[str, BrokerPosition] = {}
    events = zip(
        map(fold, table.texts("type")),
        identifiers(table, "order"),
        times(table, "time", clock),
        *(amounts(table, name) for name in ("size", "price", "profit")),
        strict=True,
    )
    for index, (kind, order, time, size, price, profit) in enumerate(events):
        if kind not in SIDES and not _CLOSES.fullmatch(kind):
            continue
        if time is None or size is None or price is None:
            raise table.error(index, "the time, size or price is missing. Save the report again.")
        if kind in SIDES:
            check_size(table, index, symbol, size, price)
            where = place(table, index)
            orders[order] = BrokerPosition(order, where, symbol, SIDES[kind], time, size, price)
        elif trade := orders.get(order):
            # After a partial close, the rest goes on as a new order.
            trade.volume, trade.closed, trade.exit_price = size or trade.volume, time, price
            trade.pnl += profit or ZERO
        else:
            raise table.error(index, "this closes an order that never opened. Save it again.")
    return list(orders.values())


def _tickets(table: Table) -> Table:
    """Without totals, and the rows of comments that a detailed statement adds."""

    def is_numbered(row: TableRow) -> bool:
        return row.cells[0][:1].isdigit() and sum(map(bool, row.cells)) > 3

    return table.where(map(is_numbered, table.rows))
