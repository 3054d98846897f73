import csv
import datetime as dt

import pytest

from tickerdesk.cli.main import run
from tickerdesk.core.asof import AsOf
from tickerdesk.market.exchange import MissingRate, conversion_at
from tickerdesk.market.market import Market

from support.desk import at, open_services
from support.paper_market import day
from support.vendors import FakeYahoo, WebServer, chart, euro_series, online_services

ECB = """Date,USD,CYP,GBP,
2025-04-22,1.1476,N/A,0.85858,
2025-04-17,1.136,N/A,0.85873,
2025-04-16,1.1355,N/A,0.85618,
"""
NOW = at("2025-06-02T12:00")


def instant(text):
    moment = dt.datetime.fromisoformat(text).replace(tzinfo=dt.UTC)
    return AsOf(moment, moment.date(), live=False)


@pytest.fixture
def convert(tmp_path):
    async def convert(files, source, target, when="2025-04-22T23:00"):
        for name, text in files.items():
            (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        async with open_services(tmp_path / "home", NOW, data_dir=tmp_path) as services:
            return await conversion_at(services.get(Market), source, target, instant(when))

    return convert


def closes(rate):
    return f"Date,Close\n2025-04-21,9.5\n2025-04-22,{rate}\n"


@pytest.mark.parametrize(
    ("files", "source", "target", "expected"),
    [
        ({"eurofxref-hist.csv": ECB}, "EUR", "USD", 1.1476),
        ({"eurofxref-hist.csv": ECB}, "USD", "EUR", 1 / 1.1476),
        ({"eurofxref-hist.csv": ECB}, "GBp", "USD", 1.1476 / 85.858),
        ({"eurofxref-hist.csv": ECB}, "EUR", "GBp", 85.858),
        ({"eurofxref-hist.csv": ECB, "EURUSD.csv": closes(1.25)}, "USD", "EUR", 0.8),
        ({"EURUSD=X.csv": closes(1.25), "GBPUSD.csv": closes(1.5)}, "GBP", "EUR", 1.2),
        ({"eurofxref-hist.csv": ECB, "USDTWD.csv": closes(32.5)}, "EUR", "TWD", 32.5 * 1.1476),
        ({}, "GBp", "GBP", 0.01),
    ],
)
async def test_a_folders_rates(convert, files, source, target, expected):
    assert (await convert(files, source, target)).latest == pytest.approx(expected)


async def test_a_rate_is_known_once_published_and_stands_over_a_holiday(convert):
    morning = await convert({"eurofxref-hist.csv": ECB}, "EUR", "USD", "2025-04-22T13:00")
    assert (morning.date, morning.latest) == (day("2025-04-17"), 1.136)
    assert [morning.on(day(f"2025-04-{n}")) for n in (15, 16, 22, 25)] == [
        None,
        1.1355,
        1.136,
        None,
    ]


@pytest.mark.parametrize(
    ("files", "source", "when", "expected"),
    [
        ({}, "USD", "2025-04-22T23:00", "no USD/EUR rate for 2025-04-22. Add EURUSD.csv"),
        ({"eurofxref-hist.csv": ECB}, "CYP", "2025-04-22T23:00", "no CYP/EUR rate"),
        ({"eurofxref-hist.csv": ECB}, "TWD", "2025-04-22T23:00", "no TWD/EUR rate"),
        ({"eurofxref-hist.csv": ECB}, "USD", "2025-04-15T23:00", "none that early"),
        ({"eurofxref-hist.csv": ECB}, "USD", "2025-05-22T23:00", "2025-04-16 to 2025-04-22"),
    ],
)
async def test_a_missing_rate_is_named(convert, files, source, when, expected):
    with pytest.raises(MissingRate, match=expected):
        await convert(files, source, "EUR", when)


async def test_the_ecbs_own_file_agrees_with_the_federal_reserves_rates(convert, research):
    files = {"eurofxref-hist.zip": (research / "fx/eurofxref-hist.zip").read_bytes()}
    pounds = await convert(files, "GBP", "USD")
    with (research / "fx/fredgraph_DEXUSUK.csv").open() as file:
        theirs = [(day(d), float(rate)) for d, rate in list(csv.reader(file))[1:] if rate != "."]
    # The two are fixed about four hours apart.
    gaps = sorted(abs(pounds.on(date) / rate - 1) for date, rate in theirs)
    assert len(gaps) > 5000 and gaps[len(gaps) // 2] < 0.002 and gaps[-1] < 0.05


async def test_online_the_ecb_comes_first_and_yahoo_has_the_rest(tmp_path):
    yahoo = FakeYahoo()
    yahoo.routes["/chart/TWDEUR"] = chart({"2025-05-30": 0.03}, "Europe/London", currency="EUR")
    with WebServer() as web:
        web.routes["/D.USD.EUR"] = euro_series("USD", {"2025-05-29": "", "2025-05-30": 1.25})
        async with online_services(tmp_path, NOW, yahoo, web) as services:
            market, when = services.get(Market), instant("2025-06-02T12:00")
            found = [await conversion_at(market, code, "EUR", when) for code in ("USD", "TWD")]
            with pytest.raises(MissingRate, match="no XXX/EUR rate"):
                await conversion_at(market, "XXX", "EUR", when)
    assert [(each.source, each.latest, each.warnings) for each in found] == [
        ("European Central Bank", 0.8, []),
        ("Yahoo Finance", 0.03, []),
    ]


def test_data_check_shows_the_ecbs_rates(tmp_path, capsys):
    (path := tmp_path / "eurofxref-hist.csv").write_text(ECB)
    assert run(["data", "check", str(path), "--data-dir", str(tmp_path)]) == 0
    assert "2025-04-22: 1.1476 USD for a euro" in capsys.readouterr().out
