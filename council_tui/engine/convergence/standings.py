"""Where a debate stands: each round's positions, and the result that they add up to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

from council_tui.common.text import counted, markdown_text, one_line
from council_tui.common.validation import Invalid, check_range
from council_tui.engine.convergence.camps import camps
from council_tui.engine.convergence.measure import THRESHOLD
from council_tui.engine.prompts import paragraphs

Ending = Literal["converged", "stalled", "out_of_rounds", "capped"]

NO_POSITION = "no position"
CAUTION = "Agreement is not correctness: models often give up a right answer to agree with their peers."
_ENDINGS: dict[Ending, str] = {
    "converged": "The positions converged in round {round}.",
    "stalled": "No agreement: nobody moved in round {round}.",
    "out_of_rounds": "No agreement after {rounds}.",
    "capped": "The cost cap stopped the debate in round {round}.",
}


@dataclass(frozen=True)
class Stand:
    """One seat's position in one round."""

    pid: str
    name: str
    position: str | None
    moved: bool = False
    carried: bool = False
    """Whether it stands from an earlier round, since the seat has not answered in this one."""


@dataclass(frozen=True)
class Camp:
    position: str | None
    pids: tuple[str, ...]

    @property
    def label(self) -> str:
        return one_line(self.position or NO_POSITION, 160)


@dataclass(frozen=True)
class Round:
    round: int
    stands: tuple[Stand, ...]
    matrix: tuple[tuple[float, ...], ...]
    similarity: float | None
    """That of the least similar pair; None until there are two positions."""
    camps: tuple[Camp, ...]

    def __post_init__(self) -> None:
        check_range("similarity", self.similarity, 0, 1)

    @property
    def converged(self) -> bool:
        speakers = sum(not stand.carried for stand in self.stands)
        return speakers >= 2 and self.similarity is not None and self.similarity >= THRESHOLD

    @property
    def dissenters(self) -> tuple[str, ...]:
        """All who are outside the largest camp, which is everyone if no camp leads."""
        sizes = [len(camp.pids) for camp in self.camps] + [0, 0]
        leaders = self.camps[0].pids if sizes[0] > sizes[1] else ()
        return tuple(stand.pid for stand in self.stands if stand.pid not in leaders)


def measure_round(number: int, stands: Sequence[Stand], similarity: Callable[[str, str], float]) -> Round:
    matrix = [[float(row is column) for column in stands] for row in stands]
    pairs = list(combinations(range(len(stands)), 2))
    for a, b in pairs:
        first, second = stands[a].position, stands[b].position
        matrix[a][b] = matrix[b][a] = similarity(first, second) if first and second else 0
    groups = (Camp(stands[camp[0]].position, tuple(stands[at].pid for at in camp)) for camp in camps(matrix))
    least = min((matrix[a][b] for a, b in pairs), default=None)
    return Round(number, tuple(stands), tuple(map(tuple, matrix)), least, tuple(groups))


@dataclass(frozen=True, kw_only=True)
class DebateResult:
    ending: Ending | None
    """None while the debate goes on."""
    round: int
    most_rounds: int
    similarity: float | None
    threshold: float = THRESHOLD
    blind_tally: tuple[Camp, ...]
    final_tally: tuple[Camp, ...]
    moved: tuple[str, ...]
    dissenters: tuple[str, ...]
    rounds: tuple[Round, ...]
    answered: int
    asked: int
    attendance: str
    summary: str = ""

    def __post_init__(self) -> None:
        check_range("similarity", self.similarity, 0, 1)
        if not self.rounds:
            raise Invalid("A debate has at least one round.")

    @property
    def headline(self) -> str:
        words = _ENDINGS[self.ending] if self.ending else "The debate was unfinished in round {round}."
        return words.format(round=self.round, rounds=counted(self.round, "round"))

    def markdown(self) -> str:
        return paragraphs(
            f"**{self.headline}**" + (f" {self.attendance}." if self.answered < self.asked else ""),
            self.summary,
            self._tallies(),
            f"Moved: {self._names(self.moved)}. Still dissenting: {self._names(self.dissenters)}.",
            f"*{CAUTION}*",
        )

    def recap(self, named: bool) -> str:
        tally = [
            f"- {camp.label} ({self._names(camp.pids) if named else counted(len(camp.pids), 'debater')})"
            for camp in self.final_tally
        ]
        return paragraphs(self.headline, "\n".join(tally), self.summary) if tally else ""

    def _tallies(self) -> str:
        columns = {"Blind, round 1": self.blind_tally}
        if self.round > 1:
            columns[f"Final, round {self.round}"] = self.final_tally
        rows = [[*columns], ["---"] * len(columns)]
        for place in range(max(map(len, columns.values()))):
            rows.append(
                [self._camp(tally[place]) if place < len(tally) else "" for tally in columns.values()]
            )
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)

    def _camp(self, camp: Camp) -> str:
        return f"**{len(camp.pids)}** · {markdown_text(camp.label)} ({self._names(camp.pids)})"

    def _names(self, pids: Sequence[str]) -> str:
        names = (stand.name for stand in self.rounds[-1].stands if stand.pid in pids)
        return markdown_text(", ".join(names)) or "nobody"
