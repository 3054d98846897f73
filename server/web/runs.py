"""The list of runs, starting one, and its progress until there is a note to show."""

from dataclasses import dataclass
from typing import get_args

from ...agents.engine import pipeline
from ...agents.engine.desk import Desk
from ...agents.record.run import Run, Status, Step
from ...agents.reports.markdown import author_of, title_of
from ...agents.reports.page import run_page
from ...agents.reports.run_list import run_list
from ...agents.reports.warnings import open_warnings
from ...agents.stages import STAGES
from ...core.background import Workload
from ...core.errors import BadInput
from .visit import Redirect, Visit

_LAST_PAGE = 100_000


@dataclass(frozen=True)
class _Progress:
    title: str
    is_next: bool
    # Both are None until it has answered.
    digest: str | None
    author: str | None


async def listing(visit: Visit) -> str:
    statuses, asked = get_args(Status), visit.text("status")
    if asked not in (None, *statuses):
        raise BadInput(f"A run's status is one of {', '.join(statuses)}. Choose one of those.")
    status = next((each for each in statuses if each == asked), None)
    number = visit.whole_number("page", 1, _LAST_PAGE)
    found = await run_list(visit.services, visit.text("of"), status, number)
    return visit.render("runs.html", found=found, page=number, statuses=statuses)


async def page(visit: Visit) -> str:
    # Like get_run, this takes over a run whose process has died.
    run = await visit.services.get(Desk).wait(visit.given["run_id"], 0)
    # A run that can go on has a page of its own in the browser, to follow, cancel or resume it.
    if run.is_over or visit.site is None or visit.text("note"):
        return await run_page(visit.services, run, visit.site, visit.panel)
    steps = pipeline.all_steps(run) if run.instrument else []
    ready = pipeline.ready(run)
    shown, later = open_warnings(run)
    return visit.render(
        "progress.html",
        run=run,
        steps=[_progress(run, step, step in ready) for step in steps],
        warnings=shown + later,
    )


async def start(visit: Visit) -> Redirect:
    driver = visit.text("driver")
    if driver not in ("rules", "model"):
        raise BadInput("A page starts a run by rules or by the server's model. Choose one.")
    usual = visit.services.settings.horizon_days
    update = await visit.services.get(Desk).analyze(
        visit.text("ticker") or "",
        visit.text("date"),
        driver=driver,
        options={"horizon_days": visit.whole_number("horizon", usual, 252)},
        wait_seconds=0,
    )
    return Redirect(f"/runs/{update.run.run_id}")


async def cancel(visit: Visit) -> Redirect:
    run = await visit.services.get(Desk).cancel(visit.given["run_id"])
    return Redirect(f"/runs/{run.run_id}")


async def resume(visit: Visit) -> Redirect:
    desk, run_id = visit.services.get(Desk), visit.given["run_id"]
    with visit.services.get(Workload).admit(run_id):
        if await desk.resume(run_id) is None:
            raise BadInput(f"{run_id} has nothing to go on from. Start a new run.")
        await desk.wait(run_id, 0)
    return Redirect(f"/runs/{run_id}")


def _progress(run: Run, step: Step, is_next: bool) -> _Progress:
    stage, entry = STAGES[step.stage], run.entry(step)
    digest = entry and stage.digest(stage.read(entry))
    return _Progress(title_of(run, step), is_next, digest, entry and author_of(entry))
