"""The prices that orders fill at. They span the whole window, so no run may see them."""

import datetime as dt
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise
from typing import Literal

from ...core.asof import AsOf
from ...core.errors import BadInput
from ...core.services import Services
from ...market.calendars import Calendar
from ...market.errors import NoData
from ...market.market import Market
from ...market.prices import Prices, prices_as_of
from ...market.records import Bar, Dividend, PriceHistory, Split
from ...market.sources.adjustments import rescaled
from ...portfolio.money import exact
from ...portfolio.quotes import Quote, Tradable
from .plan import BacktestPlan


@dataclass(frozen=True)
class Track(Tradable):
    """One ticker as it traded, from its first bar to the end of the window."""

    calendar: Calendar
    bars: dict[dt.date, Bar]
    splits: Sequence[Split]
    dividends: Sequence[Dividend]

    def price(self, day: dt.date, at: Literal["open", "close"]) -> Decimal:
        """In the currency that cash is kept in: pounds, where the bars are in pence."""
        return exact(getattr(self.bars[day], at)) * self.scale

    def corporate_actions(self, after: dt.date, day: dt.date) -> Quote | None:
        """The splits and dividends from one bar to the next, for the ledger to catch up with."""
        splits = [split for split in self.splits if after < split.date <= day]
        dividends = [paid for paid in self.dividends if after < paid.date <= day]
        if not splits and not dividends:
            return None
        history = PriceHistory("tape", [self.bars[day]], splits, dividends)
        as_of = AsOf(self.calendar.close_of(day), day, live=False)
        return Quote(self.instrument, prices_as_of(history, self.calendar, as_of))


@dataclass(frozen=True)
class Tape:
    # In alphabetical order, so that the order in which tickers are given changes nothing.
    tracks: dict[str, Track]
    # The days of the window on which any ticker traded.
    sessions: list[dt.date]
    warnings: list[str]

    @property
    def currency(self) -> str | None:
        return next((track.currency for track in self.tracks.values() if track.currency), None)

    @property
    def sessions_a_year(self) -> int:
        return max(track.calendar.sessions_a_year for track in self.tracks.values())

    def close_before_window(self, track: Track) -> dt.date:
        """The close before the window: its decisions fill at the window's first open."""
        return track.calendar.shift(self.sessions[0] - dt.timedelta(days=1), 0)

    def decision_days(self, every: int) -> dict[dt.date, list[str]]:
        """Which tickers are decided at which close."""
        due: dict[dt.date, list[str]] = {}
        for ticker, track in self.tracks.items():
            closes = track.calendar.between(self.close_before_window(track), self.sessions[-1])
            for day in closes[:-1:every]:
                if day in track.bars:
                    due.setdefault(day, []).append(ticker)
        return dict(sorted(due.items()))


async def load_tape(services: Services, plan: BacktestPlan) -> Tape:
    tracks, warnings = {}, []
    for ticker in sorted(plan.tickers):
        tracks[ticker], found = await load_track(services, ticker, plan)
        warnings += found
    _refuse_mixtures(list(tracks.values()), plan)
    days = {day for track in tracks.values() for day in track.bars if day >= plan.start}
    return Tape(tracks, sorted(days), list(dict.fromkeys(warnings)))


async def load_track(
    services: Services, ticker: str, plan: BacktestPlan
) -> tuple[Track, list[str]]:
    market = services.get(Market)
    calendar = await market.calendar(ticker)
    end = min(plan.end, calendar.last_closed(services.now()))
    expected = calendar.between(plan.start, end)
    if not expected:
        raise BadInput(
            f"{ticker} has no closed session from {plan.start} to {plan.end}. "
            "Choose a window of past trading days."
        )
    view = await market.view(ticker, AsOf(calendar.close_of(end), expected[-1], live=False))
    sound, history = await view.prices(), await market.source.prices(ticker)
    warnings = [f"{ticker}: {warning}" for warning in sound.warnings]
    if any(plan.start <= bar.date < sound.bars[0].date for bar in history.bars):
        raise BadInput(
            f"{ticker}'s prices break on {sound.bars[0].date}, as by a change of unit or an "
            "unlisted split, which would count as a return. Correct them, or start after that day."
        )
    # A bar dated on a holiday has no close to decide at.
    bars = {bar.date: bar for bar in _as_traded(sound, history) if calendar.is_session(bar.date)}
    inside = [bar for bar in bars.values() if bar.date >= plan.start]
    if not inside:
        raise NoData(
            f"{ticker} has no prices from {plan.start} to {end}: those from {history.source} run "
            f"from {history.bars[0].date} to {history.bars[-1].date}. Choose a window inside that."
        )
    if lacking := next((bar for bar in inside if not bar.open), None):
        raise BadInput(
            f"{ticker} has no opening price on {lacking.date}, and orders fill at the open. "
            "Use prices with an Open column, or a window without that day."
        )
    if calendar.between(end + dt.timedelta(days=1), plan.end):
        warnings.append(f"The window ends with the last closed session, not on {plan.end}.")
    warnings += _gaps(ticker, expected, inside)
    dividends = history.dividends if plan.dividends else ()
    # The view hides a later delisting, by which the last calls are scored.
    instrument = await market.source.instrument(ticker)
    return Track(instrument, calendar, bars, history.splits, dividends), warnings


def _as_traded(sound: Prices, history: PriceHistory) -> Iterator[Bar]:
    """The bars that a run would accept, with its repairs, but each in the shares of its own day."""
    raw = {bar.date: bar for bar in history.bars}
    for bar in sound.bars:
        traded = raw[bar.date]
        if sound.splits or bar is not traded:
            # Rounded, so that a later split leaves no trace in an earlier price.
            repair = round(bar.close * sound.split_factor(bar.date) / traded.close, 6)
            traded = traded if repair == 1 else rescaled(traded, repair)
        yield traded if bar.open else traded._replace(open=None)


def _gaps(ticker: str, expected: Sequence[dt.date], bars: Sequence[Bar]) -> list[str]:
    first, last = bars[0].date, bars[-1].date
    found = []
    if first > expected[0]:
        found.append(f"{ticker}'s prices start on {first}, so it cannot be bought before then.")
    if last < expected[-1]:
        found.append(f"{ticker}'s prices end on {last}, so a holding keeps that day's value.")
    have = {bar.date for bar in bars}
    if missing := [day for day in expected if first < day < last and day not in have]:
        found.append(
            f"{ticker} has no price for {len(missing)} session(s), first on {missing[0]}. "
            "Orders wait for the next open, and holdings keep their last price."
        )
    return found


def _refuse_mixtures(tracks: Sequence[Track], plan: BacktestPlan) -> None:
    for one, other in pairwise(track for track in tracks if track.currency):
        if one.currency != other.currency:
            raise BadInput(
                f"{one.ticker} trades in {one.currency} and {other.ticker} in {other.currency}, "
                "and a backtest has one currency. Test them apart."
            )
    for one, other in pairwise(tracks if plan.sizing != "percent" else ()):
        if one.calendar.name != other.calendar.name:
            raise BadInput(
                f"{one.ticker} and {other.ticker} open at different times, so cannot be "
                "rebalanced together. Use percent sizing, or test them apart."
            )
