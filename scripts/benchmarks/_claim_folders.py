"""The data folders from whose briefs the labelled claims were written, built from the archives."""

import csv
import shutil
import sys
from pathlib import Path

from _targets import real_data, unpack

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tests"))

from support.budgets import add_filings


def stockbench(scratch: Path) -> Path:
    """Its prices and news, with company facts and filings."""
    folder, _ = _companies(scratch)
    unpack("stockbench", folder)
    # StockBench has more of these two companies' accounts than their cut company facts do.
    for ticker in ("JPM", "UNH"):
        (folder / f"{ticker}.companyfacts.json").unlink()
    return folder


def price_files(scratch: Path) -> Path:
    """A year of prices, or five of AAPL and NVDA, with company facts and filings, and no news."""
    folder, tickers = _companies(scratch)
    shutil.copy(scratch / "universe" / "benchmarks" / "SPY.csv", folder)
    for ticker in tickers:
        longer = real_data() / "prices" / f"{ticker}_yfinance_multirow.csv"
        shutil.copy(
            longer if longer.exists() else _closes(scratch, ticker), folder / f"{ticker}.csv"
        )
    return folder


FOLDERS = {each.__name__: each for each in (stockbench, price_files)}


def _companies(scratch: Path) -> tuple[Path, list[str]]:
    """The members of the S&P 500 that have company facts, with their sectors and industries."""
    unpack("research", scratch, "sec/")
    parts = ("constituents.csv", "close_and_adj/", "benchmarks/")
    unpack("universe", scratch, *(f"universe/{part}" for part in parts))
    with (scratch / "universe" / "constituents.csv").open(encoding="utf-8") as file:
        members = {row["Symbol"]: row for row in csv.DictReader(file)}
    filers = {path.stem for path in (scratch / "sec").glob("companyfacts*/*.json")}
    tickers = sorted(t for t in members.keys() & filers if _closes(scratch, t).exists())
    (folder := scratch / "data").mkdir()
    add_filings(folder, scratch, tickers)
    with (folder / "instruments.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["ticker", "currency", "calendar", "kind", "name", "sector", "industry"])
        writer.writerow(["SPY", "USD", "XNYS", "etf", "SPDR S&P 500", "", ""])
        for ticker in tickers:
            about = (
                members[ticker][key] for key in ("Security", "GICS Sector", "GICS Sub-Industry")
            )
            writer.writerow([ticker, "USD", "XNYS", "stock", *about])
    return folder, tickers


def _closes(scratch: Path, ticker: str) -> Path:
    return scratch / "universe" / "close_and_adj" / f"{ticker}.csv"
