"""Every fact is declared once, and code names no other."""

import ast
import copy
import pickle
import re
from collections import Counter
from pathlib import Path
from typing import get_args

import pytest

from tickerdesk.agents.record.catalogue import CATALOGUE, STOP_LOSS
from tickerdesk.agents.stages.analysts import ANALYSTS
from tickerdesk.core.catalogue import Catalogue, FactGroup, Unit
from tickerdesk.core.errors import BadInput
from tickerdesk.core.facts import format_price, format_value, round_price
from tickerdesk.core.settings.options import Domain
from tickerdesk.market.catalogue.technical import RSI_14

from support.desk import open_services
from support.runs import by_rules, opened

ROOT = Path(__file__).parents[2]
PARTS = [file.parent.name for file in ROOT.glob("*/__init__.py")]


def strings(*nodes):
    for node in nodes:
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value
        elif isinstance(node, ast.List | ast.Tuple | ast.Set):
            yield from strings(*node.elts)


def written_ids(node):
    """Ids written as plain strings where the type check cannot ask for a declared one."""
    match node:
        case ast.Subscript(value=ast.Attribute(attr="facts" | "readings"), slice=key):
            yield from strings(key)
        case ast.Compare(left=key, comparators=[ast.Attribute(attr="facts" | "readings")]):
            yield from strings(key)
        case ast.Compare(left=ast.Attribute(value=ast.Name(id="fact"), attr="id")):
            yield from strings(*node.comparators)
        case ast.Call(func=ast.Attribute(value=ast.Attribute(attr="facts" | "readings"))):
            yield from strings(*node.args[:1])
        case ast.Call(func=ast.Attribute(attr="value_of" | "cited")):
            yield from strings(*node.args)
        case ast.Call(func=ast.Name(id="facts_for" | "Reading")):
            yield from strings(*(arg for arg in node.args[2:] if not isinstance(arg, ast.Constant)))
        case ast.Call(func=ast.Name(id="Condition" | "Point" | "Claim")):
            yield from strings(*(k.value for k in node.keywords if k.arg not in ("op", "text")))


def written_topics(node):
    match node:
        case ast.Call(func=ast.Attribute(attr="on_topic")):
            yield from strings(*node.args)


def undeclared(source):
    topics = {fact.topic for fact in CATALOGUE} | set(STOP_LOSS.parts["owner"].split("|"))
    nodes = list(ast.walk(ast.parse(source)))
    return [
        *(id for node in nodes for id in written_ids(node) if not CATALOGUE.find(id)),
        *(topic for node in nodes for topic in written_topics(node) if topic not in topics),
    ]


def test_no_code_or_template_names_an_undeclared_fact_or_topic():
    found = {}
    for path in (path for part in PARTS for path in (ROOT / part).rglob("*.py")):
        source = path.read_text(encoding="utf-8")
        if re.search("fact|on_topic|Condition|run", source):
            found[path] = undeclared(source)
    for path in (path for part in PARTS for path in (ROOT / part).rglob("*.html")):
        ids = re.findall(
            r"""run\.(?:value|shown|pick|facts)\W+["']([\w.]+)""", path.read_text("utf-8")
        )
        found[path] = [id for id in ids if not CATALOGUE.find(id)]
    assert len(found) > 100
    assert {path: ids for path, ids in found.items() if ids} == {}


@pytest.mark.parametrize(
    "slip",
    [
        "run.facts['oops']",
        "run.facts.get('oops')",
        "'oops' not in run.facts",
        "fact.id in ('close', 'oops')",
        "snapshot.value_of('oops')",
        "facts_for(services, 'AAPL', as_of, ['close', 'oops'])",
        "Condition(fact='close', op='above', value='oops')",
        "Point(text='A claim.', facts=['oops'])",
        "Reading(1, 'A claim.', ['oops'])",
        "run.on_topic('news', 'oops')",
    ],
)
def test_the_search_finds_a_slip(slip):
    assert undeclared(slip) == ["oops"]


async def test_every_fact_of_a_whole_run_is_declared_and_shown_in_its_unit(tmp_path):
    async with open_services(tmp_path, demo=True) as services:
        options = {"swing_trader_enabled": True, "selected_analysts": get_args(Domain)}
        run = by_rules(await opened(services, "ANVIL.DEMO", "2025-04-15", **options))
    assert {"news.1", "trader.stop_loss", "neutral_analyst.size_pct.1"} <= run.facts.keys()
    for fact in run.facts.values():
        declared = CATALOGUE.require(fact.id)
        assert (fact.value is not None) == declared.is_numeric, fact.id
        assert fact.quoted == (declared.unit is Unit.QUOTED), fact.id
        if declared.is_numeric:
            assert fact.text.startswith(format_value(declared, fact.value, "USD")), fact.id


@pytest.mark.parametrize(
    ("phrase", "ids"),
    [
        ("RSI", ["rsi_14"]),
        ("50-day average", ["sma_50"]),
        ("200 day moving average", ["sma_200"]),
        ("SMA 20", ["sma_20"]),
        ("52-week high", ["high_52w"]),
        ("last quarter's EPS", ["eps_last_quarter"]),
        ("trailing P/E", ["pe_ttm"]),
        ("revenue year over year", ["revenue_growth_yoy_pct"]),
        ("gross margin a year ago", ["gross_margin_year_ago_pct"]),
        ("gained this week", ["return_1w_pct"]),
        ("three-month volatility", ["volatility_3m_pct"]),
        ("ATR", ["atr_14", "atr_14_pct"]),
        ("50-day RSI", []),
    ],
)
def test_words_name_their_fact(phrase, ids):
    assert [fact.id for fact in CATALOGUE.named(phrase)] == ids


def test_metric_and_period_tell_any_two_figures_apart():
    figures = [fact for fact in CATALOGUE if fact.is_numeric and "{" not in fact.id]
    counts = Counter((fact.metric, fact.period.label) for fact in figures)
    assert [pair for pair, count in counts.items() if count > 1] == []


def test_an_id_ends_in_pct_when_it_is_a_percentage():
    for fact in (fact for fact in CATALOGUE if "{" not in fact.id):
        assert fact.id.endswith("_pct") == (fact.unit is Unit.PERCENT), fact.id


@pytest.mark.parametrize(
    ("fact_id", "family"),
    [
        ("news.12", "news.{n}"),
        ("macro.1", "macro.{n}"),
        ("manager.stop_loss", "{owner}.stop_loss"),
        ("calc.stop_loss", "calc.{name}"),
        ("lesson.trader.2", "lesson.{stage}.{n}"),
        ("wiki.kelly-criterion.2", "wiki.{passage}"),
        ("news.first", None),
        ("newsx1", None),
        ("janitor.stop_loss", None),
    ],
)
def test_an_id_finds_its_family(fact_id, family):
    found = CATALOGUE.find(fact_id)
    assert (found and found.id) == family


def test_a_wrong_id_is_refused_with_the_likely_one():
    for given, meant in (("rsi", "rsi_14"), ("sma50", "sma_50"), ("P/E", "pe_ttm")):
        with pytest.raises(BadInput, match=f"Did you mean {meant}"):
            CATALOGUE.require(given)
    with pytest.raises(ValueError, match="not of the family"):
        STOP_LOSS.member(owner="janitor")


def test_an_id_cannot_be_declared_twice():
    group = FactGroup("Twin", topic="market")
    group.fact("rsi_14", "Another RSI", Unit.NUMBER, names="RSI")
    with pytest.raises(ValueError, match="rsi_14 is declared twice"):
        Catalogue([*CATALOGUE.groups, group])


def test_an_id_survives_copying():
    for twin in (copy.deepcopy(RSI_14), pickle.loads(pickle.dumps(RSI_14))):
        assert (twin, twin.declaration) == ("rsi_14", RSI_14.declaration)


@pytest.mark.parametrize("price", [0, 0.000012345678, 1.0849951, 9.9999996, 10.005, 1234.565])
def test_a_rounded_price_is_the_one_shown(price):
    assert round_price(price) == float(format_price(price).replace(",", ""))


def test_the_options_offer_exactly_the_declared_analysts_whose_topics_exist():
    assert tuple(analyst.domain for analyst in ANALYSTS) == get_args(Domain)
    topics = {fact.topic for fact in CATALOGUE}
    for analyst in ANALYSTS:
        assert set(analyst.topics) <= topics, analyst.name
        assert analyst.weight > 0
