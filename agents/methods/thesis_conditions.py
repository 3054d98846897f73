"""The conditions under which a decision's thesis is broken: their rules, and their stored form."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...core.conditions import ThesisCondition, fact_ids_in
from ...core.errors import BadInput, nearest
from ...core.facts import PERCENT, Fact
from ...core.formulas import inputs_of, reached_from
from ...market.catalogue import MARKET_CATALOGUE
from ...market.catalogue.business import HISTORY_FACTS
from ...market.catalogue.moves import MOVE_FACTS
from ...market.catalogue.valuation import CASE_FACTS, PEER_MULTIPLE, SCENARIO_UPSIDE
from ...market.company.mechanical_cases import is_mechanical
from ...portfolio.catalogue import SCREENED
from .calculations import formulas_of

# These ids do not follow the market: a past period, a numbered move, or what a caller asked for.
_FIXED_GROUPS = (HISTORY_FACTS, MOVE_FACTS, CASE_FACTS)
# Fixed too, though a reader would take them to follow the market.
_ONLY_FOR_THE_RUN = (SCENARIO_UPSIDE, PEER_MULTIPLE, SCREENED)
# An amount is this large, and a level this much smaller was written in millions or billions.
_LARGE, _SCALE_APART = 1e6, 1e4
# Of a percentage this large, a level under 1 and this much smaller was written as a fraction.
_CLEAR_PERCENTAGE, _FRACTION_APART = 2, 50


def check_conditions(conditions: Sequence[ThesisCondition], facts: Mapping[str, Fact]) -> None:
    """Each must be testable on a later day, and not yet true. Raises BadInput."""
    values = {fact.id: fact.value for fact in facts.values() if fact.value is not None}
    for index, condition in enumerate(conditions):
        lead = f"conditions.{index}"
        for fact_id in condition.fact_ids:
            if fact_id not in values:
                raise BadInput(
                    f"{lead}: {fact_id} is no numeric fact of this run.{nearest(fact_id, values)} "
                    "Name one that is, or put it in words under invalidation."
                )
        inputs = [facts[each] for each in inputs_of(condition.fact_ids, formulas_of(facts))]
        if problem := _unwatchable(condition, inputs) or _wrong_scale(condition, facts):
            raise BadInput(f"{lead} {problem}")
        if condition.holds(values.get):
            now = ", ".join(f"{each} is {facts[each].text}" for each in condition.fact_ids)
            raise BadInput(
                f"{lead} ({condition}) is true already: {now}. A condition says what would break "
                "the thesis, so move its level or turn its op round."
            )


def stored_conditions(
    conditions: Sequence[ThesisCondition], facts: Mapping[str, Fact]
) -> dict[str, Any]:
    """All that is needed to test them without the run. A level of the run is a constant formula."""
    if not conditions:
        return {}
    formulas = formulas_of(facts)
    return {
        "conditions": [condition.model_dump(mode="json") for condition in conditions],
        "formulas": {
            each: formulas.get(each) or repr(facts[each].value)
            for each in reached_from(fact_ids_in(conditions), formulas)
            if not _is_computed_afresh(facts[each])
        },
    }


def _is_computed_afresh(fact: Fact) -> bool:
    if not MARKET_CATALOGUE.find(fact.id):
        return False
    return is_mechanical(fact) or MARKET_CATALOGUE.group_of(fact.id) not in _FIXED_GROUPS


def _unwatchable(condition: ThesisCondition, inputs: Sequence[Fact]) -> str | None:
    fixed = [fact.id for fact in inputs if not _is_computed_afresh(fact)]
    for fact_id in fixed:
        if any(family.includes(fact_id) for family in _ONLY_FOR_THE_RUN):
            return (
                f"cannot be watched, as {fact_id} is worked out only for this run. Test a fact of "
                "this company, such as close or pe_ttm, against a number or a scenario's value."
            )
    if len(fixed) == len(inputs):
        return (
            f"could never come true, as {condition.fact} is fixed by this run. Test a fact of the "
            "market or the company that can change, such as close or revenue_growth_yoy_pct."
        )
    return None


def _wrong_scale(condition: ThesisCondition, facts: Mapping[str, Fact]) -> str | None:
    """Such a condition would pass for intact whatever happened."""
    fact, level = facts[condition.fact], condition.value
    if isinstance(level, str) or not level or not fact.value:
        return None
    size, share = abs(fact.value), abs(level / fact.value)
    if size >= _LARGE and share < 1 / _SCALE_APART:
        advice = "Write an amount in full, such as 4500000000 for 4.5B"
    elif (
        fact.unit == PERCENT
        and abs(level) < 1
        and size >= _CLEAR_PERCENTAGE
        and share < 1 / _FRACTION_APART
    ):
        advice = "Write a percentage in percent, such as 12 for 12%"
    else:
        return None
    return f"({condition}) seems wrongly scaled: the fact is {fact.text}. {advice}, or 0 for none."
