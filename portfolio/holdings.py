"""Storing the holdings and cash that the user states for a depot."""

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import chain

from ..core.errors import BadInput, clip
from ..core.services import Services
from ..core.tickers import parse_ticker
from .ledger import Ledger, Position
from .money import CENT, ZERO, Number, exact, format_money, format_shares, times_apart
from .overview import Overview, overview_of
from .pricing import Moment, Quotes, abridged, fetch_quotes, tickers_to_price
from .quotes import Quote, major_unit
from .store import Change, Depot, DepotStore

MAX_HOLDINGS = 100
MAX_AMOUNT = Decimal(10) ** 12
USUAL_CURRENCY = "USD"
# A cost this many times the price of a listing in pence was probably given in pence.
_SUSPECT_COST = 20
# A cost this many times from the value may mix up one share and all of them, if taking it the
# other way would bring it within the second factor of the price.
_FAR_COST, _NEAR_PRICE = 8, 3


@dataclass(frozen=True)
class Holding:
    ticker: str
    shares: Number
    # Of all the shares together, in the depot's currency.
    cost: Number | None = None
    # What the broker says it is listed in. It catches a symbol that means another listing here.
    currency: str | None = None
    # The same outlay in the listing's whole currency. With `cost`, it gives the rate paid.
    local_cost: Number | None = None

    @classmethod
    def at(
        cls, ticker: str, shares: Number, each: Number | None, local_each: Number | None = None
    ) -> "Holding":
        """From the cost of one share, in the depot's currency and in the listing's."""
        cost, local = (None if c is None else exact(shares) * exact(c) for c in (each, local_each))
        return cls(ticker, shares, cost, local_cost=local)


@dataclass(frozen=True)
class HoldingsStatement:
    holdings: Sequence[Holding] = ()
    cash: Number | None = None
    currency: str | None = None
    # Whether it lists everything, so that holdings it does not name are removed.
    complete: bool = False
    warnings: Sequence[str] = ()


def opening(ledger: Ledger) -> Change:
    """A depot's opening cash. It holds no market information, so it counts on past dates too."""
    beginning = dt.datetime.min.replace(tzinfo=dt.UTC)
    return Change("opening", beginning.date(), beginning, entries=list(ledger.entries))


async def set_holdings(
    services: Services,
    depot_id: str | None,
    statement: HoldingsStatement,
    date: str | dt.date | None = None,
    *,
    dry_run: bool = False,
) -> Overview:
    """Store all of the statement or none of it. A depot that does not exist is opened."""
    store, moment = services.get(DepotStore), Moment.of(services, date)
    stated = _checked(statement.holdings)
    cash = None if statement.cash is None else _amount(statement.cash, "cash")
    name = await store.choose(depot_id)
    known = await store.find(name)
    wanted = [ticker for ticker, holding in stated.items() if holding.shares]
    held = tickers_to_price(known.ledger()) if known else []
    local = await fetch_quotes(services, [*wanted, *held], moment)
    currency = checked_currency(statement.currency) or (known and known.currency)
    currency = currency or local.currency_of(wanted) or USUAL_CURRENCY
    # A run at that day's close sees these amounts, so no rate in them may be from after it.
    quotes = await local.converted(services, currency, moment.stated_at(local))
    notes = [*statement.warnings, *quotes.assumptions(wanted, currency)]

    booking = _Booking(stated, cash, statement.complete, quotes, moment, notes, dry_run)
    initial_cash = exact(services.settings.depot_initial_cash)
    if dry_run:
        depot = known or Depot(name, currency)
        depot.check_currency(currency)
        ledger, _ = booking.onto(depot, initial_cash)
    else:
        async with store.editing(name, currency) as editor:
            ledger, change = booking.onto(editor.depot, initial_cash)
            if change:
                await editor.append(change)
    quotes = await local.converted(services, currency, moment)
    return overview_of(name, ledger, quotes, moment.day, notes)


@dataclass(frozen=True)
class _Booking:
    stated: Mapping[str, Holding]
    cash: Decimal | None
    complete: bool
    quotes: Quotes
    moment: Moment
    notes: list[str]
    dry_run: bool

    def onto(self, depot: Depot, initial_cash: Decimal) -> tuple[Ledger, Change | None]:
        """The ledger afterwards, and the change to store if there is one. Adds to `notes`."""
        stated, cash, quotes, moment = dict(self.stated), self.cash, self.quotes, self.moment
        wanted = [holding for holding in stated.values() if holding.shares]
        moment.check_appendable(depot)
        _refuse_unfit(wanted, quotes, depot.currency)
        ledger = depot.ledger()
        start = len(ledger.entries)
        quotes.settle(ledger)
        if not depot.changes:
            if cash is None:
                cash = ZERO if wanted else initial_cash
                self.notes.append(
                    f"No cash was given, so it is {format_money(cash, depot.currency)}."
                )
            opened = "This would open" if self.dry_run else "Opened"
            self.notes.insert(0, f"{opened} depot {depot.name}, in {depot.currency}.")
        if cash is not None and (cash != ledger.cash or not depot.changes):
            ledger.deposit(moment.day, cash - ledger.cash)
        if cash is not None and (behind := [t for t in ledger.positions if t in quotes.problems]):
            self.notes.append(
                f"Dividends still unknown for {', '.join(behind)} will be added to this cash "
                "when their prices arrive. If it includes them already, set it again then."
            )
        if self.complete and (gone := [t for t in ledger.positions if t not in stated]):
            stated |= {ticker: Holding(ticker, 0) for ticker in gone}
            self.notes.append(f"Removed, as no longer listed: {', '.join(gone)}.")
        notes = [_apply_statement(ledger, each, quotes, moment.day) for each in stated.values()]
        self.notes.extend(abridged([*chain.from_iterable(notes)]))
        if len(ledger.positions) > MAX_HOLDINGS:
            raise BadInput(f"A depot takes {MAX_HOLDINGS} holdings. Spread them over several.")
        if not depot.changes and not wanted:
            return ledger, opening(ledger)
        if any(entry.kind in ("cash", "holding") for entry in ledger.entries[start:]):
            return ledger, moment.change("statement", quotes, ledger, start)
        return ledger, None


def _apply_statement(ledger: Ledger, holding: Holding, quotes: Quotes, day: dt.date) -> list[str]:
    ticker, shares = holding.ticker, exact(holding.shares)
    before, quote = ledger.positions.get(ticker), quotes.by_ticker.get(ticker)
    cost = None if holding.cost is None else exact(holding.cost)
    local = None if holding.local_cost is None else exact(holding.local_cost)
    rate = quote.rate if quote else None
    if rate is None:
        cost, local = local if cost is None else cost, None
    if shares == ledger.shares(ticker) and (before is None or _costs_agree(before, cost, local)):
        return []
    if quote is None:
        # Only a removal gets this far, so that a delisted holding can be taken out.
        ledger.state_holding(day, ticker, shares, ledger.positions[ticker].price, None)
        return []
    notes = []
    if rate and quote.conversion and local is not None and cost is None:
        cost, local = rate.convert(local), None
        notes.append(
            f"The cost of {ticker} is known only in {rate.currency}, and was converted at the "
            f"rate of {quote.conversion.date}. Its gain leaves out what the currency did earlier."
        )
    ledger.state_holding(quotes.clocks[ticker].date, ticker, shares, quote.price, cost, rate, local)
    if shares and cost is None and before and before.cost is not None:
        return [f"The cost of {ticker} is now unknown. Give it with the new number of shares."]
    return notes + (_doubts_about_cost(quote, shares, cost) if shares and cost else [])


def _doubts_about_cost(quote: Quote, shares: Decimal, cost: Decimal) -> list[str]:
    times = float(cost / (shares * quote.price))
    if quote.scale != 1 and times > _SUSPECT_COST:
        return [
            f"The cost of {quote.ticker} is over {_SUSPECT_COST} times its value. If it was given "
            f"in {quote.instrument.currency}, set it again in the depot's currency."
        ]
    apart = times_apart(times)
    if apart > _FAR_COST and times_apart(apart, float(shares)) < _NEAR_PRICE:
        return [
            f"All {format_shares(shares)} shares of {quote.ticker} cost {cost:,.2f}, {times:.3g} "
            "times their value. Check that no cost of one share was taken for a total, or the "
            "reverse."
        ]
    return []


def _costs_agree(held: Position, cost: Decimal | None, local: Decimal | None) -> bool:
    """Whether a statement says nothing new, so that repeating it keeps the rate paid."""
    same_local = local is None or (held.basis is not None and abs(held.basis.local - local) < CENT)
    return cost in (None, held.cost) and same_local and (local is None or held.cost is not None)


def _checked(holdings: Sequence[Holding]) -> dict[str, Holding]:
    if len(holdings) > MAX_HOLDINGS:
        raise BadInput(
            f"These are {len(holdings)} holdings, and a depot takes {MAX_HOLDINGS}. "
            "Spread them over several."
        )
    stated = {}
    for holding in holdings:
        ticker = parse_ticker(holding.ticker)
        if ticker in stated:
            raise BadInput(f"{ticker} is given twice. Give it once, with all its shares.")
        shares = _amount(holding.shares, f"The shares of {ticker}")
        cost, local = (
            None if amount is None else _amount(amount, f"The cost of {ticker}")
            for amount in (holding.cost, holding.local_cost)
        )
        stated[ticker] = Holding(ticker, shares, cost, holding.currency, local)
    return stated


def _amount(number: Number, what: str) -> Decimal:
    amount = exact(number)
    if not amount.is_finite() or not 0 <= amount <= MAX_AMOUNT:
        raise BadInput(
            f"{what} must be from 0 to {MAX_AMOUNT:,}, not {clip(str(amount))}. "
            "A depot has no short positions and no margin."
        )
    # Rounding alone would pad a shorter amount with zeros.
    return amount if amount == round(amount, 12) else round(amount, 12)


def checked_currency(text: str | None) -> str | None:
    if text is None:
        return None
    code, scale = major_unit(text.strip())
    if scale != 1:
        raise BadInput(f"{text} is a hundredth of {code}. Give {code}, and amounts in {code}.")
    if not (code.isascii() and code.isalpha() and (len(code) == 3 or code == "USDT")):
        raise BadInput(f"{clip(text)!r} is not a currency. Give its code, such as USD or EUR.")
    return code


def _refuse_unfit(holdings: Sequence[Holding], quotes: Quotes, currency: str) -> None:
    problems = []
    for holding in holdings:
        quote = quotes.by_ticker.get(holding.ticker)
        if quote and holding.currency and holding.currency != (quote.currency or currency):
            problems.append(
                f"The file has {holding.ticker} in {holding.currency}, and that symbol is listed "
                f"in {quote.currency or currency}. Add its exchange's suffix, as in SAP.DE."
            )
        elif refusal := quotes.refusal(holding.ticker):
            problems.append(refusal)
    if problems:
        raise BadInput(" ".join([*abridged(problems), "Nothing was stored."]))
