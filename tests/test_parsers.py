"""No file gives a traceback: each parser gets its own samples, mangled in seeded ways."""

import asyncio
import datetime as dt
import io
import os
import random
import re
import zipfile
from contextlib import suppress
from types import SimpleNamespace

import pytest

from tickerdesk.agents.batch.stock_list import read_stock_list
from tickerdesk.core.errors import BadInput, DeskError
from tickerdesk.core.formats.documents import read_document
from tickerdesk.core.formats.tables import Upload, read_tables
from tickerdesk.core.settings import Settings
from tickerdesk.journal.statements.broker_time import BrokerClock
from tickerdesk.journal.statements.reading import read_statement
from tickerdesk.knowledge.documents.splitting import read_parts, split
from tickerdesk.market.company.segments import read_segments
from tickerdesk.market.files.check import check_file
from tickerdesk.market.market import Market
from tickerdesk.memory.importing import read_calls
from tickerdesk.portfolio.importing import ImportOptions, import_file
from tickerdesk.review.decision import rating_of, terms_of
from tickerdesk.review.report import parse_report, read_file

from support import brokers
from support.companies import company_facts
from support.desk import Clock, open_services
from support.field import CTRADER_STATEMENT, FIELD, MT4_TEST, TRADE, old_memory, tradememory_db
from support.filings import annual_report
from support.paper_market import EVENING

ROUNDS = int(os.environ.get("TICKERDESK_TEST_ROUNDS", "30"))
SETTINGS = Settings()
ODD = [
    *("", " ", "0", "-1", "0.0", "1e99", "9" * 400, "NaN", "inf", "1,5", "٣", "²", "5%", "4:0"),
    *("0001-01-01", "9999-12-31", "2025-02-30", "1970.01.01 00:00", "25:61", "+99:99", "1/2/3"),
    *('"', "'", ",", ";", "\n", "\r", "\0", "\ufeff", "|", "[", "]", "{", "}", "null", "[[1]]"),
    *("<", "<![x", "</table>", "<tr>", "<td>", "&#0;", "buy", "out", "Total", "Header", "İ", "ſ"),
]
ODD_JSON = ["0", "-1", "1e-320", "1e308", "9" * 400, "NaN", "null", '"0001-01-01"', '"9999-12-31"']


def mangled(data, dice):
    """A workbook's parts are mangled inside it, or most rounds would stop at its checksum."""
    if data.startswith(b"PK") and dice.random() < 0.9:
        packed = io.BytesIO()
        with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(packed, "w") as new:
            for name in old.namelist():
                part = old.read(name)
                new.writestr(name, mangled(part, dice) if "sheet1" in name else part)
        return packed.getvalue()
    if b"\0" in data:
        spoilt = bytearray(data)
        for at in dice.choices([at for at, byte in enumerate(data) if byte], k=2):
            spoilt[at] = dice.randrange(256)
        return bytes(spoilt)
    if data.startswith(b'{"') and dice.random() < 0.8:
        # One value, or most rounds would stop at the syntax.
        value = dice.choice([*re.finditer(rb'(?<=: )(?:"[^"]*"|[\d.]+)', data)])
        odd = dice.choice(ODD_JSON).encode()
        return data[: value.start()] + odd + data[value.end() :]
    parts = re.split(r"([,|\n<>\"]|: )", data.decode())
    for _ in range(dice.randint(1, 3)):
        at = dice.randrange(len(parts))
        other = dice.choice(parts)
        parts[at : at + 1] = dice.choice([[dice.choice(ODD)], [dice.choice(ODD)], [other], []])
    return "".join(parts[: dice.choice([None] * 9 + [at])]).encode()


def trades(path):
    return read_statement(path, BrokerClock.parse("UTC"), SETTINGS)


def market_file(path):
    return asyncio.run(check_file(path, None, SETTINGS))


def calls(path):
    return read_calls(path, SETTINGS, dt.datetime(2026, 1, 1, tzinfo=dt.UTC), [])


def report(path):
    parsed = parse_report(SETTINGS, read_file(path, None).text, None)
    return rating_of(parsed), terms_of(parsed)


def sections(path):
    return read_tables(path, {"symbol": []}, required=["symbol"], settings=SETTINGS)


def stock_list(path):
    return read_stock_list(path, False, SETTINGS)


def filing(path):
    main, *exhibits = read_parts(path.read_bytes(), None)
    return split(b"", None, main, exhibits).passages


def segments(path):
    return read_segments(path.read_bytes(), SimpleNamespace(form="10-K", published="")).items


YEAR = {"Revenues": 900, "NetIncomeLoss": 90, "EarningsPerShareDiluted": 0.9}
YEAR["WeightedAverageNumberOfDilutedSharesOutstanding"] = 100
FACTS = company_facts(
    ("2024-11-01", "10-Q", {("2024-01-01", "2024-09-30"): YEAR | {"Revenues": 600}}),
    ("2025-02-14", "10-K", {("2024-01-01", "2024-12-31"): YEAR}),
    ("2025-03-14", "10-K/A", {("2024-01-01", "2024-12-31"): YEAR | {"Revenues": 800}}),
)
GRID = (
    '<table><tr><td></td><td colspan="2" style="font-weight:700;font-size:9pt">2024</td></tr>'
    '<tr><td rowspan="2">Sales<sup>1</sup></td><td>$</td><td>(900</td><td>)</td></tr></table><hr>'
)
SUBMISSION = (
    f"<DOCUMENT>\n<TYPE>10-K\n<TEXT>{annual_report(discussion=GRID)}</TEXT></DOCUMENT>\n"
    "<DOCUMENT>\n<TYPE>EX-13\n<TEXT>RESULTS\n\nSales   900   840\nCosts   810   770\n</TEXT>"
)
XBRL = '<xbrli:unit id="u">iso4217:USD</xbrli:unit>' + "".join(
    f'<xbrli:context id="{name}">'
    + (name and f'<explicitMember dimension="SegmentsAxis">{name}</explicitMember>')
    + "<startDate>2024-01-01</startDate><endDate>2024-12-31</endDate></xbrli:context>"
    f'<ix:nonFraction name="Revenues" contextRef="{name}" unitRef="u" scale="6">{value}'
    "</ix:nonFraction>"
    for name, value in (("", 900), ("Rail", 600), ("Ships", 300))
)
CELLS = [str(value or "").replace('"', '""') for value in TRADE.values()]
SAMPLES = [
    *((trades, path.name, path) for path in sorted(FIELD.glob("mt[45]_*"))),
    (trades, "ctrader.csv", CTRADER_STATEMENT),
    (trades, "tester.htm", MT4_TEST),
    (trades, "tradememory.csv", ",".join(TRADE) + "\n" + ",".join(f'"{c}"' for c in CELLS)),
    (trades, "tradememory.db", lambda path: tradememory_db(path, TRADE)),
    *((market_file, path.name, path) for path in sorted(FIELD.glob("*/*.csv"))),
    (market_file, "ACME.xls", FIELD / "prices.xls"),
    (market_file, "ACME.news.csv", "date,title,url\n2025-03-03 10:00:00+01:00,Up,http://a\n"),
    (market_file, "ACME.splits.csv", "date,ratio\n2025-03-03,4:1\n2024-03-03,0.5\n"),
    (market_file, "ACME.fundamentals.csv", "period_end,span,filed,revenue\n2024-12-31,year,,5\n"),
    (market_file, "instruments.csv", "ticker,currency,calendar,delisted\nACME,USD,XNYS,2025-01-02"),
    (market_file, "ACME.companyfacts.json", FACTS),
    (filing, "submission.txt", SUBMISSION),
    (segments, "10-K.html", XBRL),
    (calls, "log.md", FIELD / "tradingagents_memory_log.md"),
    (calls, "memory.db", old_memory),
    *((report, path.name, path) for path in sorted(FIELD.glob("rating_*"))),
    (sections, "held.csv", "Held,Header,Symbol,Shares\nHeld,Data,AAPL,3\nHeld,Total,,3\n"),
    (stock_list, "list.txt", FIELD / "tradingview.txt"),
    (stock_list, "list.json", '[{"ticker": "AAPL", "date": "2025-03-03"}, "MSFT"]'),
    (read_document, "run.yaml", 'name: "a"\nsweep: {tickers: [ON, AAPL], start: 2025-03-03}\n'),
]


@pytest.mark.parametrize(
    ("read", "name", "sample"), SAMPLES, ids=[f"{n}-{s[1]}" for n, s in enumerate(SAMPLES)]
)
def test_a_mangled_file_is_read_or_refused(tmp_path, read, name, sample):
    path, dice = tmp_path / name, random.Random(name)
    if callable(sample):
        sample = sample(path)
    data = sample.encode() if isinstance(sample, str) else sample.read_bytes()
    path.write_bytes(data)
    # The sample itself must get to the end, or the rounds would test only a refusal.
    if "split_jump" not in str(sample):
        assert read(path)
    for _ in range(ROUNDS):
        path.write_bytes(mangled(data, dice))
        with suppress(DeskError):
            read(path)


@pytest.mark.parametrize(
    ("good", "bad"), [("900", "NaN"), ("900", "9" * 400), ("2025-03-14", "9999-12-31")]
)
def test_company_facts_with_an_impossible_value_are_refused(tmp_path, good, bad):
    path = tmp_path / "ACME.companyfacts.json"
    path.write_text(FACTS.replace(good, bad))
    with pytest.raises(BadInput, match="not EDGAR's company facts"):
        market_file(path)


@pytest.mark.parametrize("write", [*brokers.HISTORIES, *brokers.POSITIONS])
async def test_a_brokers_mangled_file_is_imported_or_refused(tmp_path, write):
    account, dice = brokers.random_account(random.Random(1)), random.Random(write.__name__)
    data = write(account.events if write in brokers.HISTORIES else account).encode()
    async with open_services(tmp_path, Clock(EVENING)) as services:
        services.provide(Market, Market(services, brokers.market()))

        async def read(content):
            return await import_file(services, Upload("f", content), ImportOptions(), dry_run=True)

        assert (await read(data)).holdings
        for _ in range(ROUNDS // 3):
            with suppress(DeskError):
                await read(mangled(data, dice))
