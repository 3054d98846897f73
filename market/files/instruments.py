"""What an instrument is: as `instruments.csv` states it, else as its ticker and dates show."""

import datetime as dt
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import cast, get_args

from ...core.errors import BadInput, clip, nearest
from ...core.formats.markdown import one_line
from ...core.formats.tables import Table, read_table
from ...core.formats.tables.cells import holds_no_value
from ...core.formats.tables.dates import is_date
from ...core.settings.files import FileSettings
from ...core.tickers import parse_ticker
from ..calendars import EVERY_DAY, FIRST_DAY, WEEKDAYS, load_calendar
from ..listings import US, Listing, listing_of
from ..records import AssetClass, Instrument
from .headings import TICKER
from .sessions import ROWS_JUDGED

_COLUMNS = {
    "ticker": TICKER,
    "name": ["company"],
    "exchange": [],
    "currency": [],
    "calendar": [],
    "kind": ["type"],
    "benchmark": [],
    "file": [],
    "shift days": [],
    "sector": ["gics sector"],
    "industry": ["gics sub-industry", "sub-industry", "gics industry"],
    "isin": [],
    "delisted": ["delisting date"],
    "shares per receipt": ["adr ratio"],
}
_ISIN = re.compile(r"[A-Za-z]{2}[A-Za-z0-9]{9}[0-9]")
CURRENCY_CODES = (
    "USD|EUR|GBP|JPY|CHF|CAD|AUD|NZD|CNY|CNH|HKD|SGD|"
    "SEK|NOK|DKK|PLN|CZK|HUF|TRY|ZAR|MXN|BRL|INR|KRW"
)


@dataclass(frozen=True)
class InstrumentRow:
    """One row of `instruments.csv`. None stands for an empty cell."""

    name: str | None = None
    exchange: str | None = None
    currency: str | None = None
    calendar: str | None = None
    kind: AssetClass | None = None
    benchmark: str | None = None
    file: str | None = None
    shift_days: int | None = None
    sector: str | None = None
    industry: str | None = None
    isin: str | None = None
    delisted: dt.date | None = None
    shares_per_receipt: float | None = None
    # That its letters were guessed, or that a cell of it was left out.
    warnings: tuple[str, ...] = ()

    def describe(self, instrument: Instrument) -> Instrument:
        """`instrument` with what this row says of the company."""
        return replace(
            instrument,
            name=self.name or instrument.name,
            exchange=self.exchange or instrument.exchange,
            sector=self.sector or instrument.sector,
            industry=self.industry or instrument.industry,
            isin=self.isin,
            delisted=self.delisted,
            shares_per_receipt=self.shares_per_receipt,
        )


def read_instruments(path: Path, settings: FileSettings) -> dict[str, InstrumentRow]:
    table = read_table(path, _COLUMNS, required=["ticker"], settings=settings)
    table, flaws = _without_flaws(table)
    delisted, shares = table.dates("delisted"), table.numbers("shares per receipt")
    stated: dict[str, InstrumentRow] = {}
    for index, texts in enumerate(zip(*map(table.texts, _COLUMNS), strict=True)):
        cells = dict(zip(_COLUMNS, texts, strict=True))
        try:
            if (ticker := parse_ticker(cells["ticker"])) in stated:
                raise BadInput(f"{ticker} is listed twice. Keep one row.")
            row = _row(cells, delisted[index], shares[index])
        except BadInput as error:
            raise table.error(index, str(error)) from None
        guessed = [] if "".join(texts).isascii() else table.warnings
        stated[ticker] = replace(row, warnings=(*guessed, *flaws[index]))
    return stated


def _without_flaws(table: Table) -> tuple[Table, dict[int, list[str]]]:
    """A bad ISIN or delisting date costs only its cell, and a warning under its row's index."""
    flaws: dict[int, list[str]] = defaultdict(list)
    for column, is_valid, wanted in (
        ("isin", _ISIN.fullmatch, "an ISIN such as US0378331005"),
        ("delisted", is_date, "a date such as 2024-03-28"),
    ):
        cells = enumerate(table.texts(column))
        bad = {n: text for n, text in cells if not (holds_no_value(text) or is_valid(text))}
        for index, text in bad.items():
            problem = f"{column} {clip(text)!r} is not {wanted}, and is left out."
            flaws[index].append(str(table.error(index, problem)))
        table = table.with_cells(column, dict.fromkeys(bad, "")) if bad else table
    return table, flaws


def _row(cells: dict[str, str], delisted: dt.date | None, shares: float | None) -> InstrumentRow:
    def words(column: str, limit: int) -> str | None:
        return None if holds_no_value(cells[column]) else clip(one_line(cells[column]), limit)

    kind, shift = cells["kind"].lower(), cells["shift days"]
    if kind and kind not in get_args(AssetClass):
        known = ", ".join(get_args(AssetClass))
        raise BadInput(f"kind {clip(cells['kind'])!r} is unknown. Use one of {known}.")
    if shift not in ("", "-1", "0", "1", "+1"):
        raise BadInput(f"shift days is {clip(shift)!r}. Use -1, 0 or 1.")
    if shares is not None and shares <= 0:
        raise BadInput(f"shares per receipt is {shares:g}. Give a number above zero, such as 5.")
    return InstrumentRow(
        name=words("name", 80),
        exchange=words("exchange", 40),
        currency=currency_code(cells["currency"]),
        calendar=_calendar(cells["calendar"].upper()) if cells["calendar"] else None,
        kind=cast(AssetClass, kind) if kind else None,
        benchmark=parse_ticker(cells["benchmark"]) if cells["benchmark"] else None,
        file=cells["file"] or None,
        shift_days=int(shift) if shift else None,
        sector=words("sector", 60),
        industry=words("industry", 80),
        isin=None if holds_no_value(cells["isin"]) else cells["isin"].upper(),
        delisted=delisted,
        shares_per_receipt=shares,
    )


def currency_code(text: str) -> str | None:
    if text and not re.fullmatch(r"[A-Za-z]{3,4}", text):
        raise BadInput(f"currency {clip(text)!r} is not a code. Write EUR, say, or GBp for pence.")
    # Case matters here: a small last letter means hundredths, as in GBp for pence.
    return text if text in ("GBp", "ZAc") else text.upper().replace("GBX", "GBp") or None


def _calendar(name: str) -> str:
    if name in (EVERY_DAY, WEEKDAYS):
        return name
    import exchange_calendars

    known = exchange_calendars.get_calendar_names()
    if name not in known:
        raise BadInput(
            f"calendar {clip(name)!r} is unknown.{nearest(name, known)} Use an exchange's code, "
            f"such as XNYS or XMAD, or {WEEKDAYS} or {EVERY_DAY}."
        )
    return exchange_calendars.resolve_alias(name)


def listing_for(
    ticker: str, stated: InstrumentRow, dates: Iterable[dt.date]
) -> tuple[Listing, list[str]]:
    """The listing, and a warning if any of it had to be inferred or is unknown."""
    judged = islice((day for day in dates if day >= FIRST_DAY), ROWS_JUDGED)
    shown, doubt = _shown(ticker, stated, list(judged))
    listing = replace(
        shown,
        calendar=stated.calendar or shown.calendar,
        currency=stated.currency or shown.currency,
        benchmark=stated.benchmark or shown.benchmark,
        kind=stated.kind or shown.kind,
    )
    unstated = [name for name in ("currency", "calendar") if not getattr(stated, name)]
    if not (doubt and unstated):
        return listing, []
    return listing, [f"{ticker} {doubt}. State its {' and '.join(unstated)} in instruments.csv."]


def _shown(ticker: str, stated: InstrumentRow, dates: list[dt.date]) -> tuple[Listing, str | None]:
    spelled = listing_of(ticker)
    bare = ticker.isalnum() or spelled == US
    if not bare and spelled.currency and not ticker.startswith("^"):
        return spelled, None
    every_day = sum(day.weekday() == 5 for day in dates) * 10 > len(dates)
    if re.fullmatch(rf"(?:{CURRENCY_CODES}){{2}}", ticker):
        return listing_of(f"{ticker}=X"), None
    if every_day and (pair := re.fullmatch(r"(\w{2,}?)(USDT|USD|EUR|GBP|JPY)", ticker)):
        return listing_of(f"{pair[1]}-{pair[2]}"), None
    could_be_us = (
        re.fullmatch(r"[A-Z]{1,5}(?:\.[ABC])?|\^\w+", ticker)
        and spelled.calendar == US.calendar
        and stated.currency in (None, US.currency)
        and stated.calendar in (None, US.calendar)
    )
    if could_be_us and (stated.calendar or all(map(load_calendar(US.calendar).is_session, dates))):
        return spelled, "is taken for a US listing in USD, as its ticker and dates fit one"
    if not bare and spelled.currency and spelled.calendar != US.calendar:
        return spelled, None
    calendar = EVERY_DAY if every_day else WEEKDAYS
    days = "day" if every_day else "weekday"
    doubt = "has an unknown listing"
    if not stated.calendar:
        doubt += f", so every {days} counts as a session that closes at midnight UTC"
    return Listing(calendar, None, None, spelled.kind), doubt
