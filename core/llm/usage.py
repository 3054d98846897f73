"""What model calls cost."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Usage:
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    # None when a model has no known price. Unknown is not zero.
    cost_usd: float | None = 0.0
    # The input tokens that the provider read from its cache, at a lower price.
    cached_tokens: int = 0

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.requests + other.requests,
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            None
            if self.cost_usd is None or other.cost_usd is None
            else self.cost_usd + other.cost_usd,
            self.cached_tokens + other.cached_tokens,
        )

    def __str__(self) -> str:
        cost = "cost unknown" if self.cost_usd is None else f"{self.cost_usd:.4f} USD"
        cached = f" ({self.cached_tokens:,} cached)" if self.cached_tokens else ""
        return f"{self.input_tokens:,} tokens in{cached}, {self.output_tokens:,} out, {cost}"


@dataclass
class Meter:
    """Counts what a piece of work spends, whether it succeeds or not, against an optional limit."""

    limit: int | None = None
    spent: Usage = Usage()

    @property
    def remaining(self) -> int | None:
        return None if self.limit is None else self.limit - self.spent.tokens


def estimate_tokens(text: str) -> int:
    """Four ASCII characters to a token; other scripts take about one each."""
    ascii_length = len(text.encode("ascii", "ignore"))
    return math.ceil(ascii_length / 4) + len(text) - ascii_length
