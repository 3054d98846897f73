"""The headings that brokers give their columns, and ways to put a table into our own shape."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from ...core.formats.tables import Columns, Table, TableRow
from ...core.formats.tables.header import HeaderFinder
from ...market.files.instruments import CURRENCY_CODES

# The first name of each is a heading too.
_SHARED: Columns = {
    "ticker": (
        "symbol", "ticker symbol", "instrument", "code", "kürzel", "símbolo", "symbole",
        "symbol/isin", "symbool/isin", "ticker/isin", "slice",
    ),
    "isin": (),
    "name": ("product", "produkt", "produit", "producto", "investment name"),
    "shares": (
        "quantity", "qty", "units", "no. of shares", "number of shares", "units held", "position",
        "owned quantity", "anzahl", "stück", "stückzahl", "menge", "cantidad", "número", "quantité",
        "aantal", "quantità", "quantidade",
    ),
    "exchange": ("listing exchange", "listing exch"),
    "asset class": ("asset category",),
    "level": ("datadiscriminator", "level of detail"),
}  # fmt: skip
_CURRENCY = ("ccy", "currency primary", "währung", "divisa", "devise")
POSITIONS: Columns = {
    **_SHARED,
    "currency": _CURRENCY,
    "cost per share": (
        "average cost", "avg cost", "average cost basis", "cost basis per share", "cost price",
        "average price", "avg price", "price paid", "purchase price", "unit cost", "cost/share",
        "cost basis price", "buy price", "avg entry price", "einstandskurs", "kaufkurs",
    ),
    "total cost": (
        "cost basis total", "cost basis", "cost basis money", "book cost", "book value",
        "einstandswert",
    ),
    "cost currency": (),
    "value": (
        "market value", "current value", "mkt val", "total value", "position value", "wert",
        "kurswert",
    ),
    "last price": ("current price", "close price", "mark price", "share price", "price"),
    "date acquired": ("acquired", "purchase date", "open date", "buy date", "kaufdatum"),
    "side": ("direction", "long/short", "l/s", "position type"),
    "status": (),
    "sold": (
        "date sold", "sold date", "sell date", "sale date", "closed date", "date closed",
        "exit date", "verkaufsdatum", "shares sold", "quantity sold", "proceeds", "sell price",
        "sale price", "exit price",
    ),
}  # fmt: skip
HISTORY: Columns = {
    **_SHARED,
    "currency": ("currency (price / share)", "price currency", *_CURRENCY),
    "action": (
        "buy/sell", "transaction type", "trans code", "activity type", "activity", "transaction",
        "operation", "b/s", "side", "type", "typ",
    ),
    "trade date": (
        "run date", "activity date", "activity/trade date", "date/time", "transaction date",
        "date", "time", "datum", "fecha", "data",
    ),
    "price": (
        "price / share", "price per share", "share price", "t. price", "trade price",
        "purchase price", "unit price", "kurs",
    ),
    "net amount": ("amount", "total", "total amount", "betrag"),
    "amount currency": ("currency (total)",),
    "commission": ("fees & comm", "commissions and fees", "comm/fee", "ib commission"),
    "fees": ("fee", "currency conversion fee", "gebühren"),
    "stamp duty": ("stamp duty reserve tax",),
    "transaction tax": ("french transaction tax",),
    "status": (),
}  # fmt: skip
FEES = ("commission", "fees", "stamp duty", "transaction tax")
# Finds a table of either kind. DEGIRO heads its quantities Amount, and its cash book has none.
ANY_TABLE: Columns = {
    "ticker": (*_SHARED["ticker"], "isin"),
    "shares": (*_SHARED["shares"], "amount", "order id"),
}


def matched(table: Table, columns: Columns) -> Table:
    found = HeaderFinder(columns, ()).match(TableRow(0, table.header))
    return replace(table, positions=found.positions)


def without(table: Table, *columns: str) -> Table:
    kept = {name: place for name, place in table.positions.items() if name not in columns}
    return replace(table, positions=kept)


def with_column(table: Table, column: str, cells: Sequence[str], heading: str = "") -> Table:
    """With `cells` as `column`. Messages keep to the heading that it had, or use `heading`."""
    width = len(table.header)
    rows = [
        TableRow(row.line, [*(row.cells + [""] * width)[:width], cell])
        for row, cell in zip(table.rows, cells, strict=True)
    ]
    heading = table.heading(column) if table.has(column) else heading
    positions = table.positions | {column: width}
    return replace(table, header=[*table.header, heading], rows=rows, positions=positions)


def rewritten(table: Table, column: str, rewrite: Callable[[str], str]) -> Table:
    cells = table.texts(column)
    changed = [rewrite(cell) for cell in cells]
    return table if changed == cells else with_column(table, column, changed)


def currency_in_heading(table: Table, column: str) -> str:
    """As in `Total (EUR)` or `Value in EUR`. Empty if it names none."""
    heading = table.heading(column) if table.has(column) else ""
    found = re.search(rf"(?i)[\s(]({CURRENCY_CODES}|GBX)\)?$", heading)
    return "" if not found else found[1] if found[1] == "GBp" else found[1].upper()
