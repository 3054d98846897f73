"""What a set of holdings would have gained and lost on each day of a window, and measures of it."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import anyio.to_thread

from ..core.asof import AsOf
from ..core.services import Services
from ..market.kinds.profiles import PROFILE
from ..market.market import Market
from .pricing import Moment, Quotes, fetch_quotes, for_each, view_of
from .quotes import Quote
from .returns import MIN_RETURNS, Window, covariance, window_of

USUAL_SESSIONS = 252
# Expected shortfall is the mean of the worst day in so many.
TAIL = 20
UNKNOWN_SECTOR = "Unknown"
_SECTOR_OF_KIND = {"etf": "Funds", "crypto": "Coins"}
# A few estimated days change no figure enough to warn of.
_WARNED_GAPS = 0.05


@dataclass(frozen=True)
class DailyResults:
    """In money, for each day of a window."""

    amounts: Sequence[float]
    sessions_a_year: int

    @property
    def volatility(self) -> float:
        """Over a year."""
        return math.sqrt(max(covariance(self.amounts, self.amounts), 0) * self.sessions_a_year)

    @property
    def expected_shortfall(self) -> float:
        """The mean loss on the worst 5% of days."""
        worst = sorted(self.amounts)[: math.ceil(len(self.amounts) / TAIL)]
        return -sum(worst) / len(worst) if worst else 0

    def share_of(self, value: float, returns: Sequence[float]) -> float | None:
        """One holding's part of the variance. The parts sum to 1. None if nothing ever moved."""
        variance = covariance(self.amounts, self.amounts)
        return value * covariance(returns, self.amounts) / variance if variance > 0 else None


@dataclass(frozen=True)
class RiskModel:
    window: Window
    # What betas are measured against, in the depot's currency.
    market: Quote | None
    quotes: Quotes
    sectors: dict[str, str]
    warnings: list[str]

    @property
    def has_history(self) -> bool:
        return bool(self.window.days)

    def results(self, values: Mapping[str, float]) -> DailyResults:
        amounts = [0.0] * len(self.window.days)
        for ticker, value in values.items():
            returns = self.window.series[ticker].returns
            amounts = [total + value * each for total, each in zip(amounts, returns, strict=True)]
        return DailyResults(amounts, self.window.sessions_a_year)

    def market_exposure(self, values: Mapping[str, float]) -> float | None:
        """The sum of each value times its beta. None if one has no beta."""
        betas = {t: beta for t in values if (beta := self.window.series[t].beta) is not None}
        return sum(values[t] * betas[t] for t in betas) if len(betas) == len(values) else None


def in_percent(fraction: float) -> float:
    """With far more decimals than are shown, so that rounding it again gives the true digit."""
    return round(100 * fraction, 4)


async def risk_model(
    services: Services,
    values: Mapping[str, float],
    quotes: Quotes,
    when: Moment | AsOf,
    currency: str,
    sessions: int = USUAL_SESSIONS,
) -> RiskModel:
    """Of the tickers in `values`. Their values, which may be zero, only choose the market."""
    held = {ticker: quotes.by_ticker.get(ticker) for ticker in values}
    priced = sorted((q for q in held.values() if q), key=lambda quote: -values[quote.ticker])
    market, warnings = await _market_of(services, priced, values, when, currency)
    sectors, _ = await for_each(
        services, (q.ticker for q in priced), lambda t: _sector(services, quotes.by_ticker[t], when)
    )
    clock = market or next((q for q in priced if q.ticker not in quotes.problems), None)
    if clock := clock or next(iter(priced), None):
        window = await anyio.to_thread.run_sync(window_of, held, market, clock, sessions)
    else:
        window = Window([], USUAL_SESSIONS, {})
    if window.days:
        warnings += _history_warnings(window, market, sessions)
    sectors = {ticker: sectors.get(ticker, UNKNOWN_SECTOR) for ticker in values}
    return RiskModel(window, market, quotes, sectors, warnings)


async def _market_of(
    services: Services,
    priced: Sequence[Quote],
    values: Mapping[str, float],
    when: Moment | AsOf,
    currency: str,
) -> tuple[Quote | None, list[str]]:
    """The benchmark of the largest part of the holdings, or the next that has current prices."""
    market, sizes = services.get(Market), defaultdict[str, float](float)
    for quote in priced:
        listing = await market.source.listing(quote.ticker)
        # An index fund that is the benchmark has none, and nor has bitcoin.
        own = quote.ticker if listing.benchmark or listing.kind == "crypto" else None
        if benchmark := await market.benchmark(quote.ticker) or own:
            sizes[benchmark] += values[quote.ticker]
    ranked = sorted(sizes, key=lambda name: -sizes[name])
    causes = []
    for name in ranked:
        found = await fetch_quotes(services, [name], when, currency)
        if not found.problems and len(found.by_ticker[name].prices.bars) > MIN_RETURNS:
            instead = f"The market is {name}, as {ranked[0]} cannot be used."
            return found.by_ticker[name], [f"{instead} {causes[0]}"] if causes else []
        causes.append(found.problems.get(name, f"{name} has too few prices."))
    if not priced:
        return None, []
    in_folder = ranked and services.settings.data_dir
    add = f"A current {ranked[0]}.csv in the data folder gives one. " if in_folder else ""
    return None, [
        "There is no beta and no market shock, for want of a market. "
        f"{causes[0] if causes else 'These listings have no benchmark.'} {add}"
        "TRADINGAGENTS_BENCHMARK_TICKER names another. A replay of a past fall needs none."
    ]


async def _sector(services: Services, quote: Quote, when: Moment | AsOf) -> str:
    if known := _SECTOR_OF_KIND.get(quote.instrument.kind) or quote.instrument.sector:
        return known
    profiles = await (await view_of(services, quote.ticker, when)).get(PROFILE)
    return next((each.sector for each in profiles.items if each.sector), UNKNOWN_SECTOR)


def _history_warnings(window: Window, market: Quote | None, sessions: int) -> list[str]:
    count, warnings = len(window.days), []
    if count < sessions * (1 - _WARNED_GAPS):
        warnings.append(f"Risk is measured over {count} sessions, as the prices cover no more.")
    own = {ticker: series.own for ticker, series in window.series.items()}
    if none := [ticker for ticker in own if not own[ticker]]:
        warnings.append(
            f"With fewer than {MIN_RETURNS} daily returns, and taken to move with "
            f"{market.ticker if market else 'the other holdings'}: {', '.join(none)}. That "
            "probably understates the risk."
        )
    if some := [f"{t} ({own[t]})" for t in own if 0 < own[t] < count * (1 - _WARNED_GAPS)]:
        warnings.append(
            f"With returns for only some of the {count} sessions, and the rest estimated from "
            f"those: {', '.join(some)}."
        )
    apart = [ticker for ticker, series in window.series.items() if series.hours != "same"]
    if apart and market:
        warnings.append(
            f"Closing at other hours than {market.ticker}: {', '.join(apart)}. Their response to "
            "its adjacent session counts as the same day's."
        )
    elif apart:
        warnings.append(
            f"Closing at other hours than the largest holding: {', '.join(apart)}. With no market "
            "to correct for that, they seem to offset the others more than they do."
        )
    return warnings
