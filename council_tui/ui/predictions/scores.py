"""The score table, with the calibration plot of whoever is under the cursor."""

from collections.abc import Callable, Collection
from datetime import date

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Static

from council_tui.predictions import Prediction, audit, report
from council_tui.predictions.scoring import RANDOM
from council_tui.ui.predictions.calibration import Calibration
from council_tui.ui.widgets.rows import Rows, cell, tabs

BAR = 10
NOTHING_SCORED = "Nothing is scored yet. Resolve a prediction with y or n, and everyone in it gets a score."


class Scores(Horizontal):
    """The audit is worked out only while it is in view, and after the rest of the screen is drawn."""

    DEFAULT_CSS = """
    Scores {
        .columns { text-align: right; padding-right: 2; }
        .note { padding: 0 1 0 2; color: $text-muted; }
        #caution { color: $text-warning; }
    }
    """

    def __init__(self, today: Callable[[], date]) -> None:
        super().__init__()
        self.rows: Rows[report.Standing] = Rows(_line, selectable=lambda line: line.score is not None)
        self._today = today
        self._predictions: Collection[Prediction] = ()
        self._window = 0
        self._stale = True

    def compose(self) -> ComposeResult:
        with Vertical(id="table", classes="panel") as table:
            table.border_subtitle = "←→ Period"
            yield Static(report.FIGURES, classes="columns")
            yield self.rows
            yield Static(id="caution", classes="note")
            yield Static(report.SCALE, classes="note")
        yield Calibration()

    def show(self, predictions: Collection[Prediction]) -> None:
        self._predictions, self._stale = predictions, True
        self.call_after_refresh(self.catch_up)

    def step_filter(self, step: int) -> None:
        self._window = (self._window + step) % len(report.WINDOWS)
        self.show(self._predictions)

    def on_show(self) -> None:
        self.call_after_refresh(self.catch_up)

    def catch_up(self) -> None:
        if not (self._stale and self.display):
            return
        self._stale = False
        days = list(report.WINDOWS.values())[self._window]
        scores = audit(self._predictions, days=days, today=self._today())
        lines, held = report.standings(scores), self.rows.selected
        self.rows.show(lines, next((at for at, line in enumerate(lines) if held and line.key == held.key), 0))
        self.query_one("#table").border_title = tabs(list(report.WINDOWS), self._window)

        nothing = f"Nothing was resolved in the last {days} days." if days else NOTHING_SCORED
        caution = report.caution(scores) if scores.council.n else nothing
        note = self.query_one("#caution", Static)
        note.update(caution or "")
        note.display = bool(caution)

    @on(Rows.Moved)
    def _plot(self, event: Rows.Moved) -> None:
        event.stop()
        if standing := self.rows.selected:
            self.query_one(Calibration).show(standing)


def _line(standing: report.Standing, width: int) -> Content:
    if standing.score is None:
        return Content.styled(standing.label, "bold $text-primary")
    edge = standing.score.edge_vs_random
    colour = "$text-muted" if not edge else "$text-success" if edge > 0 else "$text-error"
    figures = Content(standing.figures).stylize(colour, 7, 14).stylize("$text-muted", 14)
    room = width - figures.cell_length - 2
    if room > 36 + 2 * BAR:
        figures = Content.assemble((_edge_bar(edge or 0), colour), " ", figures)
        room = width - figures.cell_length - 2
    # A model's own name tells it from the others better than its provider's does.
    label = standing.label if len(standing.label) <= room else standing.label.rpartition("/")[2]
    return cell(label, room) + " " + figures


def _edge_bar(edge: float) -> str:
    """To the right when better than always saying 50, and to the left when worse."""
    bar = "━" * min(BAR, round(abs(edge) / RANDOM * BAR))
    return f"{bar if edge < 0 else '':>{BAR}}│{bar if edge > 0 else '':<{BAR}}"
