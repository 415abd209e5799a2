"""From a path, a URL or bytes to a `Document`. Whatever cannot be read is a `UsageError` that says why."""

import asyncio
import re
import stat
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from council_tui.common import limits
from council_tui.common.errors import UsageError, did_you_mean
from council_tui.common.text import clean, one_line
from council_tui.documents.document import Document, digest_of
from council_tui.documents.fetching import download, url_in, without_secrets
from council_tui.documents.paths import pasted_path
from council_tui.documents.pdf import pdf_pages
from council_tui.documents.plain import text_pages
from council_tui.documents.refusals import check_bytes

Progress = Callable[[str], None]

_HEAD_BYTES = 1024
_HTML = re.compile(rb"(?i)<(?:!doctype html|html|head|body|script|meta|title)\b")


async def load(source: str, *, progress: Progress | None = None, keep_pdf: bool = False) -> Document:
    """Read a path or a URL. `progress` is called on the event loop, about ten times a second at most.

    With `keep_pdf`, a PDF's bytes stay in `Document.pdf`, and a scan is accepted.
    """
    report = progress or _ignore
    if not source.strip():
        raise UsageError("There is nothing to attach. Give a path or a URL.")
    if url := url_in(source):
        file = await download(url, report)
        origin = clean(without_secrets(url))
        return await _document(file.name, file.data, origin, keep_pdf, report, file.media_type, file.encoding)
    path, data = await asyncio.to_thread(_read, source)
    return await _document(one_line(path.name), data, clean(str(path)), keep_pdf, report)


async def load_bytes(name: str, data: bytes, *, keep_pdf: bool = False) -> Document:
    """`load` for a file that is already in memory."""
    name = one_line(name, 120) or "document"
    check_bytes(name, len(data))
    return await _document(name, data, "", keep_pdf, _ignore)


async def _document(
    name: str,
    data: bytes,
    source: str,
    keep_pdf: bool,
    progress: Progress,
    media_type: str = "",
    encoding: str | None = None,
) -> Document:
    if not data:
        raise UsageError(f"{name} is empty. Check that it is the right file, and that it was saved.")
    head = data[:_HEAD_BYTES]
    meant_as_pdf = name.lower().endswith(".pdf") or media_type == "application/pdf"
    if head.lstrip().startswith(b"%PDF-") or (meant_as_pdf and b"%PDF-" in head):
        pages, digest = await pdf_pages(name, data, progress), await asyncio.to_thread(digest_of, data)
        document = Document(name, pages, source, data if keep_pdf else None, digest)
    elif meant_as_pdf and (media_type == "text/html" or _HTML.search(head)):
        raise UsageError(
            f"{name} is an HTML page, not a PDF: perhaps a sign-in or a paywall. "
            "Download the PDF in a browser and attach the file."
        )
    elif meant_as_pdf:
        raise UsageError(f"{name} is not a PDF. Download it again or, if it is text, rename it.")
    else:
        web_page = media_type in ("text/html", "application/xhtml+xml")
        pages = await asyncio.to_thread(text_pages, name, data, encoding=encoding, web_page=web_page)
        document = Document(name, pages, source)
    if document.is_scan and not document.unread_pages:
        raise UsageError(f"{name} is empty: every page is blank. Check that it is the right file.")
    if document.is_scan and not keep_pdf:
        raise UsageError(
            f"{name} is a scan: its pages are images, with no text. Run OCR on it (ocrmypdf, say), "
            "or send the PDF itself (--send-pdf), which needs every seat to be at OpenAI or Anthropic."
        )
    return document


def _read(source: str) -> tuple[Path, bytes]:
    path = pasted_path(source)
    shown = one_line(str(path), 300)
    try:
        facts = path.stat()
        if stat.S_ISDIR(facts.st_mode):
            raise UsageError(f"{shown} is a folder. Attach the files in it one by one.")
        if not stat.S_ISREG(facts.st_mode):
            raise UsageError(f"{shown} is a device or a pipe. Save its output to a file, and attach that.")
        check_bytes(shown, facts.st_size)
        with path.open("rb") as file:
            # Some files are longer than they say.
            data = file.read(limits.ATTACHMENT_BYTES + 1)
        check_bytes(shown, len(data))
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise UsageError(f"{shown} was not found: there is no such file.{_remedy(path)}") from None
    except OSError as error:
        raise UsageError(f"Cannot read {shown}: {error.strerror}. Check the path and its access.") from None
    return path.absolute(), data


def _remedy(missing: Path) -> str:
    with suppress(OSError, ValueError):
        if hint := did_you_mean(missing.name, (one_line(path.name) for path in missing.parent.iterdir())):
            return hint
    return " Check the path; a URL starts with https://."


def _ignore(_: str) -> None:
    pass
