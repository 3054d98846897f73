"""The desk's track record: its calls beside what luck would have done."""

import datetime as dt
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import anyio.to_thread
from pydantic_core import from_json

from ..core.asof import stamp
from ..core.storage.database import Row
from .decisions import DecisionStore
from .records import MANAGER, agent_name
from .scorecard import Record

By = Literal["agent", "ticker", "model"]

FINAL_AGENTS = (MANAGER, agent_name(MANAGER, "rules"))

_MODEL = "coalesce(model, driver, 'unknown')"
# The fields of `Calls`. A swing trade counts from its fill, at which its benchmark has no price.
_COLUMNS = {
    "agent": "agent",
    "ticker": "ticker",
    "model": _MODEL,
    "backdated": "backdated",
    "signal": "signal",
    "problem": "problem",
    "status": """CASE
        WHEN known_at <= :instant THEN iif(first_hit = 'unfilled', 'unfilled', 'scored')
        WHEN due_at > :instant THEN 'pending' ELSE 'overdue' END""",
    "side": "(action = 'BUY') - (action = 'SELL')",
    "confidence": "confidence",
    "horizon": "horizon_days",
    "start": "coalesce(CAST(julianday(start_date) AS INTEGER), 0)",
    "end": "coalesce(CAST(julianday(end_date) AS INTEGER), 0)",
    # With all its digits: SQLite's JSON keeps 15, which could move it across a Hold's band.
    "change": "json(lower(quote(coalesce(return_from_fill, forward_return))))",
    "benchmark": "benchmark",
    "benchmark_change": "iif(return_from_fill IS NULL, benchmark_return, NULL)",
    "first_hit": "first_hit",
    "trade_return": "trade_return",
    "flag": "flag",
    "rescored": "id IN (SELECT decision_id FROM replaced_outcomes)",
}
# One row of JSON arrays is read in half the time of a row for each call.
_ARRAYS = ", ".join(f'json_group_array({sql}) AS "{name}"' for name, sql in _COLUMNS.items())
_QUERY = f"SELECT {_ARRAYS} FROM decisions WHERE as_of <= :instant AND action IS NOT NULL"
_FILTERS = {
    "agent": "agent = :agent",
    "ticker": "ticker = :ticker",
    "model": f"{_MODEL} = :model",
    "since": "decision_date >= :since",
}


@dataclass(frozen=True)
class RecordGroup:
    name: str
    at_the_time: Record | None
    backdated: Record | None


@dataclass(frozen=True, kw_only=True)
class TrackRecord:
    # The calls that users act on: the portfolio manager's, by a model and then by rules.
    final: list[RecordGroup] = field(default_factory=list)
    # From here on, every agent that matches is pooled.
    scored: int
    pending: int
    overdue: int
    at_the_time: Record | None
    backdated: Record | None
    by: By
    groups: list[RecordGroup]
    overdue_reasons: list[dict[str, str | int]]


async def track_record(
    store: DecisionStore,
    as_of: dt.datetime | None = None,
    *,
    by: By = "agent",
    agent: str | None = None,
    ticker: str | None = None,
    model: str | None = None,
    since: str | None = None,
) -> TrackRecord:
    """Reads only: `Scorer.catch_up` first scores what is due."""
    filters = {"agent": agent, "ticker": ticker, "model": model, "since": since}
    chosen = "".join(f" AND {_FILTERS[name]}" for name, value in filters.items() if value)
    instant = stamp(as_of or store.services.now())
    rows = await store.read(_QUERY + chosen, filters | {"instant": instant})
    return await anyio.to_thread.run_sync(_assemble, rows, by)


def _assemble(rows: Sequence[Row], by: By) -> TrackRecord:
    # These load NumPy, so they are imported here, in a thread.
    from .call_table import Calls
    from .judging import record_of

    def judged(name: str, own: Calls, rivals: int = 1) -> RecordGroup:
        timely, late = own.where(~own.backdated), own.where(own.backdated)
        return RecordGroup(name, record_of(timely, rivals), record_of(late, rivals))

    # A memory that does not exist yet gives no row.
    calls = Calls.of({name: from_json(rows[0][name]) if rows else [] for name in _COLUMNS})
    groups = calls.split(getattr(calls, by))
    finals = {name: calls.where(calls.agent == name) for name in FINAL_AGENTS}
    final = {name: judged(name, own) for name, own in finals.items() if own}
    names = sorted(groups, key=lambda name: (MANAGER not in name, -len(groups[name]), name))
    # The best of many rows is expected to look good, so each must clear a higher bar.
    listed = [
        final[name] if by == "agent" and name in final else judged(name, groups[name], len(names))
        for name in names
    ]
    pooled = listed[0] if len(listed) == 1 else judged("", calls)
    counts = Counter(calls.status.tolist())
    overdue = calls.where(calls.status == "overdue")
    reasons = Counter(zip(overdue.ticker, overdue.problem, strict=True))
    return TrackRecord(
        final=list(final.values()),
        scored=counts["scored"],
        pending=counts["pending"],
        overdue=counts["overdue"],
        at_the_time=pooled.at_the_time,
        backdated=pooled.backdated,
        by=by,
        groups=listed,
        overdue_reasons=[
            {"ticker": ticker, "calls": count, "reason": problem or "It is waiting to be scored."}
            for (ticker, problem), count in reasons.most_common()
        ],
    )
