"""Pieces of Markdown, and the one mechanism by which outside text stays text in it.

Our own Markdown has no link, image or tag, and its headings start with # in the first column. So
`inert` can disarm all else in a whole document, and `guarded` does that for every reply.
"""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

DISCLAIMER = "This is research, not investment advice. Tickerdesk places no orders."

# The marks of the lists and quotations that a line may stand in.
_NESTING = r"(?:[ \t>]|[-+*][ \t]|\d{1,9}[.)][ \t])*+"
# <quoted> is our own fence round outside text, and no renderer gives it a meaning.
_TAG = re.compile(r"<(?!/?quoted>)(?=[A-Za-z/!?]|[^\s<>@]{1,64}@)")
# Without a definition such as "[r]: http://…", neither [c][r] nor ![r] is live.
_DEFINITION = re.compile(rf"(?ms)^({_NESTING}\[(?:[^\[\]\\]|\\.)*+\]):")
# A rule right under a line makes that line a heading. After a blank line it does not.
_UNDERLINE = re.compile(r"(?m)(?<=[^\n]\n)(?=[ \t>]*+(?:-+|=+)[ \t]*$)")
_NESTED_HEADING = re.compile(rf"(?m)^(?!#)({_NESTING})(?=#{{1,6}}(?:[ \t]|$))")
_HEADING = re.compile(r"(?m)^#{1,6}(?:[ \t].*)?$")
_BLOCK = re.compile(rf"(?m)^({_NESTING})(?=#{{1,6}}(?:[ \t]|$)|```|~~~)")
# Where a reply's data holds whole documents, whose headings are meant.
_DOCUMENT_KEYS = {"report", "markdown", "card", "context", "content", "result", "instructions"}


def inert(markdown: str) -> str:
    """With no link, image or tag, and only such headings as we write. Twice is the same as once."""
    text = _TAG.sub("&lt;", re.sub(r"\r\n?", "\n", markdown)).replace("](", "]\\(")
    text = _DEFINITION.sub(r"\1\\:", text)
    return _NESTED_HEADING.sub(r"\1\\", _UNDERLINE.sub("\n", text))


def as_text(text: str) -> str:
    """For prose that is set into a document: `inert`, and with no heading or code fence at all."""
    return _BLOCK.sub(r"\1\\", inert(text))


def guarded(text: str, data: Any) -> str:
    """A reply's text as it may leave. `data` is the call and its reply as JSON values.

    The data repeats all outside text, which tells its headings from ours.
    """
    if _is_json(text):
        return _inert_json(text)
    text = inert(text)
    theirs = {
        heading.rstrip()
        for value in _strings(data)
        if "#" in value
        for heading in _HEADING.findall(inert(value.strip()))
        if heading.strip("# \t")
    }

    # A heading may have been cut short, or have gained the rest of our line.
    def escaped(line: re.Match[str]) -> str:
        ours = line[0].rstrip(" …")
        is_theirs = not ours.strip("#") or any(
            ours.startswith(one) or one.startswith(ours) for one in theirs
        )
        return "\\" * is_theirs + line[0]

    return _HEADING.sub(escaped, text)


def json_block(value: Any) -> str:
    """Fenced JSON, which `inert` leaves as it is."""
    return f"```json\n{_inert_json(json.dumps(value, indent=2, ensure_ascii=False))}\n```"


def _inert_json(text: str) -> str:
    return _TAG.sub(r"\\u003c", text).replace("](", "]\\u0028").replace("]:", "]\\u003a")


def _is_json(text: str) -> bool:
    try:
        return text.startswith(("{", "[")) and json.loads(text) is not None
    except ValueError:
        return False


def _strings(data: Any) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, list):
        for item in data:
            yield from _strings(item)
    elif isinstance(data, dict):
        for key, item in data.items():
            if not (key in _DOCUMENT_KEYS and isinstance(item, str)):
                yield from _strings(item)


def one_line(text: str) -> str:
    return " ".join(text.split())


def excerpt(text: str, limit: int) -> str:
    """On one line, cut to `limit` between words, so that no number is cut in two."""
    flat = one_line(text)
    if len(flat) <= limit:
        return flat
    return (flat[:limit].rpartition(" ")[0] or flat[:limit].rstrip("0123456789.,")) + "…"


def percent(fraction: float | None, signed: bool = False) -> str:
    if fraction is None:
        return "-"
    return f"{fraction:+z.2%}" if signed else f"{fraction:.0%}"


def bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {one_line(line)}" for line in lines)


def table(header: Iterable[str], rows: Iterable[Iterable[object]], *, padded: bool = False) -> str:
    """A `padded` one also reads well in a terminal, and costs a model more tokens."""
    lines = [[_cell(value) for value in line] for line in (header, *rows)]
    widths = [max(map(len, column)) if padded else 0 for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * (width or 3) for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def _cell(value: object) -> str:
    return inert(one_line(str(value))).replace("|", "\\|")
