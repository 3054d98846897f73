"""A company's history, from real filings and from invented ones."""

import datetime as dt
import json
import shutil

import pytest

from tickerdesk.market.company import segments
from tickerdesk.market.company.financials import company_financials
from tickerdesk.market.company.segments import read_segments
from tickerdesk.market.kinds.documents import Document
from tickerdesk.market.market import Market
from tickerdesk.market.snapshot import facts_for
from tickerdesk.market.vendors.edgar_facts import read_company_facts

from support.companies import ask, company_facts, copy_facts, facts_of, write_prices
from support.desk import connect, open_services, refusal

MILLION = 1e6


async def history(folder, ticker, date, span="quarter"):
    reply = await ask(folder, "company_financials", ticker, date, span=span)
    return reply | {"by_end": {period["period_end"]: period for period in reply["periods"]}}


async def test_ten_years_of_apple_with_its_segments(tmp_path, research):
    copy_facts(research, tmp_path, "AAPL")
    (tmp_path / "AAPL.documents").mkdir()
    for day in ("2024-11-01", "2025-10-31"):
        filing = research / "sec" / "filings" / f"aapl-10-k-{day}.html"
        shutil.copy(filing, tmp_path / "AAPL.documents" / f"{day}_10-K.html")
    reply = await history(tmp_path, "AAPL", "2025-01-15", "year")
    newest, *_, oldest = reply["periods"]
    assert (len(reply["periods"]), newest["filed"]) == (10, "2024-11-01")
    as_reported = {
        "revenue": 391_035,
        "net_income": 93_736,
        "free_cash_flow": 118_254 - 9_447,
        "total_debt": 9_967 + 10_912 + 85_750,
        "buybacks": 94_949,
        "stock_pay": 11_688,
    }
    assert {key: newest[key] / MILLION for key in as_reported} == as_reported
    # Filed as 9.22, and never again after the split of four for one.
    assert (oldest["period_end"], oldest["eps_diluted"]) == ("2015-09-26", 2.305)
    parts = {(each["axis"], each["name"]): each["revenue"] / MILLION for each in reply["segments"]}
    for axis in ("segment", "product", "region"):
        assert sum(value for (its, _), value in parts.items() if its == axis) == 391_035
    assert (parts["segment", "Greater China"], parts["product", "iPhone"]) == (66_952, 201_183)


async def test_a_segments_id_outlives_the_next_report(tmp_path, research):
    copy_facts(research, tmp_path, "AAPL")
    write_prices(tmp_path, "AAPL")
    (tmp_path / "AAPL.documents").mkdir()
    for form, day in (("10-K", "2024-11-01"), ("10-Q", "2025-05-02")):
        filing = research / "sec" / "filings" / f"aapl-{form.lower()}-{day}.html"
        shutil.copy(filing, tmp_path / "AAPL.documents" / f"{day}_{form}.html")
    # The 10-Q does not divide revenue by country.
    parts = ("segment.greater_china", "segment.greater_china_fy", "region.cn")
    ids = [f"{part}.growth_pct" for part in parts]
    async with open_services(tmp_path / "home", data_dir=tmp_path) as services:
        for day, newest in (("2025-01-15", -7.7), ("2025-05-20", -2.3)):
            as_of = await services.get(Market).as_of("AAPL", day)
            found = await facts_for(services, "AAPL", as_of, ids)
            assert [round(found.value_of(each), 1) for each in ids] == [newest, -7.7, -7.7]


@pytest.mark.parametrize(
    ("filing", "axis", "expected"),
    [
        # Data Center is the sum of Compute and Networking.
        ("nvda-10-q-2025-08-27", "product", [33_844, 7_252, 4_287, 601, 586, 173]),
        # Not well-formed XML.
        ("nvda-10-k-older", "segment", [15_068, 11_906]),
        # Sales to outsiders, though the segments' own totals are tagged too.
        ("unh-10-k-2025-02-27", "segment", [295_795, 53_405, 39_236, 6_640]),
        ("wfc-10-k-2025-02-25", "segment", []),
    ],
)
def test_no_part_of_revenue_counts_twice(research, filing, axis, expected):
    form = "10-Q" if "10-q" in filing else "10-K"
    report = Document("id", form, form, dt.date(2025, 9, 1), None, "folder", None)
    found = read_segments((research / "sec" / "filings" / f"{filing}.html").read_bytes(), report)
    assert [each.revenue / MILLION for each in found.items if each.axis == axis] == expected
    assert expected or "No segments" in found.warnings[0]


async def test_a_report_is_parsed_again_only_when_its_file_changes(tmp_path, monkeypatch):
    parsed = []

    def read(html, report):
        parsed.append(html)
        return segments.Segments(source=html.decode())

    monkeypatch.setattr(segments, "read_segments", read)
    write_prices(tmp_path, "AAPL", 230, "2025-01-02", "2025-01-15")
    (report := tmp_path / "AAPL.documents" / "2024-11-01_10-K.html").parent.mkdir()
    report.write_text("first")
    async with open_services(tmp_path / "home", data_dir=tmp_path) as services:
        market = services.get(Market)

        async def source():
            view = await market.view("AAPL", await market.as_of("AAPL", "2025-01-15"))
            return (await segments.segments_at(market, view, "year")).source

        assert [await source(), await source()] == ["first", "first"]
        report.write_text("corrected")
        assert await source() == "corrected"
    assert parsed == [b"first", b"corrected"]


async def test_a_restatement_counts_from_its_own_filing(tmp_path, research):
    copy_facts(research, tmp_path, "KMB")
    write_prices(tmp_path, "KMB", 130, "2025-06-02", "2025-08-15")
    before = (await history(tmp_path, "KMB", "2025-07-31"))["by_end"]["2024-06-30"]
    after = (await history(tmp_path, "KMB", "2025-08-15"))["by_end"]["2024-06-30"]
    assert (before["revenue"] / MILLION, before["restated"]) == (5_029, None)
    assert (after["revenue"] / MILLION, after["restated"]) == (4_231, "2025-08-01")
    # The quarter of 2023 was not restated, so the old figure is set against it.
    assert after["revenue_growth_pct"] == before["revenue_growth_pct"]
    facts, warnings = await facts_of(tmp_path, "KMB", "2025-08-15")
    assert facts["revenue_growth_yoy_pct"] == pytest.approx(-1.6, abs=0.01)
    assert facts["revenue_ttm"] / MILLION == 4_840 + 4_928 + 4_952 + 5_029
    assert "restated for only some quarters" in warnings


async def test_an_ifrs_filer_is_read_in_its_own_currency(tmp_path, research):
    copy_facts(research, tmp_path, "TSM")
    reply = await history(tmp_path, "TSM", "2025-06-30")
    newest = reply["periods"][0]
    assert (reply["currency"], reply["span"], len(reply["periods"])) == ("TWD", "year", 10)
    assert (newest["revenue"], newest["eps_diluted"]) == (2_894_307_700_000, 44.67)


@pytest.mark.parametrize(
    ("ticker", "date", "end", "key", "millions"),
    [
        # The year's revenue is also tagged with the dates of its last quarter.
        ("ORCL", "2022-07-01", "2022-05-31", "revenue", 11_840),
        # The annual report has a subtotal under the tag for total revenue.
        ("BLK", "2025-03-03", "2024-12-31", "revenue", 5_677),
        # Hedging losses put the total far below the revenue from customers.
        ("VST", "2021-06-01", "2021-03-31", "revenue", 3_207),
        # The first filing after the split repeats no earlier count of shares.
        ("PANW", "2025-06-02", "2022-10-31", "diluted_shares", 338.4 * 2),
        # Nor does it show at once, as a first profit raised the diluted count by a sixth.
        ("PANW", "2022-12-01", "2022-04-30", "diluted_shares", 98.9 * 3),
        # A note gives one purchase of land under the usual tag for capital expenditure.
        ("PANW", "2022-06-01", "2022-01-31", "capital_expenditure", 115.3 - 34.6),
        # A year on, the half year's cash flow is repeated with a minus.
        ("SBUX", "2024-08-15", "2023-07-02", "operating_cash_flow", 4_063.7 - 2_360.8),
    ],
)
async def test_filers_slips(tmp_path, research, ticker, date, end, key, millions):
    copy_facts(research, tmp_path, ticker)
    period = (await history(tmp_path, ticker, date))["by_end"][end]
    assert period[key] / MILLION == pytest.approx(millions)


@pytest.mark.slow
async def test_no_company_in_the_archive_has_an_impossible_figure(tmp_path, research):
    tickers = {path.stem for path in (research / "sec").glob("companyfacts*/*.json")}
    tickers = sorted(name for name in tickers - {"SPOT"} if "_" not in name)
    copy_facts(research, tmp_path, *tickers)
    periods = []
    async with open_services(tmp_path / "home", data_dir=tmp_path) as services:
        market = services.get(Market)
        for ticker in tickers:
            view = await market.view(ticker, await market.as_of(ticker, "2026-07-24"))
            for span in ("quarter", "year"):
                found = await company_financials(market, view, span)
                periods += [(ticker, each.period_end, each.values) for each in found.periods]
    bounds = {"margin_pct": (-500, 100), "return_on": (-300, 300), "revenue_growth": (-100, 1000)}
    bounds |= dict.fromkeys(("debt", "buybacks", "capital_exp"), (0, 1e13))
    bounds |= {"diluted_shares": (1e7, 1e11)}
    faults = [
        (ticker, end, key, value)
        for ticker, end, values in periods
        for key, value in values.items()
        for part, (low, high) in bounds.items()
        if part in key and value is not None and not low <= value <= high
    ]
    assert faults == []
    with_margins = sum(values["net_margin_pct"] is not None for _, _, values in periods)
    assert len(tickers) == 94 and with_margins > 1_800


async def test_nothing_filed_later_changes_a_result(tmp_path, research, real_data):
    """A split follows the date, and later filings restate the shares for it."""
    ticker, date = "NVDA", "2024-05-10"
    copy_facts(research, tmp_path, ticker)
    shutil.copy(real_data / "prices" / "NVDA_yfinance_multirow.csv", tmp_path / f"{ticker}.csv")

    async def results():
        scenarios = [{"name": "base", "growth_pct": 5}]
        return [
            await ask(tmp_path, "company_financials", ticker, date),
            await ask(tmp_path, "company_valuation", ticker, date, scenarios=scenarios),
        ]

    with_later = await results()
    path = tmp_path / f"{ticker}.companyfacts.json"
    whole = json.loads(path.read_bytes())
    for units in (tag["units"] for tags in whole["facts"].values() for tag in tags.values()):
        units |= {unit: [r for r in rows if r["filed"] < date] for unit, rows in units.items()}
    path.write_text(json.dumps(whole))
    assert with_later[1]["multiples"]["pe_ttm"]["own_months"] > 50
    assert await results() == with_later


async def test_a_misdated_figure_restates_nothing(tmp_path, research):
    copy_facts(research, tmp_path, "INTC")
    write_prices(tmp_path, "INTC", 20)
    facts, _ = await facts_of(tmp_path, "INTC", "2024-08-15")
    assert facts["revenue_ttm"] / MILLION == 12_833 + 12_724 + 15_406 + 14_158


@pytest.mark.parametrize(
    ("ticker", "date", "end", "is_odd"),
    [
        # Net margins of 24%, 33%, 40% and 43%: a trend.
        ("PLTR", "2026-02-27", "2025-12-31", False),
        ("BA", "2026-02-27", "2025-12-31", True),
        ("BA", "2025-02-27", "2024-12-31", True),
    ],
)
async def test_the_end_of_a_trend_is_no_odd_quarter(tmp_path, research, ticker, date, end, is_odd):
    copy_facts(research, tmp_path, ticker)
    assert bool((await history(tmp_path, ticker, date))["by_end"][end]["odd"]) == is_odd


async def test_growth_from_a_year_with_a_write_down_says_so(tmp_path, research):
    copy_facts(research, tmp_path, "PG")
    async with connect(tmp_path / "home", data_dir=tmp_path) as client:
        texts = [
            (await client.call_tool("company_financials", {"ticker": "PG", "date": date}))
            for date in ("2025-03-14", "2025-09-15")
        ]
    assert "+33.3%, a year, from a year with a net margin of 5.8%" in texts[0].content[0].text
    assert "from a year with" not in texts[1].content[0].text


def test_the_products_of_one_segment_are_read_without_their_subtotal(research):
    report = Document("id", "10-K", "10-K", dt.date(2025, 2, 5), None, "folder", None)
    html = (research / "sec" / "filings" / "googl-10-k-2025-02-05.html").read_bytes()
    found = read_segments(html, report)
    products = [each.revenue / MILLION for each in found.items if each.axis == "product"]
    assert products == [198_084, 40_340, 36_147, 30_359]
    assert "The products add up to 87.1% of revenue" in found.warnings[0]


def test_a_division_that_is_only_within_others_is_named(research):
    report = Document("id", "10-Q", "10-Q", dt.date(2025, 8, 4), None, "folder", None)
    html = (research / "sec" / "filings" / "xom-10-q-2025-08-04.html").read_bytes()
    assert "Revenue by segment is left out" in read_segments(html, report).warnings[0]


async def test_growth_says_when_a_period_has_a_week_more_or_less(tmp_path, research):
    """Apple's quarter to December 2022 had 14 weeks."""
    copy_facts(research, tmp_path, "AAPL")
    write_prices(tmp_path, "AAPL")
    warnings = (await history(tmp_path, "AAPL", "2024-06-03"))["warnings"]
    assert "to 2023-12-30 (a week shorter), 2022-12-31 (a week longer)." in " ".join(warnings)
    notes = []
    for date in ("2024-03-01", "2024-06-03"):
        facts = (await ask(tmp_path, "market_snapshot", "AAPL", date))["facts"]
        notes.append(facts["revenue_growth_yoy_pct"]["text"])
    assert notes == ["+2.1%, in a quarter a week shorter", "-4.3%"]


def test_no_fourth_quarter_is_derived_across_a_restatement():
    def revenue(start, end, value):
        return {(start, end): {"Revenues": value}}

    def fourth_quarters(last_year):
        body = company_facts(
            ("2024-02-01", "10-K", revenue("2023-01-01", "2023-12-31", 400)),
            ("2024-11-01", "10-Q", revenue("2024-01-01", "2024-09-30", 300)),
            (
                "2025-02-01",
                "10-K",
                revenue("2024-01-01", "2024-12-31", 320)
                | revenue("2023-01-01", "2023-12-31", last_year),
            ),
        )
        return [s.values["revenue"] for s in read_company_facts(body) if s.span == "quarter"]

    assert fourth_quarters(last_year=400) == [20]
    assert fourth_quarters(last_year=310) == []


@pytest.mark.parametrize("body", ['{"facts": {"us-gaap": {"Rev', "[]", "<html>Forbidden</html>"])
async def test_a_file_that_is_not_company_facts_is_named(tmp_path, body):
    (tmp_path / "ACME.companyfacts.json").write_text(body)
    async with connect(tmp_path / "home", data_dir=tmp_path) as client:
        message = await refusal(client, "company_financials", ticker="ACME")
    assert "ACME.companyfacts.json is cut off, or is not EDGAR's" in message


async def test_a_fourth_quarter_has_the_earnings_per_share_that_were_announced(tmp_path, research):
    copy_facts(research, tmp_path, "AAPL")
    write_prices(tmp_path, "AAPL", last="2025-11-03")
    reply = await history(tmp_path, "AAPL", "2025-11-03")
    fourth = [period["eps_diluted"] for period in reply["periods"][::4]]
    assert fourth == pytest.approx([1.85, 0.97, 1.46], abs=0.011)
    assert "2025-09-27, 2024-09-28, 2023-09-30 are derived" in " ".join(reply["warnings"])
    assert (await facts_of(tmp_path, "AAPL", "2025-11-03"))[0]["eps_last_quarter"] == 1.85


async def test_quarters_of_twelve_and_sixteen_weeks_make_a_year(tmp_path, research):
    copy_facts(research, tmp_path, "PEP")
    write_prices(tmp_path, "PEP", last="2025-11-03")
    facts, warnings = await facts_of(tmp_path, "PEP", "2025-11-03")
    assert facts["revenue_ttm"] == (27_784 + 17_919 + 22_726 + 23_937) * MILLION
    assert "missing" not in warnings
