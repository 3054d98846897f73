"""One instrument's price file, with all that its folder says about it."""

import datetime as dt
from dataclasses import dataclass, replace
from pathlib import Path

from ...core.checks.vocabulary import CURRENCY_SIGNS, SHARED_SIGNS
from ...core.currencies import MINOR_UNITS, spelled_out
from ...core.settings.files import FileSettings
from ..calendars import EVERY_DAY, LONDON_DAYS, Calendar, load_calendar
from ..listings import Listing, listing_of
from ..records import Adjustment, PriceHistory
from ..sources.currency_closes import repeat_their_opens
from ..vendors.settling import SETTLING
from .instruments import InstrumentRow, currency_code, listing_for
from .names import saved_at
from .prices import PriceFile, read_prices
from .sessions import ROWS_JUDGED


@dataclass(frozen=True)
class ListedPrices:
    file: PriceFile
    listing: Listing
    history: PriceHistory


def read_listed_prices(
    ticker: str, path: Path, splits_file: Path | None, stated: InstrumentRow, settings: FileSettings
) -> ListedPrices:
    file = read_prices(path, settings, splits_file=splits_file, shift_days=stated.shift_days or 0)
    listing, warnings = _listing(ticker, file, stated)
    warnings += [*stated.warnings, *file.warnings]
    if listing.kind in ("stock", "etf"):
        warnings += _adjustment_labels(file)
    if listing.kind == "fx" and repeat_their_opens(file.bars[:ROWS_JUDGED]):
        # The file is Yahoo's, whose days end at midnight in London.
        listing = replace(listing, calendar=stated.calendar or LONDON_DAYS)
    if listing.calendar == EVERY_DAY and stated.shift_days is None and _lost_its_times(file):
        warnings.append(
            f"{path.name} has TradingView's layout but no times. If they were cut off west of "
            "UTC, each bar is dated a day early: set shift days in instruments.csv to 1, else to 0."
        )
    # Drop bars outside the calendar, such as FX hours on a Sunday: each would count as a day.
    calendar = load_calendar(listing.calendar)
    bars = [bar for bar in file.bars if bar.date in calendar.session_set]
    final = _final_through(bars[-1].date, calendar, saved_at(path)) if bars else None
    history = PriceHistory(
        path.name, bars, file.splits, file.dividends, warnings, file.session_warnings, final
    )
    return ListedPrices(file, listing, replace(history, unlisted=_unlisted(file)))


def _unlisted(file: PriceFile) -> frozenset[Adjustment]:
    stated: dict[Adjustment, bool] = {
        "splits": file.states_splits,
        "dividends": file.states_dividends and file.table.has("close"),
    }
    return frozenset(name for name, is_stated in stated.items() if not is_stated)


def _listing(ticker: str, file: PriceFile, stated: InstrumentRow) -> tuple[Listing, list[str]]:
    """Its currency is the stated one, else the one that the prices' sign names, else the usual."""
    sign = file.currency_sign or ""
    named = None if sign in SHARED_SIGNS else CURRENCY_SIGNS.get(sign)
    known = replace(stated, currency=stated.currency or currency_code(named or ""))
    listing, warnings = listing_for(ticker, known, (bar.date for bar in file.bars))
    usual = listing_of(ticker).currency
    # London also lists funds in pounds and dollars, and a wrong guess there is a hundredfold.
    fits = usual in SHARED_SIGNS.get(sign, {known.currency}) if sign else usual not in MINOR_UNITS
    if listing.currency and not (fits or stated.currency):
        written = f"writes its prices with {sign}, and " if sign else ""
        warnings.append(
            f"{file.table.name} {written}is taken to be in {spelled_out(listing.currency)}. "
            "Confirm or correct its currency in instruments.csv."
        )
    return listing, warnings


def _final_through(last: dt.date, calendar: Calendar, saved: dt.datetime) -> dt.date | None:
    """The day before `last`, if the file was saved while that session's bar was still forming."""
    day, close = dt.timedelta(days=1), calendar.close_of(last)
    return last - day if close - day < saved < close + SETTLING else None


def _adjustment_labels(file: PriceFile) -> list[str]:
    name, labels = file.table.name, []
    if not file.states_splits:
        labels.append(
            f"{name} may be adjusted for later splits, so its prices may differ "
            "from those that traded, and from per-share figures."
        )
    if not file.table.has("close"):
        labels.append(f"{name} has only adjusted closes, which are below the prices that traded.")
    elif not file.states_dividends:
        labels.append(
            f"{name} lists no dividends: returns omit them unless its prices are adjusted."
        )
    return labels


def _lost_its_times(file: PriceFile) -> bool:
    table = file.table
    if table.header[:2] != ["time", "open"]:
        return False
    first = table.texts("date")[0]
    return ":" not in first and not first.isdigit()
