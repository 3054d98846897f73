"""cTrader's history and statement: one row for each deal that closed a position, or part of one."""

import re
from collections import Counter
from dataclasses import replace
from decimal import Decimal
from typing import Any

from ...core.errors import BadInput, clip
from ...core.formats.tables import Table, TableRow, Upload, fold, read_tables
from ...core.settings.files import FileSettings
from .broker_time import BrokerClock
from .cells import SIDES, amounts, check_size, digest, place, times
from .positions import ZERO, BrokerPosition, TradeStatement

_COLUMNS = {
    "symbol": (),
    "opening direction": (),
    "opening time": ("open time", "entry time"),
    "closing time": ("close time",),
    "entry price": ("opening price",),
    "closing price": ("close price",),
    "closing quantity": ("quantity", "closing volume", "volume"),
    "commissions": ("commission",),
    "swap": ("swaps",),
    "comment": ("label",),
}
_REQUIRED = [
    "symbol", "opening direction", "closing time", "entry price", "closing price",
    "closing quantity",
]  # fmt: skip
NO_OPENING_TIME = (
    "The file has no opening times, so each trade is dated by its close. Add the column Opening "
    "Time in cTrader, export again, and import with --correct (correct=true)."
)


def is_ctrader(rows: list[TableRow]) -> bool:
    return any(cell.lower() == "opening direction" for row in rows for cell in row.cells)


def read_history(
    upload: Upload, clock: BrokerClock, settings: FileSettings
) -> tuple[TradeStatement, Decimal | None]:
    """The trades, and their stated total."""
    # cTrader puts the day first in every country.
    settings = settings.model_copy(update={"date_order": settings.date_order or "dmy"})
    statement, totals = TradeStatement([], "table"), []
    for table in read_tables(upload, _COLUMNS, required=_REQUIRED, settings=settings):
        table, statement.currency = _with_results(table)
        statement.account = statement.account or _account_in(table.titles)
        statement.positions += _trades(table.where(map(_is_deal, table.rows)), clock)
        sums = table.where(not side for side in table.texts("opening direction"))
        sums = sums.where(len(row.cells) >= len(table.header) for row in sums.rows)
        totals += [total for total in amounts(sums, "net") if total is not None][-1:]
        if not table.has("opening time"):
            statement.warnings.append(NO_OPENING_TIME)
        if not any("lot" in text.lower() for text in table.texts("closing quantity")):
            statement.warnings.append("The file gives no sizes in lots, so they may be in units.")
    return statement, sum(totals, ZERO) if totals else None


def _with_results(table: Table) -> tuple[Table, str | None]:
    """The headings of the results name the account's currency, as in "Net USD"."""
    currency = None
    for at, heading in enumerate(table.header):
        if match := re.fullmatch(r"(?i:(net|gross))\b\W*(?:([A-Z]{3,4})\W*|.*)", heading):
            table, currency = table.naming(at, match[1].lower()), match[2] or currency
    if not table.has("net"):
        raise BadInput(f"{table.name} has no net result. Add the column Net, and export it again.")
    return table, currency


def _account_in(titles: list[TableRow]) -> str | None:
    found = (re.search(r"\bAccount ?: ?(\d+)", " ".join(filter(None, r.cells))) for r in titles)
    return next((match[1] for match in found if match), None)


def _is_deal(row: TableRow) -> bool:
    """A title, a total or another table's header has no time."""
    return any(re.search(r"\d[ T]\d\d?:\d\d", cell) for cell in row.cells)


def _trades(table: Table, clock: BrokerClock) -> list[BrokerPosition]:
    sizes = enumerate(table.texts("closing quantity"))
    numbers = {index: re.sub(r"\s+[^\W\d]+$", "", size) for index, size in sizes}
    table = table.with_cells("closing quantity", numbers)
    columns: dict[str, list[Any]] = {
        name: table.texts(name) for name in ("symbol", "opening direction", "comment")
    }
    columns |= {name: times(table, name, clock) for name in ("opening time", "closing time")}
    names = [name for name in (*_COLUMNS, "net", "gross") if name not in columns]
    columns |= {name: amounts(table, name) for name in names}
    # An id must not depend on the broker zone, or correcting that would add every trade again.
    written = times(table, "closing time", BrokerClock.parse("UTC"))
    trades, alike = [], Counter[str]()
    for index, cells in enumerate(zip(*columns.values(), strict=True)):
        trade = _trade(table, index, dict(zip(columns, cells, strict=True)))
        # The user chooses the columns, so the id comes from those that every export has.
        figures = (float(value or 0) for value in (trade.price, trade.exit_price, trade.pnl))
        name = digest(str(written[index])[:19], trade.symbol, trade.side, *figures)
        alike[name] += 1
        id = f"CT-{name}" + (f"-{alike[name]}" if alike[name] > 1 else "")
        trades.append(replace(trade, details=trade.details | {"id": id}))
    return trades


def _trade(table: Table, index: int, row: dict[str, Any]) -> BrokerPosition:
    direction, opened, closed = row["opening direction"], row["opening time"], row["closing time"]
    if (side := SIDES.get(fold(direction))) is None:
        raise table.error(index, f"direction {clip(direction)!r} is not buy or sell.")
    check_size(table, index, row["symbol"], row["closing quantity"], row["entry price"])
    if None in (closed, row["closing price"], row["net"]):
        raise table.error(index, "the closing time, closing price or net result is missing.")
    if opened and closed < opened:
        raise table.error(index, "the trade closes before it opens. Correct the times.")
    costs = None if row["gross"] is None else row["net"] - row["gross"]
    if costs is None and table.has("commissions") and table.has("swap"):
        costs = (row["commissions"] or ZERO) + (row["swap"] or ZERO)
    return BrokerPosition(
        id="",
        place=place(table, index),
        symbol=row["symbol"],
        side=side,
        opened=opened or closed,
        volume=row["closing quantity"],
        price=row["entry price"],
        comment=row["comment"],
        closed=closed,
        exit_price=row["closing price"],
        pnl=row["net"],
        costs=costs,
        details={} if opened else {"hold_duration": None},
    )
