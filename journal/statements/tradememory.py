"""TradeMemory's database, or its trades as CSV. It checked little, so odd values are kept."""

import ast
import datetime as dt
import json
import sqlite3
from collections.abc import Mapping
from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from ...core.errors import BadInput, clip
from ...core.formats.tables import TableRow, Upload, fold, read_table
from ...core.settings.files import FileSettings
from ...core.storage.foreign import kind_of_database, tables_of, untouched
from ..fields import YEARS, Count, Fraction, Number, Session, check_json
from ..records import Grade
from ..states import AgentState
from .broker_time import BrokerClock
from .cells import SIDES, place
from .positions import BrokerPosition, TradeStatement

_TEXTS = ("strategy", "reasoning", "exit_reasoning", "lessons")
_NUMBERS = {
    "lot_size": Number, "exit_price": Number, "pnl": Number, "pnl_r": Number, "slippage": Number,
    "confidence": Fraction, "execution_quality": Fraction, "hold_duration": Count,
}  # fmt: skip
_TYPES: dict[str, Any] = _NUMBERS | {
    "grade": Grade, "tags": list[str], "references": list[str], "market_context": dict[str, Any],
}  # fmt: skip
_TIMES = ("timestamp", "exit_timestamp")
_REQUIRED = ("id", "timestamp", "symbol", "direction")
_COLUMNS = dict.fromkeys((*_REQUIRED, *_TIMES, *_TEXTS, *_TYPES), ()) | {
    "id": ("trade id",),
    "references": ("trade references",),
}


def is_its_table(rows: list[TableRow]) -> bool:
    """It keeps the entry price inside the market context, where our own export has a column."""
    headers = (set(map(fold, row.cells)) for row in rows[:10])
    return any({"marketcontext", "lotsize"} <= h and "entryprice" not in h for h in headers)


def read_its_table(upload: Upload, clock: BrokerClock, settings: FileSettings) -> TradeStatement:
    table = read_table(upload, _COLUMNS, required=_REQUIRED, settings=settings)
    table = table.where(map(any, zip(table.texts("symbol"), table.texts("direction"), strict=True)))
    columns: dict[str, list[Any]] = {name: table.texts(name) for name in _COLUMNS}
    columns |= {name: table.numbers(name) for name in _NUMBERS}
    columns |= {name: table.datetimes(name) for name in _TIMES}
    rows = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    return _Reader(clock).statement([(place(table, n), row) for n, row in enumerate(rows)])


def read_database(path: Path, clock: BrokerClock) -> TradeStatement:
    with untouched(path) as db:
        tables = tables_of(db)
        if "trade_records" not in tables:
            raise BadInput(f"{path.name} is {kind_of_database(tables)}, not TradeMemory's trades.")
        rows = [dict(row) for row in db.execute("SELECT * FROM trade_records")]
        if rows and not rows[0].keys() >= {*_REQUIRED, "market_context"}:
            raise BadInput(f"{path.name} has another program's trades. Export them as CSV.")
        for row in rows:
            row["references"] = row.get("trade_references")
        places = (f"{path.name}, trade {clip(str(row['id']))}" for row in rows)
        statement = _Reader(clock).statement(list(zip(places, rows, strict=True)))
        if "session_state" in tables:
            _add_states(statement, db)
        others = [name for name in tables if name not in ("trade_records", "session_state")]
        if left := [name for name in others if name.isidentifier() and _has_rows(db, name)]:
            statement.warnings.append(
                f"The journal has no place for {clip(', '.join(left), 300)}. Keep the file."
            )
    return statement


def _has_rows(db: sqlite3.Connection, table: str) -> bool:
    return bool(db.execute(f'SELECT 1 FROM "{table}" LIMIT 1').fetchone())


def _add_states(statement: TradeStatement, db: sqlite3.Connection) -> None:
    for row in map(dict, db.execute("SELECT * FROM session_state")):
        names = ("warm_memory", "active_positions", "risk_constraints")
        try:
            parts = {name: _decoded(row[name]) for name in names if row.get(name)}
            statement.states.append(AgentState(agent_id=row.get("agent_id") or "", **parts))
        except ValueError:
            name = clip(str(row.get("agent_id")))
            statement.warnings.append(f"The state of agent {name!r} is unreadable, and left out.")


class _Reader:
    def __init__(self, clock: BrokerClock) -> None:
        self._clock = clock
        self._types = {name: TypeAdapter(kind) for name, kind in _TYPES.items()}
        self._session: TypeAdapter[Session] = TypeAdapter(Session)
        self._remarks: dict[str, int] = {}

    def statement(self, rows: list[tuple[str, dict[str, Any]]]) -> TradeStatement:
        positions = [self._position(where, row) for where, row in rows]
        warnings = [f"{count:,} trade(s) {remark}." for remark, count in self._remarks.items()]
        return TradeStatement(positions, "agent", warnings=warnings)

    def _position(self, where: str, row: Mapping[str, Any]) -> BrokerPosition:
        side, opened = SIDES.get(fold(str(row["direction"]))), self._time(where, row["timestamp"])
        if not (row["id"] and row["symbol"] and side and opened):
            raise BadInput(f"{where}: it needs an id, a time, a symbol, and long or short.")
        details = self._details(row)
        context, closed = details["market_context"], None
        if (price := self._typed("pnl", context.get("price", context.get("entry_price")))) is None:
            self._remark("have no entry price, which is given as 0")
        context["price"] = price or 0
        with suppress(ValueError):
            details["session"] = self._session.validate_python(context.get("session"))
        if not details.get("lot_size"):
            self._remark("have no size, which is given as 0")
        if "pnl" in details and not (closed := self._time(where, row.get("exit_timestamp"))):
            self._remark("have a result and no exit time, and are dated by their entry")
        elif closed is None and row.get("exit_timestamp"):
            self._remark("have an exit time and no result, and stay open")
        return BrokerPosition(
            id=str(row["id"]),
            place=where,
            symbol=str(row["symbol"]),
            side=side,
            opened=opened,
            volume=Decimal(str(details.get("lot_size", 0))),
            price=Decimal(str(price or 0)),
            closed=(closed or opened) if "pnl" in details else None,
            pnl=Decimal(str(details.get("pnl", 0))),
            details={"hold_duration": None, "exit_reasoning": None} | details,
        )

    def _details(self, row: Mapping[str, Any]) -> dict[str, Any]:
        given = {name: value for name, value in row.items() if value not in (None, "")}
        details: dict[str, Any] = {name: str(given[name]) for name in _TEXTS if name in given}
        details["id"], odd = str(row["id"]), {}
        # A trade that was copied from MetaTrader has no confidence of its own.
        if details["id"].startswith("MT5-"):
            details["source"] = "mt5"
        for name in filter(given.__contains__, _TYPES):
            if (value := self._typed(name, given[name])) is not None:
                details[name] = value
            elif given[name] != "null":
                odd[name] = str(given[name])
                self._remark(f"have a {name} that does not fit, kept in market_context.imported")
        context = details.get("market_context", {}) | ({"imported": odd} if odd else {})
        return details | {"market_context": context}

    def _typed(self, name: str, value: Any) -> Any:
        try:
            if name in ("tags", "references", "market_context"):
                value = _decoded(value)
            return self._types[name].validate_python(value)
        except ValueError:
            return None

    def _time(self, where: str, value: Any) -> dt.datetime | None:
        if not value:
            return None
        with suppress(ValueError):
            if (time := dt.datetime.fromisoformat(str(value))).year in YEARS:
                return self._clock.utc(time)
        raise BadInput(f"{where}: {clip(str(value))!r} is not a time. Correct it.")

    def _remark(self, remark: str) -> None:
        self._remarks[remark] = self._remarks.get(remark, 0) + 1


def _decoded(text: Any) -> Any:
    """JSON or, as pandas writes it into CSV, Python's own notation. Raises ValueError."""
    try:
        try:
            value = json.loads(text, parse_constant=lambda _: None)
        except ValueError:
            value = ast.literal_eval(text)
        json.dumps(value, ensure_ascii=False).encode()
        return check_json(value, 1_000_000)
    except (SyntaxError, TypeError, RecursionError, MemoryError) as error:
        raise ValueError(str(error)) from None
