"""What one price asks for one set of accounts."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from ...core.catalogue import FactId
from ..catalogue import fundamentals as ids
from ..catalogue import industries
from ..catalogue import valuation as value_ids
from ..records import Item, Statement
from .accounts import COUNT_LEAP, Accounts, Total, ratio

_RECOUNTED = "on the shares after a recent issue or buyback, not the last period's average"


class Measure(NamedTuple):
    """A percentage is a fraction."""

    value: float
    note: str = ""


class _Ratio(NamedTuple):
    id: FactId
    top: FactId
    bottom: Callable[[Accounts], Total | None]
    called: str


def multiples_of(accounts: Accounts, price: float) -> dict[FactId, Measure]:
    """Those that suit the business. `price` is of one share, in the accounts' currency."""
    found: dict[FactId, Measure] = {}

    def add(fact_id: FactId, value: float | None, note: str = "") -> None:
        if value is not None and accounts.business in fact_id.declaration.suits:
            found[fact_id] = Measure(value, note)

    if eps := earnings_per_share(accounts):
        add(ids.PE_TTM, ratio(price, eps.value), f"on the year to {eps.end}")
        add(value_ids.EARNINGS_YIELD, eps.value / price, accounts.date_note(eps.end))
    if (value := market_value(accounts, price)) is None:
        return found
    if not eps and (profit := owners_profit(accounts)):
        earning = value_behind_profit(accounts, price)
        add(ids.PE_TTM, ratio(earning, profit.value), f"on net income, year to {profit.end}")
        add(value_ids.EARNINGS_YIELD, profit.value / earning, accounts.date_note(profit.end))
    is_average = accounts.shares == _average_shares(accounts)
    add(ids.MARKET_CAP, value, "on diluted shares" if is_average else _RECOUNTED)
    for fact_id, total in (
        (value_ids.FCF_YIELD, free_cash_flow(accounts)),
        (value_ids.BUYBACK_YIELD, accounts.trailing_year("buybacks")),
    ):
        if total:
            add(fact_id, total.value / value, accounts.date_note(total.end))
    if debt := net_debt(accounts):
        others = (accounts.balance(i, debt.end) for i in ("minority_interest", "preferred_stock"))
        note = f"on the balance sheet of {debt.end}"
        if accounts.balance("investments", debt.end) is None:
            note += ", with no securities taken off"
        add(value_ids.ENTERPRISE_VALUE, value + debt.value + sum(filter(None, others)), note)
    for each in _RATIOS:
        top = found.get(each.top)
        if top and top.value > 0 and (total := each.bottom(accounts)):
            add(each.id, ratio(top.value, total.value), accounts.date_note(total.end))
    return found


def why_no_ratios(accounts: Accounts, found: Mapping[FactId, Measure]) -> Iterator[str]:
    """For each that suits the business and is not among `found`, though its numerator is."""
    for each in _RATIOS:
        suits = accounts.business in each.id.declaration.suits
        if suits and each.id not in found and (top := found.get(each.top)):
            if top.value <= 0:
                yield f"{each.id} (cash exceeds market value and debt)"
            elif each.bottom(accounts):
                yield f"{each.id} ({each.called} is not above zero)"
            else:
                yield f"{each.id} (the accounts give no figure for {each.called})"


def market_value(accounts: Accounts, price: float) -> float | None:
    if (shares := accounts.shares) is None:
        return None
    size = accounts.newest("assets") or accounts.trailing_year("revenue")
    # So far off, the count was filed in thousands or millions.
    if size and size.value > 0 and not 1e-3 < price * shares / size.value < 1e3:
        accounts.leave_out("market value", size.end, "out of all proportion to the accounts")
        return None
    return price * shares


def earnings_per_share(accounts: Accounts) -> Total | None:
    """Twelve months', unless profit over the shares makes a newer or a sounder P/E."""
    eps, profit = accounts.trailing_year("eps_diluted"), accounts.trailing_year("net_income")
    if not (eps and profit and accounts.shares):
        return eps
    year = [each for each in accounts.statements[:6] if (eps.end - each.period_end).days < 345]
    is_older = (profit.end - eps.end).days > 45
    return None if is_older or accounts.count_leaps(year) or _has_leapt_since(accounts) else eps


def value_behind_profit(accounts: Accounts, price: float) -> float:
    """What a P/E sets against profit. New shares have not yet earned their part of it.

    After a leap they count too: at a listing, most are earlier owners' preferred shares.
    """
    shares = accounts.shares if _has_leapt_since(accounts) else _average_shares(accounts)
    return price * (shares or 0)


def _has_leapt_since(accounts: Accounts) -> bool:
    return (accounts.shares or 0) > _average_shares(accounts) * COUNT_LEAP


def _average_shares(accounts: Accounts) -> float:
    average = accounts.newest("diluted_shares")
    return average.value if average else 0


def owners_profit(accounts: Accounts) -> Total | None:
    """Twelve months' net income, less preferred dividends where the accounts give them."""
    profit = accounts.trailing_year("net_income")
    return profit and Total(for_common_shares(accounts, profit), profit.end)


def for_common_shares(accounts: Accounts, profit: Total) -> float:
    common = accounts.twelve_months("common_income", profit.end)
    return profit.value if common is None else common


def free_cash_flow(accounts: Accounts) -> Total | None:
    found = accounts.trailing_together("operating_cash_flow", "capital_expenditure")
    return Total(found[1][0] - found[1][1], found[0]) if found else None


def ebitda(accounts: Accounts) -> Total | None:
    found = accounts.trailing_together("operating_income", "depreciation")
    return Total(sum(found[1]), found[0]) if found else None


def funds_from_operations(accounts: Accounts) -> Total | None:
    """Profit for common shares, before depreciation, and gains and write-downs on property."""
    found = accounts.trailing_together("net_income", "depreciation")
    if found is None or hides_revaluations(accounts.latest):
        return None
    end, (profit, depreciation) = found
    quarters = [q for q in accounts.periods("quarter")[:8] if 0 <= (end - q.period_end).days < 345]
    gains, written_down = (
        # These are filed only for the periods that have them.
        accounts.twelve_months(item, end) or sum(accounts.value(q, item) or 0 for q in quarters)
        for item in ("property_gains", "property_impairment")
    )
    common = for_common_shares(accounts, Total(profit, end))
    return Total(common + depreciation - gains + written_down, end)


def states_property_gains(accounts: Accounts) -> bool:
    return any("property_gains" in each.values for each in accounts.statements[:6])


def hides_revaluations(statement: Statement) -> bool:
    """Under IFRS a landlord's profit holds the changes in its properties' value."""
    return statement.foreign and "property_gains" not in statement.values


def net_debt(accounts: Accounts) -> Total | None:
    debt = accounts.newest("total_debt")
    if debt is None or (cash := accounts.balance("cash", debt.end)) is None:
        return None
    return Total(debt.value - cash - (accounts.balance("investments", debt.end) or 0), debt.end)


def tangible_equity(accounts: Accounts) -> Total | None:
    intangible = accounts.newest("goodwill_and_intangibles")
    if intangible is None or (equity := accounts.balance("equity", intangible.end)) is None:
        return None
    preferred = accounts.balance("preferred_stock", intangible.end) or 0
    return Total(equity - intangible.value - preferred, intangible.end)


def _trailing(item: Item) -> Callable[[Accounts], Total | None]:
    return lambda accounts: accounts.trailing_year(item)


_CAP, _WHOLE = ids.MARKET_CAP, value_ids.ENTERPRISE_VALUE
_RATIOS = (
    _Ratio(ids.PRICE_TO_SALES, _CAP, _trailing("revenue"), "revenue"),
    _Ratio(ids.PRICE_TO_BOOK, _CAP, lambda accounts: accounts.newest("equity"), "equity"),
    _Ratio(industries.PRICE_TO_TANGIBLE_BOOK, _CAP, tangible_equity, "tangible equity"),
    _Ratio(industries.PRICE_TO_FFO, _CAP, funds_from_operations, "FFO"),
    _Ratio(value_ids.PRICE_TO_FCF, _CAP, free_cash_flow, "free cash flow"),
    _Ratio(value_ids.EV_TO_SALES, _WHOLE, _trailing("revenue"), "revenue"),
    _Ratio(value_ids.EV_TO_EBIT, _WHOLE, _trailing("operating_income"), "operating income"),
    _Ratio(value_ids.EV_TO_EBITDA, _WHOLE, ebitda, "EBITDA"),
)
