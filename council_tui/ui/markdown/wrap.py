"""Where rows break."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from rich.cells import chop_cells, get_character_cell_size

_NEVER_FIRST = "，。、；：！？）」』】》"


def wrap(text: str, width: int, start: int = 0, stop: int | None = None) -> Iterator[tuple[int, int]]:
    """The start and end of each row of `text[start:stop]`. Only the spaces at a break are left out."""
    stop = len(text) if stop is None else stop
    while True:
        end = start + _fitting(text[start : min(stop, start + 2 * width)], width)
        if (newline := text.find("\n", start, min(end + 1, stop))) >= 0:
            yield start, newline
            start = newline + 1
            continue
        if end < stop:
            end = _break_before(text, start, end)
        yield start, end
        while end < stop and text[end] == " ":
            end += 1
        if end >= stop:
            return
        start = end


def _fitting(text: str, width: int) -> int:
    """How many characters fit. Always one at least, so that wrapping ends in any pane."""
    if text[: width + 1].isascii():
        return min(len(text), width)
    if "\u200d" in text or "\ufe0f" in text:  # These change the width of the emoji beside them.
        return len(next(filter(None, chop_cells(text, width)), text))
    return max(1, bisect_right(list(accumulate(map(get_character_cell_size, text))), width))


def _break_before(text: str, start: int, end: int) -> int:
    """The last place up to `end` that is at a space or beside a wide character."""
    indented = end - len(text[start:end].lstrip(" "))
    space = text.rfind(" ", indented, end + 1)
    if not text[max(space, start) : end + 1].isascii():
        for place in range(end, max(space, indented), -1):
            before, after = get_character_cell_size(text[place - 1]), get_character_cell_size(text[place])
            joined = not after or text[place] in _NEVER_FIRST or (place < end and not before)
            if 2 in (before, after) and not joined:
                return place
    return space if space > indented else end
