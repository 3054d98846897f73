"""A note's financial history: the accounts, read again as of the run's instant."""

import datetime as dt
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ...core.asof import AsOf
from ...core.catalogue import Unit
from ...core.facts import Fact
from ...core.services import Services
from ...market.catalogue import fundamentals
from ...market.company.financials import Financials, Period, company_financials
from ...market.company.segments import Segment, segment_facts
from ...market.market import Market
from ..methods.fact_text import value_of
from ..record.catalogue import CATALOGUE
from ..record.run import Run

PERIODS_SHOWN = 5
_SEGMENT_PARTS = ("revenue_last_year", "share_pct", "growth_pct")
_SCALES = ((1e9, "billions"), (1e6, "millions"), (1e3, "thousands"))
# By the keys of `business.COLUMNS`. A row that a business does not have is left out.
_ROWS = {
    "revenue": "Revenue",
    "revenue_growth_pct": "Growth on the year",
    "net_interest_income": "Net interest income",
    "premiums": "Premiums",
    "gross_margin_pct": "Gross margin",
    "operating_margin_pct": "Operating margin",
    "efficiency_ratio_pct": "Efficiency ratio",
    "loss_ratio_pct": "Loss ratio",
    "net_income": "Net income",
    "eps_diluted": "EPS, per share",
    "ffo": "Funds from operations",
    "free_cash_flow": "Free cash flow",
    "diluted_shares": "Diluted shares",
    "return_on_equity_pct": "Return on equity",
}

Row = tuple[str, Sequence[Fact | None]]


@dataclass(frozen=True)
class History:
    source: str
    currency: str | None
    # Years and then quarters, oldest first. Each row has a cell for each.
    periods: Sequence[Period]
    rows: Sequence[Row]
    # With its revenue, share and growth.
    segments: Sequence[tuple[Segment, Sequence[Fact | None]]]
    segments_source: str
    warnings: Sequence[str]

    @cached_property
    def _largest(self) -> float:
        facts = (fact for _, row in self.rows for fact in row if fact)
        return max((abs(f.value or 0) for f in facts if _unit(f) is Unit.MONEY), default=0)

    @property
    def _scale(self) -> tuple[float, str]:
        """One for all amounts, so that columns can be compared."""
        return next((scale for scale in _SCALES if self._largest >= 10 * scale[0]), (1, ""))

    @property
    def unit(self) -> str:
        return f"{self.currency or 'Unknown currency'} {self._scale[1]}".strip()

    def shown(self, fact: Fact) -> str:
        if fact.value is not None and _unit(fact) is Unit.MONEY:
            size = self._scale[0]
            return f"{fact.value / size:z,.{1 if self._largest >= 1000 * size else 2}f}"
        if fact.value is not None and _unit(fact) is Unit.PER_SHARE:
            return f"{fact.value:z,.2f}"
        return value_of(fact)


def _unit(fact: Fact) -> Unit:
    return CATALOGUE.require(fact.id).unit


def last_period_end(run: Run) -> dt.date | None:
    """None if the run knew no accounts."""
    latest = run.pick(
        fundamentals.REVENUE_LAST_QUARTER,
        fundamentals.REVENUE_LAST_YEAR,
        fundamentals.NET_INCOME_LAST_QUARTER,
        fundamentals.NET_INCOME_LAST_YEAR,
    )
    return max((fact.date for fact in latest if fact.date), default=None)


async def read_accounts(
    services: Services, ticker: str, as_of: AsOf
) -> tuple[Financials, Financials]:
    """By year, and by quarter."""
    market = services.get(Market)
    view = await market.view(ticker, as_of)
    years = await company_financials(market, view, "year")
    return years, await company_financials(market, view, "quarter", with_segments=False)


def history_of(run: Run, years: Financials, quarters: Financials) -> History:
    last = last_period_end(run) or run.date
    periods, facts = [], {}
    # A company with only one span gives it for both.
    for found in {each.span: each for each in (quarters, years)}.values():
        # A vendor's undated accounts are "known" to a run of today, however much later it is read.
        known = [each for each in found.periods if each.period_end <= last][:PERIODS_SHOWN]
        periods += known
        facts |= {fact.id: fact for fact in _filed(found, known)}
    periods.sort(key=lambda period: (period.span == "quarter", period.period_end))
    facts |= {fact.id: fact for fact in segment_facts(years.segments)} | run.facts
    rows: list[Row] = [
        (name, cells)
        for key, name in _ROWS.items()
        if any(cells := [facts.get(f"{key}.{period.name}") for period in periods])
    ]
    segments = [
        (each, [facts.get(f"{each.id}.{part}") for part in _SEGMENT_PARTS])
        for each in years.segments.items
    ]
    warnings = list(dict.fromkeys([*years.warnings, *quarters.warnings]))
    if run.as_of.live and not all(period.filed for period in periods):
        warnings.append(
            f"{years.source} gives no filing dates, so a figure that was restated after this run "
            "shows as restated."
        )
    unsaid = [warning for warning in warnings if warning not in run.warnings]
    return History(
        years.source, years.currency, periods, rows, segments, years.segments.source, unsaid
    )


def _filed(found: Financials, periods: Sequence[Period]) -> Iterator[Fact]:
    """The periods' facts, with the days on which they were filed in their source."""
    by_name = {period.name: period for period in periods}
    for fact in found.facts:
        if period := by_name.get(fact.id.partition(".")[2]):
            filed = f", filed {period.filed}" if period.filed else ""
            restated = f", restated {period.restated}" if period.restated else ""
            yield replace(fact, source=fact.source + filed + restated)
