"""Conductor: the first seat drafts, the others refine the draft at once, and the lead writes one answer."""

from dataclasses import dataclass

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
from council_tui.engine.prompts import paragraphs, prompt
from council_tui.engine.transcript import Turn


@dataclass(frozen=True)
class ConductorResult:
    answer: str
    lead: str
    """The pid of the seat that wrote the answer."""
    answered: int
    asked: int
    attendance: str
    cut_short: bool = False

    def markdown(self) -> str:
        return paragraphs(
            self.answer,
            "*The answer reached the reply limit.*" if self.cut_short else "",
            f"*{self.attendance}.*" if self.answered < self.asked else "",
        )

    def recap(self, named: bool) -> str:
        return self.answer


def plan(job: Job) -> list[Call]:
    # A seat that takes over the lead is no worker, so its worker's call pays for its draft.
    lead, *others = job.seats_by_pid
    calls = [Call(lead, "lead", prompt("conductor.lead"))]
    calls += [Call(pid, "worker", prompt("conductor.worker"), reads=1) for pid in others]
    if others:
        task, seats = prompt("conductor.synthesis"), len(job.seats)
        calls += [
            Call(pid, "synthesis", task, reads=seats, closing=True, likely=pid == lead, stand_ins=(*others,))
            for pid in (lead, others[0])
        ]
    return calls


async def run(run: Run) -> ConductorResult:
    draft, others = await _draft(run)
    task = paragraphs(quoted_reply(draft), prompt("conductor.worker"))
    turns = await together(run.turn(Call(pid, "worker", task)) for pid in others)
    replies = [draft, *(turn for turn in turns if turn.ok)]
    final = await _synthesise(run, replies) if len(replies) > 1 else draft
    answered, asked = len(replies), len(run.participants)
    return ConductorResult(
        final.text, final.who.pid, answered, asked, attendance(answered, asked), final.hit_limit
    )


async def _draft(run: Run) -> tuple[Turn, list[str]]:
    """The first draft that arrives, and the seats that have not been asked yet."""
    waiting, failed = list(run.participants), list[Turn]()
    while waiting:
        pid = waiting.pop(0)
        if failed:
            run.notice(f"{failed[-1].who.name} gave no draft, so {run.participants[pid].name} leads.")
        turn = await run.turn(Call(pid, "lead", prompt("conductor.lead")))
        if turn.ok:
            return turn, waiting
        failed.append(turn)
    raise nobody_answered(failed)


async def _synthesise(run: Run, replies: list[Turn]) -> Turn:
    lead, deputy = (turn.who for turn in replies[:2])
    task = paragraphs(*map(quoted_reply, replies), prompt("conductor.synthesis"))
    turn = await run.turn(Call(lead.pid, "synthesis", task))
    if not turn.ok:
        run.notice(f"{lead.name} gave no final answer, so {deputy.name} writes it.")
        turn = await run.turn(Call(deputy.pid, "synthesis", task))
    if not turn.ok:
        raise NoResult(f"No final answer was written. {turn.detail}")
    return turn


MODE = Mode(ConductorResult, plan, run)
