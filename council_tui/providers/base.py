"""The life of a call, the same in every protocol: queue, send, stream, and retry before any output."""

import asyncio
import math
import random
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Iterable, Sequence
from contextlib import aclosing, suppress

from council_tui.common.errors import did_you_mean
from council_tui.engine.provider import Chunk, Delta, ModelInfo, Request, Waiting
from council_tui.providers import failures
from council_tui.providers.endpoints import Endpoint
from council_tui.providers.exchange import Exchange
from council_tui.providers.failures import MISSHAPEN, Complaint, Failure
from council_tui.providers.framing import Framer
from council_tui.providers.inflow import Inflow
from council_tui.providers.keys import KeyFilter
from council_tui.providers.queueing import CallQueue, Ticket
from council_tui.providers.transport import Transport

RETRIES = 2
FIRST_RETRY_SECONDS = 0.5
LONGEST_RETRY_SECONDS = 120
_CHECK_SECONDS = 0.3
"""How often a call without output looks again at what it is waiting for."""
_USAGE_SECONDS = 3
"""How long usage may trail the stop reason."""
_UNNOTICED_SECONDS = 0.02


class HttpProvider(ABC):
    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self._transport = Transport(endpoint)
        self._queue = CallQueue(endpoint.concurrency)

    @abstractmethod
    async def models(self) -> Sequence[ModelInfo]: ...

    @abstractmethod
    async def describe(self, model: str) -> ModelInfo: ...

    @abstractmethod
    async def _prepare(self, request: Request) -> tuple[Exchange, Ticket]: ...

    @abstractmethod
    async def _model_names(self) -> Iterable[str]:
        """For suggestions, so it is quick and never fails."""

    async def _waiting_for(self, ticket: Ticket, *, look: bool) -> Waiting:
        """What a call that has been sent is waiting for. With `look`, there is time to ask the host."""
        return Waiting("reading")

    def _begun(self, ticket: Ticket) -> None:
        self._queue.begin(ticket)

    async def aclose(self) -> None:
        await self._transport.aclose()

    async def stream(self, request: Request) -> AsyncGenerator[Chunk, None]:
        await self._transport.ready()
        exchange, ticket = await self._prepare(request)
        if exchange.shares_cache:
            seat = request.seat
            start = (request.system, request.shared, request.pdfs)
            ticket.prefix = hash((seat.model, seat.think, ticket.load, start))
        try:
            with self._queue.holding(ticket):
                if ticket.load is not None:  # Being sorted among its fellows is too short a wait to show.
                    with suppress(TimeoutError):
                        async with asyncio.timeout(_UNNOTICED_SECONDS):
                            await ticket.admitted.wait()
                if not ticket.admitted.is_set():
                    yield Waiting("queued")
                    await ticket.admitted.wait()
                async with aclosing(self._attempts(exchange, ticket)) as chunks:
                    async for chunk in chunks:
                        yield chunk
        except Failure as failure:
            if failure.fault == "no_model":
                others = (name for name in await self._model_names() if name != request.seat.model)
                failure.args = (f"{failure}{did_you_mean(request.seat.model, others, most=3)}",)
            raise

    async def _attempts(self, exchange: Exchange, ticket: Ticket) -> AsyncGenerator[Chunk, None]:
        retries, has_output = 0, False
        while True:
            try:
                async with aclosing(self._attempt(exchange, ticket)) as chunks:
                    async for chunk in chunks:
                        has_output = has_output or isinstance(chunk, Delta)
                        yield chunk
                return
            except Failure as failure:
                if has_output:
                    failure.billable = True
                    raise
                if failure.status in (400, 404, 422) and exchange.concede(failure.complaint):
                    continue
                wait = failure.wait
                if wait is None:
                    wait = FIRST_RETRY_SECONDS * 2**retries * random.uniform(0.75, 1)
                if failure.retry and wait > LONGEST_RETRY_SECONDS:
                    failure.args = (f"{failure} It asks for a wait of {math.ceil(wait / 60):,} minutes.",)
                if not failure.retry or retries == RETRIES or wait > LONGEST_RETRY_SECONDS:
                    raise
                cause = {402: "rate limit", 429: "rate limit", 0: "no connection"}.get(failure.status, "busy")
            retries += 1
            yield Waiting("retrying", f"{cause}, again in {math.ceil(wait)} s")
            await asyncio.sleep(wait)

    async def _attempt(self, exchange: Exchange, ticket: Ticket) -> AsyncGenerator[Chunk, None]:
        endpoint, reader = self.endpoint, _Reader(exchange, self.endpoint)
        waiting: Waiting | None
        yield (waiting := await self._waiting_for(ticket, look=False))
        async with Inflow(self._transport.open(exchange.path, exchange.body)) as inflow:
            # Only output moves the deadline: keep-alives would move it for ever.
            progress = checked = time.monotonic()
            usage_due = math.inf
            while not reader.ended:
                if exchange.stop_reason:
                    usage_due = min(usage_due, time.monotonic() + _USAGE_SECONDS)
                if (left := min(progress + endpoint.timeout, usage_due) - time.monotonic()) <= 0:
                    reader.fail(failures.silent(endpoint))
                else:
                    await reader.read(inflow, min(left, _CHECK_SECONDS) if waiting else left)
                if reader.has_events and not ticket.begun:
                    self._begun(ticket)
                if delta := reader.take():
                    inflow.paced, waiting = True, None
                    yield delta
                    progress, usage_due = time.monotonic(), math.inf
                elif waiting and not reader.ended and time.monotonic() >= checked + _CHECK_SECONDS:
                    news, checked = await self._waiting_for(ticket, look=True), time.monotonic()
                    if any(other.begun for other in self._queue.ahead_of(ticket)):
                        progress = checked  # Waiting for our own calls is no time-out.
                    if news != waiting:
                        yield (waiting := news)
            if exchange.over:
                await inflow.linger()
        if not (finish := exchange.finish()):
            raise reader.failure or failures.cut_off(endpoint)
        yield finish


class _Reader:
    """Turns each batch of bytes into one `Delta`, and keeps a failure until the text before it is out."""

    def __init__(self, exchange: Exchange, endpoint: Endpoint) -> None:
        self.ended = self.has_events = False
        self.failure: Failure | None = None
        self._exchange, self._endpoint = exchange, endpoint
        self._framer = Framer()
        self._text, self._reasoning = KeyFilter(endpoint.key), KeyFilter(endpoint.key)

    def fail(self, failure: Failure) -> None:
        self.ended, self.failure = True, failure

    async def read(self, inflow: Inflow, seconds: float) -> None:
        exchange, data = self._exchange, None
        try:
            if (data := await inflow.read(seconds)) is not None:
                self.ended = not data
                for event in self._framer.feed(data):
                    self.has_events = True
                    exchange.read(event)
                    if exchange.over:
                        self.ended = True
                        break
        except Failure as failure:
            self.fail(failure)
        except Complaint as complaint:
            self.fail(complaint.explained(self._endpoint, exchange.request.seat.model))
        except MISSHAPEN:
            broken_off = data == b"" and self.has_events
            self.fail(
                failures.cut_off(self._endpoint)
                if broken_off
                else failures.garbled(self._endpoint, billable=True)
            )

    def take(self) -> Delta | None:
        exchange = self._exchange
        try:
            text, reasoning = "".join(exchange.text), "".join(exchange.reasoning)
        except TypeError:
            raise failures.garbled(self._endpoint, billable=True) from None
        exchange.text.clear()
        exchange.reasoning.clear()
        text = self._text.feed(text, last=self.ended)
        reasoning = self._reasoning.feed(reasoning, last=self.ended or bool(text))
        return Delta(text, reasoning) if text or reasoning else None
