"""A host's answer, shared by all who ask and remembered for a while."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

from council_tui.engine.provider import ProviderError

T = TypeVar("T")

PATIENCE_SECONDS = 2.0
_FAILURE_SECONDS = 2.0


class Cached(Generic[T]):
    def __init__(self, fetch: Callable[[], Awaitable[T]], seconds: float) -> None:
        self.value: T | None = None
        """The last answer that came."""
        self.hung = False
        """Whether the last question failed, and was slow to."""
        self._fetch, self._seconds = fetch, seconds
        self._task: asyncio.Task[T | ProviderError] | None = None
        self._asked = self._expires = 0.0

    async def fresh(self) -> T:
        """Ask the host now, or join the question that is under way."""
        outcome = await asyncio.shield(self._running() or self._start())
        if isinstance(outcome, ProviderError):
            raise outcome
        return outcome

    async def soon(self) -> T | None:
        """A recent answer if one comes quickly, else the last one. A host that hangs is waited for once."""
        task = self._running() or (self._start() if time.monotonic() >= self._expires else None)
        if task and (patience := self._asked + PATIENCE_SECONDS - time.monotonic()) > 0:
            await asyncio.wait([task], timeout=patience)
        return self.value

    def expire(self) -> None:
        self._expires = 0

    async def aclose(self) -> None:
        while (task := self._running()) and task.cancel():
            await asyncio.wait([task], timeout=0.1)

    def _running(self) -> asyncio.Task[T | ProviderError] | None:
        return self._task if self._task and not self._task.done() else None

    def _start(self) -> asyncio.Task[T | ProviderError]:
        self._asked = time.monotonic()
        self._task = asyncio.create_task(self._ask())
        return self._task

    async def _ask(self) -> T | ProviderError:
        try:
            self.value = await self._fetch()
        except ProviderError as error:
            self.hung = time.monotonic() - self._asked > PATIENCE_SECONDS
            self._expires = time.monotonic() + (60 if self.hung else _FAILURE_SECONDS)
            return error
        self.hung, self._expires = False, time.monotonic() + self._seconds
        return self.value
