"""A swing trade, and the gates that it must pass whoever proposes it."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from ...core.facts import format_price
from ...core.ratings import Action
from ...market.catalogue.events import NEXT_EARNINGS
from ..record.annex import Annex
from ..record.answers import Confidence, Paragraph, Point, Price, Sentence, StageAnswer
from ..record.run import Run
from .levels import market_price

SetupType = Literal["pullback", "catalyst", "none"]

_CATALYSTS: set[tuple[Action, SetupType]] = {("BUY", "catalyst"), ("SELL", "catalyst")}
_PERMITS: dict[str, set[tuple[Action, SetupType]]] = {
    "trending_up": {("BUY", "pullback"), *_CATALYSTS},
    "trending_down": {("SELL", "pullback"), *_CATALYSTS},
    "ranging": _CATALYSTS,
    "volatile": set(),
    "unknown": set(),
}
_CATALYST_TOPICS = ("news", "web", "events")
# An entry may be one daily range from the market, or this share of the price if that is more.
MIN_ENTRY_REACH = 0.02
# A stop nearer to the entry than this is noise, and would pass any reward to risk.
MIN_STOP_IN_RANGES = 0.5


class SwingTrade(StageAnswer):
    action: Annotated[Action, BeforeValidator(lambda a: a.upper() if isinstance(a, str) else a)]
    setup_type: SetupType
    conviction: Confidence
    holding_period_days: int = Field(ge=1)
    entry_price: Price | None = None
    stop_loss: Price | None = None
    take_profit: Price | None = None
    thesis: Paragraph
    key_drivers: list[Point] = Field(max_length=4)
    exit_conditions: list[Sentence] = Field(default=[], max_length=4)

    @property
    def levels(self) -> tuple[float, float, float] | None:
        entry, stop, target = self.entry_price, self.stop_loss, self.take_profit
        return (entry, stop, target) if entry and stop and target else None

    @property
    def risk_reward(self) -> float | None:
        """Signed, so that a target on the stop's side is never a reward."""
        if self.levels is None or self.entry_price == self.stop_loss:
            return None
        entry, stop, target = self.levels
        return (target - entry) / (entry - stop)


class Gates(BaseModel):
    model_config = ConfigDict(defer_build=True)

    regime: str
    daily_range: float | None
    min_risk_reward: float
    max_holding_days: int
    conviction_threshold: float

    def permitted(self) -> str:
        trades = [f"{action} on a {setup}" for action, setup in sorted(_PERMITS[self.regime])]
        return ", ".join([*trades, "HOLD"]) if trades else "HOLD only"

    def entry_reach(self, run: Run) -> float:
        return max(self.daily_range or 0, market_price(run) * MIN_ENTRY_REACH)

    def earnings_check(self, run: Run) -> str:
        due = run.value(NEXT_EARNINGS)
        if due is None:
            reports = run.instrument is None or run.instrument.kind == "stock"
            return "not made: no date of results is known" if reports else "reports no results"
        if due > self.max_holding_days:
            return "clear: no results within the longest hold"
        return "results are due: end the trade before them, or cite them as its catalyst"

    def objections(self, trade: SwingTrade, run: Run) -> list[str]:
        """Every gate that refuses the trade, with what would pass it."""
        found = []
        if trade.holding_period_days > self.max_holding_days:
            found.append(f"holding_period_days is over the cap of {self.max_holding_days}.")
        if trade.action == "HOLD":
            given = (trade.entry_price, trade.stop_loss, trade.take_profit)
            if any(given) or trade.setup_type != "none":
                found.append("A HOLD opens no trade: give setup_type none, and no levels.")
            return found
        if (trade.action, trade.setup_type) not in _PERMITS[self.regime]:
            found.append(f"The regime is {self.regime}, which permits: {self.permitted()}.")
        if trade.conviction < self.conviction_threshold:
            found.append(f"conviction is under the threshold of {self.conviction_threshold:g}.")
        return [*found, *_event_objections(trade, run), *self._level_objections(trade, run)]

    def _level_objections(self, trade: SwingTrade, run: Run) -> list[str]:
        if trade.levels is None:
            return ["A trade needs entry_price, stop_loss and take_profit."]
        (entry, stop, target), price = trade.levels, market_price(run)
        low, high = (stop, target) if trade.action == "BUY" else (target, stop)
        if not low < entry < high:
            order = "<" if trade.action == "BUY" else ">"
            return [f"A {trade.action} needs stop_loss {order} entry_price {order} take_profit."]
        found, market = [], f"the market at {format_price(price)}"
        # Facts show the reach rounded, and an entry at the figure shown must pass.
        if abs(entry - price) > (reach := self.entry_reach(run)) * 1.01:
            found.append(f"entry_price must be within {format_price(reach)} of {market}.")
        elif not low < price < high:
            found.append(f"stop_loss and take_profit must lie on either side of {market}.")
        if abs(entry - stop) < (least := MIN_STOP_IN_RANGES * (self.daily_range or 0)) * 0.99:
            found.append(f"stop_loss must be at least {format_price(least)} from entry_price.")
        if (ratio := trade.risk_reward or 0) < self.min_risk_reward - 1e-9:
            found.append(
                f"Reward to risk is {ratio:.4g}, under the minimum of {self.min_risk_reward:g}."
            )
        return found


def _event_objections(trade: SwingTrade, run: Run) -> list[str]:
    found, catalyst = [], trade.setup_type == "catalyst"
    cited = run.cited(fact_id for driver in trade.key_drivers for fact_id in driver.facts)
    if catalyst and not any(fact.topic in _CATALYST_TOPICS for fact in cited):
        found.append("A catalyst trade must cite its article or event in key_drivers.")
    due = run.value(NEXT_EARNINGS)
    on_results = catalyst and any(fact.id == NEXT_EARNINGS for fact in cited)
    if due is not None and due <= trade.holding_period_days and not on_results:
        found.append(
            f"Results are due in {due:.0f} session(s), inside the holding period. End the trade "
            "before them, or make it a catalyst trade that cites next_earnings."
        )
    return found


GATES = Annex("swing", Gates.model_validate)


def gates_of(run: Run) -> Gates:
    gates = GATES.of(run)
    assert gates is not None, "the run must have a swing trader"
    return gates
