"""Making calls as the engine does."""

import asyncio
from contextlib import aclosing
from dataclasses import dataclass, field

from council_tui.engine.provider import Delta, Finish, ProviderError, Request, Waiting
from council_tui.engine.seats import Seat

PROTOCOLS = ["ollama", "chat", "responses", "anthropic"]
HOSTED = PROTOCOLS[1:]
KEY = "sk-test-4f9a1c7e2b8d5063aa"
SCHEMA = {
    "type": "object",
    "properties": {"city": {"type": "string"}},
    "required": ["city"],
    "additionalProperties": False,
}
LONG = "A long document that several seats share. " * 200
AT_ONCE = {"retry-after": "0"}


def request(model="m1", seat=None, **fields):
    defaults = {
        "system": "Be brief.",
        "shared": ("Tea or coffee?",),
        "own": "You are a chemist.",
        "max_tokens": 200,
    }
    return Request(Seat("lab", model, **(seat or {})), **(defaults | fields))


@dataclass
class Call:
    chunks: list = field(default_factory=list)
    error: ProviderError | None = None

    @property
    def text(self):
        return "".join(chunk.text for chunk in self.chunks if isinstance(chunk, Delta))

    @property
    def reasoning(self):
        return "".join(chunk.reasoning for chunk in self.chunks if isinstance(chunk, Delta))

    @property
    def states(self):
        return [chunk.state for chunk in self.chunks if isinstance(chunk, Waiting)]

    @property
    def finish(self):
        return self.chunks[-1] if self.chunks and isinstance(self.chunks[-1], Finish) else None

    async def make(self, provider, *args, **fields):
        try:
            async with asyncio.timeout(120), aclosing(provider.stream(request(*args, **fields))) as chunks:
                async for chunk in chunks:
                    self.chunks.append(chunk)
        except ProviderError as error:
            self.error = error
        return self

    def start(self, provider, *args, **fields):
        self.task = asyncio.create_task(self.make(provider, *args, **fields))
        return self


async def call(provider, *args, **fields):
    return await Call().make(provider, *args, **fields)


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():
            await asyncio.sleep(0.005)
