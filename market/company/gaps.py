"""What a company's accounts lack, and what makes their figures a poor guide."""

import datetime as dt
from collections.abc import Iterator, Mapping

from ...core.catalogue import Business, FactId
from ...core.facts import Fact
from ..catalogue import fundamentals as ids
from ..catalogue import industries
from ..records import Records, Statement
from .accounts import OVERDUE_DAYS, Accounts
from .company import Company
from .multiples import earnings_per_share, owners_profit

_LATEST = {
    "quarter": (ids.REVENUE_LAST_QUARTER, ids.NET_INCOME_LAST_QUARTER),
    "year": (ids.REVENUE_LAST_YEAR, ids.NET_INCOME_LAST_YEAR),
}
_GROWTH = {"revenue": ids.REVENUE_GROWTH_YOY, "profit": ids.NET_INCOME_GROWTH_YOY}
# What such a business is judged by. None stands for a measure that no source here has.
_VITAL: dict[Business, dict[str, FactId | None]] = {
    "bank": {
        "net interest income": industries.NET_INTEREST_INCOME,
        "credit provisions": industries.CREDIT_LOSS_PROVISION,
        "loans and deposits": industries.LOANS_TO_DEPOSITS,
        "tangible book value": industries.PRICE_TO_TANGIBLE_BOOK,
        "regulatory capital (CET1)": None,
        "bad loans": None,
    },
    "insurer": {
        "the loss ratio (claims or medical costs over premiums)": industries.LOSS_RATIO,
        "premiums": industries.PREMIUM_GROWTH,
        "reserves": None,
    },
    "reit": {
        "funds from operations": industries.FFO_TTM,
        "debt": industries.DEBT_TO_ASSETS,
        "occupancy": None,
    },
}
# A quarter, and the two weeks after which the earliest companies report on it.
_NEXT_RESULTS_DAYS = 91 + 14
ODD_BEFORE = "against an odd quarter a year before"
_CALLED = {"bank": "a bank or lender", "insurer": "an insurer", "reit": "a REIT"}


def cautions_in(facts: Mapping[str, Fact], day: dt.date) -> Iterator[str]:
    """In a few words, what makes one company's fundamental facts a poor guide on `day`."""
    for span, results in _LATEST.items():
        end = next((facts[each].date for each in results if each in facts), None)
        if end and (day - end).days > OVERDUE_DAYS[span]:
            yield f"old accounts, to {end}"
    if ids.ODD_QUARTER_EPS in facts or ids.ODD_QUARTER_NET_INCOME in facts:
        usual = facts.get(ids.PE_NORMALISED)
        yield f"odd quarter{f' (P/E {usual.value:.1f}x at its usual margin)' if usual else ''}"
    flawed = [name for name, id in _GROWTH.items() if id in facts and ODD_BEFORE in facts[id].text]
    if flawed:
        yield f"{' and '.join(flawed)} growth is {ODD_BEFORE}"


def gaps_in(company: Company, accounts: Accounts, day: dt.date) -> Iterator[str]:
    """Warnings about newer periods or figures that the source lacks."""
    latest, source = accounts.latest, company.statements.source
    if accounts.is_overdue(day):
        yield (
            f"The newest statement from {source} is for the {latest.span} to "
            f"{latest.period_end}. A later one is probably missing."
        )
    yield from _incomplete(company.statements, latest)
    yield from _restated_alone(source, accounts)
    if (year := accounts.trailing_year("revenue")) and (latest.period_end - year.end).days > 45:
        bases = {
            s.origins["revenue"].basis for s in accounts.statements[:6] if "revenue" in s.origins
        }
        yield (
            f"Revenue is restated for only some quarters so far, so its twelve months and the "
            f"ratios on it are for the year to {year.end}, as then filed."
            if len(bases) > 1
            else f"A quarter is missing from {source}, so twelve-month figures and the ratios on "
            f"them are for the year to {year.end}, not to {latest.period_end}."
        )


def quarter_behind(end: dt.date, day: dt.date) -> str | None:
    """For accounts whose last quarter closed on `end`. Results come weeks before their filing."""
    if (day - end).days <= _NEXT_RESULTS_DAYS:
        return None
    return (
        f"The accounts end on {end}, and another quarter has ended since. If its results are out, "
        "the price knows them, and the growth, margins and multiples here do not."
    )


def missing_measures(company: Company, accounts: Accounts, facts: list[Fact]) -> list[str]:
    return [*_unvalued(company, accounts), *_lacking(company, facts)]


def _unvalued(company: Company, accounts: Accounts) -> Iterator[str]:
    """Why the commonest ratios are missing, where the price is not the cause."""
    source, multiples = company.statements.source, company.multiples
    if company.price is None:
        return
    if accounts.shares is None:
        yield f"No market value, and no ratio on it: {source} has no sound count of shares."
    if accounts.business not in ids.PE_TTM.declaration.suits:
        return
    eps = earnings_per_share(accounts)
    if not eps and (stated := accounts.trailing_year("eps_diluted")):
        yield (
            f"Earnings per share for the year to {stated.end} are older than net income, or on a "
            "very different count of shares. The P/E and earnings yield use net income instead."
        )
    if ids.PE_TTM in multiples:
        return
    if not (earned := eps or owners_profit(accounts)):
        yield f"No P/E: {source} does not give twelve recent months of net income."
    elif earned.value <= 0:
        yield f"No P/E: the year to {earned.end} shows no profit."


def _lacking(company: Company, facts: list[Fact]) -> Iterator[str]:
    known = {fact.id for fact in facts}
    if vital := _VITAL.get(company.business):
        missing = ", ".join(name for name, fact_id in vital.items() if fact_id not in known)
        yield (
            f"{company.instrument.ticker} is measured as {_CALLED[company.business]}. "
            f"Missing from {company.statements.source}: {missing}."
        )


def _restated_alone(source: str, accounts: Accounts) -> Iterator[str]:
    """A typed file does not say which other periods are on a restated row's basis."""
    for each in accounts.statements:
        if each.origins or (accounts.latest.period_end - each.period_end).days > 2 * 365:
            continue
        now, was = each.values.get("revenue"), [*each.versions][-1].values.get("revenue")
        if now and was and abs(now / was - 1) > 0.01:
            yield (
                f"{source} restates revenue to {each.period_end} by {now / was - 1:+.1%}. Growth "
                "and twelve-month sums take each period's newest row, so restate the periods "
                "around it too if they are on the old basis."
            )
            return


def _incomplete(statements: Records[Statement], latest: Statement) -> list[str]:
    """A vendor may publish a period's revenue or profit before the rest of its accounts."""
    earlier = (s for s in statements.items if s.span == latest.span and s is not latest)
    before = next(earlier, latest)
    missing = [item for item in before.values if item not in latest.values]
    if not {"revenue", "net_income"}.intersection(missing):
        return []
    return [
        f"{statements.source} lacks these for the {latest.span} to {latest.period_end}: "
        f"{', '.join(missing).replace('_', ' ')}. Figures that need them are left out, or are "
        "for the earlier period that they name."
    ]
