"""What has happened to one ticker since its decisions, and which of it is new."""

import datetime as dt
import math
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from ..market.facts.events import next_earnings
from ..market.measures import daily_returns
from ..market.moves import ALWAYS_LARGE, moves_in
from ..market.prices import Prices
from ..market.records import Article, Earnings, Statement
from ..market.view import MarketView
from .standing import StandingCall
from .theses import CallState, WatchedCall, events_of, return_since

Kind = Literal[
    "thesis_broken", "stop_crossed", "target_crossed", "earnings_reported", "new_filing",
    "unusual_move", "horizon_ended", "no_decision", "earnings_near", "new_news",
]  # fmt: skip
# Higher is more urgent. From RERUN_FROM up, the last decision is out of date and needs a new run.
URGENCY: dict[Kind, int] = {
    "thesis_broken": 110,
    "stop_crossed": 100,
    "target_crossed": 80,
    "earnings_reported": 60,
    "new_filing": 60,
    "unusual_move": 50,
    "horizon_ended": 40,
    "no_decision": 30,
    "earnings_near": 20,
    "new_news": 5,
}
RERUN_FROM = 30
UNUSUAL_DEVIATIONS = 2.5
USUAL_SESSIONS = 60
MIN_USUAL_RETURNS = 20
EARNINGS_NEAR_SESSIONS = 5
_KIND_OF_STATE: dict[CallState, Kind] = {
    "broken": "thesis_broken",
    "stopped": "stop_crossed",
    "target_reached": "target_crossed",
}


@dataclass(frozen=True)
class Alert:
    kind: Kind
    text: str
    # When it happened. None for a state that has no day, such as having no decision.
    date: dt.date | None = None
    # It happened in the last closed session, or since.
    new: bool = False


def previous_session(view: MarketView) -> dt.date:
    """What came after its close is new. While a session is open, the one before it still is."""
    return view.calendar.shift(view.calendar.last_closed(view.as_of.instant), -1)


def call_alerts(call: WatchedCall, view: MarketView, *, named: bool) -> Iterator[Alert]:
    """`named` says which call it is, for a ticker that has several."""
    of, previous = f"{call.title}: " if named else "", previous_session(view)
    for state, day, text in events_of(call.rating, call.stop, call.target, call.conditions):
        if state == "target_reached" and call.is_dead and day <= previous:
            continue
        lead = "thesis broken: " if state == "broken" else ""
        late = ", after the call's horizon had ended" if day > call.last_session else ""
        yield Alert(_KIND_OF_STATE[state], f"{of}{lead}{text}{late}", day, day > previous)
    if not call.sessions_left:
        day = call.last_session
        yield Alert("horizon_ended", f"{of}horizon ended on {day}", day, day > previous)


def move_alerts(call: StandingCall | None, prices: Prices, previous: dt.date) -> Iterator[Alert]:
    """The latest session's move if it is unusual, or else the whole move since the call."""
    calendar, latest = prices.calendar, prices.latest.date
    before = calendar.shift(latest, -1)
    seen = calendar.last_closed(call.instant) if call else before
    if seen >= latest:
        return
    move, is_new = return_since(prices, before), latest > previous
    size = _deviations(prices, move or 0, before, latest)
    # After one crash, the standard deviation would make the next look usual.
    is_large = abs(move or 0) >= ALWAYS_LARGE or any(moves_in(prices, latest))
    if move is not None and (size >= UNUSUAL_DEVIATIONS or is_large):
        times = f", {size:.1f} times the usual move" if size >= UNUSUAL_DEVIATIONS else ""
        yield Alert("unusual_move", f"moved {move:+.1%} on {latest}{times}", latest, is_new)
        return
    move = return_since(prices, seen)
    if move is not None and (size := _deviations(prices, move, seen, latest)) >= UNUSUAL_DEVIATIONS:
        # It is new on the day when it first becomes unusual.
        earlier = prices.total_return(seen, previous) if seen < previous else None
        was_unusual = _deviations(prices, earlier or 0, seen, previous) >= UNUSUAL_DEVIATIONS
        text = f"moved {move:+.1%} since {seen}, {size:.1f} times the usual move"
        yield Alert("unusual_move", text, latest, is_new and not was_unusual)


def _deviations(prices: Prices, move: float, start: dt.date, end: dt.date) -> float:
    """Judged by the sessions up to `start`. Zero if there are too few."""
    sessions = prices.calendar.index_of(end) - prices.calendar.index_of(start)
    if not move or sessions <= 0:
        return 0
    returns = daily_returns(prices, USUAL_SESSIONS, until=start, dividends=True)
    known = [math.log1p(value) for value in returns.values()]
    usual = statistics.stdev(known) if len(known) >= MIN_USUAL_RETURNS else 0
    return abs(math.log1p(move)) / (usual * math.sqrt(sessions)) if usual else 0


def event_alerts(
    call: StandingCall | None,
    view: MarketView,
    statements: Sequence[Statement],
    reports: Sequence[Earnings],
) -> Iterator[Alert]:
    """Of what was published since the call or, with no call, since the previous session."""
    calendar = view.calendar
    if upcoming := next_earnings(reports, view.as_of):
        sessions = calendar.index_of(upcoming.date) - calendar.index_of(view.as_of.date)
        if sessions <= EARNINGS_NEAR_SESSIONS:
            guess = " (estimated)" if upcoming.estimated else ""
            yield Alert("earnings_near", f"earnings on {upcoming.date}{guess}", upcoming.date)
    if call is None:
        yield Alert("no_decision", "no decision yet")
    cut = calendar.close_of(previous_session(view))
    since = call.instant if call else cut
    filed = [(s.period_end, s.known_at) for s in statements if s.known_at and s.known_at > since]
    if filed:
        period_end, known_at = max(filed)
        day = calendar.date_at(known_at)
        yield Alert("new_filing", f"accounts to {period_end}, known on {day}", day, known_at > cut)
    if reported := [(r.date, r.known_at) for r in reports if r.known_at and r.known_at > since]:
        day, known_at = max(reported)
        yield Alert("earnings_reported", f"reported earnings on {day}", day, known_at > cut)


def news_alerts(articles: Sequence[Article], view: MarketView) -> Iterator[Alert]:
    """`articles` are those since the call."""
    previous = previous_session(view)
    if fresh := articles_after(view.calendar.close_of(previous), articles):
        yield Alert("new_news", f"{len(fresh)} new article(s)", _last_day(fresh, view), new=True)
    elif articles:
        text = f"{len(articles)} article(s), none since {previous}"
        yield Alert("new_news", text, _last_day(articles, view))


def articles_after(instant: dt.datetime | None, articles: Sequence[Article]) -> list[Article]:
    """An undated article may be old, so it is never new."""
    return [a for a in articles if a.known_at and (instant is None or a.known_at > instant)]


def _last_day(articles: Sequence[Article], view: MarketView) -> dt.date:
    return view.calendar.date_at(max(each.known_at for each in articles if each.known_at))
