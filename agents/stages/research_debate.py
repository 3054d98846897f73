"""The bull and the bear, who argue before the research manager."""

from pydantic import Field

from ...core.ratings import Stance
from ..methods.wording import bullets
from ..record.answers import Paragraph, Point, StageAnswer
from ..record.run import Run
from ..record.stage import Material, Phase, Stage
from .shared.findings import cited_by, findings, points_for, withheld_evidence
from .shared.worth import worth_facts

_INSTRUCTIONS = """
You are the {role} researcher. Make the strongest honest case that the price {moves} over the
horizon. {angle}
Give 2 to 4 arguments, best first, each with a way of acting on the price in time. If the other
side has spoken, answer its best point rather than its weakest; in a later round add only what is
new. In the summary, concede what you cannot answer and name what would sink your case: the judge
discounts an advocate who overclaims.
"""


class Case(StageAnswer):
    summary: Paragraph
    arguments: list[Point] = Field(max_length=5)


class Advocate(Stage[Case]):
    phase = Phase.RESEARCH_DEBATE
    answer_type = Case

    def __init__(self, role: str, side: Stance, moves: str, angle: str) -> None:
        self.name = f"{role}_researcher"
        self.title = f"{role.title()} researcher"
        self.purpose = f"Argue that the price {moves}."
        self.instructions = _INSTRUCTIONS.format(role=role, moves=moves, angle=angle)
        self.side: Stance = side

    def turns(self, run: Run) -> int:
        return run.options.max_debate_rounds if run.options.research_stage == "debate" else 0

    def shared(self, run: Run) -> Material:
        found = findings(run)
        worth = worth_facts(run) if run.options.long_horizon else []
        return Material([*found.facts, *worth], found.sections)

    def material(self, run: Run, turn: int) -> Material:
        debate = debate_so_far(run, rounds=1)
        return Material([*debate.facts, *run.on_topic(f"memory.{self.name}")], debate.sections)

    def rule(self, run: Run, turn: int) -> Case:
        arguments = points_for(run, self.side, skip=(turn - 1) * 4)
        if not arguments:
            return Case(
                summary=f"No standing claim is {self.side}, so there is no case.", arguments=[]
            )
        summary = (
            f"By rule, the case is the analysts' {self.side} claims. First: {arguments[0].text}"
        )
        return Case(summary=summary, arguments=arguments)

    def digest(self, answer: Case) -> str:
        return answer.summary

    def render(self, answer: Case, run: Run) -> str:
        return (
            f"{answer.summary}\n\n{bullets(answer.arguments)}"
            if answer.arguments
            else answer.summary
        )


def debate_so_far(run: Run, rounds: int) -> Material:
    """Each side's last so many speeches, in the order spoken, with the facts that they cite."""
    speeches = sorted(
        (entry.turn, order, advocate, entry)
        for order, advocate in enumerate((BULL, BEAR))
        for entry in run.entries_of(advocate.name)[-rounds:]
    )
    cases = {
        f"{advocate.title}, round {turn}": advocate.read(entry)
        for turn, _, advocate, entry in speeches
    }
    points = (point for case in cases.values() for point in case.arguments)
    return Material(
        [*cited_by(run, points), *withheld_evidence(run, (entry for *_, entry in speeches))],
        {heading: BULL.render(case, run) for heading, case in cases.items()},
    )


BULL = Advocate(
    "bull", "bullish", "rises", "Look for what is improving, and for fears already priced."
)
BEAR = Advocate(
    "bear", "bearish", "falls", "Look for what is worsening, and for hopes already priced."
)
