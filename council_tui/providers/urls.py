"""Base URLs, from the many ways in which people write them."""

import re
from urllib.parse import unquote, urlsplit

from council_tui.common.errors import UsageError
from council_tui.common.http_client import ip_address, is_private
from council_tui.providers.keys import Key

OLLAMA_PORT = 11434
_ROUTE = re.compile(r"/(chat/completions|responses|messages|models)$")
_BIND_ADDRESSES = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}


def parse_base_url(text: str, protocol: str, setting: str) -> tuple[str, Key | None]:
    """The URL to which routes are added, and apart from it any `user:password` that it held."""
    text = text.strip().strip("\"'").strip()
    scheme, _, rest = text.partition("://") if "://" in text else ("", "", text)
    scheme = scheme.lower()
    if ":" in rest and ip_address(rest):
        rest = f"[{rest}]"
    # The value is never quoted: it may hold a password, or be a key in the wrong variable.
    unusable = UsageError(
        f"{setting} is not a usable URL. Write it as in http://gpu-box:8000, with no ? part."
    )
    try:
        parts = urlsplit(f"//{rest}")
        host, port = (parts.hostname or "").rstrip("."), parts.port
    except ValueError:
        raise unusable from None
    named = re.fullmatch(r"[\w-]{1,63}(\.[\w-]{1,63})*", host) or ip_address(host) or (port and not host)
    if not named or scheme not in ("", "http", "https") or parts.query or re.search(r"[\x00-\x20\x7f]", rest):
        raise unusable
    host = _BIND_ADDRESSES.get(host, host)
    if not scheme and protocol == "ollama" and host != "ollama.com":
        scheme, port = "http", port or OLLAMA_PORT
    scheme = scheme or ("http" if is_private(host) else "https")
    place = (f"[{host}]" if ":" in host else host) + (f":{port}" if port else "")
    login = Key(unquote(f"{parts.username}:{parts.password or ''}")) if parts.username else None
    return f"{scheme}://{place}{_base_path(parts.path.rstrip('/'), protocol)}", login


def _base_path(path: str, protocol: str) -> str:
    if protocol == "ollama":
        return re.sub(r"/(v1(/chat/completions)?|api(/chat)?)$", "", path)
    base = _ROUTE.sub("", path)
    if protocol == "anthropic":
        return base.removesuffix("/v1") + "/v1"
    return f"{path}/v1" if path in ("", "/api") else base
