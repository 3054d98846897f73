"""Bear, base and bull cases from a company's own past, for a run in which nobody makes any."""

from statistics import quantiles

from ...core.facts import Fact, FactSheet
from .accounts import Accounts
from .cash_flows import TERMINAL_GROWTH, Start, start_of
from .company import Company
from .scenarios import Scenario, scenario_facts, value_scenarios

_SOURCE = "its own past growth and margins, extended by rule"
_YEARS, _FEWEST_YEARS = 5, 3
# Few companies keep up more than this for ten years, in either direction.
_GROWTH_LIMITS = (-0.10, 0.20)


def mechanical_facts(company: Company) -> tuple[list[Fact], list[str]]:
    """All three or none, with a warning: a bull case without its bear case would mislead."""
    accounts = company.accounts
    if not (accounts and company.multiples and (start := start_of(accounts))):
        return [], []
    margins, past = _margins(accounts, start), _past_growth(accounts)
    if past is None or len(margins) < _FEWEST_YEARS:
        source = company.statements.source
        return [], [f"No mechanical scenarios: {source} has too few comparable years."]
    slow, fast = sorted((min(max(past, _GROWTH_LIMITS[0]), _GROWTH_LIMITS[1]), TERMINAL_GROWTH))
    # Quartiles, as no company stays at its best or its worst for ever.
    low, usual, high = quantiles(margins, method="inclusive")
    if low <= 0 or high > 1:
        span = f"{min(margins):.1%} to {max(margins):.1%}"
        return [], [f"No mechanical scenarios: its {start.method} ran from {span} of revenue."]
    cases = {"bear": (slow, low), "base": ((slow + fast) / 2, usual), "bull": (fast, high)}
    scenarios = [
        Scenario(name=f"mechanical {name}", growth_pct=_points(growth), margin_pct=_points(margin))
        for name, (growth, margin) in cases.items()
    ]
    values, _ = value_scenarios(company, start, scenarios)
    worth = [each.value_per_share or 0 for each in values]
    if min(worth) <= 0 or worth != sorted(worth):
        return [], [
            "No mechanical scenarios: at its past returns, growth costs more than it earns."
        ]
    sheet = FactSheet(_SOURCE, company.prices.last.date, company.instrument.currency or "")
    return scenario_facts(sheet, values), []


def is_mechanical(fact: Fact) -> bool:
    return fact.source == _SOURCE


def _past_growth(accounts: Accounts) -> float | None:
    """Of revenue, a year, over five fiscal years or else three."""
    for newest in accounts.periods("year")[:1]:
        for years in (_YEARS, _FEWEST_YEARS):
            if (growth := accounts.growth_over(newest, "revenue", years)) is not None:
                return growth
    return None


def _margins(accounts: Accounts, start: Start) -> list[float]:
    """Of the trailing year, and of each fiscal year as it was first filed."""
    margins = {}
    for year in accounts.periods("year")[:_YEARS]:
        filed_at = [*year.versions][-1].known_at
        then = filed_at and accounts.known_at(filed_at)
        if then and (its := start_of(then)) and its.method == start.method:
            margins[its.end] = its.margin
    return [*(margins | {start.end: start.margin}).values()]


def _points(fraction: float) -> float:
    """Rounded, so that the assumption that is shown is the one that was used."""
    return float(f"{fraction * 100:.3g}")
