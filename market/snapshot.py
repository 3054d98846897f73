"""Market facts about one ticker at one instant.

This module loads NumPy and TA-Lib: `preload` it before importing it on the event loop.
"""

import datetime as dt
from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass, replace
from typing import Any

from ..core.asof import AsOf
from ..core.catalogue import FactGroup
from ..core.errors import DeskError
from ..core.facts import Fact
from ..core.services import Services
from ..core.settings.options import LONG_HORIZON
from .catalogue import MARKET_CATALOGUE
from .catalogue.business import BUSINESS_FACTS, HISTORY_FACTS, SEGMENT_FACTS
from .catalogue.events import CONSENSUS_FACTS, EARNINGS_FACTS, INSIDER_FACTS, RATING_FACTS
from .catalogue.filed_results import FILED_RESULTS_FACTS
from .catalogue.fundamentals import FUNDAMENTAL_FACTS
from .catalogue.industries import FUND_FACTS
from .catalogue.macro import GENERAL_ARTICLE, MACRO_FACTS
from .catalogue.moves import IMPLIED_MOVE_FACTS, MOVE_FACTS, MOVE_SINCE_ACCOUNTS_FACTS
from .catalogue.news import ARTICLE, NEWS_FACTS, SENTIMENT_FACTS
from .catalogue.signals import EXPOSURE_FACTS, SIGNAL_FACTS
from .catalogue.swing import SWING_FACTS
from .catalogue.technical import TECHNICAL_FACTS
from .catalogue.valuation import (
    CASE_FACTS,
    ESTIMATE_FACTS,
    OWN_HISTORY_FACTS,
    PEER_FACTS,
    VALUATION_FACTS,
)
from .company.company import Company, load_company
from .company.mechanical_cases import mechanical_facts
from .company.own_history import own_history
from .company.peers import nearest_peers
from .company.segments import standing_segment_facts
from .errors import NoData, StalePrices, UnknownSymbol
from .facts.business import business_facts
from .facts.economy import economy_facts
from .facts.events import (
    consensus_facts,
    earnings_facts,
    insider_facts,
    next_earnings,
    rating_facts,
    results_not_yet_stated,
)
from .facts.filed_results import filed_results_facts
from .facts.fundamentals import fundamental_facts
from .facts.industries import fund_facts
from .facts.macro import SERIES, index_facts, series_facts
from .facts.moves import move_facts, move_since_accounts, move_story_facts, notable_moves
from .facts.news import LONG_NEWS_DAYS, sentiment_facts, short_reach, story_facts
from .facts.options import implied_move_facts
from .facts.signals import exposure_facts, signal_facts
from .facts.swing import swing_setup
from .facts.technical import technical_facts
from .facts.valuation import estimate_facts, own_history_facts, peer_facts, valuation_facts
from .kinds.base import TickerPeriod
from .kinds.documents import DOCUMENTS
from .kinds.events import CONSENSUS, EARNINGS, INSIDER_TRADES, RATING_CHANGES
from .kinds.news import GENERAL_NEWS, NEWS
from .kinds.options import STRADDLES, Expiring
from .kinds.posts import POSTS
from .kinds.profiles import ESTIMATES
from .market import Market
from .moves import news_from, with_stories
from .prices import Prices
from .records import Article, Earnings, Instrument, Records
from .view import MarketView


@dataclass(frozen=True)
class Snapshot:
    instrument: Instrument
    prices: Prices
    facts: list[Fact]
    warnings: list[str]

    @property
    def currency(self) -> str:
        return self.instrument.currency or ""

    def value_of(self, fact_id: str) -> float | None:
        """For `Condition.holds`. None if the fact is missing, or is a text."""
        return next((fact.value for fact in self.facts if fact.id == fact_id), None)

    def add(self, facts: list[Fact], *made_from: Records[Any]) -> None:
        self.facts.extend(facts)
        self.warn(*(warning for records in made_from for warning in records.warnings))

    def warn(self, *warnings: str) -> None:
        self.warnings.extend(w for w in dict.fromkeys(warnings) if w not in self.warnings)


async def take_snapshot(
    services: Services,
    ticker: str,
    as_of: AsOf,
    topics: Collection[str],
    horizon: int | None = None,
    among: Collection[FactGroup] | None = None,
) -> Snapshot:
    """Price facts, signals and earnings dates always, and every fact on one of `topics`.

    News, large moves and options follow `horizon`, by default that of the settings. With
    `among`, no other group is computed.
    """
    wanted = {TECHNICAL_FACTS.topic, SIGNAL_FACTS.topic, MOVE_FACTS.topic, *topics}
    if wanted & {NEWS_FACTS.topic, FUNDAMENTAL_FACTS.topic}:
        # Insiders' trades and brokers' views come with either.
        wanted.add(INSIDER_FACTS.topic)
    groups = [group for group in among or _ADD_GROUP if group.topic in wanted]
    return await _compute(services, ticker, as_of, {EARNINGS_FACTS, *groups}, horizon)


async def facts_for(
    services: Services, ticker: str, as_of: AsOf, fact_ids: Collection[str]
) -> Snapshot:
    """Only these facts, from only the data that their groups need.

    A fact that the ticker lacks is left out. An id that is no market fact is BadInput, and a
    ticker without current prices raises as in a run.
    """
    groups = {MARKET_CATALOGUE.group_of(fact_id) for fact_id in fact_ids}
    snapshot = await _compute(services, ticker, as_of, groups)
    return replace(snapshot, facts=[fact for fact in snapshot.facts if fact.id in fact_ids])


@dataclass
class _Inputs:
    """What groups are computed from. Records that two groups need are fetched once."""

    market: Market
    view: MarketView
    horizon: int
    groups: Collection[FactGroup]
    _earnings: Records[Earnings] | None = None
    _news: Records[Article] | None = None
    _company: Company | None = None

    async def company(self, snapshot: Snapshot) -> Company:
        if self._company is None:
            prices, instrument = snapshot.prices, snapshot.instrument
            self._company = await load_company(self.market, self.view, prices, instrument)
        return self._company

    async def earnings(self) -> Records[Earnings]:
        if self._earnings is None:
            self._earnings = await self.view.get(EARNINGS)
        return self._earnings

    async def news(self) -> Records[Article]:
        if self._news is None:
            self._news = await self.view.get(NEWS)
        return self._news


async def _compute(
    services: Services,
    ticker: str,
    as_of: AsOf,
    groups: Collection[FactGroup],
    horizon: int | None = None,
) -> Snapshot:
    market = services.get(Market)
    view = await market.view(ticker, as_of)
    prices = await view.current_prices()
    snapshot = Snapshot(await view.instrument(), prices, [], [])
    inputs = _Inputs(market, view, horizon or services.settings.horizon_days, groups)
    snapshot.warn(*prices.warnings)
    for group in sorted(groups, key=list(_ADD_GROUP).index):
        await _ADD_GROUP[group](snapshot, inputs)
    return snapshot


async def _add_technical(snapshot: Snapshot, inputs: _Inputs) -> None:
    as_of = inputs.view.as_of
    today = as_of.date if as_of.live else None
    snapshot.add(technical_facts(snapshot.prices, snapshot.currency, today))


async def _add_signals(snapshot: Snapshot, inputs: _Inputs) -> None:
    benchmark = await _benchmark_prices(snapshot, inputs)
    snapshot.add(signal_facts(snapshot.prices, benchmark, snapshot.currency))


async def _add_exposure(snapshot: Snapshot, inputs: _Inputs) -> None:
    snapshot.add(exposure_facts(snapshot.prices))


async def _add_moves(snapshot: Snapshot, inputs: _Inputs) -> None:
    if moves := notable_moves(snapshot.prices, inputs.horizon):
        snapshot.add(move_facts(moves, snapshot.prices, await _benchmark_prices(snapshot, inputs)))


async def _add_move_since_accounts(snapshot: Snapshot, inputs: _Inputs) -> None:
    snapshot.add(move_since_accounts(snapshot.prices, (await inputs.company(snapshot)).statements))


async def _add_implied_move(snapshot: Snapshot, inputs: _Inputs) -> None:
    view, horizon = inputs.view, inputs.horizon
    if view.has(STRADDLES):
        ends = view.calendar.shift(view.as_of.date, horizon)
        straddles = await view.get(STRADDLES, Expiring(view.ticker, ends))
        facts, warnings = implied_move_facts(straddles, view.calendar, view.as_of, horizon)
        snapshot.add(facts, straddles)
        snapshot.warn(*warnings)


async def _add_earnings(snapshot: Snapshot, inputs: _Inputs) -> None:
    earnings = await inputs.earnings()
    snapshot.add(earnings_facts(earnings, inputs.view.calendar, inputs.view.as_of), earnings)


async def _add_filed_results(snapshot: Snapshot, inputs: _Inputs) -> None:
    view = inputs.view
    filings = await view.get(DOCUMENTS)
    is_known = next_earnings((await inputs.earnings()).items, view.as_of)
    facts = filed_results_facts(filings, view.calendar, view.as_of, estimate=not is_known)
    snapshot.add(facts, filings)


async def _add_fundamentals(snapshot: Snapshot, inputs: _Inputs) -> None:
    company = await inputs.company(snapshot)
    facts, limits = fundamental_facts(company)
    snapshot.add(facts)
    snapshot.warn(*limits, *results_not_yet_stated(await inputs.earnings(), company.statements))


def _of_company(
    compute: Callable[[Company], list[Fact]],
) -> Callable[[Snapshot, _Inputs], Awaitable[None]]:
    async def add(snapshot: Snapshot, inputs: _Inputs) -> None:
        company = await inputs.company(snapshot)
        snapshot.add(compute(company))
        snapshot.warn(*company.warnings)

    return add


async def _add_own_history(snapshot: Snapshot, inputs: _Inputs) -> None:
    company = await inputs.company(snapshot)
    standings, warnings = own_history(company)
    snapshot.add(own_history_facts(company, standings))
    snapshot.warn(*company.warnings, *warnings)


async def _add_peers(snapshot: Snapshot, inputs: _Inputs) -> None:
    company = await inputs.company(snapshot)
    group = await nearest_peers(inputs.market, inputs.view, company)
    snapshot.add(peer_facts(company, group))
    snapshot.warn(*group.warnings)


async def _add_segments(snapshot: Snapshot, inputs: _Inputs) -> None:
    if (await inputs.company(snapshot)).accounts:
        facts, warnings = await standing_segment_facts(inputs.market, inputs.view)
        snapshot.add(facts)
        snapshot.warn(*warnings)


async def _add_mechanical_cases(snapshot: Snapshot, inputs: _Inputs) -> None:
    facts, warnings = mechanical_facts(await inputs.company(snapshot))
    snapshot.add(facts)
    snapshot.warn(*warnings)


async def _add_estimates(snapshot: Snapshot, inputs: _Inputs) -> None:
    estimates = await inputs.view.get(ESTIMATES)
    snapshot.add(estimate_facts(await inputs.company(snapshot), estimates), estimates)


async def _add_nothing(snapshot: Snapshot, inputs: _Inputs) -> None:
    """For facts that only a research tool adds to a run."""


async def _add_insiders(snapshot: Snapshot, inputs: _Inputs) -> None:
    trades = await inputs.view.get(INSIDER_TRADES)
    snapshot.add(insider_facts(trades, inputs.view.as_of), trades)


async def _add_rating_changes(snapshot: Snapshot, inputs: _Inputs) -> None:
    changes = await inputs.view.get(RATING_CHANGES)
    snapshot.add(rating_facts(changes, inputs.view.as_of), changes)


async def _add_consensus(snapshot: Snapshot, inputs: _Inputs) -> None:
    consensus = await inputs.view.get(CONSENSUS)
    snapshot.add(consensus_facts(consensus, snapshot.prices, snapshot.currency), consensus)


async def _add_news(snapshot: Snapshot, inputs: _Inputs) -> None:
    view, about = inputs.view, snapshot.instrument
    if inputs.horizon < LONG_HORIZON:
        news = await inputs.news()
    else:
        since = view.as_of.instant - dt.timedelta(days=LONG_NEWS_DAYS)
        news = await view.get(NEWS, TickerPeriod(since, view.as_of.date, view.ticker))
        snapshot.warn(*short_reach(news, view.as_of, LONG_NEWS_DAYS))
    snapshot.add(story_facts(news, about, inputs.market.settings.news_article_limit, ARTICLE), news)
    if MOVE_FACTS in inputs.groups and (moves := notable_moves(snapshot.prices, inputs.horizon)):
        earlier = await news_from(view, moves[-1].date)
        moves = with_stories(moves, earlier.items, view.calendar, about)
        snapshot.add(move_story_facts(moves, earlier.source), earlier)


async def _add_sentiment(snapshot: Snapshot, inputs: _Inputs) -> None:
    news, posts = await inputs.news(), await inputs.view.get(POSTS)
    days = inputs.market.settings.news_lookback_days
    snapshot.add(sentiment_facts(news, posts, inputs.view.as_of, days), news, posts)


async def _add_swing(snapshot: Snapshot, inputs: _Inputs) -> None:
    technical = technical_facts(snapshot.prices, snapshot.currency)
    snapshot.add(swing_setup(snapshot.prices, {fact.id: fact for fact in technical}).facts)


async def _add_macro(snapshot: Snapshot, inputs: _Inputs) -> None:
    market, view, settings = inputs.market, inputs.view, inputs.market.settings
    news = await view.get(GENERAL_NEWS)
    if settings.vendors_for("macro_data"):
        index, missing = await market.benchmark(view.ticker) or "^GSPC", []
        for ticker in dict.fromkeys((index, *SERIES)):
            prices = await _other_prices(snapshot, market, ticker, view.as_of)
            if prices is None:
                missing.append(ticker)
            else:
                snapshot.add((series_facts if ticker in SERIES else index_facts)(ticker, prices))
        if missing:
            snapshot.warn(f"The macro analyst has no current prices of {', '.join(missing)}.")
        facts, warnings = await economy_facts(view)
        snapshot.add(facts)
        snapshot.warn(*warnings)
    snapshot.add(story_facts(news, None, settings.global_news_article_limit, GENERAL_ARTICLE), news)


async def _benchmark_prices(snapshot: Snapshot, inputs: _Inputs) -> Prices | None:
    market, view = inputs.market, inputs.view
    benchmark = await market.benchmark(view.ticker)
    return await _other_prices(snapshot, market, benchmark, view.as_of) if benchmark else None


async def _other_prices(
    snapshot: Snapshot, market: Market, ticker: str, as_of: AsOf
) -> Prices | None:
    """Prices of a benchmark or macro series, or None. A data folder may lack them unwarned."""
    try:
        prices = await (await market.view(ticker, as_of)).current_prices()
    except (UnknownSymbol, NoData):
        if market.settings.data_dir is None or ticker == market.settings.benchmark_ticker:
            snapshot.warn(f"{ticker} is left out: it has no prices for this date.")
        return None
    except StalePrices:
        snapshot.warn(f"{ticker} is left out: its prices end too long before this date.")
        return None
    except DeskError as error:
        snapshot.warn(f"No prices for {ticker}. {error}")
        return None
    snapshot.warn(*(w if ticker in w else f"{ticker}: {w}" for w in prices.warnings))
    return prices


# Briefs list facts in this order.
_ADD_GROUP: dict[FactGroup, Callable[[Snapshot, _Inputs], Awaitable[None]]] = {
    TECHNICAL_FACTS: _add_technical,
    SIGNAL_FACTS: _add_signals,
    EXPOSURE_FACTS: _add_exposure,
    MOVE_FACTS: _add_moves,
    EARNINGS_FACTS: _add_earnings,
    FILED_RESULTS_FACTS: _add_filed_results,
    IMPLIED_MOVE_FACTS: _add_implied_move,
    FUNDAMENTAL_FACTS: _add_fundamentals,
    MOVE_SINCE_ACCOUNTS_FACTS: _add_move_since_accounts,
    FUND_FACTS: _of_company(fund_facts),
    BUSINESS_FACTS: _of_company(business_facts),
    SEGMENT_FACTS: _add_segments,
    VALUATION_FACTS: _of_company(valuation_facts),
    OWN_HISTORY_FACTS: _add_own_history,
    PEER_FACTS: _add_peers,
    ESTIMATE_FACTS: _add_estimates,
    HISTORY_FACTS: _add_nothing,
    CASE_FACTS: _add_mechanical_cases,
    INSIDER_FACTS: _add_insiders,
    RATING_FACTS: _add_rating_changes,
    CONSENSUS_FACTS: _add_consensus,
    NEWS_FACTS: _add_news,
    SENTIMENT_FACTS: _add_sentiment,
    MACRO_FACTS: _add_macro,
    SWING_FACTS: _add_swing,
}
