"""The option list that every screen uses."""

from rich.segment import Segment
from textual.strip import Strip
from textual.widgets import OptionList


class Options(OptionList):
    """Textual's own crashes on a page key while the window leaves it no room."""

    def action_page_up(self) -> None:
        if self.scrollable_content_region.area:
            super().action_page_up()  # type: ignore[no-untyped-call]

    def action_page_down(self) -> None:
        if self.scrollable_content_region.area:
            super().action_page_down()  # type: ignore[no-untyped-call]


class Choices(Options):
    """A dialog's list. The cursor is one bar, since an option's own colours cannot be read on it."""

    DEFAULT_CSS = """
    Choices > .option-list--option-highlighted, Choices:focus > .option-list--option-highlighted {
        color: $block-cursor-foreground; background: $block-cursor-background;
        text-style: $block-cursor-text-style;
    }
    """

    def render_line(self, y: int) -> Strip:
        strip = super().render_line(y)
        if not any(each.style and each.style.meta.get("option", -1) == self.highlighted for each in strip):
            return strip
        cursor = self.get_component_rich_style("option-list--option-highlighted")
        return Strip(Segment.apply_style(strip, post_style=cursor), strip.cell_length)
