"""The time that `portfolio_risk` takes for 100 holdings, on nine years of real prices each.

Usage: TICKERDESK_TEST_DATA=<folder> .venv/bin/python scripts/benchmarks/risk.py
"""

import asyncio
import statistics
import sys
import tempfile
import time
from pathlib import Path

from _targets import Targets, forget_settings, unpack

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tests"))

from support.desk import call, connect

DAY, HOLDINGS = "2025-04-30", 100
REPLAY = {"start": "2020-02-19", "end": "2020-03-23"}


def data_folder(scratch: Path) -> tuple[Path, list[str]]:
    """SPY, and the first shares by name that have most of the nine years."""
    unpack("universe", scratch, "universe/adjusted/", "universe/benchmarks/SPY.csv")
    (folder := scratch / "data").mkdir()
    files = sorted(scratch.glob("universe/adjusted/*.csv"))
    shares = [file for file in files if file.stem != "SPY" and file.stat().st_size > 100_000]
    for file in (*shares[:HOLDINGS], scratch / "universe/benchmarks/SPY.csv"):
        file.rename(folder / file.name)
    return folder, [file.stem for file in shares[:HOLDINGS]]


async def main() -> int:
    forget_settings()
    targets = Targets()
    with tempfile.TemporaryDirectory() as scratch:
        data, tickers = data_folder(Path(scratch))
        holdings = [{"ticker": ticker, "shares": 10} for ticker in tickers]
        async with connect(Path(scratch) / "home", data_dir=data) as client:
            start = time.process_time()
            await call(client, "portfolio_set", holdings=holdings, date=DAY)
            print(f"CPU seconds to read the files, cold: {time.process_time() - start:.1f}")
            changes = [holdings[0] | {"shares": -10}]
            for what, asked in (
                ("", {}),
                (", with a replay and a change", {"replay": REPLAY, "changes": changes}),
            ):
                seconds = []
                for _ in range(5):
                    start = time.process_time()
                    risk = await call(client, "portfolio_risk", date=DAY, **asked)
                    seconds.append(time.process_time() - start)
                total = sum(each["risk_share_pct"] for each in risk["positions"])
                assert abs(total - 100) < 0.01, total
                measure = f"CPU seconds for {len(holdings)} holdings, warm{what}"
                targets.at_most(measure, statistics.median(seconds), 1)
    return targets.exit_code


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
