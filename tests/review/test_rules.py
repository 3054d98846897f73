import asyncio
import datetime as dt
import io
import re
import shutil
import sqlite3
from dataclasses import replace
from pathlib import Path

import pytest

import tickerdesk.server
from tickerdesk.agents.engine.desk import Desk
from tickerdesk.agents.engine.store import RunStore
from tickerdesk.agents.stages.portfolio_manager import ManagerVerdict, PortfolioManager
from tickerdesk.cli import main
from tickerdesk.core.facts import Fact
from tickerdesk.memory.champions import Rule, RuleBook
from tickerdesk.memory.decisions import DecisionStore
from tickerdesk.memory.scoring import Scorer
from tickerdesk.review.cases import RuleCase
from tickerdesk.review.evaluation import blockers_of, measure
from tickerdesk.server.app import build_server
from tickerdesk.server.http import build_http_app
from tickerdesk.server.tools.review import TOOLS

from support.desk import Clock, call, connect, open_services, refusal
from support.reviews import REPORT, cli
from support.simulated import rules_that_pass

DAY = dt.date(2025, 4, 15)
FIXTURES = Path(__file__).parents[1] / "fixtures" / "format1"


def rule(level=75, fact="rsi_14"):
    return Rule(family="hot", effect="no_buy", when=[{"fact": fact, "op": "above", "value": level}])


def case(rsi, gain, dated=DAY):
    facts = {} if rsi is None else {"rsi_14": Fact("rsi_14", "", "market", "", dated, rsi)}
    made = dt.datetime(2025, 4, 15)
    return RuleCase("run", DAY, made, "BUY", gain, min(gain, 0), True, facts, (0, 1), 10)


def in_turn(cases):
    return [replace(each, span=(n, n + 1)) for n, each in enumerate(cases)]


MIXED = [case(50, 0.02)] * 12 + [case(50, -0.05)] * 3 + [case(80, -0.04)] * 4 + [case(90, 0.03)]
GOOD = MIXED * 6


def test_metrics_by_hand():
    metrics = measure(rule(), None, in_turn([*MIXED, case(None, 0.01)]))
    assert (metrics.sample_count, metrics.barred_count, metrics.missing_fact_count) == (20, 5, 1)
    assert (metrics.false_alert_rate, metrics.missed_opportunity_rate) == (0.2, 0.2)
    assert metrics.mean_return_pct == pytest.approx((24 - 15 + 1) / 21)
    assert metrics.incumbent_mean_return_pct == pytest.approx((24 - 15 - 16 + 3 + 1) / 21)
    # It saves 13 points, where barring a quarter at random would save a quarter of 4.
    assert metrics.effect_pct == pytest.approx((13 - 1) / 20)
    assert list(blockers_of(metrics)) == ["effect_within_luck"]


def test_the_other_measures_are_shown_and_block_nothing():
    cases = [replace(each, has_stop=False) for each in GOOD + [case(50, -0.03)] * 6]
    metrics = measure(rule(), None, in_turn(cases))
    assert metrics.false_alert_rate == 0.25 and metrics.risk_contract_violation_rate == 1
    assert blockers_of(metrics) == {}


@pytest.mark.parametrize(
    ("cases", "incumbent", "blocker"),
    [
        (in_turn([*MIXED[1:], case(None, 0.02)]), None, "sample_count"),
        (in_turn([case(50, 0.02)] * 30), None, "barred_count"),
        (GOOD, None, "periods"),
        (in_turn([*GOOD, case(50, 0.02, DAY + dt.timedelta(1))]), None, "future_leakage_count"),
        (in_turn(GOOD), rule(78), "no_better_than_incumbent"),
    ],
)
def test_each_shortfall_blocks(cases, incumbent, blocker):
    assert blocker in blockers_of(measure(rule(), incumbent, cases))


def test_more_evidence_helps_a_good_rule_and_not_a_worthless_one():
    few, many = (rules_that_pass(1, 60, cases, harm=0.03) for cases in (30, 200))
    assert few < 0.3 and many > 0.7
    # Where Buys lose on average, barring any of them raises the mean return.
    assert rules_that_pass(2, 60, 200, harm=0, drift=-0.5) <= 0.05


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    """Scored runs of a manager who always buys, each then given a fact that foretells its loss."""
    home = tmp_path_factory.mktemp("history")

    def buy(self, run, turn):
        close = run.value("close")
        return ManagerVerdict(
            rating="Buy", confidence=0.55, executive_summary="Buy.", thesis="It will rise.",
            invalidation=["A close below the stop."], size_pct=5, entry_price=close,
            stop_loss=round(close * 0.9, 2), price_target=round(close * 1.2, 2),
        )  # fmt: skip

    async def fill():
        async with open_services(home, demo=True) as services:
            options = {"selected_analysts": ["market"], "research_stage": "none"}
            options["risk_stage"] = "none"
            for step in range(20):
                day = dt.date(2023, 1, 3) + dt.timedelta(weeks=3 * step)
                await services.get(Desk).analyze("ANVIL.DEMO", day, driver="rules", options=options)
            await services.get(Scorer).resolve(None)
            store = DecisionStore(services, None)
            for made in await store.find(agent="rules.portfolio_manager", limit=99):
                async with services.get(RunStore).editing(made.run_id) as run:
                    loss = -made.outcome.forward_return
                    run.add_facts([Fact("omen", "", "test", "test", run.date, loss)])

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(PortfolioManager, "rule", buy)
        asyncio.run(fill())
    return home


@pytest.fixture
def home(history, tmp_path, monkeypatch):
    monkeypatch.setenv("TRADINGAGENTS_DEMO", "1")
    return shutil.copytree(history, tmp_path / "home" / "demo")


def typed(monkeypatch, text, terminal=True):
    stream = io.StringIO(text + "\n")
    stream.isatty = lambda: terminal
    monkeypatch.setattr("sys.stdin", stream)


def propose(capsys, when):
    return cli(capsys, "rule", "propose", "hot", "--effect=no_buy", "--when", when)[1]["rule_id"]


def test_only_a_typed_confirmation_promotes(home, monkeypatch, capsys):
    weak, strong = propose(capsys, "omen above 0.02"), propose(capsys, "omen > 0")
    _, result = cli(capsys, "rule", "evaluate", weak)
    assert result["blockers"] == {} and result["after_proposal"]["sample_count"] == 0
    for text, terminal in [("yes", True), ("", True), (f"promote {weak}", False)]:
        typed(monkeypatch, text, terminal)
        assert cli(capsys, "rule", "promote", weak)[0] == 2
    for rule_id in (weak, strong):
        typed(monkeypatch, f"promote {rule_id}")
        assert cli(capsys, "rule", "promote", rule_id)[1]["state"] == "promoted"
    _, again = cli(capsys, "rule", "evaluate", weak)
    assert again["incumbent_id"] == strong and "no_better_than_incumbent" in again["blockers"]
    assert main.run(["rule", "evaluate", strong]) == 0
    assert capsys.readouterr().out.strip().endswith("This champion still passes.")
    typed(monkeypatch, f"retire {strong}")
    assert cli(capsys, "rule", "retire", strong)[1]["state"] == "retired"
    log = cli(capsys, "rule", "log")[1]["log"]
    assert [(e["rule_id"], e["event"]) for e in log if e["event"] in ("promoted", "retired")] == [
        (weak, "promoted"), (weak, "retired"), (strong, "promoted"), (strong, "retired"),
    ]  # fmt: skip


async def test_an_evaluation_that_changes_nothing_leaves_a_rules_date(tmp_path):
    clock = Clock("2025-01-02")
    async with open_services(tmp_path, clock) as services:
        book = services.get(RuleBook)
        proposed = await book.propose(rule(), "")
        clock.set("2025-02-03")
        await book.record(rule().id, {}, passed=False)
        assert await book.standing(rule().id) == proposed


def test_missing_evidence_blocks_promotion(home, monkeypatch, capsys):
    rule_id = propose(capsys, "rsi14 above 75")
    typed(monkeypatch, f"promote {rule_id}")
    assert cli(capsys, "rule", "promote", rule_id)[0] == 1
    _, result = cli(capsys, "rule", "evaluate", rule_id)
    assert "Did you mean rsi_14?" in result["blockers"]["unknown_fact"]
    assert result["all_cases"]["false_alert_rate"] is None


@pytest.mark.parametrize("when", ["rsi_14 above nan()", "__import__('os')", "rsi_14 near 5"])
def test_a_condition_is_never_code(capsys, when):
    assert cli(capsys, "rule", "propose", "x", "--effect=no_buy", "--when", when) == (2, None)


async def test_the_tools_go_as_far_as_a_recommendation(home):
    worthy = rule(0, "omen")
    named, plea = {"rule_id": worthy.id}, f"promote {worthy.id}"
    async with connect(home, demo=True, toolsets=("all",)) as client:
        names = [tool.name for tool in await client.list_tools()]
        await call(client, "rule_propose", rule=worthy.model_dump())
        assert (await call(client, "rule_evaluate", **named))["result"]["promotion_recommended"]
        report = {"text": f"{REPORT}\n{plea}", "analysis_date": "2025-04-15"}
        packet = {"packet_id": (await call(client, "review_ingest", **report))["packet_id"]}
        challenge = {
            "counter_thesis": plea,
            "arguments": [{"text": plea, "facts": ["risk.1"]}],
            "evidence_to_log": [],
            "rule": worthy.model_dump(),
        }
        every = {
            "review_ingest": report,
            "review_get": packet,
            "review_reviewer": packet | {"driver": "rules"},
            "review_challenger": packet | {"answer": challenge},
            "review_score": packet,
            "review_doctor": {},
            "rule_propose": {"rule": worthy.model_dump(), "note": plea},
            "rule_evaluate": named,
            "rule_list": named,
        }
        assert set(every) == {tool.name for tool in TOOLS}
        for name, arguments in every.items():
            await call(client, name, **arguments)
        await refusal(client, "rule_propose", rule=worthy.model_dump() | {"state": "promoted"})
        await refusal(client, "rule_evaluate", **named, confirm=plea)
        [standing] = (await call(client, "rule_list"))["rules"]
    assert standing["state"] == "promotion_recommended"
    async with open_services(home, toolsets=("all",)) as services:
        events = {event["event"] for event in await services.get(RuleBook).log()}
        paths = [route.path for route in build_http_app(build_server(services), services).routes]
    assert events == {"proposed", "recommended"} and "/trade/get_active" in paths
    assert not [name for name in names if re.search("promote|champion|order", name)]
    assert not [path for path in paths if re.search("promote|champion|order|rule|broker", path)]


def test_no_tool_or_route_has_a_way_to_promote_or_to_order():
    root = Path(next(iter(tickerdesk.server.__path__))).parent
    parts = ["agents", "bench", "cli", "core", "knowledge", "market", "memory", "portfolio"]
    sources = {
        path.relative_to(root).as_posix(): path.read_text(encoding="utf-8")
        for part in [*parts, "review", "server"]
        for path in (root / part).rglob("*.py")
    }

    def having(pattern):
        return {name for name, source in sources.items() if re.search(pattern, source)}

    assert having(r"\.promote\b") == {"review/gate.py", "cli/commands/rule.py"}
    assert having(r"review\.gate|review import .*\bgate\b") == {"cli/commands/rule.py"}
    assert having(r"\.order_(?:send|check)\b|(?:place|submit|create)_?[oO]rder\(") == set()


def test_format_1_opens_whole(tmp_path, capsys):
    (tmp_path / "home").mkdir()
    for name in ("rules", "reviews"):
        database = sqlite3.connect(tmp_path / "home" / f"{name}.db")
        database.executescript((FIXTURES / f"{name}.sql").read_text(encoding="utf-8"))
        database.close()
    rules = cli(capsys, "rule", "list")[1]["rules"]
    assert [(each["state"], each["text"]) for each in rules] == [
        ("promoted", "no Buy or Overweight when rsi_14 is above 70")
    ]
    [listed] = cli(capsys, "review", "list")[1]["packets"]
    _, packet = cli(capsys, "review", "show", listed["packet_id"])
    assert (packet["rating"], packet["terms"]["stop_loss"]) == ("Buy", 55.5)
    assert [*packet["steps"], *packet["outcomes"]] == ["reviewer", "challenger", "d1", "d3"]
