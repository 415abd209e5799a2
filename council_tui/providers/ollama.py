"""An Ollama server: its calls, and the workbench's view of its models."""

import asyncio
from collections.abc import AsyncGenerator, Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from council_tui.common.text import one_line
from council_tui.engine.provider import ModelInfo, ProviderError, Request, Waiting
from council_tui.engine.seats import Seat
from council_tui.providers import failures
from council_tui.providers.base import HttpProvider
from council_tui.providers.cached import Cached
from council_tui.providers.dialects import name_says
from council_tui.providers.endpoints import Endpoint
from council_tui.providers.exchange import Exchange, count
from council_tui.providers.failures import MISSHAPEN, Failure
from council_tui.providers.framing import Framer
from council_tui.providers.inflow import Inflow
from council_tui.providers.ollama_chat import OllamaExchange, loading_fields
from council_tui.providers.ollama_models import InstalledModel, LoadedModel, PullProgress, entries, full_name
from council_tui.providers.queueing import Ticket

DEFAULT_WINDOW = 8192
_FACTS_SECONDS = 60
_LOADED_SECONDS = 1
_PARALLEL_LOOKUPS = 6
_OVERLAP_SECONDS = 0.25
"""Replies that overlap for this long are written together, not one after the other."""


class _Load(NamedTuple):
    """A model in memory. At another context size it must be loaded again."""

    model: str
    context: int | None


class OllamaProvider(HttpProvider):
    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint)
        self._tags = Cached(self._read_tags, _FACTS_SECONDS)
        self._loaded = Cached(self._read_loaded, _LOADED_SECONDS)
        self._shown: dict[str, Cached[InstalledModel]] = {}
        self._absent: set[str] = set()
        self._presumed_local: set[str] = set()
        """Models that were described as the user's own while the server could not confirm it."""
        self._slots = 1
        """The most replies that the server has been seen to write at once with one model."""
        self._lookups = asyncio.Semaphore(_PARALLEL_LOOKUPS)

    async def models(self) -> Sequence[ModelInfo]:
        installed, _ = await asyncio.gather(self.installed(), self._loaded.soon())
        return [self._info(model.name) for model in installed if model.can_chat]

    async def describe(self, model: str) -> ModelInfo:
        with suppress(Failure):
            await self._transport.ready()
        shown, *_ = await asyncio.gather(self._show(model).soon(), self._tags.soon(), self._loaded.soon())
        if shown or self._facts(model).cloud:
            self._presumed_local.discard(full_name(model))
        else:
            self._presumed_local.add(full_name(model))
        return self._info(model)

    async def installed(self) -> list[InstalledModel]:
        """Every model, those for embedding too: see `can_chat`."""
        tags = (await self._tags.fresh()).values()
        await asyncio.gather(*(self._show(tag.name).soon() for tag in tags))
        return [self._facts(tag.name) for tag in tags]

    async def loaded(self) -> list[LoadedModel]:
        return list((await self._loaded.fresh()).values())

    async def version(self) -> str:
        return await self._transport.fetch("/api/version", lambda answer: one_line(answer["version"], 40))

    async def preload(self, seat: Seat, context: int | None) -> None:
        """Load the seat's model as its calls will need it. It sends no text, and yields to a running call."""
        fields = loading_fields(seat, context)
        if not (self._queue.sent or self._facts(seat.model).cloud or fields.get("keep_alive") == 0):
            await self._load(fields)

    async def unload(self, name: str) -> None:
        await self._load({"model": name, "keep_alive": 0})

    async def pull(self, name: str) -> AsyncGenerator[PullProgress, None]:
        """Download a model, or raise `ProviderError`. Closing it cancels; a later pull resumes."""
        framer, layers, status = Framer(), {}, ""
        await self._transport.ready()
        async with Inflow(self._transport.open("/api/pull", {"model": name})) as inflow:
            inflow.paced = True
            try:
                while status != "success":
                    if (data := await inflow.read(self.endpoint.timeout)) is None:
                        raise failures.silent(self.endpoint)
                    for event in framer.feed(data):
                        if event.get("error"):
                            raise self._pull_failure(name, event["error"])
                        if total := count(event, "total"):
                            layers[event.get("digest")] = (min(count(event, "completed"), total), total)
                        if (status := one_line(event.get("status", ""), 80)) == "success":
                            self._forget(name)
                        yield PullProgress(status, *map(sum, zip((0, 0), *layers.values(), strict=True)))
                    if not data and status != "success":
                        raise ProviderError("The download was cut off. Pull again to resume it.", "cut_off")
            except MISSHAPEN:
                raise failures.garbled(self.endpoint) from None

    async def aclose(self) -> None:
        shown = (cached.aclose() for cached in self._shown.values())
        await asyncio.gather(self._tags.aclose(), self._loaded.aclose(), *shown)
        await super().aclose()

    async def _prepare(self, request: Request) -> tuple[Exchange, Ticket]:
        model = request.seat.model
        if request.pdfs:
            raise ProviderError("Ollama takes no PDF files. Attach the document as text.")
        if full_name(model) in self._presumed_local:
            await self._confirm_local(model)
        facts = self._facts(model)
        if not facts.can_chat and facts.abilities:
            raise ProviderError(f"{facts.name} is not a chat model, so it cannot answer. Choose another.")
        if facts.cloud:
            return OllamaExchange(request), Ticket()
        await self._loaded.soon()
        context = request.context or request.seat.context
        load = _Load(full_name(model), context and min(context, facts.context or context))
        crowded = len(self._loaded.value or {}) == 1
        return OllamaExchange(request), Ticket(load, loaded=self._holds(load), crowded=crowded)

    async def _confirm_local(self, model: str) -> None:
        """The cost gate took this model for a free one. If it is not, nobody has approved the call."""
        show = self._show(model)
        if full_name(model) not in (self._tags.value or {}) and not show.hung:
            with suppress(ProviderError):
                await show.fresh()
        if (facts := self._facts(model)).cloud:
            raise ProviderError(
                f"{facts.name} turns out to be a cloud model, so nothing was sent. Ask again to approve it."
            )
        if show.value:
            self._presumed_local.discard(full_name(model))

    async def _waiting_for(self, ticket: Ticket, *, look: bool) -> Waiting:
        if not isinstance(load := ticket.load, _Load):
            return Waiting("reading")
        if look and not self._holds(load):
            self._loaded.expire()
            await self._loaded.soon()
        ahead = [other.load for other in self._queue.ahead_of(ticket)] if look else []
        if not self._holds(load):
            # Ollama does not say whether it has room to load one model beside another.
            return Waiting("loading", "or waiting for room" if set(ahead) - {load} else "")
        # The engine takes `queued` to mean that nothing can be billed yet.
        if ahead.count(load) >= self._slots and self.endpoint.is_free():
            return Waiting("queued", "behind another seat on this model")
        return Waiting("reading")

    def _begun(self, ticket: Ticket) -> None:
        if not ticket.loaded:
            self._loaded.expire()
        super()._begun(ticket)
        together = [other for other in self._queue.sent if other.begun and other.load == ticket.load]
        if ticket.load and len(together) > self._slots:
            asyncio.get_running_loop().call_later(_OVERLAP_SECONDS, self._count_slots, together)

    def _count_slots(self, together: list[Ticket]) -> None:
        self._slots = max(self._slots, sum(ticket in self._queue.sent for ticket in together))

    async def _model_names(self) -> Iterable[str]:
        tags = await self._tags.soon() or {}
        return [tag.name.removesuffix(":latest") for tag in tags.values() if self._facts(tag.name).can_chat]

    def _holds(self, load: _Load) -> bool:
        if self._loaded.value is None:
            return True  # With no word from the server, nothing is known to need loading.
        held = self._loaded.value.get(load.model)
        return held is not None and (not (held.context and load.context) or held.context == load.context)

    def _facts(self, model: str) -> InstalledModel:
        key = full_name(model)
        facts = InstalledModel(one_line(model), cloud=name_says("cloud", model))
        shown = self._shown[key].value if key in self._shown else None
        return facts.completed_by(shown).completed_by((self._tags.value or {}).get(key))

    def _info(self, model: str) -> ModelInfo:
        endpoint, facts = self.endpoint, self._facts(model)
        held = (self._loaded.value or {}).get(full_name(model))
        window = (held and held.context) or DEFAULT_WINDOW
        return ModelInfo(
            model,
            host="ollama.com" if facts.cloud else endpoint.place,
            price=endpoint.known_price(cloud=facts.cloud),
            retention=endpoint.retention(model, cloud=facts.cloud),
            context=facts.context,
            window=None if facts.cloud else min(window, facts.context or window),
            thinks="thinking" in facts.abilities,
            safe_fallback=endpoint.safe_fallback,
            listed=full_name(model) not in self._absent,
            summary="cloud" if facts.cloud else f"{facts.parameters} {facts.quantisation}".strip(),
        )

    def _show(self, model: str) -> Cached[InstalledModel]:
        key = full_name(model)

        async def read() -> InstalledModel:
            try:
                async with self._lookups:
                    facts = await self._transport.fetch(
                        "/api/show", lambda answer: InstalledModel.read(model, answer), {"model": model}
                    )
            except Failure as failure:
                if failure.fault == "no_model":
                    self._absent.add(key)
                    self._shown[key].value = None
                raise
            self._absent.discard(key)
            return facts

        return self._shown.setdefault(key, Cached(read, _FACTS_SECONDS))

    def _forget(self, model: str) -> None:
        self._tags.expire()
        self._show(model).expire()

    async def _read_tags(self) -> dict[str, InstalledModel]:
        return await self._transport.fetch(
            "/api/tags", lambda answer: {full_name(n): InstalledModel.read(n, e) for n, e in entries(answer)}
        )

    async def _read_loaded(self) -> dict[str, LoadedModel]:
        return await self._transport.fetch(
            "/api/ps", lambda answer: {full_name(n): LoadedModel.read(n, e) for n, e in entries(answer)}
        )

    async def _load(self, fields: dict[str, object]) -> None:
        try:
            body = fields | {"messages": [], "stream": False}
            await self._transport.fetch("/api/chat", dict, body, self.endpoint.timeout)
        finally:
            self._loaded.expire()

    def _pull_failure(self, name: str, error: object) -> ProviderError:
        words = one_line(self.endpoint.redact(str(error)), 300)
        if "not exist" in words or "not found" in words:
            message = f"There is no model {one_line(name, 100)} to pull. See ollama.com/library for names."
            return ProviderError(message, "no_model")
        return ProviderError(
            f"The download failed ({words}). Check the server's disk and network, and pull again."
        )
