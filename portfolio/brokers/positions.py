"""A table of positions: what is held now, a row for each holding or lot."""

import datetime as dt
import re
from contextlib import suppress
from decimal import Decimal

from ...core.errors import BadInput, clip
from ...core.formats.tables import Table, fold
from .columns import rewritten, without
from .contents import BrokerFile, Movement
from .layouts import UNKNOWN_BROKER, Layout
from .rows import (
    CASH_FUND,
    SKIPPED,
    Row,
    agrees,
    check_currencies,
    has_digit,
    is_held_class,
    rows_of,
    security_of,
    unit_of,
    written_in,
)

_CASH = re.compile(r"(?i)\${0,2}cash( (&|and) .*| balance)?|[a-z]{3} cash")
_TOTAL = re.compile(r"(?i)((\S+ )?(sub ?)?|account|grand)totals?:?|summe|gesamt")
# E*TRADE lists a holding's lots under it, each with its date in place of the symbol.
_LOT = re.compile(r"\d{1,2}/\d{1,2}/\d{2,4}")
_DATED = re.compile(r"(?i)date\b|\b(?:time|as of|when|day|month|datum|fecha)$")
_DATE = re.compile(r"\d{4}-\d\d(?:-\d\d.*)?|\d\d?[./]\d\d?[./]\d\d(?:\d\d)?(?: .*)?|Q[1-4] ?\d{4}")
_COSTS = ("cost per share", "total cost")
_LIKE_A_COST = re.compile(r"(?i)cost|paid|basis|invested|entry|einstand|kaufpreis")
_NUMERIC = ("shares", "value", *_COSTS, "last price")


def read_positions(table: Table, layout: Layout, file: BrokerFile) -> None:
    table = _with_readable_extras(_without_prose(table, file))
    rows = rows_of(table, _NUMERIC)
    if layout.broker == UNKNOWN_BROKER:
        _check_dated_rows(table, rows, file)
        _note_unread_costs(table, file)
    labels = [row.text["ticker"] or own.cells[0] for row, own in zip(rows, table.rows, strict=True)]
    counted: list[Row] = []
    since_total = 0
    for row, label, bought in zip(rows, labels, table.datetimes("date acquired"), strict=True):
        if _TOTAL.fullmatch(label):
            own = [each for each in counted if label.startswith(f"{each.text['ticker']} ")]
            _check_total(row, [counted[since_total:], counted, own], file)
            since_total = len(counted)
        elif _LOT.fullmatch(label) and counted:
            file.pass_over("repeat what another row sums up", row.line)
        elif fold(label) == "pendingactivity":
            counted.append(row)
            file.pass_over("pending activity", row.line)
            file.warnings.append(
                f"The cash leaves out pending activity, line {row.line} of {file.name}."
            )
        else:
            counted.append(row)
            _read_holding(table, row, bought, layout, file)


def _without_prose(table: Table, file: BrokerFile) -> Table:
    """Drop disclaimers and the names of accounts. Note each row that may matter."""
    keep, dropped = [], []
    columns = map(table.texts, ("ticker", "isin", "shares", "value"))
    for row, symbol, isin, count, value in zip(table.rows, *columns, strict=True):
        label = symbol or row.cells[0]
        known = (
            _CASH.fullmatch(symbol) or _TOTAL.fullmatch(label) or fold(label) == "pendingactivity"
        )
        wordy = not fold(symbol + isin) or " " in symbol
        keep.append(known or has_digit(count) or not wordy)
        if not keep[-1]:
            file.pass_over("no holding, but an amount" if has_digit(value) else "text", row.line)
            if sum(map(bool, row.cells)) > 1:
                dropped.append(str(row.line))
    if dropped:
        file.warnings.append(
            f"Left out line {clip(', '.join(dropped))} of {file.name}: no holding there."
        )
    return table.where(keep)


def _with_readable_extras(table: Table) -> Table:
    """The holdings do not depend on these two columns, so one that cannot be read is dropped."""
    table = rewritten(table, "date acquired", lambda cell: cell if has_digit(cell) else "")
    unreadable = {"last price", "date acquired"}
    for column, read in (("last price", table.decimals), ("date acquired", table.datetimes)):
        with suppress(BadInput):
            read(column)
            unreadable.remove(column)
    return without(table, *unreadable)


def _check_dated_rows(table: Table, rows: list[Row], file: BrokerFile) -> None:
    """One holding under several dates may be lots, but also month ends, dividends or trades."""
    # Lots differ in the day that they were bought or, in a list with no values, in their cost.
    marks = ["date acquired"]
    if not any(map(table.has, ("value", "last price"))) and any(map(table.has, _COSTS)):
        marks += ["shares", *_COSTS]
    for place, heading in enumerate(table.header):
        dates = table.naming(place, "date").texts("date")
        is_dated = _DATED.search(heading.replace("_", " ")) or any(map(_DATE.fullmatch, dates))
        if place in table.positions.values() or not is_dated:
            continue
        first: dict[tuple[str, ...], tuple[int, str]] = {}
        for row, date in zip(rows, dates, strict=True):
            symbol = row.text["ticker"] or row.text["isin"]
            lot = (symbol, *(row.text[mark] for mark in marks))
            line, earlier = first.setdefault(lot, (row.line, date))
            if symbol and date != earlier:
                raise file.error(
                    row.line,
                    f"{clip(symbol)} is also on line {line}, under another {clip(heading)!r}. If "
                    "these are lots, head it Date Acquired. Give trades a column Action, and keep "
                    "one date of a series of holdings.",
                )
        if not table.has("date acquired") and len(first) > len({lot[0] for lot in first}):
            file.warnings.append(f"Rows of one symbol and another {clip(heading)!r} count as lots.")


def _note_unread_costs(table: Table, file: BrokerFile) -> None:
    """A heading such as Cost is that of one share at some brokers, and of them all at others."""
    unread = (name for at, name in enumerate(table.header) if at not in table.positions.values())
    heading = next(filter(_LIKE_A_COST.search, unread), None)
    if heading and not any(map(table.has, _COSTS)):
        file.warnings.append(
            f"The column {clip(heading)!r} of {file.name} is not read, so costs are unknown. If "
            "it has what was paid, head it Cost Per Share or Total Cost, and import it again."
        )


def _read_holding(
    table: Table, row: Row, bought: dt.datetime | None, layout: Layout, file: BrokerFile
) -> None:
    check_currencies(row, file)
    symbol = row.text["ticker"]
    count, value, each, total, last = (row.number[column] for column in _NUMERIC)
    currency, scale = unit_of(row.text["currency"] or layout.currency)
    # CASH is also a bank's ticker. That has a cost, or a value unlike its quantity.
    at_par = (not count or value is None or abs(value - count) < 1) and each in (None, 0, 1)
    if at_par and (_CASH.fullmatch(symbol) or CASH_FUND.fullmatch(symbol)):
        if (amount := count if value is None else value) is None:
            where = f"line {row.line} of {file.name}"
            file.warnings.append(
                f"Left out the cash on {where}: no amount was found. Set the cash."
            )
        else:
            in_symbol = symbol[:3].upper() if symbol[3:].lower() == " cash" else None
            named = written_in(table, "value", row)
            file.add_cash(named or currency or in_symbol, amount * (1 if named else scale))
        return
    is_closed = fold(row.text["status"]) in ("closed", "sold")
    if is_closed or re.search("[1-9]", row.text["sold"]):
        heading = table.heading("status" if is_closed else "sold")
        raise file.error(
            row.line,
            f"{clip(symbol)!r} may be sold, by its {clip(heading)!r}. "
            f"Keep only what is still held, or skip the row as line:{row.line}.",
        )
    if count is None or count < 0 or fold(row.text["side"]) in ("short", "s"):
        problem = "has no number of shares" if count is None else "is short"
        raise file.unusable(row.line, f"{clip(symbol or row.text['isin'])!r} {problem}.")
    if not is_held_class(row, file):
        kind = clip(row.text["asset class"])
        raise file.unusable(row.line, f"{clip(symbol)!r} is among {kind!r}, which no depot holds.")
    costs: dict[str | None, Decimal] = {}
    # Beside a price in pence, a total may be in pence or in pounds. So the price wins there.
    for column, cost in (("total cost", total), ("cost per share", each and each * count)):
        named = row.text["cost currency"] or written_in(table, column, row)
        cost_currency, unit = unit_of(named) if named else (currency, scale)
        if cost is not None and (cost_currency not in costs or unit != 1):
            is_total = column == "total cost"
            costs[cost_currency] = cost if is_total and not named else cost * unit
    security = security_of(row, currency, file)
    bought = bought and bought.replace(tzinfo=None)
    last = last and last * scale
    value = value if written_in(table, "value", row) in ("", currency) else None
    file.movements.append(
        Movement(row.line, security, "held", count, bought, costs, last_price=last, value=value)
    )


def _check_total(total: Row, groups: list[list[Row]], file: BrokerFile) -> None:
    """A total is that of one of `groups`: the rows since the last total, all, or one symbol's."""
    file.pass_over("totals", total.line)
    if SKIPPED in file.passed_over or "no holding, but an amount" in file.passed_over:
        file.warnings.append(f"The total on line {total.line} is unchecked: rows were left out.")
        return
    for column in ("value", "total cost"):
        if (stated := total.number[column]) is None:
            continue
        sums = [[row.number[column] or Decimal(0) for row in group] for group in groups if group]
        what = f"{column.removeprefix('total ')} of {stated:,.2f}"
        if any(agrees(stated, parts) for parts in sums):
            file.checks.append(f"The total {what} on line {total.line} is the sum of the rows.")
            continue
        ours = sum(sums[0]) if sums else 0
        problem = f"it states a total {what}, and the rows above it sum to {ours:,.2f}."
        if column == "value":
            raise file.error(
                total.line,
                f"{problem} A row may be missing or listed twice. Export it again, or skip the "
                f"total as line:{total.line}.",
            )
        # Brokers differ on whether cash, and holdings of unknown cost, count towards it.
        file.warnings.append(f"{file.name}, line {total.line}: {problem} Check the costs.")
