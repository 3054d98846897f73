"""The rows of a MetaTrader report: its labelled values, and its tables by their titles."""

import re
from dataclasses import dataclass
from decimal import Decimal

from ...core.errors import BadInput
from ...core.formats.tables import Columns, Table, TableRow
from ...core.formats.tables.header import HeaderFinder
from ...core.settings.files import FileSettings


@dataclass
class Report:
    name: str
    rows: list[TableRow]
    settings: FileSettings

    def value(self, label: str, bare: bool = False) -> TableRow | None:
        """What follows the label, in its own cell or the next, as a row of one cell.

        A `bare` label needs no colon.
        """
        pattern = re.compile(rf"{re.escape(label)}(?: ?: ?(.*))?")
        for row in self.rows:
            for at, cell in enumerate(row.cells):
                match = cell.startswith(label) and pattern.fullmatch(cell)
                if match and (cell != label or bare):
                    after = (match[1], *row.cells[at + 1 :])
                    return TableRow(row.line, [next(filter(None, after), "")])
        return None

    def text(self, label: str, bare: bool = False) -> str:
        row = self.value(label, bare)
        return row.cells[0] if row else ""

    def number(self, label: str, bare: bool = False) -> Decimal | None:
        row = self.value(label, bare)
        return row and self.table([label], {"value": 0}, [row]).decimals("value")[0]

    def section(self, title: str, columns: Columns, required: tuple[str, ...]) -> Table | None:
        titles = ("".join(row.cells).lower().removesuffix(":") for row in self.rows[:-1])
        if (start := next((n for n, text in enumerate(titles) if text == title), None)) is None:
            return None
        header = HeaderFinder(columns, required).match(self.rows[start + 1])
        if header.missing:
            raise BadInput(
                f"{self.name}, line {header.row.line}: the {title} have no column for "
                f"{', '.join(header.missing)}. Export the report again, in English."
            )
        body = []
        for row in self.rows[start + 2 :]:
            filled = [cell for cell in row.cells if cell]
            is_title = len(filled) == 1 and not filled[0][0].isdigit()
            # MetaTrader 4 puts an order's comment in a row of its own, far to the right.
            if filled[0].endswith(":") or (is_title and row.cells[0]):
                break
            # Skip the totals row: its first cell is empty, and it has at most five values.
            if row.cells[0] or len(filled) > 5:
                body.append(row)
        return self.table(header.row.cells, header.positions, body)

    def table(self, header: list[str], positions: dict[str, int], rows: list[TableRow]) -> Table:
        # MetaTrader writes decimal points in every language.
        settings = self.settings.model_copy(update={"decimal_mark": "point"})
        return Table(self.name, "", [], header, positions, rows, None, None, [], settings)
