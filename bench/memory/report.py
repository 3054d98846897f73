"""`results.md`, from the artifacts of finished sessions and from nothing else."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from pydantic import TypeAdapter

from ...core.errors import BadInput
from ...core.storage.files import write_text
from ...memory.records import MANAGER
from ..backtest.summary import SummaryTable
from .harness import STATE
from .layout import Condition, runs_of
from .recalls import Recall

MAX_PAIRS = 40
CASE_STUDIES = 3
SCOPE = (
    "This checks that the desk stores, keeps and recalls. It makes no claim about returns or "
    "accuracy, and a rating that differs is not thereby better. Recall is counted in the briefs "
    "that went to the model, after any trimming. Under `rules` no model is asked: the counts are "
    "then of the briefs written for each stage, of whose memory the rules use only the feedback."
)
_CARD = f"earlier_calls.{MANAGER}"
_SNAPSHOT = (
    "ticker", "trade_date", "kc_in_prompt", "kc_char_length", "decisions_log_count",
    "reflection_counts", "portfolio_manager_memory_count", "analyst_cache_hits",
    "analyst_cache_misses",
)  # fmt: skip


@dataclass(frozen=True)
class Artifacts:
    state: dict[str, Any]
    snapshot: dict[str, Any]
    decisions: list[dict[str, Any]]
    recalls: list[Recall]

    @property
    def name(self) -> str:
        return f"{self.state['condition']} {self.state['session']}"

    @property
    def coverage(self) -> dict[str, Any]:
        kinds = Counter(recall.kind for recall in self.recalls)
        return {
            "decided by": ", ".join(dict.fromkeys(self.state["models"])) or "rules",
            "window": f"{self.state['start']} to {self.state['end']}",
            "decisions": len(self.decisions),
            "with any recall": len({(recall.date, recall.symbol) for recall in self.recalls}),
            "with the card in the manager's brief": sum(d["kc_in_prompt"] for d in self.decisions),
            **{
                f"recalled: {kind}": kinds[kind]
                for kind in ("card", "lesson", "reflection", "feedback", "macro note")
            },
            "recalls cited in a claim": sum(recall.cited for recall in self.recalls),
            "recalls dated after their decision": sum(r.is_from_the_future for r in self.recalls),
        }

    def call_on(self, date: object, symbol: str) -> dict[str, Any] | None:
        same = (d for d in self.decisions if (d["date"], d["symbol"]) == (str(date), symbol))
        return next(same, None)


def write_report(folder: Path) -> tuple[str, dict[str, Any]]:
    """The report's text, and its coverage as data."""
    paths = [p for c in get_args(Condition) for p in sorted(runs_of(folder, c).glob(f"*/{STATE}"))]
    if not paths:
        raise BadInput(
            f"{folder} has no finished session. Run `tickerdesk bench memory --execute` first."
        )
    try:
        sessions = [_read(path.parent) for path in paths]
        text = _markdown(sessions)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise BadInput(
            f"An artifact under {folder} is missing or damaged ({type(error).__name__}). "
            "Run the benchmark again with --execute --force."
        ) from None
    write_text(folder / "results.md", text)
    coverage = {session.name: session.coverage for session in sessions}
    return text, {"path": folder / "results.md", "coverage": coverage}


def _read(folder: Path) -> Artifacts:
    names = (STATE, "memory_snapshot.json", "daily_decisions.json")
    state, snapshot, decisions = (json.loads((folder / name).read_bytes()) for name in names)
    recalls = TypeAdapter(list[Recall]).validate_json((folder / "recalls.json").read_bytes())
    return Artifacts(state, snapshot, decisions, recalls)


def _markdown(sessions: list[Artifacts]) -> str:
    def side_by_side(title: str, columns: list[dict[str, Any]]) -> str:
        rows = [[key, *(_cell(column.get(key, 0)) for column in columns)] for key in columns[0]]
        return str(SummaryTable(title, ["", *(session.name for session in sessions)], rows))

    on = [session for session in sessions if session.state["condition"] == "memory-on"]
    off = {s.state["session"]: s for s in sessions if s.state["condition"] == "memory-off"}
    parts = [
        "# Memory benchmark",
        SCOPE,
        side_by_side("Coverage", [session.coverage for session in sessions]),
        side_by_side(
            "Snapshot of the last decision",
            [{key: session.snapshot[key] for key in _SNAPSHOT} for session in sessions],
        ),
        side_by_side("Store sizes, in items", [s.snapshot["store_sizes"] for s in sessions]),
        "Each stage's call is one stored decision, and gets a factual lesson when it is scored. "
        "Those lessons and the card's earlier calls are read from the decisions: the rows after "
        "`analyst_cache` count written notes only. With memory off, the sizes are sums over the "
        "isolated memories.",
    ]
    for session in on:
        parts += [_case_studies(session), _continuity(session)]
        if twin := off.get(session.state["session"]):
            parts.append(_pairs(session, twin))
    return "\n\n".join(parts) + "\n"


def _case_studies(session: Artifacts) -> str:
    """Lessons that a claim cited come first, then one for each symbol and stage, earliest first."""
    lessons = [recall for recall in session.recalls if recall.kind in ("lesson", "reflection")]
    chosen: list[Recall] = []
    while lessons and len(chosen) < CASE_STUDIES:
        seen = [name for recall in chosen for name in (recall.symbol, recall.stage)]
        chosen.append(min(lessons, key=lambda r: (not r.cited, r.symbol in seen, r.stage in seen)))
        lessons = [recall for recall in lessons if recall.text != chosen[-1].text]
    parts = [f"### Lessons recalled, {session.name}"]
    for recall in chosen:
        call = session.call_on(recall.date, recall.symbol) or {}
        parts += [
            f"{recall.symbol} on {recall.date}: the brief of {recall.stage} held this, known since "
            f"{recall.known_on}. {'A claim' if recall.cited else 'No claim'} cited it.",
            f"> {_cell(recall.text)}",
            f"The desk then said: {_cell(call['final_decision_preview'])}",
        ]
    if not chosen:
        parts.append("No lesson reached any brief. A call gives one only after its `horizon_days`.")
    return "\n\n".join(parts)


def _continuity(session: Artifacts) -> str:
    symbol = session.snapshot["ticker"]
    shown = (symbol, _CARD)
    cards = {str(r.date): r.text for r in session.recalls if (r.symbol, r.fact) == shown}
    rows = [
        [call["date"], _cell(cards.get(call["date"], "none")), call["rating"]]
        for call in session.decisions
        if call["symbol"] == symbol
    ]
    title = f"The card of {symbol} from day to day, {session.name}"
    if len(rows) > MAX_PAIRS:
        title += f" (the first {MAX_PAIRS} days of {len(rows)})"
    table = SummaryTable(title, ["Date", "Earlier calls in the brief", "Rating"], rows[:MAX_PAIRS])
    if not _recalls_other_calls(session):
        return str(table)
    return (
        f"{table}\n\nSome recalled calls are not this session's. The memory already held those of "
        "an earlier run or session, and the first call of a day stands. To start empty, run one "
        "session with `--execute --force --reset-memory`."
    )


def _recalls_other_calls(session: Artifacts) -> bool:
    made = {(call["symbol"], call["rating"], call["date"]) for call in session.decisions}
    return any(
        (recall.symbol, rating, date) not in made
        for recall in session.recalls
        if recall.fact == _CARD
        for rating, date in re.findall(r"(\w+) on (\d{4}-\d\d-\d\d)", recall.text)
    )


def _pairs(on: Artifacts, off: Artifacts) -> str:
    rows = sorted(
        [call["date"], call["symbol"], call["rating"], twin["rating"]]
        for call in on.decisions
        if (twin := off.call_on(call["date"], call["symbol"]))
    )
    title = f"Ratings with memory on and off, session {on.state['session']}"
    table = SummaryTable(title, ["Date", "Symbol", "Memory on", "Memory off"], rows[:MAX_PAIRS])
    return (
        f"{table}\n\nThey differ in {sum(row[2] != row[3] for row in rows)} of {len(rows)} pairs; "
        f"{len(table.rows)} are shown. A model also varies by chance, and one different rating "
        "changes the position in later briefs."
    )


def _cell(value: object) -> str:
    """On one line, and unable to open a tag or a link: a model may have written it."""
    if isinstance(value, dict):
        value = ", ".join(f"{key} {count}" for key, count in value.items()) or "none"
    return re.sub(r"([<\[\]`\\])", r"\\\1", " ".join(str(value).split()))
