"""Finding a passage in a document, whatever its spacing, case, hyphens and punctuation."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from council_tui.common import limits
from council_tui.documents.folding import UNSPACED, fold, fold_pages

_ELLIPSIS = r"…|⋯|\.(?: ?\.){2,}"
_EDITS = (re.compile(_ELLIPSIS), re.compile(rf"{_ELLIPSIS}|\w*\[[^\[\]\d]{{1,40}}\]\w*"))
"""Where a quotation may leave the text: at an ellipsis and, failing that, at [its author's own words] too."""
_WORD = re.compile(f"[{UNSPACED}]|[^\\s{UNSPACED}]+")

_MARGIN = 800
"""The letters that footnotes, page numbers, running heads and captions may take on each side of a break."""
_PAGES_AN_ELLIPSIS_SPANS = 2


class Place(NamedTuple):
    page: int
    """From 0."""
    offset: int


def occurrences(passage: str, pages: tuple[str, ...], among: range | None = None) -> Iterator[range]:
    """The numbers of the pages that each occurrence covers, for those that start on the pages `among`."""
    text = _searchable(pages)
    numbers = range(1, len(pages) + 1) if among is None else among
    starts = range(max(0, numbers.start - 1), min(len(pages), numbers.stop - 1))
    readings = (tuple(filter(None, (_joined(fold(part)) for part in edit.split(passage)))) for edit in _EDITS)
    for first, *rest in filter(None, dict.fromkeys(readings)):
        for page in starts:
            if (end := text.end_of(first, Place(page, 0))) and (end := text.end_of_all(rest, end)):
                yield range(page + 1, end.page + 2)


def _joined(folded: str) -> str:
    return folded.replace(" ", "").replace("\n", "")


class _Searchable:
    """Pages without their spaces, which PDFs add and drop freely."""

    def __init__(self, pages: tuple[str, ...]) -> None:
        self._folded = fold_pages(pages)
        self._pages = tuple(map(_joined, self._folded))

    def end_of_all(self, needles: list[str], place: Place) -> Place | None:
        """Where the last of them ends, if each comes soon after the one before."""
        for needle in needles:
            last = min(len(self._pages) - 1, place.page + _PAGES_AN_ELLIPSIS_SPANS)
            starts = [place, *(Place(page, 0) for page in range(place.page + 1, last + 1))]
            if not (end := next(filter(None, (self.end_of(needle, start) for start in starts)), None)):
                return None
            place = end
        return place

    def end_of(self, needle: str, start: Place) -> Place | None:
        """Where the first occurrence ends that begins on this page, at or after `start`."""
        text = self._pages[start.page]
        at = text.find(needle, start.offset)
        while at >= 0:
            if {at, at + len(needle)} <= _word_edges(self._folded[start.page]):
                return Place(start.page, at + len(needle))
            at = text.find(needle, at + 1)
        return self._end_overleaf(needle, start)

    def _end_overleaf(self, needle: str, start: Place) -> Place | None:
        """The passage leaves this page at the end of a line, and resumes at the start of one."""
        if start.page + 1 == len(self._pages):
            return None
        text, half = self._pages[start.page], len(needle) // 2
        following = self._pages[start.page + 1]
        # One half of it is unbroken, which rules out nearly every page at little cost.
        reach = _MARGIN + len(needle)
        if needle[:half] not in text[-reach:] and needle[half:] not in following[:reach]:
            return None
        here, overleaf = self._folded[start.page : start.page + 2]
        for resume in (edge for edge in _line_edges(overleaf) if edge <= _MARGIN):
            for split in _splits(needle, following[resume : resume + len(needle)]):
                end = resume + len(needle) - split
                for leave in _line_edges(here):
                    if (
                        leave >= max(len(text) - _MARGIN, start.offset + split)
                        and text.endswith(needle[:split], 0, leave)
                        and leave - split in _word_edges(here)
                        and end in _word_edges(overleaf)
                    ):
                        return Place(start.page + 1, end)
        return None


def _splits(needle: str, text: str) -> Iterator[int]:
    """Each point inside `needle` from which the rest of it is how `text` begins."""
    split = needle.find(text[:1], 1) if text else -1
    while split > 0:
        if text.startswith(needle[split:]):
            yield split
        split = needle.find(text[0], split + 1)


_searchable = lru_cache(maxsize=limits.ATTACHMENTS)(_Searchable)


@lru_cache(maxsize=16)
def _word_edges(folded: str) -> frozenset[int]:
    return frozenset(accumulate(map(len, _WORD.findall(folded)), initial=0))


@lru_cache(maxsize=16)
def _line_edges(folded: str) -> tuple[int, ...]:
    return tuple(dict.fromkeys(accumulate(map(len, folded.replace(" ", "").split("\n")), initial=0)))
