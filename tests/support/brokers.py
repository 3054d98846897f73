"""A random account, and its history and positions as each broker would export them."""

import csv
import datetime as dt
import io
from dataclasses import dataclass, field
from decimal import Decimal

from .paper_market import PaperMarket, day, history

ISINS = {"AAA": "US0000000011", "BBB": "US0000000029", "CCC": "US0000000037"}
SPLIT_DAY = day("2024-04-15")
RATIOS = {"AAA": Decimal(4), "BBB": Decimal("0.2")}
PRICES = {"AAA": Decimal(400), "BBB": Decimal(10), "CCC": Decimal(55)}
MARKET = {
    "AAA": history(400, {"2024-04-15": 100}, splits={"2024-04-15": 4}),
    "BBB": history(10, {"2024-04-15": 50}, splits={"2024-04-15": 0.2}),
    "CCC": history(55),
}
# Dollars for a euro, on every day.
EURO = Decimal("1.25")
_DAYS = [bar.date for bar in MARKET["CCC"].bars if bar.date < day("2024-06-28")]


def market():
    """The prices, rate and ISINs that every random account trades at."""
    paper = PaperMarket(dict(MARKET))
    paper.pairs = {("EUR", "USD"): history(float(EURO))}
    paper.isins = {isin: [ticker] for ticker, isin in ISINS.items()}
    return paper


@dataclass
class Event:
    # deposit, buy, sell, dividend, split, or odd for one that no broker has.
    kind: str
    time: dt.datetime
    ticker: str = ""
    # Never negative. Of a split, the shares before it.
    shares: Decimal = Decimal(0)
    price: Decimal = Decimal(0)
    fee: Decimal = Decimal(0)
    cash: Decimal = Decimal(0)

    @property
    def change(self):
        if self.kind == "split":
            return self.shares * (RATIOS[self.ticker] - 1)
        return {"buy": 1, "odd": 1, "sell": -1}.get(self.kind, 0) * self.shares

    @property
    def us_date(self):
        return f"{self.time:%m/%d/%Y}"


@dataclass
class Account:
    events: list[Event] = field(default_factory=list)
    shares: dict[str, Decimal] = field(default_factory=lambda: dict.fromkeys(ISINS, Decimal(0)))
    cost: dict[str, Decimal] = field(default_factory=lambda: dict.fromkeys(ISINS, Decimal(0)))

    @property
    def cash(self):
        return sum(event.cash for event in self.events)

    @property
    def held(self):
        """Ticker, shares, cost and value of each holding."""
        return [
            (t, n, round(self.cost[t], 2), round(n * PRICES[t] / RATIOS.get(t, 1), 2))
            for t, n in self.shares.items()
            if n
        ]


def random_account(rng):
    account = Account([Event("deposit", _at(_DAYS[0], 0), cash=Decimal(10_000_000))])
    # Few days, so that trades share one, and some fall on the day of the splits.
    days = [*rng.sample(_DAYS[1:], 4), SPLIT_DAY]
    dates = sorted([SPLIT_DAY, *rng.choices(days, k=rng.randint(1, 14))])
    for minute, date in enumerate(dates, 1):
        if minute - 1 == dates.index(SPLIT_DAY):
            for ticker in (ticker for ticker in RATIOS if account.shares[ticker]):
                split = Event("split", _at(date, 0), ticker, account.shares[ticker], PRICES[ticker])
                account.events.append(split)
                account.shares[ticker] += split.change
        account.events.append(_trade(rng, account, _at(date, minute)))
    return account


def _at(date, minute):
    return dt.datetime.combine(date, dt.time(15, minute))


def _trade(rng, account, time):
    ticker = rng.choice(list(ISINS))
    held, fee = account.shares[ticker], Decimal(rng.choice(["0", "0", "1.25"]))
    close = PRICES[ticker] / (RATIOS.get(ticker, 1) if time.date() >= SPLIT_DAY else 1)
    price = round(close * rng.randint(97, 103) / 100, 2)
    kind = rng.choice(["buy", "sell", "sell", "dividend"]) if held else "buy"
    if kind == "dividend":
        return Event(kind, time, ticker, held, Decimal(1), cash=round(held, 2))
    if kind == "buy":
        shares = Decimal(rng.choice([5, 10, 10, 40, 1200, "12.5", "7.125"]))
        cash = -round(shares * price, 2) - fee
        account.cost[ticker] -= cash
    else:
        # Often as many as were once bought: after a split, that does not sell out.
        shares = min(held, rng.choice([held, Decimal(5), Decimal(10)]))
        cash = round(shares * price, 2) - fee
        account.cost[ticker] *= (held - shares) / held
    event = Event(kind, time, ticker, shares, price, fee, cash)
    account.shares[ticker] += event.change
    return event


def _text(*rows):
    out = io.StringIO()
    csv.writer(out).writerows(row.split(",") if isinstance(row, str) else row for row in rows)
    return out.getvalue()


def _dollars(amount):
    return f"{'-' if amount < 0 else ''}${abs(amount):,.2f}" if amount else ""


def _comma(number):
    return f"{number:f}".replace(".", ",")


def _words(e, *words):
    return dict(zip(("deposit", "buy", "sell", "dividend", "split"), words, strict=True)).get(
        e.kind, "Rebooking"
    )


def _traded(e, value):
    return value if e.kind in ("buy", "sell", "odd") else ""


def schwab(events):
    rows = []
    for e in reversed(events):
        action = _words(e, "MoneyLink Transfer", "Buy", "Sell", "Qualified Dividend", "Stock Split")
        date = f"04/16/2024 as of {e.us_date}" if e.kind == "split" else e.us_date
        if e.kind == "split" and e.change < 0:
            rows.append(
                [date, "Reverse Split", e.ticker, "", f"{e.shares + e.change:,}", *[""] * 3]
            )
            rows.append([date, "Reverse Split", "000000029", "", f"{-e.shares:,}", *[""] * 3])
            continue
        count, price = f"{abs(e.change):,}" if e.change else "", _traded(e, _dollars(e.price))
        rows.append([date, action, e.ticker, "CO", count, price, _dollars(e.fee), _dollars(e.cash)])
    return _text(
        ["Transactions  for account XXXX-1234 as of 06/28/2024 18:00:00 ET"],
        "Date,Action,Symbol,Description,Quantity,Price,Fees & Comm,Amount",
        *rows,
        ["Transactions Total", *[""] * 6, _dollars(sum(e.cash for e in events))],
    )


def fidelity(events):
    rows, balance = [], 0
    for e in events:
        balance += e.cash
        action = _words(
            e, "Electronic Funds Transfer Received", "YOU BOUGHT", "YOU SOLD", "DIVIDEND RECEIVED",
            "DISTRIBUTION" if e.change > 0 else "REVERSE SPLIT R/S TO 000000029#REOR",
        )  # fmt: skip
        # A split's amount is the shares' value, and no cash.
        amount = e.change * e.price if e.kind == "split" else e.cash
        named = [
            f" {e.us_date}",
            f" {action} TAX FEE CO ({e.ticker}) (Cash)"
            if e.kind in ("buy", "sell")
            else f"{action} (Cash)",
        ]
        rest = [e.change, _traded(e, e.price), "", e.fee or "", "", amount, balance, e.us_date]
        rows.insert(0, [*named, f" {e.ticker}", "CO", "Cash", *rest])
    return _text(
        [],
        "Run Date,Action,Symbol,Description,Type,Quantity,Price ($),Commission ($),Fees ($),"
        "Accrued Interest ($),Amount ($),Cash Balance ($),Settlement Date",
        *rows,
        [],
        ["A disclaimer, which runs on."],
        ["Date downloaded 06/28/2024 6:00 pm"],
    )


def vanguard(events):
    rows = []
    for e in events:
        action = _words(e, "Funds Received", "Buy", "Sell", "Dividend", "Stock split")
        head = ["12345678", e.time.date(), e.time.date()]
        tail = [e.cash + e.fee, e.fee, e.cash, "0.0", "CASH", ""]
        rows.append([*head, action, action, "CO", e.ticker, e.change, _traded(e, e.price), *tail])
        sweep = "Sweep in" if e.cash > 0 else "Sweep out"
        rows.append([*head, sweep, sweep, "FUND", "VMFXX", "0.0", "1.0", -e.cash, 0, -e.cash])
    return _text(
        "Account Number,Trade Date,Settlement Date,Transaction Type,Transaction Description,"
        "Investment Name,Symbol,Shares,Share Price,Principal Amount,Commissions and Fees,"
        "Net Amount,Accrued Interest,Account Type,",
        *rows,
    )


def etrade(events):
    return _text(
        "For Account:,####1234",
        [],
        "TransactionDate,TransactionType,SecurityType,Symbol,Quantity,Amount,Price,Commission,"
        "Description",
        *(
            [
                f"{e.time:%m/%d/%y}",
                _words(e, "Transfer", "Bought", "Sold", "Dividend", "Split"),
                *("EQ", e.ticker or " ", e.change, e.cash, _traded(e, e.price) or 0, e.fee, "CO"),
            ]
            for e in reversed(events)
        ),
    )


def robinhood(events):
    rows = []
    for e in reversed(events):
        head = [*[f"{e.time.month}/{e.time.day}/2024"] * 3, e.ticker, "Co\nCUSIP: 000000011"]
        if e.kind == "split" and e.change < 0:
            rows += [[*head, "SPR", n, "", ""] for n in (e.shares + e.change, f"{e.shares}S")]
            continue
        amount = f"({_dollars(-e.cash)})" if e.cash < 0 else _dollars(e.cash)
        code = _words(e, "ACH", "Buy", "Sell", "CDIV", "SPL")
        rows.append([*head, code, abs(e.change) or "", _traded(e, _dollars(e.price)), amount])
    return _text(
        "Activity Date,Process Date,Settle Date,Instrument,Description,Trans Code,Quantity,Price,"
        "Amount",
        *rows,
        [*[""] * 9, "A disclaimer, to the right of the last column."],
    )


def interactive_brokers(events):
    trades, actions = [], []
    for e in sorted(events, key=lambda e: e.ticker):
        stamp = f"{e.time:%Y-%m-%d, %H:%M:%S}"
        if e.kind == "split":
            name = (
                f"{e.ticker}({ISINS[e.ticker]}) Split 4 for 1 ({e.ticker}, CO, {ISINS[e.ticker]})"
            )
            head = ["Corporate Actions", "Data", "Stocks", "USD", e.time.date()]
            actions.append([*head, "2024-04-12, 20:25:00", name, e.change, 0])
        elif e.change:
            rest = [
                "Stocks",
                "USD",
                e.ticker,
                stamp,
                f"{e.change:,}",
                e.price,
                e.cash + e.fee,
                -e.fee,
                "O",
            ]
            levels = ["Rebooking"] if e.kind == "odd" else ["Order", "Trade", "ClosedLot"]
            trades += [["Trades", "Data", level, *rest] for level in levels]
            trades.append(["Trades", "SubTotal", "", *rest])
    return _text(
        "Statement,Header,Field Name,Field Value",
        "Statement,Data,Title,Activity Statement",
        "Trades,Header,DataDiscriminator,Asset Category,Currency,Symbol,Date/Time,Quantity,"
        "T. Price,Proceeds,Comm/Fee,Code",
        *trades,
        "Trades,Data,Order,Forex,USD,EUR.USD,2024-01-02,-1000,1.25,1250,-2,",
        "Corporate Actions,Header,Asset Category,Currency,Report Date,Date/Time,Description,"
        "Quantity,Proceeds",
        *actions,
        "Corporate Actions,Data,Total,,,,,,0",
    )


def flex_query(events):
    return _text(
        "Symbol,ISIN,AssetClass,Buy/Sell,TradeDate,Quantity,TradePrice,CurrencyPrimary,IBCommission",
        *(
            [
                e.ticker,
                ISINS[e.ticker],
                "STK",
                _words(e, "", "BUY", "SELL", "", ""),
                f"{e.time:%Y%m%d}",
                e.change,
                e.price,
                "USD",
                -e.fee,
            ]
            for e in events
            if _traded(e, True)
        ),
    )


def trading_212(events):
    rows = []
    for e in events:
        head = [f"{e.time}.123", ISINS.get(e.ticker), e.ticker, "Co"]
        if e.kind == "split":
            worth = round(e.shares * e.price / EURO, 2)
            for word, count in (("open", e.shares + e.change), ("close", e.shares)):
                rows.append(
                    [f"Stock split {word}", *head, count, e.price, "USD", EURO, worth, "EUR"]
                )
            continue
        action = _words(e, "Deposit", "Market buy", "Limit sell", "Dividend (Dividend)", "")
        trade = [e.shares, e.price, "USD", EURO] if e.ticker else [""] * 4
        fee = round(e.fee / EURO, 2) or ""
        rows.append([action, *head, *trade, round(abs(e.cash) / EURO, 2), "EUR", fee])
    return _text(
        "Action,Time,ISIN,Ticker,Name,No. of shares,Price / share,Currency (Price / share),"
        "Exchange rate,Total,Currency (Total),Currency conversion fee",
        *rows,
    )


def revolut(events):
    rows = []
    for e in events:
        action = _words(e, "CASH TOP-UP", "BUY - MARKET", "SELL - LIMIT", "DIVIDEND", "STOCK SPLIT")
        count = e.change if e.kind == "split" else _traded(e, e.shares)
        money = [_traded(e, f"USD {e.price}"), f"USD {abs(e.cash)}", "USD", EURO]
        rows.append([f"{e.time.isoformat()}.514Z", e.ticker, action, count, *money])
        if e.kind == "buy":
            moved = "TRANSFER FROM REVOLUT TRADING LTD TO REVOLUT SECURITIES EUROPE UAB"
            rows.append([rows[-1][0], e.ticker, moved, e.shares, "", "$0", "USD", EURO])
    return _text("Date,Ticker,Type,Quantity,Price per share,Total Amount,Currency,FX Rate", *rows)


def degiro(events):
    rows = []
    for e in (e for e in events if e.change):
        legs = [(e.change, e.price, "a1b2c3d4-0000")]
        if e.kind == "split":
            legs = [(-e.shares, e.price, ""), (e.shares + e.change, e.price / RATIOS[e.ticker], "")]
        for count, price, order in legs:
            local = round(-count * price, 2)
            value, total = round(local / EURO, 2), round((local - e.fee) / EURO, 2)
            head = [f"{e.time:%d-%m-%Y}", f"{e.time:%H:%M}", "CO", ISINS[e.ticker], "NDQ", "XNAS"]
            amounts = [_comma(local), "USD", _comma(value), _comma(EURO), "", _comma(total - value)]
            count = "" if e.kind == "odd" else _comma(count)
            rows.insert(0, [*head, count, _comma(price), "USD", *amounts, _comma(total), "", order])
    return _text(
        "Date,Time,Product,ISIN,Reference exchange,Venue,Quantity,Price,,Local value,,Value EUR,"
        "Exchange rate,AutoFX Fee,Transaction and/or third party fees EUR,Total EUR,Order ID,",
        *rows,
    )


YAHOO = (
    "Symbol,Current Price,Date,Time,Change,Open,High,Low,Volume,Trade Date,Purchase Price,Quantity,"
    "Commission,High Limit,Low Limit,Comment,Transaction Type"
)


def yahoo(events):
    quote = ["100.0", "2024/06/28", "16:00 EDT", 0, 100, 100, 100, 1000]
    return _text(
        YAHOO,
        ["WATCHED", *quote, *[""] * 8],
        *(
            [
                e.ticker,
                *quote,
                f"{e.time:%Y%m%d}",
                e.price,
                e.shares,
                e.fee,
                "",
                "",
                "",
                _words(e, "", "BUY", "SELL", "", ""),
            ]
            for e in events
            if _traded(e, True)
        ),
    )


HISTORIES = (
    schwab, fidelity, vanguard, etrade, interactive_brokers, flex_query, robinhood, trading_212,
    revolut, degiro, yahoo,
)  # fmt: skip


def schwab_positions(account):
    total = account.cash + sum(value for *_, value in account.held)
    return _text(
        ["Positions for account Individual ...123 as of 06:00 PM ET, 2024/06/28"],
        [],
        "Symbol,Description,Qty (Quantity),Mkt Val (Market Value),Cost Basis,Asset Type,",
        *(
            [t, "CO", f"{n:,}", _dollars(v), _dollars(c), "Equity", ""]
            for t, n, c, v in account.held
        ),
        ["Cash & Cash Investments", "--", "--", _dollars(account.cash), "--", "Cash", ""],
        ["Positions Total", "", "--", _dollars(total), "--", "--", ""],
    )


def fidelity_positions(account):
    """Two accounts, with half of everything in each."""
    rows = [
        [t, n / 2, "+$1.00", f"${v / 2}", f"${c / 2}", "Cash", ""] for t, n, c, v in account.held
    ]
    rows.append(["SPAXX**", "", "", f"${account.cash / 2}", "", "Cash", ""])
    return _text(
        "Account Number,Symbol,Quantity,Last Price Change,Current Value,Cost Basis Total,Type",
        *([number, *row] for number in ("Z1", "Z2") for row in rows),
    )


def vanguard_positions(account):
    rows = [["12345678", "CO", t, n, v / n, v, ""] for t, n, _, v in account.held]
    return _text(
        "Account Number,Investment Name,Symbol,Shares,Share Price,Total Value,",
        *rows,
        ["12345678", "FUND", "VMFXX", account.cash, 1, account.cash, ""],
        [],
    ) + vanguard(account.events)


def etrade_positions(account):
    rows = []
    for t, n, c, v in account.held:
        rows += [[label, v / n, n, round(c / n, 8), 0, v] for label in (t, "01/02/2024")]
    total = account.cash + sum(value for *_, value in account.held)
    return _text(
        ["Account Summary"],
        "Account,Net Account Value,Total Gain $,Cash Purchasing Power",
        ["Brokerage -1234", total, 0, account.cash],
        [],
        ["View Summary - All Positions"],
        "Symbol,Security type(s),Sort by,Sort order,",
        ",All,Symbol,Asc,",
        [],
        "Symbol,Last Price $,Quantity,Price Paid $,Day's Gain $,Value $",
        *rows,
        ["CASH", "", "", "", "", account.cash, ""],
        ["TOTAL", "", "", sum(c for _, _, c, _ in account.held), 0, total, ""],
        [],
        ["Generated at Jun 28 2024 06:00 PM ET"],
    )


def interactive_brokers_positions(account):
    head, totals = (
        ["Open Positions", "Data"],
        [sum(row[at] for row in account.held) for at in (2, 3)],
    )
    return interactive_brokers(account.events) + _text(
        "Open Positions,Header,DataDiscriminator,Asset Category,Currency,Symbol,Quantity,"
        "Cost Basis,Value,Code",
        *(
            [*head, level, "Stocks", "USD", *row]
            for row in account.held
            for level in ("Summary", "Lot")
        ),
        ["Open Positions", "Total", "", "Stocks", "USD", "", "", *totals],
        ["Open Positions", "Total", "", "Stocks", "EUR", "", "", *(n / EURO for n in totals)],
        "Cash Report,Header,Currency Summary,Currency,Total",
        ["Cash Report", "Data", "Ending Cash", "Base Currency Summary", account.cash / EURO],
        ["Cash Report", "Data", "Ending Cash", "USD", account.cash],
    )


def degiro_positions(account):
    cash = _comma(account.cash / EURO)
    return _text(
        "Product,Symbool/ISIN,Aantal,Slotkoers,Lokale waarde,,Waarde in EUR",
        ["CASH & CASH FUND & FTX CASH (USD)", "", "", "", "USD", _comma(account.cash), cash],
        *(
            ["CO", ISINS[t], _comma(n), _comma(v / n), "USD", _comma(v), _comma(v / EURO)]
            for t, n, _, v in account.held
        ),
    )


POSITIONS = (
    schwab_positions, fidelity_positions, vanguard_positions, etrade_positions,
    interactive_brokers_positions, degiro_positions,
)  # fmt: skip
