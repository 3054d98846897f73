"""The words and signs that give a number its scale, currency, direction and precision."""

import re
from collections.abc import Iterable

from ..currencies import MINOR_UNITS

# "$" is any dollar, and "¥" yen or yuan.
DOLLAR = "$"
YEN = "¥"
SHARED_SIGNS = {DOLLAR: {"USD", "CAD", "AUD", "HKD", "SGD", "NZD", "TWD"}, YEN: {"JPY", "CNY"}}

_CODES = (
    "USD", "EUR", "GBP", "JPY", "CNY", "HKD", "CAD", "AUD", "CHF", "INR", "KRW", "TWD", "SGD",
    "NZD", "SEK", "NOK", "DKK", "BRL", "MXN", "ZAR", "PLN", "ILS",
)  # fmt: skip
CURRENCY_SIGNS = {code: code for code in (*_CODES, *MINOR_UNITS)} | {
    "$": DOLLAR, "US$": "USD", "C$": "CAD", "A$": "AUD", "HK$": "HKD", "R$": "BRL",
    "€": "EUR", "£": "GBP", "¥": YEN, "₹": "INR", "RMB": "CNY", "₪": "ILS",
}  # fmt: skip
CURRENCY_WORDS = {code.lower(): code for code in _CODES} | {
    "dollars": DOLLAR, "dollar": DOLLAR, "cents": DOLLAR, "cent": DOLLAR,
    "$": DOLLAR, "euros": "EUR",
    "euro": "EUR", "€": "EUR", "pounds": "GBP", "pence": "GBX", "p": "GBX", "gbx": "GBX",
    "yen": "JPY", "yuan": "CNY", "rupees": "INR", "美元": "USD", "港元": "HKD", "元": "CNY",
    "ドル": DOLLAR, "円": "JPY", "달러": DOLLAR, "zac": "ZAc", "ila": "ILA", "agorot": "ILA",
}  # fmt: skip
SCALES = {
    "k": 1e3, "thousand": 1e3, "万": 1e4,
    "m": 1e6, "mm": 1e6, "mn": 1e6, "mln": 1e6, "million": 1e6, "mio.": 1e6, "mio": 1e6,
    "millionen": 1e6, "millones": 1e6, "millions": 1e6, "亿": 1e8, "億": 1e8,
    "b": 1e9, "bn": 1e9, "bln": 1e9, "billion": 1e9, "mrd.": 1e9, "mrd": 1e9, "milliarden": 1e9,
    "milliards": 1e9, "mil millones": 1e9,
    "t": 1e12, "tn": 1e12, "trn": 1e12, "trillion": 1e12, "万亿": 1e12, "billionen": 1e12,
    "兆": 1e12, "만": 1e4, "억": 1e8, "조": 1e12, "тыс": 1e3, "млн": 1e6, "млрд": 1e9, "трлн": 1e12,
    "milioni": 1e6, "miliardi": 1e9, "milhões": 1e6, "bilhões": 1e9, "trilhões": 1e12,
}  # fmt: skip
_ONES = {
    "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8,
    "nine": 9,
}  # fmt: skip
_TEENS = {
    "ten": 10, "eleven": 11, "twelve": 12, "thirteen": 13, "fourteen": 14, "fifteen": 15,
    "sixteen": 16, "seventeen": 17, "eighteen": 18, "nineteen": 19,
}  # fmt: skip
_TENS = {
    "twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "seventy": 70,
    "eighty": 80, "ninety": 90,
}  # fmt: skip
_COMPOUNDS = {f"{ten}-{one}": _TENS[ten] + _ONES[one] for ten in _TENS for one in _ONES}
SPELLED = _ONES | _TEENS | _TENS | _COMPOUNDS


def alternatives(words: Iterable[str]) -> str:
    """A pattern for any of `words`, longest first, that also holds under `re.VERBOSE`."""
    return "|".join(re.escape(word) for word in sorted(words, key=len, reverse=True))


# Any of SPELLED. A short pattern is much quicker than one that lists them all.
IN_WORDS = (
    rf"(?=[tfsoen])(?:(?:{alternatives(_TENS)})(?:-(?:{alternatives(_ONES)}))?"
    rf"|{alternatives(_TEENS | _ONES)})"
)
_FALL = (
    r"f[ae]ll(?:s|en|ing)?|drop(?:s|ped|ping)?|declin\w+|decreas\w+|los[ts]|los(?:es|ses|ing)"
    r"|down|lower|sli[dp]\w*|sank|sunk|sinks?|shed(?:s|ding)?|plung\w+|tumbl\w+|slump\w*|dip\w*"
    r"|shr[aiu]nk\w*|contract(?:ed|ing|ion)|retreat\w*|drawdown|pull(?:ed |-)?back|sell-?off"
    r"|sold off|correction|crash\w*|deficit|outflow|burn(?:ed|s)?|lag(?:s|ged|ging)?"
    r"|underperform\w*|trail(?:s|ed)|discount|g[ia]v(?:en?|ing) (?:up|back)|eased|erased|cut|short"
    r"|negative|lowered|minus|in the red|collaps\w+|plummet\w*|rout|wiped|slash\w+|trimmed|reduced"
)
_RISE = (
    r"r[io]se[ns]?|rising|gain\w*|increas\w+|up|higher|gr[eo]w[ns]?|growing|climb\w*|rall\w+"
    r"|jump\w*|surg\w+|soar\w*|advanc\w+|added|expan\w+|rebound\w*|bounc\w+|recover\w*"
    r"|outperform\w*|premium|improv\w+|beat\w*|lift\w*|leap\w*|spik\w+"
)
FALLING_BEFORE = re.compile(
    rf"\b(?:{_FALL}|off|downside|below .{{0,40}}by)\b|[跌降亏]|减少|下滑|回撤"
)
RISING_BEFORE = re.compile(
    rf"\b(?<!given )(?<!gave )(?:{_RISE}|upside|above .{{0,40}}by)\b|[涨升增]"
)
# A few words may stand between: "a 9% one-month decline", "12% year-over-year growth".
_BETWEEN = r"\)? (?:[\w]+-[\w-]+ |_+ |(?:net|weekly|monthly|quarterly|annual|yoy|price|revenue) )*"
# "19% off its high" is a fall, and "19% off the April low" a rise.
_OFF_A_LOW = r"off (?:(?!high|peak)\S+ ){0,4}(?:lows?|bottom|trough)\b"
FALLING_AFTER = re.compile(
    rf"{_BETWEEN}(?:below|under|beneath|(?!{_OFF_A_LOW})off|less|fewer|behind|lower|down(?! from)"
    r"|lighter|short|shy|drop|decline|decrease|loss|fall|slide|dip|plunge|slump|drawdown|pullback|sell-?off"
    r"|collapse|crash|rout|tumble|outflow|correction|discount|contraction|underperformance|retreat"
    r"|deficit|downside)\b"
    r"|[の ]?(?:下落|減少|低下|하락|감소)"
)
RISING_AFTER = re.compile(
    rf"{_BETWEEN}(?:above|more|ahead|higher|up(?! from)|gain|rise|rally|increase|jump|surge"
    r"|heavier|uptick|advance|rebound|bounce|premium|growth|outperformance|upside)\b"
    rf"| {_OFF_A_LOW}|[の ]?(?:上昇|増加|상승|증가)"
)
# A distance has no sign: "within 1.1% of the high", "1.1% away".
WITHIN = re.compile(r"\bwithin (?:(?:about|around|roughly|just|only) |~)?$")
AWAY = re.compile(r" (?:away|from (?:its|the|a) (?:\S+ ){0,3}(?:highs?|lows?|peak|average))\b")
# These name the sign of an amount, where other words give that of a change.
LOSS_BEFORE = re.compile(
    r"\b(?:(?:net|operating) loss(?:es)?(?: per share)?|deficit|outflow) (?:of|was|were|\w+ to)"
    r" (?:(?:about|around|roughly|nearly|just|only) |~)?$"
)
LOSS_AFTER = re.compile(r" (?:net|operating) loss\b")
COMPARED = re.compile(
    r" (?:above|below|under|beneath|higher|lower|heavier|lighter|more|less|shy|short|ahead"
    r"|dearer|cheaper|richer)\b"
)
# What a stock beats or trails: not "the market cap", nor "the index's 3%".
BENCHMARK = r" (?:the|its) (?:broader )?(?:benchmark|market|index|s&p)\b(?!['’]| (?:cap|val|pri))"
NEGATED = re.compile(r"\b(?:not|no|nor|neither|never|yet to|unable|fail\w+)\b|n['’]t")
PAST = re.compile(
    r"\b(?:until|before|previously|had|once(?! again| more)|briefly|ago|earlier"
    r"|in (?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w*)\b"
)
AT_ITS_WORST = re.compile(
    r"\b(?:as much as|at one point|at (?:its |the )?worst|trough|dr[ae]wn? down|within the)\b"
)
# These say which way is good, and so turn round where lower is better.
JUDGING = re.compile(r"improv|deteriorat|better|wors|stronger|weaker")
APPROXIMATE = re.compile(
    r"(?:\b(?:about|around|roughly|approximately|approx\.?|nearly|near|almost|some|circa|close to"
    r"|approaching|just (?:over|under|above|below|shy of))\s(?:the |an? )?|[~≈约]\s?)$"
)
FLOOR = re.compile(
    r"(?:\b(?:over|above|(?:more|better) than|at least"
    r"|exceed(?:s|ed|ing)?|north of|upwards of|in excess of"
    r"|top(?:s|ped|ping))\s(?:the )?|[>≥]\s?|超过)$"
)
CEILING = re.compile(
    r"(?:\b(?:under|below|beneath|less than|at most|within|shy of|short of)\s(?:the )?|[<≤]\s?"
    r"|\bsub-)$"
)
FALLING = re.compile(rf"\b(?:{_FALL})\b")
DIRECTION = re.compile(rf"(?:{_FALL}|{_RISE})")
ADVERB = (
    r"(?:[a-z]{3,}ly|now|still|just|only|about|around|some|well|far|already|also|again|almost"
    r"|much|way|even|deep|right|indeed)"
)
# "May" with a capital is the month, so this one is for text in its own case.
MODAL = re.compile(
    r"\b(?:[Ww]ould|[Cc]ould|[Ss]hould|might|may|will|can|must|needs?|I['’](?:d|ll))\b"
)
CONDITIONAL = re.compile(
    r"\b(?:if|unless|until|once(?! again| more)|assuming|provided|suppose|whether|as long as"
    r"|in case|watch\w*"
    r"|wait\w*(?! for [$\d])|look(?:ing)? for|invalidat\w+"
    r"|(?:chang|revers|flip)\w* (?:my|our|the|this) \w+"
    r"|(?:turn|reconsider|revisit)\w* (?:\w+ ){0,2}on)\b|^\s*(?:should|were)\b"
)
# Not after an initial or a short form: "U.S. sales", "vs. 7%", "Inc. said".
SENTENCE_END = re.compile(
    r"(?=[.!?])"
    r"(?<!\b[A-Z])(?<!\bvs)(?<!\bInc)(?<!\bCorp)(?<!\bCo)(?<!\bMr)(?<!\bMs)(?<!\bNo)(?<!\bSt)"
    r"[.!?][\"”’)]?\s+(?=[^a-z\d])|[。！？]|\n+"
)
# What a multiple is judged by, under the word that the yardstick's id has.
YARDSTICKS = {
    "peer": r"peers?|sector|industry|rivals|competitors",
    "own": r"own|history|historical\w*|typically|usual(?:ly)?|(?:five|5)-year",
}
YARDSTICK = re.compile("|".join(rf"\b(?P<{key}>{words})\b" for key, words in YARDSTICKS.items()))
IN_THOUSANDS = re.compile(r"\bin (thousand|million|billion)s\b", re.IGNORECASE | re.ASCII)
