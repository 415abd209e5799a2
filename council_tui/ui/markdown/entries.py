"""Markdown's block structure, flattened to about one entry for each line of source."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from council_tui.ui.markdown.code_blocks import language_of
from council_tui.ui.markdown.inline import leaves_markup_open
from council_tui.ui.markdown.parser import DEEPEST, block_tokens

if TYPE_CHECKING:
    from markdown_it.token import Token

Kind = Literal["prose", "heading", "code", "row", "rule", "plain"]

QUOTE_BAR = "▎ "
BULLETS = "•◦"
_MOST_JOINED_LINES = 8


@dataclass(slots=True)
class Entry:
    """A line of prose or code, a heading, a rule or a table row. It knows nothing of the pane's width."""

    kind: Kind
    text: str = ""
    """For a table row, the cells with a newline between them."""
    detail: str = ""
    """A heading's tag, the language of code, or a letter for the alignment of each column."""
    margin: str = ""
    """Bullets and quote bars before the first row."""
    indent: str = ""
    """What stands in their place on later rows."""
    gap: str | None = None
    """The margin of the blank row above, if there is one."""
    opens: bool = False
    """Whether it is the first line of a code block or a table."""
    line: int = field(default=0, compare=False)
    openers: tuple[int, ...] = field(default=(), compare=False)
    """The source lines that opened the blocks around it."""


@dataclass(slots=True)
class _Container:
    line: int
    marker: str = ""
    indent: str = ""
    is_list: bool = False
    typed_number: str = ""
    number: int = 0


def plain_entries(source: str) -> list[Entry]:
    lines = source.removesuffix("\n").split("\n") if source else []
    return [Entry("plain", text, line=line) for line, text in enumerate(lines)]


def markdown_entries(source: str) -> list[Entry]:
    tokens = block_tokens(source)
    if any(token.level >= DEEPEST - 1 for token in tokens):
        return plain_entries(source)
    return _Flattener(source, tokens).flatten()


class _Flattener:
    def __init__(self, source: str, tokens: list["Token"]) -> None:
        self._lines = source.split("\n")
        self._tokens = iter(tokens)
        self._containers: list[_Container] = []
        self._entries: list[Entry] = []
        self._gap: str | None = None

    def flatten(self) -> list[Entry]:
        for token in self._tokens:
            if token.map:
                self._begin(token, token.map[0])
            elif token.type in ("list_item_close", "blockquote_close") or token.type.endswith("list_close"):
                if (innermost := self._containers[-1]).marker != innermost.indent:
                    self._add(Entry("prose", line=innermost.line))  # An empty item still has its bullet.
                self._containers.pop()
        return self._entries

    def _begin(self, token: "Token", line: int) -> None:
        # Inside a list the source's own blank lines decide, so that a late one moves nothing above it.
        if self._gap is None and (not self._containers or self._follows_blank(line)):
            self._gap = "".join(container.indent for container in self._containers)
        match token.type:
            case "bullet_list_open" | "ordered_list_open":
                self._containers.append(_Container(line, is_list=True))
            case "list_item_open":
                marker = self._marker(token)
                self._containers.append(_Container(line, marker, " " * len(marker)))
            case "blockquote_open":
                self._containers.append(_Container(line, QUOTE_BAR, QUOTE_BAR))
            case "paragraph_open":
                self._prose(next(self._tokens).content.split("\n"), line)
            case "heading_open":
                # An underline makes a heading of the line above it, not of a whole paragraph.
                *above, title = next(self._tokens).content.split("\n")
                self._prose(above, line)
                self._add(Entry("heading", title.strip(), token.tag, line=line + len(above)), line)
            case "fence" | "code_block":
                self._code(token, line)
            case "table_open":
                self._table(line)
            case "hr":
                self._add(Entry("rule", line=line))

    def _follows_blank(self, line: int) -> bool:
        starts_container = any(c.line == line for c in self._containers)
        return line > 0 and not starts_container and not self._lines[line - 1].strip("> \t")

    def _marker(self, item: "Token") -> str:
        if not item.info:
            depth = sum(container.is_list for container in self._containers) - 1
            return BULLETS[depth % len(BULLETS)] + " "
        # Numbers stay as typed, since the text may refer to them, unless they repeat: 1. 1. 1.
        listing = self._containers[-1]
        listing.number = listing.number + 1 if item.info == listing.typed_number else int(item.info)
        listing.typed_number = item.info
        return f"{listing.number}{item.markup} "

    def _prose(self, lines: list[str], first: int) -> None:
        start = 0
        while start < len(lines):
            end = start + 1
            if end < len(lines) and leaves_markup_open(lines[start]):
                ends = range(end, min(len(lines), start + _MOST_JOINED_LINES) + 1)
                end = next((e for e in ends if not leaves_markup_open("\n".join(lines[start:e]))), end)
            text = "\n".join(line.strip(" \t") for line in lines[start:end])
            if end < len(lines):
                text = text.removesuffix("\\")  # A hard break.
            self._add(Entry("prose", text, line=first + start), first)
            start = end

    def _code(self, token: "Token", opener: int) -> None:
        first, language = opener + (token.type == "fence"), language_of(token.info)
        for number, text in enumerate(token.content.removesuffix("\n").split("\n")):
            self._add(Entry("code", text, language, opens=not number, line=first + number), opener, first)

    def _table(self, opener: int) -> None:
        alignments = ""
        for line, cells in self._table_rows():
            alignments = alignments or "".join(alignment for alignment, _ in cells)
            texts = [text for _, text in cells]
            if surplus := _typed_cells(self._lines[line])[len(texts) :] if line > opener else None:
                texts[-1] = " | ".join([texts[-1], *surplus])  # Markdown would drop these.
            row = Entry("row", "\n".join(texts), alignments, opens=line == opener, line=line)
            self._add(row, opener, opener + 1)

    def _table_rows(self) -> Iterator[tuple[int, list[tuple[str, str]]]]:
        line, cells = 0, list[tuple[str, str]]()
        for token in self._tokens:
            if token.type == "table_close":
                return
            if token.type == "tr_open" and token.map:
                line, cells = token.map[0], []
            elif token.type in ("th_open", "td_open"):
                alignment = str(token.attrs.get("style", "left")).removeprefix("text-align:")[0]
                cells.append((alignment, next(self._tokens).content))
            elif token.type == "tr_close":
                yield line, cells

    def _add(self, entry: Entry, *openers: int) -> None:
        for container in self._containers:
            entry.margin += container.marker
            entry.indent += container.indent
            container.marker = container.indent
        entry.gap, self._gap = self._gap, None
        entry.openers = (*(container.line for container in self._containers), *openers)
        self._entries.append(entry)


def _typed_cells(line: str) -> list[str]:
    from markdown_it.rules_block.table import escapedSplit

    return [cell.strip() for cell in escapedSplit(line.lstrip("> \t").strip().strip("|"))]
