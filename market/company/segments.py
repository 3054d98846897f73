"""Revenue by segment, product and region, from the inline XBRL of a filing."""

import datetime as dt
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any, Literal, NamedTuple

import anyio.to_thread
from cachetools import LRUCache

from ...core.errors import DeskError
from ...core.facts import Fact, FactSheet
from ...core.services import Service, Services
from ..catalogue import business as ids
from ..kinds.documents import ANNUAL_FORMS, DOCUMENTS, Document
from ..market import Market
from ..vendors.edgar_tags import REVENUE_TAGS
from ..view import MarketView
from .accounts import Span

Axis = Literal["segment", "product", "region"]
_AXES: dict[str, Axis] = {
    "StatementBusinessSegmentsAxis": "segment",
    "SegmentsAxis": "segment",
    "ProductOrServiceAxis": "product",
    "ProductsAndServicesAxis": "product",
    "StatementGeographicalAxis": "region",
    "GeographicalAreasAxis": "region",
}
# These divide nothing. They say whether sales between segments are in a figure.
_QUALIFIERS = {
    ("ConsolidationItemsAxis", "OperatingSegmentsMember"),
    ("MajorCustomersAxis", "ExternalCustomersMember"),
}
# A tag and its qualifiers. Only figures of one kind are added up.
_Kind = tuple[str, frozenset[tuple[str, str]]]
_DAYS: dict[Span, range] = {"quarter": range(80, 121), "year": range(350, 381)}
# Every subset of so many members can be tried in a moment.
_MOST_SEARCHED = 16
_ROUNDING = 0.0005
_MOST_KEPT = 256


@dataclass(frozen=True)
class Segment:
    axis: Axis
    name: str
    period_end: dt.date
    span: Span
    revenue: float
    # Of the company's revenue, and on the year before as the same filing gives it.
    share_pct: float
    growth_pct: float | None
    # It is asked for as the last fiscal year's, and not as the newest report's.
    of_fiscal_year: bool = False

    @property
    def id(self) -> str:
        """Its facts' ids begin with this. It names no period, so a later report has it too."""
        return f"{self.axis}.{slug(self.name)}{'_fy' if self.of_fiscal_year else ''}"


@dataclass(frozen=True)
class Segments:
    source: str = ""
    currency: str = ""
    items: Sequence[Segment] = ()
    warnings: Sequence[str] = ()


class _Figure(NamedTuple):
    tag: str
    end: dt.date
    span: Span
    # Each axis and its member.
    members: frozenset[tuple[str, str]]
    currency: str
    value: float


class _ReadSegments(Service):
    """Those of the reports last read, since parsing one takes some tenths of a second."""

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._kept = LRUCache[tuple[Document, str], Segments](_MOST_KEPT)

    async def of(self, report: Document) -> Segments:
        """Raises DeskError."""
        key = report, report.files.version
        if (found := self._kept.get(key)) is None:
            html = report.xbrl or await report.files.main()
            found = await anyio.to_thread.run_sync(read_segments, html, report)
            self._kept[key] = found
        return found


async def segments_at(market: Market, view: MarketView, span: Span) -> Segments:
    """From the newest annual report or, for quarters, from the newest report of any kind."""
    found = await view.get(DOCUMENTS)
    forms = ANNUAL_FORMS if span == "year" else (*ANNUAL_FORMS, "10-Q")
    report = next((each for each in found.items if each.form in forms), None)
    if report is None:
        way = (
            "Set sec_contact" if market.source.is_online else f"Put one in {view.ticker}.documents"
        )
        return Segments(warnings=[f"No segments: they come from a 10-K, 10-Q or 20-F. {way}."])
    try:
        read = await market.services.get(_ReadSegments).of(report)
    except DeskError as error:
        return Segments(warnings=[f"No segments. {error}"])
    return replace(read, items=[replace(s, of_fiscal_year=span == "year") for s in read.items])


async def standing_segment_facts(market: Market, view: MarketView) -> tuple[list[Fact], list[str]]:
    """Of the newest report and of the last fiscal year, so that a condition outlives a report."""
    newest, year = [await segments_at(market, view, span) for span in ("quarter", "year")]
    # A 10-Q often leaves out a division that the 10-K has.
    axes = {each.axis for each in newest.items}
    only_yearly = [replace(s, of_fiscal_year=False) for s in year.items if s.axis not in axes]
    year = replace(year, items=[*only_yearly, *year.items])
    return [*segment_facts(newest), *segment_facts(year)], list(newest.warnings)


def segment_facts(segments: Segments) -> list[Fact]:
    sheet = FactSheet(segments.source, None, segments.currency)
    for each in segments.items:
        parts = {"axis": each.axis, "name": each.id.partition(".")[2]}
        sheet.date, period = each.period_end, f"{each.span} to {each.period_end}"
        sheet.add(ids.SEGMENT_REVENUE[each.span].member(**parts), each.revenue, period)
        sheet.add(ids.SEGMENT_SHARE.member(**parts), each.share_pct / 100)
        if each.growth_pct is not None:
            sheet.add(ids.SEGMENT_GROWTH.member(**parts), each.growth_pct / 100, period)
    return sheet.facts


def slug(name: str) -> str:
    return "_".join(re.findall(r"[a-z0-9]+", name.lower()))


def read_segments(html: bytes, report: Document) -> Segments:
    source = f"{report.form} of {report.published}"
    span: Span = "quarter" if report.form == "10-Q" else "year"
    figures = [each for each in _revenue_figures(html) if each.span == span]
    totals = [each for each in figures if not each.members]
    if not totals:
        return Segments(warnings=[f"No segments: the {source} has no revenue in inline XBRL."])
    total = min(totals, key=lambda f: (-f.end.toordinal(), REVENUE_TAGS.index(f.tag), -f.value))
    figures = [each for each in figures if each.currency == total.currency]
    items, warnings = [], []
    for axis in ("segment", "product", "region"):
        known, whole = figures, total.value
        if axis == "product" and not _splits(figures, axis, total.end):
            known, whole = _products_of_one_segment(figures, total.end) or (known, whole)
        splits = _splits(known, axis, total.end)
        if not splits:
            if any(_AXES.get(name) == axis for each in figures for name, _ in each.members):
                warnings.append(
                    f"Revenue by {axis} is left out: the {source} gives it only within other "
                    "divisions. Search the filing for it."
                )
            continue
        # The split that comes nearest to the company's revenue, and then the finest.
        key, parts = min(
            ((key, _without_overlaps(parts, whole)) for key, parts in splits.items()),
            key=lambda s: (_miss(s[1], whole), -len(s[1])),
        )
        covered = sum(parts.values()) / total.value
        if axis != "segment" and covered > 1.02:
            warnings.append(f"Revenue by {axis} is left out: its parts in the {source} overlap.")
            continue
        if len(parts) < 2 or covered < 0.5:
            continue
        if abs(covered - 1) > 0.005:
            why = (
                "adjustments and sales between them are not taken off"
                if covered > 1
                else "the rest is not itemised"
            )
            warnings.append(f"The {axis}s add up to {covered:.1%} of revenue, as {why}.")
        before = _year_before(known, axis, total.end).get(key, {})
        for member, value in sorted(parts.items(), key=lambda part: -part[1]):
            growth = 100 * (value / before[member] - 1) if before.get(member, 0) > 0 else None
            share = 100 * value / total.value
            items.append(Segment(axis, _name(member), total.end, span, value, share, growth))
    if not items and not warnings:
        warnings.append(f"No segments: the {source} does not divide its revenue.")
    return Segments(source, total.currency, items, warnings)


def _miss(parts: Mapping[str, float], total: float) -> float:
    return max(abs(sum(parts.values()) / total - 1), _ROUNDING)


def _splits(figures: Sequence[_Figure], axis: str, end: dt.date) -> dict[_Kind, dict[str, float]]:
    splits: dict[_Kind, dict[str, float]] = defaultdict(dict)
    for figure in figures:
        members = figure.members - _QUALIFIERS
        if figure.end == end and len(members) == 1 and figure.value > 0:
            ((name, member),) = members
            if _AXES.get(name) == axis:
                splits[figure.tag, figure.members - members].setdefault(member, figure.value)
    return splits


def _products_of_one_segment(
    figures: Sequence[_Figure], end: dt.date
) -> tuple[list[_Figure], float] | None:
    """Where no other segment has any: the figures without that segment, and its revenue."""
    products = [each for each in figures if any(_AXES.get(n) == "product" for n, _ in each.members)]
    owners = {m for each in products for m in each.members if _AXES.get(m[0]) == "segment"}
    whole = next((f for f in figures if f.end == end and f.members - _QUALIFIERS == owners), None)
    if len(owners) != 1 or whole is None:
        return None
    return [each._replace(members=each.members - owners) for each in products], whole.value


def _year_before(
    figures: Sequence[_Figure], axis: str, end: dt.date
) -> dict[_Kind, dict[str, float]]:
    earlier = next((each.end for each in figures if (end - each.end).days in _DAYS["year"]), None)
    return _splits(figures, axis, earlier) if earlier else {}


def _without_overlaps(parts: dict[str, float], total: float) -> dict[str, float]:
    """The most members that add up to the total; failing that, those that are no subtotals."""
    names = list(parts)
    if len(names) > _MOST_SEARCHED or sum(parts.values()) <= total * (1 + _ROUNDING):
        return parts
    # Parts are rounded to the unit that all of them are multiples of.
    unit = next(
        u for u in (1e6, 1e5, 1e3, 1, 0) if not u or all(v % u == 0 for v in parts.values())
    )
    for size in range(len(names), 1, -1):
        for chosen in combinations(names, size):
            if abs(sum(parts[name] for name in chosen) - total) <= unit:
                return {name: parts[name] for name in chosen}
    kept = dict(parts)
    for name in sorted(names, key=lambda name: -parts[name]):
        smaller = [value for value in kept.values() if value < parts[name]]
        groups = (g for size in range(2, len(smaller) + 1) for g in combinations(smaller, size))
        if parts[name] == total or any(sum(group) == parts[name] for group in groups):
            del kept[name]
    return kept


def _name(member: str) -> str:
    """GreaterChinaSegmentMember is Greater China. Only letters and digits get through."""
    # Filers leave "and" in lower case, as in WearablesHomeandAccessories.
    bare = re.sub(
        r"(?<=[a-z]{3})(?<![lrb])and(?=[A-Z])", "And", re.sub(r"(Segment)?Member$", "", member)
    )
    words = re.findall(r"I(?:Phone|Pad)|[A-Z]{2,}(?![a-z])|[A-Za-z][a-z]*|\d+", bare)
    return (
        re.sub(r"\bI(Phone|Pad)", r"i\1", " ".join(words).replace(" And ", " and "))[:80] or "Other"
    )


def _revenue_figures(html: bytes) -> Iterator[_Figure]:
    # Filings are XML, but not all are well formed. The HTML parser gives names in lower case.
    from lxml import etree  # pyright: ignore[reportAttributeAccessIssue]

    root = (
        etree.fromstring(html, etree.HTMLParser(huge_tree=True)) if b"nonFraction" in html else None
    )
    if root is None:
        return
    elements: dict[str, list[Any]] = defaultdict(list)
    for element in root.iter(etree.Element):
        elements[_local(element.tag)].append(element)
    contexts = {element.get("id"): element for element in elements["context"]}
    units = {element.get("id"): _local(_text(element)).upper() for element in elements["unit"]}
    for element in elements["nonfraction"]:
        tag, context = _local(element.get("name", "")), contexts.get(element.get("contextref"))
        if tag in REVENUE_TAGS and context is not None:
            try:
                yield from _figure(tag, element, context, units.get(element.get("unitref"), ""))
            except (KeyError, ValueError, OverflowError):
                continue


def _figure(tag: str, element: Any, context: Any, currency: str) -> Iterator[_Figure]:
    parts = [(_local(str(each.tag)), each) for each in context.iter()]
    days = {name: _text(each) for name, each in parts if name.endswith("date")}
    start, end = (dt.date.fromisoformat(days[name]) for name in ("startdate", "enddate"))
    members = frozenset(
        (_local(each.get("dimension", "")), _local(_text(each)))
        for name, each in parts
        if name.endswith("member")
    )
    digits = _text(element)
    if "comma-decimal" in (style := element.get("format", "")) or "commadecimal" in style:
        digits = digits.replace(".", "").replace(",", ".")
    value = float(re.sub(r"[,\s]", "", digits)) * 10.0 ** int(element.get("scale", 0))
    signed = round(-value if element.get("sign") == "-" else value)
    for span, length in _DAYS.items():
        if (end - start).days in length and re.fullmatch("[A-Z]{3}", currency) and signed:
            yield _Figure(tag, end, span, members, currency, signed)


def _text(element: Any) -> str:
    return "".join(element.itertext()).strip()


def _local(name: str) -> str:
    return name.rpartition(":")[2]
