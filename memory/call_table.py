"""The calls that a track record judges, as one array for each field. This module loads NumPy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from numpy.typing import NDArray

Texts = NDArray[np.object_]
Numbers = NDArray[np.float64]
Flags = NDArray[np.bool_]
Places = NDArray[np.intp]
_DTYPES: dict[object, type] = {Texts: object, Numbers: float, Flags: bool}


@dataclass(frozen=True)
class Calls:
    """A missing text is None, and a missing number NaN."""

    agent: Texts
    ticker: Texts
    model: Texts
    backdated: Flags
    signal: Texts
    problem: Texts
    # "scored", "pending", "overdue" or "unfilled".
    status: Texts
    # 1 for a buy, 0 for a Hold and -1 for a sale.
    side: Numbers
    confidence: Numbers
    horizon: Numbers
    # Numbers of days. Both are 0 if an imported date is unreadable.
    start: Numbers
    end: Numbers
    # From here on, only of a scored call.
    change: Numbers
    benchmark: Texts
    benchmark_change: Numbers
    first_hit: Texts
    trade_return: Numbers
    flag: Texts
    rescored: Flags

    @classmethod
    def of(cls, columns: Mapping[str, Sequence[object]]) -> Self:
        return cls(*(np.array(columns[each.name], _DTYPES[each.type]) for each in fields(cls)))

    def __len__(self) -> int:
        return len(self.side)

    def where(self, chosen: Flags | Places) -> Self:
        if chosen.dtype == bool and chosen.all():
            return self
        return type(self)(*(column[chosen] for column in vars(self).values()))

    def split(self, names: Texts) -> dict[str, Self]:
        """By one of its own columns."""
        numbers = numbered(names)
        order = np.argsort(numbers, kind="stable")
        groups = np.split(order, np.flatnonzero(np.diff(numbers[order])) + 1)
        return {str(names[group[0]]): self.where(group) for group in groups if len(group)}


def numbered(texts: Texts) -> Places:
    """Equal texts get one number, from 0 up. `np.unique` takes ten times as long on objects."""
    listed = texts.tolist()
    number_of = {text: number for number, text in enumerate(dict.fromkeys(listed))}
    return np.fromiter(map(number_of.__getitem__, listed), np.intp, len(listed))
