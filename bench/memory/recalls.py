"""The facts from memory in each brief that was sent. All the benchmark's counts use them."""

import datetime as dt
import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

from ...agents.engine.brief import write_brief
from ...agents.engine.drivers import cache_outcome
from ...agents.engine.pipeline import all_steps
from ...agents.engine.unattended import CURRENT_STEP
from ...agents.evidence.memory import SOURCE
from ...agents.record.answers import points_in
from ...agents.record.run import Run
from ...agents.record.step_context import StepContext
from ...agents.stages import STAGES
from ...core.llm.question import Question
from ...memory.records import MANAGER

_KINDS = {"earlier_calls": "card", "note": "card", "macro_note": "macro note"}
_DATE = re.compile(r"\b\d{4}-\d\d-\d\d\b")


@dataclass(frozen=True)
class Recall:
    """One fact from memory in one brief."""

    date: dt.date
    symbol: str
    stage: str
    fact: str
    kind: str
    # As it stood in the brief.
    text: str
    known_on: dt.date | None
    # A claim of that stage cites it.
    cited: bool

    @property
    def is_from_the_future(self) -> bool:
        dates = [*_DATE.findall(self.text), *([str(self.known_on)] if self.known_on else [])]
        return any(date > str(self.date) for date in dates)


class Briefs:
    """The briefs of one run: a model's as they went out, and a rule's as they were written."""

    def __init__(self) -> None:
        self.sent: list[dict[str, Any]] = []

    def on_question(self, question: Question[Any]) -> None:
        if context := CURRENT_STEP.get():
            self._add(context, question.prompt)

    def on_step(self, context: StepContext) -> None:
        stage = STAGES[context.step.stage]
        if context.driver == "rules" and not stage.computed:
            self._add(context, write_brief(context.run, stage, context.step.turn).prompt)

    def recalls(self, run: Run) -> list[Recall]:
        remembered = [fact for fact in run.facts.values() if fact.source == SOURCE]
        found = []
        for brief in self.sent:
            stage = STAGES[brief["stage"]]
            lines = dict(re.findall(r"^(\S+): (.*)$", brief["prompt"], re.MULTILINE))
            points = (point for answer in stage.answers(run) for *_, point in points_in(answer))
            cited = {fact_id for point in points for fact_id in point.facts}
            for fact in (fact for fact in remembered if fact.id in lines):
                prefix = fact.id.partition(".")[0]
                recall = Recall(
                    date=run.date,
                    symbol=run.ticker,
                    stage=stage.name,
                    fact=fact.id,
                    kind=_KINDS.get(prefix, prefix),
                    text=re.sub("</?quoted>", "", lines[fact.id]),
                    known_on=fact.date,
                    cited=fact.id in cited,
                )
                found.append(recall)
        return found

    def _add(self, context: StepContext, prompt: str) -> None:
        self.sent.append({"stage": context.step.stage, "turn": context.step.turn, "prompt": prompt})


def snapshot_of(run: Run, recalls: list[Recall]) -> dict[str, Any]:
    """What one decision was shown."""
    managers = [recall for recall in recalls if recall.stage == MANAGER]
    card = [recall for recall in managers if recall.kind == "card"]
    calls = [c for r in card if r.fact.startswith("earlier_calls") for c in r.text.split("; ")]
    lessons = Counter(recall.stage for recall in recalls if recall.kind in ("lesson", "reflection"))
    cache: dict[str, Counter[str]] = {"hit": Counter(), "miss": Counter()}
    for step in all_steps(run):
        if outcome := cache_outcome(step).of(run):
            cache[outcome][step.stage] += 1
    analysts = sorted(cache["hit"] + cache["miss"])
    return {
        "ticker": run.ticker,
        "trade_date": run.date,
        "kc_char_length": sum(len(recall.text) for recall in card),
        "kc_in_prompt": bool(card),
        "decisions_log_count": len(calls),
        "recent_decisions": calls,
        "reflection_counts": dict(lessons),
        "portfolio_manager_memory_count": lessons[MANAGER],
        "analyst_cache_hits": {name: cache["hit"][name] for name in analysts},
        "analyst_cache_misses": {name: cache["miss"][name] for name in analysts},
        "analyst_cache_hit": bool(cache["hit"]),
    }
