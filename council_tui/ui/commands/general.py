"""The palette, help, themes and quitting."""

from dataclasses import replace

from council_tui.common.errors import UsageError
from council_tui.engine.modes import MODES
from council_tui.ui.actions import ACTIONS, TYPING_ACTIONS
from council_tui.ui.app import CouncilApp
from council_tui.ui.help_text import help_markdown, keys_of
from council_tui.ui.screens.picker import Item, Picker
from council_tui.ui.screens.reader import Reader


async def palette(app: CouncilApp, _: str) -> None:
    usable = (action for action in ACTIONS.values() if action.available(app))
    items = [
        Item(action.id, action.title, f"{keys_of(action, app.keymap, most=1)}  /{action.id}".strip())
        for action in sorted(usable, key=lambda action: not (action.step and action.apt(app)))
        if action.id not in (*TYPING_ACTIONS, "palette")
    ]
    items += [Item(f"mode {mode}", f"Switch to {mode.title()}", f"/mode {mode}") for mode in MODES]
    if chosen := await app.push_screen_wait(Picker("Commands", items)):
        app.do(*chosen[0].split())


def show_help(app: CouncilApp, _: str) -> None:
    app.push_screen(Reader("Help", help_markdown(app.keymap)))


async def theme(app: CouncilApp, name: str) -> None:
    def preview(name: str) -> None:
        app.theme = name

    if app.no_color:
        raise UsageError("NO_COLOR is set. Start council without it to use a theme.")
    before, items = app.theme, [Item(name, name) for name in app.theme_names]
    picker = Picker("Theme", items, current=before, preview=preview)
    chosen = [name] if name in app.theme_names else await app.push_screen_wait(picker)
    app.theme = chosen[0] if chosen else before
    if chosen:
        app.controller.keep(replace(app.controller.memory, theme=app.theme))


def redraw(app: CouncilApp, _: str) -> None:
    app.action_redraw()


def quit_app(app: CouncilApp, _: str) -> None:
    app.exit()
