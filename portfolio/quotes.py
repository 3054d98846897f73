"""A ticker's prices in the money that a depot counts in."""

import datetime as dt
from dataclasses import dataclass
from decimal import Decimal

from ..core.currencies import MINOR_UNITS
from ..market.exchange import Conversion
from ..market.prices import Prices
from ..market.records import Instrument
from .money import CENT, ONE, ExchangeRate, exact


def major_unit(currency: str) -> tuple[str, Decimal]:
    """The currency that cash is kept in, and what one quoted unit is worth in it."""
    major = MINOR_UNITS.get(currency)
    return (major, CENT) if major else (currency.upper(), ONE)


@dataclass(frozen=True)
class Tradable:
    """How an instrument trades in a ledger: its currency, price scale and smallest unit."""

    instrument: Instrument

    @property
    def ticker(self) -> str:
        return self.instrument.ticker

    @property
    def currency(self) -> str | None:
        listed = self.instrument.currency
        return major_unit(listed)[0] if listed else None

    @property
    def scale(self) -> Decimal:
        """What one quoted unit is worth in `currency`: 0.01 for prices in pence."""
        return major_unit(self.instrument.currency or "")[1]

    @property
    def fractional(self) -> bool:
        return self.instrument.kind == "crypto"


@dataclass(frozen=True)
class Quote(Tradable):
    # As quoted on its exchange.
    prices: Prices
    # From `currency` into a depot's. None where the two are the same.
    conversion: Conversion | None = None

    @property
    def local_price(self) -> Decimal:
        """The latest price, in `currency`: today's while the session is open, else the close."""
        return exact(self.prices.latest.close) * self.scale

    @property
    def price(self) -> Decimal:
        """The latest price in the depot's currency."""
        return self.rate.convert(self.local_price) if self.rate else self.local_price

    @property
    def rate(self) -> ExchangeRate | None:
        """The latest. None where the listing is in the depot's currency."""
        if self.conversion is None:
            return None
        return ExchangeRate(self.conversion.pair.base, exact(self.conversion.latest))

    def rate_on(self, day: dt.date) -> ExchangeRate | None:
        """None where there is no conversion, or it has no rate for `day`."""
        if self.conversion is None or (value := self.conversion.on(day)) is None:
            return None
        return ExchangeRate(self.conversion.pair.base, exact(value))

    @property
    def date(self) -> dt.date:
        return self.prices.latest.date
