"""A whole run in memory, with no client and no stored steps. Backtests decide this way."""

import asyncio
import datetime as dt
from collections.abc import Callable
from contextvars import ContextVar

from ...core.services import Services
from ..record.run import Entry, Run
from ..record.step_context import StepContext
from ..stages import STAGES
from . import pipeline
from .drivers import Answered, answer_step, token_share

# The step that the current task is answering. It tells a model client who is asking.
CURRENT_STEP: ContextVar[StepContext | None] = ContextVar("context", default=None)
Observer = Callable[[StepContext], None]


async def deliberate(services: Services, run: Run, observe: Observer | None = None) -> None:
    """Answer every step of a new run that has its evidence. Its calls do not go to memory.

    `observe` sees each step when it has been answered, while the run is still as the step saw it.
    """
    for steps in filter(None, pipeline.waves(run)):
        share = token_share(services.settings, run, len(steps))
        contexts = [
            StepContext(services, run, step, pipeline.driver_of(run, step)) for step in steps
        ]
        for context in contexts:
            context.meter.limit = share
        if any(context.driver == "model" for context in contexts):
            results = await asyncio.gather(*map(_answer, contexts), return_exceptions=True)
        else:
            results = [await _answer(context) for context in contexts]
        for context in contexts:
            context.save_into(run)
            if observe:
                observe(context)
        for context, result in zip(contexts, results, strict=True):
            if isinstance(result, BaseException):
                raise result
            pipeline.accept(
                run, context.step, result.answer, context.driver, result.model, result.checked
            )
    run.status, run.ended_at = "done", services.now()


def deliberate_by_rule(run: Run, now: dt.datetime) -> None:
    """`deliberate` for a past run by rules, in half the time: it trusts them to pass the checks."""
    for step in pipeline.all_steps(run):
        stage = STAGES[step.stage]
        answer = stage.rule(run, step.turn)
        entry = Entry(
            stage=step.stage, turn=step.turn, driver="rules", answer=answer.model_dump(mode="json")
        )
        entry.memo["read"] = answer
        run.entries.append(entry)
        run.add_facts(stage.proposals(answer, run))
    run.status, run.ended_at = "done", now


async def _answer(context: StepContext) -> Answered:
    token = CURRENT_STEP.set(context)
    try:
        return await answer_step(context)
    finally:
        CURRENT_STEP.reset(token)
