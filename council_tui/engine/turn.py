"""One model call, from fitting its prompt to settling its cost. Every call goes through here."""

import asyncio
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any

from council_tui.common.errors import CouncilError
from council_tui.common.text import one_line
from council_tui.documents.quotations import Quotation, check_quotations
from council_tui.engine.bill import Bill, OverCap
from council_tui.engine.briefing import Briefing, DoesNotFit, Fitted
from council_tui.engine.events import Event, Failure, TurnDone, TurnFailed, TurnStatus
from council_tui.engine.mode import Call
from council_tui.engine.prompts import without_echoed_tags
from council_tui.engine.provider import Delta, Finish, Provider, ProviderError, Request, Waiting
from council_tui.engine.reply import Reply

_MOST_REFITS = 20


@dataclass
class LiveTurn:
    call: Call
    provider: Provider
    briefing: Briefing
    bill: Bill
    emit: Callable[[Event], None]
    notice: Callable[[str], None]
    _stopper: asyncio.Timeout | None = None
    _request: Request | None = None
    _finish: Finish | None = None
    _with_host: bool = False
    """Whether the host may be working on the request, and so may bill it."""

    def __post_init__(self) -> None:
        self._speaker = self.briefing.speakers[self.call.pid]
        self._reply = Reply(self.call.pid, self.emit)

    async def take(self, started: Event) -> None:
        """Emit the start, the reply and exactly one ending. Only a cancellation of the run is raised."""
        failure: tuple[Failure, str] | None = ("stopped", "Stopped before it finished.")
        cancelled = True
        try:
            failure, cancelled = await self._hear(started), False
        finally:
            await self._end(failure, cancelled)

    def stop(self) -> None:
        if self._stopper and not self._stopper.expired():
            self._stopper.reschedule(0)

    async def _hear(self, started: Event) -> tuple[Failure, str] | None:
        stopper = asyncio.timeout(None)
        try:
            async with stopper:
                self._stopper = stopper
                self.emit(started)
                await self._send_until_it_fits()
        except ProviderError as error:
            self._with_host = error.billable
            return "cut off" if self._reply.characters else "failed", str(error)
        except CouncilError as error:
            return "capped" if isinstance(error, OverCap) else "failed", str(error)
        except Exception as error:
            if stopper.expired():
                return "stopped", "You stopped this seat."
            # Its text might hold anything, a key included.
            return "failed", f"The provider broke with {type(error).__name__}. Try the seat again."
        finally:
            self._stopper = None
        return None

    async def _send_until_it_fits(self) -> None:
        fitted = await self.briefing.fit_among_others(self.call)
        for refits_left in range(_MOST_REFITS, -1, -1):
            try:
                await self._send(fitted)
                return
            except ProviderError as error:
                overflowed = error.fault == "overflow" and not (self._reply.characters or error.billable)
                if not (overflowed and refits_left):
                    raise
                self._with_host = False
                self.bill.release()
                if not self.briefing.learn_from_overflow(self._speaker, fitted):
                    raise
                try:
                    fitted = await self.briefing.fit_among_others(self.call)
                except DoesNotFit:
                    raise error from None

    async def _send(self, fitted: Fitted) -> None:
        pid, request = self.call.pid, self.bill.affordable(fitted.request)
        await self.bill.reserve(request)
        notices = list(fitted.notices)
        if request.own != fitted.request.own:
            notices.append(
                f"To keep within the approved cost, {self._speaker.who.name} reads shortened replies."
            )
        if self._request is None:
            self._tell(notices)
        self._request, self._with_host = request, True
        self.emit(TurnStatus(pid, "reading", request=request))
        async with aclosing(self.provider.stream(request)) as chunks:
            async for chunk in chunks:
                if isinstance(chunk, Waiting):
                    self._with_host = chunk.state not in ("queued", "retrying")
                    self.emit(TurnStatus(pid, chunk.state, one_line(chunk.detail)))
                    continue
                self._tell(notices)  # Of several refits, only the one that the host took is news.
                if isinstance(chunk, Delta):
                    self._reply.add(chunk)
                else:
                    self._finish = chunk
        if self._finish is None:
            raise ProviderError("The host closed the stream early. Retry the seat.", "cut_off", billable=True)

    def _tell(self, notices: list[str]) -> None:
        while notices:
            self.notice(notices.pop(0))

    async def _end(self, failure: tuple[Failure, str] | None, cancelled: bool) -> None:
        finish, (text, reasoning) = self._finish, self._reply.close()
        if self.call.schema and not text and finish and finish.stop_reason == "stop":
            text, reasoning = reasoning, ""  # Some hosts put a thinking model's JSON there.
        if "<reply" not in self.briefing.question:
            text = without_echoed_tags(text)
        billable = finish or self._with_host or self._reply.characters
        charge = self.bill.settle(self._request if billable else None, finish, text + reasoning)
        facts: dict[str, Any] = {
            "pid": self.call.pid,
            "phase": self.call.phase,
            "round": self.call.round,
            "text": text,
            "reasoning": reasoning,
            "timing": self._reply.timing(finish, charge.usage.output_tokens),
            **charge._asdict(),
        }
        if finish and not (failure := self._fault_in(text, reasoning, finish)):
            quotations = list[Quotation]()
            try:
                quotations = [] if cancelled else await self._quotations_in(text)
            finally:  # The answer is paid for, so it stands even if the run is stopped now.
                self.emit(TurnDone(**facts, stop_reason=finish.stop_reason, quotations=tuple(quotations)))
        elif failure:
            state, message = failure
            self.emit(TurnFailed(**facts, state=state, message=one_line(message), passed_over=not cancelled))

    async def _quotations_in(self, text: str) -> list[Quotation]:
        job = self.briefing.job
        if self.call.schema or not job.documents:
            return []
        return await self.briefing.off_loop(lambda: check_quotations(text, job.documents, job.question))

    def _fault_in(self, text: str, reasoning: str, finish: Finish) -> tuple[Failure, str] | None:
        limit = f"{self._request.max_tokens if self._request else 0:,} tokens"
        if finish.stop_reason == "refusal":
            return "failed", "The model declined to answer. Reword the question, or try another model."
        if finish.stop_reason == "length" and not text:
            spent = "reasoning" if reasoning else "hidden reasoning"
            return "failed", f"It spent all {limit} on {spent}. Raise the reply limit, or turn thinking down."
        if finish.stop_reason == "length" and self.call.schema:
            remedy = "Raise the reply limit, or try another model."
            return "cut off", f"Its reply was cut off at {limit}. {remedy}"
        if not text:
            return "failed", "The model sent an empty answer. Retry the seat, or try another model."
        return None
