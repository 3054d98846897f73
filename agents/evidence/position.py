"""What the user's depot held at the run's instant, and its risk."""

from ...core.errors import BadInput
from ...core.facts import FactSheet
from ...core.services import Services
from ...portfolio.catalogue import POSITION, POSITION_WEIGHT
from ...portfolio.exposure import position_facts
from ...portfolio.pricing import fetch_quotes, tickers_to_price
from ...portfolio.risk import values_of
from ...portfolio.risk_model import risk_model
from ...portfolio.store import DepotStore
from ...portfolio.trade_risk import TradeRisk
from ..methods.trade_effect import TRADE_RISK
from ..record.run import Run
from . import Gathered, Stages

_UNSEEN = "The desk sees no holdings."


async def gather(services: Services, run: Run, stages: Stages) -> Gathered:
    # A backtest brings the position of its own ledger.
    if POSITION in run.facts:
        return Gathered()
    store, asked = services.get(DepotStore), run.options.depot_id
    if asked is None and not await store.names():
        return Gathered()
    try:
        depot = await store.load(asked)
    except BadInput as error:
        if asked is not None:
            raise
        return Gathered(warnings=[f"{_UNSEEN} {error} The option is depot_id."])
    ledger = depot.ledger(run.as_of.instant)
    if not ledger.entries:
        start = depot.changes[0].day
        return Gathered(warnings=[f"{_UNSEEN} Depot {depot.name} starts later, on {start}."])
    tickers = [run.ticker, *tickers_to_price(ledger)]
    quotes = await fetch_quotes(services, tickers, run.as_of, depot.currency)
    warnings = quotes.settle(ledger)
    if run.ticker in quotes.clocks and (refusal := quotes.refusal(run.ticker)):
        warnings.append(f"Depot {depot.name}: {refusal}")
    source = f"paper depot {depot.name}"
    facts = position_facts(ledger, run.ticker, quotes.by_ticker, run.date, source)
    valuation = ledger.value(quotes.prices)
    if quotes.refusal(run.ticker) or not valuation.equity:
        return Gathered(facts, warnings)
    values = {run.ticker: 0.0} | values_of(valuation)
    model = await risk_model(services, values, quotes, run.as_of, depot.currency)
    if not model.has_history:
        return Gathered(facts, warnings)
    risk, sheet = TradeRisk.of(model, valuation, run.ticker), FactSheet(source, run.date)
    if valuation.values:
        for fact_id, value in risk.figures_at(risk.held).items():
            if fact_id != POSITION_WEIGHT:
                sheet.add(fact_id, value)
    if guessed := [ticker for ticker, series in model.window.series.items() if not series.own]:
        warnings.append(
            f"The depot's risk is probably understated: too few prices of {', '.join(guessed)}."
        )
    return Gathered([*facts, *sheet.facts], warnings, TRADE_RISK.holding(risk))
