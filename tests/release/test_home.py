"""A home that the first release left when it was killed opens whole, and its work goes on."""

import pytest

from support.answers import play
from support.desk import call
from support.models import LoopbackModel, valid_answer
from support.release import calling, changed, frozen, title, unpack
from support.wiki import draft

HOME = frozen("home")
# Stored values that the release got wrong, as the start of a fault's text, each with the reason.
CORRECTED = {}


@pytest.fixture
def home(tmp_path, monkeypatch):
    home = unpack("home", tmp_path)
    # The unfinished import names its file relative to this folder.
    monkeypatch.chdir(home / "demo")
    return home


@pytest.fixture
def model():
    with LoopbackModel(lambda request: valid_answer(request) if request.stage else draft()) as far:
        yield far


async def test_every_store_reads_as_it_did(home):
    faults = []
    async with calling(home, demo=True) as caller:
        for read in HOME["reads"]:
            faults += changed(read["reply"], await caller.take(read), title(read))
    assert [fault for fault in faults if not fault.startswith(tuple(CORRECTED))] == []


async def test_each_of_its_runs_has_a_note(home):
    async with calling(home, demo=True) as caller:
        runs = (await call(caller.client, "list_runs"))["runs"]
        notes = [
            (await call(caller.client, "desk_page", path=f"/runs/{run['run_id']}"))["html"]
            for run in runs
            # Opening one of these would set it going.
            if run["status"] != "running"
        ]
    assert any(">digits only<" in note for note in notes)
    assert not any(">verified<" in note or "The chart is missing" in note for note in notes)


async def test_a_run_keeps_its_packet_though_its_report_is_worded_anew(home, monkeypatch):
    async with calling(home, demo=True) as caller:
        client = caller.client
        runs = (await call(client, "list_runs", status="done"))["runs"]
        with monkeypatch.context() as earlier:
            earlier.setattr("tickerdesk.review.ingest.full_report", lambda run: "As it was worded.")
            first = await call(client, "review_ingest", run_id=runs[0]["run_id"])
        await call(client, "review_reviewer", packet_id=first["packet_id"], driver="rules")
        again, other = [await call(client, "review_ingest", run_id=r["run_id"]) for r in runs[:2]]
    assert again["packet_id"] == first["packet_id"] != other["packet_id"]
    assert list(again["steps"]) == ["reviewer"]


async def test_a_run_that_waited_for_its_client_goes_on(home):
    async with calling(home, demo=True) as caller:
        run = await call(caller.client, "get_run", run_id=HOME["runs"]["waiting"])
        assert [brief["tool"] for brief in run["next"]] == ["trader"]
        run, _ = await play(caller.client, run)
        calls = await call(
            caller.client, "memory_get_decisions", agent="portfolio_manager", full="all"
        )
    assert (run["status"], run["decision"]["rating"]) == ("done", "Overweight")
    assert "QUILL.DEMO" in [each["ticker"] for each in calls["result"]]


async def test_a_run_killed_during_a_models_answer_goes_on(home, model):
    async with calling(home, demo=True, **model.settings) as caller:
        run = await call(caller.client, "get_run", run_id=HOME["runs"]["running"], wait_seconds=200)
    assert (run["status"], run["error"]) == ("done", None)
    assert (model.stages[0], model.stages[-1]) == ("market_analyst", "portfolio_manager")


@pytest.mark.slow
async def test_an_unfinished_job_of_each_kind_goes_on(home, model):
    results = {}
    async with calling(home, demo=True, **model.settings) as caller:
        for work, job_id in HOME["jobs"].items():
            job = await call(caller.client, "get_job", job_id=job_id, wait_seconds=200)
            assert job["status"] == "done"
            results[work.partition(":")[2]] = job["result"]
    assert results["answer"]["answer"]["counter_thesis"]
    assert results["assess"]["promotion_recommended"] is False
    assert [file["status"] for file in results["ingest_job"]["files"]] == ["created"]
    assert results["importing"]["imported"] == 3
    assert "desk" in [each["strategy"] for each in results["backtest"]["results"]]
