"""One security's rows, netted into shares and an average cost, through its splits."""

import datetime as dt
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from itertools import groupby
from typing import NamedTuple

from ...market.prices import Prices
from ...market.records import Split
from ..money import format_shares, split_fraction, times_apart
from .contents import BrokerFile, Movement

# A broker books a split within this time of its ex-date.
_BOOKING_LAG = dt.timedelta(days=10)
# Robinhood rounds a split's shares to four places, so selling out may leave this much.
DUST = Fraction(1, 5_000)
# A trade this many times above or below its day's close was not in the shares that we think.
_FAR = 1.45


class Outlay(NamedTuple):
    """What some shares cost, in the depot's currency and in the listing's. None is unknown."""

    cost: Decimal | None
    local: Decimal | None


_NOTHING = Outlay(Decimal(0), Decimal(0))


@dataclass
class Netted:
    shares: Decimal
    outlay: Outlay
    # The splits that the file lacks, and that were applied from the market's data.
    splits: list[Split]
    warnings: list[str]


@dataclass
class _SplitEvent:
    """A split that the market knows, that the file has rows for, or both."""

    order: dt.datetime
    known: Split | None
    rows: list[Movement] = field(default_factory=list)


@dataclass(frozen=True)
class Listed:
    """A security's market data, and how to read its rows in the same units."""

    prices: Prices | None
    outlay_of: Callable[[Movement], Outlay]
    # A row's price in the unit of `prices`, if the two can be compared.
    quoted_price_of: Callable[[Movement], float | None]


def net(name: str, movements: Sequence[Movement], listed: Listed, file: BrokerFile) -> Netted:
    """`movements` are oldest first. Raises where they cannot be the whole story."""
    netting = _Netting(name, listed, file, movements)
    if file.kind == "positions":
        for movement in movements:
            netting.move(movement, Fraction(movement.shares))
        return netting.result()
    splits = _split_events(movements, listed.prices.splits if listed.prices else ())
    unlisted = [s.known for s in splits if s.known and not s.rows and _is_split(s.known.ratio)]
    events = [*splits, *(movement for movement in movements if movement.effect != "split")]
    events.sort(key=lambda event: event.order)
    for _, same_day in groupby(events, key=lambda event: event.order.date()):
        netting.take_day(list(same_day), unlisted)
    netting.check_prices(today=1)
    return netting.result()


def _split_events(movements: Sequence[Movement], known: Sequence[Split]) -> list[_SplitEvent]:
    """A row near a known split counts from its ex-date, whenever the broker booked it."""
    events = {s.date: _SplitEvent(dt.datetime.combine(s.date, dt.time()), s) for s in known}
    for row in (movement for movement in movements if movement.effect == "split"):
        day = row.order.date()
        near = [split.date for split in known if abs(split.date - day) <= _BOOKING_LAG]
        ex_date = min(near, key=lambda date: abs(date - day), default=day)
        events.setdefault(ex_date, _SplitEvent(row.order, None)).rows.append(row)
    return list(events.values())


def _is_split(ratio: float) -> bool:
    """Vendors also list spin-offs as splits, with ratios such as 1.281. Those add no shares."""
    return min(split_fraction(ratio).as_integer_ratio()) <= 10


def _decimal(shares: Fraction) -> Decimal:
    return round(Decimal(shares.numerator) / shares.denominator, 10).normalize() + 0


class _Netting:
    def __init__(
        self, name: str, listed: Listed, file: BrokerFile, movements: Sequence[Movement]
    ) -> None:
        self._name, self._listed, self._file, self._movements = name, listed, file, movements
        self._shares = Fraction(0)
        self._outlay = _NOTHING
        self._applied: list[Split] = []
        self._warnings: list[str] = []
        self._was_split = False
        # For the trades since nothing was held: each one's price over its day's close.
        self._premiums: list[tuple[Movement, float]] = []

    def result(self) -> Netted:
        return Netted(_decimal(self._shares), self._outlay, self._applied, self._warnings)

    def take_day(self, events: list[Movement | _SplitEvent], unlisted: Sequence[Split]) -> None:
        moved = [e for e in events if isinstance(e, Movement) and e.effect == "transfer"]
        if not sum(movement.shares for movement in moved):
            # Out of one account and into another, or from an old CUSIP to a new one.
            events = [e for e in events if not (isinstance(e, Movement) and e.effect == "transfer")]
        # Many files give no time of day, so a sale may stand before its purchase.
        waiting = []
        for event in events:
            if isinstance(event, _SplitEvent):
                self._split(event)
                continue
            restated = self._restatement(event, unlisted)
            shares = Fraction(event.shares) / restated
            if self._shares + shares < -DUST:
                waiting.append((event, shares, restated))
            else:
                self.move(event, shares, restated)
        for event, shares, restated in waiting:
            self.move(event, shares, restated)

    def move(self, movement: Movement, shares: Fraction, restated: Fraction = Fraction(1)) -> None:
        before, after = self._shares, self._shares + shares
        if after < -DUST:
            raise self._file.error(
                movement.line,
                f"{format_shares(-movement.shares)} shares of {self._name} leave, and the rows "
                f"before bring only {format_shares(_decimal(before))}. Export the history from "
                "the account's first day, or the current positions.",
            )
        if shares < 0 and after < (DUST if self._was_split else 0):
            after = Fraction(0)
        if shares > 0:
            paid = self._listed.outlay_of(movement)
            self._outlay = Outlay(*map(_sum, self._outlay, paid))
        elif shares < 0 and before:
            kept = Decimal((after / before).numerator) / (after / before).denominator
            self._outlay = Outlay(*(amount and amount * kept for amount in self._outlay))
        self._shares = after
        premium = self._premium(movement)
        if premium is not None:
            self._premiums.append((movement, premium * float(restated)))
        if not after:
            if premium is not None:
                self.check_prices(today=self._premiums[-1][1])
            self._outlay, self._premiums = _NOTHING, []

    def check_prices(self, today: float) -> None:
        """A price file may be adjusted for a split that neither it nor the history lists."""
        for movement, premium in self._premiums:
            factor = times_apart(premium, today)
            if factor < _FAR:
                continue
            problem = (
                f"{self._name} traded at {premium:.3g} times the close that its prices have for "
                f"{movement.day}."
            )
            if factor > 2.8 and abs(factor / round(factor) - 1) < 0.05:
                raise self._file.error(
                    movement.line,
                    f"{problem} A split is missing, or the symbol means another security. Add "
                    f"the split to the history or to {self._name}.splits.csv, or import positions.",
                )
            self._warnings.append(
                f"Line {movement.line}: {problem} Check its shares: a split may be missing."
            )
            return

    def _premium(self, movement: Movement) -> float | None:
        prices, day = self._listed.prices, movement.day
        if movement.effect not in ("buy", "sell") or prices is None or day is None:
            return None
        price, bar = self._listed.quoted_price_of(movement), prices.on(day)
        return price / (bar.close * prices.split_factor(day)) if price and bar else None

    def _restatement(self, movement: Movement, unlisted: Sequence[Split]) -> Fraction:
        """The later splits that a row already reflects, as its price shows. An undated row, all."""
        later = [
            split_fraction(s.ratio) for s in unlisted if s.date > (movement.day or dt.date.min)
        ]
        factors = [math.prod(later[:count], start=Fraction(1)) for count in range(len(later) + 1)]
        if movement.day is None:
            return factors[-1]
        if (premium := self._premium(movement)) is None:
            return factors[0]
        best = min(factors, key=lambda factor: abs(math.log(premium * factor)))
        return best if abs(math.log(premium * best)) < math.log(1.25) else factors[0]

    def _split(self, event: _SplitEvent) -> None:
        held, known = self._shares, event.known
        if known and not event.rows:
            if held:
                self._apply_unlisted(known)
            return
        line, after = event.rows[0].line, held + sum(Fraction(row.shares) for row in event.rows)
        ours = f"from {format_shares(_decimal(held))} to {format_shares(_decimal(after))} shares"
        # Each account may be paid cash for a fraction of a share.
        fits = not known or abs(held * split_fraction(known.ratio) - after) < len(event.rows)
        # Where new shares come in and old ones go out, all the old ones go.
        out = -sum(Fraction(row.shares) for row in event.rows if row.shares < 0)
        if out and any(row.shares > 0 for row in event.rows):
            fits = fits and abs(out - held) < DUST
        if not held or after < 0 or not fits:
            ratio = f", and it gave {known.ratio:g} new for each old" if known else ""
            raise self._file.error(
                line,
                f"this split would take {self._name} {ours}{ratio}. Earlier rows may be missing: "
                "export the history from the account's first day, or the current positions.",
            )
        if not known and not self._file.splits_are_changes:
            raise self._file.unusable(
                line,
                f"its quantity may be a ratio, the shares added or the new total, and the prices "
                f"of {self._name} list no split then to settle it.",
            )
        self._shares, self._was_split = after, True
        if not known:
            # The prices may or may not be adjusted for it, so earlier trades prove nothing.
            self._premiums = []

    def _apply_unlisted(self, split: Split) -> None:
        if not _is_split(split.ratio):
            self._warnings.append(
                f"The prices of {self._name} are adjusted by {split.ratio:g} on {split.date}, as "
                "for a spin-off. No shares were added for it: check them."
            )
            return
        for movement in self._movements:
            is_free = movement.effect == "transfer" or (movement.shares > 0 and not movement.costs)
            if is_free and movement.day and abs(movement.day - split.date) <= _BOOKING_LAG:
                raise self._file.error(
                    movement.line,
                    f"these shares of {self._name} may be its split of {split.date}, and would "
                    f"count twice. If they are, skip them as line:{movement.line}; else import "
                    "the current positions.",
                )
        self._shares, self._was_split = self._shares * split_fraction(split.ratio), True
        self._applied.append(split)


def _sum(one: Decimal | None, other: Decimal | None) -> Decimal | None:
    return None if one is None or other is None else one + other
