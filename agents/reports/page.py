"""The research note: any run as one self-contained HTML page, as known at the run's instant."""

import asyncio
import math
from collections import Counter
from collections.abc import Hashable
from functools import partial
from typing import TypeVar

from ...core.asof import AsOf
from ...core.currencies import spelled_out
from ...core.facts import Fact, format_price
from ...core.pages import Site, from_markdown, render
from ...core.pages.charts import Chart, Mark, line_chart
from ...core.pages.panel import Panel, PanelLoader, Query, load_panel
from ...core.ratings import ACTION_OF
from ...core.services import Services
from ...market.catalogue.technical import CLOSE
from ...market.market import Market
from ...market.prices import Prices
from ...memory.records import agent_name
from ...portfolio.catalogue import CASH_WEIGHT, POSITION_WEIGHT
from ..engine import pipeline
from ..engine.checks import entry_warnings
from ..engine.decision import decision_of, recommendation_of
from ..methods.fact_text import heading_of, level_of, name_of, value_of
from ..record.catalogue import ENTRY_PRICE, PRICE_TARGET, STOP_LOSS
from ..record.document_facts import BUSINESS
from ..record.run import Run, Step
from ..stages import STAGES
from ..stages.portfolio_manager import PORTFOLIO_MANAGER
from . import company, valuation
from .accounts import history_of, last_period_end, read_accounts
from .claims import best_case, marked_prose
from .debate import section_of
from .markdown import WHAT_IS_CHECKED, author_of, in_order, spoke_together
from .record import record_text
from .sources import Sources

T = TypeVar("T")

CHART_SESSIONS, LONG_CHART_SESSIONS = 126, 504

# A file is written once, so it waits longer for a slow source than a page does.
FILE_SECONDS = 20


async def run_page(
    services: Services, run: Run, site: Site | None = None, panel: PanelLoader | None = None
) -> str:
    """`site` adds the dashboard's navigation, and `panel` is its way of waiting for a source."""
    decision, sources = decision_of(run), Sources(run)
    verdict = run.entry(Step(PORTFOLIO_MANAGER.name, 1)) if decision else None
    agent = verdict and agent_name(verdict.stage, verdict.driver)
    load = panel or partial(load_panel, services, seconds=FILE_SECONDS)

    async def load_if(needed: object, query: Query[T], *arguments: Hashable) -> Panel[T]:
        return await load(query, *arguments) if needed else Panel()

    prices, accounts, record = await asyncio.gather(
        load_if(CLOSE in run.facts, _read_prices, run.ticker, run.as_of),
        load_if(last_period_end(run), read_accounts, run.ticker, run.as_of),
        load_if(agent, record_text, agent, run.as_of.instant, run.options.memory_id),
    )
    sections = [section_of(run, entry, sources) for _, entry in in_order(run)]
    claims = [claim for section in sections for claim in section.claims]
    own_warnings = {warning for entry in run.entries for warning in entry_warnings(entry)}
    currency = run.instrument and run.instrument.currency
    return render(
        __package__,
        "note.html",
        site=site,
        run=run,
        sources=sources,
        heading_of=heading_of,
        value_of=value_of,
        level_of=level_of,
        name_of=name_of,
        decision=decision,
        author=verdict and author_of(verdict),
        sizing=decision and recommendation_of(run)["position_sizing"],
        currency=spelled_out(currency) if currency else "an unknown currency",
        business=run.facts.get(BUSINESS),
        close=run.facts.get(CLOSE),
        weight=run.facts.get(POSITION_WEIGHT),
        cash=run.facts.get(CASH_WEIGHT),
        levels=_levels(run, "manager"),
        swing_levels=_levels(run, "swing_trader"),
        steps=[(STAGES[step.stage].title, run.entry(step)) for step in pipeline.all_steps(run)],
        cases={side: best_case(run, side) for side in ("bullish", "bearish")},
        conditions=decision["conditions"] if decision else [],
        chart=_chart(run, prices),
        key_figures=company.key_figures(run),
        multiples=valuation.multiples(run),
        priced_in=valuation.priced_in(run),
        scenarios=valuation.scenarios(run),
        whose=valuation.whose,
        accounts=accounts,
        history=accounts.value and history_of(run, *accounts.value),
        ahead=company.ahead(run),
        lately=company.lately(run),
        what_is_checked=WHAT_IS_CHECKED,
        counts=Counter(claim.status for claim in claims),
        # Whoever answers next must not read a withheld claim.
        failed=[c for c in claims if c.failed and (run.is_over or c.status != "withheld")],
        marks=marked_prose(run),
        warnings=[w for w in run.warnings if w not in own_warnings and not _quotes_claim(run, w)],
        record=record,
        from_markdown=from_markdown,
        loading=sum(part.loading for part in (prices, accounts, record)),
        sections=sections,
        spoke_together=spoke_together(run),
    )


def _levels(run: Run, owner: str) -> dict[str, Fact]:
    """Those that the owner gave, by the word for each."""
    families = {"entry": ENTRY_PRICE, "stop": STOP_LOSS, "target": PRICE_TARGET}
    found = {name: run.facts.get(family.member(owner=owner)) for name, family in families.items()}
    return {name: fact for name, fact in found.items() if fact}


async def _read_prices(services: Services, ticker: str, as_of: AsOf) -> Prices:
    return await (await services.get(Market).view(ticker, as_of)).prices()


def _chart(run: Run, found: Panel[Prices]) -> Panel[Chart]:
    prices, close = found.value, run.facts.get(CLOSE)
    if prices is None or close is None or close.date is None or close.value is None:
        return Panel(problem=found.problem, loading=found.loading)
    bar = prices.on(close.date)
    # Levels drawn on another source's closes, or in another share basis, would mislead.
    if bar is None or not math.isclose(bar.close, close.value, rel_tol=0.005):
        return Panel(
            problem=f"This run knew a close of {close.text} on {close.date}, from {close.source}, "
            f"and {prices.source} now gives {format_price(bar.close) if bar else 'none'}. Use the "
            "data that the run used."
        )
    sessions = LONG_CHART_SESSIONS if run.options.long_horizon else CHART_SESSIONS
    days = [day for day in prices.days(sessions) if day <= close.date]
    closes = [each.close if (each := prices.on(day)) else None for day in days]
    if run.status != "done" or (verdict := PORTFOLIO_MANAGER.latest(run)) is None:
        return Panel(line_chart(days, closes))
    given = {
        "entry": verdict.entry_price,
        "stop": verdict.stop_loss,
        "target": verdict.price_target,
    }
    if verdict.rating == "Hold":
        given = {"low": verdict.stop_loss, "high": verdict.price_target}
    levels = {name: price for name, price in given.items() if price}
    mark = Mark(close.date, ACTION_OF[verdict.rating], verdict.rating)
    return Panel(line_chart(days, closes, levels=levels, marks=[mark]))


def _quotes_claim(run: Run, warning: str) -> bool:
    """Format 1 worded these warnings otherwise."""
    return any(claim.text[:80] in warning for entry in run.entries for claim in entry.withheld)
