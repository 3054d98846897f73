"""`tickerdesk journal`."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, TypeVar

from cyclopts import App, Parameter

from ...core.errors import BadInput, validated
from ...core.services import Services
from ...core.storage.files import write_text
from ...journal import risk
from ...journal.export import trades_csv
from ...journal.fields import Shape
from ...journal.overrides import OverrideRequest, Overrides, Status
from ...journal.performance import describe, performance
from ...journal.records import Selection
from ...journal.statements.importing import import_file
from ...journal.store import JournalStore
from ...journal.trades import Trades
from ..flags import HOME, HomeFlags, Json, Switch
from ..output import note, show, show_csv

command = App(help="The trade journal: import, report, export and risk limits.")
S = TypeVar("S", bound=Shape)


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Filters:
    strategy: str | None = None
    """Only this strategy."""
    symbol: str | None = None
    """Only this symbol."""
    account: str | None = None
    """Only this account, or this tester run."""
    since: str | None = None
    """The first UTC day, YYYY-MM-DD."""
    until: str | None = None
    """The last UTC day."""


EVERYTHING = Filters()


@command.command(name="import")
async def import_(
    file: Path,
    *,
    broker_zone: str | None = None,
    strategy: str | None = None,
    correct: Switch = False,
    as_json: Json = False,
    flags: HomeFlags = HOME,
) -> None:
    """Import trades from MetaTrader 4 or 5, cTrader, TradeMemory or a table of your own.

    Args:
        file: A statement, a tester report, tradememory.db, or a CSV of trades or deals.
        broker_zone: The broker's clock: an IANA name such as Europe/Helsinki, NY+7 or UTC+2.
        strategy: The strategy to file new trades under.
        correct: Replace the figures of known trades where the file differs. The old ones are kept.
    """
    async with Services(flags.settings()) as services:
        result = await import_file(
            services, file, broker_zone=broker_zone, strategy=strategy, correct=correct
        )
    for warning in result.warnings:
        note(f"Warning: {warning}")
    show(str(result), result.counts, as_json)


@command.command
async def report(
    *,
    output: Path | None = None,
    filters: Filters = EVERYTHING,
    as_json: Json = False,
    flags: HomeFlags = HOME,
) -> None:
    """Print the results, and draw them in an HTML page.

    Args:
        output: Where the page goes; journal-report.html in the home by default.
    """
    from ...journal.page import report_page

    settings, selection = flags.settings(), _checked(Selection, asdict(filters))
    path = output or settings.home / "journal-report.html"
    async with Services(settings) as services:
        found = await performance(services, selection)
        if found.trades:
            _write(services, path, await report_page(services, selection, found))
    show(describe(found), dict(found) | {"page": str(path) if found.trades else None}, as_json)
    note(f"Charts: {path}" if found.trades else "There are no closed trades to draw.")


@command.command
async def export(
    output: Path | None = None,
    *,
    filters: Filters = EVERYTHING,
    as_json: Json = False,
    flags: HomeFlags = HOME,
) -> None:
    """Write trades, oldest first, as CSV that is safe to open in a spreadsheet.

    Args:
        output: The file to write; standard output by default.
    """
    async with Services(flags.settings()) as services:
        trades = (await services.get(Trades).history(_checked(Selection, asdict(filters))))[::-1]
        if output is not None:
            # The byte-order mark tells Excel that this is UTF-8.
            _write(services, output, "\ufeff" + trades_csv(trades))
    if output is not None:
        written = {"exported": len(trades), "path": str(output)}
        show(f"Wrote {len(trades):,} trades to {output}.", written, as_json)
    elif as_json:
        show("", trades, as_json)
    else:
        show_csv(trades_csv(trades))


@command.command
async def limits(
    *, agent_id: str | None = None, as_json: Json = False, flags: HomeFlags = HOME
) -> None:
    """Show the risk limits in force, and the log of overrides.

    Args:
        agent_id: Include the overrides made for this agent alone.
    """
    async with Services(flags.settings()) as services:
        found = await risk.constraints(services, agent_id)
        log = await services.get(Overrides).history()
    show(
        "\n".join([found.text(), *map(str, log)]), {"constraints": found, "overrides": log}, as_json
    )


@command.command
async def override(
    *,
    reason: str,
    minutes: int = 60,
    status: Status | None = None,
    max_lot_size: float | None = None,
    daily_loss_limit: float | None = None,
    consecutive_loss_limit: int | None = None,
    risk_per_trade_pct: float | None = None,
    scale_factor: float | None = None,
    agent_id: str | None = None,
    clear: Switch = False,
    as_json: Json = False,
    flags: HomeFlags = HOME,
) -> None:
    """Set risk limits by hand for a while. It is logged.

    Args:
        reason: Why, for the log.
        minutes: How long it holds; at most a week.
        status: Stop, reduce or resume trading, whatever the rules say.
        max_lot_size: The largest size that is approved.
        daily_loss_limit: The sum of a day's losing trades that stops trading.
        consecutive_loss_limit: The losses in a row that stop trading.
        risk_per_trade_pct: The share of the account to risk on a trade.
        scale_factor: Multiplies every size; at most 1.
        agent_id: Only this agent; every agent by default. Each has one override at a time.
        clear: End that override.
    """
    request = _checked(
        OverrideRequest,
        {
            "reason": reason,
            "minutes": minutes,
            "status": status,
            "max_lot_size": max_lot_size,
            "daily_loss_limit": daily_loss_limit,
            "consecutive_loss_limit": consecutive_loss_limit,
            "risk_per_trade_pct": risk_per_trade_pct,
            "scale_factor": scale_factor,
            "agent_id": agent_id,
            "clear": clear,
        },
    )
    async with Services(flags.settings()) as services:
        made = await services.get(Overrides).add(request, made_by="command line")
        found = await risk.constraints(services, request.agent_id)
    show(found.text(), {"override": made, "constraints": found}, as_json)


def _checked(shape: type[S], values: dict[str, Any]) -> S:
    return validated(shape, values, "Correct the options.")


def _write(services: Services, path: Path, text: str) -> None:
    if path.resolve() == services.get(JournalStore).db.path.resolve():
        raise BadInput(f"{path} is the journal itself. Name another file.")
    write_text(path, text)
