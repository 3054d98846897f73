"""Reading the figures out of a sentence, as models and journalists write them."""

import re
from collections.abc import Container, Sequence
from typing import Literal, NamedTuple

from ..currencies import MINOR_UNITS
from ..facts import MULTIPLE, PERCENT
from .not_figures import hide_non_figures, is_part_of_a_name
from .vocabulary import (
    APPROXIMATE,
    CEILING,
    COMPARED,
    CURRENCY_SIGNS,
    CURRENCY_WORDS,
    DOLLAR,
    FALLING_AFTER,
    FALLING_BEFORE,
    FLOOR,
    IN_WORDS,
    RISING_AFTER,
    RISING_BEFORE,
    SCALES,
    SPELLED,
    alternatives,
)

POINTS = "points"


class Figure(NamedTuple):
    text: str
    start: int
    end: int
    # Each (magnitude, size of the last digit) that the digits can mean.
    readings: tuple[tuple[float, float], ...]
    # PERCENT, POINTS, MULTIPLE, DOLLAR, a currency code, or None for a bare number.
    unit: str | None
    # The sign as written: +1, -1, or 0 for none.
    sign: int
    # The sign that nearby words give it ("fell 5%"), or 0.
    direction: int
    approximate: bool
    # "floor" in "over 120B", "ceiling" in "under 4%".
    bound: Literal["floor", "ceiling"] | None
    before: str
    after: str


_DIGITS = (
    r"\d{1,3}(?:[.,\u00a0\u202f]\d{3})+(?:[.,]\d+)?(?!\d)|\d+(?:[.,]\d+)?|(?<![\w.])\.\d+"
    rf"|\b(?:{IN_WORDS})(?=\s(?:per\s?cent|billion|million|trillion)\b)"
)
_FIGURE = re.compile(
    rf"""
    (?!(?<=[a-z])[a-z]|\s)  # None starts inside a word, and saying so first saves time.
    (?P<sign>(?<![A-Za-z\d%.,)])[-+−–](?=[\d.$€£¥₹])|\b(?:minus|negative|(?<=\ba\s)positive)\s)?
    (?P<currency>(?-i:{alternatives(CURRENCY_SIGNS)})\s?)?
    (?P<inner_sign>(?<=[$€£¥₹])[-−])?
    (?<![A-Za-z\d_])(?P<digits>{_DIGITS})
    (?:(?P<band>(?<=\d0)s\b)|(?P<rank>(?:st|nd|rd|th)(?=[ -]percentile)))?
    (?:[\s-]?(?P<scale>{alternatives(SCALES)})(?![A-Za-z]))?
    (?:[\s-]?(?:
        (?P<points>percentage[\s-]points?|points?(?!\sto(?:wards?)?\s[a-z])|pts?|ppts?|pp)
      | (?P<bps>basis[\s-]points?|bps?)
      | (?P<percent>[%％]|per\s?cent|pct|prozent|por\sciento|pour\scent)
      | (?P<multiple>[x×倍]|times|fold)
      | (?P<word>{alternatives(CURRENCY_WORDS)})(?!\d)
    )(?![A-Za-z]))?
    """,
    re.VERBOSE | re.IGNORECASE,
)
_RANGE = re.compile(r"\s?[-–—]\s?|\s(?:to|and)\s")
_CLAUSE_END = re.compile(r"[;:!?。；，]|[.,](?:\s|$)")
_LIST_JOINT = re.compile(r"[^.;:]{0,40}(?:,|\band|\bor)(?: about| [\w ]{0,15}\()? ?|[-–]| to ")
_SIDE_OF_A_LEVEL = re.compile(r"(above|below|beneath|under|[<>]) ?(?:the )?$")
_ANOTHER_PHRASE = re.compile(
    r"\w.* (?:is|are|was|were|at|of|with|and|but|not|an?)\b| and \w+ | the $"
)
_SPACES = re.compile("  +")
# "Fell to 4%", "down from 6%" and "lagged at 5%" say nothing of the level's sign.
_GIVES_A_LEVEL = re.compile(
    r"\b(?:to|from|(?:lag\w*|trail\w+|\w+perform\w*|lower|higher),? (?:at|with))"
    r"(?: (?:just|only|about|around|roughly|an?))? ?~?$"
)
_WINDOW = 70
# No phrase that makes a figure approximate or a bound is longer.
_QUALIFIER = 30
# The ways to write digits, by the mark between thousands. The English way is first.
_NOTATIONS = {
    group: re.compile(rf"(\d*|[1-9]\d{{0,2}}(?:\{group}\d{{3}})+)(?:\{mark}(\d+))?")
    for group, mark in ((",", "."), (".", ","))
}
# A longer number has no reading, and so matches nothing.
_MOST_DIGITS = 30
_PART_OF_BAND = re.compile(r"\b(low|mid|high|upper)[ -]$")
# Where each part of "the 40s" has its middle, and how wide it is, as shares of the whole.
_BANDS = {None: (0.5, 1), "low": (0.2, 0.4), "mid": (0.5, 0.5), "high": (0.8, 0.4)}
_BANDS["upper"] = _BANDS["high"]


def find_figures(text: str, measures: Container[str] = ()) -> list[Figure]:
    """Every figure in `text`. Dates, years, period names and product names are not figures.

    A whole number after one of `measures`, in lower case, is its value and no part of a name.
    """
    visible = hide_non_figures(text)
    matches = [
        match
        for match in _FIGURE.finditer(visible)
        if _is_dressed(match) or not is_part_of_a_name(visible, *match.span("digits"), measures)
    ]
    figures = []
    for index, match in enumerate(matches):
        since = matches[index - 1].end() if index else 0
        figure = _figure(text, visible, match, _lender(visible, matches, index), since)
        if figures and _repeats_a_word_of(figures[-1], figure):
            figure = figure._replace(direction=0)
        if figures and _continues(figures[-1], figure, visible):
            figure = figure._replace(direction=figures[-1].direction)
        # "5% and 2% below its averages".
        if figures and figure.direction and _is_a_pair(figures[-1], figure, visible):
            figures[-1] = figures[-1]._replace(direction=figure.direction)
        figures.append(figure)
    return figures


def _lender(visible: str, matches: Sequence[re.Match[str]], index: int) -> re.Match[str]:
    """The figure that spells out this one's unit and scale, which is mostly itself."""
    match = matches[index]
    # "One margin widened 110 basis points, and the other narrowed by 140".
    for earlier in matches[max(0, index - 2) : index] if match[0].isdigit() else ():
        is_by = visible.endswith(" by ", 0, match.start())
        if earlier["bps"] and (is_by or visible.startswith(" to ", match.end())):
            return earlier
    is_first = index + 1 < len(matches) and _is_range(visible, match, matches[index + 1])
    return matches[index + 1] if is_first else match


def _repeats_a_word_of(previous: Figure, figure: Figure) -> bool:
    """In "an 8% loss gave way to 2% in May", the loss is that of the first figure alone."""
    if not (figure.direction and previous.unit in (PERCENT, POINTS)):
        return False
    word = FALLING_AFTER.match(previous.after) or RISING_AFTER.match(previous.after)
    if not word or not figure.before.startswith(word[0]):
        return False
    rest = figure.before[word.end() :]
    return len(rest.split()) > 1 and not _direction(rest, figure.after)


def _continues(previous: Figure, figure: Figure, visible: str) -> bool:
    """One verb can govern a list: "down 5% on the month and 13% on the quarter"."""
    joined = _LIST_JOINT.fullmatch(visible[previous.end : figure.start])
    return not figure.direction and figure.unit == previous.unit and joined is not None


def _is_a_pair(first: Figure, second: Figure, visible: str) -> bool:
    is_joined = first.unit == second.unit and visible[first.end : second.start] == " and "
    return is_joined and not first.direction and bool(COMPARED.match(second.after))


def _is_dressed(match: re.Match[str]) -> bool:
    return bool(_unit(match) or match["scale"] or match["sign"] or match["band"] or match["rank"])


def _figure(
    text: str, visible: str, match: re.Match[str], lender: re.Match[str], since: int
) -> Figure:
    unit = _unit(match) or (None if lender is match else _unit(lender))
    # The pattern ignores case more widely than `lower` does: it takes "mİllion" too.
    scale = SCALES.get((lender["scale"] or "").lower(), 1.0)
    if lender["bps"] or (match["word"] or "").lower().startswith("cent"):
        scale /= 100
    before = visible[max(since, match.start() - _WINDOW) : match.start()]
    # A number in words is padded when it is put in digits.
    before = _SPACES.sub(" ", _CLAUSE_END.split(before)[-1].lower())
    after = _CLAUSE_END.split(visible[match.end() : match.end() + _WINDOW], maxsplit=1)[0].lower()
    written = (match["sign"] or match["inner_sign"] or "").strip()
    sign = 0 if not written else 1 if written in ("+", "positive") else -1
    readings = _readings(match["digits"])
    if match["band"]:
        readings = [_band(size, before) for size, _ in readings]
    return Figure(
        text=text[match.start() : match.end()],
        start=match.start(),
        end=match.end(),
        readings=tuple((size * scale, step * scale) for size, step in readings),
        unit=unit,
        sign=sign,
        direction=_direction(before, after),
        approximate=bool(
            APPROXIMATE.search(before, len(before) - _QUALIFIER)
            or after.startswith(("-ish", " or so", " area"))
        ),
        bound=_bound(before, after, sign),
        before=before,
        after=after,
    )


def _is_range(visible: str, match: re.Match[str], partner: re.Match[str]) -> bool:
    """In "5-6%" and "$120-125B", the first figure borrows what only the second spells out."""
    joint = visible[match.end() : partner.start()]
    if match["scale"] or match["percent"] or not _RANGE.fullmatch(joint):
        return False
    if " " not in joint:
        return True
    # Not "RSI is 42 and 12% below".
    opens = visible.endswith(("between ", "Between "), 0, match.start())
    is_alike = _unit(match) is None or (
        _unit(match) == _unit(partner) and _readings(match["digits"]) < _readings(partner["digits"])
    )
    return is_alike and (joint == " to " or opens)


def _unit(match: re.Match[str]) -> str | None:
    if match["percent"]:
        return PERCENT
    if match["points"] or match["bps"]:
        return POINTS
    if match["multiple"]:
        return MULTIPLE
    # Only its case tells GBp from GBP.
    if match["word"] in MINOR_UNITS:
        return match["word"]
    named = CURRENCY_WORDS.get((match["word"] or "").lower())
    signed = CURRENCY_SIGNS[match["currency"].strip()] if match["currency"] else None
    return named if signed in (None, DOLLAR) and named else signed


def _readings(digits: str) -> list[tuple[float, float]]:
    if digits.lower() in SPELLED:
        return [(SPELLED[digits.lower()], 1)]
    digits = digits.replace("\u00a0", "").replace("\u202f", "")
    readings = []
    if len(digits) > _MOST_DIGITS:
        return readings
    for group, notation in _NOTATIONS.items():
        if parts := notation.fullmatch(digits):
            fraction = parts[2] or ""
            size = float(f"0{parts[1].replace(group, '')}.{fraction}")
            readings.append((size, 10.0 ** -len(fraction)))
    return list(dict.fromkeys(readings))


def _band(start: float, before: str) -> tuple[float, float]:
    """The middle and the width of "the mid-40s" or "the low $200s"."""
    part = _PART_OF_BAND.search(before)
    middle, width = _BANDS[part[1] if part else None]
    span = 10 if start % 100 else 100
    return start + middle * span, width * span


def _direction(before: str, after: str) -> int:
    """The word right after ("5% below") says more than a verb before ("rose to 5% below")."""
    if FALLING_AFTER.match(after):
        return -1
    if RISING_AFTER.match(after):
        return 1
    falling = max((found.end() for found in FALLING_BEFORE.finditer(before)), default=-1)
    rising = max((found.end() for found in RISING_BEFORE.finditer(before)), default=-1)
    if falling == rising:
        return 0
    if _GIVES_A_LEVEL.search(before):
        return 0
    # In "on lower volume the return is 3%", the word belongs to something else.
    if _ANOTHER_PHRASE.search(before, max(falling, rising)):
        return 0
    return -1 if falling > rising else 1


def _bound(before: str, after: str, sign: int) -> Literal["floor", "ceiling"] | None:
    """Of the figure's size, which "below -8" puts above 8."""
    if sign < 0 and (side := _SIDE_OF_A_LEVEL.search(before)):
        return "ceiling" if side[1] in ("above", ">") else "floor"
    start = len(before) - _QUALIFIER
    if FLOOR.search(before, start) or after.startswith(("+", "-plus", " or more")):
        return "floor"
    return "ceiling" if CEILING.search(before, start) else None
