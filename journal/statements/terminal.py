"""A running MetaTrader 5 terminal. It is only ever read."""

import datetime as dt
import importlib
from collections import defaultdict
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any

import anyio
import anyio.to_thread
from pydantic import Field, SecretStr

from ...core.errors import BadInput, DeskError
from ...core.services import Service, Services
from ..fields import Label, Shape
from ..states import States
from .broker_time import BrokerClock
from .importing import Imported, store_statement
from .positions import (
    ZERO,
    BrokerPosition,
    Deal,
    TradeStatement,
    Unbalanced,
    by_position,
    positions_of,
)

CONNECT_MILLISECONDS = 30_000
OFFLINE = "The terminal has lost its broker, so recent deals may be missing. Sync again later."
# The package's DEAL_TYPE_* and DEAL_ENTRY_* constants. Other types are not trades.
_SIDES = {0: 1, 1: -1}
_ENTRIES = ("in", "out", "inout", "outby")
# Balance, credit, correction, bonus, and cancelled buys and sells.
_TRANSFERS = (2, 3, 5, 6, 13, 14)
# DEAL_REASON_ROLLOVER and DEAL_REASON_VMARGIN.
_ROLLS = (7, 8)
_EPOCH = dt.datetime(1970, 1, 1)  # noqa: DTZ001


class Login(Shape):
    login: Annotated[int, Field(ge=1, lt=2**63)] | None = None
    """Leave out login, password and server to read the account that the terminal has open."""
    password: SecretStr | None = None
    """The investor (read-only) password is enough. It is never stored."""
    server: Label | None = None
    path: Annotated[str, Field(max_length=1000)] | None = None
    """If given, it must be the terminal named in TRADINGAGENTS_MT5_PATH."""


class Terminal(Service):
    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._package: Any = None
        self._login: int | None = None
        # The package holds one connection for the whole process.
        self._in_use = anyio.Lock()

    async def connect(self, login: Login) -> None:
        configured = self.settings.mt5_path
        if login.path and Path(login.path) != configured:
            raise BadInput(
                "path is not the configured terminal, and a request may not start another program. "
                "Leave it out, or set TRADINGAGENTS_MT5_PATH on the server."
            )
        if login.login is None and (login.password or login.server):
            raise BadInput(
                "password and server need a login. Give it, or leave out all three to read the "
                "account that the terminal has open."
            )
        async with self._in_use:
            await anyio.to_thread.run_sync(self._connect, login, configured)

    async def sync(self, agent_id: str) -> tuple[Imported, int]:
        """Import the history. Returns the result, and how many positions could not be read.

        The whole history is read every time, so no cursor can skip a deal or cut a position in two.
        """
        clock = BrokerClock.parse(self.settings.broker_zone)
        async with self._in_use:
            statement, errors = await anyio.to_thread.run_sync(self._statement, clock)
        # Where a stored trade differs from the terminal's, the terminal's figures replace it.
        result = await store_statement(self.services, statement, correct=True)
        await self.services.get(States).mark_synced(agent_id)
        return result, errors

    async def aclose(self) -> None:
        if self._package is not None:
            await anyio.to_thread.run_sync(self._package.shutdown)

    def _connect(self, login: Login, path: Path | None) -> None:
        try:
            self._package = importlib.import_module("MetaTrader5")
        except ImportError:
            raise BadInput(
                "The MetaTrader5 package is not installed. On Windows, install the mt5 extra. "
                "Elsewhere, save a history report and run: tickerdesk journal import FILE."
            ) from None
        password = login.password.get_secret_value() if login.password else None
        # Logging in with the investor password would stop a running terminal from trading.
        given = {"login": login.login, "password": password, "server": login.server}
        self._login = None
        connected = self._package.initialize(
            *([str(path)] if path else []),
            **{name: value for name, value in given.items() if value is not None},
            timeout=CONNECT_MILLISECONDS,
        )
        account = self._package.account_info() if connected else None
        if account is None:
            cause = str(self._package.last_error())
            self._package.shutdown()
            cause = cause.replace(password, "[REDACTED]") if password else cause
            advice = "Check login, password and server" if login.login else "Log the terminal in"
            raise BadInput(f"Cannot connect to MT5 {cause}. {advice}.")
        self._login = login.login or account.login

    def _statement(self, clock: BrokerClock) -> tuple[TradeStatement, int]:
        if self._login is None:
            raise BadInput("Not connected to MT5. Call /mt5/connect (mt5_connect) first.")
        # The terminal compares these with the broker's clock, which may be ahead of ours.
        since = (_EPOCH + dt.timedelta(days=2)).replace(tzinfo=dt.UTC)
        history = self._package.history_deals_get(since, self.services.now() + dt.timedelta(days=2))
        account = self._package.account_info()
        if history is None or account is None:
            raise DeskError(f"MT5 gave no history {self._package.last_error()}. Connect again.")
        if account.login != self._login:
            raise DeskError("The terminal has changed to another account. Connect again.")
        statement = TradeStatement([], "mt5", str(account.login), account.currency)
        offline = [] if getattr(self._package.terminal_info(), "connected", False) else [OFFLINE]
        history = sorted(history, key=lambda deal: (deal.time, deal.ticket))
        # Dividends, and commissions that are booked apart from their deal.
        apart: dict[str, list[Any]] = defaultdict(list)
        for deal in history:
            if deal.type not in (*_SIDES, *_TRANSFERS):
                apart[str(deal.position_id)].append(deal)
        magic = {str(d.position_id): d.magic for d in reversed(history) if d.type in _SIDES}
        errors = 0
        for deals in by_position(_deal(deal, clock) for deal in history if deal.type in _SIDES):
            number = deals[0].position
            try:
                positions = positions_of(deals)
            except Unbalanced:
                errors += 1
                statement.warnings.append(f"Position {number} has exits with no entry: left out.")
                continue
            for charge in apart.pop(number, ()):
                _charge(positions, _time(charge, clock), _amount(charge))
            for position in positions if magic[number] else ():
                position.details["strategy"] = f"magic {magic[number]}"
            statement.positions += positions
        if unplaced := sum((_amount(deal) for own in apart.values() for deal in own), ZERO):
            statement.warnings.append(f"{unplaced:+,.2f} of account charges is in no trade.")
        statement.warnings = offline + clock.warnings + statement.warnings[-20:]
        return statement, errors


def _deal(deal: Any, clock: BrokerClock) -> Deal:
    return Deal(
        place=f"MT5 deal {deal.ticket}",
        ticket=str(deal.ticket),
        order=str(deal.order),
        position=str(deal.position_id),
        time=_time(deal, clock),
        symbol=deal.symbol,
        side=_SIDES[deal.type],
        entry=_ENTRIES[deal.entry],
        volume=_exact(deal.volume),
        price=_exact(deal.price),
        profit=_exact(deal.profit),
        swap=_exact(deal.swap),
        charges=_exact(deal.commission, deal.fee),
        comment=deal.comment,
        rolls=deal.reason in _ROLLS,
    )


def _time(deal: Any, clock: BrokerClock) -> dt.datetime:
    """The package counts seconds since 1970 on the broker's wall clock, not in UTC."""
    return clock.utc(_EPOCH + dt.timedelta(seconds=deal.time))


def _amount(charge: Any) -> Decimal:
    return _exact(charge.profit, charge.swap, charge.commission, charge.fee)


def _charge(positions: list[BrokerPosition], time: dt.datetime, amount: Decimal) -> None:
    """A reversal keeps its position's number, so a charge goes to the side held at the time."""
    held = next((each for each in reversed(positions) if each.opened <= time), positions[0])
    held.pnl, held.costs = held.pnl + amount, (held.costs or ZERO) + amount


def _exact(*amounts: float) -> Decimal:
    """The sum of floats as a decimal, without binary rounding error."""
    return sum((Decimal(f"{amount:.14g}") for amount in amounts), ZERO)
