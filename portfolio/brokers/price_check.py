"""Whether the listing that values a holding has the prices that the file gives for it."""

from ..money import format_shares, times_apart
from ..quotes import Quote
from .contents import Movement
from .costs import Converter

# A stated price this many times above or below the market's is of other shares than ours.
_FAR = 1.9
# From here on the holding's value would be nonsense: pence taken for pounds, or another security.
_ABSURD = 30


def doubts_about_listing(row: Movement, quote: Quote, converter: Converter) -> list[str]:
    """Warnings. Raises if the two prices are too far apart for any move to explain."""
    named, notes = row.security.currency, []
    if named and quote.currency not in (None, named):
        times = _times_across_currencies(row, quote, converter)
        unchecked = " Their prices could not be compared." if times is None else ""
        notes.append(
            f"The file has {row.security} in {named}. It is valued by its listing {quote.ticker}, "
            f"in {quote.currency}.{unchecked}"
        )
    else:
        stated = converter.quoted(row.last_price, row, quote)
        times = stated and stated * float(quote.scale / quote.local_price)
        # A list with no currencies may quote London in pence.
        if times and not named and times_apart(times * float(quote.scale)) < _FAR:
            return []
    if not times or times_apart(times) < _FAR:
        return notes
    gap = f"{row.security} at {times:.3g} times the market's price of {quote.ticker}."
    if times_apart(times) >= _ABSURD:
        raise converter.file.error(
            row.line,
            f"This prices {gap} If that listing is not quoted in {quote.instrument.currency}, "
            "correct its currency in instruments.csv. If it is another security, give the right "
            "ticker in symbols (--symbol OLD=NEW). If it has split since, export the file again.",
        )
    check = "Check that it is the same security, and has not split since the export."
    return [*notes, f"Line {row.line} prices {gap} {check}"]


def doubts_about_shares(row: Movement, quote: Quote, converter: Converter) -> list[str]:
    """Whether a position's shares fit its stated value, and its cost the day it was bought."""
    if row.effect != "held" or not row.shares:
        return []
    shares = f"{format_shares(row.shares)} {quote.ticker}"
    # Elsewhere a value may be in the account's currency, or in pence.
    if row.value and quote.currency == converter.currency and quote.scale == 1:
        worth = row.shares * quote.local_price
        if times_apart(abs(float(row.value / worth))) >= _FAR:
            return [
                f"Line {row.line} values {shares} at {row.value:,.2f}, and the market at "
                f"{worth:,.2f}. Check the number of shares."
            ]
    paid, bar = converter.outlay(row, quote).local, row.day and quote.prices.on(row.day)
    if paid and bar:
        times = float(paid / row.shares / quote.scale) / bar.close
        if times_apart(abs(times)) >= _FAR:
            return [
                f"On line {row.line}, {shares} cost {times:.3g} times their close of {row.day}. "
                "If it has split since, give today's number of shares."
            ]
    return []


def _times_across_currencies(row: Movement, quote: Quote, converter: Converter) -> float | None:
    """At the latest rates, which are near enough for gaps of this size."""
    rates = {code: each.latest for code, each in converter.conversions.items()}
    rates[converter.currency] = 1
    theirs, ours = rates.get(row.security.currency or ""), rates.get(quote.currency or "")
    if not (theirs and ours):
        return None
    if row.last_price:
        return float(row.last_price / quote.local_price) * theirs / ours
    if not (row.price and row.day and (bar := quote.prices.on(row.day))):
        return None
    # A row may be in the shares of its day, or restated for later splits.
    times = float(row.price / quote.scale) * theirs / ours / bar.close
    return min(times, times / quote.prices.split_factor(row.day), key=times_apart)
