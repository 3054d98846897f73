"""Whether the stock is cheap or dear, as it is said to be, against its peers or its own past."""

import re
from collections.abc import Iterator

from ..catalogue import Unit
from .lexicon import words_in
from .quantities import Known
from .stated import Stated
from .verdict import Finding
from .vocabulary import MODAL, NEGATED, YARDSTICK, YARDSTICKS

_DEAR = "dear(?:er)?|rich(?:er)?|pricier|pricey|(?:more )?expensive|premium"
_CHEAP = "cheap(?:er)?|inexpensive|less expensive|discount"
# "Above" and its like are said of much else, so they count only right before a yardstick.
_DEARNESS = re.compile(
    rf"\b(?:(?P<dear>{_DEAR})|{_CHEAP}"
    r"|(?P<plain>(?P<above>above|top(?= of)|high(?= in))|below|under|bottom(?= of)|low(?= in)))\b"
)
_AGAINST = re.compile(
    r"[^,;]{0,40}?\b(?:than|to|against|versus|vs\.?|beside|with|by|in) "
    rf"(?:(?!today|now)\S+ ){{0,6}}?(?:{YARDSTICK.pattern})\b"
)
_RIGHT_AFTER = re.compile(
    rf" (?:of |in )?(?:(?:the|its|their|that of|[^\s\d]*\d\S*) )*(?:{YARDSTICK.pattern})\b"
)
# After these, it is said of the peers, of another time, or by someone else.
_OF_OTHERS = re.compile(
    rf"\b(?:{YARDSTICKS['peer']}|was|were|been|ago|once|rarely|seldom|traded|says?|argues?|claims?)\b"
)
_REST_OF_NAME = re.compile(r"(?: (?:five-year|median|average|history|past|range|peers?))+")
_TURN = re.compile(r";|\b(?:but|while|whereas|(?:al)?though|yet)\b")
_MEASURED_ON = re.compile(r"\bon (?:trailing )?(\w+(?: cash flow)?)")
# A basis that no yardstick has.
_ADJUSTED = re.compile(r"normali[sz]|forward|adjust|underlying|smooth")


def dearness_findings(stated: Stated) -> Iterator[Finding]:
    """It fails only if it is false of every multiple that it can mean."""
    sentence = stated.sentence
    text = sentence.lowered
    for match in _DEARNESS.finditer(text) if stated.evidence.yardsticks else ():
        turns = [turn.start() for turn in _TURN.finditer(text)]
        start = max((at for at in turns if at < match.start()), default=0)
        end = min((at for at in turns if at > match.start()), default=len(text))
        against = (_RIGHT_AFTER if match["plain"] else _AGAINST).match(text, match.end(), end)
        if not against or not _is_said_of_the_stock(stated, match, start):
            continue
        pairs = _pairs(stated, against.lastgroup or "", start, end)
        side = 1 if match["dear"] or match["above"] else -1
        holding = {(own.value - other.value) * side >= 0 for own, other in pairs}
        if len(holding) == 1:
            shown = ", and ".join(map(str, pairs[0]))
            rest = _REST_OF_NAME.match(text, against.end()) or against
            yield stated.tested(match.start(), rest.end(), holding.pop(), shown)


def _is_said_of_the_stock(stated: Stated, match: re.Match[str], start: int) -> bool:
    sentence, at = stated.sentence, match.start()
    if sentence.is_conditional(at) or MODAL.search(sentence.text, start, at):
        return False
    if any(each.search(sentence.lowered, start, at) for each in (NEGATED, _OF_OTHERS, _ADJUSTED)):
        return False
    if not match["plain"]:
        return True
    # In "net margin is above its five-year median", it is no multiple.
    names = [name for name in sentence.names_in(start, at) if not name.is_move]
    if not names:
        return " trade" in sentence.lowered[start:at]
    last = [name for name in names if name.end == names[-1].end]
    is_a_multiple = any(each.unit is Unit.MULTIPLE for n in last for each in n.declarations)
    return is_a_multiple or sentence.lowered.startswith("trade", names[-1].start)


def _pairs(stated: Stated, kind: str, start: int, end: int) -> list[tuple[Known, Known]]:
    """Each multiple that the words or the citations point to, or else all, with its yardstick."""
    sentence, evidence = stated.sentence, stated.evidence
    meant = [stated.found.get(figure.start) for figure in sentence.figures_in(start, end)]
    declared = [
        each
        for basis in _MEASURED_ON.findall(sentence.lowered, start, end)
        for each in evidence.lexicon.made_of(["time", *words_in(basis)])
    ]
    named = (name for name in sentence.names_in(start, end) if len(name.declarations) < 4)
    meant += evidence.having([*declared, *(each for name in named for each in name.declarations)])
    multiples = {known for known in meant if known and known.kind is Unit.MULTIPLE}
    pairs = [pair for pair in evidence.yardsticks if pair[1].yardstick == kind]
    if multiples or declared:
        pairs = [pair for pair in pairs if not multiples.isdisjoint(pair)]
    return [pair for pair in pairs if pair[1] in stated.cited_numbers] or pairs
