"""Whether the folders can be written to, and the settings files load."""

import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from council_tui.cli.doctor.finding import Finding
from council_tui.common.errors import CouncilError, UsageError, did_you_mean
from council_tui.common.paths import config_dir, data_dir
from council_tui.engine.seats import Seat
from council_tui.predictions.log import PredictionLog
from council_tui.settings.catalogue import DOMAINS, RUBRICS
from council_tui.settings.config import Config, config_path, load_config
from council_tui.settings.lineup import COUNCILS
from council_tui.settings.memory import recall
from council_tui.settings.personas import personas


def check_folders() -> Iterator[Finding]:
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


def check_settings() -> tuple[Config, list[Finding]]:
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
