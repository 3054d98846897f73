"""A run as the protocol's `Run` object, and as text that says the same."""

from typing import Any, get_args

from ...core.checks.verdict import ClaimStatus
from ...core.errors import clip
from ...core.formats.markdown import bullets, inert, json_block
from ..engine import pipeline
from ..engine.brief import Brief, trim, write_brief
from ..engine.decision import decision_of, recommendation_of
from ..engine.desk import RunUpdate
from ..record.run import Check, Entry, Run, Step
from ..stages import STAGES
from .markdown import short_report
from .warnings import open_warnings, quoting

# Briefs and warnings appear twice, in the text and the structure, within 60,000 characters.
# Clients count tokens, and UTF-8 bytes follow those in every script, as characters do not.
BRIEF_BYTES = 22_000
WARNING_BYTES = 4_000
WARNING_CHARACTERS = 700
REASON_CHARACTERS = 300
REPORT_BYTES = 18_000
BYTES_PER_TOKEN = 4


def describe(outcome: RunUpdate) -> tuple[str, dict[str, Any]]:
    run = outcome.run
    waiting = [
        step
        for step in pipeline.ready(run)
        if run.status == "failed" or pipeline.driver_of(run, step) == "client"
    ]
    briefs = _briefs_that_fit(run, [step for step in waiting if step in outcome.unlocked])
    entry = outcome.answered and run.entry(outcome.answered)
    own = quoting([entry] if entry else [])
    shown, later = open_warnings(run, own)
    warnings = _warnings_that_fit([*filter(None, (outcome.notice, run.error)), *shown])
    report = _report(run) if run.status == "done" else None
    data: dict[str, Any] = {
        "run_id": run.run_id,
        "ticker": run.ticker,
        "date": run.date.isoformat(),
        "as_of": run.as_of.instant.isoformat(),
        "driver": run.driver,
        "status": run.status,
        "next": [_next(step, briefs.get(step)) for step in waiting],
        "decision": decision_of(run),
        "report": report,
        "warnings": warnings + later,
        "error": run.error,
        "usage": _usage(run),
    }
    if entry:
        data["checks"] = [_check(check) for check in entry.checks]
        data["calculated"] = {fact.id: fact.text for fact in run.cited(entry.calculated.values())}
    old = run.warnings[: outcome.warnings_seen] if report is None else []
    seen = {clip(warning, WARNING_CHARACTERS) for warning in old if warning not in own}
    news = inert(bullets(warning for warning in warnings if warning not in seen))
    notes = [f"**Warnings**\n{news}"] if news else []
    if entry and entry.driver != "rules":
        notes += _checks_text(run, entry)
    if report is None:
        blocks = [
            _standing(run, waiting, briefs),
            *notes,
            *(_brief_text(b) for b in briefs.values()),
        ]
    else:
        summary = recommendation_of(run)
        blocks = [f"## Final Decision: {summary['rating']}", "---", report, *notes]
        blocks += [
            f'Full report: get_report(run_id="{run.run_id}")',
            "---",
            "## Structured Summary",
        ]
        blocks.append(json_block(summary))
    return "\n\n".join(blocks), data


def _check(check: Check) -> dict[str, Any]:
    fields = check.model_dump(include={"field", "index", "status"})
    return fields | {"reason": clip(check.reason, REASON_CHARACTERS)}


def _checks_text(run: Run, entry: Entry) -> list[str]:
    """Warnings give the reasons of claims that failed, and a verified claim needs none."""
    lines = [
        f"{status}: {', '.join(places)}"
        for status in get_args(ClaimStatus)
        if (places := [check.place for check in entry.checks if check.status == status])
    ]
    marked = (check for check in entry.checks if check.field in entry.marked)
    lines += [f"{check.place}: {clip(check.reason, REASON_CHARACTERS)}" for check in marked]
    lines += [f"{fact.id}: {fact.text}" for fact in run.cited(entry.calculated.values())]
    if entry.driver == "client" and any(check.failed for check in entry.checks):
        lines.append(_how_to_amend(run, entry))
    return [f"**Checks**\n{inert(bullets(lines))}"] if lines else []


def _how_to_amend(run: Run, entry: Entry) -> str:
    why = (
        "it has been amended once" if entry.before_amendment else pipeline.why_too_late(run, entry)
    )
    if why:
        return f"What failed cannot be amended: {why}. Do not repeat it to the user as a fact."
    return (
        f"To correct what failed, call {entry.stage} again with amend=true, before any later "
        "stage. You can do so once."
    )


def _size(text: str) -> int:
    return len(text.encode())


def _report(run: Run) -> str:
    report = short_report(run)
    if _size(report) <= REPORT_BYTES:
        return report
    head, _, last_line = report.rpartition("\n")
    kept = head.encode()[:REPORT_BYTES].decode(errors="ignore").rpartition("\n")[0]
    return f"{kept}\n\nThe other stages are left out here; get_report has them.\n\n{last_line}"


def _briefs_that_fit(run: Run, steps: list[Step]) -> dict[Step, Brief]:
    briefs, room = {}, BRIEF_BYTES
    for step in steps:
        brief = write_brief(run, STAGES[step.stage], step.turn)
        if not briefs:
            tokens = (room - _size(brief.instructions)) // BYTES_PER_TOKEN
            brief, _ = trim(brief, tokens, lambda text: _size(text) / BYTES_PER_TOKEN)
        size = _size(brief.instructions) + _size(brief.prompt)
        if size <= room or not briefs:
            briefs[step], room = brief, room - size
    return briefs


def _warnings_that_fit(warnings: list[str]) -> list[str]:
    """The first few, which are about this call and the data, then the newest."""
    warnings = [clip(warning, WARNING_CHARACTERS) for warning in warnings]
    left_out = 0
    while sum(map(_size, warnings)) > WARNING_BYTES:
        del warnings[min(3, len(warnings) - 1)]
        left_out += 1
    return warnings + ([f"{left_out} more warning(s) are in get_report."] if left_out else [])


def _next(step: Step, brief: Brief | None) -> dict[str, Any]:
    item: dict[str, Any] = {"tool": step.stage, "turn": step.turn}
    if brief is not None:
        item |= {
            "instructions": brief.instructions,
            "facts": brief.fact_texts,
            "context": brief.context,
        }
    return item


def _usage(run: Run) -> dict[str, Any] | None:
    if not run.usage:
        return None
    return {**vars(run.total_usage), "stages": {key: vars(used) for key, used in run.usage.items()}}


def _standing(run: Run, waiting: list[Step], briefs: dict[Step, Brief]) -> str:
    done = f"{len(run.entries)} of {len(pipeline.all_steps(run))} stages answered"
    if run.instrument is None:
        done = "no evidence gathered"
    lines = [f"## {run.ticker}, {run.date}: {run.status}", f"run_id `{run.run_id}`; {done}."]
    if run.status == "running":
        lines.append("The server is at work. Collect it with get_run(run_id, wait_seconds=45).")
    if run.status == "failed":
        lines.append(
            "No decision was stored, and no answer was lost. Mend the cause below and call "
            "analyze_stock again with the same arguments, or answer the waiting stage yourself."
        )
    if briefs:
        lines.append("Answer each brief below by calling its tool with run_id, turn and answer.")
    if others := [f"{step.stage} (turn {step.turn})" for step in waiting if step not in briefs]:
        lines.append(
            f"Still waiting: {', '.join(others)}. If you lack one's brief, call it with no answer."
        )
    return "\n".join(lines)


def _brief_text(brief: Brief) -> str:
    heading, _, rest = brief.prompt.partition("\n\n")
    title = f"## Brief for `{brief.tool}`, turn {brief.turn}"
    return "\n\n".join([title, heading, brief.instructions, rest])
