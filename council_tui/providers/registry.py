"""From the environment and `config.toml` to providers. Nothing here touches the network."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from urllib.parse import urlsplit

from council_tui.common.errors import UsageError, did_you_mean
from council_tui.common.text import one_line
from council_tui.engine.prices import Price
from council_tui.providers.base import HttpProvider
from council_tui.providers.endpoints import Endpoint, ProviderTable, WireProtocol, is_rate
from council_tui.providers.keys import Key
from council_tui.providers.ollama import OllamaProvider
from council_tui.providers.urls import parse_base_url


@dataclass(frozen=True)
class BuiltIn:
    protocol: WireProtocol
    base_url: str
    prefix: str
    """Of its variables: PREFIX_BASE_URL, PREFIX_API_KEY, PREFIX_PRICE_IN and PREFIX_PRICE_OUT."""

    @property
    def enabling_variable(self) -> str:
        return f"{self.prefix}_API_KEY" if self.base_url else f"{self.prefix}_BASE_URL"


BUILT_IN = {
    "ollama": BuiltIn("ollama", "http://127.0.0.1:11434", "OLLAMA"),
    "openai": BuiltIn("responses", "https://api.openai.com/v1", "OPENAI"),
    "anthropic": BuiltIn("anthropic", "https://api.anthropic.com/v1", "ANTHROPIC"),
    "openrouter": BuiltIn("chat", "https://openrouter.ai/api/v1", "OPENROUTER"),
    "compat": BuiltIn("chat", "", "OPENAI_COMPAT"),
}
_ANTHROPIC_CACHE_WRITE = Decimal("1.25")


def build_providers(
    environ: Mapping[str, str], tables: Mapping[str, ProviderTable]
) -> dict[str, HttpProvider]:
    """Every provider that is set up, `ollama` first. A bad setting raises `UsageError`."""
    providers: dict[str, HttpProvider] = {}
    for name in dict.fromkeys([*BUILT_IN, *tables]):
        if endpoint := _Settings(name, environ, tables.get(name, ProviderTable())).endpoint():
            providers[name] = _provider_for(endpoint)
    return providers


def _provider_for(endpoint: Endpoint) -> HttpProvider:
    if endpoint.protocol == "ollama":
        return OllamaProvider(endpoint)
    from council_tui.providers.hosted import HostedProvider  # Here, for a quicker start without one.

    return HostedProvider(endpoint)


def missing_provider_remedy(name: str, known: Iterable[str]) -> str:
    """What to do about a seat whose provider is not among the `known` ones, in whole sentences."""
    if built_in := BUILT_IN.get(name):
        return f"Set {built_in.enabling_variable} to use {name}."
    known = list(known)
    hint = did_you_mean(name.lower(), {*known, *BUILT_IN}).strip()
    table = f"[providers.{one_line(name, 40)}]"
    return hint or f"Use one of {', '.join(known)}, or add a {table} table to config.toml."


class _Settings:
    """One provider's settings, each from the environment, else the table, else the defaults."""

    def __init__(self, name: str, environ: Mapping[str, str], table: ProviderTable) -> None:
        self._name, self._environ, self._table = name, environ, table
        self._built_in = BUILT_IN.get(name)
        self._where = f"config.toml: providers.{one_line(name, 40)}"
        if name == "embedded" or not re.fullmatch(r"[\w.-]+", name):
            raise UsageError(
                f"{self._where} is no usable name. Use letters, digits and dashes, and not embedded."
            )

    def __repr__(self) -> str:
        return f"<settings of {self._name}>"

    def endpoint(self) -> Endpoint | None:
        table, built_in = self._table, self._built_in
        protocol = table.protocol or (built_in.protocol if built_in else None)
        if not protocol:
            raise UsageError(f"{self._where}.protocol is missing. Add ollama, chat, responses or anthropic.")
        if not (built_in or table.base_url):
            raise UsageError(f'{self._where}.base_url is missing. Add it, as in "http://gpu-box:8000/v1".')
        url_setting, written = self._written_url()
        default = built_in.base_url if built_in else ""
        if not (written or default):
            return None
        base_url, login = parse_base_url(written or default, protocol, url_setting)
        host = urlsplit(base_url).hostname
        at_vendor = self._name != "ollama" and host == urlsplit(default).hostname
        if at_vendor and default.startswith(base_url.removesuffix("/v1")):
            base_url = default
        if self._name == "openai" and not (at_vendor or table.protocol):
            protocol = "chat"
        variable = self._key_variable(host)
        key = Key.pasted(self._environ.get(variable, ""), variable)
        if at_vendor and not (key or table.api_key_env):
            return None
        return Endpoint(
            self._name,
            protocol,
            base_url,
            url_setting,
            key_variable=variable,
            key=key,
            needs_key=bool(table.api_key_env),
            login=login,
            price=self._price(protocol),
            concurrency=table.concurrency,
            # A large model on a CPU can take many minutes to load and to read.
            timeout=table.timeout or (900 if protocol == "ollama" else Endpoint.timeout),
            declared_retention=table.retention,
            declared_dialect=table.dialect,
            safe_fallback=table.safe_fallback or Endpoint.safe_fallback,
        )

    def _variable(self, suffix: str) -> tuple[str, str]:
        """A built-in provider's variable, as its name and its value."""
        name = f"{self._built_in.prefix}_{suffix}" if self._built_in else ""
        return name, self._environ.get(name, "").strip(" \t\r\n\"'")

    def _written_url(self) -> tuple[str, str]:
        sources = [
            self._variable("BASE_URL"),
            *([self._variable("HOST")] if self._name == "ollama" else []),
            (f"providers.{self._name}.base_url in config.toml", self._table.base_url or ""),
        ]
        return next((source for source in sources if source[1]), sources[0])

    def _key_variable(self, host: str | None) -> str:
        # OLLAMA_API_KEY belongs to ollama.com, and must not go to a server of the user's.
        if self._name == "ollama" and host != "ollama.com":
            return self._table.api_key_env or ""
        return self._table.api_key_env or self._variable("API_KEY")[0]

    def _price(self, protocol: WireProtocol) -> Price | None:
        rate_in, rate_out = self._rate("price_in"), self._rate("price_out")
        if rate_in is None and rate_out is None:
            return None
        if rate_in is None or rate_out is None:
            given, missing = ("price_out", "price_in") if rate_in is None else ("price_in", "price_out")
            in_environment = self._variable(given.upper())[1]
            setting = self._variable(missing.upper())[0] if in_environment else f"{self._where}.{missing}"
            raise UsageError(f"{setting} is missing. Set both the input and the output price, or neither.")
        cache_write = rate_in * _ANTHROPIC_CACHE_WRITE if protocol == "anthropic" else None
        return Price(rate_in, rate_out, cache_write=cache_write, source="your setting")

    def _rate(self, key: str) -> Decimal | None:
        variable, text = self._variable(key.upper())
        if not text:
            return None if (rate := getattr(self._table, key)) is None else Decimal(str(rate))
        try:
            if is_rate(rate := Decimal(text.removeprefix("$"))):
                return abs(rate)
        except InvalidOperation:
            pass
        raise UsageError(f"{variable} is not a price. Set it to US dollars for a million tokens, as in 2.50.")
