"""The workbench's entries in the action table."""

from council_tui.ui.app import CouncilApp
from council_tui.ui.workbench.models_screen import ModelsScreen


def models(app: CouncilApp, argument: str) -> None:
    """Open the models screen. `/models NAME` goes on to offer that pull."""
    app.push_screen(ModelsScreen(app, argument.strip()))
