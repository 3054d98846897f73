import itertools
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace

import pytest

from tickerdesk.bench.sweep.manifest import cells_of, read_manifest
from tickerdesk.bench.sweep.run import run_cell, run_sweep, settings_for, tasks_for
from tickerdesk.core.errors import BadInput
from tickerdesk.core.settings import Settings

from support.backtests import by_the_brief, price_folder, printed, walk
from support.desk import variables
from support.models import LoopbackModel

SHARED = {"start": "2024-02-01", "end": "2024-02-02"}
SMALL = {"stages": ["trader"], "sources": ["market"]}
KEY = "OPENAI_COMPATIBLE_API_KEY"


@pytest.fixture
def prices(tmp_path):
    return price_folder(tmp_path / "prices", AAA=walk(1), BBB=walk(2))


def manifest(folder, sweep, **backtest):
    path = folder / "study.json"
    path.write_text(json.dumps({"name": "study", "backtest": SHARED | backtest, "sweep": sweep}))
    return str(path)


def swept(path, settings):
    experiment = read_manifest(path)
    cells = cells_of(experiment, settings)
    tasks = tasks_for(cells, settings, settings.home, local=True)
    with ThreadPoolExecutor(1) as executor:
        return run_sweep(experiment, cells, tasks, executor)


def replayed(capsys, monkeypatch, *command):
    """In a thread, which spares another process its imports."""
    monkeypatch.setattr("tickerdesk.bench.sweep.executors.local_processes", ThreadPoolExecutor)
    return printed(capsys, *command, "--replay", "--workers", 1)


@pytest.mark.slow
def test_cells_are_compared_in_pairs_and_a_failure_stops_no_other(tmp_path, prices):
    axes = SMALL | {"tickers": ["AAA", "BBB", "NONE"], "models": ["rules", "configured"]}
    with LoopbackModel(by_the_brief) as model:
        settings = Settings(home=tmp_path, data_dir=prices, **model.settings)
        findings = swept(manifest(tmp_path, axes), settings)
    assert len(findings.failed) == 2
    a_rules, a_model, b_rules, b_model = (one.result.return_pct for one in findings.finished)
    [pair] = findings.paired
    assert (pair.axis, pair.value, pair.reference, pair.pairs) == (
        "models",
        "configured",
        "rules",
        2,
    )
    assert pair.wins == (a_model > a_rules) + (b_model > b_rules)
    assert pair.losses == (a_model < a_rules) + (b_model < b_rules)
    mean = (a_model - a_rules + b_model - b_rules) / 2
    assert pair.return_difference.points == pytest.approx(mean) != 0
    assert "may remember" in str(findings)


@pytest.mark.slow
def test_equal_cells_are_ties_and_missing_data_is_named(tmp_path, prices):
    path = manifest(tmp_path, {"sources": ["market", "market+news"]}, tickers="AAA")
    text = str(swept(path, Settings(home=tmp_path, data_dir=prices)))
    assert "| 0, 1, 0 " in text
    warnings = text.partition("### Warnings")[2]
    assert "news" in warnings and "Wiki" not in warnings


@pytest.mark.slow
def test_agreement_counts_the_repeats_that_took_the_same_action(tmp_path, prices):
    ratings = iter(["Hold", "Hold", "Hold", "Hold", "Hold", "Sell"])

    def respond(request):
        answer = by_the_brief(request)
        if request.stage == "portfolio_manager":
            levels = dict.fromkeys(["entry_price", "stop_loss", "price_target"])
            answer |= levels | {"rating": next(ratings), "size_pct": 0}
        return answer

    with LoopbackModel(respond) as model:
        settings = Settings(home=tmp_path, data_dir=prices, **model.settings)
        findings = swept(manifest(tmp_path, SMALL | {"repeats": 3}, tickers="AAA"), settings)
    [group] = findings.agreement
    assert (group.repeats, group.decisions, group.unanimous_pct) == (3, 2, 50)
    assert group.pairwise_pct == pytest.approx(100 * 4 / 6)


@pytest.mark.slow
def test_a_worker_that_shares_no_folder_hands_its_answers_back(tmp_path, prices):
    path = manifest(tmp_path, SMALL, tickers="AAA")
    with LoopbackModel(by_the_brief) as model:
        settings = Settings(home=tmp_path, data_dir=prices, **model.settings)
        cells = cells_of(read_manifest(path), settings)
        [task] = tasks_for(cells, settings, tmp_path, local=False)
        task.answers_path.parent.rmdir()
        first = run_cell(task)
    task.records.update(first.records)
    assert run_cell(task).result.data == first.result.data
    assert not task.answers_path.exists()


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker_equals_local_processes(
    tmp_path, prices, capsys, monkeypatch
):
    from distributed import Client, LocalCluster

    path = manifest(tmp_path, SMALL | {"tickers": ["AAA", "BBB"], "memory": [False, True]})
    command = ("bench", "sweep", path, "--data-dir", prices)
    workers, asked_by_doomed = {}, itertools.count(1)

    def respond(request):
        if request.headers["authorization"] == "Bearer doomed" and next(asked_by_doomed) == 3:
            workers["doomed"].kill()
        return by_the_brief(request)

    with ExitStack() as stack:
        model = stack.enter_context(LoopbackModel(respond))
        cluster = stack.enter_context(
            LocalCluster(
                n_workers=0,
                host="127.0.0.1",
                protocol="tcp",
                dashboard_address="127.0.0.1:0",
                scheduler_kwargs={"dashboard": False},
            )
        )
        for key in ("doomed", "survivor"):
            start = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
            start += ["--nthreads=1", "--no-nanny", "--no-dashboard", "--host=127.0.0.1"]
            start += ["--dashboard-address=127.0.0.1:0", f"--local-directory={tmp_path / key}"]
            workers[key] = stack.enter_context(subprocess.Popen(start, env=os.environ | {KEY: key}))
            stack.callback(workers[key].kill)
        with Client(cluster) as client:
            client.wait_for_workers(2, timeout=120)
        for name, value in (variables(**model.settings) | {KEY: "the-users-key"}).items():
            monkeypatch.setenv(name, value)

        remote = ("--out", tmp_path / "remote")
        clustered = printed(capsys, *command, *remote, "--scheduler", cluster.scheduler_address)
        keys = [request.headers["authorization"] for request in model.requests]
        assert workers["doomed"].wait(30) != 0
        assert set(keys) == {"Bearer doomed", "Bearer survivor"}

        local = printed(capsys, *command, "--workers", 1)
        # Only the request that was in flight at the kill was made twice.
        assert len(keys) == len(model.requests) - len(keys) + 1
    assert len(local["cells"]) == 4
    assert clustered == local
    assert replayed(capsys, monkeypatch, *command, *remote) == local


@pytest.mark.slow
def test_a_dry_run_needs_no_key(tmp_path, prices, capsys):
    axes = SMALL | {"models": ["rules", "anthropic/any"], "consensus": [False, 3], "repeats": 2}
    path = manifest(tmp_path, axes, tickers="AAA")
    data = printed(capsys, "bench", "sweep", path, "--data-dir", prices, "--dry-run")
    assert [cell["calls"] for cell in data["cells"]] == [0, 0, 0, 0, 6, 6, 10, 10]
    assert "ANTHROPIC_API_KEY" in printed(capsys, "bench", "sweep", path, code=2)


@pytest.mark.slow
def test_the_configured_address_gets_no_other_providers_key(tmp_path):
    settings = Settings(backend_url="http://127.0.0.1:1/v1")
    path = manifest(tmp_path, {"models": ["openai_compatible/a", "openai/b"]}, tickers="AAA")
    cells = cells_of(read_manifest(path), settings)
    addresses = [settings_for(cell, settings).backend_url for cell in cells]
    assert addresses == [settings.backend_url, None]


@pytest.mark.parametrize(("name", "count"), [("trusttrade-2024q1", 48), ("trusttrade-2026q1", 24)])
def test_the_shipped_manifests_expand_and_their_fullest_cell_runs(tmp_path, name, count):
    settings = Settings(home=tmp_path, demo=True)
    cells = cells_of(read_manifest(name), settings)
    assert len({cell.name for cell in cells}) == count
    [task] = tasks_for(cells[-1:], settings, tmp_path, local=True)
    plan = task.plan.model_copy(update={"tickers": ("ANVIL.DEMO",), "every": 20})
    outcome = run_cell(replace(task, plan=plan))
    assert outcome.error is None and outcome.result.histories[0].decisions


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_yaml_keeps_the_ticker_on(tmp_path, encoding):
    path = tmp_path / "study.yaml"
    text = "name: s\nbacktest: {start: 2024-02-01, end: 2024-02-02}\n"
    path.write_text(f"{text}sweep: {{tickers: [ON], memory: [off, on]}}", encoding=encoding)
    cells = cells_of(read_manifest(str(path)), Settings())
    assert [(c.plan.tickers, c.plan.memory) for c in cells] == [(("ON",), False), (("ON",), True)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sweep", "backtest", "message"),
    [
        ({"model": ["rules"]}, {}, "sweep.model: not a known field"),
        ({"models": ["gpt-5"]}, {}, "PROVIDER/MODEL"),
        ({"stages": ["all"]}, {}, "choose from trader"),
        ({"sources": ["gossip"]}, {}, "selected_analysts"),
        ({"memory": [True, True]}, {}, "twice"),
        ({"memory": [True]}, {"strategies": "sma"}, "Only the desk"),
        ({"tickers": [f"T{n}" for n in range(21)], "repeats": 100}, {}, "2,100 cells"),
        ({}, {"backend_url": "http://127.0.0.1:1"}, "not a known field"),
    ],
)
def test_a_bad_manifest_is_refused_by_name(tmp_path, sweep, backtest, message):
    with pytest.raises(BadInput, match=message):
        cells_of(read_manifest(manifest(tmp_path, sweep, tickers="AAA", **backtest)), Settings())


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.json", '{"name": "a", "name": "b"}', "given twice"),
        ("a.json", "[" * 100_000, "not valid JSON"),
        ("a.json", " " * 1_100_000, "is over"),
        ("a.yaml", "a: &x [1]\nb: *x", "aliases"),
        ("a.yaml", "", "one object"),
    ],
    ids=["repeated key", "deep", "large", "alias", "empty"],
)
def test_an_unreadable_manifest_is_refused(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(BadInput, match=message):
        read_manifest(str(tmp_path / name))


@pytest.mark.slow
def test_the_text_shows_every_strategy_and_the_part_after_the_cutoff(tmp_path, prices):
    plan = {"strategies": ["desk", "random"], "end": "2024-02-09", "model_cutoff": "2024-02-05"}
    path = manifest(tmp_path, SMALL, tickers="AAA", **plan)
    findings = swept(path, Settings(home=tmp_path, data_dir=prices))
    desk, coin, held = findings.finished[0].report.results
    whole, _, later = str(findings).partition("### Cells, after the model's cutoff")
    assert f"{coin.return_pct:+.2f}%" in whole and coin.return_pct != desk.return_pct
    assert all(f"{r.after_cutoff.return_pct:+z.2f}%" in later for r in (desk, coin, held))
    assert "Set commission_bps and slippage_bps" in later


@pytest.mark.slow
def test_a_replay_that_fails_keeps_the_results(tmp_path, prices, capsys, monkeypatch):
    monkeypatch.setattr("tickerdesk.bench.sweep.executors.local_processes", ThreadPoolExecutor)
    path, out = manifest(tmp_path, SMALL, tickers="AAA"), tmp_path / "out"
    command = ("bench", "sweep", path, "--data-dir", prices, "--out", out)
    with LoopbackModel(by_the_brief) as model:
        for name, value in variables(**model.settings).items():
            monkeypatch.setenv(name, value)
        printed(capsys, *command)
    before = [(out / name).read_text() for name in ("sweep.json", "sweep.md", "cells.csv")]
    price_folder(prices, AAA=walk(3))
    printed(capsys, *command, "--replay", code=1)
    assert [(out / name).read_text() for name in ("sweep.json", "sweep.md", "cells.csv")] == before
