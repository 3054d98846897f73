"""A backtest as a server's job. Started again, it continues from its recorded answers."""

from typing import Any

import anyio.to_thread
from pydantic_core import to_jsonable_python

from ...core.services import Services
from ..recording import open_recording
from .estimate import estimate
from .files import ANSWERS, default_folder, save
from .plan import BacktestPlan
from .run import run_backtest, settled
from .summary import describe, listed_under

MAX_WARNINGS = 20


async def backtest(services: Services, plan: dict[str, Any], dry_run: bool) -> dict[str, Any]:
    chosen = settled(BacktestPlan.model_validate(plan), services.settings)
    if dry_run:
        found = await estimate(services, chosen)
        return {"text": str(found), "dry_run": True} | vars(found)
    folder = default_folder(services.settings, chosen)
    recording = await anyio.to_thread.run_sync(open_recording, folder / ANSWERS)
    report = await run_backtest(services, chosen, recording)
    files = await anyio.to_thread.run_sync(save, report, folder)
    if (left_out := len(report.warnings) - MAX_WARNINGS) > 0:
        report.warnings[MAX_WARNINGS:] = [f"{left_out} more warnings are in result.json."]
    text = f"{describe(report)}\n\n{listed_under('Files', list(files.values()))}"
    return to_jsonable_python(report.data | {"files": files, "text": text})
