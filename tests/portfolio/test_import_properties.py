"""Random accounts in each broker's layout give the right holdings, or a refusal."""

import os
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from random import Random

import pytest

from tickerdesk.core.errors import BadInput
from tickerdesk.core.formats.tables import Upload
from tickerdesk.market.market import Market
from tickerdesk.portfolio.importing import ImportOptions, import_file

from support import brokers
from support.brokers import HISTORIES, POSITIONS, random_account
from support.desk import at, open_services
from support.paper_market import EVENING, history

SEEDS = range(int(os.environ.get("TICKERDESK_TEST_ACCOUNTS", "6")))
WITHOUT_CASH = (brokers.interactive_brokers, brokers.flex_query, brokers.degiro, brokers.yahoo)
WITHOUT_COST = (brokers.vanguard_positions, brokers.degiro_positions)


@pytest.fixture
async def read(tmp_path):
    async with open_services(tmp_path, at(EVENING)) as services:
        market = brokers.market()
        services.provide(Market, Market(services, market))

        async def read(text):
            options = ImportOptions(currency="USD")
            return (await import_file(services, Upload("f", text), options, dry_run=True)).depot

        read.market = market
        yield read


def shares(depot):
    return {ticker: held.shares for ticker, held in depot.positions.items()}


def true_shares(account):
    return {ticker: float(count) for ticker, count, *_ in account.held}


def assert_right(depot, account, write):
    assert shares(depot) == true_shares(account)
    for ticker, _, cost, _ in account.held:
        expected = None if write in WITHOUT_COST else pytest.approx(float(cost), abs=0.1)
        assert depot.positions[ticker].cost == expected
    cash = 0 if write in WITHOUT_CASH else float(account.cash)
    assert depot.cash == pytest.approx(cash, abs=0.1)


@pytest.mark.parametrize("write", HISTORIES)
async def test_a_history_nets_to_the_account_with_or_without_its_splits_rows(read, write):
    for seed in SEEDS:
        account = random_account(Random(f"{write.__name__} {seed}"))
        events = [e for e in account.events if seed % 2 or e.kind != "split"]
        assert_right(await read(write(events)), account, write)


@pytest.mark.parametrize("write", POSITIONS)
async def test_positions_are_counted_once(read, write):
    for seed in SEEDS:
        account = random_account(Random(f"{write.__name__} {seed}"))
        assert_right(await read(write(account)), account, write)


@pytest.mark.parametrize("write", HISTORIES)
async def test_a_row_of_unknown_meaning_stops_the_import_by_its_line(read, write):
    rng = Random(write.__name__)
    events = random_account(rng).events
    place = rng.choice([index for index, event in enumerate(events) if event.kind == "buy"])
    text = write([*events[:place], replace(events[place], kind="odd"), *events[place:]])
    with pytest.raises(BadInput, match=r"f, line (\d+): ") as refused:
        await read(text)
    line = int(str(refused.value).split()[2].rstrip(":"))
    assert write is brokers.degiro or "Rebooking" in "".join(text.splitlines()[line - 1 : line + 1])


def damaged(rng, text, account, write):
    """The same account, written in a way that a careless reader would get wrong."""
    harm = rng.choice(["pasted twice", "out of order", "split garbled"])
    if harm == "pasted twice":
        return text + text
    if harm == "out of order":
        return write(rng.sample(account.events, len(account.events)))
    wrong = Decimal(3)
    return write(
        [replace(e, shares=e.shares * wrong) if e.kind == "split" else e for e in account.events]
    )


@pytest.mark.parametrize("write", HISTORIES)
async def test_a_damaged_history_is_right_or_refused(read, write):
    for seed in SEEDS:
        rng = Random(f"damaged {write.__name__} {seed}")
        account = random_account(rng)
        with suppress(BadInput):
            depot = await read(damaged(rng, write(account.events), account, write))
            assert shares(depot) == true_shares(account)


@pytest.mark.parametrize("write", [brokers.schwab, brokers.trading_212, brokers.yahoo])
async def test_prices_adjusted_for_a_split_that_they_do_not_list(read, write):
    read.market.tickers |= {"AAA": history(100), "BBB": history(50)}
    for seed in SEEDS:
        account = random_account(Random(f"adjusted {seed}"))
        events = [e for e in account.events if seed % 2 or e.kind != "split"]
        try:
            depot = await read(write(events))
        except BadInput as error:
            assert "line" in str(error) and (write is brokers.yahoo or not seed % 2)
        else:
            assert shares(depot) == true_shares(account)
