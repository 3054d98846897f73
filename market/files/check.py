"""Shows how a file of a data folder is read, so that the user can check the reading."""

import datetime as dt
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from ...core.asof import AsOf
from ...core.facts import format_amount, format_price
from ...core.settings.files import FileSettings
from ..calendars import load_calendar
from ..prices import prices_as_of
from ..records import Bar, Records
from ..sources.base import statement_lag
from ..sources.folder import FolderSource
from ..sources.sanity import sound_prices
from .actions import read_splits
from .company_facts import read_company_facts_file
from .fundamentals import read_fundamentals
from .instruments import read_instruments
from .listed import ListedPrices
from .names import INSTRUMENTS, role_of, symbol_of
from .news import read_news
from .rates import ECB_FILE, read_ecb_rates

Report = tuple[str, dict[str, Any]]
_SHOWN = 3


async def check_file(path: Path, ticker: str | None, settings: FileSettings) -> Report:
    """As text and as data. The file's name says what it holds."""
    source = FolderSource(path.parent, settings)
    if role_of(path) == "news":
        news = read_news(path, settings)
        lines = [f"{_known(item.known_at)}: {item.title}" for item in news.items]
        return _records_report(news, "articles", lines)
    if role_of(path) in ("companyfacts", "fundamentals"):
        if role_of(path) == "companyfacts":
            accounts = read_company_facts_file(path, ticker or symbol_of(path))
        else:
            listing = await source.listing(ticker or symbol_of(path))
            accounts = read_fundamentals(path, settings, statement_lag(listing))
        # Each version links to those before it, which the report has already.
        accounts = replace(accounts, items=[replace(s, earlier=None) for s in accounts.items])
        lines = [
            f"{_known(item.known_at)}: {item.span} to {item.period_end}, "
            + ", ".join(f"{name} {value:,.12g}" for name, value in item.values.items())
            for item in accounts.items
        ]
        return _records_report(accounts, "statements", lines)
    if role_of(path) == "splits":
        splits = read_splits(path, settings)
        lines = [f"{day}: {ratio:g} new shares for each old" for day, ratio in splits]
        rows = [split._asdict() for split in splits]
        return _records_report(Records(path.name, rows), "splits", lines)
    if symbol_of(path) == ECB_FILE:
        rates = read_ecb_rates(path, "USD", settings)
        lines = [f"{rate.date}: {rate.value:g} USD for a euro" for rate in rates.items]
        return _records_report(rates, "rates", lines)
    if path.stem.upper() == INSTRUMENTS:
        rows = {name: asdict(row) for name, row in read_instruments(path, settings).items()}
        warnings = sorted({warning for row in rows.values() for warning in row.pop("warnings")})
        lines = [
            f"{name}: " + ", ".join(f"{key} {value}" for key, value in row.items() if value)
            for name, row in rows.items()
        ]
        return _with_warnings(lines, warnings), {"instruments": rows, "warnings": warnings}
    named = (
        name for name, row in (await source.instrument_rows()).items() if row.file == path.name
    )
    ticker = ticker or next(named, symbol_of(path))
    return _price_report(ticker, await source.read(ticker, path))


def _price_report(ticker: str, listed: ListedPrices) -> Report:
    history = replace(listed.history, bars=listed.file.bars)
    listing, table = listed.listing, listed.file.table
    calendar = load_calendar(listing.calendar)
    # Seen from the far future, so that every bar is shown, in the shares of the last one.
    end = AsOf(calendar.closes[-1], calendar.sessions[-1], live=False)
    prices = sound_prices(prices_as_of(history, calendar, end), ticker, listing.currency)
    bars = prices.bars
    warnings = [*table.warnings, *listed.file.notes, *prices.warnings]
    if bars and (closed := [bar.date for bar in bars if not calendar.is_session(bar.date)]):
        warnings.append(
            f"{len(closed)} bar(s) are on days outside the {calendar.name} calendar, "
            f"the last on {closed[-1]}. Runs leave them out."
        )
    columns = {name: table.heading(name) for name in table.positions}
    layout = f"{table.encoding}, separated by {table.separator!r}; " if table.encoding else ""
    lines = [
        f"{table.name}: {len(bars):,} daily bars of {ticker}; currency "
        f"{listing.currency or 'unknown'}; calendar {calendar.name}",
        f"Read as: {layout}" + ", ".join(f"{name} = {cell!r}" for name, cell in columns.items()),
        f"Dividends: {len(prices.dividends)}. Splits: {len(prices.splits)}"
        + (". These bars are in the shares of the last one." if prices.splits else "."),
        "",
        "date      " + "".join(f"{name:>13}" for name in Bar._fields[1:]),
        *_ends([_bar_line(bar) for bar in bars]),
    ]
    data = {
        "ticker": ticker,
        "currency": listing.currency,
        "calendar": calendar.name,
        "columns": columns,
        "bars": [bar._asdict() for bar in bars],
        "splits": [split._asdict() for split in prices.splits],
        "dividends": [dividend._asdict() for dividend in prices.dividends],
        "warnings": warnings,
    }
    return _with_warnings(lines, warnings), data


def _records_report(records: Records[Any], what: str, lines: list[str]) -> Report:
    lines = [f"{records.source}: {len(lines):,} {what}", *_ends(lines)]
    warnings = [*records.warnings, *filter(None, [records.caveat])]
    return _with_warnings(lines, warnings), {what: records.items, "warnings": warnings}


def _known(instant: dt.datetime | None) -> str:
    return f"Known from {instant:%Y-%m-%d %H:%M} UTC" if instant else "Undated, so for today only"


def _bar_line(bar: Bar) -> str:
    cells = ["-" if price is None else format_price(price) for price in bar[1:5]]
    cells.append("-" if bar.volume is None else format_amount(bar.volume))
    return f"{bar.date}" + "".join(f"{cell:>13}" for cell in cells)


def _ends(lines: list[str]) -> list[str]:
    return lines if len(lines) <= 2 * _SHOWN else [*lines[:_SHOWN], "...", *lines[-_SHOWN:]]


def _with_warnings(lines: list[str], warnings: list[str]) -> str:
    return "\n".join([*lines, *(f"Warning: {warning}" for warning in warnings)])
