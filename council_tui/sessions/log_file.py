"""One log on disk, which only ever grows, and which one app at a time writes a run to."""

import os
from collections.abc import Mapping
from pathlib import Path
from threading import Thread
from typing import BinaryIO

from council_tui.common.files import make_private, make_private_folder, private, sync
from council_tui.common.jsonl import line_of
from council_tui.sessions.folder import new_path
from council_tui.sessions.locks import lock

VERSION = 1
RENAMED = "renamed"
START_COPY = "start_copy"
"""It repeats the `council_started` before it, without which no other record of the run can be shown."""
_RENAMING = f'"event": "{RENAMED}"'.encode()


class LogFile:
    """Records wait in memory until the disk has taken them, so a disk that was full catches up."""

    def __init__(self, path: Path | None = None, size: int = 0) -> None:
        """With a `path`, go on from the first `size` bytes of that log."""
        self.path = path or new_path()
        self._size = size
        self._waiting = bytearray()
        self._file: BinaryIO | None = None
        # Held open, so that the conversation's beginning outlasts a deletion by another app.
        self._known: BinaryIO | None = path.open("rb", buffering=0) if path else None

    @property
    def is_written(self) -> bool:
        return self._size > 0 and not self._waiting

    def add(self, record: Mapping[str, object]) -> None:
        self._waiting += line_of(record, VERSION)

    def write(self) -> None:
        """Hand over all that waits, or raise `OSError`. The log stays locked until `release`."""
        while self._waiting:
            self._file = self._file or self._claim()
            written = self._file.write(self._waiting)
            del self._waiting[:written]
            self._size += written

    def release(self) -> None:
        # With half a record written, the rest must follow it directly.
        if not self._waiting:
            self._let_go()

    def close(self) -> None:
        self._let_go()
        if self._known:
            self._known.close()
            self._known = None

    def _let_go(self) -> None:
        if self._file:
            self._file.close()
            self._file = None
            # The disk can take long. The screen does not wait for it, but the process's exit does.
            Thread(target=sync, args=(self.path, self.path.parent), daemon=False).start()

    def _claim(self) -> BinaryIO:
        """This log, locked. If it is no longer ours alone, a new one that starts as a copy of our part."""
        if self._known:
            if file := self._reopen(self._known):
                return file
            self._known.seek(0)
            beginning = self._known.read(self._size)
            self._waiting[:0] = beginning if beginning.endswith(b"\n") else beginning + b"\n"
            self.close()
            self.path, self._size = new_path(), 0
        make_private_folder(self.path.parent)
        file = open(self.path, "ab", buffering=0, opener=private)  # noqa: SIM115
        lock(file)
        self._known = self.path.open("rb", buffering=0)
        return file

    def _reopen(self, known: BinaryIO) -> BinaryIO | None:
        try:
            file = open(self.path, "ab", buffering=0, opener=_if_there)  # noqa: SIM115
        except (FileNotFoundError, PermissionError):
            return None
        if lock(file) and os.path.sameopenfile(file.fileno(), known.fileno()):
            known.seek(max(self._size - 1, 0))
            tail = known.read()
            if tail and all(_RENAMING in line for line in tail[1:].split(b"\n") if line):
                self._size += len(tail) - 1
                if not tail.endswith(b"\n"):
                    self._waiting[:0] = b"\n"
                make_private(self.path)
                return file
        file.close()
        return None


def _if_there(name: str, flags: int) -> int:
    return os.open(name, flags & ~os.O_CREAT)
