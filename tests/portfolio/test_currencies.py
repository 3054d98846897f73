import datetime as dt
from contextlib import suppress
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tickerdesk.market.errors import NotCovered
from tickerdesk.portfolio.ledger import Ledger, Rejected
from tickerdesk.portfolio.money import Costs, ExchangeRate

from support.desk import call, refusal
from support.paper_market import day, held, history, paper_desk, shares_of

BOUGHT = "2024-05-01"
# The dollar falls from 1.00 to 0.80 euros, and the pound stays at 1.20.
RATES = {("USD", "EUR"): history(1.0, {"2024-06-03": 0.8}), ("GBP", "EUR"): history(1.2)}
MARKET = {
    "AAA": history(100, {"2024-06-10": 150}, dividends={"2024-05-15": 1, "2024-06-14": 2}),
    "VOD.L": 250,
    "SAP.DE": 180,
}


@pytest.fixture
async def client(tmp_path):
    async with paper_desk(tmp_path, MARKET) as client:
        client.market.pairs = dict(RATES)
        yield client


async def open_depot(client, **cost):
    holdings = [{"ticker": "AAA", "shares": 10} | cost, *held(**{"VOD.L": 100, "SAP.DE": 1})]
    return await call(
        client, "portfolio_set", holdings=holdings, cash=0, currency="EUR", date=BOUGHT
    )


async def test_holdings_and_dividends_are_converted_at_each_days_rate(client):
    assert (await open_depot(client))["total_equity"] == 1000 + 300 + 180
    depot = await call(client, "portfolio_get")
    assert depot["cash"] == 10 * 1 * 1.0 + 10 * 2 * 0.8
    assert depot["total_equity"] == 1200 + 300 + 180 + 26
    assert depot["rates"]["USD"] == {"rate": 0.8, "date": "2024-06-27", "source": "paper market"}
    assert [(p["currency"], p["local_price"], p["price"]) for p in depot["positions"].values()] == [
        ("USD", 150, 120),
        ("GBP", 2.5, 3),
        ("EUR", 180, 180),
    ]


@pytest.mark.parametrize(
    ("cost", "gain", "currency_gain", "since"),
    [
        # Bought for 80 dollars at 1.25: the shares made 875 euros, and the dollar lost 675.
        ({"cost_per_share": 100, "local_cost_per_share": 80}, 0.2, -675, None),
        ({"cost_per_share": 100}, 0.2, -300, BOUGHT),
        ({"local_cost_per_share": 80}, 0.5, -300, BOUGHT),
        ({}, None, -300, BOUGHT),
    ],
)
async def test_the_currencys_part_of_the_gain(client, cost, gain, currency_gain, since):
    await open_depot(client, **cost)
    # Stating it again, at another rate, changes nothing.
    depot = await call(client, "portfolio_set", holdings=[{"ticker": "AAA", "shares": 10} | cost])
    ours = depot["positions"]["AAA"]
    assert (ours["gain"], ours["currency_gain"]) == (gain, currency_gain)
    assert (ours["currency_gain_since"], depot["currency_gain"]) == (since, currency_gain)
    assert depot["positions"]["SAP.DE"]["currency_gain"] is None


async def test_a_past_statement_is_converted_at_a_rate_that_its_close_knew(client):
    """The dollar's fall on June 3 is known an hour after New York's close."""
    holdings = [{"ticker": "AAA", "shares": 10, "local_cost_per_share": 80}]
    depot = await call(
        client, "portfolio_set", holdings=holdings, currency="EUR", date="2024-06-03"
    )
    ours = depot["positions"]["AAA"]
    assert (ours["cost"], ours["market_value"]) == (800, 800)
    assert "at the rate of 2024-05-31" in " ".join(depot["warnings"])


async def test_a_missing_rate_is_named_and_never_taken_as_one(client):
    client.market.pairs["USD", "EUR"] = history(0.9, until="2024-05-31")
    await open_depot(client)
    depot = await call(client, "portfolio_get")
    assert (depot["positions"]["AAA"]["market_value"], depot["positions"]["AAA"]["stale"]) == (
        900,
        True,
    )
    assert "no USD/EUR rate for 2024-06-28" in depot["warnings"][0]
    assert "no USD/EUR rate" in await refusal(client, "portfolio_set", holdings=held(AAA=11))
    sell = {"style": "aggressive", "ratings": {"AAA": "Sell"}}
    assert "no USD/EUR rate" in await refusal(client, "portfolio_rebalance", **sell)
    client.market.pairs["USD", "EUR"] = NotCovered("None today.")
    assert "AAA" not in shares_of(await call(client, "portfolio_set", holdings=held(AAA=0)))


async def test_a_dividend_waits_for_its_days_rate(client):
    await open_depot(client)
    rates = RATES["USD", "EUR"]
    client.market.pairs["USD", "EUR"] = type(rates)(
        "late", [bar for bar in rates.bars if bar.date >= day("2024-06-01")]
    )
    depot = await call(client, "portfolio_get")
    assert depot["cash"] == 16
    assert "dividend of 2024-05-15: there is no USD/EUR rate" in depot["warnings"][0]
    client.market.pairs = RATES
    assert (await call(client, "portfolio_get"))["cash"] == 26


async def test_a_rebalance_and_a_run_count_in_the_depots_currency(client):
    await call(client, "portfolio_set", cash=10_000, currency="EUR")
    buy = {"style": "conservative", "ratings": {"AAA": "Buy"}, "execute": True}
    await call(client, "portfolio_rebalance", **buy, date=BOUGHT)
    depot = await call(client, "portfolio_get")
    ours = depot["positions"]["AAA"]
    assert (ours["shares"], ours["cost"], ours["currency_gain"]) == (15, 1500, -450)
    run = await call(client, "analyze_stock", ticker="AAA")
    assert "15 shares, 17.4% of equity; cash 8,539.00 EUR" in str(run["next"][0])


amounts = st.integers(100, 30_000_000).map(lambda n: Decimal(n) / 10_000)
rates = st.floats(0.0005, 200).map(lambda value: ExchangeRate("USD", Decimal(f"{value:.14g}")))


@given(st.lists(st.tuples(st.integers(-900, 900), amounts, rates), max_size=12), st.booleans())
def test_the_ledgers_invariants_hold_across_currencies(orders, one_rate):
    today, costs = dt.date(2024, 6, 28), Costs(5, 5)
    ledger, in_dollars = Ledger("EUR"), Ledger("USD")
    ledger.deposit(today, 10**7)
    in_dollars.deposit(today, 10**15)
    for shares, local_price, rate in orders:
        rate = orders[0][2] if one_rate else rate
        marks = {"A": rate.convert(local_price)}
        expected = ledger.value(marks).equity
        with suppress(Rejected):
            entry = ledger.trade(today, "A", shares, marks["A"], costs, rate)
            expected -= entry.fee + entry.slippage
            outlay = abs(entry.cash / rate.value / shares)
            in_dollars.trade(today, "A", shares, max(outlay, Decimal("1e-9")))
        assert abs(ledger.value(marks).equity - expected) < Decimal("1e-15") and ledger.cash >= 0
        if position := ledger.positions.get("A"):
            value, basis = position.shares * marks["A"], position.basis
            gain = basis.gain(position.shares * local_price, value)
            assert float(basis.paid) == pytest.approx(float(position.cost))
            twin = float(in_dollars.positions["A"].cost)
            assert float(basis.local) == pytest.approx(twin, abs=0.01 * len(orders))
            assert not one_rate or abs(gain) <= value * Decimal("1e-12")
    replayed = Ledger("EUR", ledger.entries)
    assert (replayed.cash, replayed.positions) == (ledger.cash, ledger.positions)
