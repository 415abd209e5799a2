"""A copy of what the terminal shows, so that only the cells that change are sent.

Frames drawn while the terminal is behind overwrite one another here, which is how they are dropped.
"""

import re
import string
from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby, repeat
from operator import itemgetter, ne
from typing import NamedTuple

from rich.cells import split_graphemes
from rich.color import ColorSystem
from rich.segment import Segment
from rich.style import Style
from textual.geometry import Size
from textual.strip import Strip


class _Pen(NamedTuple):
    """The parameters of the escape sequences for a style. Blank cells have no colour: any will do."""

    attributes: str = ""
    colour: str = "39"
    background: str = "49"


_Cell = tuple[str, _Pen]

_UNKNOWN: _Cell = ("\0", _Pen())
_UNDER_WIDE = ""
_WORD = frozenset(string.ascii_letters + string.digits)
# Stepping over a few unchanged cells costs more bytes than writing them again.
_CHANGED = re.compile(rb"\x01+(?:\x00{1,6}\x01+)*")
_SINGLE_CELLS = re.compile(r"[ -~¡-¬®-ÿ‐-‧←-⇿─-◼]*")
_DISPUTED_WIDTH = re.compile("[\u200d\ufe0f\U0001f3fb-\U0001f3ff]")


class Mirror:
    def __init__(self, size: Size, colours: ColorSystem) -> None:
        self.size = size
        self._colours = colours
        self._shown = [[_UNKNOWN] * size.width for _ in range(size.height)]
        self._wanted: dict[int, list[_Cell]] = {}

    @property
    def waiting_rows(self) -> int:
        return len(self._wanted)

    def draw(self, x: int, y: int, segments: Iterable[Segment]) -> None:
        if y >= self.size.height or x >= self.size.width:
            return
        cells: list[_Cell] = []
        for text, style, _ in segments:
            pen = _pen(style, self._colours, text.isspace())
            cells += zip(text if _SINGLE_CELLS.fullmatch(text) else _graphemes(text), repeat(pen))
        if (row := self._wanted.get(y)) is None:
            row = self._wanted[y] = self._shown[y].copy()
        row[x : x + len(cells)] = cells[: len(row) - x]

    def changes(self) -> str:
        """What to send to bring the terminal up to date. The pen is plain before and after."""
        output: list[str] = []
        pen = _Pen()
        for y, row in self._wanted.items():
            for start, end in _spans(self._shown[y], row):
                output.append(f"\x1b[{y + 1};{start + 1}H")
                for next_pen, cells in groupby(row[start:end], itemgetter(1)):
                    switch, pen = _switch(pen, next_pen)
                    output += switch, "".join(map(itemgetter(0), cells))
            self._shown[y] = row
        self._wanted = {}
        return "".join(output) + "\x1b[m" if output else ""


def _spans(shown: list[_Cell], row: list[_Cell]) -> list[tuple[int, int]]:
    """The stretches to write. Words go whole, for the sake of ligatures and screen readers."""
    spans: list[tuple[int, int]] = []

    def splits(x: int) -> bool:
        return 0 < x < len(row) and (
            row[x][0] == _UNDER_WIDE or (row[x][0] in _WORD and row[x - 1][0] in _WORD)
        )

    for changed in _CHANGED.finditer(bytes(map(ne, shown, row))):
        start, end = changed.span()
        while splits(start):
            start -= 1
        while splits(end):
            end += 1
        if spans and start <= spans[-1][1]:
            start = spans.pop()[0]
        if "\b" in "".join(map(itemgetter(0), row[start:end])):
            return [*spans, (start, len(row))]  # A disputed emoji may spill over what follows it.
        spans.append((start, end))
    return spans


def _graphemes(text: str) -> list[str]:
    """One string for each cell."""
    cells: list[str] = []
    for start, end, width in split_graphemes(text)[0]:
        grapheme = text[start:end]
        if width == 2 and _DISPUTED_WIDTH.search(grapheme):
            # Terminals disagree about its width: clear both cells, and return to a known column after it.
            grapheme = f"  \x1b7\b\b{grapheme}\x1b8"
        if width:
            cells += [grapheme, *[_UNDER_WIDE] * (width - 1)]
    return cells


@lru_cache(maxsize=2048)
def _pen(style: Style | None, colours: ColorSystem, blank: bool) -> _Pen:
    if not style:
        return _Pen()
    attributes = Strip.render_ansi(style.without_color, colours)
    colour = ";".join(style.color.downgrade(colours).get_ansi_codes()) if style.color else "39"
    background = ";".join(style.bgcolor.downgrade(colours).get_ansi_codes(False)) if style.bgcolor else "49"
    return _Pen(attributes, "" if blank and not attributes else colour, background)


@lru_cache(maxsize=2048)
def _switch(held: _Pen, wanted: _Pen) -> tuple[str, _Pen]:
    """The shortest sequence from one pen to another, and the pen that is then held."""
    codes = []
    if held.attributes and held.attributes != wanted.attributes:
        codes, held = ["0"], _Pen()
    wanted = wanted._replace(colour=wanted.colour or held.colour)
    codes += [new for old, new in zip(held, wanted, strict=True) if new != old]
    return f"\x1b[{';'.join(codes)}m" if codes else "", wanted
