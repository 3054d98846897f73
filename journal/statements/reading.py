"""A file of trades, read whole and checked against its own total."""

import re
from collections import defaultdict
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

from ...core.errors import BadInput
from ...core.formats.decoding import decodings
from ...core.formats.tables import Table, TableRow, Upload, fold, read_rows, read_table
from ...core.formats.tables.files import content_of
from ...core.formats.tables.header import HeaderFinder
from ...core.formats.tables.markup import is_html
from ...core.settings.files import FileSettings
from ...core.storage.foreign import is_database
from . import ctrader, deal_table, mt4, trade_table, tradememory
from .broker_time import BrokerClock
from .cells import digest
from .languages import in_english
from .matching import assign_positions, doubts
from .positions import ZERO, BrokerPosition, Deal, TradeStatement, by_position, positions_of
from .report import Report

_HALF_CENT = Decimal("0.005")


def read_statement(path: Path, clock: BrokerClock, settings: FileSettings) -> TradeStatement:
    """The content says which program wrote it. It blocks, so call it off the event loop."""
    if is_database(path):
        statement = tradememory.read_database(path, clock)
    else:
        data = content_of(path, settings.max_file_mb)
        # None for a workbook.
        decoding = next(iter(decodings(data, settings.file_encoding)), None)
        upload = Upload(path.name, data)
        if statement := _from_program(upload, clock, settings):
            statement.warnings += decoding.warnings(path.name) if decoding else []
        else:
            is_page = bool(decoding and is_html(decoding.text))
            statement = _from_table(upload, clock, settings, is_page)
    statement.warnings += clock.warnings
    return statement


def _from_program(
    upload: Upload, clock: BrokerClock, settings: FileSettings
) -> TradeStatement | None:
    rows = read_rows(upload, settings)
    if tradememory.is_its_table(rows):
        return tradememory.read_its_table(upload, clock, settings)
    report = Report(upload.name, in_english(rows), settings)
    if ctrader.is_ctrader(rows):
        found = ctrader.read_history(upload, clock, settings)
    else:
        found = mt4.read_account(report, clock) or mt4.read_test(report, clock)
    if found:
        statement, total = found
        _reconcile(upload.name, statement, deal_table.Deals(), total)
        return statement
    deals = report.section("deals", deal_table.COLUMNS, deal_table.REQUIRED)
    listing = report.section("positions", trade_table.COLUMNS, trade_table.REQUIRED)
    return _from_report(report, deals, listing, clock) if deals or listing else None


def _from_report(
    report: Report, deals: Table | None, listing: Table | None, clock: BrokerClock
) -> TradeStatement:
    # "12345678 (USD, Broker-Live, real, Hedge)"
    account = report.text("Account").lower()
    number, currency = re.match(r"\d+", account), re.search(r"\(\s*([a-z]{3,4})\s*,", account)
    statement = TradeStatement([], "mt5", number and number[0], currency and currency[1].upper())
    listed = trade_table.read_trades(listing, clock, signed=True) if listing else []
    if deals and deals.rows:
        found = deal_table.read_deals(deals, clock, signed=True)
        hedging = True if "hedg" in account else False if "netting" in account else None
        matched = _add_positions(statement, found.deals, listed, hedging)
    else:
        found, matched, statement.positions = deal_table.Deals(), [], listed
    if deals and report.value("Expert"):
        written = deal_table.read_deals(deals, BrokerClock.parse("UTC"), signed=True).deals
        run = digest(*((d.time, d.symbol, float(d.volume), float(d.price)) for d in written))
        statement.source, statement.account = "tester", f"tester-{run[:8]}"
        statement.strategy = report.text("Expert") or None
        statement.currency = report.text("Currency") or None
    total = report.number("Total Net Profit")
    if total is None:
        statement.warnings.append("The report states no Total Net Profit to check against.")
    _reconcile(report.name, statement, found, total)
    _prefer_listed(statement, matched, listed)
    return statement


def _from_table(
    upload: Upload, clock: BrokerClock, settings: FileSettings, is_page: bool
) -> TradeStatement:
    columns = trade_table.COLUMNS
    try:
        table = read_table(upload, columns, required=("symbol", "volume"), settings=settings)
    except BadInput:
        if not is_page:
            raise
        raise BadInput(
            f"{upload.name} has no Deals, Positions or Closed Transactions. Save a report from "
            "MetaTrader 4 or 5, or a statement from cTrader, in English."
        ) from None
    heading = TableRow(0, table.header)
    as_deals = HeaderFinder(deal_table.COLUMNS, deal_table.REQUIRED).match(heading)
    missing = [name for name in trade_table.REQUIRED if not table.has(name)]
    if missing and as_deals.missing:
        raise BadInput(
            f"{upload.name} has no column for {', '.join(missing)}. A table of trades needs "
            f"{', '.join(trade_table.REQUIRED)}, close price, and profit or pnl."
        )
    if missing:
        table = replace(table, positions=as_deals.positions)
    statement = TradeStatement([], "table", warnings=list(table.warnings))
    table, total = _without_footers(table, statement.warnings)
    if missing:
        # With a balance, the table is MetaTrader's own, and a positive commission is a rebate.
        found = deal_table.read_deals(table, clock, signed=table.has("balance"))
        _add_positions(statement, found.deals, [], None)
    else:
        found, table = deal_table.Deals(), trade_table.with_prices_told_apart(table)
        statement.positions = trade_table.read_trades(table, clock, signed=False)
        statement.warnings += trade_table.doubts(table)
    if total is not None:
        # The sum of a column, which may be before costs.
        column = "pnl" if table.has("pnl") else "profit"
        summed = table if missing else trade_table.only_trades(table)
        sums = (sum(filter(None, each.decimals(column)), ZERO) for each in (summed, table))
        if any(abs(ours - total) < _HALF_CENT for ours in sums):
            total = None
    _reconcile(upload.name, statement, found, total)
    return statement


def _without_footers(table: Table, warnings: list[str]) -> tuple[Table, Decimal | None]:
    """The table without notes and sums, and the last total among those."""
    sides = table.texts("type" if table.has("type") else "direction")
    prices = table.texts("price" if table.has("price") else "open price")
    # A row of totals may add up the prices too.
    is_trade = [
        bool(side or (price and not _says_total(row)))
        for side, price, row in zip(sides, prices, table.rows, strict=True)
    ]
    footers = table.where(not flag for flag in is_trade)
    if footers.rows:
        lines = ", ".join(str(row.line) for row in footers.rows[:10])
        warnings.append(f"These lines were read as notes or totals, not trades: {lines}.")
    totals = footers.where(map(_says_total, footers.rows))
    stated = totals.decimals("pnl" if table.has("pnl") else "profit")
    return table.where(is_trade), stated[-1] if stated else None


def _says_total(row: TableRow) -> bool:
    return fold("".join(row.cells)).startswith("total")


def _add_positions(
    statement: TradeStatement, deals: list[Deal], listed: list[BrokerPosition], hedging: bool | None
) -> list[Deal]:
    """Returns the deals, each with its position's number."""
    by_number = {position.id: position for position in listed}
    earlier: dict[str, BrokerPosition] = {}
    if inferred := not all(deal.position for deal in deals):
        # Positions opened before the report's period have exits among its deals, but no entry.
        earlier = {p.id: p for p in listed if p.opened < deals[0].time}
        entries = [
            Deal(p.place, p.id, p.id, p.id, p.opened, p.symbol, p.side, "in", p.volume, p.price)
            for p in earlier.values()
        ]
        deals = assign_positions([*entries, *deals], by_number, hedging)
    built = [position for group in by_position(deals) for position in positions_of(group)]
    statement.positions = [earlier.get(position.id, position) for position in built]
    if inferred:
        statement.warnings += doubts(statement.positions, by_number)
    return deals


def _prefer_listed(
    statement: TradeStatement, deals: list[Deal], listed: list[BrokerPosition]
) -> None:
    by_number, fees = {p.id: p for p in listed}, defaultdict[str, Decimal](Decimal)
    for deal in deals:
        fees[deal.position] += deal.fee
        # A position that reversed is listed once, and built as several.
        if deal.entry == "inout":
            by_number.pop(deal.position, None)
    built = statement.positions
    statement.positions = [_as_stated(p, by_number.get(p.id), fees[p.id]) for p in built]
    if gap := sum(p.pnl for p in statement.positions) - sum(p.pnl for p in built):
        statement.warnings.append(
            f"The report's positions, which were taken, differ from its deals by {gap:+,.2f}."
        )


def _as_stated(
    built: BrokerPosition, stated: BrokerPosition | None, fees: Decimal
) -> BrokerPosition:
    """Where the report lists another exit or profit than the deals were matched to, it wins."""
    if (
        not stated
        or not stated.closed
        or (stated.side, stated.volume) != (built.side, built.volume)
    ):
        return built
    profits = [position.pnl - (position.costs or ZERO) for position in (built, stated)]
    if built.closed == stated.closed and profits[0] == profits[1]:
        return built
    costs = (stated.costs or ZERO) + fees
    return replace(stated, comment=built.comment, pnl=stated.pnl + fees, costs=costs)


def _reconcile(
    name: str, statement: TradeStatement, found: deal_table.Deals, total: Decimal | None
) -> None:
    closed = sum((p.pnl for p in statement.positions if p.closed), ZERO)
    booked = sum((deal.net for deal in found.deals), ZERO) if found.deals else closed
    suspect = f" The balance first goes wrong at {found.suspect}." if found.suspect else ""
    # A report's total may count what open positions have booked, and the account's own charges.
    sums = (closed, booked, booked + found.other_charges)
    if total is not None and all(abs(total - ours) >= _HALF_CENT for ours in sums):
        raise BadInput(
            f"{name} states a total of {total:,.2f}, but its rows add up to {booked:,.2f}."
            f"{suspect} Nothing was imported. Export it again."
        )
    if suspect and total is None:
        statement.warnings.append(f"Deals may be missing.{suspect}")
    if found.other_charges:
        statement.warnings.append(
            f"{found.other_charges:+,.2f} of interest, dividends and account charges belongs to "
            "no position, and is in no trade."
        )
