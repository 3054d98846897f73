"""The settings that one run may override. None of them is a path or an endpoint."""

from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator, Field, field_validator

from .fields import Group, Name, split_list

Driver = Literal["client", "model", "rules"]
Domain = Literal["market", "fundamentals", "news", "sentiment", "macro"]
# From a quarter on, the desk invests and does not trade.
LONG_HORIZON = 63
Preset = Literal["trusttrade"]
PRESETS: dict[str, dict[str, Any]] = {
    "trusttrade": {"mode": "trusttrade", "research_stage": "debate", "risk_stage": "none"},
}
_OTHER_NAMES = {
    "price": "market",
    "social": "sentiment",
    "macro_fundamentals": "macro",
    "macro_news": "macro",
}


def _domains(value: Any) -> Any:
    """Aliases resolved, in the desk's order, so that equal choices make equal runs."""
    value = split_list(value)
    if not isinstance(value, list | tuple):
        return value
    names = {str(item).strip().lower().removesuffix("_analyst") for item in value}
    names = {_OTHER_NAMES.get(name, name) for name in names}
    known = get_args(Domain)
    return [name for name in known if name in names] + sorted(names - set(known))


class Options(Group):
    selected_analysts: Annotated[
        tuple[Domain, ...], Field(min_length=1), BeforeValidator(_domains)
    ] = ("market", "fundamentals", "news", "sentiment")
    """Which analysts sit."""
    research_stage: Literal["researcher", "debate", "none"] = "researcher"
    """One researcher, a bull and bear debate with a judge, or neither."""
    risk_stage: Literal["debate", "none"] = "debate"
    """Whether the risk team debates the trader's plan."""
    max_debate_rounds: int = Field(1, ge=1, le=5)
    """Rounds of the research debate."""
    max_risk_discuss_rounds: int = Field(1, ge=1, le=5)
    """Rounds of the risk debate."""
    # The default is not stored, so a run of format 1 still matches the call that resumes it.
    debate_order: Literal["in_turn", "together"] = Field(
        "in_turn", exclude_if=lambda order: order == "in_turn"
    )
    """together is faster: a round's speakers answer at once, and hear only earlier rounds."""
    mode: Literal["base", "trusttrade"] = "base"
    """trusttrade passes on only claims that several seats corroborate."""
    analyst_seats: int | None = Field(None, ge=2, le=4)
    """Answers per analyst in trusttrade mode; 2 if unset."""
    swing_trader_enabled: bool = False
    """Add a swing trade after the final decision."""
    knowledge_base_enabled: bool = True
    """Put wiki passages in the last briefs."""
    research_web_search: bool = True
    """Let the researcher search the web, for today only."""
    horizon_days: int = Field(10, ge=1, le=252)
    """Sessions after which the call is scored."""
    output_language: str = Field("English", min_length=2, max_length=40, pattern=r"^[\w ()-]+$")
    """The language of answers."""
    memory_id: Name | None = None
    """A separate decision history."""
    depot_id: Name | None = None
    """The paper depot whose holdings the desk sees."""

    @field_validator(
        "max_debate_rounds",
        "max_risk_discuss_rounds",
        "analyst_seats",
        "horizon_days",
        mode="before",
    )
    @classmethod
    def _not_a_boolean(cls, value: Any) -> Any:
        if isinstance(value, bool):
            raise ValueError("give a whole number, not true or false")
        return value

    @property
    def seats(self) -> int:
        return (self.analyst_seats or 2) if self.mode == "trusttrade" else 1

    @property
    def long_horizon(self) -> bool:
        return self.horizon_days >= LONG_HORIZON
