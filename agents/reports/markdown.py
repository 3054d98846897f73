"""The report as Markdown, short and full."""

import re
from collections.abc import Iterator
from typing import Any

from ...core.facts import Fact
from ...core.formats.markdown import DISCLAIMER, as_text, bullets, inert, table
from ...market.catalogue.technical import CLOSE
from ..engine import pipeline
from ..methods.fact_text import value_of
from ..record.run import Entry, Run, Step
from ..record.stage import Phase, Stage
from ..stages import STAGES
from ..stages.portfolio_manager import PORTFOLIO_MANAGER
from . import valuation
from .warnings import open_warnings

WHAT_IS_CHECKED = (
    "The figures, comparisons, dates and quotations in a claim are checked against its facts. Its "
    "reasoning is not, and nor is its reading of a text. A claim is labelled unchecked if it reads "
    "a text or has something that could not be tested, and disputed if a figure seems to belong to "
    "another metric or period. The check misses some false claims, and flags some true ones."
)


def short_report(run: Run) -> str:
    """The decisions in full, and each other stage in a few lines."""
    others = [
        f"- **{title_of(run, entry)}:** {stage.digest(stage.read(entry))}"
        + (f" ({len(entry.withheld)} unverified claim(s) withheld.)" if entry.withheld else "")
        for stage, entry in in_order(run)
        if stage.phase < Phase.DECISION
    ]
    blocks = [
        _subject(run),
        *_decisions(run),
        "### The desk",
        as_text("\n".join(others)),
        DISCLAIMER,
    ]
    return inert("\n\n".join(blocks))


def full_report(run: Run) -> str:
    blocks = [f"# {run.ticker}, {run.date}", _subject(run), DISCLAIMER]
    if run.status != "done":
        blocks.append(
            f"**This run is {run.status}, and has no decision.** {as_text(run.error or '')}"
        )
    blocks += _decisions(run)
    if worth := list(_valuation(run)):
        blocks += ["## Valuation", *worth]
    if run.warnings:
        shown, later = open_warnings(run)
        blocks += ["## Warnings", bullets(shown + later)]
    blocks += ["## Stages", WHAT_IS_CHECKED]
    if spoke_together(run):
        blocks.append("The speakers of each round answered at once, and heard only earlier rounds.")
    for stage, entry in in_order(run):
        if stage.phase < Phase.DECISION:
            blocks.append(stage_section(run, entry))
    if run.usage:
        rows = (f"- {step}: {usage}" for step, usage in run.usage.items())
        blocks += ["## Tokens and cost", "\n".join([*rows, f"- **In all:** {run.total_usage}"])]
    facts = table(("Fact", "Value", "Date", "Source"), map(_fact_row, run.facts.values()))
    blocks += ["## Facts and sources", facts]
    return inert("\n\n".join(blocks)) + "\n"


def stage_section(run: Run, entry: Entry) -> str:
    stage = STAGES[entry.stage]
    blocks = [
        f"*Answered by {author_of(entry)}.*",
        stage.render(stage.read(entry), run),
    ]
    if entry.withheld and run.is_over:
        failed = (f"- **[unverified]** {claim.text} ({claim.reason})" for claim in entry.withheld)
        blocks += ["**Unverified, and withheld from later stages**", "\n".join(failed)]
    return f"### {title_of(run, entry)}\n\n" + as_text("\n\n".join(blocks))


def in_order(run: Run) -> Iterator[tuple[Stage[Any], Entry]]:
    """The answers in the desk's order, whichever arrived first."""
    for step in pipeline.all_steps(run):
        if entry := run.entry(step):
            yield STAGES[step.stage], entry


def spoke_together(run: Run) -> bool:
    return any(stage.debates_together(run) for stage, _ in in_order(run))


def title_of(run: Run, step: Entry | Step) -> str:
    stage = STAGES[step.stage]
    if stage.turns(run) == 1:
        return stage.title
    return f"{stage.title}, {'seat' if stage.phase == Phase.ANALYSIS else 'round'} {step.turn}"


def author_of(entry: Entry) -> str:
    return entry.model or {"client": "the client's model"}.get(entry.driver, "rules, with no model")


def decided_by(run: Run) -> str:
    [verdict] = run.entries_of(PORTFOLIO_MANAGER.name)
    return author_of(verdict)


def _subject(run: Run) -> str:
    close = run.facts.get(CLOSE)
    price = f" Last close, of {close.date}: {close.text}." if close else ""
    instant = f"{run.as_of.instant:%Y-%m-%d %H:%M %Z}"
    return as_text(f"{run.instrument or run.ticker}, as of {instant}.{price}")


def _decisions(run: Run) -> list[str]:
    return [stage_section(run, e) for stage, e in in_order(run) if stage.phase >= Phase.DECISION]


def _valuation(run: Run) -> Iterator[str]:
    found = valuation.multiples(run)
    if found.compared:
        rows = ([name, *map(_shown, facts)] for name, facts in found.compared.items())
        yield table(["Multiple", *found.columns], rows)
    lines = [f"{name}: {value_of(fact)}" for name, fact in found.alone.items()]
    lines += [f"{words} {fact.text}" for words, fact in valuation.priced_in(run).items()]
    if lines:
        yield bullets(lines)
    if scenarios := valuation.scenarios(run):
        rows = (
            [each.name, value_of(each.value), _shown(each.upside), each.value.note]
            for each in scenarios
        )
        yield valuation.whose(scenarios)
        yield table(["Scenario", "Value a share", "Against the price", "Assumptions"], rows)


def _shown(fact: Fact | None) -> str:
    return value_of(fact) if fact else "-"


def _fact_row(fact: Fact) -> tuple[str, ...]:
    link = f" {fact.url}" if fact.url and re.fullmatch(r"https?://[^\s<>|]+", fact.url) else ""
    return f"`{fact.id}`", fact.text, str(fact.date or "undated"), fact.source + link
