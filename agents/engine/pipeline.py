"""The order of stages, and taking in an answer. Pure: no storage, no model, no clock."""

from itertools import groupby
from typing import Any

from ...core.errors import BadInput, validated
from ...core.facts import Fact
from ...core.settings.options import Driver
from ..record.answers import Answer
from ..record.run import Entry, Run, Step
from ..record.stage import Phase
from ..stages import STAGES
from .amending import amended
from .checks import entry_warnings, refuse_if_broken, verify

# What `verify` gives: the entry to store, and the facts that it adds to the run.
Checked = tuple[Entry, list[Fact]]


def waves(run: Run) -> list[list[Step]]:
    """Every step of the run. Those in one wave can be answered side by side."""
    result = []
    for phase, group in groupby(STAGES.values(), key=lambda stage: stage.phase):
        stages = list(group)
        steps = [Step(s.name, turn + 1) for s in stages for turn in range(s.turns(run))]
        steps.sort(key=lambda step: step.turn)
        if phase == Phase.ANALYSIS:
            result.append(steps)
        elif stages[0].debates_together(run):
            result += [list(speakers) for _, speakers in groupby(steps, lambda step: step.turn)]
        else:
            result += [[step] for step in steps]
    return result


def all_steps(run: Run) -> list[Step]:
    return [step for wave in waves(run) for step in wave]


def ready(run: Run) -> list[Step]:
    """The unanswered steps whose needs are met. None before the evidence, or after the end."""
    if run.instrument is None or run.is_over:
        return []
    answered = {(entry.stage, entry.turn) for entry in run.entries}
    open_waves = ([step for step in wave if step not in answered] for wave in waves(run))
    return next(filter(None, open_waves), [])


def driver_of(run: Run, step: Step) -> Driver:
    return "rules" if STAGES[step.stage].computed else run.driver_of(step)


def find_step(run: Run, name: str, turn: int | None, answer: Answer | None = None) -> Step:
    """The step that a call means. It is ready or already answered; otherwise this says why not."""
    turns = STAGES[name].turns(run)
    waiting = ready(run)
    if turns == 0:
        why = STAGES[name].why_skipped(run) or f"{name} is not part of this run, by its options."
        raise BadInput(f"{why} {_next_up(run, waiting)}")
    if turn is not None and not 1 <= turn <= turns:
        raise BadInput(f"{name} has no turn {turn} in this run. Give a turn from 1 to {turns}.")
    own = [step for step in waiting if step.stage == name]
    given = run.entries_of(name)
    if turn is None:
        # A retried call must not become the answer of the next round.
        repeated = answer and next(
            (e for e in given if e.answer == answer.model_dump(mode="json")), None
        )
        if repeated:
            turn = repeated.turn
        elif len(own) > 1:
            raise BadInput(f"{name} waits for turns {[step.turn for step in own]}. Give `turn`.")
        else:
            turn = own[0].turn if own else min(len(given) + 1, turns)
    step = Step(name, turn)
    if step in waiting or run.entry(step):
        return step
    why = f"{name} takes no answer now." if run.is_over else f"It is too early for {name}."
    raise BadInput(f"{why} {_next_up(run, waiting)}")


def parse_answer(name: str, given: Any) -> Answer:
    return validated(STAGES[name].answer_type, given, "Nothing was stored. Correct the answer:")


def accept(
    run: Run,
    step: Step,
    answer: Answer,
    driver: Driver,
    model: str | None = None,
    checked: Checked | None = None,
) -> None:
    """Check `answer` and add it to `run`. Answers are final, so the same one again does nothing."""
    if earlier := run.entry(step):
        if answer.model_dump(mode="json") in (earlier.answer, earlier.before_amendment):
            return
        raise BadInput(
            f"{step.stage} has already answered, and answers are final. Go on with get_run, "
            "replace failed claims with amend=true, or start over with analyze_stock(fresh=true)."
        )
    _add(run, step, answer, driver, model, checked)


def amend(run: Run, name: str, turn: int | None, given: Any) -> tuple[Step, str]:
    """Replace what failed in a client's answer. `given` may leave out the fields that stay.

    Returns the step, and a notice of what was done.
    """
    entry, stage = _to_amend(run, name, turn), STAGES[name]
    step, first = Step(name, entry.turn), stage.answer_type.model_validate(entry.answer)
    second = parse_answer(name, entry.answer | given if isinstance(given, dict) else given)
    if entry.before_amendment is not None:
        raise BadInput(f"{name} has been amended once, which is the limit. Go on with get_run.")
    others = [other for other in run.entries if other is not entry]
    for fact_id in entry.calculated.values():
        # Its formulas may change, unless an answer beside it has come to rest on them.
        if not any(fact_id in other.model_dump_json() for other in others):
            del run.facts[fact_id]
    warned = set(entry_warnings(entry)).difference(*map(entry_warnings, others))
    run.entries, run.warnings = others, [each for each in run.warnings if each not in warned]
    _add(run, step, amended(first, entry, second), "client")
    run.entries[-1].before_amendment = entry.answer
    return step, f"{name} was amended. Only what had failed was replaced; all else stays as it was."


def why_too_late(run: Run, entry: Entry) -> str | None:
    """Why an answer can no longer be amended: something else has come to rest on it."""
    order = waves(run)
    own = next(index for index, wave in enumerate(order) if (entry.stage, entry.turn) in wave)
    if later := [step.stage for wave in order[own + 1 :] for step in wave if run.entry(step)]:
        return f"{later[0]} has answered since"
    if run.is_over or not ready(run):
        return "the run has had its last answer, and a call on record never changes"
    return None


def _to_amend(run: Run, name: str, turn: int | None) -> Entry:
    given = [entry for entry in run.entries_of(name) if turn in (None, entry.turn)]
    if not given:
        raise BadInput(f"{name} has no answer to amend. Call it without amend.")
    if len(given) > 1 and STAGES[name].phase == Phase.ANALYSIS:
        raise BadInput(f"{name} has answered turns {[e.turn for e in given]}. Give `turn`.")
    entry = given[-1]
    if why := why_too_late(run, entry):
        raise BadInput(f"It is too late to amend {name}: {why}. Go on with get_run.")
    if entry.driver != "client":
        raise BadInput(f"The server answered {name}, so you cannot amend it. Go on with get_run.")
    if entry.before_amendment is None and not any(check.failed for check in entry.checks):
        raise BadInput(f"Nothing failed in {name}, and answers are final. Go on with get_run.")
    return entry


def _add(
    run: Run,
    step: Step,
    answer: Answer,
    driver: Driver,
    model: str | None = None,
    checked: Checked | None = None,
) -> None:
    stage = STAGES[step.stage]
    try:
        own = refuse_if_broken(run, stage, answer)
    except BadInput as error:
        raise BadInput(f"Nothing was stored. {error}") from None
    # An answer beside it may have taken the id of one of its formulas since it was checked.
    if checked is None or checked[1] != list(own.values()):
        checked = verify(run, stage, step.turn, answer, driver, model, own)
    entry, facts = checked
    run.entries.append(entry)
    run.add_facts(facts)
    run.warn(*entry_warnings(entry))
    if driver != "rules":
        run.warn(*stage.cautions(answer))


def _next_up(run: Run, waiting: list[Step]) -> str:
    if run.is_over:
        return f"The run is {run.status}; analyze_stock(fresh=true) starts a new one."
    return f"Do first: {', '.join(dict.fromkeys(step.stage for step in waiting))}."
