"""What the server sends: JSON, refusals, and a run's events."""

import asyncio
from collections.abc import Mapping, Sequence

from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.types import Send

from council_tui.api.streaming import Streaming
from council_tui.common import limits
from council_tui.common.validation import to_json
from council_tui.engine.events import Event, record_of

KEEP_ALIVE_SECONDS = 15.0
"""A model can take minutes to load, and a proxy drops a silent connection."""

_HEADERS = {"cache-control": "no-store", "x-content-type-options": "nosniff"}
_STREAM_HEADERS = _HEADERS | {"content-type": "text/event-stream; charset=utf-8", "x-accel-buffering": "no"}


def json_response(value: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(to_json(value) + "\n", status, {**_HEADERS, **(headers or {})}, "application/json")


def refusal(_: object, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return json_response({"error": error.detail}, error.status_code, error.headers)
    return json_response({"error": str(error)}, 400)


async def send_events(stream: Streaming, send: Send) -> None:
    """The status waits for the first event, so that a job which cannot run is still refused with a 400."""
    events = await stream.take()
    headers = [(name.encode(), value.encode()) for name, value in _STREAM_HEADERS.items()]
    await send({"type": "http.response.start", "status": 200, "headers": headers})
    body = _encoded(events)
    while body:
        async with asyncio.timeout(limits.HTTP_STALL_SECONDS):
            await send({"type": "http.response.body", "body": body, "more_body": True})
        try:
            async with asyncio.timeout(KEEP_ALIVE_SECONDS):
                body = _encoded(await stream.take())
        except TimeoutError:
            body = b": waiting\n\n"
    await send({"type": "http.response.body", "body": b""})


def _encoded(events: Sequence[Event]) -> bytes:
    return "".join(f"event: {each.event}\ndata: {to_json(record_of(each))}\n\n" for each in events).encode()
