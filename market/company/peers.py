"""The companies that one is compared with: those named, or the nearest in industry and size."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from statistics import median

from ...core.catalogue import FactId
from ...core.errors import DeskError
from ..catalogue.fundamentals import MARKET_CAP
from ..catalogue.valuation import COMPARED
from ..errors import NoData
from ..kinds.statements import STATEMENTS
from ..market import Market
from ..records import Instrument
from ..view import MarketView
from .company import Company, load_company

MAX_NAMED = 12
_MOST_CHOSEN, _MOST_NEIGHBOURS, _ENOUGH = 6, 8, 3
# The market prices a company that is this many times larger or smaller as another kind of thing.
_SIZE_APART = 10
# How many are looked at. Online, each costs three requests.
_CANDIDATES, _CANDIDATES_ONLINE = 80, 10


@dataclass(frozen=True)
class PeerGroup:
    peers: Sequence[Company] = ()
    chosen_by: str = ""
    warnings: Sequence[str] = ()
    # A median takes so many values.
    fewest: int = _ENOUGH
    # Of its sector's other industries. They are shown, and are in no median.
    neighbours: Sequence[Company] = ()

    def values(self, multiple: FactId) -> dict[str, float]:
        """By ticker."""
        having = (peer for peer in self.peers if multiple in peer.multiples)
        return {peer.instrument.ticker: peer.multiples[multiple].value for peer in having}

    def median(self, multiple: FactId) -> float | None:
        values = self.values(multiple).values()
        return median(values) if len(values) >= max(self.fewest, 1) else None

    def __str__(self) -> str:
        return f"{', '.join(peer.instrument.ticker for peer in self.peers)} ({self.chosen_by})"


async def named_peers(market: Market, view: MarketView, tickers: Sequence[str]) -> PeerGroup:
    peers, warnings = [], []
    for ticker in dict.fromkeys(tickers):
        if ticker == view.ticker:
            warnings.append(f"The peer {ticker} is left out. It is the company itself.")
            continue
        try:
            peers.append(await _peer(market, view, ticker))
        except DeskError as error:
            warnings.append(f"The peer {ticker} is left out. {error}")
    # Whoever names two has chosen to compare with two.
    return PeerGroup(peers, "named by the caller", warnings, fewest=min(len(peers), _ENOUGH))


async def nearest_peers(market: Market, view: MarketView, company: Company) -> PeerGroup:
    """Of its industry only: a sector holds businesses that have nothing in common."""
    ticker, industry = company.instrument.ticker, company.instrument.industry
    if not company.multiples:
        return PeerGroup()
    if not industry:
        unknown = f"No peers are chosen: {ticker}'s industry is unknown."
        return PeerGroup(warnings=[f"{unknown} State it in instruments.csv."])
    try:
        listed = await market.source.companies(industry)
        alike = [each for each in listed if _is_same(each.industry, industry)]
        found = await _comparable(market, view, company, alike)
    except DeskError as error:
        return PeerGroup(warnings=[f"No peers. {error}"])
    near = [each for each in found if not _is_far(each, company)]
    # The largest company of an industry has few of its own size.
    peers = (near if len(near) >= _ENOUGH else found)[:_MOST_CHOSEN]
    warnings = []
    if far := [each.instrument.ticker for each in peers if _is_far(each, company)]:
        warnings.append(
            f"The comparison with peers is rough. Over {_SIZE_APART} times larger or smaller: "
            f"{', '.join(far)}."
        )
    if len(peers) < _ENOUGH:
        warnings.append(
            f"No median of its industry, which takes {_ENOUGH}: this data has "
            f"{len(peers) or 'none'} in {industry}."
        )
    if peers and market.source.is_online and not view.as_of.live:
        warnings.append(
            "Peers are from today's industry, which lacks those that have since failed."
        )
    return PeerGroup(peers, f"same industry, nearest in size: {industry}" * bool(peers), warnings)


async def with_neighbours(
    market: Market, view: MarketView, company: Company, group: PeerGroup
) -> PeerGroup:
    """A group too small for a median gains those of the sector that are nearest in size."""
    if not company.multiples or len(group.peers) >= group.fewest:
        return group
    own, listed = company.instrument, []
    with suppress(DeskError):
        listed = await market.source.companies(own.industry)
    sector = (each for each in listed if _is_same(each.sector, own.sector))
    others = [each for each in sector if not _is_same(each.industry, own.industry)]
    return replace(
        group,
        neighbours=(await _comparable(market, view, company, others))[:_MOST_NEIGHBOURS],
        warnings=[*group.warnings, "For a peer median, name the peers yourself."],
    )


def _is_same(name: str | None, other: str | None) -> bool:
    return bool(name and other and name.casefold() == other.casefold())


async def _comparable(
    market: Market, view: MarketView, company: Company, candidates: Sequence[Instrument]
) -> list[Company]:
    """Those that have multiples, and are measured as `company` is, the nearest in size first."""
    tickers = [x.ticker for x in candidates if x.ticker != view.ticker and x.kind == "stock"]
    found: list[Company] = []
    for ticker in tickers[: _CANDIDATES_ONLINE if market.source.is_online else _CANDIDATES]:
        try:
            peer = await _peer(market, view, ticker)
        except DeskError:
            continue
        is_new = not any(_is_another_class(peer, other) for other in (company, *found))
        if peer.business == company.business and is_new:
            found.append(peer)
    return sorted(found, key=lambda each: _times_apart(each, company) or math.inf)


async def _peer(market: Market, view: MarketView, ticker: str) -> Company:
    its_view = await market.view(ticker, view.as_of)
    # Accounts first: most candidates in a data folder have none, and prices cost more to read.
    if not (statements := await its_view.require(STATEMENTS)).items:
        raise NoData(" ".join(statements.warnings) or "It has no accounts for this date.")
    prices, instrument = await its_view.current_prices(), await its_view.instrument()
    peer = await load_company(market, its_view, prices, instrument)
    if peer.accounts and peer.accounts.is_overdue(prices.last.date):
        raise NoData(f"Its newest accounts, to {peer.accounts.latest.period_end}, are out of date.")
    if not peer.multiples.keys() & COMPARED.keys():
        cause = peer.unpriced or "its accounts lack a count of shares, or a year's figures."
        raise NoData(f"It has no multiples: {cause}")
    return peer


def _is_another_class(one: Company, other: Company) -> bool:
    """Of the same company's shares, as GOOG is of GOOGL's."""
    mine, theirs = one.statements.items[0], other.statements.items[0]
    is_sibling = one.instrument.ticker[:3] == other.instrument.ticker[:3]
    return is_sibling and mine.values.get("net_income") == theirs.values.get("net_income")


def _is_far(peer: Company, company: Company) -> bool:
    return (_times_apart(peer, company) or 1) > _SIZE_APART


def _times_apart(peer: Company, company: Company) -> float | None:
    """The larger market value over the smaller. None if one is missing, or in another currency."""
    its, own = peer.multiples.get(MARKET_CAP), company.multiples.get(MARKET_CAP)
    if its and own and peer.currency == company.currency:
        return max(its.value / own.value, own.value / its.value)
    return None
