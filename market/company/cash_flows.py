"""Discounted cash flow: a value from assumptions, and the growth that a price implies.

The cash flow is the owners': interest is already paid out of it. So it is discounted at the return
that owners want and set against the market value of the shares, with no debt taken off or cash
added.
"""

import datetime as dt
from dataclasses import dataclass, replace
from typing import Literal

from .accounts import Accounts, Total
from .multiples import for_common_shares, funds_from_operations, states_property_gains
from .odd_quarters import in_trailing_year

Method = Literal[
    "free cash flow less stock pay",
    "free cash flow",
    "funds from operations",
    "net income",
    "net income less the equity that growth needs",
]
# The same for every company, so that what two prices imply can be compared.
YEARS, DISCOUNT, TERMINAL_GROWTH = 10, 0.09, 0.025
CONVENTION = (
    "Flows come at years' ends and are after interest, so no debt is taken off and no cash added."
)
_GROWTH_RANGE = (-0.5, 1.0)


@dataclass(frozen=True)
class Start:
    """The trailing year that a forecast grows from."""

    method: Method
    end: dt.date
    revenue: float
    cash_flow: float
    # A bank or insurer must grow its equity with its business, and can pay out only the rest.
    equity: float = 0
    # Why this is not the usual measure, or may not be a usual year.
    caveat: str | None = None
    shares: float | None = None

    @property
    def margin(self) -> float:
        return self.cash_flow / self.revenue


@dataclass(frozen=True)
class Forecast:
    """Rates are fractions. The margin holds from the first year, and flows come at years' ends."""

    growth: float
    margin: float
    years: int = YEARS
    discount: float = DISCOUNT
    terminal_growth: float = TERMINAL_GROWTH


def start_of(accounts: Accounts) -> Start | None:
    """By the measure that fits the business, and that its accounts give."""
    start = _start(accounts)
    return start and replace(start, shares=accounts.shares)


def why_no_start(accounts: Accounts) -> str:
    """What the accounts lack, where `start_of` gives nothing."""
    if not accounts.trailing_year("revenue"):
        return "twelve months of revenue"
    if accounts.business == "reit":
        return "twelve months of funds from operations"
    if not accounts.trailing_together("revenue", "net_income"):
        return "twelve months of net income"
    if _profit(accounts) is None:
        return "a year with more revenue than profit"
    return (
        "shareholders' equity above zero" if accounts.newest("equity") else "shareholders' equity"
    )


def _start(accounts: Accounts) -> Start | None:
    profit = _profit(accounts)
    if accounts.business in ("bank", "insurer"):
        equity = accounts.newest("equity")
        if profit is None or equity is None:
            return None
        common = equity.value - (accounts.balance("preferred_stock", equity.end) or 0)
        method = "net income less the equity that growth needs"
        return replace(profit, method=method, equity=common) if common > 0 else None
    if accounts.business == "reit":
        funds = funds_from_operations(accounts)
        if not (funds and (revenue := accounts.twelve_months("revenue", funds.end))):
            return None
        upkeep = "Funds from operations are before the upkeep of buildings, so values err high."
        if not states_property_gains(accounts):
            upkeep += " The accounts give no gains on sales of property, so any are still in them."
        return Start("funds from operations", funds.end, revenue, funds.value, caveat=upkeep)
    # After a restatement, revenue's newest twelve months may end before the cash flow's.
    found = accounts.trailing_together("revenue", "operating_cash_flow", "capital_expenditure")
    if not (found and found[1][0]):
        lacking = "The accounts give no free cash flow, so net income stands in for it."
        return profit and replace(profit, caveat=" ".join(filter(None, [lacking, profit.caveat])))
    end, (revenue, earned, spent) = found
    pay = accounts.twelve_months("stock_pay", end)
    method = "free cash flow" if pay is None else "free cash flow less stock pay"
    start = Start(method, end, revenue, earned - spent - (pay or 0))
    caveats = ["The accounts give no stock pay, so none is taken off."] if pay is None else []
    if profit and profit.cash_flow > 0 and start.cash_flow < profit.cash_flow / 2:
        caveats.append(
            f"The cash flow is {start.margin:.1%} of revenue, and net income {profit.margin:.1%}. "
            "If the gap is investment that will ease, try a scenario with a higher margin."
        )
    return replace(start, caveat=" ".join(caveats) or None)


def _profit(accounts: Accounts) -> Start | None:
    found = accounts.trailing_together("revenue", "net_income")
    if found is None:
        return None
    end, (revenue, profit) = found
    if revenue <= 0 or profit > revenue:
        return None
    odd = in_trailing_year(accounts)
    caveat = f"That year holds an odd {odd[0]}." if odd else None
    common = for_common_shares(accounts, Total(profit, end))
    return Start("net income", end, revenue, common, caveat=caveat)


def present_values(start: Start, forecast: Forecast) -> tuple[float, float]:
    """Of the forecast years, and of all that follows them."""
    revenue, equity, total = start.revenue, start.equity, 0.0
    for year in range(1, forecast.years + 1):
        revenue *= 1 + forecast.growth
        paid = revenue * forecast.margin - equity * forecast.growth
        equity *= 1 + forecast.growth
        total += paid / (1 + forecast.discount) ** year
    growth = forecast.terminal_growth
    after = revenue * (1 + growth) * forecast.margin - equity * growth
    return total, after / (forecast.discount - growth) / (1 + forecast.discount) ** forecast.years


def implied_growth(
    start: Start, value: float, discount: float = DISCOUNT, terminal: float = TERMINAL_GROWTH
) -> float | None:
    """The yearly growth, at today's margin, that is worth `value`.

    None without a positive cash flow, and where growth costs equity: more of it may be worth less.
    """

    def worth(growth: float) -> float:
        return sum(present_values(start, Forecast(growth, start.margin, YEARS, discount, terminal)))

    low, high = _GROWTH_RANGE
    if start.equity or start.cash_flow <= 0 or not worth(low) < value < worth(high):
        return None
    while high - low > 1e-9:
        middle = (low + high) / 2
        low, high = (middle, high) if worth(middle) < value else (low, middle)
    return low


def implied_return_on_equity(
    start: Start, value: float, discount: float = DISCOUNT, terminal: float = TERMINAL_GROWTH
) -> float | None:
    """The lasting return on equity that is worth `value`, with equity growing at `terminal`."""
    return terminal + value / start.equity * (discount - terminal) if start.equity else None
