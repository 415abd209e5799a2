"""A text box of several lines in which enter submits."""

from collections.abc import Collection
from dataclasses import dataclass

from textual import events
from textual.message import Message
from textual.strip import Strip
from textual.widgets import TextArea

from council_tui.common.text import clean_lines


class Area(TextArea):
    DEFAULT_CSS = """
    Area, Area:focus { height: auto; border: none; scrollbar-size-vertical: 1; }
    Area .text-area--placeholder { color: $text-muted; }
    Area:ansi .text-area--placeholder { text-style: dim; }
    Area:ansi .text-area--selection { color: ansi_default; background: ansi_default; text-style: reverse; }
    """

    submit_keys: Collection[str] = ("enter",)
    newline_keys: Collection[str] = ("ctrl+j", "shift+enter", "enter")

    @dataclass
    class Submitted(Message):
        text: str

    def __init__(self, text: str = "", *, placeholder: str = "", id: str | None = None) -> None:
        super().__init__(text, placeholder=placeholder, highlight_cursor_line=False, id=id)
        self.cursor_blink = False  # A blinking cursor writes to the terminal for ever.

    def set_text(self, text: str) -> None:
        """Replace everything, in a way that undo can reverse."""
        self.replace(text, (0, 0), self.document.end, maintain_selection_offset=False)

    def submit(self) -> None:
        self.post_message(self.Submitted(self.text))

    def render_line(self, y: int) -> Strip:
        # Textual's own crashes if it must wrap the placeholder to no width.
        return super().render_line(y) if self.content_size.width else Strip.blank(0)

    def on_key(self, event: events.Key) -> None:
        # Not bindings: those run on the app's queue, and can overtake the letters typed just before.
        if event.key in self.submit_keys:
            self.submit()
        elif event.key in self.newline_keys:
            self.replace("\n", *self.selection, maintain_selection_offset=False)
        else:
            return
        event.stop().prevent_default()

    def on_paste(self, event: events.Paste) -> None:
        event.text = clean_lines(event.text)
