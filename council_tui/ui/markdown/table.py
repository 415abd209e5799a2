"""Fitting a table to a pane: columns where there is room, and labelled lines where there is not."""

from functools import lru_cache
from itertools import zip_longest

from rich.cells import cell_len

from council_tui.ui.markdown.inline import inline_runs
from council_tui.ui.markdown.styled import Piece, Row, Run, Styled
from council_tui.ui.markdown.wrap import wrap

_DIVIDER = Piece(" │ ", "muted")
_LONGEST_WHOLE_WORD = 12

Widths = tuple[int, ...]


class Table:
    def __init__(self, alignments: str) -> None:
        self._alignments = alignments
        self._rows: list[list[list[Run]]] = []
        # For each row, the least and the most that each column needs, the rows above included.
        self._needs: list[tuple[Widths, Widths]] = []
        self.version = 0

    def append(self, row: str) -> int:
        self.version += 1
        cells = [inline_runs(cell, "" if self._rows else "bold") for cell in row.split("\n")]
        texts = [_text(cell) for cell in cells]
        least = tuple(min(_LONGEST_WHOLE_WORD, max(1, *map(cell_len, text.split(" ")))) for text in texts)
        most = tuple(max(1, cell_len(text)) for text in texts)
        if self._needs:
            least_above, most_above = self._needs[-1]
            least, most = tuple(map(max, least, least_above)), tuple(map(max, most, most_above))
        self._rows.append(cells)
        self._needs.append((least, most))
        return len(self._rows) - 1

    def truncate(self, place: int) -> None:
        self.version += 1
        del self._rows[place:], self._needs[place:]

    def widths(self, room: int) -> Widths | None:
        """The width of each column, or None when the columns cannot stand side by side."""
        return _fit(*self._needs[-1], room)

    def styled(self, place: int) -> Styled:
        """A row with tabs between its cells, as it is copied and searched."""
        runs = [run for cell in self._rows[place] for run in (*cell, ("\t", ""))]
        return Styled(runs[:-1])

    def rows(self, place: int, room: int) -> list[Row]:
        styled = self.styled(place)
        cells, start = [], 0
        for text in styled.text.split("\t"):
            cells.append((start, start + len(text)))
            start += len(text) + 1
        if (widths := self.widths(room)) is None:
            return self._record(place, styled, cells, room)
        columns = [
            [_aligned(styled.pieces(*span), width, alignment) for span in wrap(styled.text, width, *cell)]
            for cell, width, alignment in zip(cells, widths, self._alignments, strict=True)
        ]
        rows = []
        for line in zip_longest(*columns):
            padded = (cell or [Piece(" " * width, "")] for cell, width in zip(line, widths, strict=True))
            rows.append(tuple(piece for cell in padded for piece in (_DIVIDER, *cell))[1:])
        if not place:
            rows.append((Piece("─┼─".join("─" * width for width in widths), "muted"),))
        return rows

    def _record(self, place: int, styled: Styled, cells: list[tuple[int, int]], room: int) -> list[Row]:
        """Each cell on a line of its own, after its heading if that leaves room."""
        rows: list[Row] = []
        for heading, cell in zip(map(_text, self._rows[0]), cells, strict=True):
            label = f"{heading}: " if place and heading and cell_len(heading) + 2 <= room // 2 else ""
            for span in wrap(styled.text, room - cell_len(label), *cell):
                rows.append((Piece(label, "muted"), *styled.pieces(*span)))
                label = " " * cell_len(label)
        return [*rows, (Piece("─" * room, "muted"),)]


def _text(cell: list[Run]) -> str:
    return "".join([text for text, _ in cell])


@lru_cache(maxsize=64)
def _fit(least: Widths, most: Widths, room: int) -> Widths | None:
    room -= len(_DIVIDER.text) * (len(most) - 1)
    if sum(least) > room:
        return None
    # Spare cells go round the columns that still want them, so short columns are never wrapped.
    widths, spare = list(least), min(room, sum(most)) - sum(least)
    while spare > 0:
        wanting = (column for column, width in enumerate(widths) if width < most[column])
        widths[min(wanting, key=widths.__getitem__)] += 1
        spare -= 1
    return tuple(widths)


def _aligned(pieces: list[Piece], width: int, alignment: str) -> list[Piece]:
    spare = width - sum(cell_len(piece.text) for piece in pieces)
    before = {"r": spare, "c": spare // 2}.get(alignment, 0)
    return [Piece(" " * before, ""), *pieces, Piece(" " * (spare - before), "")]
