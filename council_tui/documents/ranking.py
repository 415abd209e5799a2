"""How much each page bears on a question: BM25 over word stems, and over pairs of characters in Chinese."""

import math
import re
from functools import lru_cache

from council_tui.documents.folding import UNSPACED, fold, fold_pages

_WORD = re.compile(f"([{UNSPACED}]+)|[^\\s{UNSPACED}]+")
_MOST_TERMS = 96
_SHORTEST_STEM = 4
_SATURATION = 1.2
_LENGTH_WEIGHT = 0.75


@lru_cache(maxsize=8)
def ranked(documents: tuple[tuple[str, ...], ...], question: str) -> tuple[tuple[int, int], ...]:
    """Every (index of a document, page number), best first. Equals take turns, from the front."""
    places = [(index, number) for index, pages in enumerate(documents) for number in range(1, len(pages) + 1)]
    texts = [page.replace("\n", " ") for pages in documents for page in fold_pages(pages)]
    usual_length = sum(map(len, texts)) / len(texts)
    damping = [_SATURATION * (1 + _LENGTH_WEIGHT * (len(text) / usual_length - 1)) for text in texts]
    scores = dict.fromkeys(places, 0.0)
    for term in _terms(question):
        counts = {at: count for at, text in enumerate(texts) if (count := text.count(term))}
        # A word on most pages tells them apart by chance alone, and would scatter the choice.
        rarity = max(0.0, math.log((len(texts) - len(counts) + 1) / (len(counts) + 0.5)))
        for at, count in counts.items():
            scores[places[at]] += rarity * count / (count + damping[at])
    asked_for = {int(number) for number in re.findall(r"(?i)(?:\bpages?|\bp\.|第) ?(\d{1,4})", question)}
    return tuple(sorted(places, key=lambda place: (place[1] not in asked_for, -scores[place], place[1])))


def _terms(question: str) -> list[str]:
    """The strings to count in a folded page."""
    from snowballstemmer import stemmer

    words: dict[str, None] = {}
    for match in _WORD.finditer(fold(question)):
        if run := match[1]:
            words.update(dict.fromkeys(run[at : at + 2] for at in range(max(1, len(run) - 1))))
        else:
            words[match[0]] = None
    chosen = list(words)
    if len(chosen) > _MOST_TERMS:
        # Around a long pasted passage, the question itself comes first or last.
        del chosen[_MOST_TERMS // 2 : -_MOST_TERMS // 2]
    stem = stemmer("english").stemWord
    return list(dict.fromkeys(_term(word, stem(word[:64])) for word in chosen))


def _term(word: str, stem: str) -> str:
    while not word.startswith(stem):  # The stem of `study` is `studi`.
        stem = stem[:-1]
    if len(stem) >= _SHORTEST_STEM:
        return stem
    return word if len(word) >= _SHORTEST_STEM or not word.isascii() else f" {word} "
