"""Each stage's answer as HTML, for the folded debate of a note."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from markupsafe import Markup

from ...core.pages import from_markdown, render
from ..methods.fact_text import heading_of, value_of
from ..methods.wording import line
from ..record.answers import Answer, points_in
from ..record.run import Entry, Run
from ..stages import STAGES
from ..stages.portfolio_manager import PORTFOLIO_MANAGER
from ..stages.swing_trader import SWING_TRADER
from ..stages.trader import TRADER
from .claims import CheckedClaim, claims_of
from .markdown import author_of, title_of
from .sources import Sources

_LEVEL_OWNERS = {PORTFOLIO_MANAGER.name: "manager", SWING_TRADER.name: SWING_TRADER.name}
# A shorter text in an answer is one of a few set words, such as a rating.
_SHORTEST_PROSE = 24
# Stands in a stage's Markdown for a piece of HTML. Of the private use area.
_SLOT = "\ue000"


@dataclass(frozen=True)
class StageSection:
    title: str
    author: str
    # Its stance, action or rating, if it gave one.
    view: str
    # Drawn when the page reaches it, so that sources are numbered in reading order.
    body: Callable[[], Markup]
    claims: Sequence[CheckedClaim]


def section_of(run: Run, entry: Entry, sources: Sources) -> StageSection:
    """The stage's own Markdown, with its claims and its prose drawn as the note draws them."""
    stage, claims = STAGES[entry.stage], claims_of(run, entry)
    answer = stage.read(entry)
    passed = (claim for claim in claims if claim.status != "withheld")
    pieces: dict[str, CheckedClaim | None] = dict.fromkeys(_prose_in(answer))
    pieces |= zip((line(point) for _, _, point in points_in(answer)), passed, strict=True)
    texts = sorted(pieces, key=len, reverse=True)
    markdown = stage.render(answer, run)
    for number, text in enumerate(texts):
        markdown = markdown.replace(text, f"{_SLOT}{number}{_SLOT}")

    def draw(slot: re.Match[str]) -> str:
        if int(slot[1]) >= len(texts):
            return slot[0]
        if claim := pieces[text := texts[int(slot[1])]]:
            values = {"claim": claim, "heading_of": heading_of, "value_of": value_of}
            return render(__package__, "note/claim.html", sources=sources, **values)
        return sources.prose(text, owner=_LEVEL_OWNERS.get(entry.stage, TRADER.name))

    def body() -> Markup:
        return Markup(re.sub(rf"{_SLOT}([0-9]{{1,3}}){_SLOT}", draw, str(from_markdown(markdown))))

    view = next((entry.answer[k] for k in ("rating", "stance", "action") if k in entry.answer), "")
    return StageSection(title_of(run, entry), author_of(entry), view, body, claims)


def _prose_in(answer: Answer) -> Iterator[str]:
    for _, value in answer:
        for text in value if isinstance(value, list) else [value]:
            if isinstance(text, str) and len(text) >= _SHORTEST_PROSE:
                yield text
