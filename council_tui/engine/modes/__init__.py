"""The modes. Each is one file here that defines `MODE`, and one line of `MODES`."""

from importlib import import_module
from typing import TYPE_CHECKING

from council_tui.common.errors import UsageError, did_you_mean
from council_tui.common.text import one_line

if TYPE_CHECKING:
    from council_tui.engine.mode import Mode

MODES = {
    "roundtable": "Seats answer in turn, each having read those before it.",
    "conductor": "One seat drafts, the rest review, and it writes the answer.",
    "debate": "Seats argue in rounds until their positions measurably agree.",
    "panel": "All answer; a chair scores them blind and writes the best.",
    "decision": "Five biased voices score a choice, logged as a prediction.",
}


def check_mode(name: str) -> str:
    if name not in MODES:
        hint = did_you_mean(name.lower(), MODES)
        raise UsageError(f"There is no mode '{one_line(name, 40)}'.{hint} The modes: {', '.join(MODES)}.")
    return name


def load_mode(name: str) -> "Mode":
    mode: Mode = import_module(f"{__name__}.{check_mode(name)}").MODE
    return mode
