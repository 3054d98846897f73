"""A screen of the S&P 500 from nine years of price files, with the accounts of about ninety."""

import asyncio
import csv
import gc
import shutil
import sys
import tempfile
import time
from pathlib import Path

from _targets import Targets, forget_settings, unpack

from tickerdesk.core.conditions import parse_condition
from tickerdesk.core.services import Services
from tickerdesk.core.settings import Settings
from tickerdesk.market.screen import ScreenQuery
from tickerdesk.portfolio.screening import Lists, screen_lists

DATE = "2025-11-03"
# The second asks other things of the same groups of facts, as someone who refines a screen does.
SCREENS = {
    "Cold": (15, ["return_6m_pct > 0", "volatility_1y_pct < 40"], "-revenue_growth_yoy_pct"),
    "Warm": (1, ["close > sma_200", "max_drawdown_1y_pct < 25"], "-net_margin_pct"),
}


def data_folder(scratch: Path) -> Path:
    unpack("universe", scratch, "universe/adjusted/")
    unpack("research", scratch, "sec/companyfacts_selected_tags/")
    folder = scratch / "universe/adjusted"
    tickers = sorted(path.stem for path in folder.glob("*.csv") if path.stem != "SPY")
    for path in scratch.glob("sec/*/*.json"):
        shutil.move(path, folder / f"{path.stem}.companyfacts.json")
    (folder / "universes").mkdir()
    with (folder / "universes/sp500.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["ticker"], *([ticker] for ticker in tickers)])
    return folder


async def measure(home: Path, folder: Path) -> int:
    targets = Targets()
    async with Services(Settings(home=home, data_dir=folder)) as services:
        for name, (limit, where, sort) in SCREENS.items():
            query = ScreenQuery([*map(parse_condition, where)], sort)
            start, cpu = time.perf_counter(), time.process_time()
            found = await screen_lists(services, Lists(universe="sp500"), query, DATE)
            seconds, cpu = time.perf_counter() - start, time.process_time() - cpu
            detail = f"{cpu:.2f} s of CPU; {found.screen.matched} of {found.screen.screened} match"
            targets.at_most(f"{name} screen, s", seconds, limit, detail)
    return targets.exit_code


if __name__ == "__main__":
    forget_settings()
    # As the `tickerdesk` command sets the collector, for the server too.
    gc.freeze()
    gc.set_threshold(50_000)
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(asyncio.run(measure(Path(scratch) / "home", data_folder(Path(scratch)))))
