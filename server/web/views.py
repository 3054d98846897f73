"""A page by name, with no request: for a chat."""

from ...core.services import Services
from . import ViewName, overview, portfolio, record, runs, ticker
from .visit import Visit

_VIEWS = {
    "overview": overview.page,
    "run": runs.page,
    "ticker": ticker.page,
    "portfolio": portfolio.page,
    "record": record.page,
}


async def view_html(services: Services, view: ViewName, subject: str = "") -> str:
    """A whole document, with no navigation and no form. `subject` is a run's id or a ticker."""
    return await _VIEWS[view](Visit(services, {"run_id": subject, "ticker": subject}))
