"""One line of the doctor's report."""

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    state: Literal["ok", "note", "FIX"]
    subject: str
    text: str
