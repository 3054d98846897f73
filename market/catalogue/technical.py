"""Price, trend, momentum, volatility and volume."""

import math

from ...core import periods
from ...core.catalogue import FactGroup, Unit

TECHNICAL_FACTS = FactGroup("Price and indicators", topic="market")

CLOSE = TECHNICAL_FACTS.fact(
    "close",
    "Closing price",
    Unit.PRICE,
    periods.LATEST,
    names="close, closing price, closed at, price, share price, stock price, spot, trades at, "
    "trading at",
)
PRICE_NOW = TECHNICAL_FACTS.fact(
    "price_now",
    "Price in the unfinished session",
    Unit.PRICE,
    periods.LATEST,
    names="intraday price, live price, price, share price, stock price, spot, trades at, trading "
    "at",
)

RETURN_1D = TECHNICAL_FACTS.fact(
    "return_1d_pct",
    "Total return",
    Unit.PERCENT,
    periods.DAY,
    names="return, total return, price change, performance, move, gain, loss, rise, fall, drop, "
    "decline, rally, sell-off, returned, gained, lost, rose, fell, dropped, declined, "
    "rallied",
    signed=True,
)
RETURN_1W = TECHNICAL_FACTS.like(RETURN_1D, "return_1w_pct", periods.WEEK)
RETURN_1M = TECHNICAL_FACTS.like(RETURN_1D, "return_1m_pct", periods.MONTH)
RETURN_3M = TECHNICAL_FACTS.like(RETURN_1D, "return_3m_pct", periods.THREE_MONTHS)
RETURN_6M = TECHNICAL_FACTS.like(RETURN_1D, "return_6m_pct", periods.SIX_MONTHS)
RETURN_1Y = TECHNICAL_FACTS.like(RETURN_1D, "return_1y_pct", periods.YEAR)

SMA_20 = TECHNICAL_FACTS.fact(
    "sma_20",
    "Simple moving average of closes",
    Unit.PRICE,
    periods.sessions(20, "twenty-day, 20"),
    names="moving average, simple moving average, average, SMA, MA, DMA",
    loosely="line",
)
SMA_50 = TECHNICAL_FACTS.like(SMA_20, "sma_50", periods.sessions(50, "fifty-day, 50, 10-week"))
SMA_200 = TECHNICAL_FACTS.like(
    SMA_20, "sma_200", periods.sessions(200, "two-hundred-day, 200, 40-week")
)
CLOSE_VS_SMA_20 = TECHNICAL_FACTS.fact(
    "close_vs_sma_20_pct",
    "Close against its moving average",
    Unit.PERCENT,
    periods.sessions(20, "twenty-day"),
    names="distance from the average, distance to the average, gap to the average, above its "
    "average, below its average, premium to the average, discount to the average",
    signed=True,
)
CLOSE_VS_SMA_50 = TECHNICAL_FACTS.like(
    CLOSE_VS_SMA_20, "close_vs_sma_50_pct", periods.sessions(50, "fifty-day")
)
CLOSE_VS_SMA_200 = TECHNICAL_FACTS.like(
    CLOSE_VS_SMA_20, "close_vs_sma_200_pct", periods.sessions(200, "two-hundred-day")
)
SMA_50_SLOPE = TECHNICAL_FACTS.fact(
    "sma_50_slope_pct",
    "Change in the 50-day average",
    Unit.PERCENT,
    periods.sessions(10, "ten sessions, two weeks"),
    names="slope, 50-day slope, slope of the 50-day average, slope of the average, sloping",
    signed=True,
)
ADX_14 = TECHNICAL_FACTS.fact(
    "adx_14",
    "Average directional index",
    Unit.NUMBER,
    periods.sessions(14, "14"),
    names="ADX, average directional index, trend strength",
    decimals=1,
)

HIGH_20D = TECHNICAL_FACTS.fact(
    "high_20d",
    "Highest price",
    Unit.PRICE,
    periods.TWENTY_SESSIONS,
    names="high, highs, peak, top of the range",
    loosely="resistance",
)
HIGH_3M = TECHNICAL_FACTS.like(HIGH_20D, "high_3m", periods.THREE_MONTHS)
HIGH_52W = TECHNICAL_FACTS.like(HIGH_20D, "high_52w", periods.YEAR)
LOW_20D = TECHNICAL_FACTS.fact(
    "low_20d",
    "Lowest price",
    Unit.PRICE,
    periods.TWENTY_SESSIONS,
    names="low, lows, trough, bottom of the range",
    loosely="support",
)
LOW_3M = TECHNICAL_FACTS.like(LOW_20D, "low_3m", periods.THREE_MONTHS)
LOW_52W = TECHNICAL_FACTS.like(LOW_20D, "low_52w", periods.YEAR)
CLOSE_VS_HIGH_3M = TECHNICAL_FACTS.fact(
    "close_vs_high_3m_pct",
    "Close against its high",
    Unit.PERCENT,
    periods.THREE_MONTHS,
    names="distance from the high, below its high, off its high, from its high, below its peak, "
    "off its peak, from its peak",
    signed=True,
)
CLOSE_VS_HIGH_52W = TECHNICAL_FACTS.like(CLOSE_VS_HIGH_3M, "close_vs_high_52w_pct", periods.YEAR)

RSI_14 = TECHNICAL_FACTS.fact(
    "rsi_14",
    "Relative strength index",
    Unit.NUMBER,
    periods.sessions(14, "14"),
    names="RSI, relative strength index",
    zones=(("overbought", 60, 100), ("oversold", 0, 40)),
    decimals=1,
)
MACD = TECHNICAL_FACTS.fact(
    "macd",
    "MACD line (12 and 26 sessions)",
    Unit.PRICE_GAP,
    periods.LATEST,
    names="MACD, MACD line, moving average convergence divergence",
    signed=True,
)
MACD_SIGNAL = TECHNICAL_FACTS.fact(
    "macd_signal",
    "MACD signal line (9 sessions)",
    Unit.PRICE_GAP,
    periods.LATEST,
    names="signal line, MACD signal, MACD signal line",
    signed=True,
)
MACD_HISTOGRAM = TECHNICAL_FACTS.fact(
    "macd_histogram",
    "MACD less its signal line",
    Unit.PRICE_GAP,
    periods.LATEST,
    names="MACD histogram, histogram",
    signed=True,
)

ATR_14 = TECHNICAL_FACTS.fact(
    "atr_14",
    "Average true range",
    Unit.PRICE_GAP,
    periods.sessions(14, "14"),
    names="ATR, average true range, average daily range, daily range, average range",
)
ATR_14_PCT = TECHNICAL_FACTS.fact(
    "atr_14_pct",
    "Average true range over the close",
    Unit.PERCENT,
    periods.sessions(14, "14"),
    names="ATR percent, ATR, average true range, average daily range, daily range",
)
BOLLINGER_UPPER = TECHNICAL_FACTS.fact(
    "bollinger_upper",
    "Upper Bollinger band (2 standard deviations)",
    Unit.PRICE,
    periods.sessions(20),
    names="upper Bollinger band, upper Bollinger, upper band, top band",
)
BOLLINGER_LOWER = TECHNICAL_FACTS.fact(
    "bollinger_lower",
    "Lower Bollinger band (2 standard deviations)",
    Unit.PRICE,
    periods.sessions(20),
    names="lower Bollinger band, lower Bollinger, lower band, bottom band",
)
VOLATILITY_20D = TECHNICAL_FACTS.fact(
    "volatility_20d_pct",
    "Annualised volatility",
    Unit.PERCENT,
    periods.TWENTY_SESSIONS,
    names="volatility, vol, realised volatility, realized volatility, annualised volatility, "
    "annualized volatility, historical volatility",
)

VOLUME = TECHNICAL_FACTS.fact(
    "volume",
    "Volume",
    Unit.SHARES,
    periods.DAY,
    names="volume, trading volume, shares traded, turnover",
)
VOLUME_AVG_20D = TECHNICAL_FACTS.fact(
    "volume_avg_20d",
    "Average volume",
    Unit.SHARES,
    periods.TWENTY_SESSIONS,
    names="average volume, average daily volume, volume average, normal volume, usual volume, ADV",
)
VOLUME_VS_AVG = TECHNICAL_FACTS.fact(
    "volume_vs_avg",
    "Volume over its 20-session average",
    Unit.MULTIPLE,
    periods.DAY,
    names="relative volume, volume ratio, volume, times average volume, times normal volume",
    zones=(
        ("above-average volume", 1, math.inf),
        ("heavier-than-average volume", 1, math.inf),
        ("heavier volume", 1, math.inf),
        ("lighter volume", 0, 1),
        ("below-average volume", 0, 1),
        ("lighter-than-average volume", 0, 1),
    ),
)
VWMA_20 = TECHNICAL_FACTS.fact(
    "vwma_20",
    "Volume-weighted average of closes",
    Unit.PRICE,
    periods.sessions(20, "20"),
    names="VWMA, volume-weighted average, volume-weighted moving average, volume-weighted price",
)
UP_VOLUME_20D = TECHNICAL_FACTS.fact(
    "up_volume_20d_pct",
    "Share of volume traded on rising days",
    Unit.PERCENT,
    periods.TWENTY_SESSIONS,
    names="up-volume, up-day volume, volume on rising days, volume on up days, buying volume,"
    " of volume",
)
