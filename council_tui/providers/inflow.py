"""Reading a streamed response in batches: one for each read of the socket."""

import asyncio
from collections.abc import Iterator
from contextlib import AbstractAsyncContextManager, contextmanager
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    import httpx

PAUSE_SECONDS = 1 / 30
"""Waking for each token costs several times more than parsing it, and no screen shows the difference."""
_BACKLOG_BYTES = 16_384
_LINGER_SECONDS = 0.05

Opening = AbstractAsyncContextManager["httpx.Response"]


class Inflow:
    """A request, sent and read by a task of its own. Leaving the block hangs up.

    httpx hands over each HTTP chunk alone, and hosts send a chunk for each token. The task gathers
    them, so that `read` wakes only when the socket has nothing more.
    """

    def __init__(self, opening: Opening) -> None:
        import anyio

        self.paced = False
        """Whether to pause before each read of the socket."""
        self._pieces: asyncio.Queue[bytes | Exception] = asyncio.Queue(512)
        self._ending: bytes | Exception | None = None
        self._encrypted = False
        # httpcore shields its clean-up from anyio's cancellation, but not from asyncio's. Cancelled in
        # the middle, it keeps the connection's place in the pool for ever.
        self._scope = anyio.CancelScope()
        self._task = asyncio.create_task(self._pump_until_cancelled(opening))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self._scope.cancel()
        await asyncio.wait([self._task])

    async def read(self, seconds: float | None = None) -> bytes | None:
        """All that has arrived: None if nothing does in time, and empty at the end."""
        batch: list[bytes] = []
        while self._ending is None and not (batch and self._pieces.empty()):
            if self._pieces.empty():
                try:
                    async with asyncio.timeout(seconds):
                        piece = await self._pieces.get()
                except TimeoutError:
                    return None
            else:
                piece = self._pieces.get_nowait()
            if isinstance(piece, bytes) and piece:
                batch.append(piece)
            else:
                self._ending = piece
        if not batch and isinstance(self._ending, Exception):
            raise self._ending
        return b"".join(batch)

    async def linger(self) -> None:
        """Let the last bytes of a finished reply come, where that spares the next call a TLS handshake."""
        if self._encrypted:
            self.paced = False
            await asyncio.wait([self._task], timeout=_LINGER_SECONDS)

    async def _pump_until_cancelled(self, opening: Opening) -> None:
        with self._scope:
            await self._pump(opening)

    async def _pump(self, opening: Opening) -> None:
        try:
            async with opening as response:
                with self._pacing(response):
                    async for piece in response.aiter_bytes():
                        await self._pieces.put(piece)
        except Exception as error:
            await self._pieces.put(error)
        else:
            await self._pieces.put(b"")

    @contextmanager
    def _pacing(self, response: "httpx.Response") -> Iterator[None]:
        """Put the pause on the socket itself. Between chunks it would hold a host to 30 tokens a second."""
        stream = response.extensions["network_stream"]
        self._encrypted = stream.get_extra_info("ssl_object") is not None
        # Beneath any TLS, whose reads give one record, and so one token, however many have arrived.
        socket = stream._stream
        while hasattr(socket, "transport_stream"):
            socket = socket.transport_stream
        behind = False

        async def receive(max_bytes: int = 65_536) -> bytes:
            nonlocal behind
            if self.paced and not behind:
                await asyncio.sleep(PAUSE_SECONDS)
            data: bytes = await type(socket).receive(socket, max_bytes)
            behind = len(data) >= _BACKLOG_BYTES
            return data

        socket.receive = receive
        try:
            yield
        finally:
            vars(socket).pop("receive", None)
