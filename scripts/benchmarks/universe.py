"""The rules desk and momentum on the S&P 500, monthly from 2018 to 2025: result, CPU and memory.

Needs TICKERDESK_TEST_DATA, a folder with universe.tar.xz. Linux and macOS only.
"""

import json
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from _targets import Targets, forget_settings, unpack

TERMS = (
    "--universe sp500 --start 2018-01-01 --end 2025-12-31 --every 21 --driver rules "
    "--strategy desk,momentum --commission-bps 1 --slippage-bps 2 --workers 1"
)


def data_folder(scratch: Path) -> Path:
    """Today's members and some past ones in one folder, with the dates of their membership."""
    unpack("universe", scratch)
    root = scratch / "universe"
    folder = root / "adjusted"
    shutil.copytree(root / "removed", folder, dirs_exist_ok=True)
    (folder / "universes").mkdir()
    shutil.copy(root / "sp500_ticker_start_end.csv", folder / "universes/sp500.csv")
    return folder


def main() -> int:
    forget_settings()
    with tempfile.TemporaryDirectory() as scratch:
        command = [sys.executable, "-m", "tickerdesk.cli", "backtest", *TERMS.split()]
        command += ["--data-dir", str(data_folder(Path(scratch))), "--home", scratch]
        subprocess.run([*command, "--out", f"{scratch}/out"], check=True)
        desk = json.loads(Path(scratch, "out/result.json").read_bytes())["results"][0]
    # The whole command: start-up, the files, the baselines and the page count too.
    used, targets = resource.getrusage(resource.RUSAGE_CHILDREN), Targets()
    seconds, count = used.ru_utime + used.ru_stime, desk["decisions"]
    detail = f"{seconds:.0f} s for {count:,}"
    targets.at_most("CPU a decision, ms", 1000 * seconds / count, 5, detail)
    megabytes = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    targets.at_most("Peak memory, MB", megabytes, 1000)
    return targets.exit_code


if __name__ == "__main__":
    sys.exit(main())
