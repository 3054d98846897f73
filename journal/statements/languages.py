"""A MetaTrader 5 report in another language. Its cells keep their English words and their order."""

import re
from itertools import pairwise

from ...core.formats.tables import TableRow

_TIME = r"\d{4}\.\d\d\.\d\d \d\d:\d\d(?::\d\d)?"
_DEAL = re.compile(rf"{_TIME}\|\d+\|(?:\|balance\||[^|]+\|(?:buy|sell)\|(?:in|out))")
_POSITION = re.compile(rf"{_TIME}\|\d+\|[^|]+\|(?:buy|sell)\|(?:[^|]*\|){{4}}{_TIME}\|[-\d]")
_DEALS = "time,deal,symbol,type,direction,volume,price,order,commission,{}swap,profit,balance"
_POSITIONS = "time,position,symbol,type,volume,price,sl,tp,time,price,commission,swap,profit"
# The title and headings of each table, by the shape of its first row and its width.
_TABLES = {
    (_DEAL, 13): ("Deals", _DEALS.format("") + ",comment"),
    (_DEAL, 14): ("Deals", _DEALS.format("fee,") + ",comment"),
    (_POSITION, 13): ("Positions", _POSITIONS),
}
_ACCOUNT = re.compile(r"\d+\s\([A-Z]{3,4},")


def in_english(rows: list[TableRow]) -> list[TableRow]:
    """With English titles, headings and account. Any other file comes back as it is."""
    english = list(rows)
    for index, (header, first) in enumerate(pairwise(rows[1:]), 1):
        is_titled = sum(map(bool, rows[index - 1].cells)) == 1
        if not is_titled or header.cells[0][:1].isdigit() or header.cells[0].lower() == "time":
            continue
        for (shape, width), (title, headings) in _TABLES.items():
            if sum(map(bool, header.cells)) == width and shape.match("|".join(first.cells)):
                english[index - 1] = TableRow(rows[index - 1].line, [title])
                english[index] = TableRow(header.line, headings.split(","))
    if english == rows:
        return rows
    accounts = [cell for row in rows[:10] for cell in row.cells if _ACCOUNT.match(cell)]
    # Only the tester's report names no account.
    return [TableRow(0, ["Account:", accounts[0]] if accounts else ["Expert:"]), *english]
