"""The option list that every screen uses."""

from textual.widgets import OptionList


class Options(OptionList):
    """Textual's own crashes on a page key while the window leaves it no room."""

    def action_page_up(self) -> None:
        if self.scrollable_content_region.area:
            super().action_page_up()  # type: ignore[no-untyped-call]

    def action_page_down(self) -> None:
        if self.scrollable_content_region.area:
            super().action_page_down()  # type: ignore[no-untyped-call]
