"""The journal's results as HTML, for the dashboard and for a page that needs no network."""

from markupsafe import Markup

from ..core.pages import render
from ..core.pages.charts import line_chart
from ..core.services import Services
from .equity import daily_profit
from .performance import GROUP_TITLES, Performance, money
from .records import Selection


async def report_page(services: Services, selection: Selection, found: Performance) -> str:
    return render(
        __package__,
        "journal.html",
        found=found,
        selection=selection.model_dump(exclude_none=True),
        results=await results_html(services, selection, found),
    )


async def results_html(services: Services, selection: Selection, found: Performance) -> Markup:
    """Needs a closed trade."""
    profit = await daily_profit(services, selection)
    plot = line_chart(list(profit), list(profit.values()), show=money)
    values = {"found": found, "plot": plot, "titles": GROUP_TITLES, "money": money}
    return Markup(render(__package__, "results.html", **values))
