"""The main screen: it lays out the widgets, and draws them from the controller."""

from typing import TYPE_CHECKING

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.geometry import Size
from textual.screen import Screen
from textual.widgets import OptionList, TextArea

from council_tui.engine.modes import MODES
from council_tui.ui import chrome, key_lines
from council_tui.ui.actions import Scope, bindings_for
from council_tui.ui.modes import view_of
from council_tui.ui.slash import completions
from council_tui.ui.welcome import invitation, welcome
from council_tui.ui.widgets import roster
from council_tui.ui.widgets.line import KEY, MUTED, Line
from council_tui.ui.widgets.prompt import Prompt
from council_tui.ui.widgets.stage import Stage

if TYPE_CHECKING:
    from council_tui.ui.app import CouncilApp

_SIDEBAR_FROM_WIDTH = 110
_COMMAND_CHARACTERS = 500
_BLANK = [("", "")]


class MainScreen(Screen[None]):
    DEFAULT_CSS = """
    MainScreen {
        overflow: hidden;
        #header, #footer { background: $surface; }
        #asking { height: auto; background: $panel; }
        #caret { width: 3; }
        &.-covered Toast { display: none; }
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
            self._draw_roster()
        if exchange := place.exchange:
            self.stage.show(view_of(exchange.job.mode).scene(exchange, place.page), (exchange, place.page))
        else:
            width = self._app.size.width - roster.WIDTH * self.roster.display
            self.stage.show(welcome(self._app, max(width - 4, 30)), None)
        if not only_text:
            self._draw_lines()

    def go_to_roster(self) -> None:
        self.roster.display = True
        self.set_focus(self.roster)

    def on_mount(self) -> None:
        self.draw()

    def on_resize(self) -> None:
        self._controller.changed()

    on_screen_resume = on_screen_suspend = on_descendant_focus = on_descendant_blur = on_resize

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

    @on(Line.Clicked)
    def _clicked(self, event: Line.Clicked) -> None:
        word = event.parts[-1][0].strip(" []").lower()
        keys = [text.strip() for text, style in event.parts[-2:] if style == KEY]
        if event.line.id == "header" and word in MODES:
            self._app.do("mode", word)
        elif event.line.id in ("question", "notes") and self._controller.shown:
            self._app.do("question")
        elif event.line.id == "seats":
            self.go_to_roster()
        elif word and keys and (command := key_lines.command_for(self._app, self.scope, keys[-1])):
            self._app.attempt(lambda app: app.do(*command))

    @on(Prompt.Submitted)
    def _submitted(self, event: Prompt.Submitted) -> None:
        from council_tui.ui.commands.asking import submit

        self._app.attempt(submit, event.text)

    def _draw_roster(self) -> None:
        controller, seats = self._controller, self._controller.lineup.seats
        controller.colours.keep_apart([seat.label for seat in seats])
        if shown := controller.shown:
            controller.colours.keep_apart([who.name for who in shown.participants.values()])
        roomy = self._app.size.width >= _SIDEBAR_FROM_WIDTH and not self.stage.zoomed
        self.roster.display = roomy or self.scope == "roster"
        self.roster.show(seats, controller.infos)

    def _draw_lines(self) -> None:
        app, controller, scope = self._app, self._controller, self.scope
        seats, shown, full = controller.lineup.seats, controller.shown, app.size.width - 2
        room = Size(full - roster.WIDTH * self.roster.display, app.size.height)
        self.prompt.placeholder = invitation(controller.lineup.mode, asked=shown is not None)

        in_panes = [card.seat for card in self.stage.cards if card.seat]
        labels = [seat.label for seat in seats if seat.enabled]
        as_seated = shown is not None and in_panes[: len(shown.job.seats)] == labels
        seats_in_view = self.roster.display or self.stage.zoomed or as_seated
        page, uncovered = controller.place.page, app.screen_stack[-1:] == [self]
        self.set_class(not uncovered, "-covered")  # The screen on top shows the messages too.
        banner = view_of(shown.job.mode).banner if shown and not self.stage.zoomed else None
        parts = {
            "header": chrome.header(controller, full),
            "seats": [] if seats_in_view else roster.roster_strip(seats, controller.colours, full),
            "question": chrome.question(controller, room),
            "banner": controller.colours.filled_in(banner(shown, page, room.width))
            if banner and shown
            else [],
            "notes": chrome.notes(controller, room),
            # Behind a dialog these keys do nothing, and would be taken for the dialog's own.
            "hints": key_lines.hints(app, scope, self._command, full) if uncovered else _BLANK,
            "caret": [(">", KEY if scope == "prompt" else MUTED)],
            "footer": key_lines.footer(app, scope, full) if uncovered else _BLANK,
        }
        for name, line in self._lines.items():
            line.show(parts[name])
