"""The stage protocol: start or resume a run, answer its stages, and wait for the server's."""

import asyncio
import datetime as dt
import hashlib
import json
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass
from typing import Any, Literal

from ...core.background import Workload
from ...core.errors import BadInput, DeskError
from ...core.services import Service, Services
from ...core.settings.options import Driver
from ...knowledge.documents.library import DocumentLibrary
from ...market.market import Market
from ...portfolio.store import DepotStore
from ..record.annex import Annex
from ..record.run import Run, Step
from ..stages import STAGES
from . import pipeline
from .drivers import models_for
from .opening import new_run
from .store import RunStore
from .worker import FINISH, Worker, due

OnProgress = Callable[[Run], Awaitable[None]]
# "recent": an unfinished run, or one that ended within REUSE_WINDOW.
Reuse = Literal["never", "unfinished", "recent"]

DATA_REVISION = Annex("data_revision", str)
REUSE_WINDOW = dt.timedelta(minutes=10)
PROGRESS_SECONDS = 5


@dataclass(frozen=True)
class RunUpdate:
    run: Run
    # The steps whose briefs the caller has not seen.
    unlocked: list[Step]
    # About this call, not about the run.
    notice: str | None = None
    # How many of the run's warnings the caller has been shown.
    warnings_seen: int = 0
    # The step that this call answered, or had the server answer.
    answered: Step | None = None


class Desk(Service):
    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._store = services.get(RunStore)
        self._worker = services.get(Worker)
        self._workload = services.get(Workload)

    async def analyze(
        self,
        ticker: str,
        date: str | dt.date | None = None,
        *,
        driver: Driver,
        options: Mapping[str, Any] | None = None,
        reuse: Reuse = "recent",
        wait_seconds: float | None = None,
        on_progress: OnProgress | None = None,
    ) -> RunUpdate:
        """Raises if the evidence cannot be had. A later failure is a run with status `failed`."""
        started = time.monotonic()
        with ExitStack() as place:

            def admit(run: Run) -> None:
                if run.status in ("running", "failed"):
                    place.enter_context(self._workload.admit(run.run_id))

            run, is_earlier = await self.open(ticker, date, driver, options, reuse, admit)
            notice = (
                f"This is the earlier run {run.run_id}, with the same inputs and "
                f"{len(run.entries)} answer(s) kept. Ask for a fresh run to start over."
            )
            left = None if wait_seconds is None else wait_seconds - (time.monotonic() - started)
            run = await self.wait(run.run_id, left, on_progress)
        return RunUpdate(run, pipeline.ready(run), notice if is_earlier else None)

    async def open(
        self,
        ticker: str,
        date: str | dt.date | None,
        driver: Driver,
        options: Mapping[str, Any] | None = None,
        reuse: Reuse = "recent",
        admit: Callable[[Run], None] = lambda _: None,
    ) -> tuple[Run, bool]:
        """The stored run for these inputs, and whether it is an earlier one. `wait` starts it."""
        chosen = self.settings.options(options)
        models = models_for(self.settings, chosen) if driver == "model" else []
        run = await new_run(self.services, ticker, date, driver, chosen)
        run.fresh = reuse == "never"
        if revision := await self.services.get(Market).source.revision(run.ticker):
            run.annex |= DATA_REVISION.holding(revision)
        fingerprint = await self._fingerprint(run, models)
        kept = await self._store.add(
            run, fingerprint, lambda old: self._stands_in(old, run, reuse), admit
        )
        if kept.status == "failed":
            kept = await self.resume(kept.run_id) or kept
        return kept, kept is not run

    async def resume(self, run_id: str) -> Run | None:
        """The run, reopened if it had failed. None if it has nothing to go on from."""
        async with self._store.editing(run_id) as run:
            if not _is_resumable(run):
                return None
            _reopen(run)
        return run

    async def wait(
        self,
        run_id: str,
        seconds: float | None,
        on_progress: OnProgress | None = None,
        until: Callable[[Run], bool] = lambda _: False,
    ) -> Run:
        """The run once the server has nothing left to do, or after `seconds`. The work goes on."""
        deadline = time.monotonic() + (float("inf") if seconds is None else seconds)
        while True:
            run = await self._store.load(run_id)
            tasks, left = self._worker.start(run), deadline - time.monotonic()
            if not tasks or left <= 0 or until(run):
                return run
            if on_progress is not None:
                await on_progress(run)
            finished, _ = await asyncio.wait(
                tasks, timeout=min(left, PROGRESS_SECONDS), return_when=asyncio.FIRST_COMPLETED
            )
            for task in finished:
                failure = None if task.cancelled() else task.result()
                if failure is not None and run.instrument is None:
                    raise failure

    async def work_on(
        self,
        run_id: str,
        stage: str,
        answer: Any = None,
        turn: int | None = None,
        driver: Driver | None = None,
        wait_seconds: float | None = None,
        on_progress: OnProgress | None = None,
    ) -> RunUpdate:
        """Take a stage's `answer`, or have `driver` give it, or with neither fetch its brief."""
        if answer is not None and driver in ("model", "rules"):
            raise BadInput(f"Give either an answer or driver={driver}, not both.")
        if answer is not None and STAGES[stage].computed:
            raise BadInput(f"{stage} is computed by the server. Call it with no answer.")
        parsed = None if answer is None else pipeline.parse_answer(stage, answer)
        run = await self.opened(run_id)
        before, seen = pipeline.ready(run), len(run.warnings)
        wants_brief = parsed is None and driver in (None, "client")
        own = [step for step in before if step.stage == stage]
        if wants_brief and turn is None and own:
            return RunUpdate(run, own, warnings_seen=seen)
        step = pipeline.find_step(run, stage, turn, parsed)
        repeated = run.entry(step) is not None
        if parsed is None and repeated:
            return RunUpdate(run, before, f"{stage} has already answered; get_report shows it.")
        if wants_brief:
            return RunUpdate(run, [step], warnings_seen=seen)
        if driver == "model":
            models_for(self.settings, run.options)
        # A client's answer is taken however busy the server is.
        with self._workload.admit(run_id) if parsed is None else nullcontext():
            async with self._store.editing(run_id) as stored:
                if stored.status == "cancelled":
                    raise BadInput(
                        f"{run_id} was cancelled. Call analyze_stock to start a new run."
                    )
                if parsed is not None:
                    pipeline.accept(stored, step, parsed, "client")
                elif driver is not None:
                    stored.assigned[step.key] = driver
                _reopen(stored)
            run = await self.wait(
                run_id, wait_seconds, on_progress, lambda run: _clients_turn(run, step)
            )
        # A repeated call probably lost its reply, so it gets every brief again.
        if repeated:
            notice = f"{stage} gave this answer in turn {step.turn}, so nothing changed."
            if own:
                notice += f" If it is meant for turn {own[0].turn} too, give turn={own[0].turn}."
            return RunUpdate(run, pipeline.ready(run), notice, answered=step)
        unlocked = [waiting for waiting in pipeline.ready(run) if waiting not in before]
        return RunUpdate(run, unlocked, warnings_seen=seen, answered=step)

    async def amend(self, run_id: str, stage: str, answer: Any, turn: int | None) -> RunUpdate:
        """Replace the failed claims of a client's answer. Every waiting brief is sent again."""
        if answer is None:
            raise BadInput("amend needs an answer that holds the corrected claims.")
        await self.opened(run_id)
        async with self._store.editing(run_id) as run:
            step, notice = pipeline.amend(run, stage, turn, answer)
        return RunUpdate(run, pipeline.ready(run), notice, answered=step)

    async def opened(self, run_id: str) -> Run:
        """The run, which must have its evidence."""
        run = await self.wait(run_id, 0)
        if run.instrument is not None:
            return run
        if run.status == "running":
            raise DeskError(f"{run_id} is still gathering its evidence. Wait with get_run.")
        raise BadInput(
            f"{run_id} has no evidence: {run.error or run.status} Call analyze_stock again."
        )

    async def cancel(self, run_id: str) -> Run:
        async with self._store.editing(run_id) as run:
            # After the last answer, its calls may be in memory already.
            if run.status == "done" or FINISH in due(run):
                raise BadInput(
                    f"{run_id} is done, so there is nothing to cancel.", tool_hint="See get_run."
                )
            run.status, run.ended_at = "cancelled", run.ended_at or self.services.now()
        self._worker.abandon(run_id)
        return run

    async def _fingerprint(self, run: Run, models: list[str]) -> str:
        """Equal for runs that would do the same work. A close makes today's run another one."""
        market = self.services.get(Market)
        last_close = (await market.calendar(run.ticker)).last_closed(run.as_of.instant)
        depots = self.services.get(DepotStore)
        holdings = await depots.revision(run.options.depot_id, run.as_of.instant)
        added = await self.services.get(DocumentLibrary).added.revision(run.ticker, run.as_of)
        inputs = (
            run.ticker, str(run.date), run.as_of.live, str(last_close), run.driver,
            run.options.model_dump(mode="json"), models, market.source.identity, holdings, *added,
        )  # fmt: skip
        return hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()

    def _stands_in(self, earlier: Run, run: Run, reuse: Reuse) -> bool:
        # Runs of format 1 have no revision, which is why it is not in the fingerprint.
        if DATA_REVISION.of(earlier) not in (None, DATA_REVISION.of(run)):
            return False
        if reuse == "never" or not _is_resumable(earlier):
            return False
        if earlier.status != "done":
            return True
        age = self.services.now() - (earlier.ended_at or earlier.created_at)
        return reuse == "recent" and age <= REUSE_WINDOW


def _is_resumable(run: Run) -> bool:
    return run.status != "cancelled" and (run.status != "failed" or run.instrument is not None)


def _reopen(run: Run) -> None:
    if run.status == "failed":
        run.status, run.error = "running", None


def _clients_turn(run: Run, step: Step) -> bool:
    drivers = {pipeline.driver_of(run, waiting) for waiting in pipeline.ready(run)}
    return run.entry(step) is not None and "client" in drivers
