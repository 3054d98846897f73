"""A table with one trade a row: a report's Positions, a user's own list, or our export."""

import json
import re
from collections import Counter
from dataclasses import replace
from decimal import Decimal
from typing import Annotated, Any

from pydantic import AfterValidator, Json, ValidationError

from ...core.errors import clip, explain
from ...core.formats.tables import Table, TableRow, fold
from ..fields import Count, Fraction, Label, Number, Prose, Session, Shape, check_json
from ..records import DeskRelation, Grade, MarketContext, Source
from .broker_time import BrokerClock
from .cells import SIDES, amounts, charges, check_size, digest, identifiers, place, times
from .positions import ZERO, BrokerPosition

_Storable = AfterValidator(lambda value: check_json(value, 100_000))


class Details(Shape):
    """The journal's own columns, which a table may also have."""

    strategy: Label | None = None
    confidence: Fraction | None = None
    reasoning: Prose | None = None
    pnl_r: Number | None = None
    hold_duration: Count | None = None
    exit_reasoning: Prose | None = None
    slippage: Number | None = None
    execution_quality: Fraction | None = None
    lessons: Prose | None = None
    tags: Json[list[Label]] | None = None
    references: Json[list[Label]] | None = None
    market_context: Json[MarketContext] | None = None
    corrections: Annotated[Json[list[dict[str, Any]]], _Storable] | None = None
    grade: Grade | None = None
    session: Session | None = None
    source: Source | None = None
    account: Label | None = None
    currency: Label | None = None
    run_id: Label | None = None
    desk: DeskRelation | None = None


_NUMERIC_DETAILS = ("confidence", "pnl_r", "hold_duration", "slippage", "execution_quality")
COLUMNS = {
    "id": ("trade id",),
    "position": ("position id", "ticket", "order"),
    "symbol": ("ticker", "instrument", "pair", "item"),
    "direction": ("type", "side", "action"),
    "volume": ("lot size", "lots", "lot", "size", "quantity", "qty"),
    "open time": (
        "entry time", "opening time", "timestamp", "opened", "open date", "entry date", "time",
        "date", "open",
    ),
    "open price": ("entry price", "opening price", "entry", "price"),
    "close time": (
        "exit time", "closing time", "exit timestamp", "closed", "close date", "exit date", "time",
        "close",
    ),
    "close price": ("exit price", "closing price", "exit", "price"),
    "profit": ("gross profit", "gross pnl"),
    "pnl": ("net pnl", "net profit", "net P/L", "net", "P/L", "profit/loss"),
    "commission": ("commissions", "comm"),
    "fee": ("fees",),
    "tax": ("taxes",),
    "swap": (),
    "costs": (),
    "comment": ("notes",),
    **dict.fromkeys(Details.__annotations__, ()),
}  # fmt: skip
_TRANSFERS = re.compile(r"balance|credit|deposit|withdrawal|withdraw|bonus|correction|transfer")
# An order that filled is listed as a plain buy or sell.
_PENDING = re.compile(r"(?:buy|sell)(?:limit|stop|stoplimit)")
_CANCELLED = re.compile(r"cancell?ed|expired|rejected", re.IGNORECASE)
_CHARGES = ("commission", "fee", "tax")
REQUIRED = ("symbol", "direction", "volume", "open time", "open price", "close time")


def read_trades(table: Table, clock: BrokerClock, *, signed: bool) -> list[BrokerPosition]:
    """`signed`: costs are known to be negative when paid."""
    table = only_trades(table)
    columns: dict[str, list[Any]] = {
        name: table.texts(name) for name in ("symbol", "direction", "comment")
    }
    columns |= {name: identifiers(table, name) for name in ("id", "position")}
    for name in ("volume", "open price", "close price", "profit", "pnl", "swap"):
        columns[name] = amounts(table, name)
    for name in (*_CHARGES, "costs"):
        columns[name] = charges(table, name, signed=signed or _is_export(table))
    columns |= {name: times(table, name, clock) for name in ("open time", "close time")}
    # As written, so that an id does not depend on the broker zone.
    unnamed = not all(map(any, zip(columns["id"], columns["position"], strict=True)))
    written = table.datetimes("open time") if unnamed else []
    details = {
        name: table.numbers(name) if name in _NUMERIC_DETAILS else table.texts(name)
        for name in Details.__annotations__
        if table.has(name)
    }
    itemized = any(map(table.has, (*_CHARGES, "swap")))
    positions, alike = [], Counter[str]()
    for index, cells in enumerate(zip(*columns.values(), strict=True)):
        row = dict(zip(columns, cells, strict=True))
        if itemized:
            row["costs"] = sum((row[name] or ZERO for name in (*_CHARGES, "swap")), ZERO)
        position = _position(table, index, row)
        position.details = _details(table, index, details)
        if row["id"]:
            position.details["id"] = row["id"]
        elif not position.id:
            name = digest(written[index], position.symbol, position.side, float(position.price))
            alike[name] += 1
            position.details["id"] = f"CSV-{name}" + (f"-{alike[name]}" if alike[name] > 1 else "")
        positions.append(position)
    return positions


def only_trades(table: Table) -> Table:
    """Without transfers, and orders that never filled. Their other cells may hold anything."""
    results = zip(table.texts("profit"), table.texts("pnl"), strict=True)

    def is_trade(kind: str, result: tuple[str, str], row: TableRow) -> bool:
        unfilled = _PENDING.fullmatch(kind) or any(map(_CANCELLED.fullmatch, row.cells))
        is_void = unfilled and not re.search(r"[1-9]", "".join(result)) and not _is_export(table)
        return not (is_void or _TRANSFERS.fullmatch(kind))

    return table.where(map(is_trade, map(fold, table.texts("direction")), results, table.rows))


def with_prices_told_apart(table: Table) -> Table:
    """MetaTrader heads both prices "Price". The profits say which is which, or else the times."""
    at = table.positions
    if "close price" not in at or table.heading("open price") != table.heading("close price"):
        return table
    agreeing, contrary = _profits_against_prices(only_trades(table))
    if agreeing or contrary:
        is_reversed = len(contrary) > len(agreeing)
    else:
        is_reversed = at["close time"] < at["open time"]
    swapped = {"open price": at["close price"], "close price": at["open price"]}
    return replace(table, positions=at | swapped) if is_reversed else table


def _profits_against_prices(table: Table) -> tuple[list[int], list[int]]:
    """The lines whose result has the sign of their move, and those where it has the other."""
    agreeing, contrary = [], []
    columns = (amounts(table, name) for name in ("open price", "close price", "profit", "pnl"))
    rows = zip(table.rows, table.texts("direction"), *columns, strict=True)
    for row, direction, opened, closed, profit, pnl in rows:
        # Costs may turn a gain into a net loss, so that says nothing.
        result = profit if profit is not None else max(pnl or ZERO, ZERO)
        move = SIDES.get(fold(direction), 0) * (closed - opened) if opened and closed else 0
        if move * result:
            (agreeing if move * result > 0 else contrary).append(row.line)
    return agreeing, contrary


def doubts(table: Table) -> list[str]:
    table = only_trades(table)
    warnings = _doubts_about_costs(table)
    if not _is_export(table) and (contrary := _profits_against_prices(table)[1]):
        warnings.append(
            f"On line {clip(', '.join(map(str, contrary)))}, the direction and prices do not give "
            "the sign of the result, which was taken as stated. Check them."
        )
    return warnings


def _doubts_about_costs(table: Table) -> list[str]:
    """Brokers use "P/L" for the result both before and after costs."""
    has_costs = any(any(amounts(table, name)) for name in (*_CHARGES, "swap"))
    if not has_costs or not table.has("pnl") or table.has("profit"):
        return []
    heading = table.header[table.positions["pnl"]]
    if "net" in fold(heading):
        return []
    return [
        f"{clip(heading)!r} was read as after costs. If it is before them, name the column profit, "
        "and import again with --correct (correct=true)."
    ]


def _is_export(table: Table) -> bool:
    return table.has("corrections")


def _position(table: Table, index: int, row: dict[str, Any]) -> BrokerPosition:
    side = SIDES.get(fold(row["direction"]))
    if side is None:
        raise table.error(
            index, f"direction {clip(row['direction'])!r} is not buy, sell, long or short."
        )
    # A trade that came from TradeMemory may have no size.
    size = Decimal(1) if _is_export(table) and row["volume"] == ZERO else row["volume"]
    check_size(table, index, row["symbol"], size, row["open price"])
    opened, closed = row["open time"], row["close time"]
    pnl: Decimal | None = row["pnl"]
    if row["profit"] is not None and pnl in (None, row["profit"] + (row["costs"] or ZERO)):
        pnl = row["profit"] + (row["costs"] or ZERO)
    elif row["profit"] not in (None, pnl):
        raise table.error(index, "the profit and its costs do not add up to the pnl. Correct one.")
    if opened is None:
        raise table.error(index, "the open time is missing. Fill it in.")
    if closed and closed < opened:
        raise table.error(index, "the trade closes before it opens. Correct the times.")
    if closed and (pnl is None or row["close price"] is None):
        raise table.error(index, "a closed trade needs a close price, and a profit or pnl.")
    if not closed and row["close price"] is not None and pnl is not None:
        raise table.error(index, "the close time is missing. Fill it in, or clear the close price.")
    return BrokerPosition(
        id=row["position"],
        place=place(table, index),
        symbol=row["symbol"],
        side=side,
        opened=opened,
        volume=row["volume"],
        price=row["open price"],
        comment=row["comment"],
        closed=closed,
        exit_price=row["close price"],
        # An open row's profit is floating, not booked.
        pnl=pnl if closed and pnl else ZERO,
        costs=row["costs"],
    )


def _details(table: Table, index: int, columns: dict[str, list[Any]]) -> dict[str, Any]:
    given = {
        name: cells[index] for name, cells in columns.items() if cells[index] not in ("", None)
    }
    # A user's own table may use these headings for something else.
    if not _is_export(table):
        for name in ("source", "desk", "run_id", "references", "market_context"):
            given.pop(name, None)
        if "tags" in given:
            given["tags"] = json.dumps([tag for tag in given["tags"].split(",") if tag.strip()])
    try:
        details = Details.model_validate(given).model_dump(exclude_unset=True)
    except ValidationError as error:
        raise table.error(index, f"{explain(error)}.") from None
    # Keep a missing duration missing: the exported times may be only those of recording.
    return {"hold_duration": None} | details if _is_export(table) else details
