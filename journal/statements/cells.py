"""What tables of deals and tables of trades have in common."""

import datetime as dt
import hashlib
import re
from decimal import Decimal

from ...core.formats.tables import Table
from ..fields import LARGEST, YEARS
from .broker_time import BrokerClock

SIDES = {"buy": 1, "long": 1, "sell": -1, "short": -1}


def place(table: Table, index: int) -> str:
    return f"{table.name}, line {table.rows[index].line}"


def identifiers(table: Table, column: str) -> list[str]:
    """Without what a spreadsheet adds to a whole number: 1,234,567 and 11.0."""
    found = table.texts(column)
    for index, text in enumerate(found):
        if whole := re.fullmatch(r"(\d+|\d{1,3}(?:[,.'\s]\d{3})+)(?:[.,]00?)?", text):
            found[index] = re.sub(r"\D", "", whole[1])
        elif re.fullmatch(r"\d[.,]\d+E\+\d+", text):
            raise table.error(index, f"{column} {text} has lost its digits. Export it again.")
    return found


def times(table: Table, column: str, clock: BrokerClock) -> list[dt.datetime | None]:
    written = table.datetimes(column)
    for index, time in enumerate(written):
        if time and time.year not in YEARS:
            raise table.error(index, f"the year {time.year} cannot be right. Correct it.")
    given = [(time, text) for time, text in zip(written, table.texts(column), strict=True) if time]
    # An expert adviser on daily bars also trades at midnight, but its cells spell out 00:00.
    days = all(time.timetz() == dt.time() and ":" not in text for time, text in given)
    # cTrader names the zone in the heading: "Closing Time (UTC+2)".
    if given and (zone := re.search(r"\((UTC[-+\d: ]*)\)", table.heading(column))):
        clock = clock if days else BrokerClock.parse(zone[1])
    convert = clock.day if days else clock.utc
    return [time and convert(time) for time in written]


def amounts(table: Table, column: str) -> list[Decimal | None]:
    values = table.decimals(column)
    for index, value in enumerate(values):
        if value and abs(value) > LARGEST:
            raise table.error(index, f"the {column} is too large to be right. Correct it.")
    return values


def charges(table: Table, column: str, *, signed: bool) -> list[Decimal | None]:
    """Costs, negative when paid. Unless `signed`, a column with no negative value is negated."""
    values = amounts(table, column)
    paid = not signed and all(value > 0 for value in filter(None, values))
    return [value and -value for value in values] if paid else values


def check_size(
    table: Table, index: int, symbol: str, volume: Decimal | None, price: Decimal | None
) -> None:
    if not symbol or price is None:
        raise table.error(index, f"the {'price' if symbol else 'symbol'} is missing. Fill it in.")
    if volume is None or volume <= 0:
        raise table.error(index, "the volume must be above zero. Correct it.")


def digest(*parts: object) -> str:
    """A hash that serves as the id of a row without one. It is the same at every import."""
    return hashlib.sha256("|".join(map(str, parts)).encode()).hexdigest()[:12]
