"""Putting a statement's positions into the journal: all of them or none, and each only once."""

import datetime as dt
import math
import re
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Any

import anyio.to_thread

from ...core.asof import stamp
from ...core.errors import BadInput, clip
from ...core.services import Services
from ...core.storage.database import Connection, Row
from ..fields import session_at, shown
from ..performance import money
from ..records import JSON_COLUMNS
from ..states import States
from ..store import JournalStore, correct_trade, encode, insertion, update_trade
from ..summary import summarize
from .broker_time import BrokerClock
from .positions import BrokerPosition, TradeStatement
from .reading import read_statement

# Imported trades state no confidence, so reflections on confidence leave them out.
UNSTATED_CONFIDENCE = 0.5
# No broker's clock is further than this from UTC.
LEEWAY = dt.timedelta(days=1)
# Prices are not compared: a report rounds an average price, and the terminal does not.
_COMPARED = ("lot_size", "timestamp", "exit_timestamp", "pnl")
_FROM_BROKER = (*_COMPARED, "exit_price", "session", "market_context", "hold_duration", "costs")
_OWNER = ("account", "currency")
_BLANK = dict.fromkeys((
    "exit_timestamp", "exit_price", "pnl", "costs", "pnl_r", "hold_duration", "exit_reasoning",
    "slippage", "execution_quality", "lessons", "grade", "run_id", "desk",
))  # fmt: skip


@dataclass
class Imported:
    # Closed trades that are new, newly closed or corrected, and their net profit.
    imported: int = 0
    net_pnl: float = 0
    # Closed trades that the journal already had.
    skipped: int = 0
    still_open: int = 0
    account: str | None = None
    warnings: list[str] = field(default_factory=list)

    @property
    def counts(self) -> dict[str, float]:
        return {"imported": self.imported, "skipped": self.skipped, "net_pnl": self.net_pnl}

    def __str__(self) -> str:
        return (
            f"Imported {self.imported:,} closed trades, net {money(self.net_pnl)}; skipped "
            f"{self.skipped:,} already known."
            + (f" Recorded as open: {self.still_open:,}." if self.still_open else "")
            + (f" Account: {self.account}." if self.account else "")
        )


async def import_job(services: Services, path: str, **options: Any) -> dict[str, Any]:
    """`import_file` as a background job, whose arguments and result are JSON."""
    result = await import_file(services, Path(path), **options)
    text = "\n".join([str(result), *(f"Warning: {warning}" for warning in result.warnings)])
    return result.counts | {"account": result.account, "warnings": result.warnings, "text": text}


async def import_file(
    services: Services,
    path: Path,
    *,
    broker_zone: str | None = None,
    strategy: str | None = None,
    correct: bool = False,
) -> Imported:
    clock = BrokerClock.parse(broker_zone or services.settings.broker_zone)
    statement = await anyio.to_thread.run_sync(read_statement, path, clock, services.settings)
    if not statement.positions and not statement.states:
        raise BadInput(f"{path.name} holds no trades. Export a period that has some.")
    return await store_statement(services, statement, strategy=strategy, correct=correct)


async def store_statement(
    services: Services,
    statement: TradeStatement,
    *,
    strategy: str | None = None,
    correct: bool = False,
) -> Imported:
    """A known trade that now has other figures is refused or, with `correct`, corrected."""
    now = services.now()
    result = Imported(account=statement.account, warnings=list(statement.warnings))
    trades = await anyio.to_thread.run_sync(_trades, statement, strategy, now)
    fresh, net, booked = [], Decimal(0), Decimal(0)
    async with services.get(JournalStore).db.write() as tx:
        known = await _known(tx, [id for _, trade in trades for id in _ids(trade)])
        for position, trade in trades:
            plain, qualified = _ids(trade)
            if qualified in known or _is_another_accounts(known.get(plain), trade):
                trade["id"] = qualified
            if (row := known.get(trade["id"])) is None:
                fresh.append(trade)
            changed = row is None or await _merge(tx, row, trade, position, correct, stamp(now))
            if position.closed is None:
                if row is None or row["pnl"] is None:
                    result.still_open, booked = result.still_open + 1, booked + position.pnl
            elif changed:
                result.imported, net = result.imported + 1, net + position.pnl
            else:
                result.skipped += 1
        if fresh:
            await tx.executemany(insertion(fresh[0]), fresh)
    states = services.get(States)
    for state in statement.states:
        if await states.find(state.agent_id) is None:
            await states.save(state)
    result.net_pnl = float(net)
    if booked:
        result.warnings.append(
            f"Open positions have booked {money(float(booked))} in partial closes and costs. That "
            "counts in results and risk limits only once they have closed."
        )
    result.skipped += len(statement.positions) - len(trades)
    # Brings the checkpoint up to date, so that the next question is answered at once.
    await summarize(services)
    return result


def _trades(
    statement: TradeStatement, strategy: str | None, now: dt.datetime
) -> list[tuple[BrokerPosition, dict[str, Any]]]:
    """Without rows that are repeated exactly."""
    trades: dict[str, tuple[BrokerPosition, dict[str, Any]]] = {}
    for position in statement.positions:
        if (position.closed or position.opened) > now + LEEWAY:
            raise BadInput(f"{position.place}: this trade is in the future. Correct its dates.")
        trade = _trade(statement, position, strategy)
        first, same = trades.setdefault(trade["id"], (position, trade))
        if same != trade:
            raise BadInput(
                f"{position.place}: trade {trade['id']} is also at {first.place}, with other "
                "figures. Give each trade its own id."
            )
    return list(trades.values())


def _trade(
    statement: TradeStatement, position: BrokerPosition, strategy: str | None
) -> dict[str, Any]:
    details = dict(position.details)
    prefix = statement.account if statement.source == "tester" else "MT5"
    session = details.get("session") or session_at(position.opened)
    trade = _BLANK | {
        "timestamp": stamp(position.opened),
        "symbol": _label(position.symbol),
        "direction": "long" if position.side > 0 else "short",
        "lot_size": float(position.volume),
        "confidence": UNSTATED_CONFIDENCE,
        "reasoning": clip(position.comment, 10_000),
        "market_context": {"price": float(position.price), "session": session},
        "session": session,
        "source": statement.source,
        "account": statement.account and _label(statement.account),
        "currency": statement.currency and _label(statement.currency),
    }
    if position.closed:
        trade |= {
            "exit_timestamp": stamp(position.closed),
            "exit_price": None if position.exit_price is None else float(position.exit_price),
            "pnl": float(position.pnl),
            "costs": None if position.costs is None else float(position.costs),
            "hold_duration": (position.closed - position.opened) // dt.timedelta(minutes=1),
            "exit_reasoning": clip(position.exit_comment, 10_000),
        }
    named = strategy or details.get("strategy") or statement.strategy
    trade |= details
    trade["id"] = _label(details.get("id") or f"{prefix}-{position.id}")
    trade["strategy"] = _label(named or "") or "untagged"
    return trade | {name: encode(trade.get(name, [])) for name in JSON_COLUMNS}


def _label(text: str) -> str:
    return clip(re.sub(r"[\s\x00-\x1f\x7f]+", " ", text).strip(), 128)


def _ids(trade: dict[str, Any]) -> tuple[str, str]:
    """Two brokers may use one position number: the later import adds its account to the id."""
    return trade["id"], f"{trade['id']}@{trade['account']}"


def _is_another_accounts(row: Row | None, trade: dict[str, Any]) -> bool:
    return bool(row and row["account"] and trade["account"] and row["account"] != trade["account"])


async def _known(tx: Connection, ids: list[str]) -> dict[str, Row]:
    rows = await tx.execute_fetchall(
        "SELECT * FROM trades WHERE id IN (SELECT value FROM json_each(?))", (encode(ids),)
    )
    return {row["id"]: row for row in rows}


async def _merge(
    tx: Connection,
    row: Row,
    trade: dict[str, Any],
    position: BrokerPosition,
    correct: bool,
    now: str,
) -> bool:
    """Whether the known trade changed. What a person wrote on it is kept."""
    if row["symbol"].upper() != trade["symbol"].upper() or row["direction"] != trade["direction"]:
        raise BadInput(
            f"{position.place}: the id {row['id']} belongs to a {row['direction']} {row['symbol']} "
            "trade in the journal. Nothing was imported. Give this one another id."
        )
    # A trade that was recorded by hand has no account yet: take the statement's.
    if owner := {name: trade[name] for name in _OWNER if trade[name] and not row[name]}:
        await update_trade(tx, row["id"], owner)
    if row["pnl"] is not None and trade["pnl"] is None:
        return False
    different = [name for name in _COMPARED if not _equal(row[name], trade[name])]
    if not different:
        return False
    changes = {name: trade[name] for name in _FROM_BROKER}
    if row["source"] == "agent":
        del changes["market_context"]
    if row["pnl"] is None:
        blanks = {name: trade[name] for name in _BLANK if row[name] is None}
        await update_trade(tx, row["id"], blanks | changes)
    elif correct:
        if "pnl" in different:
            # The stored R-multiple came from the old profit, so it is replaced too.
            changes["pnl_r"] = trade["pnl_r"]
        await correct_trade(tx, row, changes, now)
    else:
        name = different[0]
        ours, theirs = (shown(v) if isinstance(v, str) else v for v in (row[name], trade[name]))
        raise BadInput(
            f"{position.place}: the journal has {row['id']} with {name} {ours}, and this file says "
            f"{theirs}. Nothing was imported. Check the broker zone, or import with --correct "
            "(correct=true) to replace the old figures; they are kept."
        )
    return True


def _equal(ours: Any, theirs: Any) -> bool:
    """Times are compared to the second, since files hold no finer ones."""
    if isinstance(ours, str) and isinstance(theirs, str):
        return ours[:19] == theirs[:19]
    if isinstance(ours, float) and isinstance(theirs, float):
        return math.isclose(ours, theirs, rel_tol=1e-12)
    return ours == theirs
