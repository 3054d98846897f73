"""What a rebalance acts on: the desk's open calls, a batch's decisions, or the user's ratings."""

import datetime as dt
import json
from collections.abc import Mapping
from dataclasses import replace

from ..core.errors import BadInput, clip, nearest
from ..core.ratings import ACTION_OF, Rating
from ..core.services import Services
from ..core.tickers import parse_ticker
from ..market.prices import Prices
from ..memory.call_store import missing_memory_notice
from ..memory.records import NewCall
from .allocation import StyleName
from .pricing import Moment, abridged, for_each, view_of
from .rebalance_report import Signal
from .standing import as_standing
from .store import Depot
from .theses import WatchedCall, open_calls_at, watch
from .watchlist import usual_list


def signal_key(style: StyleName, ticker: str, signal: Signal, day: dt.date | None) -> str:
    """The key by which a signal is traded only once: its decision, or its rating and session."""
    return f"{style} {ticker} {signal.rating} {day}"


async def given_signals(
    services: Services, ratings: Mapping[str, str | NewCall], moment: Moment, memory_id: str | None
) -> dict[str, Signal]:
    """A decision is tested like an open call. A bare rating is the user's own, and is traded."""
    signals: dict[str, Signal] = {}
    decisions: dict[str, NewCall] = {}
    for symbol, given in ratings.items():
        ticker = parse_ticker(symbol)
        if ticker in signals:
            raise BadInput(f"{ticker} is rated twice. Give it one rating.")
        if isinstance(given, NewCall):
            decisions[ticker] = given
            signals[ticker] = Signal(_rating(given.signal, ticker), decided=given.as_of.date)
        else:
            signals[ticker] = Signal(_rating(given, ticker))
    if not signals:
        raise BadInput("The ratings are empty. Give some, or leave them out to use the desk's.")

    async def tested(ticker: str) -> Signal:
        view, signal = await view_of(services, ticker, moment), signals[ticker]
        if ticker in decisions:
            prices, call = await view.current_prices(), as_standing(decisions[ticker], view)
            return _signal_of([await watch(services, view, prices, call)], prices)
        caveats = [
            f"{ticker} is traded on the rating given. The desk's {call.title} is {call.status}."
            for call in await open_calls_at(services, view, memory_id)
            if call.is_dead and ACTION_OF[call.rating] == ACTION_OF[signal.rating]
        ]
        return replace(signal, caveats=caveats)

    found, failures = await for_each(services, signals, tested)
    for ticker, why in failures.items():
        untested = f"The desk's call on {ticker} could not be tested. {why}"
        found[ticker] = (
            replace(signals[ticker], objection=untested)
            if ticker in decisions
            else replace(signals[ticker], caveats=[untested])
        )
    return {ticker: found[ticker] for ticker in signals}


def _rating(word: str, ticker: str) -> Rating:
    for rating in ACTION_OF:
        if rating.lower() == word.strip().lower():
            return rating
    raise BadInput(
        f"{clip(word)!r} is not a rating for {ticker}.{nearest(word.title(), ACTION_OF)} "
        f"Use one of {', '.join(ACTION_OF)}."
    )


async def standing_signals(
    services: Services, depot: Depot | None, style: StyleName, moment: Moment, memory_id: str | None
) -> tuple[dict[str, Signal], list[str]]:
    async def signal(ticker: str) -> Signal | None:
        view = await view_of(services, ticker, moment)
        if not (calls := await open_calls_at(services, view, memory_id)):
            return None
        return _signal_of(calls, await view.current_prices())

    try:
        watched, notes = await usual_list(services), []
    except BadInput:
        watched = []
        notes = ["Only holdings count: there are several watchlists, and none is named default."]
    notes += filter(None, [missing_memory_notice(services.settings, memory_id)])
    covered = [*(depot.ledger(moment.past).positions if depot else ()), *watched]
    found, failures = await for_each(services, covered, signal)
    signals = {ticker: signal for ticker, signal in found.items() if signal}
    if depot and (changes := depot.changes_until(moment.past)):
        # Include what the last change sold out on these decisions, or a repeat would look new.
        marks = json.loads(changes[-1].key or "[]")
        sold = (e.ticker for e in changes[-1].entries if e.ticker and e.kind == "sell")
        former, _ = await for_each(services, (t for t in sold if t not in covered), signal)
        signals |= {
            t: s for t, s in former.items() if s and signal_key(style, t, s, s.decided) in marks
        }
    notes += abridged([f"{ticker} is left as it is. {why}" for ticker, why in failures.items()])
    if not signals:
        problem = "No holding or watched ticker has a decision whose horizon is still open."
        raise BadInput(" ".join([problem, *notes, "Analyse some first, or give ratings."]))
    if lapsed := [ticker for ticker in found if ticker not in signals]:
        notes.append(f"No decision is still open on: {', '.join(lapsed)}.")
    return signals, notes


def _signal_of(calls: list[WatchedCall], prices: Prices) -> Signal:
    """`calls` are one ticker's, newest first."""
    call = calls[0]
    objection = _objection(call, prices.latest.close)
    caveats = _caveats(calls) if objection is None else ()
    return Signal(
        call.rating, call.confidence, call.date, call.driver, call.size_pct, objection, caveats
    )


def _objection(call: WatchedCall, price: float) -> str | None:
    """Why the call is not to be traded, if it is not."""
    why = f"is {call.status}" if call.is_dead else None
    if not why and not call.sessions_left:
        why = f"ended on {call.last_session}"
    if not why and ACTION_OF[call.rating] == "BUY" and call.target and price >= call.target.price:
        why = f"has no gain left: the price is at or above its target, {call.target.price:g}"
    return why and f"{call.ticker} is not traded. The {call.title} {why}. Analyse it again."


def _caveats(calls: list[WatchedCall]) -> list[str]:
    """About the newest of a ticker's open calls, which is the one traded."""
    call, *older = calls
    untested = f"The {call.title} on {call.ticker} could not be fully tested: {call.reason}."
    notes = [untested] if call.state == "unknown" else []
    return notes + [
        f"{call.ticker}'s newest call counts. Its {other.title} is still open, and {other.status}."
        for other in older
        if other.is_dead or ACTION_OF[other.rating] != ACTION_OF[call.rating]
    ]
