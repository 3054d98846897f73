"""A ticker's knowledge card. It is drawn from dated calls and notes, so it exists for any date."""

import datetime as dt
from collections.abc import Iterator

from ..core.facts import fence
from ..core.formats.markdown import excerpt, inert
from .decisions import DecisionStore
from .notes import NoteStore
from .records import MANAGER, RULES_PREFIX, StoredCall

MAX_CARD = 2_000
RATINGS = 5
NOTES = 5
# Each analyst's last view, while it is younger than so many days.
_VIEWS = {"fundamentals_analyst": 120, "market_analyst": 30, "news_analyst": 14}
_LINE = 220


async def knowledge_card(
    store: DecisionStore, ticker: str, as_of: dt.datetime | None
) -> str | None:
    """None if nothing is known. The oldest notes are left out first."""
    limits = {MANAGER: RATINGS} | dict.fromkeys(_VIEWS, 1)
    limits |= {RULES_PREFIX + agent: limit for agent, limit in limits.items()}
    calls = await store.history(ticker, as_of, limits)
    notes = await NoteStore(store.services, store.memory_id).search(
        "", as_of, kinds=["card"], ticker=ticker, limit=NOTES
    )
    lines = [
        *map(_rating, [call for call in calls if call.agent.endswith(MANAGER)][:RATINGS]),
        *_views(calls, (as_of or store.services.now()).date()),
        *(f"- {n.known_at[:10]} note {n.id}: {fence(excerpt(n.text, _LINE))}" for n in notes),
    ]
    if not lines:
        return None
    card = f"### Card: {ticker}"
    for line in lines:
        if len(card) + 1 + len(line) > MAX_CARD:
            break
        card += f"\n{line}"
    return inert(card)


def _rating(call: StoredCall) -> str:
    by = " by rules" if call.agent.startswith(RULES_PREFIX) else ""
    result = f"{call.outcome.forward_return:+z.2%}" if call.outcome else "pending"
    return f"- {call.decision_date} {call.rating or 'unrated'}{by}: {result}"


def _views(calls: list[StoredCall], today: dt.date) -> Iterator[str]:
    for stage, days in _VIEWS.items():
        since = str(today - dt.timedelta(days=days))
        call = next((c for c in calls if c.agent.endswith(stage) and c.decision_date > since), None)
        if call and call.thesis:
            yield f"- {call.decision_date} {call.agent}: {fence(excerpt(call.thesis, _LINE))}"
