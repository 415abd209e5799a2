"""Turning a row into the strip that Textual draws."""

from typing import NamedTuple

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

from council_tui.ui.markdown.palette import Palette
from council_tui.ui.markdown.styled import Piece, Row

CURSOR, MORE_ABOVE, MORE_BELOW = "▌", "▲", "▼"

Mark = tuple[int, int, str]
"""The start, end and role of a selection or a match in an item's text."""


class Line(NamedTuple):
    """All that one line of the view shows, so that an equal line needs no painting."""

    item: int
    row: Row
    cursor: bool = False
    sign: str = ""
    """For the last column, which text leaves free."""


def paint(line: Line, width: int, palette: Palette, marks: list[Mark]) -> Strip:
    pieces = list(line.row)
    for mark in marks:
        pieces = [part for piece in pieces for part in _marked(piece, mark)]
    if line.cursor:
        pieces = _with_cursor(pieces)
    segments = [Segment(text, palette[roles]) for text, roles, _ in pieces if text]
    spare = width - len(line.sign) - sum([cell_len(text) for text, _, _ in segments])
    if spare < 0:
        segments = Segment.adjust_line_length(segments, width - len(line.sign))
    elif spare:
        segments.append(Segment(" " * spare, palette[""]))
    if line.sign:
        segments.append(Segment(line.sign, palette["muted"]))
    return Strip(segments, width)


def offsets(line: Line) -> Strip:
    """The line with the place of each character, which Textual reads to turn the mouse into a selection."""
    segments = []
    offset = next((piece.offset for piece in line.row if piece.offset is not None), 0)
    for piece in line.row:
        if piece.offset is None:
            segments += [_at(character, offset, line.item) for character in piece.text]
        else:
            segments.append(_at(piece.text, piece.offset, line.item))
            offset = piece.offset + len(piece.text)
    return Strip([*segments, _at("", offset, line.item)])


def _at(text: str, offset: int, item: int) -> Segment:
    return Segment(text, Style.from_meta({"offset": (offset, item)}))


def _marked(piece: Piece, mark: Mark) -> list[Piece]:
    text, roles, offset = piece
    if offset is None or mark[1] <= offset or mark[0] >= offset + len(text):
        return [piece]
    start, end = max(0, mark[0] - offset), mark[1] - offset
    return [
        Piece(text[:start], roles, offset),
        Piece(text[start:end], f"{roles} {mark[2]}", offset + start),
        Piece(text[end:], roles, offset + end),
    ]


def _with_cursor(pieces: list[Piece]) -> list[Piece]:
    """The cursor follows the last character, taking a cell of the shading in a code block."""
    if pieces and pieces[-1].offset is None and pieces[-1].roles == "block":
        return [*pieces[:-1], Piece(CURSOR, "block cursor"), Piece(pieces[-1].text[1:], "block")]
    return [*pieces, Piece(CURSOR, "cursor")]
