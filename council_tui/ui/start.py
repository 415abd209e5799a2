"""What waits until the screen is up, so that the app is ready for typing at once."""

import asyncio
from importlib import import_module
from typing import TYPE_CHECKING

from council_tui.ui.actions import resolve

if TYPE_CHECKING:
    from council_tui.ui.app import CouncilApp


async def after_first_paint(app: "CouncilApp") -> None:
    # Before anything is awaited, so that even a question that was typed ahead is saved.
    keeper = app.keeper
    interrupted = keeper.start()
    if session := keeper.to_resume:
        resolve("history.resuming:resume")(app, session, reseat=False)
    elif interrupted:
        await resolve("history.resuming:offer")(app, interrupted)

    await asyncio.to_thread(_warm_up)
    app.controller.look_up_seats()
    resolve("workbench.preload:watch")(app)
    app.run_worker(keeper.count_due())
    if not app.controller.lineup.seats:
        await resolve("workbench.first_start:offer")(app)


def _warm_up() -> None:
    """Load now what the first question would otherwise wait for."""
    for module in ("common.http_client", "ui.commands.asking", "ui.workbench.preload"):
        import_module(f"council_tui.{module}")
    import_module("httpx")
    import_module("council_tui.ui.markdown.view").warm_up()
