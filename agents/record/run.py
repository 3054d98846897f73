"""The record of one run: its clock, its frozen evidence and every answer given.

This is a stored format. Add fields with defaults, and never rename or remove one.
"""

import datetime as dt
from collections.abc import Iterable
from functools import cached_property
from typing import Any, Literal, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field

from ...core.asof import AsOf
from ...core.catalogue import FactId
from ...core.checks.verdict import FAILED, ClaimStatus
from ...core.facts import Fact, format_value
from ...core.llm.usage import Usage
from ...core.settings.options import Driver, Options
from ...market.records import Instrument

Status = Literal["waiting", "running", "done", "failed", "cancelled"]


class Step(NamedTuple):
    """One answer that a run needs. `turn`, from 1, is the debate round or the analyst's seat."""

    stage: str
    turn: int

    @property
    def key(self) -> str:
        return f"{self.stage}/{self.turn}"


class Withheld(BaseModel):
    """A claim that failed its check. The report shows it, and no later brief does."""

    model_config = ConfigDict(defer_build=True)

    field: str
    index: int
    text: str
    facts: list[str]
    reason: str


class Check(BaseModel):
    """The verdict on one claim, or on one field of prose that was marked."""

    model_config = ConfigDict(defer_build=True)

    field: str
    # None for a field that is one text.
    index: int | None
    status: ClaimStatus
    reason: str
    # The true value of a disputed claim, the sentence that a claim quotes, or what was marked.
    note: str = ""

    @property
    def failed(self) -> bool:
        return self.status in FAILED

    @property
    def place(self) -> str:
        return self.field if self.index is None else f"{self.field}.{self.index}"

    @property
    def label(self) -> str:
        """What stands beside the claim in later briefs and in reports."""
        if self.status == "verified":
            return ""
        return f"{self.status}: {self.note}" if self.note else self.status


class Entry(BaseModel):
    model_config = ConfigDict(defer_build=True)

    stage: str
    turn: int
    # "rules" also for a computed stage.
    driver: Driver
    model: str | None = None
    # As given.
    answer: dict[str, Any]
    # The prose fields in which figures were marked as unverified.
    marked: dict[str, str | list[str]] = Field(default_factory=dict)
    withheld: list[Withheld] = Field(default_factory=list)
    # Empty in an answer by rules, and in one stored in format 1.
    checks: list[Check] = Field(default_factory=list)
    # The id of each formula's fact, under the id by which `answer` cites it.
    calculated: dict[str, str] = Field(default_factory=dict)
    # The answer as first given, if its failed claims have since been replaced.
    before_amendment: dict[str, Any] | None = None

    def text_of(self, check: Check) -> str:
        """The words of the claim that was checked."""
        return self.answer[check.field][check.index]["text"]

    @cached_property
    def memo(self) -> dict[str, Any]:
        """What `Stage.read` has worked out from this entry. Never stored."""
        return {}


class Run(BaseModel):
    model_config = ConfigDict(defer_build=True)

    run_id: str
    ticker: str
    as_of: AsOf
    driver: Driver
    options: Options
    created_at: dt.datetime
    ended_at: dt.datetime | None = None
    status: Status = "running"
    error: str | None = None
    # Asked for anew, so no cached answer may stand in.
    fresh: bool = False
    # Which of several runs with equal inputs this is, in an experiment.
    repeat: int = 0
    # None until the evidence has been gathered.
    instrument: Instrument | None = None
    facts: dict[str, Fact] = Field(default_factory=dict)
    # Read and written through an `Annex`.
    annex: dict[str, object] = Field(default_factory=dict)
    entries: list[Entry] = Field(default_factory=list)
    # Steps handed to a driver other than the run's, by `Step.key`.
    assigned: dict[str, Driver] = Field(default_factory=dict)
    # By `Step.key`, failed attempts included.
    usage: dict[str, Usage] = Field(default_factory=dict)
    warnings: list[str] = Field(default_factory=list)

    @property
    def date(self) -> dt.date:
        return self.as_of.date

    @property
    def is_over(self) -> bool:
        """A failed run is not over: it can be continued."""
        return self.status in ("done", "cancelled")

    @property
    def total_usage(self) -> Usage:
        return sum(self.usage.values(), Usage())

    def working_copy(self) -> Self:
        """Shares its facts, entries and annexes, which are replaced and never changed."""
        lists = {name: value.copy() for name, value in self if isinstance(value, dict | list)}
        return self.model_copy(update=lists)

    def value(self, fact_id: FactId) -> float | None:
        return self.value_of(fact_id)

    def shown(self, fact_id: FactId) -> str:
        """The value of a fact that the run has, as briefs write it, without its note."""
        fact = self.facts[fact_id]
        assert fact.value is not None, f"{fact_id} is a text"
        return format_value(fact_id.declaration, fact.value, fact.unit)

    def pick(self, *fact_ids: FactId) -> list[Fact]:
        """Those of the named facts that the run has."""
        return self.cited(fact_ids)

    def value_of(self, given_id: str) -> float | None:
        """`value`, for an id that an answer or a condition gave."""
        fact = self.facts.get(given_id)
        return fact.value if fact else None

    def cited(self, given_ids: Iterable[str]) -> list[Fact]:
        """`pick`, for ids that an answer or a condition gave."""
        return [self.facts[fact_id] for fact_id in given_ids if fact_id in self.facts]

    def on_topic(self, *topics: str) -> list[Fact]:
        return [fact for fact in self.facts.values() if fact.topic in topics]

    def named_peer_medians(self) -> list[Fact]:
        """Of each group of peers that the caller named, the last group last."""
        return [fact for fact in self.on_topic("peers") if fact.id.startswith("peer.median")]

    def entries_of(self, stage: str) -> list[Entry]:
        return sorted((e for e in self.entries if e.stage == stage), key=lambda e: e.turn)

    def driver_of(self, step: Step) -> Driver:
        return self.assigned.get(step.key, self.driver)

    def entry(self, step: Step) -> Entry | None:
        return next((e for e in self.entries if (e.stage, e.turn) == step), None)

    def add_facts(self, facts: Iterable[Fact]) -> None:
        """Evidence is frozen: a fact that the run already has is never replaced."""
        for fact in facts:
            self.facts.setdefault(fact.id, fact)

    def warn(self, *warnings: str) -> None:
        if warnings:
            self.warnings = list(dict.fromkeys([*self.warnings, *warnings]))
