"""`desk_show`: its words, which must do alone, and the pages that its frame asks for."""

import json

import pytest

from support.desk import Clock, call, connect, refusal
from support.notes import SHORT_RUN, TICKER

pytestmark = pytest.mark.usefixtures("whole_pages")

NOW = "2025-04-22T21:30"


async def test_each_view_has_words_data_and_a_page(tmp_path):
    async with connect(tmp_path, Clock(NOW), demo=True) as client:

        async def show(**arguments):
            reply = await client.call_tool("desk_show", arguments)
            data = reply.structured_content
            html = (await call(client, "desk_page", path=data["path"]))["html"]
            assert "<form" not in html and not data.get("problems")
            return reply.content[0].text, data, html

        text, data, _ = await show()
        assert "No holdings are stored" in text and data["runs"] == []

        asked = {"ticker": TICKER, "date": "2025-04-15", "options": SHORT_RUN}
        run = await call(client, "analyze_stock", **asked, driver="rules")
        rating, run_id = run["decision"]["rating"], run["run_id"]
        holdings = [{"ticker": TICKER, "shares": 10}]
        await call(client, "portfolio_set", holdings=holdings, cash=500, currency="USD")
        equity = (await call(client, "portfolio_get"))["total_equity"]

        text, data, html = await show()
        assert f"{TICKER}: {rating} by rules of 2025-04-15" in text and f"{equity:,.2f} USD" in text
        assert [each["run_id"] for each in data["open_calls"]["calls"]] == [run_id]
        assert data["holdings"]["total_equity"] == equity and f"/runs/{run_id}" in html
        assert "rules.portfolio_manager, backdated: 0 of 0 right, 1 pending" in text

        text, data, html = await show(run_id=run_id)
        assert data["decision"] == run["decision"] and f"Final Decision: {rating}" in text
        assert data["view"] == "run" and "Research note" in html

        text, data, html = await show(view="ticker", ticker=TICKER.lower())
        assert data["path"] == f"/tickers/{TICKER}" and data["price"]["date"] == NOW[:10]
        assert f"{data['valuation']['multiples']['pe_ttm']['value']:.1f}x" in text

        text, data, html = await show(view="portfolio")
        assert f"{data['risk']['volatility_pct']:.1f}%" in text and TICKER in html

        text, data, _ = await show(view="record")
        assert "1 pending" in text and data["record"]["final"][0]["backdated"]["pending"] == 1


async def test_what_cannot_be_shown_says_why(tmp_path):
    async with connect(tmp_path, Clock(NOW), demo=True, toolsets="analysis") as client:
        assert "list_runs" in await refusal(client, "desk_show", view="run")
        assert "run-none" in await refusal(client, "desk_show", run_id="run-none")
        assert "toolset portfolio" in await refusal(client, "desk_show", view="portfolio")
        assert "toolset memory" in await refusal(client, "desk_page", path="/record")
        assert "no page '/journal'" in await refusal(client, "desk_page", path="/journal")
        assert "toolset market" in await refusal(client, "desk_show", ticker=TICKER)
        assert "toolset market" in await refusal(client, "desk_page", path=f"/tickers/{TICKER}")
    async with connect(tmp_path, Clock(NOW), demo=True) as client:
        unknown = await client.call_tool("desk_show", {"ticker": "NONE.DEMO"})
    problem = unknown.structured_content["problems"]["price"]
    assert "NONE.DEMO" in problem and unknown.content[0].text.startswith("No price: ")


async def test_it_is_an_app_with_a_small_schema(tmp_path):
    async with connect(tmp_path, demo=True) as client:
        show, page = [each for each in await client.list_tools() if each.name.startswith("desk_")]
        [frame] = await client.read_resource(show.meta["ui"]["resourceUri"])
    assert frame.mime_type == "text/html;profile=mcp-app" and "ui/initialize" in frame.text
    assert page.meta["ui"] == {"visibility": ["app"]}
    published = [[each.name, each.description, each.input_schema] for each in (show, page)]
    assert len(json.dumps(published)) <= 512
