"""Picking the quotations, and the pages cited for them, out of a model's Markdown."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from council_tui.common.text import one_line
from council_tui.documents.folding import UNSPACED

_FENCED = re.compile(r"^[ \t>]*(`{3,}|~{3,})[^`\n]*\n.*?(?:^[ \t>]*\1|\Z)", re.MULTILINE | re.DOTALL)
_BLOCK_QUOTE = re.compile(r"(?:^ {0,6}>.*\n?)+", re.MULTILINE)
_INSIDE = r"(?:[^{marks}\n]|\n(?![ \t]*\n)){{1,2000}}+"
_QUOTED = re.compile(
    "|".join(
        [
            r"(?P<ticks>`{1,3})[^`\n]{1,2000}(?P=ticks)",
            # A straight mark after a digit is inches. One quotation may stand inside another.
            r'(?<![0-9])"(?P<straight>(?!\s)(?:[^"\n]|\n(?!\n)|(?<=[ (])"\w[^"\n]{0,200}"){1,2000}+)"',
            r"“(?P<curly>(?:[^“”\n]|\n(?!\n)|“[^“”\n]{1,200}”){1,2000}+)”",
            rf"„(?P<german>{_INSIDE.format(marks='„“”')})[“”]",
            rf"«(?P<french>{_INSIDE.format(marks='«»')})»",
            rf"「(?P<corner>{_INSIDE.format(marks='「」')})」",
            r"(?<!\w)[‘'](?P<single>(?:[^‘’'\n]|(?<=\w)[’'](?=\w)){1,2000}+)[’'](?=[*_ .,]{0,4}[(\[])",
        ]
    )
)
_PAGE = re.compile(
    r"(?:\b(?:pp?\.?|pg\.?|pages?)|第) ?(?P<first>\d{1,5})(?![.,]?\d)"
    r"(?: ?(?:[-–—]|to|and) ?(?P<last>\d{1,5}))?"
    # p50 and p99 are percentiles.
    r"(?<!\bp\d\d)(?<!\bp\d\d\d)(?! ?[章节節条條段])",
    re.IGNORECASE,
)
_AT_ONCE = re.compile(r"[\s*_.,;:。，]{0,6}(?:[(\[（][^()\[\]（）\n]{1,160}[)\]）]|[—–-]{1,2}[^\n]{1,80})")
_SENTENCE_END = re.compile(r"(?<!\bp)(?<!\bpp)(?<!\bpg)(?<!\bal)[.!?](?:\s|$)|[。！？]|\n", re.IGNORECASE)
_ATTRIBUTION = re.compile(
    r"(?:[(\[（][^()\[\]（）]{1,160}[)\]）]|(?:^|\s)[—–-]{1,2} ?[^—–\n]{1,80})[\s*_.]*$"
)
_WORD = re.compile(rf"[{UNSPACED}]{{1,2}}|[^\W{UNSPACED}][^\s{UNSPACED}]*")
_OWN_MARKS = re.compile(r'(?:^|:)[*_ ]{0,4}["“„«「]|["”»」][*_ ]{0,4}$')
_CALLOUT = re.compile(r"\[!\w+\]|\W{0,8}\w+(?: \w+){0,2}\**:")
_NEARBY = 240

_FEWEST_WORDS = 5
"""Shorter phrases in quotation marks are terms and scare quotes, unless a page is cited for them."""


@dataclass(frozen=True)
class Citation:
    text: str
    pages: range | None
    reference: str
    """The words around the page number, which may name a document."""


def citations(answer: str) -> Iterator[Citation]:
    prose = _BLOCK_QUOTE.sub(_as_quotation, _FENCED.sub("\n", answer).replace('\\"', '"'))
    quotes = [match for match in _QUOTED.finditer(prose) if match.lastgroup != "ticks"]
    claimed = 0
    for at, quote in enumerate(quotes):
        text = one_line(quote[quote.lastgroup or 0])
        limit = quotes[at + 1].start() if at + 1 < len(quotes) else len(prose)
        before = prose[max(claimed, quote.start() - _NEARBY) : quote.start()]
        after = prose[quote.end() : min(limit, quote.end() + _NEARBY)]
        claimed = quote.end()
        words = len(_WORD.findall(text))
        if (direct := _AT_ONCE.match(after)) and _PAGE.search(direct[0]):
            reference, enough = direct[0], words > 1 or any(map(str.isdigit, text))
            claimed += direct.end()
        elif inner := _attribution(text):
            text, reference, enough = text.removesuffix(inner).rstrip(), inner, words >= _FEWEST_WORDS
        else:
            reference = _SENTENCE_END.split(before.rstrip())[-1]
            if not _PAGE.search(reference) and not _SENTENCE_END.match(text[-1:]):
                reference = _SENTENCE_END.split(after)[0]
            enough = words >= _FEWEST_WORDS and quote.lastgroup != "single"
        if enough and _WORD.search(text):
            yield Citation(text, _pages(reference), reference)


def _pages(reference: str) -> range | None:
    if not (cited := _PAGE.search(reference)):
        return None
    first = int(cited["first"])
    return range(first, max(first, int(cited["last"] or 0)) + 1)


def _attribution(text: str) -> str:
    """The `(p. 3)` or `— paper.pdf, page 3` that ends the text, if any does."""
    ending = _ATTRIBUTION.search(text[-_NEARBY:])
    return ending[0] if ending and _PAGE.search(ending[0]) else ""


def _as_quotation(block: re.Match[str]) -> str:
    """Each paragraph of a block quote in quotation marks, unless it has its own or is a `Note: …`."""
    text = re.sub(r"(?m)^[ >]+", "", block[0])
    paragraphs = []
    for paragraph in map(one_line, re.split(r"\n\n(?![\s*_]{0,4}[(\[—–])", text)):
        source = _attribution(paragraph)
        words = paragraph.removesuffix(source)
        as_it_is = not words or _OWN_MARKS.search(words) or (not source and _CALLOUT.match(words))
        paragraphs.append(paragraph if as_it_is else f"“{words}”{source}")
    return "\n\n".join(paragraphs) + "\n"
