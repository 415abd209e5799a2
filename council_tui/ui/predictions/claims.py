"""The list of predictions, with its filters and its search."""

from collections import Counter
from collections.abc import Callable, Iterable
from datetime import date

from textual import on
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Input, Static

from council_tui.common.text import one_line
from council_tui.predictions import Prediction
from council_tui.predictions.prediction import by_urgency
from council_tui.predictions.scoring import brier_of
from council_tui.ui.dialogs import Field
from council_tui.ui.widgets.rows import Rows, cell, tabs

FILTERS = ("all", "due", "open", "resolved")
STATE_STYLES = {
    "due": "bold $text-warning",
    "open": "$text-primary",
    "yes": "$text-success",
    "no": "$text-error",
    "void": "$text-muted",
}


class Claims(Vertical):
    """A prediction that changes keeps its line until the filter does, so that no key hits its neighbour."""

    DEFAULT_CSS = """
    Claims {
        Field, Field:focus { height: 1; border: none; padding: 0 2; background: $panel; display: none; }
        &.-searching Field { display: block; }
    }
    """

    def __init__(self, today: Callable[[], date]) -> None:
        super().__init__(classes="panel")
        self.predictions: dict[str, Prediction] = {}
        self.rows: Rows[str] = Rows(self._line)
        self.search = Field(placeholder="Search claims, decisions, domains, models and ids")
        self._today = today
        self._filter = 0
        self._searchable: dict[str, str] = {}

    @property
    def selected(self) -> Prediction | None:
        return self.predictions.get(self.rows.selected or "")

    @property
    def searching(self) -> bool:
        return self.has_class("-searching")

    def compose(self) -> ComposeResult:
        yield self.search
        yield Static(f"  {'State':5} {'Date':10} {'Score':>5} {'Brier':>6}  Claim", classes="columns")
        yield self.rows

    def show(self, predictions: Iterable[Prediction]) -> None:
        self.predictions = {each.prediction_id: each for each in predictions}
        self._refilter()

    def update(self, prediction: Prediction) -> None:
        """Redraw one prediction, and bring the cursor to it."""
        key = prediction.prediction_id
        self.predictions[key] = prediction
        keys = self.rows.items if key in self.rows.items else [key, *self.rows.items]
        self.rows.show(keys, keys.index(key))
        self._retitle()

    def step_filter(self, step: int) -> None:
        self._filter = (self._filter + step) % len(FILTERS)
        self._refilter()

    def start_search(self) -> None:
        self.add_class("-searching")
        self.screen.set_focus(self.search)

    def end_search(self) -> None:
        """Show everything again, with the cursor still on what was found."""
        with self.search.prevent(Input.Changed):
            self.search.clear()
        self.remove_class("-searching")
        self.screen.set_focus(self.rows)
        self._refilter(keep=self.rows.selected)

    @on(Input.Changed)
    def _search(self, event: Input.Changed) -> None:
        event.stop()
        self._refilter()

    @on(Input.Submitted)
    def _go_to_matches(self, event: Input.Submitted) -> None:
        event.stop()
        self.screen.set_focus(self.rows)

    def _refilter(self, keep: str | None = None) -> None:
        found, today = list(self.predictions.values()), self._today()
        if self._filter:
            found = [each for each in found if each.state(today) == FILTERS[self._filter]]
        for word in self.search.value.casefold().split():
            found = [each for each in found if word in self._words(each)]
        keys = [each.prediction_id for each in by_urgency(found)]
        self.rows.show(keys, keys.index(keep) if keep and keep in keys else 0)
        self._retitle()

    def _words(self, each: Prediction) -> str:
        if (key := each.prediction_id) not in self._searchable:
            models = [forecaster.model for forecaster in (*each.voices, each.oracle) if forecaster]
            parts = (key, each.claim, each.decision, each.domain, each.winner or "", *set(models))
            self._searchable[key] = "\n".join(parts).casefold()
        return self._searchable[key]

    def _retitle(self) -> None:
        today = self._today()
        counts: Counter[str] = Counter(each.state(today) for each in self.predictions.values())
        counts["all"] = len(self.predictions)
        self.border_title = tabs([f"{name.title()} {counts[name]:,}" for name in FILTERS], self._filter)
        found = f"{len(self.rows.items):,} found · " if self.search.value else ""
        self.border_subtitle = f"{found}←→ Filter"

    def _line(self, key: str, width: int) -> Content:
        each = self.predictions[key]
        state = each.outcome or each.state(self._today())
        figure = "" if (error := brier_of(each.council_score, each.outcome)) is None else f"{error:.4f}"
        start = Content.assemble(
            cell(state, 6, STATE_STYLES[state]),
            (str(each.resolved_on or each.resolve_by), "$text-muted"),
            f" {each.council_score:5.0f} {figure:>6}  ",
        )
        return start + cell(one_line(each.claim[: 4 * width]), width - start.cell_length)
