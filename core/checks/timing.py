"""Whether the period or the date that a sentence gives a figure is that of its fact."""

import datetime as dt
import re
from collections.abc import Sequence

from ..catalogue import Declaration, Unit
from .durations import DAY, QUARTER, YEAR, Duration, durations_in, is_year_on_year, lengths_of
from .extract import Figure
from .later_dates import MONTHS
from .quantities import Known
from .sentence import Sentence

_AS_IT_WAS = re.compile(
    r"\b(?:from|versus|vs|against|compared|than|prior|previous\w*|earlier|last year"
    r"|above|below)\b"
)
_A_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_WAS = re.compile(r"\b(?:was|were|had)\b")
# A period that opens a clause dates it: "A year ago it was", "The December quarter made".
_OPENS = re.compile(r"(?:^|[,;:] |\b(?:but|while|and) )(?:in )?(?:th(?:e|is) (?:\w+ )?)?$")
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_YEARLY = re.compile(r" (?:a|per) year\b(?! (?:ago|earlier|before))")
_IN_A_QUARTER = re.compile(r"\bin (?:the|a) (?:\w+ )?quarter$")
_IN_A_YEAR = re.compile(r" (?:in|for) (?:fiscal )?20\d\d\b(?!['’])")
_WHEN = re.compile(
    rf"\b(?:(?P<month>{'|'.join(MONTHS).lower()})[a-z]* |fy ?)?"
    r"(?P<year>(?<![\d$.,])20\d\d|(?<=fy)\d\d)\b(?![.,]\d)"
)
_WHEN_AFTER = re.compile(rf" (?:in|for) (?:the |fiscal )*{_WHEN.pattern}")
# "A ten-year best" is the best in that time, and not a figure for all of it.
_AN_EXTREME = re.compile(r" (?:best|worst|high|low|peak|trough|record)\b")
_MID_YEAR = 6
_FORWARD = re.compile(r" (?:forward|next year['’]s|expected|estimated|forecast)\b")
_OVER_A_STRETCH = re.compile(
    r" (?:(?:over|across|for|on) the (?:whole|past|last|month|week|quarter)"
    r"|(?:in|over) (?:a|one) (?:single )?(?:week|month|quarter))"
)
_DATES_A_VALUE = re.compile(r"\b(?:on|at|as of|(?:quarter|years?|months) (?:to|end\w+)) $")
# With these, a date is that of a report or of another event, and not the figure's own.
_OF_ANOTHER_DAY = re.compile(
    r"\b(?:report\w*|fil\w+|10-[kq]|said|publish\w+|releas\w+|announc\w+|results|since|after"
    r"|before|from|than|of the)\b(?! then)"
)
# A quarter of 13 weeks may end a few days either side of the month's end.
_NEAR_THE_END = 7
# The most characters that a period may lead its figure by.
_LEAD = 35


def has_its_period(sentence: Sentence, figure: Figure, declared: Declaration) -> bool:
    span = (0, len(sentence.text)) if sentence.is_listed(figure) else sentence.clause(figure.start)
    periods = [*sentence.periods_in(*span), *_leading_periods(sentence, figure)]
    return any(period.fits(declared.period) for period in periods)


def other_period(
    sentence: Sentence, figure: Figure, declared: Declaration, note: str
) -> list[Duration] | None:
    """The periods that the sentence gives in place of the fact's. None if it gives no other."""
    period = declared.period
    # A note may give the window that a setting chose, or that a statement covers.
    noted = {each.lengths for each in durations_in(note) if "missing" not in note}
    if not (period.label or noted):
        return None
    if sentence.is_listed(figure):
        attached, near = [], _periods_in_turn(sentence, figure)
    else:
        attached, near = periods_near(sentence, figure, declared)
    if not period.label:
        given = [p for p in (*attached, *near) if not _AN_EXTREME.match(sentence.lowered, p.end)]
        return [] if _is_not_as_noted(figure, declared, noted, given) else None
    if period.is_earlier:
        if any(each.fits(period) for each in attached):
            return None
        # "In the quarter before" is not a year ago.
        if others := [each for each in attached if each.is_earlier or each.is_sequential]:
            return others
        return [] if _is_given_as_current(sentence, figure, declared) else None
    if _is_a_quarter_as_a_year(sentence, figure, declared, noted):
        return [Duration(figure.end, figure.end, (YEAR,))]
    if declared.unit is Unit.MULTIPLE and _FORWARD.match(sentence.lowered, figure.end):
        return None if "forward" in period.names else []
    # In "14% a year over five years", the first period is only that of the rate.
    if _YEARLY.match(figure.after):
        attached = [each for each in attached if each.start > figure.end + len(" per ")]
    if any(
        each.fits(period) or (each.lengths in noted and not each.is_earlier)
        for each in attached or near
    ):
        return None
    for each in attached or near:
        alike = sentence.evidence.lexicon.other_periods(declared)
        others = [other for other in alike if not other.period.is_earlier]
        is_plain = each in attached or _is_plainly_its(sentence, figure, declared, each)
        if each.is_earlier:
            is_other = is_plain and not declared.signed
        else:
            is_other = any(each.fits(other.period) for other in others) or (
                is_plain and _is_another_window(each, [declared, *others])
            )
        if is_other:
            return [each]
    return None


def _is_plainly_its(
    sentence: Sentence, figure: Figure, declared: Declaration, period: Duration
) -> bool:
    """Whether a period that is not attached to the figure still dates it."""
    text = sentence.lowered
    opens = bool(_OPENS.search(text, 0, period.start))
    if period.is_earlier:
        return opens
    if declared.unit is Unit.MONEY:
        # "The quarter produced $9B", "it spent $9B on shares in the March quarter".
        is_the_subject = opens and text[period.start : period.end] == "quarter"
        is_the_subject = is_the_subject and period.end < figure.start
        return is_the_subject or bool(_IN_A_QUARTER.search(text, 0, period.end))
    # "Up 5% from the previous quarter", for a year's change.
    return is_year_on_year(declared.period) and not period.lengths and bool(figure.direction)


def is_of_one_session(known: Known) -> bool:
    return any(each.lengths == (DAY,) for each in durations_in(known.fact.note))


def has_its_years(sentence: Sentence, figure: Figure, known: Known) -> bool:
    """Whether its clause has the span of years in the fact's note, which few facts share."""
    noted = {each.lengths for each in durations_in(known.fact.note) if each.lengths > (YEAR,)}
    periods = sentence.periods_in(*sentence.clause(figure.start))
    return any(each.lengths in noted for each in periods)


def is_in_its_year(sentence: Sentence, figure: Figure, known: Known) -> bool | None:
    """For a past period of the accounts. None if the figure is given no year or month."""
    assert known.column is not None
    span, year, month = known.column
    if sentence.is_listed(figure):
        return None
    said = _WHEN_AFTER.match(sentence.lowered, figure.end)
    start, end = sentence.clause(figure.start)
    if not said and len(sentence.figures_in(start, end)) == 1:
        alone = list(_WHEN.finditer(sentence.lowered, start, end))
        said = alone[0] if len(alone) == 1 else None
    if not said or sentence.lowered.endswith(("since ", "from ", "than ", "on "), 0, said.start()):
        return None
    given = int(said["year"]) % 2000 + 2000
    if span == "fy":
        # A year that ends by June may go by the name of the one before.
        return given == year or (given == year - 1 and month <= _MID_YEAR)
    if not said["month"]:
        # A quarter may be named by its fiscal year.
        return abs(given - year) <= 1
    # One of 13 weeks may end on the first days of the next month.
    return 12 * (year - given) + month - (MONTHS.index(said["month"].title()) + 1) in (0, 1)


def has_another_date(sentence: Sentence, figure: Figure, known: Known) -> bool:
    """Whether the figure is put on a day, or in a quarter, that is not the one in its note."""
    noted = [dt.date.fromisoformat(day) for day in _ISO_DAY.findall(known.fact.note)]
    if not noted:
        return False
    start, end = sentence.clause(figure.start)
    if sentence.lowered.startswith(", on ", end):
        end = sentence.clause(end)[1]
    dates = [date for date in sentence.dates if start <= date.start < end]
    if len(dates) != 1 or len(sentence.figures_in(start, end)) > 1 or not dates[0].month:
        return False
    lead = max(start, dates[0].start - _LEAD)
    if sentence.is_listed(figure) or _OF_ANOTHER_DAY.search(sentence.lowered, lead, end):
        return False
    [date], is_a_day = dates, is_of_one_session(known)
    before, after = sentence.lowered[: date.start], sentence.lowered[date.end :]
    if is_a_day:
        is_its_date = before.endswith((" on ", " in ")) and not after.startswith(" quarter")
    else:
        is_its_date = after.startswith((" quarter", "-quarter")) or _DATES_A_VALUE.search(before)
    if known.fact.date and (date.month, date.day) == (known.fact.date.month, known.fact.date.day):
        return False
    reach = 0 if is_a_day else _NEAR_THE_END
    days = [day + dt.timedelta(step) for day in noted for step in range(-reach, reach + 1)]
    return bool(is_its_date) and not any(
        date.month == day.month and date.day in (None, day.day) and date.year in (None, day.year)
        for day in days
    )


def _is_not_as_noted(
    figure: Figure, declared: Declaration, noted: set[tuple[int, ...]], given: Sequence[Duration]
) -> bool:
    """For a fact whose period is only in its note: "in one session", "quarter to 2025-03-29"."""
    if declared.unit not in (Unit.PERCENT, Unit.MONEY):
        return False
    if (DAY,) in noted:
        return bool(_OVER_A_STRETCH.match(figure.after))
    lengths = {each.lengths for each in given if each.lengths and not each.is_earlier} - {(DAY,)}
    # Any change may be said to be "on the year", or so much "a year".
    if declared.signed:
        lengths.discard((YEAR,))
    return bool(lengths) and lengths.isdisjoint(noted)


def _is_a_quarter_as_a_year(
    sentence: Sentence, figure: Figure, declared: Declaration, noted: set[tuple[int, ...]]
) -> bool:
    """ "Revenue was $188B in 2024", with no word of a quarter."""
    is_an_amount = declared.unit in (Unit.MONEY, Unit.PER_SHARE) and noted == {(QUARTER,)}
    in_a_year = _IN_A_YEAR.match(sentence.lowered, figure.end)
    return is_an_amount and bool(in_a_year) and not sentence.periods


def _is_another_window(given: Duration, declarations: Sequence[Declaration]) -> bool:
    """ "Today" and "year on year" may be said of any fact, and any period of a latest value."""
    if given.year_on_year or given.lengths == (DAY,):
        return False
    periods = [each.period for each in declarations]
    return any(is_year_on_year(each) or max(lengths_of(each), default=0) > 1 for each in periods)


def _is_given_as_current(sentence: Sentence, figure: Figure, declared: Declaration) -> bool:
    before = sentence.lowered[sentence.clause(figure.start)[0] : figure.start]
    if before.endswith(" to ") and " from " in sentence.lowered:
        return True
    has_its_time = any(each.fits(declared.period) for each in sentence.periods)
    if has_its_time or _tells_of_the_past(sentence, before):
        return False
    # "It is 7%, and was 8%", or "was 8% in 2024". Alone, "was 8%" tells of the latest report.
    is_past = len(sentence.figures) > 1 or _tells_of_the_past(sentence, sentence.lowered)
    return bool(sentence.labels(figure)) and not (_WAS.search(before) and is_past)


def _tells_of_the_past(sentence: Sentence, words: str) -> bool:
    today = sentence.evidence.today
    years = (int(year) for year in _A_YEAR.findall(words))
    return bool(_AS_IT_WAS.search(words)) or any(not today or year < today.year for year in years)


def periods_near(
    sentence: Sentence, figure: Figure, declared: Declaration
) -> tuple[list[Duration], list[Duration]]:
    """The periods attached to the figure or its name, and those that are merely in its clause."""
    start, end = sentence.clause(figure.start)
    names = [n for n in sentence.names_in(start, end) if sentence.figure_of(n) is None]
    own = [name for name in (*sentence.labels(figure), *names) if name.means(declared)]
    attached = [period for name in own for period in sentence.periods_of(name)]
    is_alone = len(sentence.figures_in(start, end)) == 1
    near = []
    for period in sentence.periods_in(start, end):
        led = sentence.name_led_by(period)
        if led and not any(name.start <= led.start < name.end for name in own):
            continue
        # In "4 of the week's 5", it is the period of the whole.
        if figure.after.startswith(" of ") and sentence.figures_in(period.end, period.end + 6):
            continue
        leads = re.fullmatch(r"[ :(]+", sentence.lowered[period.end : figure.start])
        if sentence.follows(period, figure.end) or leads:
            attached.append(period)
        elif is_alone:
            near.append(period)
    return attached, near or (_leading_periods(sentence, figure) if is_alone else [])


def _leading_periods(sentence: Sentence, figure: Figure) -> list[Duration]:
    """ "Over the past month, ..." dates the figure that comes next."""
    start = sentence.clause(figure.start)[0]
    if sentence.figures_in(0, start) or sentence.names_in(0, start) or start > _LEAD:
        return []
    return sentence.periods_in(0, start)


def _periods_in_turn(sentence: Sentence, figure: Figure) -> list[Duration]:
    """A list's own period if there is one for each of its figures, and otherwise any."""
    listed = [f for f in sentence.figures if f.unit == figure.unit and sentence.is_listed(f)]
    single = [
        Duration(period.start, period.end, (length,), period.is_earlier)
        for period in sentence.periods
        for length in period.lengths
    ]
    if len(single) == len(listed) > 1:
        return [single[listed.index(figure)]]
    return single if len(single) > 1 else []
