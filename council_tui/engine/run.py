"""One pass of a mode over a job. Turns that an earlier pass finished are reused."""

from collections.abc import Callable, Mapping, Sequence
from hashlib import sha256

from council_tui.common.validation import to_json
from council_tui.engine.briefing import Briefing
from council_tui.engine.events import (
    Event,
    Notice,
    Participant,
    ResultUpdated,
    TurnKey,
    TurnReused,
    TurnStarted,
)
from council_tui.engine.ledger import Ledger
from council_tui.engine.mode import Call, Mode, NoResult, Result
from council_tui.engine.provider import Provider
from council_tui.engine.transcript import Exchange, Turn
from council_tui.engine.turn import LiveTurn


class _Pass:
    def __init__(self, briefing: Briefing, earlier: Mapping[TurnKey, Turn]) -> None:
        self.job = briefing.job
        self.participants: Mapping[str, Participant] = {
            pid: speaker.who for pid, speaker in briefing.speakers.items()
        }
        self._briefing, self._earlier = briefing, earlier
        self._told: set[str] = set()

    def emit(self, event: Event) -> None:
        """A rehearsal reports nothing."""

    def notice(self, message: str) -> None:
        if message not in self._told:
            self._told.add(message)
            self.emit(Notice(message))

    def show(self, result: Result) -> None:
        self.emit(ResultUpdated(self.job.mode, result))

    def _look_back(self, call: Call) -> tuple[TurnKey, str, Turn | None]:
        """The call's key and fingerprint, and the earlier turn that can stand for it."""
        key = TurnKey(call.pid, call.phase, call.round)
        asked = (self.participants[call.pid].seat, self._briefing.question, call.task, call.schema)
        fingerprint = sha256(to_json(asked).encode()).hexdigest()[:16]
        turn = self._earlier.get(key)
        return key, fingerprint, turn if turn and turn.reusable and turn.fingerprint == fingerprint else None


class LiveRun(_Pass):
    def __init__(
        self,
        briefing: Briefing,
        exchange: Exchange,
        providers: Mapping[str, Provider],
        ledger: Ledger,
        report: Callable[[Event], None],
    ) -> None:
        super().__init__(briefing, exchange.turns)
        self._exchange, self._providers, self._ledger, self._report = exchange, providers, ledger, report
        self.speaking: dict[str, LiveTurn] = {}

    def emit(self, event: Event) -> None:
        self._report(event)

    async def turn(self, call: Call) -> Turn:
        key, fingerprint, finished = self._look_back(call)
        if finished:
            self.emit(TurnReused(*key))
            return finished
        provider = self._providers[self.participants[call.pid].provider]
        live = LiveTurn(call, provider, self._briefing, self._ledger, self._report, self.notice)
        self.emit(TurnStarted(*key, fingerprint, structured=call.schema is not None))
        self.speaking[call.pid] = live
        try:
            await live.take()
        finally:
            del self.speaking[call.pid]
        return self._exchange.turns[key]


class _NewCall(Exception):
    pass


class _Rehearsal(_Pass):
    """Goes as far as the finished turns reach, and calls nothing."""

    def __init__(self, briefing: Briefing, earlier: Mapping[TurnKey, Turn]) -> None:
        super().__init__(briefing, earlier)
        self.reused: set[TurnKey] = set()
        self.new: set[tuple[str, int]] = set()

    async def turn(self, call: Call) -> Turn:
        key, _, finished = self._look_back(call)
        if finished is None:
            self.new.add((call.phase, call.round))
            raise _NewCall
        self.reused.add(key)
        return finished


async def calls_left(mode: Mode, briefing: Briefing, earlier: Mapping[TurnKey, Turn]) -> Sequence[Call]:
    """The planned calls that may still be made, given the turns that are already there."""
    if not earlier:
        return briefing.plan
    rehearsal = _Rehearsal(briefing, earlier)
    try:
        await mode.run(rehearsal)
    except* (_NewCall, NoResult):
        pass
    if not rehearsal.new:
        return []
    plan = briefing.plan
    first = next((index for index, call in enumerate(plan) if (call.phase, call.round) in rehearsal.new), 0)
    return [
        call
        for call in plan[first:]
        if call.stand_ins or TurnKey(call.pid, call.phase, call.round) not in rehearsal.reused
    ]
