"""The facts behind a note's figures and quotations, and the buttons that open them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from markupsafe import Markup

from ...core.checks.evidence import Evidence
from ...core.checks.extract import Figure
from ...core.checks.quotations import quoted_sentence
from ...core.checks.repeated import is_in_cited, is_plainly_in
from ...core.checks.sentence import Sentence, sentences_in
from ...core.checks.stated import Stated
from ...core.checks.verdict import MARK
from ...core.facts import Fact
from ...core.formulas import ids_in
from ...core.pages import marked
from ...market.catalogue.technical import CLOSE, PRICE_NOW
from ..engine.brief import writes_english
from ..methods.fact_text import value_of
from ..record.catalogue import CATALOGUE, is_proposal
from ..record.run import Run

_QUOTATION = re.compile(r'["“]([^"“”]+)["”]')


@dataclass(frozen=True)
class Card:
    """One fact, as its button shows it."""

    fact: Fact
    element_id: str
    # In the printed list of sources. None for a figure of a table, which names its own source.
    number: int | None
    # The facts that its formula uses.
    inputs: Sequence[Fact]


class Sources:
    """Remembers each fact that it makes a button for. `cards` comes last in the page."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._opened: dict[str, tuple[Fact, str]] = {}
        self._numbers: dict[str, int] = {}
        self._texts = [fact for fact in run.facts.values() if fact.quoted]
        self._evidence = Evidence(
            run.facts,
            CATALOGUE,
            run.date,
            # With no brief, a short figure matches a fact only where its words name that fact.
            shown=frozenset(),
            subject=f"{run.ticker} {run.instrument.name or '' if run.instrument else ''}",
            price_id=PRICE_NOW if PRICE_NOW in run.facts else CLOSE,
            levels=list(filter(is_proposal, run.facts)),
            english=writes_english(run),
        )

    def figure(self, fact: Fact, text: str | None = None) -> Markup:
        """For a table."""
        button = Markup('<button type="button" class="figure" popovertarget="{}">{}</button>')
        return button.format(self._element_id(fact), value_of(fact) if text is None else text)

    def citation(self, fact: Fact, text: str, kind: str = "cite") -> Markup:
        """In print, it is followed by the fact's number in the list of sources."""
        number = self._numbers.setdefault(fact.id, len(self._numbers) + 1)
        button = '<button type="button" class="{}" popovertarget="{}" data-source="{}">{}</button>'
        return Markup(button).format(kind, self._element_id(fact), number, text)

    def opens(self, html: Markup, fact: Fact) -> bool:
        return fact.id in self._opened and f'popovertarget="{self._element_id(fact)}"' in html

    def prose(self, text: str, cited: Sequence[str] | None = None, owner: str = "") -> Markup:
        """Escaped text whose figures and quotations open their facts, where those are plain.

        `cited` is None outside a claim. `owner` is whose levels it speaks of, as in "manager".
        """
        parts, done = [], 0
        found = [*self._figures(text, cited, owner), *self._quotations(text, cited)]
        for start, end, fact in sorted(found, key=lambda span: span[:2]):
            if start >= done and not text[end:].startswith(f" {MARK}"):
                shown, kind = (text[start:end], "figure") if end > start else ("source", "cite")
                parts += [marked(text[done:start]), self.citation(fact, shown, kind)]
                done = end
        return Markup().join([*parts, marked(text[done:])])

    def cards(self) -> list[Card]:
        facts = [fact for fact, _ in self._opened.values()]
        for fact in facts:
            for used in self._inputs(fact):
                if used.id not in self._opened:
                    facts.append(used)
                self.citation(used, "")
        cards = [
            Card(fact, element_id, self._numbers.get(fact.id), self._inputs(fact))
            for fact, element_id in self._opened.values()
        ]
        return sorted(cards, key=lambda card: card.number or 0)

    def _inputs(self, fact: Fact) -> list[Fact]:
        return self._run.cited(ids_in(fact.formula or ""))

    def _element_id(self, fact: Fact) -> str:
        return self._opened.setdefault(fact.id, (fact, f"fact-{len(self._opened) + 1}"))[1]

    def _figures(
        self, text: str, cited: Sequence[str] | None, owner: str
    ) -> Iterator[tuple[int, int, Fact]]:
        if not any(map(str.isdigit, text)):
            return
        for sentence in sentences_in(text, self._evidence, False):
            if not sentence.figures:
                continue
            named, loose = Stated(sentence, cited or _named_in(sentence)), None
            for figure in sentence.figures:
                known = named.found.get(figure.start)
                if known is None and cited is None:
                    loose = loose or Stated(sentence, None)
                    known = loose.found.get(figure.start)
                fact = known.fact if known else self._text_with(sentence, figure, cited)
                if fact:
                    span = sentence.offset + figure.start, sentence.offset + figure.end
                    yield *span, self._own_level(fact, owner)

    def _text_with(
        self, sentence: Sentence, figure: Figure, cited: Sequence[str] | None
    ) -> Fact | None:
        has, texts = (
            (is_in_cited, self._run.cited(cited)) if cited else (is_plainly_in, self._texts)
        )
        return next((f for f in texts if f.quoted and has(sentence, figure, [f.text])), None)

    def _own_level(self, fact: Fact, owner: str) -> Fact:
        """The trader and the manager often name the same stop."""
        own = self._run.facts.get(f"{owner}.{fact.id.partition('.')[2]}")
        return own if own and own.value == fact.value else fact

    def _quotations(
        self, text: str, cited: Sequence[str] | None
    ) -> Iterator[tuple[int, int, Fact]]:
        texts = self._run.cited(cited) if cited else self._texts
        for words in _QUOTATION.finditer(text):
            if fact := next((each for each in texts if quoted_sentence(words[1], [each])), None):
                yield words.end(), words.end(), fact


def _named_in(sentence: Sentence) -> list[str]:
    names = (name for figure in sentence.figures for name in sentence.labels(figure))
    return list(dict.fromkeys(k.fact.id for name in names for k in sentence.facts_named(name)))
