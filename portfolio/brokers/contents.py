"""What a broker's file says, before any symbol is looked up or any trade netted."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal, NamedTuple

from ...core.errors import BadInput, clip

FileKind = Literal["positions", "history"]
# `held` is a row of a list of positions. A `transfer` moves shares with no price paid.
Effect = Literal["held", "buy", "sell", "split", "transfer"]


@dataclass(frozen=True)
class Security:
    """As the file names it. It has a symbol, an ISIN or both."""

    symbol: str
    isin: str = ""
    # The whole currency that it is priced in.
    currency: str | None = None
    exchange: str = ""
    name: str = ""

    @property
    def key(self) -> tuple[str, str | None]:
        """One ISIN is one security, wherever it was traded and whatever it was called then."""
        return (self.isin, None) if self.isin else (self.symbol, self.currency)

    def __str__(self) -> str:
        return clip(self.symbol or (f"{self.isin} ({self.name})" if self.name else self.isin))


@dataclass(frozen=True)
class Movement:
    line: int
    security: Security
    effect: Effect
    # Negative when shares leave.
    shares: Decimal
    # Naive, as the file wrote it.
    time: dt.datetime | None = None
    # All that was paid, fees included, in each currency that the row gives it in. The key None
    # stands for a currency that the file does not name.
    costs: Mapping[str | None, Decimal] = field(default_factory=dict)
    # Per share, in the security's currency: of the trade, and the market's when the file was made.
    price: Decimal | None = None
    last_price: Decimal | None = None
    # Of a position, as stated. None if its column names another currency than the security's.
    value: Decimal | None = None

    @property
    def day(self) -> dt.date | None:
        return self.time and self.time.date()

    @property
    def order(self) -> dt.datetime:
        """For sorting. An undated row comes first."""
        return self.time or dt.datetime.min  # noqa: DTZ901


class Payment(NamedTuple):
    """Cash that a row of a history brought in, or with a negative amount took out."""

    day: dt.date | None
    currency: str | None
    amount: Decimal
    # Neither a trade nor income from a security.
    is_deposit: bool


@dataclass
class BrokerFile:
    """The readers fill it in, a table at a time."""

    name: str
    broker: str
    kind: FileKind
    # Of the account.
    currency: str | None = None
    # Its symbols lack their exchange's suffix.
    bare_symbols: bool = False
    # Prices with no currency are in the unit of the listing's quote, which may be pence.
    in_quoted_units: bool = False
    # The quantity on a split's row is known to be the change in shares, not a ratio or a total.
    splits_are_changes: bool = False
    movements: list[Movement] = field(default_factory=list)
    # The balances that it states, by currency.
    cash: dict[str | None, Decimal] = field(default_factory=dict)
    payments: list[Payment] = field(default_factory=list)
    # False once some row has moved cash in a way that `payments` lacks.
    payments_are_whole: bool = True
    # The securities that paid income, each with a line that says so.
    payers: dict[Security, int] = field(default_factory=dict)
    # Our name for each column that was read, and the file's heading.
    columns: dict[str, str] = field(default_factory=dict)
    # The lines that change no holding, by what they are.
    passed_over: dict[str, list[int]] = field(default_factory=dict)
    # The file's own totals that ours agree with.
    checks: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def pass_over(self, what: str, line: int) -> None:
        self.passed_over.setdefault(what, []).append(line)

    def add_cash(self, currency: str | None, amount: Decimal) -> None:
        self.cash[currency] = self.cash.get(currency, Decimal(0)) + amount

    def error(self, line: int, problem: str) -> BadInput:
        return BadInput(f"{self.name}, line {line}: {problem}")

    def unusable(self, line: int, problem: str) -> BadInput:
        return self.error(line, f"{problem} Correct the row, or skip it as line:{line}.")
