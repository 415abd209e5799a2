"""Saving the lineup under a name, and loading one."""

from dataclasses import replace

from council_tui.common.errors import UsageError
from council_tui.common.text import one_line
from council_tui.common.validation import fields_of
from council_tui.settings.lineup import COUNCILS
from council_tui.ui.app import CouncilApp
from council_tui.ui.dialogs import AskText, Confirm
from council_tui.ui.screens.picker import Item, Picker


async def save(app: CouncilApp, name: str) -> None:
    hint = "Saves the seats, the mode and its options. Start with them by council --council NAME."
    asking = AskText("Save this council as", hint=hint, check=COUNCILS.path_for)
    if not (name := await asking.unless_given(app, name)):
        return
    question = Confirm(f"There is already a council named {name}.", yes="Replace")
    if not COUNCILS.path_for(name).exists() or await app.push_screen_wait(question):
        app.tell(f"Saved to {COUNCILS.save(name, replace(app.controller.lineup, description=''))}")


async def load(app: CouncilApp, name: str) -> None:
    picker = Picker("Load a council", map(_item, COUNCILS.paths()))
    if chosen := [name] if name else await app.push_screen_wait(picker):
        lineup = COUNCILS.load(chosen[0])
        app.controller.safe |= bool(lineup.safe)
        app.controller.change_lineup(
            **fields_of(lineup) | {"safe": lineup.safe or app.controller.lineup.safe}
        )


def names(begun: str) -> list[str]:
    return [name for name in COUNCILS.paths() if name.startswith(begun)]


def _item(name: str) -> Item:
    try:
        lineup = COUNCILS.load(name)
    except UsageError:
        return Item(name, one_line(name), "has a fault: choose it to see which")
    seats = ", ".join(seat.label for seat in lineup.seats)
    return Item(name, one_line(name), one_line(f"{lineup.mode.title()} · {lineup.description or seats}"))
