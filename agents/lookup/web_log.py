"""A run's record of its web research: whether it may search, what it asked, and what it found."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, StringConstraints

from ...core.settings import Settings
from ..record.annex import Annex
from ..record.answers import Answer
from ..record.run import Run

KEY_VARIABLE = "TAVILY_API_KEY"
OPEN = "open"
HISTORICAL = "disabled (historical date)"
BY_CONFIG = "disabled (config)"
NO_KEY = "disabled (no API key)"
VENDOR_ERROR = "disabled (vendor error)"


class Query(Answer):
    # Tavily refuses longer ones.
    query: Annotated[str, StringConstraints(min_length=1, max_length=400)]
    type: Literal["bull", "bear", "neutral"] = "neutral"


class WebLog(BaseModel):
    """The results are the facts on the topic `web`."""

    model_config = ConfigDict(defer_build=True)

    outcome: str
    max_queries: int
    # Those that were answered.
    queries: list[Query] = []
    # A bull or a bear query had to be added.
    was_patched: bool = False


WEB_LOG = Annex("web", WebLog.model_validate)


def gate(settings: Settings, run: Run, is_today: bool) -> str:
    """OPEN, or the first reason for which no request may be made."""
    if not is_today:
        return HISTORICAL
    wanted = run.options.research_web_search and run.options.research_stage == "researcher"
    # The demo's companies are fictional, so a search could only find others.
    if not wanted or settings.demo or not settings.vendors_for("web_search"):
        return BY_CONFIG
    return OPEN if settings.api_key(KEY_VARIABLE) else NO_KEY


def log_of(run: Run) -> WebLog:
    return WEB_LOG.of(run) or WebLog(outcome=BY_CONFIG, max_queries=0)


def metadata_line(run: Run) -> str:
    log, results = log_of(run), len(run.on_topic("web"))
    if log.outcome == OPEN or results:
        return f"Web research: enabled ({results} results)"
    return f"Web research: {log.outcome}"
