"""Bringing filed per-share figures into the shares that the prices are in.

A price file is often adjusted for splits that it does not list. Only what was known on the day may
show that: later filings are never read.
"""

import datetime as dt
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from statistics import median

from ..prices import Prices
from ..records import PER_SHARE, Item, Origin, Statement
from ..sources.adjustments import on_news
from .cents import BARS_CONFIRMING, BARS_JUDGED, divisor_of, is_proved_by_cents

# Adjustments for dividends reach back from the download, so a file's last months have next to none.
_UNADJUSTED_DAYS = 92
# A change by this factor, from one count or one close to the next, is taken for a split.
_SPLIT_JUMP = 1.4
# The public float over the market value. Most companies are nearly all in outsiders' hands.
_WHOLE_FLOAT = (0.9, 1.1)
# Outsiders cannot hold this many times all the shares. Far above it, the float is a typing error.
_IMPOSSIBLE_FLOAT = (1.3, 300)
# An adjustment for a split divides the P/E, and multiplies the volume, by its ratio. Few companies
# trade below this P/E, and few with so many shares turn over the higher part of them in a day.
_LOW_PE, _MANY_SHARES, _USUAL_TURNOVER, _HIGH_TURNOVER = 10, 1e8, 0.01, 0.05


class ShareBasis:
    def __init__(self, statements: Sequence[Statement], prices: Prices, currency: str) -> None:
        self._prices = prices
        self._statements = statements
        self._in_cents = currency == "USD" and bool(prices.unlisted)
        self._hidden: dict[dt.date, float | None] = {}
        origins = (
            _origin(s, item) for s in statements[:8] for item in PER_SHARE if item in s.values
        )
        # The newest filing with a per-share figure.
        self._newest = max(origins, default=Origin(dt.date.max, 0, 1))

    def factor(self, statement: Statement, item: Item) -> float:
        """How many of the prices' shares one share of this figure is."""
        origin, newest, prices = _origin(statement, item), self._newest, self._prices
        if not statement.origins:
            return self._since(origin.filed)
        filed = newest.split_factor / origin.split_factor
        listed = prices.split_factor(origin.filed) / prices.split_factor(newest.filed)
        return (listed if filed == 1 else filed) * self._since(newest.filed)

    def is_known(self, statement: Statement) -> bool:
        """Whether `factor` holds for its per-share figures."""
        return self._unlisted_split is None or statement.period_end >= self._unlisted_split

    def traded_on(self, day: dt.date) -> bool:
        """Whether that day's close is the one that traded, but for splits."""
        is_recent = (self._prices.source_span[1] - day).days <= _UNADJUSTED_DAYS
        return is_recent or self._hidden_split(day) is not None

    @property
    def warnings(self) -> list[str]:
        source, warnings = self._prices.source, []
        if (hidden := self._hidden_split(self._newest.filed)) not in (None, 1):
            warnings.append(
                f"The closes in {source} are divided by {hidden:g}, as for a split that it does "
                "not list. Per-share figures are divided likewise."
            )
        if self._unlisted_split:
            warnings.append(
                f"No per-share figures before the period to {self._unlisted_split}: the count of "
                f"shares jumps there, and {source} lists no splits. A splits file settles it."
            )
        return warnings

    def doubt(self, ticker: str, pe: float | None, shares: float | None) -> str | None:
        """Why the price cannot meet the accounts, given the P/E and listed shares if it did."""
        prices = self._prices
        if not self.traded_on(prices.last.date):
            return (
                f"the closes in {prices.source} are not those that traded, but adjusted for "
                "dividends, splits or a spin-off. Use a file of unadjusted closes."
            )
        if self._lists_no_splits and (sign := self._sign_of_a_split(pe, shares)):
            return (
                f"{prices.source} lists no splits, and may be in other shares than the accounts, "
                f"as {sign}. Add {ticker}.splits.csv with the headings date,ratio, and a row for "
                "each split, if there was any."
            )
        return None

    @property
    def assumptions(self) -> list[str]:
        if not self._lists_no_splits or self._is_proved:
            return []
        return [
            f"Ratios assume no split after the last accounts: {self._prices.source} lists none, "
            "and its closes cannot show one. A splits file settles it."
        ]

    @property
    def _lists_no_splits(self) -> bool:
        return "splits" in self._prices.unlisted and self._newest.filed != dt.date.max

    @cached_property
    def _is_proved(self) -> bool:
        if self._in_cents and is_proved_by_cents(self._closes_from(self._newest.filed)):
            return True
        return _is_within(self._float_to_value, _WHOLE_FLOAT)

    def _sign_of_a_split(self, pe: float | None, shares: float | None) -> str | None:
        if self._jumps_since(self._newest.filed):
            return "it has jumped since they were filed"
        if _is_within(self._float_to_value, _IMPOSSIBLE_FLOAT):
            return "it is too low for the market value that the annual report states"
        if self._is_proved:
            return None
        volume = median(bar.volume or 0 for bar in self._prices.bars[-60:])
        turnover = volume / shares if shares else 0
        if pe and pe < _LOW_PE and not 0 < turnover < _USUAL_TURNOVER:
            return "its price is very low for the earnings"
        if shares and shares >= _MANY_SHARES and turnover > _HIGH_TURNOVER:
            return "its volume is very high for the number of shares"
        return None

    @cached_property
    def _unlisted_split(self) -> dt.date | None:
        """The end of the first period after one. Company facts show their splits themselves."""
        if not self._lists_no_splits or self._statements[0].origins:
            return None
        counts = [
            (each.period_end, count * self.factor(each, "diluted_shares"))
            for each in self._statements
            if (count := _count_in(each))
        ]
        jumps = (end for (end, now), (_, was) in pairwise(counts) if _is_split(now, was))
        return next(jumps, None)

    def _jumps_since(self, day: dt.date) -> bool:
        """In a file of prices as they traded, a split is a jump with no rush of trading."""
        prices = self._prices
        # Prices before a large one are cut off.
        if prices.bars[0].date > max(prices.source_span[0], day):
            return True
        bars = prices.bars
        since = range(max(1, bisect_left(bars, day, key=lambda bar: bar.date)), len(bars))
        return any(
            _is_split(bars[at - 1].close, bars[at].close) and not on_news(bars, at) for at in since
        )

    @cached_property
    def _float_to_value(self) -> float | None:
        """The public float that the annual report states, over the market value on its day."""
        report = next(
            (s for s in self._statements[:8] if s.span == "year" and s.public_float), None
        )
        if not (report and report.public_float and self._in_cents) or report.foreign:
            return None
        day, value = report.public_float
        bars = self._prices.between(day - dt.timedelta(days=5), day)
        if not (bars and (shares := report.values.get("diluted_shares"))):
            return None
        return value / (bars[-1].close * shares * self.factor(report, "diluted_shares"))

    def _since(self, day: dt.date) -> float:
        return self._prices.split_factor(day) * (self._hidden_split(day) or 1)

    def _hidden_split(self, day: dt.date) -> float | None:
        if not self._in_cents:
            return 1
        if day not in self._hidden:
            splits_listed = "splits" not in self._prices.unlisted
            self._hidden[day] = divisor_of(self._closes_from(day), splits_listed=splits_listed)
        return self._hidden[day]

    def _closes_from(self, day: dt.date) -> list[float]:
        """They end some days after `day`: across a split, the earlier closes decide."""
        prices = self._prices
        first = bisect_left(prices.bars, day, key=lambda bar: bar.date)
        bars = prices.bars[: first + BARS_JUDGED][-BARS_CONFIRMING:]
        return [bar.close * prices.split_factor(bar.date) for bar in bars]


def _origin(statement: Statement, item: Item) -> Origin:
    if item in statement.origins:
        return statement.origins[item]
    return Origin(statement.known_at.date() if statement.known_at else statement.period_end, 0, 1)


def _is_split(one: float, other: float) -> bool:
    return max(one, other) > min(one, other) * _SPLIT_JUMP


def _is_within(value: float | None, bounds: tuple[float, float]) -> bool:
    return value is not None and bounds[0] < value < bounds[1]


def _count_in(statement: Statement) -> float | None:
    values = statement.values
    if (count := values.get("diluted_shares", 0)) > 0:
        return count
    # Rounding makes the count behind smaller earnings too rough.
    if abs(eps := values.get("eps_diluted", 0)) >= 0.1:
        return abs(values.get("net_income", 0) / eps)
    return None
