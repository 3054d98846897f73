"""Yahoo's replies on a company's industry and estimates, and on a fund's cost and holdings."""

import datetime as dt
import json
import math
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal

from ..kinds.profiles import Estimate, FundHolding, Profile

PROFILE_MODULES = "assetProfile,defaultKeyStatistics,earningsTrend,fundProfile,topHoldings"
_ALWAYS = dt.datetime(1970, 1, 1, tzinfo=dt.UTC)
_PERIODS: dict[str, Literal["next_quarter", "this_year", "next_year"]] = {
    "0q": "next_quarter",
    "0y": "this_year",
    "+1y": "next_year",
}
_SYMBOL = re.compile(r"[A-Z0-9][A-Z0-9.\-]{0,14}")


def read_profile(modules: Mapping[str, Any]) -> list[Profile]:
    about, statistics = modules["assetProfile"], modules["defaultKeyStatistics"]
    lasting = Profile(_ALWAYS, _words(about.get("sector")), _words(about.get("industry")))
    costs = modules["fundProfile"].get("feesExpensesInvestment") or {}
    holdings = [
        FundHolding(row["symbol"], weight)
        for row in modules["topHoldings"].get("holdings", ())
        if _SYMBOL.fullmatch(row.get("symbol") or "") and (weight := _number(row, "holdingPercent"))
    ]
    today = replace(
        lasting,
        known_at=None,
        listed_shares=_number(statistics, "impliedSharesOutstanding")
        or _number(statistics, "sharesOutstanding"),
        # Zero stands for unknown.
        expense_ratio=_number(costs, "annualReportExpenseRatio") or None,
        fund_assets=_number(statistics, "totalAssets"),
        holdings=holdings,
    )
    return [] if today == Profile(None, holdings=[]) else [lasting, today]


def read_estimates(modules: Mapping[str, Any]) -> list[Estimate]:
    estimates = []
    for row in modules["earningsTrend"].get("trend", ()):
        eps, revenue, trend, revisions = (
            row.get(part) or {}
            for part in ("earningsEstimate", "revenueEstimate", "epsTrend", "epsRevisions")
        )
        if row.get("period") not in _PERIODS or not row.get("endDate"):
            continue
        # Zero stands for an estimate that nobody has made.
        estimate = Estimate(
            _PERIODS[row["period"]],
            dt.date.fromisoformat(row["endDate"]),
            eps.get("earningsCurrency") or modules["financialData"].get("financialCurrency"),
            eps=_number(eps, "avg") or None,
            analysts=_number(eps, "numberOfAnalysts"),
            revenue=_number(revenue, "avg") or None,
            revenue_year_before=_number(revenue, "yearAgoRevenue") or None,
            eps_30_days_ago=_number(trend, "30daysAgo") or None,
            eps_90_days_ago=_number(trend, "90daysAgo") or None,
            raised_in_30_days=_number(revisions, "upLast30days"),
            cut_in_30_days=_number(revisions, "downLast30days"),
        )
        if estimate.eps or estimate.revenue:
            estimates.append(estimate)
    return estimates


def industry_key(industry: str) -> str:
    """As in Yahoo's addresses: "Oil & Gas E&P" is oil-gas-e-p."""
    return "-".join(re.findall(r"[a-z0-9]+", industry.lower()))


def read_industry(body: str) -> list[str]:
    """The tickers of an industry's largest US listings, largest first."""
    rows = json.loads(body)["data"].get("topCompanies") or ()
    return [row["symbol"] for row in rows if _SYMBOL.fullmatch(row.get("symbol") or "")]


def unwrapped(value: Any) -> Any:
    """Some modules wrap their numbers even when asked not to."""
    return value.get("raw") if isinstance(value, dict) else value


def _number(part: Mapping[str, Any], key: str) -> Any:
    value = unwrapped(part.get(key))
    return value if isinstance(value, int | float) and math.isfinite(value) else None


def _words(text: str | None) -> str | None:
    return " ".join(re.sub(r"[^\w &,-]", " ", text or "").split())[:80] or None
