"""Replacing a depot's holdings with those of a broker's file, or showing what that would do."""

import datetime as dt
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path

import anyio.to_thread

from ..core.errors import BadInput, clip
from ..core.formats.tables import Upload, fold
from ..core.services import Services
from ..core.tickers import parse_ticker
from ..market.market import Market
from .brokers.contents import BrokerFile, Movement, Security
from .brokers.costs import Converter
from .brokers.netting import DUST, net
from .brokers.price_check import doubts_about_listing, doubts_about_shares
from .brokers.reading import read_broker_file
from .brokers.renames import under_latest_names
from .brokers.tickers import Match, find_ticker
from .holdings import USUAL_CURRENCY, Holding, HoldingsStatement, checked_currency, set_holdings
from .import_preview import ImportedHolding, ImportPreview, PassedOver
from .money import ZERO, Number, format_money, number
from .pricing import Moment, Quotes, abridged, conversions_into, fetch_quotes, for_each
from .store import DepotStore

MAX_SECURITIES = 1_000


@dataclass(frozen=True)
class ImportOptions:
    depot_id: str | None = None
    date: str | dt.date | None = None
    # Replaces the file's. In the depot's currency.
    cash: Number | None = None
    currency: str | None = None
    # Symbols, ISINs, actions and `line:17`.
    skip: Collection[str] = ()
    # Our ticker for a symbol or ISIN of the file.
    symbols: Mapping[str, str] = field(default_factory=dict)


@dataclass
class _Rows:
    """All that a file has on one ticker, or on one security whose ticker is unknown."""

    movements: list[Movement] = field(default_factory=list)
    # Why there is no ticker, if there is none.
    problem: str | None = None
    # The currencies that the file prices it in, where nothing else proves the listing right.
    currencies: set[str] = field(default_factory=set)

    @property
    def seems_held(self) -> bool:
        return abs(sum(movement.shares for movement in self.movements)) > DUST


async def import_file(
    services: Services, source: Path | Upload, options: ImportOptions, *, dry_run: bool = False
) -> ImportPreview:
    """All of the file is stored, or none of it. A dry run stores nothing, and refuses alike."""
    moment, store = Moment.of(services, options.date), services.get(DepotStore)
    known = await store.find(await store.choose(options.depot_id))
    fixed = checked_currency(options.currency) or (known.currency if known else None)
    file = await anyio.to_thread.run_sync(read_broker_file, source, services.settings, options.skip)
    _warn_of_gaps(file)
    _leave_out_later_rows(file, moment.day)
    grouped = await _by_ticker(services, file, options.symbols)
    quotes = await _quotes(services, grouped, moment)
    held = [ticker for ticker, rows in grouped.items() if rows.seems_held]
    currency = fixed or await _new_depots_currency(services, file, quotes, held, moment)
    converter = await _converter(services, file, quotes, currency, moment)
    holdings = _holdings(file, grouped, quotes, converter)
    cash = options.cash
    if cash is None:
        cash = _cash(file, converter, must_convert=fixed is not None)
    if cash is None and known is None and not holdings:
        cash = ZERO
    statement = HoldingsStatement(holdings, cash, currency, complete=True, warnings=file.warnings)
    depot = await set_holdings(services, options.depot_id, statement, options.date, dry_run=dry_run)
    before = known.ledger().positions if known else {}
    listed = [
        ImportedHolding(
            ticker=ticker,
            read_as=str(rows.movements[-1].security) if (rows := grouped.get(ticker)) else "",
            rows=len(rows.movements) if rows else 0,
            shares_before=number(before[ticker].shares) if ticker in before else 0,
            shares=after.shares if (after := depot.positions.get(ticker)) else 0,
            cost=after.cost if after else None,
        )
        for ticker in dict.fromkeys([*depot.positions, *before])
    ]
    days = [m.day for m in file.movements if m.day and file.kind == "history"]
    return ImportPreview(
        file=file.name,
        broker=file.broker,
        kind=file.kind,
        first_day=min(days, default=None),
        last_day=max(days, default=None),
        columns=file.columns,
        holdings=listed,
        closed=len(grouped) - len(holdings),
        passed_over=[PassedOver.of(what, lines) for what, lines in file.passed_over.items()],
        checks=abridged(file.checks),
        stored=not dry_run,
        depot=depot,
    )


def _leave_out_later_rows(file: BrokerFile, day: dt.date) -> None:
    later = [m for m in file.movements if file.kind == "history" and m.day and m.day > day]
    payments = [payment for payment in file.payments if not payment.day or payment.day <= day]
    if later or len(payments) < len(file.payments):
        # A balance that the file states is its last day's.
        file.cash, file.payments = {}, payments
    if later:
        file.warnings.append(f"Left out {len(later)} row(s) dated after {day}.")
        file.passed_over[f"dated after {day}"] = [movement.line for movement in later]
        file.movements = [m for m in file.movements if not m.day or m.day <= day]
    if later and not file.movements:
        raise BadInput(f"Every trade in {file.name} is after {day}. Give a later date.")


async def _by_ticker(
    services: Services, file: BrokerFile, symbols: Mapping[str, str]
) -> dict[str, _Rows]:
    given = {
        fold(symbol): parse_ticker(ticker) for symbol, ticker in symbols.items() if fold(symbol)
    }
    movements = under_latest_names(file.movements)
    balance: defaultdict[Security, Decimal] = defaultdict(Decimal)
    for movement in movements:
        balance[movement.security] += movement.shares
    if len(balance) > MAX_SECURITIES:
        raise BadInput(
            f"{file.name} has over {MAX_SECURITIES:,} securities. Export the current positions."
        )
    # What is still held is asked for first, in case time runs out.
    securities = {repr(each): each for each in sorted(balance, key=lambda s: not balance[s])}

    async def find(key: str) -> Match:
        return await find_ticker(services.get(Market), securities[key], file.bare_symbols, given)

    matches, problems = await for_each(services, securities, find)
    grouped: defaultdict[str, _Rows] = defaultdict(_Rows)
    for movement in movements:
        security, key = movement.security, repr(movement.security)
        match = matches.get(key)
        rows = grouped[match.ticker if match else str(security)]
        rows.movements.append(movement)
        rows.problem = rows.problem or problems.get(key)
        if match and not match.certain and security.currency:
            rows.currencies.add(security.currency)
    unknown = [rows for rows in grouped.values() if rows.problem and rows.seems_held]
    if unknown:
        first = unknown[0].movements[0].security
        lines = [f"line {rows.movements[0].line}: {rows.problem}" for rows in unknown]
        raise BadInput(
            f"{file.name}, {' '.join(abridged(lines))} Give each its ticker in symbols (--symbol "
            f"{clip(first.isin or first.symbol)}=TICKER), or skip it. Nothing was stored."
        )
    return dict(grouped)


async def _quotes(services: Services, grouped: Mapping[str, _Rows], moment: Moment) -> Quotes:
    """Those sold out too: after a split, selling what was bought leaves shares."""
    found = [ticker for ticker, rows in grouped.items() if not rows.problem]
    return await fetch_quotes(
        services, sorted(found, key=lambda ticker: not grouped[ticker].seems_held), moment
    )


async def _new_depots_currency(
    services: Services, file: BrokerFile, quotes: Quotes, held: list[str], moment: Moment
) -> str:
    """The account's, if the holdings can be valued in it. Else the one that most are listed in."""
    usual = quotes.currency_of(held)
    if file.currency is None or usual in (None, file.currency):
        return file.currency or usual or USUAL_CURRENCY
    assert usual
    _, missing = await conversions_into(services, [usual], file.currency, moment)
    if not missing:
        return file.currency
    file.warnings.append(
        f"The account is in {file.currency}, and the depot is opened in {usual}, which cannot be "
        f"changed. {missing[usual]} Then import into a new depot to count in {file.currency}."
    )
    return usual


async def _converter(
    services: Services, file: BrokerFile, quotes: Quotes, currency: str, moment: Moment
) -> Converter:
    codes = {code for movement in file.movements for code in movement.costs}
    codes |= {*file.cash, *(payment.currency for payment in file.payments)}
    codes |= {movement.security.currency for movement in file.movements}
    codes |= {quote.currency for quote in quotes.by_ticker.values()}
    foreign = sorted(code for code in codes if code and code != currency)
    conversions, missing = await conversions_into(
        services, foreign, currency, moment.stated_at(quotes)
    )
    return Converter(file, currency, conversions, missing)


def _holdings(
    file: BrokerFile, grouped: Mapping[str, _Rows], quotes: Quotes, converter: Converter
) -> list[Holding]:
    holdings, notes, unchecked, unpriced = [], [], [], []
    for ticker, rows in grouped.items():
        quote = quotes.by_ticker.get(ticker)
        if len(rows.currencies) > 1:
            raise BadInput(f"{ticker} is listed in two currencies. Give each listing its suffix.")
        netted = net(ticker, rows.movements, converter.listed(quote), file)
        notes += netted.warnings
        if quote is None and netted.shares:
            why = rows.problem or quotes.refusal(ticker)
            unpriced.append(f"line {rows.movements[0].line}: {why}")
        elif quote is None:
            unchecked.append(ticker)
        if quote is None or not netted.shares:
            continue
        cost, local = netted.outlay
        holdings.append(
            Holding(ticker, netted.shares, cost, min(rows.currencies, default=None), local)
        )
        notes += [
            f"{ticker} split on {split.date}, {split.ratio:g} new for each old. The file has no "
            "row for that, so it was applied to the shares from before then."
            for split in netted.splits
        ]
        if cost is None and ticker in converter.gaps:
            notes.append(
                f"What {ticker} cost in {converter.currency} is unknown: {converter.gaps[ticker]}."
            )
        # A wrong listing would also explain any doubt about the shares.
        notes += doubts_about_listing(rows.movements[-1], quote, converter) or [
            note for row in rows.movements for note in doubts_about_shares(row, quote, converter)
        ]
    if unpriced:
        raise BadInput(
            f"{file.name}, {' '.join(abridged(unpriced))} If it has another ticker, give that in "
            "symbols (--symbol OLD=NEW). Or skip it. Nothing was stored."
        )
    if unchecked and file.kind == "history":
        notes.append(
            f"Taken as sold out, with no prices to check for splits: "
            f"{clip(', '.join(unchecked), 200)}."
        )
    file.warnings += abridged(notes)
    return holdings


def _warn_of_gaps(file: BrokerFile) -> None:
    """Nothing in a history can prove that it is whole. A dividend may prove that it is not."""
    if file.kind != "history" or file.in_quoted_units:
        return
    traded = {name for m in file.movements for name in (m.security.isin, m.security.symbol) if name}
    absent = [str(s) for s in file.payers if traded.isdisjoint((s.isin, s.symbol))]
    if absent:
        file.payments_are_whole = False
        file.warnings.append(
            f"The holdings may be incomplete: {clip(', '.join(dict.fromkeys(absent)), 200)} paid "
            "dividends, and no row buys them. Export all dates, or the current positions."
        )
    else:
        file.warnings.append(
            "These holdings are the sum of the file's trades, and lack any bought before it "
            "starts. Compare them with your broker's."
        )


def _cash(file: BrokerFile, converter: Converter, must_convert: bool) -> Decimal | None:
    """The balance that the file states, else the sum of a whole history. None leaves it alone."""
    balances, notes = dict(file.cash), []
    if not balances and file.payments_are_whole and any(p.is_deposit for p in file.payments):
        for payment in file.payments:
            balances[payment.currency] = balances.get(payment.currency, ZERO) + payment.amount
        notes.append("The cash is the sum of the file's payments, from a balance of nothing.")
    if not balances:
        file.warnings.append("The file does not show how much cash there is. Set it by hand.")
        return None
    try:
        cash = converter.cash(balances, notes)
        if cash < 0:
            raise BadInput(
                f"The file's cash comes to {format_money(cash, converter.currency)}, and a depot "
                "has no margin."
            )
    except BadInput as error:
        if file.cash and must_convert:
            raise BadInput(f"{error} Or give the cash in {converter.currency}.") from None
        file.warnings.append(f"The cash was left out. {error} Set the cash.")
        return None
    file.warnings += notes
    return cash
