"""One pass of a mode over a job. Turns that an earlier pass finished are reused."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from hashlib import sha256

from council_tui.common.validation import to_json
from council_tui.engine.bill import Bill
from council_tui.engine.briefing import Briefing
from council_tui.engine.estimate import Pricing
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
from council_tui.engine.transcript import Transcript, Turn
from council_tui.engine.turn import LiveTurn


class _Pass:
    def __init__(self, briefing: Briefing) -> None:
        self.job = briefing.job
        self.participants: Mapping[str, Participant] = {
            pid: speaker.who for pid, speaker in briefing.speakers.items()
        }
        self._briefing = briefing
        self._told: set[str] = set()

    def emit(self, event: Event) -> None:
        """A rehearsal reports nothing."""

    def notice(self, message: str) -> None:
        if message not in self._told:
            self._told.add(message)
            self.emit(Notice(message))

    def show(self, result: Result) -> None:
        self.emit(ResultUpdated(self.job.mode, result))

    def _look_back(self, call: Call, earlier: Mapping[TurnKey, Turn]) -> tuple[str, Turn | None]:
        """The call's fingerprint, and the earlier turn that can stand for it."""
        briefing, seat = self._briefing, self.participants[call.pid].seat
        asked = (seat, briefing.question, call.task, call.schema, *briefing.document_ids)
        fingerprint = sha256(to_json(asked).encode()).hexdigest()[:16]
        turn = earlier.get(call.key)
        return fingerprint, turn if turn and turn.reusable and turn.fingerprint == fingerprint else None


class LiveRun(_Pass):
    def __init__(
        self,
        briefing: Briefing,
        transcript: Transcript,
        providers: Mapping[str, Provider],
        pricing: Pricing,
        ledger: Ledger,
        report: Callable[[Event], None],
    ) -> None:
        super().__init__(briefing)
        self._transcript, self._providers, self._report = transcript, providers, report
        self._pricing, self._ledger = pricing, ledger
        self.speaking: dict[str, LiveTurn] = {}

    def emit(self, event: Event) -> None:
        self._report(event)

    async def turn(self, call: Call) -> Turn:
        turns = self._transcript.by_job_id[self.job.id].turns
        fingerprint, finished = self._look_back(call, turns)
        if finished:
            self.emit(TurnReused(*call.key))
            return finished
        speaker = self._briefing.speakers[call.pid]
        provider, bill = (
            self._providers[speaker.who.provider],
            Bill(call, speaker, self._pricing, self._ledger),
        )
        live = self.speaking[call.pid] = LiveTurn(
            call, provider, self._briefing, bill, self._report, self.notice
        )
        try:
            await live.take(TurnStarted(*call.key, fingerprint, structured=call.schema is not None))
        finally:
            del self.speaking[call.pid]
        return turns[call.key]


class _NewCall(Exception):
    pass


class _Rehearsal(_Pass):
    """Goes as far as the finished turns reach, and calls nothing."""

    def __init__(self, briefing: Briefing, earlier: Mapping[TurnKey, Turn]) -> None:
        super().__init__(briefing)
        self._earlier = earlier
        self.reused: set[TurnKey] = set()
        self.new: set[TurnKey] = set()

    async def turn(self, call: Call) -> Turn:
        _, finished = self._look_back(call, self._earlier)
        if finished is None:
            self.new.add(call.key)
            raise _NewCall
        self.reused.add(call.key)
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
    new, reused = rehearsal.new, rehearsal.reused
    steps = {(key.phase, key.round) for key in new}
    left: list[Call] = []
    reached, previous = False, dict[tuple[str, int], TurnKey]()
    for call in briefing.plan:
        reached = reached or (call.phase, call.round) in steps
        # A repair or a follow-up comes straight after its call, so the rehearsal would have met it.
        needless = not call.likely and call.key not in new and previous.get((call.pid, call.round)) in reused
        previous[call.pid, call.round] = call.key
        if reached and (call.stand_ins or not (needless or call.key in reused)):
            left.append(replace(call, likely=True) if call.key in new and not call.stand_ins else call)
    return left
