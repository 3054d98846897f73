"""The server's share of each run, done in the background under leases."""

import asyncio
import logging
from collections.abc import Collection
from dataclasses import replace
from functools import partial

import anyio

from ...core.background import BackgroundTasks, Workload
from ...core.errors import DeskError
from ...core.services import Service, Services
from ...core.storage.leases import RETRY_SECONDS, Lease, LeaseLost
from ..record.run import Run, Step
from ..record.step_context import StepContext
from . import pipeline
from .drivers import answer_step, token_share
from .opening import gather_evidence
from .remember import remember
from .store import RunStore

log = logging.getLogger(__name__)

# Work before the first stage and after the last, leased like a stage.
GATHER = Step("evidence", 0)
FINISH = Step("memory", 0)


def due(run: Run) -> list[Step]:
    """What the server has to do for `run` now."""
    if run.status != "running":
        return []
    if run.instrument is None:
        return [GATHER]
    steps = pipeline.ready(run)
    return [s for s in steps if pipeline.driver_of(run, s) != "client"] if steps else [FINISH]


class Worker(Service):
    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._store = services.get(RunStore)
        self._tasks: BackgroundTasks[tuple[str, Step], DeskError | None] = BackgroundTasks()
        self._workload = services.get(Workload)
        self._stopping = False

    def start(self, run: Run) -> Collection[asyncio.Task[DeskError | None]]:
        """See that all due work has a task. Each ends with the error that failed it, if any."""
        if run.status == "failed":
            # Steps beside the one that failed are being paid for, so they are allowed to finish.
            return self._tasks_of(run.run_id)
        tasks = []
        for step in [] if self._stopping else due(run):
            work = partial(self._run_leased, run.run_id, step)
            tasks.append(self._tasks.start((run.run_id, step), work))
            self._workload.count(run.run_id, tasks[-1])
        return tasks

    def abandon(self, run_id: str) -> None:
        for task in self._tasks_of(run_id):
            task.cancel()

    async def stop(self) -> None:
        self._stopping = True
        await self._tasks.stop()

    def _tasks_of(self, run_id: str) -> list[asyncio.Task[DeskError | None]]:
        tasks = self._tasks.by_key.items()
        return [task for (owner, _), task in tasks if owner == run_id and not task.done()]

    async def _run_leased(self, run_id: str, step: Step) -> DeskError | None:
        """Do the step, or wait while another process does; then start what it unlocked."""
        failure = None
        while True:
            async with self._store.leased(run_id, step.key) as lease:
                if lease is None:
                    await anyio.sleep(RETRY_SECONDS)
                # It may have been finished before the claim.
                elif step in due(run := await self._store.load(run_id)):
                    failure = await self._attempt(run, step, lease)
            if step not in due(run := await self._store.load(run_id)):
                break
        self.start(run)
        return failure

    async def _attempt(self, run: Run, step: Step, lease: Lease) -> DeskError | None:
        context = None
        try:
            if step == GATHER:
                await self._gather(run, lease)
            elif step == FINISH:
                await self._finish(run, lease)
            else:
                context = StepContext(self.services, run, step, pipeline.driver_of(run, step))
                await self._answer(context, lease)
            return None
        except LeaseLost:
            raise
        except DeskError as error:
            failure = error
        except Exception:
            log.exception("%s of %s failed", step.stage, run.run_id)
            failure = DeskError("A bug in Tickerdesk stopped it. See the server's log.")
        async with self._store.editing(run.run_id, lease) as stored:
            if context is not None:
                context.save_into(stored)
            if stored.entry(step) is None and not stored.is_over:
                where = "" if step == GATHER else f"{step.stage}: "
                stored.status, stored.error = "failed", self.settings.scrub(f"{where}{failure}")
        return failure

    async def _gather(self, run: Run, lease: Lease) -> None:
        if run.as_of.live:
            # Live-only data is fetched now, which may be long after a killed run was opened.
            run.as_of = replace(run.as_of, instant=self.services.now())
        await gather_evidence(self.services, run)
        async with self._store.editing(run.run_id, lease) as stored:
            stored.as_of, stored.instrument = run.as_of, run.instrument
            stored.facts, stored.annex = run.facts, run.annex
            stored.warn(*run.warnings)
        self.start(stored)

    async def _answer(self, context: StepContext, lease: Lease) -> None:
        run = context.run
        context.meter.limit = token_share(self.settings, run, len(due(run)))
        answered = await answer_step(context)
        async with self._store.editing(run.run_id, lease) as stored:
            context.save_into(stored)
            # A client may have answered meanwhile, and the first answer is final.
            if stored.entry(context.step) is None:
                pipeline.accept(
                    stored,
                    context.step,
                    answered.answer,
                    context.driver,
                    answered.model,
                    answered.checked,
                )
        # Now, so that the next steps do not wait for this one's lease to be given up.
        self.start(stored)

    async def _finish(self, run: Run, lease: Lease) -> None:
        warnings = await remember(self.services, run)
        async with self._store.editing(run.run_id, lease) as stored:
            stored.warn(*warnings)
            stored.status, stored.ended_at = "done", self.services.now()
