"""The answers as a judge meets them: shuffled, labelled and without names."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase as LABELS

from council_tui.documents.quotations import Quotation
from council_tui.engine.anonymity import without_self_identification
from council_tui.engine.events import TurnDone
from council_tui.engine.mode import quoted_reply
from council_tui.engine.prompts import paragraphs, prompt, quoted
from council_tui.engine.transcript import Turn

_FINDINGS = {"found": "found", "elsewhere": "found on another page", "missing": "not found"}
_MOST_FAULTS_TOLD = 3
CHECK_CHARACTERS = 600
"""About the most that the check of one answer's quotations adds to a prompt."""


@dataclass(frozen=True, eq=False)
class Entry:
    label: str
    turn: Turn
    text: str
    """The answer without its self-identification."""

    @property
    def pid(self) -> str:
        return self.turn.who.pid

    @property
    def quotations(self) -> tuple[Quotation, ...]:
        return quotations_of(self.turn)


def blinded(answers: Sequence[Turn], seed: str) -> list[Entry]:
    shuffled = random.Random(seed).sample(list(answers), len(answers))
    return [
        Entry(label, turn, without_self_identification(turn.text, turn.who))
        for label, turn in zip(LABELS, shuffled, strict=False)
    ]


def others_of(entry: Entry, entries: Sequence[Entry]) -> list[Entry]:
    """What a peer scores. Over all the peers, each answer stands in each place exactly once."""
    at = entries.index(entry)
    return [*entries[at + 1 :], *entries[:at]]


def lettered(entries: Sequence[Entry]) -> dict[str, Entry]:
    """Whatever the order, a judge reads A first: it may favour a letter as well as a place."""
    return dict(zip(LABELS, entries, strict=False))


def presented(entries: Sequence[Entry]) -> str:
    blocks = []
    for letter, entry in lettered(entries).items():
        label = prompt("panel.label", label=letter)
        blocks.append(quoted_reply(entry.turn, label, entry.text))
        if entry.quotations:
            faults = [each.summary for each in entry.quotations if each.status != "found"]
            lines = [prompt("panel.quotations", tally=tally(entry.quotations)), *faults[:_MOST_FAULTS_TOLD]]
            blocks.append(quoted("quotation_check", "\n".join(lines), label))
    return paragraphs(*blocks)


def quotations_of(turn: Turn) -> tuple[Quotation, ...]:
    return turn.ending.quotations if isinstance(turn.ending, TurnDone) else ()


def tally(quotations: Sequence[Quotation]) -> str:
    """`2 found, 1 not found`."""
    counts = Counter[str](each.status for each in quotations)
    return ", ".join(f"{counts[status]} {words}" for status, words in _FINDINGS.items() if counts[status])
