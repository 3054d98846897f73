"""The morning brief, as data and as text."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..core.facts import fence, format_price
from ..core.ratings import Rating
from .alerts import URGENCY, Alert, Kind
from .theses import WatchedCall


@dataclass(frozen=True)
class LastDecision:
    rating: Rating
    date: dt.date
    driver: str | None
    run_id: str | None


@dataclass(frozen=True)
class Line:
    ticker: str
    # Why the ticker could not be checked. If set, the other fields are empty.
    stale: str | None = None
    price: float | None = None
    currency: str | None = None
    price_date: dt.date | None = None
    last_decision: LastDecision | None = None
    # From the last close that the decision knew, dividends included.
    return_since: float | None = None
    # Of the session of `price_date`, dividends included.
    day_move: float | None = None
    changes: Sequence[Alert] = ()
    # The weightiest story of that session, or else since the decision. Fenced outside text.
    headline: str | None = None
    headline_date: dt.date | None = None
    headline_is_new: bool = False
    # The open calls, newest first. They have their theses only in a brief on a few tickers.
    calls: Sequence[WatchedCall] = ()
    # With none open, the last one: whoever acted on it may still hold the shares.
    ended_call: WatchedCall | None = None
    rerun: bool = False
    # The changes that ask for it, most urgent first.
    rerun_for: Sequence[Kind] = ()
    warnings: Sequence[str] = ()

    @property
    def has_news(self) -> bool:
        """Articles alone do not count: a large company has some every day."""
        return any(alert.new and alert.kind != "new_news" for alert in self.changes)

    @property
    def rank(self) -> tuple[bool, list[tuple[int, bool]], float]:
        urgencies = [(URGENCY[alert.kind], alert.new) for alert in self.changes]
        return not self.stale, urgencies, abs(self.return_since or 0)

    @property
    def text(self) -> str:
        if self.price is None:
            return f"- **{self.ticker}** is stale. {self.stale}"
        head = f"{format_price(self.price)} {self.currency or ''}".strip()
        day = "" if self.day_move is None else f", {self.day_move:+z.1%}"
        parts = [f"- **{self.ticker}** {head}{day} on {self.price_date}."]
        calls = [self.ended_call] if self.ended_call else self.calls
        if (call := self.last_decision) and not (calls and calls[0].date == call.date):
            by_rules = " by rules" if call.driver == "rules" else ""
            parts.append(f"{call.rating}{by_rules} on {call.date}{_since(self.return_since)}.")
        told = [alert for alert in self.changes if alert.kind != "new_news"]
        details = [
            f"{label}: {' '.join(_sentence(each.text) for each in found)}"
            for label, new in (("New", True), ("Standing", False))
            if (found := [alert for alert in told if alert.new == new])
        ]
        news = [_sentence(alert.text) for alert in self.changes if alert not in told]
        if not self.headline_is_new and any(a.new and a.kind == "unusual_move" for a in told):
            # An older story would be taken for the cause.
            news.append("No story of this move is known.")
        elif self.headline:
            age = "Story" if self.headline_is_new else "Older story"
            news.append(f"{age}, of {self.headline_date}: {self.headline}")
        details += [" ".join(news)] if news else []
        return "\n  - ".join([" ".join(parts), *details, *map(_call_text, calls)])


def _call_text(call: WatchedCall) -> str:
    """What stopped or broke it is among the line's changes, and is not repeated."""
    is_told = call.since or any(each.problem for each in call.conditions)
    state = call.state.replace("_", " ") if is_told else call.status
    late = ", backdated" if call.backdated else ""
    left = f"{call.sessions_left} left" if call.sessions_left else "ended"
    parts = [f"{call.title}{late} ({left}){_since(call.return_since)}: {state}.", *_levels(call)]
    if watched := [str(each) for each in call.conditions if not each.broken_on]:
        parts.append(
            f"{'Also watched:' if call.state == 'broken' else 'Breaks if'} {'; '.join(watched)}."
        )
    formulas = {name: text for each in call.conditions for name, text in each.formulas.items()}
    parts += [f"{name} is {fence(text)}" for name, text in formulas.items()]
    parts += [
        f"On {each.text}, the manager wrote: {fence(each.note)}"
        for each in call.conditions
        if each.broken_on and each.note
    ]
    if call.invalidations and not call.is_dead:
        parts.append(f"For you to judge: {fence(' '.join(call.invalidations))}")
    if call.thesis:
        of_run = f" (of {call.run_id})" if call.run_id else ""
        parts.append(f"Thesis{of_run}: {fence(call.thesis)}")
    return " ".join(parts)


def _levels(call: WatchedCall) -> list[str]:
    """Those that the price has not reached."""
    names = ("lower edge", "upper edge") if call.rating == "Hold" else ("stop", "target")
    ahead = [
        f"{name} {format_price(level.price)}"
        for name, level in zip(names, (call.stop, call.target), strict=True)
        if level and not level.crossed_on
    ]
    return [_sentence(", ".join(ahead))] if ahead else []


def _since(move: float | None) -> str:
    return "" if move is None else f", {move:+z.1%} since"


def _sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."


@dataclass(frozen=True)
class MorningBrief:
    date: dt.date
    # Where the tickers came from, in words.
    sources: list[str]
    # The tickers to which something happened in the last session, or since.
    new: list[str]
    # The tickers that deserve a new run, and those that have no current price.
    rerun: list[str]
    stale: list[str]
    # Most urgent first.
    lines: list[Line]
    # The less urgent tickers, beyond the limit.
    left_out: list[str]
    warnings: list[str]

    @property
    def all_stale(self) -> bool:
        return len(self.stale) == len(self.lines) + len(self.left_out)

    @property
    def data(self) -> dict[str, Any]:
        rows = [{k: v for k, v in vars(line).items() if k != "warnings"} for line in self.lines]
        return {
            "date": self.date,
            "sources": self.sources,
            "new": self.new,
            "rerun": self.rerun,
            "stale": self.stale,
            "tickers": rows,
            "left_out": self.left_out,
            "warnings": self.warnings,
        }

    @property
    def _reruns_text(self) -> str:
        reasons = {line.ticker: line.rerun_for for line in self.lines}
        alike: dict[str, list[str]] = {}
        for ticker in self.rerun:
            why = ", ".join(reasons.get(ticker, ["left out below"])).replace("_", " ")
            alike.setdefault(why, []).append(ticker)
        return "; ".join(f"{', '.join(tickers)} ({why})" for why, tickers in alike.items())

    @property
    def text(self) -> str:
        sections = {
            "New since the previous session": [line for line in self.lines if line.has_news],
            "No change since the previous session": [
                x for x in self.lines if not (x.has_news or x.stale)
            ],
            "Stale": [line for line in self.lines if line.stale],
        }
        blocks = [
            f"## Brief for {self.date}: {' and '.join(self.sources)}",
            "" if self.all_stale else f"Worth a new run: {self._reruns_text or 'none'}.",
            f"Stale, so not judged: {', '.join(self.stale)}." if self.stale else "",
            *(
                "\n".join([f"### {heading}", "", *(line.text for line in lines)])
                for heading, lines in sections.items()
                if lines
            ),
            f"Less urgent, and left out: {', '.join(self.left_out)}." if self.left_out else "",
            *(f"Note: {warning}" for warning in self.warnings),
        ]
        return "\n\n".join(filter(None, blocks))
