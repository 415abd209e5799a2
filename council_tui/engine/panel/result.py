"""A Panel's result, whole or as far as it got."""

from dataclasses import dataclass, field
from typing import Literal

from council_tui.common.text import markdown_text
from council_tui.documents.quotations import Quotation
from council_tui.engine.panel.entries import tally
from council_tui.engine.panel.ranking import Pair, Placing, Review
from council_tui.engine.prompts import paragraphs
from council_tui.engine.rubrics import TOP_SCORE


@dataclass(frozen=True, kw_only=True)
class PanelResult:
    answer: str = ""
    ranking: tuple[Placing, ...] = ()
    order: str = ""
    """The ranking as `A > D = B > C`."""
    rubric: str = ""
    criteria: dict[str, str] = field(default_factory=dict)
    """Each key of `scores`, with its name."""
    review: Literal["chair", "peers"] = "chair"
    passes: int = 0
    """In how many orders the answers were scored."""
    flipped: tuple[Pair, ...] = ()
    chair: str | None = None
    """The pid of the seat that wrote `answer` from the others'. None if `answer` is one seat's own."""
    chair_name: str = ""
    answered: int = 0
    asked: int = 0
    attendance: str = ""
    notes: tuple[str, ...] = ()
    """What a reader must know to trust the result."""
    quotations: tuple[Quotation, ...] = ()
    cut_short: bool = False

    @property
    def top_total(self) -> int:
        return TOP_SCORE * len(self.criteria)

    @property
    def scorers(self) -> list[str]:
        return list(dict.fromkeys(review.name for each in self.ranking for review in each.reviews))

    @property
    def caveats(self) -> list[str]:
        return [*([f"{self.attendance}."] if self.answered < self.asked else []), *self.notes]

    def reviewer(self, review: Review) -> str:
        """What tells a review from the others of the same answer."""
        parts = [review.name if self.review == "peers" else "", "reversed" if review.round == 2 else ""]
        return ", ".join(filter(None, parts))

    def markdown(self) -> str:
        caveats = [f"*{markdown_text(caveat)}*" for caveat in self.caveats]
        if not self.ranking:
            return paragraphs(*caveats, self._answer())
        byline = f"*Chaired by {markdown_text(self.chair_name)}.*" if self.chair else ""
        return paragraphs(
            self._answer(), f"**Ranking: {self.order}**", self._table(), self._reasons(), *caveats, byline
        )

    def recap(self, named: bool) -> str:
        return self.answer

    def _answer(self) -> str:
        return paragraphs(
            self.answer,
            "*The answer reached the reply limit.*" if self.cut_short else "",
            "\n".join(f"- {markdown_text(each.summary)}" for each in self.quotations),
        )

    def _table(self) -> str:
        rows = [
            ["Rank", "Label", "Seat", *self.criteria.values(), f"Total of {self.top_total}"],
            ["--:", "---", "---", *["--:"] * (len(self.criteria) + 1)],
            *(
                [str(cell) for cell in (each.rank, each.label, each.name, *each.scores.values(), each.total)]
                for each in self.ranking
            ),
        ]
        return "\n".join(f"| {' | '.join(map(markdown_text, row))} |" for row in rows)

    def _reasons(self) -> str:
        lines: list[str] = []
        for placing in self.ranking:
            said = [(self.reviewer(review), review.reason) for review in placing.reviews if review.reason]
            if placing.quotations:
                said.append(("", f"Quotations: {tally(placing.quotations)}."))
            lines += (
                f"- **{placing.label}** {markdown_text(f'({by}) {words}' if by else words)}"
                for by, words in said
            )
        return "\n".join(lines)
