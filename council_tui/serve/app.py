"""The routes. Every request has a council and a gate of its own; the providers are shared."""

import asyncio
import gc
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from council_tui.api.attaching import load_all
from council_tui.api.keeping import keeping
from council_tui.api.streaming import Streaming
from council_tui.common import limits
from council_tui.common.errors import CouncilError, UsageError
from council_tui.engine.council import Council
from council_tui.engine.job import Job
from council_tui.engine.provider import Provider
from council_tui.engine.seating import retention_of
from council_tui.engine.seats import Seat
from council_tui.providers.embedded import folders
from council_tui.serve.access import Access, Guarded
from council_tui.serve.body import Body, read_body
from council_tui.serve.responses import json_response, refusal, send_events
from council_tui.settings.config import Config
from council_tui.wiring import council_for

STREAM_PATH = "/api/council/stream"
PROVIDERS_PATH = "/api/providers"
_LISTING_SECONDS = 5
_IDLE_SECONDS = 0.5


class Councils:
    """The streaming route, as an ASGI app, since it must outlast its response's headers."""

    def __init__(self, config: Config, providers: Mapping[str, Provider]) -> None:
        self.providers = providers
        self._config = config
        self._requests = 0
        self._tidying: asyncio.TimerHandle | None = None
        self._sitting: list[Council] = []
        self._windows: dict[str, int] = {}
        """Shared, or councils that ask for different context sizes would keep reloading a model."""

    def stop_all(self) -> None:
        """Each client is then sent its `done`."""
        for council in self._sitting:
            council.cancel()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if self._requests >= limits.HTTP_COUNCILS:
            busy = f"{limits.HTTP_COUNCILS} councils are running already. Try again shortly."
            raise HTTPException(503, busy, {"Retry-After": "5"})
        self._requests += 1
        try:
            with suppress(ClientDisconnect):
                body = await read_body(Request(scope, receive))
                answer = asyncio.create_task(self._answer(body, send))
                await _until_disconnect(answer, receive)
        finally:
            self._requests -= 1
            if not self._requests:
                self._tidy_soon()

    def _tidy_soon(self) -> None:
        """A finished run is held by cycles, and an idle process never collects them of its own accord."""
        if self._tidying:
            self._tidying.cancel()
        self._tidying = asyncio.get_running_loop().call_later(_IDLE_SECONDS, gc.collect)

    async def _answer(self, body: Body, send: Send) -> None:
        council = council_for(self.providers, body.gate(body.confirm_metered))
        council.windows = self._windows
        council.preamble, question = body.conversation()
        job = body.job(question, self.providers, self._config.safe)
        _refuse_folders_and_downloads(body, job)
        if system := body.system:
            job = replace(job, seats=tuple(replace(seat, system=seat.system or system) for seat in job.seats))
        with body.blaming("documents"):
            inline = [(document.name, document.content()) for document in body.documents]
            job = replace(job, documents=await load_all(inline, job.send_pdf))
        self._sitting.append(council)
        try:
            # A client that has stopped reading is treated as one that has left.
            with keeping(council, job, body.save and self._config.save):
                async with Streaming(council, job) as stream:
                    with suppress(TimeoutError):
                        await send_events(stream, send)
        finally:
            self._sitting = [other for other in self._sitting if other is not council]


async def _until_disconnect(answer: asyncio.Task[None], receive: Receive) -> None:
    # The body has been read, so the next message can only say that the client has gone.
    gone = asyncio.ensure_future(receive())
    try:
        await asyncio.wait([answer, gone], return_when=asyncio.FIRST_COMPLETED)
    finally:
        gone.cancel()
        answer.cancel()
        await asyncio.wait([answer])
    if not answer.cancelled():
        answer.result()


def _refuse_folders_and_downloads(body: Body, job: Job) -> None:
    """An embedded model's name is a path, or something to fetch. Only a saved council may give one."""
    named: dict[str, tuple[Seat | None, ...]] = {
        "roster": body.roster,
        "judge": (job.judge,) if body.judge else (),
        "oracle": (job.oracle,) if body.oracle else (),
    }
    for field, seats in named.items():
        models = {seat.model for seat in seats if seat and seat.provider == "embedded"}
        if models and not models <= set(folders.downloaded_models()):
            raise UsageError(f"{field}: an embedded model must be one that {PROVIDERS_PATH} lists.")


async def _listing(name: str, provider: Provider) -> dict[str, object]:
    try:
        async with asyncio.timeout(_LISTING_SECONDS):
            models = await provider.models()
    except CouncilError as error:
        return {"name": name, "models": [], "error": str(error)}
    except TimeoutError:
        return {"name": name, "models": [], "error": f"It sent no list within {_LISTING_SECONDS} seconds."}
    listed = [
        {
            "id": info.id,
            "host": info.host,
            "metered": not (info.price and info.price.free),
            "price": info.price,
            "data_retention": retention_of(Seat(name, info.id), info),
            "context": info.context,
        }
        for info in models
    ]
    return {"name": name, "models": listed, "error": None}


def _no_such_route(_: object, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    routes = f"{error.detail}. The routes: POST {STREAM_PATH} and GET {PROVIDERS_PATH}."
    return json_response({"error": routes}, error.status_code, error.headers)


def build_app(councils: Councils, access: Access) -> Starlette:
    async def providers(_: Request) -> Response:
        listings = await asyncio.gather(*(_listing(*each) for each in councils.providers.items()))
        return json_response({"providers": listings})

    return Starlette(
        routes=[Route(STREAM_PATH, councils, methods=["POST"]), Route(PROVIDERS_PATH, providers)],
        middleware=[Middleware(Guarded, access)],
        exception_handlers={
            404: _no_such_route,
            405: _no_such_route,
            HTTPException: refusal,
            UsageError: refusal,
        },
    )
