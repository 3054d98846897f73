"""A folder of the user's own files. docs/files.md gives their formats."""

import zlib
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import get_args

from ...core.errors import BadInput, DeskError, clip
from ...core.settings.files import FileSettings
from ..errors import UnknownSymbol
from ..files.company_facts import if_its_own, read_company_facts_file
from ..files.documents import list_documents
from ..files.fundamentals import read_fundamentals
from ..files.instruments import InstrumentRow, read_instruments
from ..files.listed import ListedPrices, read_listed_prices
from ..files.names import INSTRUMENTS, FolderIndex, Role, entries_of, role_of, symbol_of
from ..files.news import read_news
from ..files.rates import ECB_ARCHIVE, ECB_FILE, FolderRates
from ..kinds.base import TickerPeriod, serves
from ..kinds.documents import DOCUMENTS, Document
from ..kinds.news import NEWS
from ..kinds.rates import EXCHANGE_RATES, Pair, Rate
from ..kinds.statements import STATEMENTS
from ..kinds.symbols import SYMBOLS, Symbol
from ..listings import Listing
from ..records import Article, Instrument, PriceHistory, Records, Statement
from .base import Source, statement_lag
from .file_cache import FileCache


class FolderSource(Source):
    name = "data folder"

    def __init__(self, folder: Path, settings: FileSettings) -> None:
        self._folder = folder
        self._settings = settings
        self._cache = FileCache()

    @property
    def identity(self) -> str:
        return f"folder:{self._folder}"

    async def revision(self, ticker: str) -> str:
        sums = []
        for role in get_args(Role):
            # A file that cannot be found is reported by whoever reads it.
            with suppress(DeskError):
                if path := await self._file(ticker, role):
                    checksum = partial(_checksum, path)
                    sums.append(await self._cache.get(("checksum", path), [path], checksum))
        return f"{zlib.crc32(repr((sums, await self._stated(ticker))).encode()):08x}"

    async def listing(self, ticker: str) -> Listing:
        if await self._file(ticker, "prices"):
            return (await self.read(ticker)).listing
        # A holding or a stored call may have no file. `prices` reports that, when asked.
        return await super().listing(ticker)

    async def instrument(self, ticker: str) -> Instrument:
        stated, listing = await self._stated(ticker), await self.listing(ticker)
        return stated.describe(Instrument(ticker, currency=listing.currency, kind=listing.kind))

    async def companies(self, industry: str | None = None) -> Sequence[Instrument]:
        rows = await self.instrument_rows()
        return [
            row.describe(Instrument(name, kind=row.kind or "stock")) for name, row in rows.items()
        ]

    async def prices(self, ticker: str) -> PriceHistory:
        return (await self.read(ticker)).history

    @serves(STATEMENTS)
    async def statements(self, ticker: str) -> Records[Statement]:
        if path := await self._file(ticker, "companyfacts"):
            read = partial(read_company_facts_file, path, ticker)
            filed = await self._cache.get((path, ticker), [path], read)
            return if_its_own(filed, ticker, (await self._stated(ticker)).name)
        if (path := await self._file(ticker, "fundamentals")) is None:
            return Records(self.name)
        lag = statement_lag(await self.listing(ticker))
        read = partial(read_fundamentals, path, self._settings, lag)
        return await self._cache.get((path, lag), [path], read)

    @serves(NEWS)
    async def news(self, period: TickerPeriod) -> Records[Article]:
        if (path := await self._file(period.ticker, "news")) is None:
            return Records(self.name)
        return await self._cache.get(path, [path], lambda: read_news(path, self._settings))

    @serves(DOCUMENTS)
    async def documents(self, period: TickerPeriod) -> Records[Document]:
        if (folder := await self._file(period.ticker, "documents")) is None:
            return Records(self.name)
        return await self._cache.get(folder, [folder], lambda: list_documents(folder))

    @serves(EXCHANGE_RATES)
    async def rates(self, pair: Pair) -> Records[Rate]:
        files = FolderRates(self.read, self._cache, self._settings)
        table, archive = (await self._index()).find(ECB_FILE, "prices"), self._folder / ECB_ARCHIVE
        return await files.of(pair, table or (archive if archive.is_file() else None))

    @serves(SYMBOLS)
    async def symbols(self, isin: str) -> Records[Symbol]:
        rows = (await self.instrument_rows()).items()
        return Records(self.name, [Symbol(ticker) for ticker, row in rows if row.isin == isin])

    async def instrument_rows(self) -> dict[str, InstrumentRow]:
        """The rows of `instruments.csv`, by ticker."""
        if (path := (await self._index()).find(INSTRUMENTS, "prices")) is None:
            return {}
        return await self._cache.get(path, [path], lambda: read_instruments(path, self._settings))

    async def read(self, ticker: str, path: Path | None = None) -> ListedPrices:
        """The ticker's prices, from `path` if one is given and else from its own file."""
        if (prices := path or await self._file(ticker, "prices")) is None:
            raise UnknownSymbol(
                f"The data folder has no {ticker}.csv. Check the ticker, or add the file. "
                f"It has prices for: {clip(', '.join(await self._priced()), 300) or 'none'}."
            )
        stated, splits = await self._stated(ticker), await self._file(ticker, "splits")
        return await self._cache.get(
            (ticker, prices, splits, stated),
            [prices, splits or prices],
            lambda: read_listed_prices(ticker, prices, splits, stated, self._settings),
        )

    async def _priced(self) -> list[str]:
        tables = (await self._index()).tables
        symbols = {symbol_of(path) for path in tables if role_of(path) == "prices"}
        return sorted(symbols - {INSTRUMENTS, ECB_FILE})

    async def _stated(self, ticker: str) -> InstrumentRow:
        return (await self.instrument_rows()).get(ticker, InstrumentRow())

    async def _file(self, ticker: str, role: Role) -> Path | None:
        index = await self._index()
        if role != "prices" or not (name := (await self._stated(ticker)).file):
            return index.find(ticker, role)
        if path := next((path for path in index.tables if path.name.lower() == name.lower()), None):
            return path
        raise BadInput(
            f"instruments.csv gives {clip(name)!r} for {ticker}, and the data folder "
            "has no such table. Correct the name."
        )

    async def _index(self) -> FolderIndex:
        folder = self._folder
        return await self._cache.get(folder, [folder], lambda: FolderIndex(entries_of(folder)))


def _checksum(path: Path) -> int:
    """Of a file's content, or of the names in a folder."""
    if path.is_dir():
        return zlib.crc32(repr([entry.name for entry in entries_of(path)]).encode())
    total = 0
    with suppress(OSError), path.open("rb") as stream:
        while block := stream.read(1 << 20):
            total = zlib.crc32(block, total)
    return total
