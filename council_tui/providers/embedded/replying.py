"""One reply from an embedded model: waiting its turn, downloading it if need be, and its options."""

import json
from collections.abc import AsyncGenerator
from contextlib import aclosing
from pathlib import Path
from typing import Any

from council_tui.engine.provider import Chunk, ProviderError, Request, Waiting
from council_tui.providers.embedded import folders
from council_tui.providers.embedded.download import download, unavailable_reason
from council_tui.providers.embedded.folders import megabytes
from council_tui.providers.embedded.loaded import LoadedModel

# Left to sample from their whole vocabulary, small models wander into nonsense or repeat themselves.
_SAMPLING = {"temperature": 0.6, "top_p": 0.9, "top_k": 40, "repetition_penalty": 1.1}
# Given a free hand with white space, a small model can fill its whole reply with it.
_TIGHT_JSON = {"x-guidance": {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}}


async def reply(request: Request, loaded: dict[Path, LoadedModel]) -> AsyncGenerator[Chunk, None]:
    if reason := unavailable_reason():
        raise ProviderError(reason, "unreachable")
    name = request.seat.model
    folder = folders.folder_of(name).resolve()
    model = loaded.setdefault(folder, LoadedModel(name, folder))
    if model.turn.locked():
        yield Waiting("queued")
    async with model.turn:
        async with aclosing(_downloading(name)) as reports:
            async for report in reports:
                yield report
        async with aclosing(model.reply(_options(request, folder), request.seat.seed)) as chunks:
            async for chunk in chunks:
                yield chunk


async def _downloading(model: str) -> AsyncGenerator[Waiting, None]:
    if not (folders.is_local(model) or folders.is_downloaded(model)):
        yield Waiting("loading", "downloading")
    shown = -1
    async with aclosing(download(model)) as progress:
        async for done, total in progress:
            # Each report is an event in the session's log, so a hundred are enough.
            if (percent := 100 * done // max(total, 1)) != shown:
                shown = percent
                yield Waiting("loading", f"downloading {megabytes(done)} of {megabytes(total)} MB")


def _options(request: Request, folder: Path) -> dict[str, Any]:
    """The arguments of mistralrs's `ChatCompletionRequest`."""
    seat = request.seat
    chosen = {
        "messages": [message for message in request.messages if message["content"]],
        "max_tokens": request.max_tokens,
        "temperature": seat.temperature,
        "top_p": seat.top_p,
        "enable_thinking": None if seat.think is None else bool(seat.think),
    }
    if request.schema is not None:
        chosen |= {"grammar_type": "json_schema", "grammar": json.dumps({**request.schema, **_TIGHT_JSON})}
    defaults = _SAMPLING | folders.sampling_defaults(folder)
    return defaults | {key: value for key, value in chosen.items() if value is not None}
