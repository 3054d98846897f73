"""Storing calls, and reading them as they stood at an instant."""

import datetime as dt
from collections.abc import Iterable, Mapping, Sequence
from operator import attrgetter
from typing import Any

from ..core.asof import AsOf, stamp
from ..core.errors import BadInput, nearest
from ..core.storage.database import Row
from ..core.tickers import parse_ticker
from ..market.market import Market
from . import inputs, statistics
from .files import Store, unknown_memory
from .records import MANAGER, CallOutcome, NewCall, StoredCall, action_of, agent_name
from .statistics import Statistics
from .window import window_of

_OWN = len(StoredCall._fields) - 1
COLUMNS = ", ".join([*StoredCall._fields[:_OWN], *CallOutcome._fields]).replace(
    "drivers_json", "key_drivers"
)
# The bound on decision_date is redundant, but lets SQLite seek in the index instead of scanning.
_SCORED = "known_at <= :instant AND decision_date <= :last_date"
_MADE = "as_of <= :instant AND decision_date <= :last_date"
_NEWEST = "ORDER BY decision_date DESC, id DESC"
_CALLS_HERE = f"decisions WHERE ticker = :ticker AND {_MADE}"
_SCORED_HERE = f"decisions INDEXED BY scored_by_ticker WHERE ticker = :ticker AND {_SCORED}"
_SCORED_ALIKE = f"decisions WHERE ticker != :ticker AND situation = :situation AND {_SCORED}"
# The `twin` of a new call. Beside a first of another horizon, a final decision's is minus its own.
_TWIN = """coalesce((SELECT -? FROM decisions WHERE ? AND ticker = ? AND agent = ?
    AND decision_date = ? AND twin = 0 AND horizon_days != ?), 0)"""


def newest_first(decisions: Iterable[StoredCall]) -> list[StoredCall]:
    return sorted(decisions, key=attrgetter("decision_date", "id"), reverse=True)


def decision_from(row: Row, instant: str) -> StoredCall:
    """A row as a decision. This is the only place that hides an outcome not known at `instant`."""
    known = row[_OWN] is not None and row[_OWN] <= instant
    return StoredCall._make((*row[:_OWN], CallOutcome._make(row[_OWN:]) if known else None))


class DecisionStore(Store):
    """Reads are newest first, and an `as_of` of None is now."""

    async def add(self, calls: Sequence[NewCall]) -> list[bool]:
        """All or none. False for each call whose agent already has one for that ticker and day.

        A run's final decision is kept once for each horizon, so that every thesis is watched.
        """
        rows = [
            await self._timing(call.ticker, call.as_of, call.horizon_days) | _content(call)
            for call in calls
        ]
        if not rows:
            return []
        places = ", ".join([f"({', '.join('?' * len(rows[0]))}, {_TWIN})"] * len(rows))
        added = await (await self.database()).commit(
            f"INSERT INTO decisions ({', '.join(rows[0])}, twin) VALUES {places} "
            "ON CONFLICT DO NOTHING RETURNING agent, ticker, decision_date",
            [value for row in rows for value in (*row.values(), *_twin_values(row))],
        )
        unclaimed = dict.fromkeys(map(tuple, added), True)
        keys = ((row["agent"], row["ticker"], row["decision_date"]) for row in rows)
        return [unclaimed.pop(key, False) for key in keys]

    async def history(
        self, ticker: str, as_of: dt.datetime | None, limits: Mapping[str, int]
    ) -> list[StoredCall]:
        """The latest calls on `ticker`, pending ones too. `limits` is the count for each agent."""
        return await self._latest({_CALLS_HERE: limits}, as_of, ticker=ticker)

    async def precedents(
        self,
        ticker: str,
        as_of: dt.datetime | None,
        limits: Mapping[str, int],
        situation: str | None,
        alike: Mapping[str, int],
    ) -> list[StoredCall]:
        """Scored calls: `limits` of them on `ticker`, and `alike` on others in this situation."""
        sources = {_SCORED_HERE: limits, _SCORED_ALIKE: alike}
        return await self._latest(sources, as_of, ticker=ticker, situation=situation)

    async def find(
        self,
        as_of: dt.datetime | None = None,
        *,
        agent: str | None = None,
        ticker: str | None = None,
        other_than: str | None = None,
        date: str | None = None,
        pending_too: bool = False,
        misses_only: bool = False,
        limit: int = 10,
    ) -> list[StoredCall]:
        """`misses_only` goes by the statistics' rule, and applies before the limit."""
        conditions = {
            "agent = :agent": agent is not None,
            "ticker = :ticker": ticker is not None,
            "ticker != :other_than": other_than is not None,
            "decision_date = :date": date is not None,
            f"NOT ({statistics.CORRECT})": misses_only,
            _MADE if pending_too and not misses_only else _SCORED: True,
        }
        where = " AND ".join(condition for condition, applies in conditions.items() if applies)
        return await self._select(
            f"SELECT {COLUMNS} FROM decisions WHERE {where} {_NEWEST} LIMIT :limit",
            as_of,
            {"agent": agent, "ticker": ticker, "other_than": other_than, "date": date}
            | {"limit": limit},
        )

    async def page(self, after_id: int, size: int) -> list[StoredCall]:
        """In the order stored, for reading all of a large memory."""
        sql = f"SELECT {COLUMNS} FROM decisions WHERE id > :after ORDER BY id LIMIT :size"
        return await self._select(sql, None, {"after": after_id, "size": size})

    async def statistics(
        self,
        as_of: dt.datetime | None = None,
        agent: str | None = None,
        ticker: str | None = None,
        since: str | None = None,
    ) -> Statistics:
        filters = {"agent": agent, "ticker": ticker, "since": since}
        sql = statistics.query(filters, up_to_now=as_of is None)
        rows = await self.read(sql, filters | self._clock(as_of))
        return statistics.summarise(filters, rows)

    async def known_ticker(self, text: str | None) -> str | None:
        """The canonical spelling or, for an imported ticker that has none, its own."""
        try:
            return None if text is None else inputs.parse_symbol(text)
        except BadInput:
            if await self.read("SELECT 1 FROM decisions WHERE ticker = ? LIMIT 1", (text,)):
                return text
            raise

    async def unknown_name(self, agent: str | None) -> str | None:
        """For a query that found nothing: a message if the memory id or the agent is unknown."""
        notice = unknown_memory(self.services.settings, self.memory_id)
        return notice or await self.unknown_agent(agent)

    async def unknown_agent(self, agent: str | None) -> str | None:
        # Look in the small tallies table first, to avoid scanning all decisions.
        if agent is None or await self.read("SELECT 1 FROM tallies WHERE agent = ?", (agent,)):
            return None
        known = [name for (name,) in await self.read("SELECT DISTINCT agent FROM decisions")]
        if agent in known or not known:
            return None
        by_rule = agent_name(agent, "rules")
        hint = f" Answers by rules are under {by_rule}." if by_rule in known else None
        return f"No call is stored under {agent!r}.{hint or nearest(agent, known)}"

    async def _latest(
        self, sources: Mapping[str, Mapping[str, int]], as_of: dt.datetime | None, **values: Any
    ) -> list[StoredCall]:
        """For each SQL source, each agent's newest calls, up to that agent's limit.

        In one statement: in a backtest, the trips to the database are most of the cost.
        """
        selects = []
        for source, limits in sources.items():
            for agent, limit in limits.items():
                name = f"agent{len(selects)}"
                values[name] = agent
                selects.append(
                    f"SELECT * FROM (SELECT {COLUMNS} FROM {source} AND agent = :{name} "
                    f"ORDER BY decision_date DESC LIMIT {limit:d})"
                )
        found = await self._select(" UNION ALL ".join(selects), as_of, values) if selects else []
        return newest_first(found)

    async def _select(
        self, sql: str, as_of: dt.datetime | None, values: dict[str, Any]
    ) -> list[StoredCall]:
        clock = self._clock(as_of)
        instant = clock["instant"]
        calls = [decision_from(row, instant) for row in await self.read(sql, values | clock)]
        if as_of is None:
            return calls
        # Text is known from when it was written, whatever date it is about.
        return [call.without_prose() if str(call.created_at) > instant else call for call in calls]

    def _clock(self, as_of: dt.datetime | None) -> dict[str, str]:
        if as_of is None:
            # The highest character, which sorts after any date: an imported one may be any text.
            return {"instant": stamp(self.services.now()), "last_date": chr(0x10FFFF)}
        return {"instant": stamp(as_of), "last_date": str(as_of.date() + dt.timedelta(days=1))}

    async def _timing(self, ticker: str, as_of: AsOf, horizon_days: int) -> dict[str, Any]:
        ticker, now = parse_ticker(ticker), self.services.now()
        if not 1 <= horizon_days <= inputs.MAX_HORIZON:
            raise BadInput(f"horizon_days must be from 1 to {inputs.MAX_HORIZON} sessions.")
        calendar = await self.services.get(Market).calendar(ticker)
        # A live run may end long after it began, and its call earns no move from in between.
        window = window_of(
            calendar, max(now, as_of.instant) if as_of.live else as_of.instant, horizon_days
        )
        return {
            "ticker": ticker,
            "decision_date": str(as_of.date),
            "horizon_days": horizon_days,
            "as_of": stamp(as_of.instant),
            "created_at": stamp(now),
            "backdated": not as_of.live,
            "start_date": str(window.start),
            "end_date": str(window.end),
            "due_at": stamp(window.due_at),
            "retry_at": stamp(window.due_at),
        }


def _twin_values(row: Mapping[str, Any]) -> tuple[Any, ...]:
    is_final = row["driver"] is not None and row["agent"] == agent_name(MANAGER, row["driver"])
    horizon = row["horizon_days"]
    return horizon, is_final, row["ticker"], row["agent"], row["decision_date"], horizon


def _content(call: NewCall) -> dict[str, Any]:
    confidence = inputs.parse_confidence(call.confidence)
    return {
        "agent": inputs.parse_agent(call.agent),
        "signal": inputs.parse_signal(call.signal),
        "action": action_of(call.signal),
        "confidence": confidence,
        "bucket": statistics.bucket_of(confidence),
        "thesis": call.thesis and inputs.bounded_text("thesis", call.thesis, inputs.MAX_THESIS),
        "key_drivers": inputs.encode_drivers(call.key_drivers),
        "run_id": call.run_id,
        "driver": call.driver,
        "model": call.model,
        "situation": call.situation,
    }
