"""A question that is answered with one key."""

import time
from collections.abc import Mapping

from textual import events
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from council_tui.ui.dialogs import Box, Dialog, Keys
from council_tui.ui.screens import gate


class AskKeys(Dialog[str | None]):
    """It returns the key. It may open unbidden, so a letter in the middle of a word chooses nothing."""

    DEFAULT_CSS = """
    AskKeys Box { width: 78; }
    AskKeys VerticalScroll { height: auto; max-height: 75vh; scrollbar-size-vertical: 1; }
    """

    def __init__(
        self, title: str, text: str | Content, choices: Mapping[str, str], leave: str = "Cancel"
    ) -> None:
        super().__init__()
        self._title, self._leave = title, leave
        self._text, self._keys = Static(), Keys()
        self._last_key = time.monotonic()
        self._first = (text, choices)
        self._choices = choices

    def compose(self) -> ComposeResult:
        with Box(self._title):
            yield VerticalScroll(self._text)
            yield self._keys

    def on_mount(self) -> None:
        self.show(*self._first)

    def show(self, text: str | Content, choices: Mapping[str, str]) -> None:
        self._choices = choices
        self._text.update(Content.assemble(text))
        self._keys.show(*choices.items(), ("esc", self._leave))

    def on_key(self, event: events.Key) -> None:
        if not event.is_printable:
            return
        deliberate, self._last_key = event.time - self._last_key >= gate.QUIET_SECONDS, event.time
        if deliberate and event.key in self._choices and self.is_active:
            event.stop()
            self.dismiss(event.key)
