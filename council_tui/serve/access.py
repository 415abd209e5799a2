"""Who may use the server. It spends the user's keys, so no web page may."""

import re
import socket
from collections.abc import Mapping
from dataclasses import dataclass, field
from hmac import compare_digest

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Receive, Scope, Send

from council_tui.common.errors import UsageError
from council_tui.common.http_client import ip_address
from council_tui.serve.responses import refusal

_TOKEN = re.compile(r"[!-~]{16,}")
_AUTHORITY = re.compile(r"(?:\[(?P<ipv6>[0-9a-f:.]+)\]|(?P<name>[\w.-]+))(?::\d{1,5})?", re.ASCII)


@dataclass(frozen=True)
class Access:
    token: str = field(default="", repr=False)
    names: frozenset[str] = frozenset({"localhost"})
    """What `Host` may name, beside a loopback address."""
    any_address: bool = False
    """Whether it may be any IP address. A page can point its own name at this server, but not an address."""

    @classmethod
    def of(cls, host: str, address: str, environ: Mapping[str, str]) -> "Access":
        """The rules for listening on `host`, which resolves to `address`."""
        token = environ.get("COUNCIL_TOKEN", "").strip()
        allowed = environ.get("COUNCIL_ALLOWED_HOSTS", "").lower().replace(",", " ").split()
        exposed = not _is_loopback(address)
        if token and not _TOKEN.fullmatch(token):
            raise UsageError("COUNCIL_TOKEN must be 16 or more ASCII characters, with no spaces.")
        if (exposed or allowed) and not token:
            cause = f"{host} is not loopback" if exposed else "COUNCIL_ALLOWED_HOSTS is set"
            raise UsageError(
                f"{cause}, so others could spend your keys. Set COUNCIL_TOKEN to a secret for clients to "
                "send as a bearer token (openssl rand -hex 24), or serve only 127.0.0.1."
            )
        if None in (names := {_name_in(each) for each in allowed}):
            raise UsageError("COUNCIL_ALLOWED_HOSTS must be host names, as in gpu-box,council.example.org.")
        names |= {"localhost", host.lower(), socket.gethostname().lower() if exposed else None}
        return cls(token, frozenset(filter(None, names)), any_address=exposed)

    def check(self, headers: Headers) -> None:
        authority = headers.get("host", "").lower()
        name = _name_in(authority) or ""
        if not (name in self.names or _is_loopback(name) or (self.any_address and ip_address(name))):
            raise HTTPException(403, "Host is not this server. To allow a name, set COUNCIL_ALLOWED_HOSTS.")
        own = (f"http://{authority}", f"https://{authority}")
        # A browser sends no Origin with an image's or a script's request, but it does say whose that is.
        foreign_site = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        if foreign_site or any(origin.lower() not in own for origin in headers.getlist("origin")):
            raise HTTPException(403, "Origin is another site. Web pages cannot use this server.")
        scheme, _, token = headers.get("authorization", "").partition(" ")
        matches = scheme.lower() == "bearer" and compare_digest(token.strip().encode(), self.token.encode())
        if self.token and not matches:
            raise HTTPException(
                401,
                "Send the server's COUNCIL_TOKEN as Authorization: Bearer.",
                {"WWW-Authenticate": "Bearer"},
            )


@dataclass(frozen=True)
class Guarded:
    """Middleware, so that no route can be left out."""

    app: ASGIApp
    access: Access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self.app
        if scope["type"] != "lifespan":
            try:
                self.access.check(Headers(scope=scope))
            except HTTPException as error:
                answer = refusal(None, error)
        await answer(scope, receive, send)


def _name_in(authority: str) -> str | None:
    parts = _AUTHORITY.fullmatch(authority)
    return (parts["ipv6"] or parts["name"].removesuffix(".")) if parts else None


def _is_loopback(host: str) -> bool:
    """Not so of 0.0.0.0, which as a place to listen means everywhere."""
    address = ip_address(host)
    return address is not None and address.is_loopback
