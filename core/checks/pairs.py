"""Which two of a claim's facts a comparison is of, where its grammar does not plainly say."""

import re

from .lexicon import all_words, content_words
from .quantities import Known
from .stated import Stated
from .vocabulary import BENCHMARK, DIRECTION, NEGATED, PAST

# "A close above", "to get above", "from above", "room below": nothing is said to be there.
_NO_STATEMENT = re.compile(
    r"\b(?:(?:an?|any|for|of) (?:[\w\0-]+ ){0,2}(?=above|below|under|beneath)"
    r"|to (?:[a-z]+ ){1,2}|from |room |risk )\w+$|(?<!is )behind$"
)
# So much is said of the price that is no comparison: "it risks falling below", "has air below".
_SAID_OF_A_PRICE = re.compile(
    r"\b(?:(?:is|are|keeps?|been) (?:still )?\w+ing(?: along| on)?|(?:stock|price|it) \w+s) $"
)
_NO_OBJECT = re.compile(
    r" (?:at|is|are|lies?|sits?|comes?|which|that"
    r"|it(?! (?:\w+ed|did|has|ma[dk]es?|\w+s)\b)|them|this)\b"
)
# These weigh two measures as evidence, and not their values.
_OF_WORTH = re.compile(
    r"\b(?:matter|tell|say|worr|count|mean|trust|care|reveal|concern|rel[yi]|focus|weight)\w* "
    r"(?:\w+ )?(?:more|less)|\b(?:guide|gauge|measure|sign|signal|test|indicator|case|reason) than"
)
_THE_BENCHMARK = re.compile(BENCHMARK)
# What each sign that words mean a fact is worth. Any word that they share is worth 1.
_FIGURE, _NAME, _PERIOD = 8, 3, 2


def compared_pair(stated: Stated, word: re.Match[str]) -> tuple[Known, Known] | None:
    """The cited fact that best fits the words before "than" or its like, and those after it."""
    sentence, cited = stated.sentence, stated.cited_numbers
    start, end = sentence.clause(word.start())[0], sentence.clause(word.end())[1]
    if len(cited) < 2 or len(cited) < len(stated.cited) or sentence.looks_ahead:
        return None
    text, first_word = sentence.blanked, word.start() + len(word[0].split()[0])
    if NEGATED.search(text, 0, word.end()) or PAST.search(text, start, end):
        return None
    if _NO_STATEMENT.search(text, start, first_word) or _NO_OBJECT.match(text, word.end()):
        return None
    if _OF_WORTH.search(text, start, word.end()):
        return None
    # "8% below" and "more than 8%" give the size of a gap, which is checked as a figure.
    if any(f.end + 1 == word.start() or f.start == word.end() + 1 for f in sentence.figures):
        return None
    right = _best_fit(stated, cited, word.end(), end, is_subject=False)
    others = [known for known in cited if right and known is not right and known.kind is right.kind]
    left = _best_fit(stated, others, start, word.end(), is_subject=True)
    # With just two facts cited, the words need only point to one of them.
    is_the_other = len(cited) == 2 and others and stated.evidence.price not in cited
    if is_the_other and not left and not _names_another(stated, start, word.start()):
        left = others[0]
    if left is stated.evidence.price and not _SAID_OF_A_PRICE.search(text, start, word.start()):
        return None
    # "It improved more than" compares two changes, and not two levels.
    is_of_changes = DIRECTION.search(text, start, word.start()) and word[0].endswith(" than")
    if not (left and right) or (is_of_changes and not left.fact.signed):
        return None
    # "It beat the market over a month, and not over a year" compares no period with the other.
    is_one_measure = (
        left.declared and right.declared and left.declared.metric == right.declared.metric
    )
    return None if is_one_measure and _THE_BENCHMARK.match(text, word.end()) else (left, right)


def _names_another(stated: Stated, start: int, end: int) -> bool:
    """Whether those words have a figure, or the full name of a fact that is not cited."""
    names = (
        name for name in stated.sentence.names_in(start, end) if len(name.words) > 1 or name.is_part
    )
    cited = [known.declared for known in stated.cited_numbers if known.declared]
    is_named = any(not any(map(name.means, cited)) for name in names)
    return is_named or bool(stated.sentence.figures_in(start, end))


def _best_fit(
    stated: Stated, facts: list[Known], start: int, end: int, *, is_subject: bool
) -> Known | None:
    sentence, evidence = stated.sentence, stated.evidence
    names = [n for n in sentence.names_in(start, end) if not n.is_relation and not n.is_move]
    # In "it has little support below its low", it is not the price that lies below.
    nearest = names[-1:] if is_subject else names[:1]
    figures = [stated.found.get(figure.start) for figure in sentence.figures_in(start, end)]
    text = sentence.lowered[start:end]

    def fit(known: Known) -> int:
        if (declared := known.declared) is None:
            return 0
        is_the_stock = known is evidence.price and not names and evidence.names_subject(text)
        is_named = any(n.means(declared) for n in nearest) or (is_subject and is_the_stock)
        is_given = known in figures and known is not evidence.price
        if is_subject and not (is_named or is_given):
            return 0
        is_dated = any(each.fits(declared.period) for each in sentence.periods_in(start, end))
        shared = len(content_words(text) & all_words(declared))
        if not (known in figures or is_named or shared > 1 or (is_dated and not names)):
            return 0
        return _FIGURE * (known in figures) + _NAME * is_named + _PERIOD * is_dated + shared

    fits = {known: fit(known) for known in facts}
    best = [known for known in facts if 0 < fits[known] == max(fits.values())]
    return best[0] if len(best) == 1 else None
