import datetime as dt
import json
import shutil

import pytest

from tickerdesk.core.errors import BadInput
from tickerdesk.core.services import Services
from tickerdesk.core.settings import Settings
from tickerdesk.market.errors import StalePrices, UnknownSymbol
from tickerdesk.market.kinds.base import TickerPeriod
from tickerdesk.market.kinds.news import NEWS
from tickerdesk.market.kinds.statements import STATEMENTS
from tickerdesk.market.market import Market
from tickerdesk.market.snapshot import take_snapshot
from tickerdesk.market.sources.choose import open_source
from tickerdesk.market.vendors.finnhub import true_stamp

from support.desk import open_services


@pytest.fixture
def services(tmp_path, stockbench):
    return open_services(tmp_path, data_dir=stockbench.parent)


def source_at(folder):
    return open_source(Services(Settings(data_dir=folder)))


async def view(services, ticker, date):
    market = services.get(Market)
    return await market.view(ticker, await market.as_of(ticker, date))


async def facts(services, ticker, date):
    as_of = await services.get(Market).as_of(ticker, date)
    snapshot = await take_snapshot(services, ticker, as_of, ["fundamentals"])
    return {fact.id: fact for fact in snapshot.facts}


@pytest.fixture
def beside(tmp_path, stockbench):
    """A data folder whose StockBench has MSFT."""
    shutil.copytree(stockbench / "parquet/MSFT", tmp_path / "data/storage/parquet/MSFT")
    return tmp_path / "data"


async def test_own_files_serve_other_tickers_the_benchmark_and_one_that_is_named(tmp_path, beside):
    (beside / "storage/parquet/SPY/day").mkdir(parents=True)
    for name in ("NVDA_daily.csv", "SPY.csv", "mine.csv"):
        (beside / name).write_text("Date,Close\n2025-04-14,10\n2025-04-15,11")
    (beside / "instruments.csv").write_text("ticker,file\nMSFT,mine.csv")
    (beside / "MSFT.news.csv").write_text("published,title\n2025-04-14,My own story")
    services = open_services(tmp_path, data_dir=beside)
    views = [await view(services, name, "2025-04-15") for name in ("NVDA", "SPY", "MSFT")]
    sources = [(await each.prices()).source for each in views]
    assert sources == ["NVDA_daily.csv", "SPY.csv", "mine.csv"]
    assert [article.title for article in (await views[2].get(NEWS)).items] == ["My own story"]


@pytest.mark.parametrize(
    ("name", "warning"),
    [
        ("MSFT_trades.csv", None),
        ("MSFT.csv", "Not read, as StockBench has MSFT: MSFT.csv."),
        ("MSFT.fundamentals.csv", "Not read, as StockBench has MSFT: MSFT.fundamentals.csv."),
        ("instruments.csv", "The list of instruments is not read."),
    ],
)
async def test_a_stray_table_changes_nothing(tmp_path, beside, name, warning):
    (beside / name).write_text("Date,Price,Quantity\n2025-04-14,10,5\n2025-04-15,11,5")
    msft = await view(open_services(tmp_path, data_dir=beside), "MSFT", "2025-04-15")
    prices = await msft.prices()
    assert (prices.source, (await msft.get(STATEMENTS)).source) == ("StockBench", "StockBench")
    assert warning in str(prices.warnings) if warning else name not in str(prices.warnings)


async def test_windows_count_sessions_and_label_their_gaps(services):
    known = await facts(services, "AAPL", "2025-03-03")
    prices = await (await view(services, "AAPL", "2025-03-03")).prices()
    # Counting 21 rows back, across the gaps, would give +6.3%.
    assert f"{prices.last.close / prices.on(prices.session_back(21)).close - 1:+.1%}" == "+0.2%"
    with_dividend = 238.03 / 237.59 * (1 + 0.25 / 227.65) - 1
    assert known["return_1m_pct"].value == pytest.approx(100 * with_dividend)
    assert known["sma_50"].text.endswith("8 of its 50 sessions missing")
    # The folder's own 52-week figures come from a later snapshot, and the bars span 11 weeks.
    assert "low_52w" not in known


async def test_a_quarter_is_known_only_once_filed(services):
    for date, revenue in (("2025-04-15", 124.3e9), ("2025-05-05", 95.359e9)):
        statements = await (await view(services, "AAPL", date)).get(STATEMENTS)
        latest = next(item for item in statements.items if item.span == "quarter")
        assert latest.values["revenue"] == revenue


async def test_no_statement_has_negative_shares_or_predates_its_period(stockbench):
    statements = (await source_at(stockbench).fetch(STATEMENTS, "AAPL")).items
    assert len(statements) > 50
    assert all(item.values.get("diluted_shares", 1) > 0 for item in statements)
    assert all(item.known_at.date() > item.period_end for item in statements)


async def test_dividends_count_from_their_ex_date_and_later_ones_are_unseen(services):
    prices = await (await view(services, "AAPL", "2025-05-12")).prices()
    assert prices.dividends[-1] == (dt.date(2025, 5, 12), 0.26)
    before, last = prices.bars[-2:]
    assert prices.trailing_return(1) == pytest.approx((last.close + 0.26) / before.close - 1)


async def test_no_article_is_known_before_any_reading_of_its_stamps(stockbench):
    stamps = {
        item["url"]: dt.datetime.fromtimestamp(item["datetime"], dt.UTC)
        for path in (stockbench / "cache/news_by_day/AAPL").glob("*.json")
        for item in json.loads(path.read_bytes())["items"]
        if "datetime" in item
    }
    ever = TickerPeriod(dt.datetime.min, dt.date.max, "AAPL")
    news = await source_at(stockbench).fetch(NEWS, ever)
    delays = [item.known_at - stamps[item.url] for item in news.items if item.url in stamps]
    # Some stamps are New York time, which is up to five hours behind what they claim.
    assert len(delays) > 100
    assert min(delays) >= dt.timedelta(hours=5)


async def test_a_transcript_is_not_known_before_its_event(services):
    for date, is_known in (("2025-04-10", False), ("2025-05-14", True)):
        news = await (await view(services, "JNJ", date)).get(NEWS)
        assert any("May-13-2025" in article.title for article in news.items) == is_known


def test_a_transcript_of_an_impossible_day_keeps_its_stamp():
    stamp = dt.datetime(2025, 2, 1, tzinfo=dt.UTC)
    assert true_stamp("Transcript : Acme Presents at a Conference, Feb-30-2025", stamp) == stamp


async def test_a_missing_quarter_dates_the_trailing_year_and_is_a_warning(services):
    as_of = await services.get(Market).as_of("MSFT", "2025-05-06")
    snapshot = await take_snapshot(services, "MSFT", as_of, ["fundamentals"])
    assert any("year to 2024-09-30, not to 2025-03-31" in text for text in snapshot.warnings)


async def test_a_stale_benchmark_is_left_out_with_a_warning(services):
    market, warning = services.get(Market), "SPY is left out: its prices end too long before"
    for date, stale in (("2025-03-07", False), ("2025-04-15", True)):
        snapshot = await take_snapshot(services, "AAPL", await market.as_of("AAPL", date), [])
        assert any(text.startswith(warning) for text in snapshot.warnings) == stale


async def test_a_chosen_benchmark_that_is_missing_is_a_warning(stockbench, tmp_path):
    services = open_services(tmp_path, data_dir=stockbench, benchmark_ticker="QQQ")
    as_of = await services.get(Market).as_of("AAPL", "2025-04-15")
    snapshot = await take_snapshot(services, "AAPL", as_of, [])
    assert "QQQ is left out: it has no prices for this date." in snapshot.warnings


async def test_short_missing_and_damaged_data(services, tmp_path):
    with pytest.raises(StalePrices, match="2025-03-07"):
        await (await view(services, "SPY", "2025-06-02")).current_prices()
    with pytest.raises(UnknownSymbol, match="choose one of: AAPL"):
        await (await view(services, "NVDA", "2025-06-02")).prices()
    (tmp_path / "parquet/X/day").mkdir(parents=True)
    (tmp_path / "parquet/X/day/2025-03-03.parquet").write_text("cut off")
    with pytest.raises(BadInput, match="Unpack it again"):
        await source_at(tmp_path).prices("X")
