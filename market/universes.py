"""A universe: a list of tickers, each with the spells in which it was a member."""

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..core.errors import BadInput, clip, nearest
from ..core.formats.tables import read_table
from ..core.settings import Settings
from ..core.tickers import parse_ticker
from .files.headings import TICKER
from .files.names import entries_of, is_table

FOLDER = "universes"
DEMO = "demo"
_COLUMNS = {
    "ticker": TICKER,
    "start": ["start date", "from", "added", "date added"],
    "end": ["end date", "to", "until", "removed", "date removed"],
}

# The first and the last day of membership. None is open.
Spell = tuple[dt.date | None, dt.date | None]


@dataclass(frozen=True)
class Universe:
    name: str
    spells: Mapping[str, Sequence[Spell]]

    @property
    def lists_leavers(self) -> bool:
        """Without them it is a list of survivors."""
        return any(end for spells in self.spells.values() for _, end in spells)

    def has(self, ticker: str, first: dt.date, last: dt.date | None = None) -> bool:
        """Whether `ticker` was a member on `first` or, with `last`, on any day up to that."""
        return any(
            (start is None or start <= (last or first)) and (end is None or first <= end)
            for start, end in self.spells.get(ticker, ())
        )

    def members(self, first: dt.date, last: dt.date | None = None) -> list[str]:
        """In alphabetical order."""
        return sorted(ticker for ticker in self.spells if self.has(ticker, first, last))


def named_universe(settings: Settings, name: str) -> Universe:
    """`universes/NAME.csv` in the data folder, else in the home. A name is never a path."""
    if settings.demo and name.lower() == DEMO:
        from .sources.demo import INDEX_MEMBERS

        return Universe(DEMO, {ticker: [(None, None)] for ticker in INDEX_MEMBERS})
    folders = [root / FOLDER for root in (settings.data_dir, settings.home) if root]
    entries = (path for folder in folders if folder.is_dir() for path in entries_of(folder))
    paths = list(filter(is_table, entries))
    for path in paths:
        if name.lower() in (path.stem.lower(), path.name.lower()):
            return read_universe(path, settings)
    known = sorted({path.stem for path in paths} | ({DEMO} if settings.demo else set()))
    others = f" There are: {clip(', '.join(known), 300)}." if known else ""
    raise BadInput(
        f"There is no universe {clip(name)!r}.{nearest(name, known) or others} A universe is a "
        f"table in {folders[0]} with the column ticker, and optionally start and end."
    )


def read_universe(path: Path, settings: Settings) -> Universe:
    table = read_table(path, _COLUMNS, required=["ticker"], settings=settings)
    rows = zip(table.texts("ticker"), table.dates("start"), table.dates("end"), strict=True)
    spells: dict[str, list[Spell]] = {}
    for index, (text, start, end) in enumerate(rows):
        try:
            ticker = parse_ticker(text)
        except BadInput as error:
            raise table.error(index, str(error)) from None
        if start and end and end < start:
            raise table.error(index, f"{ticker} ends on {end}, before its start on {start}.")
        spells.setdefault(ticker, []).append((start, end))
    return Universe(path.stem, spells)
