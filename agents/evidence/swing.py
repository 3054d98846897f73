"""The swing trader's regime, levels and limits, frozen into the run with its evidence."""

from ...core.facts import FactSheet
from ...core.services import Services
from ...market.catalogue.technical import CLOSE
from ...market.facts.swing import swing_setup
from ...market.market import Market
from ..methods.swing_gates import GATES, Gates
from ..record.catalogue import (
    SWING_EARNINGS_CHECK,
    SWING_MAX_ENTRY_DISTANCE,
    SWING_MAX_HOLDING_DAYS,
    SWING_MIN_CONVICTION,
    SWING_MIN_REWARD_TO_RISK,
    SWING_PERMITTED,
)
from ..record.run import Run
from . import Gathered, Stages


async def gather(services: Services, run: Run, stages: Stages) -> Gathered:
    if not run.options.swing_trader_enabled:
        return Gathered()
    settings = services.settings
    view = await services.get(Market).view(run.ticker, run.as_of)
    setup = swing_setup(await view.current_prices(), run.facts)
    gates = Gates(
        regime=setup.regime,
        daily_range=setup.daily_range,
        min_risk_reward=settings.swing_trader_min_risk_reward,
        max_holding_days=settings.swing_trader_max_holding_days,
        conviction_threshold=settings.swing_trader_conviction_threshold,
    )
    sheet = FactSheet("the swing trader's gates", run.date, run.facts[CLOSE].unit)
    sheet.add_text(SWING_PERMITTED, gates.permitted())
    sheet.add_text(SWING_EARNINGS_CHECK, gates.earnings_check(run))
    sheet.add(SWING_MIN_REWARD_TO_RISK, gates.min_risk_reward)
    sheet.add(SWING_MIN_CONVICTION, gates.conviction_threshold)
    sheet.add(SWING_MAX_HOLDING_DAYS, gates.max_holding_days, "sessions")
    sheet.add(SWING_MAX_ENTRY_DISTANCE, gates.entry_reach(run), "from the market")
    return Gathered([*setup.facts, *sheet.facts], annex=GATES.holding(gates))
