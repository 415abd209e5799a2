"""Where conversations are kept, and how one is found by its id."""

import os
from contextlib import suppress
from pathlib import Path

from council_tui.common.errors import UsageError
from council_tui.common.files import cannot_read
from council_tui.common.ids import find_id, new_id
from council_tui.common.paths import data_dir
from council_tui.common.text import one_line

SUFFIX = ".jsonl"


def sessions_dir() -> Path:
    return data_dir() / "sessions"


def new_path() -> Path:
    return path_of(new_id())


def saved_logs() -> dict[str, os.stat_result]:
    """The id and status of each log that holds anything, the latest first."""
    found = {}
    try:
        for entry in os.scandir(sessions_dir()):
            # Copies made on a Mac bring a hidden file of attributes with each log.
            if entry.name.endswith(SUFFIX) and not entry.name.startswith("."):
                with suppress(FileNotFoundError):
                    if entry.is_file() and (status := entry.stat()).st_size:
                        found[entry.name.removesuffix(SUFFIX)] = status
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise cannot_read(sessions_dir(), error) from None
    return dict(sorted(found.items(), key=lambda item: -item[1].st_mtime_ns))


def path_of(session_id: str) -> Path:
    return sessions_dir() / f"{session_id}{SUFFIX}"


def find_log(wanted: str) -> Path:
    """The log with this id, or with the only id that begins so."""
    wanted = Path(one_line(wanted, 200)).name.removesuffix(SUFFIX)
    with suppress(OSError):
        if path_of(wanted).is_file():
            return path_of(wanted)
    if found := find_id(wanted, saved_logs()):
        return path_of(found)
    raise UsageError(f'No conversation has the id "{wanted}". Run council sessions list to see them.')
