"""Running a sweep's cells through an executor, or estimating them."""

from collections.abc import Callable
from concurrent.futures import Executor, Future, as_completed
from pathlib import Path

from ...agents.engine.drivers import models_for
from ...core.errors import clip
from ...core.services import Services
from ...core.settings import Settings
from ..backtest.estimate import Estimate, estimate
from ..backtest.files import ANSWERS, save
from ..backtest.results import BacktestReport
from ..backtest.run import run_backtest
from ..recording import Recording, open_recording
from ..tasks import Task, TaskResult, run_task, task_for
from .comparison import Finished
from .findings import SweepFindings
from .manifest import Cell, Manifest

CellResult = TaskResult[BacktestReport]


def settings_for(cell: Cell, settings: Settings) -> Settings:
    own = settings.llm_provider or ("openai_compatible" if settings.backend_url else "ollama")
    # The configured URL belongs to the configured provider: send no other provider's key there.
    elsewhere = cell.settings.get("llm_provider", own) != own
    return settings.replace(**cell.settings, **({"backend_url": None} if elsewhere else {}))


def run_cell(task: Task) -> CellResult:
    return run_task(task, run_backtest)


def tasks_for(
    cells: list[Cell],
    settings: Settings,
    folder: Path,
    *,
    local: bool,
    env_file: Path | None = None,
    replay: bool = False,
    fresh: bool = False,
) -> list[Task]:
    if local and not replay:
        # A missing key shows now, and not once for each cell.
        for cell in (cell for cell in cells if cell.plan.uses_model):
            models_for(settings_for(cell, settings), settings.options(cell.plan.options))
    tasks = []
    for cell in cells:
        recording = open_recording(
            folder / "cells" / cell.name / ANSWERS, replay=replay, fresh=fresh
        )
        own = settings_for(cell, settings)
        tasks.append(task_for(cell.plan, own, recording, local=local, env_file=env_file))
    return tasks


def run_sweep(
    manifest: Manifest,
    cells: list[Cell],
    tasks: list[Task],
    executor: Executor,
    on_cell: Callable[[int, Cell, str | None], None] | None = None,
) -> SweepFindings:
    """A cell that fails stops no other. `on_cell` is told the count, the cell and its error."""
    futures = {executor.submit(run_cell, task): index for index, task in enumerate(tasks)}
    outcomes: dict[int, CellResult] = {}
    for future in as_completed(futures):
        index = futures[future]
        outcome = outcomes[index] = _outcome_of(future)
        path = tasks[index].answers_path
        Recording(path).add(outcome.records)
        if outcome.result is not None:
            save(outcome.result, path.parent, page=False)
        if on_cell:
            on_cell(len(outcomes), cells[index], outcome.error)
    ordered = [(cell, outcomes[index]) for index, cell in enumerate(cells)]
    return SweepFindings(
        manifest,
        cells,
        finished=[Finished(cell, outcome.result) for cell, outcome in ordered if outcome.result],
        failed={cell.name: outcome.error for cell, outcome in ordered if outcome.error},
        asked=sum(outcome.asked for outcome in outcomes.values()),
        replayed=sum(outcome.replayed for outcome in outcomes.values()),
    )


def _outcome_of(future: Future[CellResult]) -> CellResult:
    try:
        return future.result()
    except Exception as error:
        # A dead process, a lost cluster or a bug. The other cells' work must still be kept.
        return TaskResult(
            None, f"Its worker failed ({type(error).__name__}: {clip(str(error), 200)})", {}
        )


async def estimate_cells(cells: list[Cell], settings: Settings) -> list[Estimate]:
    """Cells that differ only in model, memory or repeat have the same sample briefs."""
    known: dict[str, Estimate] = {}
    plans = [cell.plan.model_copy(update={"repeat": 0, "memory": False}) for cell in cells]
    async with Services(settings) as services:
        for plan in plans:
            if plan.model_dump_json() not in known:
                known[plan.model_dump_json()] = await estimate(services, plan)
    return [known[plan.model_dump_json()] for plan in plans]
