"""Fictional filings for the demo's companies, written from their generated accounts."""

import datetime as dt
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ..kinds.documents import Document, InMemory
from ..records import Item, Statement
from .base import known_after

SOURCE = "generated demo market"


@dataclass(frozen=True)
class _Story:
    trade: str
    # The first grows its share of revenue each year.
    segments: tuple[str, str]
    # Why each segment's revenue rises, and why it falls.
    causes: tuple[tuple[str, str], tuple[str, str]]
    supply: str


_STORIES = {
    "ANVIL.DEMO": _Story(
        "makes anvils from condensed cloud, and sells forging time by the hour to smiths",
        ("Forge Services", "Anvils"),
        (
            ("more smiths renting by the hour", "idle hours at the northern forges"),
            ("higher prices for storm-grade models", "smiths renting in place of buying"),
        ),
        "cumulus",
    ),
    "BRINE.DEMO": _Story(
        "produces brine on the far side of the Moon, and sells refined salts to battery makers",
        ("Refined Salts", "Raw Brine"),
        (
            ("a second refining line", "lower contract prices"),
            ("larger shipments to Earth", "missed launch windows"),
        ),
        "launch capacity",
    ),
    "QUILL.DEMO": _Story(
        "makes self-writing quills, and sells ink by subscription to offices and schools",
        ("Ink Subscriptions", "Quills"),
        (
            ("more subscribers in schools", "cancellations after a price rise"),
            ("demand for the eight-day model", "offices keeping their quills for longer"),
        ),
        "mainsprings",
    ),
    "VAULT.DEMO": _Story(
        "is a bank that provides loans to origami workshops, and stores their savings folded",
        ("Safekeeping", "Lending"),
        (
            ("more vaults let by the month", "vaults that stood empty"),
            ("larger loans at higher rates", "workshops repaying early"),
        ),
        "vault paper",
    ),
    "KITE.DEMO": _Story(
        "makes kites that fly indoors, and sells bottled wind to their owners",
        ("Bottled Wind", "Kites"),
        (
            ("more owners buying refills", "owners opening a window"),
            ("a wet summer", "lower ceilings in new homes"),
        ),
        "string",
    ),
    "LOOM.DEMO": _Story(
        "makes cloth from moonbeams, and sells tailoring to lamplighters",
        ("Tailoring", "Cloth"),
        (
            ("more orders for night uniforms", "lamplighters mending their own"),
            ("a run of clear nights", "cloud over the mills"),
        ),
        "silver thread",
    ),
}
# Each annual report has three, so it adds one and drops one.
_RISKS = (
    (
        "We depend on one supplier of {supply}.",
        "In {year}, it was closed for nine days by a strike.",
    ),
    ("Tariffs may raise our costs.", "In {year}, a levy of 12% was announced on imported gears."),
    ("A rival may copy our patents.", "In {year}, a competitor was sued over a lookalike product."),
    ("Our largest customer may leave.", "In {year}, that buyer was acquired, and began a review."),
    ("Regulators may limit our licences.", "In {year}, an inquiry was opened into our permits."),
)


def demo_filings(ticker: str, name: str, statements: Sequence[Statement]) -> Iterator[Document]:
    """`statements` are quarters, oldest first. Each filing uses only those up to its own."""
    if ticker not in _STORIES:
        return
    quarters = [each for each in statements if each.span == "quarter"]
    for at, quarter in enumerate(quarters[4:], 4):
        assert quarter.known_at
        story, day = _STORIES[ticker], quarter.known_at.date() - dt.timedelta(days=1)
        item = f"# Item 2.02 Results of Operations\n\nOn {day}, {name} announced its results."
        release = _release(name, story, quarter, quarters[at - 4])
        yield _filing("8-K", day, item, ("2.02",), release)
        if quarter.period_end.month == 12 and at >= 7:
            report = _annual_report(
                name, story, quarters[at - 3 : at + 1], quarters[at - 7 : at - 3]
            )
            annual = _filing("10-K", day + dt.timedelta(days=14), report)
            yield replace(annual, xbrl=_xbrl(story, quarters[at - 7 : at + 1]))
        if quarter.period_end.month == 6:
            later = day + dt.timedelta(days=40)
            item = (
                f"# Item 1.01 Entry into a Material Definitive Agreement\n\nOn {later}, {name} "
                f"signed an agreement that fixes its price for {story.supply} for twelve months."
            )
            yield _filing("8-K", later, item, ("1.01",))


def _filing(
    form: str, day: dt.date, text: str, items: tuple[str, ...] = (), release: str = ""
) -> Document:
    title = f"{form} (fictional)"
    files = InMemory(text.encode(), [("EX-99.1", release.encode())] if release else [])
    return Document(f"{day}_{form}", title, form, day, known_after(day), SOURCE, files, items)


def _release(name: str, story: _Story, now: Statement, before: Statement) -> str:
    revenue, profit = now.values["revenue"], now.values["net_income"]
    return (
        f"# {name} reports on the quarter to {now.period_end}\n\n"
        f"{_change('Revenue', revenue, before.values['revenue'])}. Net income was "
        f"{_money(profit)}, or ${now.values['eps_diluted']:.2f} per diluted share.\n\n"
        f"{_segments(story, revenue, before.values['revenue'], now.period_end.year)}\n\n"
        f"# Outlook\n\nFor the next quarter, we expect revenue of {_money(revenue * 0.98)} to "
        f"{_money(revenue * 1.04)}."
    )


def _annual_report(
    name: str, story: _Story, year: Sequence[Statement], before: Sequence[Statement]
) -> str:
    number = year[-1].period_end.year
    risks = (_RISKS[(number - age) % len(_RISKS)] for age in range(3))
    risk_text = "\n\n".join(
        f"## {heading} {event}".format(supply=story.supply, year=number - age)
        for age, (heading, event) in enumerate(risks)
    )
    rows = [
        f"{label} | {_total(year, item) / 1e6:,.0f} | {_total(before, item) / 1e6:,.0f}"
        for label, item in _LINES
        if item in year[-1].values
    ]
    revenue, earlier = _total(year, "revenue"), _total(before, "revenue")
    return (
        f"# Item 1. Business\n\n{name} {story.trade}. We report two segments: "
        f"{' and '.join(story.segments)}. The company and this report are invented.\n\n"
        f"# Item 1A. Risk Factors\n\n{risk_text}\n\n"
        "# Item 7. Management's Discussion and Analysis\n\n"
        f"{_change(f'In {number}, revenue', revenue, earlier)}.\n\n"
        f"{_segments(story, revenue, earlier, number)}\n\n"
        "# Item 8. Financial Statements\n\n## Statement of Income\n\n"
        + "\n".join(f"| {row}" for row in (f"In millions | {number} | {number - 1}", *rows))
    )


_LINES: tuple[tuple[str, Item], ...] = (
    ("Revenue", "revenue"),
    ("Gross profit", "gross_profit"),
    ("Operating income", "operating_income"),
    ("Net income", "net_income"),
)


def _segments(story: _Story, revenue: float, before: float, year: int) -> str:
    share, earlier = _first_share(year), _first_share(year - 1)
    parts = ((revenue * share, before * earlier), (revenue * (1 - share), before * (1 - earlier)))
    return " ".join(
        f"{_change(f'{segment} revenue', now, then)}, due to {causes[now < then]}."
        for segment, causes, (now, then) in zip(story.segments, story.causes, parts, strict=True)
    )


def _first_share(year: int) -> float:
    return 0.35 + 0.01 * (year - 2021)


def _xbrl(story: _Story, quarters: Sequence[Statement]) -> bytes:
    """Two years' revenue, in all and by segment."""
    tags = ['<xbrli:unit id="usd">iso4217:USD</xbrli:unit>']
    for year in (quarters[:4], quarters[4:]):
        number = year[0].period_end.year
        share = _first_share(number)
        for name, part in zip(("", *story.segments), (1, share, 1 - share), strict=True):
            member = name.replace(" ", "")
            axis = 'dimension="us-gaap:StatementBusinessSegmentsAxis"'
            tags += [
                f'<xbrli:context id="{member}{number}">',
                member and f"<xbrldi:explicitMember {axis}>{member}</xbrldi:explicitMember>",
                f"<xbrli:startDate>{number}-01-01</xbrli:startDate>",
                f"<xbrli:endDate>{number}-12-31</xbrli:endDate></xbrli:context>",
                f'<ix:nonFraction name="us-gaap:Revenues" contextRef="{member}{number}" ',
                f'unitRef="usd">{_total(year, "revenue") * part:.0f}</ix:nonFraction>',
            ]
    return "".join(tags).encode()


def _change(subject: str, now: float, before: float) -> str:
    way = "increased" if now >= before else "decreased"
    return f"{subject} {way} {abs(now / before - 1):.1%} on the year to {_money(now)}"


def _total(quarters: Sequence[Statement], item: Item) -> float:
    return sum(quarter.values[item] for quarter in quarters)


def _money(amount: float) -> str:
    return f"${amount / 1e6:,.0f} million"
