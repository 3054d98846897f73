"""HTML pages: one shell, one stylesheet, and outside text that stays text.

A part keeps its pages in its own `templates/` folder. Each extends `base.html`, fills the blocks
`title` and `content`, and is drawn by `render(__package__, "name.html", **values)`. A page with
charts or tables from `parts.html` extends `desk.html`, which adds the one script.
"""

import base64
import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from ..facts import format_amount, format_price
from ..formats.markdown import DISCLAIMER
from .text import from_markdown, marked

__all__ = ["Site", "content_policy", "data_url", "from_markdown", "render", "script"]

_MISSING = "–"


@dataclass(frozen=True)
class Site:
    """What a page has when the dashboard serves it, and lacks in a file or a chat."""

    # The navigation's names, by path.
    pages: Mapping[str, str]
    # The path among them that this page belongs to.
    section: str
    # Every form that changes something sends it back.
    form_key: str
    demo: bool
    signed_in: bool
    # Whether each ticker has a page.
    has_tickers: bool


def render(package: str | None, template: str, /, **values: Any) -> str:
    """`template` is looked up in the `templates/` folder of `package`, then in the shared one."""
    return _environment(package or __name__).get_template(template).render(**values)


def data_url(media_type: str, content: bytes) -> str:
    """For an image: the shell's content security policy lets a page load nothing else."""
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


@cache
def script() -> Markup:
    return Markup((files(__name__) / "templates" / "script.js").read_text(encoding="utf-8"))


@cache
def content_policy() -> str:
    """Lets a page run our script alone, and reach no server but its own."""
    digest = base64.b64encode(hashlib.sha256(script().encode()).digest()).decode()
    return (
        f"default-src 'none'; script-src 'sha256-{digest}'; style-src 'unsafe-inline'; "
        "img-src data:; connect-src 'self'; form-action 'self'; base-uri 'none'"
    )


def _formatted(value: float | None, spec: str) -> str:
    return _MISSING if value is None else format(value, spec)


@cache
def _environment(package: str) -> Environment:
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader(__name__)]),
        autoescape=True,
        extensions=["jinja2.ext.do"],
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        marked=marked,
        price=lambda value: _MISSING if value is None else format_price(value),
        amount=lambda value: _MISSING if value is None else format_amount(value),
        fixed=lambda value, decimals=2: _formatted(value, f"z,.{decimals}f"),
        gain=lambda value, decimals=2: _formatted(value, f"+z,.{decimals}f"),
        shares=lambda value: f"{value:z,.8f}".rstrip("0").rstrip("."),
        in_percent=lambda value, decimals=1: (
            _MISSING if value is None else f"{value:z,.{decimals}f}%"
        ),
        # These two take a fraction.
        percent=lambda value, decimals=1: _formatted(value, f"z.{decimals}%"),
        change=lambda value, decimals=1: _formatted(value, f"+z.{decimals}%"),
        sentence_case=lambda text: text[:1].upper() + text[1:],
        tone=lambda value: "" if not value else "good" if value > 0 else "bad",
    )
    environment.tests["web_address"] = lambda url: bool(re.match(r"https?://", url or ""))
    environment.globals.update(disclaimer=DISCLAIMER, script=script, content_policy=content_policy)
    return environment
