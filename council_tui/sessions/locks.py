"""Locks on files, which end with the process, so that none is ever stale."""

import sys
from pathlib import Path
from typing import BinaryIO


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
