"""A whole text as rows, of which only those in sight are ever laid out.

There is no row count: a place is an item and a row within it. So a resize, or a long reply shown at
once, costs one screenful, and the reader's place survives whatever happens above it.
"""

import re
from typing import NamedTuple

from textual.selection import Selection

from council_tui.ui.markdown.items import Item
from council_tui.ui.markdown.stream import EntryStream
from council_tui.ui.markdown.styled import Row


class Place(NamedTuple):
    item: int
    row: int


class Match(NamedTuple):
    item: int
    start: int
    end: int


START = Place(0, 0)


class Page:
    def __init__(self, *, plain: bool = False) -> None:
        self.width = 80
        self._stream = EntryStream(plain=plain)
        self._items: list[Item] = []

    def __len__(self) -> int:
        return len(self._items)

    def update(self, text: str, *, live: bool) -> int:
        """Take the whole text so far. Returns the number of items that did not change."""
        items = self._items
        kept, entries = self._stream.update(text, live=live)
        same = 0
        while same < min(len(entries), len(items) - kept) and entries[same] == items[kept + same].entry:
            same += 1
        kept += same
        replaced = items[kept:]
        del items[kept:]
        for item in reversed(replaced):
            item.leave_group()
        for entry in entries[same:]:
            items.append(Item(entry, items[-1] if items else None))
        if replaced and kept < len(items):
            items[kept].take_over(replaced[0])
        return kept

    def window(self, top: Place, height: int) -> list[tuple[int, Row]]:
        """Up to `height` rows from `top` down, each with the number of its item."""
        rows: list[tuple[int, Row]] = []
        item, first = top
        while len(rows) < height and item < len(self._items):
            rows += [(item, row) for row in self._rows(item)[first : first + height - len(rows)]]
            item, first = item + 1, 0
        return rows

    def last_top(self, height: int) -> Place:
        """The place from which `height` rows reach the end."""
        return self.step(Place(len(self._items), 0), 1 - height)

    def step(self, place: Place, rows: int) -> Place:
        """The place so many rows further on, or back, within the text."""
        if not self._items:
            return START
        last = len(self._items) - 1
        item = min(place.item, last)
        last_row = len(self._rows(item)) - 1
        row = rows + (last_row if place.item > last else min(place.row, last_row))
        while row < 0 < item:
            item -= 1
            row += len(self._rows(item))
        while item < last and row >= (count := len(self._rows(item))):
            item, row = item + 1, row - count
        return Place(item, max(0, min(row, len(self._rows(item)) - 1)))

    def offset_at(self, place: Place) -> int:
        """Where in its item's text a row begins."""
        rows = self.window(place, 1)
        return next((piece.offset for _, row in rows for piece in row if piece.offset is not None), 0)

    def place_of(self, item: int, offset: int) -> Place:
        """The row that shows a character of an item's text."""
        before = [
            (piece.offset, number)
            for number, row in enumerate(self._rows(item) if item < len(self._items) else [])
            for piece in row
            if piece.offset is not None and piece.offset <= offset
        ]
        return Place(item, max(before, default=(0, 0))[1])

    def matches(self, pattern: re.Pattern[str], first_item: int = 0) -> list[Match]:
        return [
            Match(number, *found.span())
            for number, item in enumerate(self._items[first_item:], first_item)
            for found in pattern.finditer(item.text)
        ]

    def selected(self, selection: Selection) -> str:
        """A selection's text, in which y counts items and x characters: wrapping adds no line breaks."""
        lines: list[str] = []
        for number, item in enumerate(self._items):
            if span := selection.get_span(number):
                start, end = span
                if lines and item.entry.gap is not None:
                    lines.append("")
                margin = item.entry.margin if not start and item.entry.kind == "prose" else ""
                lines.append(margin + item.text[start : None if end < 0 else end])
        return "\n".join(lines)

    def _rows(self, item: int) -> list[Row]:
        return self._items[item].rows(self.width)
