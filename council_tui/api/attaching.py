"""A caller's attachments, as documents."""

from collections.abc import Sequence
from os import PathLike, fspath

from council_tui.common import limits
from council_tui.common.errors import UsageError
from council_tui.documents.document import Document
from council_tui.documents.loading import load, load_bytes

Attachment = str | PathLike[str] | tuple[str, bytes]
"""A path or a URL, or a file's name with its content."""


async def load_all(attachments: Sequence[Attachment], keep_pdf: bool) -> tuple[Document, ...]:
    """In order, so that the first fault stops the rest. One that is given twice is attached once."""
    if len(attachments) > limits.ATTACHMENTS:
        raise UsageError(f"There are {len(attachments):,} files. Attach at most {limits.ATTACHMENTS}.")
    documents = [
        await (
            load(fspath(each), keep_pdf=keep_pdf)
            if isinstance(each, str | PathLike)
            else load_bytes(*each, keep_pdf=keep_pdf)
        )
        for each in attachments
    ]
    return tuple({document.id: document for document in documents}.values())
