"""What the desk had learnt by the run's instant: outcomes, feedback, and written notes."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from ...core.catalogue import FactId
from ...core.facts import Fact, FactSheet, text_fact
from ...core.formats.markdown import excerpt
from ...core.services import Services
from ...memory import feedback
from ...memory.call_store import MANAGER, call_store_of, score_before_run
from ...memory.notes import Note, NoteStore
from ...memory.records import RULES_PREFIX, StoredCall, agent_name
from ..methods.feedback_bounds import FEEDBACK
from ..record.catalogue import (
    EARLIER_CALLS,
    FEEDBACK_ANALYSTS,
    FEEDBACK_DRAWDOWN,
    FEEDBACK_RETURN,
    LESSON,
    MACRO_NOTE,
    NOTE,
    PROFILE,
    REFLECTION,
)
from ..record.run import Run
from ..record.situation import situation_of
from ..record.stage import Phase
from . import Gathered, Stages

SOURCE = "decision memory"
# The phases whose stages choose a direction, and so are shown their own past calls.
_JUDGES = (Phase.RESEARCH, Phase.TRADING, Phase.DECISION, Phase.SWING)
_CALLS_SHOWN = 3
_NOTE_LENGTH = 300
_CARD_NOTES = 2
_MACRO_NOTES = 3

# Newest first, by agent.
Calls = Mapping[str, list[StoredCall]]


async def gather(services: Services, run: Run, stages: Stages) -> Gathered:
    memory_id, instant = run.options.memory_id, run.as_of.instant
    await score_before_run(services, memory_id, run.ticker)
    if not services.settings.memory_recall:
        return Gathered()
    active = [stage for stage in stages if not stage.computed and stage.turns(run)]
    agents = {stage.name: agent_name(stage.name, run.driver) for stage in active}
    analysts = [stage.name for stage in active if stage.phase == Phase.ANALYSIS]
    judges = [stage.name for stage in active if stage.phase in _JUDGES]
    manager, store = agents[MANAGER], call_store_of(services, memory_id)

    limits = {agents[name]: feedback.ANALYST for name in analysts}
    limits |= {agents[name]: 1 for name in judges} | {manager: feedback.LONG}
    alike = {agents[name]: 1 for name in judges}
    here: Calls = defaultdict(list)
    elsewhere: Calls = defaultdict(list)
    for call in await store.precedents(run.ticker, instant, limits, situation_of(run), alike):
        (here if call.ticker == run.ticker else elsewhere)[call.agent].append(call)
    recent = await store.history(run.ticker, instant, {manager: _CALLS_SHOWN + 1})
    # Leaving out the day's own call keeps a rerun from anchoring on it.
    earlier = [call for call in recent if call.decision_date < str(run.date)][:_CALLS_SHOWN]

    stretches = {
        "short": feedback.stretch_of(here[manager][: feedback.SHORT]),
        "long": feedback.stretch_of(here[manager]),
    }
    facts = [*_earlier_calls(earlier, active), *_feedback(stretches, run.date)]
    facts += _analysts_right({name: here[agents[name]] for name in analysts}, run.date)
    for name in judges:
        facts += _lessons(name, [*here[agents[name]][:1], *elsewhere[agents[name]]])
    notes = NoteStore(services, memory_id)
    if not await notes.is_empty():
        facts += _standing_notes(await notes.standing(run.ticker, instant), run, judges)
        facts += await _reflections(notes, run, agents)
    return Gathered(facts, annex=FEEDBACK.holding(stretches) if stretches["long"] else {})


def _earlier_calls(earlier: Sequence[StoredCall], stages: Stages) -> Iterator[Fact]:
    if not earlier:
        return
    text = "; ".join(
        f"{call.rating or 'unrated'} on {call.decision_date} "
        f"({f'{call.outcome.forward_return:+z.1%}' if call.outcome else 'pending'}"
        f"{', backdated' if call.with_hindsight else ''})"
        for call in earlier
    )
    for stage in stages:
        if stage.phase in (Phase.RESEARCH, Phase.DECISION):
            name = stage.name
            yield text_fact(EARLIER_CALLS.member(stage=name), text, SOURCE, _day(earlier[0].as_of))


def _feedback(stretches: Mapping[str, feedback.Stretch | None], day: dt.date) -> list[Fact]:
    sheet = FactSheet(SOURCE, day)
    for name, stretch in stretches.items():
        if stretch is None or (name == "long" and stretch == stretches["short"]):
            continue
        note = f"mean of the desk's last {stretch['calls']} directional call(s) here, "
        note += f"{stretch['hits']} right"
        if stretch["independent"] < stretch["calls"]:
            note += f", {stretch['independent']:.0f} independent"
        if stretch["backdated"]:
            note += f", {stretch['backdated']} backdated"
        sheet.add(FEEDBACK_RETURN.member(stretch=name), stretch["mean_return"], note)
        if stretch["drawdown"]:
            sheet.add(
                FEEDBACK_DRAWDOWN.member(stretch=name),
                stretch["drawdown"],
                "worst move against them",
            )
    return sheet.facts


def _analysts_right(scored: Calls, day: dt.date) -> list[Fact]:
    tallies = [
        f"{name.removesuffix('_analyst')} {sum(bool(call.right) for call in calls)} of {len(calls)}"
        for name, calls in scored.items()
        if calls
    ]
    text = f"right lately on this ticker: {', '.join(tallies)}"
    if any(call.with_hindsight for calls in scored.values() for call in calls):
        text += "; backdated calls included"
    return [text_fact(FEEDBACK_ANALYSTS, text, SOURCE, day)] if tallies else []


def _lessons(stage: str, calls: Sequence[StoredCall]) -> Iterator[Fact]:
    for number, call in enumerate(calls, 1):
        if call.outcome is None:
            continue
        situation = f" ({call.situation})" if call.situation else ""
        lesson = call.outcome.lesson or f"{call.outcome.forward_return:+z.2%}"
        late = "backdated " if call.with_hindsight else ""
        text = (
            f"Your {late}{call.signal} on {call.ticker}, {call.decision_date}{situation}. {lesson}"
        )
        yield _quoted(LESSON.member(stage=stage, n=number), text, call.outcome.known_at)


def _standing_notes(notes: Sequence[Note], run: Run, judges: Sequence[str]) -> Iterator[Fact]:
    for note in reversed(notes):
        if note.kind == "profile":
            text = f"The user's profile: {note.text}"
            yield _quoted(PROFILE.member(note=note.id), text, note.known_at, len(text))
    for note in [note for note in notes if note.kind == "card"][:_CARD_NOTES]:
        for name in judges:
            text = f"Note of {_day(note.known_at)}: {note.text}"
            yield _quoted(NOTE.member(stage=name, note=note.id), text, note.known_at)
    by_rule = run.driver == "rules"
    macro = [
        note
        for note in notes
        if note.kind == "macro"
        and (note.author != "desk" or (note.agent or "").startswith(RULES_PREFIX) == by_rule)
    ]
    for number, note in enumerate(macro[:_MACRO_NOTES], 1):
        text = f"Week of {note.date}: {note.text}"
        yield _quoted(MACRO_NOTE.member(n=number), text, note.known_at)


async def _reflections(notes: NoteStore, run: Run, agents: Mapping[str, str]) -> list[Fact]:
    """Each role's written lessons that best match this run, from any ticker; else its newest."""
    headlines = (fact.headline for fact in run.on_topic("news") if fact.headline)
    query = " ".join([run.ticker, situation_of(run) or "", *headlines])
    kinds, instant = ("lesson", "reflection"), run.as_of.instant
    facts = []
    for stage, agent in agents.items():
        limit = 2 if stage == MANAGER else 1
        if newest := await notes.search("", instant, kinds=kinds, agent=agent, limit=limit):
            best = await notes.search(query, instant, kinds=kinds, agent=agent, limit=limit)
            for note in list(dict.fromkeys([*best, *newest]))[:limit]:
                text = f"On {note.ticker}: {note.text}" if note.ticker else note.text
                facts.append(
                    _quoted(REFLECTION.member(stage=stage, note=note.id), text, note.known_at)
                )
    return facts


def _quoted(fact_id: FactId, text: str, known_at: str, limit: int = _NOTE_LENGTH) -> Fact:
    """Any client can write to memory, so what comes out of it is outside text."""
    return text_fact(fact_id, excerpt(text, limit), SOURCE, _day(known_at))


def _day(stamp: str) -> dt.date:
    return dt.date.fromisoformat(stamp[:10])
