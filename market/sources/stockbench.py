"""A StockBench `storage/` folder. A user's own files beside it add to its data.

Its `stock_indicators` are never read: they repeat a later snapshot under every date.
"""

import datetime as dt
import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from ...core.errors import BadInput, DeskError
from ...core.settings.files import FileSettings
from ..company.sic import classify
from ..errors import MALFORMED, UnknownSymbol
from ..files.instruments import InstrumentRow
from ..files.names import Role
from ..kinds.base import TickerPeriod
from ..records import (
    Article,
    Bar,
    Dividend,
    Instrument,
    Item,
    PriceHistory,
    Records,
    Split,
    Statement,
)
from ..vendors.finnhub import true_stamp
from .base import STATEMENT_LAG, known_after
from .folder import FolderSource

T = TypeVar("T")
# StockBench has 14 days of it, too few to compare with.
_BENCHMARK = "SPY"

# The first field present wins.
_FIELDS: dict[Item, tuple[str, ...]] = {
    "revenue": ("revenues",),
    "gross_profit": ("gross_profit",),
    "operating_income": ("operating_income_loss",),
    "net_income": ("net_income_loss_attributable_to_parent", "net_income_loss"),
    "common_income": ("net_income_loss_available_to_common_stockholders_basic",),
    "eps_diluted": ("diluted_earnings_per_share",),
    "diluted_shares": ("diluted_average_shares",),
    "operating_cash_flow": ("net_cash_flow_from_operating_activities",),
    "assets": ("assets",),
    "liabilities": ("liabilities",),
    "equity": ("equity_attributable_to_parent", "equity"),
    "current_assets": ("current_assets",),
    "current_liabilities": ("current_liabilities",),
    "long_term_debt": ("long_term_debt",),
    "pretax_income": ("income_loss_from_continuing_operations_before_tax",),
    "income_tax": ("income_tax_expense_benefit",),
    "net_interest_income": ("interest_income_expense_operating_net",),
    "noninterest_income": ("noninterest_income",),
    "noninterest_expense": ("noninterest_expense",),
    "credit_loss_provision": ("provision_for_loan_lease_and_other_losses",),
}


class StockBenchSource(FolderSource):
    name = "StockBench"

    def __init__(self, root: Path, folder: Path, settings: FileSettings) -> None:
        super().__init__(folder, settings)
        self._root = root

    @property
    def identity(self) -> str:
        return f"stockbench:{self._root}"

    async def instrument(self, ticker: str) -> Instrument:
        path = self._root / "cache" / "financials" / f"{ticker}.annual.json"
        filed = await self._read("name", [path], lambda: _instrument(ticker, _json(path, [])))
        listing = await self.listing(ticker)
        listed = replace(filed, currency=listing.currency, kind=listing.kind)
        return (await self._stated(ticker)).describe(listed)

    async def companies(self, industry: str | None = None) -> Sequence[Instrument]:
        theirs = {ticker: await self.instrument(ticker) for ticker in self._tickers()}
        priced = set(await self._priced()) - theirs.keys()
        return [*theirs.values(), *(x for x in await super().companies() if x.ticker in priced)]

    async def prices(self, ticker: str) -> PriceHistory:
        if await self._file(ticker, "prices"):
            return await super().prices(ticker)
        days = self._root / "parquet" / ticker / "day"
        if not days.is_dir():
            known = ", ".join(sorted({*self._tickers(), *await self._priced()})[:40])
            raise UnknownSymbol(
                f"The StockBench folder has no {ticker}. Add {ticker}.csv to the data folder, or "
                f"choose one of: {known}."
            )
        actions = self._root / "cache" / "corporate_actions"
        splits, dividends = (actions / f"{ticker}.{kind}.json" for kind in ("splits", "dividends"))
        history = await self._read(
            "prices",
            [days, splits, dividends],
            lambda: _history(days, _json(splits, []), _json(dividends, [])),
        )
        unread = await self._unread_files(ticker)
        return replace(history, warnings=[*history.warnings, *unread]) if unread else history

    async def instrument_rows(self) -> dict[str, InstrumentRow]:
        """StockBench needs no `instruments.csv`, so another program's file stops nothing."""
        try:
            return await super().instrument_rows()
        except BadInput:
            return {}

    async def statements(self, ticker: str) -> Records[Statement]:
        if await self._file(ticker, "companyfacts") or await self._file(ticker, "fundamentals"):
            return await super().statements(ticker)
        folder = self._root / "cache" / "financials"
        annual, quarterly = (folder / f"{ticker}.{span}.json" for span in ("annual", "quarterly"))
        items = await self._read(
            "statements",
            [annual, quarterly],
            lambda: _statements(_json(annual, []), _json(quarterly, [])),
        )
        return Records(self.name, items)

    async def news(self, period: TickerPeriod) -> Records[Article]:
        if await self._file(period.ticker, "news"):
            return await super().news(period)
        # Files are dated in the wrong zone, so an item may be under another day. Read them all.
        folder = self._root / "cache" / "news_by_day" / period.ticker
        return Records(self.name, await self._read("news", [folder], lambda: _articles(folder)))

    async def _file(self, ticker: str, role: Role) -> Path | None:
        """A table that is named for one of StockBench's tickers may hold anything, as trades."""
        is_theirs = (self._root / "parquet" / ticker).is_dir()
        is_chosen = bool((await self._stated(ticker)).file)
        is_benchmark = ticker == _BENCHMARK and (self._folder / f"{ticker}.csv").is_file()
        if role in ("companyfacts", "documents") or not is_theirs or is_chosen or is_benchmark:
            return await super()._file(ticker, role)
        return None

    async def _unread_files(self, ticker: str) -> list[str]:
        """Warnings about files that the user may think are read."""
        tables = (await self._index()).tables
        endings = ("", ".NEWS", ".FUNDAMENTALS", ".SPLITS")
        names = [path.name for path in tables if path.stem.upper() in (ticker + x for x in endings)]
        warnings = []
        if names:
            warnings.append(
                f"Not read, as StockBench has {ticker}: {', '.join(names)}. To use your own files, "
                "name its price file in the file column of instruments.csv."
            )
        try:
            await super().instrument_rows()
        except BadInput as error:
            warnings.append(f"The list of instruments is not read. {error}")
        return warnings

    def _tickers(self) -> list[str]:
        return sorted(path.name for path in (self._root / "parquet").iterdir() if path.is_dir())

    async def _read(self, what: str, paths: list[Path], load: Callable[[], T]) -> T:
        try:
            return await self._cache.get((what, paths[0]), paths, load)
        except DeskError:
            raise
        except (OSError, *MALFORMED) as error:
            where = paths[0].relative_to(self._root).as_posix()
            raise BadInput(
                f"StockBench's {where} cannot be read ({type(error).__name__}). Unpack it again."
            ) from error


def _json(path: Path, absent: Any) -> Any:
    return json.loads(path.read_bytes()) if path.exists() else absent


def _instrument(ticker: str, filings: list[dict[str, Any]]) -> Instrument:
    name = next((filing["company_name"] for filing in filings if filing.get("company_name")), None)
    code = next((str(filing["sic"]) for filing in filings if filing.get("sic")), "")
    sector, industry = classify(code)
    return Instrument(ticker, name, sector=sector, industry=industry)


def _history(days: Path, splits: list[Any], dividends: list[Any]) -> PriceHistory:
    try:
        import pyarrow.parquet
    except ImportError:
        raise DeskError(
            'StockBench prices are Parquet files. Install the extra: pip install ".[parquet]".'
        ) from None
    bars = {}
    for path in days.glob("*.parquet"):
        # A file holds one day, so handing its reading to other threads costs more than it saves.
        file = pyarrow.parquet.ParquetFile(path, pre_buffer=False)
        for row in file.read(use_threads=False).to_pylist():
            day = dt.date.fromisoformat(str(row["date"])[:10])
            open_, high, low, close, volume = (float(row[name]) for name in Bar._fields[1:])
            bars[day] = Bar(day, open_, high, low, close, volume)
    return PriceHistory(
        StockBenchSource.name,
        sorted(bars.values()),
        sorted(
            Split(dt.date.fromisoformat(row["execution_date"]), row["split_to"] / row["split_from"])
            for row in splits
        ),
        sorted(
            Dividend(dt.date.fromisoformat(row["ex_dividend_date"]), row["cash_amount"])
            for row in dividends
        ),
    )


def _statements(annual: list[Any], quarterly: list[Any]) -> list[Statement]:
    # A fourth quarter is never filed: it is the year less three quarters, known with the year.
    filed_with_year = {row["end_date"]: _filed_at(row) for row in annual}
    statements = []
    for row in (*annual, *quarterly):
        period_end = dt.date.fromisoformat(row["end_date"])
        span = "year" if row["timeframe"] == "annual" else "quarter"
        fields = {
            name: field["value"]
            for section in row["financials"].values()
            for name, field in section.items()
        }
        values: dict[Item, float] = {}
        for item, names in _FIELDS.items():
            if name := next((name for name in names if name in fields), None):
                values[item] = float(fields[name])
        if "net_interest_income" in values and "noninterest_income" in values:
            # Its `revenues` are sometimes a lender's fees alone.
            values["revenue"] = values["net_interest_income"] + values["noninterest_income"]
        _mend_balances(values, fields)
        if row["fiscal_period"] == "Q4":
            # StockBench subtracts three quarters from the year, which is wrong for an average.
            values.pop("diluted_shares", None)
        filed = _filed_at(row) or filed_with_year.get(row["end_date"])
        known_at = filed or known_after(period_end + STATEMENT_LAG)
        statements.append(Statement(period_end, span, known_at, "USD", values, estimated=not filed))
    return statements


def _mend_balances(values: dict[Item, float], fields: dict[str, float]) -> None:
    """StockBench fills in what a company does not tag, and gets these two wrong."""
    if not (whole := fields.get("equity")):
        return
    if values.get("equity") == whole:
        values["equity"] -= fields.get("equity_attributable_to_noncontrolling_interest", 0)
    if values.get("liabilities") == -whole and "assets" in values:
        values["liabilities"] = values["assets"] - whole


def _filed_at(row: dict[str, Any]) -> dt.datetime | None:
    if row.get("acceptance_datetime"):
        return _utc(row["acceptance_datetime"])
    return (
        known_after(dt.date.fromisoformat(row["filing_date"])) if row.get("filing_date") else None
    )


def _articles(folder: Path) -> list[Article]:
    """Finnhub's `published_utc` is really UTC+8, and its `datetime` sometimes New York time.

    Reading the first as UTC errs late, which is the safe side.
    """
    return [
        Article(
            title=item["title"],
            summary=item.get("description") or "",
            publisher=item.get("source") or (item.get("publisher") or {}).get("name"),
            url=item.get("url") or item.get("article_url"),
            known_at=_published(item),
        )
        for path in sorted(folder.glob("*.json"))
        for item in _json(path, {})["items"]
        if item.get("title")
    ]


def _published(item: dict[str, Any]) -> dt.datetime | None:
    stamp = item.get("published_utc")
    return true_stamp(item["title"], _utc(stamp)) if stamp else None


def _utc(stamp: str) -> dt.datetime:
    instant = dt.datetime.fromisoformat(stamp)
    return instant if instant.tzinfo else instant.replace(tzinfo=dt.UTC)
