"""Finding a report's figures that have no source, and its dates after the analysis date."""

import datetime as dt
import re
from bisect import bisect_left

from ..core.checks.extract import Figure, find_figures
from ..core.checks.later_dates import later_mentions
from ..core.checks.verdict import MARK
from ..core.errors import clip
from ..core.facts import PERCENT
from .packet import LaterDate, StatedTerms
from .report import ParsedReport
from .sentences import sentences

MOST = 12
_FORWARD = re.compile(
    r"\b(?:will|upcoming|scheduled|expected|next|due|ahead|until|expir\w+|payable|watch)\b"
    r"|将|预计|计划|即将",
    re.IGNORECASE,
)
_NAMES_A_SOURCE = re.compile(r"https?://|according to|\bsource:|来源|根据|据.{1,12}报道", re.I)
# The decision's own orders and sizes, which no source could hold.
_PROPOSES = re.compile(
    r"\b(?:tranche|allocat\w+|limit orders?|in reserve|size|sizing|portion|confidence|levels:)"
    r"|仓位|置信度",
    re.IGNORECASE,
)


def unsourced_figures(report: ParsedReport, terms: StatedTerms) -> list[str]:
    """Figures of the decision that no analyst's section holds, in a sentence that names no source.

    A figure that is found is traced, not proved: the analyst may have made it up.
    """
    known: dict[bool, list[float]] = {True: [], False: []}
    known[False] += filter(None, (terms.entry_price, terms.stop_loss, terms.price_target))
    for section in report.of("analyst"):
        for sentence in sentences(section.text):
            for figure in find_figures(sentence):
                known[figure.unit == PERCENT] += [size for size, _ in figure.readings[:1]]
    for sizes in known.values():
        sizes.sort()
    found: dict[str, str] = {}
    for sentence in sentences(report.decision_text):
        if _NAMES_A_SOURCE.search(sentence) or _PROPOSES.search(sentence):
            continue
        for figure in find_figures(sentence):
            marked = sentence[figure.end :].startswith(f" {MARK}")
            if marked or not _is_among(figure, known[figure.unit == PERCENT]):
                found.setdefault(figure.text, _around(sentence, figure.start, figure.end))
        if len(found) >= MOST:
            break
    return [f'{figure}, in "{context}"' for figure, context in found.items()][:MOST]


def later_dates(report: ParsedReport, analysis_date: dt.date) -> list[LaterDate]:
    """Each full date after the analysis date, once. Those told as past come first."""
    found: dict[dt.date, LaterDate] = {}
    for section in report.sections:
        # Headings count here: "Report as of ...".
        for sentence in sentences(section.text.replace("#", "")):
            for mention in later_mentions(sentence, analysis_date):
                date = mention.full_date
                if date and (date not in found or found[date].forward_looking):
                    found[date] = LaterDate(
                        date=date,
                        section=section.title,
                        text=_around(sentence, mention.start, mention.end),
                        forward_looking=bool(_FORWARD.search(sentence)),
                    )
    return sorted(found.values(), key=lambda each: (each.forward_looking, each.date))[:MOST]


def _is_among(figure: Figure, sizes: list[float]) -> bool:
    """Rounded, or cut short: 287.6 is quoted as 288 and as 287."""
    if not figure.readings:
        return True
    size, step = figure.readings[0]
    index = bisect_left(sizes, size - step * 0.500001)
    return index < len(sizes) and sizes[index] < size + step * 0.999999


def _around(sentence: str, start: int, end: int) -> str:
    begin = sentence.rfind(" ", 0, max(0, start - 60)) + 1
    if start - begin > 120:
        begin = start
    return ("…" if begin else "") + clip(sentence[begin:], end - begin + 60)
