import datetime as dt
import os
import shutil
from pathlib import Path

import pytest

from tickerdesk.core.errors import BadInput
from tickerdesk.core.settings.files import FileSettings
from tickerdesk.market.errors import UnknownSymbol
from tickerdesk.market.facts.technical import technical_facts
from tickerdesk.market.files.check import check_file
from tickerdesk.market.files.names import FolderIndex
from tickerdesk.market.kinds.news import NEWS
from tickerdesk.market.kinds.statements import STATEMENTS
from tickerdesk.market.market import Market
from tickerdesk.market.records import Instrument
from tickerdesk.market.snapshot import take_snapshot

from support.desk import at, open_services


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "data").mkdir()
    return tmp_path / "data"


@pytest.fixture
def view(tmp_path, folder):
    async def view(ticker, date, **settings):
        market = open_services(tmp_path, data_dir=folder, **settings).get(Market)
        return await market.view(ticker, await market.as_of(ticker, date))

    return view


@pytest.fixture
def add(real_data, folder):
    return lambda name: shutil.copy(real_data / "prices" / f"{name}.csv", folder)


async def test_returns_include_dividends(add, view):
    add("AAPL_yfinance_multirow")
    prices = await (await view("AAPL", "2024-02-15")).prices()
    assert f"{prices.total_return(dt.date(2024, 2, 1), prices.last.date):.2%}" == "-1.48%"
    assert prices.last.close == pytest.approx(183.86)
    assert any("may be adjusted for later" in warning for warning in prices.warnings)


async def test_a_splits_file_restores_the_prices_that_traded(add, view, folder):
    add("NVDA_yfinance_multirow")
    (folder / "NVDA.splits.csv").write_text("date,ratio\n2021-07-20,4\n2024-06-10,10:1\n")
    prices = await (await view("NVDA", "2023-12-29")).prices()
    assert prices.last.close == pytest.approx(495.22)
    assert not any("adjusted" in warning for warning in prices.warnings)


async def test_a_listing_is_stated_inferred_or_unknown(add, view, folder):
    add("IBEX35_investing_com_spanish")
    add("EURUSD_metatrader5")
    ibex = await view("IBEX35", "2024-07-04")
    assert "name unknown; exchange unknown; currency unknown" in str(await ibex.instrument())
    assert str((await ibex.prices()).last.date) == "2024-07-04"
    assert "instruments.csv" in (await ibex.prices()).warnings[0]

    euro = await view("EURUSD", "2024-07-04")
    assert (await euro.instrument()).kind == "fx"
    assert len((await euro.prices()).window(20)) == 20

    (folder / "instruments.csv").write_text(
        "ticker;name;exchange;currency;calendar;kind\nibex35;IBEX 35;Madrid;eur;XMAD;index\n"
    )
    ibex = await view("IBEX35", "2024-07-04")
    assert str(await ibex.instrument()) == "IBEX35 (IBEX 35; exchange Madrid; currency EUR)"
    assert ibex.as_of.instant == dt.datetime(2024, 7, 4, 15, 30, tzinfo=dt.UTC)
    assert (await ibex.prices()).warnings == []


async def test_a_bad_isin_or_delisting_costs_only_its_cell(view, folder):
    (folder / "X.csv").write_text("Date,Close\n2024-07-03,188\n")
    (folder / "instruments.csv").write_text(
        "ticker,currency,sector,isin,delisted\nX,EUR,N/A,tbd,no\nY,EUR,Energy,-,2020-01-02\n"
    )
    x, y = await view("X", "2024-07-03"), await view("Y", "2024-07-03")
    assert await x.instrument() == Instrument("X", currency="EUR")
    warnings = " ".join((await x.prices()).warnings)
    assert "line 2: isin 'tbd'" in warnings and "line 2: delisted 'no'" in warnings
    assert (await y.instrument()).delisted == dt.date(2020, 1, 2)


async def test_a_short_ticker_that_trades_on_a_us_holiday_is_not_taken_for_american(view, folder):
    (folder / "SAP.csv").write_text("Date,Close\n2024-07-03,188\n2024-07-04,189\n")
    assert (await (await view("SAP", "2024-07-04")).instrument()).currency is None


@pytest.mark.parametrize(
    ("ticker", "close", "currency", "warning"),
    [
        ("VUSA.L", "£75.10", "GBP", "with £, and is taken to be in GBP."),
        ("VOD.L", "75.10", "GBp", "is taken to be in GBp, that is pence"),
        ("SAP.DE", "$75.10", "EUR", "with $, and is taken to be in EUR."),
        ("SAP", "75.10 €", "EUR", "unknown listing"),
        ("SAP.DE", "75.10 €", "EUR", None),
        ("RY.TO", "$75.10", "CAD", None),
    ],
)
async def test_a_currency_sign_outranks_the_ticker(folder, ticker, close, currency, warning):
    (path := folder / f"{ticker}.csv").write_text(f"Date,Close\n2024-03-04,{close}", "utf-8")
    text, report = await check_file(path, None, FileSettings())
    assert report["currency"] == currency
    assert warning in text if warning else "instruments.csv" not in text


async def test_a_splits_file_can_be_checked(folder):
    (folder / "X.splits.csv").write_text("date,ratio\n2024-06-10,1:10\n")
    text, report = await check_file(folder / "X.splits.csv", None, FileSettings())
    assert report["splits"] == [{"date": dt.date(2024, 6, 10), "ratio": 0.1}]
    assert "2024-06-10: 0.1 new shares for each old" in text


async def test_dates_can_be_shifted(add, view, folder):
    add("BTCUSD_tradingview_resaved")
    assert "a day early" in (await (await view("BTC-USD", "2022-04-21")).prices()).warnings[0]
    (folder / "instruments.csv").write_text("ticker,shift days\nBTC-USD,1\n")
    prices = await (await view("BTC-USD", "2022-04-21")).prices()
    assert (prices.last.close, prices.warnings) == (40470.76, [])


@pytest.mark.parametrize(
    ("name", "ticker", "matches"),
    [
        ("aapl.XLSX", "AAPL", True), ("HistoricalData_AAPL.csv", "AAPL", True),
        ("spy_us_d.csv", "SPY", True), ("BRK-B (1).csv", "BRK.B", True),
        ("COINBASE_ETHUSD, 1D.csv", "ETH-USD", True), ("EURUSD_Daily.csv", "EURUSD=X", True),
        ("spy_us_d.csv", "D", False), ("VOD.L.csv", "VOD", False), ("BRK_B.csv", "BRK", False),
        ("AAPL_news.csv", "AAPL", False),
    ],
)  # fmt: skip
def test_file_names(name, ticker, matches):
    assert bool(FolderIndex([Path(name)]).find(ticker, "prices")) == matches


async def test_missing_and_rival_files(view, folder):
    for name in ("X1_a1.csv", "X1_a2.csv"):
        (folder / name).write_text("Date,Close\n03/04/2024,1\n")
    with pytest.raises(UnknownSymbol, match="It has prices for: X1"):
        await (await view("MSFT", "2024-03-04")).prices()
    with pytest.raises(BadInput, match=r"X1_a1.csv, X1_a2.csv. Keep one"):
        await view("X1", "2024-03-04")
    (folder / "instruments.csv").write_text("ticker,file\nX1,X1_a2.csv\n")
    assert (await (await view("X1", "2024-03-04", date_order="mdy")).prices()).source == "X1_a2.csv"


async def test_a_changed_file_is_read_again(view, folder):
    (folder / "X1.csv").write_text("Date,Close\n2024-03-04,1\n")
    seen = await view("X1", "2024-03-04")
    (folder / "X1.csv").write_text("Date,Close\n2024-03-04,1.5\n")
    assert (await seen.prices()).last.close == 1.5


async def test_news_and_fundamentals_are_never_seen_early(view, folder):
    (folder / "ACME.csv").write_text("Date,Close\n2025-04-15,10\n")
    (folder / "ACME.news.csv").write_text(
        "published,title\n2025-04-15T15:59-04:00,Before\n2025-04-15T16:01-04:00,After\n"
        "2025-04-15,Some time today\n2025-04-15 15:00,No zone\n2025-04-14,Yesterday\n,Undated\n"
        "2025-04-15T00:00:00Z,A date that a program gave a time\n"
    )
    (folder / "ACME.fundamentals.csv").write_text(
        "period_end,span,filed,currency,revenue,capex,ebit\n"
        "2024-12-31,quarter,,USD,1.5B,-20M,1\n2025-03-31,quarter,2025-05-02,USD,2B,,1\n"
    )
    seen = await view("ACME", "2025-04-15")
    news, statements = await seen.get(NEWS), await seen.get(STATEMENTS)
    assert [article.title for article in news.items] == ["Before", "Yesterday"]
    assert "1 undated" in news.warnings[0]
    assert [row.values for row in statements.items] == [
        {"revenue": 1.5e9, "capital_expenditure": 2e7}
    ]
    assert "not read: ebit" in statements.warnings[0]
    assert (await (await view("ACME", "2025-03-31")).get(STATEMENTS)).items == []
    text, _ = await check_file(folder / "ACME.news.csv", None, FileSettings())
    assert "Known from 2025-04-15 19:59 UTC: Before" in text


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("instruments.csv", "ticker,calendar\nX,XMADD", "line 2: calendar .* Did you mean XMAD"),
        ("instruments.csv", "ticker,currency\nX,€", "not a code"),
        ("X.fundamentals.csv", "period_end,span,revenue (m)\n2024-12-31,year,5", "has a unit"),
        ("X.fundamentals.csv", "USD in millions\nperiod_end,span\n2024-12-31,year", "has a unit"),
        ("X.news.csv", "published,title\n9999-12-31,Soon", "line 2: .* not a date"),
        ("X.splits.csv", "date,ratio\n2024-06-10,2\n2024-06-10,4", "line 3: .* twice"),
        ("X.splits.csv", "date,ratio\n2021-07-20,4\n2024-06-10,", "line 3: .* no ratio"),
        ("X.fundamentals.csv", "period_end,span,filed\n2024-12-31,year,2024-12-31", "not after"),
        ("X.fundamentals.csv", "period_end,span\n2024-12-31,ttm", "quarter or year"),
    ],
)
async def test_faulty_side_files(folder, name, content, message):
    (folder / name).write_text(content, encoding="utf-8")
    with pytest.raises(BadInput, match=message):
        await check_file(folder / name, None, FileSettings())


def save(path, text, stamp):
    path.write_text(text)
    os.utime(path, (at(stamp)().timestamp(),) * 2)


@pytest.mark.parametrize(
    ("saved", "final"),
    [
        ("2025-04-15T17:00", False),
        ("2025-04-15T20:29", False),
        ("2025-04-15T20:30", True),
        ("1980-01-01T00:00", True),
    ],
)
async def test_a_bar_saved_during_its_session_is_never_a_close(view, folder, saved, final):
    save(folder / "ACME.csv", "Date,Close\n2025-04-14,10\n2025-04-15,11\n", saved)
    evening = await (await view("ACME", None, now=at("2025-04-15T22:00"))).prices()
    assert (evening.last.close, evening.unfinished is None) == (11 if final else 10, final)
    later = await (await view("ACME", "2025-04-15")).prices()
    assert later.last.close == evening.last.close
    assert ("before it was final" in later.warnings[-1]) != final
    before = await (await view("ACME", "2025-04-14")).prices()
    assert "final" not in " ".join(before.warnings)


async def test_a_split_after_the_last_price_keeps_the_label(view, folder):
    (folder / "ACME.csv").write_text("Date,Close\n2023-12-29,49.5\n")
    (folder / "ACME.splits.csv").write_text("date,ratio\n2024-06-10,10\n")
    warnings = " ".join((await (await view("ACME", "2023-12-29")).prices()).warnings)
    assert "may be adjusted" in warnings
    assert "2024" not in warnings
    text, _ = await check_file(folder / "ACME.csv", None, FileSettings())
    assert "split of 2024-06-10" in text


async def test_undated_foreign_accounts_wait_longer_but_not_for_todays_run(view, folder):
    path, rows = folder / "SAP.DE.fundamentals.csv", "period_end,span,revenue\n2024-12-31,year,5\n"
    save(path, rows, "2025-02-03T09:00")
    april = await (await view("SAP.DE", "2025-04-15")).get(STATEMENTS)
    assert april.items == []
    assert "125 days" in april.warnings[0]
    assert len((await (await view("SAP.DE", "2025-05-06")).get(STATEMENTS)).items) == 1
    today = await view("SAP.DE", None, now=at("2025-02-03T10:00"))
    assert len((await today.get(STATEMENTS)).items) == 1
    save(path, rows + "2025-12-31,year,6\n", "2025-02-03T09:30")
    assert (await today.get(STATEMENTS)).items == []


async def test_an_unreadable_benchmark_costs_a_warning(tmp_path, folder):
    (folder / "ACME.csv").write_text("Date,Close\n2025-04-15,10\n")
    (folder / "SPY.csv").write_text("Date,Close\n03/04/2025,500\n")
    async with open_services(tmp_path, data_dir=folder) as services:
        as_of = await services.get(Market).as_of("ACME", "2025-04-15")
        snapshot = await take_snapshot(services, "ACME", as_of, ())
    assert any("No prices for SPY" in w and "date_order" in w for w in snapshot.warnings)


@pytest.mark.parametrize(
    ("headings", "volume"),
    [
        ("Close,Volume (millions)", 12_000_000),
        ("Close,Vol ('000)", 12_000),
        ("Close,Volume [in thousands]", 12_000),
        ("Close,Volume (bn)", 12_000_000_000),
        ("Close,Volume (shares)", 12),
        ("Close Close price adjusted for splits.,Volume", 12),
    ],
)
async def test_headings_that_say_more_than_a_name(folder, headings, volume):
    (folder / "X1.csv").write_text(f"Date,{headings}\n2024-03-04,10.5,12\n")
    _, report = await check_file(folder / "X1.csv", None, FileSettings())
    assert [(bar["close"], bar["volume"]) for bar in report["bars"]] == [(10.5, volume)]


async def test_a_suspended_share_in_two_units_does_not_move(add, view):
    add("AET.L_pence_pounds_mixed")
    prices = await (await view("AET.L", "2022-06-06")).prices()
    assert {price for bar in prices.bars for price in bar[1:5]} == {14.55}


async def test_only_a_currency_file_whose_closes_are_opens_is_labelled(add, view, folder):
    path = Path(add("EURUSD_metatrader5"))
    true = await (await view("EURUSD", "2026-05-22")).prices()
    assert not true.warnings
    path.unlink()
    rows = [f"{b.date},{b.open},{b.high},{b.low},{b.open}" for b in true.bars]
    (folder / "EURUSD=X.csv").write_text("\n".join(["Date,Open,High,Low,Close", *rows]))
    stale = await (await view("EURUSD=X", "2026-05-21")).prices()
    assert stale.last.close == true.on(stale.last.date).open
    assert "about a day old" in stale.warnings[0]
    assert "about a day old" in technical_facts(stale, "USD")[0].text


async def test_a_summary_that_repeats_its_title_is_shown_once(add, tmp_path, folder):
    add("AAPL_yfinance_multirow")
    news = "published,title,summary\n2024-02-14T09:00:00Z,Apple gains,Apple gains.\n"
    (folder / "AAPL.news.csv").write_text(news)
    services = open_services(tmp_path, data_dir=folder)
    as_of = await services.get(Market).as_of("AAPL", "2024-02-15")
    snapshot = await take_snapshot(services, "AAPL", as_of, ["news"])
    assert snapshot.facts[-1].text == "Apple gains (publisher unknown, 2024-02-14)"


async def test_a_name_in_a_guessed_code_page_comes_with_a_warning(folder, view):
    (folder / "ACME.csv").write_text("date,close\n2024-03-13,5\n2024-03-14,6\n")
    (folder / "instruments.csv").write_text("ticker,name\nACME,Сбербанк России\n", "cp1251")
    guessed = await (await view("ACME", "2024-03-14")).prices()
    assert "instruments.csv is not Unicode" in " ".join(guessed.warnings)
    settled = await view("ACME", "2024-03-14", file_encoding="cp1251")
    assert (await settled.instrument()).name == "Сбербанк России"
    assert "Unicode" not in " ".join((await settled.prices()).warnings)
