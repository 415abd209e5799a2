"""An attached document, as text."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256

from council_tui.common.text import counted
from council_tui.common.tokens import likely_tokens

BLANK_PAGE = "\n"
"""A page with nothing on it, as opposed to a scanned one, whose text is unknown."""


@dataclass(frozen=True)
class Document:
    name: str
    pages: tuple[str, ...]
    """Page 1 first. A text file is cut into pages too; a scanned page is empty."""
    source: str = ""
    """The path or URL that it was read from."""
    pdf: bytes | None = field(default=None, repr=False, compare=False)
    """The file itself, for the seats that are sent it."""
    pdf_digest: str = ""
    """Of the file, if it was a PDF. Two PDFs with the same text can differ in their figures."""

    @cached_property
    def id(self) -> str:
        return sha256("\f".join((self.name + self.pdf_digest, *self.pages)).encode()).hexdigest()[:16]

    @cached_property
    def page_tokens(self) -> tuple[int, ...]:
        return tuple(map(likely_tokens, self.pages))

    @property
    def tokens(self) -> int:
        return sum(self.page_tokens)

    @cached_property
    def unread_pages(self) -> tuple[int, ...]:
        """The numbers of the scanned pages."""
        return tuple(number for number, page in enumerate(self.pages, 1) if not page)

    @property
    def is_scan(self) -> bool:
        return not any(page.strip() for page in self.pages)

    @property
    def summary(self) -> str:
        """`paper.pdf · 12 pages · 9,400 tokens · page 7 scanned, with no text`."""
        facts = [self.name, counted(len(self.pages), "page")]
        facts.append("a scan, with no text" if self.is_scan else counted(self.tokens, "token"))
        if self.unread_pages and not self.is_scan:
            facts.append(f"{page_list(self.unread_pages, most=6)} scanned, with no text")
        return " · ".join(facts)


def digest_of(pdf: bytes) -> str:
    return sha256(pdf).hexdigest()


def page_list(numbers: Iterable[int], most: int | None = None) -> str:
    """`page 3`, `pages 4-9, 12` or, past `most` runs, `pages 4-9 and 30 more`. The numbers ascend."""
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][-1] == number - 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    named = ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else f"{run[0]}" for run in runs[:most])
    total = sum(map(len, runs))
    rest = total - sum(map(len, runs[:most]))
    return f"{'page' if total == 1 else 'pages'} {named}{f' and {rest:,} more' if rest else ''}"
