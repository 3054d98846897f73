"""A universe's portfolio: equal amounts of all that is rated Buy or Overweight."""

import datetime as dt
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .metrics import Series
from .outlook import Grid
from .plan import BacktestPlan
from .simulation import Fill, History

# A fill of less money than this is rounding.
_CENT = 0.005


def hold_equally(
    history: History,
    wanted: NDArray[np.bool_],
    grid: Grid,
    sessions: Sequence[dt.date],
    prices: Series,
    plan: BacktestPlan,
) -> None:
    """Add its equity and fills to `history`. `wanted` has the grid's shape.

    `prices` holds three tables of sessions by tickers: the worth of a holding at the open and at
    the close, and the open as it traded. A holding with no bar keeps its last value. It cannot
    be sold until it trades again, and counts as paid out at that value if it never does.
    """
    fee_rate, slip_rate = plan.commission_bps / 1e4, plan.slippage_bps / 1e4
    decided_before = {place: row for row, place in enumerate(grid.places)}
    units, marks, quotes = np.zeros((3, len(grid.tickers)))
    cash = plan.cash
    trades_later = np.logical_or.accumulate(np.isfinite(prices[0])[::-1])[::-1]
    for place, (opens, closes, traded) in enumerate(prices.transpose(1, 0, 2)):
        trading = np.isfinite(opens)
        marks[trading], quotes[trading] = opens[trading], traded[trading]
        if (row := decided_before.get(place)) is not None:
            held, chosen = units * marks, wanted[row] & trading
            halted = trades_later[place] & ~trading
            target = _targets(np.where(halted, 0, held), cash, chosen, fee_rate + slip_rate)
            target[halted] = held[halted]
            for column in np.flatnonzero(abs(target - held) > _CENT).tolist():
                amount, quote = float(target[column] - held[column]), float(quotes[column])
                fill = _fill(sessions[place], grid.tickers[column], amount, quote, plan)
                history.fills.append((grid.days[row], fill))
            cash -= (target - held).sum() + abs(target - held).sum() * (fee_rate + slip_rate)
            units = np.divide(target, marks, out=np.zeros_like(target), where=target > 0)
        at_open = units @ marks
        marks[trading], quotes[trading] = closes[trading], (traded * closes / opens)[trading]
        invested = float(at_open if plan.mark == "open" else units @ marks)
        history.invested.append(invested)
        history.equity.append(float(cash) + invested)


def _targets(held: Series, cash: float, chosen: NDArray[np.bool_], cost_rate: float) -> Series:
    """The costs depend on the trades, and the trades on what the costs leave."""
    weights, equity = chosen / max(chosen.sum(), 1), cash + held.sum()
    target = weights * equity
    for _ in range(8):
        target = weights * (equity - abs(target - held).sum() * cost_rate)
    return target


def _fill(day: dt.date, ticker: str, amount: float, quote: float, plan: BacktestPlan) -> Fill:
    fee, slippage = (abs(amount) * bps / 1e4 for bps in (plan.commission_bps, plan.slippage_bps))
    shares = amount / quote
    figures = (shares, (amount + slippage) / shares, fee, -amount - fee - slippage, slippage)
    return Fill(day, ticker, "buy" if amount > 0 else "sell", *(round(f, 6) for f in figures))
