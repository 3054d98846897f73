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
from ..memory.call_store import missing_memory_notice
from .catalogue import SCREENED
from .pricing import Moment
from .theses import CallState, WatchedCall, open_calls_at
from .watchlist import Coverage, coverage, tickers_in

VENDOR_PREFIX = "yahoo:"
# Beyond this many characters in all, only the first ticker left out for each cause has its detail.
_ROOM_FOR_REASONS = 15_000
_REASONS_IN_TEXT = 8
_CALLS_SHOWN = 3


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
    # Those that are still open, by ticker and newest first.
    calls: Mapping[str, Sequence[OpenCall]]
    # The warnings that are about no row.
    notes: Sequence[str]

    @property
    def warnings(self) -> list[str]:
        return [*self.notes, *self.screen.warnings]

    def first(self, rows: int) -> "ScreenResult":
        """For a reply that has room for no more."""
        if rows >= len(self.screen.rows):
            return self
        cut = (
            f"A reply has room for {rows} of the {len(self.screen.rows)} rows. For the others, "
            "name fewer columns, add a condition, or reverse the sort."
        )
        found = replace(self.screen, rows=self.screen.rows[:rows])
        return replace(self, screen=found, notes=[cut, *self.notes])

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
        lines = []
        for tickers in sorted(groups.values(), key=len, reverse=True):
            why = left_out[tickers[0]]
            is_shared = all(left_out[ticker] == why for ticker in tickers)
            reason = str(why) if is_shared else f"{why.cause}. Of {tickers[0]}: {why.detail}"
            listed = clip(", ".join(tickers), 200)
            lines.append(f"Left out {len(tickers)} ({listed}), {reason.rstrip('.')}.")
        return lines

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
                clip(row.instrument.sector or "", 28),
                *(self.cell(row, fact_id) for fact_id in columns),
                "; ".join(map(str, self.calls.get(row.ticker, ()))),
                row.caution or "",
            ]
            for row in self.screen.rows
        ]
        header = ["ticker", "name", "sector", *columns, "open call", "caution"]
        key = " ".join(f"{fact_id}: {meaning}." for fact_id, meaning in self._meanings.items())
        body = [table(header, rows, padded=padded), key] if rows else []
        return "\n\n".join(filter(None, [self.headline, *body, "\n".join(self.reasons)]))

    @property
    def _meanings(self) -> dict[str, str]:
        return {fact_id: declared.heading for fact_id, declared in self.screen.columns.items()}

    def as_data(self) -> dict[str, Any]:
        found = self.screen
        reasons = {ticker: str(why) for ticker, why in found.left_out.items()}
        if sum(map(len, reasons.values())) > _ROOM_FOR_REASONS:
            firsts = {why.cause: ticker for ticker, why in reversed(list(found.left_out.items()))}
            causes = {ticker: why.cause for ticker, why in found.left_out.items()}
            reasons = causes | {ticker: reasons[ticker] for ticker in firsts.values()}
        return {
            "date": self.date.isoformat(),
            "sources": list(self.sources),
            "columns": self._meanings,
            "rows": [self._row_data(row) for row in found.rows],
            "screened": found.screened,
            "matched": found.matched,
            "left_out": reasons,
            "warnings": list(self.warnings),
        }

    def _row_data(self, row: Row) -> dict[str, Any]:
        columns, listed_in = self.screen.query.shown, row.instrument.currency
        calls = [vars(call) for call in self.calls.get(row.ticker, ())]
        foreign = {x: unit for x in columns if (unit := row.currency_of(x)) and unit != listed_in}
        return {
            "ticker": row.ticker,
            "name": row.instrument.name,
            "sector": row.instrument.sector,
            "currency": listed_in,
            **({"other_currencies": foreign} if foreign else {}),
            **{fact_id: row.value_of(fact_id) for fact_id in columns},
            "open_call": next(iter(calls), None),
            **({"older_calls": calls[1:]} if calls[1:] else {}),
            "caution": row.caution,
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
    no_memory = missing_memory_notice(services.settings, memory_id)
    calls, notes = {}, [*covered.warnings, *filter(None, [no_memory])]
    try:
        for row in found.rows:
            as_of = replace(row.as_of, instant=services.now()) if clock is None else row.as_of
            view = await services.get(Market).view(row.ticker, as_of)
            watched = await open_calls_at(services, view, memory_id, most=_CALLS_SHOWN)
            calls[row.ticker] = [_in_short(call) for call in watched]
    except BadInput:
        raise
    except DeskError as error:
        notes.append(f"Open calls are not shown. {error}")
    day = when.date if isinstance(when, AsOf) else moment.day
    return ScreenResult(day, covered.sources, found, calls, notes)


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
            why = f"Name tickers, a watchlist, a depot or a universe. {error.for_page}"
            raise BadInput(why, tool_hint=error.tool_hint) from None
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


def _in_short(call: WatchedCall) -> OpenCall:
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
