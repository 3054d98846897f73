"""What a rebalance does to a depot's risk, as JSON and as Markdown."""

from itertools import combinations
from typing import TypedDict

from ..core.formats.markdown import table
from .exposure import CORRELATION_SESSIONS, correlation
from .ledger import Valuation
from .pricing import abridged
from .risk import USUAL_SHOCK_PCT, figures_of
from .risk_model import UNKNOWN_SECTOR, RiskModel

# Two holdings that move together this closely are nearly one. They are warned of from this weight.
_AS_ONE, _LARGE_PAIR = 0.8, 0.2


class Riskiest(TypedDict):
    ticker: str
    pct: float


class LargestSector(TypedDict):
    name: str
    pct: float


class RiskSummary(TypedDict):
    volatility_pct: float
    beta: float | None
    expected_shortfall_pct: float
    # In money.
    shock: float | None
    largest_risk: Riskiest | None
    largest_sector: LargestSector | None


class RiskChange(TypedDict):
    """Stored with an executed rebalance."""

    market: str | None
    sessions: int
    before: RiskSummary
    after: RiskSummary
    warnings: list[str]


def risk_change(
    model: RiskModel, before: Valuation, after: Valuation, currency: str
) -> tuple[RiskChange | None, list[str]]:
    """The figures before and after, and warnings. None where they cannot be measured."""
    held = {*before.values, *after.values}
    if not (held and before.equity and after.equity):
        return None, []
    if not model.has_history or not held <= model.window.series.keys():
        return None, ["The risk before and after is unknown: the holdings have too little history."]
    risk: RiskChange = {
        "market": model.market and model.market.ticker,
        "sessions": len(model.window.days),
        "before": _summary(model, before, currency),
        "after": _summary(model, after, currency),
        "warnings": model.warnings,
    }
    return risk, _pairs_bought(model, before, after)


def risk_change_text(risk: RiskChange | None, currency: str) -> str:
    if risk is None:
        return ""
    before, after = (_cells(risk[name], risk["market"], currency) for name in ("before", "after"))
    rows = [(name, before[name], after[name]) for name in after if before[name] or after[name]]
    figures = table(
        (f"Risk, over {risk['sessions']} sessions", "Before", "After"), rows, padded=True
    )
    return "\n\n".join([figures, *(f"Note: {warning}" for warning in risk["warnings"])])


def _summary(model: RiskModel, valuation: Valuation, currency: str) -> RiskSummary:
    figures = figures_of(model, valuation, currency)
    shares = (
        Riskiest(ticker=each.ticker, pct=each.risk_share_pct)
        for each in figures.positions
        if each.risk_share_pct
    )
    sectors = (
        LargestSector(name=each.name, pct=each.weight_pct)
        for each in figures.sectors
        if each.name not in ("Cash", UNKNOWN_SECTOR)
    )
    return {
        "volatility_pct": figures.volatility_pct,
        "beta": figures.beta,
        "expected_shortfall_pct": figures.expected_shortfall_pct,
        "shock": next((each.change for each in figures.scenarios), None),
        "largest_risk": next(shares, None),
        "largest_sector": next(sectors, None),
    }


def _cells(summary: RiskSummary, market: str | None, currency: str) -> dict[str, str]:
    beta, shock = summary["beta"], summary["shock"]
    riskiest, sector = summary["largest_risk"], summary["largest_sector"]
    return {
        "Volatility, a year": f"{summary['volatility_pct']:.1f}%",
        f"Beta to {market}": "" if beta is None or not market else f"{beta:z.2f}",
        "Expected shortfall, a day": f"{summary['expected_shortfall_pct']:z.1f}%",
        f"If {market} falls {-USUAL_SHOCK_PCT}%": (
            "" if shock is None else f"{shock:+z,.0f} {currency}"
        ),
        "Largest share of the risk": f"{riskiest['ticker']} {riskiest['pct']:.0f}%"
        if riskiest
        else "",
        "Largest sector": f"{sector['name']} {sector['pct']:.1f}%" if sector else "",
    }


def _pairs_bought(model: RiskModel, before: Valuation, after: Valuation) -> list[str]:
    window, warnings = model.window, []
    recent = {
        ticker: dict(list(zip(window.days, series.returns, strict=True))[-CORRELATION_SESSIONS:])
        for ticker, series in window.series.items()
        if ticker in after.values and series.own >= CORRELATION_SESSIONS
    }
    for pair in combinations(sorted(recent), 2):
        was, weight = (sum(map(each.weight, pair)) for each in (before, after))
        grew = any(after.values[t] > before.values.get(t, 0) for t in pair) and weight > was
        if grew and weight >= _LARGE_PAIR:
            together = correlation(recent[pair[0]], recent[pair[1]]) or 0
            if together >= _AS_ONE:
                warnings.append(
                    f"{' and '.join(pair)} move almost as one (correlation {together:.2f} over "
                    f"{CORRELATION_SESSIONS} sessions), and go from {was:.1%} to {weight:.1%} of "
                    "equity together."
                )
    return abridged(warnings)
