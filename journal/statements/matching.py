"""Which position each deal of a report belongs to. MetaTrader's reports do not say.

A position bears the number of the order that opened it. On a netting account a symbol has one
position at a time. On a hedging account an exit may close any of several: the report's list of
positions says which, or else the exit's profit does, since it implies the entry price.
"""

import datetime as dt
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from .positions import ZERO, BrokerPosition, Deal, Unbalanced


@dataclass
class _Lot:
    side: int
    volume: Decimal
    price: Decimal

    def add(self, deal: Deal) -> None:
        total = self.volume + deal.volume
        self.price = (self.price * self.volume + deal.price * deal.volume) / total
        self.volume = total

    def misfit(self, deal: Deal, point_value: Decimal) -> Decimal:
        """How far the deal's profit is from what closing this lot would have made."""
        return abs(deal.profit - self.side * (deal.price - self.price) * deal.volume * point_value)


def assign_positions(
    deals: Sequence[Deal], listed: Mapping[str, BrokerPosition], hedging: bool | None
) -> list[Deal]:
    """`deals` are in order. With `hedging` unknown, the reading that fits the profits wins."""
    by_symbol = defaultdict(list)
    for deal in deals:
        by_symbol[unicodedata.normalize("NFKC", deal.symbol).casefold()].append(deal)
    assigned = []
    for own in by_symbol.values():
        values = _point_values(own)
        readings, failures = [], []
        for as_hedging in (False, True) if hedging is None else (hedging,):
            try:
                readings.append(
                    _hedged(own, values, listed) if as_hedging else _netted(own, values)
                )
            except Unbalanced as failure:
                failures.append(failure)
        if not readings:
            raise failures[-1]
        numbers, _ = min(readings, key=lambda reading: round(reading[1], 2))
        assigned += [replace(deal, position=n) for deal, n in zip(own, numbers, strict=True)]
    return assigned


def doubts(positions: Sequence[BrokerPosition], listed: Mapping[str, BrokerPosition]) -> list[str]:
    """Warnings about positions whose exits were inferred, and that no list confirms."""
    busy_until: dict[tuple[str, int], BrokerPosition] = {}
    doubtful = 0
    for position in sorted(positions, key=lambda position: position.opened):
        longest = busy_until.setdefault((position.symbol, position.side), position)
        overlaps = longest is not position and _end(longest) > position.opened
        busy_until[position.symbol, position.side] = max(longest, position, key=_end)
        listing = listed.get(position.id)
        confirmed = listing.closed == position.closed if listing else not position.closed
        doubtful += overlaps and not confirmed
    if not doubtful:
        return []
    return [
        f"{doubtful:,} positions overlap others, and the file does not say which exit closed "
        "which. They were paired by their profits. The total does not depend on this."
    ]


def _end(position: BrokerPosition) -> dt.datetime:
    return position.closed or dt.datetime.max.replace(tzinfo=dt.UTC)


def _netted(deals: list[Deal], values: list[Decimal]) -> tuple[list[str], Decimal]:
    numbers, misfit, lot, number = [], ZERO, _Lot(0, ZERO, ZERO), ""
    for deal, value in zip(deals, values, strict=True):
        if deal.entry == "in" and not lot.volume:
            lot = _Lot(deal.side, deal.volume, deal.price)
            number = number if deal.rolls and number else deal.order
        elif deal.entry == "in" and deal.side == lot.side:
            lot.add(deal)
        elif deal.entry in ("in", "outby") or deal.side == lot.side or not lot.volume:
            raise Unbalanced(deal)
        elif deal.volume <= lot.volume:
            misfit += lot.misfit(deal, value)
            lot.volume -= deal.volume
        elif deal.entry == "inout":
            lot = _Lot(deal.side, deal.volume - lot.volume, deal.price)
        else:
            raise Unbalanced(deal)
        numbers.append(number)
    return numbers, misfit


def _hedged(
    deals: list[Deal], values: list[Decimal], listed: Mapping[str, BrokerPosition]
) -> tuple[list[str], Decimal]:
    numbers, misfit = [], ZERO
    lots: dict[str, _Lot] = {}
    # By side and volume: positions that the broker has closed, and is about to reopen.
    rolling: dict[tuple[int, Decimal], list[str]] = defaultdict(list)
    for deal, value in zip(deals, values, strict=True):
        if deal.entry == "in":
            waiting = rolling[deal.side, deal.volume]
            number = waiting.pop(0) if deal.rolls and waiting else deal.order
            lots.setdefault(number, _Lot(deal.side, ZERO, ZERO)).add(deal)
            numbers.append(number)
            continue
        ranks = {
            number: _rank(deal, number, lot, value, listed)
            for number, lot in lots.items()
            if lot.side != deal.side and lot.volume >= deal.volume
        }
        if not ranks or deal.entry == "inout":
            raise Unbalanced(deal)
        number = min(ranks, key=ranks.__getitem__)
        numbers.append(number)
        if deal.rolls:
            rolling[-deal.side, deal.volume].append(number)
        misfit += lots[number].misfit(deal, value)
        lots[number].volume -= deal.volume
        if not lots[number].volume:
            del lots[number]
    return numbers, misfit


def _rank(
    deal: Deal, number: str, lot: _Lot, point_value: Decimal, listed: Mapping[str, BrokerPosition]
) -> tuple[bool, bool, bool, Decimal, bool]:
    """Lower is likelier. Among equals the oldest lot is taken."""
    closes = lot.volume == deal.volume
    listing = listed.get(number)
    ends_now = listing is not None and listing.closed == deal.time
    contradicted = not closes if deal.rolls else bool(listed) and closes != ends_now
    # Closing one position by another is commented "#12 by #15".
    named = deal.entry == "outby" and f"#{number}" in deal.comment.split()
    stated = closes and listing is not None and ends_now and listing.exit_price == deal.price
    return not named, contradicted, not stated, round(lot.misfit(deal, point_value), 2), not closes


def _point_values(deals: list[Deal]) -> list[Decimal]:
    """For each deal, the profit of one lot on a price move of 1.

    From flat to flat, profit over the cash flow gives it however the deals pair up. It drifts
    with exchange rates, so each stretch uses its own, or failing that a neighbour's.
    """
    stretches: list[tuple[int, Decimal | None]] = []
    count, held, flow, profit, turnover = 0, ZERO, ZERO, ZERO, ZERO
    for deal in deals:
        count += 1
        # Longs and shorts together: a hedge that nets to nothing is not flat.
        held = held + deal.volume if deal.entry == "in" else abs(held - deal.volume)
        flow -= deal.side * deal.volume * deal.price
        profit, turnover = profit + deal.profit, turnover + abs(deal.profit)
        if not held:
            # Wins and losses that nearly cancel leave mostly rounding.
            telling = flow * profit > 0 and abs(profit) * 20 >= turnover
            stretches.append((count, profit / flow if telling else None))
            count, flow, profit, turnover = 0, ZERO, ZERO, ZERO
    value = next((value for _, value in stretches if value), None) or _contract_size(deals)
    values = []
    for length, own in [*stretches, (count, None)]:
        value = own or value
        values += [value] * length
    return values


def _contract_size(deals: list[Deal]) -> Decimal:
    """For a symbol that is never flat: the power of ten that best fits the first exits' profits."""
    entries = [deal for deal in deals if deal.entry == "in"][:50]
    exits = [deal for deal in deals if deal.entry != "in"][:50]
    lots = [_Lot(deal.side, deal.volume, deal.price) for deal in entries]

    def misfit(size: Decimal) -> Decimal:
        least = (min((lot.misfit(deal, size) for lot in lots), default=ZERO) for deal in exits)
        return sum(least, ZERO)

    return min((Decimal(10) ** power for power in range(7)), key=misfit)
