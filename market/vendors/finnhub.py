"""Finnhub: news of North American companies by date, and the latest general news."""

import datetime as dt
import html
import json
import re
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from ...core.checks.later_dates import MONTHS
from ...core.errors import BadInput
from ...core.settings import Settings
from ..errors import NotCovered
from ..kinds.base import DateRange, Provider, TickerPeriod, serves
from ..kinds.news import GENERAL_NEWS, NEWS
from ..listings import is_american
from ..records import Article, Records
from ..sources.base import known_after
from .downloads import Downloads, Request
from .gate import Gate
from .web import Web

NAME = "Finnhub"
KEY_VARIABLE = "FINNHUB_API_KEY"
NEWS_KEPT = dt.timedelta(hours=1)
SETTLED_KEPT = dt.timedelta(days=30)
# A reply holds only the newest 250 or so of the period's articles.
_FULL_REPLY = 240
# "Transcript : Acme Presents at ..., May-13-2025 10" or "..., Q1 2025 Earnings Call, Apr 15, 2025".
_TRANSCRIPT = re.compile(r"Transcript ?:.*, ([A-Z][a-z]{2})[- ](\d\d)(?:-|, )(\d{4})")
_FREE_HISTORY = dt.timedelta(days=365)


class Finnhub(Provider):
    name = NAME

    def __init__(self, settings: Settings, downloads: Downloads, web: Web) -> None:
        self._host = settings.vendor_urls.get("finnhub", "https://finnhub.io")
        self._key = settings.api_key(KEY_VARIABLE)
        self._downloads = downloads
        self._web = web
        # A free key has 60 requests a minute.
        self._gate = Gate(NAME, 1.0, downloads.now)

    @serves(NEWS)
    async def news(self, period: TickerPeriod) -> Records[Article]:
        ticker, now = period.ticker, self._downloads.now()
        if not (is_american(ticker) or ticker.endswith((".TO", ".V"))):
            raise NotCovered(f"{NAME} has news only of North American companies.")
        # Its days are UTC days, and an American evening falls on the next one.
        first, last = period.first, period.last + dt.timedelta(days=1)
        asked = {"symbol": ticker, "from": str(first), "to": str(last)}
        over = dt.datetime.combine(last + dt.timedelta(days=1), dt.time(), dt.UTC)
        what = f"news of {ticker} from {first} to {last}"
        found = await self._get(what, "company-news", asked, over if over < now else None)
        if not found.items and last < (now - _FREE_HISTORY).date():
            raise NotCovered(f"{NAME} gives a free key only the news of the last year.")
        return replace(found, latest_only=len(found.items) >= _FULL_REPLY)

    @serves(GENERAL_NEWS)
    async def general_news(self, period: DateRange) -> Records[Article]:
        found = await self._get("general news", "news", {"category": "general"}, None)
        return replace(found, latest_only=True)

    async def _get(
        self, what: str, path: str, asked: dict[str, str], settled: dt.datetime | None
    ) -> Records[Article]:
        if not self._key or not (self._key.isascii() and self._key.isprintable()):
            raise BadInput(f"{NAME} needs a key. Set {KEY_VARIABLE}, or choose another news_data.")
        refusals = {
            401: BadInput(f"{NAME} refuses {KEY_VARIABLE}. Correct it."),
            403: NotCovered(f"The plan of this {NAME} key does not include it."),
        }
        fetch = partial(
            self._web.get,
            NAME,
            f"{self._host}/api/v1/{path}",
            asked,
            refusals=refusals,
            headers={"X-Finnhub-Token": self._key},
        )
        kept = SETTLED_KEPT if settled else NEWS_KEPT
        copy = await self._downloads.get(Request(self._gate, what, fetch, _read, kept, settled))
        return copy.records(copy.value)


def _read(body: str) -> list[Article]:
    # Some articles have a time of zero or less, and so could be of any day.
    return [
        _article(item) for item in json.loads(body) if item["headline"] and item["datetime"] > 0
    ]


def _article(item: dict[str, Any]) -> Article:
    title = html.unescape(item["headline"]).strip()
    stamp = dt.datetime(1970, 1, 1, tzinfo=dt.UTC) + dt.timedelta(seconds=item["datetime"])
    return Article(
        title,
        html.unescape(item.get("summary") or "").strip(),
        item.get("source") or None,
        item.get("url") or None,
        true_stamp(title, stamp),
    )


def true_stamp(title: str, stamp: dt.datetime) -> dt.datetime:
    """Finnhub stamps some transcripts with the day on which their event was announced."""
    if held := _TRANSCRIPT.match(title):
        with suppress(ValueError):
            day = dt.date(int(held[3]), MONTHS.index(held[1]) + 1, int(held[2]))
            if day > stamp.date():
                return known_after(day)
    return stamp
