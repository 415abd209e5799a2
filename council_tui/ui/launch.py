"""Starting the full-screen app."""

from council_tui.settings.config import Config
from council_tui.settings.lineup import Lineup
from council_tui.settings.memory import Memory
from council_tui.ui.app import CouncilApp


def launch(config: Config, memory: Memory, lineup: Lineup) -> int:
    app = CouncilApp(config, memory, lineup)
    app.run()
    return app.return_code or 0
