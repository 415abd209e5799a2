"""The app: it holds the controller and the main screen together, and carries out actions."""

import inspect
import os
from collections.abc import Awaitable, Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from textual import events
from textual.notifications import SeverityLevel

from council_tui.common.errors import CouncilError, UsageError, did_you_mean
from council_tui.settings.config import Config
from council_tui.settings.lineup import Lineup
from council_tui.settings.memory import Memory
from council_tui.ui.actions import ACTIONS, resolve
from council_tui.ui.conditions import running
from council_tui.ui.controller import Controller
from council_tui.ui.keymap import Keymap
from council_tui.ui.screens.main import MainScreen
from council_tui.ui.terminal import TerminalApp
from council_tui.ui.themes import load_themes
from council_tui.ui.type_ahead import TypeAhead
from council_tui.wiring import close_providers, providers_for

if TYPE_CHECKING:
    from council_tui.ui.keeping import Keeper


class CouncilApp(TerminalApp[None]):
    TITLE = "council"
    # A message takes whole lines: the spare one above the prompt, or on other screens the last.
    CSS = """
    ToastRack { margin: 0; overflow-y: hidden; }
    MainScreen > ToastRack { margin-bottom: 2; }
    Toast { width: 100%; max-width: 100%; margin: 0; padding: 0 1; }
    """
    ENABLE_COMMAND_PALETTE = False  # The palette is one more picker over the action table.
    NOTIFICATION_TIMEOUT = 4

    def __init__(self, config: Config, memory: Memory, lineup: Lineup) -> None:
        # Textual's other way with NO_COLOR is shades of grey, which turns the ansi theme black on black.
        super().__init__(ansi_color=True if "NO_COLOR" in os.environ else None)
        self.animation_level = "none"
        self._type_ahead = TypeAhead(self)
        self.keymap = Keymap(config.keys)
        self.controller = Controller(self, config, providers_for(config), memory, lineup)
        self._use_themes("ansi" if self.no_color else memory.theme or config.theme or "dark")

    def get_default_screen(self) -> MainScreen:
        self.main = MainScreen(self)
        return self.main

    @cached_property
    def keeper(self) -> "Keeper":
        from council_tui.ui.keeping import Keeper

        return Keeper(self)

    def exit(self, *args: Any, **options: Any) -> None:
        self.keeper.leave()  # Before the run is cancelled, so that it is saved as interrupted.
        super().exit(*args, **options)

    async def on_event(self, event: events.Event) -> None:
        if not self._type_ahead.holds(event):
            await super().on_event(event)

    def on_mount(self) -> None:
        self.set_keymap({name: keys or f"unbound-{name}" for name, keys in self.keymap.chosen.items()})

    def on_ready(self) -> None:
        for problem in self._theme_problems:
            self.tell(problem, "warning")
        self.attempt(resolve("start:after_first_paint"))

    async def on_unmount(self) -> None:
        self.keeper.close()
        self.controller.close()
        await close_providers(self.controller.providers)

    def tell(self, message: str, severity: SeverityLevel = "information") -> None:
        """Show a sentence, as text, for about as long as it takes to read."""
        self.withdraw("information", message)
        self.notify(message, severity=severity, markup=False, timeout=3 + len(message) / 20)

    def withdraw(self, severity: SeverityLevel, message: str = "") -> None:
        """Take down the messages of this severity, and any that reads as `message`."""
        for earlier in [*self._notifications]:
            if earlier.severity == severity or earlier.message == message:
                self._unnotify(earlier)

    def do(self, name: str, argument: str = "") -> None:
        """Carry out an action from the table."""
        action = ACTIONS[name]
        if not action.available(self):
            wait = f" Wait for the run, or stop it with {self.keymap.short('stop')}." * running(self)
            raise UsageError(f"/{name} has nothing to act on just now.{wait}")
        self.attempt(resolve(action.handler), argument)

    def attempt(self, handler: Callable[..., Awaitable[object] | None], argument: str | None = None) -> None:
        """Call a handler with the app, in a worker if it is async, and show any error that is the user's."""
        arguments = (self,) if argument is None else (self, argument)

        async def in_worker() -> None:
            try:
                await handler(*arguments)  # type: ignore[misc]
            except CouncilError as error:
                self.tell(str(error), "error")
            self.controller.changed()

        if inspect.iscoroutinefunction(handler):
            self.run_worker(in_worker())
            return
        try:
            handler(*arguments)
        except CouncilError as error:
            self.tell(str(error), "error")
        self.controller.changed()

    def action_do(self, name: str) -> None:
        self.do(name)

    def check_action(self, action: str, parameters: tuple[Any, ...]) -> bool:
        return action != "do" or ACTIONS[parameters[0]].available(self)

    def action_help_quit(self) -> None:
        """What ctrl+c does when there is no selection to copy."""
        if ACTIONS["stop"].available(self) and self.screen is self.main:
            self.do("stop")
        else:
            self.tell("Press ctrl+q to quit.")

    def _use_themes(self, wanted: str) -> None:
        themes, self._theme_problems = load_themes()
        self.theme_names = [theme.name for theme in themes]
        for theme in themes:
            self.register_theme(theme)
        if wanted not in self.theme_names:
            self._theme_problems.append(
                f"There is no theme {wanted}.{did_you_mean(wanted, self.theme_names)}"
            )
        self.theme = wanted if wanted in self.theme_names else "dark"

    def _fatal_error(self) -> None:
        from rich.traceback import Traceback

        # Textual's own traceback prints local variables, which may hold a key.
        self.panic(Traceback(show_locals=False))
