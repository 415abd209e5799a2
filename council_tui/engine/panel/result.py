"""A Panel's result, whole or as far as it got."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from council_tui.common.text import markdown_table, markdown_text
from council_tui.common.validation import Invalid, check_range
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

    def __post_init__(self) -> None:
        for placing in self.ranking:
            if placing.scores.keys() != self.criteria.keys():
                raise Invalid("The scores are not those of the rubric's criteria.")
            for key, score in placing.scores.items():
                check_range(key, score, 0, TOP_SCORE)
            check_range("total", placing.total, 0, self.top_total)

    @property
    def top_total(self) -> int:
        return TOP_SCORE * len(self.criteria)

    @property
    def scorers(self) -> list[str]:
        return list(dict.fromkeys(review.name for each in self.ranking for review in each.reviews))

    @property
    def caveats(self) -> list[str]:
        return [*([f"{self.attendance}."] if self.answered < self.asked else []), *self.notes]

    @cached_property
    def scoreboard(self) -> str:
        """The ranking, its caveats, the reasons and every score, as Markdown."""
        caveats = (f"*{markdown_text(caveat)}*" for caveat in self.caveats)
        if not self.ranking:
            return paragraphs(*caveats)
        head = ("Rank", "Label", "Seat", *self.criteria.values(), "Total")
        rows = (
            (each.rank, each.label, each.name, *each.scores.values(), each.total) for each in self.ranking
        )
        return paragraphs(
            f"**{self.order}**, scored by {markdown_text(', '.join(self.scorers))}",
            "\n".join(map(self._verdict, self.ranking)),
            *caveats,
            markdown_table(head, rows),
        )

    def markdown(self) -> str:
        answer = paragraphs(
            self.answer,
            "*The answer reached the reply limit.*" if self.cut_short else "",
            "\n".join(f"- {markdown_text(each.summary)}" for each in self.quotations),
        )
        if self.chair is None:
            return paragraphs(self.scoreboard, answer)
        return paragraphs(answer, f"*Chaired by {markdown_text(self.chair_name)}.*", "---", self.scoreboard)

    def recap(self, named: bool) -> str:
        return self.answer

    def _verdict(self, placing: Placing) -> str:
        """A list item. Several reviews each get a line, with their scorer and their own total."""
        item = f"- **{placing.label} · {markdown_text(placing.name)} · {placing.total} of {self.top_total}.**"
        several = self.review == "peers" or self.passes > 1
        lines = [markdown_text(self._signed(each) if several else each.reason) for each in placing.reviews]
        if placing.quotations:
            lines.append(f"Quotations: {tally(placing.quotations)}.")
        return ("\n  - " if several else " ").join(filter(None, (item, *lines)))

    def _signed(self, review: Review) -> str:
        order = " in reverse order" if review.round == 2 else ""
        return f"Scored {review.total} by {review.name}{order}. {review.reason}"
