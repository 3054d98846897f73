"""FRED, of the Federal Reserve Bank of St. Louis, and ALFRED, its archive of vintages.

Its downloads need no key. With one, a single reply has every vintage of a series.
"""

import csv
import datetime as dt
import json
import re
from collections.abc import Callable, Mapping
from functools import partial

from ...core.errors import BadInput, DeskError
from ...core.settings import Settings
from ..kinds.base import Provider, serves
from ..kinds.economy import ECONOMY, Observation, Vintage, published_on
from ..records import Records, finite
from ..sources.base import known_after
from .downloads import Download, Downloads, Request
from .gate import Gate
from .web import Web

NAME = "FRED"
KEY_VARIABLE = "FRED_API_KEY"
LATEST_KEPT = dt.timedelta(hours=1)
VINTAGE_KEPT = dt.timedelta(days=30)
_ABSENT = ("", ".")
# The API's own names for the beginning and the end of time.
_EVERY_VINTAGE = {"realtime_start": "1776-07-04", "realtime_end": "9999-12-31"}

Reader = Callable[[str], list[Observation]]


class Fred(Provider):
    name = NAME

    def __init__(self, settings: Settings, downloads: Downloads, web: Web) -> None:
        self._mirror = settings.vendor_urls.get("fred")
        self._key = settings.api_key(KEY_VARIABLE)
        self._downloads = downloads
        self._web = web
        self._gate = Gate(NAME, 0.5, downloads.now)

    @serves(ECONOMY)
    async def series(self, vintage: Vintage) -> Records[Observation]:
        copy = await self._download(vintage)
        return copy.records([each for each in copy.value if each.date >= vintage.first])

    async def _download(self, vintage: Vintage) -> Download[list[Observation]]:
        series = vintage.series
        if vintage.live or not series.is_revised:
            read = _read_vintage if series.is_revised else _read_market_rates
            return await self._get(series, "fred", "/graph/fredgraph.csv", {"id": series}, read)
        if self._key:
            asked = {"series_id": series, "api_key": self._key, "file_type": "json"}
            refused = BadInput(f"{NAME} refuses {KEY_VARIABLE}. Correct it, or unset it.")
            return await self._get(
                f"vintages of {series}",
                "api",
                "/fred/series/observations",
                asked | _EVERY_VINTAGE,
                _read_vintages,
                refusals={400: refused},
            )
        return await self._get(
            f"{series} as of {vintage.last}",
            "alfred",
            "/graph/alfredgraph.csv",
            {"id": series, "vintage_date": vintage.last.isoformat()},
            _read_vintage,
            VINTAGE_KEPT,
        )

    async def _get(
        self,
        what: str,
        host: str,
        path: str,
        params: Mapping[str, str],
        read: Reader,
        kept: dt.timedelta = LATEST_KEPT,
        refusals: Mapping[int, DeskError] | None = None,
    ) -> Download[list[Observation]]:
        url = (self._mirror or f"https://{host}.stlouisfed.org") + path
        fetch = partial(self._web.get, NAME, url, params, refusals=refusals)
        return await self._downloads.get(Request(self._gate, what, fetch, read, kept))


def _read_table(body: str) -> tuple[str, list[tuple[dt.date, float]]]:
    """The heading of the values, and the rows that have one."""
    (first, heading), *rows = filter(None, csv.reader(body.splitlines()))
    if first not in ("observation_date", "DATE"):
        raise ValueError("not a series")
    return heading, [(dt.date.fromisoformat(day), finite(x)) for day, x in rows if x not in _ABSENT]


def _read_market_rates(body: str) -> list[Observation]:
    """A day's rate is published in the course of the next working day."""
    return [Observation(day, x, known_after(_next_weekday(day))) for day, x in _read_table(body)[1]]


def _next_weekday(day: dt.date) -> dt.date:
    return day + dt.timedelta(days={4: 3, 5: 2}.get(day.weekday(), 1))


def _read_vintage(body: str) -> list[Observation]:
    """Dated by the vintage that the heading names, as in UNRATE_20250415, whichever was asked for.

    With none it is the latest revision, which no past date may see.
    """
    heading, rows = _read_table(body)
    named = re.search(r"_(\d{8})$", heading)
    known_at = published_on(dt.date.fromisoformat(named[1])) if named else None
    return [Observation(day, value, known_at) for day, value in rows]


def _read_vintages(body: str) -> list[Observation]:
    return [
        Observation(
            dt.date.fromisoformat(row["date"]),
            finite(row["value"]),
            published_on(dt.date.fromisoformat(row["realtime_start"])),
        )
        for row in json.loads(body)["observations"]
        if row["value"] not in _ABSENT
    ]
