"""One strategy through the window, day by day: fill at the open, mark, decide at the close."""

import asyncio
import datetime as dt
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from ...core.llm.usage import Usage
from ...portfolio.ledger import LedgerEntry
from ..blind import Probed
from .account import Account, Order
from .metrics import Series
from .plan import BASELINE, BacktestPlan
from .tape import Tape

# Called with the strategy, the days done and the total of days.
Progress = Callable[[str, int, int], None]


class Strategy(Protocol):
    async def decide(
        self, day: dt.date, tickers: Sequence[str], account: Account
    ) -> list[Order]: ...


class Fill(NamedTuple):
    """A trade outside any ledger, with the fields that a report reads of a `LedgerEntry`."""

    date: dt.date
    ticker: str
    kind: str
    shares: float
    price: float
    fee: float
    cash: float
    slippage: float


@dataclass
class History:
    """All that a strategy did."""

    strategy: str
    # The starting cash, then one value a session.
    equity: list[float]
    # The value of the holdings, one a session.
    invested: list[float] = field(default_factory=list)
    decisions: list[Order] = field(default_factory=list)
    # Each with the day on which it was decided.
    fills: list[tuple[dt.date | None, LedgerEntry | Fill]] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    models: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # Its view of each cell of the grid, from -2 for Sell to 2 for Buy. Buy-and-hold has none.
    scores: Series | None = None
    probed: list[Probed] = field(default_factory=list)


async def simulate(
    name: str,
    strategy: Strategy | None,
    plan: BacktestPlan,
    tape: Tape,
    progress: Progress | None = None,
) -> History:
    """With no `strategy`, every ticker is bought at its first open and kept."""
    account = Account(plan, tape, "percent" if name == BASELINE else plan.sizing)
    history = History(name, [plan.cash])
    due, sessions = tape.decision_days(plan.every), set(tape.sessions)
    if strategy is None:
        for ticker in tape.tracks:
            account.order(Order(dt.date.max, ticker, "Buy", 100))
    days = sorted({*due, *sessions})
    for done, day in enumerate(days, 1):
        if day in sessions:
            account.open(day)
            at_open = account.value() if plan.mark == "open" else None
            # Even when valuing at the open: a ticker that misses the next session keeps this close.
            account.close(day)
            equity, invested = at_open or account.value()
            history.equity.append(equity)
            history.invested.append(invested)
        if strategy is not None and day in due:
            for decision in await strategy.decide(day, due[day], account):
                account.order(decision)
                history.decisions.append(decision)
        if progress:
            progress(name, done, len(days))
        # Yield to the event loop, so that a server can answer other calls.
        await asyncio.sleep(0)
    history.fills += account.fills
    if account.priced_out:
        history.warnings.append(
            f"An order for {', '.join(sorted(account.priced_out))} came to less than one share, "
            "so that cash stayed idle. Raise --cash, or add --fractional."
        )
    return history
