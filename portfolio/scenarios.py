"""What today's holdings would gain or lose in a market shock, or over a past window."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from ..core.errors import BadInput
from .returns import return_between
from .risk_model import RiskModel, in_percent

# Sessions for which a close stands in for missing ones.
_SLACK = 5


@dataclass(frozen=True)
class Scenario:
    """Money is in the depot's currency, and a loss is negative."""

    name: Literal["shock", "replay"]
    description: str
    change: float
    # Of equity, cash included.
    change_pct: float
    by_ticker: dict[str, float]
    # Of a replay: its lowest close, if that was a loss.
    worst_change: float | None = None
    worst_date: dt.date | None = None
    # Of a replay: the holdings that have no price for both of its ends.
    estimated: list[str] = field(default_factory=list)


def shock(
    model: RiskModel, values: Mapping[str, float], equity: float, shock_pct: float
) -> Scenario | None:
    """Each holding moves by its beta, and loses at most its value. None without betas."""
    if model.market is None or model.market_exposure(values) is None:
        return None
    series = model.window.series
    moves = {t: v * max(-1, (series[t].beta or 0) * shock_pct / 100) for t, v in values.items()}
    change = sum(moves.values())
    description = f"{model.market.ticker} {'rises' if shock_pct > 0 else 'falls'} "
    description += f"{abs(shock_pct):g}%"
    return Scenario(
        "shock", description, round(change, 2), in_percent(change / equity), _cents(moves)
    )


def replay(
    model: RiskModel, values: Mapping[str, float], equity: float, start: dt.date, end: dt.date
) -> Scenario:
    """Today's values, held from the close of `start` to that of `end`, with dividends and rates.

    A holding with no price near a day moves by its beta times the market.
    """
    quotes = model.quotes.by_ticker

    def own(ticker: str, day: dt.date, slack: int = _SLACK) -> float | None:
        return return_between(quotes[ticker], start, day, slack) if ticker in quotes else None

    def moves_to(day: dt.date) -> dict[str, float]:
        """Those that are known, or can be estimated."""
        market, moves = model.market and return_between(model.market, start, day, _SLACK), {}
        for ticker, value in values.items():
            move, beta = own(ticker, day), model.window.series[ticker].beta
            if move is None and market is not None and beta is not None:
                move = max(-1, beta * market)
            if move is not None:
                moves[ticker] = value * move
        return moves

    moves = moves_to(end)
    if lacking := [ticker for ticker in values if ticker not in moves]:
        raise BadInput(
            f"{start} to {end} cannot be replayed: a price or an exchange rate for one of those "
            f"days is missing for {', '.join(lacking[:8])}, and for the market that would stand "
            "in. Choose a later window, or add older prices."
        )
    clock = model.market or quotes[next(iter(values))]
    calendars = {quotes[t].prices.calendar for t in values if t in quotes} | {clock.prices.calendar}
    if all(calendar.shift(end, 0) <= start for calendar in calendars):
        raise BadInput(
            f"No session closes after {start} and by {end}, so there is nothing to replay. It runs "
            "from the close of start: give an earlier one."
        )
    path = {end: sum(moves.values())}
    for day in clock.prices.calendar.between(start, end):
        if len(found := moves_to(day)) == len(values):
            path[day] = sum(found.values())
    worst = min(path, key=lambda day: (path[day], day))
    return Scenario(
        "replay",
        f"{start} to {end} again",
        round(path[end], 2),
        in_percent(path[end] / equity),
        _cents(moves),
        worst_change=round(path[worst], 2) if path[worst] < 0 else None,
        worst_date=worst if path[worst] < 0 else None,
        estimated=[ticker for ticker in values if own(ticker, end, slack=0) is None],
    )


def _cents(moves: Mapping[str, float]) -> dict[str, float]:
    return {ticker: round(move, 2) for ticker, move in moves.items()}
