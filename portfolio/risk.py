"""A depot's risk, as it is or after some trades."""

import datetime as dt
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, NamedTuple

import anyio.to_thread

from ..core.asof import parse_date
from ..core.errors import BadInput, clip
from ..core.formats.notes import once_each
from ..core.services import Services
from ..core.tickers import parse_ticker
from .ledger import Ledger, Valuation
from .money import ZERO, exact, format_money, format_shares
from .pricing import Moment, Quotes, abridged, fetch_quotes, tickers_to_price
from .returns import MIN_RETURNS
from .risk_model import USUAL_SESSIONS, RiskModel, in_percent, risk_model
from .scenarios import Scenario, replay, shock
from .store import DepotStore

USUAL_SHOCK_PCT = -20
MAX_SESSIONS = 2520
MAX_CHANGES = 50
_MAX_SHARES = 1e12
# A fall this large is warned of when this much of the depot has a beta this low.
_CRASH_PCT, _NOTABLE_WEIGHT_PCT, _LOW_BETA = -10, 15, 0.5


class Trade(NamedTuple):
    ticker: str
    # Negative for a sale.
    shares: float


@dataclass(frozen=True)
class PositionRisk:
    ticker: str
    value: float
    weight_pct: float
    # Its part of the depot's variance. Negative for a hedge, and None if nothing ever moved.
    risk_share_pct: float | None
    beta: float | None
    volatility_pct: float
    sector: str
    currency: str
    # How many of the window's returns are its own. The others are estimates.
    sessions: int


@dataclass(frozen=True)
class Exposure:
    name: str
    value: float
    weight_pct: float
    risk_share_pct: float | None


@dataclass(frozen=True)
class RiskFigures:
    """Money is in the depot's currency. Percentages are of equity, cash included."""

    equity: float
    cash: float
    # Over a year.
    volatility_pct: float
    beta: float | None
    # The mean loss on the worst 5% of days, as a positive number.
    expected_shortfall_pct: float
    expected_shortfall: float
    # The largest share of the risk first.
    positions: list[PositionRisk]
    # The largest first. Cash is a sector, and counts in the depot's currency.
    sectors: list[Exposure]
    currencies: list[Exposure]
    scenarios: list[Scenario]

    def listing(self, tickers: Container[str]) -> "RiskFigures":
        """With the same totals."""
        scenarios = [
            replace(each, by_ticker={t: x for t, x in each.by_ticker.items() if t in tickers})
            for each in self.scenarios
        ]
        positions = [each for each in self.positions if each.ticker in tickers]
        return replace(self, positions=positions, scenarios=scenarios)


@dataclass(frozen=True)
class PortfolioRisk:
    depot_id: str
    date: dt.date
    currency: str
    # What betas and the shock refer to.
    market: str | None
    # The number of daily returns used, and the days of the first and the last.
    sessions: int
    start: dt.date | None
    end: dt.date | None
    changes: list[Trade]
    # After the changes, if there are any.
    figures: RiskFigures
    # None without changes.
    before: RiskFigures | None
    warnings: list[str]

    @property
    def data(self) -> dict[str, Any]:
        own = {name: value for name, value in vars(self).items() if name != "figures"}
        return vars(self.figures) | own | {"changes": [each._asdict() for each in self.changes]}

    def largest(self, count: int) -> "PortfolioRisk":
        """Lists only the changed holdings, and the `count` with the largest share of the risk."""
        positions = self.figures.positions
        kept = {each.ticker for each in (*positions[:count], *self.changes)}
        if not (unlisted := sum(each.ticker not in kept for each in positions)):
            return self
        cut = (
            f"For want of room, the {unlisted} holdings with the least risk are not listed. Every "
            "total counts them, and `tickerdesk portfolio risk` lists them."
        )
        figures, before = self.figures.listing(kept), self.before and self.before.listing(kept)
        return replace(self, figures=figures, before=before, warnings=[cut, *self.warnings])


async def read_risk(
    services: Services,
    depot_id: str | None = None,
    date: str | dt.date | None = None,
    *,
    sessions: int = USUAL_SESSIONS,
    shock_pct: float = USUAL_SHOCK_PCT,
    replay_window: tuple[str | dt.date, str | dt.date] | None = None,
    changes: Sequence[Trade] = (),
) -> PortfolioRisk:
    """Stores nothing. `changes` are made at the latest prices, out of cash and free of costs."""
    moment, trades = Moment.of(services, date), _netted(changes)
    if not MIN_RETURNS <= sessions <= MAX_SESSIONS:
        raise BadInput(f"sessions must be from {MIN_RETURNS} to {MAX_SESSIONS}.")
    if not -100 <= shock_pct <= 100:
        raise BadInput("shock_pct must be from -100 to 100. A fall of a fifth is -20.")
    window = replay_window and _replay_window(*replay_window, moment.day)
    depot = await services.get(DepotStore).load(depot_id)
    ledger = depot.opened_ledger(moment.past)
    tickers = [*tickers_to_price(ledger), *trades]
    quotes = await fetch_quotes(services, tickers, moment, depot.currency)
    warnings = quotes.settle(ledger)
    before = ledger.value(quotes.prices)
    after = _after(ledger, trades, quotes, warnings)
    if not after.equity:
        raise BadInput(
            f"Depot {depot.name} is empty.", tool_hint="Add holdings with portfolio_set."
        )
    values = dict.fromkeys(after.values, 0.0) | values_of(before if before.values else after)
    model = await risk_model(services, values, quotes, moment, depot.currency, sessions)
    if values and not model.has_history:
        cause = " ".join(abridged([quotes.problems[t] for t in values if t in quotes.problems]))
        raise BadInput(
            f"Risk cannot be measured: no holding has {MIN_RETURNS} daily returns by {moment.day}. "
            f"{cause or 'Add older prices and exchange rates, or give a later date.'}"
        )

    def measure(valuation: Valuation) -> RiskFigures:
        return figures_of(model, valuation, depot.currency, shock_pct, window)

    figures = await anyio.to_thread.run_sync(measure, after)
    earlier = await anyio.to_thread.run_sync(measure, before) if trades and before.equity else None
    if estimated := [ticker for each in figures.scenarios for ticker in each.estimated]:
        warnings.append(
            f"The replay is an estimate for {', '.join(estimated)}, for want of a price on its "
            "first or last day. An earlier close stands in, or else beta times the market."
        )
    days = model.window.days
    return PortfolioRisk(
        depot_id=depot.name,
        date=moment.day,
        currency=depot.currency,
        market=model.market and model.market.ticker,
        sessions=len(days),
        start=days[0] if days else None,
        end=days[-1] if days else None,
        changes=[Trade(ticker, float(shares)) for ticker, shares in trades.items()],
        figures=figures,
        before=earlier,
        warnings=[
            *warnings,
            *_shock_warnings(figures, shock_pct),
            *quotes.assumptions(values, depot.currency),
            *model.warnings,
            *_price_warnings(quotes, values),
        ],
    )


def values_of(valuation: Valuation) -> dict[str, float]:
    return {ticker: float(value) for ticker, value in valuation.values.items()}


def figures_of(
    model: RiskModel,
    valuation: Valuation,
    currency: str,
    shock_pct: float = USUAL_SHOCK_PCT,
    window: tuple[dt.date, dt.date] | None = None,
) -> RiskFigures:
    """`model` covers every holding of `valuation`, whose equity is above zero."""
    values, equity, cash = values_of(valuation), float(valuation.equity), float(valuation.cash)
    results, series = model.results(values), model.window.series
    shares = {t: results.share_of(value, series[t].returns) for t, value in values.items()}

    def listed_in(ticker: str) -> str:
        quote = model.quotes.by_ticker.get(ticker)
        return (quote.currency or currency) if quote else "Unknown"

    def exposures(name_of: Callable[[str], str], cash_name: str) -> list[Exposure]:
        groups = defaultdict[str, list[str]](list, {cash_name: []} if cash else {})
        for ticker in values:
            groups[name_of(ticker)].append(ticker)
        found = []
        for name, members in groups.items():
            value = sum(values[t] for t in members) + (cash if name == cash_name else 0)
            share = None if None in shares.values() else sum(shares[t] or 0 for t in members)
            found.append(Exposure(name, round(value, 2), in_percent(value / equity), _share(share)))
        return sorted(found, key=lambda each: -each.value)

    positions = [
        PositionRisk(
            ticker=ticker,
            value=round(value, 2),
            weight_pct=in_percent(value / equity),
            risk_share_pct=_share(shares[ticker]),
            beta=_beta(series[ticker].beta),
            volatility_pct=in_percent(model.results({ticker: 1}).volatility),
            sector=model.sectors[ticker],
            currency=listed_in(ticker),
            sessions=series[ticker].own,
        )
        for ticker, value in values.items()
    ]
    exposure = model.market_exposure(values)
    scenarios = [shock(model, values, equity, shock_pct)]
    if window and values:
        scenarios.append(replay(model, values, equity, *window))
    return RiskFigures(
        equity=round(equity, 2),
        cash=round(cash, 2),
        volatility_pct=in_percent(results.volatility / equity),
        beta=None if exposure is None else _beta(exposure / equity),
        expected_shortfall_pct=in_percent(results.expected_shortfall / equity),
        expected_shortfall=round(results.expected_shortfall, 2),
        positions=sorted(positions, key=lambda each: -(each.risk_share_pct or 0)),
        sectors=exposures(model.sectors.__getitem__, "Cash"),
        currencies=exposures(listed_in, currency),
        scenarios=[scenario for scenario in scenarios if scenario],
    )


def _netted(changes: Sequence[Trade]) -> dict[str, Decimal]:
    if len(changes) > MAX_CHANGES:
        raise BadInput(f"These are {len(changes)} changes. Give at most {MAX_CHANGES}.")
    netted: defaultdict[str, Decimal] = defaultdict(Decimal)
    for ticker, shares in changes:
        if not 0 < abs(shares) < _MAX_SHARES:
            raise BadInput(
                f"The change in {parse_ticker(ticker)} is {shares:g} shares. Give the number to "
                "buy, or with a minus sign the number to sell."
            )
        netted[parse_ticker(ticker)] += exact(shares)
    return netted


def _after(
    ledger: Ledger, trades: Mapping[str, Decimal], quotes: Quotes, warnings: list[str]
) -> Valuation:
    before = ledger.value(quotes.prices)
    values, cash = dict(before.values), before.cash
    for ticker, shares in trades.items():
        held = ledger.shares(ticker)
        if held + shares < 0:
            raise BadInput(
                f"Cannot sell {format_shares(-shares)} {ticker}: {format_shares(held)} are held, "
                "and a depot is never short. `shares` is the change, not the new holding."
            )
        if not held and (refusal := quotes.refusal(ticker) or quotes.problems.get(ticker)):
            raise BadInput(refusal)
        price = values[ticker] / held if held else quotes.by_ticker[ticker].price
        values[ticker], cash = (held + shares) * price, cash - shares * price
    if cash < 0:
        lacking = format_money(-cash, ledger.currency)
        warnings.append(f"The changes cost {lacking} more than the cash. It is taken as paid in.")
    return Valuation(max(cash, ZERO), {ticker: value for ticker, value in values.items() if value})


def _replay_window(
    start: str | dt.date, end: str | dt.date, today: dt.date
) -> tuple[dt.date, dt.date]:
    first, last = parse_date(start), parse_date(end)
    if first >= last:
        raise BadInput(f"The replay starts on {first} and ends on {last}. Give an earlier start.")
    if last > today:
        raise BadInput(f"The replay ends after {today}, the day of the depot. Give an earlier end.")
    return first, last


def _shock_warnings(figures: RiskFigures, shock_pct: float) -> list[str]:
    calm = [each for each in figures.positions if each.beta is not None and each.beta < _LOW_BETA]
    if shock_pct > _CRASH_PCT or sum(each.weight_pct for each in calm) < _NOTABLE_WEIGHT_PCT:
        return []
    listed = clip(", ".join(each.ticker for each in calm), 200)
    return [
        f"The shock spares holdings with a beta under {_LOW_BETA}: {listed}. In a panic, such "
        "shares can fall as far as the market. To test that, replay a past crash."
    ]


def _price_warnings(quotes: Quotes, tickers: Iterable[str]) -> list[str]:
    """What the sources say of the prices, as a doubtful jump changes every figure."""
    current = [t for t in tickers if t in quotes.by_ticker and t not in quotes.problems]
    return abridged(once_each({t: quotes.by_ticker[t].prices.warnings for t in current}))


def _share(fraction: float | None) -> float | None:
    return None if fraction is None else in_percent(fraction)


def _beta(beta: float | None) -> float | None:
    return None if beta is None else round(beta, 6)
