"""A generated market of fictional companies. It answers for no real ticker."""

import datetime as dt
import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import anyio.to_thread

from ..calendars import load_calendar
from ..errors import NotCovered, UnknownSymbol
from ..kinds.base import TickerPeriod, serves
from ..kinds.documents import DOCUMENTS, Document
from ..kinds.economy import ECONOMY, Observation, Vintage
from ..kinds.news import NEWS
from ..kinds.options import STRADDLES, Expiring, Straddle
from ..kinds.profiles import ESTIMATES, Estimate
from ..kinds.rates import EXCHANGE_RATES, Pair, Rate
from ..kinds.statements import STATEMENTS
from ..records import Article, Bar, Instrument, PriceHistory, Records, Statement
from .base import Source
from .demo_accounts import Firm, estimates_of, statements_of
from .demo_economy import observations, straddle
from .demo_filings import demo_filings

FIRST_DAY = dt.date(2021, 1, 4)


@dataclass(frozen=True)
class Company:
    name: str
    price: float
    yearly_drift: float
    yearly_volatility: float
    # Of the first quarter, in USD. None for the index.
    revenue: float | None
    sector: str | None = None
    industry: str | None = None


_MAKERS = ("Industrials", "Imaginary goods")
COMPANIES = {
    "ANVIL.DEMO": Company("Cloud Anvil Works (fictional)", 60, 0.16, 0.28, 2.1e9, *_MAKERS),
    "BRINE.DEMO": Company("Lunar Brine Mining (fictional)", 140, -0.08, 0.42, 0.8e9, *_MAKERS),
    "QUILL.DEMO": Company("Clockwork Quill Press (fictional)", 45, 0.05, 0.18, 1.3e9, *_MAKERS),
    "VAULT.DEMO": Company(
        "Paper Vault Bank (fictional)", 35, 0.06, 0.24, 0.9e9, "Financials", "Banks"
    ),
    "INDEX.DEMO": Company("Imaginary Market Index (fictional)", 400, 0.07, 0.15, None),
    "KITE.DEMO": Company("Indoor Kite Company (fictional)", 80, 0.08, 0.26, 1.5e9, *_MAKERS),
    "LOOM.DEMO": Company("Moonbeam Loom Mills (fictional)", 30, 0.02, 0.22, 1.1e9, *_MAKERS),
}
# The other companies are there so that each maker has three peers, which a median takes.
INDEX_MEMBERS = ("ANVIL.DEMO", "BRINE.DEMO", "QUILL.DEMO", "VAULT.DEMO")
# In dollars, where each currency's generated rate starts and what it keeps returning to.
_CURRENCIES = {"USD": 1.0, "EUR": 1.1, "GBP": 1.3, "CHF": 1.15, "CAD": 0.75, "JPY": 0.007}
_GOOD_NEWS = ("wins a large order", "raises its outlook", "is upgraded after strong demand")
_BAD_NEWS = ("warns of weak demand", "faces a lawsuit over delays", "is downgraded as costs rise")
_OTHER_NEWS = ("names a new operations chief", "sets a date for its investor day")


class DemoSource(Source):
    name = "generated demo market"

    def __init__(self, now: Callable[[], dt.datetime]) -> None:
        self._now = now

    async def instrument(self, ticker: str) -> Instrument:
        company = _company(ticker)
        kind = "stock" if company.revenue else "index"
        return Instrument(
            ticker, company.name, "Demo Exchange", "USD", kind, company.sector, company.industry
        )

    async def companies(self, industry: str | None = None) -> Sequence[Instrument]:
        return [await self.instrument(ticker) for ticker in COMPANIES]

    async def prices(self, ticker: str) -> PriceHistory:
        return PriceHistory(self.name, await self._bars(ticker))

    @serves(STATEMENTS)
    async def statements(self, ticker: str) -> Records[Statement]:
        firm = _firm(ticker)
        return Records(self.name, statements_of(firm, self._now().year) if firm else [])

    @serves(ESTIMATES)
    async def estimates(self, ticker: str) -> Records[Estimate]:
        firm = _firm(ticker)
        return Records(self.name, list(estimates_of(firm, self._now())) if firm else [])

    @serves(DOCUMENTS)
    async def documents(self, period: TickerPeriod) -> Records[Document]:
        statements = (await self.statements(period.ticker)).items
        written = demo_filings(period.ticker, _company(period.ticker).name, statements)
        return Records(self.name, [each for each in written if each.published >= period.first])

    @serves(NEWS)
    async def news(self, period: TickerPeriod) -> Records[Article]:
        bars, first = await self._bars(period.ticker), period.first
        recent = [bar for bar in bars if first <= bar.date <= period.last]
        return Records(self.name, [_article(period.ticker, bar) for bar in recent])

    @serves(ECONOMY)
    async def economy(self, vintage: Vintage) -> Records[Observation]:
        return Records(self.name, list(observations(vintage)))

    @serves(STRADDLES)
    async def straddles(self, asked: Expiring) -> Records[Straddle]:
        last, calendar = (await self._bars(asked.ticker))[-1], load_calendar("XNYS")
        volatility = _company(asked.ticker).yearly_volatility
        quoted = straddle(last.close, volatility, asked.around, calendar, last.date)
        return Records(self.name, [quoted])

    @serves(EXCHANGE_RATES)
    async def rates(self, pair: Pair) -> Records[Rate]:
        if not set(pair) <= set(_CURRENCIES):
            raise NotCovered(f"The demo market has rates only for {', '.join(_CURRENCIES)}.")
        return Records(self.name, await anyio.to_thread.run_sync(_rates, pair, self._now()))

    async def _bars(self, ticker: str) -> list[Bar]:
        return await anyio.to_thread.run_sync(_bars, ticker, self._now())


def _company(ticker: str) -> Company:
    if ticker not in COMPANIES:
        raise UnknownSymbol(
            f"The demo market is fictional and has no {ticker}. Choose one of "
            f"{', '.join(COMPANIES)}, or start without --demo for real data."
        )
    return COMPANIES[ticker]


def _bars(ticker: str, now: dt.datetime) -> list[Bar]:
    return _bars_until(ticker, load_calendar("XNYS").last_closed(now))


@lru_cache(maxsize=2 * len(COMPANIES))
def _bars_until(ticker: str, last_day: dt.date) -> list[Bar]:
    """One seeded walk from FIRST_DAY. A day's bar never changes: stored calls are scored on it."""
    company, rng = _company(ticker), random.Random(ticker)
    sigma = company.yearly_volatility / math.sqrt(252)
    close, bars = company.price, []
    for index, day in enumerate(load_calendar("XNYS").between(FIRST_DAY, last_day)):
        anchor = company.price * math.exp(company.yearly_drift * index / 252)
        open_ = close * math.exp(rng.gauss(0, sigma / 3))
        close = open_ * math.exp(rng.gauss(0.01 * math.log(anchor / close), sigma))
        high = max(open_, close) * (1 + abs(rng.gauss(0, sigma / 2)))
        low = min(open_, close) * (1 - abs(rng.gauss(0, sigma / 2)))
        volume = round(3e6 * rng.lognormvariate(0, 0.3))
        bars.append(
            Bar(day, round(open_, 2), round(high, 2), round(low, 2), round(close, 2), volume)
        )
    return bars


def _rates(pair: Pair, now: dt.datetime) -> list[Rate]:
    calendar = load_calendar("XNYS")
    days = calendar.between(FIRST_DAY, calendar.last_closed(now))
    base, quote = (_in_dollars(currency, len(days)) for currency in pair)
    rows = zip(days, base, quote, strict=True)
    return [Rate(day, one / other, calendar.close_of(day)) for day, one, other in rows]


@lru_cache(maxsize=8)
def _in_dollars(currency: str, sessions: int) -> list[float]:
    rng, away, values = random.Random(currency), 0.0, []
    for _ in range(sessions):
        away = 0.995 * away + rng.gauss(0, 0 if currency == "USD" else 0.005)
        values.append(_CURRENCIES[currency] * math.exp(away))
    return values


def _firm(ticker: str) -> Firm | None:
    company = _company(ticker)
    if company.revenue is None:
        return None
    shares, is_bank = company.revenue * 10 / company.price, company.industry == "Banks"
    return Firm(ticker, FIRST_DAY.year, company.revenue, shares, company.yearly_drift, is_bank)


def _article(ticker: str, bar: Bar) -> Article:
    move = bar.close / (bar.open or bar.close) - 1
    events = _GOOD_NEWS if move > 0.004 else _BAD_NEWS if move < -0.004 else _OTHER_NEWS
    event = random.Random(f"{ticker} {bar.date}").choice(events)
    return Article(
        title=f"{_company(ticker).name} {event}",
        summary="A generated story about a company that does not exist.",
        publisher="Demo Wire",
        url=None,
        known_at=dt.datetime.combine(bar.date, dt.time(15), dt.UTC),
    )
