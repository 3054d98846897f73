"""An append-only ledger in exact decimals. Cash and positions are sums of its entries.

It does no input or output: a depot stores its entries, and a backtest keeps them in memory.
"""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal

from ..core.errors import BadInput
from .money import (
    CENT,
    FREE,
    ZERO,
    Costs,
    ExchangeRate,
    Number,
    exact,
    format_money,
    format_shares,
    split_fraction,
    tradable,
)
from .quotes import Quote

Kind = Literal["cash", "holding", "buy", "sell", "split", "dividend"]


class Rejected(BadInput):
    """An entry that would leave cash or a holding below zero. The ledger is unchanged."""


@dataclass(frozen=True)
class LedgerEntry:
    """`shares` and `cash` are changes. `cash` and `holding` entries are the owner's statements."""

    kind: Kind
    # The session whose shares and prices it is written in.
    date: dt.date
    ticker: str | None = None
    shares: Decimal = ZERO
    cash: Decimal = ZERO
    # Per share: of a fill, of a dividend, or the market's when a holding was stated.
    price: Decimal | None = None
    fee: Decimal = ZERO
    # What a fill lost against the quote, with its rounding to cents.
    slippage: Decimal = ZERO
    # Of a holding entry: what the whole position cost, if the owner said.
    cost: Decimal | None = None
    # Of a listing in another currency: the rate at which the amounts above were converted.
    rate: ExchangeRate | None = None
    # Of a holding entry: `cost` in that currency, if the rates that it was bought at are known.
    local_cost: Decimal | None = None


@dataclass(frozen=True)
class CurrencyBasis:
    """One outlay in the depot's currency and in the listing's. Their ratio is the rate paid."""

    currency: str
    paid: Decimal
    local: Decimal
    # The day whose rate stands in, where the rates that it was bought at are unknown.
    since: dt.date | None = None

    def gain(self, local_value: Decimal, value: Decimal) -> Decimal:
        """The currency's part: the value now, less the value at the rate paid."""
        return value - local_value * self.paid / self.local


@dataclass(frozen=True)
class Position:
    shares: Decimal
    # Of all the shares, fees included, by the average-cost method. None if never stated.
    cost: Decimal | None
    # The last price in the ledger, which stands in when there is no quote.
    price: Decimal
    # None for a listing in the depot's currency.
    basis: CurrencyBasis | None = None


@dataclass(frozen=True)
class Valuation:
    cash: Decimal
    # Market value by ticker, largest first.
    values: Mapping[str, Decimal]

    @property
    def equity(self) -> Decimal:
        return self.cash + sum(self.values.values())

    def weight(self, ticker: str) -> Decimal:
        return self.share_of(self.values.get(ticker, ZERO))

    def share_of(self, amount: Decimal) -> Decimal:
        return amount / self.equity if amount else ZERO


class Ledger:
    """Long only. Cash, prices and costs are all in `currency`: pounds, never pence."""

    def __init__(self, currency: str, entries: Iterable[LedgerEntry] = ()) -> None:
        self.currency = currency
        self.cash = ZERO
        self.positions: dict[str, Position] = {}
        self.entries: list[LedgerEntry] = []
        self._by_ticker: defaultdict[str, list[LedgerEntry]] = defaultdict(list)
        for entry in entries:
            self._append(entry)

    def shares(self, ticker: str) -> Decimal:
        return self.positions[ticker].shares if ticker in self.positions else ZERO

    def value(self, prices: Mapping[str, Number]) -> Valuation:
        """A holding missing from `prices` counts at its last price in the ledger."""
        values = {
            ticker: held.shares * exact(prices.get(ticker, held.price))
            for ticker, held in self.positions.items()
        }
        return Valuation(self.cash, dict(sorted(values.items(), key=lambda item: -item[1])))

    def deposit(self, date: dt.date, amount: Number) -> LedgerEntry:
        """A negative amount is a withdrawal."""
        return self._append(LedgerEntry("cash", date, cash=exact(amount)))

    def state_holding(
        self,
        date: dt.date,
        ticker: str,
        shares: Decimal,
        price: Decimal,
        cost: Decimal | None,
        rate: ExchangeRate | None = None,
        local_cost: Decimal | None = None,
    ) -> LedgerEntry:
        """Make the holding `shares`, moving no cash."""
        change = shares - self.shares(ticker)
        entry = LedgerEntry("holding", date, ticker, change, price=price, cost=cost)
        return self._append(replace(entry, rate=rate, local_cost=local_cost))

    def trade(
        self,
        date: dt.date,
        ticker: str,
        shares: Number,
        price: Number,
        costs: Costs = FREE,
        rate: ExchangeRate | None = None,
    ) -> LedgerEntry:
        """Buy, or with negative `shares` sell. Equity falls by exactly `fee + slippage`.

        For a listing in another currency, `rate` is the one that `price` was converted at.
        """
        shares, quoted = exact(shares), exact(price)
        if not shares or quoted <= 0:
            raise Rejected(f"A trade in {ticker} needs some shares and a price above zero.")
        filled, fee, cash = costs.fill(shares, quoted)
        slippage = -cash - fee - shares * quoted
        kind = "buy" if shares > 0 else "sell"
        entry = LedgerEntry(kind, date, ticker, shares, cash, filled, fee, slippage, rate=rate)
        return self._append(entry)

    def catch_up(self, quote: Quote) -> list[dt.date]:
        """Book the splits and dividends that `quote` knows and the ledger lacks. Repeatable.

        Each goes to the shares held before its ex-date. Call this before trading or valuing.
        A foreign dividend is converted at its ex-date's rate, and waits while that is missing:
        the ex-dates of those that wait are returned.
        """
        history, prices = self._by_ticker.get(quote.ticker), quote.prices
        if not history:
            return []
        # A stated holding already reflects all that came before it.
        since = max((e.date for e in history if e.kind == "holding"), default=history[0].date)
        booked = {(entry.kind, entry.date) for entry in history}
        # On one day the split comes first: that day's dividend is per new share.
        events = sorted(
            [(day, False, ratio) for day, ratio in prices.splits if day > since]
            + [(day, True, amount) for day, amount in prices.dividends if day >= since]
        )
        waiting = []
        for day, is_dividend, size in events:
            if ("dividend" if is_dividend else "split", day) in booked:
                continue
            held = sum(
                (e.shares for e in history if e.date < day or (e.date, e.kind) == (day, "split")),
                ZERO,
            )
            if held <= 0:
                continue
            if is_dividend:
                # `prices` states it in today's shares, and it was paid on that day's.
                paid = exact(size * prices.split_factor(day)) * quote.scale
                if rate := quote.rate_on(day):
                    paid = rate.convert(paid)
                elif quote.conversion:
                    waiting.append(day)
                    continue
                cash = (held * paid).quantize(CENT)
                entry = LedgerEntry("dividend", day, quote.ticker, cash=cash, price=paid, rate=rate)
            else:
                entry = LedgerEntry("split", day, quote.ticker, after_split(held, size) - held)
            self._append(entry)
        return waiting

    def _append(self, entry: LedgerEntry) -> LedgerEntry:
        if self.cash + entry.cash < 0:
            raise Rejected(
                f"This needs {format_money(-entry.cash, self.currency)}, and there is "
                f"{format_money(self.cash, self.currency)} in cash."
            )
        if entry.ticker is not None:
            if entry.kind != "dividend":
                self._move(entry.ticker, entry)
            self._by_ticker[entry.ticker].append(entry)
        self.cash += entry.cash
        self.entries.append(entry)
        return entry

    def _move(self, ticker: str, entry: LedgerEntry) -> None:
        before = self.positions.get(ticker, Position(ZERO, ZERO, ZERO))
        shares, cost = before.shares + entry.shares, before.cost
        if shares < 0:
            raise Rejected(
                f"Cannot sell {format_shares(-entry.shares)} {ticker}: "
                f"{format_shares(before.shares)} are held, and a depot is never short."
            )
        if shares == 0:
            self.positions.pop(ticker, None)
            return
        if entry.kind == "holding":
            cost = entry.cost
        elif cost is not None and entry.kind == "buy":
            cost -= entry.cash
        elif cost is not None and entry.kind == "sell":
            cost = cost * shares / before.shares
        price = before.price * before.shares / shares if entry.price is None else entry.price
        self.positions[ticker] = Position(shares, cost, price, _basis(before, entry, shares))


def _basis(before: Position, entry: LedgerEntry, shares: Decimal) -> CurrencyBasis | None:
    """After `entry`, which leaves `shares`. Like cost, it follows the average method."""
    basis, rate = before.basis, entry.rate
    if entry.kind == "split":
        return basis
    if entry.kind == "sell":
        kept = shares / before.shares
        return basis and replace(basis, paid=basis.paid * kept, local=basis.local * kept)
    if rate is None:
        return None
    if entry.kind == "holding":
        if entry.cost and entry.local_cost:
            return CurrencyBasis(rate.currency, entry.cost, entry.local_cost)
        paid = entry.cost or shares * (entry.price or ZERO)
        return CurrencyBasis(rate.currency, paid, paid / rate.value, entry.date)
    if not before.shares:
        basis = CurrencyBasis(rate.currency, ZERO, ZERO)
    if basis is None or basis.currency != rate.currency:
        return None
    return replace(basis, paid=basis.paid - entry.cash, local=basis.local - entry.cash / rate.value)


def after_split(shares: Decimal, ratio: float) -> Decimal:
    fraction = split_fraction(ratio)
    return tradable(shares * fraction.numerator / fraction.denominator, fractional=True)
