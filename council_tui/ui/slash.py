"""Slash commands and `@name`, as typed in the prompt."""

import re
from typing import TYPE_CHECKING

from council_tui.common.errors import UsageError, did_you_mean
from council_tui.engine.seats import Seat
from council_tui.ui.actions import ACTIONS, TYPING_ACTIONS, resolve

if TYPE_CHECKING:
    from council_tui.ui.app import CouncilApp

_COMMAND = re.compile(r"/([a-z-]*)(?:\s+(.*))?", re.DOTALL)


def parse_command(text: str) -> tuple[str, str] | None:
    """The action and its argument. None for a question, which may well begin with a path."""
    if not (match := _COMMAND.fullmatch(text.rstrip())):
        return None
    name, begun = match[1], [name for name in ACTIONS if name.startswith(match[1])]
    if name not in ACTIONS and len(begun) != 1:
        hint = did_you_mean(name, ACTIONS) or " /help lists them all."
        raise UsageError(f"There is no command /{name}.{hint} To ask it as a question, put a space first.")
    return name if name in ACTIONS else begun[0], match[2] or ""


def addressee(text: str, seats: tuple[Seat, ...]) -> tuple[Seat | None, str]:
    """The seat that `@name` asks alone, and the question without it."""
    if not text.startswith("@"):
        return None, text
    for seat in sorted(seats, key=lambda seat: -len(seat.label)):
        if match := re.match(rf"@{re.escape(seat.label)}[:,]?(\s+|$)", text, re.IGNORECASE):
            return seat, text[match.end() :]
    word, *rest = text.split(maxsplit=1)
    begun = [seat for seat in seats if seat.label.lower().startswith(word[1:].lower().rstrip(":,"))]
    if len(begun) != 1:
        names = ", ".join(f"@{seat.label}" for seat in seats)
        raise UsageError(f"{word[:40]} is not one seat. Write one of {names}, or put a space first.")
    return begun[0], "".join(rest)


def completions(app: "CouncilApp", text: str) -> list[str]:
    """The whole texts that `text` may become."""
    if text.startswith("@"):
        names = (f"@{seat.label} " for seat in app.controller.lineup.seats)
        return [name for name in names if name.lower().startswith(text.lower()) and name != text]
    if not (match := _COMMAND.fullmatch(text)):
        return []
    name, argument = match.groups()
    if argument is None:
        usable = (
            each.id for each in ACTIONS.values() if each.available(app) and each.id not in TYPING_ACTIONS
        )
        return [f"/{each} " for each in usable if each.startswith(name)]
    completer = ACTIONS[name].completer if name in ACTIONS else ""
    return [f"/{name} {each}" for each in resolve(completer)(argument)] if completer else []
