"""Textual's Unix driver, with its output sent through a `Link`."""

import sys

from textual.drivers.linux_driver import LinuxDriver
from textual.events import CursorPosition
from textual.message import Message

from council_tui.ui.terminal_link import Link
from council_tui.ui.terminal_mirror import Mirror

_PARTING_SECONDS = 0.6


class LinkDriver(LinuxDriver):
    link: Link | None = None
    mirror: Mirror | None = None
    """None while the terminal's contents are unknown."""
    drawing = False

    def start_application_mode(self) -> None:
        assert sys.__stderr__
        self.link, self.mirror = self.link or Link(sys.__stderr__.fileno()), None
        super().start_application_mode()  # type: ignore[no-untyped-call]
        self.drawing = True
        self.write_frame("")  # The first question, on an empty link, times the round trip.

    def write(self, data: str) -> None:
        if self.link:
            self.link.send(self._encode(data))

    def write_frame(self, frame: str) -> None:
        if self.link:
            data = self._encode(frame)
            self.link.send(data + self.link.receipts.question_after(len(data)) if self.input_tty else data)

    def process_message(self, message: Message) -> None:
        if isinstance(message, CursorPosition) and (link := self.link):
            link.receipts.answered()
        else:
            super().process_message(message)

    def disable_input(self) -> None:
        if self.drawing and self.link:
            self.drawing = False
            self.link.receipts.await_answers(_PARTING_SECONDS)
        super().disable_input()

    def close(self) -> None:
        super().close()
        if self.link:
            self.link.close(_PARTING_SECONDS)
            self.link = None

    def _encode(self, text: str) -> bytes:
        assert sys.__stderr__
        return text.encode(sys.__stderr__.encoding, "replace")
