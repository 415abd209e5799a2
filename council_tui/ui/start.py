"""What waits until the screen is up, so that the app is ready for typing at once."""

import asyncio
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from council_tui.ui.app import CouncilApp


async def after_first_paint(app: "CouncilApp") -> None:
    await asyncio.to_thread(_warm_up)
    app.controller.look_up_seats()
    if not app.controller.lineup.seats:
        app.do("add")


def _warm_up() -> None:
    """Load now what the first question would otherwise wait for."""
    for module in ("council_tui.common.http_client", "httpx", "council_tui.ui.commands.asking"):
        import_module(module)
    import_module("council_tui.ui.markdown.view").warm_up()
