"""`tickerdesk documents`."""

from functools import partial
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from ...core.errors import BadInput, clip
from ...core.formats.markdown import table
from ...core.services import Services
from ...core.tickers import parse_ticker
from ...knowledge.documents.adding import add_file
from ...knowledge.documents.library import DocumentLibrary
from ...knowledge.documents.queries import search_documents
from ...knowledge.documents.results import describe, none_known
from ...market.market import Market
from ...market.view import MarketView
from ..flags import MARKET, Json, MarketFlags, Switch
from ..output import note, show

command = App(name="documents", help="Add, list and search a company's filings and other texts.")


@command.command
async def add(
    ticker: str,
    *files: Path,
    date: str | None = None,
    title: str | None = None,
    demo: Switch = False,
    as_json: Json = False,
    flags: MarketFlags = MARKET,
) -> int:
    """Store HTML, PDF or text files, so that runs can quote them.

    Args:
        files: A name such as 2024-11-01_10-K.html gives the day published and the form or title.
        date: The day published, YYYY-MM-DD. With none here or in the name: today.
        title: The form or title, if not the name's.
        demo: Add to the fictional market.
    """
    if not files or (title and len(files) > 1):
        raise BadInput("Name the files to add. With --title, name one.")
    added, failed, warnings = [], [], []
    async with Services(flags.settings(demo=demo or None)) as services:
        for path in files:
            try:
                added.append(await add_file(services, parse_ticker(ticker), path, date, title))
                warnings += added[-1].warnings
            except BadInput as error:
                failed.append(str(error))
    documents = [describe(each.opened.document) for each in added]
    data = {"documents": documents, "failed": failed, "warnings": warnings}
    show("\n".join(map(str, added)) or "Nothing was added.", data, as_json)
    for line in (*warnings, *failed):
        note(line)
    return int(bool(failed))


@command.command(name="list")
async def list_documents(
    ticker: str,
    *,
    date: str | None = None,
    demo: Switch = False,
    as_json: Json = False,
    flags: MarketFlags = MARKET,
) -> None:
    """List a company's documents, newest first.

    Args:
        date: Only what was known on this day, YYYY-MM-DD.
        demo: Use the fictional market.
    """
    async with Services(flags.settings(demo=demo or None)) as services:
        view = await _view(services, ticker, date)
        listed = await services.get(DocumentLibrary).listing(view)
    rows = [describe(document) for document in listed.documents]
    cells = [(row["id"], row["title"], row["source"]) for row in rows]
    text = table(("Id", "Title", "Source"), cells, padded=True)
    data = {"documents": rows, "warnings": listed.warnings}
    show(text if rows else none_known(view.ticker, view.as_of.date), data, as_json)
    for warning in listed.warnings:
        note(warning)


@command.command
async def search(
    ticker: str,
    *query: str,
    document: str | None = None,
    k: Annotated[int, Parameter(name=["--k", "-k"])] = 5,
    date: str | None = None,
    demo: Switch = False,
    as_json: Json = False,
    flags: MarketFlags = MARKET,
) -> None:
    """Print the passages that best answer a question.

    Args:
        query: A question or a few words.
        document: Only this one: its id, or a form such as 10-K for the latest.
        k: How many passages.
        date: Only what was known on this day, YYYY-MM-DD.
        demo: Use the fictional market.
    """
    async with Services(flags.settings(demo=demo or None)) as services:
        view = await _view(services, ticker, date)
        found = await search_documents(services, view, " ".join(query), document, k)
    blocks = [
        f"{each.document.id}, {each.passage.section}, {each.passage.place}\n{each.text}"
        for each in found.quotes
    ]
    show("\n\n".join([found.summary, *blocks]), found.data | {"warnings": found.warnings}, as_json)
    for warning in found.warnings:
        note(warning)


@command.command
async def remove(
    ticker: str, document: str, *, demo: Switch = False, flags: MarketFlags = MARKET
) -> None:
    """Remove a document that was added. Runs keep the passages that they were shown.

    Args:
        document: Its id.
        demo: Use the fictional market.
    """
    async with Services(flags.settings(demo=demo or None)) as services:
        remove_named = partial(services.get(DocumentLibrary).added.remove, parse_ticker(ticker))
        # A listing appends "-added" to an id that the data folder has too.
        if not (
            await remove_named(document) or await remove_named(document.removesuffix("-added"))
        ):
            raise BadInput(
                f"No document {clip(document)!r} was added for {ticker}. See documents list. One "
                "in the data folder goes when its file does."
            )
    note(f"Removed {document}.")


async def _view(services: Services, ticker: str, date: str | None) -> MarketView:
    ticker, market = parse_ticker(ticker), services.get(Market)
    return await market.view(ticker, await market.as_of(ticker, date))
