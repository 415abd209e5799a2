"""Append-only logs: one versioned JSON object a line, private to the user, and readable after any crash."""

import codecs
import json
import math
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from council_tui.common import files
from council_tui.common.errors import StorageError
from council_tui.common.text import counted, one_line
from council_tui.common.validation import to_json

T = TypeVar("T")

_UTF_16 = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
# An editor may leave a byte-order mark, and a power cut a run of zeros.
_PADDING = " \t\n\0\ufeff"


@dataclass(frozen=True)
class Contents(Generic[T]):
    """Every whole record of a log, and one warning about the rest, which stays in the file."""

    records: list[T]
    warning: str | None = None


def line_of(record: Mapping[str, object], version: int) -> bytes:
    return to_json({"version": version, **record}).encode() + b"\n"


def append_records(
    path: Path, records: Iterable[Mapping[str, object]], *, version: int, sync: bool = False
) -> None:
    """Add records in one write, each with its `version`. With `sync`, they are on the disk on return."""
    data = b"".join(line_of(record, version) for record in records)
    try:
        files.make_private_folder(path.parent)
        with open(path, "a+b", opener=files.private) as file:
            status = os.fstat(file.fileno())
            if status.st_size:
                file.seek(0)
                _refuse_utf_16(path, file.read(2))
                file.seek(-1, os.SEEK_END)
                if file.read(1) != b"\n":
                    data = b"\n" + data
                files.make_private(path)
            file.write(data)
            file.flush()
            if sync:
                os.fsync(file.fileno())
        if sync and not status.st_size:
            files.sync(path.parent)
    except OSError as error:
        raise files.cannot_save(path, error) from None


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
        raise files.cannot_read(path, error) from None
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


def _number(written: str) -> float:
    if not math.isfinite(number := float(written)):
        raise ValueError(f"{written} is not a number")
    return number


_decode = json.JSONDecoder(strict=False, parse_float=_number, parse_constant=_number).decode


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
