"""Results over any selection of closed trades, whole and by group."""

from typing import Self

from ..core.errors import nearest
from ..core.services import Services
from .fields import Shape, shown
from .records import Selection
from .store import JournalStore
from .summary import Tally, summarize

DIMENSIONS = ("strategy", "symbol", "direction", "session", "weekday", "desk", "account")
GROUP_TITLES = {
    "strategy": "By strategy",
    "session": "By session of entry",
    "weekday": "By weekday of entry (UTC)",
    "symbol": "By symbol",
    "desk": "By agreement with the desk",
    "account": "By account",
}
MAX_GROUPS = 25
ENOUGH_TRADES = 30


class Results(Shape):
    """A ratio that has nothing to divide by is null."""

    trades: int
    wins: int
    losses: int
    win_rate: float | None
    net_pnl: float
    gross_profit: float
    gross_loss: float
    profit_factor: float | None
    payoff_ratio: float | None
    mean_pnl: float | None
    mean_r: float | None

    @classmethod
    def of(cls, tally: Tally, **more: object) -> Self:
        figures = {
            "trades": tally.trades,
            "wins": tally.wins,
            "losses": tally.losses,
            "win_rate": tally.win_rate,
            "net_pnl": tally.net,
            "gross_profit": tally.gross_profit,
            "gross_loss": -tally.gross_loss,
            "profit_factor": tally.profit_factor,
            "payoff_ratio": tally.payoff,
            "mean_pnl": tally.mean,
            "mean_r": tally.mean_r,
        }
        # Adding zero turns -0.0 into 0.0.
        rounded = {name: None if x is None else round(x, 8) + 0 for name, x in figures.items()}
        return cls.model_validate(rounded | more)


class Performance(Results):
    currency: str | None
    """What the amounts are in, if every trade names the same."""
    open_trades: int
    max_drawdown: float
    """The largest fall of cumulative profit from a peak, in money."""
    longest_win_streak: int
    longest_loss_streak: int
    first_close: str | None
    last_close: str | None
    by: dict[str, dict[str, Results]]
    """By strategy, symbol, direction, session, weekday, desk and account."""
    warnings: list[str]


async def performance(services: Services, selection: Selection) -> Performance:
    summary = await summarize(services, selection)
    where, values = selection.where("timestamp")
    [(open_trades,)] = await services.get(JournalStore).db.read(
        f"SELECT count(*) FROM trades WHERE exit_timestamp IS NULL AND {where}", values
    )
    total, warnings, by = summary.total(), summary.warnings(), {}
    if not total.trades:
        warnings += await _unknown_names(services, selection)
    if 0 < total.trades < ENOUGH_TRADES:
        warnings.append(f"Too few closed trades to judge: {total.trades}.")
    for dimension in DIMENSIONS:
        groups = summary.by(dimension)
        if len(groups) > MAX_GROUPS:
            warnings.append(
                f"By {dimension}, the {MAX_GROUPS} most traded of {len(groups)} are listed. "
                "Select another by name."
            )
            groups = dict(sorted(groups.items(), key=lambda item: -item[1].trades)[:MAX_GROUPS])
        by[dimension] = {name: Results.of(tally) for name, tally in groups.items()}
    currencies = {kind.currency for kind, _ in summary.cells}
    return Performance.of(
        total,
        currency=currencies.pop() if len(currencies) == 1 else None,
        open_trades=open_trades,
        max_drawdown=round(summary.max_drawdown, 8),
        longest_win_streak=summary.longest_wins,
        longest_loss_streak=summary.longest_losses,
        first_close=shown(summary.first_close) if total.trades else None,
        last_close=shown(summary.last_close) if total.trades else None,
        by=by,
        warnings=warnings,
    )


async def _unknown_names(services: Services, selection: Selection) -> list[str]:
    """A misspelt filter would otherwise read as a period with no trades."""
    db, found = services.get(JournalStore).db, []
    for column in ("strategy", "symbol", "account"):
        if (name := getattr(selection, column)) is None:
            continue
        if not await db.read(f"SELECT 1 FROM trades WHERE {column} = ? LIMIT 1", (name,)):
            rows = await db.read(f"SELECT DISTINCT {column} FROM trades WHERE {column} NOT NULL")
            hint = nearest(name, (known for (known,) in rows))
            found.append(f"No trade has the {column} {name!r}.{hint}")
    return found


def money(amount: float) -> str:
    """Signed, to the cent; an account kept in coins needs more."""
    return f"{amount:+z,.2f}" if abs(amount) >= 0.005 or abs(amount) < 1e-8 else f"{amount:+.8f}"


def one_line(results: Results) -> str:
    if not results.trades:
        return "no closed trades"
    factor = "" if results.profit_factor is None else f", profit factor {results.profit_factor:.2f}"
    return (
        f"won {results.wins:,} of {results.trades:,} ({results.win_rate:.1%}), "
        f"net {money(results.net_pnl)}{factor}"
    )


def describe(found: Performance) -> str:
    lines = [f"All trades: {one_line(found)}. Open: {found.open_trades:,}."]
    if found.first_close and found.last_close:
        lines.append(f"Closed from {found.first_close[:10]} to {found.last_close[:10]}.")
        lines.append(
            f"Largest drawdown {found.max_drawdown:,.2f}. Longest streaks: "
            f"{found.longest_win_streak} won, {found.longest_loss_streak} lost."
        )
    if found.currency:
        lines.append(f"Currency: {found.currency}.")
    lines += [f"Warning: {warning}" for warning in found.warnings]
    for dimension, groups in found.by.items():
        if groups:
            lines += ["", f"By {dimension}:"]
            lines += [f"- {name}: {one_line(results)}" for name, results in groups.items()]
    return "\n".join(lines)
