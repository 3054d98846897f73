"""One sentence, read: its figures, names and periods, its clauses, and what belongs to what."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from ..catalogue import Declaration, Unit
from ..facts import MULTIPLE, PERCENT, Fact
from .durations import Duration, find_durations
from .evidence import Evidence
from .extract import Figure, find_figures
from .later_dates import WrittenDate, written_dates
from .lexicon import Mention, words_in
from .matching import could_be
from .quantities import Known
from .vocabulary import ADVERB, CONDITIONAL, DIRECTION, IN_WORDS, MODAL, SENTENCE_END, SPELLED

# Stands for each character of a period, once periods have been read.
BLANK = "\0"
_BREAK = re.compile(
    r"[;—]|:\s|,\s|\s[-–]\s|\b(?:and|but|while|whereas|with|(?:al)?though|versus|vs|against"
    r"|(?<!not )yet|compared|after|despite|so|because|which|or|plus|alongside|even|than|when|where"
    r"|since)\b"
)
_MAJOR_BREAK = re.compile(r";|,\s(?!or\b)|\b(?:but|while|whereas|because)\b")
# The words that lead up to a period: "over the past".
_DATED = (
    r"(?:(?:over|in|for|on|during|across|at|of) )?(?:(?:the|an?|this|its|just|only) )*"
    r"(?:(?:last|past|latest|prior|most recent|reported|single|fiscal|same|one) )*"
    r"(?:(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]* (?:20\d\d )?)?"
)
# What may stand between a name and its figure: "RSI has fallen to just 31", "P/E (11.5x)".
_LINK = re.compile(
    rf"(?:\(\d+\)|[\s(:=~≈,]|{_DATED}{BLANK}+|[-+\d.]+% (?:{_DATED}{BLANK}+ )?to\b|an? \w+ $"
    rf"|(?:{ADVERB}|{DIRECTION.pattern}|is|are|was|were|of|at|to|by|an?|has|have|been|stands?|stood"
    r"|sits?|sat|reads?|reading|came|comes|in|runs?|ran|running|reached|hit|totall?ed|totals"
    r"|remains?|equals?|lies|near|ratio|level|line|rate|score|value|figure|alone|itself|prints?"
    r"|compound(?:s|ed|ing)|managed"
    r"|printed|measures|shows|widened|narrowed|(?:[a-z]+,)(?= at )\s)\b){0,24}+"
)
_PLAIN_LINK = re.compile(
    rf"(?:\b(?:is|are|was|were|of|at|reads|to)|[(:=]|^)(?:[\s~≈]|{ADVERB}\b)*$"
)
# And between a figure and its name: "an 8.3% net margin", "$124B of quarterly sales".
_LINK_AFTER = re.compile(rf"[ -]?(?:(?:of|in) )?(?:{BLANK}+ |annuali[sz]ed |diluted |total )*")
# And between a period and its name.
_BESIDE = re.compile(
    r"[ (-]*(?:(?:diluted|total|simple|fitted|reali[sz]ed|annuali[sz]ed|max\w*|price|closing) )*"
)
_AFTERWARDS = re.compile(rf"\)?(?: (?:shares|(?:a|per) (?:share|year)|lower|higher))? ?\(?{_DATED}")
_LISTED = re.compile(r",? (?:and|or|to|versus|vs\.?|against) |, |\s?[/–-]\s?")
_PER_SHARE = re.compile(r" (?:a|per) (?:diluted )?share")
# "The 50-day" with no noun after it.
_ELIDED = re.compile(
    r"\b(?:the|its|both) (?:\w+ing )?(\d+(?:-?(?: and|/) ?\d+)?[- ]?(?:day|d))"
    r"(?= *(?:$|[^\w ]|\d|(?:at|of|and|is|by|but|which|while|or|near|sits|for|would|as|with)\b))"
)
# Counts in words are read only as one out of another: "six of the fifteen".
_THE = r"(?:(?:the|its) (?:\w+['’]s )?)?"
_NUMBER = rf"(?:\d+|{IN_WORDS})"
_COUNTED = re.compile(
    rf"\b(?=[\w-]+ o[uf])(?<!not )({_NUMBER}) (?:out )?of {_THE}({_NUMBER})\b", re.IGNORECASE
)

# Also these, where no text is cited: "seven headlines", "two were negative".
_COUNT_OF = (
    r"(?:headlines|stories|articles)\b(?! to )|(?:were |are |of them )?(?:positive|negative)"
    r"(?=[.,;]|$| (?:headline|stor|one|and|to|out|against|among|while|but|in ))"
)
_SPELLED_COUNT = re.compile(rf"\b(?<!not ){IN_WORDS}(?= (?:{_COUNT_OF}))", re.IGNORECASE)
# And in such a claim, whose facts can bear them out: "three ATRs", "twice its".
_SPELLED_GAP = re.compile(
    rf"\b(?:{IN_WORDS}(?= (?:ATRs|times (?:the|its|as)|(?:percentage )?points(?! to))\b)"
    r"|twice(?= (?:the|its|as)\b))",
    re.IGNORECASE,
)
# What is said of a count: "4 (of the 9) headlines read as negative".
_OF_THE_WHOLE = re.compile(rf"(?: +(?:out )?of {_THE} *\d+)? ")
_BEFORE_AN_OBJECT = (" of ", " than ", " including ", " excluding ", " like ")
# "The upside to the high is $11" gives no high.
_GAP_TO = re.compile(rf"\b(?:upside|downside|distance|gap|room) to (?:the |its )?(?:{BLANK}+ )?$")
_BAND = re.compile(r"[ -]\$?\d+0s\b")
_AS_A_SIGN = re.compile(r"(?:\b(?:is|remains|stays|still|turn\w+|flipped|an?)|ly) $")
_SAID_TO_BE = re.compile(r"(?: ?\b(?:were|are|was|is|as|reads?|scored?|flagged|rated))+ ")


class Sentence:
    """Positions are those of `text`, which lies at `offset` in the whole."""

    def __init__(
        self, text: str, offset: int, evidence: Evidence, supposes: bool, cited: Sequence[Fact]
    ) -> None:
        self.text, self.offset, self.evidence = text, offset, evidence
        # All of it says what might happen.
        self.supposes = supposes
        text = _COUNTED.sub(_in_digits, text) if " of " in text else text
        if evidence.reads_names and all(fact.value is not None for fact in cited):
            text = _SPELLED_COUNT.sub(_one_in_digits, text)
            text = _SPELLED_GAP.sub(_one_in_digits, text) if cited else text
        # Lowering a few letters changes their length, and so every position after them.
        self.lowered = text.lower() if text.isascii() else "".join(c.lower()[0] for c in text)
        figures = find_figures(text, evidence.lexicon.first_words)
        periods = [
            period
            for period in (find_durations(self.lowered) if evidence.reads_names else ())
            if not any(f.start < period.end and period.start < f.end for f in figures)
        ]
        self.names = list(filter(self._is_meant, evidence.lexicon.find(self.lowered, periods)))
        # The "10-year" of "10-year yield" is a part of the name.
        self.periods = [p for p in periods if not any(self._spells(n, p) for n in self.names)]
        self.figures = [figure for figure in figures if not self._take_as_period(figure)]
        self.periods.sort(key=lambda period: period.start)
        self.names = evidence.parts.among(text, [*self.names, *self._elided_names()])
        self.blanked = blanked(self.lowered, self.periods, BLANK)
        self._periods_of = {name: self._find_periods(name) for name in self.names}
        self._facts_of: dict[Mention, list[Known]] = {}
        self._labels = {figure.start: self._find_labels(figure) for figure in self.figures}
        self._figure_of = {n: f for f in reversed(self.figures) for n in self._labels[f.start]}

    def clause(self, at: int) -> tuple[int, int]:
        index = bisect_right(self._breaks, at)
        return self._breaks[index - 1], self._breaks[index if index < len(self._breaks) else -1]

    def names_in(self, start: int, end: int) -> list[Mention]:
        return [name for name in self.names if start <= name.start < end]

    def figures_in(self, start: int, end: int) -> list[Figure]:
        return [figure for figure in self.figures if start <= figure.start < end]

    def periods_in(self, start: int, end: int) -> list[Duration]:
        return [period for period in self.periods if start <= period.start < end]

    def labels(self, figure: Figure) -> list[Mention]:
        """The names that a figure is directly attached to, before it or after it."""
        return self._labels[figure.start]

    def figure_of(self, name: Mention) -> Figure | None:
        return self._figure_of.get(name)

    def is_given_as(self, figure: Figure, name: Mention) -> bool:
        """Whether the figure is said to be the name's value, and not a change in it or a bound."""
        if name.is_loose or name.is_move:
            return False
        link = self.blanked[name.end : figure.start]
        return any(could_be(figure, each.unit) for each in name.declarations) and bool(
            _PLAIN_LINK.search(link)
        )

    def is_listed(self, figure: Figure) -> bool:
        """As in "3% and 8% below the 20-day and the 50-day", where nearness says nothing."""
        return figure.start in self._listed

    def periods_of(self, name: Mention) -> list[Duration]:
        """Those directly before the name, inside it, or directly after it."""
        return self._periods_of[name]

    def _find_periods(self, name: Mention) -> list[Duration]:
        return [
            period
            for period in self.periods_in(name.start - 50, name.end + 30)
            if name.start <= period.start < name.end
            or self._leads(period, name)
            or (self.follows(period, name.end) and not self.name_led_by(period))
        ]

    def follows(self, period: Duration, end: int) -> bool:
        return period.start >= end and bool(_AFTERWARDS.fullmatch(self.lowered, end, period.start))

    def name_led_by(self, period: Duration) -> Mention | None:
        """The name that the period describes, as in "its 50-day average"."""
        names = self.names_in(period.start, period.end + 30)
        return next((n for n in names if n.start < period.end or self._leads(period, n)), None)

    def facts_named(self, name: Mention, periods: Sequence[Duration] | None = None) -> list[Known]:
        """The facts that a name can mean, given the periods beside it."""
        if periods is None:
            if name not in self._facts_of:
                self._facts_of[name] = self.facts_named(name, self.periods_of(name))
            return self._facts_of[name]
        facts = self.evidence.having(name.declarations)
        return [k for k in facts if k.declared and _is_in_periods(k.declared, periods)]

    def is_conditional(self, at: int) -> bool:
        """Whether `at` lies under an "if" or its like."""
        if self.supposes or not self.looks_ahead:
            return self.supposes
        start = max((m.end() for m in _MAJOR_BREAK.finditer(self.lowered, 0, at)), default=0)
        return CONDITIONAL.search(self.lowered[start:at]) is not None

    @cached_property
    def dates(self) -> list[WrittenDate]:
        return list(written_dates(self.text))

    @cached_property
    def looks_ahead(self) -> bool:
        return bool(MODAL.search(self.text) or CONDITIONAL.search(self.lowered))

    @cached_property
    def _breaks(self) -> list[int]:
        inside: set[int] = set()
        inside.update(*(range(name.start + 1, name.end) for name in self.names))
        inside.update(*(range(figure.start, figure.end) for figure in self.figures))
        found = (match.start() for match in _BREAK.finditer(self.blanked))
        return [0, *(at for at in found if at not in inside), len(self.text)]

    @cached_property
    def _listed(self) -> set[int]:
        if "respectively" in self.lowered:
            return {figure.start for figure in self.figures}
        return {
            figure.start
            for first, second in pairwise(self.figures)
            if first.unit in (second.unit, None)
            and _LISTED.fullmatch(self.lowered, first.end, second.start)
            for figure in (first, second)
        }

    def _leads(self, period: Duration, name: Mention) -> bool:
        before = period.end <= name.start
        return before and bool(_BESIDE.fullmatch(self.lowered, period.end, name.start))

    def _find_labels(self, figure: Figure) -> list[Mention]:
        if counted := self._name_counted(figure):
            return [counted]
        after = self._name_after(figure)
        # "3 ATRs" counts daily ranges, and is the value of nothing that is named.
        is_a_range = after and any(each.unit is Unit.PRICE_GAP for each in after.declarations)
        if is_a_range and figure.unit in (None, MULTIPLE) and not figure.sign:
            return []
        names = [name for name in (self._name_before(figure), after) if name]
        if _PER_SHARE.match(figure.after):
            return [name for name in names if any(e.is_per_share for e in name.declarations)]
        return names

    def _name_counted(self, figure: Figure) -> Mention | None:
        is_the_whole = figure.before.rstrip().endswith(("the", "of", "its", "'s", "’s"))
        lead = _OF_THE_WHOLE.match(self.blanked, figure.end) if figure.text.isdigit() else None
        if is_the_whole or not lead:
            return None
        at = next((name.end for name in self.names_in(lead.end(), lead.end() + 1)), lead.end())
        link = _SAID_TO_BE.match(self.blanked, at)
        names = self.names_in(link.end(), link.end() + 1) if link else []
        return next((name for name in names if name.declarations[0].unit is Unit.NUMBER), None)

    def _name_before(self, figure: Figure) -> Mention | None:
        """In "revenue fell 4%" it is revenue, and not the fall."""
        found = None
        for name in reversed(self.names_in(figure.start - 90, figure.start)):
            if name.end > figure.start or name.is_relation:
                continue
            if not _LINK.fullmatch(self.blanked[name.end : figure.start]):
                break
            # In "half the size of iPhone, 26% of sales", the figure is not the iPhone's.
            is_an_object = name.is_part and self.lowered.endswith(_BEFORE_AN_OBJECT, 0, name.start)
            if is_an_object and self.lowered.startswith(",", name.end):
                break
            lead = self.blanked[max(0, name.start - 50) : name.start]
            if " to " in lead and _GAP_TO.search(lead):
                break
            found = name
            if not name.is_move:
                break
        return found

    def _name_after(self, figure: Figure) -> Mention | None:
        for name in self.names_in(figure.start, figure.end + 40):
            if name.start < figure.end:
                return name if name.end > figure.end else None
            link = _LINK_AFTER.fullmatch(self.blanked, figure.end, name.start)
            # "6% of revenue" is a share of it, and a "high-to-low swing" is no high.
            is_share = figure.unit == PERCENT and self.lowered.startswith(" of ", figure.end)
            is_whole = not self.lowered.startswith("-", name.end)
            return name if link and is_whole and (name.is_relation or not is_share) else None
        return None

    def _is_meant(self, name: Mention) -> bool:
        """A common word is a name only if the run has its fact, and "shares" are the stock."""
        # "The low 40s" are no low, and a sale is not the company's sales.
        if _BAND.match(self.lowered, name.end) or self.lowered[name.start : name.end] == "sale":
            return False
        # "MACD is negative" counts nothing.
        is_a_sign = name.words in (("positive",), ("negative",))
        if is_a_sign and _AS_A_SIGN.search(self.lowered, max(0, name.start - 12), name.start):
            return False
        if len(name.words) > 1 or self.text[name.start : name.end].isupper():
            return True
        if self.evidence.names_subject(self.lowered[name.start : name.end]):
            return False
        return self.evidence.has_any(name.declarations)

    def _spells(self, name: Mention, period: Duration) -> bool:
        inside = name.start <= period.start < name.end
        return inside and words_in(self.lowered[period.start : period.end])[-1] in name.words

    def _take_as_period(self, figure: Figure) -> bool:
        """The bare number of "SMA 50", "RSI (14)" or "50 DMA", if the name has such a period."""
        if not (figure.text.isdigit() and figure.readings):
            return False
        for name in self.names_in(figure.start - 30, figure.end + 2):
            if name.start <= figure.start < name.end:
                return True
            between = self.lowered[name.end : figure.start] or self.lowered[figure.end : name.start]
            if between in ("", " ", "-", "(", " (") and _counted(name.declarations, figure.text):
                self.periods.append(Duration(figure.start, figure.end, (int(figure.text),)))
                return True
        return False

    def _elided_names(self) -> Iterator[Mention]:
        """ "The 50-day" is the first price level that the catalogue knows by a bare number."""
        for match in _ELIDED.finditer(self.lowered):
            priced = (known.declared for known in self.evidence.numbers.values())
            levels = [each for each in priced if each and each.unit is Unit.PRICE]
            meant = [each for n in re.findall(r"\d+", match[1]) for each in _counted(levels, n)]
            if meant:
                alike = (meant[0], *self.evidence.lexicon.other_periods(meant[0]))
                metric = meant[0].metric
                yield Mention(*match.span(1), tuple(words_in(metric)), alike, frozenset([metric]))


def sentences_in(
    text: str, evidence: Evidence, supposed: bool, cited: Sequence[Fact] = ()
) -> Iterator[Sentence]:
    start = 0
    for end in [*(match.end() for match in SENTENCE_END.finditer(text)), len(text)]:
        if text[start:end].strip():
            yield Sentence(text[start:end], start, evidence, supposed, cited)
        start = end


def in_periods(
    declarations: Iterable[Declaration], periods: Sequence[Duration]
) -> list[Declaration]:
    return [each for each in declarations if _is_in_periods(each, periods)]


def _is_in_periods(declared: Declaration, periods: Sequence[Duration]) -> bool:
    """With no period named, a name means today's value and never an earlier one."""
    if not periods:
        return not declared.period.is_earlier
    return not declared.period.label or any(period.fits(declared.period) for period in periods)


def blanked(text: str, parts: Iterable[Duration | Figure], blank: str) -> str:
    for part in parts:
        text = text[: part.start] + blank * (part.end - part.start) + text[part.end :]
    return text


def _counted(declarations: Iterable[Declaration], count: str) -> list[Declaration]:
    return [each for each in declarations if count in each.period.names]


def _one_in_digits(match: re.Match[str]) -> str:
    return str(SPELLED.get(match[0].casefold(), "2x")).rjust(len(match[0]))


def _in_digits(match: re.Match[str]) -> str:
    """Of the same length, so that positions still hold."""
    first, second = (str(SPELLED.get(word.lower(), word)) for word in match.groups())
    between = match.string[match.end(1) : match.start(2)]
    return first.rjust(len(match[1])) + between + second.rjust(len(match[2]))
