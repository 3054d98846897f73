"""The dates in a text, against those that its facts give and against the run's own."""

import datetime as dt
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from ..facts import Fact
from .evidence import Evidence
from .later_dates import WrittenDate, later_mentions, written_dates
from .quantities import words_of
from .verdict import Finding
from .vocabulary import MODAL, SENTENCE_END

_PLANNED = re.compile(
    r"\b(?:due|expect\w*|schedul\w+|next|upcoming|ahead|until|by|before|through|into|plans?|likely"
    r"|guid\w+|outlook|forecasts?|targets?|horizon|if|unless|watch\w*|await\w*|pending"
    r"|set (?:for|to))\b"
)
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_HAPPENED = re.compile(
    r"\b(?:announced|reported|said|cut|raised|confirmed|was|were|had|filed|fell|rose|agreed|won"
    r"|launched|signed|closed|completed|approved|resigned|acquired|posted|jumped|dropped)\b"
)
_QUARTER_BEFORE = re.compile(r"(?:quarter|year|months) (?:to|end\w+(?: in| on)?) $")
_QUARTER_AFTER = re.compile(r"[ -]quarter")
_OF_A_FILING = re.compile(r" (?:(?:annual|quarterly) report|10-[KQ]|filing)\b")
_DAYS_INTO_A_MONTH = 6
_EVENT_IN = re.compile(r"\b(?:in|last|during) (?:\w+[ -])?$")
_WINDOW_START = re.compile(r"\b(?:since|from) (?:\w+[ -])?$")


def date_findings(text: str, cited: Sequence[Fact] | None, evidence: Evidence) -> Iterator[Finding]:
    """`cited` is None for prose, whose dates may be those of any fact."""
    if (today := evidence.today) is None or not (dates := list(written_dates(text))):
        return
    sources = list(evidence.facts.values()) if cited is None else cited
    texts = [fact for fact in cited or () if fact.quoted]
    later = {mention.end for mention in later_mentions(text, today)}
    for date in dates:
        span, written = (date.start, date.end), text[date.start : date.end]
        if not date.month and date.end not in later:
            continue
        # The end of a period is the one in a fact's note, and not the day of its statement.
        ends_a_period = _QUARTER_BEFORE.search(text[: date.start].lower()) is not None
        if _is_among(date, _dates_of(sources, ends_a_period)):
            yield Finding(*span, "verified")
        elif date.end in later:
            needs_a_text = date.day and texts and not _is_among(date, _days_reported(texts))
            if _is_planned(text, date) and not needs_a_text:
                yield Finding(*span, "unchecked", f"{written} is a forecast.")
            else:
                reason = f"{written} is after the run's date, and no cited fact announces it."
                yield Finding(*span, "withheld", f"{reason} Drop it.")
        elif not evidence.english or _is_excused(text, date, sources, bool(texts), evidence):
            if not _is_among(date, [_written(today)]):
                yield Finding(*span, "unchecked", f"No cited fact gives {written}.")
        else:
            dated = "".join(f"; {fact.id} is of {fact.date}" for fact in texts if fact.date)
            reason = f"{written} is in no {'fact' if cited is None else 'cited fact'}{dated}."
            yield Finding(*span, "withheld", f"{reason} Correct it, or drop it.")


def _is_excused(
    text: str, date: WrittenDate, sources: Sequence[Fact], cites_text: bool, evidence: Evidence
) -> bool:
    """A date that a careful reader could have worked out, or have taken from another fact."""
    before, after = text[: date.start].lower(), text[date.end :]
    computed = [fact for fact in evidence.facts.values() if not fact.quoted]
    if _QUARTER_BEFORE.search(before) or _QUARTER_AFTER.match(after):
        reported = list(_periods_reported(sources)) or _periods_reported(computed)
        return _is_among(date, reported) or (cites_text and not date.day)
    if _WINDOW_START.search(before) and not (cites_text and date.day):
        return True
    if date.day and not cites_text and _OF_A_FILING.match(after):
        return _is_among(date, _dates_of(evidence.facts.values()))
    if date.day:
        others = [] if cites_text else [*_dates_of(computed), *_periods_reported(computed)]
        return _is_among(date, [*_days_reported(sources), *others])
    # A month alone is held only against a text, and only as the time of an event.
    if not (cites_text and _EVENT_IN.search(before)) or _is_planned(text, date):
        return True
    return not date.year and _is_among(date, _dates_of(evidence.facts.values()))


def _is_planned(text: str, date: WrittenDate) -> bool:
    start = max((m.end() for m in SENTENCE_END.finditer(text, 0, date.start)), default=0)
    end = next((m.end() for m in SENTENCE_END.finditer(text, date.end)), len(text))
    # "On 4 August it cut its guidance" tells of an event, whatever else it looks ahead to.
    if _HAPPENED.search(text, start, end):
        start, end = max(start, date.start - 40), date.start
    elif not date.month:
        return True
    return bool(MODAL.search(text, start, end) or _PLANNED.search(text[start:end].lower()))


def _is_among(date: WrittenDate, known: Iterable[WrittenDate]) -> bool:
    return any(
        (not date.year or not other.year or date.year == other.year)
        and (date.month == other.month if date.month else date.year == other.year)
        and (not date.day or date.day == other.day)
        for other in known
    )


def _dates_of(facts: Iterable[Fact], notes_first: bool = False) -> Iterator[WrittenDate]:
    for fact in facts:
        if fact.date and not (notes_first and _dates_in(fact.note)):
            yield _written(fact.date)
        yield from _dates_in(words_of(fact))


@lru_cache(maxsize=1024)
def _dates_in(text: str) -> tuple[WrittenDate, ...]:
    return tuple(written_dates(text))


def _periods_reported(facts: Iterable[Fact]) -> Iterator[WrittenDate]:
    """The ends of the periods that facts cover, and the same days a year before."""
    for date in (date for fact in facts for date in _dates_in(words_of(fact))):
        yield from (date, date._replace(year=date.year and date.year - 1))
        # A quarter of 13 weeks that ends on 1 July is the June quarter.
        if date.month and date.day and date.day <= _DAYS_INTO_A_MONTH:
            yield date._replace(year=None, month=date.month - 1 or 12, day=None)


def _days_reported(facts: Iterable[Fact]) -> Iterator[WrittenDate]:
    """An article may tell of the day before, or of a day that it names by its weekday."""
    for fact in facts:
        if fact.quoted and (day := fact.date):
            named = [n for n, name in enumerate(_WEEKDAYS) if name in fact.text.lower()]
            steps = [-1, *(step for step in range(-6, 7) if (day.weekday() + step) % 7 in named)]
            yield from (_written(day + dt.timedelta(step)) for step in steps)


def _written(day: dt.date) -> WrittenDate:
    return WrittenDate(day.year, day.month, day.day, 0, 0)
