"""What `desk_show` says of each page, for the model and for a client that draws nothing."""

import asyncio
from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any, TypeVar

from ...agents.engine.desk import RunUpdate
from ...agents.engine.store import RunStore
from ...agents.reports.reply import describe
from ...agents.reports.run_list import run_list
from ...core.facts import format_price
from ...core.formats.markdown import bullets, percent
from ...core.pages.panel import Query
from ...core.services import Services
from ...market.company.text import valuation_text, with_warnings
from ...market.company.valuation import Valuation
from ...memory import track_record_text
from ...memory.track_record import RecordGroup, TrackRecord
from ...portfolio.morning_report import MorningBrief
from ...portfolio.overview import Overview, read_depot
from ...portfolio.risk import PortfolioRisk, read_risk
from ...portfolio.risk_text import risk_text
from ...portfolio.store import DepotStore
from ...portfolio.theses import OpenCalls, WatchedCall, open_calls
from . import ViewName
from .overview import ranked, read_brief, read_daily_risk
from .portfolio import depot_names, shown_name
from .record import final_records, read_record
from .ticker import Listing, read_listing, read_valuation
from .visit import Visit

T = TypeVar("T")
# A part in words, and as data.
Said = tuple[str, Any]

# A reply is not renewed, so it waits longer for a slow part than a page does.
_WAIT_SECONDS = 10
# Of each list. The rest are counted, so that a reply fits whatever the size of the desk.
_MOST_LISTED = 10
_MOST_POSITIONS = 40
_OF_A_CALL = (
    "ticker", "rating", "date", "horizon_days", "sessions_left", "state", "reason", "return_since",
    "run_id",
)  # fmt: skip


async def describe_view(
    services: Services, view: ViewName, subject: str
) -> tuple[str, dict[str, Any]]:
    """`subject` is the run's id or the ticker. A part that fails is null, and is in `problems`."""
    if view == "run":
        return describe(RunUpdate(await services.get(RunStore).load(subject), []))
    visit, problems = Visit(services, seconds=_WAIT_SECONDS, retry="failures"), {}

    async def part(
        name: str, say: Callable[[T], Said], query: Query[T | None], *given: Hashable
    ) -> tuple[str, Said]:
        panel = await visit.panel(query, *given)
        if panel.problem or panel.loading:
            problems[name] = panel.problem or "It is still loading. Ask again shortly."
            return name, (f"No {name.replace('_', ' ')}: {problems[name]}", None)
        return name, ("", None) if panel.value is None else say(panel.value)

    parts, (_, depot) = [], await depot_names(visit)
    if view == "ticker":
        parts.append(part("price", _price, read_listing, subject))
    if view == "overview" and visit.offers("portfolio"):
        lists = list(await services.get(DepotStore).watchlists())
        watchlist = shown_name(None, lists, "watchlist") if lists else None
        if watchlist or depot:
            parts.append(part("brief", _brief, read_brief, watchlist, depot))
    if view in ("overview", "ticker") and visit.offers("memory"):
        parts.append(part("open_calls", _calls, open_calls, *([(subject,)] if subject else [])))
    if view == "overview" and depot:
        parts.append(part("holdings", _equity, read_depot, depot))
        parts.append(part("risk", _risk_in_short, read_daily_risk, depot))
    if view == "portfolio" and depot:
        parts.append(part("holdings", _holdings, read_depot, depot))
        parts.append(part("risk", _risk, read_risk, depot))
    if view == "ticker" and visit.offers("research"):
        parts.append(part("valuation", _valuation, read_valuation, subject))
    if view == "overview" and visit.offers("memory"):
        parts.append(part("record", _final_calls, final_records))
    if view == "record":
        parts.append(part("record", _record, read_record, "agent"))
    said = dict(await asyncio.gather(*parts))
    if view in ("overview", "portfolio") and not depot and visit.offers("portfolio"):
        said["holdings"] = "No holdings are stored. portfolio_set stores them.", None
    if view in ("overview", "ticker"):
        said["runs"] = await _runs(services, subject or None)
    text = "\n\n".join(text for text, _ in said.values() if text)
    return text, {name: data for name, (_, data) in said.items()} | {"problems": problems}


def _price(found: Listing) -> Said:
    last, move = found.prices.last, found.day_move
    text = f"## {found.instrument}\n\nClose of {last.date}: {format_price(last.close)}."
    text += "" if move is None else f" The latest session: {percent(move, signed=True)}."
    data = {"close": last.close, "date": last.date, "day_move": move}
    warnings = found.prices.warnings
    return with_warnings(text, warnings), vars(found.instrument) | data | {"warnings": warnings}


def _brief(brief: MorningBrief) -> Said:
    left_out = [*(line.ticker for line in brief.lines[_MOST_LISTED:]), *brief.left_out]
    short = replace(brief, lines=brief.lines[:_MOST_LISTED], left_out=left_out)
    return short.text, short.data


def _calls(found: OpenCalls) -> Said:
    calls = ranked(found)
    shown, omitted = calls[:_MOST_LISTED], max(0, len(calls) - _MOST_LISTED)
    unchecked = dict(list(found.unchecked.items())[:_MOST_LISTED])
    lines = [
        *(
            f"{call.ticker}: {call.title}, {call.sessions_left} left, {call.status}"
            + ("" if call.return_since is None else f"; {_since(call)}")
            + (f" (`{call.run_id}`)" if call.run_id else "")
            for call in shown
        ),
        *([f"{omitted} more, in no worse a state."] if omitted else []),
        *(f"{ticker} could not be checked: {why}" for ticker, why in unchecked.items()),
    ]
    if (more := len(found.unchecked) - len(unchecked)) > 0:
        lines.append(f"Nor could {more} more ticker(s).")
    data = {
        "calls": [{key: getattr(call, key) for key in _OF_A_CALL} for call in shown],
        "omitted": omitted,
        "unchecked": unchecked,
        "unchecked_omitted": more,
        "warnings": found.warnings,
    }
    return with_warnings(f"## Open calls\n\n{bullets(lines) or 'None.'}", found.warnings), data


def _since(call: WatchedCall) -> str:
    return f"the share has returned {percent(call.return_since, signed=True)} since"


def _equity(depot: Overview) -> Said:
    text = (
        f"## Depot {depot.depot_id}\n\n{depot.total_equity:,.2f} {depot.currency} on {depot.date}: "
        f"{len(depot.positions)} holding(s), and {depot.cash:,.2f} in cash."
    )
    keys = ("depot_id", "date", "currency", "total_equity", "cash")
    data = {key: getattr(depot, key) for key in keys} | {"position_count": len(depot.positions)}
    warnings = depot.warnings[:_MOST_LISTED]
    return with_warnings(text, warnings), data | {"warnings": warnings}


def _holdings(depot: Overview) -> Said:
    if len(depot.positions) <= _MOST_POSITIONS:
        return depot.text, depot.data
    text, data = _equity(depot)
    return f"{text}\n\nportfolio_get lists them, and portfolio_risk their shares of risk.", data


def _risk_in_short(risk: PortfolioRisk) -> Said:
    figures, warnings = risk.figures, risk.warnings[:_MOST_LISTED]
    text = (
        f"Its volatility is {figures.volatility_pct:.1f}% a year. On the worst 5% of days it lost "
        f"{figures.expected_shortfall_pct:.1f}% on average, at today's weights."
    )
    keys = ("volatility_pct", "expected_shortfall_pct")
    data = {key: getattr(figures, key) for key in keys} | {"warnings": warnings}
    return with_warnings(text, warnings), data


def _risk(risk: PortfolioRisk) -> Said:
    fits = len(risk.figures.positions) <= _MOST_POSITIONS
    return (risk_text(risk), risk.data) if fits else _risk_in_short(risk)


def _valuation(found: Valuation) -> Said:
    text = f"## Valuation\n\n{valuation_text(found)}"
    return with_warnings(text, found.warnings), found.as_data()


def _final_calls(groups: list[RecordGroup]) -> Said:
    lines = [
        f"{group.name}, {when}: {own.hits} of {own.scored} right, {own.pending} pending, "
        f"{own.overdue} overdue: {own.verdict}."
        for group in groups
        for when, own in (("made at the time", group.at_the_time), ("backdated", group.backdated))
        if own
    ]
    return f"## Track record\n\n{bullets(lines) or 'No final call yet.'}", {"final": groups}


def _record(record: TrackRecord) -> Said:
    short = replace(record, groups=[], overdue_reasons=record.overdue_reasons[:_MOST_LISTED])
    return track_record_text.render(short), short


async def _runs(services: Services, ticker: str | None) -> Said:
    runs = (await run_list(services, ticker)).runs[:_MOST_LISTED]
    lines = (f"`{r.run_id}` {r.ticker} {r.date} ({r.driver}): {r.rating or r.status}" for r in runs)
    return f"## Latest runs\n\n{bullets(lines) or 'None. analyze_stock starts one.'}", runs
