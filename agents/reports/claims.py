"""A run's claims, each with what its check found."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ...core.checks.quotations import quoted_sentence
from ...core.checks.verdict import FAILED, ClaimStatus
from ...core.facts import Fact
from ...core.ratings import Stance
from ..record.answers import Claim, points_in, with_ids
from ..record.run import Check, Entry, Run
from ..record.stage import Phase
from ..stages import STAGES
from ..stages.consensus.scorer import CREDIBILITY_SCORER
from ..stages.research_debate import BEAR, BULL
from ..stages.researcher import RESEARCHER
from .markdown import in_order, title_of

# A rule's claim is not checked. Format 1 checked a claim's digits, and stored no verdict.
Standing = ClaimStatus | Literal["by rule", "digits only"]
CASE_CLAIMS = 3


@dataclass(frozen=True)
class CheckedClaim:
    stage_title: str
    field: str
    text: str
    direction: Stance | None
    facts: Sequence[Fact]
    status: Standing
    reason: str
    # The sentence that it quotes, and the text in which the server found it.
    quotation: tuple[str, Fact] | None

    @property
    def failed(self) -> bool:
        return self.status in FAILED


def claims_of(run: Run, entry: Entry) -> list[CheckedClaim]:
    """In the answer's order, the withheld ones too."""
    answer = with_ids(
        STAGES[entry.stage].answer_type.model_validate(entry.answer), entry.calculated
    )
    checks = {(check.field, check.index): check for check in entry.checks}
    withheld = {(claim.field, claim.index): claim.reason for claim in entry.withheld}
    claims = []
    for field, index, point in points_in(answer):
        check, facts = checks.get((field, index)), run.cited(point.facts)
        status: Standing = "by rule" if entry.driver == "rules" else "digits only"
        reason = ""
        if (field, index) in withheld:
            status, reason = "withheld", withheld[field, index]
        elif check:
            status, reason = check.status, check.reason
        direction = point.direction if isinstance(point, Claim) else None
        said = (title_of(run, entry), field, point.text, direction, facts)
        claims.append(CheckedClaim(*said, status, reason, _quotation(check, facts)))
    return claims


def marked_prose(run: Run) -> list[tuple[str, Check]]:
    """Each piece of prose in which the check marked something, after its stage's title."""
    return [
        (title_of(run, entry), check)
        for _, entry in in_order(run)
        for check in entry.checks
        if check.field in entry.marked
    ]


def best_case(run: Run, side: Literal["bullish", "bearish"]) -> list[CheckedClaim]:
    """The researchers' first arguments for a side or, without any, each analyst's first claims."""
    advocate, field = (BULL, "bull_arguments") if side == "bullish" else (BEAR, "bear_arguments")
    argued = [
        claim
        for entry in (*run.entries_of(RESEARCHER.name), *run.entries_of(advocate.name))
        for claim in claims_of(run, entry)
        if claim.status != "withheld" and claim.field in (field, "arguments")
    ]
    if not argued:
        ranked = [
            pair
            for stage, entry in in_order(run)
            if stage.phase == Phase.ANALYSIS
            for pair in enumerate(
                claim
                for claim in claims_of(run, entry)
                if claim.direction == side and not claim.failed and not _was_dropped(run, claim)
            )
        ]
        argued = [claim for _, claim in sorted(ranked, key=lambda pair: pair[0])]
    return list({claim.text: claim for claim in argued}.values())[:CASE_CLAIMS]


def _was_dropped(run: Run, claim: CheckedClaim) -> bool:
    """By the credibility scorer, which keeps all or part of one seat's wording."""
    consensus = CREDIBILITY_SCORER.latest(run)
    return consensus is not None and not any(
        kept.text.rstrip(".").lower() in claim.text.lower() for kept in consensus.kept
    )


def _quotation(check: Check | None, facts: Sequence[Fact]) -> tuple[str, Fact] | None:
    if check is None or not (fenced := re.search("<quoted>(.*)</quoted>", check.note)):
        return None
    found = (fact for fact in facts if quoted_sentence(fenced[1].strip("… "), [fact]))
    fact = next(found, None) or next((fact for fact in facts if fact.value is None), None)
    return (fenced[1], fact) if fact else None
