import datetime as dt
import random
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tickerdesk.core.catalogue import FactId
from tickerdesk.core.checks.check import check_claim, mark_prose
from tickerdesk.core.checks.evidence import Evidence
from tickerdesk.core.checks.verdict import FAILED
from tickerdesk.core.facts import Fact, FactSheet
from tickerdesk.market.catalogue import MARKET_CATALOGUE
from tickerdesk.market.catalogue.fundamentals import EQUITY, PE_TTM
from tickerdesk.market.catalogue.technical import CLOSE, MACD, RETURN_1M


def known_facts():
    values = {"close": 202.14, "sma_20": 208.11, "sma_50": 220.91, "low_20d": 169.21}
    values |= {"high_20d": 225.62, "high_3m": 250, "atr_14": 11.13}
    values |= {"eps_last_quarter": 2.4, "eps_ttm": 6.3}
    values |= {"macd": -8.2468, "macd_signal": -8.3802, "macd_histogram": 0.1333}
    values |= {"return_1d_pct": -0.0019, "return_1w_pct": 0.1724, "return_1m_pct": -0.0554}
    values |= {"return_3m_pct": -0.1335}
    values |= {"revenue_growth_yoy_pct": 0.0395, "eps_growth_yoy_pct": 0.1009}
    values |= {"volatility_20d_pct": 0.777}
    values |= {"gross_margin_pct": 0.4688, "gross_margin_year_ago_pct": 0.4587}
    values |= {"rsi_14": 45.6, "adx_14": 27.9, "headline_count": 15, "headlines_positive": 8}
    values |= {"volume": 51_343_872, "volume_avg_20d": 79_060_000}
    values |= {"revenue_last_quarter": 124.3e9, "net_income_last_quarter": 36.33e9}
    values |= {"market_cap": 3.063e12, "long_term_debt": 94.8e9, "free_cash_flow_ttm": -1.2e9}
    values |= {"volume_vs_avg": 0.649, "pe_ttm": 32.09, "current_ratio": 0.923}
    notes = {"volatility_20d_pct": "annualised", "gross_margin_pct": "quarter to 2024-12-28"}
    notes |= {"headline_count": "in 7 days"}
    sheet = FactSheet("test", dt.date(2025, 4, 15), "USD")
    for name, value in values.items():
        sheet.add(FactId(MARKET_CATALOGUE.require(name)), value, notes.get(name, ""))
    articles = (
        "Shares soared over 15% after a 90-day pause. China's rate goes to 125%; others pay 10%.",
        "A broker lowered its target from $260 to $235, putting tariffs' cost at $8.5B a year.",
    )
    quoted = [
        Fact(f"news.{n}", text, "news", "test", quoted=True) for n, text in enumerate(articles, 1)
    ]
    return {fact.id: fact for fact in (*sheet.facts, *quoted)}


FACTS = known_facts()


def flagged(text, *ids, facts=FACTS, **options):
    """The opening words of the reason, if the claim fails."""
    evidence = Evidence(facts, MARKET_CATALOGUE, price_id=CLOSE, **options)
    verdict = check_claim(text, ids, evidence)
    if verdict.status not in FAILED:
        return []
    return re.findall(r"^.*?(?= matches| goes| is )", verdict.reason) or [verdict.reason]


def labelled(name, label):
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    rows = [line.split(" | ") for line in lines if line.startswith(label)]
    return [
        (text, flagged(text, *ids.split(), english=not language))
        for _, ids, text, *language in rows
    ]


each_set = pytest.mark.parametrize("name", ["claims.txt", "claims_second.txt", "claims_third.txt"])


@each_set
def test_under_three_percent_of_true_claims_are_flagged(name):
    claims = labelled(name, "true")
    wrong = [claim for claim in claims if claim[1]]
    assert len(claims) >= 70
    assert len(wrong) < 0.03 * len(claims), wrong


@each_set
def test_at_least_95_percent_of_false_claims_are_flagged(name):
    claims = labelled(name, "false")
    missed = [text for text, figures in claims if not figures]
    assert len(claims) >= 50
    assert len(missed) <= 0.05 * len(claims), missed


def test_random_wrong_figures_seldom_match_three_cited_numbers():
    dice = random.Random(1)
    texts = [f"It is at ${dice.uniform(150, 260):.2f}." for _ in range(200)]
    texts += [f"It is {dice.uniform(1, 30):.1f}% below its average." for _ in range(200)]
    passed = [text for text in texts if not flagged(text, "close", "sma_20", "sma_50")]
    assert len(passed) < 0.02 * len(texts)


def test_a_short_figure_that_may_follow_from_many_numbers_by_chance_is_not_verified():
    text, evidence = "The close is 8.5% below the 50-day.", Evidence(FACTS, MARKET_CATALOGUE)
    many = ["close", "sma_50", "sma_20", "low_20d", "high_20d"]
    assert check_claim(text, many[:3], evidence).status == "verified"
    assert check_claim(text, many, evidence).status == "unchecked"


@pytest.mark.parametrize(
    ("text", "ids", "wrong"),
    [
        ("Der Kurs liegt bei 202,14 USD, unter der 50-Tage-Linie.", ["close"], []),
        ("Der Umsatz betrug 124,3 Mrd. USD.", ["revenue_last_quarter"], []),
        ("Der Kurs liegt bei 212,14 USD.", ["close"], ["212,14 USD"]),
        ("收盘价为202.14美元，低于50日均线。", ["close"], []),
        ("营收1243亿美元", ["revenue_last_quarter"], []),
        ("一个月上涨5.5%", ["return_1m_pct"], ["5.5%"]),
        ("Cayó un 5,5 % frente a la media de 50 días.", ["return_1m_pct"], []),
        ("3か月で13.4%上昇した。", ["return_3m_pct"], ["13.4%"]),
        ("3개월 동안 13.4% 하락했다.", ["return_3m_pct"], []),
        ("매출은 1243억 달러였다.", ["revenue_last_quarter"], []),
        ("Выручка за 3 месяца: 124,3 млрд USD.", ["revenue_last_quarter"], []),
        ("Выручка: 124,3 млн USD.", ["revenue_last_quarter"], ["124,3 млн USD"]),
        ("Sur 3 mois, le titre perd 13,4 %.", ["return_3m_pct"], []),
    ],
)
def test_other_languages(text, ids, wrong):
    assert flagged(text, *ids, english=False) == wrong


@pytest.mark.parametrize(
    ("text", "ids", "wrong"),
    [
        ("It is 19.1% off its high.", "close high_3m", []),
        ("It is 17.2% off the April lows.", "return_1w_pct", []),
        ("It is 17.2% off its high and low on support.", "return_1w_pct", ["17.2%"]),
        ("1M: -5.5%, and -13.4% over 3M.", "return_1m_pct return_3m_pct", []),
        ("Volume was 3M.", "volume", ["3M"]),
        ("RSI is in the 40s.", "rsi_14", []),
        ("RSI is in the low 40s.", "rsi_14", ["40s"]),
        ("It trades in the low $200s.", "close", []),
        ("It trades in the high $180s.", "close", ["$180s"]),
        ("It is worth more than $3 trillion.", "market_cap", []),
        ("Debt is more than $95B.", "long_term_debt", ['"more than $95B"']),
        ("It closed below 208.", "sma_20", []),
        ("The $235 target is 16% above the close.", "news.2 close", []),
        ("The $235 target is 29% above the close.", "news.2 close", ["29%"]),
        ("It is within 5.5% of the high.", "return_1m_pct", []),
        ("It rallied to within about 5.5% of the high.", "return_1m_pct", []),
        ("It is within 3.5% of the high.", "return_1m_pct", ["3.5%"]),
        ("It is 5.5% from its 52-week high.", "return_1m_pct", ["5.5%"]),
        ("The high is 5.5% away, so it is 5.5% shy of it.", "return_1m_pct", []),
        ("It rose 5.5% from its low.", "return_1m_pct", ["5.5%"]),
        ("Volume was 65% of its average, or 35% below it.", "volume_vs_avg", []),
        ("Volume was 65% lower than usual.", "volume volume_avg_20d", ["65%"]),
        ("It had a $36.33B net loss.", "net_income_last_quarter", ["$36.33B"]),
        ("The operating loss narrowed to $1.2B.", "free_cash_flow_ttm", []),
        ("Use a stop loss of $169.21.", "low_20d", []),
    ],
)
def test_turns_of_phrase(text, ids, wrong):
    assert flagged(text, *ids.split()) == wrong


@pytest.mark.parametrize(
    ("ids", "sentence", "right", "wrong"),
    [
        ("close sma_50", "The close is {} the 50-day.", "8.5% below", "9.3% above"),
        ("close sma_50", "It is {} its falling 50 DMA.", "$18.77 under", "$18.77 above"),
        ("close sma_50", "The average is {} the last close.", "9.3% above", "8.5% below"),
        ("close sma_20", "It trades {} SMA-20 (208.11).", "3% below", "3% above"),
        ("close sma_20", "It trades at a {} the 20-day.", "3% discount to", "3% premium to"),
        ("sma_20 sma_50", "The 20-day is {} the 50-day.", "6% lower than", "6% higher than"),
        ("close high_3m", "It is {} its three-month high.", "$48 below", "$48 above"),
        ("close low_20d atr_14", "It is {} the 20-day low.", "3 ATRs above", "3 ATRs below"),
        ("macd macd_signal", "MACD is {} its signal line.", "0.13 above", "0.13 below"),
        ("volume volume_avg_20d", "Volume was {} average.", "35% below", "54% above"),
        ("gross_margin_pct gross_margin_year_ago_pct", "Margins {} 1pp.", "widened", "fell by"),
        ("current_ratio", "The current ratio is {}.", "below 1", "above 1"),
        ("macd", "MACD is {}.", "below -8", "above -8"),
        ("return_1m_pct", "The month's return is {}.", "below -5%", "below -6%"),
    ],
)
def test_which_way_a_comparison_goes(ids, sentence, right, wrong):
    assert not flagged(sentence.format(right), *ids.split())
    assert flagged(sentence.format(wrong), *ids.split())


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("It is 2.9% and 8.5% below the 20-day and 50-day, in turn.", "close sma_20 sma_50"),
        ("It is 8.5% and 2.9% below the 50-day and the 20-day.", "close sma_20 sma_50"),
        ("The 20-day is 7.8% below the 20-day high.", "sma_20 high_20d"),
        ("It is 19% below the price that it reached in January.", "close high_3m"),
        ("It is 19% below the close of 2 January.", "close high_3m"),
        ("It is 14% below the price target of $235.", "close news.2"),
        ("It is 10.4% below the high of the past month.", "close high_20d low_20d"),
        ("The stock is 8.5% below the 50-day, which caps the price.", "close sma_50"),
        ("A year ago the margin was 1.0pp lower.", "gross_margin_pct gross_margin_year_ago_pct"),
    ],
)
def test_a_comparison_that_is_not_plainly_backwards_passes(text, ids):
    assert flagged(text, *ids.split()) == []


@pytest.mark.parametrize(
    ("currency", "right", "wrong"),
    [
        ("GBp", ["305", "305p", "305 GBp", "GBX 305", "£3.05"], ["£305", "305 GBP", "3.05p"]),
        ("GBP", ["£305", "30,500 pence"], ["305p", "305 GBp"]),
        ("ZAc", ["305 ZAc", "3.05 ZAR"], ["305 ZAR", "305p"]),
        ("ILA", ["305 agorot", "₪3.05"], ["305 ILS"]),
    ],
)
def test_hundredths_are_not_their_currency(currency, right, wrong):
    sheet = FactSheet("test", None, currency)
    sheet.add(CLOSE, 305)
    facts = {CLOSE: sheet.facts[0]}
    failed = [text for text in right + wrong if flagged(f"It is {text}.", CLOSE, facts=facts)]
    assert failed == wrong


def test_prose_is_marked_in_place_and_nothing_is_derived_without_a_catalogue():
    text = "At $202.14 it is 8.5% below the 50-day of 220.91; support is 181.30."
    marked, _ = mark_prose(text, [FACTS["close"], FACTS["sma_50"]])
    assert marked == (
        "At $202.14 it is 8.5% [unverified] below the 50-day of 220.91; "
        "support is 181.30 [unverified]."
    )
    assert mark_prose(marked, [FACTS["close"], FACTS["sma_50"]])[0] == marked


@given(st.text("0123456789.,-+$%€xBM apto٣²", max_size=400))
def test_marking_only_adds_marks(text):
    assert mark_prose(text, [FACTS["close"]])[0].replace(" [unverified]", "") == text


@given(
    st.floats(1e-6, 1e13),
    st.sampled_from([1, -1]),
    st.sampled_from(["USD", "GBp", "ZAc", "ILA", "PLN", "IDR", ""]),
)
def test_a_fact_quoted_as_shown_always_matches(size, sign, currency):
    sheet = FactSheet("test", None, currency)
    sheet.add(CLOSE, size)
    sheet.add(MACD, size * sign)
    sheet.add(EQUITY, size * sign)
    sheet.add(RETURN_1M, size * sign / 1e6)
    sheet.add(PE_TTM, size)
    for fact in sheet.facts:
        assert not flagged(f"It is {fact.text}.", fact.id, facts={fact.id: fact})
