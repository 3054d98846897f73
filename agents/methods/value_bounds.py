"""How the mechanical cases bound an investment that rules decide."""

from ...core.facts import Fact
from ...core.ratings import Action
from ...market.catalogue.valuation import SCENARIO_VALUE
from ...market.company.mechanical_cases import is_mechanical
from ..record.run import Run

CASE_OF: dict[Action, str] = {"BUY": "bull", "SELL": "bear"}


def bounding_case(action: Action, run: Run) -> Fact | None:
    """The case that most favours `action`. Only a long run that no client plays has one."""
    if action not in CASE_OF:
        return None
    case = run.facts.get(SCENARIO_VALUE.member(name=f"mechanical_{CASE_OF[action]}"))
    return case if case and is_mechanical(case) else None
