"""The one place where HTTP clients are made. httpx is imported when the first one is needed."""

import ipaddress
import sys
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from council_tui.common.errors import CouncilError
from council_tui.common.version import VERSION

if TYPE_CHECKING:
    import ssl

    import httpx

# httpx imports its own command line whenever click and rich are installed, which nearly doubles its cost.
sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]

_PRIVATE_DOMAINS = (".local", ".lan", ".internal", ".home.arpa")


def ip_address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    """The address that `host` spells out, or None for a name."""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def is_loopback(host: str) -> bool:
    if address := ip_address(host):
        return address.is_loopback or address.is_unspecified
    return host.rstrip(".").lower() == "localhost"


def is_private(host: str) -> bool:
    """Whether `host` is this machine or one on the user's own network."""
    if address := ip_address(host):
        return not address.is_global
    return is_loopback(host) or "." not in host or host.endswith(_PRIVATE_DOMAINS)


def client_for(url: str) -> "httpx.AsyncClient":
    """A client for the host of `url`. It follows no redirect, and reaches loopback without a proxy.

    Ask again for each redirect that you follow yourself: the scheme and the host decide the set-up.
    """
    import ssl

    import httpx

    parts = urlsplit(url)
    host, secure = parts.hostname or "", parts.scheme == "https"
    try:
        return httpx.AsyncClient(
            # With no authorities loaded, a context costs nothing and trusts nobody.
            verify=_authorities() if secure else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
            trust_env=not is_loopback(host),
            headers={"user-agent": f"council-tui/{VERSION}"},
            timeout=httpx.Timeout(30, connect=10),
            # Calls wait in our own queue, where it shows, and never for httpx's hundred connections.
            # Calls that start together all race for one idle connection, which only TLS makes worthwhile.
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=20 if secure else 0),
        )
    except ImportError:
        raise CouncilError(
            f"Cannot reach {host}: your proxy is a SOCKS proxy, which needs one more package. "
            "Run pip install socksio, or unset ALL_PROXY, HTTPS_PROXY and HTTP_PROXY."
        ) from None
    except (ValueError, httpx.InvalidURL):
        # The library's own words would quote the setting, and so perhaps a password.
        raise CouncilError(
            f"Cannot reach {host}: a proxy setting is not a usable URL. "
            "Correct HTTPS_PROXY, HTTP_PROXY, ALL_PROXY or NO_PROXY, as in http://proxy:3128."
        ) from None


@cache
def _authorities() -> "ssl.SSLContext":
    import httpx

    try:
        return httpx.create_ssl_context()
    except OSError:
        raise CouncilError(
            "The trusted certificates cannot be read. Correct or unset SSL_CERT_FILE and SSL_CERT_DIR."
        ) from None
