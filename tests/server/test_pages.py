"""What the dashboard refuses, and its pages with no browser."""

import asyncio
import json
import re
import socket
import subprocess
import sys
from contextlib import asynccontextmanager
from dataclasses import replace

import httpx
import pytest
from starlette.applications import Starlette

from tickerdesk.agents.engine.desk import Desk
from tickerdesk.agents.reports import page as note
from tickerdesk.core.errors import DeskError
from tickerdesk.market.company.financials import company_financials
from tickerdesk.market.errors import UnknownSymbol
from tickerdesk.market.market import Market
from tickerdesk.market.sources.demo import DemoSource
from tickerdesk.portfolio.holdings import Holding, HoldingsStatement, set_holdings
from tickerdesk.server.web import chat_text, panels, ticker, visit
from tickerdesk.server.web.panels import Panels
from tickerdesk.server.web.routes import FORMS, PAGES, page_routes
from tickerdesk.server.web.views import view_html

from support.desk import at, call, connect, open_services
from support.notes import SHORT_RUN, TICKER

pytestmark = pytest.mark.usefixtures("whole_pages")

NOW = "2025-06-04T22:00"


@asynccontextmanager
async def pages(home, **settings):
    async with open_services(home, at(NOW), **{"demo": True} | settings) as services:
        transport = httpx.ASGITransport(Starlette(routes=page_routes(services)))
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:
            yield client, services


async def form_key(client):
    return {"form_key": re.search(r'form_key" value="(.+?)"', (await client.get("/runs")).text)[1]}


async def test_every_page_and_form_needs_the_sign_in_and_every_form_its_key(tmp_path):
    async with pages(tmp_path, auth_token="a-long-test-token") as (client, _):
        for page in PAGES:
            assert (await client.get(page.path)).status_code == 401
        for form in FORMS:
            assert (await client.post(form.path)).status_code == 401
        client.headers["authorization"] = "Bearer a-long-test-token"
        for form in FORMS:
            assert (await client.post(form.path, data={"form_key": "é"})).status_code == 403


async def test_wrong_tokens_are_limited_and_a_sign_in_lasts_until_the_token_changes(tmp_path):
    right = {"token": "a-long-test-token"}
    async with pages(tmp_path, auth_token=right["token"]) as (client, services):
        assert (await client.get("/nothing", headers={"accept": "text/html"})).status_code == 401
        for _ in range(5):
            assert (await client.post("/sign-in", data={"token": "wrong"})).status_code == 401
        refused = await client.post("/sign-in", data=right)
        assert refused.status_code == 429 and "Wait a minute" in refused.text
        services.now.advance(seconds=61)
        assert (await client.post("/sign-in", data=right)).status_code == 303
        cookies = client.cookies
    for token, status in ((right["token"], 200), ("another-test-token", 401)):
        async with pages(tmp_path, auth_token=token) as (client, _):
            client.cookies = cookies
            assert (await client.get("/runs")).status_code == status


async def test_a_sign_in_deletes_those_that_have_expired(tmp_path):
    async with pages(tmp_path, auth_token="a-long-test-token") as (client, services):
        folder, counts = services.settings.cache_folder / "sign-ins", []
        for days in (0, 20, 20, 40):
            services.now.advance(days=days)
            await client.post("/sign-in", data={"token": "a-long-test-token"})
            counts.append(len(list(folder.iterdir())))
    assert counts == [1, 2, 2, 1]


class Silent(DemoSource):
    """A vendor that never answers."""

    async def prices(self, ticker):
        await asyncio.Event().wait()

    async def instrument(self, ticker):
        await asyncio.Event().wait()


async def test_a_silent_vendor_costs_every_page_only_its_panels(tmp_path, monkeypatch):
    async with pages(tmp_path) as (client, services):
        desk = services.get(Desk)
        run = (await desk.analyze(TICKER, "2025-06-02", driver="rules", options=SHORT_RUN)).run
        await set_holdings(services, None, HoldingsStatement([Holding(TICKER, 3)]))
    monkeypatch.setattr(visit, "PAGE_SECONDS", 0.01)
    monkeypatch.setattr(note, "FILE_SECONDS", 0.01)
    monkeypatch.setattr(chat_text, "_WAIT_SECONDS", 0.01)
    async with pages(tmp_path) as (client, services):
        services.provide(Market, Market(services, Silent(services.now)))
        for path in ("/", f"/tickers/{TICKER}", "/portfolio", "/screen", f"/runs/{run.run_id}"):
            html = (await client.get(path)).text
            assert "Still loading" in html and "<div data-follow" in html
        in_chat, saved = (
            await view_html(services, "run", run.run_id),
            await note.run_page(services, run),
        )
        _, data = await chat_text.describe_view(services, "ticker", TICKER)
    assert all("The best case" in each for each in (html, in_chat, saved))
    assert "Still loading" in in_chat and "<div data-follow" not in saved
    assert "The chart is missing. Its source did not answer in 0.01 seconds" in saved
    assert "still loading" in data["problems"]["price"] and data["runs"]


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("/runs?page=0", "whole number"),
        ("/runs?status=late", "status is one of"),
        ("/tickers/a b", "is not a ticker"),
        ("/tickers/ANVIL.DEMO?range=2y", "Give a range"),
        ("/record?by=day", "grouped by"),
        ("/journal?since=soon", "since"),
    ],
)
async def test_a_bad_address_is_explained(tmp_path, path, words):
    async with pages(tmp_path) as (client, _):
        response = await client.get(path)
    assert response.status_code == 400 and words in response.text


async def test_what_is_not_stored_is_not_found_and_a_link_stands_for_the_tool(tmp_path):
    async with pages(tmp_path) as (client, services):
        await set_holdings(services, None, HoldingsStatement([Holding(TICKER, 10)], cash=100))
        for path, words, back in (
            ("/runs/run-none", "No run", '"/runs">Back to Runs'),
            ("/wiki/nothing", "No article", '"/wiki">Back to Wiki'),
            ("/portfolio?depot=other", "no depot other", '"/portfolio">Back to Portfolio'),
        ):
            response = await client.get(path)
            assert response.status_code == 404 and words in response.text and back in response.text
            assert not re.search("list_runs|wiki_search|portfolio_set", response.text)
        screen = (await client.get("/screen?sort=nothing")).text
        assert "is not a fact" in screen and "market_snapshot" not in screen
        with pytest.raises(DeskError, match=r"No run 'run-none'\. Find it with list_runs"):
            await services.get(Desk).wait("run-none", 0)


async def test_the_screen_and_the_holdings_show_each_open_call(tmp_path):
    async with pages(tmp_path) as (client, services):
        await set_holdings(services, None, HoldingsStatement([Holding(TICKER, 10)], cash=100))
        links = []
        for date, horizon in (("2025-06-02", 10), ("2025-05-01", 63)):
            options = SHORT_RUN | {"horizon_days": horizon}
            done = await services.get(Desk).analyze(TICKER, date, driver="rules", options=options)
            links.append(done.run.run_id)
        for path in ("/screen", "/portfolio"):
            assert re.findall('href="/runs/(.+?)"', (await client.get(path)).text) == links


async def test_a_refused_form_comes_back_with_its_reason_and_its_values(tmp_path):
    async with pages(tmp_path) as (client, _):
        given = await form_key(client) | {"ticker": "QUILL.DEMO", "driver": "rules"}
        response = await client.post("/runs", data=given | {"date": "2031-01-01"})
        assert response.status_code == 400
        assert "future" in response.text and 'value="QUILL.DEMO"' in response.text
        response = await client.post("/portfolio/store", data=given | {"held": "gone"})
        assert response.status_code == 400 and "Choose the file again" in response.text


async def test_pages_show_and_do_only_what_the_toolsets_would(tmp_path):
    async with pages(tmp_path, toolsets="analysis,memory") as (client, services):
        await set_holdings(services, None, HoldingsStatement([Holding("QUILL.DEMO", 3)]))
        assert "QUILL.DEMO" not in (await client.get("/")).text
        await services.get(Desk).analyze(TICKER, driver="rules", options=SHORT_RUN)
        runs = (await client.get("/runs")).text
        assert TICKER in runs and '"/tickers' not in runs
        assert (await client.get("/portfolio")).status_code == 404
        given = await form_key(client) | {"tickers": "QUILL.DEMO"}
        assert (await client.post("/watchlist", data=given)).status_code == 404


async def test_a_call_made_after_the_close_has_only_its_horizon_left(tmp_path):
    async with pages(tmp_path) as (_, services):
        await services.get(Desk).analyze(TICKER, driver="rules", options=SHORT_RUN)
        assert "10 of 10" in await view_html(services, "overview")


async def test_calls_stored_during_a_slow_load_start_one_more_load_and_only_after_it(tmp_path):
    loads, answers = [], asyncio.Event()

    async def slow(services):
        loads.append(len(loads) + 1)
        await answers.wait()
        return loads[-1]

    async with pages(tmp_path) as (_, services):
        panels = services.get(Panels)
        for date in ("2025-06-02", "2025-06-03"):
            assert (await panels.get(slow, (), 0.01)).loading
            await services.get(Desk).analyze(TICKER, date, driver="rules", options=SHORT_RUN)
        assert loads == [1]
        answers.set()
        assert [(await panels.get(slow, (), 60)).value for _ in range(2)] == [2, 2]


async def test_a_visit_retries_a_failure_and_a_reload_all_but_a_renewal_nothing(
    tmp_path, monkeypatch
):
    loads = []

    async def counted(services, symbol):
        loads.append(symbol)
        if len(loads) < 3:
            raise DeskError("The vendor is down.")
        return await read_listing(services, symbol)

    async def loads_after(headers):
        await client.get(f"/tickers/{TICKER}", headers=headers)
        return len(loads)

    read_listing, opened = ticker.read_listing, {"accept": "text/html"}
    monkeypatch.setattr(ticker, "read_listing", counted)
    monkeypatch.setattr(chat_text, "read_listing", counted)
    monkeypatch.setattr(panels, "KEPT_SECONDS", 600)
    async with pages(tmp_path, toolsets="analysis,market") as (client, services):
        assert await loads_after(opened) == 1
        assert await loads_after({"cache-control": "no-cache"}) == 1
        assert await loads_after(opened) == 2
        _, data = await chat_text.describe_view(services, "ticker", TICKER)
        assert data["problems"] == {}
        assert await loads_after(opened) == 3
        assert await loads_after(opened | {"cache-control": "max-age=0"}) == 4


async def test_a_slow_failure_is_told_before_it_is_retried(tmp_path):
    fails = asyncio.Event()

    async def slow(services):
        await fails.wait()
        fails.clear()
        raise DeskError("The vendor is down.")

    async with pages(tmp_path) as (_, services):
        get = services.get(Panels).get
        assert (await get(slow, (), 0.01, "all")).loading
        fails.set()
        assert (await get(slow, (), 60, "all")).problem == "The vendor is down."
        assert (await get(slow, (), 0.01, "failures")).loading


class Down(DemoSource):
    async def prices(self, ticker):
        raise DeskError("The vendor is down.")


async def words_of(services, view, subject=""):
    return " ".join(re.sub("<[^>]*>", " ", await view_html(services, view, subject)).split())


async def test_calls_that_could_not_be_checked_are_named_and_not_counted_as_none(tmp_path):
    async with pages(tmp_path) as (_, services):
        await services.get(Desk).analyze(TICKER, driver="rules", options=SHORT_RUN)
        await set_holdings(services, None, HoldingsStatement([Holding(TICKER, 3)]))
    async with pages(tmp_path) as (_, services):
        services.provide(Market, Market(services, Down(services.now)))
        overview = await words_of(services, "overview")
        assert "Open calls – 1 ticker not checked" in overview
        assert f"Not checked: the open calls on {TICKER}" in overview
        assert "USD, at stale prices" in await words_of(services, "portfolio")


async def test_only_the_page_that_shows_the_shock_warns_of_it(tmp_path):
    async with pages(tmp_path) as (_, services):
        await set_holdings(services, None, HoldingsStatement([Holding(TICKER, 3)]))
        for view, is_shown in (("portfolio", True), ("overview", False)):
            text, _ = await chat_text.describe_view(services, view, "")
            for words in (text, await words_of(services, view)):
                assert ("The shock spares" in words) == is_shown


async def test_a_weight_is_rounded_once(tmp_path):
    async with pages(tmp_path) as (_, services):
        close = (await ticker.read_listing(services, TICKER)).prices.last.close
        for percent, shown in ((14.648, "14.6%"), (17.251, "17.3%")):
            cash = round(1000 * close * (100 / percent - 1), 2)
            await set_holdings(services, None, HoldingsStatement([Holding(TICKER, 1000)], cash))
            html = await view_html(services, "portfolio")
            # In the holdings, the risk by holding and the sectors.
            assert re.findall(r">(1[47]\.\d%)</td>", html)[:3] == [shown] * 3


async def test_a_fill_keeps_its_third_decimal(tmp_path):
    trade = {"trade_id": "1", "symbol": "USDJPY", "direction": "long", "lot_size": 1, "pnl": 37}
    trade |= {"strategy": "Trend", "confidence": 0.5, "reasoning": "Up.", "exit_reasoning": "Done."}
    async with connect(tmp_path, at(NOW), demo=True, toolsets="journal") as client:
        await call(
            client,
            "trade_record_closed",
            **trade,
            market_context={"price": 151.237},
            exit_price=151.3,
        )
    async with pages(tmp_path, toolsets="journal") as (client, _):
        html = (await client.get("/journal")).text
    assert ">151.237</td>" in html and ">151.30</td>" in html


async def test_a_pe_comes_with_its_period_and_what_an_odd_quarter_did_to_it(tmp_path):
    async with pages(tmp_path) as (_, services):
        services.now.set("2026-06-04T22:00")
        found = await ticker.read_valuation(services, "VAULT.DEMO")
        words = await words_of(services, "ticker", "VAULT.DEMO")
    shown = {fact.id: fact.text.partition(",")[0] for fact in found.facts}
    assert f"P/E {shown['pe_ttm']} {shown['pe_normalised']} normalised" in words
    assert f"The normalised P/E is {shown['pe_normalised']}" in words
    assert "P/E on the year to 2026-03-31" in words


async def test_a_missing_period_keeps_its_place_on_a_chart_and_is_no_zero(tmp_path, monkeypatch):
    async def with_a_hole(*arguments):
        found = await company_financials(*arguments)
        return replace(found, periods=[found.periods[0], *found.periods[2:4]])

    monkeypatch.setattr(ticker, "company_financials", with_a_hole)
    async with pages(tmp_path) as (client, _):
        html = (await client.get(f"/tickers/{TICKER}?span=quarter")).text
    revenue = re.search(r'aria-label="Revenue\..*?</figure>', html, re.DOTALL)[0]
    readings = json.loads(re.search("data-readings='(.*?)'", revenue)[1])
    assert [x for x, _, _ in readings] == [12.5, 37.5, 62.5, 87.5]
    assert readings[2][2] == "After 2024-09: no figure"
    assert (revenue.count("<rect"), revenue.count(">?</text>")) == (3, 1)


async def test_a_mistyped_first_run_leaves_the_welcome(tmp_path):
    async with pages(tmp_path) as (client, services):
        with pytest.raises(UnknownSymbol):
            await services.get(Desk).analyze("NONE.DEMO", driver="rules")
        assert "NONE.DEMO" in (await client.get("/runs")).text
        assert "Connect Claude" in (await client.get("/")).text


async def test_the_demo_never_fills_a_real_home(tmp_path):
    async with pages(tmp_path / "home", demo=False, data_dir=tmp_path) as (client, _):
        response = await client.post("/demo", data=await form_key(client))
    assert response.status_code == 400 and "Your desk is empty" in response.text


async def test_a_view_with_no_request_has_no_form_and_sees_a_change_at_once(tmp_path):
    async with open_services(tmp_path, at(NOW), demo=True) as services:
        for cash in (1234, 5678):
            await set_holdings(services, None, HoldingsStatement(cash=cash))
            assert f"{cash:,}.00" in await view_html(services, "portfolio")
        for view in ("overview", "ticker", "portfolio", "record"):
            html = await view_html(services, view, "INDEX.DEMO")
            assert "<form" not in html and "A bug" not in html


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="the browser is stood in for by echo")
def test_open_serves_the_dashboard_and_gives_its_address_to_the_browser(tmp_path, monkeypatch):
    monkeypatch.setenv("BROWSER", "echo")
    command = [sys.executable, "-m", "tickerdesk.cli", "open", "--data-dir", str(tmp_path)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with socket.create_server(("127.0.0.1", 0)) as taken:
        monkeypatch.setenv("FASTMCP_PORT", str(taken.getsockname()[1]))
        with subprocess.Popen(command, **pipes) as process:
            try:
                address = process.stdout.readline().strip()
                assert "Your desk is empty" in httpx.get(address, timeout=60).text
            finally:
                process.kill()
            assert f"The dashboard is at {address}" in process.stderr.read()
