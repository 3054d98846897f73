"""What a company is worth, and what its price assumes: the query behind `company_valuation`."""

import datetime as dt
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from ...core.catalogue import Business, FactId, Unit
from ...core.errors import BadInput
from ...core.facts import Fact, FactSheet
from ...core.tickers import parse_ticker
from ..catalogue import valuation as ids
from ..catalogue.fundamentals import MARKET_CAP, PE_NORMALISED
from ..facts.fundamentals import fundamental_facts
from ..facts.valuation import estimate_facts, own_history_facts, peer_facts, valuation_facts
from ..kinds.profiles import ESTIMATES, Estimate
from ..market import Market
from ..records import Instrument
from ..view import MarketView
from . import cash_flows
from .cash_flows import Start
from .company import Company, load_company
from .financials import no_accounts
from .gaps import quarter_behind
from .multiples import why_no_ratios
from .own_history import Standing, own_history
from .peers import MAX_NAMED, PeerGroup, named_peers, nearest_peers, with_neighbours
from .scenarios import Scenario, ScenarioValue, scenario_facts, value_scenarios
from .segments import slug

DISCOUNTS, TERMINAL_GROWTHS = (0.08, 0.09, 0.10), (0.02, 0.025, 0.03)


@dataclass(frozen=True)
class Multiple:
    """A yield is in percentage points."""

    value: float | None
    own_median: float | None
    own_percentile: float | None
    own_months: int | None
    peer_median: float | None
    peer_count: int


@dataclass(frozen=True)
class Valuation:
    instrument: Instrument
    date: dt.date
    business: Business
    price: float
    # Of the accounts, and so of every amount. Prices and values per share are in the listing's.
    currency: str | None
    multiples: Mapping[FactId, Multiple]
    peers: PeerGroup
    start: Start | None
    # Rows of discount_pct, terminal_growth_pct, and what the price implies at those.
    sensitivity: Sequence[Mapping[str, float | None]]
    scenarios: Sequence[ScenarioValue]
    estimates: Sequence[Estimate]
    # All but those of the scenarios and the peers, whose ids depend on what a run holds already.
    facts: Sequence[Fact]
    warnings: Sequence[str]

    def value_of(self, fact_id: FactId) -> float | None:
        return next((fact.value for fact in self.facts if fact.id == fact_id), None)

    def case_facts(self, suffix: str = "") -> list[Fact]:
        """Of the scenarios and the peers. `suffix` tells them from those of an earlier call."""
        sheet = FactSheet("the caller's assumptions", self.date, self.instrument.currency or "")
        scenario_facts(sheet, self.scenarios, suffix)
        sheet.source = "peers' accounts and prices"
        for multiple in ids.COMPARED:
            median = ids.PEER_MULTIPLE.member(name=f"median{suffix}", multiple=multiple)
            sheet.add(median, self.peers.median(multiple), f"of {self.peers}")
            for peer in (*self.peers.peers, *self.peers.neighbours):
                if measure := peer.multiples.get(multiple):
                    name = slug(peer.instrument.ticker).upper()
                    sheet.add(ids.PEER_MULTIPLE.member(name=name, multiple=multiple), *measure)
        return sheet.facts

    def as_data(self, suffix: str = "") -> dict[str, Any]:
        peers = self.peers.peers
        return {
            "ticker": self.instrument.ticker,
            "date": self.date,
            "business": self.business,
            "price": self.price,
            "price_currency": self.instrument.currency,
            "currency": self.currency,
            "market_cap": self.value_of(MARKET_CAP),
            "enterprise_value": self.value_of(ids.ENTERPRISE_VALUE),
            "pe_normalised": self.value_of(PE_NORMALISED),
            "forward_pe": self.value_of(ids.FORWARD_PE),
            "multiples": {fact_id: asdict(each) for fact_id, each in self.multiples.items()},
            "peers": [peer.instrument.ticker for peer in peers],
            "peers_chosen_by": self.peers.chosen_by or None,
            "peer_multiples": {peer.instrument.ticker: _points(peer) for peer in peers},
            "sector_neighbours": {
                each.instrument.ticker: {"industry": each.instrument.industry, **_points(each)}
                for each in self.peers.neighbours
            },
            "implied_growth_pct": self.value_of(ids.IMPLIED_GROWTH),
            "implied_return_on_equity_pct": self.value_of(ids.IMPLIED_RETURN_ON_EQUITY),
            "sensitivity": self.sensitivity,
            "scenarios": [
                asdict(each) | {"id": f"scenario.{slug(each.name)}{suffix}"}
                for each in self.scenarios
            ],
            "assumptions": self._assumptions(),
            "estimates": [
                {key: value for key, value in asdict(each).items() if key != "known_at"}
                for each in self.estimates
            ],
            "warnings": self.warnings,
        }

    def _assumptions(self) -> dict[str, Any]:
        if (start := self.start) is None:
            return {}
        return {
            "method": start.method,
            "year_to": start.end,
            "revenue": start.revenue,
            "cash_flow": start.cash_flow,
            "margin_pct": start.margin * 100,
            "equity": start.equity or None,
            "shares": start.shares,
            "years": cash_flows.YEARS,
            "discount_pct": cash_flows.DISCOUNT * 100,
            "terminal_growth_pct": cash_flows.TERMINAL_GROWTH * 100,
            "convention": cash_flows.CONVENTION,
        }


async def company_valuation(
    market: Market,
    view: MarketView,
    peers: Sequence[str] | None = None,
    scenarios: Sequence[Scenario] = (),
) -> Valuation:
    """With no `peers`, they are chosen by industry and size."""
    named = [parse_ticker(ticker) for ticker in peers or ()]
    if len(named) > MAX_NAMED:
        raise BadInput(f"That is {len(named)} peers. Name at most {MAX_NAMED}.")
    prices = await view.current_prices()
    company = await load_company(market, view, prices, await view.instrument())
    if company.accounts is None:
        raise no_accounts(market, company, view.as_of.date)
    start = cash_flows.start_of(company.accounts)
    values, unvalued = value_scenarios(company, start, scenarios)
    standings, no_history = own_history(company)
    if named:
        group = await named_peers(market, view, named)
    else:
        nearest = await nearest_peers(market, view, company)
        group = await with_neighbours(market, view, company, nearest)
    estimates = await view.get(ESTIMATES)
    basics, limits = fundamental_facts(company)
    facts = [
        *(fact for fact in basics if fact.id in (*company.multiples, PE_NORMALISED)),
        *valuation_facts(company),
        *own_history_facts(company, standings),
        *([] if named else peer_facts(company, group)),
        *estimate_facts(company, estimates),
    ]
    warnings = [*prices.warnings, *limits, *_limits(company, start), *unvalued, *no_history]
    warnings += group.warnings
    latest, day = company.accounts.latest, view.as_of.date
    if latest.span == "quarter" and not company.accounts.is_overdue(day):
        warnings += filter(None, [quarter_behind(latest.period_end, day)])
    return Valuation(
        company.instrument,
        view.as_of.date,
        company.business,
        prices.last.close,
        company.accounts.currency,
        _multiples(company, standings, group),
        group,
        start,
        _sensitivity(company, start),
        values,
        estimates.items,
        facts,
        list(dict.fromkeys([*warnings, *estimates.warnings])),
    )


def _points(company: Company) -> dict[FactId, float]:
    return {
        fact_id: measure.value * (100 if fact_id.declaration.unit is Unit.PERCENT else 1)
        for fact_id, measure in company.multiples.items()
    }


def _multiples(
    company: Company, standings: Mapping[FactId, Standing], group: PeerGroup
) -> dict[FactId, Multiple]:
    found, own = {}, _points(company)
    for fact_id in (*ids.COMPARED, *ids.YIELDS):
        standing, scale = standings.get(fact_id), 100 if fact_id in ids.YIELDS else 1
        peers = group.median(fact_id) if company.business in fact_id.declaration.suits else None
        if fact_id in own or standing or peers:
            found[fact_id] = Multiple(
                own.get(fact_id),
                standing and standing.median * scale,
                standing and standing.percentile,
                standing and standing.months,
                peers and peers * scale,
                len(group.values(fact_id)),
            )
    return found


def _sensitivity(company: Company, start: Start | None) -> list[dict[str, float | None]]:
    value = company.multiples.get(MARKET_CAP)
    if start is None or value is None or (start.cash_flow <= 0 and not start.equity):
        return []
    implied, key = (
        (cash_flows.implied_return_on_equity, ids.IMPLIED_RETURN_ON_EQUITY)
        if start.equity
        else (cash_flows.implied_growth, ids.IMPLIED_GROWTH)
    )
    return [
        {
            "discount_pct": round(discount * 100, 1),
            "terminal_growth_pct": round(terminal * 100, 1),
            key: (rate := implied(start, value.value, discount, terminal)) and rate * 100,
        }
        for discount in DISCOUNTS
        for terminal in TERMINAL_GROWTHS
    ]


def _limits(company: Company, start: Start | None) -> Iterator[str]:
    if company.unpriced or company.accounts is None:
        return
    source, value = company.statements.source, company.multiples.get(MARKET_CAP)
    if value is None:
        return
    has_debt_ratios = company.business in ids.ENTERPRISE_VALUE.declaration.suits
    if has_debt_ratios and ids.ENTERPRISE_VALUE not in company.multiples:
        yield f"No enterprise value: {source} does not give both total debt and cash."
    if unsound := list(why_no_ratios(company.accounts, company.multiples)):
        yield f"Left out: {'; '.join(unsound)}."
    if start is None:
        lacking = cash_flows.why_no_start(company.accounts)
        yield f"No discounted cash flow: {source} does not give {lacking}."
        return
    if start.caveat:
        yield start.caveat
    if company.currency != "USD":
        yield (
            f"The discount rate and lasting growth are set for US dollars. For {company.currency}, "
            "give scenarios with your own."
        )
    if start.equity:
        return
    if start.cash_flow <= 0:
        yield (
            f"No implied growth: {start.method} is not above zero. Give scenarios with the margin "
            "that you expect."
        )
    elif cash_flows.implied_growth(start, value.value) is None:
        yield "No implied growth: at today's margin, none from -50% to +100% gives this price."
