"""DEGIRO's tables. Some columns have no heading, and are found by their place or their cells."""

import re
from collections import defaultdict
from dataclasses import replace
from decimal import Decimal

from ...core.errors import BadInput
from ...core.formats.tables import Table, fold
from ..money import times_apart
from .columns import POSITIONS, currency_in_heading, matched, with_column, without

_CLOSE = ("closing", "slotkoers", "schlusskurs", "clôture")
_LOCAL = re.compile(r"[A-Z]{3}(\s-?[\d.,]+)?")
_TOTAL = ("total", "totaal", "gesamt", "montant", "totale")
# Two executions of one day are never this far apart in price.
_BEYOND_A_DAYS_RANGE = 1.4


def is_portfolio(header: list[str]) -> bool:
    return any(heading.upper().endswith("/ISIN") for heading in header) and any(
        re.search(r"(?i)\s[ie]n\s[a-z]{3}$", heading) for heading in header
    )


def is_transactions(header: list[str]) -> bool:
    return fold(header[3] if len(header) > 9 else "") == "isin" and "" in header[6:9]


def is_cash_book(header: list[str]) -> bool:
    return fold(header[4] if len(header) > 9 else "") == "isin" and "FX" in header


def refuse_cash_book(table: Table) -> Table:
    raise BadInput(
        f"{table.name} is DEGIRO's account statement, which has no column of quantities. "
        "Export Portfolio, or Transactions for all dates."
    )


def portfolio(table: Table) -> Table:
    """The local value is `USD 1280.94` in one cell, or two cells under one heading."""
    quantity = {"shares": (*POSITIONS["shares"], "amount"), "last price": _CLOSE}
    table = matched(table, {"ticker": POSITIONS["ticker"], "name": POSITIONS["name"]} | quantity)
    for place in range(len(table.header)):
        if place in table.positions.values():
            continue
        if currency_in_heading(table.naming(place, "value"), "value"):
            table = table.naming(place, "value")
        elif all(map(_LOCAL.fullmatch, table.naming(place, "local").texts("local"))):
            table = table.naming(place, "local")
    account = currency_in_heading(table, "value")
    if not account:
        raise BadInput(f"{table.name} has no column such as Value in EUR. Export it again.")
    symbols, currencies = [], []
    for isin, count, local in zip(*map(table.texts, ("ticker", "shares", "local")), strict=True):
        is_cash = not isin and not count.strip("0.,") and bool(local)
        symbols.append("Cash" if is_cash else isin)
        currencies.append(account if is_cash else local[:3])
    table = with_column(with_column(table, "ticker", symbols), "currency", currencies)
    return without(table, "local")


def transactions(table: Table) -> Table:
    """Each amount has its currency in its heading, or in the unheaded column after it."""
    header = table.header
    price = header.index("", 6) - 1
    places = {"trade date": 0, "time": 1, "name": 2, "isin": 3, "exchange": 4}
    places |= {"shares": price - 1, "price": price, "currency": price + 1}
    totals = [at for at in range(price + 4, len(header)) if fold(header[at]).startswith(_TOTAL)]
    if totals:
        places |= {"net amount": totals[-1], "gross amount": min(price + 4, totals[-1])}
    table = replace(table, positions=places)
    if totals and not currency_in_heading(table, "net amount"):
        table = table.naming(totals[-1] + 1, "amount currency")
    # A long order id spills into a row of its own.
    table = table.where(any(row.cells[: price + 1]) for row in table.rows)
    stamps = map(" ".join, zip(table.texts("trade date"), table.texts("time"), strict=True))
    table = with_column(table, "trade date", [_without_midnight(stamp) for stamp in stamps])
    return with_column(without(table, "time"), "action", _actions(table, price), "sign of quantity")


def _without_midnight(stamp: str) -> str:
    """A workbook's date has a time of its own, before the one of the next column."""
    return stamp.replace("T00:00:00 ", " ").strip()


def _actions(table: Table, price: int) -> list[str]:
    """A split is booked as a sale and a purchase of equal value on one day, with no order."""
    shares, prices, isins = table.decimals("shares"), table.decimals("price"), table.texts("isin")
    actions = ["" if not count else "buy" if count > 0 else "sell" for count in shares]
    after = table.positions.get("net amount", price + 2) + 1
    ordered = [any(re.search(r"\d", cell) for cell in row.cells[after:-1]) for row in table.rows]
    by_day: defaultdict[str, list[tuple[int, Decimal, Decimal]]] = defaultdict(list)
    for index, (stamp, count, each) in enumerate(
        zip(table.texts("trade date"), shares, prices, strict=True)
    ):
        if count and each:
            by_day[stamp.partition(" ")[0]].append((index, count, each))
    for rows in by_day.values():
        for out, old, old_price in (row for row in rows if row[1] < 0):
            for into, new, new_price in (row for row in rows if actions[row[0]] == "buy"):
                # The new shares may fall short by a fraction, which is paid out.
                short = (-old * old_price - new * new_price) / new_price
                equal = -new / 100 <= short <= max(new / 100, Decimal(1))
                far = times_apart(float(old_price), float(new_price)) > _BEYOND_A_DAYS_RANGE
                unordered = not ordered[out] and not ordered[into]
                if isins[out] == isins[into]:
                    is_split = equal and (far or (unordered and old != -new))
                else:
                    is_split = equal and unordered and any(ordered)
                if is_split:
                    actions[out] = actions[into] = "split"
                    break
    return actions
