"""A kind that the product has never heard of passes through the view, a backtest and the probe."""

import datetime as dt
from dataclasses import dataclass

import pytest

from tickerdesk.bench.past_market import PastMarket
from tickerdesk.core.services import Services
from tickerdesk.core.settings import Settings
from tickerdesk.core.settings.market import VENDORS
from tickerdesk.market.errors import NoData, NotCovered, Offline
from tickerdesk.market.kinds.base import DataKind, serves, the_ticker
from tickerdesk.market.market import Market
from tickerdesk.market.probe import probe_data
from tickerdesk.market.records import Records
from tickerdesk.market.sources.demo import DemoSource
from tickerdesk.market.sources.online import OnlineSource

from support.desk import Clock, open_services


@dataclass(frozen=True)
class Reading:
    month: str
    value: float
    known_at: dt.datetime | None


def on(day):
    return dt.datetime.fromisoformat(f"{day}T12:00Z")


SERIES = DataKind(
    "readings", Reading, "macro_data", lambda scope: "JOBS", version_key=lambda r: r.month
)
QUOTES = DataKind("live quotes", Reading, "event_data", the_ticker, today_only=True)
UNSERVED = DataKind("rumours", Reading, "news_data", the_ticker)
VINTAGES = [
    Reading("March", 3, on("2025-06-06")),
    Reading("March", 1, on("2025-04-04")),
    Reading("March", 2, on("2025-05-02")),
    Reading("April", 7, on("2025-05-02")),
    Reading("May", 9, None),
]


class WithSeries(DemoSource):
    def __init__(self, now):
        super().__init__(now)
        self.asked = []

    @serves(SERIES)
    async def series(self, name):
        self.asked.append(name)
        if name != "JOBS":
            raise Offline("The office is shut.")
        return Records("the office", VINTAGES)

    @serves(QUOTES)
    async def quotes(self, ticker):
        self.asked.append(ticker)
        return Records("the floor", [Reading("July", 5, None)])


@pytest.fixture
async def market(tmp_path):
    clock = Clock("2025-07-01T12:00")
    async with open_services(tmp_path, clock) as services:
        yield Market(services, WithSeries(clock))


async def view_of(market, date=None):
    return await market.view("ANVIL.DEMO", await market.as_of("ANVIL.DEMO", date))


def values(records):
    return [item.value for item in records.items]


@pytest.mark.parametrize(
    ("date", "seen"),
    [("2025-04-03", []), ("2025-04-04", [1]), ("2025-05-02", [2, 7]), (None, [3, 7, 9])],
)
async def test_a_date_sees_the_latest_version_known_by_then(market, date, seen):
    view = await view_of(market, date)
    found = await view.get(SERIES)
    assert values(found) == seen
    undated = "Left out 1 undated readings: they may be from after this date."
    assert found.warnings == ([undated] if date else [])
    assert await market.require(SERIES, "JOBS", view.as_of if date else None) == found


async def test_what_exists_only_today_is_never_fetched_for_a_past_date(market):
    past = await view_of(market, "2025-06-30")
    assert await past.get(QUOTES) == Records(market.source.name)
    with pytest.raises(NoData, match="live quotes for a past date such as 2025-06-30"):
        await past.require(QUOTES)
    assert market.source.asked == []
    assert values(await (await view_of(market)).get(QUOTES)) == [5]


async def test_get_warns_where_require_raises(market):
    view = await view_of(market)
    warning = "No readings for ANVIL.DEMO. The office is shut."
    assert (await view.get(SERIES, "PRICES")).warnings == [warning]
    with pytest.raises(Offline):
        await view.require(SERIES, "PRICES")
    assert (view.has(UNSERVED), await view.get(UNSERVED)) == (False, Records(market.source.name))
    with pytest.raises(NotCovered, match="no rumours"):
        await view.require(UNSERVED)


async def test_a_backtest_loads_once_and_sees_no_further_than_its_clock(market):
    clock, today = Clock("2025-04-04T20:00"), (await view_of(market)).as_of
    past = PastMarket(Services(market.settings, clock), market.source)
    for close, seen in (("2025-04-04T20:00", [1]), ("2025-05-02T20:00", [2, 7])):
        clock.set(close)
        view = await view_of(past)
        assert values(await view.get(SERIES)) == seen
        assert values(await past.require(SERIES, "JOBS")) == seen
        assert values(await past.require(SERIES, "JOBS", today)) == seen
        assert (await view.get(SERIES, "PRICES")).warnings
        assert values(await view.get(QUOTES)) == []
    assert market.source.asked == ["JOBS", "PRICES"]


async def test_the_probe_finds_a_kind_by_who_serves_it(market):
    probes = {probe.kind: probe for probe in await probe_data(market, "ANVIL.DEMO")}
    assert {"prices", "statements", "articles"} <= set(probes)
    assert [*probes][-2:] == ["readings", "live quotes"]
    assert (probes["readings"].status, probes["readings"].count) == ("ok", 5)


def test_every_vendor_can_be_chosen_for_each_kind_that_it_serves(tmp_path):
    for name, vendor in OnlineSource(Settings(home=tmp_path))._vendors.items():
        assert vendor.kinds
        assert [kind.name for kind in vendor.kinds if name not in VENDORS[kind.setting][1]] == []
