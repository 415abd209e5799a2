"""What the terminal can show."""

import os
import shutil
import sys
from collections.abc import Iterator

from council_tui.cli.doctor.finding import Finding

_LEAST_COLUMNS, _LEAST_LINES = 80, 24


def check_terminal() -> Iterator[Finding]:
    environ, term = os.environ, os.environ.get("TERM", "")
    if not sys.stdout.isatty():
        yield Finding("note", "size", "The output is no terminal. The app needs one; council ask does not.")
    else:
        columns, lines = shutil.get_terminal_size()
        small = columns < _LEAST_COLUMNS or lines < _LEAST_LINES
        remedy = f". Widen it to {_LEAST_COLUMNS}x{_LEAST_LINES} or more." * small
        yield Finding("note" if small else "ok", "size", f"{columns}x{lines}{remedy}")
        if term == "dumb":
            yield Finding("FIX", "TERM", "A dumb terminal cannot show the app. Set TERM=xterm-256color.")
    if environ.get("NO_COLOR"):
        yield Finding("note", "colour", "none, as NO_COLOR is set")
    elif environ.get("COLORTERM", "").lower() in ("truecolor", "24bit") or "WT_SESSION" in environ:
        yield Finding("ok", "colour", "true colour")
    elif "256" in term:
        yield Finding("ok", "colour", "256 colours. If the terminal has more, set COLORTERM=truecolor.")
    else:
        yield Finding("note", "colour", '16 colours. Set theme = "ansi", or TERM=xterm-256color.')
    if "utf" in (encoding := sys.stdout.encoding.lower()):
        yield Finding("ok", "encoding", encoding)
    else:
        yield Finding("FIX", "encoding", f"{encoding} cannot draw the borders. Set LANG=C.UTF-8.")
    if term == "linux" or (environ.get("TERM_PROGRAM") == "Apple_Terminal" and "SSH_CONNECTION" in environ):
        yield Finding(
            "note", "clipboard", "This terminal cannot take copied text. Save it to a file instead."
        )
    else:
        way = "tmux (3.2 or later)" if "TMUX" in environ else "the terminal (OSC 52), if it allows that"
        yield Finding("ok", "clipboard", f"Copying goes through {way}.")
