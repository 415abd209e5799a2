"""A caller's own way to run a model, and how the engine uses it."""

from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from typing import Protocol, get_args

from council_tui.common.errors import UsageError
from council_tui.engine.prices import FREE, Price
from council_tui.engine.provider import Chunk, Delta, Finish, ModelInfo, ProviderError, Request, Retention


class Provider(Protocol):
    """It may also have a `price`. With none, a `local` provider is free and any other is metered."""

    @property
    def retention(self) -> Retention:
        """What becomes of the text. The gate shows it, and safe mode acts on it."""

    def stream(self, request: Request) -> AsyncIterator[str | Chunk]:
        """Yield the reply's text, or raise `ProviderError`. A last `Finish` can give the usage."""

    async def models(self) -> Sequence[str | ModelInfo]:
        """The names of the models. A `ModelInfo` gives one its own price, retention or context size."""


class OwnProvider:
    """A `Provider` as the engine wants it. It has no `aclose`, since the caller owns what it wraps."""

    def __init__(self, name: str, provider: Provider) -> None:
        if not all(callable(getattr(provider, method, None)) for method in ("stream", "models")):
            raise UsageError(f"The provider {name} needs the methods stream and models.")
        if getattr(provider, "retention", None) not in (kinds := get_args(Retention)):
            raise UsageError(f"The provider {name} must state its retention: one of {', '.join(kinds)}.")
        self._name, self._provider = name, provider

    async def stream(self, request: Request) -> AsyncGenerator[Chunk, None]:
        finish, chunks = Finish(), self._provider.stream(request)
        async with AsyncExitStack() as stack:
            if isinstance(chunks, AsyncGenerator):
                stack.push_async_callback(chunks.aclose)
            async for chunk in chunks:
                if isinstance(chunk, str):
                    yield Delta(chunk)
                elif isinstance(chunk, Finish):
                    finish = chunk
                elif isinstance(chunk, Chunk):
                    yield chunk
                else:
                    raise ProviderError(f"{self._name} yielded {type(chunk).__name__}. Make it yield str.")
        yield finish

    async def models(self) -> Sequence[ModelInfo]:
        listed = await self._provider.models()
        return [self._completed(ModelInfo(each) if isinstance(each, str) else each) for each in listed]

    async def describe(self, model: str) -> ModelInfo:
        with suppress(ProviderError):
            for info in await self.models():
                if info.id == model:
                    return info
        return self._completed(ModelInfo(model))

    def _completed(self, info: ModelInfo) -> ModelInfo:
        retention = self._provider.retention if info.retention == "unknown" else info.retention
        price: Price | None = info.price or getattr(self._provider, "price", None)
        return replace(
            info,
            host=self._name if info.host == "unknown" else info.host,
            retention=retention,
            price=price or (FREE if retention == "local" else None),
        )
