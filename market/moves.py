"""Sessions in which the price moved far more than it usually does, and the stories of each."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median

from .calendars import Calendar
from .kinds.base import TickerPeriod
from .kinds.news import NEWS
from .measures import daily_returns
from .news.stories import Story, stories_in
from .news.subjects import RESULTS, tells_of_a_move
from .prices import Prices
from .records import Article, Instrument, Records
from .view import MarketView

# Between these two, a move is large if it is this many times the median one before it. That is
# about 3.4 standard deviations, and unlike those it is not inflated by an earlier crash.
NEVER_LARGE, ALWAYS_LARGE, TIMES_USUAL = 0.03, 0.10, 5
_USUAL_OVER, _FEWEST_RETURNS, _USUAL_IF_UNKNOWN = 63, 10, 0.012
# The stories of a day run on to about the next open, as the evening's reports explain it.
_SESSION_LASTS = dt.timedelta(hours=7)


@dataclass(frozen=True)
class Move:
    date: dt.date
    # The session's total return, as a fraction.
    change: float
    # The weightiest first. They are of the same day, which does not make them the cause.
    stories: Sequence[Story] = ()


def moves_in(prices: Prices, since: dt.date) -> list[Move]:
    """The large moves of the sessions from `since` on, newest first, without their stories."""
    sessions = len(prices.calendar.between(since, prices.last.date))
    returns = daily_returns(prices, sessions + _USUAL_OVER, dividends=True)
    sizes = [abs(change) for change in returns.values()]
    moves = []
    for index, (day, change) in enumerate(returns.items()):
        if day >= since and abs(change) >= NEVER_LARGE:
            before = sizes[max(0, index - _USUAL_OVER) : index]
            usual = median(before) if len(before) >= _FEWEST_RETURNS else _USUAL_IF_UNKNOWN
            if abs(change) >= min(ALWAYS_LARGE, TIMES_USUAL * usual):
                moves.append(Move(day, change))
    return moves[::-1]


async def news_from(view: MarketView, day: dt.date) -> Records[Article]:
    """The articles from the close before `day` to the view's instant."""
    since = view.calendar.close_of(view.calendar.shift(day, -1))
    return await view.get(NEWS, TickerPeriod(since, view.as_of.date, view.ticker))


def with_stories(
    moves: Sequence[Move], articles: Sequence[Article], calendar: Calendar, about: Instrument
) -> list[Move]:
    return [replace(x, stories=_stories_of(x.date, articles, calendar, about)) for x in moves]


def _stories_of(
    day: dt.date, articles: Sequence[Article], calendar: Calendar, about: Instrument
) -> list[Story]:
    start, next_close = (calendar.close_of(calendar.shift(day, step)) for step in (-1, 1))
    end = next_close - _SESSION_LASTS
    stories = stories_in([x for x in articles if x.known_at and start < x.known_at <= end], about)
    # Without the company's name, no article can be said to be about something else.
    own = [x for x in stories if _tells_of_its_day(x) and (x.names_company or not about.name)]
    return sorted(own, key=lambda story: -story.weight * (1 + tells_of_a_move(story.title) / 2))


def _tells_of_its_day(story: Story) -> bool:
    """Comment on results is mostly a preview of them."""
    return story.genre == "report" or (story.genre == "comment" and story.subject != RESULTS.name)
