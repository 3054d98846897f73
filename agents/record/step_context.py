"""The server at work on one step: what it may use, and what it finds and spends."""

from dataclasses import dataclass, field
from typing import TypeVar

from pydantic import BaseModel

from ...core.facts import Fact
from ...core.llm.client import ModelClient
from ...core.llm.providers import Tier, choose_model
from ...core.llm.question import Question
from ...core.llm.usage import Meter
from ...core.services import Services
from ...core.settings.options import Driver
from .annex import Annex
from .run import Run, Step

T = TypeVar("T")
A = TypeVar("A", bound=BaseModel)


@dataclass
class StepContext:
    """`run` is a working copy. What is added through these methods is saved with the answer."""

    services: Services
    run: Run
    step: Step
    driver: Driver
    meter: Meter = field(default_factory=Meter)
    _facts: list[Fact] = field(default_factory=list)
    _annex: dict[str, object] = field(default_factory=dict)
    _warnings: list[str] = field(default_factory=list)

    @property
    def has_added_facts(self) -> bool:
        return bool(self._facts)

    def add_facts(self, facts: list[Fact]) -> None:
        self._facts += facts
        self.run.add_facts(facts)

    def keep(self, annex: Annex[T], value: T) -> None:
        self._annex |= annex.holding(value)
        self.run.annex |= self._annex

    def warn(self, warning: str) -> None:
        self._warnings.append(warning)

    async def ask(self, tier: Tier, question: Question[A]) -> A:
        """A side question, charged to this step."""
        endpoint = choose_model(self.services.settings, tier)
        return await self.services.get(ModelClient).ask(endpoint, question, self.meter)

    def save_into(self, run: Run) -> None:
        run.add_facts(self._facts)
        run.annex.update(self._annex)
        run.warn(*self._warnings)
        if self.meter.spent.requests:
            earlier = run.usage.get(self.step.key)
            run.usage[self.step.key] = earlier + self.meter.spent if earlier else self.meter.spent
