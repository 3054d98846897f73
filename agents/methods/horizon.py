"""Which evidence suits the run's horizon."""

import math
from collections.abc import Iterable, Mapping

from ...core.catalogue import FactId
from ...core.facts import Fact
from ...core.settings.options import LONG_HORIZON
from ...market.catalogue import signals, technical
from ..record.catalogue import TYPICAL_MOVE
from ..record.run import Run

USUAL_VOLATILITY_PCT = 25
# By the sessions that each is measured over.
_SLOW_VOLATILITIES = {
    63: signals.VOLATILITY_3M,
    126: signals.VOLATILITY_6M,
    252: signals.VOLATILITY_1Y,
}
# These say nothing about a quarter or more. They stay in the run, and can still be cited.
FAST_FACTS = frozenset({
    technical.RETURN_1D, technical.RETURN_1W, technical.SMA_20, technical.CLOSE_VS_SMA_20,
    technical.ADX_14, technical.RSI_14, technical.MACD, technical.MACD_SIGNAL,
    technical.MACD_HISTOGRAM, technical.ATR_14, technical.ATR_14_PCT, technical.BOLLINGER_UPPER,
    technical.BOLLINGER_LOWER, technical.VOLUME, technical.VOLUME_VS_AVG, technical.VWMA_20,
    technical.UP_VOLUME_20D, signals.TREND_1W, signals.TREND_1M, signals.VOLATILITY_1W,
    signals.MAX_DRAWDOWN_1W, signals.MAX_DRAWDOWN_1M, signals.NEXT_DAY_VOTE,
    signals.NEXT_DAY_CONVICTION,
})  # fmt: skip


def volatility_for(run: Run, horizon: int) -> FactId | None:
    """Of those that the run has, the one whose window is most like the horizon."""
    windows = sorted(_SLOW_VOLATILITIES, key=lambda sessions: abs(sessions - horizon))
    slow = [_SLOW_VOLATILITIES[each] for each in windows] if horizon >= LONG_HORIZON else []
    return next((each for each in (*slow, technical.VOLATILITY_20D) if run.value(each)), None)


def typical_move(run: Run, horizon: int) -> float:
    """One standard deviation of the return over the horizon, as a fraction."""
    measured = volatility_for(run, horizon)
    yearly = ((run.value(measured) if measured else None) or USUAL_VOLATILITY_PCT) / 100
    every_day = run.instrument is not None and run.instrument.kind == "crypto"
    return yearly * math.sqrt(horizon / (365 if every_day else 252))


def for_investing(run: Run, facts: Iterable[Fact]) -> list[Fact]:
    """Without the fast signals, and with a slower measure in place of each 20-day one."""
    volatility = volatility_for(run, run.options.horizon_days)
    slower: Mapping[str, list[Fact]] = {
        technical.VOLATILITY_20D: run.pick(volatility, TYPICAL_MOVE) if volatility else [],
        technical.LOW_20D: run.pick(technical.LOW_52W, technical.LOW_3M)[:1],
        technical.HIGH_20D: run.pick(technical.HIGH_52W, technical.HIGH_3M)[:1],
    }
    return [
        each for fact in facts if fact.id not in FAST_FACTS for each in slower.get(fact.id, [fact])
    ]
