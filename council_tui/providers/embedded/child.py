"""A child process that runs `worker.py`, and the messages to and from it.

mistralrs keeps the interpreter's lock for the whole of a load, which takes seconds, and cannot be
stopped while it reads a prompt. A thread would therefore freeze the screen. A child can simply be ended.
asyncio's own subprocesses are not used: the loop hangs if it shuts down while one is starting.
"""

import asyncio
import json
import os
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from typing import Any

_WORKER = Path(__file__).with_name("worker.py")
_QUIET_AND_OFFLINE = {"RUST_LOG": "off", "RUST_BACKTRACE": "0", "HF_HUB_OFFLINE": "1"}


class Child:
    def __init__(self, folder: Path) -> None:
        self.running = True
        self._loop = asyncio.get_running_loop()
        self._lines: asyncio.Queue[bytes] = asyncio.Queue()
        self._process = Popen(
            # -P keeps the worker's neighbours from shadowing other modules.
            [sys.executable, "-P", str(_WORKER), str(folder)],
            stdin=PIPE,
            stdout=PIPE,
            stderr=DEVNULL,
            env=os.environ | _QUIET_AND_OFFLINE,
            start_new_session=True,
        )
        threading.Thread(target=self._relay, daemon=True).start()

    def send(self, message: Mapping[str, Any]) -> None:
        assert self._process.stdin
        # If the child has died, `receive` says so.
        with suppress(OSError, ValueError):
            self._process.stdin.write(json.dumps(message).encode() + b"\n")
            self._process.stdin.flush()

    async def receive(self) -> dict[str, Any] | None:
        """The next message, or None if the child has died."""
        line = await self._lines.get()
        return json.loads(line) if line.endswith(b"\n") else None

    def end(self) -> None:
        self.running = False
        self._process.kill()

    async def aclose(self) -> None:
        self.end()
        await asyncio.to_thread(self._process.wait)

    def _relay(self) -> None:
        assert self._process.stdout
        with suppress(OSError), self._process:
            for line in self._process.stdout:
                self._post(line)
        self.running = False
        self._post(b"")

    def _post(self, line: bytes) -> None:
        with suppress(RuntimeError):  # The event loop has closed.
            self._loop.call_soon_threadsafe(self._lines.put_nowait, line)
