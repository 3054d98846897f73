"""Calls recorded on the first release still succeed, and their replies keep every key."""

from pathlib import Path

import pytest

from support.desk import call
from support.models import LoopbackModel, valid_answer
from support.release import calling, frozen, lost_keys, title, unpack
from support.tavily import LoopbackTavily
from support.user import stand_in_user
from support.wiki import draft

CATALOGUE = Path(__file__).parents[2] / "docs" / "facts.md"
ANALYSTS = "market,fundamentals,news,sentiment,macro"
# Facts whose released value was wrong, each with the reason. They must still exist.
CORRECTED_FACTS = {}


@pytest.fixture
def files(tmp_path, monkeypatch):
    # `doctor` reads the clients' configs in the user's home.
    stand_in_user(tmp_path, monkeypatch)
    return unpack("files", tmp_path)


async def replay(recording, files, **settings):
    """The replies, once each has been compared with the recording."""
    folders = {"knowledge_ingest_dir": files / "paper", "journal_import_dir": files}
    replies, faults = [], []
    async with calling(files.parent / "home", {"FILES": files}, **folders, **settings) as caller:
        for step in frozen("replies")[recording]:
            replies.append(await caller.take(step))
            # What the rules decide, and so which lists are empty, may change.
            varies = step.get("varies", False)
            faults += lost_keys(step["keys"], replies[-1:], title(step), may_be_empty=varies)
    assert faults == []
    return replies


def catalogued(fact):
    return f"`{fact}`" in CATALOGUE.read_text(encoding="utf-8")


@pytest.mark.slow
async def test_the_desk_with_its_memory_depots_reviews_and_backtests(files):
    replies = [reply for reply in await replay("desk", files, demo=True) if isinstance(reply, dict)]
    briefs = [brief for reply in replies for brief in (reply, *reply.get("next", ()))]
    shown = {fact for brief in briefs for fact in brief.get("facts", ())}
    # A brief may stop showing a fact that can still be cited.
    assert [f for f in frozen("facts")["in_briefs"] if f not in shown and not catalogued(f)] == []


async def test_the_journal(files):
    await replay("journal", files, demo=True)


async def test_the_servers_model_and_web_search(files):
    model = LoopbackModel(lambda request: valid_answer(request) if request.stage else draft())
    with model, LoopbackTavily() as web:
        await replay("model", files, demo=True, **model.settings, **web.settings)


async def test_a_data_folder(files):
    await replay("folder", files, data_dir=files / "data", selected_analysts=ANALYSTS)


@pytest.mark.parametrize("ticker", frozen("facts")["market"])
async def test_market_facts_keep_their_ids_units_and_values(files, tmp_path, ticker):
    async with calling(tmp_path, data_dir=files / "data", selected_analysts=ANALYSTS) as caller:
        facts, page, pages = {}, 0, 1
        while (page := page + 1) <= pages:
            day = {"ticker": ticker, "date": "2025-05-30"}
            snapshot = await call(caller.client, "market_snapshot", **day, page=page)
            facts, pages = facts | snapshot["facts"], snapshot["pages"]
    released = frozen("facts")["market"][ticker]
    assert released.keys() - facts.keys() == set()
    for name in released.keys() - CORRECTED_FACTS.keys():
        value, unit = released[name]
        assert facts[name].get("unit") == unit, name
        assert facts[name].get("value") == (value and pytest.approx(value, rel=1e-5)), name


async def test_the_macro_analysts_facts_keep_their_ids(files, tmp_path):
    async with calling(tmp_path, data_dir=files / "data", selected_analysts="macro") as caller:
        run = await call(caller.client, "analyze_stock", ticker="ACME", date="2025-05-30")
    shown = run["next"][0]["facts"]
    assert [f for f in frozen("facts")["macro"] if f not in shown and not catalogued(f)] == []


def test_facts_that_the_invented_files_cannot_give_are_in_the_catalogue():
    assert [fact for fact in frozen("facts")["from_vendors"] if not catalogued(fact)] == []


def test_every_released_tool_and_route_is_recorded():
    recorded = {title(step) for steps in frozen("replies").values() for step in steps}
    assert frozen("tools")["tools"].keys() <= recorded
    assert frozen("routes")["paths"].keys() <= {each.rpartition(" ")[2] for each in recorded}


@pytest.mark.parametrize(
    ("reply", "fault"),
    [
        ({"rows": [{"close": None, "new": 1}]}, None),
        ({"rows": [{"price": 1}]}, ".rows[].close is gone"),
        ({"rows": [{"close": "1"}]}, ".rows[].close was number, and is string"),
        ({"rows": []}, ".rows[] is empty"),
        ({"rows": {}}, ".rows was list, and is object"),
    ],
)
def test_the_comparison_sees_a_lost_key(reply, fault):
    assert next(lost_keys({"rows": [{"close": "number"}]}, [reply]), None) == fault
