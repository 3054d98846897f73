"""The caller's bear, base and bull assumptions, as values per share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from ...core.errors import BadInput, clip
from ...core.facts import Fact, FactSheet
from ..catalogue.fundamentals import MARKET_CAP
from ..catalogue.valuation import SCENARIO_UPSIDE, SCENARIO_VALUE
from . import cash_flows
from .cash_flows import Forecast, Start
from .company import Company
from .segments import slug

MAX_SCENARIOS = 5
_LIMITS = {
    "growth_pct": (-50, 100),
    "margin_pct": (0, 100),
    "years": (1, 30),
    "discount_pct": (2, 40),
    "terminal_growth_pct": (-10, 6),
}


class Scenario(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    name: str
    growth_pct: float = Field(description="Of revenue, a year.")
    margin_pct: float | None = Field(
        None, description="Owners' cash over revenue; default today's."
    )
    years: int = cash_flows.YEARS
    discount_pct: float = cash_flows.DISCOUNT * 100
    terminal_growth_pct: float = cash_flows.TERMINAL_GROWTH * 100


@dataclass(frozen=True)
class ScenarioValue:
    name: str
    growth_pct: float
    margin_pct: float | None
    years: int
    discount_pct: float
    terminal_growth_pct: float
    # In the listing's currency, as the price is.
    value_per_share: float | None = None
    upside_pct: float | None = None
    # How much of the value comes after the forecast years.
    terminal_share_pct: float | None = None

    @property
    def assumed(self) -> str:
        return (
            f"assuming growth of {self.growth_pct:.3g}% for {self.years} years, then "
            f"{self.terminal_growth_pct:g}%, a margin of {self.margin_pct or 0:.3g}%, discounted "
            f"at {self.discount_pct:g}%"
        )


def value_scenarios(
    company: Company, start: Start | None, scenarios: Sequence[Scenario]
) -> tuple[list[ScenarioValue], list[str]]:
    """One for each scenario, and warnings about those that have no value."""
    _check(scenarios)
    market_value = company.multiples.get(MARKET_CAP)
    close = company.prices.last.close
    values, warnings = [], []
    for each in scenarios:
        warnings += _like_fractions(each)
        stated: dict[str, Any] = each.model_dump() | {"name": " ".join(each.name.split())}
        if start is None or market_value is None:
            values.append(ScenarioValue(**stated))
            warnings.append("The scenarios have no value: the other warnings say what is lacking.")
            continue
        margin = start.margin if each.margin_pct is None else each.margin_pct / 100
        rates = each.discount_pct / 100, each.terminal_growth_pct / 100
        forecast = Forecast(each.growth_pct / 100, margin, each.years, *rates)
        early, late = cash_flows.present_values(start, forecast)
        stated["margin_pct"] = margin * 100 if each.margin_pct is None else each.margin_pct
        if early + late <= 0:
            values.append(ScenarioValue(**stated))
            warnings.append(
                f"The scenario {slug(each.name)} has no value: at a margin of {margin:.1%} it "
                "leaves owners no cash. Give a higher margin_pct."
            )
            continue
        # Through the market value, so that currency, receipts and splits are as in the price.
        worth = (early + late) / market_value.value
        values.append(
            ScenarioValue(
                **stated,
                value_per_share=worth * close,
                upside_pct=(worth - 1) * 100,
                terminal_share_pct=100 * late / (early + late),
            )
        )
    return values, warnings


def scenario_facts(
    sheet: FactSheet, values: Sequence[ScenarioValue], suffix: str = ""
) -> list[Fact]:
    for each in values:
        name = slug(each.name) + suffix
        sheet.add(SCENARIO_VALUE.member(name=name), each.value_per_share, each.assumed)
        if each.upside_pct is not None:
            sheet.add(SCENARIO_UPSIDE.member(name=name), each.upside_pct / 100)
    return sheet.facts


def _like_fractions(scenario: Scenario) -> list[str]:
    """Such rates are allowed, but 0.07 is more often meant as 7%."""
    return [
        f"{slug(scenario.name)}: {key} is read as {value:g}%. For {value:.1%}, write "
        f"{value * 100:g}."
        for key in ("growth_pct", "margin_pct", "terminal_growth_pct")
        if 0 < abs(value := getattr(scenario, key) or 0) < 0.5
    ]


def _check(scenarios: Sequence[Scenario]) -> None:
    if len(scenarios) > MAX_SCENARIOS:
        raise BadInput(f"That is {len(scenarios)} scenarios. Give at most {MAX_SCENARIOS}.")
    names = [slug(each.name) for each in scenarios]
    for each, name in zip(scenarios, names, strict=True):
        if not name or len(each.name) > 30 or names.count(name) > 1:
            raise BadInput(
                f"The scenario {clip(each.name)!r} needs a name of its own, of up to 30 Latin "
                "letters or digits, such as bear, base or bull."
            )
        for key, (low, high) in _LIMITS.items():
            if (value := getattr(each, key)) is not None and not low <= value <= high:
                hint = " Write 9 for 9%." if key.endswith("_pct") else ""
                raise BadInput(f"{name}: {key} is {value:g}. Give {low} to {high}.{hint}")
        if round(each.discount_pct - each.terminal_growth_pct, 6) < 1:
            raise BadInput(
                f"{name}: discount_pct must be at least a point above terminal_growth_pct, or the "
                "value has no bound. Raise the one, or lower the other."
            )
