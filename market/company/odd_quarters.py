"""Quarters whose profit is far from the company's usual, as after a one-off charge or gain."""

from dataclasses import dataclass
from statistics import median

from ..records import Statement
from .accounts import Accounts, ratio

_NEIGHBOURS, _FEWEST = 8, 3
# An odd net margin departs from the usual one by more than each of these.
_SHARE_OF_USUAL, _POINTS, _DEVIATIONS = 1 / 3, 0.025, 4
# A spike is so many times its neighbours, and so many times the same quarter's peak a year before.
_SPIKE, _UNSEASONAL = 1.15, 1.1


@dataclass(frozen=True)
class OddQuarter:
    statement: Statement
    margin: float
    usual_margin: float
    # How much more it earned than the usual margin gives.
    excess: float

    @property
    def why(self) -> str:
        return f"net margin {self.margin:.1%} against a usual {self.usual_margin:.1%}"

    def __str__(self) -> str:
        return f"quarter to {self.statement.period_end}, {self.why}"


def odd_quarters(accounts: Accounts, count: int) -> list[OddQuarter]:
    """Among the newest `count`. A quarter that is like the same one of another year is a season."""
    margins: list[tuple[Statement, float, float]] = []
    for quarter in accounts.periods("quarter")[: count + _NEIGHBOURS]:
        profit, revenue = quarter.values.get("net_income"), quarter.values.get("revenue", 0)
        if profit is not None and revenue > 0:
            margins.append((quarter, profit / revenue, revenue))
    found = []
    for quarter, margin, revenue in margins[:count]:
        apart = sorted(
            (abs((other.period_end - quarter.period_end).days), its_margin)
            for other, its_margin, _ in margins
            if other is not quarter
        )
        near = [each for days, each in apart[:_NEIGHBOURS] if days < 3 * 365]
        if len(near) < _FEWEST or accounts.value(quarter, "revenue") is None:
            continue
        usual = median(near)
        spread = median(abs(each - usual) for each in near)
        gap = abs(margin - usual)
        is_far = gap > max(abs(usual) * _SHARE_OF_USUAL, _POINTS, spread * _DEVIATIONS)
        # A new level, which the quarters on either side share, is no oddity.
        sides = [each for days, each in apart if days < 120]
        is_level = len(sides) == 2 and all(abs(margin - each) < gap / 2 for each in sides)
        # Nor is the newest, where the one before it had come most of the way.
        is_trend = quarter is margins[0][0] and any(
            0.5 < (each - usual) / (margin - usual) <= 1 for each in sides if is_far
        )
        is_season = any(
            abs(days - 365) < 20 and abs(margin - each) < gap / 3 for days, each in apart
        )
        if is_far and not (is_season or is_level or is_trend):
            found.append(OddQuarter(quarter, margin, usual, (margin - usual) * revenue))
    return found


def is_revenue_spike(accounts: Accounts, quarter: Statement | None) -> bool:
    """Far above the quarters on either side, as with a one-off gain, and not so a year before."""
    if quarter is None or quarter.span != "quarter":
        return False
    now, before = (_peak(accounts, each) for each in (quarter, accounts.year_before(quarter)))
    return now is not None and before is not None and now > max(_SPIKE, before * _UNSEASONAL)


def _peak(accounts: Accounts, quarter: Statement | None) -> float | None:
    """Its revenue over the higher of its two neighbours'."""
    sides = [quarter and accounts.quarter_before(quarter.period_end, back) for back in (1, -1)]
    revenues = accounts.alike([quarter, *sides], "revenue")
    return ratio(revenues[0], max(revenues[1:])) if revenues else None


def in_trailing_year(accounts: Accounts) -> list[OddQuarter]:
    """Those inside the twelve months of the trailing profit, the largest first."""
    if (year := accounts.trailing_year("net_income")) is None:
        return []
    odd = odd_quarters(accounts, 8)
    inside = [each for each in odd if 0 <= (year.end - each.statement.period_end).days < 345]
    return sorted(inside, key=lambda each: -abs(each.excess))
