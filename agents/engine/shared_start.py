"""A debater's question, arranged so that it starts as those of the other speakers do.

Providers charge less for a start that they have seen, and local servers need not read it again.
"""

from dataclasses import replace

from ...core.llm.question import Question, T
from ..record.run import Run, Step
from ..stages import STAGES
from . import pipeline
from .brief import Brief


def shared_first(question: Question[T], brief: Brief, run: Run, step: Step) -> Question[T]:
    """The role moves from the instructions to the prompt's end, after the speaker's own facts."""
    if not (brief.shared and _is_sent_again(run, step)):
        return question
    shared, own = (
        replace(
            brief,
            facts=[fact for fact in brief.facts if (fact.id in brief.shared) == is_shared],
            sections={k: v for k, v in brief.sections.items() if (k in brief.shared) == is_shared},
        )
        for is_shared in (True, False)
    )
    blocks = [shared.prompt, *own.blocks("More facts"), f"### Your role\n{brief.role}"]
    return replace(
        question,
        instructions=brief.instructions.removeprefix(brief.role).strip(),
        prompt="\n\n".join(blocks),
        shared=shared.prompt,
    )


def _is_sent_again(run: Run, step: Step) -> bool:
    """Requests that go out at the same time cannot read what each other has cached."""
    phase = STAGES[step.stage].phase
    asked = [
        wave
        for wave in pipeline.waves(run)
        if any(
            STAGES[s.stage].phase == phase and pipeline.driver_of(run, s) == "model" for s in wave
        )
    ]
    return len(asked) > 1
