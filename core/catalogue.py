"""How a fact is declared, and the catalogue in which declarations are looked up.

The declarations are in market/catalogue/, portfolio/catalogue.py and agents/record/catalogue.py.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cached_property, lru_cache
from typing import Any, Literal, get_args

from .errors import BadInput, clip, nearest
from .periods import NO_PERIOD, Period, phrases

# "ordinary" is any other company. "other" is an index, a currency, a coin or a future.
Business = Literal["ordinary", "bank", "insurer", "reit", "fund", "other"]
EVERYTHING: frozenset[Business] = frozenset(get_args(Business))
COMPANIES: frozenset[Business] = EVERYTHING - {"fund", "other"}

_PLACEHOLDER = re.compile(r"\{(\w+)\}")
# A cell of a screen, such as screen.msft.pe_ttm.
_SCREENED_FAMILY, _SCREENED = "screen.{ticker}.{fact}", re.compile(r"screen\.\w+\.(.+)")


class Unit(Enum):
    PRICE = "price"
    # A difference of prices, such as a daily range.
    PRICE_GAP = "price difference"
    PER_SHARE = "money per share"
    MONEY = "money"
    SHARES = "shares"
    PERCENT = "percent"
    MULTIPLE = "multiple"
    NUMBER = "number"
    # Words of our own.
    TEXT = "text"
    # Words from outside, which briefs fence.
    QUOTED = "quoted text"


@dataclass(frozen=True)
class Declaration:
    # A family's id has placeholders, as in "news.{n}". So may its topic.
    id: str
    # What is measured, without the period.
    label: str
    # What people call it, without the period. The first is the `metric`.
    names: tuple[str, ...]
    unit: Unit
    period: Period
    # For any other business the fact misleads or does not exist.
    suits: frozenset[Business]
    # Stages choose their facts by topic.
    topic: str
    # A change, whose sign is part of its meaning: a return, a growth rate, a distance.
    signed: bool = False
    # Shown of a percentage or a number. None: one and none.
    decimals: int | None = None
    # Words for a range of its values, each with the least and the most that it can fairly mean.
    zones: tuple[tuple[str, float, float], ...] = ()
    # Those of `names` that people use for other things too, as any level can be "support".
    loose_names: tuple[str, ...] = ()
    # It "improves" when it falls, as a cost does.
    lower_is_better: bool = False

    @property
    def metric(self) -> str:
        """The same for facts that differ only in period, such as the 20-day and 50-day average."""
        return self.names[0]

    @property
    def heading(self) -> str:
        return ", ".join(filter(None, (self.label, self.period.label)))

    @property
    def is_numeric(self) -> bool:
        return self.unit not in (Unit.TEXT, Unit.QUOTED)

    @property
    def is_per_share(self) -> bool:
        """A split divides it by the split's ratio."""
        return self.unit in (Unit.PRICE, Unit.PRICE_GAP, Unit.PER_SHARE)


class FactId(str):
    """The id of a declared fact. Where code asks for one, a bare string fails the type check."""

    declaration: Declaration

    def __new__(cls, declaration: Declaration) -> "FactId":
        fact_id = super().__new__(cls, declaration.id)
        fact_id.declaration = declaration
        return fact_id

    def __reduce__(self) -> tuple[Any, ...]:
        return FactId, (self.declaration,)


@dataclass(frozen=True)
class Family:
    """Facts that are declared together, and whose ids are made as a run goes."""

    declaration: Declaration
    # A regular expression for each placeholder that may not be just any text.
    parts: Mapping[str, str]

    def member(self, **parts: object) -> FactId:
        id, topic = self.declaration.id.format(**parts), self.declaration.topic.format(**parts)
        return self._member(id, topic)

    @cached_property
    def _member(self) -> Callable[[str, str], FactId]:
        """Cached, as every run asks for the same few ids many times."""

        @lru_cache(maxsize=64)
        def declared(id: str, topic: str) -> FactId:
            if not self.includes(id):
                raise ValueError(f"{id} is not of the family {self.declaration.id}")
            return FactId(replace(self.declaration, id=id, topic=topic))

        return declared

    def includes(self, fact_id: str) -> bool:
        return self._pattern.fullmatch(fact_id) is not None

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        parts = {"n": r"\d+", **self.parts}
        template = self.declaration.id.replace(".", r"\.")
        return re.compile(_PLACEHOLDER.sub(lambda m: f"(?:{parts.get(m[1], '.+')})", template))


@dataclass(eq=False)
class FactGroup:
    """Facts that are computed together. `topic` and `suits` hold for those that name no other."""

    title: str
    topic: str
    suits: frozenset[Business] = EVERYTHING
    declarations: list[Declaration] = field(default_factory=list)
    families: list[Family] = field(default_factory=list)

    def fact(
        self,
        id: str,
        label: str,
        unit: Unit,
        period: Period = NO_PERIOD,
        *,
        names: str,
        signed: bool = False,
        decimals: int | None = None,
        suits: frozenset[Business] | None = None,
        zones: tuple[tuple[str, float, float], ...] = (),
        loosely: str = "",
        lower_is_better: bool = False,
    ) -> FactId:
        """Declare a fact. `names`, and the names used only `loosely`, are separated by commas."""
        suits = self.suits if suits is None else suits
        loose = phrases(loosely)
        fields = (id, label, phrases(names) + loose, unit, period, suits, self.topic, signed)
        return self._add(Declaration(*fields, decimals, zones, loose, lower_is_better))

    def like(self, other: FactId, id: str, period: Period) -> FactId:
        """Declare the same measure over another period."""
        return self._add(replace(other.declaration, id=id, period=period, topic=self.topic))

    def family(
        self,
        id: str,
        label: str,
        unit: Unit,
        *,
        names: str,
        topic: str | None = None,
        signed: bool = False,
        parts: Mapping[str, str] | None = None,
    ) -> Family:
        """Declare a family. In `id`, `{n}` stands for a whole number."""
        declaration = Declaration(
            id, label, phrases(names), unit, NO_PERIOD, self.suits, topic or self.topic, signed
        )
        self.declarations.append(declaration)
        self.families.append(Family(declaration, parts or {}))
        return self.families[-1]

    def _add(self, declaration: Declaration) -> FactId:
        self.declarations.append(declaration)
        return FactId(declaration)


class Catalogue:
    def __init__(self, groups: Iterable[FactGroup]) -> None:
        self.groups = tuple(groups)
        self._families = [family for group in self.groups for family in group.families]
        self._groups: dict[str, FactGroup] = {}
        for group in self.groups:
            for declaration in group.declarations:
                if declaration.id in self._groups:
                    raise ValueError(f"The fact {declaration.id} is declared twice.")
                self._groups[declaration.id] = group
        self._single = {each.id: each for each in self if not _PLACEHOLDER.search(each.id)}

    def __iter__(self) -> Iterator[Declaration]:
        return (declaration for group in self.groups for declaration in group.declarations)

    def find(self, fact_id: str) -> Declaration | None:
        """The fact's own declaration, or its family's. Another ticker's fact keeps its own."""
        if (elsewhere := _SCREENED.fullmatch(fact_id)) and _SCREENED_FAMILY in self._groups:
            return self.find(elsewhere[1])
        families = (family.declaration for family in self._families if family.includes(fact_id))
        return self._single.get(fact_id) or next(families, None)

    def require(self, fact_id: str) -> Declaration:
        """`find`, for an id that a user or a model gave."""
        if (declaration := self.find(fact_id)) is None:
            named = " or ".join(each.id for each in self.named(fact_id))
            hint = f" Did you mean {named}?" if named else nearest(fact_id, self._single)
            raise BadInput(
                f"{clip(fact_id)!r} is not a fact that can be asked for here.{hint}",
                tool_hint="market_snapshot and company_valuation show facts by their ids, and "
                "docs/facts.md lists all.",
            )
        return declaration

    def group_of(self, fact_id: str) -> FactGroup:
        return self._groups[self.require(fact_id).id]

    def named(self, phrase: str) -> list[Declaration]:
        """The facts, families aside, that a phrase may mean: "RSI", "last quarter's EPS".

        The phrase is a name alone, or with words for its period before or after it.
        """
        return list(self._by_phrase.get(_folded(phrase), {}).values())

    @cached_property
    def _by_phrase(self) -> dict[str, dict[str, Declaration]]:
        index: dict[str, dict[str, Declaration]] = {}
        for each in self._single.values():
            periods = ["", *map(_folded, each.period.names)]
            for name in map(_folded, each.names):
                for period in periods:
                    for phrase in (f"{period} {name}", f"{name} {period}"):
                        index.setdefault(phrase.strip(), {})[each.id] = each
        return index


def _folded(phrase: str) -> str:
    """Case, hyphens and possessives make no difference to a name."""
    return " ".join(re.sub(r"['’]s\b|-", " ", phrase.casefold()).split())
