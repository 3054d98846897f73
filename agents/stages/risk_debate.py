"""The risk team: three views of the trader's plan, each answering those that it has heard."""

from pydantic import Field

from ...core.errors import BadInput
from ...core.facts import Fact, FactSheet
from ...core.ratings import RATING_OF_ACTION, Action
from ...market.catalogue.technical import RETURN_1M, VOLATILITY_20D
from ..methods.levels import LEVEL_FACTS
from ..record.answers import Confidence, Paragraph, StageAnswer
from ..record.catalogue import RISK_SIZE
from ..record.run import Run
from ..record.stage import Call, Material, Phase, Stage
from .shared.findings import lineup
from .shared.worth import vital_signs, worth_facts
from .trader import TRADER, research_view

_INSTRUCTIONS = """
You are the {role} risk analyst. Review the trader's plan, not the company. {angle}
Answer the strongest point of any colleague who has spoken, and end with one concrete change, or
with why none is needed. Your role is a lens, not a script: agree when the facts do.
Give the action that you would take and your confidence in it, which is seldom above 0.65.
size_pct is the share of cash to spend on a buy, of the holding to sell, and 0 on a hold.
"""
# Annualised volatility, in percent, from which a market counts as stressed.
STRESSED = 40


class RiskView(StageAnswer):
    action: Action
    confidence: Confidence
    size_pct: float = Field(ge=0, le=100)
    argument: Paragraph


class RiskAnalyst(Stage[RiskView]):
    phase = Phase.RISK_DEBATE
    answer_type = RiskView

    def __init__(self, role: str, calm: float, stressed: float, angle: str) -> None:
        """By rule, it multiplies the size of a buy by `calm` or by `stressed`."""
        self.name = f"{role}_analyst"
        self.title = f"{role.title()} risk analyst"
        self.purpose = f"Give the {role} view of the trader's plan."
        self.instructions = _INSTRUCTIONS.format(role=role, angle=angle)
        self._appetite = {False: calm, True: stressed}

    def turns(self, run: Run) -> int:
        return run.options.max_risk_discuss_rounds if run.options.risk_stage == "debate" else 0

    def shared(self, run: Run) -> Material:
        plan, view = TRADER.latest(run), research_view(run)
        facts = [
            *run.pick(*LEVEL_FACTS, RETURN_1M),
            *run.on_topic("trader", "position", "depot_risk", "events"),
        ]
        research = f" Research says {view.rating}, at {view.confidence:.2f}." if view else ""
        sections = {
            "Trader's plan": TRADER.digest(plan) if plan else "",
            "Desk": lineup(run) + research,
        }
        if run.options.long_horizon:
            facts += worth_facts(run) + vital_signs(run)
            sections["Research"] = view.thesis if view else ""
        return Material(facts, sections)

    def material(self, run: Run, turn: int) -> Material:
        so_far = {"Risk debate so far": risk_debate(run)}
        return Material(run.on_topic(f"memory.{self.name}"), so_far)

    def rule(self, run: Run, turn: int) -> RiskView:
        plan = TRADER.latest(run)
        assert plan is not None, "the trader speaks first"
        volatility = run.value(VOLATILITY_20D)
        stressed = volatility is None or volatility >= STRESSED
        appetite = self._appetite[stressed]
        # Appetite for risk buys more, and sells less.
        size = plan.size_pct * appetite if plan.action == "BUY" else plan.size_pct / appetite
        size = round(min(100, size), 1) or plan.size_pct
        level = "high" if stressed else "normal"
        state = (
            f"Volatility is {run.shown(VOLATILITY_20D)}, which is {level}"
            if volatility is not None
            else "Volatility is unknown, so is taken as high"
        )
        change = "keeps" if size == plan.size_pct else "raises" if size > plan.size_pct else "cuts"
        return RiskView(
            action=plan.action,
            confidence=plan.confidence,
            size_pct=size,
            argument=f"{state}. By rule, this seat {change} the size of the {plan.action}.",
        )

    def check(self, answer: RiskView, run: Run) -> None:
        if answer.action == "HOLD" and answer.size_pct != 0:
            raise BadInput("A hold trades nothing. Set size_pct to 0, or change the action.")

    def proposals(self, answer: RiskView, run: Run) -> list[Fact]:
        sheet = FactSheet(f"proposed by the {self.title.lower()}", run.date)
        earlier = sum(fact_id.startswith(f"{self.name}.") for fact_id in run.facts)
        sheet.add(RISK_SIZE.member(stage=self.name, n=earlier + 1), answer.size_pct / 100)
        return sheet.facts

    def call(self, answer: RiskView) -> Call:
        return Call(RATING_OF_ACTION[answer.action], answer.confidence, answer.argument)

    def digest(self, answer: RiskView) -> str:
        return (
            f"{answer.action}, confidence {answer.confidence:.2f}, size {answer.size_pct:g}%. "
            f"{answer.argument}"
        )


def risk_debate(run: Run) -> str:
    """Each member's latest word, in the order spoken."""
    spoken = [(len(run.entries_of(member.name)), member) for member in RISK_TEAM]
    return "\n".join(
        f"- {member.title}: {member.digest(view)}"
        for _, member in sorted(spoken, key=lambda pair: pair[0])
        if (view := member.latest(run))
    )


RISK_TEAM = (
    RiskAnalyst(
        "aggressive", 1.5, 1.0,
        "Count the cost of caution: a size too small to matter, a stop inside the daily noise, a "
        "target that leaves the move early, a sale into panic.",
    ),
    RiskAnalyst(
        "conservative", 0.75, 0.5,
        "Find how the plan loses more than it admits: a gap through the stop, results inside the "
        "horizon, rising volatility, a holding already too large.",
    ),
    RiskAnalyst(
        "neutral", 1.0, 0.75,
        "Test whether odds times reward cover the risk. Say which colleague the facts support on "
        "each point, rather than splitting the difference.",
    ),
)  # fmt: skip
