"""What sources return. `known_at` is when a record became public, or None if that is unknown."""

import datetime as dt
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, Literal, NamedTuple, TypeVar

from ..core.currencies import spelled_out

T = TypeVar("T", covariant=True)
AssetClass = Literal["stock", "etf", "index", "fx", "crypto", "future"]
Adjustment = Literal["splits", "dividends"]


def finite(figure: str | float) -> float:
    """`float`, which also raises ValueError for NaN and 1e999: Python reads both from JSON."""
    if not math.isfinite(number := float(figure)):
        raise ValueError("a figure is not a finite number")
    return number


@dataclass(frozen=True)
class Instrument:
    """None means unknown, and is shown as that."""

    ticker: str
    name: str | None = None
    exchange: str | None = None
    currency: str | None = None
    kind: AssetClass = "stock"
    sector: str | None = None
    industry: str | None = None
    isin: str | None = None
    # The day on which it left its exchange. A view hides it until then.
    delisted: dt.date | None = None
    # How many of the company's shares one listed unit stands for, as in a depositary receipt.
    shares_per_receipt: float | None = None

    def __str__(self) -> str:
        return (
            f"{self.ticker} ({self.name or 'name unknown'}; exchange {self.exchange or 'unknown'}; "
            f"currency {spelled_out(self.currency or 'unknown')})"
        )


class Bar(NamedTuple):
    """One session, known at its close. Some sources give only the close."""

    date: dt.date
    open: float | None
    high: float | None
    low: float | None
    close: float
    volume: float | None


class Split(NamedTuple):
    """`ratio` new shares for each old one, from the open of `date`."""

    date: dt.date
    ratio: float


class Dividend(NamedTuple):
    """Cash per share by ex-date, in the units of that day's bar."""

    date: dt.date
    amount: float


class SessionWarning(NamedTuple):
    """A warning about one session, which runs before that session never see."""

    date: dt.date
    text: str


@dataclass(frozen=True)
class PriceHistory:
    """All that a source has, oldest first, as traded: a split shows as a jump."""

    source: str
    bars: Sequence[Bar]
    splits: Sequence[Split] = ()
    dividends: Sequence[Dividend] = ()
    # Shown in runs of every date. One that concerns a single session belongs in `notes`.
    warnings: Sequence[str] = ()
    notes: Sequence[SessionWarning] = ()
    # A later bar was still forming when it was downloaded. None: every bar is final.
    final_through: dt.date | None = None
    # A file's bars may be adjusted for splits or dividends that it does not list.
    unlisted: frozenset[Adjustment] = frozenset()
    # The cache of `prices_as_of`: bars and dividends, by the number of splits applied to them.
    restated: dict[int, tuple[Sequence[Bar], Sequence[Dividend]]] = field(
        default_factory=dict, init=False, repr=False, compare=False
    )
    # The cache of `sound_prices`: how many of those bars come before the first that may be false.
    sound_bars: dict[int, int] = field(default_factory=dict, init=False, repr=False, compare=False)


Item = Literal[
    "revenue", "gross_profit", "operating_income", "net_income", "eps_diluted", "diluted_shares",
    "operating_cash_flow", "capital_expenditure", "assets", "liabilities", "equity",
    "current_assets", "current_liabilities", "cash", "long_term_debt", "total_debt",
    "pretax_income", "income_tax", "depreciation", "stock_pay", "buybacks", "dividends_paid",
    "investments", "goodwill_and_intangibles", "preferred_stock", "minority_interest",
    "net_interest_income", "noninterest_income", "noninterest_expense", "credit_loss_provision",
    "deposits", "loans", "premiums", "claims", "investment_property", "property_gains",
    "property_impairment", "fee_revenue", "common_income",
]  # fmt: skip
PER_SHARE: tuple[Item, ...] = ("eps_diluted", "diluted_shares")


class PublicFloat(NamedTuple):
    """The market value in US dollars of outsiders' shares, from the cover of an annual report."""

    date: dt.date
    value: float


class Origin(NamedTuple):
    """Where a figure stands among a company's filings."""

    filed: dt.date
    # How often the item had been restated by then. Figures compare only on one basis.
    basis: int
    # How many shares one share of the company's first filing had become by then.
    split_factor: float


@dataclass(frozen=True)
class Statement:
    """One period's accounts, with per-share items in the shares of the day they were filed.

    A filing that changes the period makes a new version, known from that filing.
    """

    period_end: dt.date
    span: Literal["quarter", "year"]
    known_at: dt.datetime | None
    currency: str | None
    # Amounts paid out are positive. fee_revenue repeats revenue where that is only the revenue
    # from contracts with customers, which leaves out interest, premiums and rents. common_income
    # is net income less preferred dividends.
    values: Mapping[Item, float]
    # Empty where the source does not say which filing a figure is from.
    origins: Mapping[Item, Origin] = field(default_factory=dict)
    earlier: "Statement | None" = field(default=None, repr=False, compare=False)
    # From a 20-F or 40-F, which counts the shares at home and not their US receipts.
    foreign: bool = False
    public_float: PublicFloat | None = None
    # `known_at` is a cautious guess, as the source has no filing date.
    estimated: bool = False
    # The company's name today, where the source gives it.
    filer: str | None = None
    # The shares outstanding on its report's cover, some weeks on, over its average diluted count.
    outstanding_to_diluted: float | None = None

    @property
    def filed(self) -> dt.date | None:
        """The day of this version's filing. None if the source's date is only an estimate."""
        if self.known_at is None or self.estimated:
            return None
        # A filing with a date and no time is known from noon on the next day.
        is_date_only = self.known_at.timetz() == dt.time(12, tzinfo=dt.UTC)
        return self.known_at.date() - dt.timedelta(days=is_date_only)

    @property
    def versions(self) -> Iterator["Statement"]:
        """This one, then back to the one that was first filed."""
        version: Statement | None = self
        while version:
            yield version
            version = version.earlier


@dataclass(frozen=True)
class Article:
    title: str
    summary: str
    publisher: str | None
    url: str | None
    known_at: dt.datetime | None
    # Other publishers that ran the same title.
    also_in: tuple[str, ...] = ()


@dataclass(frozen=True)
class Post:
    text: str
    stance: Literal["bullish", "bearish"] | None
    known_at: dt.datetime | None


@dataclass(frozen=True)
class Earnings:
    """A results announcement, past or ahead."""

    # On the exchange's clock.
    date: dt.date
    known_at: dt.datetime | None
    # The vendor's guess, which the company has not confirmed.
    estimated: bool = False
    # Reported earnings per share against the consensus, as a fraction.
    surprise: float | None = None


@dataclass(frozen=True)
class InsiderTrade:
    """A purchase or a sale. Grants, gifts and option exercises are neither."""

    date: dt.date
    side: Literal["buy", "sell"]
    # In US dollars, wherever the shares are listed.
    value: float | None
    known_at: dt.datetime | None


@dataclass(frozen=True)
class RatingChange:
    firm: str
    action: Literal["upgrade", "downgrade", "initiation", "reiteration"]
    grade: str
    known_at: dt.datetime | None


@dataclass(frozen=True)
class BrokerConsensus:
    """Brokers' standing ratings and mean price target. No vendor dates these."""

    buy: int
    hold: int
    sell: int
    target: float | None
    known_at: dt.datetime | None = None


@dataclass(frozen=True)
class Records(Generic[T]):
    source: str
    items: Sequence[T] = ()
    warnings: Sequence[str] = ()
    # When a vendor served them. All were public by then, however cautiously they are dated.
    fetched_at: dt.datetime | None = None
    # A warning for past runs only.
    caveat: str | None = None
    # The vendor serves only its latest items, so there may have been older ones.
    latest_only: bool = False
