"""What an app has in hand and no log holds: the unsent prompt, and which conversation is running."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from council_tui.common.files import cannot_save, make_private_folder, private
from council_tui.common.ids import new_id
from council_tui.common.paths import data_dir
from council_tui.common.text import clean_lines
from council_tui.common.validation import fields_of, to_json
from council_tui.sessions.locks import lock

VERSION = 1


@dataclass(frozen=True)
class Leftovers:
    draft: str = ""
    running: str = ""


class Desk:
    """Each app keeps a file of its own, locked while it lives. The next app takes over one that is not."""

    def __init__(self, tell: Callable[[str], None]) -> None:
        self._tell = tell
        self._path = data_dir() / "desks" / f"{new_id()}.json"
        self._file: BinaryIO | None = None
        self._kept = Leftovers()
        self._told = False

    def take_over(self) -> Leftovers:
        for path in sorted(self._path.parent.glob("*.json"), key=_age):
            with suppress(OSError):
                file = path.open("r+b", buffering=0)
                left = _read(file) if lock(file) else None
                if left and left != Leftovers():
                    self._path, self._file, self._kept = path, file, left
                    break
                file.close()
                if left:
                    path.unlink()
        return self._kept

    def keep(self, leftovers: Leftovers) -> None:
        if leftovers == self._kept:
            return
        data = to_json({"version": VERSION, **fields_of(leftovers)}).encode()
        try:
            if self._file is None:
                make_private_folder(self._path.parent)
                self._file = open(self._path, "wb", buffering=0, opener=private)  # noqa: SIM115
                lock(self._file)
            # In place, since the lock is on this very file.
            self._file.seek(0)
            while data:
                data = data[self._file.write(data) :]
            self._file.truncate()
            self._kept = leftovers
        except OSError as error:
            # While a conversation runs, its log reports the disk.
            if not (self._told or leftovers.running):
                self._tell(f"The unsent prompt is not being kept. {cannot_save(self._path, error)}")
            self._told = True

    def close(self) -> None:
        if self._file:
            self._file.close()
            if self._kept == Leftovers():
                with suppress(OSError):
                    self._path.unlink()


def _age(path: Path) -> float:
    try:
        return -path.stat().st_mtime
    except OSError:
        return 0


def _read(file: BinaryIO) -> Leftovers | None:
    try:
        # The end of a longer draft follows, if the app died before it could cut that off.
        record, _ = json.JSONDecoder().raw_decode(file.read().decode("utf-8-sig"))
        if record["version"] == VERSION:
            return Leftovers(clean_lines(record["draft"]), clean_lines(record["running"]))
    except (ValueError, TypeError, LookupError, AttributeError):
        pass
    return None
