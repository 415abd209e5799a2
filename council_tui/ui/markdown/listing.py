"""Highlighting a block of code, a few lines at a time and only where someone looks."""

from bisect import bisect_right
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from council_tui.ui.markdown.styled import Run

if TYPE_CHECKING:
    from pygments.lexer import Lexer

_SHORT_BATCH, _LONG_BATCH, _LONGEST_BATCH = 6, 12, 200
_LONGEST_HIGHLIGHTED_LINE = 1_000
_ROLES = {
    "Token.Comment": "muted italic",
    "Token.Comment.Preproc": "keyword",
    "Token.Generic.Deleted": "removed",
    "Token.Generic.Heading": "name",
    "Token.Generic.Inserted": "string",
    "Token.Generic.Prompt": "muted",
    "Token.Generic.Subheading": "name",
    "Token.Keyword": "keyword",
    "Token.Literal.Number": "number",
    "Token.Literal.String": "string",
    "Token.Name.Builtin": "name",
    "Token.Name.Class": "name",
    "Token.Name.Decorator": "name",
    "Token.Name.Function": "name",
    "Token.Name.Tag": "name",
    "Token.Operator.Word": "keyword",
}


class Listing:
    """The lines of one code block, in batches that a lexer can read without what came before."""

    def __init__(self, language: str) -> None:
        self._language = language
        self._lines: list[str] = []
        self._batch_starts = [0]
        self.version = 0

    def append(self, line: str) -> int:
        self.version += 1
        place = len(self._lines)
        size = place - self._batch_starts[-1]
        due = size >= (_SHORT_BATCH if line[:1].strip() else _LONG_BATCH)
        if size >= _LONGEST_BATCH or (due and not _inside_string_or_comment(self._lines[-size:])):
            self._batch_starts.append(place)
        self._lines.append(line.expandtabs(4) if len(line) <= _LONGEST_HIGHLIGHTED_LINE else "")
        return place

    def truncate(self, place: int) -> None:
        self.version += 1
        del self._lines[place:]
        while self._batch_starts[-1] >= max(place, 1):
            self._batch_starts.pop()

    def runs(self, place: int) -> tuple[Run, ...]:
        """One highlighted line, or nothing for a line that is to be shown without colours."""
        if not self._language:
            return ()
        batch = bisect_right(self._batch_starts, place) - 1
        start, end = [*self._batch_starts[batch : batch + 2], len(self._lines)][:2]
        return _highlight(self._language, tuple(self._lines[start:end]))[place - start]


def _inside_string_or_comment(lines: list[str]) -> bool:
    code = "\n".join(lines)
    return any(code.count(quote) % 2 for quote in ('"""', "'''", "`")) or code.rfind("/*") > code.rfind("*/")


@lru_cache(maxsize=64)
def lexer_for(language: str) -> "Lexer | None":
    from pygments.lexers import get_lexer_by_name
    from pygments.util import ClassNotFound

    try:
        return get_lexer_by_name(language, stripnl=False, startinline=True)
    except ClassNotFound:
        return None


@lru_cache(maxsize=64)
def _highlight(language: str, lines: tuple[str, ...]) -> list[tuple[Run, ...]]:
    if not (lexer := lexer_for(language)):
        return [()] * len(lines)
    coloured: list[list[Run]] = [[]]
    for kind, text in lexer.get_tokens("\n".join(lines) + "\n"):
        roles = _roles(kind)
        for number, part in enumerate(text.split("\n")):
            if number:
                coloured.append([])
            if part:
                coloured[-1].append((part, roles))
    # A few lexers drop or rewrite what they do not understand; the text matters more than its colours.
    coloured += [[]] * len(lines)
    return [
        tuple(runs) if "".join([text for text, _ in runs]) == line else ()
        for line, runs in zip(lines, coloured, strict=False)
    ]


@cache
def _roles(kind: tuple[str, ...]) -> str:
    names = (".".join(("Token", *kind[:depth])) for depth in range(len(kind), 0, -1))
    return "block " + next((_ROLES[name] for name in names if name in _ROLES), "")
