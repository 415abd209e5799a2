"""The one table of actions. The keys, the palette, slash commands, the footer and help all come from it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal

from textual.binding import Binding

from council_tui.ui import conditions as when

if TYPE_CHECKING:
    from council_tui.ui.app import CouncilApp

Scope = Literal["anywhere", "prompt", "pane", "roster"]


@dataclass(frozen=True)
class Action:
    id: str
    """Its slash command, and its name under [keys] in config.toml."""
    title: str
    handler: str
    """`module:function` within `council_tui.ui`, imported when first used. It may be async."""
    keys: str = ""
    scope: Scope = "anywhere"
    """Where the focus must be for its keys. The palette and its slash command work from anywhere."""
    available: "Callable[[CouncilApp], bool]" = when.always
    label: str = ""
    """With one, it stands in the footer."""
    step: str = ""
    """With these words, it is suggested as a next step after a run."""
    apt: "Callable[[CouncilApp], bool]" = when.always
    """When it is worth suggesting as a step or, if it is none, worth its place in the footer."""
    completer: str = ""
    """`module:function` that completes its slash command's argument."""


# fmt: off
GROUPS: dict[str, tuple[Action, ...]] = {
    "Asking": (
        Action("send", "Send the question", "commands.asking:send", "enter", "prompt", when.idle, "Send"),
        Action("newline", "Start a new line", "commands.asking:newline", "ctrl+j,shift+enter", "prompt"),
        Action("stop", "Stop the run", "commands.asking:stop", "ctrl+g", available=when.working, label="Stop"),
        Action("continue", "Continue the unfinished run", "commands.asking:carry_on", "ctrl+g", available=when.unfinished, step="Continue the run"),
        Action("mode", "Switch the mode", "commands.setup:switch_mode", "ctrl+t", label="Mode", completer="commands.setup:mode_names"),
        Action("options", "Set the mode's options", "commands.setup:options", "f2", label="Options", apt=when.unasked),
        Action("again", "Ask the last question again", "commands.asking:again", "f5", available=when.settled),
        Action("reword", "Edit this question and ask again", "commands.asking:reword", "e", "pane", when.asked),
        Action("editor", "Write the question in $EDITOR", "commands.editor:edit_prompt", "f4"),
        Action("attach", "Attach a paper, file or URL", "attachments:attach", completer="attachments:complete"),
        Action("detach", "Remove an attachment", "attachments:detach", available=when.attached),
        Action("safe", "Switch safe mode on or off", "commands.setup:toggle_safe"),
    ),
    "After a run": (
        Action("more", "One more round", "commands.debate:one_more", "m", "pane", when.debated, step="Another round"),
        Action("remark", "Put a remark, then one more round", "commands.debate:remark", "M", "pane", when.debated, step="Remark"),
        Action("sum-up", "Have a seat sum up", "commands.debate:sum_up", "u", "pane", when.can_sum_up, step="Sum up"),
        Action("positions", "Show who holds which position", "commands.debate:detail", "d", "pane", when.measured, step="Positions"),
        Action("judge", "Judge again", "panel.commands:judge_again", "J", "pane", when.settled_in("panel"), step="Judge again"),
        Action("reverse", "Score in reverse order too", "panel.commands:both_orders", "b", "pane", when.one_order_scored, step="Score in reverse too"),
        Action("oracle", "Ask the Oracle", "decision.commands:ask_oracle", "o", "pane", when.decided, step="Ask the Oracle"),
        Action("retry", "Retry this seat", "commands.panes:retry", "r", "pane", when.settled, "Retry", apt=when.on_a_turn),
        Action("swap", "Swap its model and retry", "commands.panes:swap", "R", "pane", when.settled),
        Action("compare", "Compare the seats' speed and cost", "commands.reports:compare", "i", "pane", when.asked, step="Compare", apt=when.one_model_twice),
        Action("export", "Export the conversation", "commands.history:export", "x", "pane", when.asked),
    ),
    "Panes": (
        Action("panes", "Go to the panes, or back to the prompt", "commands.panes:switch_focus", "escape", available=when.can_leave, label="Panes"),
        Action("zoom", "Zoom one pane, or show all", "commands.panes:zoom", "ctrl+f", available=when.asked, label="Zoom"),
        Action("next-pane", "Next pane (or its digit)", "commands.panes:next_pane", "right,l", "pane", when.asked),
        Action("previous-pane", "Previous pane", "commands.panes:previous_pane", "left,h", "pane", when.asked),
        Action("earlier", "Earlier round or question", "commands.panes:earlier", "left_square_bracket", "pane", when.has_earlier, "Earlier"),
        Action("later", "Later round or question", "commands.panes:later", "right_square_bracket", "pane", when.has_later, "Later"),
        Action("page-up", "Scroll the pane up", "commands.panes:page_up", "pageup", "prompt"),
        Action("page-down", "Scroll the pane down", "commands.panes:page_down", "pagedown", "prompt"),
        Action("stop-seat", "Stop this seat", "commands.panes:stop_seat", "s", "pane", when.running, "Stop seat", apt=when.on_a_turn),
        Action("reasoning", "Fold or unfold the reasoning", "commands.panes:reasoning", "t", "pane", when.asked, "Reasoning", apt=when.on_reasoning),
        Action("copy", "Copy this pane", "commands.text:copy", "y", "pane", when.asked, "Copy"),
        Action("copy-code", "Copy a code block", "commands.text:copy_code", "c", "pane", when.asked),
        Action("write", "Save this pane to a file", "commands.text:write", "w", "pane", when.asked, "Save"),
        Action("find", "Find text in this pane", "commands.text:find", "slash", "pane", when.asked, "Find"),
        Action("find-next", "Next match", "commands.text:find_next", "n", "pane", when.asked),
        Action("find-previous", "Previous match", "commands.text:find_previous", "N", "pane", when.asked),
        Action("sent", "Show what this seat was sent", "commands.reports:sent", "v", "pane", when.asked, "Sent", apt=when.on_a_turn),
        Action("question", "Read the whole question and notes", "commands.reports:question", "q", "pane", when.asked, "Question"),
    ),
    "Roster": (
        Action("roster", "Go to the roster, or back", "commands.roster:switch_focus", "ctrl+r", label="Roster"),
        Action("add", "Add a seat", "commands.roster:add", "a", "roster", label="Add"),
        Action("edit", "Edit or rename the seat", "commands.roster:edit", "e,enter", "roster", when.seated, "Edit"),
        Action("persona", "Give the seat a persona", "commands.roster:persona", "p", "roster", when.seated, "Persona"),
        Action("toggle", "Switch the seat on or off", "commands.roster:toggle", "space", "roster", when.seated, "On/off"),
        Action("duplicate", "Duplicate the seat", "commands.roster:duplicate", "d", "roster", when.seated, "Duplicate"),
        Action("remove", "Remove the seat", "commands.roster:remove", "x,delete", "roster", when.seated, "Remove"),
        Action("undo", "Undo the last roster change", "commands.roster:undo", "u", "roster", when.roster_changed, "Undo"),
        Action("up", "Move the seat up", "commands.roster:move_up", "K,shift+up", "roster", when.seated, "Up"),
        Action("down", "Move the seat down", "commands.roster:move_down", "J,shift+down", "roster", when.seated, "Down"),
        Action("save", "Save this council", "commands.councils:save", "s", "roster", when.seated, "Save"),
        Action("load", "Load a saved council", "commands.councils:load", "o", "roster", label="Load", completer="commands.councils:names"),
    ),
    "App": (
        Action("new", "Start a new conversation", "commands.asking:new", "ctrl+n", available=when.settled, label="New"),
        Action("history", "Open the history", "commands.history:history", "ctrl+o", available=when.idle, label="History"),
        Action("predictions", "Predictions and Brier scores", "commands.history:predictions", "ctrl+l", label="Predictions", step="Resolve it when you know", apt=when.predicted),
        Action("models", "Ollama models: pull, load, unload", "workbench.commands:models", "f3"),
        Action("domains", "Edit the Decision domains", "decision.commands:edit_domains"),
        Action("theme", "Change the theme", "commands.general:theme"),
        Action("redraw", "Redraw the screen", "commands.general:redraw"),
        Action("palette", "All commands", "commands.general:palette", "ctrl+p", label="Commands"),
        Action("help", "Help", "commands.general:show_help", "f1", label="Help"),
        Action("quit", "Quit", "commands.general:quit_app", "ctrl+q"),
    ),
}
# fmt: on

ACTIONS = {action.id: action for group in GROUPS.values() for action in group}
TYPING_ACTIONS = ("send", "newline")
"""The prompt reads these keys itself, in order with the letters."""


def bindings_for(scope: Scope) -> Iterator[Binding]:
    for action in ACTIONS.values():
        if action.scope == scope and action.id not in TYPING_ACTIONS:
            # An action with no key still needs a binding, for a user's keymap to find it by id.
            keys = action.keys or f"unbound-{action.id}"
            # A key that moves the focus must do so before the next key is handed out.
            priority = action.handler.endswith(":switch_focus")
            yield Binding(keys, f"app.do('{action.id}')", action.title, priority=priority, id=action.id)


def resolve(name: str) -> Any:
    module, function = name.split(":")
    return getattr(import_module(f"{__package__}.{module}"), function)
