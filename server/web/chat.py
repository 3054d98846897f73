"""`desk_show`, an MCP App: its frame asks the server for a page, and shows it inside the chat."""

from urllib.parse import quote, unquote

from fastmcp import FastMCP
from fastmcp.apps import AppConfig

from ...core.discovery import preload
from ...core.errors import BadInput, clip
from ...core.services import Services
from ...core.tickers import parse_ticker
from ..toolkit import Reply, tool
from . import ViewName

FRAME = "ui://tickerdesk/desk"
# The dashboard's own. A path that ends in a slash is followed by a run's id or a ticker.
_PATHS: dict[ViewName, str] = {
    "run": "/runs/",
    "ticker": "/tickers/",
    "portfolio": "/portfolio",
    "record": "/record",
}
_TOOLSETS: dict[ViewName, str] = {"ticker": "market", "portfolio": "portfolio", "record": "memory"}


@tool(read_only=True, app=AppConfig(resource_uri=FRAME))
async def desk_show(
    services: Services,
    view: ViewName = "overview",
    run_id: str | None = None,
    ticker: str | None = None,
) -> Reply:
    """Show the user a page: how they stand, a run's research note, and more."""
    if view == "overview" and (run_id or ticker):
        view = "run" if run_id else "ticker"
    subject = {"run": run_id, "ticker": ticker and parse_ticker(ticker)}.get(view, "")
    if view in ("run", "ticker") and not subject:
        needed = "run_id. list_runs gives them" if view == "run" else "ticker. Give one"
        raise BadInput(f"The {view} view needs a {needed}.")
    _refuse_if_off(services, view)
    await preload(".chat_text", __package__)
    from .chat_text import describe_view

    text, data = await describe_view(services, view, subject or "")
    path = _PATHS.get(view, "/") + quote(subject or "", safe="")
    return Reply(text, {"view": view, "path": path, **data})


@tool(read_only=True, complete=True, app=AppConfig(visibility=["app"]))
async def desk_page(services: Services, path: str) -> Reply:
    """For desk_show's frame only."""
    view, subject = _view_at(path)
    _refuse_if_off(services, view)
    await preload(".views", __package__)
    from .views import view_html

    html = await view_html(services, view, subject)
    return Reply("HTML for the frame. For the same in words, call desk_show.", {"html": html})


def add_frame(server: FastMCP) -> None:
    @server.resource(FRAME)
    async def desk() -> str:
        """The frame in which a chat client draws desk_show."""
        await preload("...core.pages", __package__)
        from ...core.pages import render

        return render(__package__, "chat.html")


def _view_at(path: str) -> tuple[ViewName, str]:
    if path == "/":
        return "overview", ""
    for view, start in _PATHS.items():
        if path == start or (start.endswith("/") and path.startswith(start)):
            return view, unquote(path.removeprefix(start))
    raise BadInput(f"There is no page {clip(path)!r} in the chat. Call desk_show.")


def _refuse_if_off(services: Services, view: ViewName) -> None:
    toolset = _TOOLSETS.get(view)
    if toolset and not services.settings.offers(toolset):
        raise BadInput(f"The {view} view needs the toolset {toolset}. Add it to --toolsets.")
