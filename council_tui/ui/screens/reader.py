"""A page of text to read, scroll, copy or save."""

from typing import Any

from textual.app import App, ComposeResult
from textual.binding import Binding

from council_tui.ui import clipboard
from council_tui.ui.dialogs import Box, Dialog, Keys, save_text
from council_tui.ui.markdown.view import MarkdownView

_WIDEST = 120
_FRAME_WIDTH = 5


def text_width(app: App[Any]) -> int:
    return min(app.size.width, _WIDEST) - _FRAME_WIDTH


class Reader(Dialog[None]):
    DEFAULT_CSS = f"""
    Reader Box {{ width: {_WIDEST}; }}
    Reader MarkdownView {{ height: auto; max-height: 80vh; }}
    """
    BINDINGS = [Binding("q,f1", "dismiss"), Binding("y", "copy"), Binding("w", "save")]

    def __init__(self, title: str, text: str, *, plain: bool = False) -> None:
        super().__init__()
        self._title, self.text = title, text
        self._view = MarkdownView(text)
        self._view.plain = plain

    def compose(self) -> ComposeResult:
        with Box(self._title):
            yield self._view
            yield Keys(("↑↓", "Scroll"), ("y", "Copy"), ("w", "Save to a file"), ("esc", "Close"))

    async def action_copy(self) -> None:
        self.notify(await clipboard.copy(self.app, self.text), markup=False)

    def action_save(self) -> None:
        self.run_worker(save_text(self.app, self.text, "council.md"))
