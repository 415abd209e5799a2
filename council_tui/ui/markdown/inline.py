"""Emphasis, code spans and links, as runs of text with roles."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from council_tui.common.text import clean
from council_tui.ui.markdown.parser import inline_tokens
from council_tui.ui.markdown.styled import Run

if TYPE_CHECKING:
    from markdown_it.token import Token

_MARKUP = re.compile(r"[*_`~\[\\&\t]")
_CODE_SPAN = re.compile(r"(?<!`)(`++).+?\1", re.DOTALL)
_UNDERSCORES = re.compile(r"(?<![^\W_])_+(?=[^\W_])|(?<=[^\W_])_+(?!\w)")
_OPEN_BOLD = re.compile(r"(?<![\w*])\*\*(?:[^\s*`][^*`]*\*?)?$")
_PAUSE = re.compile(r"[ 。，、]")
_ROLES = {"strong": "bold", "em": "italic", "s": "strike", "a": "link"}
_PART, _LONGEST_PART = 400, 2_000


def inline_runs(source: str, roles: str = "") -> list[Run]:
    if not _MARKUP.search(source):
        return [(source, roles)]
    return list(_runs(inline_tokens(source), roles))


def _runs(tokens: list["Token"], roles: str) -> Iterator[Run]:
    stack, address, label = [roles], "", ""
    for token in tokens:
        if token.nesting > 0:
            stack.append(f"{stack[-1]} {_ROLES[token.tag]}")
            if token.tag == "a":
                address, label = str(token.attrs["href"]), ""
        elif token.nesting < 0:
            stack.pop()
            if token.tag == "a" and address not in ("", label):
                yield _printable(f" ({address})"), f"{stack[-1]} muted"
        elif token.type == "image":
            yield from _runs(token.children or [], f"{stack[-1]} link")
            yield _printable(f" ({token.attrs['src']})"), f"{stack[-1]} muted"
        elif token.tag == "br":
            yield "\n", stack[-1]
        else:
            label += token.content
            yield _printable(token.content), f"{stack[-1]} code" if token.tag == "code" else stack[-1]


def _printable(text: str) -> str:
    """An entity such as `&#13;` can bring a control character back."""
    return text if text.isprintable() else clean(text).replace("\t", "    ").replace("\n", " ")


def leaves_markup_open(source: str) -> bool:
    """Whether a cut after `source` would probably split emphasis, a code span or a link."""
    if not _MARKUP.search(source):
        return False
    rest = _CODE_SPAN.sub("", source).replace(" * ", "")
    paired = (rest.count("**"), rest.count("*"), rest.count("~~"), len(_UNDERSCORES.findall(rest)))
    return "`" in rest or any(count % 2 for count in paired) or rest.rfind("[") > rest.rfind("]")


def with_markup_closed(source: str) -> str:
    """A line that is still arriving, with its last code span or bold text closed against flicker."""
    if source.count("`") % 2:
        return source.removesuffix("`") if source.endswith("`") else source + "`"
    if source.count("**") % 2 and _OPEN_BOLD.search(source, max(0, len(source) - _PART)):
        bare = source.rstrip("* ")
        return bare + "**" if bare.count("**") % 2 else bare
    return source


def part_end(source: str, start: int) -> int | None:
    """Where a part of a long line ends, so that it can be parsed once and left. None for the last part.

    The place depends only on the text before it, so it is the same however the line arrived.
    """
    limit = start + _LONGEST_PART
    position = start + _PART
    while pause := _PAUSE.search(source, position, limit):
        if not leaves_markup_open(source[start : pause.end()]):
            return pause.end()
        position = pause.end() + 40
    return limit if len(source) > limit else None
