"""Running the server on its transport until it is stopped."""

import asyncio
import logging
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from ..core.services import Services
from ..core.settings import Settings
from .app import build_server
from .stdio import serve_stdio
from .upkeep import keep_up

_OWN_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}


async def serve(settings: Settings, on_listening: Callable[[str], None] = lambda _: None) -> None:
    """`on_listening` is given the dashboard's address."""
    async with Services(settings) as services, _kept_up(services):
        server = build_server(services)
        if settings.transport == "stdio":
            await serve_stdio(server)
            return
        import uvicorn

        from .http import build_http_app, listen

        with listen(settings) as listener:
            config = uvicorn.Config(
                build_http_app(server, services),
                ws="none",
                log_level="warning",
                timeout_graceful_shutdown=2,
            )
            logging.getLogger("uvicorn.error").addFilter(_is_no_cancellation)
            host = f"[{settings.host}]" if ":" in settings.host else settings.host
            address = f"http://{host}:{settings.port}"
            # A browser cannot open the address that stands for all of this machine's.
            dashboard = f"http://{_OWN_ADDRESS.get(settings.host, host)}:{settings.port}/"
            print(f"Tickerdesk is serving {address}/mcp and {address}/sse", file=sys.stderr)
            print(f"The dashboard is at {dashboard}", file=sys.stderr)
            on_listening(dashboard)
            await uvicorn.Server(config).serve([listener])


@asynccontextmanager
async def _kept_up(services: Services) -> AsyncIterator[None]:
    upkeep = asyncio.create_task(keep_up(services))
    try:
        yield
    finally:
        upkeep.cancel()


def _is_no_cancellation(record: logging.LogRecord) -> bool:
    """Uvicorn counts the calls that it cuts short on stopping, then logs each as a crash."""
    return not (record.exc_info and isinstance(record.exc_info[1], asyncio.CancelledError))
