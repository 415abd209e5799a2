"""The two lines of keys around the prompt: the likely next steps above it, and the footer below."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from council_tui.common.text import one_line
from council_tui.ui.actions import ACTIONS, Action, Scope
from council_tui.ui.slash import completions
from council_tui.ui.widgets.line import KEY, MUTED, Part, as_many_as_fit, shortened, width_of

if TYPE_CHECKING:
    from council_tui.ui.app import CouncilApp

_ALWAYS_IN_FOOTER = ("palette", "help")
_GAP = 2


def hints(app: "CouncilApp", scope: Scope, typed: str, width: int) -> list[Part]:
    """What the command being typed may become, the roster's further keys, or the likely next steps."""
    groups: list[list[Part]]
    if found := completions(app, typed):
        # The command and the folders that have been typed already need no repeating.
        begun = max(typed.find(" "), typed.rfind("/")) + 1 if " " in typed else 0
        words = [text[begun:].strip() for text in found[:40]]
        titles = (
            ACTIONS[word[1:]].title if word[1:] in ACTIONS and len(found) <= 3 else "" for word in words
        )
        groups = [
            [(one_line(word), KEY), (title and f" {title}", MUTED)]
            for word, title in zip(words, titles, strict=True)
        ]
    elif scope == "roster":
        left_over = _split(app, scope, width)[1]
        groups = [_key(app, action, scope) for action in left_over if action.scope == scope]
    else:
        groups = [*_next_steps(app, scope)]
        groups[:0] = [[("Next:", MUTED)]] * bool(groups and scope == "prompt")
    return as_many_as_fit(groups, width) or [("", "")]


def footer(app: "CouncilApp", scope: Scope, width: int) -> list[Part]:
    first = as_many_as_fit((_key(app, each, scope) for each in _split(app, scope, width)[0]), width)
    last = _last_keys(app, width)
    return [*first, (" " * (width - width_of(first) - width_of(last)), ""), *last]


def command_for(app: "CouncilApp", scope: Scope, key: str) -> tuple[str, str] | None:
    """The action and argument that a key or command stands for, as these lines write it."""
    name, _, argument = key[1:].partition(" ")
    if key[:1] == "/" and name in ACTIONS:
        return name, argument
    return next(((each.id, "") for each in _in_reach(app, scope) if app.keymap.short(each.id) == key), None)


def _next_steps(app: "CouncilApp", scope: Scope) -> Iterator[list[Part]]:
    for action in ACTIONS.values():
        if action.step and action.available(app) and action.apt(app):
            if action.scope in (scope, "anywhere"):
                yield [(app.keymap.short(action.id), KEY), (f" {action.step}", MUTED)]
            else:
                says_it = action.step.lower() == action.id.replace("-", " ")
                yield [(f"/{action.id}", KEY), ("" if says_it else f" {action.step}", MUTED)]
    if scope == "prompt" and ACTIONS["retry"].available(app):
        cards = enumerate(app.main.stage.cards, 1)
        failed = ((at, card) for at, card in cards if card.seat and card.turn and card.turn.state == "failed")
        if first := next(failed, None):
            yield [(f"/retry {first[0]}", KEY), (f" {shortened(first[1].seat or '', 20)}", MUTED)]


def _split(app: "CouncilApp", scope: Scope, width: int) -> tuple[list[Action], list[Action]]:
    """The actions that the footer has room for, and the rest."""
    actions = [
        each
        for each in _in_reach(app, scope)
        if each.label and (each.step or each.apt(app)) and each.id not in _ALWAYS_IN_FOOTER
    ]
    if scope != "prompt":
        actions.sort(key=lambda each: (each.id not in ("panes", "stop"), each.scope != scope))
    room = width - width_of(_last_keys(app, width))
    for at, action in enumerate(actions):
        if (room := room - width_of(_key(app, action, scope)) - _GAP) < 0:
            return actions[:at], actions[at:]
    return actions, []


def _last_keys(app: "CouncilApp", width: int) -> list[Part]:
    return as_many_as_fit((_key(app, ACTIONS[name], "prompt") for name in _ALWAYS_IN_FOOTER), width)


def _in_reach(app: "CouncilApp", scope: Scope) -> Iterator[Action]:
    return (each for each in ACTIONS.values() if each.scope in (scope, "anywhere") and each.available(app))


def _key(app: "CouncilApp", action: Action, scope: Scope) -> list[Part]:
    label = "Prompt" if action.id == "panes" and scope != "prompt" else action.label
    return [(app.keymap.short(action.id), KEY), (f" {label}", "")]
