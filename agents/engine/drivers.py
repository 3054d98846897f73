"""The two drivers by which the server answers a step itself: `rules` and `model`."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from pydantic import ValidationError

from ...core.errors import BadInput
from ...core.llm.client import ModelClient
from ...core.llm.narrowing import Narrowed
from ...core.llm.providers import Endpoint, choose_model
from ...core.llm.question import Question
from ...core.settings import Settings
from ...core.settings.options import Options
from ...memory.analyst_cache import AnalystCache, cache_key
from ..record.annex import Annex
from ..record.answers import Answer
from ..record.run import Run, Step
from ..record.stage import Phase, Stage
from ..record.step_context import StepContext
from ..stages import STAGES
from .amending import amended, faults_of
from .brief import Brief, trim, write_brief
from .checks import refuse_if_broken, verify
from .choices import narrowed_answer
from .pipeline import Checked
from .shared_start import shared_first


@dataclass(frozen=True)
class Answered:
    answer: Answer
    # The model's label, or None for a rule.
    model: str | None
    # What its check gave, if it has had one.
    checked: Checked | None = None


async def answer_step(context: StepContext) -> Answered:
    stage = STAGES[context.step.stage]
    await stage.prepare(context)
    if context.driver == "rules":
        return Answered(stage.rule(context.run, context.step.turn), None)
    return await _ask_model(context, stage)


def models_for(settings: Settings, options: Options) -> list[str]:
    """Every model that a run would use. Raises if one lacks a name, an address or a key."""
    seats = range(1, options.seats + 1) if options.seats > 1 else ()
    endpoints = [choose_model(settings, "deep"), choose_model(settings, "quick")]
    endpoints += [choose_model(settings, "quick", seat) for seat in seats]
    return [endpoint.label for endpoint in endpoints]


def token_share(settings: Settings, run: Run, side_by_side: int) -> int:
    """What one step may spend, so that steps running together cannot pass the run's cap."""
    return (settings.max_tokens_per_run - run.total_usage.tokens) // max(side_by_side, 1)


def cache_outcome(step: Step) -> Annex[str]:
    """Whether an analyst's answer was reused: a "hit" or a "miss"."""
    return Annex(f"analyst_cache.{step.key}", str)


def _endpoint(context: StepContext, stage: Stage[Any]) -> Endpoint:
    seated = stage.phase == Phase.ANALYSIS and context.run.options.seats > 1
    return choose_model(
        context.services.settings, stage.tier, context.step.turn if seated else None
    )


async def _ask_model(context: StepContext, stage: Stage[Any]) -> Answered:
    run, client = context.run, context.services.get(ModelClient)
    endpoint = _endpoint(context, stage)
    brief = write_brief(run, stage, context.step.turn)
    tools, tool_rounds = stage.tools(context)

    reviewed: dict[str, Checked] = {}

    def review(answer: Answer) -> str | None:
        checked = verify(run, stage, context.step.turn, answer, "model", endpoint.label)
        reviewed[answer.model_dump_json()] = checked
        return faults_of(checked[0])

    def merge(first: Answer, second: Answer) -> Answer:
        merged = amended(first, reviewed[first.model_dump_json()][0], second)
        refuse_if_broken(run, stage, merged)
        return merged

    question = Question(
        instructions=brief.instructions,
        prompt=brief.prompt,
        answer=stage.answer_type,
        check=lambda answer: refuse_if_broken(run, stage, answer),
        tools=tools,
        tool_rounds=tool_rounds,
        review=review,
        merge=merge,
    )
    if (room := await client.room(endpoint, question)) is not None:
        brief, cuts = trim(brief, room)
        if cuts:
            context.warn(f"{stage.name}: the brief was trimmed to fit {endpoint.label}: {cuts}.")
            question = replace(question, prompt=brief.prompt)
    question = shared_first(question, brief, run, context.step)
    question = replace(question, narrow=_narrowing(run, stage, brief))
    if stage.phase == Phase.ANALYSIS and context.services.settings.memory_recall:
        answer = await _ask_once(context, endpoint, question)
    else:
        answer = await client.ask(endpoint, question, context.meter)
    answered = Answered(answer, endpoint.label, reviewed.get(answer.model_dump_json()))
    if isinstance(answer, Narrowed):
        context.warn(
            f"{endpoint.label} was given fixed lists for confidence, levels and size, which hold "
            "only what the desk's rules allow. A valid answer is then no sign of good judgement."
        )
    return answered


def _narrowing(run: Run, stage: Stage[Any], brief: Brief) -> Callable[[], type[Answer]]:
    """The model may cite what its brief shows, and what its searches have found since."""
    unseen = run.facts.keys() - {fact.id for fact in brief.facts}
    return lambda: narrowed_answer(run, stage, [id for id in run.facts if id not in unseen])


async def _ask_once(context: StepContext, endpoint: Endpoint, question: Question[Any]) -> Answer:
    """An analyst's answer, reused if this model has had this very brief in this seat and repeat."""
    run, step, services = context.run, context.step, context.services
    cache = AnalystCache(services, run.options.memory_id)
    key = cache_key(
        question.instructions, question.prompt, endpoint.label, endpoint.url,
        services.settings.sampling, step.turn, run.repeat,
    )  # fmt: skip
    if not run.fresh and (kept := await cache.get(key)) is not None:
        # An answer kept by another version may no longer pass.
        with suppress(ValidationError, BadInput):
            answer = question.answer.model_validate(kept)
            refuse_if_broken(run, STAGES[step.stage], answer)
            context.keep(cache_outcome(step), "hit")
            context.warn("Analysts' answers to the same briefs were reused. A fresh run asks anew.")
            return answer
    answer = await services.get(ModelClient).ask(endpoint, question, context.meter)
    context.keep(cache_outcome(step), "miss")
    # A later run would lack the passages that its searches found.
    if not context.has_added_facts:
        given = answer.model_dump(mode="json")
        await cache.put(key, step.stage, run.ticker, run.as_of, endpoint.label, given)
    return answer
