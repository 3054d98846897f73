"""A table of transactions: what each row did to a holding, and to the cash."""

import datetime as dt
import re
from dataclasses import replace
from decimal import Decimal

from ...core.errors import clip
from ...core.formats.tables import Table, fold
from ..money import ZERO
from .actions import Meaning, is_dividend, meaning_of
from .columns import FEES, with_column
from .contents import BrokerFile, Effect, Movement, Payment
from .layouts import IB, Layout
from .rows import (
    CASH_FUND,
    SKIPPED,
    Row,
    agrees,
    check_currencies,
    has_digit,
    is_held_class,
    rows_of,
    security_of,
    unit_of,
    written_in,
)

OPTIONS = "options and other things that no depot holds"
_NUMERIC = ("shares", "price", "net amount", "gross amount", "last price", "cash balance", *FEES)
_TOTAL = re.compile(r"(?i)(transactions )?totals?:?")
# As Fidelity, Schwab and E*TRADE write them.
_OPTION = re.compile(r"-?[A-Z]+\d? *\d{6}[CP][\d.]+|\S+ \S+ [\d.]+ [CP]|.* \$[\d.]+ (Call|Put)")
_CURRENCY_PAIR = re.compile(r"[A-Z]{3}\.[A-Z]{3}")
_FOREX_CLASSES = ("forex", "cash")
_FILLED = ("", "filled", "executed", "completed", "complete", "settled")
_NEVER_FILLED = ("cancelled", "canceled", "rejected", "expired", "failed")
# How far an amount may lie from shares times price, for fees that have no column.
_UNLISTED_FEE, _UNLISTED_SHARE = Decimal(25), Decimal("0.05")


def read_history(table: Table, layout: Layout, file: BrokerFile) -> None:
    table = _without_prose(table, file)
    is_total = [bool(_TOTAL.fullmatch(row.cells[0])) for row in table.rows]
    rows = rows_of(table, _NUMERIC)
    totals = [row for row, flag in zip(rows, is_total, strict=True) if flag]
    rows = [row for row, flag in zip(rows, is_total, strict=True) if not flag]
    for total in totals:
        _check_total(total, rows, file)
    times = _times(table.where(not flag for flag in is_total), layout)
    dated = list(zip(rows, times, strict=True))
    known = [time for time in times if time]
    if known and (known[0] > known[-1] or (known[0] == known[-1] and layout.newest_first)):
        dated.reverse()
    seen: set[tuple[str, ...]] = set()
    for row, time in dated:
        # Exports that overlap repeat their rows, ids and all.
        cells = tuple(row.text.values())
        if row.text["id"] and cells in seen:
            file.pass_over("repeat another row", row.line)
            continue
        seen.add(cells)
        _read_row(table, row, time, layout, file)
    end = max(known, default=None)
    latest = [row for row, time in dated if time == end]
    if latest and (balance := latest[-1].number["cash balance"]) is not None:
        file.cash[layout.currency] = balance


def _without_prose(table: Table, file: BrokerFile) -> Table:
    keep = []
    columns = map(table.texts, ("shares", "net amount", "action", "trade date"))
    for row, count, amount, action, date in zip(table.rows, *columns, strict=True):
        is_dated = has_digit(date[:12]) or not table.has("trade date")
        keep.append(has_digit(count + amount) or (action and is_dated))
        if not keep[-1]:
            file.pass_over("no transaction", row.line)
    return table.where(keep)


def _times(table: Table, layout: Layout) -> list[dt.datetime | None]:
    cells = table.texts("trade date")
    # A spreadsheet that rewrote the dates with dots did so in its own order, not the broker's.
    if layout.date_order and not any(re.match(r"\d\d?\.", cell) for cell in cells):
        settings = table.settings.model_copy(update={"date_order": layout.date_order})
        table = replace(table, settings=settings)
    return [time and time.replace(tzinfo=None) for time in table.datetimes("trade date")]


def _check_total(total: Row, rows: list[Row], file: BrokerFile) -> None:
    file.pass_over("totals", total.line)
    if (stated := total.number["net amount"]) is None:
        return
    amounts = [row.number["net amount"] or ZERO for row in rows]
    if SKIPPED in file.passed_over:
        file.warnings.append(f"The total on line {total.line} is unchecked: rows were left out.")
    elif agrees(stated, amounts):
        file.checks.append(
            f"The total of {stated:,.2f} on line {total.line} is the sum of the rows."
        )
    else:
        raise file.error(
            total.line,
            f"it states a total of {stated:,.2f}, and the rows sum to {sum(amounts):,.2f}. A row "
            f"may be missing or listed twice. Export it again, or skip the total as "
            f"line:{total.line}.",
        )


def _read_row(
    table: Table, row: Row, time: dt.datetime | None, layout: Layout, file: BrokerFile
) -> None:
    symbol, shares, amount = row.text["ticker"], row.number["shares"], row.number["net amount"]
    if _is_no_trade(row, file):
        return
    check_currencies(row, file)
    meaning = _meaning(row, layout, file)
    currency, scale = unit_of(
        row.text["currency"] or written_in(table, "price", row) or layout.currency
    )
    paid_in, unit = unit_of(row.text["amount currency"] or written_in(table, "net amount", row))
    is_of_the_price_alone = (
        table.has("currency") and fold(table.heading("currency")) == "pricecurrency"
    )
    if paid_in is None and scale == 1 and not is_of_the_price_alone:
        paid_in = currency
    elif paid_in is None:
        # Nothing says which currency the amount is in.
        amount = None
    amount = amount and amount * unit
    if meaning in ("internal", "exchange"):
        file.payments_are_whole &= meaning == "internal"
        file.pass_over("within the account", row.line)
        return
    if meaning in ("buy", "sell") and amount:
        amount = abs(amount) if meaning == "sell" else -abs(amount)
    if meaning in ("buy", "sell", "cash", "income", "option") and amount:
        is_deposit = meaning == "cash" and amount > 0 and not symbol
        file.payments.append(Payment(time and time.date(), paid_in, amount, is_deposit))
    if meaning in ("cash", "income", "option"):
        file.pass_over(OPTIONS if meaning == "option" else "money alone", row.line)
        file.payments_are_whole &= amount is not None or meaning == "option"
        if is_dividend(row.text["action"]) and fold(symbol) and not CASH_FUND.fullmatch(symbol):
            file.payers.setdefault(security_of(row, currency, file), row.line)
        return
    assert shares
    if time is None and table.has("trade date") and not layout.in_quoted_units:
        raise file.unusable(row.line, "this changes a holding, and has no date.")
    effect, change = _change(meaning, shares)
    price, last = (n and n * scale for n in (row.number["price"], row.number["last price"]))
    costs = {}
    if effect in ("buy", "sell"):
        costs = _costs(row, abs(shares), price, currency, amount and abs(amount), paid_in, file)
        file.payments_are_whole &= bool(amount)
    elif amount and effect == "transfer":
        # It may be the shares' value, or cash that came with them.
        file.payments_are_whole = False
    security = security_of(row, currency, file)
    file.movements.append(Movement(row.line, security, effect, change, time, costs, price, last))


def _is_no_trade(row: Row, file: BrokerFile) -> bool:
    """Yahoo's rows of cash, and orders that were never filled."""
    symbol, status = row.text["ticker"].upper(), fold(row.text["status"])
    if symbol == "$$CASH":
        file.add_cash(None, (row.number["shares"] or ZERO) * (row.number["price"] or 1))
    elif symbol == "$$CASH_TX":
        file.pass_over("money alone", row.line)
    elif status in _NEVER_FILLED and not row.number["net amount"]:
        file.pass_over("orders that were not filled", row.line)
    elif status not in _FILLED:
        raise file.unusable(row.line, f"its status is {clip(row.text['status'])!r}.")
    else:
        return False
    return True


def _meaning(row: Row, layout: Layout, file: BrokerFile) -> Meaning:
    """What the action, the quantity and the amount mean together. Raises if that is unclear."""
    action, symbol = row.text["action"], row.text["ticker"]
    shares, amount = row.number["shares"], row.number["net amount"]
    meaning, said = meaning_of(action, layout.actions), repr(clip(action))
    is_forex = _CURRENCY_PAIR.fullmatch(symbol) or fold(row.text["asset class"]) in _FOREX_CLASSES
    if is_forex and file.broker == IB:
        return "exchange"
    if _OPTION.fullmatch(symbol) or not is_held_class(row, file):
        return "option"
    if meaning is None:
        problem = f"the meaning of {said} is unknown." if action else "it has no action."
        raise file.unusable(row.line, problem)
    is_cash_fund = CASH_FUND.fullmatch(symbol) and row.number["price"] in (None, 0, 1)
    if meaning == "reinvested":
        # E*TRADE calls both the income and the purchase that it pays for a dividend.
        pays = amount is not None and amount < 0
        if shares and not (pays or ("reinvest" in action.lower() and row.number["price"])):
            raise file.unusable(row.line, f"{said} has shares, and pays nothing for them.")
        meaning = "buy" if shares else "internal" if pays and not fold(symbol) else "cash"
        meaning = "buy" if is_cash_fund and pays else meaning
    if is_cash_fund and meaning in ("buy", "sell"):
        return "internal"
    if is_cash_fund and shares and meaning in ("in", "out", "moved"):
        return "exchange"
    if not shares and (meaning in ("in", "out", "moved") or (meaning == "split" and amount)):
        return "cash"
    if meaning == "cash" and shares:
        raise file.unusable(row.line, f"{said} has shares, and it is unknown what it does to them.")
    if not shares and meaning in ("buy", "sell", "split", "split out"):
        raise file.unusable(row.line, f"{said} has no number of shares.")
    backwards = shares and (shares < 0 if meaning in ("buy", "in") else shares > 0)
    if backwards and (meaning in ("buy", "in") or (meaning == "sell" and layout.signed)):
        raise file.unusable(row.line, f"{said} of {shares:f} shares may undo another row.")
    return meaning


def _change(meaning: Meaning, shares: Decimal) -> tuple[Effect, Decimal]:
    change = -abs(shares) if meaning in ("sell", "out", "split out") else shares
    if meaning in ("buy", "sell"):
        return meaning, change
    return ("split" if meaning in ("split", "split out") else "transfer"), change


def _costs(
    row: Row,
    shares: Decimal,
    price: Decimal | None,
    currency: str | None,
    amount: Decimal | None,
    paid_in: str | None,
    file: BrokerFile,
) -> dict[str | None, Decimal]:
    """A purchase's outlay in the price's currency and the amount's. Fees are in the amount's."""
    fees = sum((abs(row.number[column] or ZERO) for column in FEES), ZERO)
    if not price:
        return {paid_in: amount} if amount else {}
    worth = shares * price
    if not amount:
        return {currency: worth + (fees if paid_in in (currency, None) else 0)}
    if paid_in != currency:
        gross = abs(row.number["gross amount"] or amount - fees)
        return {paid_in: amount, currency: worth * amount / gross if gross else worth}
    if abs(amount - worth) > fees + max(_UNLISTED_FEE, worth * _UNLISTED_SHARE):
        raise file.unusable(
            row.line,
            f"{shares:f} shares at {price:f} make {worth:,.2f}, and the amount is {amount:,.2f}.",
        )
    return {currency: amount}


def signed_as_actions(table: Table) -> Table:
    """For a table with no actions, in which a negative quantity is a sale."""
    words = ["" if not n else "buy" if n > 0 else "sell" for n in table.decimals("shares")]
    return with_column(table, "action", words, "sign of quantity")
