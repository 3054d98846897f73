"""How fast filings are split and searched, and how often search finds FinanceBench's evidence."""

import asyncio
import json
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from _targets import Targets, forget_settings, unpack

from tickerdesk.core.services import Services
from tickerdesk.core.settings import Settings
from tickerdesk.knowledge.documents.library import DocumentLibrary
from tickerdesk.knowledge.documents.queries import search_documents
from tickerdesk.market.market import Market
from tickerdesk.market.view import MarketView

QUERIES = ("gross margin", "why did sales in China fall", "capex", "tariffs", "main customers")


async def view_with(services: Services, ticker: str, files: dict[str, Path]) -> MarketView:
    assert services.settings.data_dir
    folder = services.settings.data_dir / f"{ticker}.documents"
    folder.mkdir()
    for name, path in files.items():
        shutil.copy(path, folder / name)
    market = services.get(Market)
    return await market.view(ticker, await market.as_of(ticker, "2025-11-03"))


async def speed(services: Services, filings: Path, targets: Targets) -> None:
    library, seconds = services.get(DocumentLibrary), []
    reports = [path for path in sorted(filings.glob("*10-k-*.html")) if "index" not in path.name]
    for number, path in enumerate(reports):
        view = await view_with(services, f"K{number}", {"2025-01-02_10-K.html": path})
        listed = await library.listing(view)
        start = time.process_time()
        assert (await library.open(listed.documents)).opened
        seconds.append(time.process_time() - start)
    detail = f"median {statistics.median(seconds):.2f}, of {len(seconds)}"
    targets.at_most("CPU to split, store and index a 10-K, slowest, s", max(seconds), 1, detail)
    apple = {f"{p.stem[-10:]}_{p.stem[5:9]}.html": p for p in filings.glob("aapl-10-*.html")}
    view, milliseconds = await view_with(services, "AAPL", apple), []
    await search_documents(services, view, "warm")
    for query in QUERIES * 20:
        start = time.process_time()
        await search_documents(services, view, query)
        milliseconds.append((time.process_time() - start) * 1000)
    slow, median = statistics.quantiles(milliseconds, n=20)[-1], statistics.median(milliseconds)
    what = f"CPU of a warm search in {len(apple)} reports, 95th percentile, ms"
    targets.at_most(what, slow, 20, f"median {median:.1f}")


async def accuracy(services: Services, folder: Path, targets: Targets) -> None:
    """Each question is asked as written, of its own PDF. FinanceBench counts pages from zero."""
    lines = (folder / "financebench_open_source.jsonl").read_text(encoding="utf-8").splitlines()
    questions, ranks = [json.loads(line) for line in lines], []
    for number, path in enumerate(sorted((folder / "financebench_pdfs").glob("*.pdf"))):
        view = await view_with(services, f"P{number}", {"2025-01-02_report.pdf": path})
        for asked in (each for each in questions if each["doc_name"] == path.stem):
            found = await search_documents(services, view, asked["question"])
            evidence = {each["evidence_page_num"] + 1 for each in asked["evidence"]}
            ranks.append([each.passage.page in evidence for each in found.quotes])
    first = sum(any(hits[:1]) for hits in ranks)
    what = f"Evidence page in the top five, of {len(ranks)}"
    targets.at_least(what, sum(map(any, ranks)), 19, f"{first} first")


async def measure(scratch: Path) -> int:
    targets = Targets()
    unpack("research", scratch, "sec/filings", "questions/financebench")
    (scratch / "data").mkdir()
    async with Services(Settings(home=scratch / "home", data_dir=scratch / "data")) as services:
        await speed(services, scratch / "sec" / "filings", targets)
        await accuracy(services, scratch / "questions", targets)
    return targets.exit_code


if __name__ == "__main__":
    forget_settings()
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(asyncio.run(measure(Path(folder))))
