"""The swing trader: one short trade, long or short, or none."""

from collections.abc import Sequence

from ...core.errors import BadInput
from ...core.facts import Fact, FactSheet, format_price, round_price
from ...core.llm.question import Search
from ...core.ratings import ACTION_OF, RATING_OF_ACTION
from ...market.catalogue.events import NEXT_EARNINGS
from ...market.catalogue.signals import RELATIVE_STRENGTH_1M
from ...market.catalogue.swing import (
    SWING_LONG_STOP,
    SWING_LONG_TARGET,
    SWING_REGIME,
    SWING_SHORT_STOP,
    SWING_SHORT_TARGET,
)
from ...market.catalogue.technical import RETURN_1W, RSI_14
from ..lookup.offers import wiki_offer
from ..lookup.wiki import wiki_tools
from ..methods.levels import LEVEL_FACTS, Levels, level_facts, market_price
from ..methods.odds import confidence_in_a_hold
from ..methods.swing_gates import SwingTrade, gates_of
from ..methods.wording import bullets
from ..record.answers import Point
from ..record.catalogue import SWING_CONVICTION, SWING_EARNINGS_CHECK
from ..record.run import Run, Step
from ..record.stage import Call, Material, Phase, Stage
from ..record.step_context import StepContext
from .portfolio_manager import PORTFOLIO_MANAGER
from .shared.findings import analyst_views, cited_by, summaries

# By rule, a trade is held this long, and not opened if results leave it less than the shortest.
USUAL_HOLD, SHORTEST_HOLD = 10, 3
_SUGGESTED_LEVELS = {
    "long": (SWING_LONG_STOP, SWING_LONG_TARGET),
    "short": (SWING_SHORT_STOP, SWING_SHORT_TARGET),
}


class SwingTrader(Stage[SwingTrade]):
    name = "swing_trader"
    title = "Swing Trader Decision"
    purpose = "Plan one short trade inside the gates, or none."
    phase = Phase.SWING
    tier = "deep"
    answer_type = SwingTrade
    instructions = """
You are the swing trader. Plan one trade of about 3 to 15 sessions, or decline with HOLD.
BUY goes long and SELL goes short. A pullback joins a trend after a dip against it; a catalyst
trades a fresh or dated event, which key_drivers must cite. Start from the swing_ levels, and move
one only to a real level. The server refuses a trade outside the swing_ limits or with its levels
out of order. Never stretch a target or a conviction to pass: with no setup, HOLD is the answer,
with setup_type none and no levels. If you go against the manager, say why.
conviction is your confidence, over holding_period_days. The trade is also scored by whether its
stop or its target comes first. exit_conditions name what, besides those, would end it.
"""

    def turns(self, run: Run) -> int:
        return int(run.options.swing_trader_enabled)

    def material(self, run: Run, turn: int) -> Material:
        verdict = PORTFOLIO_MANAGER.latest(run)
        news = [
            claim for s in analyst_views(run) if s.analyst.domain == "news" for claim in s.claims
        ]
        facts = run.on_topic("swing") + run.pick(*LEVEL_FACTS, RSI_14, RETURN_1W)
        facts += run.pick(RELATIVE_STRENGTH_1M) + run.on_topic("events")
        facts += cited_by(run, news) + run.on_topic("feedback", f"memory.{self.name}", "wiki")
        sections = {
            "Manager's decision": PORTFOLIO_MANAGER.digest(verdict) if verdict else "",
            "Analysts": summaries(run),
        }
        return Material(facts, sections | wiki_offer(run, Step(self.name, turn)))

    def tools(self, context: StepContext) -> tuple[Sequence[Search], int]:
        return wiki_tools(context)

    def rule(self, run: Run, turn: int) -> SwingTrade:
        """A pullback in the trend's direction, towards the band, if every gate lets it through."""
        gates, verdict = gates_of(run), PORTFOLIO_MANAGER.latest(run)
        if gates.regime not in ("trending_up", "trending_down"):
            return _stand_aside(run, f"It trades only trends, and the regime is {gates.regime}.")
        action, side = ("BUY", "long") if gates.regime == "trending_up" else ("SELL", "short")
        stop, target = map(run.value, _SUGGESTED_LEVELS[side])
        if verdict is None or ACTION_OF[verdict.rating] != action:
            return _stand_aside(run, f"The manager does not back a {side} trade with the trend.")
        if stop is None or target is None:
            return _stand_aside(run, "The price has left no room to its Bollinger band.")
        days, due = min(USUAL_HOLD, gates.max_holding_days), run.value(NEXT_EARNINGS)
        if due is not None and due <= days and (days := int(due) - 1) < SHORTEST_HOLD:
            return _stand_aside(run, "Results are due too soon.")
        trade = SwingTrade(
            action=action,
            setup_type="pullback",
            conviction=verdict.confidence,
            holding_period_days=days,
            entry_price=round_price(market_price(run)),
            stop_loss=round_price(stop),
            take_profit=round_price(target),
            thesis=f"By rule, a {side} trade with the trend, which has room to its Bollinger band.",
            key_drivers=[Point(text=f"The regime is {gates.regime}.", facts=[SWING_REGIME])],
            exit_conditions=["The regime changes.", "The holding period ends."],
        )
        if gates.objections(trade, run):
            lacking = "conviction" if trade.conviction < gates.conviction_threshold else "reward"
            return _stand_aside(run, f"A {side} trade with the trend has too little {lacking}.")
        return trade

    def check(self, answer: SwingTrade, run: Run) -> None:
        if objections := gates_of(run).objections(answer, run):
            advice = "" if answer.action == "HOLD" else " If no honest trade passes, answer HOLD."
            raise BadInput(" ".join(objections) + advice)

    def proposals(self, answer: SwingTrade, run: Run) -> list[Fact]:
        sheet = FactSheet(f"proposed by the {self.name}", run.date)
        sheet.add(SWING_CONVICTION, answer.conviction)
        if answer.levels is None:
            return sheet.facts
        entry, stop, target = answer.levels
        levels = Levels(entry_price=entry, stop_loss=stop, price_target=target, size_pct=0)
        return [*sheet.facts, *level_facts(self.name, levels, run, sized=False)]

    def call(self, answer: SwingTrade) -> Call:
        plan = answer.model_dump(include={"setup_type", "entry_price", "stop_loss", "take_profit"})
        plan |= {
            "risk_reward": answer.risk_reward and round(answer.risk_reward, 2),
            "planned_horizon_days": answer.holding_period_days,
            "drivers": [driver.text for driver in answer.key_drivers],
        }
        rating = RATING_OF_ACTION[answer.action]
        return Call(rating, answer.conviction, answer.thesis, answer.holding_period_days, plan)

    def digest(self, answer: SwingTrade) -> str:
        view = f"conviction {answer.conviction:.2f} over {answer.holding_period_days} sessions"
        if answer.levels is None:
            return f"HOLD (no trade), {view}."
        entry, stop, target = map(format_price, answer.levels)
        return (
            f"{answer.action} ({'long' if answer.action == 'BUY' else 'short'} "
            f"{answer.setup_type}), {view}; entry {entry}, stop {stop}, target {target}, reward "
            f"to risk {answer.risk_reward:.2f}."
        )

    def render(self, answer: SwingTrade, run: Run) -> str:
        blocks = [
            f"**Action:** {self.digest(answer)}",
            f"**Regime:** {run.facts[SWING_REGIME].text}. "
            f"**Earnings check:** {run.facts[SWING_EARNINGS_CHECK].text}.",
            f"**Thesis:** {answer.thesis}",
        ]
        if answer.key_drivers:
            blocks += ["**Key drivers**", bullets(answer.key_drivers)]
        if answer.exit_conditions:
            blocks += ["**Exit conditions**", "\n".join(f"- {c}" for c in answer.exit_conditions)]
        return "\n\n".join(blocks)


def _stand_aside(run: Run, reason: str) -> SwingTrade:
    days = min(USUAL_HOLD, gates_of(run).max_holding_days)
    return SwingTrade(
        action="HOLD",
        setup_type="none",
        conviction=confidence_in_a_hold(run, days),
        holding_period_days=days,
        thesis=f"By rule, no trade. {reason}",
        key_drivers=[],
    )


SWING_TRADER = SwingTrader()
