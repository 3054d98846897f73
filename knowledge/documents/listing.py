"""One company's documents at one instant, from the market's source and from the home."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...core.errors import BadInput, clip, nearest
from ...market.kinds.documents import ANNUAL_FORMS, Document, DocumentFiles

CURRENT_FORMS = ("8-K", "8-K/A", "6-K", "6-K/A")
# Of EDGAR's 8-Ks and 6-Ks, a search downloads only this many of the latest, and two of results.
_CURRENT_REPORTS = 6
_FORMS_MEANT = {
    **dict.fromkeys(("annual report", "10k"), ANNUAL_FORMS),
    **dict.fromkeys(("quarterly report", "10q"), ("10-Q",)),
    "8k": ("8-K",),
}


@dataclass(frozen=True)
class DocumentList:
    ticker: str
    # Newest first.
    documents: Sequence[Document]
    warnings: Sequence[str] = ()

    def of_form(self, *forms: str) -> list[Document]:
        """An amendment has a form of its own, so it never stands in for the original."""
        return [document for document in self.documents if document.form in forms]

    def named(self, name: str) -> Document:
        """By id or title, or the latest of a form."""
        key = name.strip().casefold()
        for read in (lambda d: d.id, lambda d: d.form or "", lambda d: d.title):
            if found := next((d for d in self.documents if read(d).casefold() == key), None):
                return found
        if latest := self.of_form(*_FORMS_MEANT.get(key, ())):
            return latest[0]
        ids = [document.id for document in self.documents]
        raise BadInput(
            f"{self.ticker} has no document {clip(name)!r} at this date.{nearest(name, ids)} "
            "List them with document_read, or: tickerdesk documents list."
        )

    @property
    def searched(self) -> list[Document]:
        """All that are on this machine, and EDGAR's from the last annual report on."""
        annual = self.of_form(*ANNUAL_FORMS)[:1]
        results = [document for document in self.documents if "2.02" in document.items][:2]
        current = [*results, *self.of_form(*CURRENT_FORMS)[:_CURRENT_REPORTS]]

        def is_searched(document: Document) -> bool:
            if document.form in CURRENT_FORMS:
                return document in current
            return all(document.published >= report.published for report in annual)

        return [each for each in self.documents if each.url is None or is_searched(each)]


def merged(listed: Sequence[Document], added: Sequence[Document]) -> list[Document]:
    """Newest first, with distinct ids, and each exhibit within its filing."""
    taken = {document.id for document in listed}
    renamed = (replace(d, id=f"{d.id}-added") if d.id in taken else d for d in added)
    ordered = sorted([*listed, *renamed], key=lambda d: (d.published, d.known_at, d.id))
    return _with_exhibits_attached(ordered[::-1])


@dataclass(frozen=True)
class _WithExhibits:
    """A filing whose exhibits are files of their own, of the same day."""

    own: DocumentFiles
    attached: Sequence[Document]

    @property
    def version(self) -> str:
        return " ".join([self.own.version, *(each.files.version for each in self.attached)])

    async def main(self) -> bytes:
        return await self.own.main()

    async def exhibits(self, number: str | None) -> Sequence[tuple[str, bytes]]:
        return [(each.form or each.id, await each.files.main()) for each in self.attached]


def _with_exhibits_attached(documents: Sequence[Document]) -> list[Document]:
    parents = {"EX-13": ANNUAL_FORMS, "EX-99": ("8-K", "6-K")}
    attached: dict[str, list[Document]] = {}
    for exhibit in reversed(documents):
        forms = parents.get((exhibit.form or "").partition(".")[0], ())
        owners = (d for d in documents if d.form in forms and d.published == exhibit.published)
        if forms and (owner := next(owners, None)):
            attached.setdefault(owner.id, []).append(exhibit)
    gone = {exhibit.id for exhibits in attached.values() for exhibit in exhibits}
    return [
        replace(each, files=_WithExhibits(each.files, attached[each.id]))
        if each.id in attached
        else each
        for each in documents
        if each.id not in gone
    ]
