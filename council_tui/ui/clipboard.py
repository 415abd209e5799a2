"""Copying to the clipboard of the machine that the user sits at, which may be across SSH."""

import asyncio
import base64
import os
import subprocess
from typing import Any

from textual.app import App

from council_tui.common.text import clean_lines

SENT = "Sent to the clipboard."
"""A terminal never says whether it took the text, so this promises no more."""

_SCREEN_PIECE = 76
"""GNU screen drops a pass-through string that overflows its small buffer."""
_TOOL_SECONDS = 3


async def copy(app: App[Any], text: str) -> str:
    """Put `text` on the clipboard, and return a sentence that says what happened."""
    # An escape sequence would act on whichever terminal the text is later pasted into.
    text = clean_lines(text)
    if not text:
        return "There is nothing to copy."
    # This is enough for a plain terminal, and lets the app's own inputs paste the text in any.
    app.copy_to_clipboard(text)
    if _in_apple_terminal():
        if "SSH_CONNECTION" not in os.environ and await _pipe(text, "pbcopy"):
            return "Copied to the clipboard."
        return "Apple's Terminal cannot take the text from here. Save it to a file instead."
    if "TMUX" in os.environ:
        if await _pipe(text, "tmux", "load-buffer", "-w", "-"):
            return SENT
        return "tmux did not take the text. Use tmux 3.2 or later, or run: tmux set -g set-clipboard on"
    # Over SSH from inside screen, only TERM tells of it. tmux ignores these strings.
    if "STY" in os.environ or os.environ.get("TERM", "").startswith("screen"):
        _write(app, _through_screen(text))
    elif os.environ.get("TERM") == "linux":
        return "The Linux console has no clipboard. Save the text to a file instead."
    return SENT


def _in_apple_terminal() -> bool:
    program = os.environ.get("TERM_PROGRAM")
    if program == "tmux":  # It has put its own name over the terminal's, but macOS leaves another trace.
        return os.environ.get("__CFBundleIdentifier") == "com.apple.Terminal"  # noqa: SIM112
    return program == "Apple_Terminal"


def _through_screen(text: str) -> str:
    """OSC 52 in pieces, each of which screen unwraps and hands to the terminal outside it."""
    sequence = f"\x1b]52;c;{base64.b64encode(text.encode()).decode()}\a"
    starts = range(0, len(sequence), _SCREEN_PIECE)
    return "".join(f"\x1bP{sequence[start : start + _SCREEN_PIECE]}\x1b\\" for start in starts)


def _write(app: App[Any], sequence: str) -> None:
    # Only the driver's queue keeps a sequence from landing in the middle of a frame.
    if app._driver is not None:
        app._driver.write(sequence)


async def _pipe(text: str, *command: str) -> bool:
    """Whether the command took `text` on its standard input."""
    try:
        await asyncio.to_thread(
            subprocess.run,
            command,
            input=text.encode(),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            # pbcopy reads its input in the locale's encoding.
            env=os.environ | {"LC_ALL": "en_US.UTF-8"},
            timeout=_TOOL_SECONDS,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return False
    return True
