"""docs/tutorial.md, read out of the page and run against a real server."""

import re
import shlex
import subprocess
from contextlib import ExitStack
from pathlib import Path
from string import Template

import pytest
from fastmcp.cli import app as fastmcp

from tickerdesk.cli.main import run

from support.desk import TICKERDESK, free_port, wait_for_port

PAGE = Path(__file__).parents[1] / "docs/tutorial.md"
RUN_ID = r"run-[0-9a-f]{12}"


def commands_in(block):
    """Each command's words. A command goes on after a backslash, or inside quotes."""
    commands = re.findall(r"(?:'[^']*'|[^'\n])+", block.replace("\\\n", ""))
    return [shlex.split(command) for command in commands]


def assert_shows(output, quoted):
    """The quoted lines come in their order. An ellipsis stands for any part of a line."""
    position = 0
    for line in quoted.splitlines():
        pattern = re.compile(".*".join(map(re.escape, line.split("…"))))
        found = pattern.search(output, position)
        assert found, f"the tutorial quotes {line!r}, which is not in:\n{output}"
        position = found.end()


@pytest.mark.slow
def test_the_tutorials_commands_print_what_it_quotes(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    port = free_port()
    monkeypatch.setenv("TRADINGAGENTS_PORT", str(port))
    page = PAGE.read_text("utf-8").replace(":8001", f":{port}")
    variables, output, checked = {}, "", 0

    with ExitStack() as servers:
        for kind, block in re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL):
            if kind == "text":
                assert_shows(output, block)
                checked += 1
                continue
            for words in commands_in(block):
                match [Template(word).substitute(variables) for word in words]:
                    case ["tickerdesk", "serve", *arguments]:
                        server = subprocess.Popen([*TICKERDESK, "serve", *arguments])
                        servers.enter_context(server)
                        servers.callback(server.kill)
                        wait_for_port(port, server)
                    case ["tickerdesk", *arguments]:
                        assert run(arguments) == 0, arguments
                    case ["fastmcp", *arguments]:
                        fastmcp(arguments, result_action="return_value")
                    case ["export", *assignments]:
                        for assignment in assignments:
                            monkeypatch.setenv(*assignment.split("="))
                    case [assignment]:
                        name, value = assignment.split("=")
                        # The reader copies the id from the reply before.
                        copied = re.fullmatch(RUN_ID, value) and re.search(RUN_ID, output)
                        variables[name] = copied[0] if copied else value
                    case _:
                        pytest.fail(f"this test cannot run {words}")
                output = capsys.readouterr().out

    assert checked == page.count("```text") > 0
    assert "10.6%" in (tmp_path / "tutorial/note.html").read_text("utf-8")
