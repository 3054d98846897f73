"""The notes that the benchmark writes after each close: cards, reflections and macro notes.

A live desk's client writes these. Here they are put together from the runs' checked answers, so
that they cost no request, and the rules have them too.
"""

from collections.abc import Sequence
from contextlib import suppress

from ...agents.engine.calls import calls_of
from ...agents.record.run import Run
from ...agents.record.situation import situation_of
from ...agents.record.stage import Phase
from ...agents.stages import STAGES
from ...core.errors import BadInput
from ...core.formats.markdown import excerpt
from ...core.ratings import ACTION_OF, Rating
from ...memory.notes import NoteStore
from ...memory.records import MANAGER, agent_name

AUTHOR = "benchmark"
_CARD_TOPICS = {"fundamentals_analyst": "Accounts", "market_analyst": "Chart"}
_REFLECTING = (Phase.RESEARCH, Phase.TRADING, Phase.DECISION)
_LINE = 110


async def write_notes(notes: NoteStore, runs: Sequence[Run]) -> None:
    for run in sorted(runs, key=lambda run: run.ticker):
        await notes.add("card", _card(run), ticker=run.ticker, author=AUTHOR)
        reflection = _reflection(run)
        for stage in dict.fromkeys(entry.stage for entry in run.entries):
            if STAGES[stage].phase in _REFLECTING:
                agent = agent_name(stage, run.driver)
                await notes.add(
                    "reflection", reflection, agent=agent, ticker=run.ticker, author=AUTHOR
                )
    # A week has room for ten, which earlier sessions in the same memory may have taken.
    with suppress(BadInput):
        await notes.add("macro", _backdrop(runs), author=AUTHOR)


def _card(run: Run) -> str:
    views = [
        f"{_CARD_TOPICS[made.stage]}: {excerpt(made.call.thesis or made.call.rating, _LINE)}"
        for made in calls_of(run)
        if made.stage in _CARD_TOPICS
    ]
    return " ".join([f"{run.instrument}, {run.date}.", *views])


def _reflection(run: Run) -> str:
    """Whether the stages agreed. How the call turned out becomes a lesson when it is scored."""
    ratings: dict[str, Rating] = {made.stage: made.call.rating for made in calls_of(run)}
    final = ratings[MANAGER]
    others = [f"{s} said {r}" for s, r in ratings.items() if ACTION_OF[r] != ACTION_OF[final]]
    verdict = f"though {', '.join(others)}" if others else "and every stage agreed"
    return f"On {run.date} ({situation_of(run) or 'no chart'}) the desk said {final}, {verdict}."


def _backdrop(runs: Sequence[Run]) -> str:
    """Each symbol's first headline or, with no news, the state of its chart."""
    lines = []
    for run in sorted(runs, key=lambda run: run.ticker):
        headlines = (fact.headline for fact in run.on_topic("news") if fact.headline)
        lines.append(f"{run.ticker}: {excerpt(next(headlines, situation_of(run) or '-'), _LINE)}")
    return excerpt(f"{runs[0].date}. {'; '.join(lines)}", 1000)
