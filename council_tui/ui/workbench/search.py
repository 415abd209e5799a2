"""Asking every provider for its models at once, without waiting for the slowest."""

import asyncio
from collections.abc import Callable, Mapping

from council_tui.common.errors import CouncilError
from council_tui.engine.provider import Provider


class Search:
    def __init__(self, providers: Mapping[str, Provider]) -> None:
        self.models: dict[str, list[str]] = {}
        """The models of each provider that has answered."""
        self.problems: dict[str, str] = {}
        self.on_news: Callable[[], object] = lambda: None
        self._providers = providers
        self._settled = asyncio.Event()
        self._tasks: list[asyncio.Task[object]] = [asyncio.create_task(self._ask(name)) for name in providers]

    @property
    def waiting_for(self) -> list[str]:
        return [name for name in self._providers if name not in self.models and name not in self.problems]

    @property
    def found(self) -> bool:
        return any(self.models.values())

    async def wait(self, seconds: float) -> None:
        """Until some model is found, all have answered, or the time is up."""
        waiting = asyncio.create_task(self._settled.wait())
        self._tasks.append(waiting)
        await asyncio.wait([waiting], timeout=seconds)

    def close(self) -> None:
        for task in self._tasks:
            task.cancel()

    async def _ask(self, name: str) -> None:
        try:
            self.models[name] = [info.id for info in await self._providers[name].models()]
        except CouncilError as error:
            self.problems[name] = str(error)
        if self.found or not self.waiting_for:
            self._settled.set()
        self.on_news()
