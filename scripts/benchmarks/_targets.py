"""What the benchmarks share: their data, and one way of holding a figure to its target."""

import os
import sys
import tarfile
from pathlib import Path


class Targets:
    def __init__(self) -> None:
        self.exit_code = 0

    def at_most(self, what: str, figure: float, limit: float, detail: str = "") -> None:
        self._report(what, figure, f"at most {limit:,g}", figure <= limit, detail)

    def at_least(self, what: str, figure: float, limit: float, detail: str = "") -> None:
        self._report(what, figure, f"at least {limit:,g}", figure >= limit, detail)

    def _report(self, what: str, figure: float, target: str, met: bool, detail: str) -> None:
        shown = f"{round(figure, 2):,g}" + (f" ({detail})" if detail else "")
        print(f"{what}: {shown}; target {target}: {'met' if met else 'MISSED'}", flush=True)
        self.exit_code |= not met


def real_data() -> Path:
    if not (folder := os.environ.get("TICKERDESK_TEST_DATA")):
        sys.exit("Set TICKERDESK_TEST_DATA to the folder of real files; see CONTRIBUTING.md.")
    return Path(folder)


def unpack(name: str, scratch: Path, *prefixes: str) -> None:
    """The files of a real archive whose paths start with one of `prefixes`, or all of them."""
    with tarfile.open(real_data() / f"{name}.tar.xz") as archive:
        wanted = (each for each in archive if each.name.startswith(prefixes or ""))
        archive.extractall(scratch, wanted, filter="data")


def unpack_stockbench(scratch: Path) -> tuple[Path, list[str]]:
    """Its storage folder, and its twenty stocks."""
    unpack("stockbench", scratch)
    storage = scratch / "storage"
    return storage, sorted(p.name for p in (storage / "parquet").iterdir() if p.name != "SPY")


def forget_settings() -> None:
    """The user's own settings must change no figure, and name no service."""
    for name in [name for name in os.environ if name.startswith("TRADINGAGENTS_")]:
        del os.environ[name]
