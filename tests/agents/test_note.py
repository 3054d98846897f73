"""The research note."""

import json
from dataclasses import replace

import pytest
from lxml import html as lxml_html

from tickerdesk.agents.engine.desk import Desk
from tickerdesk.agents.engine.store import RunStore
from tickerdesk.agents.methods.fact_text import in_words
from tickerdesk.agents.reports.markdown import full_report
from tickerdesk.agents.reports.page import run_page
from tickerdesk.agents.reports.valuation import multiples
from tickerdesk.cli.main import run as command
from tickerdesk.core.facts import Fact
from tickerdesk.portfolio.holdings import Holding, HoldingsStatement, set_holdings

from support.desk import Clock, call, connect, open_services
from support.notes import HOSTILE, SHORT_RUN, TICKER, disputed_run


async def note_of(services, run_id):
    run = await services.get(RunStore).load(run_id)
    return lxml_html.fromstring(await run_page(services, run))


def text_of(*elements):
    return " ".join(" ".join(each.text_content() for each in elements).split())


def opened_by(page, within):
    """Each button's words, and those of the card that it opens."""
    return {
        text_of(button): text_of(page.get_element_by_id(button.get("popovertarget")))
        for button in page.xpath(f"{within}//button")
    }


async def test_a_clients_run_opens_its_facts_and_shows_what_failed(tmp_path):
    async with (
        connect(tmp_path, demo=True) as client,
        open_services(tmp_path, demo=True) as services,
    ):
        run = await disputed_run(client, services)
        page = await note_of(services, run.run_id)
    value = {key: fact.text.partition(", ")[0] for key, fact in run.facts.items()}
    headings = [text_of(each) for each in page.xpath("//h2")]
    assert headings[:7] == [
        "Thesis",
        "The best case against",
        "What would break it",
        "Catalysts",
        "Price and levels",
        "Scenarios",
        "Valuation",
    ]

    thesis = opened_by(page, "//p[@class='thesis']")
    stop = f"{run.value_of('manager.stop_loss'):.2f}"
    assert set(thesis) == {value["pe_ttm"], stop, "source"}
    assert thesis[value["pe_ttm"]].endswith("2025-04-15 · pe_ttm")
    assert thesis[stop].endswith("manager.stop_loss") and "A Wire, undated" in thesis["source"]
    assert "$999.99 unverified" in text_of(*page.find_class("thesis"))
    assert all(page.xpath(f"//*[@id='{each}']") for each in page.xpath("//@popovertarget"))

    watched = opened_by(page, "//table[.//th='Broken if']")
    [formula] = [card for card in watched.values() if "calc.run_rate_pe" in card]
    assert "= close / (eps_last_quarter * 4)" in formula and f"close = {value['close']}" in formula
    assert "below 2.5" in text_of(*page.xpath("//table[.//th='Broken if']"))

    checks = page.get_element_by_id("checks")
    [disputed], [withheld, marked] = checks.find_class("disputed"), checks.find_class("withheld")
    assert "The operating margin" in text_of(disputed)
    assert value["operating_margin_pct"] in text_of(disputed)
    assert "Support held at 181.30." in text_of(withheld) and "$999.99" in text_of(marked)
    assert "1 claim withheld, 1 claim disputed, 1 passage" in text_of(*page.find_class("flags"))
    assert "181.30" not in text_of(*page.find_class("first"))

    scenarios = page.find_class("scenario")
    assert [text_of(each[0]) for each in scenarios] == ["Bear", "Bull"]
    assert "Assuming growth of 1% for 10 years" in text_of(scenarios[0])
    assert "are the client's" in text_of(scenarios[0].getparent().getprevious())

    # The headline is shown, and is no element, link or second script.
    assert HOSTILE in text_of(page) and len(page.xpath("//script")) == 1
    assert not page.xpath("//img | //*[@onerror]")
    assert {link.partition(":")[0] for link in page.xpath("//a/@href") if link[0] != "#"} == {
        "https"
    }
    report = full_report(run)
    assert "<script" not in report and "](" not in report
    worth = report.partition("## Valuation")[2].partition("\n## ")[0]
    assert f"| P/E | {value['pe_ttm']} |" in worth
    assert f"| Bear | {value['scenario.bear.value']} |" in worth
    assert "Watched: a fall in the formula “run rate pe” below 2.5 (13.0" in report


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("close above scenario.bull.value",
         "a rise in the closing price above the bull case's value"),
        ("pe_ttm above 30.0x", "a rise in the P/E (trailing twelve months) above 30.0x"),
        (
            "thesis broken: close below low_52w came true",
            "thesis broken: a fall in the closing price below the lowest price (1 year) came true",
        ),
        ("net_debt above -2B", "a rise in the net debt (last balance sheet) above -2B"),
        ("cash below cash.fy2024_12",
         "a fall in the cash (last balance sheet) below the cash (fy2024 12)"),
        ("the price left its band, below 95.00", "the price left its band, below 95.00"),
        ("it went below zero", "it went below zero"),
    ],
)  # fmt: skip
def test_a_condition_reads_as_english(text, words):
    assert in_words(text) == words


async def test_a_note_with_no_levels_opens_with_its_base_case(tmp_path):
    async with (
        connect(tmp_path, demo=True) as client,
        open_services(tmp_path, demo=True) as services,
    ):
        run = await disputed_run(client, services)
        for part in ("value", "upside_pct"):
            base = replace(run.facts[f"scenario.bear.{part}"], id=f"scenario.base.{part}")
            run.facts[base.id] = base
        condition = {"fact": "close", "op": "above", "value": "scenario.bull.value"}
        levels = dict.fromkeys(("entry_price", "stop_loss", "price_target"))
        run.entries[-1].answer.update(levels, rating="Sell", size_pct=0, conditions=[condition])
        run.entries[-1].memo.clear()
        page = lxml_html.fromstring(await run_page(services, run))
    strip, text = text_of(*page.find_class("levels")), text_of(page)
    assert f"{run.value_of('scenario.bear.value'):.2f} {base.text} vs close" in strip
    assert "watches only the conditions above and the horizon" in text and "Sell nothing" in text
    assert "the bull case's value" in text_of(*page.xpath("//table[.//th='Broken if']"))
    assert "above the bull case's value (93.35 USD against " in full_report(run)


async def test_a_buy_of_nothing_says_why_and_multiples_have_no_empty_column(tmp_path):
    async with open_services(tmp_path, Clock("2025-04-15T21:30"), demo=True) as services:
        await set_holdings(services, None, HoldingsStatement([Holding(TICKER, 100)], cash=100))
        desk = services.get(Desk)
        run = (await desk.analyze(TICKER, driver="rules", options=SHORT_RUN)).run
        assert "Add nothing" in (text := text_of(await note_of(services, run.run_id)))
    assert "Why add nothing: it is already 98.9% of the depot" in text and "The case for it" in text
    # A run of ten sessions gathers no history of its multiples and no peers.
    assert not multiples(run).columns and "no history or peers to compare" in text


async def test_a_holds_levels_are_no_target_and_no_stop(tmp_path):
    async with open_services(tmp_path, demo=True) as services:
        desk = services.get(Desk)
        run = (await desk.analyze(TICKER, "2025-04-15", driver="rules", options=SHORT_RUN)).run
        run.entries[-1].answer.update(rating="Hold", entry_price=None, size_pct=0)
        run.entries[-1].memo.clear()
        page = lxml_html.fromstring(await run_page(services, run))
    assert page.xpath("//dl[@class='levels']//dt/text()")[1:3] == ["Upper level", "Lower level"]
    assert page.xpath("//g[contains(@class, 'level')]/@class") == ["level high", "level low"]


async def test_the_best_case_has_no_claim_that_the_credibility_scorer_dropped(tmp_path):
    shared = {"text": "The trend is clear.", "direction": "bullish", "facts": ["close"]}
    alone = {"text": "Momentum is fading.", "direction": "bearish", "facts": ["return_3m_pct"]}
    options = {"mode": "trusttrade", "selected_analysts": ["market"], "debate_order": "together"}
    async with (
        connect(tmp_path, demo=True) as client,
        open_services(tmp_path, demo=True) as services,
    ):
        run_id = (await call(client, "analyze_stock", ticker=TICKER, options=options))["run_id"]
        for turn, claims in ((1, [shared, alone]), (2, [shared])):
            answer = {"stance": "bullish", "confidence": 0.6, "summary": "Up.", "claims": claims}
            await call(client, "market_analyst", run_id=run_id, turn=turn, answer=answer)
        page = await note_of(services, run_id)
    first, debate = (text_of(*page.find_class(name)) for name in ("first", "debate"))
    assert shared["text"] in first and alone["text"] not in first and alone["text"] in debate
    assert "read only the claims that the credibility scorer kept" in debate
    assert "answered at once" not in debate


async def test_a_swing_trade_says_that_it_is_short_and_for_how_long(tmp_path):
    options = SHORT_RUN | {"selected_analysts": ["market"], "swing_trader_enabled": True}
    async with open_services(tmp_path, demo=True) as services:
        desk = services.get(Desk)
        run = (await desk.analyze("BRINE.DEMO", "2025-05-07", driver="rules", options=options)).run
        text = text_of(await note_of(services, run.run_id))
    assert "A short sale for 10 sessions: entry 71.64" in text and "reward to risk 1.97" in text


async def test_no_report_gives_mechanical_cases_as_the_clients(tmp_path):
    options = SHORT_RUN | {"horizon_days": 252}
    async with open_services(tmp_path, demo=True) as services:
        desk = services.get(Desk)
        run = (await desk.analyze(TICKER, "2025-04-15", driver="rules", options=options)).run
        for report in (await run_page(services, run), full_report(run)):
            assert "Mechanical cases only extend" in report and "are the client" not in report


@pytest.mark.parametrize("date", ["2025-04-15", None])
async def test_a_note_reads_the_same_a_year_later(tmp_path, date):
    clock = Clock("2025-04-15T21:30")
    async with open_services(tmp_path, clock, demo=True) as services:
        desk = services.get(Desk)
        run = (await desk.analyze(TICKER, date, driver="rules", options=SHORT_RUN)).run
        then = await run_page(services, run)
    clock.set("2026-04-15T21:30")
    async with open_services(tmp_path, clock, demo=True) as services:
        await services.get(Desk).analyze(TICKER, "2025-06-02", driver="rules", options=SHORT_RUN)
        assert await run_page(services, run) == then
    page = lxml_html.fromstring(then)
    assert json.loads(page.xpath("//@data-readings")[0])[-1][2].startswith("2025-04-15")
    assert text_of(page.xpath("//*[@class='history']//thead")[0]).endswith("Dec 2024")
    assert "No model wrote any of this" in text_of(page) and "verified" not in text_of(page.body)


async def test_an_unfinished_run_has_no_call_and_names_no_withheld_claim(tmp_path):
    claim = {"text": "Support held at 181.30.", "direction": "bullish", "facts": ["close"]}
    answer = {"stance": "bullish", "confidence": 0.6, "summary": "Firm.", "claims": [claim]}
    async with (
        connect(tmp_path, demo=True) as client,
        open_services(tmp_path, demo=True) as services,
    ):
        run_id = (await call(client, "analyze_stock", ticker=TICKER, date="2025-04-15"))["run_id"]
        await call(client, "market_analyst", run_id=run_id, answer=answer)
        early = text_of(await note_of(services, run_id))
        await call(client, "cancel_run", run_id=run_id)
        late = text_of(await note_of(services, run_id))
        run = await services.get(RunStore).load(run_id)
        bare = {"instrument": None, "facts": {}, "entries": [], "warnings": []}
        failed = run.model_copy(update=bare | {"status": "failed", "error": "No prices came."})
        empty = await run_page(services, failed)
    assert "No decision" in early and "waits for its client" in early
    assert "181.30" not in early and "will be named at the end" in early
    assert "This run is cancelled" in late and "withheld Support held at 181.30." in late
    assert "No prices came." in empty and "No evidence has been gathered" in empty


async def test_other_data_costs_the_note_only_its_chart_and_accounts(tmp_path):
    async with open_services(tmp_path, demo=True) as services:
        desk = services.get(Desk)
        run = (await desk.analyze(TICKER, "2025-04-15", driver="rules", options=SHORT_RUN)).run
    (data := tmp_path / "data").mkdir()
    (data / f"{TICKER}.csv").write_text("date,close\n2025-04-14,7.1\n2025-04-15,7.2\n")
    run.add_facts([Fact("retired_fact", "1.5", "market", "an earlier release", value=1.5)])
    async with open_services(tmp_path, data_dir=data) as services:
        page = lxml_html.fromstring(await run_page(services, run))
    assert not page.xpath("//svg") and page.find_class("thesis")
    assert f"This run knew a close of {run.facts['close'].text}" in text_of(page)
    assert "The accounts are missing" in text_of(page)


def test_report_saves_one_file_and_replaces_none_unasked(tmp_path, capsys):
    home = ["--home", str(tmp_path)]
    assert command(["demo", *home]) == 0
    run_id = next(w for w in capsys.readouterr().out.replace('"', " ").split() if w[:4] == "run-")
    report = ["report", run_id, *home, "--demo", "--out"]
    assert command([*report, str(tmp_path / "notes"), "--json"]) == 0
    [saved] = (tmp_path / "notes").iterdir()
    assert json.loads(capsys.readouterr().out)["path"] == str(saved.resolve())
    assert "The debate" in saved.read_text("utf-8")
    saved.write_text("mine")
    assert command([*report, str(saved)]) == 2 and saved.read_text() == "mine"
    assert command([*report, str(saved), "--overwrite"]) == 0 and saved.stat().st_size > 10_000
    assert command(["report", "run-none", *home, "--demo"]) == 2
