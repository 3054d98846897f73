"""Paper depots and the watchlist."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from ...core.errors import BadInput
from ...core.formats.tables import Upload
from ...core.services import Services
from ...core.settings.fields import Name
from ...portfolio.allocation import StyleName
from ...portfolio.holdings import Holding, HoldingsStatement, set_holdings
from ...portfolio.ledger_table import describe_rows, ledger_rows
from ...portfolio.overview import read_depot
from ...portfolio.rebalance import rebalance
from ...portfolio.rebalance_report import rebalance_text
from ...portfolio.risk import USUAL_SHOCK_PCT, Trade, read_risk
from ...portfolio.risk_model import USUAL_SESSIONS
from ...portfolio.risk_text import risk_text
from ...portfolio.watchlist import Edit, edit_watchlist, list_text
from ..toolkit import Reply, fullest_reply, tool

# These keep the largest depot's replies within a client's limit.
MAX_RATINGS = 50
MAX_BRIEF_LINES = 40


class Held(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    ticker: str
    shares: float
    cost_per_share: Annotated[float | None, Field(description="In the depot's currency.")] = None
    local_cost_per_share: Annotated[float | None, Field(description="In the listing's.")] = None


@tool(read_only=True)
async def portfolio_get(
    services: Services,
    depot_id: str | None = None,
    date: str | None = None,
    entries: Annotated[int, Field(ge=0, le=50, description="Latest ledger entries to list.")] = 0,
) -> Reply:
    """The user's stored holdings: cash, weights, concentration, correlation. Call this before
    asking what they hold."""
    overview = await read_depot(services, depot_id, date)
    if not entries:
        return Reply(overview.text, overview.data)
    rows = ledger_rows(overview.ledger.entries)
    text, listed = describe_rows(rows[-entries:])
    return Reply(
        f"{overview.text}\n\nThe last {len(listed)} of {len(rows)} entries:\n\n{text}",
        overview.data | {"entries": listed, "entries_left_out": len(rows) - len(listed)},
    )


@tool(destructive=True)
async def portfolio_set(
    services: Services,
    depot_id: str | None = None,
    holdings: list[Held] | None = None,
    cash: float | None = None,
    currency: str | None = None,
    replace: Annotated[bool, Field(description="Remove holdings not listed.")] = False,
    csv: Annotated[
        str | None, Field(description="A broker's positions or trades; replaces all.")
    ] = None,
    date: str | None = None,
    dry_run: bool = False,
    skip: list[str] | None = None,
    symbols: dict[str, str] | None = None,
) -> Reply:
    """Store holdings and cash in a paper depot, opening it if new. Later runs see them. 0 shares
    removes a holding. Pounds, not pence."""
    if csv is not None and holdings:
        raise BadInput("Give either holdings or csv, not both.")
    if csv is not None:
        from ...portfolio.importing import ImportOptions, import_file

        options = ImportOptions(depot_id, date, cash, currency, skip or (), symbols or {})
        preview = await import_file(services, Upload("csv", csv), options, dry_run=dry_run)
        return Reply(preview.text, preview.data)
    if skip or symbols:
        raise BadInput("skip and symbols apply to a csv. Give one, or leave them out.")
    stated = [
        Holding.at(h.ticker, h.shares, h.cost_per_share, h.local_cost_per_share)
        for h in holdings or []
    ]
    statement = HoldingsStatement(stated, cash, currency, complete=replace)
    overview = await set_holdings(services, depot_id, statement, date, dry_run=dry_run)
    notice = "Dry run: nothing was stored.\n\n" if dry_run else ""
    return Reply(notice + overview.text, overview.data | {"dry_run": dry_run})


class Replay(BaseModel):
    model_config = ConfigDict(extra="forbid")

    start: str
    end: str


class Change(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    ticker: str
    shares: Annotated[float, Field(description="Added; negative: removed.")]


@tool(read_only=True)
async def portfolio_risk(
    services: Services,
    depot_id: str | None = None,
    date: str | None = None,
    sessions: int = USUAL_SESSIONS,
    shock_pct: Annotated[float, Field(description="A move of the market.")] = USUAL_SHOCK_PCT,
    replay: Annotated[Replay | None, Field(description="Past dates to live through again.")] = None,
    changes: list[Change] | None = None,
) -> Reply:
    """What the holdings could lose, as when the market falls: volatility, beta, expected shortfall,
    shares of risk, sectors, currencies. Try a trim with changes; nothing is stored."""
    risk = await read_risk(
        services,
        depot_id,
        date,
        sessions=sessions,
        shock_pct=shock_pct,
        replay_window=replay and (replay.start, replay.end),
        changes=[Trade(each.ticker, each.shares) for each in changes or ()],
    )

    def reply_with(holdings: int) -> Reply:
        listed = risk.largest(holdings)
        return Reply(risk_text(listed), listed.data)

    return fullest_reply(len(risk.figures.positions), reply_with)


@tool(destructive=True)
async def portfolio_rebalance(
    services: Services,
    style: StyleName,
    ratings: Annotated[
        dict[str, str] | None,
        Field(description="Ticker: Buy|Overweight|Hold|Underweight|Sell. Default: last decisions."),
    ] = None,
    depot_id: str | None = None,
    date: str | None = None,
    execute: bool = False,
    memory_id: Name | None = None,
) -> Reply:
    """Size paper trades from ratings. A preview unless execute; a repeat trades once. Aggressive
    sells all that is rated Hold or lower."""
    report = await rebalance(
        services,
        depot_id,
        style,
        ratings,
        date=date,
        execute=execute,
        memory_id=memory_id,
        max_tickers=MAX_RATINGS,
    )
    return Reply(rebalance_text(report), report)


@tool(read_only=True)
async def watchlist_brief(
    services: Services,
    watchlist: str | None = None,
    depot_id: str | None = None,
    tickers: list[str] | None = None,
    date: str | None = None,
    memory_id: Name | None = None,
) -> Reply:
    """The morning brief: whether each open call's thesis is intact or broken, what is new, and what
    deserves a new run. Default: the saved list and holdings."""
    from ...portfolio.morning import morning_brief

    brief = await morning_brief(
        services,
        watchlist,
        depot_id,
        tickers or (),
        date=date,
        memory_id=memory_id,
        limit=MAX_BRIEF_LINES,
    )
    return Reply(brief.text, brief.data)


@tool()
async def watchlist_set(
    services: Services, tickers: list[str], watchlist: str | None = None, edit: Edit = "add"
) -> Reply:
    """Save tickers for watchlist_brief."""
    name, saved = await edit_watchlist(services, watchlist, tickers, edit)
    return Reply(list_text(name, saved), {"watchlist": name, "tickers": saved})


TOOLS = [
    portfolio_get,
    portfolio_set,
    portfolio_risk,
    portfolio_rebalance,
    watchlist_brief,
    watchlist_set,
]
