"""A stage, declared once. Its tool, model call, report section and memory entry follow from it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from ...core.facts import Fact
from ...core.llm.providers import Tier
from ...core.llm.question import Search
from ...core.ratings import Rating
from .answers import Answer, points_in, with_ids
from .run import Entry, Run

if TYPE_CHECKING:
    from .step_context import StepContext

A = TypeVar("A", bound=Answer)


class Phase(IntEnum):
    """A stage needs every earlier phase."""

    ANALYSIS = 1
    CONSENSUS = 2
    RESEARCH_DEBATE = 3
    RESEARCH = 4
    TRADING = 5
    RISK_DEBATE = 6
    DECISION = 7
    SWING = 8


@dataclass(frozen=True)
class Material:
    """What one role is given to read, most needed first: a trim starts from the end."""

    facts: Sequence[Fact]
    # Heading to text. Empty ones are dropped.
    sections: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Call:
    """A stage's view, in the form that memory scores."""

    rating: Rating
    confidence: float
    thesis: str
    # None: the run's horizon.
    horizon_days: int | None = None
    key_drivers: Any = None


class Stage(ABC, Generic[A]):
    # Also the name of its tool, and of its agent in memory.
    name: str
    title: str
    # The tool's description.
    purpose: str
    phase: Phase
    answer_type: type[A]
    instructions: str
    tier: Tier = "quick"
    # Answered by its rule under every driver.
    computed = False

    def turns(self, run: Run) -> int:
        """How many answers the run needs from this stage: 0 when it is off."""
        return 1

    def debates_together(self, run: Run) -> bool:
        """Whether it is a debater who answers at the same time as the others of its round."""
        debates = self.phase in (Phase.RESEARCH_DEBATE, Phase.RISK_DEBATE)
        return debates and run.options.debate_order == "together"

    def why_skipped(self, run: Run) -> str | None:
        """A warning, if the stage was asked for and cannot sit."""
        return None

    def shared(self, run: Run) -> Material:
        """What all speakers of its debate read in every round, ahead of their own material."""
        return Material([])

    @abstractmethod
    def material(self, run: Run, turn: int) -> Material: ...

    @abstractmethod
    def rule(self, run: Run, turn: int) -> A:
        """The answer without a model, from the same facts."""

    def check(self, answer: A, run: Run) -> None:
        """Raise BadInput, saying what to change, if a hard rule is broken."""

    def cautions(self, answer: A) -> list[str]:
        """Warnings about an answer that is accepted."""
        return []

    def proposals(self, answer: A, run: Run) -> list[Fact]:
        """The answer's own numbers, such as a stop. They join the run's facts, unchecked."""
        return []

    def call(self, answer: A) -> Call | None:
        """None for a stage that argues a side it was given."""
        return None

    @abstractmethod
    def digest(self, answer: A) -> str:
        """The answer in a few lines, for later briefs and the short report."""

    def render(self, answer: A, run: Run) -> str:
        """The whole answer as Markdown."""
        return self.digest(answer)

    async def prepare(self, context: "StepContext") -> None:
        """Work that the server does before it answers, which a client does with its own tools."""

    def tools(self, context: "StepContext") -> tuple[Sequence[Search], int]:
        """Functions that the server's model may call, and in how many rounds."""
        return (), 0

    def read(self, entry: Entry) -> A:
        """The answer as later stages may see it: prose marked, and claims labelled or gone."""
        if "read" not in entry.memo:
            answer = self.answer_type.model_validate(entry.answer)
            if entry.calculated:
                answer = with_ids(answer, entry.calculated)
            changes: dict[str, Any] = dict(entry.marked)
            labels = {(check.field, check.index): check.label for check in entry.checks}
            gone = {(claim.field, claim.index) for claim in entry.withheld}
            for name, index, point in points_in(answer) if labels or gone else ():
                kept = changes.setdefault(name, [])
                if (name, index) not in gone:
                    kept.append(point.labelled(labels.get((name, index), "")))
            entry.memo["read"] = answer.model_copy(update=changes) if changes else answer
        return entry.memo["read"]

    def answers(self, run: Run) -> list[A]:
        """Its answers so far, by turn."""
        return [self.read(entry) for entry in run.entries_of(self.name)]

    def latest(self, run: Run) -> A | None:
        entries = run.entries_of(self.name)
        return self.read(entries[-1]) if entries else None
