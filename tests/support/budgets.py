"""What the budget tests and the desk's benchmark share: their data, and a client's reading."""

import shutil

from .answers import play
from .companies import copy_facts
from .desk import call


def add_filings(folder, research, tickers):
    """Each ticker's company facts, 10-Ks and 10-Qs, where the archive has them."""
    for ticker in tickers:
        if any((research / "sec").glob(f"companyfacts*/{ticker}.json")):
            copy_facts(research, folder, ticker)
        for filing in (research / "sec" / "filings").glob(f"{ticker.lower()}-10-?-2*.html"):
            (documents := folder / f"{ticker}.documents").mkdir(exist_ok=True)
            form, day = filing.stem[-15:-11].upper(), filing.stem[-10:]
            shutil.copy(filing, documents / f"{day}_{form}.html")


async def read_by_a_client(client, **arguments):
    """The text of every reply in a run that the client plays to its end."""
    read, call_tool = [], client.call_tool

    async def counted(*arguments, **keywords):
        result = await call_tool(*arguments, **keywords)
        read.append(result.content[0].text)
        return result

    client.call_tool = counted
    opened = await call(client, "analyze_stock", **arguments, driver="client", wait_seconds=200)
    run, _ = await play(client, opened)
    assert run["status"] == "done"
    return "".join(read)
