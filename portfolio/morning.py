"""The morning brief: what changed since each decision, most urgent first. No model is used."""

import asyncio
import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any

from ..core.errors import clip
from ..core.facts import fence, format_price
from ..core.formats.documents import json_text
from ..core.formats.notes import once_each
from ..core.ratings import Rating
from ..core.services import Services
from ..market.kinds.events import EARNINGS
from ..market.kinds.news import NEWS
from ..market.kinds.statements import STATEMENTS
from ..market.moves import Move, with_stories
from ..market.news.mentions import mention_of
from ..market.news.stories import Story, stories_in
from ..market.records import Article, Instrument
from ..market.view import MarketView
from . import alerts
from .alerts import RERUN_FROM, URGENCY, Alert, Kind
from .pricing import Moment, abridged, for_each, view_of
from .standing import standing_calls
from .theses import WatchedCall, return_since, watch
from .watchlist import coverage

# Of a manager's note or invalidation. `theses.open_calls` and the run's report have them whole.
_WORDS_CHARACTERS = 200
# Of the lines' text and data together, in a brief with a limit.
_ROOM = 50_000


@dataclass(frozen=True)
class LastDecision:
    rating: Rating
    date: dt.date
    driver: str | None
    run_id: str | None


@dataclass(frozen=True)
class Line:
    ticker: str
    # Why the ticker could not be checked. If set, the other fields are empty.
    stale: str | None = None
    price: float | None = None
    currency: str | None = None
    price_date: dt.date | None = None
    last_decision: LastDecision | None = None
    # From the last close that the decision knew, dividends included.
    return_since: float | None = None
    # Of the session of `price_date`, dividends included.
    day_move: float | None = None
    changes: Sequence[Alert] = ()
    # The weightiest story of that session, or else since the decision. Fenced outside text.
    headline: str | None = None
    headline_date: dt.date | None = None
    headline_is_new: bool = False
    # The open calls, newest first, without their theses.
    calls: Sequence[WatchedCall] = ()
    rerun: bool = False
    # The changes that ask for it, most urgent first.
    rerun_for: Sequence[Kind] = ()
    warnings: Sequence[str] = ()

    @property
    def has_news(self) -> bool:
        """Articles alone do not count: a large company has some every day."""
        return any(alert.new and alert.kind != "new_news" for alert in self.changes)

    @property
    def rank(self) -> tuple[bool, list[tuple[int, bool]], float]:
        urgencies = [(URGENCY[alert.kind], alert.new) for alert in self.changes]
        return not self.stale, urgencies, abs(self.return_since or 0)

    @property
    def text(self) -> str:
        if self.price is None:
            return f"- **{self.ticker}** is stale. {self.stale}"
        head = f"{format_price(self.price)} {self.currency or ''}".strip()
        day = "" if self.day_move is None else f", {self.day_move:+z.1%}"
        parts = [f"- **{self.ticker}** {head}{day} on {self.price_date}."]
        if (call := self.last_decision) and not (self.calls and self.calls[0].date == call.date):
            by_rules = " by rules" if call.driver == "rules" else ""
            parts.append(f"{call.rating}{by_rules} on {call.date}{_since(self.return_since)}.")
        told = [alert for alert in self.changes if alert.kind != "new_news"]
        details = [
            f"{label}: {' '.join(_sentence(each.text) for each in found)}"
            for label, new in (("New", True), ("Standing", False))
            if (found := [alert for alert in told if alert.new == new])
        ]
        news = [_sentence(alert.text) for alert in self.changes if alert not in told]
        if not self.headline_is_new and any(a.new and a.kind == "unusual_move" for a in told):
            # An older story would be taken for the cause.
            news.append("No story of this move is known.")
        elif self.headline:
            age = "Story" if self.headline_is_new else "Older story"
            news.append(f"{age}, of {self.headline_date}: {self.headline}")
        details += [" ".join(news)] if news else []
        return "\n  - ".join([" ".join(parts), *details, *map(_call_text, self.calls)])


def _call_text(call: WatchedCall) -> str:
    """What stopped or broke it is among the line's changes, and is not repeated."""
    is_told = call.state != "unknown" or any(each.problem for each in call.conditions)
    state = call.state.replace("_", " ") if is_told else call.status
    late = ", backdated" if call.backdated else ""
    parts = [f"{call.title}{late} ({call.sessions_left} left){_since(call.return_since)}: {state}."]
    if watched := [str(each) for each in call.conditions if not each.broken_on]:
        parts.append(
            f"{'Also watched:' if call.state == 'broken' else 'Breaks if'} {'; '.join(watched)}."
        )
    parts += [
        f"On {each.text}, the manager wrote: {fence(each.note)}"
        for each in call.conditions
        if each.broken_on and each.note
    ]
    if call.invalidations and not call.is_dead:
        parts.append(f"For you to judge: {fence(' '.join(call.invalidations))}")
    return " ".join(parts)


def _since(move: float | None) -> str:
    return "" if move is None else f", {move:+z.1%} since"


def _sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."


@dataclass(frozen=True)
class MorningBrief:
    date: dt.date
    # Where the tickers came from, in words.
    sources: list[str]
    # The tickers to which something happened in the last session, or since.
    new: list[str]
    # The tickers that deserve a new run, and those that have no current price.
    rerun: list[str]
    stale: list[str]
    # Most urgent first.
    lines: list[Line]
    # The less urgent tickers, beyond the limit.
    left_out: list[str]
    warnings: list[str]

    @property
    def all_stale(self) -> bool:
        return len(self.stale) == len(self.lines) + len(self.left_out)

    @property
    def data(self) -> dict[str, Any]:
        rows = [{k: v for k, v in vars(line).items() if k != "warnings"} for line in self.lines]
        return {
            "date": self.date,
            "sources": self.sources,
            "new": self.new,
            "rerun": self.rerun,
            "stale": self.stale,
            "tickers": rows,
            "left_out": self.left_out,
            "warnings": self.warnings,
        }

    @property
    def _reruns_text(self) -> str:
        reasons = {line.ticker: line.rerun_for for line in self.lines}
        alike: dict[str, list[str]] = {}
        for ticker in self.rerun:
            why = ", ".join(reasons.get(ticker, ["left out below"])).replace("_", " ")
            alike.setdefault(why, []).append(ticker)
        return "; ".join(f"{', '.join(tickers)} ({why})" for why, tickers in alike.items())

    @property
    def text(self) -> str:
        sections = {
            "New since the previous session": [line for line in self.lines if line.has_news],
            "Nothing new": [line for line in self.lines if not (line.has_news or line.stale)],
            "Stale": [line for line in self.lines if line.stale],
        }
        blocks = [
            f"## Brief for {self.date}: {' and '.join(self.sources)}",
            "" if self.all_stale else f"Worth a new run: {self._reruns_text or 'none'}.",
            f"Stale, so not judged: {', '.join(self.stale)}." if self.stale else "",
            *(
                "\n".join([f"### {heading}", "", *(line.text for line in lines)])
                for heading, lines in sections.items()
                if lines
            ),
            f"Less urgent, and left out: {', '.join(self.left_out)}." if self.left_out else "",
            *(f"Note: {warning}" for warning in self.warnings),
        ]
        return "\n\n".join(filter(None, blocks))


async def morning_brief(
    services: Services,
    watchlist: str | None = None,
    depot_id: str | None = None,
    tickers: Sequence[str] = (),
    *,
    date: str | dt.date | None = None,
    memory_id: str | None = None,
    limit: int | None = None,
) -> MorningBrief:
    """Beyond `limit` lines, or what a reply has room for, tickers are only named."""
    moment = Moment.of(services, date)
    covered = await coverage(services, watchlist, depot_id, tickers, moment.past)
    found, failures = await for_each(
        services, covered.tickers, lambda ticker: _line(services, ticker, moment, memory_id)
    )
    lines = [*found.values(), *(Line(ticker, stale=why) for ticker, why in failures.items())]
    lines.sort(key=lambda line: line.rank, reverse=True)
    shown = lines if limit is None else _fitting(lines[:limit])
    notes = once_each({line.ticker: line.warnings for line in lines})
    return MorningBrief(
        date=moment.day,
        sources=covered.sources,
        new=[line.ticker for line in lines if line.has_news],
        rerun=[line.ticker for line in lines if line.rerun],
        stale=list(failures),
        lines=shown,
        left_out=[line.ticker for line in lines[len(shown) :]],
        warnings=[*covered.warnings, *abridged(notes)],
    )


def _fitting(lines: list[Line]) -> list[Line]:
    sizes = accumulate(len(line.text) + len(" ".join(json_text(line).split())) for line in lines)
    return lines[: max(1, sum(size <= _ROOM for size in sizes))]


async def _line(services: Services, ticker: str, moment: Moment, memory_id: str | None) -> Line:
    view = await view_of(services, ticker, moment)
    prices, previous = await view.current_prices(), alerts.previous_session(view)
    standing, instrument, statements, news, earnings = await asyncio.gather(
        standing_calls(services, memory_id, view),
        view.instrument(),
        view.get(STATEMENTS),
        view.get(NEWS),
        view.get(EARNINGS),
    )
    last = next(iter(standing), None)
    # The end of a call is told once. With no other open, the last stays until a run replaces it.
    current = [call for call in standing if call.last_session > previous] or standing[:1]
    watched = [await watch(services, view, prices, call) for call in current]
    articles = alerts.articles_after(last and last.instant, news.items)
    changes = [
        *alerts.move_alerts(last, prices, previous),
        *alerts.event_alerts(last, view, statements.items, earnings.items),
        *alerts.news_alerts(articles, view),
    ]
    urgent = {alert.kind for alert in changes if URGENCY[alert.kind] >= RERUN_FROM}
    for call, state in zip(current, watched, strict=True):
        found = [*alerts.call_alerts(state, view, named=len(current) > 1 or call is not last)]
        # The last run has read what had happened to an older call by then.
        urgent |= {
            a.kind for a in found if call is last or (a.date and last and a.date > last.date)
        }
        changes += found
    changes.sort(key=lambda alert: (-URGENCY[alert.kind], not alert.new))
    latest = prices.latest
    story = _story(view, instrument, latest.date, news.items, articles)
    cut = view.calendar.close_of(previous)
    notes = [*prices.warnings, *statements.warnings, *news.warnings, *earnings.warnings]
    return Line(
        ticker,
        price=latest.close,
        currency=instrument.currency,
        price_date=latest.date,
        last_decision=last and LastDecision(last.rating, last.date, last.driver, last.run_id),
        return_since=last and return_since(prices, view.calendar.last_closed(last.instant)),
        day_move=return_since(prices, view.calendar.shift(latest.date, -1)),
        changes=changes,
        headline=story and fence(_short(story.title)),
        headline_date=story and story.known_at and view.calendar.date_at(story.known_at),
        headline_is_new=bool(story and story.known_at and story.known_at > cut),
        calls=[_in_short(call) for call in watched if call.sessions_left],
        rerun=bool(urgent),
        rerun_for=[kind for kind in URGENCY if kind in urgent],
        warnings=[clip(services.settings.scrub(note), 240) for note in notes],
    )


def _story(
    view: MarketView,
    about: Instrument,
    day: dt.date,
    recent: Sequence[Article],
    unseen: Sequence[Article],
) -> Story | None:
    """Never a list, a fund's letter or a story on another company."""
    [move] = with_stories([Move(day, 0)], recent, view.calendar, about)
    fresh = alerts.articles_after(view.calendar.close_of(alerts.previous_session(view)), unseen)
    stories = [*move.stories, *stories_in(fresh, about), *stories_in(unseen, about)]
    if about.name:
        stories = [story for story in stories if mention_of(about).search(story.title)]
    return next((story for story in stories if story.genre != "filler"), None)


def _in_short(call: WatchedCall) -> WatchedCall:
    conditions = [replace(each, note=_short(each.note)) for each in call.conditions]
    invalidations = list(map(_short, call.invalidations))
    return replace(call, thesis=None, conditions=conditions, invalidations=invalidations)


def _short(text: str) -> str:
    return clip(text, _WORDS_CHARACTERS)
