"""What a backtest found: each strategy beside buy-and-hold, and what that cannot show."""

import datetime as dt
from bisect import bisect_right
from collections import Counter
from dataclasses import asdict, dataclass
from statistics import fmean
from typing import Any

import numpy as np

from ...market.measures import returns_of
from ...portfolio.allocation import STYLES
from ..blind import ProbeResult, probe_result
from .coverage import Coverage
from .metrics import CurveMetrics, Difference, difference, performance
from .outlook import Grid
from .plan import BASELINE, BacktestPlan
from .ranking import Measured, RatingReturn, rank_correlation, rating_returns
from .simulation import History

_NEVER_TRADED = "It never traded in this window, so its result is that of cash."


@dataclass(frozen=True)
class PeriodMetrics(CurveMetrics):
    start: dt.date
    end: dt.date
    sessions: int
    # None for buy-and-hold itself.
    vs_buy_and_hold: Difference | None


@dataclass(frozen=True)
class RatingResult:
    """What can be said of a strategy's ratings without a portfolio, as in a sample."""

    strategy: str
    decisions: int
    ratings: dict[str, int]
    # Of its ratings with the returns that followed. None if it never rated two tickers apart.
    rank_correlation: Measured | None
    rank_correlation_after_cutoff: Measured | None
    by_rating: list[RatingReturn]
    # Ratings whose span ended inside the window, but whose prices did not reach that far.
    unscored: int
    model_calls: int
    tokens: int
    # None when a model has no known price.
    cost_usd: float | None
    # Who decided, for the desk.
    driver: str | None
    models: list[str]
    # The model may remember the period.
    possibly_contaminated: bool
    # Of a model that was given blind briefs.
    probe: ProbeResult | None

    @property
    def label(self) -> str:
        return f"{self.strategy} ({self.driver})" if self.driver else self.strategy


@dataclass(frozen=True)
class StrategyResult(RatingResult, PeriodMetrics):
    final_equity: float
    # All purchases and sales, over mean equity.
    turnover: float
    exposure_pct: float
    fills: int
    # Commission and slippage.
    trading_costs: float
    # None without a cutoff, or where no session falls on that side of it.
    before_cutoff: PeriodMetrics | None
    after_cutoff: PeriodMetrics | None


@dataclass(frozen=True)
class Timeline:
    sessions: list[dt.date]
    sessions_a_year: int
    currency: str | None
    # About its prices.
    warnings: list[str]


@dataclass(frozen=True)
class BacktestReport:
    plan: BacktestPlan
    currency: str | None
    sessions: list[dt.date]
    histories: list[History]
    # One for each strategy. In a sample none has a portfolio.
    rated: list[RatingResult]
    coverage: Coverage | None
    caveats: list[str]
    warnings: list[str]

    @property
    def results(self) -> list[StrategyResult]:
        return [result for result in self.rated if isinstance(result, StrategyResult)]

    @property
    def data(self) -> dict[str, Any]:
        return {
            "results": [{"strategy": result.strategy} | asdict(result) for result in self.rated],
            "plan": self.plan.model_dump(mode="json"),
            "currency": self.currency,
            "span_sessions": self.plan.span,
            "coverage": self.coverage and asdict(self.coverage),
            "caveats": self.caveats,
            "warnings": self.warnings,
        }


def report_on(
    plan: BacktestPlan,
    timeline: Timeline,
    grid: Grid,
    histories: list[History],
    coverage: Coverage | None = None,
) -> BacktestReport:
    rated = [_rating_result(plan, timeline, grid, history) for history in histories]
    if not plan.sample:
        [baseline] = (history for history in histories if history.strategy == BASELINE)
        pairs = zip(histories, rated, strict=True)
        rated = [_with_portfolio(own, plan, timeline, history, baseline) for history, own in pairs]
    warnings = []
    for history in histories:
        idle = [] if history.fills or plan.sample else [_NEVER_TRADED]
        warnings += [f"{history.strategy}: {warning}" for warning in (*history.warnings, *idle)]
    found = (coverage, *(result.probe for result in rated))
    caveats = [*map(str, filter(None, found)), *caveats_of(plan, timeline.sessions)]
    return BacktestReport(
        plan,
        timeline.currency,
        timeline.sessions,
        histories,
        [*rated],
        coverage,
        caveats,
        timeline.warnings + warnings,
    )


def caveats_of(plan: BacktestPlan, sessions: list[dt.date]) -> list[str]:
    found = []
    if plan.uses_model:
        found.append(_contamination(plan.model_cutoff, sessions))
    elif "desk" in plan.strategies:
        found.append("The desk ran on fixed rules, so this says nothing of any model.")
    if plan.sizing != "percent":
        style = STYLES[plan.sizing]
        if (most := style.position_cap * len(plan.tickers)) < 1 - style.cash_reserve:
            found.append(
                f"The {plan.sizing} style caps a position at {style.position_cap:.0%}, so with "
                f"{len(plan.tickers)} ticker(s) it invests at most {most:.0%} of equity, while "
                "buy-and-hold invests all. That alone makes their returns differ."
            )
    if not (plan.commission_bps or plan.slippage_bps or plan.sample):
        found.append(
            "Trading was free, which flatters strategies that trade often. "
            "Set --commission-bps and --slippage-bps."
        )
    chosen = "The tickers and the window were" if plan.tickers else "The window was"
    found.append(
        f"{chosen} chosen with hindsight. The interval is for one comparison: of many, some will "
        "look better by chance. Research, not advice."
    )
    return found


def _contamination(cutoff: dt.date | None, sessions: list[dt.date]) -> str:
    risk = "possibly contaminated: the model may remember the period"
    if cutoff is None:
        return (
            f"The desk's result is {risk}. Give the end of its training data with --model-cutoff "
            "to see the sessions after it apart."
        )
    if cutoff >= sessions[-1]:
        return f"The whole window is before the cutoff, so the desk's result is {risk}."
    if cutoff >= sessions[0]:
        return f"Up to {cutoff} the desk's result is {risk}. Judge it by the part after that."
    return f"The whole window is after {cutoff}, the cutoff that you gave. It was not verified."


def _rating_result(
    plan: BacktestPlan, timeline: Timeline, grid: Grid, history: History
) -> RatingResult:
    cutoff, is_desk, sampled = plan.model_cutoff, history.strategy == "desk", bool(plan.sample)
    scores = np.full(grid.later.shape, np.nan) if history.scores is None else history.scores
    unscored = np.isfinite(scores) & np.isnan(grid.later)
    after_cutoff = scores.copy()
    after_cutoff[: bisect_right(grid.days, cutoff or dt.date.max)] = np.nan
    remembered = cutoff is None or cutoff >= timeline.sessions[0]
    return RatingResult(
        strategy=history.strategy,
        decisions=len(history.decisions),
        ratings=dict(Counter(decision.rating for decision in history.decisions).most_common()),
        rank_correlation=rank_correlation(scores, grid, sampled=sampled),
        rank_correlation_after_cutoff=rank_correlation(after_cutoff, grid, sampled=sampled),
        by_rating=rating_returns(scores, grid),
        unscored=int(unscored[: grid.complete].sum()),
        model_calls=history.usage.requests,
        tokens=history.usage.tokens,
        cost_usd=history.usage.cost_usd and round(history.usage.cost_usd, 6),
        driver=plan.driver if is_desk else None,
        models=history.models,
        possibly_contaminated=is_desk and plan.uses_model and remembered,
        probe=probe_result(history.probed),
    )


def _with_portfolio(
    rated: RatingResult, plan: BacktestPlan, timeline: Timeline, history: History, baseline: History
) -> StrategyResult:
    # Equity starts before the first session, so the costs of entering count.
    ours, theirs = (np.array(returns_of(each.equity)) for each in (history, baseline))

    def period(part: slice) -> PeriodMetrics | None:
        if not (days := timeline.sessions[part]):
            return None
        pair = (ours[part], theirs[part])
        return PeriodMetrics(
            **vars(performance(ours[part], timeline.sessions_a_year)),
            start=days[0],
            end=days[-1],
            sessions=len(days),
            vs_buy_and_hold=None if history is baseline else difference([pair]),
        )

    cutoff = plan.model_cutoff
    known = len(timeline.sessions) if cutoff is None else bisect_right(timeline.sessions, cutoff)
    equity, fills = history.equity[1:], [entry for _, entry in history.fills]
    traded = sum(abs(float(entry.cash) + float(entry.fee)) for entry in fills)
    shares = (held / whole for held, whole in zip(history.invested, equity, strict=True))
    return StrategyResult(
        **vars(period(slice(None))),
        **vars(rated),
        final_equity=round(equity[-1], 2),
        turnover=traded / fmean(equity),
        exposure_pct=fmean(shares) * 100,
        fills=len(fills),
        trading_costs=round(sum(float(entry.fee) + float(entry.slippage) for entry in fills), 2),
        before_cutoff=period(slice(known)) if cutoff else None,
        after_cutoff=period(slice(known, None)) if cutoff else None,
    )
