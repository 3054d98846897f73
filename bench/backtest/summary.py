"""A report in words and tables, for the terminal, the tool and the page."""

from collections.abc import Sequence
from typing import NamedTuple

from ...core.formats import markdown
from .plan import BASELINE, BacktestPlan
from .ranking import Measured
from .results import BacktestReport, PeriodMetrics, RatingResult, StrategyResult


class SummaryTable(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]

    def __str__(self) -> str:
        return f"### {self.title}\n\n{markdown.table(self.header, self.rows, padded=True)}"


def figure(value: float | None, form: str = "z.2f", unit: str = "") -> str:
    return "n/a" if value is None else f"{value:{form}}{unit}"


def listed_under(title: str, items: Sequence[str]) -> str:
    return f"### {title}\n\n{markdown.bullets(items)}" if items else ""


def title_of(report: BacktestReport) -> str:
    tickers = report.plan.tickers
    who = ", ".join(tickers) if len(tickers) <= 5 else f"{len(tickers)} tickers"
    who = report.coverage.universe if report.coverage and not tickers else who
    return f"Backtest of {who}, {report.sessions[0]} to {report.sessions[-1]}"


def terms_of(plan: BacktestPlan, currency: str | None) -> str:
    cash = f"{plan.cash:,.0f} {currency or ''}".strip()
    manner = ["each case rated alone, with no holding and no memory"] if plan.case_by_case else []
    manner += ["from blind briefs"] if plan.blind else []
    if plan.sample:
        return f"{'; '.join([f'{plan.sample:,} cases drawn with seed {plan.seed}', *manner])}."
    equal = "equal amounts of all that is rated Buy or Overweight, and for buy-and-hold of all"
    dividends = "dividends reinvested" if plan.case_by_case else "dividends paid in cash"
    terms = [
        f"Starting with {cash}",
        *manner,
        equal if plan.case_by_case else f"{plan.sizing} sizing",
        "fractional shares" if plan.fractional else "whole shares",
        f"{plan.commission_bps:g} bps commission and {plan.slippage_bps:g} bps slippage",
        dividends if plan.dividends else "no dividends",
        "decided at every close" if plan.every == 1 else f"decided every {plan.every} sessions",
        "filled at the next open",
        f"marked at the {plan.mark}",
    ]
    return f"{'; '.join(terms)}."


def tables_of(report: BacktestReport) -> list[SummaryTable]:
    results = report.results
    if not results:
        rows = [[r.label, f"{r.decisions:,}", *_model_use(r)] for r in report.rated]
        activity = SummaryTable("Activity", ["Strategy", "Decisions", "Tokens", "Model cost"], rows)
        return [*_ranking_tables(report), activity]
    periods = {
        f"Performance over {len(report.sessions):,} sessions": results,
        "Up to the model's cutoff": [result.before_cutoff for result in results],
        "After the model's cutoff": [result.after_cutoff for result in results],
    }
    header = ["Strategy", "Return", "Drawdown", "Sharpe", "Sortino", "Volatility"]
    header.append("Points over buy-and-hold [95%]")
    tables = []
    for title, parts in periods.items():
        rows = [[r.label, *_cells(part)] for r, part in zip(results, parts, strict=True) if part]
        if first := parts[0]:
            dates = "" if parts is results else f": {first.start} to {first.end}"
            tables.append(SummaryTable(title + dates, header, rows))
    header = ["Strategy", "Decisions", "Fills", "Turnover", "Exposure", "Trading costs", "Tokens"]
    return [
        *tables,
        *_ranking_tables(report),
        SummaryTable("Activity", [*header, "Model cost"], [_activity(r) for r in results]),
    ]


def _ranking_tables(report: BacktestReport) -> list[SummaryTable]:
    rated = [r for r in report.rated if r.strategy != BASELINE and r.by_rating]
    later = f"over the next {report.plan.span} sessions"
    header = ["Strategy", "Rank correlation [95%]", "Unscored"]
    ranked = [[r.label, _judged(r.rank_correlation), f"{r.unscored:,}"] for r in rated]
    if report.plan.model_cutoff:
        header.append("After the model's cutoff")
        for row, result in zip(ranked, rated, strict=True):
            row.append(_judged(result.rank_correlation_after_cutoff))
    each = [
        [r.label, e.rating, f"{e.cases:,}", f"{e.return_pct:+z.2f}", f"{e.excess_pct:+z.2f}"]
        for r in rated
        for e in r.by_rating
    ]
    columns = ["Strategy", "Rating", "Cases", "Return, % [95%]", "Over the day's mean [95%]"]
    tables = [
        SummaryTable(f"Ratings against returns {later}", header, ranked),
        SummaryTable(f"Return of each rating {later}", columns, each),
    ]
    return tables if rated else []


def _judged(correlation: Measured | None) -> str:
    if correlation is None:
        return "none: no ratings to compare"
    return f"{correlation:+z.3f}, {correlation.verdict}"


def describe(report: BacktestReport) -> str:
    parts = [
        f"## {title_of(report)}",
        terms_of(report.plan, report.currency),
        *map(str, tables_of(report)),
        listed_under("What this cannot show", report.caveats),
        listed_under("Warnings", report.warnings),
    ]
    return "\n\n".join(filter(None, parts))


def _cells(period: PeriodMetrics) -> list[str]:
    return [
        figure(period.return_pct, "+z.2f", "%"),
        figure(period.max_drawdown_pct, unit="%"),
        figure(period.sharpe),
        figure(period.sortino),
        figure(period.volatility_pct, ".1f", "%"),
        str(period.vs_buy_and_hold or ""),
    ]


def _activity(result: StrategyResult) -> list[str]:
    return [
        result.label,
        f"{result.decisions:,}",
        f"{result.fills:,}",
        f"{result.turnover:.1f}x",
        f"{result.exposure_pct:.0f}%",
        f"{result.trading_costs:,.2f}",
        *_model_use(result),
    ]


def _model_use(result: RatingResult) -> list[str]:
    cost = "unknown" if result.cost_usd is None else f"{result.cost_usd:,.2f} USD"
    return [f"{result.tokens:,}", cost]
