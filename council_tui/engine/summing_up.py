"""One seat's summary of a finished Roundtable or Debate, made when the user asks for it."""

from collections.abc import Sequence

from council_tui.common.errors import UsageError
from council_tui.engine.job import Job
from council_tui.engine.mode import Call, Run
from council_tui.engine.prompts import paragraphs, prompt


def plan_summary(job: Job) -> list[Call]:
    if job.sum_up_by is None:
        return []
    if job.sum_up_by not in job.seats_by_pid:
        raise UsageError(f"No seat is {job.sum_up_by}. Choose one of {', '.join(job.seats_by_pid)}.")
    return [Call(job.sum_up_by, "summary", prompt("shared.sum_up"), reads=len(job.seats))]


async def sum_up(run: Run, quoted_replies: Sequence[str]) -> str:
    """The summary, or nothing if none was asked for or the seat failed."""
    if run.job.sum_up_by is None:
        return ""
    task = paragraphs(*quoted_replies, prompt("shared.sum_up"))
    turn = await run.turn(Call(run.job.sum_up_by, "summary", task, neutral=True))
    return turn.text if turn.ok else ""
