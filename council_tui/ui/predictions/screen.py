"""The Brier view: its layout, its keys, and the changes that they make to the log."""

import asyncio
from collections.abc import Callable
from datetime import date
from functools import partial

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container
from textual.content import Content
from textual.widgets import Static

from council_tui.common.errors import CouncilError
from council_tui.common.text import one_line
from council_tui.predictions import Outcome, PredictionLog, parse_resolve_by, report, to_csv
from council_tui.predictions.dates import DATE_HINT
from council_tui.predictions.log import Change
from council_tui.ui.dialogs import AskText, save_text
from council_tui.ui.predictions.claims import Claims
from council_tui.ui.predictions.detail import Detail
from council_tui.ui.predictions.scores import Scores
from council_tui.ui.screens.page import Page
from council_tui.ui.widgets.rows import Rows

EMPTY = """\
[b]No predictions yet[/b]

[$text-accent]1[/]  Put a choice to the council in Decision mode. Each voice
   gives its odds on one claim, and they are logged here.

[$text-accent]2[/]  When you know whether the claim came true, come back
   and say so with one key.

[$text-accent]3[/]  See which voices and models were worth listening to,
   and whether you did better yourself."""
# The claim itself offers y, n and v, in full words.
_CLAIM_KEYS = (
    ("tab", "Scores"),
    ("enter", "Open"),
    ("/", "Search"),
    ("d", "Date"),
    ("u", "Undo"),
    ("x", "Export"),
    ("esc", "Back"),
)


class PredictionsScreen(Page[str | None]):
    """Dismissed with the id of a session to open, or with None."""

    DEFAULT_CSS = """
    PredictionsScreen {
        #heading { height: 1; padding: 0 1; background: $surface; }
        #notice { padding: 0 1; max-height: 4; display: none; }
        #empty { display: none; height: 1fr; align: center middle; }
        #empty Static { width: auto; }
        #book, Scores { height: 1fr; }
        #table { width: 3fr; }
        Calibration.panel { width: 2fr; min-width: 34; }
        Scores { display: none; }
        &.-scores Scores, &.-wide.-tall Scores { display: block; }
        &.-scores #book { display: none; }
        &.-wide.-tall #book { display: block; }
        &.-wide #book { layout: horizontal; }
        &.-wide Claims, &.-wide #table { width: 5fr; }
        &.-wide Detail, &.-wide Calibration.panel { width: 4fr; }
        &.-empty #empty { display: block; }
        &.-empty #pages { display: none; }
    }
    """
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (130, "-wide")]
    VERTICAL_BREAKPOINTS = [(0, "-short"), (38, "-tall")]
    AUTO_FOCUS = "Claims Rows"
    # All have priority, as the cursor's keys do: "down, y" must never resolve the line above.
    BINDINGS = [
        Binding("y", "resolve('yes')", priority=True),
        Binding("n", "resolve('no')", priority=True),
        Binding("v", "resolve('void')", priority=True),
        Binding("r", "reopen", priority=True),
        Binding("u", "undo", priority=True),
        Binding("d", "change_date", priority=True),
        Binding("slash", "search", priority=True),
        Binding("enter,o", "open_session", priority=True),
        Binding("space", "more", priority=True),
        Binding("left,h", "filter(-1)", priority=True),
        Binding("right,l", "filter(1)", priority=True),
        Binding("down", "matches"),
        Binding("x", "export", priority=True),
        Binding("tab,shift+tab", "scores", priority=True),
        Binding("tab,shift+tab", "claims", priority=True),
        Binding("ctrl+l", "dismiss"),
        Binding("escape", "back", priority=True),
    ]

    def __init__(self, log: PredictionLog, *, today: Callable[[], date] = date.today) -> None:
        super().__init__()
        self._prediction_log = log
        self._today = today
        self._claims, self._detail = Claims(today), Detail(today)
        self._scores = Scores(today)
        self._changes: list[Change] = []

    def compose(self) -> ComposeResult:
        yield Static(Content.styled("Predictions", "bold"), id="heading")
        yield Container(Static(EMPTY), id="empty")
        yield Container(Container(self._claims, self._detail, id="book"), self._scores, id="pages")
        yield Static(id="notice")
        yield self.key_line

    async def on_mount(self) -> None:
        try:
            contents = await asyncio.to_thread(self._prediction_log.load)
        except CouncilError as error:
            self.query_one("#empty Static", Static).update("The prediction log could not be read.")
            self.add_class("-empty")._offer_keys()
            self._tell(str(error), "$text-error")
            return
        if not contents.records:
            self.add_class("-empty")._offer_keys()
        self._claims.show(contents.records)
        self._scores.show(self._claims.predictions.values())
        if contents.warning:
            self._tell(contents.warning, "$text-warning")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        typing, on_scores = self.focused is self._claims.search, self.focused is self._scores.rows
        if self.has_class("-empty"):
            return action in ("back", "dismiss")
        match action:
            case "resolve" | "reopen" | "undo" | "change_date" | "open_session" | "more" | "search":
                return not (typing or on_scores)
            case "filter" | "export":
                return not typing
            case "matches":
                return typing
            case "scores" | "claims":
                return on_scores == (action == "claims")
        return True

    @on(Rows.Moved)
    def _show_selected(self, event: Rows.Moved) -> None:
        event.stop()
        self._detail.show(self._claims.selected)

    def on_descendant_focus(self) -> None:
        self.set_class(self.focused is self._scores.rows, "-scores")
        self._offer_keys()

    def _offer_keys(self) -> None:
        if self.has_class("-empty"):
            self.key_line.show(("esc", "Back"))
        elif self.focused is self._claims.search:
            self.key_line.show(("enter", "Go to the matches"), ("esc", "Show all"))
        elif self.focused is self._scores.rows:
            self.key_line.show(("tab", "Predictions"), ("↑↓", "Move"), ("x", "Export"), ("esc", "Back"))
        else:
            self.key_line.show(*_CLAIM_KEYS)

    async def action_resolve(self, outcome: Outcome) -> None:
        await self._amend(lambda key: self._prediction_log.resolve(key, outcome, on=self._resolved_on(key)))

    async def action_reopen(self) -> None:
        await self._amend(self._prediction_log.reopen)

    async def action_undo(self) -> None:
        if not self._changes:
            self._tell("Nothing to undo. To take back an earlier outcome, press r on it.")
            return
        change = self._changes.pop()
        if undone := await self._write(lambda: self._prediction_log.undo(change)):
            self._tell(f"Undone. {report.describe(undone)}")

    def action_change_date(self) -> None:
        def parse(text: str) -> date:
            return parse_resolve_by(text, self._today())

        async def apply(text: str | None) -> None:
            if text and text != current:
                await self._amend(lambda key: self._prediction_log.set_date(key, parse(text)))

        if prediction := self._claims.selected:
            current = str(prediction.resolve_by)
            self.app.push_screen(AskText("Resolve by", current, hint=DATE_HINT, check=parse), apply)

    def action_open_session(self) -> None:
        if (prediction := self._claims.selected) and prediction.session_id:
            self.dismiss(prediction.session_id)
        elif prediction:
            self._tell("The conversation that made this prediction was not saved.")

    @work(exclusive=True)
    async def action_export(self) -> None:
        everything = list(self._claims.predictions.values())
        text = await asyncio.to_thread(to_csv, everything, for_file=True, today=self._today())
        await save_text(self.app, text, "predictions.csv")

    def action_search(self) -> None:
        self._claims.start_search()

    def action_matches(self) -> None:
        self.set_focus(self._claims.rows)

    def action_more(self) -> None:
        self._detail.turn_page()

    def action_filter(self, step: int) -> None:
        (self._scores if self.focused is self._scores.rows else self._claims).step_filter(step)

    def action_scores(self) -> None:
        self.add_class("-scores").set_focus(self._scores.rows)
        self._scores.catch_up()

    def action_claims(self) -> None:
        self.remove_class("-scores").set_focus(self._claims.rows)

    def action_back(self) -> None:
        if self._claims.searching and self.focused is not self._scores.rows:
            self._claims.end_search()
        else:
            self.dismiss(None)

    def _resolved_on(self, key: str) -> date:
        return self._claims.predictions[key].resolved_on or self._today()

    async def _amend(self, amend: Callable[[str], Change]) -> None:
        key = self._claims.rows.selected
        if key and (change := await self._write(partial(amend, key))):
            if change.before != change.after:
                self._changes.append(change)
            self._tell(report.describe(change))

    async def _write(self, write: Callable[[], Change]) -> Change | None:
        self._tell("Saving…", "$text-muted")  # Later keys wait their turn, for seconds if the log is held.
        try:
            change = await asyncio.to_thread(write)
        except CouncilError as error:
            self._tell(str(error), "$text-error")
            return None
        self._claims.update(change.after)
        self._scores.show(self._claims.predictions.values())
        return change

    def _tell(self, message: str, style: str = "") -> None:
        """Say it under the panels, where a toast would cover the claim."""
        notice = self.query_one("#notice", Static)
        notice.update(Content.styled(one_line(message), style))
        notice.display = True
