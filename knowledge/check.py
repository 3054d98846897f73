"""Which files of the wiki are not valid articles, and which articles need a person's review."""

from dataclasses import dataclass
from pathlib import Path

from ..core.checks.verdict import MARK
from ..core.services import Services
from .library import Wiki


@dataclass(frozen=True)
class WikiCheck:
    # Where the user's own articles belong.
    folder: Path
    # The ids of the valid articles, sorted.
    articles: list[str]
    # Why a file or folder was skipped, by its name.
    invalid: dict[str, str]
    # One sentence for each thing to correct.
    review: list[str]


async def check_wiki(services: Services) -> WikiCheck:
    wiki = services.get(Wiki)
    shelf = await wiki.shelf()
    review = list(shelf.warnings)
    for article in shelf.articles.values():
        name = shelf.paths[article.id].name
        if marks := article.body.count(MARK):
            review.append(f"{name}: check {marks} figure(s), then remove each {MARK}.")
        if article.front.source.year is None:
            review.append(f"{name}: give source.year, or runs of past dates will not see it.")
    return WikiCheck(wiki.folder, sorted(shelf.articles), shelf.problems, review)
