"""EDGAR's company facts, put back together as statements, in each version that was filed."""

import datetime as dt
import json
import math
import re
from bisect import bisect_left, bisect_right, insort
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from statistics import median_low
from typing import Literal, NamedTuple

from ..kinds.documents import ANNUAL_FORMS
from ..listings import dashed
from ..records import PER_SHARE, Item, Origin, Records, Statement
from ..sources.base import known_after
from .edgar_rows import FOREIGN_FORMS, LENGTHS, Filing, Period, filings_in
from .edgar_tags import (
    AMORTISATION_DUE,
    Reading,
    read_items,
    states_securities,
    states_total_revenue,
)

Span = Literal["quarter", "year"]
_SOONEST, _LATEST = dt.timedelta(LENGTHS[1][0]), dt.timedelta(LENGTHS[1][-1])
# A change is a restatement above both of these: a share of the figure, and a share of revenue.
_RESTATED, _MATERIAL = 0.01, 0.005
_SMALLEST_SPLIT = 1.2
_MOST_SHARES = 1e11
# Of the amortisation that is due next year. A recent takeover makes this year's less.
_LEAST_AMORTISED = 0.5
# A report leaves these out until the year has had one.
_ONE_OFFS: tuple[Item, ...] = ("property_gains", "property_impairment")


class _Figure(NamedTuple):
    value: float
    origin: Origin


def read_company_facts(body: str | bytes) -> list[Statement]:
    """Every version of every period, oldest first. None holds anything filed after it."""
    statements: list[Statement] = []
    books: dict[str, _Books] = {}
    reply = json.loads(body)
    filer = " ".join(re.findall(r"[\w&.,-]+", str(reply.get("entityName") or "")))[:80] or None
    for filing in filings_in(reply["facts"]):
        # A foreign filer may translate its newest figures into dollars, for convenience.
        counts = Counter({c: sum(map(len, p.values())) for c, p in filing.tagged.items() if c})
        for currency, _ in counts.most_common(1):
            statements += books.setdefault(currency, _Books(currency, filer)).enter(filing)
    return statements


def of_share_class(found: Records[Statement], ticker: str) -> Records[Statement]:
    """Company facts do not say which class of shares their per-share figures are for."""
    if dashed(ticker) == ticker:
        return found
    notice = (
        f"No per-share figures: {found.source} does not say which class of shares they are for."
    )
    items = [_without_shares(statement) for statement in found.items]
    return replace(found, items=items, warnings=[*found.warnings, notice])


def _without_shares(statement: Statement) -> Statement:
    values = {item: value for item, value in statement.values.items() if item not in PER_SHARE}
    earlier = statement.earlier and _without_shares(statement.earlier)
    return replace(statement, values=values, earlier=earlier)


class _Books:
    """A company's figures in one currency, brought up to date filing by filing."""

    def __init__(self, currency: str, filer: str | None) -> None:
        self._filer = filer
        self._currency = currency
        # Each figure's versions, oldest first.
        self._figures: dict[Period, dict[Item, list[_Figure]]] = {}
        self._ends: list[dt.date] = []
        self._basis: Counter[Item] = Counter()
        self._split_factor = 1.0
        self._usual_total = self._had_securities = False
        self._share_count: float | None = None
        self._statements: dict[tuple[dt.date, Span], Statement] = {}

    def enter(self, filing: Filing) -> Iterator[Statement]:
        """The statements that the filing adds or changes."""
        stated = self._read(filing)
        self._split_factor *= self._split_in(stated)
        if not self._corrects_this_year(filing, stated):
            self._basis.update(self._restated_in(stated))
        changed = {end for end, n in stated if self._record(Period(end, n), stated, filing.day)}
        # A quarter is derived from the year to date before it.
        following = {day for end in changed for day in self._between(end + _SOONEST, end + _LATEST)}
        for end in sorted(changed | following):
            for span in ("quarter", "year"):
                if statement := self._new_version(end, span, filing):
                    self._statements[end, span] = statement
                    yield statement

    def _read(self, filing: Filing) -> dict[Period, dict[Item, float]]:
        counts, annual = filing.tagged[None], filing.has_form(ANNUAL_FORMS)
        amounts = filing.tagged[self._currency]
        self._had_securities |= any(map(states_securities, amounts.values()))
        newest = max((period.end for period in amounts if period.quarters), default=filing.day)
        readings = {
            period: read_items(
                amounts[period] | counts[period],
                balance=not period.quarters,
                usual_total=self._usual_total,
                had_securities=self._had_securities,
            )
            for period in sorted({*amounts, *counts})
            if annual or _suits_a_quarterly(period, newest)
        }
        self._usual_total = any(map(states_total_revenue, amounts.values()))
        for end, quarters in list(readings):
            if quarters == 4 and _is_the_year(
                readings.get(Period(end, 1)), readings[Period(end, 4)]
            ):
                del readings[Period(end, 1)]
        best: dict[Item, int] = {}
        for items in readings.values():
            for item, reading in items.items():
                best[item] = min(reading.rank, best.get(item, reading.rank))
        stated = {period: self._usable(period, found, best) for period, found in readings.items()}
        due = max((each.get(AMORTISATION_DUE, 0) for each in amounts.values()), default=0)
        for period, values in stated.items():
            self._rescale_shares(values)
            # So little leaves out amortisation, which the filer gives under a tag of its own.
            if values.get("depreciation", math.inf) < due * period.quarters / 4 * _LEAST_AMORTISED:
                del values["depreciation"]
        return stated

    def _usable(
        self, period: Period, found: dict[Item, Reading], best: dict[Item, int]
    ) -> dict[Item, float]:
        """A note may repeat an old period under a lesser tag, which restates nothing."""
        held = self._figures.get(period, {})
        return {
            item: value
            for item, (rank, value) in found.items()
            if item not in held or (rank == best[item] and not _lost_its_sign(item, found, held))
        }

    def _rescale_shares(self, values: dict[Item, float]) -> None:
        """Some filers give the count in thousands or millions."""
        if (shares := values.pop("diluted_shares", 0)) <= 0:
            return
        profit, eps = values.get("net_income"), values.get("eps_diluted")
        if profit and eps:
            shares = in_full(shares, abs(profit / eps))
        else:
            # The last count may be the wrong one, and such errors are nearly all too small.
            shares = max(shares, in_full(shares, self._share_count))
        values["diluted_shares"] = shares
        self._share_count = shares if shares < _MOST_SHARES else None

    def _split_in(self, stated: dict[Period, dict[Item, float]]) -> float:
        """A filing after a split repeats earlier periods in the new shares."""
        ratios = []
        for period, values in stated.items():
            held = self._figures.get(period, {})
            if "diluted_shares" in values and "diluted_shares" in held:
                old = held["diluted_shares"][-1]
                ratio = values["diluted_shares"] / old.value
            elif abs(values.get("eps_diluted", 0)) >= 0.1 and "eps_diluted" in held:
                old = held["eps_diluted"][-1]
                if self._changes(period, "net_income", values):
                    continue
                ratio = old.value / values["eps_diluted"]
            else:
                continue
            is_unchanged = _as_split(ratio) == 1
            ratios.append(
                1 if is_unchanged else ratio * old.origin.split_factor / self._split_factor
            )
        return _as_split(median_low(ratios)) if ratios else self._jump_in(stated)

    def _jump_in(self, stated: dict[Period, dict[Item, float]]) -> float:
        """With no count repeated: a split if the past's count jumps as much as the present's."""
        held = {
            period.end: old.value * self._split_factor / old.origin.split_factor
            for period, items in self._figures.items()
            for old in items.get("diluted_shares", [])[-1:]
        }
        counts = {p.end: v["diluted_shares"] for p, v in stated.items() if "diluted_shares" in v}
        if not (held and counts) or min(counts) > max(held):
            return 1
        jumps = [
            count / held[min(held, key=lambda day: abs(day - end))] for end, count in counts.items()
        ]
        split = round(jumps[0]) if jumps[0] > 1 else 1 / round(1 / jumps[0])
        # The present's count has also moved on, as when a first profit makes options dilute it.
        slacks = (0.08 if end <= max(held) else 0.2 for end in counts)
        fits = (math.isclose(j, split, rel_tol=s) for j, s in zip(jumps, slacks, strict=True))
        return split if all(fits) else 1

    def _corrects_this_year(self, filing: Filing, stated: dict[Period, dict[Item, float]]) -> bool:
        """An amendment that leaves past years as they were: the other quarters still stand."""
        if filing.forms != {"10-Q/A"}:
            return False
        closed = max((p.end for p in self._figures if p.quarters == 4), default=dt.date.min)
        return not self._restated_in({p: items for p, items in stated.items() if p.end <= closed})

    def _restated_in(self, stated: dict[Period, dict[Item, float]]) -> set[Item]:
        """A figure that only catches up with an earlier restatement starts no new basis."""
        return {
            item
            for period, values in stated.items()
            if period.quarters
            for item in values
            if item not in PER_SHARE
            and self._changes(period, item, values)
            and self._figures[period][item][-1].origin.basis == self._basis[item]
        }

    def _changes(self, period: Period, item: Item, values: dict[Item, float]) -> bool:
        versions = self._figures.get(period, {}).get(item)
        if not versions or item not in values:
            return False
        old = versions[-1].value
        return abs(values[item] - old) > max(
            abs(old) * _RESTATED, values.get("revenue", 0) * _MATERIAL
        )

    def _record(
        self, period: Period, stated: dict[Period, dict[Item, float]], day: dt.date
    ) -> bool:
        if not self._between(period.end, period.end):
            insort(self._ends, period.end)
        held, changed = self._figures.setdefault(period, {}), False
        for item, value in stated[period].items():
            basis = self._basis["net_income" if item == "eps_diluted" else item]
            versions = held.setdefault(item, [])
            last = versions[-1] if versions else None
            in_old_shares = (
                item in PER_SHARE and last and last.origin.split_factor != self._split_factor
            )
            if not last or in_old_shares or (last.value, last.origin.basis) != (value, basis):
                versions.append(_Figure(value, Origin(day, basis, self._split_factor)))
                changed = True
        return changed

    def _new_version(self, end: dt.date, span: Span, filing: Filing) -> Statement | None:
        figures = self._latest(Period(end, 1 if span == "quarter" else 4))
        if span == "quarter":
            for item, figure in self._derived(end):
                if item not in figures or figure.origin.basis > figures[item].origin.basis:
                    figures[item] = figure
        if "revenue" not in figures and "net_income" not in figures:
            return None
        figures |= self._latest(Period(end, 0))
        values: dict[Item, float] = {item: figure.value for item, figure in figures.items()}
        origins: dict[Item, Origin] = {item: figure.origin for item, figure in figures.items()}
        earlier = self._statements.get((end, span))
        if earlier and (earlier.values, earlier.origins) == (values, origins):
            return None
        is_newest = end >= max(self._statements, default=(end,))[0]
        count = values.get("diluted_shares")
        on_cover = filing.outstanding / count if is_newest and count else None
        return Statement(
            end,
            span,
            known_after(filing.day),
            self._currency,
            values,
            origins,
            earlier,
            filing.has_form(FOREIGN_FORMS),
            earlier.public_float if earlier else filing.public_float if is_newest else None,
            filer=self._filer,
            outstanding_to_diluted=earlier.outstanding_to_diluted if earlier else on_cover,
        )

    def _latest(self, period: Period) -> dict[Item, _Figure]:
        return {item: versions[-1] for item, versions in self._figures.get(period, {}).items()}

    def _derived(self, end: dt.date) -> Iterator[tuple[Item, _Figure]]:
        """Cash flows and fourth quarters are filed only as the year to date."""
        for before in self._between(end - _LATEST, end - _SOONEST):
            for quarters in (2, 3, 4):
                earlier = self._figures.get(Period(before, quarters - 1), {})
                for item, totals in self._figures.get(Period(end, quarters), {}).items():
                    if item in _ONE_OFFS and item not in earlier and "net_income" in earlier:
                        yield item, totals[-1]
                    # An average, or a figure across a split, cannot be had by subtraction.
                    elif item not in PER_SHARE and (rest := _less(totals, earlier.get(item, []))):
                        yield item, rest

    def _between(self, first: dt.date, last: dt.date) -> list[dt.date]:
        return self._ends[bisect_left(self._ends, first) : bisect_right(self._ends, last)]


def _suits_a_quarterly(period: Period, newest: dt.date) -> bool:
    """Its last twelve months are no fiscal year, and a flow from two years back is misdated."""
    return not period.quarters or (period.quarters < 4 and (newest - period.end).days < 700)


def _is_the_year(quarter: dict[Item, Reading] | None, year: dict[Item, Reading]) -> bool:
    """Some filers give the year's revenue the dates of its last quarter."""
    if not (quarter and "revenue" in quarter and "revenue" in year):
        return False
    return math.isclose(quarter["revenue"].value, year["revenue"].value, rel_tol=0.05)


def _lost_its_sign(item: Item, found: dict[Item, Reading], held: dict[Item, list[_Figure]]) -> bool:
    """Some filers repeat a profitable period's cash flow with a minus that it never had."""
    profit, was = found.get("net_income"), held[item][-1].value
    is_flipped = item == "operating_cash_flow" and -found[item].value == was > 0
    return is_flipped and profit is not None and profit.value > 0


def _less(totals: list[_Figure], parts: list[_Figure]) -> _Figure | None:
    """The difference of the newest versions that share a basis."""
    for total in reversed(totals):
        for part in reversed(parts):
            if part.origin.basis == total.origin.basis:
                return _Figure(total.value - part.value, max(total.origin, part.origin))
    return None


def in_full(shares: float, expected: float | None) -> float:
    """A count of shares, rescaled by thousands if that brings it near the expected one."""
    if not expected:
        return shares
    scale = 1000.0 ** round(math.log(expected / shares, 1000))
    return shares * scale if 0.5 < expected / (shares * scale) < 2 else shares


def _as_split(ratio: float) -> float:
    """The split that a ratio of share counts stands for, or 1."""
    if ratio <= 0 or (size := max(ratio, 1 / ratio)) < _SMALLEST_SPLIT:
        return 1
    simple = float(Fraction(size).limit_denominator(4 if size < 2 else 2 if size < 3 else 1))
    if not math.isclose(size, simple, rel_tol=0.03):
        return ratio if size > 2 else 1
    return simple if ratio > 1 else 1 / simple
