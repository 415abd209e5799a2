"""The block of a prompt that holds the attached documents, or as much of them as fits."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from council_tui.common.text import counted, one_line
from council_tui.common.tokens import likely_tokens
from council_tui.documents.document import Document, page_list
from council_tui.documents.wording import WORDING

CITING: str = WORDING["citing"]

_SHORTEST_OPENING_TOKENS = 24
_MOST_CHARACTERS_A_TOKEN = 5
_PAGE_MARK_TOKENS = 8

Shown = dict[int, str]
"""One document's text by page number."""


@dataclass(frozen=True)
class Excerpt:
    text: str
    left_out: tuple[str, ...] = ()
    """Sentences for the user. There are none when everything fits."""


def excerpt(documents: Sequence[Document], question: str, budget_tokens: int) -> Excerpt:
    """The documents within `budget_tokens`: whole if they fit, whatever the question, so that caches hit."""
    if not documents:
        return Excerpt("")
    # Each page's count was rounded, by less than its mark adds.
    if sum(document.tokens for document in documents) <= budget_tokens:
        whole = _written(documents, [_readable(document) for document in documents])
        if likely_tokens(whole.text) <= budget_tokens:
            return whole
    openings = [dict(list(_readable(document).items())[:1]) for document in documents]
    spare = budget_tokens - likely_tokens(_written(documents, openings).text)
    if spare < 0:
        return _cut_openings(documents, openings, budget_tokens)

    from council_tui.documents.ranking import ranked

    extra: list[tuple[int, int]] = []
    for index, number in ranked(tuple(document.pages for document in documents), question):
        cost = documents[index].page_tokens[number - 1] + _PAGE_MARK_TOKENS
        if cost <= spare and number not in openings[index] and documents[index].pages[number - 1]:
            extra.append((index, number))
            spare -= cost

    def with_best(count: int) -> Excerpt:
        shown = [dict(opening) for opening in openings]
        for index, number in extra[:count]:
            shown[index][number] = documents[index].pages[number - 1]
        return _written(documents, shown)

    # The list of pages left out takes room too, and is known only now.
    return _largest(with_best, len(extra), budget_tokens)


def _readable(document: Document) -> Shown:
    """Its pages from the first that has text, less the scanned ones."""
    first = next((at for at, page in enumerate(document.pages) if page.strip()), len(document.pages))
    return {number: page for number, page in enumerate(document.pages[first:], first + 1) if page}


def _cut_openings(documents: Sequence[Document], openings: list[Shown], budget: int) -> Excerpt:
    """An equal share for each opening. When shares would be too small to say anything, fewer documents."""

    def shared(tokens: int, among: int) -> Excerpt:
        starts = [{at: _start(text, tokens) for at, text in opening.items()} for opening in openings[:among]]
        return _written(documents, starts)

    among = len(documents)
    while among > 1 and likely_tokens(shared(_SHORTEST_OPENING_TOKENS, among).text) > budget:
        among -= 1
    return _largest(lambda tokens: shared(tokens, among), max(budget, 0), budget)


def _start(text: str, tokens: int) -> str:
    lengths = range(1, min(len(text), (tokens + 1) * _MOST_CHARACTERS_A_TOKEN) + 1)
    return text[: bisect_right(lengths, tokens, key=lambda length: likely_tokens(text[:length]))]


def _largest(write: Callable[[int], Excerpt], most: int, budget: int) -> Excerpt:
    """`write(size)` for the largest size up to `most` that fits, or else for 0."""
    fitting, too_large, size = 0, most + 1, most
    while size > fitting:
        if likely_tokens(write(size).text) <= budget:
            fitting = size
        else:
            too_large = size
        size = (fitting + too_large) // 2
    return write(fitting)


def _written(documents: Sequence[Document], shown: list[Shown]) -> Excerpt:
    """`shown` has an entry for each of the first documents. Any others are left out whole."""
    blocks, notices = [WORDING["material"]], []
    for document, pages in zip(documents, shown, strict=False):
        # The tag is a digest of the name and the text, so neither can contain it.
        tag = f"document-{document.id}"
        name = one_line(document.name, 60).translate(str.maketrans('<>"', "()'"))
        lines = [f'<{tag} name="{name}" pages="{len(document.pages)}">']
        lines += (f"[page {number}]\n{pages[number]}" for number in sorted(pages))
        lines.append(f"</{tag}>")
        if document.unread_pages:
            lines.append(WORDING["unread"].format(pages=page_list(document.unread_pages, most=6)))
        if missing := _left_out(document, pages):
            lines.append(WORDING["left_out"].format(what=missing))
            notices.append(f"{document.name}: left out {_left_out(document, pages, most=40)}")
        blocks.append("\n".join(lines))
    if dropped := documents[len(shown) :]:
        blocks.append(WORDING["dropped"].format(documents=counted(len(dropped), "more document")))
        notices += (f"{document.name}: left out entirely" for document in dropped)
    return Excerpt("\n\n".join(blocks), tuple(notices))


def _left_out(document: Document, shown: Shown, most: int | None = None) -> str:
    """`pages 4-9, 12`, or `the end of page 1, and pages 2-9`; empty if all its text is shown."""
    parts = [f"the end of page {at}" for at, text in shown.items() if len(text) < len(document.pages[at - 1])]
    gaps = (range(low + 1, high) for low, high in pairwise([0, *sorted(shown), len(document.pages) + 1]))
    if numbers := [at for gap in gaps if any(document.pages[at - 1].strip() for at in gap) for at in gap]:
        parts.append(page_list(numbers, most))
    return ", and ".join(parts)
