"""The rating and terms of a decision written in prose. What is unclear is null, never a guess."""

import re
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from ..core.errors import clip
from ..core.rating_words import rating_in
from ..core.ratings import ACTION_OF, Rating
from ..market.catalogue.technical import RSI_14
from .packet import StatedTerms
from .report import ParsedReport
from .sentences import plain, sentences

_JSON_KEY = re.compile(r"""[{,]\s*["']([^"'\n]{1,40})["'] ?: ?""")
# Up to the end of its brackets or its sentence.
_EXAMPLE = re.compile(
    r"(?:\b(?:e\.g\.|for (?:example|instance)|as an example|suppos(?:e|ing)|assuming|hypothetical)"
    r"|\bif (?:the |your |our )?entry\b|例如|比如|假设|假如)(?:[^.;)\n。；]|\.\d)*",
    re.IGNORECASE,
)
_PRICE = (
    r"(?: ?\([^)\n]{0,20}\))?"
    r"(?:[ :|=≈~(\"]|\b(?:at|of|is|near|around|below|above|set)\b|[为在于设]){0,8}"
    r"(?:[$¥€£]|HK\$|USD ?)? ?(\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?)"
    r"(?![\d%x×a-z]|[.,:]\d| ?(?:[%×/]|-[a-z]|(?:[-–~至到或]|to|or) ?[$¥€£]?\d|percent|[se]ma|atr"
    r"|days?|weeks?|months?|years?|[日天个倍万亿年]|(?:m|b|tr)illion|pips|points|bps|[ap]m\b"
    r"|outlook|guidance|estimates|forecasts?|q[1-4]\b"
    r"|revenue|sales|earnings|eps|(?:below|above|under|from) (?:the |your )?(?:entry|current)))"
)
_LEVELS = {
    "entry_price": r"\bentry(?: price| point| level)?|入场价位?|买入价位?",
    "stop_loss": r"\bstop(?:[ -]?loss)?(?: price| level)?|\binvalidation price|止[损損][价價]?位?",
    "price_target": r"\b(?:price )?target(?: price)?|\btake[ -]profit|目[标標][价價][位格]?",
}
# Somebody else's target, or a target for something other than the price.
_NOT_OURS = re.compile(
    r"\b(?:analysts?'?s?'?|consensus|street(?:'s)?|inflation|revenue|sales|eps|earnings|margin)"
    r"(?: (?:mean|average|median))?(?: price)? target",
    re.IGNORECASE,
)
_OUR_CONDITIONS = re.compile(r"(?m)^What would invalidate it\n\n((?:- .+\n?)+)")
_HORIZON = re.compile(
    r"(?:time horizon|holding period|time stop|持有期限?|投资期限|时间范围)"
    r"(?: of| is|:) ?\"?([^\n.,。\"]{2,80})"
    r"|\bover (\d+ sessions)"
    r"|(?:持有期限?|投资期限)[为约]{0,2} ?"
    r"(\d[\d\-–~至到 ]{0,8}(?:个?(?:交易日|月|星期)|[天日周年]))",
    re.IGNORECASE,
)
_GIVE_UP = re.compile(
    r"invalidat|\bstop\b|re-?evaluat|reconsider|\bif\b.{0,80}\b(?:loses|breaks|falls|closes)\b"
    r"|\ba close (?:above|below)|止[损損]|跌破|失效",
    re.IGNORECASE,
)


def rating_of(report: ParsedReport) -> Rating | None:
    for rating in ACTION_OF:
        if report.decision.get("rating") == rating:
            return rating
    return rating_in(_prose(report))


def terms_of(report: ParsedReport) -> StatedTerms:
    if report.decision:
        with suppress(ValidationError):
            return typed_terms(report.decision)
    text = _EXAMPLE.sub("", _prose(report))
    horizon = _HORIZON.search(text)
    if report.is_ours and (listed := _OUR_CONDITIONS.search(text)):
        conditions = [line[2:] for line in listed[1].splitlines()]
    else:
        conditions = [line for line in sentences(report.decision_text) if _GIVE_UP.search(line)]
    return StatedTerms(
        entry_price=_level("entry_price", text),
        stop_loss=_level("stop_loss", text),
        price_target=_level("price_target", _NOT_OURS.sub("", text)),
        time_horizon=next(filter(None, horizon.groups())).strip() if horizon else None,
        give_up_conditions=[clip(line, 300) for line in conditions[:4]],
    )


def typed_terms(decision: dict[str, Any]) -> StatedTerms:
    horizon = decision.get("horizon_days")
    return StatedTerms.model_validate(
        {name: decision.get(name) for name in _LEVELS}
        | {"time_horizon": f"{horizon} sessions" if horizon else None}
        | {"give_up_conditions": decision.get("invalidation") or []}
    )


def readings_of(report: ParsedReport) -> dict[str, float]:
    """The RSI, if the decision quotes just one."""
    pattern = r"RSI(?: ?\(14\))?(?: (?:at|of|is)|:|为)? ?(\d\d(?:\.\d+)?)(?![\d%-]|\.\d)"
    found = {float(value) for value in re.findall(pattern, plain(report.decision_text))}
    return {RSI_14: found.pop()} if len(found) == 1 else {}


def _prose(report: ParsedReport) -> str:
    """A model may answer in JSON, whose fields then become labelled lines."""
    return plain(_JSON_KEY.sub(lambda key: f"\n{key[1].replace('_', ' ')}: ", report.decision_text))


def _level(name: str, text: str) -> float | None:
    """A labelled field wins over a mention in prose. Two different values give None."""
    for opening in (r"^[^\w\n]{0,12}", ""):
        found = re.findall(f"{opening}(?:{_LEVELS[name]}){_PRICE}", text, re.I | re.M)
        if values := {float(value.replace(",", "")) for value in found}:
            return (values.pop() or None) if len(values) == 1 else None
    return None
