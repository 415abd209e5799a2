"""One model in memory: loading it, getting a reply from it, and letting it go."""

import asyncio
from collections.abc import AsyncGenerator, Mapping
from itertools import count
from pathlib import Path
from time import monotonic
from typing import Any

from council_tui.common.text import one_line
from council_tui.engine.prices import Usage
from council_tui.engine.provider import Chunk, Delta, Finish, ProviderError, Waiting
from council_tui.providers.embedded.child import Child
from council_tui.providers.embedded.folders import context_of

IDLE_SECONDS = 600
"""How long a model stays in memory after its last reply."""


class LoadedModel:
    """It loads when first asked. Hold `turn` while reading a `reply`: it writes one at a time."""

    def __init__(self, name: str, folder: Path) -> None:
        self.turn = asyncio.Lock()
        self._name = name
        self._folder = folder
        self._child: Child | None = None
        self._unloading: asyncio.TimerHandle | None = None
        self._jobs = count(1)

    async def reply(self, options: Mapping[str, Any], seed: int | None) -> AsyncGenerator[Chunk, None]:
        job, load_seconds = next(self._jobs), 0.0
        if self._unloading:
            self._unloading.cancel()
        child = self._child if self._child and self._child.running else None
        # The child heeds a stop only between tokens. While it loads or reads, it has to be ended.
        listening = True
        try:
            if child is None:
                yield Waiting("loading")
                started, listening = monotonic(), False
                child = self._child = self._start()
                await self._await_ready(child)
                load_seconds, listening = monotonic() - started, True
            yield Waiting("reading")
            listening = False
            child.send({"id": job, "options": options, "seed": seed})
            while True:
                message = await self._receive(child)
                if message["id"] != job:
                    continue  # The tail of a reply that was stopped.
                listening = True
                if "error" in message:
                    raise self._failure(message["error"])
                if "finish" in message:
                    break
                if message["text"] or message["reasoning"]:
                    yield Delta(message["text"] or "", message["reasoning"] or "")
        finally:
            if child and listening:
                child.send({})
                self._unloading = asyncio.get_running_loop().call_later(IDLE_SECONDS, child.end)
            elif child:
                child.end()
        if message["finish"] not in ("stop", "length"):
            raise self._failure(f"its reply ended with '{message['finish']}'")
        usage = Usage(message["input_tokens"], message["output_tokens"])
        yield Finish(message["finish"], usage, load_seconds=load_seconds, writing_seconds=message["seconds"])

    async def aclose(self) -> None:
        if self._child:
            await self._child.aclose()

    def _start(self) -> Child:
        try:
            return Child(self._folder)
        except OSError as error:
            raise ProviderError(f"Cannot start {self._name}: {error.strerror}. Free some memory.") from None

    async def _await_ready(self, child: Child) -> None:
        if reason := (await self._receive(child)).get("error"):
            raise ProviderError(
                f"Cannot load {self._name}: {_first_line(reason)}. Choose a chat model that mistral.rs "
                f"supports, or replace the files in {self._folder} if they are damaged."
            )

    async def _receive(self, child: Child) -> dict[str, Any]:
        if (message := await child.receive()) is None:
            raise ProviderError(
                f"{self._name} stopped suddenly, most likely for lack of memory. "
                "Close other programs or choose a smaller model, then try again.",
                "cut_off",
            )
        return message

    def _failure(self, reason: str) -> ProviderError:
        if "sequence length is greater than" in reason:
            size = context_of(self._folder)
            return ProviderError(
                f"The prompt is longer than the {f'{size:,} ' if size else ''}tokens that {self._name} "
                "can hold. Shorten it, or choose a model with a larger context.",
                "overflow",
            )
        return ProviderError(f"{self._name} failed: {_first_line(reason)}. Try again, or use another model.")


def _first_line(reason: str) -> str:
    return one_line(reason.strip().partition("\n")[0], 200).rstrip(".")
