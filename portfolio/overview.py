"""A depot valued at one moment, as data and as text."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

from ..core.facts import format_price
from ..core.formats.markdown import table
from ..core.services import Services
from .exposure import (
    CORRELATION_SESSIONS,
    Concentration,
    concentration,
    correlation,
    recent_returns,
)
from .ledger import Ledger
from .money import ZERO, exact, format_money, format_shares, number
from .pricing import Moment, Quotes, fetch_quotes, tickers_to_price
from .store import DepotStore

_LISTED_PAIRS = 3


@dataclass(frozen=True)
class ValuedPosition:
    """Money is in the depot's currency, and weights and gains are fractions."""

    shares: float
    price: float
    # None if there is no quote, and the price is the ledger's last.
    price_date: dt.date | None
    stale: bool
    market_value: float
    weight: float
    # Of the whole position. None if the owner never stated it.
    cost: float | None
    gain: float | None
    # The listing's currency, and the price in it. None if there is no quote, or it is unknown.
    currency: str | None = None
    local_price: float | None = None
    # In money: the value now, less the value at the exchange rate paid. None at home.
    currency_gain: float | None = None
    # The day that `currency_gain` counts from, where the rates paid are unknown.
    currency_gain_since: dt.date | None = None


@dataclass(frozen=True)
class RateUsed:
    # What one unit of the foreign currency is worth in the depot's.
    rate: float
    date: dt.date | None
    source: str


@dataclass(frozen=True)
class CorrelatedPair:
    tickers: tuple[str, str]
    correlation: float


@dataclass(frozen=True)
class Overview:
    depot_id: str
    date: dt.date
    currency: str
    cash: float
    cash_weight: float
    total_equity: float
    dividends: float
    # Fees and slippage.
    costs: float
    positions: dict[str, ValuedPosition]
    # By foreign currency.
    rates: dict[str, RateUsed]
    # Of the holdings together. None if none has one.
    currency_gain: float | None
    concentration: Concentration | None
    most_correlated: list[CorrelatedPair]
    warnings: list[str]
    ledger: Ledger

    @property
    def data(self) -> dict[str, Any]:
        """All but the ledger. Fractions are rounded only here, so that none is rounded twice."""
        positions = {
            ticker: replace(p, weight=round(p.weight, 4), gain=p.gain and round(p.gain, 4))
            for ticker, p in self.positions.items()
        }
        own = {name: value for name, value in vars(self).items() if name != "ledger"}
        return own | {"cash_weight": round(self.cash_weight, 4), "positions": positions}

    @property
    def text(self) -> str:
        lines = [
            f"## Depot {self.depot_id} on {self.date}",
            f"Equity {format_money(self.total_equity, self.currency)}, of which cash "
            f"{format_money(self.cash, self.currency)} ({self.cash_weight:.1%}). "
            f"Dividends so far {self.dividends:,.2f}; fees and slippage {self.costs:,.2f}.",
        ]
        if self.positions:
            header = ("Ticker", "Shares", "Price", "As of", "Value", "Weight", "Gain on cost")
            rows = [_row(*item, self.currency) for item in self.positions.items()]
            if self.rates:
                header += ("Currency's part",)
                rows = [
                    (*row, _currency_part(held))
                    for row, held in zip(rows, self.positions.values(), strict=True)
                ]
            lines.append(table(header, rows, padded=True))
        if self.rates:
            lines.append(self._rates_text)
        if spread := self.concentration:
            top = f" and the top three are {spread.top_three_weight:.1%}"
            lines.append(
                f"Concentration: {spread.largest} is {spread.largest_weight:.1%} of equity"
                f"{top if len(self.positions) > 3 else ''}, as concentrated as "
                f"{spread.effective_positions:.1f} equal holdings."
            )
        if pairs := self.most_correlated:
            listed = ", ".join(f"{'/'.join(p.tickers)} {p.correlation:.2f}" for p in pairs)
            lines.append(f"Most correlated over {CORRELATION_SESSIONS} sessions: {listed}.")
        return "\n\n".join([*lines, *(f"Note: {note}" for note in self.warnings)])

    @property
    def _rates_text(self) -> str:
        used = "; ".join(
            f"1 {code} = {each.rate:.6g} {self.currency} ({each.source}, {each.date})"
            for code, each in self.rates.items()
        )
        text = f"Values are in {self.currency}, at {used}."
        if self.currency_gain is None:
            return text
        return f"{text} Exchange rates account for {self.currency_gain:+z,.2f} of the gain."


async def read_depot(
    services: Services, depot_id: str | None, date: str | dt.date | None = None
) -> Overview:
    """Stores nothing: splits and dividends since the last change are worked out afresh."""
    moment, store = Moment.of(services, date), services.get(DepotStore)
    depot = await store.load(depot_id)
    ledger = depot.opened_ledger(moment.past)
    quotes = await fetch_quotes(services, tickers_to_price(ledger), moment, depot.currency)
    return overview_of(depot.name, ledger, quotes, moment.day)


def overview_of(
    name: str, ledger: Ledger, quotes: Quotes, day: dt.date, notes: Sequence[str] = ()
) -> Overview:
    warnings = [*notes, *quotes.settle(ledger)]
    valuation = ledger.value(quotes.prices)
    positions, currency_gains = {}, []
    for ticker, value in valuation.values.items():
        held, quote = ledger.positions[ticker], quotes.by_ticker.get(ticker)
        basis, from_currency = held.basis, None
        if basis and quote and quote.conversion and basis.currency == quote.currency:
            from_currency = basis.gain(held.shares * quote.local_price, value)
            currency_gains.append(from_currency)
        positions[ticker] = ValuedPosition(
            shares=number(held.shares),
            price=number(quote.price if quote else held.price),
            price_date=quote and quote.date,
            stale=ticker in quotes.problems,
            market_value=number(value, 2),
            weight=number(valuation.weight(ticker)),
            cost=None if held.cost is None else number(held.cost, 2),
            gain=number(value / held.cost - 1) if held.cost else None,
            currency=quote and quote.currency,
            local_price=number(quote.local_price) if quote else None,
            currency_gain=None if from_currency is None else number(from_currency, 2),
            currency_gain_since=basis.since if basis else None,
        )
    dividends = (entry.cash for entry in ledger.entries if entry.kind == "dividend")
    return Overview(
        depot_id=name,
        date=day,
        currency=ledger.currency,
        cash=number(ledger.cash),
        cash_weight=number(valuation.share_of(ledger.cash)),
        total_equity=number(valuation.equity, 2),
        dividends=number(sum(dividends, ZERO), 2),
        costs=number(sum((e.fee + e.slippage for e in ledger.entries), ZERO), 2),
        positions=positions,
        rates={
            code: RateUsed(each.latest, each.date, each.source)
            for code, each in quotes.conversions.items()
            if any(held.currency == code for held in positions.values())
        },
        currency_gain=number(sum(currency_gains, ZERO), 2) if currency_gains else None,
        concentration=concentration(valuation),
        most_correlated=_most_correlated(ledger, quotes),
        warnings=warnings,
        ledger=ledger,
    )


def _row(ticker: str, position: ValuedPosition, currency: str) -> tuple[str, ...]:
    price = format_price(position.price)
    if position.local_price is not None and position.currency not in (None, currency):
        price = f"{format_price(position.local_price)} {position.currency}"
    priced_on = str(position.price_date or "")
    return (
        ticker,
        format_shares(exact(position.shares)),
        price,
        f"{priced_on} stale".strip() if position.stale else priced_on,
        f"{position.market_value:,.2f}",
        f"{position.weight:.1%}",
        "" if position.gain is None else f"{position.gain:+z.1%}",
    )


def _currency_part(position: ValuedPosition) -> str:
    if position.currency_gain is None:
        return ""
    money = f"{position.currency_gain:+z,.2f}"
    if position.currency_gain_since or not position.cost:
        return f"{money} since {position.currency_gain_since}"
    return f"{position.currency_gain / position.cost:+z.1%} ({money})"


def _most_correlated(ledger: Ledger, quotes: Quotes) -> list[CorrelatedPair]:
    held = {
        ticker: quote for ticker, quote in quotes.by_ticker.items() if ticker in ledger.positions
    }
    returns = {ticker: recent_returns(quote) for ticker, quote in sorted(held.items())}
    pairs = [
        (value, (one, other))
        for one, other in combinations(returns, 2)
        if (value := correlation(returns[one], returns[other])) is not None
    ]
    return [
        CorrelatedPair(tickers, round(value, 2))
        for value, tickers in sorted(pairs, reverse=True)[:_LISTED_PAIRS]
    ]
