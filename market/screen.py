"""Many tickers side by side, on any numbers of the catalogue.

Lists of tickers and the desk's calls are joined to this in portfolio/screening.py.
"""

import asyncio
import datetime as dt
import os
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..core.asof import AsOf
from ..core.catalogue import Declaration, Unit
from ..core.conditions import Condition, all_hold, fact_ids_in
from ..core.discovery import preload
from ..core.errors import BadInput, DeskError, clip
from ..core.facts import Fact
from ..core.formats.notes import once_each
from ..core.services import Service, Services
from .catalogue import MARKET_CATALOGUE
from .catalogue.business import HISTORY_FACTS, NET_MARGIN_TTM, REVENUE_CAGR_3Y
from .catalogue.fundamentals import MARKET_CAP, PE_NORMALISED, PE_TTM, REVENUE_GROWTH_YOY
from .catalogue.technical import CLOSE, RETURN_3M
from .catalogue.valuation import (
    CASE_FACTS,
    COMPARED,
    FCF_YIELD,
    IMPLIED_GROWTH,
    OWN_HISTORY_FACTS,
    PEER_FACTS,
    VALUATION_FACTS,
)
from .company.business import business_of
from .company.gaps import cautions_in
from .errors import NoData, StalePrices, UnknownSymbol
from .market import Market
from .records import Instrument

MAX_TICKERS = 1000
MAX_FACTS = 20
USUAL_COLUMNS = (
    CLOSE, RETURN_3M, MARKET_CAP, PE_TTM, FCF_YIELD, IMPLIED_GROWTH, REVENUE_CAGR_3Y,
    REVENUE_GROWTH_YOY, NET_MARGIN_TTM,
)  # fmt: skip
# Enough to keep a vendor's queue full.
_AT_ONCE = 4
_DATES_KEPT = 3
_TODAY_KEPT = dt.timedelta(minutes=10)
_CAUSES = {UnknownSymbol: "no prices", NoData: "no prices yet", StalePrices: "stale prices"}
_PRICED = {MARKET_CAP, PE_NORMALISED, *COMPARED} | {
    each.id
    for group in (VALUATION_FACTS, OWN_HISTORY_FACTS, PEER_FACTS)
    for each in group.declarations
}
# Warnings that explain only some missing facts, by their first words.
_EXPLAINS = {"No P/E": {PE_TTM}, "No valuation ratios": _PRICED, "No market value": _PRICED}
_IN_MONEY = (Unit.PRICE, Unit.PRICE_GAP, Unit.PER_SHARE, Unit.MONEY)

# A run's instant, a past day's close on each exchange, or None for now.
When = AsOf | dt.date | None


@dataclass(frozen=True)
class ScreenQuery:
    where: Sequence[Condition] = ()
    # A fact's id, after "-" for the largest first. None keeps the order of the tickers.
    sort: str | None = None
    columns: Sequence[str] = ()
    limit: int = 25

    def __post_init__(self) -> None:
        if self.limit < 1:
            raise BadInput("limit must be 1 or more.")
        if (named := len({*self.columns, *self.deciding})) > MAX_FACTS:
            raise BadInput(f"A screen takes {MAX_FACTS} facts, not {named}. Name fewer.")
        for fact_id in self.shown:
            if not MARKET_CATALOGUE.require(fact_id).is_numeric:
                raise BadInput(f"{fact_id} is a text, and a screen takes numbers. Choose another.")
            if (group := MARKET_CATALOGUE.group_of(fact_id)) in (HISTORY_FACTS, CASE_FACTS):
                raise BadInput(f"{fact_id} is made for one company at a time: {group.title}.")

    @property
    def sorted_by(self) -> str | None:
        return self.sort.strip().lstrip("+-") if self.sort else None

    @property
    def deciding(self) -> list[str]:
        """The facts that every ticker is read for. The others are read for the rows alone."""
        return list(dict.fromkeys(filter(None, [*fact_ids_in(self.where), self.sorted_by])))

    @property
    def shown(self) -> list[str]:
        if self.columns:
            return list(dict.fromkeys(map(str, [*self.columns, *self.deciding])))
        return list(dict.fromkeys(map(str, [CLOSE, *self.deciding, *USUAL_COLUMNS])))


@dataclass(frozen=True)
class LeftOut:
    # A few words, the same for tickers that share the cause.
    cause: str
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.cause}: {self.detail}" if self.detail else self.cause


@dataclass(frozen=True)
class Row:
    instrument: Instrument
    as_of: AsOf
    facts: Mapping[str, Fact]
    # The ids that were looked for, found or not.
    asked: frozenset[str]
    warnings: Sequence[str]

    @property
    def ticker(self) -> str:
        return self.instrument.ticker

    @property
    def caution(self) -> str | None:
        """About its accounts, if they were read."""
        return "; ".join(cautions_in(self.facts, self.as_of.date)) or None

    def value_of(self, fact_id: str) -> float | None:
        return fact.value if (fact := self.facts.get(fact_id)) else None

    def currency_of(self, fact_id: str) -> str | None:
        """None unless it is money. Accounts may be in another currency than the listing."""
        fact = self.facts.get(fact_id)
        if fact is None or MARKET_CATALOGUE.require(fact_id).unit not in _IN_MONEY:
            return None
        return fact.unit or "unknown"


@dataclass(frozen=True)
class Screen:
    query: ScreenQuery
    rows: Sequence[Row]
    screened: int
    # Those that pass every condition, of which `rows` has the first.
    matched: int
    # Those that could not be judged. One that fails a condition is in neither.
    left_out: Mapping[str, LeftOut]
    doubts: Sequence[str]

    @property
    def warnings(self) -> list[str]:
        return [*self.doubts, *once_each({row.ticker: row.warnings for row in self.rows})]

    @property
    def columns(self) -> dict[str, Declaration]:
        return {fact_id: MARKET_CATALOGUE.require(fact_id) for fact_id in self.query.shown}


async def screen(
    services: Services, tickers: Sequence[str], query: ScreenQuery, when: When = None
) -> Screen:
    """A missing value passes no condition, and sorts last."""
    if len(tickers) > MAX_TICKERS:
        raise BadInput(f"A screen takes {MAX_TICKERS:,} tickers, not {len(tickers):,}. Split them.")
    await preload(".snapshot", __package__)
    reader = await services.get(_Readers).at(when)
    # With nothing to decide on, a ticker still needs a price.
    rows, left_out = await reader.read(tickers, query.deciding or [CLOSE])
    passed = []
    for row in rows:
        verdict = all_hold(query.where, row.value_of)
        if verdict is None:
            missing = next(x for x in fact_ids_in(query.where) if row.value_of(x) is None)
            left_out[row.ticker] = LeftOut(f"no {missing}", _why_missing(row, missing))
        elif verdict:
            passed.append(row)
    first = [row.ticker for row in _sorted(passed, query)[: query.limit]]
    shown, failed = await reader.read(first, query.shown)
    doubts = _doubts(rows, passed, query)
    return Screen(query, shown, len(tickers), len(passed) - len(failed), left_out | failed, doubts)


def _sorted(rows: Sequence[Row], query: ScreenQuery) -> list[Row]:
    if not (query.sort and (fact_id := query.sorted_by)):
        return list(rows)
    sign = -1 if query.sort.strip().startswith("-") else 1
    values = {row.ticker: row.value_of(fact_id) for row in rows}
    return sorted(rows, key=lambda x: (values[x.ticker] is None, sign * (values[x.ticker] or 0)))


def _why_missing(row: Row, fact_id: str) -> str:
    business = business_of(row.instrument, ())
    if business not in MARKET_CATALOGUE.require(fact_id).suits:
        return f"it does not suit this kind of business ({business})"
    for warning in row.warnings:
        only = next((ids for start, ids in _EXPLAINS.items() if warning.startswith(start)), None)
        if warning.startswith("No ") and (only is None or fact_id in only):
            return warning
    group = MARKET_CATALOGUE.group_of(fact_id)
    if not any(each.id in row.facts for each in group.declarations):
        return f"the source has nothing for {group.title}"
    return "its data is too short or incomplete, or the figure has no meaning, as with a loss"


def _doubts(rows: Sequence[Row], passed: Sequence[Row], query: ScreenQuery) -> list[str]:
    """What makes the choice or the order of the rows less than it seems."""
    doubts = []
    for condition in query.where:
        if isinstance(condition.value, str):
            doubts += _unlike(rows, condition.fact, condition.value)
        elif condition.value:
            # Zero is the same in any currency.
            doubts += _unconverted(rows, condition.fact)
    if fact_id := query.sorted_by:
        doubts += _unconverted(passed, fact_id)
        if lacking := sum(row.value_of(fact_id) is None for row in passed):
            doubts.append(f"{lacking} of the matches have no {fact_id}, and are sorted last.")
    return list(dict.fromkeys(doubts))


def _unconverted(rows: Sequence[Row], fact_id: str) -> list[str]:
    currencies = sorted({currency for row in rows if (currency := row.currency_of(fact_id))})
    text = f"{fact_id} is compared unconverted, in {', '.join(currencies)}."
    return [text] if len(currencies) > 1 else []


def _unlike(rows: Sequence[Row], one: str, other: str) -> list[str]:
    """Of two facts of the same ticker."""
    first, second = MARKET_CATALOGUE.require(one), MARKET_CATALOGUE.require(other)
    if first.unit is not second.unit and not (first.is_per_share and second.is_per_share):
        return [f"{one} ({first.unit.value}) and {other} ({second.unit.value}) differ in unit."]
    mixed = [x.ticker for x in rows if len({x.currency_of(one), x.currency_of(other)} - {None}) > 1]
    text = f"{one} and {other} are compared unconverted for {clip(', '.join(mixed), 200)}."
    return [text] if mixed else []


@dataclass
class _Reader:
    """Reads tickers at one date. It keeps whole groups of facts, which cost no more than one."""

    services: Services
    when: When
    opened_at: dt.datetime
    _read: dict[str, Row | LeftOut] = field(default_factory=dict)

    async def read(
        self, tickers: Sequence[str], fact_ids: Collection[str]
    ) -> tuple[list[Row], dict[str, LeftOut]]:
        groups = {MARKET_CATALOGUE.group_of(fact_id) for fact_id in fact_ids}
        whole = {x.id for group in groups for x in group.declarations if "{" not in x.id}
        waiting = iter(tickers)
        # Apart from `_read`, to which another screen may write meanwhile.
        found: dict[str, Row | LeftOut] = {}

        async def work() -> None:
            for ticker in waiting:
                held = self._read.get(ticker)
                if held is None or (isinstance(held, Row) and not held.asked.issuperset(fact_ids)):
                    held = await self._one(ticker, whole.union(fact_ids), held)
                found[ticker] = self._read[ticker] = held

        async with asyncio.TaskGroup() as workers:
            for _ in range(_AT_ONCE):
                workers.create_task(work())
        found = {ticker: found[ticker] for ticker in tickers}
        rows = [each for each in found.values() if isinstance(each, Row)]
        return rows, {ticker: each for ticker, each in found.items() if isinstance(each, LeftOut)}

    async def _one(self, ticker: str, fact_ids: set[str], held: Row | None) -> Row | LeftOut:
        from .snapshot import facts_for

        scrub = self.services.settings.scrub
        try:
            as_of = held.as_of if held else await self._as_of(ticker)
            wanted = fact_ids - held.asked if held else fact_ids
            snapshot = await facts_for(self.services, ticker, as_of, wanted)
        except DeskError as error:
            # Its first sentence: the rest is advice on that one ticker.
            detail = scrub(str(error)).split(". ")[0]
            return LeftOut(_CAUSES.get(type(error), "data not readable"), clip(detail, 200))
        row = held or Row(snapshot.instrument, as_of, {}, frozenset(), ())
        return replace(
            row,
            facts={**row.facts, **{fact.id: fact for fact in snapshot.facts}},
            asked=row.asked | wanted,
            warnings=list(dict.fromkeys([*row.warnings, *map(scrub, snapshot.warnings)])),
        )

    async def _as_of(self, ticker: str) -> AsOf:
        market, when = self.services.get(Market), self.when
        if not isinstance(when, AsOf):
            return await market.as_of(ticker, when)
        return replace(when, date=(await market.calendar(ticker)).date_at(when.instant))


class _Readers(Service):
    """Keeps what was read from a data folder until a file in it changes.

    A vendor's replies have their own cache, which knows when each expires.
    """

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._stamp: object = None
        self._readers: dict[When, _Reader] = {}

    async def at(self, when: When) -> _Reader:
        folder, now = self.settings.data_dir, self.services.now()
        if folder is None:
            return _Reader(self.services, when, now)
        if (stamp := await asyncio.to_thread(_stamp_of, folder)) != self._stamp:
            self._stamp, self._readers = stamp, {}
        reader = self._readers.pop(when, None)
        if reader is None or (when is None and abs(now - reader.opened_at) > _TODAY_KEPT):
            reader = _Reader(self.services, when, now)
        self._readers = dict([*self._readers.items(), (when, reader)][-_DATES_KEPT:])
        return reader


def _stamp_of(folder: Path) -> object:
    with suppress(OSError), os.scandir(folder) as entries:
        return {each.name: (each.stat().st_mtime_ns, each.stat().st_size) for each in entries}
    return object()
