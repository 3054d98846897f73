import json

import pytest

from tickerdesk.market.kinds.statements import STATEMENTS
from tickerdesk.market.vendors.edgar_facts import read_company_facts
from tickerdesk.market.vendors.edgar_tags import AMORTISATION_DUE

from support.companies import company_facts
from support.vendors import chart

CONTACT = {"sec_contact": "Research desk@example.org"}

BASIC = "WeightedAverageNumberOfSharesOutstandingBasic"


@pytest.fixture
def snowflake(yahoo, web, recorded, clock):
    clock.set("2025-07-01T12:00")
    closes = {"2025-03-21": 158.39, "2025-03-24": 163.65, "2025-06-02": 210.17}
    yahoo.routes["/chart/SNOW"] = chart(closes)
    web.routes |= {
        "/files/company_tickers.json": {
            "0": {"cik_str": 1640147, "ticker": "SNOW"},
            "1": {"cik_str": 1640147, "ticker": "SNOW-B"},
        },
        "/api/xbrl/companyfacts/CIK0001640147.json": recorded / "sec_companyfacts_SNOW.json",
    }


async def test_a_filing_is_known_from_the_day_after_it_was_filed(look, snowflake, yahoo, web):
    before, _ = await look("SNOW", "2025-03-21", **CONTACT)
    after, _ = await look("SNOW", "2025-03-24", **CONTACT)
    later, _ = await look("SNOW", "2025-06-02", **CONTACT)
    assert before["revenue_last_quarter"] == "942.1M USD, quarter to 2024-10-31"
    # Never filed as a quarter: it is the year less nine months.
    assert after["revenue_last_quarter"] == "986.8M USD, quarter to 2025-01-31"
    assert after["eps_ttm"] == "-3.86 USD, year to 2025-01-31"
    assert later["revenue_ttm"] == "3.84B USD, year to 2025-04-30"
    assert later["operating_cash_flow_ttm"].startswith("832.7M USD")
    assert later["eps_ttm"].startswith("-4.20 USD")
    assert "pe_ttm" not in later
    assert set(web.agents) == {"Tickerdesk Research desk@example.org"}
    assert (web.count("company_tickers"), web.count("/companyfacts/")) == (1, 1)
    assert yahoo.count("/timeseries/") == 0


@pytest.mark.parametrize("figure", ["NaN", "Infinity", "1e999"])
async def test_a_figure_that_is_no_number_spoils_the_reply(ask, snowflake, web, figure):
    row = '{"start": "2024-01-01", "end": "2024-12-31", "filed": "2025-02-03", "form": "10-K"'
    facts = f'{{"us-gaap": {{"Revenues": {{"units": {{"USD": [{row}, "val": {figure}}}]}}}}}}}}'
    web.routes["/api/xbrl/companyfacts/CIK0001640147.json"] = f'{{"facts": {facts}}}'
    found = await ask(STATEMENTS, "SNOW", data_vendors="fundamental_data=sec_edgar", **CONTACT)
    assert not found.items and "in a form that cannot be read" in found.warnings[0]


@pytest.mark.parametrize(
    ("ticker", "end", "item", "billions"),
    [
        # A later report repeats this balance sheet with the securities under a tag of its own.
        ("NVDA", "2025-01-26", "investments", 34.6),
        ("NVDA", "2026-01-25", "investments", 52.0),
        ("PG", "2025-06-30", "cash", 9.6),
    ],
)
def test_cash_and_securities_are_as_the_balance_sheet_has_them(
    research, ticker, end, item, billions
):
    [path] = research.glob(f"sec/companyfacts/*{ticker}*.json")
    *_, latest = (s for s in read_company_facts(path.read_bytes()) if str(s.period_end) == end)
    assert round(latest.values[item] / 1e9, 1) == billions


@pytest.mark.parametrize(
    ("tagged", "item", "expected"),
    [
        # As Tesla, Coca-Cola, Exxon Mobil and AMD tag theirs.
        ({"LongTermDebt": 5535, "DebtCurrent": 2343}, "total_debt", 7878),
        (
            {"LongTermDebtNoncurrent": 42375, "LongTermDebtCurrent": 648}
            | {"CommercialPaper": 1139, "OtherShortTermBorrowings": 360},
            "total_debt",
            44522,
        ),
        ({"MarketableSecurities": 1723, "OtherShortTermInvestments": 2020}, "investments", 3743),
        ({"EarningsPerShareDiluted": 1.64, BASIC: 4331}, "diluted_shares", 4331),
        ({"EarningsPerShareDiluted": 1.5, BASIC: 4331}, "diluted_shares", None),
        ({"Depreciation": 441, AMORTISATION_DUE: 2371}, "depreciation", None),
        ({"Depreciation": 441, AMORTISATION_DUE: 20}, "depreciation", 441),
    ],
)
def test_an_item_is_whole_or_is_missing(tagged, item, expected):
    flows = {"NetIncomeLoss": 7082, **tagged}
    balances = {"LiabilitiesAndStockholdersEquity": 1e5, **tagged}
    periods = {("2024-01-01", "2024-12-31"): flows, (None, "2024-12-31"): balances}
    [year] = read_company_facts(company_facts(("2025-02-14", "10-K", periods)))
    assert year.values.get(item) == expected


def test_later_filings_change_no_earlier_statement(recorded):
    reply = json.loads((recorded / "sec_companyfacts_SNOW.json").read_text())

    def known_in_2023():
        return [s for s in read_company_facts(json.dumps(reply)) if s.known_at.year <= 2023]

    as_filed = known_in_2023()
    units = [tag["units"] for tag in reply["facts"]["us-gaap"].values()]
    for row in (row for unit in units for rows in unit.values() for row in rows):
        row["val"] *= 3 if row["filed"] >= "2024" else 1
    assert len({(s.period_end, s.span) for s in as_filed}) == 22
    assert known_in_2023() == as_filed
    for unit in units:
        unit.update({name: [r for r in rows if r["filed"] < "2024"] for name, rows in unit.items()})
    assert known_in_2023() == as_filed


async def test_the_sec_is_not_asked_without_a_contact(ask, snowflake, web):
    assert (await ask(STATEMENTS, "SNOW")).source == "Yahoo Finance"
    alone = await ask(STATEMENTS, "SNOW", data_vendors={"fundamental_data": "sec_edgar"})
    assert "Set sec_contact" in alone.warnings[0]
    assert web.asked == []


async def test_only_a_chosen_vendor_stands_in(ask, snowflake, web, yahoo):
    web.routes["/companyfacts/"] = (403, "<html>Request Rate Threshold Exceeded</html>")
    alone = await ask(STATEMENTS, "SNOW", data_vendors={"fundamental_data": "sec_edgar"}, **CONTACT)
    assert "SEC EDGAR refused" in alone.warnings[0]
    assert yahoo.asked == []
    both = await ask(STATEMENTS, "SNOW", **CONTACT)
    assert both.warnings[0].endswith("Using Yahoo Finance.")


@pytest.mark.parametrize("ticker", ["TOTDY", "SNOW.L"])
async def test_those_who_file_no_10k_go_to_yahoo_without_a_warning(ask, snowflake, yahoo, ticker):
    yahoo.routes[f"/chart/{ticker}"] = chart({"2025-06-30": 25.0})
    found = await ask(STATEMENTS, ticker, **CONTACT)
    assert (found.source, found.warnings) == ("Yahoo Finance", [])


async def test_a_share_class_gets_no_per_share_figures(ask, snowflake):
    found = await ask(STATEMENTS, "SNOW.B", **CONTACT)
    assert found.items[0].values.keys() & {"revenue", "eps_diluted"} == {"revenue"}
    assert "which class" in found.warnings[0]
