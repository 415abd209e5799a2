"""Whether each provider is set up and answers, and has the last roster's models."""

import asyncio
import os
from collections.abc import Iterator

from council_tui.cli.doctor.finding import Finding
from council_tui.common.errors import CouncilError, UsageError
from council_tui.common.text import counted
from council_tui.engine.seats import Seat
from council_tui.providers.base import HttpProvider
from council_tui.providers.embedded import folders
from council_tui.providers.embedded.download import unavailable_reason
from council_tui.providers.ollama import OllamaProvider
from council_tui.providers.ollama_models import full_name
from council_tui.providers.registry import BUILT_IN, build_providers, missing_provider_remedy
from council_tui.settings.config import Config
from council_tui.settings.memory import recall

HOST_SECONDS = 4.0


def check_providers(config: Config) -> tuple[dict[str, HttpProvider], list[Finding]]:
    """Each is built apart from the others' settings, so that one fault hides nothing else."""
    providers: dict[str, HttpProvider] = {}
    faults = []
    for name in dict.fromkeys([*BUILT_IN, *config.providers]):
        tables = {name: config.providers[name]} if name in config.providers else {}
        own = {table.api_key_env for table in tables.values()}
        if built_in := BUILT_IN.get(name):
            own |= {
                f"{built_in.prefix}_{end}" for end in ("BASE_URL", "HOST", "API_KEY", "PRICE_IN", "PRICE_OUT")
            }
        try:
            built = build_providers({key: value for key, value in os.environ.items() if key in own}, tables)
            providers |= {name: built[name]} if name in built else {}
        except UsageError as error:
            faults.append(Finding("FIX", name, str(error)))
    return providers, faults


async def check_hosts(providers: dict[str, HttpProvider], faulty: set[str]) -> list[Finding]:
    try:
        answers = dict(zip(providers, await asyncio.gather(*map(_ask, providers.values())), strict=True))
    finally:
        await asyncio.gather(*(provider.aclose() for provider in providers.values()))
    models = {name: names for name, (_, names) in answers.items()}
    findings = [finding for finding, _ in answers.values()]
    reason, downloaded = unavailable_reason(), folders.downloaded_models()
    embedded = reason or f"can run here; downloaded: {', '.join(downloaded) or 'none yet'}"
    findings.append(Finding("note" if reason else "ok", "embedded", embedded))
    seats = _last_roster()
    unused_ollama = (
        "ollama" in providers
        and providers["ollama"].endpoint.base_url == BUILT_IN["ollama"].base_url
        and all(seat.provider != "ollama" for seat in seats)
    )
    if unused_ollama and findings[0].state == "FIX" and (any(models.values()) or not reason):
        findings[0] = findings[0]._replace(state="note")
    for seat in {seat.address: seat for seat in seats}.values():
        if seat.provider not in (*providers, *faulty, "embedded"):
            remedy = missing_provider_remedy(seat.provider, providers)
            findings.append(Finding("FIX", "last roster", f"{seat.address} has no provider. {remedy}"))
        elif (listed := models.get(seat.provider)) and full_name(seat.model) not in map(full_name, listed):
            can_pull = isinstance(providers[seat.provider], OllamaProvider)
            remedy = f"Run: ollama pull {seat.model}" if can_pull else "Replace it if it has been retired."
            text = f"{seat.provider} does not list {seat.model}. {remedy}"
            findings.append(Finding("FIX" if can_pull else "note", "last roster", text))
    return findings


async def _ask(provider: HttpProvider) -> tuple[Finding, list[str]]:
    endpoint, ollama = provider.endpoint, provider if isinstance(provider, OllamaProvider) else None
    try:
        async with asyncio.timeout(HOST_SECONDS):
            names = [info.id for info in await provider.models()]
            facts = [counted(len(names), "chat model")]
            if ollama and endpoint.host != "ollama.com":
                loaded = [f"{model.name} on {model.processor}" for model in await ollama.loaded()]
                facts += [f"Ollama {await ollama.version()}", f"loaded: {', '.join(loaded) or 'none'}"]
    except TimeoutError:
        silence = f"{endpoint.base_url} gave no answer in {HOST_SECONDS:g} seconds."
        return Finding("FIX", endpoint.name, f"{silence} Check the server, and {endpoint.url_setting}."), []
    except CouncilError as error:
        return Finding("FIX", endpoint.name, str(error)), []
    text = f"{endpoint.base_url} answers: {'; '.join(facts)}"
    if not names:
        remedy = "Run: ollama pull llama3.2" if ollama else "Load a model on that server."
        return Finding("FIX", endpoint.name, f"{text}. {remedy}"), []
    return Finding("ok", endpoint.name, text), names


def _last_roster() -> list[Seat]:
    try:
        return [seat for seat in recall().lineup.seats if seat.enabled]
    except UsageError:
        return []  # Reported with the settings.


def check_keys(config: Config) -> Iterator[Finding]:
    built_in = (f"{each.prefix}_API_KEY" for name, each in BUILT_IN.items() if name != "ollama")
    own = filter(None, (table.api_key_env for table in config.providers.values()))
    variables = dict.fromkeys([*built_in, *own, "OLLAMA_API_KEY", "HF_TOKEN"])
    are_set = [name for name in variables if os.environ.get(name, "").strip()]
    if are_set:
        yield Finding("ok", "set", ", ".join(are_set))
    if others := [name for name in variables if name not in are_set]:
        yield Finding("note", "not set", ", ".join(others))
