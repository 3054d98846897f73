"""What a run keeps that is no citable fact: JSON under a name, with a type for reading it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pydantic_core import to_jsonable_python

from .run import Run

T = TypeVar("T")


@dataclass(frozen=True)
class Annex(Generic[T]):
    # Stored with each run, so it never changes.
    name: str
    from_json: Callable[[Any], T]

    def of(self, run: Run) -> T | None:
        return self.from_json(run.annex[self.name]) if self.name in run.annex else None

    def holding(self, value: T) -> dict[str, object]:
        """To be merged into `Run.annex`."""
        return {self.name: to_jsonable_python(value)}
