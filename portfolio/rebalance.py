"""Bringing a depot in line with ratings: as a preview, or booked once."""

import datetime as dt
import json
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from ..core.errors import BadInput
from ..core.ratings import ACTION_OF
from ..core.services import Services
from ..memory.records import NewCall
from .allocation import STYLES, StyleName, allocate
from .holdings import USUAL_CURRENCY, opening
from .ledger import Ledger, Rejected
from .money import Costs, format_money
from .pricing import Moment, Quotes, abridged, fetch_quotes, tickers_to_price
from .rebalance_report import Signal, Worksheet
from .risk import values_of
from .risk_model import RiskModel, risk_model
from .signals import given_signals, signal_key, standing_signals
from .store import Depot, DepotStore


async def open_if_missing(services: Services, depot_id: str, tickers: list[str]) -> None:
    """Open a depot with the usual cash, in the currency that most of `tickers` are listed in."""
    store, moment = services.get(DepotStore), Moment.of(services, None)
    name = await store.choose(depot_id)
    if await store.find(name) is None:
        quotes = await fetch_quotes(services, tickers, moment)
        async with store.editing(name, quotes.currency_of(tickers) or USUAL_CURRENCY) as editor:
            if not editor.depot.changes:
                await editor.append(opening(_funded(services, editor.depot, moment)))


async def rebalance(
    services: Services,
    depot_id: str | None,
    style: StyleName,
    ratings: Mapping[str, str | NewCall] | None = None,
    *,
    date: str | dt.date | None = None,
    execute: bool = False,
    memory_id: str | None = None,
    max_tickers: int | None = None,
) -> dict[str, Any]:
    """The report, as JSON data. With no `ratings`, the desk's standing decisions are used.

    A depot that does not exist is opened, if this executes.
    """
    store, moment = services.get(DepotStore), Moment.of(services, date)
    name = await store.choose(depot_id)
    known = await store.find(name)
    held = tickers_to_price(known.ledger(moment.past)) if known else []
    if ratings is None:
        signals, notes = await standing_signals(services, known, style, moment, memory_id)
    else:
        signals, notes = await given_signals(services, ratings, moment, memory_id), []
    if max_tickers is not None and len(signals) > max_tickers:
        raise BadInput(
            f"These are {len(signals)} ratings, and one reply can report on {max_tickers}. "
            "Give fewer, or use `tickerdesk portfolio rebalance`."
        )
    quotes = await fetch_quotes(services, [*signals, *held], moment)
    depot = known or Depot(name, quotes.currency_of(signals) or USUAL_CURRENCY)
    quotes = await quotes.converted(services, depot.currency, moment)
    model = await _risk_model(services, depot, signals, quotes, moment)
    order = _Order(services, moment, style, signals, quotes, model, notes)
    if not execute:
        if order.was_booked(depot):
            return repeated(await store.report_of(name, order.key()))
        return order.work_out(depot).report(executed=False)
    async with store.editing(name, depot.currency) as editor:
        depot = editor.depot
        if not order.was_booked(depot):
            moment.check_appendable(depot)
            sheet = order.work_out(depot)
            report = sheet.report(executed=True)
            if not depot.changes:
                await editor.append(opening(_funded(services, depot, moment)))
            if sheet.trades:
                change = moment.change("rebalance", quotes, sheet.ledger, sheet.start, order.key())
                await editor.append(change, report)
            return report
    return repeated(await store.report_of(name, order.key()))


@dataclass(frozen=True)
class _Order:
    services: Services
    moment: Moment
    style: StyleName
    signals: Mapping[str, Signal]
    quotes: Quotes
    model: RiskModel
    notes: list[str]

    def key(self) -> str:
        usable = (ticker for ticker in self.signals if not self._refusal(ticker))
        return json.dumps(sorted(map(self._signal_key, usable)))

    def was_booked(self, depot: Depot) -> bool:
        """True if this was the depot's last change, or is a past one that others have followed."""
        same = [change for change in depot.changes if change.key == self.key()]
        if not same:
            return False
        last = depot.changes[-1]
        return same[-1] is last or (self.moment.past is not None and self.moment.past < last.day)

    def work_out(self, depot: Depot) -> Worksheet:
        settings, quotes = self.services.settings, self.quotes
        notes = [*self.notes, *quotes.assumptions(self.signals, depot.currency)]
        if depot.changes:
            ledger = depot.opened_ledger(self.moment.past)
        else:
            ledger = _funded(self.services, depot, self.moment)
            cash = format_money(ledger.cash, depot.currency)
            notes.append(f"Depot {depot.name} is new, and starts with {cash}.")
        refused = {t: why for t in self.signals if (why := self._refusal(t))}
        if len(refused) == len(self.signals) and not any(
            s.objection for s in self.signals.values()
        ):
            raise BadInput(" ".join(["Nothing can be traded.", *abridged([*refused.values()])]))
        start = len(ledger.entries)
        notes += quotes.settle(ledger)
        halved = [t for t in self.signals if t not in refused and self._was_halved(t, depot)]
        if unrated := [ticker for ticker in ledger.positions if ticker not in self.signals]:
            notes.append(f"Holdings with no rating stay as they are: {', '.join(unrated)}.")
        if halved:
            notes.append(f"Already reduced on this rating: {', '.join(halved)}.")
        usable = {t: s for t, s in self.signals.items() if t not in refused and t not in halved}
        notes += abridged([note for signal in usable.values() for note in signal.caveats])
        costs = Costs(settings.depot_commission_bps, settings.depot_slippage_bps)
        targets = allocate(
            ledger,
            {ticker: signal.rating for ticker, signal in usable.items()},
            quotes.prices,
            STYLES[self.style],
            costs,
            fractional=[ticker for ticker in usable if quotes.by_ticker[ticker].fractional],
            confidence={ticker: signal.confidence or 0 for ticker, signal in usable.items()},
        )
        sheet = Worksheet(
            depot_id=depot.name,
            style=self.style,
            moment=self.moment,
            signals=self.signals,
            quotes=quotes,
            model=self.model,
            costs=costs,
            before=Ledger(ledger.currency, ledger.entries),
            ledger=ledger,
            start=start,
            targets=targets,
            refused=refused,
            warnings=notes,
        )
        for ticker, target in targets.items():
            if target.delta:
                quote = quotes.by_ticker[ticker]
                try:
                    sheet.trades.append(
                        ledger.trade(
                            quote.date, ticker, target.delta, target.price, costs, quote.rate
                        )
                    )
                except Rejected as error:
                    refused[ticker] = str(error)
        return sheet

    def _refusal(self, ticker: str) -> str | None:
        objection = self.signals[ticker].objection
        return self.quotes.refusal(ticker) or self.quotes.problems.get(ticker) or objection

    def _signal_key(self, ticker: str) -> str:
        signal = self.signals[ticker]
        return signal_key(
            self.style, ticker, signal, signal.decided or self.quotes.by_ticker[ticker].date
        )

    def _was_halved(self, ticker: str, depot: Depot) -> bool:
        """Other ratings set a target weight, but keeping a fraction would sell at every repeat."""
        if not 0 < STYLES[self.style].kept.get(self.signals[ticker].rating, 0) < 1:
            return False
        recent = takewhile(lambda change: change.kind == "rebalance", reversed(depot.changes))
        return any(self._signal_key(ticker) in json.loads(change.key or "[]") for change in recent)


async def _risk_model(
    services: Services, depot: Depot, signals: Mapping[str, Signal], quotes: Quotes, moment: Moment
) -> RiskModel:
    """Of the holdings, and of all that may be bought."""
    ledger = depot.ledger(moment.past)
    quotes.settle(ledger)
    buys = [t for t, s in signals.items() if ACTION_OF[s.rating] == "BUY" and t in quotes.by_ticker]
    # While nothing is held, each counts alike in the choice of the market.
    values = dict.fromkeys(buys, 0.0 if ledger.positions else 1.0)
    values |= values_of(ledger.value(quotes.prices))
    return await risk_model(services, values, quotes, moment, depot.currency)


def _funded(services: Services, depot: Depot, moment: Moment) -> Ledger:
    ledger = Ledger(depot.currency)
    ledger.deposit(moment.day, services.settings.depot_initial_cash)
    return ledger


def repeated(report: dict[str, Any]) -> dict[str, Any]:
    if report["details"].get("already_executed"):
        return report
    notice = f"This was already executed at {report['generated_at']}, and nothing was traded again."
    details = report["details"] | {"already_executed": True}
    return report | {"summary": f"{notice} {report['summary']}", "details": details}
