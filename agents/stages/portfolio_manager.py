"""The portfolio manager, who makes the call that the desk is judged by."""

from collections.abc import Sequence
from operator import not_
from statistics import median

from pydantic import Field

from ...core.conditions import ThesisCondition
from ...core.facts import Fact, format_price
from ...core.llm.question import Search
from ...core.ratings import ACTION_OF, RATING_OF_ACTION, Rating
from ...memory.champions import Rule
from ..lookup.offers import wiki_offer
from ..lookup.wiki import wiki_tools
from ..methods.champion_check import barring, champion_facts, champion_status, check_champions
from ..methods.fact_text import condition_text
from ..methods.feedback_bounds import bounded_confidence, bounded_size
from ..methods.levels import (
    LEVEL_FACTS,
    LEVELS_HELP,
    Levels,
    basis_of_target,
    check_levels,
    describe_levels,
    level_facts,
)
from ..methods.missing import missing_evidence
from ..methods.odds import confidence_in_a_hold
from ..methods.wording import as_paragraph
from ..record.answers import MAX_CONDITIONS, Confidence, Paragraph, Sentence
from ..record.run import Run, Step
from ..record.stage import Call, Material, Phase, Stage
from ..record.step_context import StepContext
from .researcher import both_cases
from .risk_debate import RISK_TEAM, risk_debate
from .shared.findings import lineup, summaries
from .shared.view import recommend_by_rule, value_objection
from .shared.worth import vital_signs, worth_facts
from .trader import TRADER, research_view


class ManagerVerdict(Levels):
    rating: Rating
    confidence: Confidence
    executive_summary: Sentence
    thesis: Paragraph
    invalidation: list[Sentence] = Field(min_length=1, max_length=4)
    conditions: list[ThesisCondition] = Field(
        default_factory=list, max_length=MAX_CONDITIONS, exclude_if=not_
    )


class PortfolioManager(Stage[ManagerVerdict]):
    name = "portfolio_manager"
    title = "Portfolio manager"
    purpose = "Make the final decision."
    phase = Phase.DECISION
    tier = "deep"
    answer_type = ManagerVerdict
    instructions = f"""
You are the portfolio manager. This call goes on your record, and someone may put money on it.
Decide direction from the evidence and size from the risk; do not average your colleagues. Ask what
the desk may have wrong together, what the position already carries, and what past calls teach.
Buy and Sell are for strong evidence, Overweight and Underweight for a lean. Hold forecasts a
narrow range. None is a default, and doubt belongs in confidence and size: over weeks, 0.55 is a
real edge and above 0.7 is rarely earned. Rest nothing on a figure marked [unverified].
The executive summary says what to do. The thesis says why, and the best reason against.
Each invalidation is something observable. Give those that a fact can test as `conditions` too,
which the desk then watches; none may be true already.
{LEVELS_HELP}
"""

    def material(self, run: Run, turn: int) -> Material:
        plan, view = TRADER.latest(run), research_view(run)
        facts = run.pick(*LEVEL_FACTS) + worth_facts(run) + vital_signs(run) + champion_facts(run)
        facts += run.on_topic("trader", "position", "depot_risk", "thesis", "events")
        facts += run.on_topic("feedback", f"memory.{self.name}", "macro_notes", "wiki")
        sections = {
            "Binding rules": champion_status(run),
            "Analysts": summaries(run),
            "Research": str(view) if view else "",
            **both_cases(run),
            "Trader's plan": TRADER.digest(plan) if plan else "",
            "Risk debate": risk_debate(run),
            **missing_evidence(run),
        }
        return Material(facts, sections | wiki_offer(run, Step(self.name, turn)))

    def tools(self, context: StepContext) -> tuple[Sequence[Search], int]:
        return wiki_tools(context)

    def rule(self, run: Run, turn: int) -> ManagerVerdict:
        plan, view = TRADER.latest(run), research_view(run) or recommend_by_rule(run)
        assert plan is not None, "the trader speaks first"
        if champion := barring(run, plan.action):
            return _held_back(champion, run)
        agreed = ACTION_OF[view.rating] == plan.action
        rating = view.rating if agreed else RATING_OF_ACTION[plan.action]
        views = [seat for member in RISK_TEAM if (seat := member.latest(run))]
        sizes = [seat.size_pct for seat in views if seat.action == plan.action and seat.size_pct]
        stop = plan.stop_loss
        side = "above" if plan.action == "SELL" else "below"
        # An Underweight sells what a rebalance does, whatever the risk team's appetite.
        size = median(sizes) if sizes and rating != "Underweight" else plan.size_pct
        summary = f"{rating}, by fixed rules and with no model. {lineup(run)}"
        if run.options.long_horizon:
            objection = plan.action == "HOLD" and value_objection(run)
            summary += f" {objection or basis_of_target(plan.action, run)}"
        return ManagerVerdict(
            rating=rating,
            confidence=bounded_confidence(run, plan.action, plan.confidence),
            executive_summary=summary,
            thesis=as_paragraph(view.thesis if agreed else plan.reasoning),
            invalidation=[
                *([f"A close {side} the stop at {format_price(stop)}."] if stop else []),
                "The weighted balance of the analysts changes side in a later run.",
            ],
            entry_price=plan.entry_price,
            stop_loss=stop,
            price_target=plan.price_target,
            size_pct=bounded_size(run, plan.action, size),
        )

    def check(self, answer: ManagerVerdict, run: Run) -> None:
        check_champions(ACTION_OF[answer.rating], run)
        check_levels(ACTION_OF[answer.rating], answer, run)

    def cautions(self, answer: ManagerVerdict) -> list[str]:
        # The reader's patterns take long to compile.
        from ..methods.summary_check import contrary_advice

        if not (said := contrary_advice(answer.executive_summary, answer.rating, answer.size_pct)):
            return []
        return [
            f"{self.name}: the summary says {said}, but the rating is {answer.rating}. The rating "
            "is what is stored and scored, so do not act on the summary alone."
        ]

    def proposals(self, answer: ManagerVerdict, run: Run) -> list[Fact]:
        return level_facts("manager", answer, run)

    def call(self, answer: ManagerVerdict) -> Call:
        levels = answer.model_dump(include=set(Levels.model_fields))
        return Call(answer.rating, answer.confidence, answer.thesis, key_drivers=levels)

    def digest(self, answer: ManagerVerdict) -> str:
        return (
            f"{answer.rating}, confidence {answer.confidence:.2f}; {describe_levels(answer)}. "
            f"{answer.executive_summary}"
        )

    def render(self, answer: ManagerVerdict, run: Run) -> str:
        watched = (
            f"Watched: {condition_text(each, run)}. {each.note}".strip()
            for each in answer.conditions
        )
        invalidation = "\n".join(f"- {each}" for each in (*answer.invalidation, *watched))
        return (
            f"**Rating:** {answer.rating}, with confidence {answer.confidence:.2f} over "
            f"{run.options.horizon_days} sessions\n\n{answer.executive_summary}\n\n"
            f"**Levels:** {describe_levels(answer)}\n\n**Thesis:** {answer.thesis}\n\n"
            f"**What would invalidate it**\n\n{invalidation}"
        )


def _held_back(champion: Rule, run: Run) -> ManagerVerdict:
    return ManagerVerdict(
        rating="Hold",
        confidence=confidence_in_a_hold(run, run.options.horizon_days),
        executive_summary=f"Hold, by fixed rules and with no model: the champion rule {champion.id}"
        f" bars the trader's plan. {lineup(run)}",
        thesis=f"The user promoted this rule, and it applies: {champion}.",
        invalidation=["The rule no longer applies in a later run, or the user retires it."],
        size_pct=0,
    )


PORTFOLIO_MANAGER = PortfolioManager()
