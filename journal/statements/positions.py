"""From deals to positions. A position runs from flat to flat, however many deals that takes."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import pairwise
from typing import Any, Literal

from ...core.errors import BadInput
from ..records import Source
from ..states import AgentState

ZERO = Decimal(0)


@dataclass(frozen=True)
class Deal:
    # For messages: "report.html, line 12".
    place: str
    ticket: str
    order: str
    # The position's number. Reports leave it out, so `matching` infers it.
    position: str
    time: dt.datetime
    symbol: str
    # +1 buys, -1 sells.
    side: int
    entry: Literal["in", "out", "inout", "outby"]
    volume: Decimal
    price: Decimal
    profit: Decimal = ZERO
    swap: Decimal = ZERO
    # Commission and fee, negative when paid.
    charges: Decimal = ZERO
    comment: str = ""
    # The broker's own close or reopening, to book swap or variation margin.
    rolls: bool = False
    # The part of `charges` that a report's list of positions leaves out.
    fee: Decimal = ZERO

    @property
    def net(self) -> Decimal:
        return self.profit + self.swap + self.charges


@dataclass
class BrokerPosition:
    id: str
    place: str
    symbol: str
    side: int
    opened: dt.datetime
    # The total volume of the entries.
    volume: Decimal
    price: Decimal
    comment: str = ""
    # None while part of the position is still open.
    closed: dt.datetime | None = None
    exit_price: Decimal | None = None
    exit_comment: str = ""
    # Net of `costs`.
    pnl: Decimal = ZERO
    costs: Decimal | None = None
    # Further columns of the journal that a table supplied.
    details: dict[str, Any] = field(default_factory=dict)


@dataclass
class TradeStatement:
    positions: list[BrokerPosition]
    source: Source
    account: str | None = None
    currency: str | None = None
    strategy: str | None = None
    warnings: list[str] = field(default_factory=list)
    # Only another journal's file has these.
    states: list[AgentState] = field(default_factory=list)


class Unbalanced(BadInput):
    """A deal closes what the history never opened."""

    def __init__(self, deal: Deal) -> None:
        super().__init__(
            f"{deal.place}: this deal closes {deal.volume} {deal.symbol}, more than the earlier "
            "deals left open. Export a period that starts before the position was opened."
        )


def by_position(deals: Iterable[Deal]) -> list[list[Deal]]:
    groups = defaultdict(list)
    for deal in deals:
        groups[deal.position].append(deal)
    return list(groups.values())


def positions_of(deals: list[Deal]) -> list[BrokerPosition]:
    """`deals` share a position number and are in order. A reversal starts a further position."""
    legs: list[list[Deal]] = []
    held = ZERO
    for deal in _without_rolls(deals):
        opens = deal.entry == "in"
        if (opens and held * deal.side < 0) or (not opens and held * deal.side >= 0):
            raise Unbalanced(deal)
        if not held:
            legs.append([])
        if opens or deal.volume <= abs(held):
            legs[-1].append(deal)
        elif deal.entry == "inout":
            # The profit and swap were earned by the old side. Charges go by volume.
            share = round(deal.charges * abs(held) / deal.volume, 8)
            legs[-1].append(replace(deal, volume=abs(held), charges=share))
            rest = replace(deal, volume=deal.volume - abs(held), charges=deal.charges - share)
            legs.append([replace(rest, profit=ZERO, swap=ZERO)])
        else:
            raise Unbalanced(deal)
        held += deal.side * deal.volume
    return [_position(leg, f"-{n}" if n > 1 else "") for n, leg in enumerate(legs, 1)]


def _without_rolls(deals: list[Deal]) -> list[Deal]:
    """Set the volume of a rollover's close and reopening to zero, and keep their amounts."""
    kept = list(deals)
    for index, (close, again) in enumerate(pairwise(deals)):
        reopens = (close.entry, again.entry) == ("out", "in") and close.side != again.side
        if reopens and close.rolls and again.rolls and close.volume == again.volume:
            kept[index : index + 2] = replace(close, volume=ZERO), replace(again, volume=ZERO)
    return kept


def _position(deals: list[Deal], suffix: str) -> BrokerPosition:
    first, last = deals[0], deals[-1]
    entered, price = _average(deal for deal in deals if deal.side == first.side)
    exited, exit_price = _average(deal for deal in deals if deal.side != first.side)
    return BrokerPosition(
        id=first.position + suffix,
        place=last.place,
        symbol=first.symbol,
        side=first.side,
        opened=first.time,
        volume=entered,
        price=price,
        comment=first.comment,
        closed=last.time if exited == entered else None,
        exit_price=exit_price,
        exit_comment=last.comment,
        pnl=sum((deal.net for deal in deals), ZERO),
        costs=sum((deal.swap + deal.charges for deal in deals), ZERO),
    )


def _average(deals: Iterable[Deal]) -> tuple[Decimal, Decimal]:
    volume = value = ZERO
    for deal in deals:
        volume, value = volume + deal.volume, value + deal.volume * deal.price
    return volume, value / volume if volume else ZERO
