"""Whether a claim tells what its texts tell: of the same year or part, and going the same way."""

import re
from collections.abc import Iterator

from .extract import Figure
from .lexicon import Mention
from .matching import matches
from .quantities import in_texts, quantities_in
from .stated import Stated
from .verdict import Finding
from .vocabulary import MODAL, NEGATED, SENTENCE_END

_YEAR = re.compile(r"(?<![\w$.,])20[0-4]\d\b(?![.,]\d)")
_IN_A_YEAR = r" (?:in|for) (?:fiscal |the years )?(20\d\d)\b(?![-/–]\d)"
_YEAR_AFTER = re.compile(_IN_A_YEAR)
_YEARS_IN_TURN = re.compile(rf"{_IN_A_YEAR} and (20\d\d)")
_COLUMNS = re.compile(r"(20\d\d) against (20\d\d)\]")
_BASE_AFTER = re.compile(
    r" (?:(?P<yearly>from a year (?:ago|earlier)|year[- ](?:on|over)[- ]year|on the year)"
    r"|(?P<sequential>sequentially|(?:from|on) the (?:previous|prior) quarter"
    r"|quarter[- ](?:on|over)[- ]quarter))"
)
# A loss that rises is a profit that falls.
_INVERTED = re.compile(r"\b(?:loss|cost|expens|deficit|offset|headwind|impact)", re.IGNORECASE)
_CHANGED = re.compile(
    r"\b(\w+) (?:net )?(sale|revenue|margin|income|earning)s? (?:(?P<up>increased|rose|grew)"
    r"|decreased|fell|declined|shrank)\b"
)
_FORECASTS = r"(?: [\w'’&$-]+){0,4}? (?:target|guidance|outlook|forecast|dividend)"
_EXPECTED = r"(?: [\w'’&$-]+){0,4}? (?:estimate|expectation|forecast|consensus)"
# What a text may report, and its opposite.
_OPPOSITES = [
    (re.compile(first), re.compile(second))
    for first, second in (
        (r"\bupgrad\w+", r"\bdowngrad\w+"),
        (
            rf"\b(?:beat|top|exceed|surpass)\w*(?={_EXPECTED})",
            rf"\b(?:miss\w*|f[ae]lls? short)(?={_EXPECTED})",
        ),
        (
            rf"\b(?:rais|lift|hik|boost|increas)\w+(?={_FORECASTS})",
            rf"\b(?:lower|cut|slash|trim|reduc)\w*(?={_FORECASTS})",
        ),
    )
]


def told_otherwise(stated: Stated, figure: Figure) -> str | None:
    """What the cited texts say of a figure, if each place that has it differs from the claim."""
    texts = in_texts(fact.text for fact in stated.cited if fact.value is None)
    places = [(text, source) for each, source, text in texts if matches(figure, each)]
    differences = [_difference(stated, figure, *place) for place in places]
    return differences[0] if stated.evidence.english and places and all(differences) else None


def retelling_findings(stated: Stated) -> Iterator[Finding]:
    sentence = stated.sentence
    if not (source := " ".join(fact.text for fact in stated.cited if fact.value is None).lower()):
        return
    if stated.rests_on_texts:
        yield from _years(stated, source)
    if not (sentence.looks_ahead or NEGATED.search(sentence.lowered)):
        yield from _opposites(stated, source)
        yield from _changes(stated, source)


def _difference(stated: Stated, figure: Figure, text: str, source: Figure) -> str | None:
    claim = stated.sentence.text
    start = max((end.end() for end in SENTENCE_END.finditer(text, 0, source.start)), default=0)
    own, theirs = _year_of(claim, figure), _year_of(text, source)
    if own and theirs and own != theirs and own in text:
        return f"for {theirs}"
    bases = _BASE_AFTER.match(claim, figure.end), _BASE_AFTER.match(text, source.end)
    if bases[0] and bases[1] and bases[0].lastgroup != bases[1].lastgroup:
        return f'with "{bases[1][0].strip()}"'
    is_turned = figure.direction * source.direction < 0 and source.before.endswith(" by ")
    if is_turned and not _INVERTED.search(claim + text[start : source.start]):
        return "as a rise" if source.direction > 0 else "as a fall"
    owners = [name for name in stated.sentence.labels(figure) if name.is_part]
    before = text[start : source.start]
    parts = stated.evidence.parts.among(before, []) if owners else []
    if parts and not any(_overlap(owner, part) for owner in owners for part in parts):
        return f"for {before[parts[-1].start : parts[-1].end]}"
    return None


def _overlap(first: Mention, second: Mention) -> bool:
    return any(map(first.declares, second.declarations))


def _year_of(text: str, figure: Figure) -> str | None:
    """As in "6% in 2024", "5% and 6% for 2025 and 2024", or a table of one year against another."""
    if columns := _COLUMNS.search(text, 0, figure.start):
        return columns[2] if figure.before.endswith("against ") else columns[1]
    years = _YEARS_IN_TURN.search(text, figure.end)
    if years and not re.search(rf"{_YEAR.pattern}|\. ", text[figure.end : years.start()]):
        others = (other for _, other in quantities_in(text) if other.unit == figure.unit)
        later = {other.start for other in others if figure.end < other.start < years.start()}
        return {0: years[2], 1: years[1]}.get(len(later))
    year = _YEAR_AFTER.match(text, figure.end)
    return year[1] if year else None


def _years(stated: Stated, source: str) -> Iterator[Finding]:
    """A year to come must be the texts', and so must one that is long past."""
    sentence, today = stated.sentence, stated.evidence.today
    if today is None:
        return
    for match in _YEAR.finditer(sentence.text):
        year, at = int(match[0]), match.start()
        if re.search(rf"{year}|(?:fy ?|['’]|/){year % 100:02}\b", source):
            continue
        if today.year - 1 <= year <= today.year + ("next year" in source):
            continue
        is_its_own_view = MODAL.search(sentence.text, sentence.clause(at)[0], at)
        if not (is_its_own_view or sentence.is_conditional(at)):
            reason = f"{year} is in no cited text. Correct it, or cite its text."
            yield Finding(*match.span(), "withheld", reason)


def _opposites(stated: Stated, source: str) -> Iterator[Finding]:
    """A verb fails if the cited texts have only its opposite."""
    for pair in _OPPOSITES:
        for said, opposite in (pair, pair[::-1]):
            match = said.search(stated.sentence.lowered)
            if not match or not match[0].endswith(("ed", "cut", "beat", "fell short")):
                continue
            # The text may word it otherwise, as in "its target was raised".
            has_the_verb = re.search(said.pattern.partition("(?=")[0], source)
            if not has_the_verb and (other := opposite.search(source)):
                yield stated.tested(*match.span(), False, f'the cited text says "{other[0]}"')


def _changes(stated: Stated, source: str) -> Iterator[Finding]:
    """ "Services sales fell" fails if the texts say only that they rose."""
    for said in _CHANGED.finditer(stated.sentence.lowered):
        told = [each for each in _CHANGED.finditer(source) if each.group(1, 2) == said.group(1, 2)]
        if told and all(bool(each["up"]) != bool(said["up"]) for each in told):
            yield stated.tested(*said.span(), False, f'the cited text says "{told[0][0]}"')
