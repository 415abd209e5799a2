"""Reading the TOML files that people write, and writing the ones that the app owns."""

import json
import os
import re
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from council_tui.common import limits
from council_tui.common.errors import UsageError
from council_tui.common.files import cannot_read, cannot_save
from council_tui.common.validation import Invalid, to_json, validated

T = TypeVar("T")

FORMAT_VERSION = 1
_SLIPS = {
    r"^\s*```": "Remove the ``` lines that came with the copied text.",
    r"=\s*[“”„‘’]": 'Replace the curly quotes with straight ones (").',
    r"^[^\"']*[\xa0\u200b\u3000]": "Retype that line: it has a no-break space or the like.",
    r"=\s*(True|False|TRUE|FALSE|yes|no|on|off)\b": "Write true or false, in small letters.",
    r'"[A-Za-z/]*:\\': "Put a path with backslashes in single quotes.",
}


def read_table(path: Path) -> dict[str, Any]:
    """The file's top-level table, less its `version`, which may be left out."""
    try:
        if path.stat().st_size > limits.SETTINGS_FILE_BYTES:
            raise UsageError(f"{path} is over 1 MB, too large for a settings file. Shorten it.")
        table = tomllib.loads(text := path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise UsageError(str(cannot_read(path, error))) from None
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path} is not valid TOML: {error}. {_remedy(text, error)}") from None
    except (ValueError, RecursionError):
        raise UsageError(f"{path} has a number too long or a list too deep. Correct it.") from None
    if str(table.pop("version", FORMAT_VERSION)) != str(FORMAT_VERSION):
        raise UsageError(f"{path}: version must be {FORMAT_VERSION}. For a later one, upgrade council-tui.")
    return table


def read_toml(path: Path, shape: type[T], complete: Callable[[dict[str, Any]], object] = dict) -> T:
    """The file as a `shape`, or a `UsageError` that names the file and the key.

    `complete` first fills in what a person may leave out.
    """
    try:
        return validated(shape, complete(read_table(path)), toml=True)
    except Invalid as error:
        raise UsageError(f"{path}: {error}") from None


def write_toml(path: Path, value: object) -> None:
    """Replace the file in one step. `value` is a dataclass or a dict; unset values are left out."""
    import tomli_w

    table = json.loads(to_json(value), object_hook=_without_unset)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        text = tomli_w.dumps({"version": FORMAT_VERSION} | table, multiline_strings=True)
        draft.write_text(text, encoding="utf-8")
        draft.replace(path)
    except OSError as error:
        raise cannot_save(path, error) from None


def _remedy(text: str, error: tomllib.TOMLDecodeError) -> str:
    """The line itself is never quoted: it may hold a key."""
    place = re.search(r"at line (\d+)", str(error))
    line = text.split("\n")[int(place[1]) - 1 if place else -1]
    known = (remedy for slip, remedy in _SLIPS.items() if re.search(slip, line))
    return next(known, 'Write each line as key = "text".')


def _without_unset(table: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in table.items() if value not in (None, "", [], {})}
