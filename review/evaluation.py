"""Trying a rule on scored runs: against luck, and against the champion that it would replace.

For the measures that are only shown, a call that the rule lets through is graded as an alert, and
one that it bars as a silence.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from statistics import fmean
from typing import Any

from ..core.errors import nearest
from ..core.services import Services
from ..memory.champions import Rule, RuleBook
from ..memory.sampling import MIN_PERIODS
from .cases import RuleCase, scored_cases
from .grades import grade_alert, grade_silence

AT_LEAST = {"sample_count": 20, "barred_count": 5, "periods": MIN_PERIODS}
AT_MOST = {"future_leakage_count": 0}


@dataclass(frozen=True)
class RuleMetrics:
    """A rate whose denominator is zero is None."""

    sample_count: int
    barred_count: int
    # Calls of the kind that the rule governs, left out because their run lacks one of its facts.
    missing_fact_count: int
    false_alert_rate: float | None
    missed_opportunity_rate: float | None
    future_leakage_count: int
    risk_contract_violation_rate: float | None
    # Mean return per call of the desk, a barred one counting as 0.
    mean_return_pct: float | None
    incumbent_mean_return_pct: float | None
    # Stretches of time as long as a call, among the sample.
    periods: int
    # What the rule adds to a governed call's return, over barring as many calls at random.
    effect_pct: float | None
    # Luck puts this above zero for at most 5% of worthless rules, however often they are tried.
    effect_low_pct: float | None


@dataclass(frozen=True)
class Evaluation:
    rule_id: str
    rule: str
    # The family's champion. Without one, the incumbent is the desk with no rule.
    incumbent_id: str | None
    all_cases: RuleMetrics
    # Runs dated after the proposal: the only ones that its author cannot have fitted it to.
    after_proposal: RuleMetrics
    # Why promotion is not recommended: a reason for each code. Empty if it is.
    blockers: dict[str, str]
    is_champion: bool

    def data(self) -> dict[str, Any]:
        return asdict(self) | {"promotion_recommended": not self.blockers}


async def evaluate(services: Services, rule_id: str, memory_id: str | None) -> Evaluation:
    """Evaluate a rule, and log the result."""
    book = services.get(RuleBook)
    standing = await book.standing(rule_id)
    rule = standing.rule
    others = (each.rule for each in await book.champions() if each.rule.id != rule_id)
    incumbent = next((other for other in others if other.family == rule.family), None)
    fact_ids = [*rule.fact_ids, *(incumbent.fact_ids if incumbent else ())]
    cases, seen = await scored_cases(services, memory_id, fact_ids)
    metrics = measure(rule, incumbent, cases)
    blockers = blockers_of(metrics)
    if seen and (unknown := [name for name in rule.fact_ids if name not in seen]):
        blockers["unknown_fact"] = f"No scored run has {unknown[0]}.{nearest(unknown[0], seen)}"
    later = measure(rule, incumbent, [case for case in cases if case.as_of > standing.proposed_at])
    against, reigns = incumbent and incumbent.id, standing.state == "promoted"
    result = Evaluation(rule_id, str(rule), against, metrics, later, blockers, reigns)
    await book.record(rule_id, result.data(), passed=not blockers)
    return result


def measure(rule: Rule, incumbent: Rule | None, cases: Sequence[RuleCase]) -> RuleMetrics:
    governed = [case for case in cases if case.action == rule.bars]
    sample = [case for case in governed if rule.fires(case.value) is not None]
    barred = [case for case in sample if _bars(rule, case)]
    allowed = [case for case in sample if not _bars(rule, case)]
    periods, effect, effect_low = _effect(rule, sample)
    return RuleMetrics(
        sample_count=len(sample),
        barred_count=len(barred),
        missing_fact_count=len(governed) - len(sample),
        false_alert_rate=_mean([grade_alert(c.gain, c.worst) == "false_alert" for c in allowed]),
        missed_opportunity_rate=_mean([grade_silence(c.gain) != "true_silent" for c in barred]),
        future_leakage_count=sum(_leaks(rule, case) for case in sample),
        risk_contract_violation_rate=_mean([not case.has_stop for case in allowed]),
        mean_return_pct=_mean([0 if _bars(rule, c) else c.gain * 100 for c in cases]),
        incumbent_mean_return_pct=_mean(
            [0 if _bars(incumbent, c) else c.gain * 100 for c in cases]
        ),
        periods=periods,
        effect_pct=effect,
        effect_low_pct=effect_low,
    )


def _effect(rule: Rule, sample: Sequence[RuleCase]) -> tuple[int, float | None, float | None]:
    # The server imports this module as it starts, and must not load NumPy then.
    import numpy as np

    from ..memory.luck import GrowingSample, beyond_luck, horizon_classes

    horizons = [case.horizon for case in sample]
    growing = GrowingSample([case.span for case in sample], horizons)
    barred = np.array([_bars(rule, case) for case in sample], float)
    saved = np.array([-case.gain * 100 for case in sample])
    effect = growing.mean(beyond_luck(barred, saved, horizon_classes(horizons)))
    if effect is None:
        return growing.periods, None, None
    return growing.periods, float(effect.mean), effect.interval[0]


def blockers_of(metrics: RuleMetrics) -> dict[str, str]:
    values, blockers = asdict(metrics), {}
    for name, least in AT_LEAST.items():
        if values[name] < least:
            blockers[name] = f"{name} is {values[name]}, and must be at least {least}."
    for name, most in AT_MOST.items():
        if values[name] > most:
            blockers[name] = f"{name} is {values[name]}, and must be at most {most}."
    if metrics.effect_low_pct is not None and metrics.effect_low_pct <= 0:
        blockers["effect_within_luck"] = (
            f"It adds {metrics.effect_pct:+z.2f}% a call over barring as many at random, and the "
            f"true effect may be as low as {metrics.effect_low_pct:+z.2f}%."
        )
    own, theirs = metrics.mean_return_pct, metrics.incumbent_mean_return_pct
    if own is not None and theirs is not None and own <= theirs:
        blockers["no_better_than_incumbent"] = (
            f"Calls return {own:+.2f}% on average under it, and {theirs:+.2f}% under the incumbent."
        )
    return blockers


def _bars(rule: Rule | None, case: RuleCase) -> bool:
    return rule is not None and rule.bars == case.action and bool(rule.fires(case.value))


def _leaks(rule: Rule, case: RuleCase) -> bool:
    dates = (case.facts[name].date for name in rule.fact_ids if name in case.facts)
    return any(date is not None and date > case.date for date in dates)


def _mean(values: Sequence[float]) -> float | None:
    return fmean(values) if values else None
