"""What the stage shows before the first question."""

from textwrap import fill
from typing import TYPE_CHECKING

from council_tui.engine.modes import MODES
from council_tui.ui.cards import Card, Scene
from council_tui.ui.keymap import shown

if TYPE_CHECKING:
    from council_tui.ui.app import CouncilApp


def welcome(app: "CouncilApp", width: int) -> Scene:
    def key(name: str) -> str:
        return next(map(shown, app.keymap.keys(name)), f"/{name}")

    lineup = app.controller.lineup
    if any(seat.enabled for seat in lineup.seats):
        start = f"Type a question and press {key('send')}. {key('mode')} switches the mode."
    else:
        start = f"Nobody is seated. Type /add to pick a model, or press {key('roster')} for the roster."
    modes = (
        fill(
            f"{'▸' if mode == lineup.mode else ' '} {mode.title():<11} {does}",
            width,
            subsequent_indent=" " * 14,
        )
        for mode, does in MODES.items()
    )
    more = f"Type / for commands, or @name to ask one seat. {key('help')} lists every key."
    return Scene([Card("Welcome", "\n".join(["", start, "", *modes, "", more]), plain=True)])
