"""Keys that arrive together, as over a slow link, act as they would have one at a time.

Textual hands each key to the focused widget at once, while what the last one began (a dialog, a change of
focus) is still on its way. So `ctrl+p theme enter` in one packet would send "theme" to the council.
"""

import asyncio
from collections import deque
from typing import Any

from textual import events
from textual.app import App
from textual.message_pump import MessagePump
from textual.widgets import TextArea

_QUIET_PASSES = 2
"""A dialog's answer reaches the worker that waits for it through no queue, so one pass can miss it."""
_MOST_PASSES = 12
_PATIENCE_SECONDS = 2


class TypeAhead:
    """The app offers it every event first. A key that comes alone is never delayed."""

    def __init__(self, app: App[Any]) -> None:
        self._app = app
        self._held: deque[events.Event] = deque()
        self._released: events.Event | None = None
        self._pacing = False

    def holds(self, event: events.Event) -> bool:
        """Whether the event must wait. It is then posted again when its turn comes."""
        if not isinstance(event, events.Key | events.Paste) or event.is_forwarded or event is self._released:
            return False
        if self._pacing:
            self._held.append(event)
            return True
        if not self._only_types(event):
            self._pacing = True
            self._app.run_worker(self._pace, group="type-ahead")  # type: ignore[arg-type]
        return False

    def _only_types(self, event: events.Event) -> bool:
        return (
            isinstance(event, events.Key) and event.is_printable and isinstance(self._app.focused, TextArea)
        )

    async def _pace(self) -> None:
        try:
            await self._settled()
            while self._held:
                self._released = self._held.popleft()
                only_types = self._only_types(self._released)
                self._app.post_message(self._released)
                await (_caught_up(self._app) if only_types else self._settled())
        finally:
            self._pacing = False

    async def _settled(self) -> None:
        """Until all on a key's path, from the focused widget to the app, have done what it asked."""
        quiet = 0
        for _ in range(_MOST_PASSES):
            path = self._path()
            for node in path:
                await _caught_up(node)
            quiet = quiet + 1 if path == self._path() else 0
            if quiet >= _QUIET_PASSES and not any(node.message_queue_size for node in path):
                return

    def _path(self) -> list[MessagePump]:
        if not self._app.screen_stack:
            return []
        screen = self._app.screen
        return [*(screen.focused or screen).ancestors_with_self]


async def _caught_up(node: MessagePump) -> None:
    """Until it has handled all that is in its queue now, or has closed."""
    reached = asyncio.get_running_loop().create_future()
    if node.is_running and node.call_later(reached.set_result, None):
        closed = [] if isinstance(node, App) else [node.task]  # An app has no task of its own.
        await asyncio.wait([reached, *closed], timeout=_PATIENCE_SECONDS, return_when="FIRST_COMPLETED")
