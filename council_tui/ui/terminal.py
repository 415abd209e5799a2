"""The base class of an app that sends its terminal little, and never waits for it.

This is the one place that reaches into Textual's private painting; tests/ui/test_terminal.py pins it.
"""

import asyncio
import gc
import sys
from typing import TYPE_CHECKING, TypeVar

from rich.color import ColorSystem
from rich.console import COLOR_SYSTEMS, RenderableType
from textual._ansi_sequences import SYNC_END, SYNC_START
from textual._compositor import ChopsUpdate, LayoutUpdate
from textual.app import App
from textual.driver import Driver
from textual.events import Resize
from textual.geometry import Region
from textual.screen import Screen
from textual.widget import Widget

from council_tui.ui.terminal_mirror import Mirror

if TYPE_CHECKING:
    from council_tui.ui.terminal_driver import LinkDriver

Result = TypeVar("Result")

# A frame as small as a key's echo is sent even when the terminal is behind, unless it has stalled.
_SMALL_FRAME_ROWS = 4
_STALLED_BYTES = 16_384


class TerminalApp(App[Result]):
    """Subclass this in place of `App`. On Windows and in headless tests it changes nothing."""

    _held_frame: asyncio.TimerHandle | None = None

    def get_driver_class(self) -> type[Driver]:
        stock = super().get_driver_class()
        if sys.platform == "win32":
            return stock
        from council_tui.ui.terminal_driver import LinkDriver

        return LinkDriver if issubclass(LinkDriver, stock) else stock

    def on_ready(self) -> None:
        if self._drawing_driver:
            gc.freeze()  # Or every full collection walks all that start-up built, and a frame is late.

    def on_resize(self, event: Resize) -> None:
        # A terminal that is back at its old size has still lost its contents.
        if (driver := self._drawing_driver) and driver.mirror and driver.mirror.size == event.size:
            self.action_redraw()

    def action_redraw(self) -> None:
        """Send the whole screen again, to mend what another program has written over it."""
        if (driver := self._drawing_driver) and self.screen_stack:
            driver.mirror = None
            self.screen.refresh()

    @property
    def seconds_behind(self) -> float:
        """How long to wait before asking again whether another frame is worth drawing; 0 if it is now."""
        driver = self._drawing_driver
        return driver.link.seconds_behind if driver and driver.link else 0.0

    def paint_now(self) -> None:
        """Paint the changed lines of uncovered widgets at once, and leave all else to Textual.

        Textual's own frame comes a timer later, and renders every widget on the screen.
        """
        driver = self._drawing_driver
        if not driver or not driver.mirror or self._batch_count or not self.screen_stack:
            return
        screen = self.screen
        if screen._layout_required or screen._scroll_required or driver.mirror.size != screen.outer_size:
            return
        in_front: list[Region] = []
        for widget, (region, clip) in screen._compositor.visible_widgets.items():
            changed = widget._repaint_required and not widget._layout_required and widget is not screen
            if changed and clip.contains_region(region) and not any(map(region.overlaps, in_front)):
                _paint_changed_lines(widget, region, driver.mirror)
            in_front.append(region)
        self._send_frame()

    @property
    def _drawing_driver(self) -> "LinkDriver | None":
        return self._driver if getattr(self._driver, "drawing", False) else None  # type: ignore[return-value]

    def _display(self, screen: Screen[object], renderable: RenderableType | None) -> None:
        driver = self._drawing_driver
        if not driver or self._batch_count or not isinstance(renderable, LayoutUpdate | ChopsUpdate):
            super()._display(screen, renderable)
            return
        if isinstance(renderable, LayoutUpdate):
            if not driver.mirror or driver.mirror.size != renderable.region.size:
                colours = COLOR_SYSTEMS.get(self.console.color_system or "", ColorSystem.TRUECOLOR)
                driver.mirror = Mirror(renderable.region.size, colours)
            for y, strips in enumerate(renderable.strips):
                driver.mirror.draw(0, y, (segment for strip in strips for segment in strip))
        elif driver.mirror and driver.mirror.size == screen._compositor.size:
            _draw_chops(renderable, driver.mirror)
        else:
            screen.refresh()
        self._send_frame()
        self.post_display_hook()

    def _send_frame(self) -> None:
        if self._held_frame:
            self._held_frame.cancel()
        driver = self._drawing_driver
        if not (
            driver and driver.link and driver.mirror and driver.mirror.waiting_rows and self.screen_stack
        ):
            return
        small = driver.mirror.waiting_rows <= _SMALL_FRAME_ROWS and driver.link.unwritten < _STALLED_BYTES
        if not small and (behind := driver.link.seconds_behind):
            self._held_frame = asyncio.get_running_loop().call_later(behind, self._send_frame)
        elif frame := driver.mirror.changes():
            x, y = driver.mirror.size.clamp_offset(self.cursor_position)
            frame += f"\x1b[{y + 1};{x + 1}H"  # Where an input method opens its window.
            driver.write_frame(SYNC_START + frame + SYNC_END if self._sync_available else frame)


def _paint_changed_lines(widget: Widget, region: Region, mirror: Mirror) -> None:
    widget._repaint_required = False
    if changed := widget._exchange_repaint_regions():
        top, bottom = Region.from_union(changed).line_span
        lines = Region.from_corners(0, max(0, top), region.width, min(bottom, region.height))
        for y, strip in enumerate(widget.render_lines(lines), region.y + lines.y):
            mirror.draw(region.x, y, strip)


def _draw_chops(update: ChopsUpdate, mirror: Mirror) -> None:
    for y, left, right in update.spans:
        for (x, strip), end in zip(update.chops[y].items(), update.chop_ends[y], strict=False):
            if strip is not None and x < right and end > left:
                mirror.draw(x, y, strip)
