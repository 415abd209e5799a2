"""The widget that shows a reply as it streams."""

import sys

from textual import events
from textual.binding import Binding
from textual.geometry import Region, Size
from textual.reactive import reactive
from textual.selection import Selection
from textual.strip import Strip
from textual.widget import Widget

from council_tui.ui.markdown.border_label import BorderLabel
from council_tui.ui.markdown.listing import lexer_for
from council_tui.ui.markdown.page import START, Page, Place
from council_tui.ui.markdown.painting import MORE_ABOVE, MORE_BELOW, Line, offsets, paint
from council_tui.ui.markdown.palette import Palette
from council_tui.ui.markdown.parser import block_tokens
from council_tui.ui.markdown.search import Search

_WHEEL_ROWS = 3
_OPENING = 40


def warm_up() -> None:
    """Load the parser and the commonest lexer, so that no frame waits for them. Safe in a thread."""
    block_tokens("")
    lexer_for("python")


class MarkdownView(Widget, can_focus=True):
    """Markdown that scrolls by itself, and repaints only the lines that changed."""

    DEFAULT_CSS = "MarkdownView { width: 1fr; height: 1fr; }"
    BINDINGS = [
        Binding("up,k", "scroll_up", "Scroll up", show=False),
        Binding("down,j", "scroll_down", "Scroll down", show=False),
        Binding("pageup", "page_up", "Page up", show=False),
        Binding("pagedown", "page_down", "Page down", show=False),
        Binding("home,g", "scroll_home", "Go to the top", show=False),
        Binding("end,G", "scroll_end", "Go to the end and follow", show=False),
    ]

    border_title = BorderLabel()
    border_subtitle = BorderLabel()

    dim = reactive(False, init=False)
    """Show the text in muted colours."""
    plain = reactive(False, init=False)
    """Show the text as it is, with no Markdown."""

    def __init__(
        self, text: str = "", *, name: str | None = None, id: str | None = None, classes: str | None = None
    ) -> None:
        super().__init__(name=name, id=id, classes=classes)
        self.set_reactive(Widget.auto_links, False)
        self._text = text
        self._live = self._following = self._painting = False
        self._page = Page()
        self._page_is_stale = self._lines_are_stale = True
        self._top = START
        self._lines: list[Line] = []
        self._lines_size = Size(0, 0)
        self._search = Search()
        self._palette: Palette | None = None

    @property
    def text(self) -> str:
        return self._text

    @property
    def following(self) -> bool:
        """Whether the view keeps to the end of the text."""
        return self._following

    def show(self, text: str, *, live: bool) -> None:
        """Show the whole text so far. `live` says that more is coming."""
        if text == self._text and live == self._live:
            return
        # A stream's last word may be a tidied text, so the same opening is enough to make it the same reply.
        opening = self._text.lstrip()[:_OPENING].rstrip()
        if not (self._live and opening and text.lstrip().startswith(opening)):
            self._top, self._following = START, live
            if self.is_attached and self.text_selection:
                self.screen.clear_selection()
        self._text, self._live = text, live
        self._page_is_stale = True
        self._redraw()

    def find(self, needle: str) -> int:
        """Highlight and count the matches, in any case, and go to the first. An empty needle clears them."""
        self._update_page()
        self._search = Search(needle)
        self._search.update(self._page)
        self.find_next()
        self.refresh()
        return len(self._search.matches)

    def find_next(self, backwards: bool = False) -> None:
        self._update_lines(self.size)
        start = (self._top.item, self._page.offset_at(self._top))
        if match := self._search.advance(start, backwards=backwards):
            place, height = self._page.place_of(match.item, match.start), self.size.height
            if not self._top <= place <= self._page.step(self._top, height - 1):
                self._top = self._page.step(place, -(height // 3))
            self._following = False
            self._redraw()
            self.refresh()

    def scroll_rows(self, rows: int) -> None:
        """Scroll down, or up if negative. Reaching the end follows it again."""
        self._update_lines(self.size)
        last_top = self._page.last_top(self.size.height)
        top = self._page.step(self._top, rows)
        if rows > 0 and top >= last_top:
            self._following = True
        elif top != self._top:
            self._top, self._following = min(top, self._page.step(last_top, -1)), False
        self._redraw()

    def action_scroll_up(self) -> None:
        self.scroll_rows(-1)

    def action_scroll_down(self) -> None:
        self.scroll_rows(1)

    def action_page_up(self) -> None:
        self.scroll_rows(-max(1, self.size.height - 1))

    def action_page_down(self) -> None:
        self.scroll_rows(max(1, self.size.height - 1))

    def action_scroll_home(self) -> None:
        self._top, self._following = START, False
        self._redraw()

    def action_scroll_end(self) -> None:
        self._following = True
        self._redraw()

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        event.stop()
        self.scroll_rows(-_WHEEL_ROWS)

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        event.stop()
        self.scroll_rows(_WHEEL_ROWS)

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self.watch_dim())

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._palette = None

    def watch_dim(self) -> None:
        self._palette = None
        self.refresh()

    def watch_plain(self, plain: bool) -> None:
        self._page, self._top = Page(plain=plain), START
        self._page_is_stale = self._lines_are_stale = True

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        """For `height: auto`, which is measured at each layout and is at most a screenful."""
        self._update_page()
        self._set_width(width)
        self._lines_are_stale = True
        return len(self._page.window(START, viewport.height))

    def get_selection(self, selection: Selection) -> tuple[str, str]:
        self._update_page()
        return self._page.selected(selection), "\n"

    def render_lines(self, crop: Region) -> list[Strip]:
        self._update_lines(self.size)
        self._painting = True
        try:
            return super().render_lines(crop)
        finally:
            self._painting = False

    def render_line(self, y: int) -> Strip:
        line = self._lines[y] if y < len(self._lines) else Line(len(self._page), ())
        if not self._painting:
            # Textual is asking what lies under the mouse. Offsets are dear, so painted lines go without.
            return offsets(line)
        if self._palette is None:
            self._palette = Palette(self.app.theme_variables, self.visual_style.rich_style, dim=self.dim)
        marks = self._search.marks(line.item)
        if (selection := self.text_selection) and (span := selection.get_span(line.item)):
            marks.append((span[0], sys.maxsize if span[1] < 0 else span[1], "selected"))
        return paint(line, self._lines_size.width, self._palette, marks)

    def _redraw(self) -> None:
        """Bring the lines up to date now if they are in sight, or else when they are next painted."""
        self._lines_are_stale = True
        if self.is_attached and self.screen.is_current and self.visible:
            if self.styles.is_auto_height:
                self.refresh(layout=True)
            self._update_lines(self.size)

    def _update_page(self) -> None:
        if self._page_is_stale:
            self._page_is_stale = False
            self._search.update(self._page, self._page.update(self._text, live=self._live))

    def _set_width(self, width: int) -> None:
        """Wrap to a width, less the column for the signs, keeping the same words at the top."""
        if (width := max(1, width - 1)) != self._page.width:
            item, row = self._top
            offset = self._page.offset_at(self._top) if row else 0
            self._page.width = width
            self._top = self._page.place_of(item, offset) if row else Place(item, 0)

    def _update_lines(self, size: Size) -> None:
        resized = size != self._lines_size
        if not size.area or not (resized or self._lines_are_stale):
            return
        self._update_page()
        self._set_width(size.width)
        old, new = self._lines, self._visible_lines(size.height, resized)
        self._lines, self._lines_size, self._lines_are_stale = new, size, False
        changed = [y for y in range(max(len(old), len(new))) if old[y : y + 1] != new[y : y + 1]]
        if changed:
            self.refresh(Region(0, changed[0], size.width, changed[-1] - changed[0] + 1))

    def _visible_lines(self, height: int, resized: bool) -> list[Line]:
        page = self._page
        self._top = page.step(self._top, 0)
        rows = page.window(self._top, height + 1)
        # Following leaps a third of the pane at a time, as each move repaints all of it.
        tail_height = height - height // 3 if self._live else height
        overflows = self._following and len(rows) > height
        if overflows or len(rows) < (height if resized else tail_height):
            self._top = page.last_top(tail_height if overflows else height)
            rows = page.window(self._top, height + 1)
        lines = [Line(item, row) for item, row in rows[:height]] or [Line(0, ())]
        if self._top > START:
            lines[0] = lines[0]._replace(sign=MORE_ABOVE)
        if len(rows) > height:
            lines[-1] = lines[-1]._replace(sign=MORE_BELOW)
        elif self._live:
            lines[-1] = lines[-1]._replace(cursor=True)
        return lines
