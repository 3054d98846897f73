"""The accounts of the demo market's fictional companies."""

import datetime as dt
import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from ..kinds.profiles import Estimate
from ..records import Item, Statement
from .base import known_after

_FLOWS: tuple[Item, ...] = (
    "revenue", "gross_profit", "operating_income", "net_income", "eps_diluted",
    "operating_cash_flow", "capital_expenditure", "depreciation", "stock_pay", "buybacks",
    "pretax_income", "income_tax", "net_interest_income", "noninterest_income",
    "noninterest_expense", "credit_loss_provision",
)  # fmt: skip
# In the last of every so many quarters, the bank writes off a bad loan.
_CREDIT_CYCLE = 7


@dataclass(frozen=True)
class Firm:
    ticker: str
    first_year: int
    # Of the first quarter.
    revenue: float
    shares: float
    yearly_growth: float
    is_bank: bool


@lru_cache(maxsize=8)
def statements_of(firm: Firm, last_year: int) -> list[Statement]:
    """Seeded, so that a period reads the same whenever it is asked for."""
    rng, quarters = random.Random(f"{firm.ticker} accounts"), []
    for quarter in range((last_year - firm.first_year + 1) * 4):
        years, month = divmod(quarter * 3 + 3, 12)
        end = dt.date(firm.first_year + years, month + 1, 1) - dt.timedelta(days=1)
        revenue = firm.revenue * math.exp(firm.yearly_growth * quarter / 4 + rng.gauss(0, 0.02))
        values = _bank(revenue, quarter, rng) if firm.is_bank else _maker(revenue, firm, rng)
        values["eps_diluted"] = round(values["net_income"] / firm.shares, 2)
        values["diluted_shares"] = firm.shares
        filed = known_after(end + dt.timedelta(days=32))
        quarters.append(Statement(end, "quarter", filed, "USD", values))
    return [*quarters, *(_year(quarters[at : at + 4]) for at in range(0, len(quarters), 4))]


def estimates_of(firm: Firm, now: dt.datetime) -> Iterator[Estimate]:
    """The last full year, grown at the company's usual rate."""
    years = [each for each in statements_of(firm, now.year) if each.span == "year"]
    known = [each for each in years if each.known_at and each.known_at <= now]
    growth = math.exp(firm.yearly_growth)
    for last in known[-1:]:
        for ahead in (1, 2):
            eps, revenue = (
                last.values[item] * growth**ahead for item in ("eps_diluted", "revenue")
            )
            yield Estimate(
                "this_year" if ahead == 1 else "next_year",
                last.period_end.replace(year=last.period_end.year + ahead),
                "USD",
                round(eps, 2),
                analysts=9,
                revenue=revenue,
                revenue_year_before=revenue / growth,
                eps_30_days_ago=round(eps / growth**0.05, 2),
                eps_90_days_ago=round(eps / growth**0.2, 2),
                raised_in_30_days=4 if growth > 1 else 1,
                cut_in_30_days=1 if growth > 1 else 4,
            )


def _maker(revenue: float, firm: Firm, rng: random.Random) -> dict[Item, float]:
    profit = revenue * rng.gauss(0.11 + firm.yearly_growth / 4, 0.01)
    return {
        "revenue": revenue,
        "gross_profit": revenue * rng.gauss(0.42, 0.01),
        "operating_income": profit * 1.3,
        "pretax_income": profit * 1.25,
        "income_tax": profit * 0.25,
        "net_income": profit,
        "operating_cash_flow": profit * rng.gauss(1.2, 0.1),
        "capital_expenditure": revenue * 0.03,
        "depreciation": revenue * 0.025,
        # Buybacks just offset the shares that staff are paid in.
        "stock_pay": revenue * 0.008,
        "buybacks": revenue * 0.008,
        "assets": revenue * 6,
        "liabilities": revenue * 3.5,
        "equity": revenue * 2.5,
        "current_assets": revenue * 2,
        "current_liabilities": revenue * 1.4,
        "cash": revenue * 0.6,
        "investments": revenue * 0.2,
        "total_debt": revenue * 1.5,
    }


def _bank(revenue: float, quarter: int, rng: random.Random) -> dict[Item, float]:
    costs = revenue * rng.gauss(0.58, 0.01)
    provision = revenue * (0.36 if quarter % _CREDIT_CYCLE == _CREDIT_CYCLE - 1 else 0.06)
    return {
        "revenue": revenue,
        "net_interest_income": revenue * 0.7,
        "noninterest_income": revenue * 0.3,
        "noninterest_expense": costs,
        "credit_loss_provision": provision,
        "net_income": (revenue - costs - provision) * 0.79,
        "assets": revenue * 95,
        "liabilities": revenue * 86,
        "equity": revenue * 9,
        "goodwill_and_intangibles": revenue * 1.5,
        "deposits": revenue * 74,
        "loans": revenue * 58,
    }


def _year(quarters: Sequence[Statement]) -> Statement:
    last = quarters[-1]
    values: dict[Item, float] = {
        item: sum(each.values[item] for each in quarters) if item in _FLOWS else value
        for item, value in last.values.items()
    }
    return Statement(last.period_end, "year", last.known_at, "USD", values)
