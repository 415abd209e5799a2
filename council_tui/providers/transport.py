"""HTTP to one endpoint: its client, its key, and its failures in our own words."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING, Any, TypeVar

from council_tui.common import limits
from council_tui.common.errors import CouncilError
from council_tui.common.http_client import client_for
from council_tui.providers import failures
from council_tui.providers.dialects import name_says
from council_tui.providers.endpoints import Endpoint
from council_tui.providers.failures import MISSHAPEN, Complaint, Failure
from council_tui.providers.inflow import Inflow

if TYPE_CHECKING:
    import httpx

T = TypeVar("T")

ANTHROPIC_VERSION = "2026-10-21"
_CONNECT_SECONDS = 10
LOOKUP_SECONDS = 15
_ERROR_BODY_SECONDS = 2


class Transport:
    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self._client: httpx.AsyncClient | None = None
        self._making_client = asyncio.Lock()

    async def ready(self) -> "httpx.AsyncClient":
        endpoint = self.endpoint
        if endpoint.needs_key and not endpoint.key:
            raise Failure(f"{endpoint.name} needs a key. Set {endpoint.key_variable}.", "key")
        async with self._making_client:
            if not self._client:
                try:
                    # In a thread, since importing httpx and reading certificates would stall the screen.
                    self._client = await asyncio.to_thread(client_for, endpoint.base_url)
                except CouncilError as error:
                    raise Failure(str(error), "unreachable") from None
                self._client.headers.update(self._headers())
        return self._client

    async def aclose(self) -> None:
        if client := self._client:
            self._client = None
            await client.aclose()

    @asynccontextmanager
    async def open(self, path: str, body: Mapping[str, Any] | None = None) -> AsyncIterator["httpx.Response"]:
        """A successful response, yet to be read. Give it to an `Inflow`, which can be cancelled safely."""
        client, endpoint = await self.ready(), self.endpoint
        import httpx

        content = json.dumps(body, ensure_ascii=False).encode(errors="replace") if body else None
        timeout = httpx.Timeout(None, connect=_CONNECT_SECONDS)
        method, url = "POST" if body else "GET", endpoint.base_url + path
        model, response = body.get("model", "") if body else "", None
        try:
            async with client.stream(method, url, content=content, timeout=timeout) as response:
                if not response.is_success:
                    complaint = Complaint(await _error_body(response), response.status_code, response.headers)
                    raise complaint.explained(endpoint, model)
                if "html" in response.headers.get("content-type", ""):
                    raise failures.garbled(endpoint)
                yield response
        except httpx.ConnectTimeout:
            raise failures.unreachable(endpoint, "no answer") from None
        except (httpx.ConnectError, httpx.ProxyError, httpx.InvalidURL) as error:
            reason = "" if "attempts failed" in str(error) else str(error)
            raise failures.unreachable(endpoint, reason) from None
        except (httpx.HTTPError, OSError):
            # An idle connection may have just been closed. But a second try might be billed a second time.
            free = endpoint.is_free(cloud=name_says("cloud", model))
            raise failures.cut_off(endpoint, retry=free and response is None) from None

    async def fetch(
        self,
        path: str,
        read: Callable[[Any], T],
        body: Mapping[str, Any] | None = None,
        seconds: float | None = None,
    ) -> T:
        """What `read` makes of a JSON answer."""
        await self.ready()
        data, seconds = bytearray(), seconds or LOOKUP_SECONDS
        try:
            async with asyncio.timeout(seconds), Inflow(self.open(path, body)) as inflow:
                while len(data) <= limits.HTTP_BODY_BYTES and (piece := await inflow.read()):
                    data += piece
            return read(json.loads(data))
        except TimeoutError:
            raise failures.unreachable(self.endpoint, f"no answer in {seconds:g} seconds") from None
        except MISSHAPEN:
            raise failures.garbled(self.endpoint) from None

    def _headers(self) -> dict[str, str]:
        endpoint = self.endpoint
        headers = {"content-type": "application/json"}
        if endpoint.login:
            headers["authorization"] = f"Basic {endpoint.login.in_base64().reveal()}"
        if endpoint.protocol == "anthropic":
            headers["anthropic-version"] = ANTHROPIC_VERSION
            if endpoint.key:
                headers["x-api-key"] = endpoint.key.reveal()
        elif endpoint.key:
            headers["authorization"] = f"Bearer {endpoint.key.reveal()}"
        return headers


async def _error_body(response: "httpx.Response") -> object:
    import anyio
    import httpx

    data = bytearray()
    # The status is worth reporting even when the body never ends.
    with suppress(httpx.HTTPError), anyio.move_on_after(_ERROR_BODY_SECONDS):
        async for piece in response.aiter_bytes():
            data += piece
            if len(data) > limits.ERROR_BODY_BYTES:
                break
    text = data[: limits.ERROR_BODY_BYTES].decode(errors="replace")
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text
