"""The checker on real runs."""

import datetime as dt
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import anyio
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tickerdesk.agents.engine.checks import evidence_for
from tickerdesk.agents.record.catalogue import CATALOGUE
from tickerdesk.agents.stages import STAGES
from tickerdesk.core import periods
from tickerdesk.core.catalogue import Catalogue, FactGroup, FactId, Unit
from tickerdesk.core.checks.check import check_claim, check_prose
from tickerdesk.core.checks.evidence import Evidence
from tickerdesk.core.checks.quotations import quoted_sentence
from tickerdesk.core.errors import BadInput
from tickerdesk.core.facts import Fact, FactSheet
from tickerdesk.core.formulas import evaluate

from support.desk import open_services
from support.runs import by_rules, copy_of, opened

EITHER = {"passes": ("verified", "unchecked"), "fails": ("disputed", "withheld")}


def lines_of(name):
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]


LINES = lines_of("statements.txt")


@pytest.fixture(scope="module")
def runs(stockbench, tmp_path_factory):
    async def open_all():
        inputs = {tuple(line.split()[1:3]) for line in LINES if line.startswith("@")}
        async with open_services(tmp_path_factory.mktemp("home"), data_dir=stockbench) as services:
            return {each: await opened(services, *each) for each in inputs}

    return anyio.run(open_all)


@pytest.fixture(scope="module")
def market(runs):
    return evidence_for(runs["UNH", "2025-05-15"], STAGES["market_analyst"], 1, {})


def status_of(text, cited, evidence):
    if not cited:
        return "marked" if check_prose(text, evidence)[1] else "unmarked"
    return check_claim(text, cited, evidence).status


def misjudged(lines, evidence):
    wrong = []
    for line in lines:
        expected, cited, text = (part.strip() for part in line.split("|"))
        status = status_of(text, cited.split(), evidence)
        if status not in EITHER.get(expected, (expected,)):
            wrong.append(f"{status}, not {expected}: {text}")
    return wrong


def evidence_of(values, catalogue=CATALOGUE, texts=()):
    sheet = FactSheet("test", None, "USD")
    for name, value in values.items():
        family = catalogue.require(name)
        value, note = value if isinstance(value, tuple) else (value, "")
        sheet.add(FactId(replace(family, id=name)), value, note)
    facts = {fact.id: fact for fact in (*sheet.facts, *texts)}
    return Evidence(facts, catalogue, dt.date(2025, 5, 15), price_id="close")


def test_each_statement_gets_its_status(runs):
    wrong = []
    for line in LINES:
        if line.startswith("@"):
            _, ticker, date, stage = line.split()
            run = by_rules(copy_of(runs[ticker, date]), until=stage)
            evidence = evidence_for(run, STAGES[stage], 1, {})
        else:
            wrong += misjudged([line], evidence)
    assert not wrong, "\n".join(wrong)


def test_a_dispute_gives_the_true_value_and_what_to_change(market):
    verdict = check_claim("RSI is 47.8.", ["adx_14"], market)
    assert verdict.note == "47.8 is adx_14, while rsi_14 is 12.1"
    assert "Correct the figure" in verdict.reason and "directional index" in verdict.reason


def test_a_new_fact_is_checked_from_its_declaration_alone():
    group = FactGroup("Shops", topic="market")
    churn = group.fact("churn", "Churn", Unit.PERCENT, periods.LAST_REPORT, names="churn")
    group.like(churn, "churn_before", periods.YEAR_AGO)
    group.fact("fill", "Occupancy", Unit.PERCENT, periods.LATEST, names="occupancy")
    evidence = evidence_of({"churn": 0.042, "churn_before": 0.05, "fill": 0.91}, Catalogue([group]))
    for expected, text in (
        ("verified", "Churn fell to 4.2% from 5% a year ago, and occupancy is above 90%."),
        ("disputed", "Occupancy is 4.2%."),
        ("disputed", "Churn was 4.2% a year ago."),
        ("withheld", "Churn rose year on year."),
        ("withheld", "Occupancy is below churn."),
    ):
        assert status_of(text, list(evidence.facts), evidence) == expected, text


@pytest.mark.parametrize(
    ("expected", "cited", "text"),
    [
        ("verified", "equity", "It has an equity deficit of $3.3B."),
        ("verified", "operating_cash_flow_ttm", "There was a $12.1B operating cash outflow."),
        ("verified", "revenue_last_quarter diluted_shares", "Sales were $8.29 a share."),
        ("verified", "net_debt", "It holds net cash of $41B."),
        ("verified", "pe_ttm pe_ttm_peer_median", "Its P/E is 27.4x, while peers trade at 14x."),
        ("unchecked", "pe_ttm pe_ttm_peer_median", "The peers' P/E of 14.0x is half of its own."),
        ("withheld", "pe_ttm pe_ttm_peer_median", "Its P/E is below the peer median."),
        ("withheld", "pe_ttm pe_ttm_own_median", "The P/E is below its five-year median."),
        ("disputed", "pe_ttm_own_median", "The trailing P/E is 22.1x."),
        ("verified", "revenue.q2024_09", "Revenue was $94.9B in the quarter before."),
        ("verified", "product.iphone.growth_pct", "iPhone revenue fell 2.1% year on year."),
        ("verified", "product.iphone.growth_pct", "iPhone revenue fell year on year."),
        ("disputed", "revenue_cagr_5y_pct", "Revenue grew 8.7% a year over three years."),
        ("verified", "note.1", "Net sales were $391.0 billion."),
        ("withheld", "note.1", "Net sales were $391.0 trillion."),
        ("verified", "note.1", "Results are due on July 31, 2025."),
        ("withheld", "equity", "Equity is " + "9" * 399 + "."),
    ],
)
def test_signs_peers_history_and_texts(expected, cited, text):
    values = {"equity": -3.3e9, "operating_cash_flow_ttm": -12.1e9, "net_debt": -41e9}
    values |= {"pe_ttm": 27.4, "pe_ttm_peer_median": 14.0, "pe_ttm_own_median": 22.1}
    values |= {"revenue.q2024_09": 94.9e9, "revenue_last_quarter": 124.3e9}
    values |= {"revenue_growth_yoy_pct": 0.04, "product.iphone.growth_pct": -0.021}
    values |= {"revenue_cagr_5y_pct": 0.087, "revenue_cagr_3y_pct": 0.022, "diluted_shares": 15e9}
    words = "(In millions) Net sales $391,035. The next results are set for July 31, 2025."
    evidence = evidence_of(values, texts=[Fact("note.1", words, "news", "test")])
    assert status_of(text, cited.split(), evidence) == expected


@pytest.mark.parametrize(
    ("expected", "cited", "text"),
    [
        ("verified", "efficiency", "The efficiency ratio improved to 52.1% from 54.3%."),
        ("withheld", "efficiency", "The efficiency ratio deteriorated to 52.1% from 54.3%."),
        ("verified", "efficiency", "The efficiency ratio fell to 52.1% from 54.3%."),
        ("withheld", "efficiency", "The efficiency ratio is worse than a year ago."),
        ("verified", "headline", "Three of the twelve headlines were negative."),
        ("withheld", "headline", "Five of the twelve headlines were negative."),
        ("disputed", "headline", "Twelve headlines were negative."),
        ("withheld", "headline", "Most headlines were negative."),
        ("verified", "headline", "Fewer than half of the headlines were negative."),
        ("unchecked", "news", "A broker downgraded it and cut its price target."),
        ("withheld", "news", "A broker upgraded it."),
        ("withheld", "news", "A broker raised its price target."),
        ("unchecked", "news", "Its costs grew 3x as fast."),
        ("withheld", "news", "Its costs grew 4x as fast."),
        ("unchecked", "news", "No broker upgraded it."),
        ("unchecked", "efficiency", "The efficiency ratio recalls the 00s."),
    ],
)
def test_costs_counts_and_opposites(expected, cited, text):
    values = {"efficiency_ratio_pct": 0.521, "efficiency_ratio_year_ago_pct": 0.543}
    values |= {"headline_count": 12, "headlines_negative": 3}
    words = "Acme is downgraded to Sell, as the broker lowers its price target."
    words += " Costs grew three times as fast."
    evidence = evidence_of(values, texts=[Fact("news.1", words, "news", "test", quoted=True)])
    assert status_of(text, [i for i in evidence.facts if i.startswith(cited)], evidence) == expected


COMPANY = {
    "close": 270.14,
    "pe_ttm": 36.2,
    "pe_ttm_own_median": 30.1,
    "pe_ttm_own_percentile": 87,
    "pe_ttm_peer_median": 45.3,
    "price_to_fcf": 41.0,
    "price_to_fcf_own_median": 28.3,
    "price_to_fcf_peer_median": 22.6,
    "peer.MSFT.pe_ttm": 36.1,
    "peer.META.pe_ttm": 27.9,
    "implied_growth_pct": (0.135, "a year for 10 years in free cash flow less stock pay"),
    "revenue_growth_yoy_pct": 0.051,
    "revenue_cagr_3y_pct": 0.107,
    "revenue_cagr_5y_pct": 0.179,
    "revenue_last_quarter": (95.36e9, "quarter to 2025-03-29"),
    "net_margin_pct": (0.152, "quarter to 2025-03-29"),
    "net_margin_year_ago_pct": 0.189,
    "revenue.fy2023_09": (383.3e9, "year to 2023-09-30"),
    "revenue.q2023_07": (81.8e9, "quarter to 2023-07-01"),
    "revenue_growth_pct.fy2021_09": (0.333, "year to 2021-09-25"),
    "product.iphone_q.share_pct": 0.491,
    "product.iphone_q.growth_pct": (0.019, "quarter to 2025-03-29"),
    "product.service_q.share_pct": 0.279,
    "product.service_q.growth_pct": (0.116, "quarter to 2025-03-29"),
    "segment.med_tech_fy.growth_pct": (0.048, "year to 2024-12-29"),
    "segment.optumrx_fy.growth_pct": (0.203, "year to 2024-12-29"),
    "region.tw_q.growth_pct": (-0.023, "quarter to 2025-03-29"),
    "region.us_q.share_pct": 0.687,
    "region.non_us_q.share_pct": 0.313,
    "scenario.bear.value": 93.74,
    "scenario.bull.value": 215.26,
    "scenario.bull.upside_pct": -0.203,
    "move.1.return_pct": (-0.076, "in one session, on 2025-04-01"),
    "move.1.index_pct": (0.004, "in one session, on 2025-04-01"),
    "relative_strength_3m_pct": 0.236,
    "relative_strength_1y_pct": -0.018,
    "return_on_equity_pct.fy2021_12": (0.164, "year to 2021-12-31"),
}
FILINGS = {
    "doc.1": "Sales increased 4.3% in 2024, and 6.5% in 2023. Services sales increased 12%. "
    "Operating income was $36.9 billion and $68.6 billion for 2023 and 2024. "
    "We expect 2025 capital expenditures of $442 million.",
    "doc.2": "[Table, in millions: Years ended 2025 against 2024] Sales 416,161 against 391,035.",
}


@pytest.fixture(scope="module")
def company():
    filed = dt.date(2025, 2, 13)
    texts = [Fact(i, text, "filings", "10-K", filed, quoted=True) for i, text in FILINGS.items()]
    return evidence_of(COMPANY, texts=texts)


def test_each_statement_on_a_company_gets_its_status(company):
    wrong = misjudged(lines_of("company_statements.txt"), company)
    assert not wrong, "\n".join(wrong)


def test_a_random_whole_percentage_seldom_passes_in_prose(market):
    forms = ("Demand grew {}%.", "The stock fell {}%.", "It is {}% below its average.")
    texts = [form.format(number) for form in forms for number in range(1, 61)]
    passed = [text for text in texts if status_of(text, [], market) == "unmarked"]
    assert "The stock fell 53%." in passed and len(passed) < 0.1 * len(texts)


WORDS = (
    "RSI", "price", "the", "its", "50-day", "average", "above", "below", "is", "of", "fell", "from",
    "to", "margin", "a year ago", "respectively", "and", ",", "(", ")", "%", "$", "x", "B", "0",
    "0.0", "12.1", "274.35", "-", "9" * 40, '"', "May", "31", "2025", "0000-00-00", "İ", "٣", "\0",
    "would", "if", ". ", "six of ten", "999 days", "1e999", "00s", "week", "not", "higher",
    "than", "more than half", "new 20-day high", "seven headlines", "negative", "twice its",
    "iPhone", "U.S.", "cheaper", "peers", "median", "87th percentile", "double-digit", "FY23",
    "in 2024", "against", "billion", "over three", "quarter", "on April 1", "grew", "revenue",
)  # fmt: skip
TERMS = (
    "close",
    "calc.a",
    "0",
    "2.5",
    "1e308",
    "9" * 60,
    *"+-*/(),. '[]",
    "**",
    "sqrt",
    "max",
    "if",
)


def pieces_of(lines):
    """Stretches of the statements, so that what is made of them reaches the rules that they do."""
    texts = [line.rpartition("| ")[2].split() for line in lines if "|" in line]
    return [" ".join(words[at : at + 6]) for words in texts for at in range(0, len(words), 3)]


PIECES = pieces_of([*LINES, *lines_of("company_statements.txt")])


@settings(max_examples=150)
@given(
    st.lists(st.sampled_from(WORDS) | st.sampled_from(PIECES) | st.text(max_size=3), max_size=20),
    st.sampled_from(["", " "]),
    st.lists(st.sampled_from([*COMPANY, *FILINGS]), min_size=1, max_size=6),
)
@example(["5 mİllion,", "5 centſ"], " ", ["close"])
@example(["The P/E is below", *["111"] * 100, "of 5."], " ", ["pe_ttm"])
def test_no_text_gives_a_traceback(market, company, words, space, cited):
    text = space.join(words)
    assert check_claim(text, ["close", "rsi_14", "news.3"], market, quote=text).reason
    assert check_claim(text, ["close", "sma_50", "atr_14", "return_1m_pct"], market).reason
    assert check_claim(text, cited, company).reason
    assert check_claim(text, list(FILINGS), company).reason
    for evidence in (market, company):
        assert check_prose(text, evidence)[0].replace(" [unverified]", "") == text


@settings(max_examples=400)
@given(st.lists(st.sampled_from(TERMS) | st.text(max_size=2), max_size=12))
def test_no_formula_gives_a_traceback(terms):
    class AnyValue(dict):
        def __missing__(self, _):
            return 2.0

    with suppress(BadInput):
        assert abs(evaluate("".join(terms), AnyValue())) < 1e18


@pytest.mark.parametrize("joint", [": ", " "])
def test_a_quoted_sentence_begins_after_its_headline(joint):
    text = f"10-K, Item 1{joint}We make anvils. They are heavy."
    fact = Fact("doc.1", text, "filings", "10-K", None, quoted=True, headline="10-K, Item 1")
    assert quoted_sentence("make anvils", [fact]) == "We make anvils."
