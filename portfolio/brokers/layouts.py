"""Each broker's tables: how they are recognised, and what is particular to them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from ...core.formats.tables import Table, fold
from . import actions, degiro
from .actions import Actions, meaning_of
from .columns import HISTORY, POSITIONS, matched, rewritten, with_column, without
from .contents import FileKind


@dataclass(frozen=True)
class Layout:
    broker: str
    kind: FileKind
    # Whether a header is this layout's.
    fits: Callable[[list[str]], bool]
    # Of every price and amount whose row names none.
    currency: str | None = None
    actions: Actions = ()
    # For dates such as 03/04/2025, in a file where no other date settles it.
    date_order: str | None = None
    # For a file whose rows are all of one day.
    newest_first: bool = False
    bare_symbols: bool = False
    in_quoted_units: bool = False
    # Whether every payment has a row, so that the amounts of a whole history sum to the cash.
    lists_payments: bool = False
    # Whether a sale's quantity is negative, so that a positive one is no ordinary sale.
    signed: bool = False
    # Puts the table into the shape that the reader of its kind expects.
    adapt: Callable[[Table], Table] = lambda table: table
    warning: str = ""


def _headed(*wanted: str) -> Callable[[list[str]], bool]:
    """Each of `wanted` is a heading, or several to choose from with | between them."""

    def fits(header: list[str]) -> bool:
        found = {fold(re.sub(r"\((?:\$|[A-Z]{3})\)", "", heading)) for heading in header}
        return all(found & set(map(fold, choices.split("|"))) for choices in wanted)

    return fits


def _schwab(table: Table) -> Table:
    """Of `07/15/2024 as of 07/12/2024`, the second is the day that it took effect."""
    return rewritten(table, "trade date", lambda cell: cell.rpartition(" as of ")[2])


def _fidelity(table: Table) -> Table:
    """A file of several accounts has a balance for each, so none is the whole."""
    own = matched(table, {"cash balance": (), "account": ("account number",)})
    if own.has("account") or not own.has("cash balance"):
        return table
    table = table.naming(own.positions["cash balance"], "cash balance")
    return rewritten(table, "cash balance", lambda cell: "" if cell.isalpha() else cell)


def _robinhood(table: Table) -> Table:
    """`10S` is ten shares given up."""
    return rewritten(table, "shares", lambda cell: re.sub(r"^([\d.,]+)S$", r"-\1", cell))


def _trading_212(table: Table) -> Table:
    ids = matched(table, {"id": ()})
    return table.naming(ids.positions["id"], "id") if ids.has("id") else table


def _revolut(table: Table) -> Table:
    """Its listings in euros go by their German symbols."""
    exchanges = ["XETRA" if code == "EUR" else "" for code in table.texts("currency")]
    return with_column(table, "exchange", exchanges, "Currency")


def _yahoo(table: Table) -> Table:
    """Each row is a lot or a sale. One with no quantity is only watched."""
    quote = matched(table, {"last price": ("current price",)})
    table = table.naming(quote.positions["last price"], "last price")
    rows = zip(table.texts("action"), table.texts("shares"), strict=True)
    return with_column(table, "action", [a or ("buy" if count else "") for a, count in rows])


def interactive_brokers(table: Table) -> Table:
    """`Code` holds its remarks, and a symbol abroad may end in its exchange's letter: MUV2d."""
    if table.has("ticker") and fold(table.heading("ticker")) == "code":
        table = without(table, "ticker")
    table = rewritten(table, "ticker", lambda cell: re.sub(r"(?<=[A-Z\d.])[a-z]$|\.OLD$", "", cell))
    return rewritten(table, "trade date", lambda cell: cell.replace(";", "T"))


# What the histories of US brokers share.
_american = partial(
    Layout, kind="history", currency="USD", date_order="mdy", newest_first=True, lists_payments=True
)


IB = "Interactive Brokers"
IB_HISTORY = Layout(
    IB,
    "history",
    _headed("CurrencyPrimary|IBCommission", "Buy/Sell|TradePrice|Type"),
    actions=actions.INTERACTIVE_BROKERS,
    date_order="mdy",
    bare_symbols=True,
    signed=True,
    adapt=interactive_brokers,
)
IB_POSITIONS = Layout(
    IB,
    "positions",
    _headed("CurrencyPrimary|CostBasisMoney"),
    bare_symbols=True,
    adapt=interactive_brokers,
)
LAYOUTS = (
    _american(
        "Schwab", fits=_headed("Action", "Fees & Comm"), actions=actions.SCHWAB, adapt=_schwab
    ),
    _american(
        "Fidelity",
        fits=_headed("Run Date", "Action"),
        actions=actions.FIDELITY,
        adapt=_fidelity,
        signed=True,
    ),
    _american(
        "Vanguard", fits=_headed("Transaction Description", "Net Amount"), actions=actions.VANGUARD
    ),
    _american(
        "E*TRADE", fits=_headed("TransactionType", "SecurityType", "Amount"), actions=actions.ETRADE
    ),
    _american(
        "E*TRADE", fits=_headed("Activity/Trade Date", "Activity Type"), actions=actions.ETRADE
    ),
    _american("Robinhood", fits=_headed("Trans Code"), actions=actions.ROBINHOOD, adapt=_robinhood),
    Layout(
        "Trading 212",
        "history",
        _headed("Action", "No. of shares", "ISIN"),
        actions=actions.TRADING_212,
        bare_symbols=True,
        lists_payments=True,
        adapt=_trading_212,
    ),
    Layout(
        "Revolut",
        "history",
        _headed("Type", "Price per share", "Total Amount"),
        actions=actions.REVOLUT,
        date_order="dmy",
        bare_symbols=True,
        lists_payments=True,
        adapt=_revolut,
    ),
    Layout(
        "Yahoo Finance",
        "history",
        _headed("Current Price", "Trade Date", "Purchase Price"),
        in_quoted_units=True,
        adapt=_yahoo,
    ),
    Layout(
        "DEGIRO",
        "history",
        degiro.is_transactions,
        date_order="dmy",
        newest_first=True,
        bare_symbols=True,
        adapt=degiro.transactions,
    ),
    Layout("DEGIRO", "history", degiro.is_cash_book, adapt=degiro.refuse_cash_book),
    Layout("DEGIRO", "positions", degiro.is_portfolio, bare_symbols=True, adapt=degiro.portfolio),
    IB_HISTORY,
    IB_POSITIONS,
    Layout("Schwab", "positions", _headed("Qty (Quantity)|Reinvest Dividends?"), "USD"),
    Layout("Fidelity", "positions", _headed("Last Price Change", "Current Value"), "USD"),
    Layout(
        "Vanguard", "positions", _headed("Investment Name", "Share Price", "Total Value"), "USD"
    ),
    Layout("E*TRADE", "positions", _headed("Price Paid $", "Day's Gain $"), "USD"),
    Layout(
        "Trading 212",
        "positions",
        _headed("Slice", "Owned quantity"),
        warning="A pie's export is one pie alone, and names no exchange: each symbol was taken "
        "for a US listing unless you gave its ticker. The export of History says more.",
    ),
)
UNKNOWN_BROKER = "unknown broker"
_ANY_POSITIONS = Layout(UNKNOWN_BROKER, "positions", lambda _: True)
_ANY_HISTORY = Layout(UNKNOWN_BROKER, "history", lambda _: True)
# What a list of positions may hold under a heading such as Type or Side.
_NO_ACTION = re.compile(
    r"|hold|long|short|cash|margin|taxable|.*ira|shares?|adr|reit|crypto.*|aktien?|fonds"
    r"|(?:common|preferred|mutual|index|us)?(?:stocks?|equity|equities|etfs?|funds?|bonds?)"
)
_OPINION = re.compile(r"(?i)rat(?:ing|ed)|recommend|consensus|signal|opinion|analyst|note|comment")


def layout_of(table: Table) -> tuple[Layout, Table]:
    """Its layout, and the table with that layout's columns."""
    for layout in LAYOUTS:
        if layout.fits(table.header):
            return layout, matched(table, HISTORY if layout.kind == "history" else POSITIONS)
    history, positions = matched(table, HISTORY), matched(table, POSITIONS)
    if (place := _column_of_trades(positions)) is not None:
        return _ANY_HISTORY, history.naming(place, "action")
    if history.has("action") and not all(
        map(_NO_ACTION.fullmatch, map(fold, history.texts("action")))
    ):
        is_vague = fold(history.heading("action")) in ("type", "typ")
        if not is_vague or (history.has("trade date") and not positions.has("value")):
            return _ANY_HISTORY, history
    return _ANY_POSITIONS, positions


def _column_of_trades(table: Table) -> int | None:
    """One that says buy or sell, whatever its heading. A broker's rating is no trade."""
    taken = without(table, "side").positions.values()
    for place, heading in enumerate(table.header):
        if place not in taken and not _OPINION.search(heading):
            cells = {row.cells[place] for row in table.rows if place < len(row.cells)}
            # A lone B may be a class of shares.
            words = (c for c in cells if c[:1].isalpha() and (len(c) > 1 or cells >= {"B", "S"}))
            if any(meaning_of(word) in ("buy", "sell") for word in words):
                return place
    return None
