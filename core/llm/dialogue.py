"""The requests that one question takes: look-ups, corrections, and one review.

Each request is a single fresh message that restates what the model needs. No reply is replayed as
a turn, so there is no thinking to keep valid, and each request can be made to fit the context.
"""

import json
from contextlib import suppress
from functools import lru_cache
from typing import Any, Generic

from pydantic import BaseModel

from ..errors import BadInput, clip
from ..formats.schemas import lean_schema
from ..settings import Settings
from .connection import Completion, Connection
from .limits import MIN_REPLY_TOKENS, ModelLimits
from .look_up import KEY, LookUps
from .pairs import with_pairs, without_pairs
from .question import CORRECTIONS, CompletionRequest, ModelFailed, Question, T
from .reading import CutOff, answer_among, objects_in
from .usage import Meter, estimate_tokens

_FAULT_CHARACTERS = 1200
_CORRECT = "### Correct this"


def overhead(question: Question[Any], limits: ModelLimits) -> int:
    """Estimated tokens of a first request, without its prompt. A grammar takes none."""
    look_ups = _look_ups_for(question, limits)
    text = question.instructions + (look_ups.offer if look_ups.rounds_left else "")
    if not limits.grammar:
        text += json.dumps(lean_schema(question.answer))
    return estimate_tokens(text)


def _look_ups_for(question: Question[Any], limits: ModelLimits) -> LookUps:
    rounds = question.tool_rounds
    return LookUps(question.tools, min(rounds, limits.most_rounds or rounds))


class Dialogue(Generic[T]):
    def __init__(
        self,
        connection: Connection,
        limits: ModelLimits,
        settings: Settings,
        question: Question[T],
        meter: Meter,
    ) -> None:
        self._connection, self._limits, self._settings = connection, limits, settings
        self._question, self._meter = question, meter
        self._look_ups = _look_ups_for(question, limits)
        self._overhead = overhead(question, limits)

    async def answer(self) -> T:
        answer, text = await self._valid_answer()
        review = self._question.review
        faults = review(answer) if review and self._limits.mends else None
        # Where the context has no room for the faults, the request would repeat the first.
        if faults and _CORRECT in self._prompt(text, faults).removeprefix(self._question.prompt):
            return await self._mended(answer, text, faults)
        return answer

    async def _valid_answer(self) -> tuple[T, str]:
        """The answer, and the reply that it was read from."""
        failures, previous, fault = 0, "", ""
        while True:
            last = failures == CORRECTIONS
            if last and self._question.narrow:
                # A model that has seen its own mistake twice tends to copy it a third time.
                previous = fault = ""
            kind = self._kind(self._limits.narrows or last)
            may_search = self._look_ups.rounds_left > 0 and not last
            reply = await self._send(kind, previous, fault, may_search)
            try:
                objects, searches = _read(reply)
                if may_search and await self._look_ups.run(searches):
                    previous = fault = ""
                    # With no room for a passage, the next request would repeat this one.
                    if not self._fits(self._with(self._look_ups.results(1))):
                        with suppress(BadInput):
                            return self._checked(objects, kind), reply.text
                    continue
                return self._checked(objects, kind), reply.text
            except BadInput as error:
                if last:
                    raise self._gave_up(error) from None
                failures += 1
                previous, fault = "" if isinstance(error, CutOff) else reply.text, str(error)

    async def _mended(self, answer: T, text: str, faults: str) -> T:
        kind, merge = self._kind(self._limits.narrows), self._question.merge
        try:
            objects, _ = _read(await self._send(kind, text, faults, may_search=False))
            mended = self._checked(objects, kind)
            return merge(answer, mended) if merge else mended
        except (BadInput, ModelFailed):
            return answer

    def _kind(self, narrowed: bool) -> type[T]:
        narrow = self._question.narrow
        return narrow() if narrowed and narrow else self._question.answer

    def _checked(self, objects: list[dict[str, Any]], kind: type[T]) -> T:
        answer = answer_among([without_pairs(each, _schema_of(kind)) for each in objects], kind)
        if self._question.check is not None:
            self._question.check(answer)
        return answer

    async def _send(self, kind: type[T], previous: str, fault: str, may_search: bool) -> Completion:
        instructions, schema = self._question.instructions, _schema_of(kind)
        if self._connection.endpoint.closes_objects:
            schema = with_pairs(schema)
        if may_search:
            instructions += f"\n\n{self._look_ups.offer}"
            schema = self._look_ups.added_to(schema)
        prompt = self._prompt(previous, fault)
        # A narrowed schema is this question's own, and what is cached starts with the schema.
        shared = self._question.shared if kind is self._question.answer else ""
        request = CompletionRequest(
            instructions, prompt, schema, self._reply_tokens(prompt), shared
        )
        reply = await self._connection.send(request, self._limits)
        self._meter.spent += reply.usage
        return reply

    def _prompt(self, previous: str, fault: str) -> str:
        """As much as fits. The last reply goes first, then the worst passages, then the fault."""
        quoted = previous and f"### Your last reply\n{previous}"
        fault = fault and (
            f"{_CORRECT}\n{clip(fault, _FAULT_CHARACTERS)}\nGive the whole answer again."
        )
        results = self._look_ups.results
        choices = [(results(), quoted, fault)]
        choices += [(results(lines), "", fault) for lines in (None, 3, 2, 1, 0)]
        prompts = (self._with(*additions) for additions in choices)
        return next(filter(self._fits, prompts), self._question.prompt)

    def _with(self, *additions: str) -> str:
        return "\n\n".join(filter(None, (self._question.prompt, *additions)))

    def _fits(self, follow_up: str) -> bool:
        room = self._limits.room(follow_up=True)
        return room is None or self._overhead + estimate_tokens(follow_up) <= room

    def _reply_tokens(self, prompt: str) -> int:
        needed, remaining = self._overhead + estimate_tokens(prompt), self._meter.remaining
        most = [self._settings.llm_max_output_tokens]
        if remaining is not None:
            if remaining < needed + MIN_REPLY_TOKENS:
                raise ModelFailed(
                    f"The token cap leaves {max(remaining, 0):,} tokens, and this request needs "
                    f"over {needed:,}. Raise TRADINGAGENTS_MAX_TOKENS_PER_RUN."
                )
            most.append(remaining - needed)
        if self._limits.window is not None:
            most.append(self._limits.window - round(needed * self._limits.margin))
        return max(min(most), MIN_REPLY_TOKENS)

    def _gave_up(self, error: BadInput) -> ModelFailed:
        lead = f"{self._connection.endpoint.label} gave no usable answer"
        if isinstance(error, CutOff):
            return ModelFailed(
                f"{lead}: its reply was cut off. Raise TRADINGAGENTS_LLM_MAX_OUTPUT_TOKENS, or the "
                "model's context."
            )
        detail = clip(self._settings.scrub(str(error)), 400)
        return ModelFailed(f"{lead} ({detail}). Try again, or choose a stronger model.")


# Bounded, as each narrowed question has a type of its own.
@lru_cache(maxsize=32)
def _schema_of(kind: type[BaseModel]) -> dict[str, Any]:
    return kind.model_json_schema()


def _read(reply: Completion) -> tuple[list[dict[str, Any]], Any]:
    """The reply's objects without their look-ups, and the look-ups of the last one."""
    # Even a whole object in such a reply may be a draft within unfinished thinking.
    if reply.ending == "length" and not reply.text.lstrip().startswith("{"):
        raise CutOff
    if reply.ending == "content_filter":
        raise BadInput("The provider's content filter stopped the reply.")
    objects = objects_in(reply.text)
    return objects, [candidate.pop(KEY, None) for candidate in objects][-1]
