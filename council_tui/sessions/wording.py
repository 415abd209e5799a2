"""A conversation's facts in words, for the history, the list and the export."""

from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal

from council_tui.engine.prices import dollars

ENDINGS = {"ok": "", "cancelled": "stopped"}
"""Any other status is its own word."""


def ending_word(status: str) -> str:
    return ENDINGS.get(status, status)


def money(cost: Decimal | None, estimated: bool = False) -> str:
    return "~" * bool(cost and estimated) + dollars(cost)


def local_time(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M}"


def modes_word(modes: Sequence[str]) -> str:
    """`Debate`, or `Debate +1` if the conversation has been in another too."""
    return "".join(mode.title() for mode in modes[-1:]) + (f" +{len(modes) - 1}" if modes[1:] else "")
