"""A table with one deal a row, as in the Deals section of a report."""

import re
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from ...core.errors import clip
from ...core.formats.tables import Table, fold
from .broker_time import BrokerClock
from .cells import SIDES, amounts, charges, check_size, digest, identifiers, place, times
from .positions import ZERO, Deal

COLUMNS = {
    "time": ("date",),
    "deal": ("ticket",),
    "position": ("position id",),
    "order": (),
    "symbol": (),
    "type": (),
    "direction": ("entry",),
    "volume": ("lots",),
    "price": (),
    "commission": (),
    "fee": (),
    "swap": (),
    "profit": (),
    "balance": (),
    "comment": (),
}
REQUIRED = ("time", "symbol", "type", "direction", "volume", "price", "profit")
# Money that moves in or out of the account, and orders that the broker annulled.
TRANSFERS = re.compile(r"balance|credit|bonus|correction|deposit|withdraw|.*cancell?ed")
# Income and costs that belong to no one position.
CHARGES = re.compile(r".*(?:commission|charge|interest|dividend|tax|compensation)")
# The broker's comment when it closes a position and opens it again overnight.
ROLLS = re.compile(r"(?:variation margin|rollover) (?:close|open)", re.IGNORECASE)


@dataclass
class Deals:
    deals: list[Deal] = field(default_factory=list)
    other_charges: Decimal = ZERO
    # The first row whose money does not explain the change in the balance.
    suspect: str | None = None


def read_deals(table: Table, clock: BrokerClock, *, signed: bool) -> Deals:
    """Oldest first, whichever way the table runs. `signed`: costs are negative when paid."""
    texts = ("symbol", "type", "direction", "comment")
    columns: dict[str, list[Any]] = {name: table.texts(name) for name in texts}
    columns |= {name: identifiers(table, name) for name in ("deal", "position", "order")}
    columns["time"] = times(table, "time", clock)
    columns |= {name: charges(table, name, signed=signed) for name in ("commission", "fee")}
    columns |= {name: amounts(table, name) for name in COLUMNS if name not in columns}
    rows = [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
    for index, row in enumerate(rows):
        if row["time"] is None:
            raise table.error(index, "the time is missing. Fill it in.")
    order = list(range(len(rows)))
    if rows and rows[0]["time"] > rows[-1]["time"]:
        order.reverse()
    order.sort(key=lambda index: (rows[index]["time"], rows[index]["deal"].zfill(20)))

    found, balance, seen = Deals(), None, {}
    for index in order:
        row = rows[index]
        if row["deal"] and (first := seen.setdefault(row["deal"], row)) is not row:
            if first != row:
                raise table.error(index, f"deal {clip(row['deal'])} appears twice. Remove one.")
            continue
        kind = fold(row["type"])
        net = sum((row[name] or ZERO for name in ("commission", "fee", "swap", "profit")), ZERO)
        if kind in SIDES:
            found.deals.append(_deal(table, index, row))
            if balance is not None and row["balance"] not in (None, balance + net):
                found.suspect = found.suspect or place(table, index)
        elif CHARGES.match(kind):
            found.other_charges += net
        elif not TRANSFERS.match(kind):
            raise table.error(index, f"type {clip(row['type'])!r} is not buy, sell or balance.")
        balance = row["balance"]
    return found


def _deal(table: Table, index: int, row: dict[str, Any]) -> Deal:
    entry = fold(row["direction"])
    if entry not in ("in", "out", "inout", "outby"):
        raise table.error(
            index, f"direction {clip(row['direction'])!r} is not in, out, in/out or out by."
        )
    check_size(table, index, row["symbol"], row["volume"], row["price"])
    if row["profit"] is None and entry != "in":
        raise table.error(index, "the profit is missing. Fill it in.")
    ticket = row["deal"] or digest(row["time"], row["symbol"], row["type"], float(row["price"]))
    return Deal(
        place=place(table, index),
        ticket=ticket,
        order=row["order"] if row["order"].strip("0") else ticket,
        position=row["position"],
        time=row["time"],
        symbol=row["symbol"],
        side=SIDES[fold(row["type"])],
        entry=entry,
        volume=row["volume"],
        price=row["price"],
        profit=row["profit"] or ZERO,
        swap=row["swap"] or ZERO,
        charges=(row["commission"] or ZERO) + (row["fee"] or ZERO),
        fee=row["fee"] or ZERO,
        comment=row["comment"],
        rolls=bool(ROLLS.search(row["comment"])),
    )
