"""The checks that every answer passes, whoever gave it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ...core.checks.verdict import MARK
from ...core.errors import BadInput, clip, nearest
from ...core.facts import Fact
from ...core.settings.options import Driver
from ...market.catalogue.technical import CLOSE, PRICE_NOW
from ..methods.calculations import calculate
from ..methods.thesis_conditions import check_conditions
from ..record.answers import Answer, conditions_in, points_in
from ..record.catalogue import CATALOGUE, is_proposal
from ..record.run import Check, Entry, Run, Withheld
from ..record.stage import Stage
from .brief import heard_by, write_brief, writes_english

# The checker's patterns take long to compile, so it is imported where it is used.
if TYPE_CHECKING:
    from ...core.checks.evidence import Evidence

# Prose that only says what might happen.
_SUPPOSING = ("invalidation",)


def refuse_if_broken(run: Run, stage: Stage[Any], answer: Answer) -> dict[str, Fact]:
    """Raises BadInput for an unknown fact id, a formula with no value, or a broken hard rule.

    Returns the answer's own facts, which `verify` then need not work out again.
    """
    stage.check(answer, run)
    own = own_facts(run, stage, answer)
    facts = run.facts | own
    for field, index, point in points_in(answer):
        for fact_id in point.facts:
            if fact_id not in facts:
                raise BadInput(
                    f"{field}.{index} cites {clip(fact_id)!r}, which is no fact of this run."
                    f"{nearest(fact_id, facts)} Cite only ids from the brief."
                )
    if conditions := conditions_in(answer):
        check_conditions(conditions, facts)
    return own


def own_facts(run: Run, stage: Stage[Any], answer: Answer) -> dict[str, Fact]:
    """The answer's levels and the results of its formulas, by the ids under which it cites them."""
    own = {fact.id: fact for fact in stage.proposals(answer, run)}
    if formulas := getattr(answer, "formulas", None):
        own |= calculate(formulas, run.facts | own, run)
    return own


def verify(
    run: Run,
    stage: Stage[Any],
    turn: int,
    answer: Answer,
    driver: Driver,
    model: str | None,
    own: dict[str, Fact] | None = None,
) -> tuple[Entry, list[Fact]]:
    """The entry to store, with a verdict on each claim, and the facts that it adds to the run."""
    if own is None:
        own = own_facts(run, stage, answer)
    entry = Entry(
        stage=stage.name,
        turn=turn,
        driver=driver,
        model=model,
        answer=answer.model_dump(mode="json"),
        calculated={given: fact.id for given, fact in own.items() if fact.formula},
    )
    # A rule takes its figures from the facts in code, and the tests check its sentences.
    if driver == "rules":
        entry.checks = _inherited_checks(run, answer)
        return entry, list(own.values())
    from ...core.checks.check import check_claim

    evidence = evidence_for(run, stage, turn, own)
    for field, index, point in points_in(answer):
        verdict = check_claim(point.text, point.facts, evidence, point.quote)
        entry.checks.append(Check(field=field, index=index, **vars(verdict)))
        if verdict.status == "withheld":
            cited = [entry.calculated.get(fact_id, fact_id) for fact_id in point.facts]
            failed = {"text": point.text, "facts": cited, "reason": verdict.reason}
            entry.withheld.append(Withheld(field=field, index=index, **failed))
    evidence.passed.extend(_passed_in(entry))
    for field, value in answer:
        if isinstance(value, str):
            _mark(entry, field, None, value, evidence)
        elif isinstance(value, list) and all(isinstance(item, str) for item in value):
            for index, text in enumerate(value):
                _mark(entry, field, index, text, evidence)
    return entry, list(own.values())


def evidence_for(run: Run, stage: Stage[Any], turn: int, own: dict[str, Fact]) -> "Evidence":
    from ...core.checks.evidence import Evidence

    brief, facts = write_brief(run, stage, turn), run.facts | own
    return Evidence(
        facts,
        CATALOGUE,
        run.date,
        shown=frozenset((*(fact.id for fact in brief.facts), *own)),
        subject=f"{run.ticker} {run.instrument.name or '' if run.instrument else ''}",
        price_id=PRICE_NOW if PRICE_NOW in facts else CLOSE,
        levels=list(filter(is_proposal, facts)),
        passed=[text for entry in heard_by(run, stage, turn) for text in _passed_in(entry)],
        read=f"{brief.instructions}\n{brief.context}",
        english=writes_english(run),
    )


def withheld_warnings(entry: Entry) -> list[str]:
    return [_warning(entry, "withheld", claim.text, claim.reason) for claim in entry.withheld]


def entry_warnings(entry: Entry) -> list[str]:
    """One for each claim that failed, and one for all that was marked in its prose."""
    warnings = withheld_warnings(entry) + [
        _warning(entry, check.status, entry.text_of(check), check.reason)
        for check in entry.checks
        if check.status == "disputed" and check.field not in entry.marked
    ]
    if marks := dict.fromkeys(c.note for c in entry.checks if c.field in entry.marked):
        warnings.append(f"{entry.stage}: marked {MARK}, as no fact has it: {', '.join(marks)}.")
    return warnings


def _warning(entry: Entry, status: str, text: str, reason: str) -> str:
    return f'{entry.stage}: unverified claim {status}: "{clip(text, 160)}" {reason}'


def _mark(entry: Entry, field: str, index: int | None, text: str, evidence: "Evidence") -> None:
    from ...core.checks.check import check_prose

    marked, failed = check_prose(text, evidence, supposed=field in _SUPPOSING)
    if not failed:
        return
    if index is None:
        entry.marked[field] = marked
    else:
        texts = list(entry.marked.get(field) or entry.answer[field])
        entry.marked[field] = [*texts[:index], marked, *texts[index + 1 :]]
    reasons = list(dict.fromkeys(finding.reason for finding in failed))
    parts = dict.fromkeys(clip(text[finding.start : finding.end]) for finding in failed)
    reason = f"Marked {MARK}. {' '.join(reasons[:3])}"
    entry.checks.append(
        Check(field=field, index=index, status="disputed", reason=reason, note=", ".join(parts))
    )


def _passed_in(entry: Entry) -> Iterator[str]:
    return (entry.text_of(check) for check in entry.checks if not check.failed)


def _inherited_checks(run: Run, answer: Answer) -> list[Check]:
    """A rule that repeats another's claim passes its label on with it."""
    labelled = {
        entry.text_of(check): check
        for entry in run.entries
        for check in entry.checks
        if check.status == "unchecked"
    }
    return [
        labelled[point.text].model_copy(update={"field": field, "index": index})
        for field, index, point in (points_in(answer) if labelled else ())
        if point.text in labelled
    ]
