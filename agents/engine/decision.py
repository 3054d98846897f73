"""A finished run's decision, as data."""

from typing import Any, TypedDict

from ...core.conditions import ThesisCondition
from ...core.ratings import ACTION_OF, Action, Rating
from ...core.settings.options import Driver
from ..record.run import Run
from ..stages.portfolio_manager import PORTFOLIO_MANAGER
from ..stages.swing_trader import SWING_TRADER
from ..stages.trader import TRADER


class Decision(TypedDict):
    rating: Rating
    action: Action
    confidence: float
    horizon_days: int
    formulas: dict[str, str]
    entry_price: float | None
    stop_loss: float | None
    price_target: float | None
    size_pct: float
    executive_summary: str
    thesis: str
    invalidation: list[str]
    conditions: list[ThesisCondition]
    driver: Driver
    model: str | None
    # The swing trader's answer as JSON, with its risk_reward, driver and model.
    swing: dict[str, Any] | None


class StructuredSummary(TypedDict):
    """With the keys that TradingAgents' users parse."""

    ticker: str
    rating: Rating
    confidence: float
    executive_summary: str
    investment_thesis: str
    price_target: float | None
    time_horizon: str
    action: Action
    reasoning: str
    entry_price: float | None
    stop_loss: float | None
    position_sizing: str


def decision_of(run: Run) -> Decision | None:
    """None until the run is done: a call that memory does not hold is not a decision."""
    if run.status != "done":
        return None
    [entry] = run.entries_of(PORTFOLIO_MANAGER.name)
    verdict = PORTFOLIO_MANAGER.read(entry)
    return {
        "rating": verdict.rating,
        "action": ACTION_OF[verdict.rating],
        "confidence": verdict.confidence,
        "horizon_days": run.options.horizon_days,
        "formulas": verdict.formulas,
        "entry_price": verdict.entry_price,
        "stop_loss": verdict.stop_loss,
        "price_target": verdict.price_target,
        "size_pct": verdict.size_pct,
        "executive_summary": verdict.executive_summary,
        "thesis": verdict.thesis,
        "invalidation": verdict.invalidation,
        "conditions": verdict.conditions,
        "driver": entry.driver,
        "model": entry.model,
        "swing": _swing_of(run),
    }


def _swing_of(run: Run) -> dict[str, Any] | None:
    """None if the run has no swing trader. One who declines gives a HOLD."""
    entries = run.entries_of(SWING_TRADER.name)
    if not entries:
        return None
    [entry] = entries
    trade = SWING_TRADER.read(entry)
    return {
        **trade.model_dump(mode="json"),
        "risk_reward": trade.risk_reward,
        "driver": entry.driver,
        "model": entry.model,
    }


def recommendation_of(run: Run) -> StructuredSummary:
    verdict, plan = PORTFOLIO_MANAGER.latest(run), TRADER.latest(run)
    assert verdict is not None and plan is not None, "the run must be done"
    action = ACTION_OF[verdict.rating]
    sizing = {
        "BUY": f"Spend {verdict.size_pct:g}% of cash" if verdict.size_pct else "Add nothing",
        "HOLD": "No trade",
        "SELL": f"Sell {verdict.size_pct:g}% of any holding"
        if verdict.size_pct
        else "Sell nothing",
    }
    return {
        "ticker": run.ticker,
        "rating": verdict.rating,
        "confidence": verdict.confidence,
        "executive_summary": verdict.executive_summary,
        "investment_thesis": verdict.thesis,
        "price_target": verdict.price_target,
        "time_horizon": f"{run.options.horizon_days} trading days",
        "action": action,
        "reasoning": plan.reasoning if plan.action == action else verdict.thesis,
        "entry_price": verdict.entry_price,
        "stop_loss": verdict.stop_loss,
        "position_sizing": sizing[action],
    }
