"""What a text is checked against."""

import datetime as dt
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from ..catalogue import Catalogue, Declaration, Unit
from ..facts import Fact, shown_value
from ..formulas import assumptions_in, reached_from, with_formulas
from .extract import Figure
from .lexicon import Lexicon, lexicon_of, words_in
from .matching import same_size
from .parts import Parts, is_of_parts, own_declaration
from .quantities import InText, Known, Quantity, SizeIndex, in_texts, words_of

NO_CATALOGUE = Catalogue([])
_MEDIAN_OF = re.compile(r"(\w+)_[a-z]+_median|\w+\.median\w*\.(\w+)")


@dataclass(frozen=True)
class Evidence:
    # By the id under which each is cited.
    facts: Mapping[str, Fact]
    catalogue: Catalogue = NO_CATALOGUE
    # None: dates are not checked.
    today: dt.date | None = None
    # The ids in the writer's brief. None: all of them.
    shown: frozenset[str] | None = None
    # The ticker and the company's name, which stand for its price in "ACME is above its average".
    subject: str = ""
    price_id: str | None = None
    # The entries, stops, targets and sizes under discussion.
    levels: Sequence[str] = ()
    # Claims that have passed their check, and may be repeated.
    passed: list[str] = field(default_factory=list)
    # Other words that the writer has read, and may quote.
    read: str = ""
    # Names, comparisons and dates are read in English only.
    english: bool = True

    @cached_property
    def lexicon(self) -> Lexicon:
        return lexicon_of(self.catalogue)

    @cached_property
    def numbers(self) -> dict[str, Known]:
        known = {}
        for fact_id, fact in self.facts.items():
            if fact.value is not None:
                family = self._declarations.get(fact_id)
                declared = family and own_declaration(family, fact.id)
                rounded = shown_value(declared, fact.value) if declared else fact.value
                known[fact_id] = Known(fact, declared, fact.value, rounded)
        shown = with_formulas(self._formulas, {i: k.rounded for i, k in known.items()}.get)
        return {
            fact_id: replace(k, rounded=shown(k.fact.id) or k.value) if k.fact.formula else k
            for fact_id, k in known.items()
        }

    @cached_property
    def _declarations(self) -> dict[str, Declaration]:
        """Of the numbers. A formula has none, and a family's member has its family's."""
        numbers = (i for i, f in self.facts.items() if f.value is not None and not f.formula)
        return {i: each for i in numbers if (each := self.catalogue.find(self.facts[i].id))}

    @cached_property
    def parts(self) -> Parts:
        families = ((each, self.numbers[i].declared) for i, each in self._declarations.items())
        members = ((each, own) for each, own in families if own and is_of_parts(each))
        return Parts(members, words_in(self.subject))

    @cached_property
    def assumptions(self) -> dict[str, list[float]]:
        """The numbers that each formula takes as given, itself or through another."""
        own = {key: assumptions_in(formula) for key, formula in self._formulas.items()}
        reached = {key: reached_from([key], self._formulas) for key in own}
        return {key: [float(n) for each in reached[key] for n in own.get(each, ())] for key in own}

    @cached_property
    def _formulas(self) -> dict[str, str]:
        return {fact.id: fact.formula for fact in self.facts.values() if fact.formula}

    @cached_property
    def price(self) -> Known | None:
        return self.numbers.get(self.price_id or "")

    @cached_property
    def reads_names(self) -> bool:
        """Whether a text's words can be tied to facts. If not, only its figures are checked."""
        return self.english and self.catalogue is not NO_CATALOGUE

    @cached_property
    def in_shown_texts(self) -> SizeIndex[InText]:
        facts = (fact for fact_id, fact in self.facts.items() if self.is_shown(fact_id))
        found = in_texts(filter(None, map(words_of, facts)))
        return SizeIndex([(abs(each.quantity.value), each) for each in found])

    @cached_property
    def yardsticks(self) -> list[tuple[Known, Known]]:
        """Each multiple with a median to judge it by, whose id has the multiple's own in it."""
        multiples = {i: k for i, k in self.numbers.items() if k.kind is Unit.MULTIPLE}
        medians = ((_MEDIAN_OF.fullmatch(i), known) for i, known in multiples.items())
        bases = ((multiples.get(match[1] or match[2]), known) for match, known in medians if match)
        return [(base, known) for base, known in bases if base]

    @cached_property
    def with_zones(self) -> list[tuple[Known, Declaration]]:
        return [(k, k.declared) for k in self.numbers.values() if k.declared and k.declared.zones]

    def of_its_size(self, figure: Figure) -> list[Known]:
        """The facts that a figure is a rounding of, whatever its sign."""
        near = self._by_size.near(figure)
        return list(dict.fromkeys(k for k, each in near if same_size(figure, each, self.english)))

    def names_subject(self, lowered: str) -> bool:
        return self.subject_pattern.search(lowered) is not None

    def names_owner(self, lowered: str) -> bool:
        """Whether the text ends with the company's name, as "Acme's " does."""
        last = re.search(r"(\w+)(?:['’]s?)? $", lowered[-30:])
        return last is not None and self.names_subject(last[1])

    @cached_property
    def subject_pattern(self) -> re.Pattern[str]:
        """The ticker, the first word of the company's name, and the words for any stock."""
        own = (re.escape(word) for word in self.subject.lower().split()[:2] if word != "the")
        return re.compile(rf"\b(?:{'|'.join(('stock', 'shares', 'it', *own))})\b(?!['’])")

    def is_shown(self, fact_id: str) -> bool:
        return self.shown is None or fact_id in self.shown

    def having(self, declarations: Iterable[Declaration]) -> list[Known]:
        """The facts so declared."""
        return [known for each in declarations for known in self._by_declaration.get(each.id, ())]

    def has_any(self, declarations: Iterable[Declaration]) -> bool:
        return any(each.id in self._declared_ids for each in declarations)

    @cached_property
    def _declared_ids(self) -> set[str]:
        return {each.id for each in self._declarations.values()}

    @cached_property
    def _by_size(self) -> SizeIndex[tuple[Known, Quantity]]:
        numbers = self.numbers.values()
        return SizeIndex([(abs(each.value), (k, each)) for k in numbers for each in k.quantities])

    @cached_property
    def _by_declaration(self) -> dict[str, list[Known]]:
        index = defaultdict(list)
        for known in self.numbers.values():
            if known.declared:
                index[known.declared.id].append(known)
        return index
