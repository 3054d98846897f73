"""The dashboard in a real Chromium. One server has two homes: a full one, and an empty one."""

import asyncio
import datetime as dt
import re
import socket
import threading
from dataclasses import replace
from types import SimpleNamespace

import pytest
import pytest_asyncio
import uvicorn
from playwright.async_api import expect

from tickerdesk.agents.engine.desk import Desk
from tickerdesk.core.errors import DeskError
from tickerdesk.market.kinds.base import serves
from tickerdesk.market.kinds.documents import DOCUMENTS
from tickerdesk.market.kinds.news import NEWS
from tickerdesk.market.market import Market
from tickerdesk.market.sources.demo import DemoSource
from tickerdesk.portfolio.overview import read_depot
from tickerdesk.portfolio.store import DepotStore
from tickerdesk.server.app import build_server
from tickerdesk.server.http import build_http_app
from tickerdesk.server.web import demo, ticker, visit

from support.browser import chromium
from support.desk import at, open_services
from support.loopback import Loopback
from support.models import Failure, LoopbackModel, valid_answer

pytestmark = [pytest.mark.slow, pytest.mark.asyncio(loop_scope="module")]

NOW = "2025-06-04T22:00"
TOKEN = "a-long-test-token"
HOSTILE = '<img src=x onerror="document.title=1"></td><script>document.title=1</script>'


class Source(DemoSource):
    """The demo market, with hostile headlines, and a vendor of documents that can be held up."""

    def __init__(self, now):
        super().__init__(now)
        self.answers = asyncio.Event()
        self.answers.set()

    @serves(NEWS)
    async def news(self, period):
        found = await super().news(period)
        items = [replace(each, title=f"{each.title} {HOSTILE}") for each in found.items]
        return replace(found, items=items)

    @serves(DOCUMENTS)
    async def documents(self, period):
        await self.answers.wait()
        return await super().documents(period)

    async def prices(self, ticker):
        if ticker == "DOWN.DEMO":
            raise DeskError("The vendor is down. Try again later.")
        return await super().prices(ticker)


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def site(tmp_path_factory):
    expect.set_options(timeout=60_000)
    with LoopbackModel() as model, socket.create_server(("127.0.0.1", 0)) as listener:
        chosen = {"demo": True, "auth_token": TOKEN, **model.settings}
        async with (
            chromium() as browser,
            open_services(tmp_path_factory.mktemp("full"), at(NOW), **chosen) as services,
            open_services(tmp_path_factory.mktemp("empty"), at(NOW), demo=True) as empty,
        ):
            source = Source(services.now)
            services.provide(Market, Market(services, source))
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr(demo, "ROUNDS", 2)
                await demo.make_history(services.settings, services.now())
            full_app, empty_app = (build_http_app(build_server(s), s) for s in (services, empty))

            async def by_host(scope, receive, send):
                is_empty = dict(scope["headers"])[b"host"].startswith(b"localhost")
                await (empty_app if is_empty else full_app)(scope, receive, send)

            config = uvicorn.Config(by_host, log_config=None, lifespan="off", interface="asgi3")
            server = uvicorn.Server(config)
            serving = asyncio.create_task(server.serve([listener]))
            port = listener.getsockname()[1]
            url = f"http://127.0.0.1:{port}"
            context = await browser.new_context(base_url=url)
            context.set_default_timeout(60_000)
            await context.request.post("/sign-in", form={"token": TOKEN}, max_redirects=0)
            yield SimpleNamespace(
                url=url,
                empty_url=f"http://localhost:{port}",
                browser=browser,
                page=await context.new_page(),
                services=services,
                source=source,
                model=model,
            )
            await context.close()
            server.should_exit = True
            await serving


@pytest_asyncio.fixture(loop_scope="module")
async def page(site):
    """Signed in. It fails the test on a script's error, or a breach of the content policy."""
    faults = []

    def logged(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    def failed(error):
        faults.append(error)

    site.page.on("console", logged)
    site.page.on("pageerror", failed)
    await site.page.set_viewport_size({"width": 1200, "height": 800})
    yield site.page
    site.page.remove_listener("console", logged)
    site.page.remove_listener("pageerror", failed)
    assert not faults


def section(page, heading):
    return page.locator("section", has=page.get_by_role("heading", name=heading))


async def press(page, name):
    await page.get_by_role("button", name=name, exact=True).click()


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("/", "Horizon ended on 2025-05-14"),
        ("/runs?of=quill.demo&status=done", "2025-04-29"),
        ("/tickers?ticker=anvil.demo", "EV/EBITDA"),
        ("/tickers/VAULT.DEMO?span=quarter&range=5y&q=risk", "Price to book"),
        ("/portfolio", "Most correlated over the last 60 sessions"),
        ("/record?by=ticker", "too few to judge"),
        ("/screen?universe=demo&where=close+>+100", "match close is above 100"),
        ("/journal?strategy=Trend", "Largest drawdown"),
        ("/wiki?q=momentum", "Jegadeesh"),
    ],
)
async def test_each_page_has_its_content_and_fits_a_phone(page, path, words):
    await page.set_viewport_size({"width": 390, "height": 800})
    response = await page.goto(path)
    await expect(page.locator("main")).to_contain_text(words)
    assert response.status == 200
    policy = response.headers["content-security-policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
    assert "A bug" not in await page.content()
    assert await page.evaluate("document.documentElement.scrollWidth") <= 390
    # A figure that is cut off reads as another figure.
    names = re.compile("^(Open calls|Ledger|Calls made at the time)$")
    for table in await page.get_by_role("group", name=names).all():
        assert await table.evaluate("box => box.scrollWidth - box.clientWidth") == 0


async def test_a_wiki_article_opens_from_the_list(page):
    await page.goto("/wiki")
    await page.locator("tbody a").first.click()
    await expect(page.get_by_role("heading", name="Caveats")).to_be_visible()


async def test_the_portfolio_shows_the_depots_own_figures_and_sorts_by_value(site, page):
    depot = await read_depot(site.services, "default")
    await page.goto("/portfolio")
    await expect(page.locator(".figures").first).to_contain_text(f"{depot.total_equity:,.2f}")
    await expect(page.locator(".figures").last).to_contain_text("If INDEX.DEMO falls 20%")
    table = page.get_by_role("group", name="Holdings")
    by_price = sorted(depot.positions, key=lambda name: -depot.positions[name].price)
    await table.get_by_role("button", name="Price").focus()
    for order in (by_price, by_price[::-1]):
        await page.keyboard.press("Enter")
        await expect(table.locator("tbody th")).to_have_text(order)


async def test_a_chart_gives_its_values_to_the_keyboard_and_the_pointer(site, page):
    bars = (await site.source.prices("ANVIL.DEMO")).bars
    await page.goto("/tickers/ANVIL.DEMO?range=3m")
    await expect(page.locator("[data-follow]")).to_have_count(0)
    chart = page.locator(".plot").first
    await chart.focus()
    await page.keyboard.press("ArrowLeft")
    await expect(chart.locator("output")).to_have_text(f"2025-06-03: {bars[-2].close:.2f}")
    await chart.locator(".chart").hover(position={"x": 1, "y": 50})
    await expect(chart.locator("output")).to_have_text(f"{bars[-63].date}: {bars[-63].close:.2f}")
    await chart.locator(".chart > circle").first.hover(force=True)
    await expect(chart.locator("output")).to_have_text(re.compile(r"2025-05-20: [\d.]+ · \w+"))


async def test_a_hostile_headline_and_a_hostile_query_stay_text(page):
    await page.goto("/")
    await expect(section(page, "Needs attention")).to_contain_text("onerror")
    assert await page.locator("main img, main script").count() == 0
    await page.goto("/screen")
    await page.get_by_label("Conditions").fill(f'">{HOSTILE}')
    await press(page, "Screen")
    await expect(page.locator("main")).to_contain_text("is not a condition")
    await expect(page.get_by_label("Conditions")).to_have_value(f'">{HOSTILE}')
    assert await page.locator("main img, main script").count() == 0
    assert await page.title() == "Screen · Tickerdesk"


async def test_the_policy_stops_a_script_that_is_not_ours(site):
    await site.page.goto("/wiki")
    await site.page.evaluate(
        "document.body.append(Object.assign(document.createElement('script'), "
        "{textContent: 'document.title = 1'}))"
    )
    assert await site.page.title() == "Wiki · Tickerdesk"


async def test_the_watchlist_is_edited_and_a_failing_ticker_costs_only_its_line(site, page):
    await page.goto("/")
    await page.get_by_label("Tickers to watch").fill("down.demo not/a/ticker")
    await press(page, "Add")
    await expect(page.get_by_role("alert")).to_contain_text("is not a ticker")
    await page.get_by_label("Tickers to watch").fill("down.demo")
    await page.keyboard.press("Enter")
    await expect(section(page, "Needs attention")).to_contain_text("The vendor is down")
    await expect(section(page, "Needs attention")).to_contain_text("QUILL.DEMO")
    await page.goto("/tickers/DOWN.DEMO")
    await expect(page.locator("main")).to_contain_text("The vendor is down")
    await press(page, "Stop watching")
    await expect(page.get_by_role("button", name="Watch", exact=True)).to_be_visible()
    assert "DOWN.DEMO" not in (await site.services.get(DepotStore).watchlists())["default"]


async def test_a_slow_vendor_holds_up_only_its_panel_which_then_arrives(site, page, monkeypatch):
    monkeypatch.setattr(visit, "PAGE_SECONDS", 0.3)
    may_value, read_valuation = asyncio.Event(), ticker.read_valuation

    async def held_up(*arguments):
        await may_value.wait()
        return await read_valuation(*arguments)

    monkeypatch.setattr(ticker, "read_valuation", held_up)
    site.source.answers.clear()
    try:
        await page.goto("/tickers/BRINE.DEMO")
        await expect(section(page, "Documents")).to_contain_text("Still loading")
        await expect(page.get_by_role("heading", level=1)).to_contain_text("BRINE.DEMO")
    finally:
        site.source.answers.set()
    await expect(section(page, "Documents")).to_contain_text("10-K")
    await expect(section(page, "Valuation")).to_contain_text("Still loading")
    await page.get_by_role("link", name="5y").focus()
    may_value.set()
    await expect(section(page, "Valuation")).to_contain_text("P/E")
    await expect(page.get_by_role("link", name="5y")).to_be_focused()
    may_value.clear()
    await page.reload()
    await expect(section(page, "Valuation")).to_contain_text("Still loading")
    may_value.set()
    await expect(page.locator("[data-follow]")).to_have_count(0)


async def test_an_import_is_corrected_previewed_and_only_then_stored(site, page):
    store = site.services.get(DepotStore)
    rows = b"Symbol,Quantity,Cost Basis\nQUILL.DEMO,12,600\nNOPE,3,30\n"
    await page.goto("/portfolio/import")
    file = {"name": "positions.csv", "mimeType": "text/csv", "buffer": rows}
    await page.get_by_label("File", exact=True).set_input_files(file)
    await page.get_by_label("Depot").fill("second")
    await page.get_by_label("Cash").fill("250.5")
    await press(page, "Preview")
    await expect(page.get_by_role("alert")).to_contain_text("NOPE")
    await page.get_by_label("Leave out").fill("NOPE")
    await press(page, "Preview")
    await expect(page.get_by_role("row", name="QUILL.DEMO")).to_contain_text("600.00")
    assert await store.find("second") is None
    await page.keyboard.press("Tab")
    await expect(page.get_by_role("group", name="Holdings in the file")).to_be_focused()
    await press(page, "Store in depot second")
    await expect(page.locator(".figures").first).to_contain_text("250.50")
    assert (await store.load("second")).ledger().positions["QUILL.DEMO"].shares == 12


async def test_a_models_stages_arrive_and_a_failed_run_goes_on_to_its_note(site, page):
    may_trade = threading.Event()

    def respond(request):
        if request.stage == "trader" and not may_trade.is_set():
            may_trade.wait(120)
            return Failure(401, "no credit")
        return valid_answer(request)

    site.model.respond = respond
    await page.goto("/runs")
    form = page.get_by_role("form", name="Start a run")
    await form.get_by_label("Ticker").fill("vault.demo")
    await form.get_by_label("By").select_option("model")
    await press(page, "Start a run")
    try:
        await expect(page.locator(".steps li", has_text="Trader").first).to_contain_text("At work")
        await expect(page.locator(".steps li").first).to_contain_text("It leans up")
    finally:
        may_trade.set()
    await press(page, "Try again")
    await expect(page.get_by_role("heading", level=1)).to_contain_text("Paper Vault Bank")
    await expect(page.get_by_role("navigation", name="Pages")).to_be_visible()


async def test_a_run_that_waits_for_claude_can_be_cancelled(site, page):
    desk = site.services.get(Desk)
    run = (await desk.analyze("QUILL.DEMO", driver="client")).run
    await page.goto(f"/runs/{run.run_id}")
    await expect(page.locator("main")).to_contain_text("It waits for your Claude")
    await press(page, "Cancel the run")
    await expect(page.locator("main")).to_contain_text("This run is cancelled")
    assert (await desk.wait(run.run_id, 0)).status == "cancelled"


async def test_an_empty_home_says_how_to_begin_and_fills_the_demo(site, page, monkeypatch):
    monkeypatch.setattr(demo, "ROUNDS", 0)
    empty = {
        "/runs": "No run yet",
        "/portfolio": "No holdings are stored",
        "/record": "no call yet",
        "/screen": "Give some tickers",
        "/journal": "No trade is recorded",
        "/": "tickerdesk install claude-code",
    }
    for path, words in empty.items():
        await page.goto(site.empty_url + path)
        await expect(page.locator("main")).to_contain_text(words)
    await press(page, "Fill the demo")
    await expect(section(page, "Needs attention")).to_contain_text("No decision yet")
    await press(page, "Remove BRINE.DEMO")
    await expect(page.locator(".chips li")).to_have_count(3)
    await page.get_by_role("form", name="Start a run").get_by_label("Ticker").fill("QUILL.DEMO")
    await press(page, "Start a run")
    await expect(page.get_by_role("heading", level=1)).to_contain_text("Clockwork Quill Press")


async def test_the_browser_signs_in_once_and_the_token_is_in_no_address_or_cookie(site):
    async with await site.browser.new_context(base_url=site.url) as context:
        page, addresses = await context.new_page(), []
        page.on("request", lambda request: addresses.append(request.url))
        assert (await page.goto("/journal?strategy=Trend")).status == 401
        assert "DEMO" not in await page.content()
        for token, words in (("wrong", "not this server's token"), (TOKEN, "Net profit")):
            await page.get_by_label("Token").fill(token)
            await page.keyboard.press("Enter")
            await expect(page.locator("main")).to_contain_text(words)
        assert page.url == f"{site.url}/journal?strategy=Trend"
        [cookie] = await context.cookies()
        assert cookie["httpOnly"] and TOKEN not in " ".join([*addresses, cookie["value"]])
        assert (await context.request.get("/trade/get_active")).status == 401
        assert (await context.request.get("/mcp", headers={"accept": "text/html"})).status == 401
        assert (await page.goto("/jurnal")).status == 404
        await expect(page.get_by_role("alert")).to_contain_text("There is no page at /jurnal")
        await page.goto("/wiki/")
        assert page.url == f"{site.url}/wiki"
        await press(page, "Sign out")
        await expect(page.get_by_label("Token")).to_be_visible()
        await context.add_cookies([cookie])
        assert (await context.request.get("/wiki")).status == 401
        form = {"token": TOKEN, "back_to": "//elsewhere.test/"}
        response = await context.request.post("/sign-in", form=form, max_redirects=0)
        assert response.headers["location"] == "/"
        site.services.now.instant += dt.timedelta(days=31)
        try:
            assert (await context.request.get("/wiki")).status == 401
        finally:
            site.services.now.set(NOW)


async def test_a_form_on_another_site_changes_nothing(site, page):
    """Another port of this machine passes the check of origins, and is sent the cookie."""
    with Loopback() as other:
        form = (
            f'<form method="post" action="{site.url}/watchlist">'
            '<input name="tickers" value="INDEX.DEMO"><button>Send</button></form>'
        )
        await page.route(
            f"{other.url}/",
            lambda route: route.fulfill(body=form, content_type="text/html"),
            times=1,
        )
        await page.goto(other.url)
        await press(page, "Send")
        await expect(page.get_by_role("alert")).to_contain_text("from another site")
    assert "INDEX.DEMO" not in (await site.services.get(DepotStore).watchlists())["default"]
