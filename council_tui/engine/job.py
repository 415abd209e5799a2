"""What a council is asked to do."""

from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from council_tui.common import limits
from council_tui.common.errors import UsageError
from council_tui.common.ids import new_id
from council_tui.common.text import clean_block
from council_tui.common.validation import tidy
from council_tui.documents.document import Document
from council_tui.engine.domains import Domain
from council_tui.engine.rubrics import Rubric
from council_tui.engine.seats import Seat

DEFAULT_ROUNDS = 4


@dataclass(frozen=True, kw_only=True)
class Job:
    """A question, its seats and its mode. Each mode reads its own options and ignores the rest."""

    OMITS_NONE = True

    question: str
    seats: tuple[Seat, ...]
    mode: str = "roundtable"
    documents: tuple[Document, ...] = field(default=(), repr=False)
    send_pdf: bool = False
    safe: bool = False
    max_tokens: int | None = None
    repeats: str | None = None
    """The id of the job that this one asks afresh. That one, and all since, are left out of its history."""
    swaps: tuple[tuple[str, str], ...] = ()
    """Pids, each with the provider/model that takes its place when the job runs again."""

    # Debate
    rounds: int = DEFAULT_ROUNDS
    least_rounds: int = 1
    """Neither agreement nor a stall ends the debate before this round."""
    remarks: tuple[tuple[int, str], ...] = ()
    """What the user says to the debaters, each before the round with its number."""
    sum_up_by: str | None = None
    """The pid of the seat that sums up a Debate or a Roundtable."""

    # Panel
    judge: Seat | None = None
    review: Literal["chair", "peers"] = "chair"
    rubric: Rubric | None = None
    both_orders: bool = False

    # Decision
    domain: Domain | None = None
    context: str = ""
    claim: str = ""
    options: tuple[str, ...] = ()
    oracle: Seat | None = None
    resolve_by: date | None = None
    user_score: float | None = None
    """The user's own probability for the claim, from 0 to 100. No model sees it."""

    # Fixed at the first run, so that running again makes the same requests.
    id: str = field(default_factory=new_id)
    """Also the seed of every shuffle."""
    reply_limit: int | None = None

    def __post_init__(self) -> None:
        if len(self.question) + len(self.context) + len(self.claim) > limits.QUESTION_CHARACTERS:
            raise UsageError(
                f"The question is over {limits.QUESTION_CHARACTERS:,} characters. "
                "Attach the long part as a file."
            )
        tidy(self, clean_block, "question", "context", "claim")
        object.__setattr__(self, "seats", tuple(seat for seat in self.seats if seat.enabled))
        if not self.question:
            raise UsageError("The question is empty. Type what the council should consider.")
        if not self.seats:
            raise UsageError("No seat is switched on. Add one, such as ollama/llama3.2.")
        _within("seats", len(self.seats), 1, limits.SEATS)
        _within("rounds", self.rounds, 1, limits.ROUNDS)
        _within("attachments", len(self.documents), 0, limits.ATTACHMENTS)
        if self.max_tokens is not None:
            _within("tokens in a reply", self.max_tokens, 1, limits.REPLY_TOKENS)

    @property
    def seats_by_pid(self) -> dict[str, Seat]:
        return {f"p{number}": seat for number, seat in enumerate(self.seats, 1)}


def _within(what: str, count: int, least: int, most: int) -> None:
    if not least <= count <= most:
        raise UsageError(f"The number of {what} is {count:,}. Make it between {least} and {most:,}.")
