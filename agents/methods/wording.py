"""Pieces of answers as text, the same in briefs and reports."""

from collections.abc import Iterable

from ...core.checks.verdict import MARK
from ..record.answers import Claim, Point

PARAGRAPH_CHARACTERS = 900
# A figure and its unit fit in so many characters, and its mark follows them.
_FIGURE_REACH = 40


def bullets(points: Iterable[Point]) -> str:
    return "\n".join(f"- {line(point)}" for point in points) or "- No claim passed its check."


def as_paragraph(text: str) -> str:
    """Another stage's prose, which marks may have made too long. No figure is cut from its mark."""
    if len(text) <= PARAGRAPH_CHARACTERS:
        return text
    kept = text[: PARAGRAPH_CHARACTERS - 2]
    while any(map(str.isdigit, kept[-_FIGURE_REACH:].rpartition(MARK)[2])):
        kept = kept[:-1]
    return f"{kept if kept.endswith(MARK) else kept.rsplit(' ', 1)[0]} …"


def line(point: Point) -> str:
    direction = f"({point.direction}) " if isinstance(point, Claim) else ""
    label = f" ({point.label})" if point.label else ""
    return f"{direction}{' '.join(point.text.split())} [{', '.join(point.facts)}]{label}"
