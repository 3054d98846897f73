"""Exchange rates from a data folder: a pair's own price file, or the ECB's table of them all."""

import io
import zipfile
import zlib
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from ...core.errors import BadInput
from ...core.formats.tables import Upload, read_table
from ...core.formats.tables.files import MEGABYTE, content_of
from ...core.settings.files import FileSettings
from ..errors import NotCovered, UnknownSymbol
from ..kinds.rates import Pair, Rate, chained, closing_rates, inverted
from ..records import Records
from ..sources.file_cache import FileCache
from ..vendors.ecb import EURO, from_euro_rates, reference_rates
from ..vendors.settling import calendar_of
from .listed import ListedPrices

ECB_FILE = "EUROFXREF-HIST"
# As the ECB serves it.
ECB_ARCHIVE = "eurofxref-hist.zip"
_GO_BETWEENS = ("USD", EURO)


class FolderRates:
    def __init__(
        self,
        read_prices: Callable[[str], Awaitable[ListedPrices]],
        cache: FileCache,
        settings: FileSettings,
    ) -> None:
        self._read_prices = read_prices
        self._cache = cache
        self._settings = settings

    async def of(self, pair: Pair, ecb_file: Path | None) -> Records[Rate]:
        """From the pair's file either way round, else the ECB's, else through dollars or euros."""
        if rates := await self._direct(pair, ecb_file):
            return rates
        for between in (currency for currency in _GO_BETWEENS if currency not in pair):
            first = await self._direct(Pair(pair.base, between), ecb_file)
            if first and (second := await self._direct(Pair(between, pair.quote), ecb_file)):
                return chained(first, second)
        other = "" if ecb_file else ", or the ECB's eurofxref-hist.csv"
        raise NotCovered(
            f"Add {pair.quote}{pair.base}.csv or {pair.base}{pair.quote}.csv to the data "
            f"folder{other}."
        )

    async def _direct(self, pair: Pair, ecb_file: Path | None) -> Records[Rate] | None:
        if rates := await self._from_own_file(pair):
            return rates
        if rates := await self._from_own_file(Pair(pair.quote, pair.base)):
            return inverted(rates)
        if ecb_file is None:
            return None
        per_euro = {}
        for currency in set(pair) - {EURO}:
            read = partial(read_ecb_rates, ecb_file, currency, self._settings)
            per_euro[currency] = await self._cache.get((ecb_file, currency), [ecb_file], read)
        if all(rates.items for rates in per_euro.values()):
            return from_euro_rates(pair, per_euro)
        return None

    async def _from_own_file(self, pair: Pair) -> Records[Rate] | None:
        with suppress(UnknownSymbol):
            listed = await self._read_prices(pair.ticker)
            return closing_rates(listed.history, await calendar_of(listed.listing))
        return None


def read_ecb_rates(path: Path, currency: str, settings: FileSettings) -> Records[Rate]:
    """What a euro was worth in `currency`. None are found if the file has no such column."""
    source = _unzipped(path, settings.max_file_mb) if path.name == ECB_ARCHIVE else path
    table = read_table(source, {"date": (), currency: ()}, required=("date",), settings=settings)
    rows = zip(table.dates("date"), table.numbers(currency), strict=True)
    rates = reference_rates((day, value) for day, value in rows if day and value)
    return Records(path.name, rates, table.warnings)


def _unzipped(path: Path, max_mb: int) -> Upload:
    """Up to a byte over the size limit, for which the table reader refuses it."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(content_of(path, max_mb)))
        with archive.open("eurofxref-hist.csv") as table:
            return Upload(path.name, table.read(max_mb * MEGABYTE + 1))
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError):
        raise BadInput(f"{path.name} is damaged, or not the ECB's. Download it again.") from None
