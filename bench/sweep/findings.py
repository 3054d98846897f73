"""A sweep's findings as data, as text and as files."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ...core.formats.documents import write_json
from ...core.storage.files import write_text
from ..backtest.files import write_csv
from ..backtest.results import PeriodMetrics, StrategyResult
from ..backtest.summary import SummaryTable, figure, listed_under
from .comparison import Agreement, Finished, Paired, agreements, paired_differences
from .manifest import Cell, Manifest

_FIGURES = (
    "strategy", "return_pct", "max_drawdown_pct", "sharpe", "sortino", "volatility_pct", "turnover",
    "exposure_pct", "tokens", "cost_usd", "possibly_contaminated",
)  # fmt: skip
_WARNINGS = 30


@dataclass(frozen=True)
class SweepFindings:
    manifest: Manifest
    cells: list[Cell]
    finished: list[Finished]
    # Why, by the cell's name.
    failed: dict[str, str]
    asked: int
    replayed: int

    @cached_property
    def paired(self) -> list[Paired]:
        return paired_differences(self.cells, self.finished)

    @cached_property
    def agreement(self) -> list[Agreement]:
        return agreements(self.finished)

    @property
    def caveats(self) -> list[str]:
        """The backtests' caveats, with command-line flags reworded as manifest keys."""
        texts = dict.fromkeys(text for one in self.finished for text in one.report.caveats)
        return [re.sub(r"--(\w+)-(\w+)", r"\1_\2", text) for text in texts]

    @property
    def data(self) -> dict[str, Any]:
        """The same wherever the cells ran, and whether or not their answers were replayed."""
        return {
            "name": self.manifest.name,
            "cells": [
                {"name": one.cell.name, "labels": one.cell.labels} | one.report.data
                for one in self.finished
            ],
            "paired_differences": [asdict(pair) for pair in self.paired],
            "repeat_agreement": [asdict(group) for group in self.agreement],
            "failed": self.failed,
            "caveats": self.caveats,
        }

    def __str__(self) -> str:
        tables = (
            self._cell_table("Cells", lambda result: result),
            self._cell_table("Cells, after the model's cutoff", lambda result: result.after_cutoff),
            self._pair_table(),
            self._repeat_table(),
        )
        parts = [
            f"## Sweep {self.manifest.name}: {len(self.finished)} of {len(self.cells)} cells done",
            self.manifest.description,
            *(str(table) for table in tables if table.rows),
            listed_under("What this cannot show", self.caveats),
            listed_under("Warnings", self._warnings()),
            listed_under("Failed", [f"{name}: {why}" for name, why in self.failed.items()]),
        ]
        return "\n\n".join(filter(None, parts))

    def save(self, folder: Path) -> None:
        write_json(folder / "sweep.json", self.data)
        write_text(folder / "sweep.md", f"{self}\n")
        rows = (
            [one.cell.name, *one.cell.labels.values(), *(getattr(result, f) for f in _FIGURES)]
            for one in self.finished
            for result in one.report.results
        )
        write_csv(folder / "cells.csv", ["cell", *self.cells[0].labels, *_FIGURES], rows)

    def _warnings(self) -> list[str]:
        """The most frequent warnings. They may show that an axis had no effect for lack of data."""
        counts = Counter(text for one in self.finished for text in one.report.warnings)
        lines = [f"In {count} cell(s): {text}" for text, count in counts.most_common(_WARNINGS)]
        if len(counts) > _WARNINGS:
            lines.append(f"{len(counts) - _WARNINGS} more are in sweep.json.")
        return lines

    def _cell_table(
        self, title: str, part: Callable[[StrategyResult], PeriodMetrics | None]
    ) -> SummaryTable:
        """The strategy that is compared, then the return of each other one."""
        header, rows = [], []
        for one in self.finished:
            if (own := part(one.result)) is None:
                continue
            others = {r.strategy: part(r) for r in one.report.results if r is not one.result}
            header = [*one.cell.labels, "Strategy", "Return", "Drawdown", *others]
            row = [
                *one.cell.labels.values(),
                one.result.label,
                figure(own.return_pct, "+z.2f", "%"),
                figure(own.max_drawdown_pct, unit="%"),
                *(figure(other and other.return_pct, "+z.2f", "%") for other in others.values()),
            ]
            # Tokens are counted for the whole window only.
            if own is one.result:
                header.append("Tokens")
                row.append(f"{one.result.tokens:,}")
            rows.append(row)
        return SummaryTable(title, header, rows)

    def _pair_table(self) -> SummaryTable:
        header = ["Axis", "Value", "Against", "Won, tied, lost", "Return [95%]", "Drawdown"]
        rows = [
            [
                pair.axis,
                pair.value,
                pair.reference,
                f"{pair.wins}, {pair.pairs - pair.wins - pair.losses}, {pair.losses}",
                str(pair.return_difference),
                figure(pair.drawdown_points, "+z.2f"),
            ]
            for pair in self.paired
        ]
        return SummaryTable("Paired differences, in points", header, rows)

    def _repeat_table(self) -> SummaryTable:
        axes = [axis for axis in self.cells[0].labels if axis != "repeat"]
        header = [*axes, "Repeats", "Decisions", "Two agree", "All agree", "Spread of returns"]
        rows = [
            [
                *group.labels.values(),
                str(group.repeats),
                f"{group.decisions:,}",
                f"{group.pairwise_pct:.0f}%",
                f"{group.unanimous_pct:.0f}%",
                f"{group.return_spread_points:.2f} points",
            ]
            for group in self.agreement
        ]
        return SummaryTable("How often repeats take the same action", header, rows)
