"""The screen over a watchlist, a depot or a universe, with the desk's open call beside each row."""

import datetime as dt
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import anyio.to_thread

from ..core.asof import AsOf
from ..core.errors import BadInput, DeskError, clip, nearest
from ..core.facts import Fact, format_value
from ..core.formats.markdown import table
from ..core.ratings import Rating
from ..core.services import Services
from ..core.tickers import parse_ticker
from ..market.kinds.candidates import CANDIDATES, SCREENS
from ..market.market import Market
from ..market.screen import Row, Screen, ScreenQuery, screen
from ..market.universes import named_universe, read_universe
from .catalogue import SCREENED
from .pricing import Moment, abridged
from .theses import CallState, open_calls_at
from .watchlist import Coverage, coverage, tickers_in

VENDOR_PREFIX = "yahoo:"
# Beyond this many characters in all, each ticker that was left out has only its cause.
_ROOM_FOR_REASONS = 15_000
_REASONS_IN_TEXT = 8


@dataclass(frozen=True)
class Lists:
    """Where the tickers come from. Several add up; none means the usual watchlist and depot."""

    tickers: Sequence[str] = ()
    watchlist: str | None = None
    depot_id: str | None = None
    # A name, or `yahoo:` and one of its screens. Only a command may give a path.
    universe: str | Path | None = None


@dataclass(frozen=True)
class OpenCall:
    rating: Rating
    confidence: float | None
    date: str
    # The session at whose close it is scored.
    end_date: str
    driver: str | None
    run_id: str | None
    state: CallState
    reason: str | None

    def __str__(self) -> str:
        by_rules = " by rules" if self.driver == "rules" else ""
        state = "" if self.state == "intact" else f", {self.state.replace('_', ' ')}"
        return f"{self.rating}{by_rules}, {self.date} to {self.end_date}{state}"


@dataclass(frozen=True)
class ScreenResult:
    date: dt.date
    # Where the tickers came from, in words.
    sources: Sequence[str]
    screen: Screen
    # The newest call that is still open, by ticker.
    open_calls: Mapping[str, OpenCall]
    warnings: Sequence[str]

    def cell(self, row: Row, fact_id: str) -> str:
        fact = row.facts.get(fact_id)
        if fact is None or fact.value is None:
            return "-"
        return format_value(self.screen.columns[fact_id], fact.value, fact.unit)

    @property
    def headline(self) -> str:
        found = self.screen
        where = " and ".join(map(str, found.query.where))
        verdict = f"{found.matched} match {where}" if where else f"{found.matched} compared"
        first = (
            f"; the first {len(found.rows)} are shown" if len(found.rows) < found.matched else ""
        )
        order = f", sorted by {found.query.sort}" if found.query.sort else ""
        return (
            f"{found.screened} from {' and '.join(self.sources)}, on {self.date}: "
            f"{verdict}{order}{first}. {len(found.left_out)} left out."
        )

    @property
    def reasons(self) -> list[str]:
        """Why tickers were left out, the commonest reason first."""
        left_out = self.screen.left_out
        in_full = len(set(left_out.values())) <= _REASONS_IN_TEXT
        groups: dict[str, list[str]] = {}
        for ticker, why in left_out.items():
            groups.setdefault(str(why) if in_full else why.cause, []).append(ticker)
        return [
            f"Left out {len(tickers)} ({clip(', '.join(tickers), 200)}), {reason.rstrip('.')}."
            for reason, tickers in sorted(groups.items(), key=lambda group: -len(group[1]))
        ]

    def facts(self, rows: int) -> list[Fact]:
        """The cells of the first `rows`, as a run can cite them: `screen.msft.pe_ttm`."""
        facts = []
        for row in self.screen.rows[:rows]:
            name = re.sub(r"\W", "_", row.ticker.lower())
            for fact in filter(None, map(row.facts.get, self.screen.columns)):
                cited = SCREENED.member(ticker=name, fact=fact.id)
                facts.append(replace(fact, id=str(cited), topic=cited.declaration.topic))
        return facts

    def text(self, *, padded: bool = False) -> str:
        columns = list(self.screen.columns)
        rows = [
            [
                row.ticker,
                clip(row.instrument.name or "", 28),
                *(self.cell(row, fact_id) for fact_id in columns),
                self.open_calls.get(row.ticker, ""),
                row.caution or "",
            ]
            for row in self.screen.rows
        ]
        header = ["ticker", "name", *columns, "open call", "caution"]
        body = table(header, rows, padded=padded) if rows else ""
        return "\n\n".join(filter(None, [self.headline, body, "\n".join(self.reasons)]))

    def as_data(self) -> dict[str, Any]:
        found, columns = self.screen, self.screen.query.shown
        in_full = sum(len(str(why)) for why in found.left_out.values()) <= _ROOM_FOR_REASONS
        return {
            "date": self.date.isoformat(),
            "sources": list(self.sources),
            "rows": [
                {
                    "ticker": row.ticker,
                    "name": row.instrument.name,
                    "currency": row.instrument.currency,
                    **{fact_id: row.value_of(fact_id) for fact_id in columns},
                    "open_call": (call := self.open_calls.get(row.ticker)) and vars(call),
                    "caution": row.caution,
                }
                for row in found.rows
            ],
            "screened": found.screened,
            "matched": found.matched,
            "left_out": {
                t: str(why) if in_full else why.cause for t, why in found.left_out.items()
            },
            "warnings": list(self.warnings),
        }


async def screen_lists(
    services: Services,
    lists: Lists,
    query: ScreenQuery,
    when: AsOf | str | None = None,
    memory_id: str | None = None,
) -> ScreenResult:
    """`when` is a run's instant, a date as typed, or None for now."""
    if isinstance(when, AsOf):
        moment = Moment(when.instant, None if when.live else when.date)
    else:
        moment = Moment.of(services, when)
    covered = await _covered(services, lists, moment)
    clock = when if isinstance(when, AsOf) else moment.past
    found = await screen(services, covered.tickers, query, clock)
    calls, warnings = {}, [*covered.warnings, *abridged(list(found.warnings))]
    try:
        for row in found.rows:
            as_of = replace(row.as_of, instant=services.now()) if clock is None else row.as_of
            if call := await _open_call(services, memory_id, row, as_of):
                calls[row.ticker] = call
    except BadInput:
        raise
    except DeskError as error:
        warnings.append(f"Open calls are not shown. {error}")
    day = when.date if isinstance(when, AsOf) else moment.day
    return ScreenResult(day, covered.sources, found, calls, warnings)


async def _covered(services: Services, lists: Lists, moment: Moment) -> Coverage:
    given = tickers_in(lists.tickers)
    parts = [Coverage(given, ["the tickers given"], [])] if given else []
    if lists.universe is not None:
        parts.append(await _members(services, lists.universe, moment))
    if lists.watchlist is not None or lists.depot_id is not None:
        parts.append(await coverage(services, lists.watchlist, lists.depot_id, (), moment.past))
    elif not parts:
        try:
            parts.append(await coverage(services, None, None, (), moment.past))
        except BadInput as error:
            raise BadInput(f"Name tickers, a watchlist, a depot or a universe. {error}") from None
    return Coverage(
        list(dict.fromkeys(ticker for part in parts for ticker in part.tickers)),
        [source for part in parts for source in part.sources],
        [warning for part in parts for warning in part.warnings],
    )


async def _members(services: Services, name: str | Path, moment: Moment) -> Coverage:
    if isinstance(name, Path):
        universe = await anyio.to_thread.run_sync(read_universe, name, services.settings)
    elif name.lower().startswith(VENDOR_PREFIX):
        return await _candidates(services, name.lower().removeprefix(VENDOR_PREFIX), moment)
    else:
        universe = await anyio.to_thread.run_sync(named_universe, services.settings, name)
    if not (members := universe.members(moment.day)):
        raise BadInput(f"Universe {universe.name} has no members on {moment.day}. Check its dates.")
    survivors = (
        f"Universe {universe.name} lists none that left it, so on a past date it holds only "
        "companies that went on to survive."
    )
    warnings = [survivors] if moment.past and not universe.lists_leavers else []
    return Coverage(members, [f"universe {universe.name}"], warnings)


async def _candidates(services: Services, name: str, moment: Moment) -> Coverage:
    if name not in SCREENS:
        raise BadInput(
            f"Yahoo has no screen {clip(name)!r}.{nearest(name, SCREENS)} After {VENDOR_PREFIX}, "
            f"choose from {', '.join(SCREENS)}."
        )
    found = await services.get(Market).require(CANDIDATES, name, moment.as_of)
    tickers = [parse_ticker(candidate.ticker) for candidate in found.items]
    return Coverage(tickers, [f"{found.source}'s screen {name}"], list(found.warnings))


async def _open_call(
    services: Services, memory_id: str | None, row: Row, as_of: AsOf
) -> OpenCall | None:
    """The newest."""
    view = await services.get(Market).view(row.ticker, as_of)
    if not (calls := await open_calls_at(services, view, memory_id, most=1)):
        return None
    call = calls[0]
    return OpenCall(
        rating=call.rating,
        confidence=call.confidence,
        date=str(call.date),
        end_date=str(call.last_session),
        driver=call.driver,
        run_id=call.run_id,
        state=call.state,
        reason=call.reason,
    )
