"""Hugging Face's HTTP interface. Its own client can neither stop a download nor resume one."""

import asyncio
import os
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING
from urllib.parse import urljoin, urlsplit

from council_tui.common.errors import CouncilError
from council_tui.common.http_client import client_for
from council_tui.engine.provider import ProviderError

if TYPE_CHECKING:
    import httpx

# Settings and weights only: never code, and never a pickle.
_NEEDED = re.compile(
    r"(config|generation_config|tokenizer|tokenizer_config|special_tokens_map|model\.safetensors\.index)\.json"
    r"|chat_template\.jinja|model(-\d+-of-\d+)?\.safetensors"
)
_MOST_REDIRECTS = 5
_SILENCE_SECONDS = 120


@dataclass(frozen=True)
class HubFile:
    name: str
    size: int
    digest: str
    large: bool
    """A large file's digest is its SHA-256. Any other's is its id in git."""


async def list_files(model: str) -> list[HubFile]:
    """The files that running `model` takes."""
    async with _get(model, f"/api/models/{model}/tree/main", {}) as response:
        await response.aread()
    try:
        return [
            HubFile(entry["path"], int(entry["size"]), entry.get("lfs", entry)["oid"], "lfs" in entry)
            for entry in response.json()
            if _NEEDED.fullmatch(entry["path"])
        ]
    except (ValueError, KeyError, TypeError):
        raise ProviderError(
            f"{_host(_endpoint())} did not send a list of files. "
            "Check HF_ENDPOINT, and whether this network wants you to sign in.",
            "unreachable",
        ) from None


@asynccontextmanager
async def open_file(model: str, name: str, start: int) -> AsyncIterator[tuple[int, AsyncIterator[bytes]]]:
    """A file's bytes and the offset at which they begin: `start`, or 0 from a host that cannot skip."""
    headers = {"accept-encoding": "identity"} | ({"range": f"bytes={start}-"} if start else {})
    async with _get(model, f"/{model}/resolve/main/{name}", headers) as response:
        yield (start if response.status_code == 206 else 0), response.aiter_bytes()


@asynccontextmanager
async def _get(model: str, path: str, headers: dict[str, str]) -> AsyncIterator["httpx.Response"]:
    import httpx

    if os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "true", "yes", "on"):
        raise ProviderError(f"{model} is not downloaded, and HF_HUB_OFFLINE is set. Unset it.", "unreachable")
    url = hub = _endpoint() + path
    timeout = httpx.Timeout(_SILENCE_SECONDS, connect=10)
    try:
        for _ in range(_MOST_REDIRECTS):
            # Weights come from another host, which must not see the token.
            signed = headers | _authorisation() if urlsplit(url)[:2] == urlsplit(hub)[:2] else headers
            async with (
                await asyncio.to_thread(client_for, url) as client,
                client.stream("GET", url, headers=signed, timeout=timeout) as response,
            ):
                if response.is_success:
                    yield response
                    return
                if not response.has_redirect_location:
                    break
                url = urljoin(url, response.headers["location"])
    except (httpx.HTTPError, httpx.InvalidURL):
        raise ProviderError(
            f"Cannot download {model}: the connection to {_host(url)} failed. "
            "Check your network and proxy, then try again: the download resumes where it stopped.",
            "unreachable",
        ) from None
    except ProviderError:
        raise
    except CouncilError as error:
        raise ProviderError(str(error), "unreachable") from None
    raise _refusal(model, _host(url), response)


def _refusal(model: str, host: str, response: "httpx.Response") -> ProviderError:
    status = response.status_code
    if response.headers.get("x-error-code") == "GatedRepo":
        return ProviderError(f"{model} is gated. Accept its licence on {host}, then set HF_TOKEN.", "key")
    # The hub answers 401 for a model that does not exist, so as not to reveal private ones.
    if status in (401, 403, 404):
        return ProviderError(
            f"{host} has no model {model} that you may download (HTTP {status}). "
            "Check the id's spelling, or set HF_TOKEN if the model is private.",
            "no_model",
        )
    return ProviderError(f"Cannot download {model}: {host} answered HTTP {status}. Try again later.", "busy")


def _endpoint() -> str:
    endpoint = os.environ.get("HF_ENDPOINT", "").strip().rstrip("/") or "https://huggingface.co"
    if not re.fullmatch(r"https?://[^\s\[\]]+|https?://\[[\da-fA-F:]+\]\S*", endpoint):
        raise ProviderError("HF_ENDPOINT is not a URL. Write it as https://host, or unset it.", "unreachable")
    return endpoint


def _host(url: str) -> str:
    return urlsplit(url).hostname or "the hub"


def _authorisation() -> dict[str, str]:
    token = os.environ.get("HF_TOKEN", "").strip()
    if not (token.isascii() and token.isprintable()):
        raise ProviderError("HF_TOKEN holds a character that no token has. Paste it again.", "key")
    return {"authorization": f"Bearer {token}"} if token else {}
