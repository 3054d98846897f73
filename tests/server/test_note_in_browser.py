"""The saved note and the chat's frame, in a real Chromium."""

import pytest
from playwright.async_api import expect

from tickerdesk.agents.reports.page import run_page
from tickerdesk.server.web import visit

from support.browser import chromium
from support.desk import Clock, connect, open_services
from support.notes import HOSTILE, TICKER, disputed_run

pytestmark = pytest.mark.slow
PATIENCE = {"timeout": 60_000}
# A chat client's side of MCP Apps. It answers nothing before ui/initialize.
HOST = """({ html, result }) => {
  const frame = document.querySelector("iframe");
  const send = (message) => frame.contentWindow.postMessage({ jsonrpc: "2.0", ...message }, "*");
  let begun = false;
  addEventListener("message", async ({ data: { id, method, params } }) => {
    if (method === "ui/initialize") {
      begun = true;
      send({ id, result: { hostContext: { theme: "dark" } } });
    } else if (!begun) send({ id, error: { code: -32600, message: "Not initialized" } });
    else if (method === "ui/notifications/initialized")
      send({ method: "ui/notifications/tool-result", params: result });
    else if (method === "tools/call") send({ id, result: await callTool(params) });
    else if (method === "ui/notifications/size-changed") frame.height = params.height;
  });
  frame.srcdoc = html;
}"""


async def test_a_note_works_from_a_file_and_inside_a_chat(tmp_path, monkeypatch):
    # The frame gets each page before its panels, and must ask again.
    monkeypatch.setattr(visit, "PAGE_SECONDS", 1e-6)
    clock = Clock("2025-04-22T21:30")
    async with (
        chromium() as browser,
        connect(tmp_path, clock, demo=True) as client,
        open_services(tmp_path, clock, demo=True) as services,
    ):
        run = await disputed_run(client, services)
        (saved := tmp_path / "note.html").write_text(await run_page(services, run), "utf-8")
        page = await browser.new_page(viewport={"width": 390, "height": 800})
        page.set_default_timeout(PATIENCE["timeout"])
        requests, errors = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda line: line.type == "error" and errors.append(line.text))

        await page.goto(saved.as_uri())
        assert await page.evaluate("document.documentElement.scrollWidth") == 390
        await page.locator(".thesis .cite").focus()
        await page.keyboard.press("Enter")
        card = page.locator(":popover-open")
        assert HOSTILE in await card.inner_text()
        box = await card.bounding_box()
        assert box["x"] >= 0 and box["x"] + box["width"] <= 390
        await page.keyboard.press("Escape")
        assert await card.count() == 0 and not await page.locator(".speech").first.is_visible()
        first_source = page.locator(".card[data-source='1']")
        assert not await first_source.is_visible()
        await page.emulate_media(media="print")
        assert "pe_ttm" in await first_source.inner_text() and await first_source.is_visible()
        # What an A4 page has between its margins.
        await page.set_viewport_size({"width": 680, "height": 800})
        assert (await page.locator(".history table").first.bounding_box())["x"] >= 0
        await page.emulate_media(media="screen")
        # In a chat's frame too, no period is cut off.
        await page.set_viewport_size({"width": 760, "height": 800})
        history = page.locator(".history .scroll")
        assert await history.evaluate("box => box.scrollWidth - box.clientWidth") == 0
        assert (await page.title()).startswith(TICKER) and requests == [saved.as_uri()]

        async def call_tool(params):
            result = await client.call_tool_mcp(params["name"], params["arguments"])
            return result.model_dump(mode="json", by_alias=True)

        [resource] = await client.read_resource("ui://tickerdesk/desk")
        await page.goto("about:blank")
        await page.expose_function("callTool", call_tool)
        await page.set_content('<iframe sandbox="allow-scripts" width="370"></iframe>')
        result = await call_tool({"name": "desk_show", "arguments": {"ticker": TICKER}})
        await page.evaluate(HOST, {"html": resource.text, "result": result})
        frame = page.frame_locator("iframe")
        await frame.locator(f"a[href='/runs/{run.run_id}']").first.click()
        await expect(frame.locator(".rating")).to_contain_text("Overweight", **PATIENCE)
        await expect(frame.locator(".first")).to_contain_text(HOSTILE, **PATIENCE)
        await expect(frame.locator(".level.stop")).to_be_attached(**PATIENCE)
        await expect(frame.locator("body")).to_have_css("background-color", "rgb(18, 22, 28)")
        await frame.get_by_role("button", name="Back").click()
        await expect(frame.locator(".rating")).to_have_count(0, **PATIENCE)
        assert int(await page.locator("iframe").get_attribute("height")) > 800
    assert errors == []
