import json
import shutil
import threading

import pytest

from tickerdesk.cli.main import run
from tickerdesk.knowledge import ingest as ingestion
from tickerdesk.knowledge import papers
from tickerdesk.knowledge.article import parse_article
from tickerdesk.knowledge.verify import flag_figures

from support.desk import call, connect, refusal
from support.models import Failure, LoopbackModel
from support.wiki import PAPER, article, draft, put, write_pdf


@pytest.mark.parametrize(
    ("text", "flagged"),
    [
        ("It earned 4.8% over 312 months, at worst -9.1%, on 26 billion.", []),
        ("Steps:\n\n1. Rank.\n2. Buy.", []),
        ("It earned 5%.", ["5%"]),
        ("It earned -4.8%.", ["-4.8%"]),
        ("It earned 12%.", ["12%"]),
        ("It held 26 million, with a Sharpe ratio of 0.45.", ["26 million", "0.45"]),
    ],
)
def test_a_figure_must_be_printed_in_the_paper(text, flagged):
    marked, found = flag_figures(parse_article(article(summary=text)), PAPER)
    assert found == flagged
    assert all(f"{figure} [unverified]" in marked.body for figure in flagged)


def test_a_year_that_the_paper_lacks_is_not_trusted():
    marked, found = flag_figures(parse_article(article(year=1999)), PAPER)
    assert (marked.front.source.year, found) == (None, ["year 1999 (saved as undated)"])


async def test_a_client_reads_a_pdf_and_saves_a_checked_draft(tmp_path):
    write_pdf(tmp_path / "paper" / "carry.pdf")
    markdown = article(summary="Carry earned 4.8% a year. Carry lost 33% once.")
    async with connect(tmp_path, knowledge_base_builtin=False) as client:
        assert (await call(client, "wiki_ingest"))["files"][0]["status"] == "new"
        page = await client.call_tool("wiki_ingest", {"file": "carry.pdf"})
        assert "4.8%" in page.structured_content["content"]
        assert "\n## Summary\n## Signal" in page.content[0].text, (
            "the template, as it is to be sent"
        )
        assert "from 1 to 1" in await refusal(client, "wiki_ingest", file="carry.pdf", page=2)
        saved = await call(client, "wiki_save", markdown=markdown, file="carry.pdf")
        assert saved["flagged"] == ["33%"]
        [hit] = (await call(client, "wiki_search", query="carry lost"))["results"]
        assert hit["passage"] == "Carry earned 4.8% a year."
        assert (await call(client, "wiki_ingest"))["files"][0]["status"] == "skipped"
        assert "exists" in await refusal(client, "wiki_save", markdown=article())
        assert "33% [unverified]" in (await call(client, "wiki_read", id="carry"))["markdown"]
        fenced = f"```markdown\n{article()}```"
        replaced = await call(client, "wiki_save", markdown=fenced, overwrite=True)
        assert "not checked" in replaced["message"]
        assert "33%" not in (await call(client, "wiki_read", id="carry"))["markdown"]


async def test_a_slow_pdf_holds_up_no_call_and_is_read_once(tmp_path, monkeypatch):
    release, reads, read_pdf = threading.Event(), [], papers.read_pdf

    def slowly(path, settings, check_only):
        reads.append(check_only)
        release.wait(60)
        return read_pdf(path, settings, check_only=check_only)

    write_pdf(tmp_path / "paper" / "slow.pdf")
    monkeypatch.setattr(papers, "read_pdf", slowly)
    saving = {"markdown": article(), "file": "slow.pdf"}
    async with connect(tmp_path) as client:
        with monkeypatch.context() as hurried:
            hurried.setattr(papers, "WAIT_SECONDS", 0.01)
            hurried.setattr(ingestion, "CHECK_SECONDS", 0.01)
            assert (await call(client, "wiki_ingest"))["files"][0]["status"] == "unchecked"
            assert "Repeat" in await refusal(client, "wiki_ingest", file="slow.pdf")
            assert "nothing was saved" in await refusal(client, "wiki_save", **saving)
        release.set()
        assert (await call(client, "wiki_ingest"))["files"][0]["status"] == "new"
        assert (await call(client, "wiki_save", **saving))["status"] == "created"
    assert sorted(reads) == [False, True]


async def test_nothing_is_overwritten_unasked(tmp_path):
    unfinished = put(tmp_path)
    unfinished.write_text("half written")
    async with connect(tmp_path) as client:
        for id in ("carry", "momentum"):
            assert "exists" in await refusal(client, "wiki_save", markdown=article(id))
        assert "future" in await refusal(client, "wiki_save", markdown=article("x", year=2999))
    assert list(unfinished.parent.iterdir()) == [unfinished]
    assert unfinished.read_text() == "half written"


async def test_overwriting_an_id_spares_another_article_in_a_file_of_that_name(tmp_path):
    other = put(tmp_path, "house-view").rename(tmp_path / "wiki" / "carry.md")
    async with connect(tmp_path) as client:
        error = await refusal(client, "wiki_save", markdown=article("carry"), overwrite=True)
    assert "holds another article" in error
    assert "house-view" in other.read_text(encoding="utf-8")


async def test_ingest_reports_what_the_model_spent_also_on_a_refused_draft(tmp_path):
    write_pdf(tmp_path / "paper" / "a.pdf")
    write_pdf(tmp_path / "paper" / "b.pdf", text=f"Spoilt. {PAPER}")
    with LoopbackModel(lambda asked: draft(year=2999 if "Spoilt" in asked.text else 2011)) as model:
        async with connect(tmp_path, **model.settings) as client:
            reply = await client.call_tool("wiki_ingest")
    report = reply.structured_content["result"]
    spent = [(file["status"], file["usage"]["requests"]) for file in report["files"]]
    assert spent == [("created", 1), ("invalid", 3)]
    assert report["usage"]["requests"] == len(model.requests) == 4
    assert report["usage"]["input_tokens"] > 0
    assert f"{report['usage']['input_tokens']:,} tokens in" in reply.content[0].text


async def test_no_argument_reaches_outside_the_folder(tmp_path):
    outside = write_pdf(tmp_path / "private.pdf")
    (tmp_path / "paper").mkdir()
    (tmp_path / "paper" / "link.pdf").symlink_to(outside)
    async with connect(tmp_path) as client:
        for name in ("../private.pdf", str(outside)):
            assert "has no PDF" in await refusal(client, "wiki_ingest", file=name)
            assert "has no PDF" in await refusal(client, "wiki_save", markdown=article(file=name))
        assert "link out" in await refusal(client, "wiki_ingest", file="link.pdf")


@pytest.mark.parametrize("with_model", [True, False])
async def test_each_bad_pdf_gets_its_message_and_the_others_go_on(tmp_path, with_model):
    folder = tmp_path / "paper"
    good = write_pdf(folder / "z-good.PDF", password="").read_bytes()
    write_pdf(folder / "scanned.pdf", text="", pages=3)
    write_pdf(folder / "encrypted.pdf", password="secret")
    write_pdf(folder / "too long.pdf", text="", pages=501)
    (folder / "broken.pdf").write_bytes(good[:300])
    (folder / "too large.pdf").write_bytes(good + bytes(300_000))
    (folder / "not a PDF.pdf").write_text("<html>Sign in</html>")
    (folder / "empty.pdf").touch()
    with LoopbackModel(lambda _: draft()) as model:
        settings = model.settings if with_model else {}
        async with connect(tmp_path, knowledge_ingest_max_mb=0.2, **settings) as client:
            reply = await call(client, "wiki_ingest")
    *bad, last = reply.get("result", reply)["files"]
    assert last["status"] == ("created" if with_model else "new")
    assert len(bad) == 7
    for outcome in bad:
        assert outcome["status"] == "error"
        assert outcome["file"].removesuffix(".pdf") in outcome["message"]


def test_the_command_drafts_skips_and_forces(tmp_path, monkeypatch, capsys):
    def ingest(*flags):
        code = run(["wiki", "ingest", "--home", str(tmp_path), "--json", *flags])
        files = json.loads(capsys.readouterr().out)["files"]
        return code, [(outcome["status"], outcome["id"]) for outcome in files]

    write_pdf(tmp_path / "paper" / "a.pdf")
    assert run(["wiki", "ingest", "--home", str(tmp_path)]) == 2
    with LoopbackModel(lambda _: draft(id="momentum")) as model:
        monkeypatch.setenv("TRADINGAGENTS_LLM_BACKEND_URL", model.url)
        monkeypatch.setenv("TRADINGAGENTS_QUICK_THINK_LLM", "quick")
        assert ingest() == (0, [("created", "momentum-2")])
        assert ingest() == (0, [("skipped", "momentum-2")])
        assert len(model.requests) == 1
        model.respond = lambda _: draft(caveats="")
        assert ingest("--force") == (1, [("invalid", None)])
        model.respond = lambda _: Failure(400)
        assert ingest("--force") == (1, [("error", None)])
        model.respond = lambda _: draft(summary="Second thoughts.")
        assert ingest("--overwrite") == (0, [("created", "momentum-2")])
    [saved] = (tmp_path / "wiki").iterdir()
    assert "Second thoughts." in saved.read_text(encoding="utf-8")


async def test_both_real_papers_go_through(tmp_path, real_data):
    def respond(request):
        if "TradingAgents" in request.text:
            evidence = "It returned 26.62% on AAPL, with a Sharpe ratio of 8.21. Or 47.31%."
            return draft(id="agents", year=2025, empirical_evidence=evidence)
        return draft(id="yield-curve", year=2006, caveats="It errs by 73.19 basis points.")

    shutil.copytree(real_data / "papers", tmp_path / "paper", copy_function=shutil.copyfile)
    with LoopbackModel(respond) as model:
        small = {"context_window_overrides": {"quick": 8000}}
        async with connect(tmp_path, **model.settings, **small) as client:
            reply = await call(client, "wiki_ingest")
            while reply["status"] == "running":
                reply = await call(client, "get_job", job_id=reply["job_id"], wait_seconds=45)
            curve, agents = reply["result"]["files"]
            page = await call(client, "wiki_ingest", file=curve["file"], page=2)
    assert (curve["flagged"], agents["flagged"]) == (["73.19 basis points"], ["47.31%"])
    assert "The model read the first" in agents["message"]
    assert all(len(request.text) < 8000 * 4 for request in model.requests)
    assert page["pages"] > 2
    assert "yield" in page["content"]
