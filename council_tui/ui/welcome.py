"""What the stage shows before the first question."""

from textwrap import fill
from typing import TYPE_CHECKING

from council_tui.engine.modes import MODES
from council_tui.ui.cards import Card, Scene
from council_tui.ui.keymap import shown

if TYPE_CHECKING:
    from council_tui.ui.app import CouncilApp

_ELSEWHERE = {"history": "History", "predictions": "Predictions", "models": "Models", "quit": "Quit"}


def welcome(app: "CouncilApp", width: int) -> Scene:
    def key(name: str) -> str:
        return next(map(shown, app.keymap.keys(name)), f"/{name}")

    lineup = app.controller.lineup
    if any(seat.enabled for seat in lineup.seats):
        start = (
            f"Type a question and press {key('send')}. "
            f"{key('mode')} picks the mode, {key('options')} its options."
        )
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
    typed = "Type @name to ask one seat, /attach to add a paper, or / for commands."
    keys = "   ".join(f"{key(name)} {does}".replace(" ", "\xa0") for name, does in _ELSEWHERE.items())
    return Scene([Card("Welcome", "\n".join(["", start, "", *modes, "", typed, "", keys]), plain=True)])


def invitation(mode: str, *, asked: bool) -> str:
    """What the empty prompt says."""
    if mode == "decision":
        return "What are you deciding?"
    return "Ask a follow-up" if asked else "Ask the council"
