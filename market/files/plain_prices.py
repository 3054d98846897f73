"""The commonest price file, read ten times as fast as others: a screen reads hundreds of them.

It is taken only where every row is flawless, so that the general reader would give the same.
"""

import datetime as dt
import operator
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from ...core.formats.tables import Table
from ...core.formats.tables.cells import TableRow
from ...core.settings.files import FileSettings
from ..records import Bar
from .sessions import require_daily

_HEADER = re.compile(
    r"Date,Open,High,Low,Close,(?P<adjusted>Adj Close,)?Volume(?P<symbol>,Symbol)?", re.IGNORECASE
)
_DAY = r"(?:19|20)[0-9]{2}-[0-9]{2}-[0-9]{2}"
_NUMBER = r",[0-9]{1,15}+(?:\.[0-9]{1,25}+)?+"
_MOST_BYTES = 4_000_000
# `Bar._make` without its check of the length, in half the time.
_new_bar = partial(tuple.__new__, Bar)


def read_plain(path: Path, settings: FileSettings) -> tuple[Table, list[Bar]] | None:
    """None unless it has Yahoo's columns, ISO dates in order, and bare prices above zero.

    A last column may give one symbol on every row.
    """
    if path.suffix.lower() != ".csv" or settings.file_encoding or settings.decimal_mark:
        return None
    with suppress(OSError, ValueError):
        if path.stat().st_size <= _MOST_BYTES:
            return _parse(path.name, path.read_text(encoding="ascii").rstrip("\n"), settings)
    return None


def _parse(name: str, text: str, settings: FileSettings) -> tuple[Table, list[Bar]] | None:
    first, _, body = text.partition("\n")
    if not (body and (layout := _HEADER.fullmatch(first))):
        return None
    header = first.split(",")
    cells, width = body.replace("\n", ",").split(","), len(header)
    columns = [cells[place::width] for place in range(width)]
    row = _DAY + _NUMBER * (6 if layout["adjusted"] else 5)
    if layout["symbol"]:
        if len(set(columns.pop())) != 1:
            return None
        row += ",[A-Z]{1,6}+"
    if not re.fullmatch(rf"{row}(?:\n{row})*+", body):
        return None
    dates = list(map(dt.date.fromisoformat, columns[0]))
    *prices, volumes = map(_floats, columns[1:])
    if min(map(min, prices)) <= 0 or any(map(operator.ge, dates, dates[1:])):
        return None
    # Rows that are on average under two days apart cannot be weekly.
    if (dates[-1] - dates[0]).days > 2 * len(dates):
        require_daily(name, dates)
    names = first.lower().replace("symbol", "ticker").split(",")
    table = Table(
        name=name,
        title="",
        titles=[],
        header=header,
        positions={column: place for place, column in enumerate(names)},
        rows=_Rows(body),
        encoding="utf-8",
        separator=",",
        warnings=[],
        settings=settings,
    )
    return table, list(map(_new_bar, zip(dates, *prices[:4], volumes, strict=True)))


def _floats(cells: list[str]) -> list[float]:
    """What `float` gives for each, in a third of the time. A leading zero is a ValueError."""
    return list(map(float, from_json(f"[{','.join(cells)}]")))


class _Rows(Sequence[TableRow]):
    """Split into cells only when asked: most callers want just the bars and the header."""

    def __init__(self, body: str) -> None:
        self._body = body

    @cached_property
    def _rows(self) -> list[TableRow]:
        lines = enumerate(self._body.split("\n"), 2)
        return [TableRow(number, line.split(",")) for number, line in lines]

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, index: Any) -> Any:
        return self._rows[index]
