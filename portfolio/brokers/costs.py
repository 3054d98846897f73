"""A file's amounts in the depot's currency: what was paid at each day's rate, and the cash."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal

from ...core.errors import BadInput
from ...market.exchange import Conversion
from ..money import CENT, ONE, ZERO, exact, format_money
from ..quotes import Quote
from .contents import BrokerFile, Movement
from .netting import Listed, Outlay


@dataclass
class Converter:
    file: BrokerFile
    # The depot's.
    currency: str
    conversions: Mapping[str, Conversion]
    # Why each other currency has no conversion.
    missing: Mapping[str, str]
    # For each ticker, the first reason that a purchase has no cost in the depot's currency.
    gaps: dict[str, str] = field(default_factory=dict)

    def listed(self, quote: Quote | None) -> Listed:
        if quote is None:
            return Listed(None, lambda _: Outlay(None, None), lambda _: None)
        return Listed(
            quote.prices,
            lambda movement: self.outlay(movement, quote),
            lambda movement: self.quoted(movement.price, movement, quote),
        )

    def quoted(self, price: Decimal | None, movement: Movement, quote: Quote) -> float | None:
        """One of a row's prices in the unit of the listing's quote, if it is in that currency."""
        named = movement.security.currency
        unit = self._unnamed_unit(movement, quote) if named is None else ONE
        if not price or unit is None or named not in (None, quote.currency or self.currency):
            return None
        return float(price * unit / quote.scale)

    def cash(self, balances: Mapping[str | None, Decimal], notes: list[str]) -> Decimal:
        """A depot has one balance. Raises if a rate is missing."""
        total = ZERO
        for code, amount in balances.items():
            if code is None or code == self.currency or not amount:
                total += amount
                continue
            if code in self.missing:
                stated = format_money(amount, code)
                raise BadInput(f"The file has cash of {stated}. {self.missing[code]}")
            conversion = self.conversions[code]
            converted = (amount * exact(conversion.latest)).quantize(CENT)
            notes.append(
                f"Cash of {format_money(amount, code)} is kept as "
                f"{format_money(converted, self.currency)}, at the rate of {conversion.date}."
            )
            total += converted
        return total

    def outlay(self, movement: Movement, quote: Quote) -> Outlay:
        home = quote.currency or self.currency
        costs = {code: amount for code, amount in movement.costs.items() if code}
        if None in movement.costs and (unit := self._unnamed_unit(movement, quote)):
            costs.setdefault(home, movement.costs[None] * unit)
        cost, local = costs.get(self.currency), costs.get(home)
        for code, amount in costs.items():
            if cost is None and (rate := self._rate(code, movement.day)):
                cost = amount * rate
        if local is None and cost is not None and (rate := self._rate(home, movement.day)):
            local = cost / rate
        if cost is None and (gap := self._gap(movement, costs, local)):
            self.gaps.setdefault(quote.ticker, gap)
        return Outlay(cost, local)

    def _gap(self, movement: Movement, costs: Mapping[str, Decimal], local: Decimal | None) -> str:
        where = f"line {movement.line}"
        if costs and movement.day:
            return f"there is no {min(costs)}/{self.currency} rate for {movement.day} ({where})"
        if costs and local is None:
            return f"{where} gives its cost in {min(costs)}, and no date to convert it at"
        if movement.costs and not costs:
            return f"{where} names no currency for it (add a column Cost Currency)"
        if movement.effect != "held" and not costs:
            return f"the shares on {where} came with no price paid"
        return ""

    def _rate(self, code: str, day: dt.date | None) -> Decimal | None:
        if code == self.currency:
            return ONE
        rate = self.conversions[code].on(day) if day and code in self.conversions else None
        return None if rate is None else exact(rate)

    def _unnamed_unit(self, movement: Movement, quote: Quote) -> Decimal | None:
        """What a unit with no named currency is worth in the listing's. None if unclear."""
        if not self.file.in_quoted_units and quote.currency not in (None, self.currency):
            return None
        # A row that has the current price shows by it whether it counts in pence.
        has_hundredths = quote.scale != 1 or quote.currency == "GBP"
        if self.file.kind == "history" and movement.last_price and has_hundredths:
            return CENT if movement.last_price > 10 * quote.local_price else ONE
        return quote.scale if self.file.in_quoted_units else ONE
