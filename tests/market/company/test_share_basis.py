"""Ratios from a price file that was adjusted for splits that it does not list."""

import datetime as dt
import random
import shutil
import struct

import pytest

from support.companies import (
    company_facts,
    copy_facts,
    facts_of,
    write_instruments,
    write_prices,
    write_years,
)

RATIOS = (2, 1.5, 4, 1 / 2, 1 / 10)
DAY, SPLIT_DAY, END = "2024-06-28", dt.date(2024, 9, 3), "2025-02-18"
HEADER = "period_end,span,filed,currency,net_income,eps_diluted,diluted_shares"
REMEDY, ASSUMED = "Add ACME.splits.csv", "Ratios assume no split"


def traded(day):
    """Whole cents near 60, in the shares before the split."""
    return 60.0 if str(day) == DAY else random.Random(day.toordinal()).randint(5900, 6100) / 100


def single(value):
    return struct.unpack("f", struct.pack("f", value))[0]


def write_company(
    folder, ratio=1, *, rounded=True, currency="USD", typed=True, later=True, end=END
):
    """Its P/E on DAY is 20. The prices were saved at `end`, and are adjusted for the split."""
    saved = (lambda close: round(close, 2)) if rounded else single
    write_prices(folder, "ACME", lambda day: saved(traded(day) / ratio), last=end)
    write_instruments(folder, f"ACME,{currency},XNYS,,")
    years = [(2023, 1e8), (2024, 1e8 * ratio)][: 1 + later]
    if typed:
        rows = [f"{y}-12-31,year,{y + 1}-02-15,{currency},3e8,{3e8 / n},{n}" for y, n in years]
        (folder / "ACME.fundamentals.csv").write_text("\n".join([HEADER, *rows]))
        return
    tags = "NetIncomeLoss EarningsPerShareDiluted WeightedAverageNumberOfDilutedSharesOutstanding"
    filings = [
        (f"{year + 1}-02-15", "10-K", {(f"{year}-01-01", f"{year}-12-31"): values})
        for year, count in years
        for values in [dict(zip(tags.split(), (3e8, 3e8 / count, count), strict=True))]
    ]
    facts = company_facts(*filings).replace("USD", currency)
    (folder / "ACME.companyfacts.json").write_text(facts)


async def pe_of(folder, date=DAY):
    facts, warnings = await facts_of(folder, "ACME", date)
    assert ("pe_ttm" in facts) == ("market_cap" in facts) == (REMEDY not in warnings)
    return facts.get("pe_ttm")


@pytest.mark.parametrize("ratio", RATIOS)
@pytest.mark.parametrize("rounded", [True, False])
@pytest.mark.parametrize(("currency", "typed"), [("USD", True), ("USD", False), ("EUR", True)])
async def test_a_later_split_gives_the_true_ratio_or_none_or_a_stated_assumption(
    tmp_path, ratio, rounded, currency, typed
):
    write_company(tmp_path, ratio, rounded=rounded, currency=currency, typed=typed)
    pe, warnings = await pe_of(tmp_path), (await facts_of(tmp_path, "ACME", DAY))[1]
    if currency == "USD" and not rounded and ratio > 1:
        assert pe == pytest.approx(20) and ASSUMED not in warnings
    elif ratio > 2:
        assert pe is None
    else:
        assert pe is None or ASSUMED in warnings
    (tmp_path / "ACME.splits.csv").write_text(f"date,ratio\n{SPLIT_DAY},{ratio}\n")
    facts, warnings = await facts_of(tmp_path, "ACME", DAY)
    assert facts["pe_ttm"] == pytest.approx(20) and ASSUMED not in warnings


@pytest.mark.parametrize("typed", [True, False])
@pytest.mark.parametrize("ratio", [1, 2])
async def test_later_filings_and_prices_change_nothing(tmp_path, typed, ratio):
    write_company(tmp_path, ratio, typed=typed, later=False, end=DAY)
    then = await facts_of(tmp_path, "ACME", DAY)
    write_company(tmp_path, ratio, typed=typed)
    assert "pe_ttm" in then[0] and await facts_of(tmp_path, "ACME", DAY) == then


async def test_a_split_may_be_written_as_the_press_does(tmp_path):
    write_company(tmp_path, 4)
    (tmp_path / "ACME.splits.csv").write_text(f"Date,Split\n{SPLIT_DAY},4-for-1\n")
    assert await pe_of(tmp_path) == pytest.approx(20)


async def test_a_volume_too_high_for_the_shares_withholds_ratios(tmp_path):
    write_company(tmp_path)
    write_prices(tmp_path, "ACME", "60,9000000")
    prices = tmp_path / "ACME.csv"
    prices.write_text(prices.read_text().replace("Close", "Close,Volume"))
    assert await pe_of(tmp_path) is None


@pytest.mark.parametrize("ratio", [2, 1.5, 1 / 2])
async def test_a_split_since_the_accounts_in_prices_as_traded(tmp_path, ratio):
    write_company(tmp_path, later=False)
    write_prices(tmp_path, "ACME", lambda day: 60 if day < SPLIT_DAY else 60 / ratio, last=END)
    assert await pe_of(tmp_path, END) is None


async def test_typed_earnings_per_share_are_not_added_across_an_unlisted_split(tmp_path):
    write_company(tmp_path, 2, end=END)
    ends = ("2024-03-31", "2024-06-30", "2024-09-30", "2024-12-31")
    rows = [
        f"{end},quarter,{dt.date.fromisoformat(end) + dt.timedelta(30)},USD,1e8,{1e8 / n},{n}"
        for end, n in zip(ends, (1e8, 1e8, 2e8, 2e8), strict=True)
    ]
    (tmp_path / "ACME.fundamentals.csv").write_text("\n".join([HEADER, *rows]))
    facts, warnings = await facts_of(tmp_path, "ACME", END)
    assert facts["pe_ttm"] == pytest.approx(15, abs=0.3) and "eps_ttm" not in facts
    assert "No per-share figures before the period to 2024-09-30" in warnings


@pytest.mark.parametrize(
    ("prices", "accounts", "pe"),
    [
        # Its closes are tenths of a cent, so they were divided by ten.
        ("prices/NVDA_yfinance_multirow.csv", "filed", 75.3),
        ("prices/NVDA_yfinance_multirow.csv", "typed", 75.3),
        ("prices/NVDA_investing_com.csv", "filed", None),
        ("prices/NVDA_investing_com.csv", "typed", None),
        ("adjusted/NVDA.csv", "typed", None),
    ],
)
async def test_real_prices_adjusted_for_a_later_split(
    tmp_path, real_data, research, universe, prices, accounts, pe
):
    folder = real_data if prices.startswith("prices") else universe
    shutil.copy(folder / prices, tmp_path / "NVDA.csv")
    if accounts == "filed":
        copy_facts(research, tmp_path, "NVDA")
    else:
        write_years(tmp_path, "NVDA", [2023], eps_diluted=11.93, diluted_shares=2494e6)
    facts, warnings = await facts_of(tmp_path, "NVDA", "2024-05-10")
    assert facts.get("pe_ttm") == (pe and pytest.approx(pe, abs=0.05))
    assert ("divided by 10" if pe else "No valuation ratios") in warnings


@pytest.mark.parametrize(("date", "pe"), [("2024-06-20", None), ("2024-09-30", 57)])
async def test_the_public_float_tests_rounded_closes(tmp_path, real_data, research, date, pe):
    """The split was on 2024-06-10, and the first accounts in the new shares came in August."""
    shutil.copy(real_data / "prices/NVDA_investing_com.csv", tmp_path / "NVDA.csv")
    copy_facts(research, tmp_path, "NVDA")
    facts, warnings = await facts_of(tmp_path, "NVDA", date)
    assert facts.get("pe_ttm") == (pe and pytest.approx(pe, abs=0.1))
    assert ASSUMED not in warnings


@pytest.mark.parametrize(
    ("ticker", "value"),
    # A few of CEG's closes are on half cents. SNPS fell by 36% in September, on its results.
    [("CEG", 377.71 * 314e6), ("SNPS", 445.72 * 161.682e6)],
)
async def test_what_only_looks_like_a_split(tmp_path, research, universe, ticker, value):
    copy_facts(research, tmp_path, ticker)
    shutil.copy(universe / "close_and_adj" / f"{ticker}.csv", tmp_path)
    facts, _ = await facts_of(tmp_path, ticker, "2025-11-03")
    assert facts["market_cap"] == pytest.approx(value)
