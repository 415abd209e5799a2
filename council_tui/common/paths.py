"""Where the user's settings and data live. Nothing here creates a folder."""

from pathlib import Path

import platformdirs

APP_NAME = "council-tui"


def config_dir() -> Path:
    return platformdirs.user_config_path(APP_NAME, appauthor=False)


def data_dir() -> Path:
    return platformdirs.user_data_path(APP_NAME, appauthor=False)


def expanded(path: str) -> Path:
    try:
        return Path(path).expanduser()
    except (RuntimeError, ValueError):  # No such user: `~draft.md` is a file name.
        return Path(path)
