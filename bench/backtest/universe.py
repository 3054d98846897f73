"""A backtest of a whole universe, or of a sample of its cases."""

import asyncio
import datetime as dt
import random
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from pathlib import Path

import anyio.to_thread
import numpy as np

from ...core.errors import BadInput, DeskError, clip
from ...core.services import Services
from ...market.calendars import Calendar
from ...market.errors import NoData
from ...market.market import Market
from ...market.universes import Universe, named_universe, read_universe
from ..recording import Recording
from ..tasks import run_task, task_for
from .account import Order
from .baselines import OWN_SIGNALS
from .chunks import Chunk, ChunkResult, Column, Mask, read_and_rate
from .coverage import coverage_of
from .desk import DeskLog, WarningTally
from .equal_weights import hold_equally
from .metrics import Series
from .outlook import RATINGS, SCORES, Grid, momentum_scores, momentum_warnings
from .plan import BASELINE, MAX_MEMBERS, MAX_RATINGS, BacktestPlan
from .results import BacktestReport, Timeline, report_on
from .simulation import History, Progress

CHUNK_SIZE = 25
# So many tickers are asked for their calendar, and the commonest gives the decision days.
_POLLED = 9


@dataclass(frozen=True)
class Workers:
    executor: Executor
    # False for a cluster.
    local: bool
    env_file: Path | None = None


@dataclass(frozen=True)
class _Survey:
    """Who was a member on which decision day. No price has been read for it yet."""

    universe: Universe
    calendar: Calendar
    whole: Chunk


async def _survey(services: Services, plan: BacktestPlan) -> _Survey:
    universe = await anyio.to_thread.run_sync(_universe_of, services, plan)
    # The first decision is at the close before the window.
    tickers = universe.members(plan.start - dt.timedelta(days=10), plan.end)
    if not tickers:
        raise BadInput(f"{universe.name} has no member from {plan.start} to {plan.end}.")
    calendar = await _commonest_calendar(services, tickers)
    sessions = calendar.between(plan.start, min(plan.end, calendar.last_closed(services.now())))
    if not sessions:
        raise BadInput(
            f"There is no closed session from {plan.start} to {plan.end}. "
            "Choose a window of past trading days."
        )
    days = [calendar.shift(sessions[0], -1), *sessions[:-1]][:: plan.every]
    member = {ticker: np.array([universe.has(ticker, day) for day in days]) for ticker in tickers}
    member = {ticker: flags for ticker, flags in member.items() if flags.any()}
    if len(member) > MAX_MEMBERS:
        raise BadInput(
            f"{universe.name} has {len(member):,} members in this window, and the most is "
            f"{MAX_MEMBERS:,}. Shorten the window or the list."
        )
    if not plan.sample and (cases := sum(flags.sum() for flags in member.values())) > MAX_RATINGS:
        raise BadInput(
            f"This makes {cases:,} ratings, and the most is {MAX_RATINGS:,}. Decide less often, "
            "as with --every 21, or give --sample."
        )
    return _Survey(universe, calendar, Chunk(days, sessions, member))


async def run_universe(
    services: Services,
    plan: BacktestPlan,
    recording: Recording,
    progress: Progress | None = None,
    workers: Workers | None = None,
) -> BacktestReport:
    found = await _survey(services, plan)
    whole, has_desk = found.whole, "desk" in plan.strategies
    spread = partial(_spread, services, plan, recording, progress, workers)
    results = await spread(whole, rate=has_desk and not plan.sample)
    columns, grid, cases = _cases_of(plan, found, results)
    warnings = sum((result.warnings for result in results), WarningTally("ticker")).lines()
    if len(currencies := {column.currency for column in columns.values()} - {None}) > 1:
        warnings.append(
            f"The tickers trade in {', '.join(sorted(map(str, currencies)))}. Each return is in "
            "its own currency, as if that were hedged at no cost."
        )
    if has_desk and plan.sample:
        drawn = {t: flags for t, flags in zip(grid.tickers, cases.T, strict=True) if flags.any()}
        results = await spread(replace(whole, wanted=drawn), rate=True)

    def report() -> BacktestReport:
        names = [n for n in plan.strategies if n != BASELINE] if plan.sample else plan.contenders
        histories = [_history(name, plan, grid, cases, columns, results) for name in names]
        if not plan.sample:
            prices = np.stack([column.prices for column in columns.values()], axis=2)
            for history in histories:
                wanted = cases if history.scores is None else history.scores > 0
                hold_equally(history, wanted, grid, whole.sessions, prices, plan)
        timeline = Timeline(
            list(whole.sessions),
            found.calendar.sessions_a_year,
            next(iter(currencies)) if len(currencies) == 1 else None,
            warnings,
        )
        priced = {ticker: column.priced for ticker, column in columns.items()}
        coverage = coverage_of(found.universe, whole.days, whole.wanted, priced)
        return report_on(plan, timeline, grid, histories, coverage)

    return await anyio.to_thread.run_sync(report)


async def cases_to_rate(services: Services, plan: BacktestPlan) -> dict[dt.date, list[str]]:
    """Which tickers would be rated at which close. It reads every price, and rates nothing."""
    found = await _survey(services, plan)
    results = await _spread(services, plan, Recording(), None, None, found.whole, rate=False)
    _, grid, cases = _cases_of(plan, found, results)
    rows = zip(grid.days, cases, strict=True)
    return {day: list(compress(grid.tickers, row)) for day, row in rows if row.any()}


def _cases_of(
    plan: BacktestPlan, found: _Survey, results: Sequence[ChunkResult]
) -> tuple[dict[str, Column], Grid, Mask]:
    """The tickers that have prices, their grid, and the cells of it that are to be rated."""
    columns = dict(sorted(item for result in results for item in result.columns.items()))
    if not columns:
        causes = sum((result.warnings for result in results), WarningTally("ticker")).lines()
        raise NoData(
            f"No member of {found.universe.name} has usable prices from {plan.start} to "
            f"{plan.end}. {causes[0] if causes else 'Check the data folder and the window.'}"
        )
    outlooks = {ticker: column.outlook for ticker, column in columns.items()}
    grid = Grid.of(found.whole.days, found.whole.sessions, plan.span, outlooks)
    cases = np.array([column.priced for column in columns.values()]).T
    if not plan.sample:
        return columns, grid, cases
    # Drawn without regard to whether a later price exists, which would favour the survivors.
    pool = np.flatnonzero(cases[: grid.complete]).tolist()
    if plan.sample > len(pool):
        raise BadInput(
            f"Only {len(pool):,} cases have their {plan.span} sessions inside the window. Give a "
            "smaller sample, or a longer window."
        )
    drawn = np.zeros(cases.shape, bool)
    drawn.flat[random.Random(plan.seed).sample(pool, plan.sample)] = True
    return columns, grid, drawn


def _universe_of(services: Services, plan: BacktestPlan) -> Universe:
    if plan.universe_file:
        return read_universe(plan.universe_file, services.settings)
    if plan.universe:
        return named_universe(services.settings, plan.universe)
    return Universe("the list", {ticker: [(None, None)] for ticker in plan.tickers})


async def _commonest_calendar(services: Services, tickers: Sequence[str]) -> Calendar:
    votes, failure = Counter[Calendar](), None
    for ticker in tickers[:: len(tickers) // _POLLED + 1]:
        try:
            votes[await services.get(Market).calendar(ticker)] += 1
        except BadInput as error:
            failure = error
    if not votes and failure:
        raise failure
    return votes.most_common(1)[0][0]


async def _spread(
    services: Services,
    plan: BacktestPlan,
    recording: Recording,
    progress: Progress | None,
    workers: Workers | None,
    whole: Chunk,
    *,
    rate: bool,
) -> list[ChunkResult]:
    """The results in the tickers' order, however the chunks finish."""
    tickers, results = list(whole.wanted), []
    groups = (tickers[first : first + CHUNK_SIZE] for first in range(0, len(tickers), CHUNK_SIZE))
    chunks = [replace(whole, wanted={t: whole.wanted[t] for t in group}) for group in groups]
    works = [partial(read_and_rate, chunk=chunk, rate=rate) for chunk in chunks]

    def finished(result: ChunkResult) -> None:
        results.append(result)
        if progress:
            done = min(len(results) * CHUNK_SIZE, len(tickers))
            progress("tickers rated" if rate else "tickers read", done, len(tickers))

    if workers is None or (workers.local and len(works) == 1):
        for work in works:
            # A data folder caches what it has parsed, which a finished chunk should let go of.
            own = Services(services.settings, services.now)
            async with own if services.settings.data_dir else nullcontext(services) as reading:
                finished(await work(reading, plan, recording))
        return results
    task = task_for(
        plan, services.settings, recording, local=workers.local, env_file=workers.env_file
    )
    for future in [workers.executor.submit(run_task, task, work) for work in works]:
        try:
            outcome = await asyncio.wrap_future(future)
        except Exception as error:
            cause = f"{type(error).__name__}: {clip(str(error), 200)}"
            raise DeskError(f"A worker failed ({cause}). Run it again to go on.") from error
        # Read anew, as workers on this machine have added their own answers to the file.
        Recording(recording.path).add(outcome.records)
        recording.asked += outcome.asked
        recording.replayed += outcome.replayed
        if outcome.result is None:
            raise DeskError(outcome.error)
        finished(outcome.result)
    return results


def _history(
    name: str,
    plan: BacktestPlan,
    grid: Grid,
    cases: Mask,
    columns: Mapping[str, Column],
    results: Sequence[ChunkResult],
) -> History:
    history = History(name, [plan.cash])
    if name == "desk":
        decisions = (decision for result in results for decision in result.decisions)
        history.decisions = sorted(decisions, key=lambda order: (order.date, order.ticker))
        sum((result.log for result in results), DeskLog()).write_into(history)
        history.scores = grid.scores_of(history.decisions)
    elif name != BASELINE:
        scores = history.scores = np.where(cases, _scores(name, grid, columns), np.nan)
        history.decisions = [
            Order(grid.days[row], grid.tickers[column], RATINGS[scores[row, column]], 0)
            for row, column in np.argwhere(np.isfinite(scores)).tolist()
        ]
    if name == "momentum":
        history.warnings += momentum_warnings(grid, cases)
    return history


def _scores(name: str, grid: Grid, columns: Mapping[str, Column]) -> Series:
    if name not in OWN_SIGNALS:
        return momentum_scores(grid)
    inside = np.array([column.invested[name] for column in columns.values()]).T
    return np.where(inside, SCORES["Buy"], SCORES["Sell"]).astype(float)
