"""The model-labelled pairs in `pairs/`. A line is `? question`, or `same|differ | kind | a | b`."""

from pathlib import Path
from typing import NamedTuple

BATCHES = sorted((Path(__file__).parent / "pairs").glob("*.txt"))


class Pair(NamedTuple):
    question: str
    same: bool
    kind: str
    a: str
    b: str


def read_pairs(path):
    pairs, question = [], ""
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("?"):
            question = line[1:].strip()
        else:
            label, kind, a, b = line.split(" | ")
            pairs.append(Pair(question, {"same": True, "differ": False}[label], kind, a, b))
    return pairs
