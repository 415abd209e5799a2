"""Starting the full-screen app, and ending it well when the system says so."""

import asyncio
import os
import signal
import sys
from collections.abc import Collection
from contextlib import suppress
from threading import Timer
from typing import TYPE_CHECKING

from council_tui.settings.config import Config
from council_tui.settings.lineup import Lineup
from council_tui.settings.memory import Memory
from council_tui.ui.app import CouncilApp

if TYPE_CHECKING:
    from council_tui.sessions.loading import Session

_PARTING_SECONDS = 1.7


def launch(
    config: Config, memory: Memory, lineup: Lineup, session: "Session | None", named: Collection[str]
) -> int:
    """`named` are the models that the command line itself names."""
    app = CouncilApp(config, memory, lineup)
    app.controller.named = named
    if app.console.color_system == "standard" and not (memory.theme or config.theme):
        app.theme = "ansi"  # Rounded to 16 colours, the dark theme is grey on grey.
    if session:
        app.keeper.to_resume = session
    asyncio.run(_run(app))
    with suppress(OSError):
        for notice in app.keeper.verdicts.untold():
            print(notice, file=sys.stderr, flush=True)
        if not app.return_code and (log := app.keeper.log) and log.is_saved:
            print(f"To go on with this conversation: council --resume {log.id}", flush=True)
    return app.return_code or 0


async def _run(app: CouncilApp) -> None:
    if sys.platform != "win32":
        for number in (signal.SIGHUP, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, _leave, app, 128 + number)
    await app.run_async()


def _leave(app: CouncilApp, status: int) -> None:
    if app.return_code is not None:
        return  # A hang-up comes twice: from the terminal, and from the shell.
    app.exit(return_code=status)
    app.controller.council.cancel()
    # All is saved by now. A thread that is deep in a PDF, or a stalled terminal, must not hold the exit up.
    deadline = Timer(_PARTING_SECONDS, os._exit, (status,))
    deadline.daemon = True
    deadline.start()
