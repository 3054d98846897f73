"""What a vendor says of a company or a fund, and what brokers expect of it."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from .base import DataKind, the_ticker


class FundHolding(NamedTuple):
    ticker: str
    # A fraction of the fund.
    weight: float


@dataclass(frozen=True)
class Profile:
    """An industry seldom changes, so a dated version has it alone. Today's has the rest too."""

    known_at: dt.datetime | None
    sector: str | None = None
    industry: str | None = None
    # Of the listed unit, which may be a receipt for several shares.
    listed_shares: float | None = None
    expense_ratio: float | None = None
    fund_assets: float | None = None
    # The largest only.
    holdings: Sequence[FundHolding] = ()


@dataclass(frozen=True)
class Estimate:
    """Brokers' mean forecast for one period. Their earnings are mostly adjusted, not as filed."""

    period: Literal["next_quarter", "this_year", "next_year"]
    period_end: dt.date
    currency: str | None
    eps: float | None
    analysts: int | None
    revenue: float | None
    revenue_year_before: float | None
    eps_30_days_ago: float | None
    eps_90_days_ago: float | None
    raised_in_30_days: int | None
    cut_in_30_days: int | None
    known_at: dt.datetime | None = None


PROFILE = DataKind("profiles", Profile, "event_data", the_ticker, version_key=lambda _: "profile")
ESTIMATES = DataKind("estimates", Estimate, "event_data", the_ticker, today_only=True)
