"""An attached document, as text."""

from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256

from council_tui.common.tokens import likely_tokens


@dataclass(frozen=True)
class Document:
    name: str
    pages: tuple[str, ...]
    """Page 1 first. A text file is cut into pages too; a scanned page is empty."""
    source: str = ""
    """The path or URL that it was read from."""
    pdf: bytes | None = field(default=None, repr=False, compare=False)
    """The file itself, for the seats that are sent it. It is never saved."""

    @cached_property
    def id(self) -> str:
        return sha256("\f".join((self.name, *self.pages)).encode()).hexdigest()[:16]

    @cached_property
    def page_tokens(self) -> tuple[int, ...]:
        return tuple(map(likely_tokens, self.pages))

    @property
    def tokens(self) -> int:
        return sum(self.page_tokens)
