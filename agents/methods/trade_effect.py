"""What a proposed trade does to the risk of the user's depot."""

from ...core.facts import Fact, FactSheet
from ...core.ratings import Action
from ...portfolio.risk_catalogue import AFTER_TRADE
from ...portfolio.trade_risk import TradeRisk
from ..record.annex import Annex
from ..record.run import Run

TRADE_RISK = Annex("depot_risk", lambda stored: TradeRisk(**stored))


def trade_effect(action: Action, size_pct: float, run: Run) -> list[Fact]:
    """Nothing without a depot, or for a plan that trades nothing."""
    if (risk := TRADE_RISK.of(run)) is None or action == "HOLD":
        return []
    traded = size_pct / 100 * (risk.cash if action == "BUY" else -risk.held)
    if not traded:
        return []
    sheet = FactSheet("the trader's plan, in the paper depot", run.date)
    for fact_id, value in risk.figures_at(risk.held + traded).items():
        sheet.add(AFTER_TRADE[fact_id], value)
    return sheet.facts
