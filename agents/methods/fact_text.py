"""A fact's name and its value, as a reader sees them."""

import re

from ...core.conditions import Condition
from ...core.facts import PERCENT, Fact, format_value
from ..record.catalogue import CATALOGUE
from ..record.run import Run

# The families whose ids say what their labels do not, and which part of the id that is.
_QUALIFIED = re.compile(r"(?:scenario|segment|product|region|peer)\.(\w+?)(_fy)?\.")


def heading_of(fact: Fact) -> str:
    if fact.quoted and fact.headline:
        return fact.headline
    if fact.formula:
        return f"{fact.id.partition('.')[2].replace('_', ' ').capitalize()} (formula)"
    if (declared := CATALOGUE.find(fact.id)) is None:
        return fact.id
    if qualifier := _QUALIFIED.match(fact.id):
        name = qualifier[1].replace("_", " ")
        return (
            f"{name[0].upper()}{name[1:]}{', fiscal year' * bool(qualifier[2])}: {declared.label}"
        )
    return declared.heading


def value_of(fact: Fact) -> str:
    """Its text without its note or formula."""
    if fact.formula:
        return fact.text.partition(" = ")[0]
    # Format 1 kept no note apart from the text. A thousands separator has no space after it.
    return fact.text if fact.value is None else fact.text.partition(", ")[0]


def level_of(fact: Fact, level: float) -> str:
    """A number that a condition compares the fact with, in the fact's unit."""
    exact = f"{level:,.12g}"
    if (declared := CATALOGUE.find(fact.id)) is None or fact.formula or fact.unit == PERCENT:
        return exact + fact.unit
    # A count is shown with no decimals, and a level may have some.
    is_bare = not fact.unit and abs(level) < 1e6
    return exact if is_bare else format_value(declared, level, fact.unit)


def condition_text(condition: Condition, run: Run) -> str:
    """Such as "Net debt above 4.5B USD (3.3B USD at the call)"."""
    fact = run.facts[condition.fact]
    if isinstance(condition.value, str):
        other = run.facts[condition.value]
        level, now = heading_of(other), f"{value_of(fact)} and {value_of(other)}"
    else:
        level, now = level_of(fact, condition.value), value_of(fact)
    return f"{heading_of(fact)} {condition.op} {level} ({now} at the call)"
