"""Each action's keys: the table's own, or those under [keys] in config.toml."""

import re
from collections.abc import Mapping

from textual.keys import Keys, format_key

from council_tui.common.errors import UsageError, did_you_mean
from council_tui.common.text import one_line
from council_tui.settings.config import config_path
from council_tui.ui.actions import ACTIONS, Action

_NAMED_KEYS = {key.value for key in Keys} | {key for each in ACTIONS.values() for key in each.keys.split(",")}
_CHORD = re.compile(r"((ctrl|alt|shift)\+)+(.+)")
_TAKE_TURNS = {"stop", "continue"}
"""Never available together, so they may share a key."""


class Keymap:
    def __init__(self, chosen: Mapping[str, str]) -> None:
        self.chosen = {name: ",".join(_checked(name, keys)) for name, keys in chosen.items()}
        for name in self.chosen:
            self._refuse_clash(ACTIONS[name])

    def keys(self, name: str) -> list[str]:
        return [key for key in self.chosen.get(name, ACTIONS[name].keys).split(",") if key]

    def short(self, name: str) -> str:
        """The first key as the footer writes it, or the slash command if there is none."""
        return next((shown(key).replace("ctrl+", "^") for key in self.keys(name)), f"/{name}")

    def _refuse_clash(self, action: Action) -> None:
        for other in ACTIONS.values():
            meet = "anywhere" in (action.scope, other.scope) or action.scope == other.scope
            shared = {*map(shown, self.keys(action.id))} & {*map(shown, self.keys(other.id))}
            if meet and shared and other is not action and {action.id, other.id} != _TAKE_TURNS:
                raise _fault(action.id, f"takes {min(shared)} from {other.id}. Give {other.id} another key.")


def shown(key: str) -> str:
    return key if "+" in key or key in ("enter", "space", "delete", "pageup", "pagedown") else format_key(key)


def _checked(name: str, keys: str) -> list[str]:
    if name not in ACTIONS:
        raise _fault(name, f"is not an action.{did_you_mean(name, ACTIONS)} F1 in the app lists them.")
    each = [key if len(key) == 1 else key.lower() for key in keys.replace(" ", "").split(",") if key]
    for key in each:
        base = chord[3] if (chord := _CHORD.fullmatch(key)) else key
        if len(base) > 1 and base not in _NAMED_KEYS:
            raise _fault(name, f'names no key: \'{one_line(key, 30)}\'. Write keys as "ctrl+g" or "f9,g".')
        if len(key) == 1 and ACTIONS[name].scope == "prompt":
            raise _fault(name, f"cannot be '{one_line(key)}', which types in the prompt. Add ctrl+ to it.")
    return each


def _fault(name: str, problem: str) -> UsageError:
    return UsageError(f"{config_path()}: keys.{one_line(name, 40)} {problem}")
