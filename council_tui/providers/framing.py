"""From bytes to JSON objects, for server-sent events and for one object a line alike.

Lines are split as bytes: as text they would also break at U+2028, which JSON allows in a string.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from council_tui.common import limits

Event = dict[str, Any]

DONE: Event = {"type": "[DONE]"}
"""Stands for the closing `data: [DONE]` of Chat Completions."""

_OTHER_FIELD = re.compile(rb"[\w-]*:")
_decode = json.JSONDecoder(strict=False).decode


class Garbled(ValueError):
    """Bytes that are neither format. To skip them could silently lose a part of the answer."""


class Framer:
    def __init__(self) -> None:
        self._partial = bytearray()
        self._unfinished = bytearray()
        """An object that is spread over several lines."""

    def feed(self, data: bytes) -> Iterator[Event]:
        """The objects that `data` completes. Empty `data` is the end of the stream."""
        whole, newline, rest = data.rpartition(b"\n") if data else (b"", b"\n\n", b"")
        if newline:
            lines = b"".join((self._partial, whole, newline)).removeprefix(b"\xef\xbb\xbf").splitlines()
            self._partial.clear()
            for line in lines:
                if event := self._read(line):
                    yield event
        self._partial += rest
        if len(self._partial) + len(self._unfinished) > limits.STREAM_EVENT_BYTES:
            raise Garbled(f"one event is over {limits.STREAM_EVENT_BYTES // 2**20} MB")

    def _read(self, line: bytes) -> Event | None:
        is_data = line.startswith(b"data:")
        payload = (line[5:] if is_data else line).strip()
        if self._unfinished:
            return self._continue(line, payload, is_data)
        if payload.startswith(b"{"):
            if (event := _parsed(payload)) is not None:
                return event
            if is_data or payload == b"{":
                self._unfinished += payload
                return None
        elif is_data or not payload or _OTHER_FIELD.match(line):
            return DONE if payload == b"[DONE]" else None
        raise Garbled("a line is not JSON")

    def _continue(self, line: bytes, payload: bytes, is_data: bool) -> Event | None:
        if line:
            if is_data or not _OTHER_FIELD.match(line):
                self._unfinished += b"\n" + payload
            return None
        if (event := _parsed(self._unfinished)) is None:
            raise Garbled("an event is not JSON")
        self._unfinished.clear()
        return event


def _parsed(payload: bytes | bytearray) -> Event | None:
    try:
        event: Event = _decode(payload.decode(errors="replace"))
    except (ValueError, RecursionError):
        return None
    return event
