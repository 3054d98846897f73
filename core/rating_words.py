"""The rating that prose plainly gives, in several languages. What is unclear is None."""

import re

from .ratings import Rating

_WORDS: dict[Rating, str] = {
    "Buy": "buy|买入|買入|买进|買進|買い|매수|kaufen|comprar",
    "Overweight": "overweight|增持|超配|비중 ?확대|übergewichten|sobreponderar",
    "Hold": "hold|持有|观望|觀望|保有|보유|halten|mantener",
    "Underweight": "underweight|减持|減持|低配|비중 ?축소|untergewichten|infraponderar",
    "Sell": "sell|卖出|賣出|売り|매도|verkaufen|vender",
}
_ANY = "|".join(_WORDS.values())
# What may stand between a label and its rating: "do not buy; keep", "downgrade to", "a strong".
_LEAD = (
    rf"(?:(?:do not |don't |not an? |暂?不(?:建议|建議|宜)?)(?:{_ANY})[,;，；] ?)?"
    rf"(?:(?:maintain|reiterate|keep|remains?|(?:up|down)graded?(?: from (?:{_ANY}))? to) "
    r"|[维維保]持|建[议議])?"
    r"(?:(?:an? )?strong |an? |强烈|继续|谨慎|[가-힣ァ-ー]{2,8} ?\()?"
)
# Not "hold off", "sell-side", "sell puts", "Buy/Hold/Sell", "buy or sell" or "Hold -> Buy".
_WORD = (
    rf"(?P<word>{_ANY})(?![a-z?]|-[a-z]| (?:off|puts|(?:covered )?calls)\b| ?(?:금지|보류)|[はをが]"
    rf"| ?(?:[/|,、或→]|or|to|[-=]>|\(?(?:up|down)graded to) ?(?:{_ANY})(?![a-z]))"
)
_RATING = rf"[^\w\n]{{0,6}}{_LEAD}{_WORD}"
_OPENS = (
    r"^[^\w\n]{0,12}(?:(?:\d|[IVX]{1,3}|[一二三四五六])[.)、] ?)?"
    r"(?:(?:my|our|the|overall|investment|trading|(?:portfolio|risk) manager(?:['’]s)?) "
    r"|我的|投资|投資)?"
)
# A label may name the ticker, or repeat itself in another language: "Rating (评级)".
_GLOSS = (
    r"(?: (?:for|on) (?-i:[A-Z0-9.-]{1,12}))?"
    r"(?: ?\([^\x00-\x7f]{1,8}\)| ?/ ?[^\x00-\x7f]{1,8}?)?"
)
_NOUN = r"(?:rating|decision|recommendation|verdict|action|signal)"
_IS = (
    rf"{_GLOSS}(?: ?[(/] ?(?:final |investment )?{_NOUN}\)?)?"
    r"(?: ?[:|=—–-]| is(?: to)?|[为是]:?| ?(?=\n))\s{0,4}"
)
# Most binding first. A label must open its line, or it may be a broker's: "Citi rating: Buy".
_LABELS = [
    re.compile(label + _RATING, re.IGNORECASE | re.MULTILINE)
    for label in (
        rf"{_OPENS}(?:final (?:trade |trading |investment )?{_NOUN}|最[终終](?:交易|投[资資])?"
        rf"(?:决策|決策|决定|決定|建议|建議|评级|評級|判断)"
        rf"|최종 (?:투자 )?(?:판단|결정|의견)){_IS}",
        rf"{_OPENS}(?:rating|评级|評級|등급|レーティング|bewertung|calificación){_IS}",
        rf"final transaction proposal{_IS}",
        rf"{_OPENS}(?:{_NOUN}|(?:操作|交易)?(?:建议|建議|决策|決策|结论|判断)|empfehlung"
        rf"|entscheidung|recomendación|decisión){_IS}",
        r"(?:\b(?:I|we) (?:strongly |therefore )?recommend(?: to)? "
        r"|\b(?:my|our|the) final (?:decision|call) is(?: to)? "
        r"|^建议|\A\s{0,9}(?=\W{0,4}\w+\W{0,4}\Z))",
    )
]
# With no label, the decision may open with its rating as a sentence of its own: "SELL. Orders…".
_OPENING = re.compile(
    rf"\A(?:\s*+#.*\n){{0,3}}?[\W]{{0,12}}(?:strong )?{_WORD}"
    rf"(?: (?-i:[A-Z]{{1,5}}))?(?: ?\([^)\n]{{1,12}}\))?(?:[.!。]| ?[—–]| -| *$)"
    rf"(?!\W*(?:{_ANY})\W*$)",
    re.IGNORECASE | re.MULTILINE,
)
# "Recommend selling NVDA now", but not "selling half", "buying on a dip" or "holding cash".
_WHOLE_ACTION = re.compile(
    r"(?<=recommend )(buy|sell|hold)ing"
    r"(?=(?: (?-i:[A-Z][A-Z.]{0,5})| (?:the|this|your) (?:stock|shares|position))?"
    r"(?: now| today| immediately)?(?:[.!;]|,? (?:because|given|due to)\b| *$))",
    re.IGNORECASE | re.MULTILINE,
)
_IN_TWO_LANGUAGES = re.compile(rf"({_ANY}) ?[/|] ?({_ANY})", re.IGNORECASE)


def rating_in(prose: str) -> Rating | None:
    text = _IN_TWO_LANGUAGES.sub(_once, _WHOLE_ACTION.sub(r"\1", prose))
    for label in (*_LABELS, _OPENING):
        found: set[Rating] = {_named(match["word"]) for match in label.finditer(text)}
        if found:
            return found.pop() if len(found) == 1 else None
    return None


def _once(pair: re.Match[str]) -> str:
    return pair[1] if _named(pair[1]) == _named(pair[2]) else pair[0]


def _named(word: str) -> Rating:
    return next(rating for rating, words in _WORDS.items() if re.fullmatch(words, word, re.I))
