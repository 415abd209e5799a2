"""A line or two of styled text, redrawn only when it changes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from textwrap import wrap

from rich.cells import cell_len, chop_cells, set_cell_size
from textual import events
from textual.content import Content
from textual.message import Message
from textual.widget import Widget

Part = tuple[str, str]
"""Text and its style. The text is never read as markup."""

MUTED = "$text-muted"
KEY = "bold $text-accent"
_LEAST_NAME_WIDTH = 4


class Line(Widget):
    """It takes no room while it is empty."""

    DEFAULT_CSS = "Line { height: 0; padding: 0 1; text-wrap: nowrap; text-overflow: ellipsis; }"
    ALLOW_SELECT = False

    @dataclass
    class Clicked(Message):
        line: "Line"
        parts: Sequence[Part]
        """From the first up to the one that was clicked."""

        @property
        def control(self) -> "Line":
            return self.line

    _parts: Sequence[Part] = ()
    _rows = 0

    def show(self, parts: Sequence[Part]) -> None:
        if parts == self._parts:
            return
        self._parts = parts
        rows = 1 + sum(text.count("\n") for text, _ in parts) if parts else 0
        if rows != self._rows:
            self._rows = self.styles.height = rows
        self.refresh()

    def on_click(self, event: events.Click) -> None:
        x, y = event.x - self.styles.padding.left, event.y
        for end in range(1, len(self._parts) + 1):
            rows = "".join(text for text, _ in self._parts[:end]).split("\n")
            if y < len(rows) and x < cell_len(rows[y]):
                self.post_message(self.Clicked(self, self._parts[:end]))
                return

    def render(self) -> Content:
        return Content.assemble(*self._parts)


def width_of(parts: Iterable[Part]) -> int:
    return sum(cell_len(text) for text, _ in parts)


def shortened(text: str, width: int) -> str:
    return text if cell_len(text) <= width else set_cell_size(text, max(width - 1, 0)).rstrip() + "…"


def shortened_name(name: str, width: int) -> str:
    """A numbered seat keeps its number and what follows, as those are what tell it from its twins."""
    start, bracket, end = name.rpartition(" (")
    room = width - cell_len(bracket + end)
    if start and end.partition(")")[0].isdecimal() and room >= _LEAST_NAME_WIDTH:
        return shortened(start, room) + bracket + end
    return shortened(name, width)


def wrapped(text: str, width: int) -> list[str]:
    return [row for line in wrap(text, width) for row in chop_cells(line, width)]


def as_many_as_fit(groups: Iterable[Sequence[Part]], width: int, gap: str = "  ") -> list[Part]:
    """Whole groups, in order, passing over any that there is no room for."""
    parts: list[Part] = []
    for group in groups:
        longer = [*parts, (gap if parts else "", MUTED), *group]
        if width_of(longer) <= width:
            parts = longer
    return parts
