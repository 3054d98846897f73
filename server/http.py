"""One port for streamable HTTP, SSE, the REST routes and the dashboard."""

import errno
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastmcp import FastMCP
from fastmcp.server.http import HostOriginGuardMiddleware
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.routing import Route
from starlette.types import ASGIApp

from ..core.discovery import load_all
from ..core.errors import BadInput, DeskError
from ..core.loopback import is_loopback
from ..core.services import Services
from ..core.settings import Settings
from . import routes
from .guards import LimitBody, RequireToken
from .toolkit import MAX_REQUEST_BYTES
from .web.routes import page_routes


def build_http_app(server: FastMCP, services: Services) -> ASGIApp:
    settings = services.settings
    # The guard below covers these two and the REST routes alike.
    streamable = server.http_app(path="/mcp", host_origin_protection=False)
    sse = server.http_app(transport="sse", path="/sse", host_origin_protection=False)
    for_programs = [
        Route("/mcp", streamable),
        Route("/sse", sse),
        Route("/messages/", sse),
        *(route for module in load_all(routes) for route in module.routes(services)),
    ]
    pages = page_routes(services, for_programs)

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        async with streamable.lifespan(streamable), sse.lifespan(sse):
            yield

    return Starlette(
        routes=[*for_programs, *pages],
        middleware=[
            Middleware(
                HostOriginGuardMiddleware,
                allowed_hosts=_own_names(settings),
                allowed_origins=settings.allowed_origins or None,
                mode="strict",
            ),
            Middleware(RequireToken, settings, pages),
            # Room for the envelope around a tool's largest arguments.
            Middleware(LimitBody, MAX_REQUEST_BYTES + 50_000),
        ],
        lifespan=lifespan,
    )


def listen(settings: Settings) -> socket.socket:
    """The bound socket. Binding first gives a clear error before anything starts."""
    host, port = settings.host, settings.port
    if not (is_loopback(host) or settings.auth_token or settings.allow_anonymous):
        raise BadInput(
            f"Listening on {host} would open the desk to the network. Set "
            "TRADINGAGENTS_AUTH_TOKEN, or on a trusted network TRADINGAGENTS_ALLOW_ANONYMOUS=true."
        )
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise DeskError(
                f"Port {port} is in use, perhaps by another Tickerdesk. Stop that program, or "
                "choose another port with --port."
            ) from None
        raise BadInput(
            f"Cannot listen on {host}:{port} ({error.strerror}). Check --host and --port."
        ) from None
    # Accepted connections inherit this. Without it, small replies wait 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _own_names(settings: Settings) -> list[str]:
    """The guard adds loopback names, and the address on which a request arrived."""
    names = list(settings.allowed_hosts)
    if not is_loopback(settings.host):
        names += [settings.host, socket.gethostname(), f"{socket.gethostname()}.local"]
    return names
