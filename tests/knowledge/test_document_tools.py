import asyncio
import json
import os

import pytest

from tickerdesk.agents.engine.store import RunStore
from tickerdesk.cli.main import run as command
from tickerdesk.core.background import QueueFull, Workload
from tickerdesk.knowledge.documents import splitting
from tickerdesk.knowledge.documents.adding import add_file
from tickerdesk.market.files import documents as folder_documents
from tickerdesk.server.tools.research import documents as tools

from support.answers import play
from support.desk import Clock, call, connect, open_services, refusal
from support.filings import RISK, annual_report, data_folder, page
from support.models import LoopbackModel, looking_up, valid_answer
from support.wiki import write_pdf

OLD_RISK = "Our pension plan is underfunded, and may need large payments in coming years."
NEW_RISK = "In January 2025, a tariff of 25% was imposed on the Brazilian pig iron that we buy."
REPORTS = {
    "2024-03-01_10-K.html": annual_report([RISK, OLD_RISK]),
    "2025-03-03_10-K.html": annual_report([RISK, NEW_RISK]),
}
ACME = {"ticker": "ACME", "date": "2025-04-15"}
STORY = {"ticker": "ACME", "title": "Probe", "text": "Prosecutors opened a probe of Acme's bids."}


def desk(tmp_path, files=REPORTS, now="2025-06-30T22:00", **settings):
    clock = Clock(now) if isinstance(now, str) else now
    return connect(tmp_path / "home", clock, data_dir=data_folder(tmp_path, files), **settings)


def texts(reply):
    return " ".join(passage["text"] for passage in reply["passages"])


async def test_a_document_is_known_from_the_day_after_its_name(tmp_path):
    async with desk(tmp_path) as client:
        for date, count in (("2025-03-03", 1), ("2025-03-04", 2)):
            listed = await call(client, "document_read", ticker="ACME", date=date)
            found = await call(client, "document_search", ticker="ACME", query="tariff", date=date)
            assert (len(listed["documents"]), len(found["passages"])) == (count, count - 1)
        early = {"ticker": "ACME", "date": "2025-03-03", "document": "2025-03-03_10-K"}
        assert "no document" in await refusal(client, "document_read", **early)
    assert found["passages"][0].items() >= {"section": "Item 1A. Risk Factors", "page": 1}.items()


async def test_todays_run_sees_a_document_that_was_saved_today(tmp_path):
    clock = Clock("2025-06-30T15:00")
    async with desk(tmp_path, {"2025-06-30_Release.txt": NEW_RISK}, clock) as client:
        os.utime(tmp_path / "data/ACME.documents", (clock().timestamp() - 60,) * 2)
        assert (await call(client, "document_read", ticker="ACME"))["documents"]
        clock.set("2025-07-01T15:00")
        past = await call(client, "document_read", ticker="ACME", date="2025-06-30")
    assert not past["documents"]


async def test_a_new_document_makes_a_new_run(tmp_path):
    async def run_id():
        async with desk(tmp_path, {}) as client:
            return (await call(client, "analyze_stock", **ACME))["run_id"]

    first = await run_id()
    folder = data_folder(tmp_path, {"2025-04-01_Release.txt": NEW_RISK})
    second = await run_id()
    async with open_services(tmp_path / "home") as services:
        await add_file(services, "ACME", folder / "ACME.documents/2025-04-01_Release.txt")
    third = await run_id()
    assert len({first, second, third}) == 3 and await run_id() == third


async def test_changes_skip_an_amendment_which_hides_nothing(tmp_path):
    amendment = {"2025-04-01_10-K_A.html": page("*Item 11. Executive Compensation", "Pay rose.")}
    async with desk(tmp_path, REPORTS | amendment) as client:
        reply = await call(client, "document_read", **ACME, document="10-K", changes=True)
        first = {"document": "2024-03-01_10-K", "changes": True}
        assert "no earlier document" in await refusal(client, "document_read", **ACME, **first)
        missing = await refusal(client, "document_read", **ACME, section="9Z")
    assert [(p["change"], p["document"], p["text"]) for p in reply["passages"]] == [
        ("added", "2025-03-03_10-K", f"<quoted>{NEW_RISK}</quoted>"),
        ("dropped", "2024-03-01_10-K", f"<quoted>{OLD_RISK}</quoted>"),
    ]
    assert "later amendment" in reply["warnings"][0]
    assert "Item 1A. Risk Factors" in missing


async def test_a_pointer_says_so_until_its_exhibit_is_there(tmp_path):
    pointer = "See the Annual Report, which is incorporated herein by reference."
    files = {"2025-03-03_10-K.html": annual_report(discussion=pointer)}
    prose = "Revenue increased 9% to $950 million in 2024, driven by orders from three shipyards."
    async with desk(tmp_path, files) as client:
        before = await call(client, "document_read", **ACME, section="7")
        data_folder(tmp_path, {"2025-03-03_EX-13.html": page("*Financial Review", prose)})
        after = await call(client, "document_read", **ACME, section="MD&A")
    assert "2025-03-03_EX-13.html" in before["warnings"][0] and before["pointers"]
    assert prose in texts(after) and not after["warnings"]
    assert after["passages"][-1]["exhibit"] == "EX-13"


async def test_an_exhibit_that_was_saved_apart_is_searched_with_any_filing(tmp_path):
    event = page("*Item 5.02 Departure of Officers", "Our chief executive has resigned.")
    files = {"2025-04-02_8-K.html": event, "2025-04-02_EX-99.1.html": page(NEW_RISK)}
    async with desk(tmp_path, files) as client:
        assert NEW_RISK in texts(await call(client, "document_search", **ACME, query="tariff"))


async def test_a_statement_is_a_section_and_a_10q_will_do(tmp_path):
    rows = "".join(f"<tr><td>Cash</td><td>1,20{n}</td><td>1,10{n}</td></tr>" for n in range(3))
    report = page("*Consolidated Statements of Cash Flows", f"<table>{rows}</table>")
    async with desk(tmp_path, {"2025-04-02_10-Q.html": report}) as client:
        for document in (None, "10Q", "quarterly report"):
            asked = {"document": document, "section": "cash flow statement"}
            assert "1,202" in texts(await call(client, "document_read", **ACME, **asked))


async def test_briefs_quote_the_filings_and_a_search_joins_the_run(tmp_path):
    event = page(
        "*Item 4.02 Non-Reliance", "On April 1, the board found that 2024 sales were wrong."
    )
    async with desk(tmp_path, REPORTS | {"2025-04-02_8-K.html": event}) as client:
        run = await call(client, "analyze_stock", **ACME)
        asked = {"ticker": "ACME", "query": "foundry", "run_id": run["run_id"], "k": 1}
        found = await call(client, "document_search", **asked)
        claim = {"text": "It has one foundry.", "direction": "bearish", "quote": "a single foundry"}
        answer = {"stance": "bearish", "confidence": 0.55, "summary": "Fragile."}
        answer["claims"] = [claim | {"facts": found["fact_ids"]}]
        done, briefs = await play(client, run, answers={"fundamentals_analyst": answer})
    assert done["status"] == "done" and found["fact_ids"] == [found["passages"][0]["id"]]
    assert all("cast-iron widgets" in next(iter(b["facts"].values())) for b in briefs.values())
    fundamentals, news = briefs["fundamentals_analyst", 1], briefs["news_analyst", 1]
    assert NEW_RISK in fundamentals["facts"]["filing.risks"]
    assert "$900 million" in news["facts"]["filing.results"]
    assert "earlier accounts unreliable" in news["facts"]["filing.event.1"]
    assert "document_search" in fundamentals["context"]
    assert RISK in briefs["researcher", 1]["context"]
    async with open_services(tmp_path / "home") as services:
        stored = await services.get(RunStore).load(run["run_id"])
    assert [fact.id for fact in stored.on_topic("documents")] == found["fact_ids"]


async def test_a_clients_text_enters_todays_run_and_never_a_past_one(tmp_path):
    clock = Clock("2025-06-27T15:00")
    async with desk(tmp_path, now=clock) as client:
        past = await call(client, "analyze_stock", **ACME)
        assert "past run" in await refusal(client, "document_add", **STORY, run_id=past["run_id"])
        today = await call(client, "analyze_stock", ticker="ACME")
        clock.advance(minutes=5)
        added = await call(client, "document_add", **STORY, source="Wire", run_id=today["run_id"])
        search = {"ticker": "ACME", "query": "prosecutors"}
        found = await call(client, "document_search", **search, run_id=today["run_id"])
        _, briefs = await play(client, today, until="researcher")
        clock.set("2025-06-30T15:00")
        later = await call(client, "document_search", **search, date="2025-06-27")
        assert "past run" in await refusal(client, "document_add", **STORY, run_id=today["run_id"])
    [fact_id] = added["fact_ids"]
    assert "supplied by the client" in briefs["researcher", 1]["facts"][fact_id]
    assert found["passages"][0]["source"] == "supplied by the client, from Wire"
    assert later["passages"] == []


@pytest.mark.parametrize("rounds", [0, 1])
async def test_the_servers_model_searches_within_its_bound(tmp_path, rounds):
    def respond(request):
        answer = valid_answer(request)
        if request.stage != "fundamentals_analyst":
            return answer
        return looking_up(f"foundry {len(model.requests)}", answer, "search_filings")

    with LoopbackModel(respond) as model:
        async with desk(tmp_path, **model.settings, document_search_rounds=rounds) as client:
            reply = await call(client, "analyze_stock", **ACME, driver="model", wait_seconds=200)
    async with open_services(tmp_path / "home") as services:
        run = await services.get(RunStore).load(reply["run_id"])
    assert run.status == "done" and model.stages.count("fundamentals_analyst") == rounds + 1
    assert any(RISK in fact.text for fact in run.on_topic("documents")) == bool(rounds)


async def test_each_bad_document_costs_its_own_warning(tmp_path, monkeypatch):
    monkeypatch.setattr(folder_documents, "MAX_DOCUMENT_BYTES", 50_000)
    refused = "<html><title>SEC.gov | Request Rate Threshold Exceeded</title><p>Wait.</p></html>"
    bad = {
        "2025-04-01_scan.pdf": (write_pdf(tmp_path / "a.pdf", "").read_bytes(), "scanned"),
        "2025-04-02_broken.pdf": (b"%PDF-1.7 and no more", "PDF is broken"),
        "2025-04-03_huge.txt": ("word " * 20_000, "too large"),
        "2025-04-04_10-Q.html": (refused, "refusal page"),
        "2025-04-07_deep.html": ("<div>" * 3000 + "x", "nests"),
        "2025-04-08_binary.txt": (bytes(range(256)) * 9, "not HTML, text or a PDF"),
        "2025-04-09_cut.html": ("<html><body><p>The start of a long", "breaks off"),
        "2025-04-10_minutes.docx": (b"PK", "Save each as HTML"),
        "report-20240928.html": (annual_report(), "day it was published"),
    }
    files = REPORTS | {name: content for name, (content, _) in bad.items()}
    async with desk(tmp_path, files) as client:
        run = await call(client, "analyze_stock", **ACME, driver="rules")
    assert run["status"] == "done"
    for name, (_, cause) in bad.items():
        assert sum(name.partition(".")[0] in w and cause in w for w in run["warnings"]) == 1, name


async def test_a_long_pdf_is_read_once_as_a_job(tmp_path, monkeypatch):
    reads, read = [], splitting.pdf_pages
    monkeypatch.setattr(splitting, "pdf_pages", lambda *given: reads.append(1) or read(*given))
    files = {"2025-04-01_Study.pdf": write_pdf(tmp_path / "a.pdf").read_bytes()}
    search = ACME | {"query": "Sharpe ratio"}
    async with desk(tmp_path, files) as client:
        with monkeypatch.context() as patch:
            patch.setattr(tools, "WAIT_SECONDS", 0)
            first = await call(client, "document_search", **search)
        job = await call(client, "get_job", job_id=first["job_id"], wait_seconds=100)
    async with connect(tmp_path / "home", data_dir=tmp_path / "data") as client:
        found = await call(client, "document_search", **search)
    assert (first["passages"], job["status"], reads) == ([], "done", [1])
    assert "Sharpe" in texts(found)


async def test_a_full_queue_costs_a_search_only_what_is_unread(tmp_path, monkeypatch):
    def full(workload, work_id):
        raise QueueFull("No room.")

    monkeypatch.setattr(Workload, "admit", full)
    monkeypatch.setattr(tools, "WAIT_SECONDS", 0)
    files = {"2025-04-01_Study.pdf": write_pdf(tmp_path / "a.pdf").read_bytes()}
    async with desk(tmp_path, files) as client:
        found = await call(client, "document_search", **ACME, query="Sharpe ratio")
    assert "job_id" not in found and "Repeat this call later" in str(found["warnings"])


async def test_the_commands_add_list_search_and_remove(tmp_path, capsys):
    places = ["--data-dir", str(data_folder(tmp_path, {})), "--home", str(tmp_path / "home")]
    path = tmp_path / "Geschäftsbericht.txt"
    path.write_text("Ausblick\n\nDer Umsatz dürfte 2025 um 4 % steigen.", encoding="utf-16")

    async def ask(*words, status=0):
        assert await asyncio.to_thread(command, ["documents", *words, *places]) == status
        return json.loads(capsys.readouterr().out or "{}")

    await ask("add", "ACME", str(path), "--json")
    assert not (await ask("list", "ACME", "--date", "2025-04-15", "--json"))["documents"]
    both = await ask("add", "ACME", str(path), "no.pdf", "--date", "2025-03-03", "--json", status=1)
    assert "no such file" in both["failed"][0]
    found = await ask("search", "ACME", "Umsatz", "--date", "2025-04-15", "--json")
    [document] = (await ask("list", "ACME", "--json"))["documents"]
    assert "dürfte" in texts(found) and document["id"] == "2025-03-03_Geschäftsbericht"
    await ask("remove", "ACME", document["id"])
    assert not (await ask("list", "ACME", "--json"))["documents"]


async def test_the_demo_has_filings_that_agree_with_its_accounts(tmp_path):
    async with connect(tmp_path, demo=True) as client:
        run = await call(client, "analyze_stock", ticker="ANVIL.DEMO", date="2025-03-14")
    facts = next(b for b in run["next"] if b["tool"] == "fundamentals_analyst")["facts"]
    assert {"filing.business", "filing.drivers", "filing.outlook", "filing.risks"} <= facts.keys()
    growth = facts["revenue_growth_yoy_pct"].partition("%")[0].lstrip("+-")
    assert f" {growth}% on the year" in facts["filing.results"]


async def test_a_search_names_the_words_that_no_document_has(tmp_path):
    async with desk(tmp_path) as client:
        query = "What did management say about GLP-1, capex and tariffs?"
        partly = await call(client, "document_search", **ACME, query=query)
        wholly = await call(client, "document_search", **ACME, query="Why the pig iron tariffs?")
    assert NEW_RISK in texts(partly) and "Not in any of them: GLP-1." in partly["summary"]
    assert "Not in any" not in wholly["summary"]


async def test_the_auditors_words_are_marked_and_follow_managements(tmp_path, research):
    [filing] = (research / "sec" / "filings").glob("ba-10-k-2*.html")
    asked = {"query": "What did management say about the 737 production rate?", "k": 3}
    files = {"2025-02-03_10-K.html": filing.read_text(encoding="utf-8")}
    async with desk(tmp_path, files) as client:
        said = await call(client, "document_search", **ACME, **asked)
        audit = await call(client, "document_search", **ACME, query="critical audit matter", k=1)
    assert "we slowed 737 production rates" in said["passages"][0]["text"]
    assert "We performed" not in texts(said) and "auditor" not in said["summary"]
    assert f"not management's: {audit['passages'][0]['id']}." in audit["summary"]
