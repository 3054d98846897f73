"""How often the reading of EDGAR's company facts agrees with StockBench's, which is Polygon's."""

import asyncio
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from _targets import Targets, unpack, unpack_stockbench

from tickerdesk.core.settings.files import FileSettings
from tickerdesk.market.sources.stockbench import StockBenchSource
from tickerdesk.market.vendors.edgar_facts import read_company_facts

ITEMS = {"revenue", "net_income", "operating_cash_flow", "assets"}
FIRST_YEAR = 2019


async def main(scratch: Path) -> int:
    storage, tickers = unpack_stockbench(scratch)
    unpack("research", scratch, "sec/companyfacts_selected_tags/")
    polygon = StockBenchSource(storage, storage, FileSettings())
    compared, differing = 0, Counter()
    paths = sorted(scratch.glob("**/companyfacts_selected_tags/*.json"))
    started = time.process_time()
    read = {path.stem: read_company_facts(path.read_bytes()) for path in paths}
    print(f"CPU ms to read a file: {1000 * (time.process_time() - started) / len(paths):.0f}")
    for ticker in sorted(read.keys() & tickers):
        first_filed = {(each.period_end, each.span): each for each in reversed(read[ticker])}
        for theirs in (await polygon.statements(ticker)).items:
            ours = first_filed.get((theirs.period_end, theirs.span))
            if ours is None or ours.period_end.year < FIRST_YEAR:
                continue
            for item in ours.values.keys() & theirs.values.keys() & ITEMS:
                compared += 1
                if abs(ours.values[item] - theirs.values[item]) > abs(ours.values[item]) * 0.005:
                    differing[ticker, item] += 1
                    print(ticker, ours.span, ours.period_end, item, end=" ")
                    print(f"{ours.values[item]:,.0f} against {theirs.values[item]:,.0f}")
    targets, detail = Targets(), f"{compared:,} figures of {len(read.keys() & tickers)} companies"
    targets.at_least(
        "Agreeing within 0.5%, %", 100 - 100 * differing.total() / compared, 97, detail
    )
    return targets.exit_code


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(asyncio.run(main(Path(folder))))
