"""Debate: a blind round, then rounds of rebuttal without names, until the positions measurably agree."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from string import ascii_uppercase

from council_tui.common.errors import UsageError
from council_tui.engine.anonymity import without_self_identification
from council_tui.engine.convergence.measure import THRESHOLD, similarity
from council_tui.engine.convergence.positions import can_answer, position_of, stated_position
from council_tui.engine.convergence.standings import DebateResult, Ending, Round, Stand, measure_round
from council_tui.engine.events import DebateConverged, DebateRoundStarted
from council_tui.engine.job import Job
from council_tui.engine.mode import (
    Call,
    Mode,
    NoResult,
    Run,
    attendance,
    nobody_answered,
    quoted_reply,
    together,
)
from council_tui.engine.prompts import paragraphs, prompt, quoted
from council_tui.engine.summing_up import plan_summary, sum_up
from council_tui.engine.transcript import Turn

_LONGEST_BARE_POSITION = 8
_LEAST_SEATS = 2
_POSITION_TOKENS = 80


def plan(job: Job) -> list[Call]:
    seats = len(job.seats)
    if seats < _LEAST_SEATS:
        raise UsageError("A debate needs two seats, since one has nobody to agree with. Add another.")
    calls = []
    for number in range(1, job.rounds + 1):
        task = _task(job, number, "Debater A", [])
        # Most debates that will agree have done so by the third round.
        likely, reads = number <= max(3, job.least_rounds), seats * (number > 1)
        calls += [Call(pid, "debate", task, number, reads=reads, likely=likely) for pid in job.seats_by_pid]
        calls += [replace(_ask_position(pid, number, ""), reads=1, likely=False) for pid in job.seats_by_pid]
    return calls + plan_summary(job)


async def run(run: Run) -> DebateResult:
    debate = _Debate(run)
    ending = None
    while ending is None:
        ending = await debate.play_round()
    result = debate.result(ending)
    if ending == "converged":
        run.emit(DebateConverged(result.round, result.similarity or 0))
    run.show(result)
    return replace(result, summary=await sum_up(run, debate.latest_replies()))


class _Debate:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._similarity = cache(lambda a, b: similarity(a, b, run.job.question))
        self._labels = {
            pid: f"Debater {letter}" for pid, letter in zip(run.participants, ascii_uppercase, strict=False)
        }
        self._rounds: list[Round] = []
        self._stands: dict[str, Stand] = {}
        self._last_lines: dict[str, str] = {}
        self._replies: dict[str, str] = {}
        self._turns: list[Turn] = []

    async def play_round(self) -> Ending | None:
        """Play the next round, and say whether it ends the debate."""
        job, number = self._run.job, len(self._rounds) + 1
        # A seat that gave no opening answer stays out. One that fails later is asked again.
        debaters = [pid for pid in self._labels if number == 1 or pid in self._stands]
        silent_before, replies = self._without_position(), self.latest_replies()
        self._stands = {pid: replace(stand, moved=False, carried=True) for pid, stand in self._stands.items()}
        self._turns = []
        self._run.emit(DebateRoundStarted(number))
        self._measure(number)
        turns = await together(self._argue(pid, number, replies) for pid in debaters)

        answered = [turn for turn in turns if turn.ok]
        if len(self._stands) >= _LEAST_SEATS and any(turn.state == "capped" for turn in self._turns):
            return "capped"
        if not answered:
            raise nobody_answered(turns)
        if len(self._stands) < _LEAST_SEATS:
            raise NoResult(f"Only {answered[0].who.name} answered, and a debate needs two. Retry the others.")
        if number >= job.least_rounds:
            if self._rounds[-1].converged:
                return "converged"
            moved = any(stand.moved for stand in self._stands.values())
            if number > 1 and not moved and self._without_position() == silent_before:
                return "stalled"
        return "out_of_rounds" if number >= job.rounds else None

    def latest_replies(self) -> list[str]:
        return [self._replies[pid] for pid in self._labels if pid in self._replies]

    def result(self, ending: Ending | None = None) -> DebateResult:
        last = self._rounds[-1]
        moved = {stand.pid for each in self._rounds for stand in each.stands if stand.moved}
        answered, asked = sum(not stand.carried for stand in last.stands), len(self._labels)
        return DebateResult(
            ending=ending,
            round=last.round,
            most_rounds=self._run.job.rounds,
            similarity=last.similarity,
            blind_tally=self._rounds[0].camps,
            final_tally=last.camps,
            moved=tuple(pid for pid in self._labels if pid in moved),
            dissenters=last.dissenters,
            rounds=tuple(self._rounds),
            answered=answered,
            asked=asked,
            attendance=attendance(answered, asked),
        )

    async def _argue(self, pid: str, number: int, replies: Sequence[str]) -> Turn:
        label = self._labels[pid]
        turn = await self._turn(Call(pid, "debate", _task(self._run.job, number, label, replies), number))
        if not turn.ok:
            return turn
        text = without_self_identification(turn.text, turn.who)
        reply = quoted_reply(turn, label, text)
        if (position := self._if_an_answer(position_of(turn.text))) is None:
            follow_up = await self._turn(_ask_position(pid, number, quoted("reply", text)))
            # A seat that only says its whole reply again has not named a position.
            echoed = follow_up.text == turn.text and len(turn.text.split()) > _LONGEST_BARE_POSITION
            heeded = follow_up.ok and not (follow_up.hit_limit or echoed)
            stated = stated_position(follow_up.text) if heeded else None
            if position := self._if_an_answer(stated):
                reply = quoted_reply(turn, label, f"{text}\n\nPosition: {position}")
        last_line = self._last_lines.get(pid)
        moved = bool(position and last_line and self._similarity(position, last_line) < THRESHOLD)
        if position:
            self._last_lines[pid] = position
        self._replies[pid], self._stands[pid] = reply, Stand(pid, turn.who.name, position, moved)
        self._measure(number)
        return turn

    async def _turn(self, call: Call) -> Turn:
        self._turns.append(turn := await self._run.turn(call))
        return turn

    def _measure(self, number: int) -> None:
        stands = [self._stands[pid] for pid in self._labels if pid in self._stands]
        self._rounds[number - 1 :] = [measure_round(number, stands, self._similarity)]
        self._run.show(self.result())

    def _if_an_answer(self, position: str | None) -> str | None:
        return position if position and can_answer(position, self._run.job.question) else None

    def _without_position(self) -> set[str]:
        return {pid for pid, stand in self._stands.items() if stand.position is None}


def _task(job: Job, number: int, label: str, replies: Sequence[str]) -> str:
    """Every debater gets the same text up to its own label, so that seats on one model share a cache."""
    remarks = [quoted("remark", remark) for before, remark in job.remarks if before <= number]
    request = prompt("debate.rebuttal", label=label) if number > 1 else prompt("debate.opening")
    return paragraphs(prompt("debate.remark") if remarks else "", *remarks, *replies, request)


def _ask_position(pid: str, number: int, reply: str) -> Call:
    task = paragraphs(reply, prompt("debate.ask_position"))
    return Call(pid, "position", task, number, limit=_POSITION_TOKENS, neutral=True)


def one_more_round(job: Job, played: int, remark: str = "") -> Job:
    """The job that adds a round to a debate which has ended."""
    remarks = (*job.remarks, (played + 1, remark)) if remark else job.remarks
    return replace(job, rounds=played + 1, least_rounds=played + 1, remarks=remarks, sum_up_by=None)


MODE = Mode(DebateResult, plan, run, blind=True, quorum=_LEAST_SEATS)
