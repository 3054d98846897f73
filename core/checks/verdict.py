"""What a check finds: in one part of a text, and in a claim as a whole."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

ClaimStatus = Literal["verified", "unchecked", "disputed", "withheld"]
FAILED: tuple[ClaimStatus, ...] = ("disputed", "withheld")
MARK = "[unverified]"


class Finding(NamedTuple):
    """On one figure, comparison, date or quotation, which lies at `text[start:end]`."""

    start: int
    end: int
    status: ClaimStatus
    # For the writer: what to change.
    reason: str = ""
    # For later readers: the true value of a disputed figure.
    note: str = ""


@dataclass(frozen=True)
class Verdict:
    status: ClaimStatus
    reason: str
    # The true value of a disputed claim, and the sentence that a claim quotes.
    note: str = ""


class _Span(Protocol):
    @property
    def end(self) -> int: ...


def marked(text: str, spans: Iterable[_Span]) -> str:
    """`text` with MARK after each of `spans` that has none yet."""
    for end in sorted({span.end for span in spans}, reverse=True):
        if not text[end:].startswith(f" {MARK}"):
            text = f"{text[:end]} {MARK}{text[end:]}"
    return text
