"""What a run knows besides the market. Each module here adds one kind of evidence.

A module defines `async def gather(services, run, stages) -> Gathered`. When it is called, `run`
holds the market's facts and must not be changed. It reads its store as of `run.as_of`, and gives
each fact the topic by which stages ask for it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ...core.facts import Fact
from ..record.stage import Stage

# All of the desk's stages, in order.
Stages = Sequence[Stage[Any]]


@dataclass(frozen=True)
class Gathered:
    facts: Sequence[Fact] = ()
    warnings: Sequence[str] = ()
    annex: Mapping[str, object] = field(default_factory=dict)
