import json
import os
import subprocess
import sys

import pytest

# The real server, with one library call made noisy.
NOISY_SERVER = """
import os, sys
from tickerdesk.agents.engine import desk
from tickerdesk.cli.main import main
from tickerdesk.server import serve

opened, served = desk.new_run, serve.serve_stdio
async def counted(server):
    heavy = {"pandas", "numpy", "anthropic", "openai", "matplotlib"} & set(sys.modules)
    print("imported early:", sorted(heavy), file=sys.stderr)
    await served(server)
async def noisy(*arguments):
    print("from Python", flush=True)
    os.write(1, b"from C\\n")
    return await opened(*arguments)
desk.new_run, serve.serve_stdio = noisy, counted
main()
"""


@pytest.mark.slow
def test_only_protocol_reaches_stdout_from_a_bare_environment(tmp_path):
    folder = tmp_path / "read-only"
    folder.mkdir()
    (folder / ".env").write_text("TRADINGAGENTS_HORIZON_DAYS=nonsense\n")
    folder.chmod(0o555)
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "t", "version": "1"},
    }
    analyze = {"name": "analyze_stock", "arguments": {"ticker": "ANVIL.DEMO", "driver": "rules"}}
    arguments = ["serve", "--demo", "--toolsets", "all", "--home", str(tmp_path / "home")]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [sys.executable, "-c", NOISY_SERVER, *arguments]
    # On Windows, sockets need SYSTEMROOT, and a user's folder is found only by USERPROFILE.
    bare = {name: os.environ[name] for name in ("SYSTEMROOT", "USERPROFILE") if name in os.environ}
    with subprocess.Popen(
        command, cwd=folder, env=bare | {"PATH": ""}, text=True, **pipes
    ) as server:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            return json.loads(server.stdout.readline())["result"] if "id" in message else None

        send(id=1, method="initialize", params=hello)
        send(method="notifications/initialized")
        assert send(id=2, method="tools/list")["tools"]
        analyze["arguments"]["wait_seconds"] = 200
        assert (
            send(id=3, method="tools/call", params=analyze)["structuredContent"]["status"] == "done"
        )
        rest, log = server.communicate(timeout=60)
    assert (server.returncode, rest) == (0, "")
    assert "imported early: []" in log
    assert [path.name for path in folder.iterdir()] == [".env"]
