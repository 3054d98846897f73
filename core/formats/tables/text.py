"""Delimited text: the readings and separators that it may have, and its rows."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from ...errors import BadInput
from ..decoding import Decoding, decodings
from .cells import TableRow, filled_rows

SEPARATORS = (",", ";", "\t", "|", " ")
_SAMPLE = 65_536


def texts_of(name: str, data: bytes, file_encoding: str | None) -> list[Decoding]:
    found = decodings(data, file_encoding)
    if not found:
        raise BadInput(
            f"{name} is not a table in a known encoding. Save it as UTF-8 CSV, or name its "
            "encoding in the setting file_encoding."
        )
    return found


def first_rows(text: str, separator: str, count: int) -> list[TableRow]:
    """Up to `count` rows, stopping at a parse error. The wrong separator may give none."""
    rows: list[TableRow] = []
    with suppress(BadInput):
        rows.extend(islice(split_rows("", text[:_SAMPLE], separator), count))
    return rows


def split_rows(name: str, text: str, separator: str) -> Iterator[TableRow]:
    return filled_rows(_records(name, text, separator))


def _records(name: str, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    ended = False

    def lines() -> Iterator[str]:
        nonlocal ended
        yield from io.StringIO(text, newline=None)
        ended = True

    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            # The reader runs off the end within a record only when a quote is still open.
            if ended:
                raise BadInput(f"{name}, line {line}: a quotation mark is never closed. Close it.")
            if not (line == 1 and cells and re.fullmatch(r"(?i)sep=.?", cells[0])):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise BadInput(
            f"{name}, line {line}: {error}. Look for a quotation mark that is never closed."
        ) from error
