"""The text of a text file or a web page, cut into pages so that it can be cited."""

import re
from collections.abc import Iterator
from html.parser import HTMLParser
from itertools import islice

from council_tui.common import limits
from council_tui.common.errors import UsageError
from council_tui.common.text import clean_lines
from council_tui.documents.document import BLANK_PAGE
from council_tui.documents.refusals import check_characters, check_pages

PAGE_CHARACTERS = 3_000

_UNSEEN = {"script", "style", "template", "noscript", "svg", "nav", "annotation"}
_BLOCK = re.compile(r"p|br|div|li|tr|h[1-6]|d[dt]|pre|title|section|article|blockquote|figcaption")


def text_pages(name: str, data: bytes, *, encoding: str | None, web_page: bool) -> tuple[str, ...]:
    try:
        text = data.decode(encoding or "utf-8").removeprefix("\ufeff")
    except (UnicodeError, LookupError):
        text = None
    if b"\0" in data[:8192] if text is None else "\0" in text:
        raise UsageError(
            f"{name} is a binary file, or text that is not UTF-8. "
            "Attach a PDF or UTF-8 text: export, unpack or save it as one."
        )
    if text is None:
        raise UsageError(f"{name} is not UTF-8 text. Save it again as UTF-8, or export it as a PDF.")
    check_characters(name, len(text))
    if web_page:
        text = _visible_text(text)
    sheets = text.rstrip().split("\f", limits.ATTACHMENT_PAGES)
    cut = (page for sheet in sheets for page in _pages(clean_lines(sheet)))
    pages = tuple(islice(cut, limits.ATTACHMENT_PAGES + 1))
    check_pages(name, len(pages))
    if not any(page.strip() for page in pages):
        remedy = "Print the page to a PDF in a browser" if web_page else "Check that it is the right file"
        raise UsageError(f"{name} is empty: it has no text. {remedy}.")
    return pages


def _pages(text: str) -> Iterator[str]:
    """Each page ends at a paragraph if it can, else at a line, else at a word."""
    start = 0
    while len(text) - start > PAGE_CHARACTERS:
        end = start + PAGE_CHARACTERS
        breaks = (text.rfind(gap, end - PAGE_CHARACTERS // 5, end) + 1 for gap in ("\n\n", "\n", " ", "。"))
        end = next(filter(None, breaks), end)
        yield text[start:end].strip("\n") or BLANK_PAGE
        start = end
    yield text[start:].strip("\n") or BLANK_PAGE


def _visible_text(html: str) -> str:
    reader = _VisibleText()
    # The newline flushes the last words. `close` would too, but takes quadratic time over unclosed tags.
    reader.feed(f"{html}\n")
    return "\n".join(line.rstrip() for line in "".join(reader.pieces).split("\n") if line.strip())


class _VisibleText(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces = ["\n"]
        self._unseen = 0
        self._preformatted = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._cross(tag, opening=True)

    def handle_endtag(self, tag: str) -> None:
        self._cross(tag, opening=False)

    def handle_data(self, data: str) -> None:
        if not self._preformatted:
            data = re.sub(r"\s+", " ", data.lstrip() if self.pieces[-1][-1].isspace() else data)
        if data and not self._unseen:
            self.pieces.append(data)

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        # Browsers read `<![…` as a comment, where the library fails an assertion.
        return self.parse_bogus_comment(i)

    def _cross(self, tag: str, *, opening: bool) -> None:
        if tag in _UNSEEN:
            self._unseen = max(0, self._unseen + (1 if opening else -1))
        elif _BLOCK.fullmatch(tag):
            self.pieces.append("\n")
        elif tag in ("td", "th") and not opening:
            self.pieces.append("\t")
        if tag == "pre":
            self._preformatted = opening
