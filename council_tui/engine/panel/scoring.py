"""Having the answers scored, by one judge or by the seats themselves, in one order or both."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from council_tui.engine.mode import Call, Run
from council_tui.engine.panel.entries import Entry, lettered, presented
from council_tui.engine.panel.ranking import Review, rounded, same_model
from council_tui.engine.panel.sheet import Sheet
from council_tui.engine.prompts import paragraphs
from council_tui.engine.rubrics import Rubric
from council_tui.engine.structured import ask_for

_MENTION = re.compile(r"(?<=\b[Rr]esponse )[A-Z]\b")


def score_call(pid: str, sheet: Sheet, answers: str, round: int, bounded: bool = False) -> Call:
    task, schema = paragraphs(answers, sheet.instructions), sheet.schema(bounded)
    return Call(pid, "score", task, round, schema, sheet.reply_tokens, neutral=True, closing=True)


@dataclass
class Scoring:
    run: Run
    rubric: Rubric
    reviews: dict[str, dict[tuple[str, int], Review]] = field(default_factory=dict)
    """By the answer's label, then by scorer and round."""
    faults: dict[tuple[str, int], str] = field(default_factory=dict)
    """Why a scorer gave no scores in a round."""

    async def score(self, pid: str, entries: Sequence[Entry], round: int = 1) -> bool:
        """Have one seat score these answers, in this order. False if it gave no usable scores."""
        scorer, shown = self.run.participants[pid], lettered(entries)
        sheet = Sheet(self.rubric, list(shown))
        call = score_call(pid, sheet, presented(entries), round, scorer.data_retention == "local")
        answer = await ask_for(self.run, call, sheet.read)
        if answer.value is None:
            self.faults[pid, round] = answer.reason
            return False
        for letter, marks in answer.value.items():
            entry = shown[letter]
            self.reviews.setdefault(entry.label, {})[pid, round] = Review(
                pid,
                scorer.name,
                round,
                {key: rounded(score) for key, score in marks.scores.items()},
                rounded(sum(marks.scores.values())),
                _relabelled(marks.reason, shown),
                same_model(scorer, entry.turn.who),
            )
        return True

    def by_label(self) -> dict[str, list[Review]]:
        """In a fixed order, so that the result does not depend on which scorer was quickest."""
        return {label: [own[key] for key in sorted(own)] for label, own in self.reviews.items()}


def _relabelled(reason: str, shown: Mapping[str, Entry]) -> str:
    """A scorer's own letters, turned into those of the scoreboard."""
    return _MENTION.sub(lambda letter: shown[letter[0]].label if letter[0] in shown else letter[0], reason)
