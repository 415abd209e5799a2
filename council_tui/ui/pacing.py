"""The one tick on which everything that streams is drawn."""

import asyncio
import time
from collections.abc import Callable
from typing import Any

from textual.app import App

from council_tui.ui.terminal import TerminalApp

FRAME_SECONDS = 1 / 30
_SLOWEST_FRAME_SECONDS = 0.25
_REST = 5
"""A frame is followed by this many times its own cost in rest: the cores belong to the models."""


class Pacer:
    """Calls `draw` soon after each `wake`, as seldom as smoothness allows. Nothing runs while idle."""

    def __init__(self, app: App[Any], draw: Callable[[], object]) -> None:
        self._app = app
        self._draw = draw
        self._timer: asyncio.TimerHandle | None = None
        self._next_frame = 0.0
        self._frame_cost = 0.0
        self._stopped = False

    def wake(self) -> None:
        """Ask for a frame. Cheap enough for every token; call it on the app's event loop."""
        if self._timer is None and not self._stopped:
            self._wait(self._next_frame - time.monotonic())

    def stop(self) -> None:
        self._stopped = True
        if self._timer:
            self._timer.cancel()

    def _wait(self, seconds: float) -> None:
        self._timer = asyncio.get_running_loop().call_later(max(0.0, seconds), self._tick)

    def _tick(self) -> None:
        if isinstance(self._app, TerminalApp) and (behind := self._app.seconds_behind):
            self._wait(min(max(behind, FRAME_SECONDS / 4), _SLOWEST_FRAME_SECONDS))
        else:
            # As a message, so that the app is the active one and an error ends it with a traceback.
            self._app.call_later(self._frame)

    def _frame(self) -> None:
        if self._stopped:
            return
        began, cpu = time.monotonic(), time.thread_time()
        self._timer, self._next_frame = None, began + FRAME_SECONDS
        self._draw()
        if isinstance(self._app, TerminalApp):
            self._app.paint_now()
        # Averaged, so that one dear frame, such as the first with code in it, causes no stutter.
        self._frame_cost += (time.thread_time() - cpu - self._frame_cost) / 4
        interval = FRAME_SECONDS + _REST * self._frame_cost
        self._next_frame = began + min(interval, _SLOWEST_FRAME_SECONDS)
