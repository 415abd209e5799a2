"""One loaded model, held by a child process.

mistralrs keeps the interpreter's lock for the whole of a load, which takes seconds, and cannot be
stopped while it reads a prompt. A thread would therefore freeze the screen. A child can simply be ended.
"""

import asyncio
import json
import os
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import AsyncGenerator, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path
from time import monotonic
from typing import Any

from council_tui.common.text import one_line
from council_tui.engine.prices import Usage
from council_tui.engine.provider import Chunk, Delta, Finish, ProviderError, Waiting
from council_tui.providers.embedded.folders import context_of

IDLE_SECONDS = 600
"""How long a model stays in memory after its last reply."""

_WORKER = Path(__file__).with_name("worker.py")
_QUIET_AND_OFFLINE = {"RUST_LOG": "off", "RUST_BACKTRACE": "0", "HF_HUB_OFFLINE": "1"}
_LONGEST_LINE = 2**24


class LoadedModel:
    """It loads when first asked. Hold `turn` while reading a `reply`: it writes one at a time."""

    def __init__(self, name: str, folder: Path) -> None:
        self.turn = asyncio.Lock()
        self._name = name
        self._folder = folder
        self._child: Process | None = None
        self._keepers: set[asyncio.Task[None]] = set()
        self._jobs = count(1)
        self._last_used = monotonic()

    async def reply(self, options: Mapping[str, Any], seed: int | None) -> AsyncGenerator[Chunk, None]:
        job, load_seconds = next(self._jobs), 0.0
        child = self._child if self._child and self._child.returncode is None else None
        # The child heeds a stop only between tokens. While it loads or reads, it has to be ended.
        listening = True
        try:
            if child is None:
                yield Waiting("loading")
                started, listening = monotonic(), False
                child = await self._start()
                await self._await_ready(child)
                load_seconds, listening = monotonic() - started, True
            yield Waiting("reading")
            listening = False
            _send(child, {"id": job, "options": options, "seed": seed})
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
            self._last_used = monotonic()
            if child and listening:
                _send(child, {})
            elif child:
                self._end(child)
        if message["finish"] not in ("stop", "length"):
            raise self._failure(f"its reply ended with '{message['finish']}'")
        usage = Usage(message["input_tokens"], message["output_tokens"])
        yield Finish(message["finish"], usage, load_seconds=load_seconds, writing_seconds=message["seconds"])

    async def aclose(self) -> None:
        if self._child:
            self._end(self._child)
        await asyncio.gather(*self._keepers)

    async def _start(self) -> Process:
        try:
            self._child = await asyncio.create_subprocess_exec(
                # -P keeps the worker's neighbours from shadowing other modules.
                *(sys.executable, "-P", _WORKER, self._folder),
                stdin=PIPE,
                stdout=PIPE,
                stderr=DEVNULL,
                env=os.environ | _QUIET_AND_OFFLINE,
                limit=_LONGEST_LINE,
                start_new_session=True,
            )
        except OSError as error:
            raise ProviderError(f"Cannot start {self._name}: {error.strerror}. Free some memory.") from None
        keeper = asyncio.create_task(self._keep(self._child))
        self._keepers.add(keeper)
        keeper.add_done_callback(self._keepers.discard)
        return self._child

    async def _keep(self, child: Process) -> None:
        """End the child when it has long been idle, or when the event loop shuts down."""
        try:
            while child.returncode is None:
                with suppress(TimeoutError):
                    await asyncio.wait_for(child.wait(), IDLE_SECONDS / 10)
                if not self.turn.locked() and monotonic() - self._last_used > IDLE_SECONDS:
                    break
        finally:
            self._end(child)
            await child.wait()

    def _end(self, child: Process) -> None:
        if self._child is child:
            self._child = None
            with suppress(ProcessLookupError):
                child.kill()

    async def _await_ready(self, child: Process) -> None:
        if reason := (await self._receive(child)).get("error"):
            raise ProviderError(
                f"Cannot load {self._name}: {_first_line(reason)}. Choose a chat model that mistral.rs "
                f"supports, or replace the files in {self._folder} if they are damaged."
            )

    async def _receive(self, child: Process) -> dict[str, Any]:
        assert child.stdout
        line = await child.stdout.readline()
        if not line.endswith(b"\n"):
            await child.wait()
            raise ProviderError(
                f"{self._name} stopped suddenly, most likely for lack of memory. "
                "Close other programs or choose a smaller model, then try again.",
                "cut_off",
            )
        message: dict[str, Any] = json.loads(line)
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


def _send(child: Process, message: Mapping[str, Any]) -> None:
    if child.stdin and not child.stdin.is_closing():
        child.stdin.write(json.dumps(message).encode() + b"\n")


def _first_line(reason: str) -> str:
    return one_line(reason.strip().partition("\n")[0], 200).rstrip(".")
