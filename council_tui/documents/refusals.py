"""The size limits, worded once for files, downloads and inline documents."""

from council_tui.common import limits
from council_tui.common.errors import UsageError


def check_bytes(name: str, count: int) -> None:
    _check(name, count / 2**20, limits.ATTACHMENT_BYTES / 2**20, "MB")


def check_pages(name: str, count: int) -> None:
    _check(name, count, limits.ATTACHMENT_PAGES, "pages")


def check_characters(name: str, count: int) -> None:
    _check(name, count, limits.ATTACHMENT_CHARACTERS, "characters")


def _check(name: str, amount: float, most: float, unit: str) -> None:
    if amount > most:
        raise UsageError(
            f"{name} is too large: the limit for an attachment is {most:,.0f} {unit}. "
            "Attach only the part that you need."
        )
