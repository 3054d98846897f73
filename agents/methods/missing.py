"""What an investor would expect a run on a company to know, and this one does not."""

from ...market.catalogue import valuation
from ...market.catalogue.events import NEXT_EARNINGS
from ...market.catalogue.fundamentals import FUNDAMENTAL_FACTS, REVENUE_LAST_QUARTER
from ...market.catalogue.news import NEWS_FACTS
from ...market.company.gaps import quarter_behind
from ..record.document_facts import EVENT, FILING_FACTS
from ..record.run import Run


def missing_evidence(run: Run) -> dict[str, str]:
    """A section for a brief, as the server's model and a client's subagents read no warnings."""
    if not _invests_in_a_company(run):
        return {}
    known = {
        "a news feed": run.on_topic(NEWS_FACTS.topic),
        "accounts": run.on_topic(FUNDAMENTAL_FACTS.topic),
        "the text of its filings": run.on_topic(FILING_FACTS.topic, EVENT.declaration.topic),
        "its own past multiples": run.pick(*valuation.OWN_MEDIAN.values()),
        "a median of peers": run.pick(*valuation.PEER_MEDIAN.values()) or run.named_peer_medians(),
        "brokers' estimates": run.on_topic(valuation.ESTIMATE_FACTS.topic),
    }
    lacking = ", ".join(name for name, facts in known.items() if not facts)
    sentences = [lacking and f"This run lacks: {lacking}.", unseen_results(run)]
    return {"Missing": " ".join(filter(None, sentences))}


def unseen_results(run: Run) -> str | None:
    """Results come weeks before their accounts. With a calendar of them, the market warns."""
    if not _invests_in_a_company(run) or NEXT_EARNINGS in run.facts:
        return None
    end = next((fact.date for fact in run.pick(REVENUE_LAST_QUARTER)), None)
    return end and quarter_behind(end, run.date)


def _invests_in_a_company(run: Run) -> bool:
    is_company = run.instrument is not None and run.instrument.kind == "stock"
    return is_company and run.options.long_horizon
