"""Text by a model or a user, as HTML in which it cannot open a tag, a link or an image."""

import re
from collections.abc import Mapping
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from ..checks.verdict import MARK


def from_markdown(text: str, attachments: Mapping[str, str] | None = None) -> Markup:
    """A line that equals a key of `attachments` is followed by that key's HTML."""
    tokens = _parser().parse(text)
    for token in tokens:
        if token.children and (extra := (attachments or {}).get(token.content)):
            last = token.children[-1]
            last.content = re.sub(r" \[[^\[]*\]$", "", last.content)
            token.children.append(Token("html_inline", "", 0, content=extra))
    return marked(Markup(_parser().renderer.render(tokens, _parser().options, {})))


def marked(text: str) -> Markup:
    """Escaped, with the checker's mark of an unverified figure highlighted."""
    return Markup.escape(text).replace(MARK, Markup("<mark>unverified</mark>"))


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    return parser.disable(["link", "image", "autolink", "reference", "entity"])
