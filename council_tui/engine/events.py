"""Everything that a council reports. The names and fields are public: SPEC.md lists them."""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, ClassVar, Literal, NamedTuple, get_args

from council_tui.common.validation import fields_of
from council_tui.documents.quotations import Quotation
from council_tui.engine.job import Job
from council_tui.engine.prices import Price, Usage
from council_tui.engine.provider import Request, Retention, StopReason
from council_tui.engine.seats import Seat

Failure = Literal["failed", "cut off", "stopped", "interrupted", "capped"]
Status = Literal["ok", "failed", "declined", "capped", "cancelled", "interrupted"]


class TurnKey(NamedTuple):
    pid: str
    phase: str
    round: int


@dataclass(frozen=True)
class Participant:
    """A seat in one role of one run, as safe mode has left it."""

    pid: str
    provider: str
    model: str
    name: str
    seat: Seat
    host: str
    data_retention: Retention
    price: Price | None
    downgraded: bool = False

    @property
    def metered(self) -> bool:
        return self.price is None or not self.price.free


@dataclass(frozen=True)
class Timing:
    """Seconds. All but `load` count from the start of the turn, its wait in a queue included."""

    total: float = 0
    first_token: float | None = None
    load: float | None = None
    tokens_a_second: float | None = None


@dataclass(frozen=True)
class CouncilStarted:
    event: ClassVar = "council_started"
    mode: str
    participants: tuple[Participant, ...]
    job: Job
    """A job whose id was seen before runs again, and reuses its finished turns."""
    at: str
    forgotten: tuple[TurnKey, ...] = ()


@dataclass(frozen=True)
class MeteredSeat:
    name: str
    provider: str
    model: str
    host: str
    data_retention: Retention
    price: Price | None
    likely_usd: Decimal | None
    worst_case_usd: Decimal | None


@dataclass(frozen=True)
class Estimate:
    """What a run may cost. The gate is shown it, and it is an event when the run does not start."""

    event: ClassVar = "cost_gate"
    seats: tuple[MeteredSeat, ...]
    worst_case_usd: Decimal | None
    likely_usd: Decimal | None
    least_cap_usd: Decimal | None
    """The smallest cap that lets the run start: the worst case of the fewest calls that give a result."""
    hosts: tuple[str, ...]
    retention: dict[str, Retention]
    """The weakest promise of each host that receives the text."""
    files: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()
    free_seats: int = 0
    """How many seats would run if only the free ones did; 0 if they cannot run alone."""


@dataclass(frozen=True)
class TurnStarted:
    event: ClassVar = "participant_turn_started"
    pid: str
    phase: str
    round: int
    fingerprint: str
    """Equal for equal requests, so that a finished turn can be reused."""
    structured: bool = False
    """Whether the reply is JSON for the mode to read, not prose for a person."""


@dataclass(frozen=True)
class TurnStatus:
    event: ClassVar = "participant_status"
    pid: str
    state: Literal["queued", "loading", "reading", "retrying"]
    detail: str = ""
    request: Request | None = field(default=None, repr=False)


@dataclass(slots=True)
class Token:
    event: ClassVar = "token"
    pid: str
    text: str


@dataclass(slots=True)
class Reasoning:
    event: ClassVar = "reasoning"
    pid: str
    text: str


@dataclass(frozen=True, kw_only=True)
class TurnEnding:
    pid: str
    phase: str
    round: int
    text: str = ""
    reasoning: str = ""
    usage: Usage = field(default_factory=Usage)
    cost_usd: Decimal | None = Decimal(0)
    estimated: bool = False
    """Whether usage and cost are our estimate, since the host reported none."""
    timing: Timing = field(default_factory=Timing)


@dataclass(frozen=True, kw_only=True)
class TurnDone(TurnEnding):
    event: ClassVar = "participant_turn_done"
    stop_reason: StopReason
    quotations: tuple[Quotation, ...] = ()


@dataclass(frozen=True, kw_only=True)
class TurnFailed(TurnEnding):
    event: ClassVar = "participant_error"
    message: str
    state: Failure = "failed"
    passed_over: bool = True
    """Whether the run went on without this turn. Running again then does so too, unless it is retried."""


@dataclass(frozen=True)
class TurnReused:
    event: ClassVar = "participant_turn_reused"
    pid: str
    phase: str
    round: int


@dataclass(frozen=True)
class Notice:
    event: ClassVar = "notice"
    message: str


@dataclass(frozen=True)
class DebateRoundStarted:
    event: ClassVar = "debate_round_started"
    round: int


@dataclass(frozen=True)
class DebateConverged:
    event: ClassVar = "debate_converged"
    round: int
    similarity: float


@dataclass(frozen=True)
class ResultUpdated:
    """The result so far, as a gauge or a scoreboard shows it. Its type is the mode's own."""

    event: ClassVar = "result_updated"
    mode: str
    result: Any


@dataclass(frozen=True)
class RoundDone:
    event: ClassVar = "round_done"
    mode: str
    result: Any


@dataclass(frozen=True)
class Done:
    event: ClassVar = "done"
    status: Status
    message: str = ""
    cost_usd: Decimal | None = Decimal(0)
    seconds: float = 0
    result: Any = field(default=None, repr=False)
    blamed: tuple[str, ...] = ()
    """With no result: the pids whose JSON arrived whole, and could not be used."""


Event = (
    CouncilStarted
    | Estimate
    | TurnStarted
    | TurnStatus
    | Token
    | Reasoning
    | TurnDone
    | TurnFailed
    | TurnReused
    | Notice
    | DebateRoundStarted
    | DebateConverged
    | ResultUpdated
    | RoundDone
    | Done
)
EVENTS: dict[str, type[Event]] = {kind.event: kind for kind in get_args(Event)}


def record_of(event: Event) -> dict[str, Any]:
    """The event as it is printed, sent and saved: pass it to `to_json`."""
    return {"event": event.event, **fields_of(event)}
