"""The lines around the panes, each made from the app's state."""

import time
from decimal import Decimal
from textwrap import wrap
from typing import TYPE_CHECKING

from council_tui.common.text import one_line
from council_tui.engine.modes import MODES
from council_tui.engine.prices import dollars
from council_tui.engine.transcript import live_cost, total
from council_tui.ui.actions import ACTIONS, Action, Scope
from council_tui.ui.controller import Controller
from council_tui.ui.slash import completions
from council_tui.ui.widgets.line import KEY, MUTED, Part, as_many_as_fit, width_of

if TYPE_CHECKING:
    from council_tui.ui.app import CouncilApp

_MOST_NOTE_LINES = 4
_ALWAYS_IN_FOOTER = ("palette", "help")


def header(controller: Controller, width: int) -> list[Part]:
    current = controller.lineup.mode
    chosen = (f"[{current.title()}]", "bold $text-accent")
    modes = [chosen if mode == current else (f" {mode.title()} ", MUTED) for mode in MODES]
    status = _status(controller)
    needed = width_of(status[0]) + 1
    choices = ([("council ", "bold $text-primary"), *modes], modes)
    whole = sum(width_of(each) + 3 for each in status)
    left = choices[0] if width_of(choices[0]) + whole <= width else modes
    left = left if width_of(left) + needed <= width else [chosen]
    right = as_many_as_fit(status, width - width_of(left) - 1, " · ")
    return [*left, (" " * (width - width_of(left) - width_of(right)), ""), *right]


def _status(controller: Controller) -> list[list[Part]]:
    transcript, allowance = controller.council.transcript, controller.council.gate.allowance
    cost = total((transcript.cost_usd, *map(live_cost, transcript.speaking.values())))
    infos = [controller.infos.get(seat.address) for seat in controller.lineup.seats if seat.enabled]
    if cost is None:
        money = ("cost unknown", "$text-warning")
    elif cost:
        rough = transcript.speaking or any(each.cost_estimated for each in transcript.exchanges)
        money = (("~" if rough else "") + dollars(cost), "$text-warning")
    else:
        free = infos and all(info and info.price and info.price.free for info in infos)
        money = ("$0.00 free" if free else "$0.00", MUTED)
    status = [money]
    if controller.safe:
        status.append(("safe", "$text-success"))
    if controller.predictions_due:
        status.append((f"{controller.predictions_due} due", "$text-accent"))
    if shown := controller.shown:
        seconds = shown.done.seconds if shown.done else time.monotonic() - controller.run_started
        status.append((clock(seconds), MUTED))
    if allowance and allowance.left is not None:
        status.append((f"{dollars(max(allowance.left, Decimal(0)))} allowed", MUTED))
    return [[part] for part in status]


def clock(seconds: float) -> str:
    return f"{int(seconds) // 60}:{int(seconds) % 60:02}"


def question(controller: Controller, width: int) -> list[Part]:
    if (shown := controller.shown) is None:
        return []
    count = len(controller.council.transcript.exchanges)
    where = f"{controller.place.number}/{count} " if count > 1 else ""
    mode = f"{shown.job.mode.title()}: " if shown.job.mode != controller.lineup.mode else ""
    return [(where + mode, MUTED), (one_line(shown.job.question[: width * 2]), "bold")]


def notes(controller: Controller, width: int) -> list[Part]:
    """What the user must know of the run on show, and what is attached for the next."""
    said: list[Part] = []
    if shown := controller.shown:
        if shown.done and shown.done.message:
            said.append(
                (shown.done.message, "$text-error" if shown.done.status == "failed" else "$text-warning")
            )
        if shown.has_outcome and shown.result.answered < shown.result.asked:
            said.append((f"{shown.result.attendance}.", "$text-warning"))
        if shown.notices:
            said.append((" ".join(shown.notices), "$text-warning"))
    lines = [(line, style) for text, style in said for line in wrap(text, max(width, 10))]
    if len(lines) > _MOST_NOTE_LINES:
        lines[_MOST_NOTE_LINES - 1 :] = [("There is more: /compare lists it all.", MUTED)]
    if controller.documents:
        lines.append((f"Attached: {'; '.join(each.summary for each in controller.documents)}", MUTED))
    if controller.activity:
        lines.append((controller.activity, "$text-accent"))
    return [("\n" * bool(row) + text, style) for row, (text, style) in enumerate(lines)]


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
        in_footer = footer(app, scope, width)
        keys = (_key(app, action, scope) for action in _labelled(app, scope) if action.scope == scope)
        groups = [key for key in keys if key[-1] not in in_footer]
    else:
        steps = [action for action in ACTIONS.values() if action.offered and action.available(app)]
        groups = [[(_way(app, action, scope), KEY), (f" {action.title}", MUTED)] for action in steps]
        if scope != "pane" and sum(width_of(group) + 2 for group in groups) > width:
            groups[1:] = [group[:1] for group in groups[1:]]
    return as_many_as_fit(groups, width) or [("", "")]


def footer(app: "CouncilApp", scope: Scope, width: int) -> list[Part]:
    last = as_many_as_fit((_key(app, ACTIONS[name], scope) for name in _ALWAYS_IN_FOOTER), width)
    actions = [each for each in _labelled(app, scope) if each.id not in _ALWAYS_IN_FOOTER]
    if scope != "prompt":
        actions.sort(key=lambda each: (each.id not in ("panes", "stop"), each.scope != scope))
    first = as_many_as_fit((_key(app, each, scope) for each in actions), width - width_of(last) - 2)
    return [*first, (" " * (width - width_of(first) - width_of(last)), ""), *last]


def _labelled(app: "CouncilApp", scope: Scope) -> list[Action]:
    in_reach = (each for each in ACTIONS.values() if each.scope in (scope, "anywhere"))
    return [each for each in in_reach if each.label and each.available(app)]


def _key(app: "CouncilApp", action: Action, scope: Scope) -> list[Part]:
    label = "Prompt" if action.id == "panes" and scope != "prompt" else action.label
    return [(app.keymap.short(action.id), KEY), (f" {label}", "")]


def _way(app: "CouncilApp", action: Action, scope: Scope) -> str:
    return app.keymap.short(action.id) if action.scope in (scope, "anywhere") else f"/{action.id}"
