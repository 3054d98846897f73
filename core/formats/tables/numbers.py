"""Numbers as people and their programs write them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal

from ...errors import clip
from .cells import CellError, StoredNumber, holds_no_value

# Any three capitals pass for a currency's code, but for those that would change the amount.
_CODE = r"(?!TSD|THS|MIO|MIL|MLN|MRD|MLD|BIL|BLN|TRN|PCT|BPS)[A-Z]{3}"
_CURRENCY = rf"(?:[A-Z]{{1,2}})?\$|[€£¥￥₹₩₽₺₪元円]|zł|kr\.?|{_CODE}"
_NUMBER = re.compile(
    rf"(?P<sign>[-+]?)(?P<prefix>{_CURRENCY})?(?P<inner_sign>-?)(?P<digits>[.,]?\d[\d.,]*)"
    rf"(?:[eE](?P<exponent>[-+]?\d{{1,2}})|(?P<scale>[kKMBT万亿]))?"
    rf"(?P<suffix>{_CURRENCY})?(?P<percent>%?)",
    re.ASCII,
)
_PLAIN = re.compile(r"[0-9]{1,30}(?:\.[0-9]{1,29})?")
_PLAIN_LINES = re.compile(rf"(?:(?:{_PLAIN.pattern})?+\n)*+")
_POWERS = {"k": 3, "K": 3, "M": 6, "B": 9, "T": 12, "万": 4, "亿": 8}
# Groups of two are Indian: 12,34,567.
_VALID_WITH = {
    ".": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:,\d{2,3})*,\d{3})(?:\.\d*)?"),
    ",": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d*)?"),
}
_GROUPING_SPACE = re.compile(r"(?<=\d)[\s'’](?=\d{3}(?!\d))|(?<!\d)\s+|\s+(?!\d)")
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_MAX_LENGTH = 60


def are_plain(cells: Sequence[str]) -> bool:
    """Whether each is empty, or digits with at most a point. It is much faster than parsing."""
    lines = "\n".join(cells) + "\n"
    return lines.count("\n") == len(cells) and _PLAIN_LINES.fullmatch(lines) is not None


def marks_proven(cells: Sequence[str]) -> dict[str, int]:
    """Each decimal mark that some cell can only be read with, and the first such cell."""
    proven: dict[str, int] = {}
    joined = "".join(cells)
    only_points = joined.isascii() and "," not in joined
    if only_points and "." not in joined:
        return proven
    for index, text in enumerate(cells):
        if only_points and proven:
            break
        unproven = "," in text or ("." in text and "." not in proven) or not text.isascii()
        if unproven and not isinstance(text, StoredNumber) and (match := _match(text)):
            marks = [
                mark for mark, valid in _VALID_WITH.items() if valid.fullmatch(match["digits"])
            ]
            if len(marks) == 1:
                proven.setdefault(marks[0], index)
    return proven


def currency_signs(cells: Sequence[str]) -> dict[str, int]:
    """Each currency sign or code that a number carries, and the first cell that has it."""
    signs: dict[str, int] = {}
    for index, text in enumerate(() if are_plain(cells) else cells):
        match = None if not text or _PLAIN.fullmatch(text) else _match(text)
        if match and (sign := match["suffix"] or match["prefix"]):
            signs.setdefault(sign, index)
    return signs


def usual_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark that four in five of the cells that need one need."""
    needed = Counter(mark for text in cells for mark in marks_proven([text]))
    return next((mark for mark, count in needed.items() if count >= needed.total() * 0.8), None)


def unreadable_numbers(cells: Sequence[str], mark: str | None) -> list[int]:
    """The cells that hold no number with that decimal mark or, given none, with either."""
    return [
        index
        for index, text in enumerate(cells)
        if not holds_no_value(text) and not any(_parses(text, each) for each in mark or ".,")
    ]


def _parses(text: str, mark: str) -> bool:
    try:
        _parse(text, mark, percent=False)
    except ValueError:
        return False
    return True


def parse_numbers(cells: Sequence[str], mark: str | None, percent: bool) -> list[Decimal | None]:
    """With no `mark`, a cell that needs one is refused."""
    if mark == "." and are_plain(cells):
        return [Decimal(text) if text else None for text in cells]
    numbers = []
    for index, text in enumerate(cells):
        try:
            numbers.append(None if holds_no_value(text) else _parse(text, mark, percent))
        except ValueError as error:
            raise CellError(index, f"{clip(text)!r} {error}") from None
    return numbers


def _match(text: str) -> re.Match[str] | None:
    if len(text) > _MAX_LENGTH:
        return None
    if match := _NUMBER.fullmatch(text):
        return match
    text = (
        _GROUPING_SPACE.sub("", text.translate(_FULL_WIDTH))
        .replace("−", "-")
        .replace("–", "-")
        .removeprefix("'")
    )
    if text.startswith("(") and text.endswith(")"):
        text = f"-{text[1:-1]}"
    elif text.endswith("-"):
        text = f"-{text[:-1]}"
    return _NUMBER.fullmatch(text)


def _parse(text: str, mark: str | None, percent: bool) -> Decimal:
    if mark == "." and _PLAIN.fullmatch(text):
        return Decimal(text)
    match = _match(text)
    if not match or (match["percent"] and not percent) or (match["sign"] and match["inner_sign"]):
        raise ValueError("is not a number. Correct it.")
    digits = match["digits"]
    if isinstance(text, StoredNumber) or digits.isdigit():
        mark = "."
    if not any(_VALID_WITH[each].fullmatch(digits) for each in mark or ".,"):
        raise ValueError("is not a number as the rest of the file writes them. Correct it.")
    if mark is None:
        raise ValueError(
            "may have a decimal mark or a thousands separator, and no other number settles it. "
            "Set decimal_mark to point or comma."
        )
    plain = digits.replace("," if mark == "." else ".", "").replace(",", ".")
    number = Decimal(match["sign"] + match["inner_sign"] + plain)
    power = int(match["exponent"] or _POWERS.get(match["scale"], 0))
    return Decimal(f"{number.scaleb(power):f}") if power else number
