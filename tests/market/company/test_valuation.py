"""Multiples, peers and discounted cash flows."""

import json

import pytest

from tickerdesk.agents.engine.store import RunStore
from tickerdesk.cli.main import run

from support.companies import (
    ask,
    copy_facts,
    facts_of,
    write_instruments,
    write_prices,
    write_years,
)
from support.desk import call, connect, open_services, refusal

# At a price of 50, it is worth 5,000 million, and 5,600 with its net debt.
ACME = {
    "revenue": 2000e6, "operating_income": 400e6, "net_income": 250e6, "eps_diluted": 2.5,
    "diluted_shares": 100e6, "operating_cash_flow": 380e6, "capital_expenditure": 100e6,
    "stock_pay": 40e6, "depreciation": 160e6, "equity": 1000e6, "cash": 300e6,
    "investments": 100e6, "total_debt": 1000e6,
}  # fmt: skip


@pytest.fixture
def acme(tmp_path):
    write_prices(tmp_path, "ACME")
    write_years(tmp_path, "ACME", **ACME)
    return tmp_path


async def value(folder, ticker="ACME", date="2025-06-30", **arguments):
    return await ask(folder, "company_valuation", ticker, date, **arguments)


def now(reply):
    return {name: multiple["value"] for name, multiple in reply["multiples"].items()}


async def test_the_multiples(acme):
    reply = await value(acme)
    assert reply["enterprise_value"] == 5600e6
    assert now(reply) == pytest.approx(
        {"pe_ttm": 20, "price_to_sales": 2.5, "price_to_book": 5, "price_to_fcf": 5000 / 280}
        | {"ev_to_sales": 2.8, "ev_to_ebit": 14, "ev_to_ebitda": 10}
        | {"fcf_yield_pct": 5.6, "earnings_yield_pct": 5}
    )
    assert "has 17 month-ends" in " ".join(reply["warnings"])


async def test_what_is_missing_has_its_reason(tmp_path):
    write_prices(tmp_path, "ACME")
    values = {k: v for k, v in ACME.items() if k not in ("depreciation", "stock_pay")}
    write_years(tmp_path, "ACME", **values | {"equity": -5e6})
    warnings = (await value(tmp_path))["warnings"]
    assert "The accounts give no stock pay, so none is taken off." in warnings
    assert (
        "Left out: price_to_book (equity is not above zero); "
        "ev_to_ebitda (the accounts give no figure for EBITDA)."
    ) in warnings


@pytest.mark.parametrize(
    ("ticker", "date", "millions", "pe"),
    [
        # On the cover, after buying Xilinx. The quarter's average was 1,410 million.
        ("AMD", "2022-05-16", 1620.5, 50 / 2.67),
        # The cover gives a million times too many.
        ("AMD", "2012-08-15", 755, None),
        # With no cover, from the year's average of 647 million. It had 750 million.
        ("BA", "2025-03-14", 740, None),
        # The P/E stays on the average, as earnings of 6.63 a share are.
        ("CVX", "2026-02-27", 2002, 50 / 6.63),
    ],
)
async def test_market_value_follows_a_large_issue(tmp_path, research, ticker, date, millions, pe):
    copy_facts(research, tmp_path, ticker)
    write_prices(tmp_path, ticker, first=f"{date[:4]}-01-04", last=date)
    (tmp_path / f"{ticker}.splits.csv").write_text("date,ratio\n")
    reply = await value(tmp_path, ticker, date)
    assert reply["market_cap"] / 50e6 == pytest.approx(millions, rel=0.002)
    assert now(reply).get("pe_ttm") == (pe and pytest.approx(pe, rel=0.01))


async def test_a_restatement_of_revenue_does_not_change_the_method(tmp_path, research):
    copy_facts(research, tmp_path, "KMB")
    write_prices(tmp_path, "KMB", 133, last="2025-08-15")
    assumed = (await value(tmp_path, "KMB", "2025-08-15"))["assumptions"]
    assert (assumed["method"], assumed["year_to"]) == (
        "free cash flow less stock pay",
        "2025-03-31",
    )


async def test_a_scenario_agrees_with_the_formula_for_a_growing_annuity(acme):
    bull = {"growth_pct": 12, "margin_pct": 15, "years": 7, "discount_pct": 10}
    reply = await value(acme, scenarios=[{"name": "bull", **bull, "terminal_growth_pct": 2}])
    first, shrink = 20 * 0.15 * 1.12, (1.12 / 1.10) ** 7
    expected = first * (1 - shrink) / (0.10 - 0.12) + 20 * 0.15 * shrink * 1.02 / (0.10 - 0.02)
    assert reply["scenarios"][0]["value_per_share"] == pytest.approx(expected)
    assert reply["assumptions"]["margin_pct"] == pytest.approx(12)


async def test_a_rate_that_looks_like_a_fraction_is_warned_of(acme):
    reply = await value(acme, scenarios=[{"name": "base", "growth_pct": 0.07}])
    assert "base: growth_pct is read as 0.07%. For 7.0%, write 7." in reply["warnings"]


async def test_each_implied_growth_fed_back_gives_the_price(acme):
    reply = await value(acme)
    cells = [{"implied_growth_pct": reply["implied_growth_pct"]}, *reply["sensitivity"][::4]]
    scenarios = [
        {"name": f"cell {n}", "growth_pct": cell.pop("implied_growth_pct"), **cell}
        for n, cell in enumerate(cells)
    ]
    values = [
        each["value_per_share"] for each in (await value(acme, scenarios=scenarios))["scenarios"]
    ]
    assert values == pytest.approx([50] * 4)


async def test_a_banks_implied_return_fed_back_gives_the_price(acme):
    write_instruments(acme, "ACME,USD,XNYS,Financials,Diversified Banks")
    reply = await value(acme)
    assert (reply["implied_growth_pct"], reply["enterprise_value"]) == (None, None)
    # Next year's profit is that return on today's equity.
    margin = reply["implied_return_on_equity_pct"] * 1000 / (2000 * 1.025)
    steady = {"name": "steady", "growth_pct": 2.5, "margin_pct": margin}
    assert (await value(acme, scenarios=[steady]))["scenarios"][0]["upside_pct"] == pytest.approx(
        0, abs=1e-6
    )


async def test_a_company_that_burns_cash_is_valued_only_on_a_given_margin(acme):
    write_years(acme, "ACME", **ACME | {"operating_cash_flow": -50e6})
    scenarios = [
        {"name": "as is", "growth_pct": 9},
        {"name": "b", "growth_pct": 9, "margin_pct": 9},
    ]
    reply = await value(acme, scenarios=scenarios)
    assert [each["value_per_share"] is None for each in reply["scenarios"]] == [True, False]
    assert reply["implied_growth_pct"] is None and "No implied growth" in str(reply["warnings"])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"discount_pct": 0.09}, "Write 9 for 9%"),
        ({"discount_pct": 4, "terminal_growth_pct": 4}, "at least a point above"),
        ({"name": "!"}, "needs a name"),
        ({"years": 0}, "Give 1 to 30"),
    ],
)
async def test_a_scenario_that_makes_no_sense_is_refused(acme, change, message):
    scenarios = [{"name": "base", "growth_pct": 5} | change]
    async with connect(acme / "home", data_dir=acme) as client:
        arguments = {"ticker": "ACME", "date": "2025-06-30", "scenarios": scenarios}
        assert message in await refusal(client, "company_valuation", **arguments)


async def test_its_own_history_uses_the_accounts_known_at_each_month(tmp_path):
    write_prices(tmp_path, "ACME", 50, "2022-01-03")
    write_years(tmp_path, "ACME", (2020, 2021, 2022, 2023), **ACME)
    with (tmp_path / "ACME.fundamentals.csv").open("a") as file:
        doubled = ACME | {"eps_diluted": 5, "net_income": 500e6}
        file.write("\n2024-12-31,year,2025-02-15,USD," + ",".join(map(str, doubled.values())))
    multiple = (await value(tmp_path))["multiples"]["pe_ttm"]
    assert (multiple["value"], multiple["own_median"], multiple["own_percentile"]) == (10, 20, 0)
    assert multiple["own_months"] == 41


async def test_peers_are_of_the_industry_and_of_like_size_and_a_median_takes_three(acme):
    closes = {"AAA": 45, "BBB": 60, "CCC": 400, "HUGE": 600, "RAIL": 50}
    for ticker, close in closes.items():
        write_prices(acme, ticker, close)
        write_years(acme, ticker, **ACME)
    rows = [f"{t},USD,XNYS,Industrials,Tools" for t in ("CCC", "ACME", "HUGE", "BBB", "AAA", "NO")]
    write_instruments(acme, *rows, "RAIL,USD,XNYS,Industrials,Rail")
    three = await value(acme)
    assert three["peers"] == ["AAA", "BBB", "CCC"]
    assert three["multiples"]["pe_ttm"]["peer_median"] == 24
    write_instruments(acme, *rows[1:], "RAIL,USD,XNYS,Industrials,Rail")
    rough = await value(acme)
    assert rough["peers"] == ["AAA", "BBB", "HUGE"]
    assert rough["multiples"]["pe_ttm"]["peer_median"] == 24
    assert "larger or smaller: HUGE" in str(rough["warnings"])
    assert "larger or smaller" not in str(three["warnings"])
    write_instruments(acme, rows[1], *rows[3:], "RAIL,USD,XNYS,Industrials,Rail")
    two = await value(acme)
    assert (two["peers"], two["multiples"]["pe_ttm"]["peer_median"]) == (["AAA", "BBB"], None)
    [(ticker, neighbour)] = two["sector_neighbours"].items()
    assert (ticker, neighbour["industry"], neighbour["pe_ttm"]) == ("RAIL", "Rail", 20)
    assert three["sector_neighbours"] == {}
    named = await value(acme, peers=["rail", "NO", "ACME"])
    assert (named["peers"], named["multiples"]["pe_ttm"]["peer_median"]) == (["RAIL"], 20)
    assert "NO is left out" in str(named["warnings"])
    assert "ACME is left out. It is the company itself" in str(named["warnings"])


@pytest.mark.parametrize(
    ("industry", "change", "cause"),
    [
        ("Banks", {"equity": ""}, "does not give shareholders' equity."),
        ("Tools", {"revenue": ""}, "does not give twelve months of revenue."),
        ("Tools", {"net_income": "", "eps_diluted": ""}, "recent months of net income."),
        ("Tools", {"eps_diluted": -1}, "No P/E: the year to 2024-12-31 shows no profit."),
        ("Tools", {"diluted_shares": ""}, "no sound count of shares."),
    ],
)
async def test_what_is_missing_has_its_true_cause(acme, industry, change, cause):
    write_instruments(acme, f"ACME,USD,XNYS,,{industry}")
    write_years(acme, "ACME", **ACME | change)
    assert sum(cause in warning for warning in (await value(acme))["warnings"]) == 1


async def test_a_run_that_no_client_plays_gets_mechanical_scenarios(acme):
    """Revenue grew 10% a year, at margins of 10, 14, 12, 16 and 8%."""
    rows = [
        f"{year}-12-31,year,{year + 1}-02-15,USD,{revenue},{revenue * margin / 100},1e8"
        for year, margin in zip(range(2019, 2025), (30, 10, 14, 12, 16, 8), strict=True)
        for revenue in [2e9 * 1.1 ** (year - 2024)]
    ]
    header = "period_end,span,filed,currency,revenue,net_income,diluted_shares"
    (acme / "ACME.fundamentals.csv").write_text("\n".join([header, *rows]))
    options = {"horizon_days": 252, "selected_analysts": ["fundamentals"]}
    arguments = {"ticker": "ACME", "date": "2025-06-30", "options": options}
    async with connect(acme / "home", data_dir=acme) as client:
        played = await call(client, "analyze_stock", **arguments, driver="client")
        ruled = await call(client, "analyze_stock", **arguments, driver="rules")
    assert "mechanical" not in json.dumps(played)
    async with open_services(acme / "home") as services:
        facts = (await services.get(RunStore).load(ruled["run_id"])).facts
    bear, base, bull = (facts[f"scenario.mechanical_{n}.value"] for n in ("bear", "base", "bull"))
    assert bear.value == pytest.approx(20 * 0.10 * 1.025 / (0.09 - 0.025))
    assert "growth of 6.25% for 10 years, then 2.5%, a margin of 12%, discounted at 9%" in base.text
    assert "growth of 10% for 10 years, then 2.5%, a margin of 14%" in bull.text


@pytest.mark.parametrize(
    ("close", "rating", "words"),
    [
        (20, "Buy", "comes from volatility"),
        (52, "Buy", "The target is the mechanical bull case"),
        (62, "Hold", "Value makes it a Hold"),
    ],
)
async def test_the_mechanical_bull_case_bounds_a_long_call_by_rules(tmp_path, close, rating, words):
    """Revenue grew 10% a year at a margin of 12%, so its bull case is 66."""
    write_prices(tmp_path, "ACME", lambda day: round(close * (1 - day.weekday() % 2 / 40), 2))
    rows = [
        f"{year}-12-31,year,{year + 1}-02-15,USD,{revenue},{revenue * 0.12},1e8"
        for year in range(2019, 2025)
        for revenue in [2e9 * 1.1 ** (year - 2024)]
    ]
    header = "period_end,span,filed,currency,revenue,net_income,diluted_shares"
    (tmp_path / "ACME.fundamentals.csv").write_text("\n".join([header, *rows]))
    (tmp_path / "ACME.splits.csv").write_text("date,ratio\n")
    options = {"horizon_days": 252, "selected_analysts": ["fundamentals"]}
    reply = await ask(tmp_path, "analyze_stock", "ACME", options=options, driver="rules")
    decision = reply["decision"]
    assert decision["action"] == rating.upper() and words in decision["executive_summary"]
    bull = sum(2.4 * (1.1 / 1.09) ** t for t in range(1, 11))
    bull += 2.4 * (1.1 / 1.09) ** 10 * 1.025 / 0.065
    target = {20: 26, 52: 52 * 1.3, 62: None}[close]
    assert decision["price_target"] == (target and pytest.approx(min(target, bull), abs=0.01))


async def test_each_maker_of_the_demo_has_a_peer_median(tmp_path):
    async with connect(tmp_path, demo=True) as client:
        for ticker in ("ANVIL.DEMO", "BRINE.DEMO"):
            reply = await call(client, "company_valuation", ticker=ticker, date="2025-06-30")
            assert reply["multiples"]["pe_ttm"]["peer_median"] > 0


async def test_a_banks_typed_revenue_is_its_two_kinds_of_income(acme):
    write_instruments(acme, "ACME,USD,XNYS,Financials,Regional Banks")
    income = {"net_interest_income": 15e8, "noninterest_income": 5e8, "revenue": ""}
    write_years(acme, "ACME", **ACME | income)
    assert (await value(acme))["assumptions"]["revenue"] == 2e9


async def test_a_typed_restatement_keeps_its_first_filing_and_is_warned_of(acme):
    with (acme / "ACME.fundamentals.csv").open("a") as file:
        restated = ACME | {"revenue": 1600e6}
        file.write("\n2023-12-31,year,2025-02-15,USD," + ",".join(map(str, restated.values())))
    reply = await ask(acme, "company_financials", "ACME", span="year")
    year = reply["periods"][1]
    assert (year["filed"], year["restated"], year["revenue"]) == ("2024-02-15", "2025-02-15", 16e8)
    assert "restates revenue to 2023-12-31 by -20.0%" in str(reply["warnings"])


async def test_accounts_in_another_currency_need_a_rate_and_a_receipts_ratio(acme):
    write_years(acme, "ACME", currency="EUR", **ACME)
    assert "shares per receipt" in str((await value(acme))["warnings"])
    write_instruments(acme, "ACME,USD,XNYS,2", header="ticker,currency,calendar,shares per receipt")
    without_rate = await value(acme)
    assert without_rate["multiples"] == {} and "rate for 2025-06-30" in str(
        without_rate["warnings"]
    )
    write_prices(acme, "EURUSD", 1.25)
    (acme / "ACME.splits.csv").write_text("date,ratio\n")
    assert now(await value(acme))["pe_ttm"] == pytest.approx(50 / 1.25 / 2 / 2.5)


@pytest.mark.parametrize(
    ("ticker", "name", "is_read", "warning"),
    [
        # This file holds Intercontinental Exchange.
        ("DELL", "Dell Technologies", False, "No accounts: DELL.companyfacts.json holds"),
        ("DELL", "", True, "Check that this is DELL"),
        # EDGAR names these after a subsidiary, or spells them out.
        ("BAC", "Bank of America", True, None),
        ("DE", "Deere & Company", True, None),
        ("IBM", "IBM", True, None),
    ],
)
async def test_company_facts_of_another_company(tmp_path, research, ticker, name, is_read, warning):
    copy_facts(research, tmp_path, ticker)
    write_prices(tmp_path, ticker)
    write_instruments(tmp_path, f"{ticker},{name}", header="ticker,name")
    facts, warnings = await facts_of(tmp_path, ticker)
    assert ("net_income_ttm" in facts) == is_read
    assert warning in warnings if warning else "holds the accounts" not in warnings


async def test_a_fund_manager_is_no_bank(tmp_path, research):
    copy_facts(research, tmp_path, "BLK")
    write_prices(tmp_path, "BLK")
    write_instruments(tmp_path, "BLK,USD,XNYS,Financials,Asset Management & Custody Banks")
    assert (await facts_of(tmp_path, "BLK"))[0]["revenue_last_quarter"] == 5276e6


async def test_scenarios_and_history_can_be_cited_and_a_changed_one_gets_a_new_id(tmp_path):
    async with connect(tmp_path, demo=True) as client:
        options = {"horizon_days": 252, "selected_analysts": ["fundamentals"]}
        opened = await call(
            client, "analyze_stock", ticker="ANVIL.DEMO", date="2025-06-30", options=options
        )
        assert {"pe_ttm_own_median", "peers", "revenue_cagr_3y_pct"} <= set(
            opened["next"][0]["facts"]
        )
        in_run = {"ticker": "ANVIL.DEMO", "run_id": opened["run_id"]}
        cases = []
        for growth in (3, 3, 8):
            scenarios = [{"name": "Base", "growth_pct": growth}]
            cases += (await call(client, "company_valuation", **in_run, scenarios=scenarios))[
                "scenarios"
            ]
        assert [each["id"] for each in cases] == ["scenario.base"] * 2 + ["scenario.base_2"]
        year = (await call(client, "company_financials", **in_run, span="year"))["periods"][0]
        said = {
            "scenario.base_2.value": f"The base case is worth {cases[2]['value_per_share']:.2f}.",
            "revenue.fy2024_12": f"Revenue was {year['revenue'] / 1e9:.1f}B.",
        }
        claims = [{"text": t, "direction": "bullish", "facts": [id]} for id, t in said.items()]
        answer = {"stance": "bullish", "confidence": 0.6, "summary": "Cheap.", "claims": claims}
        reply = await call(client, "fundamentals_analyst", run_id=opened["run_id"], answer=answer)
    assert [check["status"] for check in reply["checks"]] == ["verified", "verified"]
    assert {"scenario.base.value", "implied_growth_pct"} <= set(reply["next"][0]["facts"])


def test_the_commands(acme, capsys):
    flags = ["ACME", "--data-dir", str(acme), "--date", "2025-06-30"]
    assert run(["financials", *flags, "--span", "year"]) == 0
    assert "| free_cash_flow" in capsys.readouterr().out
    assert run(["value", *flags, "--scenario", "flat=0,10,5,10,0", "--json"]) == 0
    (flat,) = json.loads(capsys.readouterr().out)["scenarios"]
    assert flat["value_per_share"] == pytest.approx(20)
    assert run(["value", *flags, "--scenario", "flat"]) != 0
    assert "NAME=GROWTH" in capsys.readouterr().err
