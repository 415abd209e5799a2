"""From settings to a ready council, for every front end."""

import os
from collections.abc import Collection, Mapping

from council_tui.engine.council import Council
from council_tui.engine.gate import Gate
from council_tui.engine.provider import Provider
from council_tui.engine.transcript import Transcript
from council_tui.providers.embedded.provider import EmbeddedProvider
from council_tui.providers.registry import build_providers, missing_provider_remedy
from council_tui.settings.config import Config


def providers_for(config: Config) -> dict[str, Provider]:
    """Every provider that the environment and the settings make usable. Nothing is contacted yet."""
    return {**build_providers(os.environ, config.providers), "embedded": EmbeddedProvider()}


def council_for(
    providers: Mapping[str, Provider], gate: Gate, transcript: Transcript | None = None
) -> Council:
    return Council(providers, gate, transcript or Transcript(), explain_missing=no_such_provider)


def no_such_provider(name: str, known: Collection[str]) -> str:
    return f"No provider named {name} is set up. {missing_provider_remedy(name, known)}"


async def close_providers(providers: Mapping[str, Provider]) -> None:
    for provider in providers.values():
        if close := getattr(provider, "aclose", None):
            await close()
