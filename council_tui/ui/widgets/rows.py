"""A list with a cursor that draws only the lines in view, so that its length costs nothing."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.style import Style
from textual.visual import Visual

T = TypeVar("T")


class Rows(ScrollView, Generic[T], can_focus=True):
    """`draw` makes an item's line for a width. The cursor passes over items that are not `selectable`."""

    COMPONENT_CLASSES = {"rows--cursor"}
    DEFAULT_CSS = """
    Rows {
        height: 1fr; overflow-x: hidden; scrollbar-size-vertical: 1; scrollbar-gutter: stable;
        scrollbar-background: $background;
        & > .rows--cursor { text-style: bold; }
        &:focus > .rows--cursor {
            color: $block-cursor-foreground; background: $block-cursor-background;
            text-style: $block-cursor-text-style;
        }
    }
    """
    # Priority bindings run strictly in the order typed, even when SSH delivers several keys at once.
    BINDINGS = [
        Binding("up,k", "step(-1)", "Up", show=False, priority=True),
        Binding("down,j", "step(1)", "Down", show=False, priority=True),
        Binding("pageup", "page(-1)", "Page up", show=False, priority=True),
        Binding("pagedown", "page(1)", "Page down", show=False, priority=True),
        Binding("home,g", "end(-1)", "First", show=False, priority=True),
        Binding("end,G", "end(1)", "Last", show=False, priority=True),
    ]

    class Moved(Message):
        """The item under the cursor may be another one now."""

    def __init__(
        self,
        draw: Callable[[T, int], Content],
        *,
        selectable: Callable[[T], bool] = lambda _: True,
        id: str | None = None,
    ) -> None:
        super().__init__(id=id)
        self._draw, self._selectable = draw, selectable
        self.items: Sequence[T] = ()
        self.cursor = 0

    @property
    def selected(self) -> T | None:
        return self.items[self.cursor] if self.items else None

    @property
    def line_width(self) -> int:
        """What is left for an item beside the cursor's mark."""
        return max(0, self.scrollable_content_region.width - 2)

    def show(self, items: Sequence[T], cursor: int = 0) -> None:
        self.items = items
        self.virtual_size = Size(0, len(items))
        self._move_to(cursor)

    def action_step(self, lines: int) -> None:
        self._move_to(self.cursor + lines)

    def action_page(self, direction: int) -> None:
        self.action_step(direction * self.size.height)

    def action_end(self, direction: int) -> None:
        self.action_step(direction * len(self.items))

    def on_click(self, event: events.Click) -> None:
        if (line := self.scroll_offset.y + event.y) < len(self.items):
            self._move_to(line)

    def on_resize(self) -> None:
        self.call_after_refresh(self._reveal_cursor)

    def render_line(self, y: int) -> Strip:
        index, width, style = self.scroll_offset.y + y, self.size.width, self.visual_style
        if index >= len(self.items):
            return Strip.blank(width, style.rich_style)
        line = self._draw(self.items[index], self.line_width)
        if index == self.cursor:
            # Textual's visual style would lose `reverse`, which is all the cursor that some themes have.
            line = Content(f"▸ {line.plain}")
            style = Style.from_rich_style(self.get_component_rich_style("rows--cursor"))
        else:
            line = line.pad_left(2)
        return Visual.to_strips(self, line.truncate(width, pad=True), width, 1, style)[0]

    def _move_to(self, index: int) -> None:
        step = -1 if index < self.cursor else 1
        index = max(0, min(index, len(self.items) - 1))
        while 0 <= index + step < len(self.items) and not self._selectable(self.items[index]):
            index += step
        self.cursor = index
        self._reveal_cursor()
        self.refresh()
        # Left to itself, a message stops bubbling at the widget whose handler posted it.
        self.post_message(self.Moved().set_sender(self))

    def _reveal_cursor(self) -> None:
        self.scroll_to_region(Region(0, self.cursor, 1, 1), animate=False, immediate=True, force=True)


def tabs(labels: Sequence[str], chosen: int) -> Content:
    """A panel's title: choices that the left and right keys step through."""
    return Content("").join(
        Content.styled(f"[{label}]", "bold")
        if index == chosen
        else Content.styled(f" {label} ", "$text-muted")
        for index, label in enumerate(labels)
    )


def cell(text: str, width: int, style: str = "") -> Content:
    """`text` in exactly `width` columns."""
    return Content.styled(text, style).truncate(max(1, width), ellipsis=True, pad=True)
