"""One model call, from fitting its prompt to settling its cost. Every call goes through here."""

import asyncio
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from council_tui.common.errors import CouncilError
from council_tui.common.text import one_line
from council_tui.common.tokens import most_tokens
from council_tui.documents.quotations import check_quotations
from council_tui.engine import sizes
from council_tui.engine.briefing import Briefing, DoesNotFit
from council_tui.engine.events import Event, Failure, TurnDone, TurnFailed, TurnStatus
from council_tui.engine.ledger import Ledger
from council_tui.engine.mode import Call
from council_tui.engine.prices import Usage, dollars
from council_tui.engine.provider import Delta, Finish, Provider, ProviderError, Request, Waiting
from council_tui.engine.reply import Reply

_REFITS = 4
_SHARE_AFTER_OVERFLOW = 0.6


class _OverCap(CouncilError):
    pass


@dataclass
class LiveTurn:
    call: Call
    provider: Provider
    briefing: Briefing
    ledger: Ledger
    emit: Callable[[Event], None]
    notice: Callable[[str], None]
    _stopper: asyncio.Timeout = field(default_factory=lambda: asyncio.timeout(None))
    _request: Request | None = None
    _finish: Finish | None = None
    _reserved: Decimal = Decimal(0)
    _with_host: bool = False
    """Whether the host may be working on the request, and so may bill it."""

    def __post_init__(self) -> None:
        self._speaker = self.briefing.speakers[self.call.pid]
        self._reply = Reply(self.call.pid, self.emit)

    async def take(self) -> None:
        """Emit the reply and then exactly one ending. Only a cancellation of the whole run is raised."""
        try:
            async with self._stopper:
                await self._send_until_it_fits()
        except asyncio.CancelledError:
            self._end("stopped", "Stopped before it finished.", passed_over=False)
            raise
        except ProviderError as error:
            self._with_host = error.billable
            self._end("cut off" if self._reply.characters else "failed", str(error))
        except CouncilError as error:
            self._end("capped" if isinstance(error, _OverCap) else "failed", str(error))
        except Exception as error:
            if self._stopper.expired():
                self._end("stopped", "You stopped this seat.")
            else:
                # Its text might hold anything, a key included.
                self._end("failed", f"The provider broke with {type(error).__name__}. Try the seat again.")
        else:
            self._end()

    def stop(self) -> None:
        if not self._stopper.expired():
            self._stopper.reschedule(0)

    async def _send_until_it_fits(self) -> None:
        fitted, share = self.briefing.fit(self.call), 1.0
        for refits_left in range(_REFITS, -1, -1):
            for message in fitted.notices:
                self.notice(message)
            try:
                await self._send(fitted.request)
                return
            except ProviderError as error:
                if error.fault != "overflow" or self._reply.characters or not refits_left:
                    raise
                # The host counts more tokens than we do, or holds fewer than it says.
                sent, self._with_host = fitted.request, False
                self._settle(Decimal(0))
                if sent.context and sent.context < self._speaker.capacity:
                    self.briefing.windows[self._speaker.model_key] = min(
                        sent.context * 2, self._speaker.capacity
                    )
                else:
                    size = sizes.likely_prompt_tokens(sent) + sent.max_tokens
                    share = min(share, size / self._speaker.capacity) * _SHARE_AFTER_OVERFLOW
                try:
                    fitted = self.briefing.fit(self.call, share)
                except DoesNotFit:
                    raise error from None

    async def _send(self, request: Request) -> None:
        pid, worst = self.call.pid, self._worst_case(request, request.max_tokens)
        if not await self.ledger.reserve(worst, self.call.phase):
            raise _OverCap(
                f"Not sent: it may cost {dollars(worst)}, which could pass the cap of "
                f"{dollars(self.ledger.cap)}. Allow more, or lower the reply limit."
            )
        self._request, self._reserved, self._with_host = request, worst, True
        self.emit(TurnStatus(pid, "reading", request=request))
        async with aclosing(self.provider.stream(request)) as chunks:
            async for chunk in chunks:
                if isinstance(chunk, Delta):
                    self._reply.add(chunk)
                elif isinstance(chunk, Waiting):
                    self._with_host = chunk.state not in ("queued", "retrying")
                    self.emit(TurnStatus(pid, chunk.state, one_line(chunk.detail)))
                else:
                    self._finish = chunk
        if self._finish is None:
            raise ProviderError("The host closed the stream early. Retry the seat.", "cut_off", billable=True)

    def _end(self, state: Failure | None = None, message: str = "", passed_over: bool = True) -> None:
        text, reasoning = self._reply.close()
        if self.call.schema and not text and self._finish and self._finish.stop_reason == "stop":
            text, reasoning = reasoning, ""  # Some hosts put a thinking model's JSON there.
        facts = self._account(text, reasoning)
        if self._finish:
            state, message = self._fault_in(text, reasoning, self._finish)
        if self._finish and not state:
            job = self.briefing.job
            cites = job.documents and not self.call.schema
            quotations = tuple(check_quotations(text, job.documents, job.question)) if cites else ()
            self.emit(TurnDone(**facts, stop_reason=self._finish.stop_reason, quotations=quotations))
        else:
            message = one_line(message)
            self.emit(TurnFailed(**facts, state=state or "failed", message=message, passed_over=passed_over))

    def _fault_in(self, text: str, reasoning: str, finish: Finish) -> tuple[Failure | None, str]:
        limit = f"{self._request.max_tokens if self._request else 0:,} tokens"
        if finish.stop_reason == "refusal":
            return "failed", "The model declined to answer. Reword the question, or try another model."
        if finish.stop_reason == "length" and not text:
            spent = "reasoning" if reasoning else "hidden reasoning"
            return "failed", f"It spent all {limit} on {spent}. Raise the reply limit, or turn thinking down."
        if finish.stop_reason == "length" and self.call.schema:
            return (
                "cut off",
                f"Its reply was cut off at {limit}. Raise the reply limit, or try another model.",
            )
        if not text:
            return "failed", "The model sent an empty answer. Retry the seat, or try another model."
        return None, ""

    def _account(self, text: str, reasoning: str) -> dict[str, Any]:
        """Settle with the ledger, and give the fields that every ending has."""
        request, finish, price = self._request, self._finish, self._speaker.who.price
        usage, cost = (finish.usage, finish.cost_usd) if finish else (None, None)
        estimated = usage is None and bool(finish or self._with_host or self._reply.characters)
        usage = usage or (sizes.guessed_usage(request, text + reasoning) if estimated else Usage())
        if cost is None and (price or usage == Usage()):
            cost = price.cost(usage) if price else Decimal(0)
        if estimated and request:
            # The cap is a guarantee, so it counts the most that the host can have billed.
            seen_all = finish and not self._speaker.reasons
            output = most_tokens(text + reasoning) + 1 if seen_all else request.max_tokens
            most = self._worst_case(request, min(output, request.max_tokens))
            cost = cost and min(cost, most or cost)
            self._settle(most)
        else:
            self._settle(cost or Decimal(0))
        return {
            "pid": self.call.pid,
            "phase": self.call.phase,
            "round": self.call.round,
            "text": text,
            "reasoning": reasoning,
            "usage": usage,
            "cost_usd": cost,
            "estimated": estimated,
            "timing": self._reply.timing(finish, usage.output_tokens),
        }

    def _worst_case(self, request: Request, output_tokens: int) -> Decimal:
        price = self._speaker.who.price
        if price is None or price.free:
            return Decimal(0)
        prompt = sizes.most_prompt_tokens(request)
        return price.worst_case(min(prompt, self._speaker.info.context or prompt), output_tokens)

    def _settle(self, charged: Decimal) -> None:
        self.ledger.settle(self._reserved, charged)
        self._reserved = Decimal(0)
