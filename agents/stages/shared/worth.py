"""The few lines on a company's business and its worth that the deciding stages read."""

from ....core.catalogue import FactId
from ....core.facts import Fact
from ....market.catalogue import business, fundamentals, industries
from ....market.catalogue import valuation as ids
from ....market.catalogue.fundamentals import PE_NORMALISED, PE_TTM, PRICE_TO_BOOK
from ....market.catalogue.industries import PRICE_TO_FFO
from ....market.catalogue.moves import MOVE_SINCE_ACCOUNTS
from ....market.company.scenarios import MAX_SCENARIOS
from ...record.run import Run

# Of these, a business has only those that suit it.
_BY_IMPORTANCE = (PRICE_TO_FFO, PE_TTM, ids.PRICE_TO_FCF, ids.EV_TO_EBITDA, PRICE_TO_BOOK)
_VITAL_SIGNS = (
    fundamentals.REVENUE_GROWTH_YOY, fundamentals.EPS_GROWTH_YOY, business.REVENUE_CAGR_5Y,
    fundamentals.GROSS_MARGIN, fundamentals.OPERATING_MARGIN, fundamentals.NET_MARGIN,
    business.NET_MARGIN_5Y, business.FCF_MARGIN, business.NET_DEBT, business.NET_DEBT_TO_EBITDA,
    industries.NET_INTEREST_INCOME_GROWTH, industries.EFFICIENCY_RATIO,
    industries.CREDIT_LOSS_PROVISION, industries.LOSS_RATIO, industries.EQUITY_TO_ASSETS,
    industries.FFO_PAYOUT, industries.DEBT_TO_ASSETS, MOVE_SINCE_ACCOUNTS,
)  # fmt: skip


def leading_multiples(run: Run, count: int) -> list[FactId]:
    """Sales are the yardstick of a company with no profit and no cash flow."""
    known = [each for each in _BY_IMPORTANCE if run.value(each) is not None]
    if known in ([], [PRICE_TO_BOOK]) and run.value(ids.EV_TO_SALES) is not None:
        known.insert(0, ids.EV_TO_SALES)
    return known[:count]


def comparisons(run: Run, multiple: FactId) -> list[Fact]:
    """Against its own past, and against the peers that the caller last named, or else chosen."""
    if medians := run.named_peer_medians():
        # One group for every multiple, even where it has no median and an earlier group has.
        group = medians[-1].id.split(".")[1]
        peers = run.pick(ids.PEER_MULTIPLE.member(name=group, multiple=multiple))
    else:
        peers = run.pick(ids.PEER_MEDIAN[multiple])
    return [*run.pick(ids.OWN_MEDIAN[multiple], ids.OWN_PERCENTILE[multiple]), *peers]


def scenario_facts(run: Run) -> list[Fact]:
    """The newest, as a caller may try many."""
    return run.on_topic(ids.CASE_FACTS.topic)[-2 * MAX_SCENARIOS :]


def worth_facts(run: Run) -> list[Fact]:
    """Any scenarios that were valued and, for an investment, what the price asks and assumes."""
    facts = []
    if run.options.long_horizon:
        for multiple in leading_multiples(run, 1):
            facts += [*run.pick(multiple), *comparisons(run, multiple)]
        facts += run.pick(PE_NORMALISED, ids.IMPLIED_GROWTH, ids.IMPLIED_RETURN_ON_EQUITY)
    return [*facts, *scenario_facts(run)]


def vital_signs(run: Run) -> list[Fact]:
    """For an investment: the growth, margins and debt by which its thesis stands or breaks."""
    if not run.options.long_horizon:
        return []
    # The price of a bank or an insurer implies a return on equity, to be set against this one.
    earned = [fundamentals.RETURN_ON_EQUITY] if ids.IMPLIED_RETURN_ON_EQUITY in run.facts else []
    return run.pick(*earned, *_VITAL_SIGNS)
