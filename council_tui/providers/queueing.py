"""When each of an endpoint's calls is sent.

Three things hold a call back: the concurrency limit; a sibling that is putting their shared prefix
into the host's cache; and, on Ollama, calls to a model that loading this one might put out of memory.

Ollama serves requests in order of arrival, and never unloads a model that has some in hand. So it is
enough to send them model by model, loaded models first: a server with room for one model loads each
once, and a server with room for all runs them together. But a model is put out the moment it falls
idle, too soon for a call that follows from its reply. So once the server has put one model out for
another, the first waits here.
"""

import asyncio
import time
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

GATHER_SECONDS = 0.004
"""Calls that arrive within this time were started together."""
HEAD_START_SECONDS = 0.15
"""How long a request needs to take its place in Ollama's own queue."""
FOLLOW_UP_SECONDS = 0.15
"""A call that arrives this soon after another has ended may follow from it, as a repair does."""


@dataclass(eq=False)
class Ticket:
    load: Hashable | None = None
    """What the host must hold in memory for this call, where memory is scarce."""
    loaded: bool = True
    """Whether it does already."""
    crowded: bool = False
    """Whether the host holds a single model, and so may have room for no more."""
    prefix: int | None = None
    """The same for calls that gain by reading one another's cache."""
    admitted: asyncio.Event = field(default_factory=asyncio.Event)
    since: float = field(default_factory=time.monotonic)
    """When it arrived, and later when it was sent."""
    follows: bool = False
    begun: bool = False


class CallQueue:
    def __init__(self, concurrency: int | None) -> None:
        self.sent: list[Ticket] = []
        self._waiting: list[Ticket] = []
        self._concurrency = concurrency
        self._last = Ticket()
        self._last_ended = 0.0
        self._used: set[Hashable] = set()
        """What has been loaded since calls last paused, and so has had no time to expire."""
        self._timer: asyncio.TimerHandle | None = None

    @contextmanager
    def holding(self, ticket: Ticket) -> Iterator[None]:
        """Keep a place for `ticket`, whose call may be sent once `admitted` is set."""
        ticket.loaded = ticket.loaded or any(other.load == ticket.load for other in self.sent)
        if not (self.sent or self._waiting) and ticket.since > self._last_ended + FOLLOW_UP_SECONDS:
            self._used.clear()
        self._waiting.append(ticket)
        try:
            self._dispatch()
            yield
        finally:
            (self.sent if ticket.admitted.is_set() else self._waiting).remove(ticket)
            self._last_ended = time.monotonic()
            self._dispatch()

    def begin(self, ticket: Ticket) -> None:
        """The host has read this call's prompt."""
        if not ticket.begun:
            ticket.begun = True
            self._used.add(ticket.load)
            self._dispatch()

    def ahead_of(self, ticket: Ticket) -> list[Ticket]:
        """The calls that may be keeping the host's memory from this one, which has been sent."""
        earlier = self.sent[: self.sent.index(ticket)]
        others = (other for other in self.sent if other is not ticket and (other.begun or other in earlier))
        return [other for other in others if other.load is not None and ticket.load is not None]

    def _dispatch(self) -> None:
        if self._timer:
            self._timer.cancel()
        now = time.monotonic()
        while self._concurrency is None or len(self.sent) < self._concurrency:
            ready = [ticket for ticket in self._waiting if self._may_go(ticket, now)]
            if not ready:
                break
            last = self._last
            self._admit(
                min(ready, key=lambda each: (each.load != last.load, each.prefix != last.prefix)), now
            )
        moments = [ticket.since + GATHER_SECONDS for ticket in self._waiting]
        moments += [ticket.since + HEAD_START_SECONDS for ticket in self.sent if self._waiting]
        moments += [self._last_ended + FOLLOW_UP_SECONDS] if self._waiting else []
        if later := [moment - now for moment in moments if moment > now]:
            self._timer = asyncio.get_running_loop().call_later(min(later), self._dispatch)

    def _admit(self, ticket: Ticket, now: float) -> None:
        ticket.follows, ticket.since, self._last = bool(self._siblings(ticket)), now, ticket
        self._waiting.remove(ticket)
        self.sent.append(ticket)
        ticket.admitted.set()
        for other in self._waiting:
            other.loaded = other.loaded or other.load == ticket.load

    def _siblings(self, ticket: Ticket) -> list[Ticket]:
        return [other for other in self.sent if ticket.prefix is not None and other.prefix == ticket.prefix]

    def _may_go(self, ticket: Ticket, now: float) -> bool:
        if siblings := self._siblings(ticket):
            return any(sibling.begun for sibling in siblings)
        if ticket.load is None:
            return True
        if now < ticket.since + GATHER_SECONDS and (ticket.prefix is not None or not ticket.loaded):
            return False
        on_their_way = [
            other for other in self.sent if not other.begun and now < other.since + HEAD_START_SECONDS
        ]
        ahead = [other for other in (*self._waiting, *on_their_way) if other.load is not None]
        if not ticket.loaded:
            return not (any(other.loaded for other in ahead) or self._would_put_out_a_busy_model(ticket, now))
        # Another prompt between two siblings would push their prefix out of the cache.
        return not any(
            other.load == ticket.load and (other.follows if other in self.sent else self._siblings(other))
            for other in ahead
        )

    def _would_put_out_a_busy_model(self, ticket: Ticket, now: float) -> bool:
        was_put_out = ticket.crowded and ticket.load in self._used
        follow_up_may_come = ticket.since < self._last_ended and now < self._last_ended + FOLLOW_UP_SECONDS
        return was_put_out and (follow_up_may_come or any(other.load is not None for other in self.sent))
