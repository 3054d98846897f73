"""A company's history and valuation as Markdown, for a model or a terminal."""

from collections.abc import Iterator, Sequence

from ...core.catalogue import Declaration, FactId, Unit
from ...core.facts import Fact, format_amount, format_price, format_value
from ...core.formats.markdown import table
from ..catalogue import valuation as ids
from ..catalogue.business import COLUMNS
from ..catalogue.fundamentals import MARKET_CAP, PE_NORMALISED
from . import cash_flows
from .company import Company
from .financials import Financials
from .segments import slug
from .valuation import DISCOUNTS, TERMINAL_GROWTHS, Valuation

_MEASURED_AS = {
    "bank": ", measured as a bank",
    "insurer": ", measured as an insurer",
    "reit": ", measured as a REIT",
    "fund": ", a fund",
}


def financials_text(found: Financials, *, padded: bool = False) -> str:
    kind = _MEASURED_AS.get(found.business, "")
    parts = [f"{found.instrument}{kind}, as known on {found.date}. From {found.source}."]
    if found.periods:
        parts += [
            f"Amounts are in {found.currency or 'an unknown currency'}. Returns are on twelve "
            f"months. An id joins row and column: revenue.{found.periods[0].name}.",
            table(["", *(each.name for each in found.periods)], _rows(found), padded=padded),
        ]
    parts.append(_lines(found.measures))
    if segments := found.segments.items:
        rows = (
            (each.id, format_amount(each.revenue), _pct(each.share_pct), _pct(each.growth_pct, "+"))
            for each in segments
        )
        first = segments[0]
        parts += [
            f"Revenue in the {first.span} to {first.period_end}, from the {found.segments.source}. "
            f"Each kind divides the same revenue. Ids are as {first.id}.share_pct.",
            table(
                ["id", f"revenue_last_{first.span}", "share_pct", "growth_pct"], rows, padded=padded
            ),
        ]
    return "\n\n".join(filter(None, parts))


def _rows(found: Financials) -> Iterator[list[object]]:
    periods = found.periods
    yield ["period_end", *(each.period_end for each in periods)]
    yield ["filed", *(each.filed or "-" for each in periods)]
    if any(each.restated for each in periods):
        yield ["restated", *(each.restated or "-" for each in periods)]
    if any(each.odd for each in periods):
        yield ["odd", *("odd" if each.odd else "-" for each in periods)]
    for key in periods[0].values:
        values = [each.values[key] for each in periods]
        if any(value is not None for value in values):
            yield [key, *(_shown(COLUMNS[key][0].declaration, value) for value in values)]


def valuation_text(found: Valuation, suffix: str = "", *, padded: bool = False) -> str:
    """`suffix` is that of the scenarios' ids."""
    price = f"{format_price(found.price)} {found.instrument.currency or ''}".strip()
    sizes = (MARKET_CAP, ids.ENTERPRISE_VALUE, PE_NORMALISED)
    parts = [
        f"{found.instrument}{_MEASURED_AS.get(found.business, '')}, at {price} on {found.date}.",
        _lines([fact for fact in found.facts if fact.id in sizes]),
        *_multiples(found, padded),
        *_peers(found, suffix, padded),
        *_priced_in(found, padded),
        *_scenarios(found, suffix, padded),
        _lines([fact for fact in found.facts if fact.topic == ids.ESTIMATE_FACTS.topic]),
    ]
    return "\n\n".join(filter(None, parts))


def _multiples(found: Valuation, padded: bool) -> Iterator[str]:
    rows = [
        (
            fact_id,
            _shown(fact_id.declaration, each.value),
            _shown(fact_id.declaration, each.own_median),
            "-" if each.own_percentile is None else f"{each.own_percentile:.0f}",
            each.own_months or "-",
            _shown(fact_id.declaration, each.peer_median),
            each.peer_count or "-",
        )
        for fact_id, each in found.multiples.items()
    ]
    if rows:
        header = ["id", "now", "own median", "own percentile", "months", "peer median", "peers"]
        yield table(header, rows, padded=padded)
    if own := [
        id for id, each in found.multiples.items() if each.own_months and id in ids.COMPARED
    ]:
        yield f"Their ids are as {ids.OWN_MEDIAN[own[0]]} and {ids.OWN_PERCENTILE[own[0]]}."


def _peers(found: Valuation, suffix: str, padded: bool) -> Iterator[str]:
    group, compared = found.peers, [each for each in ids.COMPARED if each in found.multiples]
    others = "Nearest in size in its sector. They are of other industries, so are in no median."
    examples = []
    for title, companies in ((f"Peers: {group}.", group.peers), (others, group.neighbours)):
        shown = [each for each in compared if any(each in x.multiples for x in companies)]
        if shown:
            rows = (_peer_row(each, (MARKET_CAP, *shown)) for each in companies)
            yield title
            yield table(["peer", "industry", MARKET_CAP, *shown], rows, padded=padded)
            examples.append(f"peer.{slug(companies[0].instrument.ticker).upper()}.{shown[0]}")
    examples += [f"peer.median{suffix}.{each}" for each in compared if group.median(each)][:1]
    if examples:
        yield f"Their ids are as {' and '.join(examples)}."


def _peer_row(peer: Company, columns: Sequence[FactId]) -> list[str]:
    listing = peer.instrument
    cells = {
        fact_id: format_value(fact_id.declaration, measure.value, peer.currency or "")
        for fact_id, measure in peer.multiples.items()
    }
    return [listing.ticker, listing.industry or "-", *(cells.get(each, "-") for each in columns)]


def _priced_in(found: Valuation, padded: bool) -> Iterator[str]:
    if (start := found.start) is None:
        return
    implied = ids.IMPLIED_RETURN_ON_EQUITY if start.equity else ids.IMPLIED_GROWTH
    flow = "profit for common shares" if start.equity else "that cash"
    sentences = [
        f"Owners' cash is taken as {start.method}.",
        f"In the year to {start.end}, revenue was {format_amount(start.revenue)} "
        f"{found.currency or 'in an unknown currency'} and {flow} "
        f"{format_amount(start.cash_flow)}: a margin of {start.margin:.1%}.",
    ]
    if start.equity:
        sentences.append(f"Equity, less any stated preferred, is {format_amount(start.equity)}.")
    if start.shares:
        sentences.append(f"The market value is of {format_amount(start.shares)} shares.")
    yield " ".join([*sentences, cash_flows.CONVENTION])
    yield _lines([fact for fact in found.facts if fact.id == implied])
    if found.sensitivity:
        yield "Those rates are assumed, and the same for every company. At others, it would be:"
        cells = iter(_pct(row[implied]) for row in found.sensitivity)
        rows = [[f"{rate:.0%}", *(next(cells) for _ in TERMINAL_GROWTHS)] for rate in DISCOUNTS]
        header = ["discount", *(f"lasting growth {rate:.1%}" for rate in TERMINAL_GROWTHS)]
        yield table(header, rows, padded=padded)


def _scenarios(found: Valuation, suffix: str, padded: bool) -> Iterator[str]:
    rows = [
        (
            f"scenario.{slug(each.name)}{suffix}",
            "-" if each.value_per_share is None else format_price(each.value_per_share),
            _pct(each.upside_pct, "+"),
            _pct(each.growth_pct),
            _pct(each.margin_pct),
            each.years,
            _pct(each.discount_pct),
            _pct(each.terminal_growth_pct),
            _pct(each.terminal_share_pct),
        )
        for each in found.scenarios
    ]
    if rows:
        header = ["id", "value", "upside", "growth", "margin", "years", "discount"]
        header += ["lasting growth", "share of value from later years"]
        yield table(header, rows, padded=padded)
        yield (
            f"Each value is in {found.instrument.currency or 'the currency of the price'}, and "
            "rests on the assumptions in its row. The margin holds from the first year. A discount "
            f"rate that was not given is assumed to be {cash_flows.DISCOUNT:.0%}, whatever the "
            f"company. Their ids are as {rows[0][0]}.value and {rows[0][0]}.upside_pct."
        )


def with_warnings(text: str, warnings: Sequence[str]) -> str:
    return "\n".join([text, "", *(f"Warning: {warning}" for warning in warnings)]).rstrip()


def _lines(facts: Sequence[Fact]) -> str:
    return "\n".join(f"{fact.id}: {fact.text}" for fact in facts)


def _shown(declared: Declaration, value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:,.2f}" if declared.unit is Unit.PER_SHARE else format_value(declared, value)


def _pct(value: float | None, sign: str = "") -> str:
    return "-" if value is None else f"{value:{sign}z.1f}%"
