"""A provider of your own: stream a reply, list the models, and state what becomes of the text."""

import asyncio
from collections.abc import AsyncIterator

import council_tui


class Counter:
    """It stands in for a model. A real one would send `request.messages` and obey `request.max_tokens`."""

    retention: council_tui.Retention = "local"

    async def models(self) -> list[str]:
        return ["words", "letters"]

    async def stream(self, request: council_tui.Request) -> AsyncIterator[str]:
        unit = request.seat.model
        if unit not in await self.models():
            raise council_tui.ProviderError(f"I cannot count {unit}. Choose words or letters.")
        yield "I was sent "
        yield f"{len(request.prompt.split() if unit == 'words' else request.prompt)} {unit}."


async def main() -> None:
    result = await council_tui.ask(
        "How long is this?", seats=["count/words", "count/letters"], providers={"count": Counter()}
    )
    for reply in result.replies:
        print(f"{reply.name}: {reply.text}")


asyncio.run(main())
