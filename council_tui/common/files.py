"""Files that are private to the user, and the words for a disk that refuses."""

import os
from contextlib import suppress
from errno import EDQUOT, EFBIG, ENOSPC
from pathlib import Path

from council_tui.common.errors import StorageError

PRIVATE = 0o600
DISK_FULL = (ENOSPC, EDQUOT, EFBIG)


def private(name: str, flags: int) -> int:
    """An `opener` for `open`, whose new files the user alone can read."""
    return os.open(name, flags, PRIVATE)


def make_private(path: Path) -> None:
    """An editor or a copy may have opened a file to others."""
    with suppress(OSError):  # Some file systems have no modes.
        path.chmod(PRIVATE)


def make_private_folder(folder: Path) -> None:
    """Create the folder and its missing parents, each open to the user alone."""
    if not folder.is_dir():
        for missing in reversed([part for part in (folder, *folder.parents) if not part.is_dir()]):
            missing.mkdir(mode=0o700, exist_ok=True)


def sync(*paths: Path) -> None:
    """Wait until these are on the disk itself, where the system can. A new file needs its folder too."""
    for path in paths:
        with suppress(OSError):
            descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_WRONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)


def cannot_read(path: Path, error: OSError) -> StorageError:
    return StorageError(f"Cannot read {path}: {error.strerror}. Check the path and its access.")


def cannot_save(path: Path, error: OSError) -> StorageError:
    full = error.errno in DISK_FULL
    remedy = "Free some space on that disk" if full else "Check that you may write to it and to its folder"
    return StorageError(f"Cannot save {path}: {error.strerror}. {remedy}.")
