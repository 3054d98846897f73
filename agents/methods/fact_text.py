"""A fact's name and its value, as a reader sees them."""

import re

from ...core import periods
from ...core.conditions import Condition
from ...core.facts import PERCENT, Fact, format_value
from ...market.catalogue.valuation import SCENARIO_VALUE
from ..record.catalogue import CATALOGUE
from ..record.run import Run

# The families whose ids say what their labels do not, and which part of the id that is.
_QUALIFIED = re.compile(r"(?:scenario|segment|product|region|peer)\.(\w+?)(_fy)?\.")
_ID = r"[a-z][\w.]*\w"
_CONDITION = re.compile(rf"\b({_ID}) (above|below) ({_ID})?")
_MOVES = {"above": "a rise in", "below": "a fall in"}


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


def name_of(fact_id: str) -> str:
    """For use in a sentence, after "the": "P/E (trailing twelve months)"."""
    parts = fact_id.replace("_", " ").split(".")
    if parts[0] == "calc":
        return f"formula “{parts[-1]}”"
    if SCENARIO_VALUE.includes(fact_id):
        return f"{parts[1]} case's value"
    if (declared := CATALOGUE.find(fact_id)) is None:
        return fact_id
    name = declared.metric
    # One plain word, such as "high" or "slope", says too little.
    if name.isalpha() and name.islower():
        name = (declared.label[0].lower() + declared.label[1:]).removeprefix("its ")
    which = [part for part, slot in zip(parts, declared.id.split("."), strict=False) if "{" in slot]
    if declared.period not in (periods.LATEST, periods.NO_PERIOD):
        which.append(declared.period.label)
    return f"{name} ({', '.join(which)})" if which else name


def in_words(text: str) -> str:
    """The server's own text, with each condition such as "close below sma_200" in plain English."""

    def worded(found: re.Match[str]) -> str:
        fact, op, other = found.groups()
        if not (fact.startswith("calc.") or CATALOGUE.find(fact)):
            return found[0]
        return _move(fact, op, f"the {name_of(other)}" if other else "")

    return _CONDITION.sub(worded, text)


def _move(fact_id: str, op: str, level: str) -> str:
    return f"{_MOVES[op]} the {name_of(fact_id)} {op} {level}"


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
    """Such as "a fall in the closing price below 60.00 USD (66.21 USD at the call)"."""
    fact = run.facts[condition.fact]
    if isinstance(condition.value, str):
        other = run.facts[condition.value]
        level, now = f"the {name_of(other.id)}", f"{value_of(fact)} against {value_of(other)}"
    else:
        level, now = level_of(fact, condition.value), value_of(fact)
    return f"{_move(fact.id, condition.op, level)} ({now} at the call)"
