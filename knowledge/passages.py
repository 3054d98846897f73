"""An article cut into passages that can be quoted alone."""

import re
from dataclasses import dataclass

from ..core.checks.verdict import MARK
from .article import WikiArticle

PASSAGE_CHARACTERS = 600
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[^a-z\d(])|(?<=[。！？])")
_LIST_ITEM = re.compile(r"\n\s*(?=[-*+] )")


@dataclass(frozen=True)
class Passage:
    section: str
    text: str


def passages_of(article: WikiArticle) -> list[Passage]:
    """A sentence with a flagged figure is left out, so that no run can cite it as checked."""
    passages = []
    for section, text in article.sections.items():
        for paragraph in re.split(r"\n\s*\n", re.sub(r"(?m)^#+ .*$", "", text)):
            sound = [sentence for sentence in _sentences(paragraph) if MARK not in sentence]
            passages += [Passage(section, part) for part in _packed(sound, PASSAGE_CHARACTERS)]
    return passages


def shorten(text: str, limit: int) -> str:
    """The opening sentences that fit in `limit` characters."""
    return _packed(_sentences(text), limit)[0]


def _sentences(paragraph: str) -> list[str]:
    items = (" ".join(item.split()) for item in _LIST_ITEM.split(paragraph))
    return [sentence for item in items for sentence in _SENTENCE_END.split(item) if sentence]


def _packed(sentences: list[str], limit: int) -> list[str]:
    parts: list[str] = []
    for sentence in sentences:
        if parts and len(parts[-1]) + len(sentence) < limit:
            parts[-1] += f" {sentence}"
            continue
        while len(sentence) > limit:
            # Cut at a space if there is one, so that no number is cut in two.
            cut = max(sentence.rfind(" ", 0, limit), 0) or limit - 1
            parts.append(f"{sentence[:cut]}…")
            sentence = sentence[cut:].lstrip()
        parts.append(sentence)
    return parts
