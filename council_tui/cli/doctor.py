"""`council doctor`: what is set up, what is wrong, and what to do. It calls no model and writes nothing."""

import asyncio
import os
import platform
import shutil
import sys
import textwrap
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple

from council_tui import __version__
from council_tui.common.errors import CouncilError, UsageError, did_you_mean
from council_tui.common.paths import config_dir, data_dir
from council_tui.common.text import counted, one_line
from council_tui.engine.seats import Seat
from council_tui.predictions.log import PredictionLog
from council_tui.providers.base import HttpProvider
from council_tui.providers.embedded import folders
from council_tui.providers.embedded.download import unavailable_reason
from council_tui.providers.ollama import OllamaProvider
from council_tui.providers.ollama_models import full_name
from council_tui.providers.registry import BUILT_IN, build_providers, missing_provider_remedy
from council_tui.settings.catalogue import DOMAINS, RUBRICS
from council_tui.settings.config import Config, config_path, load_config
from council_tui.settings.lineup import COUNCILS
from council_tui.settings.memory import recall
from council_tui.settings.personas import personas

HOST_SECONDS = 4.0
_LEAST_COLUMNS, _LEAST_LINES = 80, 24


class Finding(NamedTuple):
    state: Literal["ok", "note", "FIX"]
    subject: str
    text: str


def run(args: Namespace) -> int:
    """The status is 2 for a fault in the settings, 1 for any other problem, and else 0."""
    print(f"council-tui {__version__}, Python {platform.python_version()} on {platform.system()}")
    _section("Folders", folders_found := [*_folders()])
    config, files = _settings()
    providers, faults = _providers(config)
    settings = _section("Settings", files + faults)
    hosts = _section("Providers", asyncio.run(_hosts(providers, {fault.subject for fault in faults})))
    others = _section("Keys", _keys(config)) + _section("Terminal", _terminal())
    problems = sum(each.state == "FIX" for each in (*folders_found, *settings, *hosts, *others))
    print(f"\n{counted(problems, 'problem')} to fix." if problems else "\nNo problems found.")
    return 2 if any(each.state == "FIX" for each in settings) else int(problems > 0)


def _section(title: str, findings: Iterable[Finding]) -> list[Finding]:
    findings = list(findings)
    width = max(shutil.get_terminal_size().columns, 60) if sys.stdout.isatty() else sys.maxsize
    print(f"\n{title}")
    for state, subject, text in findings:
        lines = textwrap.wrap(one_line(text), width - 23, break_long_words=False, break_on_hyphens=False)
        print(f"  {state:<5} {one_line(subject):<13} " + f"\n{'':22}".join(lines))
    sys.stdout.flush()
    return findings


def _folders() -> Iterator[Finding]:
    for subject, folder in (("settings", config_dir()), ("data", data_dir())):
        nearest = next(each for each in (folder, *folder.parents) if os.path.lexists(each))
        if nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK):
            yield Finding("ok", subject, f"{folder}{'' if nearest == folder else ' (not made yet)'}")
        else:
            remedy = f"Make {nearest} a folder that you can write to."
            yield Finding(
                "FIX" if subject == "data" else "note", subject, f"Nothing can be saved in {folder}. {remedy}"
            )
    try:
        contents = PredictionLog().load()
    except CouncilError as error:
        yield Finding("FIX", "predictions", str(error))
    else:
        if contents.warning:
            yield Finding("FIX", "predictions", contents.warning)


def _settings() -> tuple[Config, list[Finding]]:
    from council_tui.ui.keymap import Keymap
    from council_tui.ui.themes import load_themes

    try:
        config = load_config()
        findings = [
            Finding("ok", "config.toml", "loads" if config_path().exists() else "none, so the defaults hold")
        ]
    except UsageError as error:
        config = Config()
        findings = [Finding("FIX", "config.toml", f"{error} The checks below go without this file.")]
    findings += _faults("config.toml", partial(Keymap, config.keys))
    findings += _faults("personas", personas) + _faults("last roster", recall)
    for catalogue in (COUNCILS, DOMAINS, RUBRICS):
        own = [name for name, path in catalogue.paths().items() if path.parent == catalogue.folder]
        check = _check_council if catalogue is COUNCILS else catalogue.load
        faults = [fault for name in own for fault in _faults(catalogue.folder.name, partial(check, name))]
        findings += faults or [Finding("ok", catalogue.folder.name, ", ".join(own))] * bool(own)
    themes, problems = load_themes()
    findings += [Finding("FIX", "themes", problem) for problem in problems]
    if config.theme and config.theme not in (names := [theme.name for theme in themes]):
        remedy = did_you_mean(config.theme, names) or f" Choose from {', '.join(names)}."
        findings.append(Finding("FIX", "config.toml", f"There is no theme {config.theme}.{remedy}"))
    return config, findings


def _faults(subject: str, check: Callable[[], object]) -> list[Finding]:
    try:
        check()
    except CouncilError as error:
        return [Finding("FIX", subject, str(error))]
    return []


def _check_council(name: str) -> None:
    """Making a job of it also finds a domain, a rubric or a judge that does not exist."""
    lineup = COUNCILS.load(name)
    try:
        replace(lineup, seats=lineup.seats or (Seat("any", "model"),)).job("?")
    except UsageError as error:
        raise UsageError(f"{COUNCILS.paths()[name]}: {error}") from None


def _providers(config: Config) -> tuple[dict[str, HttpProvider], list[Finding]]:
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


async def _hosts(providers: dict[str, HttpProvider], faulty: set[str]) -> list[Finding]:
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


def _keys(config: Config) -> Iterator[Finding]:
    built_in = (f"{each.prefix}_API_KEY" for name, each in BUILT_IN.items() if name != "ollama")
    own = filter(None, (table.api_key_env for table in config.providers.values()))
    variables = dict.fromkeys([*built_in, *own, "OLLAMA_API_KEY", "HF_TOKEN"])
    are_set = [name for name in variables if os.environ.get(name, "").strip()]
    if are_set:
        yield Finding("ok", "set", ", ".join(are_set))
    if others := [name for name in variables if name not in are_set]:
        yield Finding("note", "not set", ", ".join(others))


def _terminal() -> Iterator[Finding]:
    environ, term = os.environ, os.environ.get("TERM", "")
    if not sys.stdout.isatty():
        yield Finding("note", "size", "The output is no terminal. The app needs one; council ask does not.")
    else:
        columns, lines = shutil.get_terminal_size()
        small = columns < _LEAST_COLUMNS or lines < _LEAST_LINES
        remedy = f". Widen it to {_LEAST_COLUMNS}x{_LEAST_LINES} or more." * small
        yield Finding("note" if small else "ok", "size", f"{columns}x{lines}{remedy}")
        if term == "dumb":
            yield Finding("FIX", "TERM", "A dumb terminal cannot show the app. Set TERM=xterm-256color.")
    if environ.get("NO_COLOR"):
        yield Finding("note", "colour", "none, as NO_COLOR is set")
    elif environ.get("COLORTERM", "").lower() in ("truecolor", "24bit") or "WT_SESSION" in environ:
        yield Finding("ok", "colour", "true colour")
    elif "256" in term:
        yield Finding("ok", "colour", "256 colours. If the terminal has more, set COLORTERM=truecolor.")
    else:
        yield Finding("note", "colour", '16 colours. Set theme = "ansi", or TERM=xterm-256color.')
    if "utf" in (encoding := sys.stdout.encoding.lower()):
        yield Finding("ok", "encoding", encoding)
    else:
        yield Finding("FIX", "encoding", f"{encoding} cannot draw the borders. Set LANG=C.UTF-8.")
    if term == "linux" or (environ.get("TERM_PROGRAM") == "Apple_Terminal" and "SSH_CONNECTION" in environ):
        yield Finding(
            "note", "clipboard", "This terminal cannot take copied text. Save it to a file instead."
        )
    else:
        way = "tmux (3.2 or later)" if "TMUX" in environ else "the terminal (OSC 52), if it allows that"
        yield Finding("ok", "clipboard", f"Copying goes through {way}.")
