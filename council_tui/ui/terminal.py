"""The base class of an app that never waits for its terminal."""

from typing import TypeVar

from textual.app import App

Result = TypeVar("Result")


class TerminalApp(App[Result]):
    """Subclass this in place of `App`."""

    @property
    def seconds_behind(self) -> float:
        """How long the terminal needs before another frame is worth drawing."""
        return 0.0

    def paint_now(self) -> None:
        """Paint what has changed without waiting for Textual's own timer."""
