"""Warnings about many tickers, each kind said once."""

import re
from collections.abc import Iterable, Mapping

from ..errors import clip

_TICKERS_CHARACTERS = 200


def once_each(warnings: Mapping[str, Iterable[str]]) -> list[str]:
    """From each ticker's warnings. Those that differ only in their own ticker are one kind."""
    kinds: dict[tuple[str, ...], dict[str, str]] = {}
    for ticker, texts in warnings.items():
        for text in texts:
            kind = re.split(rf"(?<!\w){re.escape(ticker)}(?!\w)", text)
            kinds.setdefault(tuple(kind), {})[ticker] = text
    lines = []
    for kind, by_ticker in kinds.items():
        first, *others = by_ticker
        text = by_ticker[first]
        if len(kind) == 1:
            lines.append(f"{_listed(by_ticker)}: {text}")
        else:
            lines.append(f"{text} The same goes for {_listed(others)}." if others else text)
    return lines


def _listed(tickers: Iterable[str]) -> str:
    return clip(", ".join(tickers), _TICKERS_CHARACTERS)
