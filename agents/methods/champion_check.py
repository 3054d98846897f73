"""Holding the portfolio manager to the champion rules that were frozen into the run."""

from ...core.errors import BadInput
from ...core.facts import Fact
from ...core.ratings import Action
from ...memory.champions import Rule
from ..record.annex import Annex
from ..record.run import Run

CHAMPIONS = Annex("champions", lambda rules: [Rule.model_validate(rule) for rule in rules])


def champions_of(run: Run) -> list[Rule]:
    return CHAMPIONS.of(run) or []


def barring(run: Run, action: Action) -> Rule | None:
    """The first champion that forbids `action` in this run. None ever forbids a Hold."""
    return next((r for r in champions_of(run) if r.bars == action and r.fires(run.value_of)), None)


def check_champions(action: Action, run: Run) -> None:
    if rule := barring(run, action):
        values = "; ".join(f"{fact.id} = {fact.text}" for fact in run.cited(rule.fact_ids))
        raise BadInput(
            f"The champion rule {rule.id} says {rule}, and here {values}. Choose another rating, "
            "such as Hold. Only the user can retire a rule."
        )


def champion_facts(run: Run) -> list[Fact]:
    """The rules, and the facts that they test."""
    tested = [name for rule in champions_of(run) for name in rule.fact_ids]
    return run.on_topic("champions") + run.cited(tested)


def champion_status(run: Run) -> str:
    """What each rule means for this run, in a line each."""
    return "\n".join(f"- {rule.family}: {_status(rule, run)}" for rule in champions_of(run))


def _status(rule: Rule, run: Run) -> str:
    fires = rule.fires(run.value_of)
    if fires is None:
        missing = ", ".join(name for name in rule.fact_ids if run.value_of(name) is None)
        return f"cannot be checked, as this run has no {missing}."
    return f"applies, so {rule}." if fires else "does not apply."
