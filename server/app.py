"""The MCP server, assembled from the chosen toolsets."""

from importlib.metadata import version

import fastmcp
from fastmcp import FastMCP

from ..core.discovery import load, module_names
from ..core.errors import BadInput, nearest
from ..core.services import Services
from ..core.settings import Settings
from . import tools
from .prompts import prompts_for
from .resources import add_run_resources, add_wiki_resources
from .toolkit import DeskTool
from .web.chat import add_frame

# Claude Code shows its model only the first 2,048 characters of all that is joined from these.
INSTRUCTIONS = """\
Tickerdesk is a stock research desk, and you play its staff. For a decision on a ticker, call
analyze_stock; if the question is whether to own it, with options {"horizon_days": 252}. It
returns briefs: answer each by calling the tool that it names, and each reply brings the next
briefs, until the status is done. Then tell the user the decision, its confidence, what would
invalidate it, and any warnings. Take every figure from the server: it checks your answers, and
scores each call once its horizon has passed. If a reply says running, collect it with get_run.
desk_show shows the user a run's research note, or how they stand; `tickerdesk open` shows the same
in a browser. This is research, not advice, and no tool places an order. Other questions need no
run."""
# The tool for each question that a client would otherwise take to the web or to its memory.
TOOLSET_HINTS = {
    "research": (
        "Is it cheap against its peers and history, what is priced in, what is it worth: "
        "company_valuation. How has the business done: company_financials. What did management "
        "say: document_search, document_read. Which of these should I look at: market_screen. "
        "With a run_id, what these return can be cited in that run, and document_add brings in "
        "what your own web search found."
    ),
    "portfolio": (
        "What is my risk, what if the market falls: portfolio_risk. What should I trim: the same, "
        "then again with changes. Is my thesis intact, what has changed: watchlist_brief. "
        "portfolio_set stores the user's holdings."
    ),
    "market": "What is the price doing, why did it move: market_snapshot.",
    "memory": "Should I trust this desk: memory_track_record.",
}


def chosen_toolsets(settings: Settings) -> list[str]:
    known = module_names(tools)
    if "all" in settings.toolsets:
        return known
    for name in settings.toolsets:
        if name not in known:
            raise BadInput(
                f"There is no toolset {name!r}.{nearest(name, known)} "
                f"Choose from: all, {', '.join(known)}."
            )
    return [name for name in known if name in settings.toolsets]


def build_server(services: Services) -> FastMCP:
    """The caller owns `services`, and closes them after the server has stopped."""
    fastmcp.settings.check_for_updates = "off"
    chosen = chosen_toolsets(services.settings)
    server = FastMCP(
        "Tickerdesk",
        _instructions(services.settings, chosen),
        version=version("tickerdesk"),
        mask_error_details=True,
        dereference_schemas=False,
    )
    for toolset in chosen:
        for spec in load(tools, toolset).TOOLS:
            server.add_tool(DeskTool.build(spec, services, toolset))
    for prompt in prompts_for(chosen):
        server.add_prompt(prompt)
    if "analysis" in chosen:
        add_run_resources(server, services)
        add_frame(server)
    if "knowledge" in chosen:
        add_wiki_resources(server, services)
    return server


def _instructions(settings: Settings, chosen: list[str]) -> str:
    parts = [" ".join(INSTRUCTIONS.split())] if "analysis" in chosen else []
    parts += [hint for name, hint in TOOLSET_HINTS.items() if name in chosen]
    parts.append(f"Toolsets on: {', '.join(chosen)}.")
    if off := [name for name in module_names(tools) if name not in chosen]:
        parts.append(f"Off, until the server is started with --toolsets: {', '.join(off)}.")
    if settings.demo:
        from ..market.sources.demo import COMPANIES

        parts.append(f"This is a demo market of fictional companies: {', '.join(COMPANIES)}.")
    return " ".join(parts)
