"""Laying out one entry as rows, when first needed and again only when something has changed."""

from bisect import bisect_left

from rich.cells import cell_len

from council_tui.ui.markdown.entries import QUOTE_BAR, Entry
from council_tui.ui.markdown.inline import inline_runs, part_end
from council_tui.ui.markdown.listing import Listing
from council_tui.ui.markdown.styled import Piece, Row, Run, Styled
from council_tui.ui.markdown.table import Table
from council_tui.ui.markdown.wrap import wrap

_CODE_EDGE, _CODE_CONTINUED = Piece(" ", "block"), Piece("↳", "block muted")


class Item:
    """An entry on the page, with the table or code block that it is a line of."""

    def __init__(self, entry: Entry, above: "Item | None") -> None:
        self.entry = entry
        self.gap = entry.gap if above and (above.entry.kind != "heading" or entry.kind == "heading") else None
        self.group: Listing | Table | None = None
        self._place = 0
        if entry.kind in ("code", "row"):
            new_group = Listing if entry.kind == "code" else Table
            self.group = above.group if above and above.group and not entry.opens else new_group(entry.detail)
            self._place = self.group.append(entry.text)
        self._styled = Styled()
        self._styled_for: object = None
        # The start of a long line is styled and wrapped once: these say how much of it.
        self._settled_source = self._settled_text = 0
        self._rows: list[Row] = []
        self._row_starts: list[int] = []
        self._rows_for: object = None
        self._width = self._group_version = 0

    def leave_group(self) -> None:
        if self.group:
            self.group.truncate(self._place)

    def take_over(self, old: "Item") -> None:
        """Keep the work done on the settled start of the line that this one lengthens."""
        new, was = self.entry, old.entry
        alike = (new.kind, new.detail, new.margin, self.gap) == (was.kind, was.detail, was.margin, old.gap)
        if not (alike and old._settled_source and new.text.startswith(was.text[: old._settled_source])):
            return
        self._styled, self._width = old._styled, old._width
        self._settled_source, self._settled_text = old._settled_source, old._settled_text
        # A row's break depends on the text up to two rows further on.
        kept = max(0, bisect_left(old._row_starts, old._settled_text) - 3)
        if kept > 1:
            self._rows, self._row_starts = old._rows, old._row_starts
            del self._rows[kept:], self._row_starts[kept + 1 :]

    @property
    def text(self) -> str:
        """The words as shown, without markup, margins or wrapping."""
        if isinstance(self.group, Table):
            return self.group.styled(self._place).text
        return self._style(self._highlighted()).text

    def rows(self, width: int) -> list[Row]:
        version = self.group.version if self.group else 0
        if self._rows_for and width == self._width and version == self._group_version:
            return self._rows
        self._group_version = version
        # Deep nesting gives way before the text does.
        room = width - min(len(self.entry.indent), width // 2)
        shape = self.group.widths(room) if isinstance(self.group, Table) else self._highlighted()
        if self._rows_for != (width, shape):
            if self._rows_for or width != self._width:
                self._rows, self._row_starts = [], []
            self._lay_out(width - room, room)
            self._rows_for, self._width = (width, shape), width
        return self._rows

    def _highlighted(self) -> tuple[Run, ...]:
        return self.group.runs(self._place) if isinstance(self.group, Listing) else ()

    def _style(self, highlighted: tuple[Run, ...]) -> Styled:
        if self._styled_for != highlighted:
            self._styled_for = highlighted
            if highlighted:
                self._styled, self._settled_source, self._settled_text = Styled(highlighted), 0, 0
                return self._styled
            source = self.entry.text
            self._styled.truncate(self._settled_text)
            runs: list[Run] = []
            while end := part_end(source, self._settled_source):
                runs += self._runs(source[self._settled_source : end])
                self._settled_source = end
            self._styled.extend(runs)
            self._settled_text = len(self._styled.text)
            self._styled.extend(self._runs(source[self._settled_source :]))
        return self._styled

    def _runs(self, source: str) -> list[Run]:
        match self.entry.kind:
            case "plain":
                return [(source.expandtabs(4), "")]
            case "code":
                return [(source.expandtabs(4), "block")]
            case "heading":
                return inline_runs(source, self.entry.detail)
            case _:
                return inline_runs(source, "quote" if QUOTE_BAR in self.entry.indent else "")

    def _lay_out(self, margin_width: int, room: int) -> None:
        def margin(text: str) -> Row:
            return (Piece(text[len(text) - margin_width :], "marker"),) if margin_width else ()

        start = self._row_starts.pop() if self._rows else 0
        first = not self._rows
        if first and self.gap is not None:
            self._rows.append((Piece(self.gap[:margin_width], "marker"),))
            self._row_starts.append(0)
        indent = margin(self.entry.indent)
        for offset, row in self._body(room, start):
            self._rows.append((margin(self.entry.margin) if first else indent) + row)
            self._row_starts.append(offset)
            first = False

    def _body(self, room: int, start: int) -> list[tuple[int, Row]]:
        """The rows from an offset in the text onwards, each with its own offset."""
        if isinstance(self.group, Table):
            return [(0, row) for row in self.group.rows(self._place, room)]
        if self.entry.kind == "rule":
            return [(0, (Piece("─" * room, "muted"),))]
        styled = self._style(self._highlighted())
        if self.entry.kind != "code" or room < 3:
            return [(a, tuple(styled.pieces(a, b))) for a, b in wrap(styled.text, room, start)]
        rows: list[tuple[int, Row]] = []
        for a, b in wrap(styled.text, room - 1, start):
            shade = Piece(" " * (room - 1 - cell_len(styled.text[a:b])), "block")
            rows.append((a, (_CODE_CONTINUED if a else _CODE_EDGE, *styled.pieces(a, b), shade)))
        return rows
