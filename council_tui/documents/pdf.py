"""The text of a PDF, page by page."""

import asyncio
import re
import threading
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import TYPE_CHECKING

from council_tui.common.errors import UsageError
from council_tui.common.text import clean_lines
from council_tui.documents.document import BLANK_PAGE
from council_tui.documents.refusals import check_characters, check_pages

if TYPE_CHECKING:
    from pypdfium2 import PdfObject, PdfPage

# PDFium is not thread-safe, even on separate documents. Every call is made here, closing included.
_PDFIUM = ThreadPoolExecutor(max_workers=1, thread_name_prefix="pdfium")

_LINE_END_HYPHEN = "\ufffe"
_LONGEST_STAMP = 120
_SCAN_COVERAGE = 0.6
_STAMP_WORDS = re.compile(r"(page|of|p|seite|von)*|.*scann(ed|er).*")
_MOST_ORNAMENTS = 10


async def pdf_pages(name: str, data: bytes, progress: Callable[[str], None]) -> tuple[str, ...]:
    """A scanned page is empty. Cancelling frees the worker at the next page."""
    loop = asyncio.get_running_loop()
    abandoned = threading.Event()
    reached = ""

    def on_page(number: int, total: int) -> None:
        nonlocal reached
        if abandoned.is_set():
            raise asyncio.CancelledError
        reached = f"Reading {name}: page {number:,} of {total:,}"

    work = loop.run_in_executor(_PDFIUM, _extract, name, data, on_page)
    try:
        while not work.done():
            await asyncio.wait([work], timeout=0.1)
            if reached:
                progress(reached)
        return work.result()
    finally:
        abandoned.set()
        work.cancel()


def _extract(name: str, data: bytes, on_page: Callable[[int, int], None]) -> tuple[str, ...]:
    import pypdfium2

    pages: list[str] = []
    over_pictures: list[int] = []
    characters = 0
    try:
        with closing(pypdfium2.PdfDocument(data)) as pdf:
            check_pages(name, total := len(pdf))
            for index in range(total):
                on_page(index + 1, total)
                with closing(pdf[index]) as page, closing(page.get_textpage()) as layer:
                    check_characters(name, characters := characters + layer.count_chars())
                    text = _readable(layer.get_text_range())
                    if len(text) <= _LONGEST_STAMP and _is_picture(page, has_text=bool(text)):
                        over_pictures.append(index)
                    pages.append(text)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise UsageError(f"{name} is locked with a password. Save a copy without one.") from None
        raise UsageError(f"{name} is a damaged or incomplete PDF. Download or export it again.") from None
    scanned = _only_stamped({index: pages[index] for index in over_pictures})
    return tuple("" if index in scanned else text or BLANK_PAGE for index, text in enumerate(pages))


def _readable(extracted: str) -> str:
    """PDFium marks the line-end hyphens of `coun-cil` and `well-known` alike. The page's usage decides."""
    first, *rest = extracted.split(_LINE_END_HYPHEN)
    pieces = [first]
    for piece in rest:
        before = pieces[-1][-30:].rpartition(" ")[2]
        if not piece[:1].islower() and not (before.isupper() and piece[:2].isupper()):
            pieces.append(f"-\n{piece}")  # A name, or a footnote that comes before the rest of the word.
        else:
            pieces.append(f"-{piece}" if f"{before}-{piece[:3]}" in extracted else piece)
    return clean_lines("".join(pieces).replace("\xad", "")).strip()


def _is_picture(page: "PdfPage", *, has_text: bool) -> bool:
    """Whether the page shows more than its text: any image or drawing or, behind text, a large image."""
    from pypdfium2 import PdfImage

    width, height = page.get_size()
    shapes = list(page.get_objects())
    images = {_outermost(shape).get_bounds() for shape in shapes if isinstance(shape, PdfImage)}
    if not has_text:
        return bool(images) or len(shapes) > _MOST_ORNAMENTS
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in images)
    return bool(covered >= _SCAN_COVERAGE * width * height)


def _outermost(shape: "PdfObject") -> "PdfObject":
    """What is inside a form has its bounds in the form's units, not in the page's."""
    return _outermost(shape.container) if shape.container else shape


def _only_stamped(pictures: dict[int, str]) -> set[int]:
    """The pictures with no text of their own: a page number, or a line that a scanner adds, is not that."""
    stamps = {index: re.sub(r"[\W\d]", "", text).lower() for index, text in pictures.items()}
    repeats = Counter(stamps.values())
    return {index for index, stamp in stamps.items() if _STAMP_WORDS.fullmatch(stamp) or repeats[stamp] > 1}
