"""Reading a company's statements: any period, the year before it, and the trailing year."""

import datetime as dt
import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from ...core.catalogue import Business
from ..records import PER_SHARE, Item, Statement
from ..vendors.edgar_facts import in_full
from .plausible import LARGEST_LOSS, fault_in
from .share_basis import ShareBasis

Span = Literal["quarter", "year"]
# Fiscal periods end on a weekday, so drift by up to two weeks against the calendar.
_SLACK = dt.timedelta(days=20)
# Grocers' quarters are of 12, 12, 12 and 16 or 17 weeks.
_QUARTER_SLACK = dt.timedelta(days=35)
# A period this old has been followed by a report that the source lacks.
OVERDUE_DAYS = {"quarter": 150, "year": 490}
# A later count replaces a period's average if this far from it.
_COUNT_MOVED = 0.05
# So many times the average, a cover's count or a derived one is a slip. A listing can come close.
_COVER_MISTYPED, _DERIVED_MISTYPED = 100, 3
# Earnings per share on counts so many times apart, as around a listing, do not add up.
COUNT_LEAP = 1.5
_BEHIND_EPS: tuple[Item, ...] = ("diluted_shares", "net_income", "eps_diluted")


@dataclass(frozen=True)
class Total:
    value: float
    end: dt.date


class Accounts:
    """Statements, newest first, with per-share items in the shares that the prices are in.

    Figures are added or compared only if no restatement lies between them. One that cannot be
    true reads as missing, and `left_out` says why.
    """

    def __init__(
        self, statements: Sequence[Statement], basis: ShareBasis, business: Business
    ) -> None:
        self.currency = statements[0].currency
        self.business: Business = business
        self.basis = basis
        self.statements = [s for s in statements if s.currency == self.currency]
        self.left_out: dict[tuple[str, str], list[dt.date]] = {}
        self._periods = {
            span: [s for s in reversed(self.statements) if s.span == span]
            for span in ("quarter", "year")
        }
        self._ends = {span: [s.period_end for s in each] for span, each in self._periods.items()}
        self._totals: dict[tuple[Item, dt.date], float | None] = {}
        newest = self.statements[0]
        # The newest period: its quarter, unless only the year was reported.
        self.latest = self.ending_near(newest.period_end, "quarter") or newest

    def known_at(self, instant: dt.datetime) -> "Accounts | None":
        """The accounts as they stood at an earlier instant."""
        versions = (
            next((v for v in s.versions if v.known_at and v.known_at <= instant), None)
            for s in self.statements
            if 0 < (instant.date() - s.period_end).days < 4 * 365
        )
        known = [version for version in versions if version]
        return Accounts(known, self.basis, self.business) if known else None

    def periods(self, span: Span) -> list[Statement]:
        return self._periods[span][::-1]

    def is_overdue(self, day: dt.date) -> bool:
        return (day - self.latest.period_end).days > OVERDUE_DAYS[self.latest.span]

    def ending_near(
        self, day: dt.date, span: Span, slack: dt.timedelta = _SLACK
    ) -> Statement | None:
        ends = self._ends[span]
        index = bisect_left(ends, day + slack + dt.timedelta(days=1)) - 1
        return self._periods[span][index] if index >= 0 and ends[index] >= day - slack else None

    def quarter_before(
        self, end: dt.date, quarters: int, span: Span = "quarter"
    ) -> Statement | None:
        """The period that ended so many quarters before `end`."""
        day = end - dt.timedelta(days=round(91.3 * quarters))
        return self.ending_near(day, span, _QUARTER_SLACK if quarters % 4 else _SLACK)

    def year_before(self, statement: Statement, years: int = 1) -> Statement | None:
        day = statement.period_end - dt.timedelta(days=round(365.25 * years))
        return self.ending_near(day, statement.span)

    def value(self, statement: Statement | None, item: Item) -> float | None:
        if statement is None or item not in statement.values:
            return None
        if fault := fault_in(statement, item, self.business):
            self.leave_out(item.replace("_", " "), statement.period_end, fault)
            return None
        value = statement.values[item]
        if item not in PER_SHARE:
            return value
        if not self.basis.is_known(statement):
            return None
        factor = self.basis.factor(statement, item)
        if item == "eps_diluted":
            return value / factor
        profit, eps = statement.values.get("net_income"), statement.values.get("eps_diluted")
        return in_full(value, abs(profit / eps) if profit and eps else None) * factor

    def margin(self, statement: Statement | None, item: Item) -> float | None:
        """`item` over the period's revenue."""
        part, revenue = self.value(statement, item), self.value(statement, "revenue")
        if statement is None or part is None or revenue is None:
            return None
        name = f"margin of {item.replace('_', ' ')}"
        return self.share_of_revenue(part, revenue, name, statement.period_end)

    def share_of_revenue(
        self, part: float, revenue: float, name: str, end: dt.date
    ) -> float | None:
        if revenue > 0 and -LARGEST_LOSS <= part / revenue <= 1:
            return part / revenue
        self.leave_out(name, end, "out of all proportion to revenue")
        return None

    def growth(self, statement: Statement | None, item: Item) -> float | None:
        """On the same period a year before, like with like. None from a loss."""
        pair = statement and self.alike([statement, self.year_before(statement)], item)
        return pair[0] / pair[1] - 1 if pair and pair[1] > 0 else None

    def growth_over(self, statement: Statement, item: Item, years: int) -> float | None:
        """A year's growth on average. Across a restatement, each year's own growth is chained."""
        ends = self.alike([statement, self.year_before(statement, years)], item)
        if ends is None:
            steps = [self.growth(self.year_before(statement, back), item) for back in range(years)]
            if None not in steps:
                ends = [math.prod(1 + (step or 0) for step in steps), 1]
        return (ends[0] / ends[1]) ** (1 / years) - 1 if ends and min(ends) > 0 else None

    def uneven_weeks(self, statement: Statement) -> str:
        """Words for a growth rate, where a 53-week year has lengthened one of its two periods."""
        lengths = []
        for each in (statement, self.year_before(statement)):
            back = 1 if statement.span == "quarter" else 4
            before = each and self.quarter_before(each.period_end, back, statement.span)
            if not (each and before):
                return ""
            lengths.append((each.period_end - before.period_end).days)
        return {7: "a week longer", -7: "a week shorter"}.get(lengths[0] - lengths[1], "")

    def latest_compared(self, item: Item) -> Statement | None:
        """The latest period if it and the year before have `item`; else the last full year."""
        for now in (self.latest, *self._periods["year"][-1:]):
            is_recent = (self.latest.period_end - now.period_end).days < 365
            if is_recent and self.alike([now, self.year_before(now)], item):
                return now
        return None

    def date_note(self, end: dt.date) -> str:
        """Names a date only if it is not that of the newest accounts."""
        return f"to {end}" if (self.latest.period_end - end).days > 45 else ""

    def newest(self, item: Item) -> Total | None:
        """`item` from the newest statement of the last year that has it."""
        for statement in self.statements[:6]:
            if (self.latest.period_end - statement.period_end).days >= 365:
                break
            if (value := self.value(statement, item)) is not None:
                return Total(value, statement.period_end)
        return None

    def balance(self, item: Item, end: dt.date) -> float | None:
        value = self.value(self.ending_near(end, "quarter"), item)
        return self.value(self.ending_near(end, "year"), item) if value is None else value

    def trailing_year(self, item: Item) -> Total | None:
        """The newest twelve months that the statements cover without a hole."""
        found = self.trailing_together(item)
        return Total(found[1][0], found[0]) if found else None

    def trailing_together(self, *items: Item) -> tuple[dt.date, list[float]] | None:
        """The end of the newest twelve months that have all of `items`, and their totals."""
        recent = self.statements[:6]
        if not all(any(item in each.values for each in recent) for item in items):
            return None
        for end in dict.fromkeys(each.period_end for each in recent):
            # A hole in the middle is worth reaching behind. An item that has ceased is not.
            is_current = all(item in self.latest.values for item in items)
            if (self.latest.period_end - end).days > (380 if is_current else 110):
                break
            totals = [self.twelve_months(item, end) for item in items]
            if None not in totals:
                return end, [total or 0 for total in totals]
        return None

    def twelve_months(self, item: Item, end: dt.date) -> float | None:
        if (item, end) not in self._totals:
            self._totals[item, end] = self._add_up(item, end)
        return self._totals[item, end]

    def _add_up(self, item: Item, end: dt.date) -> float | None:
        if (year := self.value(self.ending_near(end, "year"), item)) is not None:
            return year
        quarters = [self.quarter_before(end, back) for back in range(7)]
        if quarters[0] is self.latest:
            # What an amendment has withdrawn must not pass for the newest twelve months.
            quarters[0] = replace(self.latest, earlier=None)
        if four := self.alike(quarters[:4], item):
            return sum(four)
        # Else the last full year, plus the quarters since, less the same quarters a year before.
        for since in (1, 2, 3):
            full = self.quarter_before(end, since, "year")
            periods = [full, *quarters[:since], *quarters[4 : 4 + since]]
            if item == "eps_diluted" and self.count_leaps(periods):
                continue
            if parts := self.alike(periods, item):
                return sum(parts[: since + 1]) - sum(parts[since + 1 :])
        return None

    def count_leaps(self, periods: Sequence[Statement | None]) -> bool:
        """By the stated counts, and by those behind the earnings per share.

        The stated count alone also leaps when a class of shares starts or ceases to dilute.
        """
        stated, implied = [], []
        for each in periods:
            count, profit, eps = (self.value(each, item) for item in _BEHIND_EPS)
            stated += [count] if count else []
            implied += [abs(profit / eps)] if profit and eps else []
        return all(
            counts and max(counts) > min(counts) * COUNT_LEAP for counts in (stated, implied)
        )

    @cached_property
    def shares(self) -> float | None:
        """The newest average diluted count, or a later one after a large issue or buyback."""
        if (average := self.newest("diluted_shares")) is None:
            return None
        stated = next(
            s
            for s in self.statements
            if s.period_end == average.end and "diluted_shares" in s.values
        )
        on_cover = 0 if stated.foreign else stated.outstanding_to_diluted or 0
        if 1 + _COUNT_MOVED < on_cover < _COVER_MISTYPED:
            return average.value * on_cover
        late = self._fourth_quarters_count(stated)
        return late if late and abs(late / average.value - 1) > _COUNT_MOVED else average.value

    def _fourth_quarters_count(self, year: Statement) -> float | None:
        """What the year's average leaves. A loss counts no options, so one in a mixed year errs."""
        if year.span != "year":
            return None
        quarters = [self.quarter_before(year.period_end, back) for back in range(4)]
        counts = self.alike([year, *quarters[1:]], "diluted_shares")
        profits = self.alike(quarters, "net_income")
        if not (counts and profits) or min(profits) <= 0 <= max(profits):
            return None
        count = 4 * counts[0] - sum(counts[1:])
        return count if 1 / _DERIVED_MISTYPED < count / counts[0] < _DERIVED_MISTYPED else None

    def leave_out(self, name: str, end: dt.date, why: str) -> None:
        ends = self.left_out.setdefault((name, why), [])
        if end not in ends:
            ends.append(end)

    @property
    def warnings(self) -> list[str]:
        """About the figures that were asked for so far."""
        return [
            f"Left out as impossible: {name} to {max(ends)}"
            f"{f' and {len(ends) - 1} earlier period(s)' if ends[1:] else ''}, which is {why}."
            for (name, why), ends in self.left_out.items()
        ]

    def alike(self, statements: Sequence[Statement | None], item: Item) -> list[float] | None:
        """`item` of each, from their newest versions that share a basis."""
        by_basis: list[dict[int, Statement]] = []
        for statement in statements:
            if statement is None or item not in statement.values:
                return None
            versions = reversed([v for v in statement.versions if item in v.values])
            by_basis.append({v.origins[item].basis if v.origins else 0: v for v in versions})
        shared = set(by_basis[0]).intersection(*by_basis[1:])
        values = [self.value(each[max(shared)], item) for each in by_basis] if shared else [None]
        return None if None in values else [value or 0 for value in values]


def ratio(top: float | None, bottom: float | None) -> float | None:
    """None over a loss or negative equity, where a ratio would mislead."""
    return None if top is None or bottom is None or bottom <= 0 else top / bottom


def same_day_ratio(top: Total | None, bottom: Total | None) -> float | None:
    return ratio(top.value, bottom.value) if top and bottom and top.end == bottom.end else None
