"""What all analysts share: the answer, the brief, and how a rule's readings add up."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pydantic import Field

from ....core.catalogue import FactId
from ....core.llm.question import Search
from ....core.ratings import RATING_OF_STANCE, Stance
from ....core.settings.options import Domain
from ...lookup.documents import document_tools, documents_offer
from ...methods.horizon import FAST_FACTS
from ...methods.odds import confidence_in, stance_of
from ...methods.wording import bullets
from ...record.answers import Claim, Confidence, Paragraph, StageAnswer
from ...record.run import Run, Step
from ...record.stage import Call, Material, Phase, Stage
from ...record.step_context import StepContext
from .filings import READERS, can_sit_on_filings, filing_facts

MAX_CLAIMS = 8
_SEATS = (
    "Others answer this brief independently, and only what another also claims goes on. Make each "
    "claim about one thing, and cite the one or two facts that matter most to it."
)


class Analysis(StageAnswer):
    stance: Stance
    confidence: Confidence
    summary: Paragraph
    claims: list[Claim] = Field(min_length=1, max_length=MAX_CLAIMS)


@dataclass(frozen=True)
class Reading:
    """One observation by a rule, from -1 (bearish) to +1 (bullish)."""

    score: float
    text: str
    facts: Sequence[str]
    weight: float = 1


class Analyst(Stage[Analysis]):
    """An analyst's tool, evidence, weight and report file all follow from its subclass."""

    phase = Phase.ANALYSIS
    answer_type = Analysis
    # Its name in the option selected_analysts.
    domain: Domain
    # How much its stance counts under `rules`, relative to the run's other analysts.
    weight: float
    # The same at a long horizon, if it differs.
    investing_weight: float | None = None
    # The topics of the facts that it reads. Without a fact on the first, it is skipped.
    topics: tuple[str, ...]
    # Single facts that it reads besides.
    other_facts: tuple[FactId, ...] = ()

    def __init__(self) -> None:
        self.name = f"{self.domain}_analyst"
        self.title = f"{self.domain.capitalize()} analyst"
        # Its file in a run's report folder, and its key in the full state log.
        self.report_file = f"1_analysts/{self.domain}.json"
        self.report_key = f"{self.domain}_report"

    @abstractmethod
    def readings(self, run: Run) -> Iterator[Reading]:
        """Its rule: what a methodical person would note in these facts."""

    def weight_in(self, run: Run) -> float:
        return (run.options.long_horizon and self.investing_weight) or self.weight

    def turns(self, run: Run) -> int:
        sits = self.domain in run.options.selected_analysts and self._has_data(run)
        return run.options.seats if sits else 0

    def why_skipped(self, run: Run) -> str | None:
        if self.domain in run.options.selected_analysts and not self._has_data(run):
            return f"{self.name} was skipped: there is no {self.domain} data for this date."
        return None

    def topics_in(self, run: Run) -> tuple[str, ...]:
        """The topics to gather for this run, which may be more than its brief shows."""
        return self.topics

    def material(self, run: Run, turn: int) -> Material:
        own = run.on_topic(*self.topics)
        filed, recalled = filing_facts(run, self.domain), run.on_topic(f"memory.{self.name}")
        sections = {"Seats": _SEATS if run.options.seats > 1 else ""}
        if self.domain in READERS:
            sections |= documents_offer(run, Step(self.name, turn), web=self.domain == "news")
        return Material([*run.pick(*self.other_facts), *filed, *own, *recalled], sections)

    def tools(self, context: StepContext) -> tuple[Sequence[Search], int]:
        return document_tools(context) if self.domain in READERS else ((), 0)

    def rule(self, run: Run, turn: int) -> Analysis:
        unsuited = FAST_FACTS if run.options.long_horizon else frozenset[str]()
        readings = [each for each in self.readings(run) if unsuited.isdisjoint(each.facts)] or [
            Reading(
                0,
                "The data is too thin for any rule to apply.",
                [(run.on_topic(self.topics[0]) or filing_facts(run, self.domain))[0].id],
            )
        ]
        score = sum(r.score * r.weight for r in readings) / sum(r.weight for r in readings)
        stance = stance_of(score)
        strongest = sorted(readings, key=lambda r: -abs(r.score) * r.weight)[:MAX_CLAIMS]
        side = [r for r in strongest if stance_of(r.score) == stance] or strongest
        return Analysis(
            stance=stance,
            confidence=confidence_in(stance, score, run),
            summary=f"By rule, the readings are {stance} on balance. {side[0].text}",
            claims=[
                Claim(text=r.text, direction=stance_of(r.score), facts=list(r.facts))
                for r in strongest
            ],
        )

    def call(self, answer: Analysis) -> Call:
        drivers = [claim.text for claim in answer.claims]
        return Call(
            RATING_OF_STANCE[answer.stance], answer.confidence, answer.summary, None, drivers
        )

    def digest(self, answer: Analysis) -> str:
        return f"{answer.stance}, confidence {answer.confidence:.2f}. {answer.summary}"

    def render(self, answer: Analysis, run: Run) -> str:
        return f"**Stance:** {self.digest(answer)}\n\n{bullets(answer.claims)}"

    def _has_data(self, run: Run) -> bool:
        return (
            any(entry.stage == self.name for entry in run.entries)
            or any(fact.topic == self.topics[0] for fact in run.facts.values())
            or can_sit_on_filings(run, self.domain)
        )


def scaled(value: float, full: float) -> float:
    """`value` as a score, reaching +1 or -1 at `full`."""
    return max(-1.0, min(1.0, value / full))
