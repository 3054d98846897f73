"""What closes in US dollars show of a split: they traded on whole cents."""

import math
from collections.abc import Sequence

# The last closes are judged, and those before them confirm it.
BARS_JUDGED, BARS_CONFIRMING = 12, 120
_SPLITS = (1.5, *range(2, 101))
# A few closes are on half cents as they traded. After a split of two, half of them are.
_FEWEST_DIVIDED = 0.25
# Undoing a listed 3:2 or 5:4 in rounded closes leaves halves or quarters of a cent.
_QUARTERS = 4


def divisor_of(closes: Sequence[float], *, splits_listed: bool) -> float | None:
    """What whole cents were divided by to give these closes. None if no split explains them."""
    last = closes[-BARS_JUDGED:]
    parts = _QUARTERS if splits_listed else 1
    # Under a dollar, shares trade in fractions of a cent.
    if min(last) < 1 or _share_whole(last, parts) >= 0.9:
        return 1
    # A split divides every close before it, so the earlier ones must show it too.
    if _share_whole(closes, parts) > 1 - _FEWEST_DIVIDED:
        return 1
    # A file that was rounded to three decimals would pass for a split of ten.
    if splits_listed or not _are_unrounded(last):
        return None
    # Above a million cents, single precision cannot tell one cent from the next.
    visible = (ratio for ratio in _SPLITS if ratio * max(last) < 10_000)
    return next((ratio for ratio in visible if _share_whole(last, ratio) == 1), None)


def is_proved_by_cents(closes: Sequence[float]) -> bool:
    """Whether `divisor_of` is the only reading. Rounded closes are whole cents after any split."""
    last, divisor = closes[-BARS_JUDGED:], divisor_of(closes, splits_listed=False)
    if divisor is None or min(last) < 1 or not _are_unrounded(last):
        return False
    # After a reverse split, each is a multiple of its ratio.
    return math.gcd(*(round(close * divisor * 100) for close in last)) == 1


def _are_unrounded(closes: Sequence[float]) -> bool:
    has_tail = sum(abs(close - round(close, 4)) > 1e-9 for close in closes)
    return len(closes) == BARS_JUDGED and has_tail > len(closes) / 2


def _share_whole(closes: Sequence[float], times: float) -> float:
    """Of the closes times `times`, on whole cents to within single precision or six decimals."""
    whole = 0
    for close in closes:
        cents = close * times * 100
        whole += abs(cents - round(cents)) <= (close * 1.3e-7 + 6e-7) * times * 100
    return whole / len(closes)
