"""The passages of an annual report that its auditor wrote, and not the company."""

import re
from collections.abc import Sequence

from .text import Passage

# The SEC's filers head the report so, and it must end by stating the auditor's tenure.
_TITLE = re.compile(r"(?im)^report of independent registered public accounting firm\.?$")
_TENURE = re.compile(r"(?i)\bwe (?:\w+ ){0,4}served as .{0,80}auditors?\b")
_LONGEST = 30


def auditors_passages(passages: Sequence[Passage]) -> set[int]:
    """Their positions. A title with no end in reach is an entry in a table of contents."""
    found: set[int] = set()
    start = None
    for at, passage in enumerate(passages):
        if _TITLE.search(text := passage.text):
            start = at
        if start is not None and at - start < _LONGEST and _TENURE.search(text):
            found.update(range(start, at + 1))
            start = None
    return found
