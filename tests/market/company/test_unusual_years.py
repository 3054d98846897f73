"""Twelve months' figures across a listing, an amendment and a sale of property."""

import json
import shutil

import pytest

from support.companies import ask, company_facts, facts_of, write_instruments, write_prices

MILLION = 1e6
COUNT = "WeightedAverageNumberOfDilutedSharesOutstanding"
COMMON = "NetIncomeLossAvailableToCommonStockholdersBasic"


def results(start, end, profit, shares=100, **others):
    """In millions. Revenue is ten times the profit."""
    amounts = {"Revenues": profit * 10, "NetIncomeLoss": profit, COUNT: shares, **others}
    values = {tag: value * MILLION for tag, value in amounts.items()}
    return {(start, end): values | {"EarningsPerShareDiluted": round(profit / shares, 2)}}


def year(number, profit=400, **others):
    return results(f"{number}-01-01", f"{number}-12-31", profit, **others)


def first_quarter(number, profit=100, **others):
    return results(f"{number}-01-01", f"{number}-03-31", profit, **others)


def write_company(folder, *filings, on_cover=None):
    """At 80 a share. `on_cover` is the count on the last filing's cover."""
    body = json.loads(company_facts(*filings))
    if on_cover:
        row = {"end": filings[-1][0], "filed": filings[-1][0], "val": on_cover * MILLION}
        body["facts"]["dei"] = {"EntityCommonStockSharesOutstanding": {"units": {"shares": [row]}}}
    (folder / "ACME.companyfacts.json").write_text(json.dumps(body))
    write_prices(folder, "ACME", 80)
    (folder / "ACME.splits.csv").write_text("date,ratio")


async def test_a_profit_stays_a_profit_after_a_listing(tmp_path):
    write_company(
        tmp_path,
        ("2025-02-14", "10-K", year(2024, shares=60)),
        ("2025-05-01", "10-Q", first_quarter(2025) | first_quarter(2024, shares=10)),
    )
    facts, warnings = await facts_of(tmp_path, "ACME")
    # The year's 6.67, plus 1.00, less the 10.00 from before the listing, would be a loss.
    assert (facts["pe_ttm"], facts["eps_ttm"]) == (20, 6.67)
    assert "The P/E and earnings yield use net income instead" in warnings


@pytest.mark.parametrize(("on_cover", "shares"), [(100, 100), (25_000, 25)])
async def test_the_first_report_is_valued_on_the_shares_of_its_cover(tmp_path, on_cover, shares):
    write_company(tmp_path, ("2025-02-14", "10-K", year(2024, shares=25)), on_cover=on_cover)
    facts, _ = await facts_of(tmp_path, "ACME")
    assert (facts["market_cap"], facts["pe_ttm"]) == (80 * shares * MILLION, 80 * shares / 400)


async def test_snowflakes_loss_in_its_first_listed_year(tmp_path, real_data):
    filed = real_data / "vendors" / "sec_companyfacts_SNOW.json"
    shutil.copy(filed, tmp_path / "SNOW.companyfacts.json")
    write_prices(tmp_path, "SNOW", 340, "2021-01-04", "2021-12-15")
    (tmp_path / "SNOW.splits.csv").write_text("date,ratio")
    reply = await ask(tmp_path, "company_valuation", "SNOW", "2021-12-15")
    # 746.7M lost, on 303.0M shares.
    assert reply["multiples"]["earnings_yield_pct"]["value"] == pytest.approx(-0.725, abs=0.001)


@pytest.mark.parametrize(("year_before", "profit", "warned"), [(100, 380, False), (80, 400, True)])
async def test_an_amended_quarter_counts_from_its_filing(tmp_path, year_before, profit, warned):
    """Where it restates the year before too, that year's other quarters are in doubt."""
    write_company(
        tmp_path,
        ("2025-02-14", "10-K", year(2024)),
        ("2025-05-01", "10-Q", first_quarter(2025, 110) | first_quarter(2024)),
        ("2025-06-10", "10-Q/A", first_quarter(2025, 80) | first_quarter(2024, year_before)),
    )
    before, _ = await facts_of(tmp_path, "ACME", "2025-06-10")
    after, warnings = await facts_of(tmp_path, "ACME")
    assert (before["net_income_ttm"], after["net_income_ttm"]) == (410 * MILLION, profit * MILLION)
    assert after["pe_ttm"] == pytest.approx(8000 / profit)
    assert ("are for the year to 2024-12-31, as then filed" in warnings) == warned


async def test_funds_from_operations_lose_a_late_gain_and_preferred_dividends(tmp_path):
    def reit(start, end, quarters, gain=0):
        profit = 100 * quarters + gain
        tags = {COMMON: profit - 5 * quarters, "DepreciationAndAmortization": 50 * quarters}
        tags |= {"GainLossOnSaleOfPropertyPlantEquipment": gain} if gain else {}
        return results(start, end, profit, **tags)

    first_quarters = reit("2025-01-01", "2025-03-31", 1) | reit("2024-01-01", "2024-03-31", 1)
    write_company(
        tmp_path,
        ("2024-11-01", "10-Q", reit("2024-01-01", "2024-09-30", 3)),
        ("2025-02-14", "10-K", reit("2024-01-01", "2024-12-31", 4, gain=80)),
        ("2025-05-01", "10-Q", first_quarters),
    )
    write_instruments(tmp_path, "ACME,USD,XNYS,Real Estate,Retail REITs")
    periods = (await ask(tmp_path, "company_financials", "ACME"))["periods"]
    assert [each["ffo"] for each in periods] == [145 * MILLION] * 3
    assert (await facts_of(tmp_path, "ACME"))[0]["ffo_ttm"] == 580 * MILLION


async def test_a_split_may_have_a_fraction(tmp_path):
    write_company(tmp_path, ("2025-02-14", "10-K", year(2024)))
    write_prices(tmp_path, "ACME", lambda day: 80 if str(day) < "2025-06-10" else 64)
    (tmp_path / "ACME.splits.csv").write_text("date,ratio\n2025-06-10,1.25:1")
    facts, _ = await facts_of(tmp_path, "ACME")
    assert (facts["eps_ttm"], facts["pe_ttm"]) == pytest.approx((3.2, 20))
