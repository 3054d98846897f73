"""Labelled claims, and the runs that they were written from."""

import json
import math
from collections.abc import AsyncIterator, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tickerdesk.agents.engine import pipeline
from tickerdesk.agents.engine.checks import evidence_for
from tickerdesk.agents.engine.opening import gather_evidence, new_run
from tickerdesk.agents.record.run import Run
from tickerdesk.agents.stages import STAGES
from tickerdesk.core.checks.check import check_claim, check_prose
from tickerdesk.core.checks.evidence import Evidence
from tickerdesk.core.checks.verdict import FAILED
from tickerdesk.core.services import Services
from tickerdesk.knowledge.documents.library import DocumentLibrary
from tickerdesk.market.market import Market

_INDEXING_SECONDS = 600


@dataclass(frozen=True)
class Judged:
    case: dict[str, Any]
    # A claim's status, "marked" or "unmarked" for prose, or "skipped" if the run lacks a cited id.
    status: str
    reason: str

    @property
    def is_flagged(self) -> bool:
        return self.status in (*FAILED, "marked")


def read_cases(paths: Iterable[Path]) -> list[dict[str, Any]]:
    lines = (line for path in paths for line in path.read_text(encoding="utf-8").splitlines())
    return [json.loads(line) for line in lines if line.strip()]


async def opened(services: Services, ticker: str, date: str, options: Any = None) -> Run:
    run = await new_run(services, ticker, date, "client", services.settings.options(options))
    # A run waits only so long for its filings to be indexed.
    library, view = (
        services.get(DocumentLibrary),
        await services.get(Market).view(ticker, run.as_of),
    )
    await library.open((await library.listing(view)).documents, _INDEXING_SECONDS)
    await gather_evidence(services, run)
    return run


def evidence_by_stage(run: Run) -> dict[str, Evidence]:
    """What each stage is checked against, once rules have answered the stages before it."""
    found = {}
    while steps := pipeline.ready(run):
        for step in steps:
            found.setdefault(step.stage, evidence_for(run, STAGES[step.stage], step.turn, {}))
        for step in steps:
            pipeline.accept(run, step, STAGES[step.stage].rule(run, step.turn), "rules")
    return found


async def judge(services: Services, cases: Iterable[dict[str, Any]]) -> AsyncIterator[Judged]:
    runs: dict[str, dict[str, Evidence]] = {}
    for case in cases:
        inputs = (case["ticker"], case["date"], case.get("options") or None)
        if (key := json.dumps(inputs)) not in runs:
            runs[key] = evidence_by_stage(await opened(services, *inputs))
        evidence = runs[key].get(case["stage"])
        if evidence is None or not evidence.facts.keys() >= set(case["facts"]):
            yield Judged(case, "skipped", "The run lacks its stage or a fact that it cites.")
        elif case["form"] == "claim":
            verdict = check_claim(case["text"], case["facts"], evidence)
            yield Judged(case, verdict.status, verdict.reason)
        else:
            _, failed = check_prose(case["text"], evidence)
            reasons = " ".join(finding.reason for finding in failed)
            yield Judged(case, "marked" if failed else "unmarked", reasons)


def wilson(hits: int, count: int) -> tuple[float, float]:
    """The 95% interval of a rate."""
    z = 1.96
    centre = (hits + z * z / 2) / (count + z * z)
    half = z * math.sqrt(hits * (count - hits) / count + z * z / 4) / (count + z * z)
    return max(0, centre - half), min(1, centre + half)
