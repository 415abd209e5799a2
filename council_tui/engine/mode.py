"""What a mode gives the council, and what the council gives a mode."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from council_tui.common.errors import CouncilError
from council_tui.engine.events import Event, Participant, TurnKey
from council_tui.engine.job import Job
from council_tui.engine.prompts import prompt, quoted
from council_tui.engine.seats import Seat
from council_tui.engine.transcript import Turn

T = TypeVar("T")


class NoResult(CouncilError):
    """The run ended without a result. The message says why."""

    def __init__(self, message: str, blamed: Iterable[str] = ()) -> None:
        """`blamed` are the pids whose JSON could not be used. Continuing the run asks them again."""
        super().__init__(message)
        self.blamed = tuple(blamed)


@dataclass(frozen=True)
class Call:
    """A model call. A mode's plan lists every one that it may make, and `Run.turn` makes one."""

    pid: str
    phase: str
    task: str = ""
    """What follows the question in the prompt. In a plan, the part that is known beforehand."""
    round: int = 1
    schema: Mapping[str, Any] | None = None
    limit: int | None = None
    """A reply limit of its own, for a reply whose length is known."""
    bare: bool = False
    """Leave out the documents and the history."""
    neutral: bool = False
    """Leave out the seat's persona."""

    # These only plan.
    reads: int = 0
    """How many replies the task will quote."""
    reads_limit: int | None = None
    """The `limit` of the calls that wrote them, if they have one."""
    likely: bool = True
    closing: bool = False
    """Without it there is no result, so under a cap its money is set aside first."""
    stand_ins: tuple[str, ...] = ()
    """The pids that may make it instead."""

    @property
    def key(self) -> TurnKey:
        return TurnKey(self.pid, self.phase, self.round)


class Run(Protocol):
    """A mode's view of one run. A mode has no other effects, so it can be run again over finished turns."""

    job: Job
    participants: Mapping[str, Participant]

    async def turn(self, call: Call) -> Turn:
        """Make the call, or reuse it. A failure is a turn that is not `ok`. One at a time for each pid."""

    def emit(self, event: Event) -> None: ...

    def notice(self, message: str) -> None:
        """Tell the user something, once."""

    def show(self, result: "Result") -> None:
        """Publish the result so far."""


class Result(Protocol):
    """A dataclass of plain values, which is `result` in `round_done`."""

    @property
    def answered(self) -> int: ...

    @property
    def asked(self) -> int: ...

    @property
    def attendance(self) -> str:
        """The two in words, from the function of this name."""

    def markdown(self) -> str:
        """The outcome for a person, without the turns that led to it."""

    def recap(self, named: bool) -> str:
        """The outcome for the models of later questions. Unless `named`, it names no seat."""


@dataclass(frozen=True)
class Mode:
    result: type[Result]
    plan: Callable[[Job], list[Call]]
    """Every call that the run may make, in order. It raises `UsageError` for a job that cannot run."""
    run: Callable[[Run], Awaitable[Result]]
    cast: Callable[[Job], dict[str, Seat]] = lambda job: job.seats_by_pid
    brief: Callable[[Job], str] = lambda job: prompt("shared.question", question=job.question)
    """The question as every call of the run is given it."""
    blind: bool = False
    """Whether seats must not learn who said what."""
    quorum: int = 1
    """How many of the first calls a result needs. No run starts under a cap that cannot pay for them."""


async def together(work: Iterable[Coroutine[Any, Any, T]]) -> list[T]:
    """Run all at once, and give the results in order. Nothing outlives a cancellation."""
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(each) for each in work]
    return [task.result() for task in tasks]


def quoted_reply(turn: Turn, label: str | None = None, text: str | None = None) -> str:
    """A finished turn as another seat is shown it: under its seat's name, unless given a label."""
    note = prompt("shared.cut_short") if turn.hit_limit else ""
    return quoted("reply", f"{text or turn.text}\n{note}".rstrip(), label or turn.who.name)


def attendance(answered: int, asked: int) -> str:
    return f"{answered} of {asked} answered"


def nobody_answered(turns: Iterable[Turn]) -> NoResult:
    """Each seat's own failure has been reported, so this repeats a cause only if all share it."""
    causes = {turn.detail for turn in turns}
    return NoResult(f"No seat answered. {causes.pop()}" if len(causes) == 1 else "No seat answered.")
