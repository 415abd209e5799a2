"""The bytes behind a URL."""

import asyncio
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING
from urllib.parse import unquote, urljoin, urlsplit

from council_tui.common import limits
from council_tui.common.errors import UsageError
from council_tui.common.http_client import client_for, is_private
from council_tui.common.text import one_line
from council_tui.documents.refusals import check_bytes

if TYPE_CHECKING:
    import httpx

_ARXIV = re.compile(
    r"(?:arxiv:|(?:https?://)?(?:(?:www|export)\.)?arxiv\.org/(?:abs|pdf)/)"
    r"(?P<id>(?:[a-z.-]+/)?[0-9][0-9.]*[0-9](?:v[0-9]+)?)(?:\.pdf)?/?(?:[?#].*)?",
    re.IGNORECASE,
)
_SIGNATURE = re.compile(r"(?i)([?&][\w-]*(?:sig|signature|token|key|secret|credential|auth|password)=)[^&#]*")
_MOST_REDIRECTS = 10
_BY_HAND = "download it in a browser and attach the file"

# A download earns its time as it goes, so that one which stalls or only trickles is given up early.
GRACE_SECONDS = 20
_SLOWEST_BYTES_A_SECOND = 20_000


@dataclass(frozen=True)
class Download:
    name: str
    data: bytes
    media_type: str
    encoding: str | None


def url_in(source: str) -> str | None:
    """The URL that `source` stands for, or None for a path. An arXiv link or id means its PDF."""
    source = source.strip().strip("'\"<>")
    if paper := _ARXIV.fullmatch(source):
        return f"https://arxiv.org/pdf/{paper['id']}"
    if re.match(r"(?i)(?!file:)[a-z][a-z0-9+]+://", source):
        return re.sub(r"\\([?=&#()])", r"\1", source)  # As zsh escapes a pasted URL.
    return None


def without_secrets(url: str) -> str:
    """The URL as it may be saved: without a password, or what signs a link to a private file."""
    return _SIGNATURE.sub(r"\1", re.sub(r"://[^/?#]*@", "://", url, count=1))


async def download(url: str, progress: Callable[[str], None]) -> Download:
    import httpx

    # A query may hold a signature, and the message may be logged.
    shown = one_line(re.split("[?#]", without_secrets(url))[0], 200)
    try:
        async with asyncio.timeout(GRACE_SECONDS) as deadline:
            return await _follow(url, shown, deadline, progress)
    except (TimeoutError, httpx.TimeoutException):
        problem = "the download is too slow, or never ends. Try again"
    except httpx.ConnectError as error:
        problem = f"cannot connect ({one_line(str(error), 120)}). Check the address and your network"
    except httpx.HTTPError:
        problem = "the download broke off. Try again"
    except (httpx.InvalidURL, ValueError):
        problem = "that is not a valid URL. Correct it"
    raise UsageError(f"Cannot fetch {shown}: {problem}, or {_BY_HAND}.")


async def _follow(
    url: str, shown: str, deadline: asyncio.Timeout, progress: Callable[[str], None]
) -> Download:
    name = _name(url)
    progress(f"Downloading {name}")
    target, cookies = url, None
    for _ in range(_MOST_REDIRECTS + 1):
        parts = urlsplit(target)
        if parts.scheme not in ("http", "https"):
            raise UsageError(f"Cannot fetch {shown}: only http and https links work. Attach the file itself.")
        if not parts.hostname or parts.port == 0:
            raise ValueError("no host")
        if _is_private(target) and not _is_private(url):
            raise UsageError(f"{shown} redirects into your own network. Attach that address if you mean it.")
        async with client_for(target) as client:
            # Publishers set a cookie, and redirect to see that it comes back.
            client.cookies.update(cookies)
            async with client.stream("GET", target, headers={"accept-encoding": "gzip"}) as response:
                if not response.has_redirect_location:
                    _check_status(response, shown)
                    data = await _body(response, name, deadline, progress)
                    media_type = response.headers.get("content-type", "").partition(";")[0].strip().lower()
                    return Download(name, data, media_type, response.charset_encoding)
            target, cookies = urljoin(target, response.headers["location"]), client.cookies
    raise UsageError(f"Cannot fetch {shown}: it redirects without end. Instead, {_BY_HAND}.")


def _check_status(response: "httpx.Response", shown: str) -> None:
    status = response.status_code
    if status in (404, 410):
        raise UsageError(f"{shown} was not found (HTTP {status}). Check the address.")
    if status in (401, 402, 403):
        raise UsageError(f"{shown} denies access (HTTP {status}). Sign in, {_BY_HAND}.")
    if not response.is_success:
        raise UsageError(f"{shown} answered with HTTP {status}. Try again later, or {_BY_HAND}.")


async def _body(
    response: "httpx.Response", name: str, deadline: asyncio.Timeout, progress: Callable[[str], None]
) -> bytes:
    # Unpacked twice, a few kilobytes become gigabytes before their size can be checked.
    if "," in response.headers.get("content-encoding", ""):
        raise UsageError(f"{name} came compressed more than once. Instead, {_BY_HAND}.")
    declared = int(response.headers.get("content-length", 0))
    check_bytes(name, declared)
    clock = asyncio.get_running_loop().time
    started = reported = clock()
    chunks, size = [], 0
    async for chunk in response.aiter_bytes():
        check_bytes(name, size := size + len(chunk))
        chunks.append(chunk)
        now = clock()
        earned = (deadline.when() or now) + len(chunk) / _SLOWEST_BYTES_A_SECOND
        deadline.reschedule(min(earned, now + GRACE_SECONDS, started + limits.DOWNLOAD_SECONDS))
        if now - reported >= 0.1:
            reported = now
            total = f" of {declared / 2**20:.1f}" if declared >= size else ""
            progress(f"Downloading {name}: {size / 2**20:.1f}{total} MB")
    return b"".join(chunks)


def _name(url: str) -> str:
    if paper := _ARXIV.fullmatch(url):
        return f"{paper['id'].replace('/', '-')}.pdf"
    parts = urlsplit(url)
    return one_line(unquote(parts.path.rstrip("/").rpartition("/")[2]), 120) or parts.hostname or "download"


def _is_private(url: str) -> bool:
    return is_private((urlsplit(url).hostname or "").rstrip("."))
