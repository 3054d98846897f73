"""Trend, risk and relative strength from a week to a year, and the next-day vote."""

from ...core import periods
from ...core.catalogue import FactGroup, Unit
from .technical import VOLATILITY_20D

SIGNAL_FACTS = FactGroup("Signals", topic="signals")

TREND_1W = SIGNAL_FACTS.fact(
    "trend_1w_pct",
    "Change along a line fitted to the closes",
    Unit.PERCENT,
    periods.WEEK,
    names="trend, fitted trend, trend line",
    loosely="uptrend, downtrend",
    signed=True,
)
TREND_1M = SIGNAL_FACTS.like(TREND_1W, "trend_1m_pct", periods.MONTH)
TREND_3M = SIGNAL_FACTS.like(TREND_1W, "trend_3m_pct", periods.THREE_MONTHS)
TREND_6M = SIGNAL_FACTS.like(TREND_1W, "trend_6m_pct", periods.SIX_MONTHS)
TREND_1Y = SIGNAL_FACTS.like(TREND_1W, "trend_1y_pct", periods.YEAR)

VOLATILITY_1W = SIGNAL_FACTS.like(VOLATILITY_20D, "volatility_1w_pct", periods.WEEK)
VOLATILITY_3M = SIGNAL_FACTS.like(VOLATILITY_20D, "volatility_3m_pct", periods.THREE_MONTHS)
VOLATILITY_6M = SIGNAL_FACTS.like(VOLATILITY_20D, "volatility_6m_pct", periods.SIX_MONTHS)
VOLATILITY_1Y = SIGNAL_FACTS.like(VOLATILITY_20D, "volatility_1y_pct", periods.YEAR)

MAX_DRAWDOWN_1W = SIGNAL_FACTS.fact(
    "max_drawdown_1w_pct",
    "Deepest fall from a peak, as a positive number",
    Unit.PERCENT,
    periods.WEEK,
    names="drawdown, maximum drawdown, max drawdown, worst drawdown, peak-to-trough, deepest fall,"
    " worst fall, worst decline",
)
MAX_DRAWDOWN_1M = SIGNAL_FACTS.like(MAX_DRAWDOWN_1W, "max_drawdown_1m_pct", periods.MONTH)
MAX_DRAWDOWN_3M = SIGNAL_FACTS.like(MAX_DRAWDOWN_1W, "max_drawdown_3m_pct", periods.THREE_MONTHS)
MAX_DRAWDOWN_6M = SIGNAL_FACTS.like(MAX_DRAWDOWN_1W, "max_drawdown_6m_pct", periods.SIX_MONTHS)
MAX_DRAWDOWN_1Y = SIGNAL_FACTS.like(MAX_DRAWDOWN_1W, "max_drawdown_1y_pct", periods.YEAR)

RELATIVE_STRENGTH_1M = SIGNAL_FACTS.fact(
    "relative_strength_1m_pct",
    "Total return less the benchmark's",
    Unit.PERCENT,
    periods.MONTH,
    names="relative strength, relative return, relative performance, excess return, "
    "outperformance, underperformance, outperformed, underperformed, lagged, against the "
    "benchmark, against the index, lagged the benchmark, lagged the index, lagged the market, "
    "beat the benchmark, beat the index, beat the market, trailed the benchmark, trailed the "
    "index, trailed the market",
    signed=True,
)
RELATIVE_STRENGTH_3M = SIGNAL_FACTS.like(
    RELATIVE_STRENGTH_1M, "relative_strength_3m_pct", periods.THREE_MONTHS
)
RELATIVE_STRENGTH_1Y = SIGNAL_FACTS.like(
    RELATIVE_STRENGTH_1M, "relative_strength_1y_pct", periods.YEAR
)

NEXT_DAY_VOTE = SIGNAL_FACTS.fact(
    "next_day_vote",
    "Direction by a vote of short signals",
    Unit.TEXT,
    periods.NEXT_SESSION,
    names="vote, signal vote",
)
NEXT_DAY_CONVICTION = SIGNAL_FACTS.fact(
    "next_day_conviction",
    "Strength of that vote, out of 100",
    Unit.NUMBER,
    periods.NEXT_SESSION,
    names="conviction score, vote conviction, conviction",
)

EXPOSURE_FACTS = FactGroup("Exposure by volatility", topic=SIGNAL_FACTS.topic)
TARGET_EXPOSURE = EXPOSURE_FACTS.fact(
    "target_exposure_pct",
    "Share of an account that gives it the target volatility",
    Unit.PERCENT,
    periods.LATEST,
    names="target exposure, volatility-based exposure, volatility-targeted exposure, exposure "
    "cap, exposure",
)
