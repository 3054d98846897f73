"""Stories and large moves, on StockBench's real feed."""

import datetime as dt

import pytest

from tickerdesk.market.market import Market
from tickerdesk.market.moves import moves_in, news_from, with_stories
from tickerdesk.market.news.mentions import mention_of
from tickerdesk.market.news.stories import stories_in
from tickerdesk.market.records import Article, Instrument
from tickerdesk.market.snapshot import take_snapshot

from support.desk import open_services

NOON = dt.datetime(2025, 5, 6, 12, tzinfo=dt.UTC)
ACME = Instrument("ACME", "Acme Corp")
TOPICS = ["news", "sentiment", "fundamentals"]


@pytest.fixture
def services(tmp_path, stockbench):
    return open_services(tmp_path, data_dir=stockbench)


async def facts(services, ticker, date, horizon=None):
    as_of = await services.get(Market).as_of(ticker, date)
    snapshot = await take_snapshot(services, ticker, as_of, TOPICS, horizon)
    return {fact.id: fact for fact in snapshot.facts}


def stories(*titles, about=ACME, days_apart=0):
    """Each from an outlet of its own, the first the newest."""
    articles = [
        Article(title, "", f"Outlet {n}", None, NOON - dt.timedelta(days_apart * n))
        for n, title in enumerate(titles)
    ]
    return stories_in(articles, about)


async def test_results_lead_no_story_comes_twice_and_lists_come_last(services):
    found = await facts(services, "MSFT", "2025-05-06")
    texts = [fact.text for fact in found.values() if fact.topic == "news"]
    assert "Earnings Jump" in texts[0] and "earnings sends stock surging" in texts[0]
    for words in ("Windsurf", "Elon Musk"):
        assert sum(words.casefold() in text.casefold() for text in texts) == 1
    filler = ("Yacktman", "Fund Q1 2025 Commentary", "Dogs Of The Dow", "1-Minute", "Top 50")
    assert all(any(words in text for text in texts[-5:]) for words in filler)


async def test_a_collapse_is_a_fact_and_no_label_calls_it_a_rise(services):
    found = await facts(services, "UNH", "2025-04-21")
    for fact in (found["move.2.return_pct"], found["move_since_accounts_pct"]):
        assert round(fact.value, 1) == -22.4 and "2025-04-17" in fact.text
    assert "Worst Days" in found["move.2.stories"].text
    assert found["trend_1m_pct"].text == "+3.9%, no trend: a fitted line, while the price fell"
    # The quarter behind it was filed in May.
    assert (
        "2025-04-17"
        not in (await facts(services, "UNH", "2025-05-15"))["move_since_accounts_pct"].text
    )


async def test_a_move_has_the_story_of_its_day_even_after_larger_ones(services):
    market = services.get(Market)
    view = await market.view("UNH", await market.as_of("UNH", "2025-05-15"))
    since = dt.date(2025, 5, 12)
    moves, news = moves_in(await view.prices(), since), await news_from(view, since)
    last, before = with_stories(moves, news.items, view.calendar, await view.instrument())
    assert (last.date.day, round(last.change, 3), before.date.day) == (15, -0.109, 13)
    probe = last.stories[0]
    assert "criminal probe" in probe.title and "2 outlets" in probe.headline
    assert "Not Been Notified" in probe.other_titles[0]
    assert not any("Commentary" in story.title for story in last.stories)


async def test_a_long_horizon_reads_back_to_the_last_results(services):
    short, long = [await facts(services, "JPM", "2025-05-20", days) for days in (10, 252)]
    assert min(f.date for f in short.values() if f.topic == "news") >= dt.date(2025, 5, 13)
    leading = [long[f"news.{n}"] for n in range(1, 4)]
    assert any(fact.date.month == 4 and "Earnings" in fact.text for fact in leading)
    assert short["headline_count"] == long["headline_count"]


@pytest.mark.parametrize(
    ("ticker", "name", "named", "unnamed"),
    [
        ("JPM", "JPMORGAN CHASE & CO", "J.P. Morgan hires", "Morgan Stanley hires"),
        ("MCD", "MCDONALDS CORP", "McDonald’s sales fall", "Donald speaks"),
        ("PG", "PROCTER & GAMBLE Co", "P&G cuts jobs", "A PG rating"),
        ("V", "VISA INC.", "Payments giant (V) rises", "Student visa rules: Roe V Wade"),
        ("HD", "HOME DEPOT, INC.", "Home Depot's outlook", "Home sales slump"),
        ("AMZN", "AMAZON COM INC", "Amazon.com expands", "Amazonian drought"),
        ("SAP.DE", None, "SAP hebt Prognose an", "Tariffs sap demand"),
    ],
)
def test_a_company_is_known_by_the_names_that_headlines_use(ticker, name, named, unnamed):
    mention = mention_of(Instrument(ticker, name))
    assert mention.search(named) and not mention.search(unnamed)


def test_only_one_event_makes_one_story():
    deal = "Acme to acquire Widget Works for $2 billion"
    [story] = stories(deal, "Widget Works sold in $2 billion Acme takeover")
    assert len(story.outlets) == 2
    assert len(stories(deal, "Acme to acquire Bolt Labs")) == 2
    assert (
        len(stories("Big Bank upgrades Acme on demand", "Big Bank downgrades Acme on demand")) == 2
    )
    assert len(stories("Acme earnings beat", "Acme earnings beat again", days_apart=90)) == 2


@pytest.mark.parametrize(
    ("title", "genre"),
    [
        ("ROSEN Encourages Acme Investors to Secure Counsel in Securities Class Action", "filler"),
        ("Acme Presents at BofA Securities 2025 Healthcare Conference", "filler"),
        ("Acme's CFO To Update Shareholders At The Annual Technology Conference", "filler"),
        ("Acme warns of weak sales at investor conference", "report"),
        ("Acme sued by shareholders in class action", "report"),
    ],
)
def test_adverts_and_notices_are_filler(title, genre):
    assert stories(title)[0].genre == genre


def test_a_banks_view_of_others_is_not_news_of_the_bank():
    bank = Instrument("GS", "Goldman Sachs Group Inc", sector="Financials")
    titles = ("Goldman Sachs cuts oil forecast", "Goldman opens an office in Riyadh")
    assert [story.title for story in stories(*titles, about=bank)] == [*reversed(titles)]
