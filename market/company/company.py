"""One company at one instant: its kind of business, its accounts, and a price that fits them."""

import datetime as dt
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ...core.catalogue import Business, FactId
from ...core.currencies import conversion
from ...core.facts import Fact, FactSheet
from ..catalogue import MARKET_CATALOGUE
from ..catalogue.fundamentals import PE_TTM
from ..exchange import MissingRate, conversion_at
from ..kinds.profiles import PROFILE, Profile
from ..kinds.statements import STATEMENTS
from ..listings import is_american
from ..market import Market
from ..prices import Prices
from ..records import Instrument, Records, Statement
from ..view import MarketView
from .accounts import Accounts
from .business import business_of
from .multiples import Measure, multiples_of
from .share_basis import ShareBasis

# Older accounts are of another company than the one that is priced.
_TOO_OLD_DAYS = 730


@dataclass
class Company:
    instrument: Instrument
    business: Business
    prices: Prices
    statements: Records[Statement]
    profile: Profile | None
    profile_source: str
    accounts: Accounts | None = None
    # What turns a day's close into the price of one share in the accounts' currency.
    rate_on: Callable[[dt.date], float | None] = lambda day: None
    # Why no ratio of price to accounts can be given.
    unpriced: str | None = None
    notices: Sequence[str] = ()

    @property
    def currency(self) -> str | None:
        """Of the accounts."""
        return self.accounts.currency if self.accounts else None

    @property
    def price(self) -> float | None:
        """Of one share, in the accounts' currency."""
        rate = None if self.unpriced else self.rate_on(self.prices.last.date)
        return rate and rate * self.prices.last.close

    @cached_property
    def multiples(self) -> dict[FactId, Measure]:
        price = self.price
        return multiples_of(self.accounts, price) if self.accounts and price else {}

    def sheet(self, date: dt.date | None = None) -> FactSheet:
        """For facts of the accounts, dated by default as the price is."""
        return FactSheet(self.statements.source, date or self.prices.last.date, self.currency or "")

    def suited(self, facts: Iterable[Fact]) -> list[Fact]:
        """Without those that mislead about this kind of business."""
        business = self.business
        return [fact for fact in facts if business in MARKET_CATALOGUE.require(fact.id).suits]

    @property
    def warnings(self) -> list[str]:
        """Call it last: it tells of the figures that were asked for and left out."""
        if self.accounts is None:
            return list(self.statements.warnings)
        unpriced = [f"No valuation ratios: {self.unpriced}"] if self.unpriced else self.notices
        accounts = self.accounts
        return [
            *self.statements.warnings,
            *accounts.basis.warnings,
            *unpriced,
            *accounts.warnings,
        ]


async def load_company(
    market: Market, view: MarketView, prices: Prices, instrument: Instrument
) -> Company:
    statements = await view.get(STATEMENTS)
    # Its failure is not warned of: the same reply holds the events, which are.
    profiles = await view.get(PROFILE)
    profile = next(iter(profiles.items), None)
    if profile:
        sector, industry = instrument.sector, instrument.industry
        instrument = replace(
            instrument, sector=sector or profile.sector, industry=industry or profile.industry
        )
    business = business_of(instrument, statements.items)
    if statements.items and business in ("fund", "other"):
        # A trust that files accounts is still read as a company.
        business = "ordinary"
    company = Company(instrument, business, prices, statements, profile, profiles.source)
    if statements.items:
        basis = ShareBasis(statements.items, prices, instrument.currency or "")
        company.accounts = Accounts(statements.items, basis, business)
    if company.accounts and prices.bars:
        company.unpriced = await _set_rate(market, view, company, company.accounts)
    return company


async def _set_rate(
    market: Market, view: MarketView, company: Company, accounts: Accounts
) -> str | None:
    """Returns why price and accounts cannot be brought together, if they cannot."""
    quoted, kept = company.instrument.currency, accounts.currency
    day = company.prices.last.date
    if (day - accounts.latest.period_end).days > _TOO_OLD_DAYS:
        return f"the newest accounts, to {accounts.latest.period_end}, are too old."
    differ = (
        f"prices are in {quoted or 'an unknown currency'} and accounts in "
        f"{kept or 'an unknown currency'}"
    )
    if not (quoted and kept):
        return f"{differ}."
    fixed = conversion(quoted, kept)
    if (shares := _shares_per_unit(company, accounts, fixed is None)) is None:
        return (
            f"{f'{differ}, and ' if fixed is None else ''}{view.ticker} may be a receipt for "
            "several shares. State its shares per receipt in instruments.csv."
        )
    try:
        rates = await conversion_at(market, quoted, kept, view.as_of)
    except MissingRate as error:
        return f"{differ}. {error}"
    company.rate_on = lambda day: (rate := rates.on(day)) and rate / shares
    basis = accounts.basis
    company.notices = basis.assumptions
    if shares != 1:
        company.notices += [
            f"The price is of a receipt for {shares:g} shares, and the accounts' per-share figures "
            "are of one. Ratios and scenarios allow for that."
        ]
    if rates.date:
        company.notices += [
            *rates.warnings,
            f"For its ratios the price is converted into {kept} at {rates.latest:.5g}, the rate "
            f"of {rates.date} from {rates.source}.",
        ]
    pe = multiples_of(accounts, price).get(PE_TTM) if (price := company.price) else None
    return basis.doubt(view.ticker, pe and pe.value, (accounts.shares or 0) / shares)


def _shares_per_unit(company: Company, accounts: Accounts, in_other_money: bool) -> float | None:
    """How many of the accounts' shares the listed unit is. None if that is not known."""
    instrument = company.instrument
    if instrument.shares_per_receipt:
        return instrument.shares_per_receipt
    if not (is_american(instrument.ticker) and (accounts.latest.foreign or in_other_money)):
        return 1
    listed, counted = company.profile and company.profile.listed_shares, accounts.shares
    return 1 if listed and counted and math.isclose(listed, counted, rel_tol=0.15) else None
