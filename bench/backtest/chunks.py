"""One chunk of a universe: a few tickers, read and rated over the whole window."""

import datetime as dt
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import anyio.lowlevel
import numpy as np
from numpy.typing import NDArray

from ...core.errors import DeskError
from ...core.services import Services
from ...market.errors import NoData, Offline, Throttled, UnknownSymbol
from ...market.market import Market
from ..past import throwaway_desk
from ..recording import Recording
from .account import Order
from .baselines import OWN_SIGNALS, days_invested
from .desk import DeskLog, WarningTally, staffing_for
from .metrics import Series
from .outlook import Outlook, growth, outlook_of
from .plan import BacktestPlan
from .tape import Track, load_track

Mask = NDArray[np.bool_]
# Runs that wait to be answered together, so that a model has several requests in flight.
_WAITING_RUNS = 20


@dataclass(frozen=True)
class Chunk:
    days: Sequence[dt.date]
    sessions: Sequence[dt.date]
    # For each ticker, by decision day: whether it is to be rated.
    wanted: Mapping[str, Mask]


@dataclass(frozen=True)
class Column:
    """All that is kept of one ticker. Its bars would not fit in memory for a thousand."""

    currency: str | None
    # By decision day: wanted, and with a close.
    priced: Mask
    outlook: Outlook
    # By session, as `hold_equally` takes them.
    prices: Series
    # By decision day, for each baseline that reads only this ticker.
    invested: dict[str, Mask]


@dataclass
class ChunkResult:
    columns: dict[str, Column] = field(default_factory=dict)
    warnings: WarningTally = field(default_factory=lambda: WarningTally("ticker"))
    decisions: list[Order] = field(default_factory=list)
    log: DeskLog = field(default_factory=DeskLog)


async def read_and_rate(
    services: Services, plan: BacktestPlan, recording: Recording, chunk: Chunk, *, rate: bool
) -> ChunkResult:
    """With `rate`, the desk also decides each ticker on its priced days."""
    found = ChunkResult()
    for ticker, wanted in chunk.wanted.items():
        try:
            track, warnings = await load_track(services, ticker, plan)
        except (UnknownSymbol, NoData):
            continue
        except (Offline, Throttled):
            raise
        except DeskError as error:
            found.warnings.count(ticker, ticker, [f"It is left out. {error}"])
            continue
        found.warnings.count(ticker, ticker, [w.removeprefix(f"{ticker}: ") for w in warnings])
        found.log.known.update(warnings)
        if (column := _column(track, wanted, chunk, plan)).priced.any():
            found.columns[ticker] = column
        await anyio.lowlevel.checkpoint()
    if rate:
        await _rate(services, plan, recording, chunk.days, found)
    return found


def _column(track: Track, wanted: Mask, chunk: Chunk, plan: BacktestPlan) -> Column:
    priced = wanted & np.array([day in track.bars for day in chunk.days])
    index_of = {day: index for index, day in enumerate(track.bars)}
    traded = np.array([bar.open for bar in track.bars.values()], float) * float(track.scale)
    # The added last column stands for every session that has no bar.
    by_bar = np.column_stack([[*growth(track), traded], np.full(3, np.nan)])
    invested = {}
    for name in OWN_SIGNALS.intersection(plan.strategies):
        inside = days_invested(name, plan, track, chunk.days[0])
        invested[name] = np.array([day in inside for day in chunk.days])
    return Column(
        track.currency,
        priced,
        outlook_of(track, chunk.days, priced.tolist(), plan.span, chunk.sessions[-1]),
        by_bar[:, [index_of.get(day, -1) for day in chunk.sessions]],
        invested,
    )


async def _rate(
    services: Services,
    plan: BacktestPlan,
    recording: Recording,
    days: Sequence[dt.date],
    found: ChunkResult,
) -> None:
    """Each case stands alone, with no holding and no memory, so any split gives the same result."""
    due: dict[dt.datetime, list[str]] = defaultdict(list)
    for ticker, column in found.columns.items():
        calendar = await services.get(Market).calendar(ticker)
        for index in np.flatnonzero(column.priced).tolist():
            due[calendar.close_of(days[index])].append(ticker)
    async with throwaway_desk(services, staffing_for(services, plan, recording)) as desk:
        waiting = []
        closes = sorted(due)
        for close in closes:
            await desk.move_to(close)
            for ticker in due[close]:
                try:
                    run = await desk.open(ticker, ())
                except (Offline, Throttled):
                    raise
                except DeskError as error:
                    where = f"{ticker} on {close.date()}"
                    found.log.warnings.count(ticker, where, [f"It was not rated. {error}"])
                    continue
                if run is None:
                    found.log.undecided += 1
                else:
                    waiting.append(run)
            if len(waiting) >= _WAITING_RUNS or close == closes[-1]:
                found.decisions += map(found.log.take, await desk.answer(waiting))
                waiting = []
    found.log.close(desk)
