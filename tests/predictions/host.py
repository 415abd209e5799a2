"""The least app that can show the Brier view."""

from textual.app import App

from council_tui.ui.predictions.screen import PredictionsScreen
from council_tui.ui.themes import load_themes
from tests.predictions.samples import TODAY


class Host(App):
    def __init__(self, log, theme="dark"):
        super().__init__()
        self.predictions = log
        self.dismissed_with = []
        for each in load_themes()[0]:
            self.register_theme(each)
        self.theme = theme

    def on_mount(self):
        self.push_screen(PredictionsScreen(self.predictions, today=lambda: TODAY), self.dismissed_with.append)
