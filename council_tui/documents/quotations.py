"""Checking what an answer quotes against the attached documents. No model takes part."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from council_tui.common.text import one_line
from council_tui.documents.document import Document

# The modules that do the work compile large patterns, so they load when there is a document to check.
if TYPE_CHECKING:
    from council_tui.documents.citations import Citation


@dataclass(frozen=True)
class Quotation:
    text: str
    cited_page: int | None
    status: Literal["found", "elsewhere", "missing"]
    """`found` is on the cited page, or anywhere if none was cited."""
    page: int | None = None
    """Where it is."""
    document: str = ""
    """The name of the document that it is in."""

    @property
    def summary(self) -> str:
        """`“the words” found on p. 4 of paper.pdf, not where cited (p. 3)`."""
        place = f"found on p. {self.page} of {one_line(self.document, 60)}"
        finding = {
            "found": place,
            "elsewhere": f"{place}, not where cited (p. {self.cited_page})",
            "missing": "not found" + ("" if self.cited_page is None else f" (cited as p. {self.cited_page})"),
        }[self.status]
        return f"“{one_line(self.text, 80)}” {finding}"


def check_quotations(answer: str, documents: Sequence[Document], question: str = "") -> list[Quotation]:
    """Each distinct quotation in `answer`, in order, less those that only repeat the user's `question`."""
    if all(document.is_scan for document in documents):
        return []
    from council_tui.documents.citations import citations

    asked = _words(question)
    claims = (one for one in dict.fromkeys(citations(answer)) if one.pages or _words(one.text) not in asked)
    return list(dict.fromkeys(filter(None, (_checked(citation, documents) for citation in claims))))


def _checked(citation: "Citation", documents: Sequence[Document]) -> Quotation | None:
    from council_tui.documents.searching import occurrences

    text, cited = citation.text, citation.pages
    named = _named(citation.reference, documents)
    if cited:
        for document in named:
            # A passage that ends on the cited page may begin before it.
            for pages in occurrences(text, document.pages, range(cited.start - 2, cited.stop)):
                if (page := max(pages.start, cited.start)) in pages:
                    return Quotation(text, cited.start, "found", page, document.name)
    cited_page = cited.start if cited else None
    for document in dict.fromkeys([*named, *documents]):
        for pages in occurrences(text, document.pages):
            return Quotation(text, cited_page, "elsewhere" if cited else "found", pages.start, document.name)
    if any(document.pdf and cited_page in document.unread_pages for document in named):
        return None  # A seat that was sent the PDF itself can read a scanned page, and we cannot.
    return Quotation(text, cited_page, "missing")


def _named(reference: str, documents: Sequence[Document]) -> Sequence[Document]:
    """The documents that `reference` names or, if it names none, all of them."""
    names = [document.name for document in documents if document.name.lower() in reference.lower()]
    # The longest, since `data.pdf` holds `a.pdf`.
    return [document for document in documents if not names or document.name == max(names, key=len)]


def _words(text: str) -> str:
    from council_tui.documents.folding import fold

    return " ".join(fold(text).split())
