"""Alpha Vantage: share prices as traded, and news that reaches back in time."""

import csv
import datetime as dt
import json
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar
from zoneinfo import ZoneInfo

from ...core.errors import BadInput, clip
from ...core.settings import Settings
from ..errors import NoData, NotCovered, Throttled, TooFast, UnknownSymbol
from ..kinds.base import DateRange, TickerPeriod, serves
from ..kinds.news import GENERAL_NEWS, NEWS
from ..listings import dashed, is_american, listing_of
from ..records import Article, Bar, Dividend, Instrument, PriceHistory, Records, Split, finite
from ..sources.base import Source
from .downloads import Download, Downloads, Request
from .gate import Gate
from .settling import calendar_of, last_settled, settled_at
from .web import Web

T = TypeVar("T")
NAME = "Alpha Vantage"
KEY_VARIABLE = "ALPHA_VANTAGE_API_KEY"
# A free key has 25 requests a day, so copies are kept for long.
PRICES_KEPT = dt.timedelta(hours=6)
ACTIONS_KEPT = dt.timedelta(days=4)
NEWS_KEPT = dt.timedelta(hours=1)
SETTLED_KEPT = dt.timedelta(days=30)
# Its scale runs from 0 to 1. Below this, an article only mentions the ticker.
LEAST_RELEVANCE = 0.35
_SUFFIXES = {
    "L": "LON",
    "TO": "TRT",
    "V": "TRV",
    "DE": "DEX",
    "BO": "BSE",
    "SS": "SHH",
    "SZ": "SHZ",
}
# Its stamps name no zone. They are UTC or New York time; the later reading is the safe one.
_ZONE = ZoneInfo("America/New_York")


class _NeedsPaidKey(NotCovered):
    pass


class AlphaVantage(Source):
    name = NAME

    def __init__(self, settings: Settings, downloads: Downloads, web: Web) -> None:
        self._settings = settings
        self._downloads = downloads
        self._web = web
        self._gate = Gate(NAME, 1.2, downloads.now)
        self._size = "full"

    async def instrument(self, ticker: str) -> Instrument:
        symbol = _symbol(ticker)
        fetch = partial(self._query, function="SYMBOL_SEARCH", keywords=symbol)
        read = partial(_read_match, ticker, symbol)
        request = Request(self._gate, f"name of {ticker}", fetch, read, SETTLED_KEPT)
        return (await self._downloads.get(request)).value

    async def prices(self, ticker: str) -> PriceHistory:
        symbol, calendar = _symbol(ticker), await calendar_of(listing_of(ticker))
        since = settled_at(calendar, self._downloads.now())
        what, daily = f"prices of {ticker}", partial(self._daily, symbol)
        read = partial(_read_bars, ticker)
        bars = await self._downloads.get(Request(self._gate, what, daily, read, PRICES_KEPT, since))
        # If these fail, the prices fail too: without them a split would look like a crash.
        splits = await self._actions("SPLITS", ticker, _read_splits, since)
        dividends = await self._actions("DIVIDENDS", ticker, _read_dividends, since)
        warnings = [*bars.warnings, *splits.warnings, *dividends.warnings]
        if len(bars.value) == 100:
            warnings.append(f"{NAME} gives a free key only the latest 100 sessions.")
        oldest = min(copy.fetched_at for copy in (bars, splits, dividends))
        return PriceHistory(
            NAME,
            bars.value,
            splits.value,
            [paid for paid in dividends.value if paid.date >= bars.value[0].date],
            warnings,
            final_through=last_settled(calendar, oldest),
        )

    @serves(NEWS)
    async def news(self, period: TickerPeriod) -> Records[Article]:
        ticker = period.ticker
        listing = listing_of(ticker)
        symbol = (
            f"CRYPTO:{ticker.rpartition('-')[0]}" if listing.kind == "crypto" else _symbol(ticker)
        )
        return await self._news(ticker, period, symbol, tickers=symbol)

    @serves(GENERAL_NEWS)
    async def general_news(self, period: DateRange) -> Records[Article]:
        # Several topics would select only the articles that have them all.
        return await self._news("the economy", period, None, topics="economy_macro")

    async def _news(
        self, subject: str, period: DateRange, symbol: str | None, **choice: str
    ) -> Records[Article]:
        first, last = period.first, period.last
        fetch = partial(
            self._query,
            function="NEWS_SENTIMENT",
            time_from=f"{first - dt.timedelta(days=1):%Y%m%d}T0000",
            time_to=f"{last + dt.timedelta(days=1):%Y%m%d}T0600",
            limit="1000",
            **choice,
        )
        over = dt.datetime.combine(last + dt.timedelta(days=2), dt.time(0), dt.UTC)
        past = over < self._downloads.now()
        copy = await self._downloads.get(
            Request(
                self._gate,
                f"news of {subject} from {first} to {last}",
                fetch,
                partial(_read_news, symbol),
                SETTLED_KEPT if past else NEWS_KEPT,
                over if past else None,
            )
        )
        return copy.records(
            [
                replace(a, known_at=a.known_at and min(a.known_at, copy.fetched_at))
                for a in copy.value
            ]
        )

    async def _actions(
        self, function: str, ticker: str, read: Callable[[str], T], since: dt.datetime
    ) -> Download[T]:
        fetch = partial(self._query, function=function, symbol=_symbol(ticker))
        what = f"{function.lower()} of {ticker}"
        return await self._downloads.get(
            Request(self._gate, what, fetch, read, ACTIONS_KEPT, since)
        )

    async def _daily(self, symbol: str) -> str:
        ask = partial(self._query, function="TIME_SERIES_DAILY", symbol=symbol, datatype="csv")
        try:
            return await ask(outputsize=self._size)
        except _NeedsPaidKey:
            self._size = "compact"
        await self._gate.wait_for_turn()
        return await ask(outputsize=self._size)

    async def _query(self, **params: str) -> str:
        key = self._settings.api_key(KEY_VARIABLE) or self._settings.api_key("ALPHAVANTAGE_API_KEY")
        if key is None:
            raise BadInput(f"{NAME} needs a key. Set {KEY_VARIABLE}, or change data_vendors.")
        host = self._settings.vendor_urls.get("alpha_vantage", "https://www.alphavantage.co")
        reply = await self._web.get(NAME, f"{host}/query", params | {"apikey": key})
        body = self._settings.scrub(reply)
        _raise_notice(body, params.get("symbol") or params.get("tickers") or "that")
        return body


def _raise_notice(body: str, symbol: str) -> None:
    """Every refusal comes as HTTP 200 with a one-line object, whatever format was asked for."""
    found = re.match(r'\s*\{\s*"(?:Information|Note|Error Message)"\s*:\s*"(.*)"', body)
    if found is None:
        return
    notice = found[1].lower()
    # This notice goes on to name the daily limit and the premium endpoints, so it is tried first.
    if any(words in notice for words in ("spreading out", "burst pattern")):
        raise TooFast(
            f"{NAME} takes one request a second from a free key, and got more. Another program "
            "may be using the key. Try again in a minute."
        )
    if re.search(r"premium (feature|endpoint)\b", notice):
        raise _NeedsPaidKey(f"{NAME} keeps that for paid keys. Choose another in data_vendors.")
    if any(words in notice for words in ("rate limit", "frequency", "per day", "per second")):
        raise Throttled(
            f"{NAME} is throttling this key (a free one has 25 requests a day). Try again later."
        )
    if "apikey" in notice or "api key" in notice:
        raise BadInput(f"{NAME} does not accept the key. Correct {KEY_VARIABLE}.")
    if "invalid" in notice:
        raise UnknownSymbol(f"{NAME} does not know the symbol {symbol}. Check its spelling.")
    raise NoData(f"{NAME} has nothing for {symbol}: {clip(found[1], 120)!r}. Try other dates.")


def _symbol(ticker: str) -> str:
    if is_american(ticker):
        return dashed(ticker)
    base, _, suffix = ticker.rpartition(".")
    if suffix not in _SUFFIXES or listing_of(ticker).kind != "stock":
        raise NotCovered(f"{NAME} is not read for {ticker}. Choose yfinance in data_vendors.")
    return f"{base}.{_SUFFIXES[suffix]}"


def _read_bars(ticker: str, body: str) -> list[Bar]:
    rows: list[dict[str, Any]]
    if body.lstrip().startswith("{"):
        rows = [
            {"timestamp": day} | {name.partition(" ")[2]: value for name, value in row.items()}
            for day, row in json.loads(body)["Time Series (Daily)"].items()
        ]
    elif body.startswith("timestamp,"):
        rows = list(csv.DictReader(body.splitlines()))
    else:
        raise ValueError("neither CSV nor JSON")
    bars = {}
    for row in rows:
        day = dt.date.fromisoformat(row["timestamp"])
        open_, high, low, close, volume = (finite(row[name]) for name in Bar._fields[1:])
        if close > 0:
            bars[day] = Bar(day, open_ or None, high or None, low or None, close, volume)
    if not bars:
        raise NoData(f"{NAME} knows {ticker} but has no prices for it. Choose another vendor.")
    return [bars[day] for day in sorted(bars)]


def _read_splits(body: str) -> list[Split]:
    return sorted(
        Split(dt.date.fromisoformat(row["effective_date"]), finite(row["split_factor"]))
        for row in json.loads(body)["data"]
        if float(row["split_factor"]) > 0
    )


def _read_dividends(body: str) -> list[Dividend]:
    return sorted(
        Dividend(dt.date.fromisoformat(row["ex_dividend_date"]), finite(row["amount"]))
        for row in json.loads(body)["data"]
        if "None" not in (row["ex_dividend_date"], row["amount"])
    )


def _read_match(ticker: str, symbol: str, body: str) -> Instrument:
    """Only the very symbol counts: a near match is another company."""
    for match in json.loads(body)["bestMatches"]:
        if match["1. symbol"] == symbol:
            currency = "GBp" if match["8. currency"] == "GBX" else match["8. currency"]
            kind = "etf" if match["3. type"] == "ETF" else "stock"
            return Instrument(ticker, match["2. name"], None, currency, kind)
    raise UnknownSymbol(f"{NAME} has no name for {ticker}. Check its spelling.")


def _read_news(symbol: str | None, body: str) -> list[Article]:
    return [
        Article(
            item["title"],
            item.get("summary") or "",
            item.get("source"),
            item.get("url"),
            _stamp(item),
        )
        for item in json.loads(body)["feed"]
        if item.get("title") and (symbol is None or _relevance(item, symbol) >= LEAST_RELEVANCE)
    ]


def _relevance(item: dict[str, Any], symbol: str) -> float:
    scores = item.get("ticker_sentiment") or ()
    return max((float(s["relevance_score"]) for s in scores if s["ticker"] == symbol), default=1)


def _stamp(item: dict[str, Any]) -> dt.datetime | None:
    if not item.get("time_published"):
        return None
    stamp = dt.datetime.fromisoformat(item["time_published"]).replace(tzinfo=_ZONE)
    # Midnight stands for a day with no time.
    return (stamp + dt.timedelta(days=stamp.time() == dt.time(0))).astimezone(dt.UTC)
