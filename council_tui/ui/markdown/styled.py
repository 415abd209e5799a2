"""Text with roles, and the rows that are cut from it. Colours come later, from the palette."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from typing import NamedTuple

Run = tuple[str, str]
"""Some text and its roles, such as `bold code`."""


class Piece(NamedTuple):
    text: str
    roles: str
    offset: int | None = None
    """Its place in the entry's text. Bullets, rules and padding have none."""


Row = tuple[Piece, ...]


class Styled:
    def __init__(self, runs: Iterable[Run] = ()) -> None:
        self.text = ""
        self._starts: list[int] = []
        self._roles: list[str] = []
        self.extend(runs)

    def extend(self, runs: Iterable[Run]) -> None:
        texts, length = [self.text], len(self.text)
        for text, roles in runs:
            if text and (not self._roles or roles != self._roles[-1]):
                self._starts.append(length)
                self._roles.append(roles)
            texts.append(text)
            length += len(text)
        self.text = "".join(texts)

    def truncate(self, length: int) -> None:
        runs = bisect_left(self._starts, length)
        del self._starts[runs:], self._roles[runs:]
        self.text = self.text[:length]

    def pieces(self, start: int, end: int) -> list[Piece]:
        if start >= end:
            return [Piece("", "", start)]
        first, after = bisect_right(self._starts, start), bisect_left(self._starts, end)
        edges = [start, *self._starts[first:after], end]
        return [
            Piece(self.text[edges[n] : edges[n + 1]], roles, edges[n])
            for n, roles in enumerate(self._roles[first - 1 : after])
        ]
