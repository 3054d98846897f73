"""What clients see, held still."""

import json
import re
import runpy
import tomllib
from pathlib import Path

import pytest
from mcp import MCPError

from tickerdesk.market.catalogue import MARKET_CATALOGUE
from tickerdesk.server.prompts import load_skills

from support.desk import call, connect

ROOT = Path(__file__).parents[2]


async def test_the_tool_snapshot_and_the_reference_pages_are_current():
    pages = await runpy.run_path(str(ROOT / "scripts/reference.py"))["pages"]()
    stale = [name for name, text in pages.items() if (ROOT / name).read_text("utf-8") != text]
    assert not stale, "run scripts/reference.py, and review what it changes"


async def test_the_default_tools_are_lean(tmp_path):
    async with connect(tmp_path) as client:
        tools = await client.list_tools()
        assert "Off, until the server is started with --toolsets: backtest" in client.instructions
        assert "desk_show" in client.instructions and "tickerdesk open" in client.instructions
    published = [[tool.name, tool.description, tool.input_schema] for tool in tools]
    assert len(json.dumps(published).encode()) < 40_000
    for tool in tools:
        assert tool.input_schema["type"] == "object" and tool.description
        assert '"null"' not in json.dumps(tool.input_schema)
        assert tool.annotations.read_only_hint is not None


async def test_the_instructions_are_short_and_name_only_tools_that_are_on(tmp_path):
    everything = set(json.loads((ROOT / "tests/server/tools.json").read_text()))
    for toolsets in (["all"], ["analysis"], ["research", "memory"]):
        async with connect(tmp_path, demo=True, toolsets=toolsets) as client:
            served = {tool.name for tool in await client.list_tools()}
            named = everything & set(re.findall(r"\w+", client.instructions))
            assert named and named <= served and len(client.instructions) <= 2048


@pytest.mark.parametrize("skill", load_skills(), ids=lambda skill: skill.name)
async def test_a_skill_names_only_what_exists_and_is_served_as_a_prompt(tmp_path, skill):
    async with connect(tmp_path, toolsets=skill.toolsets + skill.optional_toolsets) as client:
        tools = await client.list_tools()
        prompt = await client.get_prompt(skill.name, {"request": "AAPL"})
    assert prompt.messages[0].content.text == f"{skill.body}\n\nThe user's request: AAPL"
    arguments = set(re.findall(r'"(\w+)"', json.dumps([tool.input_schema for tool in tools])))
    agents = {"quick_take", "portfolio_manager"}
    named = set(re.findall(r"`(\w+)`", skill.body))
    assert named & {tool.name for tool in tools}
    facts = {declared.id for declared in MARKET_CATALOGUE}
    assert named - {tool.name for tool in tools} - arguments - agents - facts == set()
    assert (ROOT / "skills" / skill.name).is_dir()


async def test_runs_reports_and_articles_are_resources(tmp_path):
    async with connect(tmp_path, demo=True) as client:

        async def read(path):
            return (await client.read_resource(f"tickerdesk://{path}"))[0].text

        run = await call(client, "analyze_stock", ticker="ANVIL.DEMO", driver="rules")
        assert run["run_id"] in await read("runs")
        assert json.loads(await read(f"runs/{run['run_id']}"))["decision"] == run["decision"]
        assert "## Facts and sources" in await read(f"runs/{run['run_id']}/report")
        assert "tickerdesk://wiki/momentum" in await read("wiki")
        assert "## Caveats" in await read("wiki/momentum")
        with pytest.raises(MCPError, match="list_runs"):
            await read("runs/nope")


def test_the_bundle_starts_as_the_plugin_does():
    """scripts/check_clients launches the plugin's command."""
    bundle = (ROOT / "manifest.json").read_text().replace("__dirname", "CLAUDE_PLUGIN_ROOT")
    plugin = json.loads((ROOT / ".claude-plugin/plugin.json").read_text())["mcpServers"]
    launch = json.loads(bundle)["server"]["mcp_config"]
    assert all(launch[key] == plugin["tickerdesk"][key] for key in ("command", "args"))


def test_the_manifests_carry_the_packages_version():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    for name in ("manifest.json", ".claude-plugin/plugin.json"):
        assert json.loads((ROOT / name).read_text())["version"] == version
