"""What a batch leaves beside its runs' folders: the summary file and the index page."""

import datetime as dt
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...core.formats.documents import write_json
from ...core.llm.usage import Usage
from ...core.pages import render
from ...core.storage.files import write_text
from .. import reports
from ..engine.decision import StructuredSummary, recommendation_of
from ..reports.folder import PAGE
from ..reports.markdown import decided_by
from .rebalance import Rebalanced
from .runner import StockResult

_BRIEF_KEYS = ("rating", "action", "entry_price", "stop_loss")


@dataclass(frozen=True)
class _Row:
    ticker: str
    date: str
    # These two are None for a stock that failed.
    data: StructuredSummary | None
    decided_by: str | None
    run_id: str | None
    page: str | None
    warnings: int
    error: str | None

    def only(self, *keys: str) -> dict[str, object]:
        return {key: getattr(self, key) for key in ("ticker", "date", *keys)}


def usage_of(results: list[StockResult]) -> Usage:
    return sum((result.run.total_usage for result in results if result.run), Usage())


def write_summary(
    results: list[StockResult], traded: Rebalanced | None, report_dir: Path, now: dt.datetime
) -> dict[str, Any]:
    """`traded` is given in portfolio mode."""
    rows = [_row(result, now) for result in results]
    done = [row for row in rows if not row.error]
    generated_at, usage = now.astimezone(), usage_of(results)
    summary = {
        "generated_at": generated_at.isoformat(timespec="seconds"),
        "stocks": [row.only("data", "decided_by", "run_id", "page") for row in done],
        "summary": {
            "total_stocks_analyzed": len(done),
            "stocks": [
                row.only() | {key: row.data[key] for key in _BRIEF_KEYS} for row in rows if row.data
            ],
        },
        "failures": [row.only("error") for row in rows if row.error],
        "usage": vars(usage),
    }
    if traded is not None:
        summary |= {"portfolio": traded.report, "portfolio_errors": traded.errors}
    write_json(report_dir / "trading_summary.json", summary)
    index = render(
        reports.__name__,
        "index.html",
        rows=rows,
        traded=traded,
        generated_at=generated_at,
        usage=usage,
    )
    write_text(report_dir / "index.html", index)
    return summary


def _row(result: StockResult, now: dt.datetime) -> _Row:
    run = result.run
    return _Row(
        ticker=result.stock.ticker,
        date=str(run.date if run else result.stock.date or now.astimezone().date()),
        data=recommendation_of(run) if run and not result.error else None,
        decided_by=decided_by(run) if run and not result.error else None,
        run_id=run.run_id if run else None,
        page=f"{result.folder.name}/{PAGE}" if result.folder else None,
        warnings=len(run.warnings) if run else 0,
        error=result.error,
    )
