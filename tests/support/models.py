"""A model provider on loopback. It speaks each provider's protocol to the real SDKs, and refuses
what that provider refuses."""

import json
import re
import threading
import time
from dataclasses import dataclass

from tickerdesk.agents.stages import STAGES, investing

from .answers import answer_to
from .loopback import Loopback
from .model_protocols import protocol_of
from .model_refusals import refusal_of

_PROSE = ("system", "instructions", "systemInstruction", "messages", "input", "contents")


@dataclass
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def protocol(self):
        return protocol_of(self.path)

    @property
    def model(self):
        return self.body.get("model") or re.search(r"/models?/([^/:]+)", self.path)[1]

    @property
    def text(self):
        """The instructions and every message."""
        return "\n".join(_texts([self.body.get(key) for key in _PROSE]))

    @property
    def schema(self):
        """The response schema that the provider is to enforce, if any."""
        return self.protocol.schema(self.body)

    @property
    def may_look_up(self):
        return '"look_up"' in self.text

    @property
    def stage(self):
        usual = [(s.name, s.instructions) for s in STAGES.values() if not s.computed]
        told = (*usual, *investing.INSTRUCTIONS.items())
        return next((name for name, words in told if words.strip() in self.text), None)

    @property
    def facts(self):
        listing = "\n".join(re.findall(r"### (?:Facts|More facts)\n((?:.+\n?)+)", self.text))
        return dict(re.findall(r"^(\S+): (.*)$", listing, re.MULTILINE))


def _texts(node):
    if isinstance(node, str):
        yield node
    elif isinstance(node, list | dict):
        parts = node if isinstance(node, list) else map(node.get, ("content", "parts", "text"))
        for part in parts:
            yield from _texts(part)


@dataclass
class Failure:
    status: int
    message: str = "failed on purpose"


def valid_answer(request):
    return answer_to(request.stage, request.facts)


def looking_up(query, answer, source="search_strategy_wiki"):
    """`answer` as a draft that asks for a search."""
    return answer | {"look_up": [{"source": source, "query": query}]}


class LoopbackModel(Loopback):
    """`respond(request)` returns an answer (a dict, or raw text) or a Failure.

    `like` names the provider whose refusals apply, besides those of the protocol.
    """

    def __init__(self, respond=valid_answer, delay=0.0, pages=None, like=None):
        super().__init__()
        self.respond, self.delay, self.pages, self.like = respond, delay, pages or {}, like
        self.requests, self.refused = [], []
        self.most_at_once = self._in_flight = 0
        self._lock = threading.Lock()
        self.root = self.url
        self.url += "/v1"

    @property
    def settings(self):
        return {"backend_url": self.url, "deep_think_llm": "deep", "quick_think_llm": "quick"}

    @property
    def stages(self):
        return [request.stage for request in self.requests]

    def answer(self, path, headers, body):
        status, reply = self._reply_to(Request(path, headers, json.loads(body or "{}")))
        return status, json.dumps(reply).encode()

    def _reply_to(self, request):
        if request.protocol is None:
            page = self.pages.get(request.path)
            return (200, page) if page else (404, {})
        if refused := refusal_of(request, self.like):
            self.refused.append(refused[1])
            answer = Failure(*refused)
        else:
            answer = self._think(request)
        if isinstance(answer, Failure):
            error = {"type": "api_error", "code": answer.status, "message": answer.message}
            return answer.status, {"type": "error", "error": error, "message": answer.message}
        text = answer if isinstance(answer, str) else json.dumps(answer)
        return 200, request.protocol.reply(request, text, len(request.text) // 4, len(text) // 4)

    def _think(self, request):
        with self._lock:
            self.requests.append(request)
            self._in_flight += 1
            self.most_at_once = max(self.most_at_once, self._in_flight)
        try:
            time.sleep(self.delay)
            return self.respond(request)
        finally:
            with self._lock:
                self._in_flight -= 1
