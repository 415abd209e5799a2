"""The `embedded` provider. Every start makes one and few use it, so its parts are imported late."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from council_tui.engine.prices import FREE
from council_tui.engine.provider import Chunk, ModelInfo, ProviderError, Request
from council_tui.providers.embedded import folders

if TYPE_CHECKING:
    from council_tui.providers.embedded.loaded import LoadedModel


class EmbeddedProvider:
    """Seats that share a model share one loaded copy, and take turns."""

    def __init__(self) -> None:
        self._loaded: dict[Path, LoadedModel] = {}

    def stream(self, request: Request) -> AsyncGenerator[Chunk, None]:
        from council_tui.providers.embedded.replying import reply

        return reply(request, self._loaded)

    async def models(self) -> Sequence[ModelInfo]:
        """Only those already downloaded."""
        from council_tui.providers.embedded.download import unavailable_reason

        names = await asyncio.to_thread(folders.downloaded_models)
        if names and (reason := unavailable_reason()):
            raise ProviderError(reason, "unreachable")
        return [await self.describe(name) for name in names]

    async def describe(self, model: str) -> ModelInfo:
        return await asyncio.to_thread(_describe, model)

    async def aclose(self) -> None:
        """Unload every model."""
        await asyncio.gather(*(model.aclose() for model in self._loaded.values()))


def _describe(model: str) -> ModelInfo:
    from council_tui.providers.embedded.download import DEFAULT_MODEL

    folder, here = folders.folder_of(model), folders.is_downloaded(model)
    return ModelInfo(
        model,
        host="this machine",
        price=FREE,
        retention="local",
        context=folders.context_of(folder) or (DEFAULT_MODEL.context if model == DEFAULT_MODEL.id else None),
        thinks=folders.thinks(folder),
        listed=here,
        summary=f"{folders.megabytes(folders.weights_bytes(folder))} MB" if here else "not downloaded",
    )
