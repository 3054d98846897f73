"""A company's financial history, and what it is worth."""

from itertools import count
from typing import Literal

from ....agents.engine.joining import join_run
from ....agents.record.run import Run
from ....core.facts import Fact
from ....core.services import Services
from ....market.company import financials, valuation
from ....market.company.scenarios import Scenario
from ....market.company.text import financials_text, valuation_text
from ....market.market import Market
from ...clock import market_view
from ...toolkit import Reply, tool
from .reading import Date, RunId, research_reply


@tool(read_only=True)
async def company_financials(
    services: Services,
    ticker: str,
    span: Literal["quarter", "year"] = "quarter",
    date: Date = None,
    run_id: RunId = None,
) -> Reply:
    """12 quarters or 10 years of accounts, and revenue by segment. For a fund, cost and
    holdings."""
    view = await market_view(services, ticker, date, run_id)
    found = await financials.company_financials(services.get(Market), view, span)
    joined = await join_run(services, run_id, found.facts, about=view.ticker)
    return research_reply(financials_text(found), found.as_data(), found.warnings, joined)


@tool(read_only=True)
async def company_valuation(
    services: Services,
    ticker: str,
    peers: list[str] | None = None,
    scenarios: list[Scenario] | None = None,
    date: Date = None,
    run_id: RunId = None,
) -> Reply:
    """Is it cheap, and what is priced in? Multiples against own history and peers, the growth that
    the price implies, brokers' estimates, and each scenario's value per share."""
    view = await market_view(services, ticker, date, run_id)
    found = await valuation.company_valuation(services.get(Market), view, peers, scenarios or ())
    suffix = ""

    def facts_for(run: Run) -> list[Fact]:
        """Evidence is frozen, so a scenario that was changed gets a new id: base_2."""
        nonlocal suffix
        for number in count(2):
            cases = found.case_facts(suffix)
            is_own = (each for each in cases if each.id.startswith(("scenario.", "peer.median")))
            if all(run.facts.get(each.id, each).text == each.text for each in is_own):
                break
            suffix = f"_{number}"
        return [*found.facts, *found.case_facts(suffix)]

    caveats = []
    if peers and any(each.peer_median for each in found.multiples.values()):
        whose = f"The peers are now {found.peers}, in place of any that an earlier warning means."
        caveats = [whose, *found.peers.warnings]
    joined = await join_run(services, run_id, facts_for, about=view.ticker, caveats=caveats)
    text = valuation_text(found, suffix)
    return research_reply(text, found.as_data(suffix), found.warnings, joined)


TOOLS = [company_financials, company_valuation]
