"""Roundtable: seats answer in order, and each has read the replies before its own."""

import re
from dataclasses import dataclass, replace

from council_tui.engine.job import Job
from council_tui.engine.mode import Call, Mode, Run, attendance, nobody_answered, quoted_reply
from council_tui.engine.prompts import paragraphs, prompt, quoted
from council_tui.engine.summing_up import plan_summary, sum_up
from council_tui.engine.transcript import Turn


@dataclass(frozen=True)
class SeatReply:
    pid: str
    name: str
    text: str


@dataclass(frozen=True)
class RoundtableResult:
    replies: tuple[SeatReply, ...]
    answered: int
    asked: int
    attendance: str
    summary: str = ""

    def markdown(self) -> str:
        return paragraphs(self.summary, f"*{self.attendance}.*" if self.answered < self.asked else "")

    def recap(self, named: bool) -> str:
        labels = {
            reply.name: reply.name if named else f"Speaker {number}"
            for number, reply in enumerate(self.replies, 1)
        }
        # Seats call one another by name. One that is a plain word may mean something else, so it stays.
        hidden = sorted((name for name in labels if not (named or name.isalpha())), key=len, reverse=True)
        mention = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, hidden))})(?!\w)")

        def told(text: str) -> str:
            return mention.sub(lambda name: labels[name[0]], text) if hidden else text

        replies = (quoted("reply", told(reply.text), labels[reply.name]) for reply in self.replies)
        return paragraphs(*replies, told(self.summary))


def plan(job: Job) -> list[Call]:
    task = prompt("roundtable.follow")
    answers = [Call(pid, "answer", task, reads=before) for before, pid in enumerate(job.seats_by_pid)]
    return answers + plan_summary(job)


async def run(run: Run) -> RoundtableResult:
    turns: list[Turn] = []
    said: list[str] = []
    for pid in run.participants:
        task = paragraphs(*said, prompt("roundtable.follow")) if said else ""
        turns.append(turn := await run.turn(Call(pid, "answer", task)))
        if turn.ok:
            said.append(quoted_reply(turn))
            run.show(_result(turns, len(run.participants)))
    if not said:
        raise nobody_answered(turns)
    return replace(_result(turns, len(turns)), summary=await sum_up(run, said))


def _result(turns: list[Turn], asked: int) -> RoundtableResult:
    replies = tuple(SeatReply(turn.who.pid, turn.who.name, turn.text) for turn in turns if turn.ok)
    return RoundtableResult(replies, len(replies), asked, attendance(len(replies), asked))


MODE = Mode(RoundtableResult, plan, run)
