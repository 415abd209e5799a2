"""A provider's settings: as the user writes them, and as they are once resolved."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Literal
from urllib.parse import urlsplit

from council_tui.common.errors import did_you_mean
from council_tui.common.http_client import is_loopback, is_private
from council_tui.common.validation import NO_UNKNOWN_KEYS, Invalid
from council_tui.engine.prices import FREE, Price
from council_tui.engine.provider import ModelInfo, Retention
from council_tui.providers.dialects import Dialect, dialect_for, dialects, name_says
from council_tui.providers.keys import Key

WireProtocol = Literal["ollama", "chat", "responses", "anthropic"]

DEAREST_RATE = 10_000
"""US dollars for a million tokens. Anything above it is a mistake, not a price."""


def is_rate(rate: Decimal) -> bool:
    return rate.is_finite() and 0 <= rate <= DEAREST_RATE


@dataclass(frozen=True)
class ProviderTable:
    """A `[providers.NAME]` table. A new name needs `protocol` and `base_url`; a built-in one, nothing."""

    __pydantic_config__ = NO_UNKNOWN_KEYS

    protocol: WireProtocol | None = None
    base_url: str | None = None
    api_key_env: str | None = None
    price_in: Decimal | None = None
    price_out: Decimal | None = None
    concurrency: int | None = None
    retention: Literal["zero", "up-to-30-days", "unknown"] | None = None
    safe_fallback: str | None = None
    dialect: str | None = None
    timeout: float | None = None
    """Seconds for which a call may go without output."""

    def __post_init__(self) -> None:
        for key in ("price_in", "price_out"):
            if (rate := getattr(self, key)) is not None and not is_rate(Decimal(rate)):
                raise Invalid(f"{key} must be US dollars for a million tokens, from 0 to {DEAREST_RATE:,}.")
        for key in ("concurrency", "timeout"):
            if (value := getattr(self, key)) is not None and not value > 0:
                raise Invalid(f"{key} must be more than 0. Leave it out for the default.")
        if self.api_key_env is not None and not _is_variable(self.api_key_env):
            raise Invalid('api_key_env must name the variable that holds the key, as in "LAB_KEY".')
        if self.dialect is not None and self.dialect not in dialects():
            hint = did_you_mean(self.dialect, dialects())
            raise Invalid(f"dialect must be one of {', '.join(dialects())}.{hint}")


def _is_variable(name: str) -> bool:
    # A key written here by mistake would later be shown as the name of a missing variable.
    looks_like_key = re.search(r"[A-Za-z0-9]{24}", name)
    return bool(re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name)) and not looks_like_key


@dataclass(frozen=True)
class Endpoint:
    name: str
    protocol: WireProtocol
    base_url: str
    """Never with a password."""
    url_setting: str
    """Where the user changes `base_url`."""
    key_variable: str = ""
    key: Key | None = None
    needs_key: bool = False
    login: Key | None = None
    """The `user:password` of a proxy in front of the host."""
    price: Price | None = None
    """The user's own setting."""
    concurrency: int | None = None
    timeout: float = 300
    declared_retention: Retention | None = None
    declared_dialect: str | None = None
    safe_fallback: str = ModelInfo.safe_fallback

    @cached_property
    def host(self) -> str:
        return urlsplit(self.base_url).hostname or ""

    @property
    def place(self) -> str:
        """The host, with its port if one is given."""
        return urlsplit(self.base_url).netloc

    @property
    def loopback(self) -> bool:
        return is_loopback(self.host)

    @property
    def private(self) -> bool:
        return is_private(self.host)

    @cached_property
    def dialect(self) -> Dialect:
        return (
            dialects()[self.declared_dialect] if self.declared_dialect else dialect_for(self.name, self.host)
        )

    def known_price(self, *, cloud: bool) -> Price | None:
        """The user's price, else `FREE` for the user's own server. None leaves it to the price lists."""
        if self.price:
            return self.price
        own_ollama = self.protocol == "ollama" and not f".{self.host}".endswith(".ollama.com")
        return FREE if (own_ollama or self.loopback) and not (cloud or self.key or self.needs_key) else None

    def is_free(self, *, cloud: bool = False) -> bool:
        price = self.known_price(cloud=cloud)
        return price is not None and price.free

    def retention(self, model: str, *, cloud: bool) -> Retention:
        if name_says("kept_30_days", model):
            return "30-days-required"
        if self.declared_retention:
            return self.declared_retention
        if cloud:
            return "unknown"
        if self.private and not (self.key or self.needs_key) and (self.price or FREE).free:
            return "local"
        # A vendor's promise holds at its own address and through the user's relay, not at a stranger's.
        vouched = self.host in self.dialect.hosts or self.private or self.declared_dialect
        return self.dialect.retention if vouched else "unknown"

    def redact(self, text: str) -> str:
        for secret in filter(None, (self.key, self.login, self.login and self.login.in_base64())):
            text = secret.redact(text)
        return text
