"""Figures that cannot be true, whatever the filing or the vendor says."""

from ...core.catalogue import Business
from ..records import Item, Statement

# In revenues. A young company can lose several; beyond this, a margin says nothing.
LARGEST_LOSS = 5
# Beyond this, the capital is a remnant that buybacks or losses have left.
LARGEST_RETURN = 3
_MOST_REVENUE_PER_SHARE = 10_000
_NEVER_NEGATIVE: frozenset[Item] = frozenset(
    (
        "revenue", "capital_expenditure", "depreciation", "buybacks", "dividends_paid", "assets",
        "liabilities", "current_assets", "current_liabilities", "cash", "investments",
        "long_term_debt", "total_debt", "deposits", "loans", "premiums",
    )
)  # fmt: skip
# Each item, and the whole that it is part of.
_PART_OF: dict[Item, Item] = {
    "gross_profit": "revenue",
    "cash": "assets",
    "investments": "assets",
    "current_assets": "assets",
    "equity": "assets",
    "loans": "assets",
}


def fault_in(statement: Statement, item: Item, business: Business) -> str | None:
    """Words that follow "which is"."""
    values = statement.values
    value = values[item]
    if value < 0 and item in _NEVER_NEGATIVE:
        return "below zero"
    if item == "diluted_shares" and value <= 0:
        return "not above zero"
    if item == "diluted_shares" and "eps_diluted" not in values:
        is_scaled = values.get("revenue", 0) > value * _MOST_REVENUE_PER_SHARE
        return "too few, as if filed in thousands" if is_scaled else None
    if item in _PART_OF and value > values.get(_PART_OF[item], value) * 1.001 > 0:
        return f"more than {_PART_OF[item]}"
    if item == "revenue" and value == values.get("fee_revenue"):
        profit = values.get("operating_income", values.get("net_income", 0))
        # With a cost of sales it is a seller, whose profit a disposal can put above its revenue.
        if business != "ordinary" or (profit > value and "gross_profit" not in values):
            return "only fees, without interest, premiums or rents"
    return None
