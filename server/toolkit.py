"""Declaring a tool: a typed function becomes a lean schema, checked arguments and clean errors."""

import inspect
import json
import logging
from bisect import bisect_left
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, get_type_hints

from fastmcp.apps import AppConfig, app_config_to_meta_dict
from fastmcp.exceptions import ToolError
from fastmcp.server.dependencies import get_context
from fastmcp.tools import Tool, ToolResult
from mcp.types import ContentBlock, TextContent, ToolAnnotations
from pydantic import BaseModel, ConfigDict, Field, PrivateAttr, create_model
from pydantic_core import to_json, to_jsonable_python

from ..core.errors import BadInput, DeskError, nearest, validated
from ..core.formats.markdown import as_text, guarded
from ..core.formats.schemas import lean_schema
from ..core.services import Services

log = logging.getLogger(__name__)

MAX_REPLY_CHARACTERS = 60_000
# `get_job` puts its own keys around a reply.
_ROOM_FOR_A_JOB = 200
MAX_REQUEST_BYTES = 1_000_000
MAX_NESTING = 20
# Clients give up on a call after as little as 60 seconds.
DEFAULT_WAIT_SECONDS = 45
WaitSeconds = Annotated[float, Field(ge=0, le=300)]

Handler = Callable[..., Awaitable["Reply"]]
_ARGUMENT_MODELS: dict[object, type[BaseModel]] = {}


@dataclass(frozen=True)
class Reply:
    """Some clients show their model only the text, and others only the data: make each complete."""

    text: str
    # A dict, a dataclass or a model. NaN becomes null.
    data: Any
    attachments: Sequence[ContentBlock] = ()


def fullest_reply(items: int, reply_with: Callable[[int], Reply]) -> Reply:
    """The reply with all `items`, or with as many as fit. `reply_with` says what it leaves out."""

    def is_too_long(reply: Reply) -> bool:
        data = to_jsonable_python(reply.data, inf_nan_mode="null")
        return _size(reply.text, data) > MAX_REPLY_CHARACTERS - _ROOM_FOR_A_JOB

    if not is_too_long(whole := reply_with(items)):
        return whole
    too_many = bisect_left(range(items), True, key=lambda count: is_too_long(reply_with(count)))
    return reply_with(max(1, too_many - 1))


def _size(text: str, data: Any) -> int:
    return len(text) + len(json.dumps(data, ensure_ascii=False))


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    # `async def handler(services, ...) -> Reply`. Its other parameters are the tool's arguments.
    handler: Handler
    read_only: bool = False
    idempotent: bool = True
    destructive: bool = False
    # Exempt from the limit on a reply's size.
    complete: bool = False
    output_schema: dict[str, Any] | None = None
    # Schemas to publish for arguments that the handler takes as `Any` and validates itself.
    schemas: dict[str, dict[str, Any]] | None = None
    # For an MCP App: the `ui://` resource that shows the result, and who may see the tool.
    app: AppConfig | None = None


def tool(**hints: Any) -> Callable[[Handler], ToolSpec]:
    """The function's name and docstring become the tool's. `hints` are fields of `ToolSpec`."""

    def declare(handler: Handler) -> ToolSpec:
        description = " ".join((handler.__doc__ or "").split())
        return ToolSpec(handler.__name__, description, handler, **hints)

    return declare


async def report_progress(done: float, total: float | None, message: str) -> None:
    await get_context().report_progress(done, total, message)


class DeskTool(Tool):
    """A `ToolSpec` bound to its services, for `FastMCP.add_tool`."""

    _spec: ToolSpec = PrivateAttr()
    _arguments: type[BaseModel] = PrivateAttr()
    _services: Services = PrivateAttr()

    @classmethod
    def build(cls, spec: ToolSpec, services: Services, toolset: str) -> "DeskTool":
        arguments = _argument_model(spec)
        schema = lean_schema(arguments)
        built = cls(
            name=spec.name,
            description=spec.description,
            parameters=schema | {"properties": schema.get("properties", {}) | (spec.schemas or {})},
            output_schema=spec.output_schema,
            tags={toolset},
            meta=spec.app and {"ui": app_config_to_meta_dict(spec.app)},
            annotations=ToolAnnotations(
                read_only_hint=spec.read_only,
                idempotent_hint=spec.idempotent,
                destructive_hint=spec.destructive,
            ),
        )
        built._spec, built._arguments, built._services = spec, arguments, services
        return built

    async def run(self, arguments: dict[str, Any]) -> ToolResult:
        try:
            reply = await self._spec.handler(self._services, **self._parse(arguments))
            return self._result(reply, arguments)
        except DeskError as error:
            message = self._services.settings.scrub(str(error))
            raise ToolError(as_text(message), log_level=logging.DEBUG) from None
        except Exception:
            log.exception("%s failed", self.name)
            raise ToolError(
                f"A bug in Tickerdesk stopped {self.name}. See the server's log."
            ) from None

    def _parse(self, arguments: dict[str, Any]) -> dict[str, Any]:
        properties = self.parameters["properties"]
        given = {}
        for name, value in arguments.items():
            if name not in properties:
                raise BadInput(
                    f"{self.name} has no argument {name[:60]!r}.{nearest(name, properties)} "
                    f"It takes: {', '.join(properties)}."
                )
            if isinstance(value, str) and properties[name].get("type") in ("object", "array"):
                value = _decode(name, value)
            # Null means "not given", whatever the default.
            if value is not None:
                given[name] = value
        _refuse_if_oversized(given)
        return vars(validated(self._arguments, given, f"Correct the arguments of {self.name}."))

    def _result(self, reply: Reply, arguments: dict[str, Any]) -> ToolResult:
        data = to_jsonable_python(reply.data, inf_nan_mode="null")
        size = _size(reply.text, data)
        if size > MAX_REPLY_CHARACTERS and not self._spec.complete:
            raise DeskError(
                f"The reply of {self.name} would have {size:,} characters, and clients take "
                f"{MAX_REPLY_CHARACTERS:,}. Ask for less at a time."
            )
        content = [
            TextContent(type="text", text=guarded(reply.text, [data, arguments])),
            *reply.attachments,
        ]
        if notices := self._services.notices:
            self._services.notices = []
            content += [TextContent(type="text", text=as_text(notice)) for notice in notices]
            if isinstance(data, dict) and self._spec.output_schema is None:
                data |= {"notices": notices}
        return ToolResult(content=content, structured_content=data)


def _argument_model(spec: ToolSpec) -> type[BaseModel]:
    """The stages' tools have one signature, and building a model for each would slow the start."""
    key = spec.handler.__code__, str(inspect.signature(spec.handler))
    if key not in _ARGUMENT_MODELS:
        _ARGUMENT_MODELS[key] = _new_argument_model(spec)
    return _ARGUMENT_MODELS[key]


def _new_argument_model(spec: ToolSpec) -> type[BaseModel]:
    types = get_type_hints(spec.handler, include_extras=True)
    _, *parameters = inspect.signature(spec.handler).parameters.values()
    fields: dict[str, Any] = {
        p.name: (types[p.name], ... if p.default is p.empty else p.default) for p in parameters
    }
    return create_model(spec.name, __config__=ConfigDict(allow_inf_nan=False), **fields)


def _decode(name: str, text: str) -> Any:
    """Some clients send an object or a list as a JSON string."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise BadInput(
            f"{name} must be a JSON object or list, and this text is not JSON."
        ) from None


def _refuse_if_oversized(arguments: dict[str, Any]) -> None:
    level: list[Any] = [arguments]
    for _ in range(MAX_NESTING):
        children = (item.values() if isinstance(item, dict) else item for item in level)
        level = [child for group in children for child in group if isinstance(child, dict | list)]
    if level:
        raise BadInput(f"The arguments nest more than {MAX_NESTING} levels deep. Flatten them.")
    try:
        size = len(to_json(arguments))
    except ValueError:
        raise BadInput(
            "The arguments hold text that is not valid Unicode. Send it again."
        ) from None
    if size > MAX_REQUEST_BYTES:
        raise BadInput(f"The arguments are over {MAX_REQUEST_BYTES:,} bytes. Send less at a time.")
