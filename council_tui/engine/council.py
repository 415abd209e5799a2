"""The one way into the engine: ask, run again, cancel. Everything that happens comes back as events."""

import asyncio
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from decimal import Decimal

from council_tui.common.errors import UsageError, did_you_mean
from council_tui.engine.briefing import Briefing
from council_tui.engine.estimate import closing_money, estimate_of, price_calls
from council_tui.engine.events import (
    CouncilStarted,
    Done,
    Event,
    RoundDone,
    Status,
    TurnDone,
    TurnFailed,
    TurnKey,
)
from council_tui.engine.gate import FreeSeatsOnly, Gate, Refused
from council_tui.engine.history import History
from council_tui.engine.job import Job
from council_tui.engine.ledger import Ledger
from council_tui.engine.mode import Mode, NoResult
from council_tui.engine.modes import load_mode
from council_tui.engine.provider import ModelInfo, Provider, ProviderError
from council_tui.engine.run import LiveRun, calls_left
from council_tui.engine.seating import Speaker, take_seats
from council_tui.engine.seats import Seat
from council_tui.engine.transcript import Transcript, apply, total

Listener = Callable[[Event], None]


def _no_such_provider(name: str, known: Collection[str]) -> str:
    return f"There is no provider named {name}.{did_you_mean(name, known)} Known: {', '.join(known)}."


@dataclass
class Council:
    """One conversation. It runs one job at a time."""

    providers: Mapping[str, Provider]
    gate: Gate = field(default_factory=Gate)
    transcript: Transcript = field(default_factory=Transcript)
    listeners: list[Listener] = field(default_factory=list)
    """Each is called with every event, once the transcript has it. It must not block."""
    preamble: Sequence[tuple[str, str]] = ()
    """Questions and answers from before this transcript began."""
    windows: dict[str, int] = field(default_factory=dict)
    """The context size that each Ollama model has been asked for."""
    explain_missing: Callable[[str, Collection[str]], str] = _no_such_provider
    _task: asyncio.Task[Done] | None = field(default=None, init=False)
    _run: LiveRun | None = field(default=None, init=False)
    _charged: Decimal | None = field(default=Decimal(0), init=False)

    @property
    def busy(self) -> bool:
        return self._task is not None

    async def ask(self, job: Job, forget: Collection[TurnKey] = ()) -> Done:
        """Run a job to its `done` event. One that cannot run raises `UsageError` before any event.

        A job that was asked before, changed or not, runs again in place: only the turns in `forget`, and
        those whose request has changed or never finished, are made.
        """
        if self._task:
            raise UsageError("The council is still answering. Wait for it, or stop it first.")
        started, self._charged = time.monotonic(), Decimal(0)
        task = self._task = asyncio.create_task(self._convene(job, forget))
        done = None
        try:
            done = await task
        except asyncio.CancelledError:
            done = Done("cancelled", "Stopped.")
            if (caller := asyncio.current_task()) and caller.cancelling():
                raise
        finally:
            self._task = self._run = None
            if done or self.transcript.current:
                done = done or Done("failed", "The run broke on an internal error.")
                done = replace(done, cost_usd=self._charged, seconds=round(time.monotonic() - started, 3))
                self._emit(done)
        return done

    def cancel(self) -> None:
        """Stop the run. Its streams are closed before `ask` returns."""
        if self._task and not self._task.cancelling():
            self._task.cancel()

    def stop_seat(self, pid: str) -> None:
        """Stop one seat's turn. The run goes on without it."""
        if self._run and (turn := self._run.speaking.get(pid)):
            turn.stop()

    def notice(self, message: str) -> None:
        """Tell the user something about the run under way, as a listener may need to."""
        if self._run:
            self._run.notice(message)

    async def describe(self, seat: Seat) -> ModelInfo:
        """What is known of a seat's model. If its host will not say, the worst is assumed."""
        if (provider := self.providers.get(seat.provider)) is None:
            raise UsageError(self.explain_missing(seat.provider, self.providers.keys()))
        try:
            return await provider.describe(seat.model)
        except ProviderError:
            return ModelInfo(seat.model)

    async def _convene(self, job: Job, forget: Collection[TurnKey]) -> Done:
        mode = load_mode(job.mode)
        plan = mode.plan(job)
        speakers, notices = await take_seats(job, mode.cast(job), self.describe)
        briefing = Briefing(job, mode.brief(job), self._history(job, mode), speakers, plan, self.windows)
        briefing.job = replace(job, reply_limit=briefing.reply_limit)

        again = self.transcript.by_job_id.get(job.id)
        kept = {key: turn for key, turn in again.turns.items() if key not in forget} if again else {}
        priced = price_calls(briefing, await calls_left(mode, briefing, kept))
        estimate = estimate_of(briefing, priced)
        free_job = None if again or not estimate.seats else _free_part(job, mode, speakers)
        estimate = replace(
            estimate, notices=tuple(notices), free_seats=len(free_job.seats) if free_job else 0
        )
        try:
            ledger = Ledger(await self.gate.cap_for(estimate), closing_money(priced))
        except FreeSeatsOnly:
            return await self._convene(free_job or job, forget)
        except Refused as refusal:
            self._emit(estimate)
            return Done(refusal.status, str(refusal))

        who = tuple(speaker.who for speaker in speakers.values())
        now = datetime.now(UTC).isoformat(timespec="seconds")
        self._emit(CouncilStarted(job.mode, who, briefing.job, now, tuple(forget)))
        self._run = LiveRun(briefing, self.transcript.by_job_id[job.id], self.providers, ledger, self._emit)
        for notice in notices:
            self._run.notice(notice)
        try:
            result = await mode.run(self._run)
        except NoResult as reason:
            return Done("capped" if ledger.refused else "failed", str(reason))
        finally:
            self.gate.record(ledger.spent)
        self._emit(RoundDone(job.mode, result))
        # A mode with a closing call has given its answer, whatever was skipped on the way.
        status: Status = "capped" if ledger.refused and not any(call.closing for call in plan) else "ok"
        return Done(status, "The cap stopped the run early." if status == "capped" else "", result=result)

    def _history(self, job: Job, mode: Mode) -> History:
        earlier = list(self.preamble)
        for exchange in self.transcript.exchanges:
            if exchange.job.id in (job.id, job.repeats):
                break
            if exchange.result is not None and (outcome := exchange.result.recap(named=not mode.blind)):
                earlier.append((exchange.job.question, outcome))
        return History(earlier)

    def _emit(self, event: Event) -> None:
        apply(self.transcript, event)
        if isinstance(event, TurnDone | TurnFailed):
            self._charged = total((self._charged, event.cost_usd))
        for listener in self.listeners:
            listener(event)


def _free_part(job: Job, mode: Mode, speakers: Mapping[str, Speaker]) -> Job | None:
    """The job without its metered seats, if it can run so."""
    cast = mode.cast(job)
    free = {cast[pid].address for pid, speaker in speakers.items() if not speaker.who.metered}

    def if_free(seat: Seat | None) -> Seat | None:
        return seat if seat and seat.address in free else None

    try:
        seats = tuple(filter(if_free, job.seats))
        smaller = replace(job, seats=seats, judge=if_free(job.judge), oracle=if_free(job.oracle))
        mode.plan(smaller)
    except UsageError:
        return None
    return smaller
