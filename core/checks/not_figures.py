"""Digits that state no figure: dates, years, periods, ids and names."""

import re
from collections.abc import Container

_MONTH = (
    r"(?:Jan(?:uary?)?|Feb(?:ruary?)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?"
    r"|Sep(?:t(?:ember)?)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\b\.?"
)
# What follows a figure and never a date or a name.
_UNIT = r"(?!\s?(?:[%％x×]|percent|[KMBT]\b|[mb]illion|USD|EUR)|[.,]?\d)"
_PERIOD = (
    r"(?:(?:trading|calendar|business|straight|consecutive)[ -])?(?:days?|d|weeks?|wks?|w|months?"
    r"|mos?|quarters?|years?|yrs?|y|sessions?|periods?|bars?|hours?|h|minutes?)\b"
)
_FOREIGN_PERIOD = (
    r"(?:Tage?n?|Wochen?|Monate?n?|Jahre?n?|jours?|séances?|semaines?|mois|ans|d[ií]as?|semanas?"
    r"|mes|meses|años?|anos?|giorni|settimane|mesi|anni|(?:дн|недел|месяц|год)\w*|лет)\b"
)
# "3M" is three months only beside a percentage or a word for one.
_MONTHS = r"(?:1|3|6|12)M(?:(?:/| and |, )(?:1|3|6|12)M)*\b"
# The first pattern that matches wins. These start at a digit.
_FROM_A_DIGIT = (
    r"\b\d{4}[-/.]\d\d?[-/.]\d\d?(?:[T ]\d\d:\d\d(?::\d\d)?)?",
    r"\b\d\d?[/.]\d\d?[/.](?:\d{4}|\d\d)\b",
    r"\b(?:19|20)\d\d[-/–]\d\d\b" + _UNIT,
    rf"(?<![\d.,$])\b\d\d?(?:[-–]\d\d?)?(?:st|nd|rd|th|\.)? (?:of )?(?-i:{_MONTH})",
    r"\b\d\d?:\d\d\b",
    r"(?<![\d.])\d+\s?(?:[个個かヶカ]?(?:交易日|営業日|季度|[年月日天周週])|개월|거래일|[년월일])",
    rf"(?<![\d.,$])\b\d+[ -]{_FOREIGN_PERIOD}",
    # Years, unless dressed as money.
    rf"(?<![\d.,$€£¥+−])(?<!USD )\b(?:19[89]|20[0-4])\d(?:s\b)?{_UNIT}",
    r"(?<![\d.,])\b0+s\b",
    rf"(?<![\d.,$])\b\d+(?:-?(?:,| to| and| or|/|–|-),? ?\d+)*[ -]?{_PERIOD}",
    r"(?<![\d.,$])\b\d+-(?:Tage|Wochen|Monats)\w*",
    rf"(?<![\d.,$])\b{_MONTHS}(?= (?:return|perf|change|mom|gain|loss|decline|high|low)"
    r"|:? [-+−–][\d.]+%)",
    rf"(?:(?<=% )|(?<=% \()|(?<=% over )|(?<=% in )){_MONTHS}(?! shares)",
    r"\b12[/,-]26[/,-]9\b",
    r"\b[1-4]Q\d*\b|\b[12]H\d*\b",
    r"\b\d+(?:st|nd|rd|th)\b(?![ -]percentile)",
    r"\b(?:10|8|20|6)-[KQF]\b|\b13[FDG]\b|\b[2-6]G\b|\b[23]D\b|\b\d+ ?nm\b|\b24/7\b",
    # A ticker: 600519.SS.
    r"(?-i:\b\d{4,6}\.[A-Z]{1,3}\b)",
    r"(?<=\s)\d\)",
    r"(?<=:)1\b" + _UNIT + r"|(?<=-to-)1\b|(?<=\d to )1\b" + _UNIT,
)
# These start at a word, and have a digit or an underscore right after its letters.
_FROM_A_WORD = (
    r"(?:on|since|by|until) \d\d?[/-]\d\d?\b" + _UNIT,
    rf"(?-i:{_MONTH}) \d\d?(?:st|nd|rd|th)?(?:(?:[-–]| and )\d\d?)?\b(?!-[KQF]\b){_UNIT}",
    r"FY ?\d+\b",
    # Fact ids: news.3, sma_50.
    r"(?-i:[a-z_]+\.\d+\b(?![.,]\d|%))|[a-z]\w*_\w+\b",
    r"S&P ?\d+\b",
    r"no\. ?\d\b",
    r"(?:round|seat|turn|phase|tier|step|top)[ -]\d+\b" + _UNIT,
)
_OTHERS = (
    r"['’]\d\d\b",
    # The settings of an indicator, in brackets after its initials.
    r"(?-i:(?<=[A-Z]{2}))(?:\(\d+\)| ?\(\d+(?:[,/] ?\d+)+\))",
    r"(?:^|(?<=\n))\s*\d[.)](?=\s)|\(\d\)|#\d+",
)
# None starts inside a word or a number, on a space or on a decimal. Saying so first saves time.
_HIDDEN = re.compile(
    r"(?!(?<=[a-z])[a-z]|(?<=[^\n]) |[a-z]++ [a-z]"
    r"|(?<=\d)\d|(?<=\d\.)\d|\d++\.\d++(?![-/.]\d))(?:https?://\S+"
    rf"|(?=\d)(?:{'|'.join(_FROM_A_DIGIT)})"
    rf"|\b(?=(?:[^\W\d_]|&)*+[-. ]{{0,2}}[\d_])(?:{'|'.join(_FROM_A_WORD)})"
    rf"|{'|'.join(_OTHERS)})",
    re.IGNORECASE,
)


def hide_non_figures(text: str) -> str:
    """`text` with those spans blanked, so that positions in it still hold."""
    return _HIDDEN.sub(lambda match: "_" * len(match[0]), text)


def is_part_of_a_name(text: str, start: int, end: int, measures: Container[str]) -> bool:
    """Whether a bare whole number belongs to a name: "iPhone 16", "Boeing 737", "COVID-19"."""
    if not text[start:end].isdigit():
        return False
    if re.match(r"[A-Za-z]", text[end : end + 1]):
        return True
    previous = re.search(
        r"(^|[.!?:]\s+|\s|\()([A-Za-z][\w/&]*)[ -]$", text[max(0, start - 40) : start]
    )
    if previous is None or previous[2].lower().partition("/")[0] in measures:
        return False
    word, opens_sentence = previous[2], previous[1] not in (" ", "(")
    return word[1:] != word[1:].lower() or (word[0].isupper() and not opens_sentence)
