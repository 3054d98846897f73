"""A backtest from its plan to its report."""

import anyio.to_thread
import numpy as np

from ...agents.engine.drivers import models_for
from ...core.services import Services
from ...core.settings import Settings
from ..blind import OPTIONS_OFF
from ..past import throwaway_desk
from ..recording import Recording
from .baselines import Baseline
from .desk import DeskStrategy, staffing_for
from .outlook import Grid, momentum_warnings, outlook_of
from .plan import BASELINE, BacktestPlan
from .results import BacktestReport, Timeline, report_on
from .simulation import History, Progress, simulate
from .tape import Tape, load_tape
from .universe import Workers, run_universe


def settled(plan: BacktestPlan, settings: Settings) -> BacktestPlan:
    """The plan with the driver and every option that the settings supply written into it."""
    options = settings.options(plan.options).model_dump(
        mode="json", exclude={"memory_id", "depot_id"}, exclude_none=True
    )
    if plan.case_by_case:
        plan = plan.model_copy(update={"memory": False, "fractional": True})
    if "desk" not in plan.strategies:
        return plan.model_copy(update={"driver": None, "options": {}})
    if options["mode"] == "base":
        options.pop("analyst_seats", None)
    if plan.blind:
        plan = plan.model_copy(update={"memory": False})
        options |= dict.fromkeys(OPTIONS_OFF, False)
    driver = plan.driver or settings.unattended_driver
    return plan.model_copy(update={"driver": driver, "options": options})


async def run_backtest(
    services: Services,
    plan: BacktestPlan,
    recording: Recording | None = None,
    progress: Progress | None = None,
    workers: Workers | None = None,
) -> BacktestReport:
    """Only a universe or a sample can use `workers`: elsewhere each day depends on the last."""
    plan, recording = settled(plan, services.settings), recording or Recording()
    if plan.uses_model:
        models_for(services.settings, services.settings.options(plan.options))
    if plan.case_by_case:
        return await run_universe(services, plan, recording, progress, workers)
    tape = await load_tape(services, plan)
    grid = await anyio.to_thread.run_sync(_grid, plan, tape)
    histories = []
    for name in plan.contenders:
        if name == "desk":
            history = await _run_desk(services, plan, tape, recording, progress)
            history.scores = grid.scores_of(history.decisions)
        elif name == BASELINE:
            history = await simulate(name, None, plan, tape, progress)
        else:
            rule = await anyio.to_thread.run_sync(Baseline, name, plan, tape, grid)
            history = await simulate(name, rule, plan, tape, progress)
            decided = np.isfinite(grid.scores_of(history.decisions))
            history.scores = np.where(decided, rule.scores, np.nan)
            if name == "momentum":
                history.warnings += momentum_warnings(grid, decided)
        histories.append(history)
    timeline = Timeline(tape.sessions, tape.sessions_a_year, tape.currency, tape.warnings)
    return await anyio.to_thread.run_sync(report_on, plan, timeline, grid, histories)


def _grid(plan: BacktestPlan, tape: Tape) -> Grid:
    due = tape.decision_days(plan.every)
    days, last = list(due), tape.sessions[-1]
    outlooks = {
        ticker: outlook_of(track, days, [ticker in due[day] for day in days], plan.span, last)
        for ticker, track in tape.tracks.items()
    }
    return Grid.of(days, tape.sessions, plan.span, outlooks)


async def _run_desk(
    services: Services,
    plan: BacktestPlan,
    tape: Tape,
    recording: Recording,
    progress: Progress | None,
) -> History:
    async with throwaway_desk(services, staffing_for(services, plan, recording)) as desk:
        strategy = DeskStrategy(desk, tape, plan.memory)
        history = await simulate("desk", strategy, plan, tape, progress)
    strategy.log.close(desk)
    strategy.log.write_into(history)
    return history
