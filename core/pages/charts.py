"""Where things go on a chart, in percent of its width and height.

The `chart` macro of `parts.html` draws it as SVG, so labels keep their size on a phone.
"""

import datetime as dt
import math
from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from ..facts import format_amount, format_price

Show = Callable[[float], str]

# The height of a label, which no other may come closer than.
_LABEL = 6.0
_MARGIN = 0.08
_DATES = 4
_BAR_SHARE = 0.62


class Mark(NamedTuple):
    """An event on a line. `kind` is a class of the stylesheet, such as BUY."""

    day: dt.date
    kind: str
    text: str


class Level(NamedTuple):
    name: str
    text: str
    y: float
    label_y: float


class Dot(NamedTuple):
    x: float
    y: float
    kind: str
    # In pixels.
    radius: float = 5


class Column(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    negative: bool


class Reading(NamedTuple):
    """What the pointer or the arrow keys show at one place."""

    x: float
    y: float
    text: str


@dataclass(frozen=True)
class Chart:
    grid: list[tuple[float, str]]
    ticks: list[tuple[float, str]]
    readings: list[Reading]
    # In SVG's path syntax. `guide` is a line to compare with.
    path: str = ""
    guide: str = ""
    columns: list[Column] = field(default_factory=list)
    # Where a column has no value, which must not look like a zero.
    missing: list[Reading] = field(default_factory=list)
    levels: list[Level] = field(default_factory=list)
    dots: list[Dot] = field(default_factory=list)


@dataclass(frozen=True)
class _Scale:
    low: float
    high: float

    @classmethod
    def around(cls, values: Iterable[float]) -> "_Scale":
        known = list(values)
        least, most = min(known), max(known)
        margin = (most - least or abs(most) or 1) * _MARGIN
        return cls(max(0, least - margin) if least >= 0 else least - margin, most + margin)

    def y(self, value: float) -> float:
        return round(100 * (self.high - value) / (self.high - self.low), 2)

    def grid(self, lines: int, unit: str = "") -> list[tuple[float, str]]:
        least = (self.high - self.low) / lines
        power = 10.0 ** math.floor(math.log10(least))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
        decimals = max(0, -math.floor(math.log10(step)))
        values = (
            n * step for n in range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        )
        show = format_amount if step >= 1e6 else lambda value: f"{value:,.{decimals}f}"
        return [(self.y(value), show(value) + unit) for value in values]


def line_chart(
    days: Sequence[dt.date],
    values: Sequence[float | None],
    *,
    levels: Mapping[str, float] | None = None,
    marks: Iterable[Mark] = (),
    show: Show = format_price,
) -> Chart | None:
    """None without a value. A missing value is a gap. The key of a level is its label and class.

    A mark sits on the last value of its day or before, and is left out if there is none.
    """
    known = [(index, value) for index, value in enumerate(values) if value is not None]
    if not known:
        return None
    ranked = sorted((levels or {}).items(), key=lambda level: -level[1])
    scale = _Scale.around(value for _, value in [*known, *ranked])
    last = len(days) - 1

    def x(index: int) -> float:
        return round(100 * index / last, 2) if last else 100

    texts = [f"{days[index]}: {show(value)}" for index, value in known]
    dots, known_days = [], [days[index] for index, _ in known]
    for mark in marks:
        if (at := bisect_right(known_days, mark.day) - 1) >= 0:
            dots.append(Dot(x(known[at][0]), scale.y(known[at][1]), mark.kind))
            texts[at] += f" · {mark.text}"
    points = ("" if v is None else f"{x(index)},{scale.y(v)}" for index, v in enumerate(values))
    heights = _apart([scale.y(value) for _, value in ranked])
    ticks = sorted({round(last * n / (_DATES - 1)) for n in range(_DATES)})
    return Chart(
        grid=scale.grid(7),
        ticks=[(x(index), str(days[index])) for index in ticks],
        readings=[Reading(x(i), scale.y(v), t) for (i, v), t in zip(known, texts, strict=True)],
        # "h0" makes a dot of a value that has no neighbour.
        path="".join(f"M{' '.join(run)}h0" for drawn, run in groupby(points, bool) if drawn),
        levels=[
            Level(name, show(value), scale.y(value), height)
            for (name, value), height in zip(ranked, heights, strict=True)
        ],
        dots=dots,
    )


def bar_chart(
    labels: Sequence[str],
    values: Sequence[float | None],
    *,
    show: Show = format_amount,
    unit: str = "",
) -> Chart | None:
    """None without a value. Columns start at zero. `unit` follows each number of the axis."""
    known = [(index, value) for index, value in enumerate(values) if value is not None]
    if not known:
        return None
    scale, slot = _Scale.around([0, *(value for _, value in known)]), 100 / len(labels)
    middles = [round(slot * (index + 0.5), 2) for index in range(len(labels))]
    zero, width = scale.y(0), round(slot * _BAR_SHARE, 2)
    readings = [
        Reading(x, scale.y(value or 0), f"{label}: {'no figure' if value is None else show(value)}")
        for x, label, value in zip(middles, labels, values, strict=True)
    ]
    return Chart(
        grid=scale.grid(4, unit),
        ticks=[(middles[index], labels[index]) for index in sorted({0, len(labels) - 1})],
        readings=readings,
        missing=[at for at, value in zip(readings, values, strict=True) if value is None],
        columns=[
            Column(
                round(middles[index] - width / 2, 2),
                min(zero, scale.y(value)),
                width,
                round(abs(zero - scale.y(value)), 2),
                value < 0,
            )
            for index, value in known
        ],
    )


def share_chart(points: Iterable[tuple[float, float, float, str]]) -> Chart:
    """One fraction against another, and the line where they are equal.

    Each point is the two fractions, the count that sizes its dot, and its words.
    """
    ranked = sorted(points)
    readings = [
        Reading(round(100 * x, 2), round(100 - 100 * y, 2), text) for x, y, _, text in ranked
    ]
    most = max((count for _, _, count, _ in ranked), default=1)
    radii = [round(3 + 8 * math.sqrt(count / most), 1) for _, _, count, _ in ranked]
    quarters = range(0, 101, 25)
    return Chart(
        grid=[(100 - percent, f"{percent}%") for percent in quarters],
        ticks=[(percent, f"{percent}%") for percent in quarters],
        readings=readings,
        guide="M0,100 100,0",
        dots=[Dot(at.x, at.y, "entry", r) for at, r in zip(readings, radii, strict=True)],
    )


def _apart(heights: list[float]) -> list[float]:
    """Moved down until none overlap, then up again if that left the chart."""
    spread: list[float] = []
    for height in heights:
        spread.append(max(height, spread[-1] + _LABEL) if spread else height)
    return [min(at, 100 - _LABEL * (len(spread) - 1 - n)) for n, at in enumerate(spread)]
