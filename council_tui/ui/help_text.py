"""The help page, and the key list in the docs, both made from the action table."""

from council_tui.common.text import markdown_table
from council_tui.engine.modes import MODES
from council_tui.engine.prompts import paragraphs
from council_tui.ui.actions import GROUPS, Action
from council_tui.ui.keymap import Keymap, shown

_WHERE = {"anywhere": "", "prompt": "", "pane": " in a pane", "roster": " in the roster"}
_BASICS = """\
Type a question, a `/command`, or `@name` and a question for one seat alone. Tab completes a command, and \
the up arrow brings back what you sent. Escape goes to the panes, where digits pick one and the arrows, \
`j`, `k`, `g` and `G` scroll. Hold shift (Option in iTerm) for the terminal's own mouse selection."""


def keys_of(action: Action, keymap: Keymap, most: int | None = None) -> str:
    keys = " or ".join(map(shown, keymap.keys(action.id)[:most]))
    return keys and keys + _WHERE[action.scope]


def key_list(keymap: Keymap) -> str:
    sections = [_BASICS]
    for title, actions in GROUPS.items():
        rows = ((action.title, keys_of(action, keymap), f"/{action.id}") for action in actions)
        sections += [f"## {title}", markdown_table(("Action", "Key", "Command"), rows)]
    return paragraphs(*sections)


def help_markdown(keymap: Keymap) -> str:
    modes = "\n".join(f"- **{mode.title()}.** {does}" for mode, does in MODES.items())
    return paragraphs(key_list(keymap), "## Modes", modes)
