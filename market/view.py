"""One ticker as it was known at one instant."""

from dataclasses import dataclass, replace

from ..core.asof import AsOf
from ..core.errors import DeskError
from ..core.settings import Settings
from .calendars import Calendar
from .errors import NoData, StalePrices
from .kinds.base import DataKind, Q, R, Scope
from .known import known_records
from .prices import Prices, prices_as_of
from .records import Instrument, Records
from .sources.base import Source
from .sources.currency_closes import closes_are_a_day_old
from .sources.sanity import sound_prices
from .vendors.settling import SETTLING


@dataclass(frozen=True)
class MarketView:
    ticker: str
    as_of: AsOf
    calendar: Calendar
    _source: Source
    _settings: Settings

    async def instrument(self) -> Instrument:
        instrument = await self._source.instrument(self.ticker)
        is_ahead = instrument.delisted and instrument.delisted > self.as_of.date
        return replace(instrument, delisted=None) if is_ahead else instrument

    async def prices(self) -> Prices:
        """At least one bar, however old."""
        history = await self._source.prices(self.ticker)
        prices = prices_as_of(history, self.calendar, self.as_of)
        if not prices.bars:
            start = f"start on {history.bars[0].date}" if history.bars else "are empty"
            raise NoData(
                f"No prices for {self.ticker} by {self.as_of.date}: those from {history.source} "
                f"{start}. Choose a later date, or another source."
            )
        if closes_are_a_day_old(prices):
            stale = (
                f"The closes from {prices.source} repeat their day's open, so each is about a day "
                "old, and returns and scores run a day behind. Prefer a broker's export."
            )
            prices = replace(prices, warnings=[*prices.warnings, stale])
        listing = await self._source.listing(self.ticker)
        return sound_prices(prices, self.ticker, listing.currency, history)

    async def current_prices(self) -> Prices:
        """Prices recent enough to decide on. A small lag is a warning."""
        prices = await self.prices()
        due = self.calendar.last_closed(self.as_of.instant)
        lag = self.calendar.index_of(due) - self.calendar.index_of(prices.last.date)
        if lag == 0:
            return prices
        behind = f"{self.ticker}'s prices end on {prices.last.date}, {lag} session(s) before {due}"
        if lag > self._settings.max_price_age_sessions:
            raise StalePrices(
                f"{behind}, which is too stale to use. Update the data from {prices.source}, "
                f"or ask for the date {prices.last.date}."
            )
        final = self.calendar.close_of(due) + SETTLING
        if self.as_of.live and lag == 1 and self.as_of.instant < final:
            behind = (
                f"{self.ticker}'s close of {due} is final from {final:%H:%M} UTC. Until then, "
                f"its indicators end on {prices.last.date}"
            )
        return replace(prices, warnings=[*prices.warnings, f"{behind}."])

    def has(self, kind: DataKind[Q, R]) -> bool:
        """Whether `kind` is switched on, and exists for this date."""
        return bool(self._source.providers_of(kind)) and (self.as_of.live or not kind.today_only)

    async def require(self, kind: DataKind[Q, R], query: Q | None = None) -> Records[R]:
        """The records known at this instant, or an error. `query` replaces the kind's usual one."""
        if query is None:
            query = kind.query(Scope(self.ticker, self.as_of, self._settings))
        return await known_records(self._source, kind, query, self.as_of)

    async def get(self, kind: DataKind[Q, R], query: Q | None = None) -> Records[R]:
        """Like `require`, for what a run can do without: a failure is no records and a warning.

        A kind that the view does not have is no records and no warning.
        """
        if not self.has(kind):
            return Records(self._source.name)
        try:
            return await self.require(kind, query)
        except DeskError as error:
            warning = f"No {kind.name} for {self.ticker}. {error}"
            return Records(self._source.name, warnings=[warning])
