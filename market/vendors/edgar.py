"""SEC EDGAR: the accounts and filings of companies that are listed in the US."""

import datetime as dt
import json
import zlib
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from ...core.errors import BadInput, DeskError
from ...core.settings import Settings
from ..errors import BadReply, NotCovered, Throttled
from ..files.documents import document_id
from ..kinds.base import Provider, TickerPeriod, serves
from ..kinds.documents import DOCUMENTS, Document
from ..kinds.statements import STATEMENTS
from ..listings import dashed, is_american
from ..records import Records, Statement
from .downloads import Download, Downloads, Request
from .edgar_facts import of_share_class, read_company_facts
from .edgar_filings import NAME, Filing, exhibits_in, read_submissions, refusal_in
from .gate import Gate
from .web import Web

T = TypeVar("T")
SITE, DATA = "https://www.sec.gov", "https://data.sec.gov"
TICKERS_KEPT = dt.timedelta(days=7)
FACTS_KEPT = dt.timedelta(hours=6)
LIST_KEPT = dt.timedelta(minutes=15)
# A filed document never changes.
FILE_KEPT = dt.timedelta(days=3650)
MAX_EXHIBITS = 3


class Edgar(Provider):
    name = NAME

    def __init__(self, settings: Settings, downloads: Downloads, web: Web) -> None:
        self._settings = settings
        self._downloads = downloads
        self._web = web
        # The SEC allows ten requests a second.
        self._gate = Gate(NAME, 0.2, downloads.now)

    @serves(STATEMENTS)
    async def statements(self, ticker: str) -> Records[Statement]:
        uncovered = NotCovered(
            f"{NAME} has no accounts of {ticker}. Choose yfinance as fundamental_data."
        )
        number = await self._company_number(ticker)
        if number is None:
            raise uncovered
        path = f"/api/xbrl/companyfacts/CIK{number:010}.json"
        fetch = partial(self._get, DATA, path, {404: uncovered})
        copy = await self._downloads.get(
            Request(self._gate, f"filings of {ticker}", fetch, read_company_facts, FACTS_KEPT)
        )
        # Foreign companies file once a year, and in shares at home. Yahoo has their quarters.
        has_better = "yfinance" in self._settings.vendors_for(STATEMENTS.setting)
        if not copy.value or (copy.value[-1].foreign and has_better):
            raise uncovered
        return of_share_class(copy.records(copy.value), ticker)

    @serves(DOCUMENTS)
    async def documents(self, period: TickerPeriod) -> Records[Document]:
        """None for a ticker that the SEC does not list, such as a fund or a foreign share."""
        number = await self._company_number(period.ticker)
        if number is None:
            return Records(NAME)
        path = f"/submissions/CIK{number:010}.json"
        recent = await self._download(DATA, path, read_submissions, LIST_KEPT)
        filings = set(recent.value.filings)
        for page in recent.value.older:
            if page.last >= period.first and page.first <= period.last:
                # A page keeps its name when its filings change.
                path, span = f"/submissions/{page.name}", f" from {page.first} to {page.last}"
                older = await self._download(DATA, path, read_submissions, FILE_KEPT, span)
                filings.update(older.value.filings)
        taken = Counter[str]()
        wanted = sorted(filing for filing in filings if filing.filed >= period.first)
        return recent.records([self._document(number, filing, taken) for filing in wanted])

    def _document(self, number: int, filing: Filing, taken: Counter[str]) -> Document:
        folder = f"/Archives/edgar/data/{number}/{filing.accession.replace('-', '')}"
        is_report = filing.period and not filing.form.startswith(("8-K", "6-K"))
        return Document(
            id=document_id(filing.filed, filing.form, taken),
            title=f"{filing.form} for the period to {filing.period}" if is_report else filing.form,
            form=filing.form,
            published=filing.filed,
            known_at=filing.known_at,
            source=NAME,
            files=_FilingFiles(partial(self._download, SITE), folder, filing),
            items=filing.items,
            url=f"{SITE}{folder}/{filing.file}",
        )

    async def _download(
        self, host: str, path: str, parse: Callable[[str], T], kept: dt.timedelta, span: str = ""
    ) -> Download[T]:
        name = path.rpartition("/")[2]
        missing = BadReply(f"{NAME} has no file {name}. Try again later.")
        fetch = partial(self._get, host, path, {404: missing})
        return await self._downloads.get(Request(self._gate, f"{path}{span}", fetch, parse, kept))

    async def _company_number(self, ticker: str) -> int | None:
        if not self._settings.sec_contact:
            raise BadInput(
                "The SEC asks every caller for a contact. Set sec_contact to your name and e-mail."
            )
        if not is_american(ticker):
            return None
        fetch = partial(self._get, SITE, "/files/company_tickers.json", {})
        copy = await self._downloads.get(
            Request(self._gate, "list of companies", fetch, _read_tickers, TICKERS_KEPT)
        )
        return copy.value.get(dashed(ticker))

    async def _get(self, host: str, path: str, refusals: dict[int, DeskError]) -> str:
        refused = Throttled(
            f"{NAME} refused the request. Check that sec_contact is a name and an e-mail address; "
            "if it is, try again in ten minutes."
        )
        url = self._settings.vendor_urls.get("sec_edgar", host) + path
        agent = f"Tickerdesk {self._settings.sec_contact}"
        return await self._web.get(
            NAME, url, agent=agent, refusals={403: refused, **refusals}, refusal_in=refusal_in
        )


@dataclass(frozen=True)
class _FilingFiles:
    download: Callable[[str, Callable[[str], Any], dt.timedelta], Awaitable[Download[Any]]]
    folder: str
    filing: Filing

    @property
    def version(self) -> str:
        return f"{NAME} {self.filing.accession}"

    async def main(self) -> bytes:
        return await self._file(self.filing.file)

    async def exhibits(self, number: str | None) -> Sequence[tuple[str, bytes]]:
        if number is None:
            return []
        path = f"{self.folder}/{self.filing.accession}-index.html"
        listed = (await self.download(path, exhibits_in, FILE_KEPT)).value
        wanted = [(kind, name) for kind, name in listed if kind.partition(".")[0] == number]
        return [(kind, await self._file(name)) for kind, name in wanted[:MAX_EXHIBITS]]

    async def _file(self, name: str) -> bytes:
        packed = await self.download(f"{self.folder}/{name}", _packed, FILE_KEPT)
        return zlib.decompress(packed.value)


def _packed(body: str) -> bytes:
    """Downloads stay in memory, where a filing's HTML takes a tenth of the room when compressed."""
    return zlib.compress(body.encode(), 1)


def _read_tickers(body: str) -> dict[str, int]:
    return {row["ticker"]: int(row["cik_str"]) for row in json.loads(body).values()}
