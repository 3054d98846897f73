"""A price file, as the bars, splits and dividends that it records."""

import datetime as dt
import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...core.errors import BadInput, clip
from ...core.formats.tables import Table, fold, read_table
from ...core.settings.files import FileSettings
from ..records import Bar, Dividend, SessionWarning, Split
from ..sources.adjustments import as_traded, before_dividends
from .actions import actions_behind, dividends_in, read_splits, split_ratios, splits_in
from .flaws import Flaws
from .headings import DATE, PRICE_COLUMNS, metatrader_headings, scale_in
from .plain_prices import read_plain
from .sessions import session_dates

# Vendors round, and take a closing auction's price from another feed than the day's range.
_RANGE_TOLERANCE = 0.01
_MAX_SHARE_OUT_OF_RANGE = 0.2
_MOST_FLAWS = 10
_IN_MONEY = ("open", "high", "low", "close", "adj close")


@dataclass(frozen=True)
class PriceFile:
    """Oldest first, and as traded where the splits are known."""

    table: Table
    bars: Sequence[Bar]
    splits: Sequence[Split]
    dividends: Sequence[Dividend]
    states_splits: bool
    states_dividends: bool
    # As the prices are written: "$", "€" or "CHF".
    currency_sign: str | None
    # About single rows, which may lie after a run's date: so for `data check`, and not for runs.
    notes: Sequence[str]
    # What was left out of the file: whole columns, and cells by their session.
    warnings: Sequence[str]
    session_warnings: Sequence[SessionWarning]


def read_prices(
    path: Path, settings: FileSettings, *, splits_file: Path | None = None, shift_days: int = 0
) -> PriceFile:
    notes: list[str] = []
    flaws = Flaws()
    if plain := not shift_days and read_plain(path, settings):
        table, bars = plain
        dates, rows = [bar.date for bar in bars], range(len(bars))
    else:
        table = _daily_rows(_open(path, settings), flaws, notes)
        dates = [day + dt.timedelta(shift_days) for day in session_dates(table, notes)]
        every_bar = _bars(table, dates)
        rows = _priced_rows_in_order(table, every_bar, notes)
        bars = _with_volumes(table, rows, every_bar, notes)
    dated = _by_session(flaws, table, dates)
    bars = _within_range(table, bars, notes, dated)

    splits = dict(splits_in(table, dates) if table.has("split") else ())
    splits |= dict(read_splits(splits_file, settings) if splits_file else ())
    # Nothing shows whether the prices were adjusted for a split after their last day.
    if later := sorted(day for day in splits if day > bars[-1].date):
        notes.append(f"The split of {_some(later)} is after the last price, and is not undone.")
    dividends = dividends_in(table, dates, bars) if table.has("dividend") else []
    revealed: list[Split] = []
    if table.has("close") and table.has("adj close"):
        adjusted = table.decimals("adj close")
        revealed, derived = actions_behind([adjusted[row] for row in rows], bars)
        dividends = dividends or derived
    elif table.has("dividend") and "stocksplits" in map(fold, table.header):
        # These are the columns of yfinance's history(), which adjusts unless it gives Adj Close.
        bars = before_dividends(bars, dividends)
        notes.append("yfinance lowered these prices for dividends. That was undone.")
    splits = dict(revealed) | splits
    listed = sorted(Split(day, ratio) for day, ratio in splits.items() if day not in later)
    # A split that shows between the two closes proves that Close is as traded already.
    if listed and not revealed:
        bars, dividends, slips = as_traded(bars, listed, dividends)
        if slips:
            notes.append(f"Repaired a jump by a split's ratio on {_some(slips)}.")
    return PriceFile(
        table,
        bars,
        listed,
        dividends,
        states_splits=(table.has("split") or splits_file is not None) and not later,
        states_dividends=table.has("dividend") or table.has("adj close"),
        currency_sign=None if plain else table.currency_sign(_IN_MONEY),
        notes=notes,
        warnings=flaws.general,
        session_warnings=sorted(dated),
    )


def _open(path: Path, settings: FileSettings) -> Table:
    table = read_table(
        path,
        PRICE_COLUMNS,
        required=[],
        settings=settings,
        headings_for=metatrader_headings,
        blank_wide_rows=True,
    )
    if not table.has("date") and _dates_come_first(table):
        table = table.naming(0, "date")
    for column, found in (("date", table.has("date")), ("close", _close_column(table))):
        if not found:
            raise BadInput(
                f"{table.name} has no {column} column among {clip(', '.join(table.header), 120)!r}."
                " Head the columns Date, Open, High, Low, Close and Volume."
            )
    close = table.heading(_close_column(table))
    if table.header.count(close) > 1 or len(set(table.texts("ticker")) - {""}) > 1:
        raise BadInput(f"{table.name} holds several instruments. Save one file for each.")
    return table


def _dates_come_first(table: Table) -> bool:
    """pandas leaves its index unnamed, or under "Price" with its name two rows further down."""
    return not table.header[0] or any(
        fold(row.cells[0]) in ("date", "ticker", *DATE) for row in table.rows[:2]
    )


def _close_column(table: Table) -> str:
    return next((column for column in ("close", "adj close") if table.has(column)), "")


def _daily_rows(table: Table, flaws: Flaws, notes: list[str]) -> Table:
    """Without further headings, totals, footers, and days with no price, dividend or split."""
    close = _close_column(table)
    keep = list(map(_is_a_day, table.texts("date"), table.texts(close)))
    if _last_row_is_cut_off(table):
        keep[-1] = False
    days = flaws.cleared(table.where(keep), close)
    notes += list(flaws.of_rows.values())[:_MOST_FLAWS]
    priced = [(price or 0) > 0 for price in days.numbers(close)]
    if not any(priced):
        raise BadInput(f"{table.name} has a header but no prices. Export it again.")
    priced_lines = {row.line for row in days.where(priced).rows}
    skipped = [
        row.line
        for row in table.rows
        if row.line not in priced_lines and any(re.search(r"\d", cell) for cell in row.cells)
    ]
    if skipped:
        notes.append(
            f"No bar from line {_some(skipped)}: cut off, too many cells, no date or no price."
        )
    events = zip(priced, days.numbers("dividend"), split_ratios(days), strict=True)
    return days.where(has_price or dividend or ratio != 1 for has_price, dividend, ratio in events)


def _by_session(flaws: Flaws, table: Table, dates: list[dt.date]) -> list[SessionWarning]:
    """A row that was left out takes the later of its neighbours' dates."""
    if not flaws.of_rows:
        return []
    lines, found = [row.line for row in table.rows], []
    for line, text in flaws.of_rows.items():
        near = dates[max(0, bisect_right(lines, line) - 1) : bisect_left(lines, line) + 1]
        found.append(SessionWarning(max(near), text))
    return found


def _is_a_day(date: str, close: str) -> bool:
    """Not "Total" or "Highest: 152.4". A price with no date counts, so that it is warned of."""
    if not date:
        return bool(close)
    return bool(re.search(r"\d", date)) and not re.match(r"\D{4,}:", date)


def _last_row_is_cut_off(table: Table) -> bool:
    """It is shorter than the two before it, and so may end in the middle of a number."""
    if len(table.rows) < 3:
        return False
    first, second, last = (len(row.cells) for row in table.rows[-3:])
    return first == second > last and last <= max(table.positions.values())


def _bars(table: Table, dates: list[dt.date]) -> list[Bar]:
    """One for each row, with a close of zero where it has no price."""
    # Zero stands for "none" in these columns.
    opens, highs, lows = (
        [price if price and price > 0 else None for price in table.numbers(column)]
        for column in ("open", "high", "low")
    )
    closes = [close or 0 for close in table.numbers(_close_column(table))]
    return list(map(Bar, dates, opens, highs, lows, closes, table.numbers("volume")))


def _priced_rows_in_order(table: Table, bars: list[Bar], notes: list[str]) -> list[int]:
    priced = [row for row, bar in enumerate(bars) if bar.close > 0]
    first_row: dict[dt.date, int] = {}
    for row in priced:
        bar = bars[row]
        first = first_row.setdefault(bar.date, row)
        if bars[first] != bar:
            raise table.error(
                row,
                f"{bar.date} is also on line {table.rows[first].line}, with other values. "
                "Keep one row for each day.",
            )
    if repeats := len(priced) - len(first_row):
        notes.append(f"Left out {repeats} repeated row(s).")
    return [row for _, row in sorted(first_row.items())]


def _with_volumes(table: Table, rows: list[int], bars: list[Bar], notes: list[str]) -> list[Bar]:
    """The bars of `rows`. The oldest decides between shares and ticks, so no later one can."""
    volumes = [bar.volume for bar in bars]
    if table.has("tick volume") and not volumes[rows[0]]:
        volumes = table.numbers("tick volume")
        notes.append("Volume is the number of price ticks.")
    elif table.has("volume") and (scale := scale_in(table.heading("volume"))) != 1:
        volumes = [volume and round(volume * scale) for volume in volumes]
        notes.append(f"Volume is multiplied by {scale:,.0f}, as its heading says.")
    volumes = [volume if volume is None or volume >= 0 else None for volume in volumes]
    return [bars[row]._replace(volume=volumes[row]) for row in rows]


def _within_range(
    table: Table, bars: list[Bar], notes: list[str], dated: list[SessionWarning]
) -> list[Bar]:
    # The first test saves a call for nearly every bar.
    odd = {
        index: bars[index]
        for index, (_, open_, high, low, close, _) in enumerate(bars)
        if not (open_ and high and low and low <= open_ <= high and low <= close <= high)
        and _is_out_of_range(bars[index])
    }
    if not odd:
        return bars
    days, cause = [bar.date for bar in odd.values()], "the open, high and low do not fit it."
    dated += [
        SessionWarning(d, f"{table.name} gives only its close for {d}: {cause}") for d in days
    ]
    if len(odd) > max(1, len(bars) * _MAX_SHARE_OUT_OF_RANGE):
        cause += " Check that the headings fit the columns, and that all or none are adjusted."
    notes.append(f"Only the close is used on {_some(days)}: {cause}")
    return [
        bar._replace(open=None, high=None, low=None) if index in odd else bar
        for index, bar in enumerate(bars)
    ]


def _is_out_of_range(bar: Bar) -> bool:
    _, open_, high, low, close, _ = bar
    ends = (open_ or close, close)
    high, low = high or max(ends), low or min(ends)
    slack = 1 + _RANGE_TOLERANCE
    return high < low or max(ends) > high * slack or min(ends) * slack < low


def _some(items: Sequence[object]) -> str:
    more = f" and {len(items) - 5} more" if len(items) > 5 else ""
    return ", ".join(map(str, items[:5])) + more
