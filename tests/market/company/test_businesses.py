"""Each kind of business gets the measures that suit it."""

import shutil

import pytest

from support.companies import (
    ask,
    copy_facts,
    facts_of,
    write_annual_report,
    write_instruments,
    write_prices,
)
from support.desk import call, connect

FEES = "RevenueFromContractWithCustomerExcludingAssessedTax"
SHARES = {"WeightedAverageNumberOfDilutedSharesOutstanding": 100e6}
WHOLE = "LiabilitiesAndStockholdersEquity"


async def invented(folder, flows, balances):
    write_prices(folder, "ACME")
    flows, balances = ({tag: 1e6 * n for tag, n in each.items()} for each in (flows, balances))
    write_annual_report(folder, "ACME", flows | SHARES, balances)
    return await facts_of(folder, "ACME")


async def test_a_banks_revenue_is_its_interest_and_its_fees(tmp_path):
    flows = {FEES: 60, "InterestIncomeExpenseNet": 800, "NoninterestIncome": 200}
    flows |= {"NoninterestExpense": 550, "NetIncomeLoss": 320}
    balances = {"Assets": 32_000, WHOLE: 32_000, "StockholdersEquity": 3_200, "Goodwill": 700}
    balances |= {"Deposits": 25_000, "LoansAndLeasesReceivableNetReportedAmount": 20_000}
    facts, warnings = await invented(tmp_path, flows, balances)
    expected = {"net_margin_pct": 32, "efficiency_ratio_pct": 55, "return_on_assets_pct": 1}
    expected |= {"loans_to_deposits_pct": 80, "price_to_tangible_book": 2}
    assert {name: facts[name] for name in expected} == pytest.approx(expected)
    assert "price_to_sales" not in facts and "CET1" in warnings


async def test_preferred_and_minority_owners_are_no_common_shareholders(tmp_path):
    write_instruments(tmp_path, "ACME,USD,XNYS,,Banks")
    flows = {"Revenues": 1000, "NetIncomeLoss": 270}
    flows |= {"NetIncomeLossAvailableToCommonStockholdersBasic": 250}
    balances = {"StockholdersEquityIncludingPortionAttributableToNoncontrollingInterest": 2_600}
    balances |= {"MinorityInterest": 100, "PreferredStockValue": 400}
    facts, _ = await invented(tmp_path, flows, balances)
    assert (facts["pe_ttm"], facts["equity"]) == (20, 2_500e6)
    valued = await ask(tmp_path, "company_valuation", "ACME")
    assert valued["multiples"]["earnings_yield_pct"]["value"] == 5
    assert (valued["assumptions"]["cash_flow"], valued["assumptions"]["equity"]) == (250e6, 2_100e6)


async def test_a_gain_above_a_sellers_revenue_leaves_the_revenue(tmp_path):
    facts, _ = await invented(tmp_path, {FEES: 60, "GrossProfit": 40, "NetIncomeLoss": 70}, {})
    assert facts["revenue_last_year"] == 60e6


async def test_a_reit_is_valued_on_its_funds_from_operations(tmp_path):
    flows = {FEES: 10, "OperatingLeaseLeaseIncome": 990, "NetIncomeLoss": 300}
    flows |= {"DepreciationAndAmortization": 280, "GainLossOnSaleOfProperties": 80}
    balances = {"Assets": 9_000, WHOLE: 9_000, "RealEstateInvestmentPropertyNet": 8_000}
    facts, _ = await invented(tmp_path, flows, balances | {"LongTermDebt": 3_600})
    expected = {
        "net_margin_pct": 30,
        "ffo_ttm": 500e6,
        "price_to_ffo": 10,
        "debt_to_assets_pct": 40,
    }
    assert {name: facts[name] for name in expected} == pytest.approx(expected)
    assert "pe_ttm" not in facts
    valued = await ask(tmp_path, "company_valuation", "ACME")
    assert valued["assumptions"]["method"] == "funds from operations"


async def test_an_insurer_has_a_loss_ratio_and_no_gross_margin(tmp_path):
    flows = {"Revenues": 1_000, "PremiumsEarnedNet": 800, "GrossProfit": 880, "NetIncomeLoss": 50}
    flows |= {"PolicyholderBenefitsAndClaimsIncurredNet": 680}
    facts, _ = await invented(tmp_path, flows, {"Assets": 3_000})
    assert facts["loss_ratio_pct"] == pytest.approx(85) and "gross_margin_pct" not in facts


@pytest.mark.parametrize("industry", ["Regional Banks", "REIT - Retail", ""])
async def test_fees_alone_give_no_margin(tmp_path, industry):
    write_instruments(tmp_path, f"ACME,USD,XNYS,,{industry}")
    facts, warnings = await invented(tmp_path, {FEES: 60, "NetIncomeLoss": 320}, {})
    assert facts.keys().isdisjoint({"net_margin_pct", "price_to_sales"})
    assert "Left out as impossible" in warnings


async def test_stockbenchs_banks_and_insurer(tmp_path, stockbench):
    async with connect(tmp_path, data_dir=stockbench) as client:

        async def look(ticker, date):
            reply = await call(client, "market_snapshot", ticker=ticker, date=date)
            return {name: fact["text"] for name, fact in reply["facts"].items()}, reply["warnings"]

        for ticker in ("JPM", "GS"):
            facts, _ = await look(ticker, "2025-05-20")
            assert facts.keys().isdisjoint({"cash_conversion", "current_ratio"})
            assert facts.keys() >= {"return_on_equity_pct", "efficiency_ratio_pct"}
        # StockBench's own total leaves out its interest and part of its fees.
        assert (await look("AXP", "2025-05-20"))[0]["revenue_last_quarter"].startswith("16.97B")
        # Its equity has the minorities in it, and its liabilities are the equity's negative.
        assert (await look("UNH", "2025-05-20"))[0]["equity"].startswith("95.04B")
        assert (await look("AMZN", "2025-05-20"))[0]["liabilities_to_equity"] == "1.10x"
        years = await call(
            client, "company_financials", ticker="JPM", date="2025-05-20", span="year"
        )
        assert "lacks the year(s) after 2023-12-31" in str(years["warnings"])
        facts, warnings = await look("UNH", "2025-04-21")
    assert "gross_margin_pct" not in facts and "medical costs" in " ".join(warnings)
    assert facts["odd_quarter_eps"].startswith("-1.53 USD, quarter to 2024-03-31")
    assert facts["pe_ttm"].startswith("27.4x")
    assert facts["pe_normalised"].startswith("18.3x")


async def test_a_season_is_not_odd_and_a_tax_charge_is(tmp_path, research):
    copy_facts(research, tmp_path, "AAPL", "INTU")
    odd = {}
    for ticker in ("AAPL", "INTU"):
        periods = (await ask(tmp_path, "company_financials", ticker))["periods"]
        odd[ticker] = [period["period_end"] for period in periods if period["odd"]]
    assert odd == {"AAPL": ["2024-09-28"], "INTU": []}


async def test_growth_against_a_one_off_gain_says_so_and_against_a_season_does_not(
    tmp_path, research
):
    """JPM's second quarter of 2024 held a gain on its Visa shares."""
    copy_facts(research, tmp_path, "JPM", "INTU")
    for ticker in ("JPM", "INTU"):
        write_prices(tmp_path, ticker, last="2025-08-15")
    async with connect(tmp_path / "home", data_dir=tmp_path) as client:
        found = await call(client, "market_screen", tickers=["JPM", "INTU"], date="2025-08-15")
    jpm, intu = (row["caution"] or "" for row in found["rows"])
    assert "revenue and profit growth is against an odd" in jpm and "revenue" not in intu


async def test_a_dividend_yield_takes_a_year_of_payments(tmp_path, research, universe):
    """The file starts in February 2025."""
    copy_facts(research, tmp_path, "JPM")
    shutil.copy(universe / "close_and_adj" / "JPM.csv", tmp_path)
    assert "dividend_yield_pct" not in (await facts_of(tmp_path, "JPM", "2025-10-31"))[0]
    facts, _ = await facts_of(tmp_path, "JPM", "2026-01-15")
    paid = facts["dividend_yield_pct"] * facts["close"] / 100
    assert paid == pytest.approx(1.4 + 1.4 + 1.5 + 1.5, abs=0.02)


async def test_a_delisting_is_not_known_before_its_day(tmp_path):
    write_prices(tmp_path, "ACME")
    write_instruments(tmp_path, "ACME,2025-06-30", header="ticker,delisted")
    shown = [
        (await ask(tmp_path, "market_snapshot", "ACME", day))["instrument"]["delisted"]
        for day in ("2025-06-27", "2025-06-30")
    ]
    assert shown == [None, "2025-06-30"]
