"""The verdict on one figure."""

from collections.abc import Sequence

from ..catalogue import Declaration
from ..errors import clip
from .attachment import is_named, misattached
from .comparisons import compared_with
from .extract import POINTS, Figure
from .lexicon import all_words, content_words
from .matching import could_be, is_a_distance
from .quantities import Known, words_of
from .repeated import (
    is_an_assumed_rate,
    is_in_brief,
    is_in_cited,
    is_plainly_in,
    with_another_scale,
)
from .retold import told_otherwise
from .stated import Stated
from .suppositions import is_asserted
from .timing import has_its_period
from .verdict import ClaimStatus, Finding
from .vocabulary import FALLING
from .worked_out import WorkedOut

# A bare count up to this is likely the writer's own: "3 of the articles".
_SMALL_COUNT = 10


def figure_finding(figure: Figure, stated: Stated, worked_out: WorkedOut) -> Finding:
    sentence, evidence, written = stated.sentence, stated.evidence, clip(figure.text, 30)

    def finding(status: ClaimStatus, reason: str = "", note: str = "") -> Finding:
        return Finding(figure.start, figure.end, status, reason, note)

    if known := stated.found.get(figure.start):
        if stated.is_claim and (doubt := _doubt(figure, known, stated)):
            return finding("unchecked", f"{written} {doubt}")
        return finding("verified")
    alike = stated.with_its_value(figure)
    # The 7 of a note's "in 7 days" does not vouch for another fact's 7.
    is_cited = any(known in stated.cited_numbers for known in alike)
    reads_notes = not (is_cited or (figure.text.isdigit() and sentence.labels(figure)))
    texts = (words_of(fact) for fact in stated.cited if fact.value is None or reads_notes)
    if is_in_cited(sentence, figure, texts):
        if told := told_otherwise(stated, figure):
            note = f"{written} is given {told} in the cited text"
            return finding("disputed", f"{note}. Correct the figure, or the words.", note)
        return finding("verified")
    if slip := with_another_scale(stated, figure):
        return finding("withheld", f"{written} has the wrong scale: the text says {slip}.")
    if is_an_assumed_rate(stated, figure):
        return finding("verified")
    if worked_out.follows(figure):
        if worked_out.may_be_chance(figure):
            return finding("unchecked", f"{written} may fit by chance. Give its formula.")
        return finding("verified")
    if not is_asserted(stated, figure):
        return finding("unchecked", f"{written} is a threshold, a forecast or a plan.")
    if _is_a_count(figure, stated):
        return finding("unchecked", f"{written} is a count that no fact gives.")
    is_a_bare_gap = figure.unit == POINTS and not sentence.names_in(*sentence.clause(figure.start))
    if is_a_bare_gap and not stated.is_claim:
        return finding("unchecked", f"{written} is a gap between facts that are not named.")
    in_brief = is_in_brief(sentence, figure)
    for known in () if in_brief and not is_cited else alike:
        if (meant := misattached(sentence, figure, known)) is not None:
            meant = [each for each in meant if evidence.is_shown(each.fact.id)] or meant
            return finding("disputed", *_dispute(written, known, meant))
    if reversed_ := stated.with_the_other_sign(figure):
        return finding("withheld", f"{written} goes the wrong way: {reversed_}. Turn it round.")
    if is_plainly_in(sentence, figure, evidence.passed):
        return finding("verified")
    if in_brief or (alike and not stated.rests_on_texts):
        return finding("unchecked", f"{written} is in no fact that the claim cites. Cite it.")
    return finding("withheld", _why_not(figure, written, stated))


def _doubt(figure: Figure, known: Known, stated: Stated) -> str:
    """Why a claim's figure, which is a fact's value, may yet be said of something else."""
    sentence, declared = stated.sentence, known.declared
    if declared is None or not stated.evidence.reads_names:
        return ""
    lacks_a_sign = known.fact.signed and known.value < 0 and not (figure.sign or figure.direction)
    if lacks_a_sign and not (FALLING.search(sentence.lowered) or is_a_distance(figure)):
        return f"has no sign, and {known}. Say that it is a fall."
    if _is_tied(figure, known, declared, stated):
        return ""
    return f"is {known.fact.id}, which the words do not plainly name. Name it."


def _is_tied(figure: Figure, known: Known, declared: Declaration, stated: Stated) -> bool:
    """Whether the words name its fact, or at least point to no other."""
    sentence = stated.sentence
    if known is stated.evidence.price or figure.before.endswith(("of ", "among ")):
        return True
    if is_named(sentence, figure, declared):
        return True
    rivals = [each.declared for each in stated.unstated_like(figure) if each.declared]
    if has_its_period(sentence, figure, declared):
        if figure.direction and stated.evidence.lexicon.is_a_move(declared):
            return True
        rivals = [each for each in rivals if each.metric != declared.metric]
    if any(is_named(sentence, figure, each) for each in rivals):
        return False
    labelled = {word for name in sentence.labels(figure) for word in name.words}
    if content_words(sentence.text) & all_words(declared) or labelled & {*declared.id.split("_")}:
        return True
    names = sentence.names_in(sentence.clause(figure.start)[0], figure.start)
    others = (name for name in names if not (name.is_move or name.is_loose or name.is_relation))
    return not rivals and all(sentence.figure_of(name) not in (None, figure) for name in others)


def _is_a_count(figure: Figure, stated: Stated) -> bool:
    sentence, evidence = stated.sentence, stated.evidence
    if figure.unit or not figure.text.isdigit() or not figure.readings:
        return False
    if not evidence.english:
        # A period, in a language whose word for "day" we lack: "media de 50 días".
        periods = (known.declared.period for known in evidence.numbers.values() if known.declared)
        return any(f"{figure.text}-day" in period.names for period in periods)
    if figure.before.endswith(("the other ", "the remaining ")):
        return True
    if figure.readings[0][0] > _SMALL_COUNT or not evidence.reads_names:
        return False
    if compared_with(sentence, figure)[0]:
        return False
    is_given = any(sentence.is_given_as(figure, name) for name in sentence.labels(figure))
    return stated.rests_on_texts or not (is_given or stated.with_its_value(figure))


def _dispute(written: str, known: Known, meant: Sequence[Known]) -> tuple[str, str]:
    assert known.declared is not None, "only a declared fact has a metric and a period"
    note = f"{written} is {known.fact.id}"
    if meant:
        note += f", while {' and '.join(map(str, meant[:2]))}"
    return f"{note}. Correct the figure, or name what it is: {known.declared.heading}.", note


def _why_not(figure: Figure, written: str, stated: Stated) -> str:
    if stated.is_claim:
        texts = (f"{fact.id} (a text)" for fact in stated.cited if fact.value is None)
        values = "; ".join((*map(str, stated.cited_numbers), *texts))
        return f"{written} matches none of: {values}. Correct it, or give its fact or formula."
    named = [
        str(known)
        for name in stated.sentence.labels(figure)
        for known in stated.sentence.facts_named(name)
        if known.kind and could_be(figure, known.kind)
    ]
    if 0 < len(named) <= 2:
        return f"{written} is not the figure: {'; '.join(named)}. Correct it."
    return f"{written} is not plainly a fact's. Name its metric and period, or give its formula."
