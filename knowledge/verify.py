"""Whether a draft's figures stand in the paper that it was drafted from.

A paper holds so many numbers that a rounded or derived one would match by chance. So, unlike a
claim in a run, a draft must give each figure exactly as it is printed.
"""

import re
from dataclasses import replace

from ..core.checks.extract import Figure, find_figures
from ..core.checks.verdict import marked
from .article import WikiArticle

_NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")
_NEGATIVE = re.compile(rf"(?<![\w%])[-−–] ?({_NUMBER.pattern})")
_LIST_NUMBER = re.compile(r"(?m)^(\s*)\d+(?=[.)] )")


def flag_figures(article: WikiArticle, paper: str) -> tuple[WikiArticle, list[str]]:
    """The article with a mark after each figure that `paper` lacks, and what needs review."""
    printed = {_value(number) for number in _NUMBER.findall(paper)}
    negative = {_value(number) for number in _NEGATIVE.findall(paper)}
    with_units = {_reading(figure) for figure in find_figures(" ".join(paper.split()))}

    def is_printed(figure: Figure) -> bool:
        digits = _NUMBER.search(figure.text)
        value = _value(digits[0]) if digits else None
        if figure.sign < 0 and value not in negative:
            return False
        if figure.readings and _reading(figure) in with_units:
            return True
        # A table gives its unit only in the header, but a bare integer may be a page number.
        unscaled = not figure.readings or figure.readings[0][0] == value
        return unscaled and value in printed and (figure.unit is None or "." in figure.text)

    unnumbered = _LIST_NUMBER.sub(lambda found: " " * len(found[0]), article.body)
    missing = [figure for figure in find_figures(unnumbered) if not is_printed(figure)]
    flagged = list(dict.fromkeys(figure.text for figure in missing))
    front = article.front
    if (year := front.source.year) is not None and str(year) not in paper:
        # A guessed year could show the article to a run that came before the paper.
        flagged.append(f"year {year} (saved as undated)")
        front = front.model_copy(update={"source": front.source.model_copy(update={"year": None})})
    return replace(article, front=front, body=marked(article.body, missing)), flagged


def _value(number: str) -> float:
    return float(number.replace(",", ""))


def _reading(figure: Figure) -> tuple[float | None, str | None]:
    return (figure.readings[0][0] if figure.readings else None), figure.unit
