"""The conversation as its events have built it. The screen, resume, export and `council ask` read this."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any, Literal

from council_tui.engine import events as ev
from council_tui.engine.job import Job
from council_tui.engine.provider import Request
from council_tui.engine.sizes import guessed_usage

State = Literal["queued", "loading", "reading", "retrying", "thinking", "writing", "done"] | ev.Failure


@dataclass(eq=False)
class Turn:
    """One model call."""

    key: ev.TurnKey
    who: ev.Participant
    fingerprint: str
    structured: bool = False
    state: State = "queued"
    detail: str = ""
    """What it waits for, or why it failed."""
    text: str = ""
    reasoning: str = ""
    request: Request | None = None
    """Exactly what was sent. It is not saved."""
    ending: ev.TurnDone | ev.TurnFailed | None = None

    @property
    def ok(self) -> bool:
        return self.state == "done"

    @property
    def running(self) -> bool:
        return self.ending is None

    @property
    def hit_limit(self) -> bool:
        return isinstance(self.ending, ev.TurnDone) and self.ending.stop_reason == "length"

    @property
    def reusable(self) -> bool:
        return self.ok or (isinstance(self.ending, ev.TurnFailed) and self.ending.passed_over)


@dataclass(eq=False)
class Exchange:
    """One question and all that came of it, over however many runs."""

    job: Job
    started_at: str
    participants: dict[str, ev.Participant] = field(default_factory=dict)
    turns: dict[ev.TurnKey, Turn] = field(default_factory=dict)
    """In the order in which the mode asked for them."""
    notices: list[str] = field(default_factory=list)
    result: Any = None
    """The mode's result, or as much of it as there is."""
    has_outcome: bool = False
    """Whether `result` is final."""
    done: ev.Done | None = None
    cost_usd: Decimal | None = Decimal(0)
    """All that was charged, for turns since retried too. None if a price is unknown."""
    cost_estimated: bool = False
    used: set[ev.TurnKey] = field(default_factory=set)
    """The turns that the latest run made or reused."""
    earlier: "Exchange | None" = None
    """As it was when it last had an outcome, so that a run which fails to better it takes nothing away."""

    @property
    def running(self) -> bool:
        return self.done is None

    @property
    def best(self) -> "Exchange":
        """Itself, unless running it again has taken its outcome away."""
        return self if self.has_outcome else self.earlier or self

    @property
    def unfinished(self) -> bool:
        """Whether continuing it would call a model."""
        return self.done is not None and self.done.status != "ok"

    @property
    def obstacles(self) -> list[ev.TurnKey]:
        """What to forget in order to continue: the turns that are why there is no result."""
        if self.done is None or self.done.status not in ("failed", "capped"):
            return []
        blamed = self.done.blamed
        return [
            key for key, turn in self.turns.items() if not turn.ok or (turn.structured and key.pid in blamed)
        ]


@dataclass(eq=False)
class Transcript:
    exchanges: list[Exchange] = field(default_factory=list)
    current: Exchange | None = None
    """The exchange that is running."""
    speaking: dict[str, Turn] = field(default_factory=dict)
    """Each pid's running turn."""
    by_job_id: dict[str, Exchange] = field(default_factory=dict)

    @property
    def cost_usd(self) -> Decimal | None:
        return total(exchange.cost_usd for exchange in self.exchanges)


def total(amounts: Iterable[Decimal | None]) -> Decimal | None:
    """The sum, which is unknown if any part is."""
    whole = Decimal(0)
    for amount in amounts:
        if amount is None:
            return None
        whole += amount
    return whole


def apply(transcript: Transcript, event: ev.Event) -> None:
    """Fold one event in. One that belongs to nothing, as in a damaged log, is passed over."""
    exchange, speaking = transcript.current, transcript.speaking
    if isinstance(event, ev.CouncilStarted):
        _start(transcript, event)
        return
    if exchange is None:
        return
    match event:
        case ev.Token() if turn := speaking.get(event.pid):
            turn.text += event.text
            turn.state = "writing"
        case ev.Reasoning() if turn := speaking.get(event.pid):
            turn.reasoning += event.text
            turn.state = "thinking"
        case ev.TurnStatus() if turn := speaking.get(event.pid):
            turn.state, turn.detail, turn.request = event.state, event.detail, event.request or turn.request
        case ev.TurnStarted() if who := exchange.participants.get(event.pid):
            key = ev.TurnKey(event.pid, event.phase, event.round)
            speaking[event.pid] = Turn(key, who, event.fingerprint, event.structured)
            _use(exchange, speaking[event.pid])
        case ev.TurnReused() if turn := exchange.turns.get(ev.TurnKey(event.pid, event.phase, event.round)):
            _use(exchange, turn)
        case ev.TurnDone() | ev.TurnFailed() if turn := speaking.pop(event.pid, None):
            _end(exchange, turn, event)
        case ev.Notice():
            exchange.notices.append(event.message)
        case ev.ResultUpdated():
            exchange.result = event.result
        case ev.RoundDone():
            exchange.result, exchange.has_outcome = event.result, True
            exchange.turns = {key: turn for key, turn in exchange.turns.items() if key in exchange.used}
        case ev.Done():
            while speaking:
                turn = speaking.popitem()[1]
                _end(exchange, turn, interruption(turn))
            exchange.done, transcript.current = event, None


INTERRUPTED = ev.Done("interrupted", "The run was interrupted.")
"""Apply this after the last event of a log: it ends a run that never ended, and is otherwise ignored."""


def _start(transcript: Transcript, event: ev.CouncilStarted) -> None:
    apply(transcript, INTERRUPTED)
    if (exchange := transcript.by_job_id.get(event.job.id)) is None:
        exchange = transcript.by_job_id[event.job.id] = Exchange(event.job, event.at)
        transcript.exchanges.append(exchange)
    if exchange.has_outcome:
        exchange.earlier = replace(exchange, turns=dict(exchange.turns), earlier=None)
    for key in event.forgotten:
        exchange.turns.pop(key, None)
    exchange.job, exchange.participants = event.job, {who.pid: who for who in event.participants}
    exchange.notices, exchange.used = [], set()
    exchange.result, exchange.has_outcome, exchange.done = None, False, None
    transcript.current = exchange


def _use(exchange: Exchange, turn: Turn) -> None:
    exchange.turns.pop(turn.key, None)
    exchange.turns[turn.key] = turn
    exchange.used.add(turn.key)


def _end(exchange: Exchange, turn: Turn, ending: ev.TurnDone | ev.TurnFailed) -> None:
    turn.ending, turn.text, turn.reasoning = ending, ending.text, ending.reasoning
    if isinstance(ending, ev.TurnDone):
        turn.state, turn.detail = "done", ""
    else:
        turn.state, turn.detail = ending.state, ending.message
    exchange.cost_usd = total((exchange.cost_usd, ending.cost_usd))
    exchange.cost_estimated |= ending.estimated and turn.who.metered


def interruption(turn: Turn) -> ev.TurnFailed:
    """The ending of a turn whose process died, so that what it cost was never learnt."""
    return ev.TurnFailed(
        **turn.key._asdict(),
        text=turn.text,
        reasoning=turn.reasoning,
        message="Interrupted before it finished.",
        state="interrupted",
        passed_over=False,
        cost_usd=live_cost(turn),
        estimated=True,
    )


def live_cost(turn: Turn) -> Decimal | None:
    """What an unfinished turn has cost so far, by estimate."""
    if not turn.who.metered or turn.state in ("queued", "retrying"):
        return Decimal(0)
    usage = guessed_usage(turn.request, turn.text + turn.reasoning)
    return turn.who.price.cost(usage) if turn.who.price else None
