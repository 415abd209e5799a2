"""A run's events for a reader who may be slow, or may leave."""

import asyncio
from typing import Self

from council_tui.engine.council import Council
from council_tui.engine.events import Event, Reasoning, Token
from council_tui.engine.job import Job


class Streaming:
    """The run lasts as long as the `async with` block, and never waits for the reader.

    Text that has not been read yet is merged, so the backlog is at most the replies themselves.
    """

    def __init__(self, council: Council, job: Job) -> None:
        self._council, self._job = council, job
        self._backlog: list[Event] = []
        self._growing: dict[str, Token | Reasoning] = {}
        """Each pid's last event in the backlog, while more text may still be added to it."""
        self._news = asyncio.Event()

    async def __aenter__(self) -> Self:
        # First, so that an event comes before any notice that another listener makes of it.
        self._council.listeners.insert(0, self._hear)
        self._run = asyncio.create_task(self._council.ask(self._job))
        self._run.add_done_callback(lambda _: self._news.set())
        return self

    async def __aexit__(self, *_: object) -> None:
        self._run.cancel()
        await asyncio.gather(self._run, return_exceptions=True)
        self._council.listeners.remove(self._hear)

    async def take(self) -> list[Event]:
        """All that has happened since the last call, or nothing once it is over. It raises what `ask` did."""
        while not (self._backlog or self._run.done()):
            self._news.clear()
            await self._news.wait()
        if not self._backlog:
            self._run.result()
        events, self._backlog, self._growing = self._backlog, [], {}
        return events

    def _hear(self, event: Event) -> None:
        if not isinstance(event, Token | Reasoning):
            self._growing.clear()
            self._backlog.append(event)
        elif (last := self._growing.get(event.pid)) and last.event == event.event:
            last.text += event.text
        else:
            self._growing[event.pid] = copy = type(event)(event.pid, event.text)
            self._backlog.append(copy)
        self._news.set()
