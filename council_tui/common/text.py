"""Making outside text safe to show, store and send on."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;:]{0,40}[mK]")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|~&]")


def clean(text: str) -> str:
    """Drop control characters, except newline and tab, and replace lone surrogates."""
    if _SURROGATE.search(text):
        # The round trip also joins two halves that arrived as separate escapes.
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return _CONTROL.sub("", text)


def clean_lines(text: str) -> str:
    """`clean` for a whole text, in which a lone carriage return is a line break too.

    Colour codes, as in a pasted log, go whole.
    """
    return clean(_COLOUR_CODE.sub("", text).replace("\r\n", "\n").replace("\r", "\n"))


def clean_within(value: Any) -> Any:
    """`clean_lines` for every text in decoded JSON, where an escape can spell any character."""
    if isinstance(value, str):
        return value if value.isprintable() else clean_lines(value)
    if isinstance(value, dict):
        return {clean_within(key): clean_within(held) for key, held in value.items()}
    return [*map(clean_within, value)] if isinstance(value, list) else value


def clean_block(text: str) -> str:
    """`clean_lines`, with no white space at either end."""
    return clean_lines(text).strip()


def one_line(text: str, most: int | None = None) -> str:
    """Clean text on a single line, shortened with an ellipsis to `most` characters."""
    line = " ".join(clean_lines(text).split())
    return line if most is None or len(line) <= most else line[: most - 1].rstrip() + "…"


def counted(count: int, noun: str) -> str:
    """`1 seat`, `1,200 seats`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def markdown_text(text: str) -> str:
    """One line that Markdown shows as it is, in a table's cell too."""
    return _MARKDOWN.sub(r"\\\g<0>", one_line(text))


def markdown_table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A table whose cells are shown as they are."""
    lines = [[markdown_text(str(cell)) for cell in row] for row in (head, ["---"] * len(head), *rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
