"""Reading a streamed response in batches: one for each read of the socket."""

import asyncio
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Self

from council_tui.providers.transport import Transport

if TYPE_CHECKING:
    import httpx

PAUSE_SECONDS = 0.015
"""Waking for each token costs several times more than parsing it, and no screen shows the difference."""
_BACKLOG_BYTES = 16_384
_LINGER_SECONDS = 0.05


class Inflow:
    """A request, sent and read by a task of its own. Leaving the block hangs up.

    httpx hands over each HTTP chunk alone, and hosts send a chunk for each token. The task gathers
    them, so that `read` wakes only when the socket has nothing more.
    """

    def __init__(self, transport: Transport, path: str, body: Mapping[str, Any]) -> None:
        import anyio

        self.paced = False
        """Whether to pause before each read of a plain socket."""
        self._pieces: asyncio.Queue[bytes | Exception] = asyncio.Queue(512)
        self._ending: bytes | Exception | None = None
        self._encrypted = False
        # httpcore shields its clean-up from anyio's cancellation, but not from asyncio's. Cancelled in
        # the middle, it keeps the connection's place in the pool for ever.
        self._scope = anyio.CancelScope()
        self._task = asyncio.create_task(self._pump_until_cancelled(transport, path, body))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self._scope.cancel()
        await asyncio.wait([self._task])

    async def read(self, seconds: float) -> bytes | None:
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
            await asyncio.wait([self._task], timeout=_LINGER_SECONDS)

    async def _pump_until_cancelled(self, transport: Transport, path: str, body: Mapping[str, Any]) -> None:
        with self._scope:
            await self._pump(transport, path, body)

    async def _pump(self, transport: Transport, path: str, body: Mapping[str, Any]) -> None:
        try:
            async with transport.open(path, body) as response:
                with self._pacing(response):
                    async for piece in response.aiter_bytes():
                        await self._pieces.put(piece)
        except Exception as error:
            await self._pieces.put(error)
        else:
            await self._pieces.put(b"")

    @contextmanager
    def _pacing(self, response: "httpx.Response") -> Iterator[None]:
        """Put the pause on the socket itself. Between chunks it would hold a host to 66 tokens a second."""
        socket = response.extensions["network_stream"]
        # Under TLS a read gives one record, and so one token, however many have arrived.
        self._encrypted = socket.get_extra_info("ssl_object") is not None
        behind = False

        async def read(max_bytes: int, timeout: float | None = None) -> bytes:
            nonlocal behind
            if self.paced and not (behind or self._encrypted):
                await asyncio.sleep(PAUSE_SECONDS)
            data: bytes = await type(socket).read(socket, max_bytes, timeout)
            behind = len(data) >= _BACKLOG_BYTES
            return data

        socket.read = read
        try:
            yield
        finally:
            vars(socket).pop("read", None)
