"""Testing a call's conditions on the sessions since it was made. One that came true stays so."""

import asyncio
import datetime as dt
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from pydantic import ValidationError

from ..core.asof import AsOf
from ..core.catalogue import Unit
from ..core.conditions import ThesisCondition, ValueOf
from ..core.discovery import preload
from ..core.errors import DeskError, clip
from ..core.facts import Fact, format_amount, format_price, format_value
from ..core.formulas import MAX_CHARACTERS, inputs_of, reached_from, with_formulas
from ..core.services import Services
from ..market.catalogue import MARKET_CATALOGUE
from ..market.catalogue.business import BUSINESS_FACTS
from ..market.catalogue.fundamentals import FUNDAMENTAL_FACTS
from ..market.catalogue.macro import MACRO_FACTS
from ..market.catalogue.news import NEWS_FACTS, SENTIMENT_FACTS
from ..market.catalogue.technical import CLOSE, PRICE_NOW
from ..market.market import Market
from ..market.prices import Prices
from ..market.view import MarketView
from .call_levels import Restatement, bars_since
from .standing import StandingCall

ConditionState = Literal["intact", "broken", "unknown"]

MAX_TESTED = 8
# Online, these would cost a request for each past session, and are tested only as they stand now.
_ASKED_BY_DATE = (NEWS_FACTS, SENTIMENT_FACTS, MACRO_FACTS)
_OF_ACCOUNTS = (FUNDAMENTAL_FACTS, BUSINESS_FACTS)
# The close is tested on every session. Other facts are tested on each of the last so many, and on
# every fifth before those, so that a year's call costs a fraction of a second. The stride grows
# with each further year, so that an older call costs no more.
_DAILY_SESSIONS, _STRIDE, _YEAR = 21, 5, 252
_FORMULAS_SHOWN = 8
_CLOSES = {CLOSE, PRICE_NOW}


@dataclass(frozen=True)
class WatchedCondition:
    # "close below 24.00", in today's shares.
    text: str
    # The manager's words: outside text.
    note: str
    state: ConditionState
    # The parts of `text`. None if it cannot be read.
    fact: str | None = None
    op: str | None = None
    value: float | str | None = None
    # The expression behind each `calc.` fact that it needs. Outside text.
    formulas: Mapping[str, str] = field(default_factory=dict)
    # Its fact's value now, as text. If that is unknown, `problem` says why.
    now: str = ""
    problem: str | None = None
    # The first session on which it was found true.
    broken_on: dt.date | None = None
    # Its facts have no past, so it may have been true before now.
    only_now: bool = False
    # The end of the accounts that `now` rests on, and whether they came out after the call.
    accounts_to: dt.date | None = None
    accounts_are_new: bool = False

    def __str__(self) -> str:
        now = f"now {self.now}" if self.now else f"unknown now: {self.problem}"
        if self.accounts_to:
            now += f" on the accounts to {self.accounts_to}"
            now += "" if self.accounts_are_new else ", with no report since the call"
        if self.only_now:
            now += "; earlier sessions could not be tested"
        if self.state == "broken":
            verb = "is true" if self.only_now else "came true"
            return f"{self.text} {verb} on {self.broken_on} ({now})"
        return f"{self.text} (intact, {now})" if self.state == "intact" else f"{self.text} ({now})"


async def watch_conditions(
    services: Services,
    view: MarketView,
    prices: Prices,
    call: StandingCall,
    restated: Restatement | None,
) -> list[WatchedCondition]:
    stored = call.details.get("formulas")
    formulas = {k: str(v) for k, v in stored.items()} if isinstance(stored, dict) else {}
    given = call.listed("conditions")
    read = [_read(each) if index < MAX_TESTED else None for index, each in enumerate(given)]
    history = _History(services, view, prices, formulas, restated, [c for c in read if c])
    days = [bar.date for bar in bars_since(call, prices) if bar is not prices.unfinished]
    seen = prices.calendar.last_closed(call.instant)
    unread = f"a condition needs a fact, an op and a value, and a call has at most {MAX_TESTED}"
    return [
        await history.watch(condition, seen, days)
        if condition
        else WatchedCondition("a condition that cannot be read", "", "unknown", problem=unread)
        for condition in read[: MAX_TESTED + 1]
    ]


def _read(stored: object) -> ThesisCondition | None:
    try:
        return ThesisCondition.model_validate(stored)
    except ValidationError:
        return None


class _History:
    """Facts on any session since a call, in the shares of the call's day.

    So neither its levels nor the numbers in its formulas need restating.
    """

    def __init__(
        self,
        services: Services,
        view: MarketView,
        prices: Prices,
        formulas: Mapping[str, str],
        restated: Restatement | None,
        conditions: Sequence[ThesisCondition],
    ) -> None:
        self._services, self._view, self._prices = services, view, prices
        self._formulas, self._restated = formulas, restated
        inputs = {each for condition in conditions for each in self._inputs(condition)}
        self._ids = {each for each in inputs if MARKET_CATALOGUE.find(each)} - _CLOSES
        self._past_ids = set(self._ids)
        if services.get(Market).source.is_online:
            self._past_ids = {
                each for each in self._ids if MARKET_CATALOGUE.group_of(each) not in _ASKED_BY_DATE
            }
        # By session, in that session's shares. None is now.
        self._facts: dict[dt.date | None, dict[str, Fact]] = {}
        self._problem = ""

    async def watch(
        self, condition: ThesisCondition, seen: dt.date, days: Sequence[dt.date]
    ) -> WatchedCondition:
        """`seen` is the last session that the call knew, and `days` are those since."""
        now = await self._value_of(condition, None)
        holds = condition.holds(now)
        broken_on = await self._first_true(condition, days)
        only_now = False
        if days and holds is not None and broken_on is None:
            only_now = await self._holds_on(condition, days[-1]) is None
        if holds and broken_on is None:
            broken_on = self._view.as_of.date
            if not self._prices.unfinished and set(self._inputs(condition)) <= _CLOSES:
                broken_on = self._prices.last.date
        values = {each: now(each) for each in condition.fact_ids}
        # A formula is shown in the unit and the shares of the market fact that it is set against.
        unit = next(filter(MARKET_CATALOGUE.find, values), condition.fact)
        shown = " against ".join(
            self._shown(fact_id if MARKET_CATALOGUE.find(fact_id) else unit, value)
            for fact_id, value in values.items()
            if value is not None
        )
        problem = None
        if holds is None:
            lacking = [each for each in self._inputs(condition) if now(each) is None]
            cause = f"no value for {', '.join(lacking)}" if lacking else "its formula has no result"
            shown, problem = "", f"{cause}{self._problem}"
        accounts_to = await self._accounts_on(condition, None) if shown else None
        are_new = bool(accounts_to) and accounts_to != await self._accounts_on(condition, seen)
        level = value = condition.value
        if not isinstance(value, str):
            level = self._shown(condition.fact, value)
            value = float(f"{value / (self._scale(condition.fact) or 1):.12g}")
        return WatchedCondition(
            text=f"{condition.fact} {condition.op} {level}",
            note=condition.note,
            state="broken" if broken_on else "unknown" if holds is None else "intact",
            fact=condition.fact,
            op=condition.op,
            value=value,
            formulas={
                each: clip(self._formulas[each], MAX_CHARACTERS)
                for each in reached_from(condition.fact_ids, self._formulas)[:_FORMULAS_SHOWN]
                if each.startswith("calc.") and each in self._formulas
            },
            now=shown,
            problem=problem,
            broken_on=broken_on,
            only_now=only_now,
            accounts_to=accounts_to,
            accounts_are_new=are_new,
        )

    async def _first_true(
        self, condition: ThesisCondition, days: Sequence[dt.date]
    ) -> dt.date | None:
        needs_facts = set(self._inputs(condition)) - _CLOSES
        sparse = len(days) - _DAILY_SESSIONS if needs_facts else 0
        stride = _STRIDE * math.ceil(len(days) / _YEAR)
        skipped: list[dt.date] = []
        for index, day in enumerate(days, 1):
            if index <= sparse and index % stride:
                skipped.append(day)
            elif await self._holds_on(condition, day):
                for earlier in skipped:
                    if await self._holds_on(condition, earlier):
                        return earlier
                return day
            else:
                skipped = []
        return None

    async def _holds_on(self, condition: ThesisCondition, day: dt.date) -> bool | None:
        return condition.holds(await self._value_of(condition, day))

    async def _accounts_on(self, condition: ThesisCondition, day: dt.date | None) -> dt.date | None:
        """The end of the period that its figures from the accounts cover, if it has any."""
        declared = self._ids.intersection(self._inputs(condition))
        ids = [each for each in declared if MARKET_CATALOGUE.group_of(each) in _OF_ACCOUNTS]
        facts = await self._facts_on(day) if ids else {}
        # A multiple is dated by its price.
        priced = day or self._prices.last.date
        dates = (facts[each].date for each in ids if each in facts)
        return max((date for date in dates if date and date < priced), default=None)

    def _inputs(self, condition: ThesisCondition) -> list[str]:
        return inputs_of(condition.fact_ids, self._formulas)

    async def _value_of(self, condition: ThesisCondition, day: dt.date | None) -> ValueOf:
        prices = self._prices
        last = prices.on(day) if day else prices.last
        latest = last if day else prices.latest
        closes = {CLOSE: last and last.close, PRICE_NOW: latest and latest.close}
        facts = await self._facts_on(day) if set(self._inputs(condition)) - _CLOSES else {}
        later_splits = prices.split_factor(day) if day else 1

        def value_of(fact_id: str) -> float | None:
            if fact_id in _CLOSES:
                value, factor = closes[CLOSE if fact_id == CLOSE else PRICE_NOW], 1
            else:
                value, factor = facts[fact_id].value if fact_id in facts else None, later_splits
            scale = self._scale(fact_id, factor)
            return None if value is None or scale is None else value * scale

        return with_formulas(self._formulas, value_of)

    async def _facts_on(self, day: dt.date | None) -> dict[str, Fact]:
        if day not in self._facts:
            await preload("..market.snapshot", __package__)
            from ..market.snapshot import facts_for

            view, ids = self._view, self._ids
            as_of = view.as_of
            if day:
                as_of, ids = AsOf(view.calendar.close_of(day), day, live=False), self._past_ids
                # With its data cached, `facts_for` never yields to the event loop.
                await asyncio.sleep(0)
            try:
                found = (await facts_for(self._services, view.ticker, as_of, ids)).facts
            except DeskError as error:
                found = []
                if day is None:
                    self._problem = f". {clip(self._services.settings.scrub(str(error)), 160)}"
            self._facts[day] = {fact.id: fact for fact in found}
        return self._facts[day]

    def _scale(self, fact_id: str, later_splits: float = 1) -> float | None:
        """What turns a value into the call's shares, from before `later_splits`."""
        declared, restated = MARKET_CATALOGUE.find(fact_id), self._restated
        if declared is None or not (declared.is_per_share or declared.unit is Unit.SHARES):
            return 1
        if restated is None:
            return None
        is_price = declared.unit in (Unit.PRICE, Unit.PRICE_GAP)
        ratio = (restated.prices if is_price else restated.shares) / later_splits
        return ratio if declared.is_per_share else 1 / ratio

    def _shown(self, fact_id: str, value: float) -> str:
        """A market fact in today's shares. A formula stays in those of the call's day."""
        declared = MARKET_CATALOGUE.find(fact_id)
        if declared and declared.is_numeric:
            value /= self._scale(fact_id) or 1
            if declared.unit is not Unit.NUMBER:
                return format_value(declared, value)
        if abs(value) >= 1e6:
            return format_amount(value)
        return format_price(value) if abs(value) >= 10 else f"{value:.3g}"
