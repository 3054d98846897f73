"""From a document's files to its passages.

This module loads lxml: `preload` it before importing it on the event loop.
"""

import hashlib
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import anyio.to_thread

from ...core.errors import BadInput, DeskError
from ...core.formats.decoding import decodings
from ...market.files.documents import form_in
from ...market.kinds.documents import ANNUAL_FORMS, DocumentFiles
from ...market.vendors.edgar_filings import refusal_in
from ..index import terms
from ..pdf import pdf_pages
from .blocks import Block, with_sentences_whole
from .furniture import without_furniture
from .html import html_blocks
from .listing import CURRENT_FORMS
from .plain import page_blocks, text_blocks
from .sections import FRONT, Section, find_sections
from .text import DocumentText, Passage, Unreadable, passages_of

MAX_PAGES = 1000
MAX_CHARACTERS = 6_000_000
_MARKUP = re.compile(r"<(?:html|body|div|p|table|font|h[1-6])[\s>]", re.IGNORECASE)
_SUBMITTED = re.compile(r"<DOCUMENT>\s*<TYPE>(\S+).*?<TEXT>(.*?)(?:</TEXT>|\Z)", re.DOTALL)
_COVER = re.compile(r"(?im)^\W*form (10-[KQ]|20-F|40-F|[86]-K)(/A)?\W*$")


@dataclass(frozen=True)
class Part:
    """A document's own file, or one of its exhibits."""

    # The exhibit's type, or the form where the file itself gives one.
    label: str | None
    blocks: Sequence[Block]
    warnings: Sequence[str] = ()


async def split_files(
    files: DocumentFiles, form: str | None, items: Sequence[str], file_encoding: str | None
) -> DocumentText:
    """An exhibit is downloaded if the document needs it. One that fails costs only a warning."""
    in_thread = partial(anyio.to_thread.run_sync, abandon_on_cancel=True)
    content = await files.main()
    main, *exhibits = await in_thread(read_parts, content, file_encoding)
    text = await in_thread(split, content, form, main, exhibits)
    if exhibits:
        return text
    try:
        for label, attached in await files.exhibits(_exhibit_wanted(text, items)):
            first, *_ = await in_thread(read_parts, attached, file_encoding)
            exhibits.append(replace(first, label=label))
    except DeskError as error:
        warnings = [*text.warnings, f"Its exhibit was not read. {error}"]
        return replace(text, warnings=warnings, is_whole=isinstance(error, Unreadable))
    return await in_thread(split, content, form, main, exhibits) if exhibits else text


def _exhibit_wanted(text: DocumentText, items: Sequence[str]) -> str | None:
    if text.form in ANNUAL_FORMS:
        return "EX-13" if text.pointers else None
    has_none = items and not {"2.02", "7.01", "9.01"}.intersection(items)
    return "EX-99" if text.form in CURRENT_FORMS and not has_none else None


def read_parts(content: bytes, file_encoding: str | None) -> list[Part]:
    """One part, unless this is a whole EDGAR submission."""
    if not content.strip():
        raise Unreadable("The file is empty. Download it again.")
    if b"%PDF-" in content[:1024]:
        return [_pdf_part(content)]
    readings = decodings(content, file_encoding)
    if not readings:
        raise Unreadable("This is not HTML, text or a PDF, despite its name. Export it as one.")
    text, warnings = readings[0].text, readings[0].warnings("It")
    if refusal := refusal_in(text):
        raise Unreadable(f"This is the SEC's refusal page, saved in place of the filing. {refusal}")
    submitted = _SUBMITTED.findall(text) if "<DOCUMENT>" in text[:20_000] else []
    (form, main), *others = submitted or [(None, text)]
    exhibits = [(kind, body) for kind, body in others if re.match(r"EX-(13|99)\b", kind)]
    first = Part(form and form_in(form), _blocks(main), [*warnings, *_if_cut_short(main)])
    if not first.blocks:
        raise Unreadable(
            "It has no text, so is pictures or a script. Save the page as a PDF or text."
        )
    # A PDF or a picture within a submission is uuencoded.
    texts = [(kind, body) for kind, body in exhibits if "\nbegin 644 " not in body[:200]]
    return [first, *(Part(kind, _blocks(body)) for kind, body in texts)]


def split(
    content: bytes, form: str | None, main: Part, exhibits: Sequence[Part] = ()
) -> DocumentText:
    form = form or main.label or _form_on_cover(main.blocks)
    sections = find_sections(main.blocks, form)
    followed = {section.name for section in sections if not section.is_pointer}
    pointers = [section for section in sections if section.name not in followed]
    parts: list[tuple[str | None, Section]] = [(None, section) for section in sections]
    for exhibit in exhibits:
        for section in find_sections(exhibit.blocks, None):
            pointer = next((each for each in pointers if each.role == section.role), None)
            if pointer:
                pointers.remove(pointer)
                parts.append((exhibit.label, Section(pointer.name, section.role, section.blocks)))
            else:
                name = (
                    exhibit.label if section.name == FRONT else f"{exhibit.label}: {section.name}"
                )
                parts.append((exhibit.label, Section(name or FRONT, None, section.blocks)))
    passages: list[Passage] = []
    for label, section in parts:
        passages += passages_of(section, len(passages) + 1, label)
    digest = hashlib.sha256(content).digest()
    return DocumentText(
        key="".join(chr(ord("a") + byte % 26) for byte in digest[:5]),
        form=form,
        passages=passages,
        terms=[_terms(passage) for passage in passages],
        roles={section.name: section.role for _, section in parts if section.role},
        pointers=[section.name for section in pointers],
        warnings=[warning for part in (main, *exhibits) for warning in part.warnings],
    )


def _terms(passage: Passage) -> str:
    """Its section and heading count too, as the passage itself may not name its subject."""
    found = terms(f"{passage.section.partition('. ')[2]} {passage.heading} {passage.text}")
    return f" {' '.join(found)} "


def _pdf_part(content: bytes) -> Part:
    try:
        pages = pdf_pages(io.BytesIO(content), MAX_PAGES, MAX_CHARACTERS)
    except BadInput as error:
        raise Unreadable(str(error)) from None
    blank = sum(not page for page in pages)
    warning = f"{blank} of its {len(pages)} pages have no text. If they are scanned, run OCR on it."
    blocks = with_sentences_whole(page_blocks(pages))
    return Part(None, blocks, [warning] if blank > len(pages) / 5 else [])


def _blocks(text: str) -> list[Block]:
    try:
        blocks = (
            without_furniture(html_blocks(text))
            if _MARKUP.search(text[:200_000])
            else text_blocks(text)
        )
    except (ValueError, RecursionError):
        raise Unreadable(
            "Its HTML is broken, or nests over 255 levels deep. Save it again from a browser, or "
            "as a PDF."
        ) from None
    if (size := sum(len(block.text) for block in blocks)) > MAX_CHARACTERS:
        raise Unreadable(
            f"It is too long: {size:,} characters, and the limit is {MAX_CHARACTERS:,}. Split it."
        )
    return with_sentences_whole(blocks)


def _if_cut_short(text: str) -> list[str]:
    is_open = re.search(r"(?i)<html", text[:5000]) and not re.search(r"(?i)</html", text[-50_000:])
    warning = "It breaks off before its end, so parts may be missing. Download it again."
    return [warning] if is_open else []


def _form_on_cover(blocks: Sequence[Block]) -> str | None:
    cover = "\n".join(block.text for block in blocks[:40])
    match = _COVER.search(cover) if "exchange commission" in cover.lower() else None
    return match and "".join(match.groups("")).upper()
