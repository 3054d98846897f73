"""What a note says of the company: its key figures and catalysts."""

from ...core.facts import Fact
from ...market.catalogue import business, events, fundamentals, industries, technical, valuation
from ...market.catalogue.filed_results import EXPECTED_EARNINGS, LAST_EARNINGS
from ...market.catalogue.moves import IMPLIED_MOVE, MOVE
from ...market.catalogue.news import ARTICLE, MOVE_STORY
from ..record.document_facts import EVENT, NEW_RISKS, OUTLOOK
from ..record.run import Run

_STORIES_SHOWN = 3
_KEY_FIGURES = {
    fundamentals.MARKET_CAP: "Market value",
    valuation.ENTERPRISE_VALUE: "Enterprise value",
    industries.FUND_ASSETS: "Fund assets",
    industries.EXPENSE_RATIO: "Expense ratio",
    technical.HIGH_52W: "52-week high",
    technical.LOW_52W: "52-week low",
    technical.RETURN_3M: "Return, 3 months",
    technical.RETURN_1Y: "Return, 1 year",
    fundamentals.REVENUE_TTM: "Revenue, 12 months",
    fundamentals.EPS_TTM: "EPS, 12 months",
    business.NET_DEBT: "Net debt",
    fundamentals.DIVIDEND_YIELD: "Dividend yield",
    valuation.FCF_YIELD: "Free cash flow yield",
    technical.VOLATILITY_20D: "Volatility, 20 days",
    valuation.FORWARD_PE: "Forward P/E",
    events.BROKER_TARGET: "Brokers' target",
}


def key_figures(run: Run) -> list[tuple[str, Fact]]:
    return [(name, fact) for key, name in _KEY_FIGURES.items() for fact in run.pick(key)]


def ahead(run: Run) -> list[Fact]:
    return run.pick(events.NEXT_EARNINGS, EXPECTED_EARNINGS, IMPLIED_MOVE, OUTLOOK, NEW_RISKS)


def lately(run: Run) -> list[tuple[Fact, Fact | None]]:
    """Newest first. A large move comes with its day's stories."""
    stories = [fact for fact in run.facts.values() if ARTICLE.includes(fact.id)]
    facts = run.pick(LAST_EARNINGS, events.EPS_SURPRISE) + run.on_topic(EVENT.declaration.topic)
    found: list[tuple[Fact, Fact | None]] = [(f, None) for f in facts + stories[:_STORIES_SHOWN]]
    found += [
        (fact, run.facts.get(MOVE_STORY.member(n=fact.id.split(".")[1])))
        for fact in run.facts.values()
        if MOVE.includes(fact.id)
    ]
    return sorted(found, key=lambda pair: pair[0].date or run.date, reverse=True)
