"""How far two positions agree. docs/convergence.md explains the method."""

import re
from collections.abc import Set
from functools import lru_cache

from council_tui.engine.convergence.agreement import Relation, relation
from council_tui.engine.convergence.claims import claim_of
from council_tui.engine.convergence.lexicon import language_of, lexicon_of
from council_tui.engine.convergence.question import question_of

THRESHOLD: float = (5**0.5 - 1) / 2

# In characters. A longer position is an essay, which agrees only with itself.
# Of a longer question, the two ends are read.
LONGEST_READ = 2_000

# Case tells 5 mW from 5 MW.
_UNIT = re.compile(r"\d ?([mMG][WbB])")

# The relation decides the band, and shared vocabulary the place within it.
_BANDS = {
    Relation.OPPOSED: (0.0, 0.15),
    Relation.DIFFERENT: (0.05, 0.45),
    Relation.CLOSE: (0.4, 0.58),
    Relation.SAME: (0.75, 1.0),
}


def similarity(a: str, b: str, question: str = "") -> float:
    """A symmetric number in 0..1. The positions agree when it reaches `THRESHOLD`."""
    a, b = sorted((a, b))
    (text_a, words_a), (text_b, words_b) = _plain(a), _plain(b)
    if not words_a or not words_b:
        return 0.0
    if text_a == text_b and _UNIT.findall(a) == _UNIT.findall(b):
        return 1.0
    if max(len(a), len(b)) > LONGEST_READ:
        return _score(Relation.DIFFERENT, words_a, words_b)

    if len(question) > LONGEST_READ:
        question = f"{question[: LONGEST_READ // 2]}\n{question[-LONGEST_READ // 2 :]}"
    lexicon = lexicon_of(language_of(a, b, question))
    asked = question_of(question, lexicon)
    first, second = claim_of(a, asked, lexicon), claim_of(b, asked, lexicon)
    found = relation(first, second, asked, lexicon)
    if found is not Relation.SAME and first.has_units and second.has_units:
        converted = (claim_of(text, asked, lexicon, base_units=True) for text in (a, b))
        if relation(next(converted), next(converted), asked, lexicon) is Relation.SAME:
            found = Relation.SAME
    return _score(found, first.vocabulary, second.vocabulary)


@lru_cache(maxsize=64)
def _plain(text: str) -> tuple[str, frozenset[str]]:
    """The text without case, emphasis or a full stop, and its words."""
    plain = " ".join(text.casefold().split()).strip("*_` ").rstrip(".。*_` ")
    return plain, frozenset(re.findall(r"[^\W_]+|[\u2200-\u27bf\U0001f300-\U0001faff]", plain))


def _score(found: Relation, a: Set[str], b: Set[str]) -> float:
    low, high = _BANDS[found]
    overlap = 2 * len(a & b) / (len(a) + len(b)) if a or b else 0
    return round(low + (high - low) * overlap, 4)
