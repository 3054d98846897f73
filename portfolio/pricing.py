"""Prices for many tickers at one moment. One that fails or is late holds up no other."""

import asyncio
import datetime as dt
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import TypeVar

from ..core.asof import AsOf, parse_date
from ..core.errors import BadInput, DeskError, clip
from ..core.services import Services
from ..market.errors import StalePrices
from ..market.exchange import Conversion, conversion_at
from ..market.market import Market
from ..market.view import MarketView
from .ledger import Ledger
from .quotes import Quote
from .store import Change, ChangeKind, Depot

T = TypeVar("T")
_LISTED_PROBLEMS = 8
# With all at once, they would share the processor and none would finish until near the end.
_AT_ONCE = 16
_NOT_HELD = {"index": "an index", "fx": "a currency pair", "future": "a future"}


@dataclass(frozen=True)
class Moment:
    """Now, or the end of a past day."""

    now: dt.datetime
    past: dt.date | None

    @classmethod
    def of(cls, services: Services, date: str | dt.date | None) -> "Moment":
        now = services.now()
        today = now.astimezone().date()
        day = today if date is None else parse_date(date)
        # No exchange is more than 13 hours ahead of UTC.
        if day > max(today, (now + dt.timedelta(hours=13)).date()):
            raise BadInput(f"{day} is in the future. Give an earlier date, or none for today.")
        return cls(now, day if day < today else None)

    @property
    def day(self) -> dt.date:
        return self.past or self.now.astimezone().date()

    @property
    def as_of(self) -> AsOf:
        """For data of no exchange. Every source's rate of a day is known by its end in UTC."""
        if self.past is None:
            return AsOf(self.now, self.day, live=True)
        end = dt.datetime.combine(self.past, dt.time.max, dt.UTC)
        return AsOf(min(end, self.now), self.past, live=False)

    def check_appendable(self, depot: Depot) -> None:
        if self.past and depot.changes and self.past < (last := depot.changes[-1].day):
            raise BadInput(
                f"Depot {depot.name} was last changed on {last}, and its ledger is append-only, "
                f"so nothing can be booked on {self.past}. Give a later date, or a new depot_id."
            )

    def stated_at(self, quotes: "Quotes") -> AsOf:
        """When holdings that are stated now count from: on a past day, its last close used."""
        if self.past is None:
            return self.as_of
        closes = [as_of.instant for as_of in quotes.clocks.values()]
        midnight = dt.datetime.combine(self.past, dt.time(), dt.UTC)
        return AsOf(max(closes, default=midnight), self.past, live=False)

    def change(
        self, kind: ChangeKind, quotes: "Quotes", ledger: Ledger, start: int, key: str | None = None
    ) -> Change:
        """A change of the entries from `start` on, known once its prices and rates were."""
        rates = [each.rates[-1].known_at for each in quotes.conversions.values()]
        known_at = max([self.stated_at(quotes).instant, *rates])
        return Change(kind, self.day, known_at, key, ledger.entries[start:])


@dataclass
class Quotes:
    by_ticker: dict[str, Quote] = field(default_factory=dict)
    clocks: dict[str, AsOf] = field(default_factory=dict)
    # Why a ticker has no quote, or only one too old to trade on.
    problems: dict[str, str] = field(default_factory=dict)
    # Into the depot's currency, by the currency that they convert.
    conversions: dict[str, Conversion] = field(default_factory=dict)

    async def converted(self, services: Services, currency: str, when: Moment | AsOf) -> "Quotes":
        """With prices in `currency`. A listing with no rate gets a problem in place of a quote."""
        foreign = {q.currency for q in self.by_ticker.values() if q.currency} - {currency}
        found, missing = await conversions_into(services, sorted(foreign), currency, when)
        quotes = Quotes({}, dict(self.clocks), dict(self.problems), found)
        for ticker, quote in self.by_ticker.items():
            if quote.currency in missing:
                quotes.problems[ticker] = (
                    f"{ticker} is listed in {quote.currency}, and the depot is kept in {currency}. "
                    f"{missing[quote.currency]}"
                )
            else:
                quotes.by_ticker[ticker] = replace(
                    quote, conversion=found.get(quote.currency or "")
                )
        return quotes

    @property
    def prices(self) -> dict[str, Decimal]:
        return {ticker: quote.price for ticker, quote in self.by_ticker.items()}

    def settle(self, ledger: Ledger) -> list[str]:
        """Book the splits and dividends that are due. Returns warnings about the holdings."""
        warnings = [*dict.fromkeys(w for each in self.conversions.values() for w in each.warnings)]
        for ticker, quote in self.by_ticker.items():
            priced_in = quote.conversion.pair.quote if quote.conversion else quote.currency
            assert priced_in in (None, ledger.currency), "quotes must be converted first"
            warnings += [
                f"The cash lacks {ticker}'s dividend of {day}: there is no "
                f"{quote.currency}/{ledger.currency} rate for that day."
                for day in ledger.catch_up(quote)
            ]
        for ticker in ledger.positions:
            if ticker in self.problems:
                used = (
                    "an old price" if ticker in self.by_ticker else "its last price in the ledger"
                )
                warnings.append(f"{ticker} is valued at {used}. {self.problems[ticker]}")
        return abridged(warnings)

    def refusal(self, ticker: str) -> str | None:
        """Why the depot cannot hold `ticker`, if it cannot."""
        if (quote := self.by_ticker.get(ticker)) is None:
            return f"{ticker} has no price. {self.problems[ticker]}"
        if kind := _NOT_HELD.get(quote.instrument.kind):
            return f"{ticker} is {kind}, which a depot cannot hold. Use a fund that tracks it."
        return None

    def currency_of(self, tickers: Iterable[str]) -> str | None:
        """For a new depot: the currency that most of its tickers are listed in."""
        listed = [c for t in tickers if t in self.by_ticker and (c := self.by_ticker[t].currency)]
        return max(listed, key=listed.count, default=None)

    def assumptions(self, tickers: Iterable[str], currency: str) -> list[str]:
        unknown = ", ".join(
            t for t in tickers if t in self.by_ticker and not self.by_ticker[t].currency
        )
        if not unknown:
            return []
        return [f"The currency of {unknown} is unknown, and taken as {currency}."]


def abridged(problems: list[str]) -> list[str]:
    more = len(problems) - _LISTED_PROBLEMS
    return problems if more < 2 else [*problems[:_LISTED_PROBLEMS], f"And {more} more like these."]


def tickers_to_price(ledger: Ledger) -> list[str]:
    """The holdings, and those sold on the last day: its dividend is known only at its close."""
    dealt = [entry for entry in ledger.entries if entry.ticker]
    last = max((entry.date for entry in dealt), default=None)
    sold = [entry.ticker for entry in dealt if entry.ticker and entry.date == last]
    return list(dict.fromkeys([*ledger.positions, *sold]))


async def for_each(
    services: Services, tickers: Iterable[str], work: Callable[[str], Awaitable[T]]
) -> tuple[dict[str, T], dict[str, str]]:
    """The results by ticker, and the reason for each that has none.

    The time limit starts again with each result, so a long list is not late for its length.
    A data folder has none: its files always arrive, however slow the machine.
    """
    slots = asyncio.Semaphore(_AT_ONCE)

    async def in_turn(ticker: str) -> T:
        async with slots:
            return await work(ticker)

    tasks = {ticker: asyncio.ensure_future(in_turn(ticker)) for ticker in dict.fromkeys(tickers)}
    limit, pending = services.settings.quote_timeout_seconds, set(tasks.values())
    timeout = None if services.settings.data_dir else limit
    try:
        while pending:
            done, pending = await asyncio.wait(
                pending, timeout=timeout, return_when=asyncio.FIRST_COMPLETED
            )
            if not done:
                break
        late = {ticker for ticker, task in tasks.items() if not task.done()}
    finally:
        for task in tasks.values():
            task.cancel()
    results, failures = {}, {}
    for ticker, task in tasks.items():
        if ticker in late:
            failures[ticker] = f"No data came within {limit:g} s. Try again."
        elif isinstance(error := task.exception(), DeskError):
            failures[ticker] = clip(services.settings.scrub(str(error)), 240)
        else:
            results[ticker] = task.result()
    return results, failures


async def view_of(services: Services, ticker: str, when: Moment | AsOf) -> MarketView:
    """For a run's clock, the same instant on every exchange: later closes that day stay unseen."""
    market = services.get(Market)
    if isinstance(when, Moment):
        return await market.view(ticker, await market.as_of(ticker, when.past))
    day = (await market.calendar(ticker)).date_at(when.instant)
    return await market.view(ticker, AsOf(when.instant, day, when.live))


async def conversions_into(
    services: Services, currencies: Iterable[str], target: str, when: Moment | AsOf
) -> tuple[dict[str, Conversion], dict[str, str]]:
    """The conversions by the currency that they convert, and why each other one is missing."""
    market, as_of = services.get(Market), when.as_of if isinstance(when, Moment) else when
    return await for_each(
        services, currencies, lambda currency: conversion_at(market, currency, target, as_of)
    )


async def fetch_quotes(
    services: Services, tickers: Iterable[str], when: Moment | AsOf, currency: str | None = None
) -> Quotes:
    """In `currency`. With none, each is in its own, and a ledger needs them `converted` first."""

    async def quote(ticker: str) -> tuple[Quote, AsOf, str | None]:
        view, stale = await view_of(services, ticker, when), None
        try:
            prices = await view.current_prices()
        except StalePrices as error:
            prices, stale = await view.prices(), str(error)
        return Quote(await view.instrument(), prices), view.as_of, stale

    found, failures = await for_each(services, tickers, quote)
    quotes = Quotes(problems=failures)
    for ticker, (quoted, as_of, stale) in found.items():
        quotes.by_ticker[ticker], quotes.clocks[ticker] = quoted, as_of
        if stale:
            quotes.problems[ticker] = stale
    return await quotes.converted(services, currency, when) if currency else quotes
