"""Where the user types: several lines, earlier questions on the arrow keys, and completion on tab."""

from collections.abc import Callable
from itertools import takewhile

from textual import events

from council_tui.ui.actions import bindings_for
from council_tui.ui.widgets.area import Area


class Prompt(Area):
    DEFAULT_CSS = """
    Prompt, Prompt:focus { max-height: 8; padding: 0 1 0 0; background: transparent; }
    """
    BINDINGS = [*bindings_for("prompt")]

    def __init__(self, complete: Callable[[str], list[str]]) -> None:
        """`complete` gives the whole texts that the one typed so far may become."""
        super().__init__()
        self.sent: list[str] = []
        self._complete = complete
        self._recalled = 0
        """How many questions back the text is from."""
        self._draft = ""

    def submit(self) -> None:
        super().submit()
        if self.text.strip() and self.sent[-1:] != [self.text]:
            self.sent.append(self.text)
        self._recalled = 0
        self.set_text("")

    def give_back(self, text: str) -> None:
        """Restore what could not be sent. If more has been typed since, it is still on the up arrow."""
        if not self.text:
            self.set_text(text)

    def on_key(self, event: events.Key) -> None:
        if event.key == "tab" and (texts := self._complete(self.text)):
            event.stop().prevent_default()
            shared = takewhile(lambda letters: len(set(letters)) == 1, zip(*texts, strict=False))
            self.set_text("".join(letters[0] for letters in shared))

    def action_cursor_up(self, select: bool = False) -> None:
        if select or not self.navigator.is_first_wrapped_line(self.cursor_location):
            super().action_cursor_up(select)
        elif self._recalled < len(self.sent):
            self._draft = self._draft if self._recalled else self.text
            self._recall(self._recalled + 1)

    def action_cursor_down(self, select: bool = False) -> None:
        if select or not self._recalled or not self.navigator.is_last_wrapped_line(self.cursor_location):
            super().action_cursor_down(select)
        else:
            self._recall(self._recalled - 1)

    def _recall(self, back: int) -> None:
        self._recalled = back
        self.set_text(self.sent[-back] if back else self._draft)
