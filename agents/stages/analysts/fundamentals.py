"""The fundamentals analyst: what the accounts say, and what the price asks for them."""

from collections import Counter
from collections.abc import Iterator

from ....core.facts import Fact
from ....market.catalogue import business, valuation
from ....market.catalogue.fundamentals import (
    CASH_CONVERSION,
    EPS_GROWTH_YOY,
    NET_INCOME_TTM,
    NET_MARGIN,
    OPERATING_MARGIN,
    OPERATING_MARGIN_YEAR_AGO,
    PE_TTM,
    RETURN_ON_EQUITY,
    REVENUE_GROWTH_YOY,
)
from ....market.catalogue.industries import (
    BOOK_VALUE_PER_SHARE,
    EFFICIENCY_RATIO,
    EFFICIENCY_RATIO_YEAR_AGO,
    LOSS_RATIO,
    LOSS_RATIO_YEAR_AGO,
    PRICE_TO_FFO,
)
from ....market.catalogue.technical import CLOSE
from ....market.company.mechanical_cases import is_mechanical
from ...lookup.offers import client_can_use
from ...methods.missing import missing_evidence
from ...record.run import Run, Step
from ...record.stage import Material
from ..shared.worth import comparisons, leading_multiples, scenario_facts
from .base import Analyst, Reading, scaled

_IN_EVERY_BRIEF = (
    valuation.IMPLIED_GROWTH,
    valuation.IMPLIED_RETURN_ON_EQUITY,
    business.RETURN_ON_CAPITAL,
    business.SHARE_COUNT_CHANGE,
    valuation.FORWARD_PE,
    valuation.EPS_REVISION_90D,
)
_LONG_TOPICS = tuple(
    group.topic
    for group in (business.BUSINESS_FACTS, valuation.VALUATION_FACTS, valuation.ESTIMATE_FACTS)
)
_INVESTING = (
    "Judge it as an owner would. Set what the price implies against what the business has done "
    "over years."
)
# Each is asked only where the run has the facts for it.
_OWN_PAST = "Set the multiples against its own past."
_SEGMENTS = "Say which segments drive growth."
_BUYBACKS = "Say whether buybacks outrun stock pay."
_MECHANICAL = "The mechanical scenarios only extend its past: say where the future should differ."
_TOOLS = (
    "First call company_financials with this run_id for the history. Then call company_valuation "
    "with it, better peers if you know them, and bear, base and bull scenarios; cite their values."
)
# The largest parts of each kind. The rest can be cited too.
_SEGMENTS_SHOWN = 6


class FundamentalsAnalyst(Analyst):
    domain = "fundamentals"
    purpose = "Read growth, margins, balance sheet and valuation."
    weight = 0.3
    investing_weight = 0.6
    topics = ("fundamentals", "events")
    other_facts = (CLOSE, *_IN_EVERY_BRIEF)
    instructions = """
You are the fundamentals analyst. Say whether the business, at this price, favours the shares.
Weigh direction above level: is growth speeding up, are margins widening, does profit turn into
cash? Then ask what the price already assumes, since a fine company can be a poor buy. Look through
an odd quarter. Buybacks shrink equity and flatter its return. Note how old the last statement is,
and whether results fall inside the horizon.
Say what is missing rather than filling it in; you have no peer or consensus figures unless listed.
Give 3 to 6 claims of one idea each, the best one against your stance among them. End the summary
with what in the next report would change your view.
Accounts move prices over quarters. Over a few weeks with no catalyst, stay at or under 0.58.
"""

    def topics_in(self, run: Run) -> tuple[str, ...]:
        if not run.options.long_horizon:
            return self.topics
        groups = [valuation.PEER_FACTS, business.SEGMENT_FACTS]
        # A client values scenarios of its own. For others, the server makes mechanical ones.
        if run.driver != "client":
            groups.append(valuation.CASE_FACTS)
        return (*self.topics, *_LONG_TOPICS, *(group.topic for group in groups))

    def material(self, run: Run, turn: int) -> Material:
        material = super().material(run, turn)
        facts = [*material.facts, *scenario_facts(run)]
        sections = material.sections | missing_evidence(run)
        if run.options.long_horizon:
            facts += [*run.on_topic(*_LONG_TOPICS), *run.pick(valuation.PEERS)]
            facts += [fact for each in leading_multiples(run, 3) for fact in comparisons(run, each)]
            facts += _largest_segments(run)
            asked = {
                _INVESTING: True,
                _OWN_PAST: run.pick(*valuation.OWN_MEDIAN.values()),
                _SEGMENTS: run.on_topic(business.SEGMENT_FACTS.topic),
                _BUYBACKS: run.pick(business.BUYBACKS_TTM) and run.pick(business.STOCK_PAY_TTM),
                _MECHANICAL: any(map(is_mechanical, scenario_facts(run))),
                _TOOLS: client_can_use(run, Step(self.name, turn), "research"),
            }
            sections["At this horizon"] = " ".join(text for text, due in asked.items() if due)
        return Material(list({fact.id: fact for fact in facts}.values()), sections)

    def readings(self, run: Run) -> Iterator[Reading]:
        # Each is scored against a level that is ordinary for a large listed company.
        for fact, label, ordinary, full, weight in (
            (REVENUE_GROWTH_YOY, "Revenue changed on the year by", 4, 10, 1.5),
            (EPS_GROWTH_YOY, "Earnings per share changed on the year by", 6, 20, 1.5),
            (NET_MARGIN, "The net margin is", 8, 15, 0.5),
            (CASH_CONVERSION, "Operating cash flow over profit is", 1, 0.6, 0.5),
            (PE_TTM, "The price to earnings multiple is", 22, -18, 1.5),
            (PRICE_TO_FFO, "The price over funds from operations is", 16, -12, 1.5),
        ):
            if (value := run.value(fact)) is not None:
                text = f"{label} {run.shown(fact)}."
                yield Reading(scaled(value - ordinary, full), text, [fact], weight)
        yield from _of_financials(run)
        yield from _against_its_past(run)
        now, before = OPERATING_MARGIN, OPERATING_MARGIN_YEAR_AGO
        margin, earlier = run.value(now), run.value(before)
        if margin is not None and earlier is not None:
            text = f"Operating margin is {run.shown(now)}, from {run.shown(before)} a year ago."
            yield Reading(scaled(margin - earlier, 3), text, [now, before])
        if (profit := run.value(NET_INCOME_TTM)) is not None and profit < 0:
            text = f"The last twelve months ended in the red, at {run.shown(NET_INCOME_TTM)}."
            yield Reading(-1, text, [NET_INCOME_TTM], 1.5)


def _of_financials(run: Run) -> Iterator[Reading]:
    """Only banks and insurers have a book value per share."""
    earned = run.value(RETURN_ON_EQUITY)
    if earned is not None and run.value(BOOK_VALUE_PER_SHARE) is not None:
        text = f"The return on equity is {run.shown(RETURN_ON_EQUITY)}."
        yield Reading(scaled(earned - 11, 8), text, [RETURN_ON_EQUITY])
    for label, now, before in (
        ("efficiency ratio", EFFICIENCY_RATIO, EFFICIENCY_RATIO_YEAR_AGO),
        ("loss ratio", LOSS_RATIO, LOSS_RATIO_YEAR_AGO),
    ):
        cost, earlier = run.value(now), run.value(before)
        if cost is not None and earlier is not None:
            text = f"The {label} is {run.shown(now)}, from {run.shown(before)} a year ago."
            yield Reading(scaled(earlier - cost, 4), text, [now, before])


def _against_its_past(run: Run) -> Iterator[Reading]:
    for multiple in leading_multiples(run, 1):
        usual = valuation.OWN_MEDIAN[multiple]
        if (now := run.value(multiple)) and (median := run.value(usual)):
            name = valuation.COMPARED[multiple]
            text = f"The {name} is {run.shown(multiple)}; its own median is {run.shown(usual)}."
            yield Reading(scaled(1 - now / median, 0.4), text, [multiple, usual])


def _largest_segments(run: Run) -> Iterator[Fact]:
    """Their shares and growth in the newest report."""
    facts = run.on_topic(business.SEGMENT_FACTS.topic)
    seen = Counter[str]()
    for fact in facts:
        axis, name, measure = fact.id.split(".")
        if fact.date == facts[0].date and not name.endswith("_fy"):
            seen[axis] += measure == "share_pct"
            if measure.endswith("_pct") and seen[axis] <= _SEGMENTS_SHOWN:
                yield fact
