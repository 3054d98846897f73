"""The wheel holds all that the checkout runs on, and the manual's commands work."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tickerdesk.cli.main import run

from support.user import stand_in_user

ROOT = Path(__file__).parents[1]
PAGE_NAME = r"docs/([\w-]+\.md)"


@pytest.mark.slow
def test_the_wheel_runs_the_demo_away_from_the_checkout(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(
        ROOT, source, ignore=shutil.ignore_patterns(".*", "__pycache__", "build", "tests")
    )
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        wheel.extractall(site)
    parts = [path.name for path in (site / "tickerdesk").iterdir()]
    wanted = {
        p.relative_to(source) for part in parts for p in (source / part).rglob("*") if p.is_file()
    }
    assert len(parts) == 12 and [p for p in wanted if not (site / "tickerdesk" / p).exists()] == []
    # -S leaves the editable install's hook out, while the libraries stay on the path.
    libraries = [path for path in sys.path if path.endswith("site-packages")]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(site), *libraries])}
    command = [sys.executable, "-S", "-m", "tickerdesk.cli", "demo"]
    demo = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert "## Final Decision" in demo.stdout, demo.stderr


def test_the_readmes_commands_run(tmp_path, monkeypatch):
    stand_in_user(tmp_path, monkeypatch)
    monkeypatch.setenv("TRADINGAGENTS_DEMO", "true")
    readme = (
        (ROOT / "README.md")
        .read_text("utf-8")
        .replace("AAPL", "ANVIL.DEMO")
        .replace("MSFT", "QUILL.DEMO")
    )
    commands = re.findall(r"^(?:\.venv/bin/)?tickerdesk (.*)$", readme, re.MULTILINE)
    assert len(commands) >= 5
    for command in commands:
        assert run(shlex.split(command, comments=True)) == 0, command


def test_every_link_in_the_manual_leads_somewhere():
    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")):
        links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text("utf-8"))
        for file, anchor in links:
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name} links to {file}"
            assert not anchor or anchor in anchors_of(target), f"{page.name} links to #{anchor}"


def test_the_readme_lists_every_page():
    manual = (ROOT / "README.md").read_text("utf-8").partition("## Manual")[2]
    assert {page.name for page in ROOT.glob("docs/*.md")} == set(re.findall(PAGE_NAME, manual))


def test_every_page_that_the_code_names_exists():
    parts = [folder.parent for folder in ROOT.glob("*/__init__.py")]
    files = [file for part in parts for file in (*part.rglob("*.py"), *part.rglob("*.html"))]
    named = {name for file in files for name in re.findall(PAGE_NAME, file.read_text("utf-8"))}
    assert named and named <= {page.name for page in ROOT.glob("docs/*.md")}


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_the_python_example_runs(capsys):
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    exec(example[1], {})
    assert re.fullmatch(r"[A-Z][a-z]+ 0\.\d+\n", capsys.readouterr().out)
