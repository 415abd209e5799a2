"""The main screen: it lays out the widgets, and draws them from the controller."""

from typing import TYPE_CHECKING

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.screen import Screen
from textual.widgets import OptionList, TextArea

from council_tui.ui import chrome
from council_tui.ui.actions import Scope, bindings_for
from council_tui.ui.modes import view_of
from council_tui.ui.slash import completions
from council_tui.ui.welcome import welcome
from council_tui.ui.widgets import roster
from council_tui.ui.widgets.line import KEY, MUTED, Line
from council_tui.ui.widgets.prompt import Prompt
from council_tui.ui.widgets.stage import Stage

if TYPE_CHECKING:
    from council_tui.ui.app import CouncilApp

_SIDEBAR_FROM_WIDTH = 110
_COMMAND_CHARACTERS = 500


class MainScreen(Screen[None]):
    DEFAULT_CSS = """
    MainScreen {
        overflow: hidden;
        #header, #footer { background: $surface; }
        #asking { height: auto; background: $panel; }
        #caret { width: 3; }
    }
    """
    BINDINGS = [*bindings_for("anywhere")]
    AUTO_FOCUS = "Prompt"

    def __init__(self, app: "CouncilApp") -> None:
        super().__init__()
        self._app, self._controller = app, app.controller
        self.roster = roster.Roster(app.controller.colours)
        self.stage = Stage(app.controller.colours)
        self.prompt = Prompt(lambda text: completions(app, text))
        self.prompt.submit_keys = app.keymap.keys("send")
        self.prompt.newline_keys = [*app.keymap.keys("newline"), "enter"]
        names = ("header", "seats", "question", "banner", "notes", "hints", "caret", "footer")
        self._lines = {name: Line(id=name) for name in names}
        self._command = ""

    def compose(self) -> ComposeResult:
        lines = self._lines
        yield lines["header"]
        yield lines["seats"]
        with Horizontal():
            yield self.roster
            yield Vertical(lines["question"], lines["banner"], self.stage, lines["notes"])
        yield lines["hints"]
        yield Horizontal(lines["caret"], self.prompt, id="asking")
        yield lines["footer"]

    @property
    def scope(self) -> Scope:
        return "roster" if self.roster.has_focus else "pane" if self.stage.has_focus_within else "prompt"

    def draw(self, *, only_text: bool = False) -> None:
        place = self._controller.place
        if not only_text:
            self._draw_surroundings()
        if exchange := place.exchange:
            self.stage.show(view_of(exchange.job.mode).scene(exchange, place.page), (exchange, place.page))
        else:
            width = self._app.size.width - roster.WIDTH * self.roster.display
            self.stage.show(welcome(self._app, max(width - 4, 30)), None)

    def go_to_roster(self) -> None:
        self.roster.display = True
        self.set_focus(self.roster)

    def on_mount(self) -> None:
        self.draw()

    def on_resize(self) -> None:
        self._controller.changed()

    on_screen_resume = on_descendant_focus = on_descendant_blur = on_resize

    @on(OptionList.OptionHighlighted)
    def _seat_pointed_at(self) -> None:
        self._controller.changed()

    @on(TextArea.Changed)
    def _typed(self) -> None:
        text = self.prompt.text
        command = text if text[:1] in ("/", "@") and len(text) < _COMMAND_CHARACTERS else ""
        if command != self._command:
            self._command = command
            self._controller.changed()

    @on(Prompt.Submitted)
    def _submitted(self, event: Prompt.Submitted) -> None:
        from council_tui.ui.commands.asking import submit

        self._app.attempt(submit, event.text)

    def _draw_surroundings(self) -> None:
        app, controller, scope = self._app, self._controller, self.scope
        seats, shown, full = controller.lineup.seats, controller.shown, app.size.width - 2
        controller.colours.keep_apart([seat.label for seat in seats])
        if shown:
            controller.colours.keep_apart([who.name for who in shown.participants.values()])
        sidebar = scope == "roster" or (app.size.width >= _SIDEBAR_FROM_WIDTH and not self.stage.zoomed)
        width = full - roster.WIDTH * sidebar
        self.roster.display = sidebar
        self.roster.show(seats, controller.infos)
        self.prompt.placeholder = "Ask a follow-up" if shown else "Ask the council"

        in_panes = [who.name for who in shown.participants.values()] if shown else None
        seats_in_view = (
            sidebar or self.stage.zoomed or in_panes == [seat.label for seat in seats if seat.enabled]
        )
        page = controller.place.page
        banner = view_of(shown.job.mode).banner if shown and not self.stage.zoomed else None
        parts = {
            "header": chrome.header(controller, full),
            "seats": [] if seats_in_view else roster.roster_strip(seats, controller.colours, full),
            "question": chrome.question(controller, width),
            "banner": controller.colours.filled_in(banner(shown, page, width)) if banner and shown else [],
            "notes": chrome.notes(controller, width),
            "hints": chrome.hints(app, scope, self._command, full),
            "caret": [(">", KEY if scope == "prompt" else MUTED)],
            "footer": chrome.footer(app, scope, full),
        }
        for name, line in self._lines.items():
            line.show(parts[name])
