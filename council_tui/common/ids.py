"""The ids of jobs, predictions and conversations."""

import os
from collections.abc import Iterable

from council_tui.common.errors import UsageError


def new_id() -> str:
    return os.urandom(6).hex()


def find_id(prefix: str, ids: Iterable[str]) -> str | None:
    """The id that begins so, in any case. `UsageError` if several do."""
    matches = [each for each in ids if prefix and each.lower().startswith(prefix.lower())]
    if len(matches) > 1:
        some = ", ".join(matches[:3])
        raise UsageError(f'{len(matches):,} ids begin with "{prefix}", such as {some}. Type more of it.')
    return matches[0] if matches else None
