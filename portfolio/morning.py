"""The morning brief: what changed since each decision, most urgent first. No model is used."""

import asyncio
import datetime as dt
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from ..core.errors import clip
from ..core.facts import fence
from ..core.formats.documents import json_text
from ..core.formats.notes import once_each
from ..core.services import Services
from ..market.kinds.events import EARNINGS
from ..market.kinds.news import NEWS
from ..market.kinds.statements import STATEMENTS
from ..market.moves import Move, with_stories
from ..market.news.mentions import mention_of
from ..market.news.stories import Story, stories_in
from ..market.records import Article, Instrument
from ..market.view import MarketView
from ..memory.call_store import missing_memory_notice
from . import alerts
from .alerts import RERUN_FROM, URGENCY
from .morning_report import LastDecision, Line, MorningBrief
from .pricing import Moment, abridged, for_each, view_of
from .standing import standing_calls
from .theses import WatchedCall, return_since, watch
from .watchlist import coverage

# Of a manager's note or invalidation. `theses.open_calls` and the run's report have them whole.
_WORDS_CHARACTERS = 200
# Of the lines' text and data together, in a brief with a limit.
_ROOM = 50_000
# A brief on so few tickers is a question about them, and has the theses too.
_FEW_TICKERS = 5
_THESIS_CHARACTERS = 900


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
    theses = len(covered.tickers) <= _FEW_TICKERS
    found, failures = await for_each(
        services, covered.tickers, lambda ticker: _line(services, ticker, moment, memory_id, theses)
    )
    lines = [*found.values(), *(Line(ticker, stale=why) for ticker, why in failures.items())]
    lines.sort(key=lambda line: line.rank, reverse=True)
    shown = lines if limit is None else _fitting(lines[:limit])
    notes = once_each({line.ticker: line.warnings for line in lines})
    no_memory = missing_memory_notice(services.settings, memory_id)
    return MorningBrief(
        date=moment.day,
        sources=covered.sources,
        new=[line.ticker for line in lines if line.has_news],
        rerun=[line.ticker for line in lines if line.rerun],
        stale=list(failures),
        lines=shown,
        left_out=[line.ticker for line in lines[len(shown) :]],
        warnings=[*filter(None, [no_memory]), *covered.warnings, *abridged(notes)],
    )


def _fitting(lines: list[Line]) -> list[Line]:
    sizes = accumulate(len(line.text) + len(" ".join(json_text(line).split())) for line in lines)
    return lines[: max(1, sum(size <= _ROOM for size in sizes))]


async def _line(
    services: Services, ticker: str, moment: Moment, memory_id: str | None, theses: bool
) -> Line:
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
    told = [_in_short(call, theses) for call in watched]
    still_open = [call for call in told if call.sessions_left]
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
        calls=still_open,
        ended_call=None if still_open else next(iter(told), None),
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


def _in_short(call: WatchedCall, with_thesis: bool) -> WatchedCall:
    conditions = [replace(each, note=_short(each.note)) for each in call.conditions]
    invalidations = list(map(_short, call.invalidations))
    thesis = clip(call.thesis, _THESIS_CHARACTERS) if with_thesis and call.thesis else None
    return replace(call, thesis=thesis, conditions=conditions, invalidations=invalidations)


def _short(text: str) -> str:
    return clip(text, _WORDS_CHARACTERS)
