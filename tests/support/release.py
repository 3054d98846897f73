"""A program written against a release: it repeats recorded calls on the public surfaces.

A step names a `tool`, a `resource`, a `route` or a `command`. `keep` names values of its reply,
which later steps use as `${NAME}`.
"""

import asyncio
import io
import json
import os
import re
import sys
import tarfile
from contextlib import asynccontextmanager, redirect_stdout
from pathlib import Path
from unittest.mock import patch

import httpx
from fastmcp import Client

from tickerdesk.cli.main import run
from tickerdesk.server.app import build_server
from tickerdesk.server.http import build_http_app

from .desk import at, call, open_services, variables
from .metatrader import BUY, IN, OUT, SELL, Broker

RELEASE = Path(__file__).parents[1] / "fixtures" / "release1"
# The server's clock in every recording, a Monday after the close. Commands keep the real clock.
NOW = "2025-06-02T22:00"
TOKEN = "token-of-the-recording"


def frozen(name):
    return json.loads((RELEASE / f"{name}.json").read_text(encoding="utf-8"))


def unpack(name, folder):
    with tarfile.open(RELEASE / f"{name}.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder / name


class Caller:
    def __init__(self, client, http, names):
        self.client, self.http, self.names = client, http, names

    async def take(self, step):
        reply = await self._send(self._filled(step))
        for name, path in step.get("keep", {}).items():
            value = reply
            for key in path.split("."):
                value = value[int(key) if isinstance(value, list) else key]
            self.names[name] = value
        return reply

    def _filled(self, step):
        def value(match):
            return json.dumps(str(self.names[match[1]]))[1:-1]

        request = {key: part for key, part in step.items() if key not in ("keys", "reply")}
        return json.loads(re.sub(r"\$\{(\w+)\}", value, json.dumps(request)))

    async def _send(self, step):
        if "tool" in step:
            return await call(self.client, step["tool"], **step["arguments"])
        if "resource" in step:
            text = (await self.client.read_resource(step["resource"]))[0].text
            return json.loads(text) if text.startswith("{") else text
        if "route" in step:
            method, path = step["route"].split()
            reply = await self.http.request(method, path, json=step.get("arguments"))
            assert reply.status_code == step.get("status", 200), f"{path}: {reply.text}"
            return reply.json()
        with redirect_stdout(io.StringIO()) as printed:
            code = await asyncio.to_thread(run, step["command"])
        assert code == step.get("status", 0), f"{step['command']} exited with {code}"
        return json.loads(printed.getvalue())


@asynccontextmanager
async def calling(home, names=None, **settings):
    """The tools, routes and commands of one home, with a stand-in for MetaTrader."""
    broker = Broker()
    position = broker.book(BUY, IN, 1, 1.2, at="2025-05-20 10:00")
    broker.book(SELL, OUT, 1, 1.201, position, profit=100)
    settings |= {"toolsets": "all", "auth_token": TOKEN}
    keys = settings.pop("api_keys", {})
    # The demo's state is in a folder of the home that a command is given.
    state = home / "demo" if settings.get("demo") else home
    sys.modules["MetaTrader5"] = broker
    try:
        with patch.dict(os.environ, variables(home=home, **settings) | keys):
            async with open_services(state, at(NOW), api_keys=keys, **settings) as services:
                server = build_server(services)
                http = httpx.AsyncClient(
                    transport=httpx.ASGITransport(build_http_app(server, services)),
                    base_url="http://127.0.0.1:8001",
                    headers={"Authorization": f"Bearer {TOKEN}"},
                )
                async with Client(server) as client, http:
                    yield Caller(client, http, names or {})
    finally:
        del sys.modules["MetaTrader5"]


def title(step):
    if "command" in step:
        return "tickerdesk " + " ".join(step["command"][:2])
    return step.get("tool") or step.get("resource") or step["route"]


def changed(then, now, path=""):
    """Where `now` lacks a value that `then` has. Objects may have gained keys."""
    if isinstance(then, dict) and isinstance(now, dict):
        for key, value in then.items():
            if key in now:
                yield from changed(value, now[key], f"{path}.{key}")
            else:
                yield f"{path}.{key} is gone"
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for index, pair in enumerate(zip(then, now, strict=True)):
            yield from changed(*pair, f"{path}[{index}]")
    elif then != now:
        yield f"{path} was {then!r:.200}, and is {now!r:.200}"


KINDS = {bool: "boolean", int: "number", float: "number", str: "string", dict: "object"}


def lost_keys(shape, values, path="", *, may_be_empty=False):
    """Where none of `values` has a key of `shape`, or one has a value of another type.

    A shape is a type's name, an object of shapes, or a list of one shape. The key `*` stands for
    keys that are data, such as dates. Any figure or text may be null, as that depends on the data.
    """
    if shape == "any":
        return
    values = [value for value in values if value is not None]
    wanted = shape if isinstance(shape, str) else KINDS.get(type(shape), "list")
    if others := {KINDS.get(type(value), "list") for value in values} - {wanted}:
        yield f"{path} was {wanted}, and is {min(others)}"
    elif isinstance(shape, list):
        items = [item for value in values for item in value]
        yield from lost_keys(shape[0], items, f"{path}[]", may_be_empty=may_be_empty)
    elif isinstance(shape, dict) and not values:
        if shape and not may_be_empty:
            yield f"{path} is empty"
    elif isinstance(shape, dict):
        for key, inner in shape.items():
            found = [each for value in values for name, each in value.items() if key in ("*", name)]
            if found or key == "*":
                yield from lost_keys(inner, found, f"{path}.{key}", may_be_empty=may_be_empty)
            else:
                yield f"{path}.{key} is gone"
