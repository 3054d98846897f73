"""How likely a Hold is to be right by chance. Without it, a model takes Hold for the safe call."""

from ...core.facts import FactSheet
from ...core.ratings import hold_band
from ...core.services import Services
from ..methods.horizon import USUAL_VOLATILITY_PCT, typical_move, volatility_for
from ..methods.levels import RANGE_IF_UNKNOWN
from ..methods.odds import chance_of_a_right_hold
from ..methods.sizing import EXPOSURE_IF_UNKNOWN_PCT
from ..record.catalogue import HOLD_BAND, HOLD_CHANCE, TYPICAL_MOVE
from ..record.run import Run
from . import Gathered, Stages

_ASSUMED = (
    "These prices give no measure of volatility. Where the rules lack one, they assume "
    f"{USUAL_VOLATILITY_PCT}% a year, a daily range of {RANGE_IF_UNKNOWN:.0%} and an exposure of "
    f"{EXPOSURE_IF_UNKNOWN_PCT}%, so their levels and size are guesses."
)


async def gather(services: Services, run: Run, stages: Stages) -> Gathered:
    horizon = run.options.horizon_days
    sheet = FactSheet("the desk's scoring rule", run.date)
    sheet.add(HOLD_BAND, hold_band(horizon))
    if volatility_for(run, horizon):
        sheet.add(HOLD_CHANCE, chance_of_a_right_hold(run, horizon))
        if run.options.long_horizon:
            sheet.add(TYPICAL_MOVE, typical_move(run, horizon), "either way, over the horizon")
    elif run.driver == "rules":
        return Gathered(sheet.facts, [_ASSUMED])
    return Gathered(sheet.facts)
