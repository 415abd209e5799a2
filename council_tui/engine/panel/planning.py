"""Who takes part in a Panel, every call that it may make, and what judging again forgets."""

from dataclasses import replace
from string import ascii_uppercase as LABELS

from council_tui.common.errors import UsageError
from council_tui.engine.events import TurnKey
from council_tui.engine.job import Job
from council_tui.engine.mode import Call
from council_tui.engine.panel.entries import CHECK_CHARACTERS
from council_tui.engine.panel.scoring import score_call
from council_tui.engine.panel.sheet import REASON_CHARACTERS, Sheet
from council_tui.engine.prompts import prompt
from council_tui.engine.rubrics import Rubric, academic_rubric
from council_tui.engine.seats import Seat
from council_tui.engine.structured import planned
from council_tui.engine.transcript import Exchange

JUDGE = "judge"
CHAIRS = 2
"""The default chair and one stand-in. Each further one would add to every run's worst case."""


def rubric_of(job: Job) -> Rubric:
    return job.rubric or academic_rubric()


def synthesis_instructions(job: Job) -> str:
    return rubric_of(job).synthesis_prompt or prompt("panel.synthesis")


def is_judged(job: Job, answers: int) -> bool:
    """A lone answer has no rival and no peer, so only a judge that the user named scores it."""
    return answers > 1 or (job.judge is not None and job.review == "chair")


def cast(job: Job) -> dict[str, Seat]:
    if (judge := job.judge) is None:
        return job.seats_by_pid
    if any(seat.label == judge.label for seat in job.seats):
        judge = replace(judge, name=f"{judge.label} (judge)")
    return job.seats_by_pid | {JUDGE: judge}


def plan(job: Job) -> list[Call]:
    pids = list(job.seats_by_pid)
    if job.review == "peers" and len(pids) < 2:
        raise UsageError("Peer review needs two seats or more. Add a seat, or let the chair review.")
    calls = [Call(pid, "answer", prompt("panel.answer")) for pid in pids]
    if not is_judged(job, len(pids)):
        return calls

    def by_chair(call: Call, chairs: int) -> list[Call]:
        if job.judge:
            return [replace(call, pid=JUDGE)]
        return [replace(call, pid=pid, likely=pid == pids[0], stand_ins=(*pids,)) for pid in pids[:chairs]]

    checks = CHECK_CHARACTERS if job.documents else 0
    shown = len(pids) - (job.review == "peers")
    sheet = Sheet(rubric_of(job), LABELS[:shown])
    for round in (1, 2) if job.both_orders and shown > 1 else (1,):
        call = replace(score_call("", sheet, _room(shown * checks), round), reads=shown)
        if job.review == "peers":
            scorings = [replace(call, pid=pid) for pid in pids]
        else:
            scorings = by_chair(call, CHAIRS if round == 1 else 1)
        calls += (each for scoring in scorings for each in planned(scoring))
    task = _room(len(pids) * (checks + REASON_CHARACTERS)) + synthesis_instructions(job)
    return calls + by_chair(Call("", "synthesis", task, neutral=True, reads=len(pids), closing=True), CHAIRS)


def check_answered(exchange: Exchange) -> None:
    """Refuse an exchange that has nothing to judge, or whose seats would be called again."""
    turns = [exchange.turns.get(TurnKey(pid, "answer", 1)) for pid in exchange.job.seats_by_pid]
    if not all(turn and turn.reusable for turn in turns):
        raise UsageError("Some seats were stopped before they had answered. Continue the run first.")
    if not any(turn and turn.ok for turn in turns):
        raise UsageError("No seat answered, so there is nothing to judge. Retry the seats first.")


def judging_again(exchange: Exchange, judge: Seat) -> tuple[Job, list[TurnKey]]:
    """What to pass to `Council.ask` so that the answers stay and only `judge` is called."""
    check_answered(exchange)
    swaps = tuple(swap for swap in exchange.job.swaps if swap[0] != JUDGE)
    job = replace(exchange.job, judge=replace(judge, enabled=True), review="chair", swaps=swaps)
    return job, [key for key in exchange.turns if key.phase != "answer"]


def scoring_in_reverse(exchange: Exchange) -> tuple[Job, list[TurnKey]]:
    """The same for a second pass in reverse order. One that was tried before is made anew."""
    if exchange.result is None or len(exchange.result.ranking) < 2 + (exchange.job.review == "peers"):
        raise UsageError("No scorer read two answers, so there is no order to reverse.")
    return replace(exchange.job, both_orders=True), [key for key in exchange.turns if key.round == 2]


def _room(characters: int) -> str:
    """Stands for text that is not written yet, so that the plan counts it."""
    return "word " * (characters // 5)
