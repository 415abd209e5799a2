"""Private files, and locks on them that end with the process, so that none is ever stale."""

import os
import sys
from pathlib import Path
from typing import BinaryIO, Literal


def open_private(path: Path, mode: Literal["ab", "wb"], *, create: bool = True) -> BinaryIO:
    """Unbuffered, and readable by the user alone."""
    dropped = 0 if create else os.O_CREAT
    return open(path, mode, buffering=0, opener=lambda name, flags: os.open(name, flags & ~dropped, 0o600))


def lock(file: BinaryIO, *, shared: bool = False) -> bool:
    """Lock it until it is closed, unless another has."""
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(file, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
        except OSError as error:
            return not isinstance(error, BlockingIOError)  # Some network file systems have no locks.
    return True


def is_locked(path: Path) -> bool:
    """For a log: whether some app is writing a run to it just now."""
    try:
        with path.open("rb") as file:
            return not lock(file, shared=True)
    except OSError:
        return False
