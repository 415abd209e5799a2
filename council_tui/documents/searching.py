"""Finding a passage in a document, whatever its spacing, case, hyphens and punctuation."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from council_tui.common import limits
from council_tui.documents.folding import UNSPACED, fold, fold_pages

_ELLIPSIS = r"…|⋯|\.(?: ?\.){2,}"
_EDITS = (re.compile(_ELLIPSIS), re.compile(rf"{_ELLIPSIS}|\w*\[[^\[\]\d]{{1,40}}\]\w*"))
"""Where a quotation may leave the text: at an ellipsis and, failing that, at [its author's own words] too."""
_WORD = re.compile(f"[{UNSPACED}]|[^\\s{UNSPACED}]+")

_MARGIN = 400
"""The letters that page numbers, running heads and the like may take on each side of a page break."""
_SHORTEST_FOOTNOTE = 20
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
        self._printed = pages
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
        return self._end_if_interrupted(needle, start)

    def _end_if_interrupted(self, needle: str, start: Place) -> Place | None:
        """Footnotes, captions and running heads come between the lines of one sentence."""
        text, half = self._pages[start.page], len(needle) // 2
        for page in range(start.page, min(start.page + 2, len(self._pages))):
            # One half of it is unbroken, which rules out nearly every page at little cost.
            if needle[:half] not in text and needle[half:] not in self._pages[page]:
                continue
            here, there = self._layout(start.page), self._layout(page)
            overleaf = page > start.page
            # For each length of the part before the interruption, the first place where it ends.
            heads = {
                size: leave
                for leave in sorted(here.breaks_off + (here.foot if overleaf else ()), reverse=True)
                for size in _heads(needle, text, start.offset, leave)
                if leave - size in _word_edges(self._folded[start.page])
            }
            for size, leave in heads.items():
                for resume in there.goes_on + (there.top if overleaf else ()):
                    end = resume + len(needle) - size
                    if (
                        (overleaf or resume >= leave + _SHORTEST_FOOTNOTE)
                        and self._pages[page].startswith(needle[size:], resume)
                        and end in _word_edges(self._folded[page])
                    ):
                        return Place(page, end)
        return None

    def _layout(self, page: int) -> "_Layout":
        return _layout(self._printed[page], self._folded[page])


def _heads(needle: str, text: str, start: int, end: int) -> Iterator[int]:
    """The length of each beginning of `needle` with which `text[start:end]` ends."""
    at = text.find(needle[0], max(start, end - len(needle) + 1), end)
    while at >= 0:
        if needle.startswith(text[at:end]):
            yield end - at
        at = text.find(needle[0], at + 1, end)


class _Layout(NamedTuple):
    """The edges of lines at which a sentence may be interrupted, or taken up again."""

    top: tuple[int, ...]
    foot: tuple[int, ...]
    breaks_off: tuple[int, ...]
    """After an unfinished line that the next does not carry on."""
    goes_on: tuple[int, ...]
    """Before a line that starts in the middle of a sentence."""


@lru_cache(maxsize=16)
def _layout(printed: str, folded: str) -> _Layout:
    lines = [line.strip() for line in printed.split("\n")]
    edges = list(accumulate(map(len, folded.replace(" ", "").split("\n")), initial=0))
    return _Layout(
        top=tuple(edge for edge in edges if edge <= _MARGIN),
        foot=tuple(edge for edge in edges if edge >= edges[-1] - _MARGIN),
        breaks_off=tuple(
            edges[at + 1]
            for at, (line, following) in enumerate(pairwise(lines))
            if line and line[-1] not in ".!?:" and not following[:1].islower()
        ),
        goes_on=tuple(edges[at] for at, line in enumerate(lines) if line[:1].islower()),
    )


@lru_cache(maxsize=16)
def _word_edges(folded: str) -> frozenset[int]:
    return frozenset(accumulate(map(len, _WORD.findall(folded)), initial=0))


_searchable = lru_cache(maxsize=limits.ATTACHMENTS)(_Searchable)
