"""The texts in a folder such as `AAPL.documents`, each named by its day and its form or title."""

import datetime as dt
import html
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import anyio.to_thread

from ...core.errors import BadInput, clip
from ...core.storage.files import file_stamp
from ..kinds.documents import MAX_DOCUMENT_BYTES, Document
from ..records import Records
from ..sources.base import known_after
from .names import entries_of, in_hand_since

SOURCE = "data folder"
EXTENSIONS = (".html", ".htm", ".xhtml", ".txt", ".md", ".pdf")
# What a browser saves beside a page, and what Windows leaves in a folder.
_NO_DOCUMENT = re.compile(r"(?i)_files$|\.(?:png|jpe?g|gif|svg|css|js|ini|db)$")
# Only at the start: a date later in a name, as in aapl-20240928.htm, is the end of the period.
_DATED = re.compile(r"(\d{4})[-_.]?(\d\d)[-_.]?(\d\d)(?!\d)[-_. ]*(.*)")
_FORM = re.compile(
    r"(?<![a-z\d])(10|20|40|8|6)[-_ ]?([KQF])(?:[-_/ ]?(A))?(?![a-z\d])", re.IGNORECASE
)
_EXHIBIT = re.compile(r"(?<![a-z])ex(?:hibit)?[-_ ]?(13|99)(?:[-_.]?(\d))?(?!\d)", re.IGNORECASE)
_FORMS = {"10-K", "10-Q", "20-F", "40-F", "8-K", "6-K"}
# An 8-K's own text comes before its exhibits, and within this.
_CURRENT_REPORT_BYTES = 400_000


@dataclass(frozen=True)
class _File:
    path: Path

    @property
    def version(self) -> str:
        return f"{self.path} {file_stamp(self.path)}"

    async def main(self) -> bytes:
        return await anyio.to_thread.run_sync(read_document_file, self.path)

    async def exhibits(self, number: str | None) -> Sequence[tuple[str, bytes]]:
        """In a folder, an exhibit is a document of its own."""
        return []


def read_document_file(path: Path) -> bytes:
    try:
        if not path.is_file():
            raise BadInput("There is no such file. Check its name.")
        if (size := path.stat().st_size) > MAX_DOCUMENT_BYTES:
            raise BadInput(
                f"It is too large: {size / 1e6:.0f} MB, and the limit is "
                f"{MAX_DOCUMENT_BYTES / 1e6:.0f}. Split it, or save it without its pictures."
            )
        return path.read_bytes()
    except OSError as error:
        raise BadInput(f"Cannot read it ({error.strerror}). Check its permissions.") from None


def split_name(stem: str) -> tuple[dt.date | None, str]:
    """The day that a file's name starts with, if any, and the rest as a title."""
    day, rest = None, stem
    if match := _DATED.fullmatch(stem):
        try:
            day, rest = dt.date(int(match[1]), int(match[2]), int(match[3])), match[4]
        except ValueError:
            day = None
    return day, " ".join(rest.replace("_", " ").split()) or "Document"


def form_in(title: str) -> str | None:
    if exhibit := _EXHIBIT.search(title):
        return f"EX-{'.'.join(filter(None, exhibit.groups()))}"
    if (match := _FORM.search(title)) and (form := f"{match[1]}-{match[2].upper()}") in _FORMS:
        return f"{form}/A" if match[3] else form
    return None


def document_id(published: dt.date, title: str, taken: Counter[str]) -> str:
    """Counts the id in `taken`, and numbers it if it was there."""
    words = re.sub(r"[^\w.]+", "-", title)[:60].strip("-.")
    name = f"{published}_{words or 'document'}"
    taken[name.casefold()] += 1
    return name if taken[name.casefold()] == 1 else f"{name}-{taken[name.casefold()]}"


def items_in(content: bytes) -> tuple[str, ...]:
    """The numbers of the items that an 8-K reports."""
    markup = content[:_CURRENT_REPORT_BYTES].decode("latin-1").partition("</DOCUMENT>")[0]
    blocks = re.sub(r"(?i)<(?:div|p|tr|br)\b[^<>]*>", "\n", markup)
    text = html.unescape(re.sub(r"<[^<>]*>", "", blocks)).replace("\xc2", "")
    return tuple(sorted(set(re.findall(r"(?im)^[^\S\n]*item\s*(\d\.\d\d)(?!\d)", text))))


def list_documents(folder: Path) -> Records[Document]:
    documents, unreadable, undated, taken = [], [], [], Counter[str]()
    for path in entries_of(folder):
        day, title = split_name(path.stem)
        if path.suffix.lower() not in EXTENSIONS:
            if not _NO_DOCUMENT.search(path.name):
                unreadable.append(path.name)
        elif day is None:
            undated.append(path.name)
        else:
            form, name = form_in(title), document_id(day, title, taken)
            items = _items_of(path) if form in ("8-K", "8-K/A") else ()
            documents.append(
                Document(name, title, form, day, known_after(day), SOURCE, _File(path), items)
            )
    left_out = {
        "Start each name with the day it was published, as in 2024-11-01_10-K.html.": undated,
        "Save each as HTML, PDF or text, in that folder itself.": unreadable,
    }
    warnings = [
        f"Left out of {folder.name}: {clip(', '.join(names), 200)}. {advice}"
        for advice, names in left_out.items()
        if names
    ]
    newest = max((each.published for each in documents), default=dt.date.min)
    return Records(SOURCE, documents, warnings, in_hand_since(folder, newest))


def _items_of(path: Path) -> tuple[str, ...]:
    try:
        return items_in(read_document_file(path))
    except BadInput:
        # Reported when the document is read.
        return ()
