import json
import re
from pathlib import Path

import pytest

from tickerdesk.cli.main import run
from tickerdesk.core.errors import BadInput
from tickerdesk.core.formats.tables import Upload
from tickerdesk.market.market import Market
from tickerdesk.portfolio.importing import ImportOptions, import_file

from support.brokers import YAHOO
from support.desk import at, call, open_services, refusal
from support.paper_market import EVENING, PaperMarket, history, paper_desk, shares_of
from support.vendors import FakeYahoo, WebServer, chart, online_services

FILES = Path(__file__).parents[1] / "fixtures/brokers"
TITLED = """"Positions for account Individual as of 06/28/2024"

"Symbol","Description","Qty (Quantity)","Price","Mkt Val (Market Value)","Cost Basis"
"AAA","A CORP","1,200","$100.00","$120,000.00","$96,000.50"
"BRK/B","B CORP","2.5","$400.00","$1,000.00","--"
"Cash & Cash Investments","--","--","--","$1,234.56","--"
"Account Total","--","--","--","$122,234.56","$96,000.50"
"""
LOTS = """Account,Symbol,Quantity,Current Value,Cost Basis Total,Average Cost Basis
X1,SPAXX**,,$1234.56,,
X1,AAA,1000,$100000.00,$80000.00,$80.00
X2,AAA,200,$20000.00,$16000.50,$80.00
X2,AAA Total,1200,$120000.00,$96000.50,$80.00
X2,BRK B,2.5,$1000.00,--,--

"The data in this file is for your information, and may be 15 minutes late."
"""
GERMAN = "Kürzel;Stück;Einstandswert\nAAA;1.200;96.000,50\nBRK.B;2,5;\nCash;1.234,56;\nSumme;;9\n"
SCHWAB = "Date,Action,Symbol,Description,Quantity,Price,Fees & Comm,Amount\n"
TRADING_212 = (
    "Action,Time,ISIN,Ticker,No. of shares,Price / share,Currency (Price / share),Total (EUR),"
    "Currency conversion fee (EUR),ID\n"
)
PLAIN = "Date,Type,Symbol,Quantity,Price\n"
MARKET = {
    **{"AAA": 100, "BRK.B": 400, "SAP": 200, "SAP.DE": 180, "CASH": 55, "VOD.L": 250, "BA": 170},
    "BA.L": 1300,
    "TEN": history(900, {"2024-06-10": 90}, splits={"2024-06-10": 10}),
    "SPUN": history(128, {"2024-04-02": 100}, splits={"2024-04-02": 1.281}),
}


def held(depot):
    return {ticker: (each.shares, each.cost) for ticker, each in depot.positions.items()}


@pytest.fixture
async def read(tmp_path):
    async with open_services(tmp_path, at(EVENING)) as services:
        market = PaperMarket(MARKET)
        market.pairs = {
            ("USD", "EUR"): history(1.0, {"2024-06-03": 0.8}),
            ("GBP", "EUR"): history(1.2),
            ("GBP", "USD"): history(1.5),
        }
        market.isins = {"DE0007164600": ["SAP", "SAP.DE"]}
        services.provide(Market, Market(services, market))

        async def read(text, **options):
            file = Upload("f.csv", text)
            return (await import_file(services, file, ImportOptions(**options), dry_run=True)).depot

        yield read


@pytest.fixture
def imported(tmp_path, capsys):
    """`portfolio import` on a data folder, which a test may add to."""
    for ticker in ("AAPL", "MSFT", "VTI", "VMFXX", "ACME.L"):
        (tmp_path / f"{ticker}.csv").write_text("Date,Close\n2025-03-13,212\n2025-03-14,213\n")

    def imported(name, *flags):
        where = ["--date", "2025-03-14", "--data-dir", str(tmp_path), "--json"]
        code = run(["portfolio", "import", str(FILES / name), *where, *flags])
        out, error = capsys.readouterr()
        return out + error if code else json.loads(out)

    return imported


@pytest.mark.parametrize(
    ("name", "holdings", "cash", "currency"),
    [
        ("trading212_history.csv", {"MSFT": (3, 1263)}, 0, "USD"),
        ("ibkr_summary_and_lots.csv", {"AAPL": (30, 5700)}, 0, "USD"),
        ("ibkr_activity_statement.csv", {"AAPL": (30, 5700)}, 900.5, "USD"),
        ("vanguard_with_transactions.csv", {"VTI": (12, None)}, 850.25, "USD"),
        ("fidelity_core.csv", {"AAPL": (20, 3700), "MSFT": (2, None)}, 1500, "USD"),
        ("yahoo_buy_lots.csv", {"AAPL": (20, 3842)}, 0, "USD"),
        ("yahoo_cash.csv", {"AAPL": (12, 2160)}, 1800.5, "USD"),
        ("yahoo_london_pence.csv", {"ACME.L": (500, 1000)}, 0, "GBP"),
    ],
)
def test_brokers_exports(imported, name, holdings, cash, currency):
    depot = imported(name)
    assert {t: (p["shares"], p["cost"]) for t, p in depot["positions"].items()} == holdings
    assert (depot["cash"], depot["currency"]) == (cash, currency)


def test_an_isin_is_looked_up_or_named_as_the_cause(imported, tmp_path):
    assert "line 3: US0378331005 (APPLE INC) has no known ticker" in imported("degiro.csv")
    given = imported("degiro.csv", "--symbol", "US0378331005=MSFT", "--dry-run")
    assert (shares_of(given), given["currency"], given["cash"]) == ({"MSFT": 6}, "USD", 0)
    for told in ("no EUR/USD rate", "cannot be changed", "cash of 150.00 EUR"):
        assert told in " ".join(given["warnings"])
    (tmp_path / "instruments.csv").write_text("ticker,isin\nAAPL,US0378331005\n")
    (tmp_path / "EURUSD.csv").write_text("Date,Close\n2025-03-13,1.0855\n2025-03-14,1.0880\n")
    depot = imported("degiro.csv")
    assert (shares_of(depot), depot["currency"], depot["cash"]) == ({"AAPL": 6}, "EUR", 150)
    assert depot["total_equity"] == round(150 + 6 * 213 / 1.088, 2)


async def test_online_an_isin_is_searched_for_on_yahoo(tmp_path):
    yahoo = FakeYahoo()
    yahoo.routes["/search?q=US0378331005"] = {"quotes": [{"symbol": "APC.DE"}, {"symbol": "AAPL"}]}
    yahoo.routes["/chart/AAPL"] = chart({"2025-03-14": 213.49})
    options = ImportOptions(currency="USD", cash=0)
    with WebServer() as web:
        async with online_services(tmp_path, at("2025-03-14T23:00"), yahoo, web) as services:
            preview = await import_file(services, FILES / "degiro.csv", options)
    assert held(preview.depot) == {"AAPL": (6, None)}


@pytest.mark.parametrize("text", [TITLED, LOTS, GERMAN, f"```csv\n{TITLED}```"])
async def test_lists_of_positions_read_alike(read, text):
    depot = await read(text)
    assert (held(depot), depot.cash) == ({"AAA": (1200, 96000.5), "BRK.B": (2.5, None)}, 1234.56)


@pytest.mark.parametrize(
    "text",
    [
        "PRODUCT,SYMBOL/ISIN,AMOUNT,CLOSING,LOCAL VALUE,,VALUE IN EUR\n"
        "CASH\xa0& CASH FUND,,,,USD,125.00,100.00\nSAP SE,DE0007164600,2,180,EUR,360,360\n",
        "Nr,Produkt,Symbol/ISIN,Anzahl,Schlußkurs,Wert,Wert in EUR\n"
        '1,CASH & CASH FUND,,,,USD 125.00,"100,00"\n2,SAP SE,DE0007164600,2,180,EUR 360.00,360\n',
    ],
)
async def test_degiros_portfolio_in_its_other_forms(read, text):
    depot = await read(text)
    assert (held(depot), depot.cash, depot.currency) == ({"SAP.DE": (2, None)}, 100, "EUR")


async def test_a_pie_of_trading_212(read):
    """Its amounts are in the account's currency, which it does not name."""
    pie = (
        '"Slice","Name","Invested value","Value","Result","Owned quantity","Dividends gained"\n'
        '"AAA","A Corp",150.00,160.50,10.50,2.0000000000,"N/A"\n'
        '"BA","BAE Systems",120.00,130.00,10.00,10.5000000000,0.5\n'
        '"Total","My pie",270.00,290.50,20.50,"-",0.5\n'
    )
    depot = await read(pie, symbols={"BA": "BA.L"}, currency="USD")
    assert held(depot) == {"AAA": (2, None), "BA.L": (10.5, None)}
    assert "names no exchange" in " ".join(depot.warnings)
    with pytest.raises(BadInput, match="line 4: it states a total value"):
        await read(pie.replace("290.50", "390.50"))


async def test_pence_and_a_company_called_cash(read):
    text = "Symbol,Shares,Avg Cost,Currency\nVOD.L,100,250,GBX\nCASH,10,55,USD\n"
    depot = await read(text, currency="USD")
    assert (held(depot), depot.cash) == ({"VOD.L": (100, 250 * 1.5), "CASH": (10, 550)}, 0)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Symbol,Qty\nAAA,1\nBBB,-5\n", "line 3: 'BBB' is short"),
        ("Symbol,Qty,Side\nAAA,1,long\nBA,5,short\n", "line 3: 'BA' is short"),
        ("Symbol,Qty,Long/Short\nAAA,1,L\nBA,5,S\n", "line 3: 'BA' is short"),
        ("Symbol,Qty,Sell Date\nAAA,6,\nAAA,4,2024-03-01\n", "line 3: .* may be sold"),
        ("Symbol,Closed Date,Quantity,Proceeds\nAAA,03/01/2024,4,$9\n", "line 2: .* may be sold"),
        ("Date,Symbol,Qty,Value\n2024-01-31,AAA,1,9\n2024-02-29,AAA,1,9\n", "also on line 2"),
        ("Date,Symbol,Qty,Price\n2024-01-31,AAA,3,99\n2024-02-29,AAA,1,99\n", "also on line 2"),
        (
            "Date,Symbol,Qty,Acquired\n2024-01-31,AAA,3,2024-01-05\n2024-02-29,AAA,3,2024-01-05\n",
            "line 3",
        ),
        ("Timestamp,Symbol,Qty\n2024-01-31 10:00,AAA,3\n2024-02-29 10:00,AAA,3\n", "also on"),
        ("Quarter,Symbol,Qty\nQ1 2024,AAA,3\nQ2 2024,AAA,3\n", "also on line 2"),
        ("Symbol,Qty,Status\nAAA,6,Open\nBA,4,Closed\n", "line 3: 'BA' may be sold"),
        ("Symbol,Qty,Buy Price,Sell Price\nAAA,6,90,\nBA,4,90,95\n", "line 3: 'BA' may be sold"),
        ("Date,Symbol,Qty,Avg Cost\n2024-01-31,AAA,3,90\n2024-02-29,AAA,3,90\n", "also on line 2"),
        ("Pay Date,Symbol,Shares,Amount\n2024-01-31,AAA,8,2\n2024-04-30,AAA,8,2\n", "line 3"),
        (
            "Symbol,Qty,Buy/Sell,LevelOfDetail\nAAA,9,BUY,ORDER\nAAA,9,BUY,EXECUTION\n"
            "AAA,-4,SELL,EXECUTION\n",
            "line 3: the 'EXECUTION' rows of AAA come to 5 shares",
        ),
        ("Symbol,Qty\nAAA,\n", "line 2: 'AAA' has no number of shares"),
        ("Symbol,Qty\nAAA 01/17/2025 200 C,1\n", "line 2: .* is not a ticker"),
        ("Symbol,Qty\nAAA,1\nTYPO,1\n", "line 3: TYPO has no price"),
        ("Symbol,Qty\n", "no holdings|no rows"),
        ("Name,Qty\nA Corp,1\n", "no column for ticker"),
        ("Symbol,Amount\nAAA,1\n", "no column for shares"),
        (TITLED.replace("122,234", "132,234"), "line 7: it states a total value of 132,234.56"),
        (TITLED + TITLED, "line 11: this table may repeat"),
        ("Symbol,Qty,Currency\nSAP,5,EUR\n", "has SAP in EUR"),
        ("Symbol,Qty,Action\nAAA,1,Buy\nAAA,1,Gift\n", "line 3: the meaning of 'Gift' is unknown"),
        ("Symbol,Qty,Action\nAAA,1,Buy\nAAA,1,\n", "line 3: it has no action"),
        (PLAIN + "2024-03-01,Acquired,AAA,1,100\n", "line 2: the meaning of 'Acquired'"),
        (PLAIN + "2024-03-01,Dividend,AAA,10,0.25\n", "line 2: 'Dividend' has shares"),
        (PLAIN + "2024-03-01,Buy,AAA,1,100\n2024-03-04,Sell,AAA,2,100\n", "line 3: 2 shares of"),
        (PLAIN + "2024-03-01,Buy,AAA,1,100\n2024-03-04,Split,AAA,4,\n", "line 3: .* be a ratio"),
        (PLAIN + "2024-03-01,Buy,AAA,1,1000\n", "line 2: AAA traded at 10 times the close"),
        (PLAIN + "2024-03-01,Buy,TEN,1,900\n2024-06-11,Buy,TEN,9,0\n", "line 3: .* count twice"),
        (SCHWAB + "03/01/2024,Sell Short,AAA,,1,$100,,$100\n", "line 2: the meaning"),
        (SCHWAB + "03/01/2024,Buy,AAA,,-1,$100,,$100\n", "line 2: .* may undo another row"),
        (SCHWAB + "03/01/2024,Buy,AAA,,10,$100,,-$100\n", "line 2: 10 shares at 100 make 1,000"),
        (SCHWAB + "03/01/2024,Buy,AAA,,1,$100,,-$100\nTransactions Total,,,,,,,-$300\n", "line 3"),
        (
            SCHWAB + "06/10/2024,Stock Split,TEN,,90,,,\n",
            "line 2: this split would take TEN from 0",
        ),
        (TRADING_212 + "Market buy,2024-03-01,NL0000000001,AAA,1,9,EUR,9,,1\n", "no known ticker"),
        ("Date,Time,Value date,Product,ISIN,Description,FX,Change,,Balance,,Order Id\n", "account"),
    ],
)
async def test_a_file_that_cannot_be_trusted_is_refused(read, text, expected):
    with pytest.raises(BadInput, match=expected):
        await read(text)


@pytest.mark.parametrize(
    ("row", "fitting"),
    [
        ("Symbol,Qty,Last Price,Currency\nVOD.L,3,{},GBP\n", 2.5),
        ("Symbol,Qty,Last Price,Currency\nVOD.L,3,{},EUR\n", 3),
        ("Date,Type,Symbol,Quantity,Price,Currency\n2024-03-01,Buy,VOD.L,3,{},EUR\n", 3),
    ],
)
async def test_a_price_a_hundredfold_from_the_listings_is_refused(read, row, fitting):
    options = {"currency": "EUR", "symbols": {"VOD.L": "VOD.L"}}
    assert (await read(row.format(fitting), **options)).positions["VOD.L"].market_value == 9
    with pytest.raises(BadInput, match="at 100 times the market's price"):
        await read(row.format(fitting * 100), **options)


@pytest.mark.parametrize(
    ("text", "expected", "warning"),
    [
        # Selling what was bought leaves shares, after a split.
        (PLAIN + "2024-03-01,Buy,TEN,10,900\n2024-06-12,Sell,TEN,10,90\n", (90, 8100), "applied"),
        # A lot that its owner restated is not split again, and nor is one with no date.
        (f"{YAHOO}\nTEN,90,,,,,,,,20240301,90,100,,,,,BUY\n", (100, 9000), "TEN split"),
        (f"{YAHOO}\nTEN,,,,,,,,,,45,100\nTEN,,,,,,,,,20240301,900,1\n", (110, 5400), "TEN split"),
        (PLAIN + "2024-03-01,Buy,SPUN,10,128\n", (10, 1280), "as for a spin-off"),
        (PLAIN + "2024-03-01,Buy,AAA,10,200\n", (10, 2000), "a split may be missing"),
        ("Symbol,Qty,Richtung\nAAA,3,Kauf\nAAA,1,Verkauf\n", (2, None), "no price paid"),
        ("Symbol,Qty,B/S\nAAA,3,B\nAAA,1,S\n", (2, None), "sum of the file"),
        ("Symbol,Qty,Way\nAAA,3,B\nAAA,1,S\n", (2, None), "sum of the file"),
        ("Symbol,Qty,Direction\nAAA,3,Buy\nAAA,1,Sell\n", (2, None), "sum of the file"),
        ("Symbol,Qty,Class\nAAA,3,B\nAAA,1,A\n", (4, None), ""),
        ("Symbol,Qty,Acquired,Settled Date\nAAA,3,1/16/2024,1/18/2024\nAAA,1,2/27/2024,2/29/2024\n",
         (4, None), ""),
        ("Symbol,Qty,Buy Price,Buy Date,Sell Date\nAAA,3,90,2024-01-31,\n", (3, 270), ""),
        ("Symbol,Qty,Cost Basis\nAAA,50,80\n", (50, 80), "0.016 times their value"),
        ("Symbol,Qty,Avg Cost\nAAA,50,4000\n", (50, 200_000), "40 times their value"),
        ("Symbol,Qty,Value\nAAA,1.000,100000.50\n", (1, None), "Check the number of shares"),
        ("Symbol,Qty,Buy Price,Buy Date\nTEN,2,900,2024-03-01\n", (2, 1800), "split since"),
        ("Date,Symbol,Qty,Buy Price\n2024-01-31,AAA,3,90\n2024-02-29,AAA,1,99\n", (4, 369), "lots"),
        ("Symbol,Qty,Analyst rating\nAAA,3,Sell\n", (3, None), ""),
        ("Symbol,Qty,Side,Status\nAAA,3,Buy,Filled\nAAA,1,Buy,Cancelled\n", (3, None), "sum of"),
        ("Symbol,Qty,Last Price\nAAA,3,1000\n", (3, None), "10 times the market's price"),
        (
            SCHWAB + "03/05/2024,Journaled Shares,AAA,,5,,,\n"
            "03/05/2024,Journaled Shares,AAA,,-5,,,\n"
            "03/04/2024,Buy to Open,AAA 01/17/2025 200.00 C,,1,$2,,-$200\n"
            "03/01/2024,Buy,AAA,,5,$100,$1,-$501\n",
            (5, 501),
            "1 row(s) of options",
        ),
        (
            SCHWAB + "03/04/2024,Cash Dividend,BA,,,,,$7\n03/01/2024,Buy,AAA,,5,$100,,-$500\n",
            (5, 500),
            "may be incomplete: BA paid dividends",
        ),
    ],
)  # fmt: skip
async def test_what_a_history_nets_to(read, text, expected, warning):
    depot = await read(text)
    assert [*held(depot).values()] == [expected]
    said = " ".join(each for each in depot.warnings if not re.search("would open depot|cash", each))
    assert warning in said if warning else said == ""


async def test_a_euro_account_keeps_the_rates_that_it_paid_and_finds_each_listing(read):
    bought = "Market buy,2024-03-01 15:00:00,US0000000011,AAA,10,100,USD,1001.50,1.50,EOF1\n"
    depot = await read(
        TRADING_212 + "Deposit,2024-02-01 09:00:00,,,,,,5000,,\n" + bought + bought
        + "Market buy,2024-03-04 10:00:00,GB0002634946,BA,10,1300,GBX,156,,EOF2\n"
        + "Market buy,2024-03-05 10:00:00,DE0007164600,SAP,1,180,EUR,180,,EOF3\n"
    )  # fmt: skip
    assert held(depot) == {"AAA": (10, 1001.5), "SAP.DE": (1, 180), "BA.L": (10, 156)}
    assert (depot.currency, depot.cash, depot.currency_gain) == ("EUR", 3662.5, -200)


async def test_dollar_trades_in_a_euro_depot_are_converted_on_their_days(read):
    text = SCHWAB + "06/04/2024,Buy,AAA,,10,$100,,-$1000\n03/01/2024,Buy,AAA,,10,$100,,-$1000\n"
    depot = await read(text, currency="EUR")
    assert (held(depot), depot.currency_gain) == ({"AAA": (20, 1800)}, -200)
    early = await read(text.replace("03/01/2024", "03/01/2019"), currency="EUR")
    assert "no USD/EUR rate for 2019-03-01 (line 3)" in " ".join(early.warnings)
    assert held(await read(text, date="2024-05-01")) == {"AAA": (10, 1000)}
    unnamed = await read("Symbol,Qty,Cost Basis\nAAA,1,90\n", currency="EUR")
    assert held(unnamed) == {"AAA": (1, None)}


async def test_a_history_read_for_an_earlier_day_is_not_doubted_for_its_later_rows(read):
    text = (
        SCHWAB + "06/14/2024,Cash Dividend,BA,,,,,$7\n06/04/2024,Buy,BA,,1,$100,,-$100\n"
        "03/01/2024,Buy,AAA,,5,$100,,-$500\n02/01/2024,Wire Funds,,,,,,$900\n"
    )
    depot = await read(text, date="2024-05-01")
    assert (held(depot), depot.cash) == ({"AAA": (5, 500)}, 400)


async def test_cash_that_is_not_counted_is_not_dropped_in_silence(read):
    depot = await read("Symbol,Qty,Value\nAAA,1,9\nSPAXX**,,500\nPending Activity,,-400\n")
    assert depot.cash == 500 and "pending activity, line 4" in depot.warnings[1]
    assert "no amount" in (await read("Symbol,Qty,Worth\nAAA,1,9\nCash,--,500\n")).warnings[1]
    with pytest.raises(BadInput, match="no CHF/USD rate"):
        await read("Symbol,Qty,Currency\nAAA,1,USD\nCash,5,CHF\n", currency="USD")


@pytest.mark.parametrize("skip", ["AAA 01/17/2025 200 C", "line:3"])
async def test_a_row_can_be_skipped(read, skip):
    depot = await read("Symbol,Qty\nAAA,1\nAAA 01/17/2025 200 C,-1\n", skip=[skip])
    assert [*depot.positions] == ["AAA"]


async def test_a_dry_run_shows_what_the_import_then_stores(tmp_path):
    async with paper_desk(tmp_path, MARKET) as client:
        first = await call(client, "portfolio_set", csv=TITLED, dry_run=True)
        assert "would open depot" in str(first["warnings"])
        assert "no depot" in await refusal(client, "portfolio_get")
        await call(client, "portfolio_set", holdings=[{"ticker": "BA", "shares": 4}])
        preview = await call(client, "portfolio_set", csv=TITLED, dry_run=True)
        assert shares_of(await call(client, "portfolio_get")) == {"BA": 4}
        stored = await call(client, "portfolio_set", csv=TITLED)
        assert (await call(client, "portfolio_get"))["total_equity"] == 122_234.56
    assert preview == stored | {"dry_run": True}
    reading = preview["import"]
    assert (reading["broker"], reading["kind"], len(reading["checks"])) == (
        "Schwab",
        "positions",
        2,
    )
    assert [(h["ticker"], h["shares_before"], h["shares"]) for h in reading["holdings"]] == [
        ("AAA", 0, 1200),
        ("BRK.B", 0, 2.5),
        ("BA", 4, 0),
    ]


def test_a_day_on_the_command_line(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("TRADINGAGENTS_DEMO", "true")

    def tickerdesk(line, *more):
        assert run([*line.split(), *more, "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    file = tmp_path / "positions.csv"
    file.write_text("Symbol,Quantity\nANVIL.DEMO,100\n")
    tickerdesk("portfolio import --cash 5000 --date 2024-06-03", str(file))
    tickerdesk("portfolio set QUILL.DEMO=10@40.5 --date 2024-06-04")
    tickerdesk("portfolio rebalance ANVIL.DEMO=Sell --style aggressive --execute")
    tickerdesk("portfolio rename default main")
    tickerdesk("watchlist add BRINE.DEMO ANVIL.DEMO")
    tickerdesk("watchlist remove ANVIL.DEMO")
    assert tickerdesk("portfolio list") == {"depots": ["main"]}
    assert tickerdesk("watchlist list") == {"watchlists": {"default": ["BRINE.DEMO"]}}
    assert tickerdesk("portfolio")["positions"]["QUILL.DEMO"]["cost"] == 405
    assert sorted(tickerdesk("watchlist")["rerun"]) == ["BRINE.DEMO", "QUILL.DEMO"]
    assert run(["portfolio", "ledger", "--csv"]) == 0
    assert ",sell,ANVIL.DEMO,-100," in capsys.readouterr().out.splitlines()[-1]
    assert run(["portfolio", "set", "ANVIL.DEMO"]) == 2
    assert run(["watchlist", "--tickers", "NOPE"]) == 1


@pytest.mark.parametrize(
    ("heading", "cost"),
    [("Cost", None), ("Paid", None), ("Total Cost", 80), ("Cost Per Share", 160)],
)
async def test_a_cost_that_may_be_of_one_share_or_all_is_warned_of(read, heading, cost):
    depot = await read(f"Symbol,Quantity,{heading}\nAAA,2,80\n")
    assert held(depot) == {"AAA": (2, cost)}
    assert (f"column {heading!r} of f.csv is not read" in str(depot.warnings)) == (cost is None)
