"""Exact amounts: how floats become decimals, what a trade costs, and how both are written."""

from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_DOWN, ROUND_FLOOR, Decimal
from fractions import Fraction

ZERO = Decimal(0)
ONE = Decimal(1)
CENT = Decimal("0.01")
SMALLEST_FRACTION = Decimal("0.00000001")
_BASIS_POINTS = 10_000

Number = Decimal | float | int


def exact(value: Number) -> Decimal:
    """A float as it was written: 0.1 stays 0.1, without the noise of binary arithmetic."""
    return Decimal(f"{value:.14g}") if isinstance(value, float) else Decimal(value)


def tradable(shares: Decimal, fractional: bool) -> Decimal:
    """Rounded toward zero, to whole shares or to eight decimals."""
    return shares.quantize(SMALLEST_FRACTION if fractional else ONE, ROUND_DOWN)


def split_fraction(ratio: float) -> Fraction:
    """Exact, so that 300 shares are 100 after one for three, not 99.99999999."""
    return Fraction(ratio).limit_denominator(100_000)


def times_apart(one: float, other: float = 1) -> float:
    """The larger over the smaller."""
    return max(one / other, other / one)


def number(amount: Decimal, decimals: int | None = None) -> int | float:
    """For JSON, which has no decimals. The ledger keeps the exact amount."""
    amount = amount if decimals is None else round(amount, decimals)
    return int(amount) if amount == int(amount) else float(amount)


def format_money(amount: Number, currency: str) -> str:
    return f"{amount:z,.2f} {currency}"


def format_shares(shares: Decimal) -> str:
    return f"{shares.normalize():z,f}"


@dataclass(frozen=True)
class ExchangeRate:
    """What one unit of `currency` is worth in a depot's own."""

    currency: str
    value: Decimal

    def convert(self, amount: Decimal) -> Decimal:
        """To the 14 digits of any other price, so that products with it stay exact."""
        return exact(float(amount * self.value))


@dataclass(frozen=True)
class Costs:
    """Both in basis points of a trade's value. Every rounding goes against the trader."""

    commission_bps: float = 0
    slippage_bps: float = 0

    @property
    def rate(self) -> Decimal:
        """All that a purchase costs beyond its quoted value, as a fraction of it."""
        return (1 + self._slippage) * (1 + self._commission) - 1

    def fill(self, shares: Decimal, quoted: Decimal) -> tuple[Decimal, Decimal, Decimal]:
        """The price, the fee and the change in cash. Negative `shares` are a sale."""
        price = quoted * (1 + self._slippage.copy_sign(shares))
        gross = (-shares * price).quantize(CENT, ROUND_FLOOR)
        fee = (abs(gross) * self._commission).quantize(CENT, ROUND_CEILING)
        return price, fee, gross - fee

    def affordable(self, budget: Number, quoted: Number, fractional: bool = False) -> Decimal:
        """The most shares that `budget` buys, costs included."""
        # In whole cents, the value and the fee can each be rounded up and still fit.
        cents = max(exact(budget), ZERO).quantize(CENT, ROUND_FLOOR)
        gross = (cents / (1 + self._commission)).quantize(CENT, ROUND_FLOOR)
        return tradable(gross / (exact(quoted) * (1 + self._slippage)), fractional)

    @property
    def _commission(self) -> Decimal:
        return exact(self.commission_bps) / _BASIS_POINTS

    @property
    def _slippage(self) -> Decimal:
        return exact(self.slippage_bps) / _BASIS_POINTS


FREE = Costs()
