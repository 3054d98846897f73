"""Yahoo's replies about a company: accounts, news, earnings dates, insiders and ratings."""

import datetime as dt
import json
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, Literal
from zoneinfo import ZoneInfo

from ..kinds.profiles import Estimate, Profile
from ..records import (
    Article,
    BrokerConsensus,
    Earnings,
    InsiderTrade,
    Item,
    RatingChange,
    Statement,
    finite,
)
from ..sources.base import known_after
from .yahoo_profile import PROFILE_MODULES, read_estimates, read_profile, unwrapped

_FIELDS: dict[str, Item] = {
    "TotalRevenue": "revenue",
    "GrossProfit": "gross_profit",
    "OperatingIncome": "operating_income",
    "NetIncome": "net_income",
    "DilutedEPS": "eps_diluted",
    "DilutedAverageShares": "diluted_shares",
    "OperatingCashFlow": "operating_cash_flow",
    "CapitalExpenditure": "capital_expenditure",
    "TotalAssets": "assets",
    "TotalLiabilitiesNetMinorityInterest": "liabilities",
    "StockholdersEquity": "equity",
    "CurrentAssets": "current_assets",
    "CurrentLiabilities": "current_liabilities",
    "CashAndCashEquivalents": "cash",
    "LongTermDebt": "long_term_debt",
    "TotalDebt": "total_debt",
    "PretaxIncome": "pretax_income",
    "TaxProvision": "income_tax",
    "DepreciationAndAmortization": "depreciation",
    "StockBasedCompensation": "stock_pay",
    "RepurchaseOfCapitalStock": "buybacks",
    "CashDividendsPaid": "dividends_paid",
    "OtherShortTermInvestments": "investments",
    "GoodwillAndOtherIntangibleAssets": "goodwill_and_intangibles",
    "PreferredStock": "preferred_stock",
    "MinorityInterest": "minority_interest",
    "NetInterestIncome": "net_interest_income",
}
# Yahoo gives these below zero.
_PAID_OUT: tuple[Item, ...] = ("capital_expenditure", "buybacks", "dividends_paid")
# Yahoo sometimes leaves these empty under their names, and fills them under a code.
_CODES: dict[str, Item] = {"EQ2CG": "revenue", "EQ4P8": "eps_diluted", "EQAFC": "diluted_shares"}
_SPANS: dict[str, Literal["quarter", "year"]] = {"3M": "quarter", "12M": "year"}
_PREFIXES = {"3M": "quarterly", "12M": "annual"}
# Each series' length of period and its item. Where two give the same figure, the first wins.
SERIES: dict[str, tuple[str, Item]] = {
    **{_PREFIXES[m] + name: (m, item) for m in _SPANS for name, item in _FIELDS.items()},
    **{f"{code}_{m}": (m, item) for m in _SPANS for code, item in _CODES.items()},
}
SUMMARY_MODULES = (
    "quoteType,calendarEvents,earningsHistory,insiderTransactions,upgradeDowngradeHistory,"
    f"recommendationTrend,financialData,{PROFILE_MODULES}"
)
# Yahoo gives the day of a trade, not of its disclosure, which is due within two to five days.
INSIDER_LAG = dt.timedelta(days=7)
_SIDES: dict[str, Literal["buy", "sell"]] = {
    "Purchase": "buy",
    "Bought": "buy",
    "Sale": "sell",
    "Sold": "sell",
}
_ACTIONS: dict[str, Literal["upgrade", "downgrade", "initiation", "reiteration"]] = {
    "up": "upgrade",
    "down": "downgrade",
    "init": "initiation",
}


def read_statements(body: str, lag: dt.timedelta) -> list[Statement]:
    """Per-share items are as Yahoo has them: in today's shares."""
    periods: dict[Any, dict[Item, float]] = defaultdict(dict)
    currencies: dict[Any, str] = {}
    reply = json.loads(body)["timeseries"]["result"]
    points = {name: series[name] for series in reply for name in series.keys() & SERIES.keys()}
    for name, (months, item) in SERIES.items():
        for point in filter(None, points.get(name) or ()):
            value = unwrapped(point.get("reportedValue") or point.get("restatedValue"))
            # A half-year's flows would pass for a quarter's.
            if value is None or point.get("periodType", months) != months:
                continue
            period = dt.date.fromisoformat(point["asOfDate"]), _SPANS[months]
            currency = None if item == "diluted_shares" else point.get("currencyCode") or None
            if currency is None or currencies.setdefault(period, currency) == currency:
                signed = -value if item in _PAID_OUT else value
                periods[period].setdefault(item, finite(signed))
    return [
        Statement(
            end,
            span,
            known_after(end + lag),
            _currency_at(end, span, currencies),
            values,
            estimated=True,
        )
        for (end, span), values in periods.items()
        # The oldest period is often a few leftover items.
        if values.keys() & {"revenue", "net_income", "assets"}
    ]


def _currency_at(end: dt.date, span: str, stated: dict[Any, str]) -> str | None:
    """Figures under a code name no currency, so such a period takes that of the nearest other."""
    nearest = min(stated, key=lambda p: (abs(p[0] - end), p[1] != span), default=None)
    return stated.get(nearest)


def read_news(body: str) -> list[Article]:
    return [
        Article(
            title=story["title"],
            summary=story.get("summary") or "",
            publisher=(story.get("provider") or {}).get("displayName"),
            url=(story.get("canonicalUrl") or {}).get("url"),
            known_at=_published(story),
        )
        for story in (item["content"] for item in json.loads(body))
        if story.get("title")
    ]


def read_search(body: str) -> list[Article]:
    return [
        Article(
            item["title"],
            "",
            item.get("publisher"),
            item.get("link"),
            _instant(item.get("providerPublishTime")),
        )
        for item in json.loads(body)["news"]
        if item.get("title")
    ]


def _published(story: dict[str, Any]) -> dt.datetime | None:
    """A story that was rewritten is known, as it now reads, only from the rewrite."""
    stamps = [
        dt.datetime.fromisoformat(story[key])
        for key in ("pubDate", "displayTime")
        if story.get(key)
    ]
    return max((stamp for stamp in stamps if stamp.tzinfo), default=None)


@dataclass(frozen=True)
class QuoteSummary:
    earnings: list[Earnings]
    insider_trades: list[InsiderTrade]
    rating_changes: list[RatingChange]
    consensus: list[BrokerConsensus]
    # Of the accounts, which need not be that of the shares.
    currency: str | None = None
    profiles: list[Profile] = field(default_factory=list)
    estimates: list[Estimate] = field(default_factory=list)


def read_summary(body: str) -> QuoteSummary:
    reply = json.loads(body)["quoteSummary"]
    if reply["error"] and reply["error"]["code"] == "Not Found":
        return QuoteSummary([], [], [], [])
    modules = defaultdict(dict, {name: part for name, part in reply["result"][0].items() if part})
    return QuoteSummary(
        _earnings(modules),
        _insider_trades(modules["insiderTransactions"].get("transactions", ())),
        _rating_changes(modules["upgradeDowngradeHistory"].get("history", ())),
        _consensus(modules),
        modules["financialData"].get("financialCurrency"),
        read_profile(modules),
        read_estimates(modules),
    )


def _earnings(modules: dict[str, Any]) -> list[Earnings]:
    zone = ZoneInfo(modules["quoteType"].get("timeZoneFullName") or "UTC")
    calendar = modules["calendarEvents"].get("earnings") or {}
    due, calls = (
        sorted(
            dt.datetime.fromtimestamp(unwrapped(stamp), zone).date()
            for stamp in calendar.get(key, ())
        )
        for key in ("earningsDate", "earningsCallDate")
    )
    # Two dates are the ends of a guess.
    estimated = bool(calendar.get("isEarningsDateEstimate")) or len(due) > 1
    reports = {day: Earnings(day, None, estimated) for day in due}
    for quarter in modules["earningsHistory"].get("history", ()):
        end, surprise = (
            _instant(unwrapped(quarter.get("quarter"))),
            unwrapped(quarter.get("surprisePercent")),
        )
        if calls and end and surprise is not None and 0 < (calls[0] - end.date()).days < 80:
            reports[calls[0]] = Earnings(calls[0], None, surprise=surprise)
    return list(reports.values())


def _insider_trades(rows: Any) -> list[InsiderTrade]:
    trades = []
    for row in rows:
        side = _SIDES.get((row.get("transactionText") or "").partition(" ")[0])
        if side and (when := _instant(unwrapped(row.get("startDate")))):
            known_at = known_after(when.date() + INSIDER_LAG)
            trades.append(InsiderTrade(when.date(), side, unwrapped(row.get("value")), known_at))
    return trades


def _rating_changes(rows: Any) -> list[RatingChange]:
    changes = []
    for row in rows:
        when = _instant(row.get("epochGradeDate"))
        if when and when.time() == dt.time(0):
            when = known_after(when.date())
        action = _ACTIONS.get(row.get("action"), "reiteration")
        changes.append(RatingChange(row.get("firm") or "", action, row.get("toGrade") or "", when))
    return changes


def _consensus(modules: dict[str, Any]) -> list[BrokerConsensus]:
    target = unwrapped(modules["financialData"].get("targetMeanPrice"))
    return [
        BrokerConsensus(
            row["strongBuy"] + row["buy"], row["hold"], row["sell"] + row["strongSell"], target
        )
        for row in modules["recommendationTrend"].get("trend", ())
        if row["period"] == "0m"
    ]


def _instant(stamp: float | None) -> dt.datetime | None:
    return dt.datetime.fromtimestamp(stamp, dt.UTC) if stamp else None
