"""Enterprise multiples, what the price implies, comparisons, and brokers' estimates."""

from collections.abc import Mapping

from ...core.catalogue import FactId
from ...core.currencies import conversion
from ...core.facts import Fact, FactSheet
from ..catalogue import valuation as ids
from ..catalogue.fundamentals import MARKET_CAP
from ..company import cash_flows
from ..company.accounts import ratio
from ..company.company import Company
from ..company.own_history import Standing
from ..company.peers import PeerGroup
from ..kinds.profiles import Estimate
from ..records import Records

_EPS = {
    "next_quarter": ids.EPS_ESTIMATE_NEXT_QUARTER,
    "this_year": ids.EPS_ESTIMATE_THIS_YEAR,
    "next_year": ids.EPS_ESTIMATE_NEXT_YEAR,
}
_REVENUE_GROWTH = {
    "this_year": ids.REVENUE_GROWTH_ESTIMATE_THIS_YEAR,
    "next_year": ids.REVENUE_GROWTH_ESTIMATE_NEXT_YEAR,
}


def valuation_facts(company: Company) -> list[Fact]:
    sheet = company.sheet()
    for fact_id, measure in company.multiples.items():
        if fact_id.declaration.topic == ids.VALUATION_FACTS.topic:
            sheet.add(fact_id, *measure)
    value = company.multiples.get(MARKET_CAP)
    if value and company.accounts and (start := cash_flows.start_of(company.accounts)):
        rates = (
            f"discounted at an assumed {cash_flows.DISCOUNT:.0%}, with lasting growth of "
            f"{cash_flows.TERMINAL_GROWTH:.1%}"
        )
        note = f"a year for {cash_flows.YEARS} years in {start.method}, {rates}"
        sheet.add(ids.IMPLIED_GROWTH, cash_flows.implied_growth(start, value.value), note)
        earned = cash_flows.implied_return_on_equity(start, value.value)
        sheet.add(ids.IMPLIED_RETURN_ON_EQUITY, earned, f"for ever, {rates}")
        sheet.add(ids.DISCOUNT_RATE, cash_flows.DISCOUNT, "assumed")
        margin = company.accounts.share_of_revenue(
            start.cash_flow, start.revenue, "cash margin", start.end
        )
        sheet.add(ids.STARTING_MARGIN, margin, "net income" if start.equity else start.method)
    return company.suited(sheet.facts)


def own_history_facts(company: Company, standings: Mapping[FactId, Standing]) -> list[Fact]:
    sheet = company.sheet()
    for multiple in filter(standings.__contains__, ids.COMPARED):
        standing = standings[multiple]
        sheet.add(ids.OWN_MEDIAN[multiple], standing.median, f"of {standing.months} month-ends")
        sheet.add(ids.OWN_PERCENTILE[multiple], standing.percentile)
    return sheet.facts


def peer_facts(company: Company, group: PeerGroup) -> list[Fact]:
    sheet = company.sheet()
    medians = {multiple: group.median(multiple) for multiple in ids.COMPARED}
    if group.peers:
        sheet.add_text(ids.PEERS, f"{group}{'' if any(medians.values()) else _each(group)}")
    for multiple, median in medians.items():
        note = f"of {len(group.values(multiple))} in its industry"
        sheet.add(ids.PEER_MEDIAN[multiple], median, note)
    return company.suited(sheet.facts)


def _each(group: PeerGroup) -> str:
    """With too few for a median, each peer's own first multiple."""
    multiple = next(filter(group.values, ids.COMPARED))
    each = ", ".join(f"{ticker} {value:.1f}x" for ticker, value in group.values(multiple).items())
    return f"; too few for a median; {ids.COMPARED[multiple]} of {each}"


def estimate_facts(company: Company, estimates: Records[Estimate]) -> list[Fact]:
    last, quoted = company.prices.last, company.instrument.currency
    sheet = FactSheet(estimates.source, last.date)
    for each in estimates.items:
        sheet.currency = each.currency or ""
        note = f"to {each.period_end}, mean of {each.analysts or 'some'}, as brokers adjust it"
        sheet.add(_EPS[each.period], each.eps, note)
        growth = ratio(each.revenue, each.revenue_year_before)
        if each.period in _REVENUE_GROWTH and growth:
            sheet.add(_REVENUE_GROWTH[each.period], growth - 1)
        if each.period == "next_year" and (rate := conversion(quoted, each.currency)):
            forward = ratio(last.close * rate, each.eps)
            sheet.add(ids.FORWARD_PE, forward, f"on the year to {each.period_end}")
        if each.period == "this_year":
            sheet.add(ids.EPS_REVISION_30D, _revision(each.eps, each.eps_30_days_ago))
            sheet.add(ids.EPS_REVISION_90D, _revision(each.eps, each.eps_90_days_ago))
            sheet.add(ids.ESTIMATES_RAISED, each.raised_in_30_days)
            sheet.add(ids.ESTIMATES_CUT, each.cut_in_30_days)
    return company.suited(sheet.facts)


def _revision(now: float | None, before: float | None) -> float | None:
    """A smaller expected loss is a rise."""
    return (now - before) / abs(before) if now and before else None
