"""Append-only logs: one versioned JSON object a line, private to the user, and readable after any crash."""

import codecs
import json
import os
import stat
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from errno import EDQUOT, EFBIG, ENOSPC
from pathlib import Path
from typing import Any, Generic, TypeVar

from council_tui.common.errors import StorageError
from council_tui.common.text import counted, one_line
from council_tui.common.validation import to_json

T = TypeVar("T")

_UTF_16 = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
# An editor may leave a byte-order mark, and a power cut a run of zeros.
_PADDING = " \t\n\0\ufeff"
_decode = json.JSONDecoder(strict=False).decode


@dataclass(frozen=True)
class Contents(Generic[T]):
    """Every whole record of a log, and one warning about the rest, which stays in the file."""

    records: list[T]
    warning: str | None = None


def append_records(
    path: Path, records: Iterable[Mapping[str, object]], *, version: int, sync: bool = False
) -> None:
    """Add records in one write, each with its `version`. With `sync`, they are on the disk on return."""
    data = "".join(to_json({"version": version, **record}) + "\n" for record in records).encode()
    try:
        make_private_folder(path.parent)
        with open(path, "a+b", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            status = os.fstat(file.fileno())
            if status.st_size:
                file.seek(0)
                _refuse_utf_16(path, file.read(2))
                file.seek(-1, os.SEEK_END)
                if file.read(1) != b"\n":
                    data = b"\n" + data
                if stat.S_IMODE(status.st_mode) & 0o077:
                    with suppress(OSError):  # Some file systems have no modes.
                        path.chmod(0o600)
            file.write(data)
            file.flush()
            if sync:
                os.fsync(file.fileno())
        if sync and not status.st_size:
            _sync_folder(path.parent)
    except OSError as error:
        raise cannot_save(path, error) from None


def read_records(path: Path, parse: Callable[[dict[str, Any]], T], *, version: int) -> Contents[T]:
    """What `parse` makes of each record, less its `version`; pass `dict` to have them as they are.

    A missing file is an empty log. A record counts as damaged when `parse` raises ValueError,
    TypeError or LookupError.
    """
    try:
        data = path.read_bytes()
    except FileNotFoundError:
        return Contents([])
    except OSError as error:
        raise StorageError(f"Cannot read {path}: {error.strerror}. Check the path and its access.") from None
    _refuse_utf_16(path, data)

    records: list[T] = []
    damaged: list[int] = []
    first_cause = ""
    garbled: list[int] = []
    newer = 0
    # Unlike text, bytes are not split at U+2028, U+2029 or U+0085, which are legal inside a record.
    for number, raw in enumerate(data.splitlines(), 1):
        if not (line := raw.decode(errors="replace").strip(_PADDING)):
            continue
        try:
            record = _decode(line)
            if record["version"] > version:
                newer += 1
                continue
            del record["version"]
            records.append(parse(record))
        except (ValueError, TypeError, LookupError, RecursionError) as error:
            first_cause = first_cause or _cause(error)
            damaged.append(number)
            continue
        if "\ufffd" in line and "\ufffd".encode() not in raw:
            garbled.append(number)
    return Contents(records, _warning(path, damaged, first_cause, garbled, newer))


def make_private_folder(folder: Path) -> None:
    """Create the folder and its missing parents, each open to the user alone."""
    if not folder.is_dir():
        for missing in reversed([part for part in (folder, *folder.parents) if not part.is_dir()]):
            missing.mkdir(mode=0o700, exist_ok=True)


def cannot_save(path: Path, error: OSError) -> StorageError:
    full = error.errno in (ENOSPC, EDQUOT, EFBIG)
    remedy = "Free some space on that disk" if full else "Check that you may write to it and to its folder"
    return StorageError(f"Cannot save {path}: {error.strerror}. {remedy}.")


def _sync_folder(folder: Path) -> None:
    """A new file survives a power cut only once its name is on the disk too. Not every system can."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _refuse_utf_16(path: Path, start: bytes) -> None:
    if start.startswith(_UTF_16):
        raise StorageError(f"{path} was saved as UTF-16. Save it again as UTF-8: nothing in it is lost.")


def _cause(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError | RecursionError):
        return "cut short, or not JSON"
    if isinstance(error, KeyError):
        return f"{one_line(str(error), 60)} is missing"
    if isinstance(error, ValueError):
        return one_line(str(error), 120).rstrip(".")
    return "a value of the wrong kind, such as a number in quotes"


def _warning(path: Path, damaged: list[int], cause: str, garbled: list[int], newer: int) -> str | None:
    problems = []
    if damaged:
        problems.append(f"Skipped damaged {_lines(damaged)} ({cause}): mend or delete to end this warning.")
    if garbled:
        problems.append(f"Some letters in {_lines(garbled)} are not UTF-8: save the file again as UTF-8.")
    if newer:
        problems.append(f"Skipped {counted(newer, 'record')} from a newer version: upgrade council-tui.")
    return f"{' '.join(problems)} Nothing was removed from {path}." if problems else None


def _lines(numbers: list[int]) -> str:
    more = f" and {len(numbers) - 5:,} more" if len(numbers) > 5 else ""
    return f"line{'s' if len(numbers) > 1 else ''} {', '.join(map(str, numbers[:5]))}{more}"
