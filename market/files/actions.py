"""Splits and dividends as files record them."""

import datetime as dt
import re
from bisect import bisect_left
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path
from statistics import median_high

from ...core.formats.tables import Table, read_table
from ...core.formats.tables.cells import holds_no_value
from ...core.settings.files import FileSettings
from ..records import Bar, Dividend, Split
from ..sources.adjustments import events_in_adjusted_closes
from .headings import DATE, PRICE_COLUMNS
from .sessions import ROWS_JUDGED

_SHARES = r"([1-9]\d{0,8}(?:\.\d{1,9})?)"
RATIO = re.compile(rf"(?i){_SHARES}(?: ?[:/] ?|[ -]for[ -]){_SHARES}")


def read_splits(path: Path, settings: FileSettings) -> list[Split]:
    columns = {"date": DATE, "split": ["ratio", *PRICE_COLUMNS["split"]]}
    table = read_table(path, columns, required=["date", "split"], settings=settings)
    days = []
    for index, (day, ratio) in enumerate(
        zip(table.dates("date"), table.texts("split"), strict=True)
    ):
        if day is None:
            raise table.error(index, "this split has no date. Add the first day on the new shares.")
        if holds_no_value(ratio):
            raise table.error(index, "this split has no ratio. Write it as 4 or 4:1.")
        days.append(day)
    return splits_in(table, days)


def splits_in(table: Table, dates: Sequence[dt.date]) -> list[Split]:
    ratios: dict[dt.date, float] = {}
    for index, (day, ratio) in enumerate(zip(dates, split_ratios(table), strict=True)):
        if ratio != 1 and ratios.setdefault(day, ratio) != ratio:
            raise table.error(index, f"the split of {day} is given twice. Keep the right ratio.")
    return sorted(Split(day, ratio) for day, ratio in ratios.items())


def split_ratios(table: Table) -> list[float]:
    """New shares for each old one, from 4, 4:1, 4/1 or 4-for-1. A row with no split gives 1."""
    pairs = [RATIO.fullmatch(text) for text in table.texts("split")]
    plain = iter(table.where(pair is None for pair in pairs).numbers("split"))
    ratios = [float(pair[1]) / float(pair[2]) if pair else next(plain) or 1 for pair in pairs]
    for index, ratio in enumerate(ratios):
        if ratio < 0:
            raise table.error(index, "a split's ratio cannot be negative. Write it as 4 or 4:1.")
    return ratios


def dividends_in(table: Table, dates: Sequence[dt.date], bars: Sequence[Bar]) -> list[Dividend]:
    """One on a day with no price goes to the next bar, which is the first to show its fall."""
    sessions = [bar.date for bar in bars]
    paid: dict[dt.date, float] = {}
    # A repeated row pays once.
    for day, amount in dict.fromkeys(zip(dates, table.numbers("dividend"), strict=True)):
        if amount and amount > 0 and sessions[0] <= day <= sessions[-1]:
            session = sessions[bisect_left(sessions, day)]
            paid[session] = paid.get(session, 0) + amount
    return sorted(Dividend(day, amount) for day, amount in paid.items())


def actions_behind(
    adjusted: Sequence[Decimal | None], bars: Sequence[Bar]
) -> tuple[list[Split], list[Dividend]]:
    """What the bars' adjusted closes reveal, beyond the noise of their rounding."""
    values = [float(value or 0) for value in adjusted]
    # One that equals its close was not rounded, however few digits it has.
    exponents = [
        int(value.as_tuple().exponent)
        for value, bar in zip(adjusted, bars, strict=True)
        if value and float(value) != bar.close
    ]
    rounding = 10.0 ** median_high(exponents[:ROWS_JUDGED] or [0])
    return events_in_adjusted_closes(bars, values, rounding)
