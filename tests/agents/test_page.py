"""The reports of one run."""

import datetime as dt
import re

import pytest
from fastmcp.utilities.tests import run_server_async

from tickerdesk.agents.engine.desk import Desk
from tickerdesk.agents.engine.store import RunStore
from tickerdesk.agents.reports.page import run_page
from tickerdesk.agents.reports.state_log import envelope
from tickerdesk.core.pages.charts import line_chart
from tickerdesk.market.market import Market
from tickerdesk.server.app import build_server

from support.desk import call, connect, open_services


async def test_the_full_report_names_a_withheld_claim_only_once_the_run_is_over(tmp_path):
    claim = {"text": "Support held at 181.30.", "direction": "bullish", "facts": ["close"]}
    answer = {"stance": "bullish", "confidence": 0.6, "summary": "Firm.", "claims": [claim]}
    async with connect(tmp_path, demo=True) as client:
        run = await call(client, "analyze_stock", ticker="ANVIL.DEMO", date="2025-04-15")
        ids = {"run_id": run["run_id"]}
        await call(client, "market_analyst", **ids, answer=answer)
        early = (await call(client, "get_report", **ids))["report"]
        await call(client, "cancel_run", **ids)
        late = (await call(client, "get_report", **ids))["report"]
    assert "181.30" not in early and "1 withheld claim(s) will be named at the end" in early
    assert "**[unverified]** Support held at 181.30." in late


async def test_a_chinese_report_is_paged_by_bytes(tmp_path):
    async with (
        connect(tmp_path, demo=True) as client,
        open_services(tmp_path, demo=True) as services,
    ):
        ids = {"run_id": (await call(client, "analyze_stock", ticker="ANVIL.DEMO"))["run_id"]}
        async with services.get(RunStore).editing(ids["run_id"]) as run:
            run.warn(*(f"{number}{'业绩' * 250}" for number in range(60)))
        first = await call(client, "get_report", **ids)
    # It is sent as text and as data, and a client takes 25,000 tokens, about one a character.
    assert first["pages"] > 2 and 2 * len(first["report"]) < 25_000


@pytest.mark.parametrize(
    ("stances", "signal", "confidence"),
    [(["bullish", "bearish", "bearish"], "SELL", 0.65), (["bullish", "bearish"], None, None)],
)
async def test_an_analysts_file_gives_the_majority_of_its_seats(
    tmp_path, stances, signal, confidence
):
    options = {"mode": "trusttrade", "analyst_seats": len(stances), "selected_analysts": ["market"]}
    claim = {"text": "The trend is clear.", "direction": "neutral", "facts": ["close"]}
    async with (
        connect(tmp_path, demo=True) as client,
        open_services(tmp_path, demo=True) as services,
    ):
        reply = await call(client, "analyze_stock", ticker="ANVIL.DEMO", options=options)
        for turn, stance in enumerate(stances, 1):
            answer = {"stance": stance, "confidence": 0.4 + turn / 10, "summary": stance}
            answer["claims"] = [claim]
            await call(client, "market_analyst", run_id=reply["run_id"], turn=turn, answer=answer)
        run = await services.get(RunStore).load(reply["run_id"])
    written = envelope(run, "market_analyst")
    assert (written["signal"], written["confidence"]) == (signal, pytest.approx(confidence))
    assert [seat["stance"] for seat in written["details"]["seats"]] == stances


async def test_the_chart_ends_at_the_last_close_and_places_levels_to_scale(tmp_path):
    async with open_services(tmp_path, demo=True) as services:
        market = services.get(Market)
        view = await market.view("ANVIL.DEMO", await market.as_of("ANVIL.DEMO", "2025-04-15"))
        prices = await view.prices()
    close = prices.last.close
    days, levels = prices.days(126), {"stop": close * 0.999, "entry": close, "target": close * 3}
    chart = line_chart(days, [prices.on(day).close for day in days], levels=levels)
    target, entry, stop = chart.levels
    assert chart.ticks[-1] == (100, "2025-04-15")
    assert chart.path.endswith(f" 100.0,{entry.y}h0") and chart.path.count(",") == 126
    assert 0 < target.y < entry.y == chart.readings[-1].y < stop.y < 100
    assert entry.label_y + 5 < stop.label_y <= 100
    per_unit = (entry.y - target.y) / (2 * close)
    assert len(chart.grid) >= 3
    for y, text in chart.grid:
        assert y == pytest.approx(entry.y - (float(text) - close) * per_unit, abs=0.05)


async def test_a_remote_memory_gives_the_same_track_record(tmp_path):
    async def record(home, **settings):
        options = {"selected_analysts": ["market"], "research_stage": "none", "risk_stage": "none"}
        async with open_services(home, demo=True, memory_id="m", **settings) as services:
            analyze = services.get(Desk).analyze
            # May's call is in the memory, and March's report must not count it.
            for date in ("2025-05-01", "2025-02-03", "2025-03-03"):
                run = (await analyze("ANVIL.DEMO", date, driver="rules", options=options)).run
            html = await run_page(services, run)
        return html.partition("<h2>Track record")[2].partition("</section>")[0]

    async with (
        open_services(tmp_path / "server", demo=True, toolsets="memory") as services,
        run_server_async(build_server(services)) as url,
    ):
        remote = await record(tmp_path / "a", memory_mcp_url=url)
    assert "of 1 right: too few" in remote and remote == await record(tmp_path / "b")


async def test_a_note_gives_the_record_of_the_calls_that_were_due_whatever_else_is_open(tmp_path):
    now = dt.datetime(2025, 3, 3, 22, tzinfo=dt.UTC)
    async with open_services(tmp_path, lambda: now, demo=True) as services:
        analyze = services.get(Desk).analyze
        first = await analyze("QUILL.DEMO", None, driver="rules")
        assert "There are none yet" in await run_page(services, first.run)
        now += dt.timedelta(days=28)
        later = await analyze("ANVIL.DEMO", None, driver="rules")
        html = await run_page(services, later.run)
        # As in a batch, another ticker of the same instant finishes afterwards.
        await analyze("BRINE.DEMO", None, driver="rules")
        assert await run_page(services, later.run) == html
    assert re.search("[01] of 1 right", html)
