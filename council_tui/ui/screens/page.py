"""What the full-screen views share with the main screen: its frames, and its line of keys."""

from typing import TypeVar

from textual.screen import Screen

from council_tui.ui.dialogs import Keys

T = TypeVar("T")


class Page(Screen[T]):
    """A widget of the class `panel` is framed. Compose `key_line` last."""

    DEFAULT_CSS = """
    Page {
        .panel {
            height: 1fr; width: 1fr; border: round $border-blurred; scrollbar-background: $background;
            border-title-color: $foreground; border-subtitle-color: $text-muted;
        }
        .panel:focus-within { border: heavy $primary; }
        .columns { height: 1; color: $text-muted; text-wrap: nowrap; }
        Keys { padding: 0 1; background: $surface; }
    }
    """

    def __init__(self) -> None:
        super().__init__()
        self.key_line = Keys()
