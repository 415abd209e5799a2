"""Parsing a text that grows, without reading again what has settled."""

import re
from collections.abc import Callable
from dataclasses import replace

from council_tui.common.text import clean
from council_tui.ui.markdown.entries import Entry, markdown_entries, plain_entries
from council_tui.ui.markdown.inline import with_markup_closed

# A last line that is nothing but markup so far could still become a bullet, an underline or a fence.
_UNDECIDED_LINE = re.compile(r"[-=`~|:*_#+> \t]{1,200}")
_LONG_LINE = 300


class EntryStream:
    """The entries of a growing text.

    Only the tail is parsed at each update. To resume in the middle of a code block, table or list, the
    tail keeps the lines that opened it. The finished text is parsed once as a whole, so the result
    never depends on how it arrived.
    """

    def __init__(self, *, plain: bool = False) -> None:
        self._plain = plain
        self._parse: Callable[[str], list[Entry]] = plain_entries if plain else markdown_entries
        self._text = ""
        self._tail = ""
        self._lead_in = 0
        """How many of the tail's lines are there only to reopen blocks."""
        self._settled = 0
        self._open: list[Entry] = []

    def update(self, text: str, *, live: bool) -> tuple[int, list[Entry]]:
        """How many entries stand as they were, and the entries that follow those."""
        if not live or not text.startswith(self._text):
            self._text, self._tail, self._lead_in, self._settled, self._open = "", "", 0, 0, []
        if not live:
            return 0, self._parse(clean(text))
        added, self._text = clean(text[len(self._text) :]), text
        kept = self._settled
        if self._lengthens_last_entry(added):
            last = self._open[-1]
            more = self._tail[len(self._tail.rstrip()) :] + added
            self._open = [*self._open[:-1], replace(last, text=last.text.rstrip() + more)]
            self._tail += added
            return kept, self._steadied(self._open)
        self._tail += added
        self._open = entries = self._parse_tail(self._tail, self._lead_in)
        if "\n" in added:
            self._settle()
        return kept, self._steadied(entries)

    def _steadied(self, entries: list[Entry]) -> list[Entry]:
        if not entries or entries[-1].kind not in ("prose", "heading") or self._tail.endswith("\n"):
            return entries
        return [*entries[:-1], replace(entries[-1], text=with_markup_closed(entries[-1].text))]

    def _lengthens_last_entry(self, added: str) -> bool:
        """The start of a line decides what it is, so more of a long one needs no parsing."""
        if "\n" in added or not self._open or self._open[-1].kind not in ("prose", "code", "plain"):
            return False
        end = self._tail[-_LONG_LINE:]
        return (
            len(end) == _LONG_LINE and "\n" not in end and self._open[-1].text.rstrip().endswith(end.rstrip())
        )

    def _parse_tail(self, tail: str, lead_in: int) -> list[Entry]:
        last_line = tail.rfind("\n") + 1
        if not self._plain and _UNDECIDED_LINE.fullmatch(tail, last_line):
            tail = tail[:last_line]
        return [entry for entry in self._parse(tail) if entry.line >= lead_in]

    def _settle(self) -> None:
        """Shorten the tail to begin at the last entry with a whole line, if it then reads the same."""
        lines = self._tail.split("\n")
        whole = sum(entry.line < len(lines) - 1 for entry in self._open)
        if whole < 2:
            return
        before, first = self._open[whole - 2 : whole]
        cut = first.line
        if cut - 1 > before.line and not lines[cut - 1].strip("> \t"):
            cut -= 1  # The blank line above makes the gap.
        opening = slice(None if first.kind == "row" else _LONG_LINE)
        lead_in = [lines[line][opening] for line in sorted(set(first.openers)) if line < cut]
        tail = "\n".join(lead_in + lines[cut:])
        if (entries := self._parse_tail(tail, len(lead_in))) == self._open[whole - 1 :]:
            self._tail, self._lead_in, self._open = tail, len(lead_in), entries
            self._settled += whole - 1
