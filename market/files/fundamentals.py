"""A fundamentals file: one period's accounts in each row."""

import datetime as dt
import re
from dataclasses import replace
from pathlib import Path
from typing import Literal, get_args

from ...core.errors import BadInput, clip
from ...core.formats.tables import Table, fold, read_table
from ...core.settings.files import FileSettings
from ..records import Item, Records, Statement
from ..sources.base import known_after
from .instruments import currency_code
from .names import in_hand_since
from .news import known_at

_ONLY_FILED = ("fee_revenue", "common_income")
_ITEMS: tuple[Item, ...] = tuple(item for item in get_args(Item) if item not in _ONLY_FILED)
_PAID_OUT: tuple[Item, ...] = ("capital_expenditure", "buybacks", "dividends_paid")
_COLUMNS = {item: [] for item in _ITEMS} | {
    "period_end": ["end date", "fiscal date ending", "date"],
    "span": ["period", "timeframe"],
    "filed": ["filing date", "published"],
    "currency": ["reported currency"],
    "revenue": ["revenues", "total revenue", "sales"],
    "eps_diluted": ["diluted eps"],
    "capital_expenditure": ["capex"],
    "assets": ["total assets"],
    "liabilities": ["total liabilities"],
}
_SPANS: dict[str, Literal["quarter", "year"]] = {
    **dict.fromkeys(("quarter", "quarterly", "q", "q1", "q2", "q3", "q4"), "quarter"),
    **dict.fromkeys(("year", "annual", "yearly", "fy"), "year"),
}
_SCALE = re.compile(r"thousand|[mb]illion|\b(?:000s?|mio|mln|mn|bn)\b", re.IGNORECASE)


def read_fundamentals(path: Path, settings: FileSettings, lag: dt.timedelta) -> Records[Statement]:
    """A row with no filing date counts as known `lag` after its period."""
    table = read_table(path, _COLUMNS, required=["period_end", "span"], settings=settings)
    _refuse_units(table)
    amounts: dict[Item, list[float | None]] = {item: table.numbers(item) for item in _ITEMS}
    ends, filings = table.dates("period_end"), table.datetimes("filed")
    rows = zip(ends, table.texts("span"), filings, table.texts("currency"), strict=True)
    statements, newest = [], dt.date.min
    for index, (end, span, filed, currency) in enumerate(rows):
        if end is None or fold(span) not in _SPANS:
            raise table.error(index, "give the period_end, and quarter or year as the span.")
        if filed and filed.date() <= end:
            raise table.error(index, f"filed is not after the period's end, {end}. Correct it.")
        try:
            code = currency_code(currency)
        except BadInput as error:
            raise table.error(index, str(error)) from None
        values: dict[Item, float] = {
            item: abs(value) if item in _PAID_OUT else value
            for item in _ITEMS
            if (value := amounts[item][index]) is not None
        }
        if "net_interest_income" in values and "noninterest_income" in values:
            values.setdefault(
                "revenue", values["net_interest_income"] + values["noninterest_income"]
            )
        known = known_at(filed) or known_after(end + lag)
        newest = max(newest, filed.date() if filed else end)
        statements.append(
            Statement(end, _SPANS[fold(span)], known, code, values, estimated=not filed)
        )
    warnings = list(table.warnings)
    used = table.positions.values()
    if unread := [name for place, name in enumerate(table.header) if name and place not in used]:
        warnings.append(f"{path.name} has columns that are not read: {clip(', '.join(unread))}.")
    in_hand = in_hand_since(path, newest)
    caveat = f"In {path.name}, a row with no filing date counts {lag.days} days after its period."
    versions = _linked(statements)
    return Records(path.name, versions, warnings, in_hand, None if all(filings) else caveat)


def _linked(statements: list[Statement]) -> list[Statement]:
    """Each with the row of its period that was filed before it, which it restates."""
    newest: dict[tuple[dt.date, str], Statement] = {}
    linked = list(statements)
    for at, row in sorted(enumerate(statements), key=lambda pair: pair[1].known_at or 0):
        period = row.period_end, row.span
        before = newest.get(period)
        earlier = before.earlier if before and before.known_at == row.known_at else before
        linked[at] = newest[period] = replace(row, earlier=earlier)
    return linked


def _refuse_units(table: Table) -> None:
    """A scale seldom covers every column: per-share figures and share counts differ."""
    headings = (table.heading(item) for item in _ITEMS if table.has(item))
    titles = (cell for row in table.titles for cell in row.cells)
    units = [
        *(heading for heading in headings if "(" in heading or "[" in heading),
        *(title for title in titles if _SCALE.search(title)),
    ]
    if units:
        raise BadInput(
            f"{table.name} has a unit in the heading {clip(units[0])!r}. Remove it, and write each "
            "amount in full or with its scale, such as 124.3B."
        )
