"""The rows of EDGAR's company facts, grouped by the day on which they were filed."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..records import PublicFloat, finite
from .edgar_tags import TAGS

FOREIGN_FORMS = ("20-F", "40-F", "6-K")
_FORMS = ("10-K", "10-Q", *FOREIGN_FORMS)
# The days in one to four quarters. Retailers' quarters run from 12 to 17 weeks.
LENGTHS = {1: range(80, 121), 2: range(160, 206), 3: range(245, 291), 4: range(350, 381)}
_QUARTERS_IN = {days: count for count, length in LENGTHS.items() for days in length}


class Period(NamedTuple):
    end: dt.date
    # Zero for a balance.
    quarters: int


@dataclass
class Filing:
    """All that was filed on one day."""

    day: dt.date
    forms: set[str] = field(default_factory=set)
    # By currency (None for counts of shares), period and tag.
    tagged: dict[str | None, dict[Period, dict[str, float]]] = field(
        default_factory=lambda: defaultdict(lambda: defaultdict(dict))
    )
    public_float: PublicFloat | None = None
    outstanding: float = 0

    def has_form(self, forms: tuple[str, ...]) -> bool:
        return any(form.startswith(forms) for form in self.forms)


def filings_in(facts: dict[str, Any]) -> list[Filing]:
    filings: dict[str, Filing] = {}
    periods: dict[tuple[str | None, str], Period | None] = {}
    tags = facts.get("ifrs-full", {}), facts.get("us-gaap", {})
    for tag, unit, rows in _series(*tags):
        currency = None if unit == "shares" else unit.removesuffix("/shares")
        for row in rows:
            filed, dates = row["filed"], (row.get("start"), row["end"])
            if dates not in periods:
                periods[dates] = _period(*dates)
            if (period := periods[dates]) and dates[1] <= filed and row["form"].startswith(_FORMS):
                if filed not in filings:
                    filings[filed] = Filing(dt.date.fromisoformat(filed))
                filings[filed].forms.add(row["form"])
                filings[filed].tagged[currency][period][tag] = finite(row["val"])

    def on_covers(tag: str, unit: str) -> Iterator[tuple[Filing, dict[str, Any]]]:
        rows = facts.get("dei", {}).get(tag, {}).get("units", {}).get(unit, ())
        return ((filings[row["filed"]], row) for row in rows if row["filed"] in filings)

    for filing, row in on_covers("EntityPublicFloat", "USD"):
        filing.public_float = PublicFloat(dt.date.fromisoformat(row["end"]), finite(row["val"]))
    for filing, row in on_covers("EntityCommonStockSharesOutstanding", "shares"):
        filing.outstanding = finite(row["val"])
    return [filings[day] for day in sorted(filings)]


def _series(*taxonomies: dict[str, Any]) -> Iterator[tuple[str, str, list[dict[str, Any]]]]:
    for tags in taxonomies:
        for tag in sorted(TAGS & tags.keys()):
            for unit, rows in tags[tag]["units"].items():
                if unit == "shares" or len(unit.removesuffix("/shares")) == 3:
                    yield tag, unit, rows


def _period(start: str | None, end: str) -> Period | None:
    last = dt.date.fromisoformat(end)
    if start is None:
        return Period(last, 0)
    quarters = _QUARTERS_IN.get((last - dt.date.fromisoformat(start)).days)
    return Period(last, quarters) if quarters else None
