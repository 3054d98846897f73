"""Checking a claim against the facts that it cites, and prose against all that its writer had."""

from collections.abc import Iterable, Iterator, Sequence

from ..facts import Fact, fence
from .comparisons import Comparisons
from .dates import date_findings
from .directions import direction_findings
from .evidence import Evidence
from .figures import figure_finding
from .idioms import idiom_findings
from .quotations import not_found, quotation_findings, quoted_sentence
from .repeated import period_findings
from .retold import retelling_findings
from .sentence import sentences_in
from .stated import Stated
from .subjects import Subjects
from .verdict import FAILED, Finding, Verdict, marked
from .worked_out import WorkedOut

_MOST_REASONS = 3


def check_claim(
    text: str, cited: Sequence[str], evidence: Evidence, quote: str | None = None
) -> Verdict:
    """`cited` are ids in `evidence`. The gravest finding decides."""
    if not cited:
        return Verdict("withheld", "It cites no fact. List the ids that it rests on.")
    facts = [evidence.facts[fact_id] for fact_id in cited]
    findings, quoted = _until_withheld(_findings(text, cited, evidence)), ""
    if quote:
        if sentence := quoted_sentence(quote, facts):
            quoted = fence(sentence)
        else:
            findings.insert(0, Finding(0, 0, "withheld", not_found(quote, facts)))
    if failed := [finding for finding in findings if finding.status in FAILED]:
        if any(finding.status == "withheld" for finding in failed):
            return Verdict("withheld", _reasons(failed))
        notes = [*dict.fromkeys(finding.note for finding in failed)][:_MOST_REASONS]
        return Verdict("disputed", _reasons(failed), "; ".join(filter(None, [*notes, quoted])))
    tested = any(finding.status == "verified" for finding in findings)
    if any(fact.quoted for fact in facts):
        found = "Its quotation was found. " if quoted else ""
        found += "Its figures and dates agree with its facts. " if tested else ""
        return Verdict("unchecked", f"{found}A reading of a text is not checked.", quoted)
    if untested := [finding for finding in findings if finding.status == "unchecked"]:
        return Verdict("unchecked", _reasons(untested), quoted)
    if not tested:
        return Verdict("unchecked", "It has no figure or comparison that could be tested.", quoted)
    return Verdict("verified", "It agrees with the facts.")


def check_prose(
    text: str, evidence: Evidence, *, supposed: bool = False
) -> tuple[str, list[Finding]]:
    """`text` with MARK after each part that fails, and those parts.

    `supposed`: all of it says what might happen, as a list of invalidations does.
    """
    failed = [f for f in _findings(text, None, evidence, supposed) if f.status in FAILED]
    return marked(text, failed), failed


def mark_prose(text: str, facts: Sequence[Fact]) -> tuple[str, list[Finding]]:
    """`check_prose` for facts that no catalogue declares. Each figure must be in one of them."""
    return check_prose(text, Evidence({fact.id: fact for fact in facts}))


def _until_withheld(findings: Iterable[Finding]) -> list[Finding]:
    """Nothing more can change the verdict on a withheld claim that has all its reasons."""
    found, reasons, is_withheld = [], set(), False
    for finding in findings:
        found.append(finding)
        if finding.status in FAILED:
            reasons.add(finding.reason)
            is_withheld |= finding.status == "withheld"
            if is_withheld and len(reasons) >= _MOST_REASONS:
                break
    return found


def _findings(
    text: str, cited: Sequence[str] | None, evidence: Evidence, supposed: bool = False
) -> Iterator[Finding]:
    facts = None if cited is None else [evidence.facts[fact_id] for fact_id in cited]
    yield from quotation_findings(text, facts, evidence)
    yield from date_findings(text, facts, evidence)
    for sentence in sentences_in(text, evidence, supposed, facts or ()):
        for start, end, status, reason, note in _sentence_findings(Stated(sentence, cited)):
            yield Finding(start + sentence.offset, end + sentence.offset, status, reason, note)


def _sentence_findings(stated: Stated) -> Iterator[Finding]:
    comparisons, worked_out = Comparisons(stated), WorkedOut(stated)
    if stated.evidence.reads_names and not stated.sentence.supposes:
        subjects = Subjects(stated)
        yield from comparisons.findings(subjects)
        yield from direction_findings(stated, subjects)
        yield from period_findings(stated)
        yield from retelling_findings(stated)
        yield from idiom_findings(stated, subjects)
    for figure in stated.sentence.figures:
        if figure.start not in comparisons.settled:
            yield figure_finding(figure, stated, worked_out)


def _reasons(findings: Iterable[Finding]) -> str:
    return " ".join([*dict.fromkeys(finding.reason for finding in findings)][:_MOST_REASONS])
