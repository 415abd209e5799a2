"""The one way into the engine: ask, run again, cancel. Everything that happens comes back as events."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import TYPE_CHECKING

from council_tui.common.errors import UsageError, did_you_mean
from council_tui.engine.events import Done, Event, TurnDone, TurnFailed, TurnKey
from council_tui.engine.gate import Gate
from council_tui.engine.job import Job
from council_tui.engine.provider import ModelInfo, Provider, ProviderError
from council_tui.engine.seats import Seat
from council_tui.engine.transcript import Transcript, apply, total

if TYPE_CHECKING:
    from council_tui.engine.convening import Convening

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
    """Each is called with every event, once the transcript has it. It must not block.

    If one raises, the run is stopped, the others still hear how it ends, and `ask` raises the error.
    """
    preamble: Sequence[tuple[str, str]] = ()
    """Questions and answers from before this transcript began."""
    windows: dict[str, int] = field(default_factory=dict)
    """The context size that each Ollama model has been asked for."""
    capacities: dict[str, int] = field(default_factory=dict)
    """How many tokens to send each model that has refused a prompt as too long."""
    explain_missing: Callable[[str, Collection[str]], str] = _no_such_provider
    _task: asyncio.Task[Done] | None = field(default=None, init=False)
    _convening: "Convening | None" = field(default=None, init=False)
    _stopping: bool = field(default=False, init=False)
    _unheard: deque[Event] = field(default_factory=deque, init=False)
    _listener_error: Exception | None = field(default=None, init=False)
    _charged: Decimal | None = field(default=Decimal(0), init=False)

    @property
    def busy(self) -> bool:
        return self._task is not None

    async def ask(self, job: Job, forget: Collection[TurnKey] = ()) -> Done:
        """Run a job to its `done` event. One that cannot run raises `UsageError` before any event.

        A job that was asked before, changed or not, runs again in place: only the turns in `forget`, and
        those whose request has changed or never finished, are made.
        """
        from council_tui.engine.convening import Convening  # The first screen does not wait for it.

        if self._task:
            raise UsageError("The council is still answering. Wait for it, or stop it first.")
        started, self._charged = time.monotonic(), Decimal(0)
        self._convening, self._stopping, self._listener_error = Convening(self, self._emit), False, None
        task = self._task = asyncio.create_task(self._convening.convene(job, forget))
        done = None
        try:
            done = await task
        except asyncio.CancelledError:
            done = Done("cancelled", "Stopped.")
            if (caller := asyncio.current_task()) and caller.cancelling():
                raise
        finally:
            self._task = self._convening = None
            if done or self.transcript.current:
                done = done or Done("failed", "The run broke on an internal error.")
                done = replace(done, cost_usd=self._charged, seconds=round(time.monotonic() - started, 3))
                self._emit(done)
        if self._listener_error:
            raise self._listener_error
        return done

    def cancel(self) -> None:
        """Stop the run. Its streams are closed before `ask` returns."""
        # The task's own count will not do: it rises for a moment whenever a time-out inside it expires.
        if self._task and not self._stopping:
            self._stopping = True
            self._task.cancel()

    def stop_seat(self, pid: str) -> None:
        """Stop one seat's turn. The run goes on without it."""
        if self._convening and (run := self._convening.run) and (turn := run.speaking.get(pid)):
            turn.stop()

    def notice(self, message: str) -> None:
        """Tell the user something about the run under way, as a listener may need to."""
        if self._convening and self._convening.run:
            self._convening.run.notice(message)

    async def describe(self, seat: Seat) -> ModelInfo:
        """What is known of a seat's model. If its host will not say, the worst is assumed."""
        if (provider := self.providers.get(seat.provider)) is None:
            raise UsageError(self.explain_missing(seat.provider, self.providers.keys()))
        try:
            return await provider.describe(seat.model)
        except ProviderError:
            return ModelInfo(seat.model)

    def _emit(self, event: Event) -> None:
        # An event that a listener causes waits its turn, so that all hear the same order.
        self._unheard.append(event)
        if len(self._unheard) > 1:
            return
        try:
            while self._unheard:
                self._deliver(self._unheard[0])
                self._unheard.popleft()
        finally:
            self._unheard.clear()

    def _deliver(self, event: Event) -> None:
        apply(self.transcript, event)
        if isinstance(event, TurnDone | TurnFailed):
            self._charged = total((self._charged, event.cost_usd))
        for listener in self.listeners:
            try:
                listener(event)
            except Exception as error:
                self._listener_error = self._listener_error or error
                self.cancel()
