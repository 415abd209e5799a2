"""One prediction in full: the claim in its own words, and what everyone said of it."""

from collections.abc import Callable, Iterator
from datetime import date

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from council_tui.common.text import counted, one_line
from council_tui.predictions import Prediction
from council_tui.predictions.report import OUTCOMES
from council_tui.predictions.scoring import brier_of
from council_tui.ui.dialogs import key_hints
from council_tui.ui.predictions.claims import STATE_STYLES
from council_tui.ui.widgets.rows import cell

# A pasted decision can run to pages, which would slow every step of the cursor.
SHOWN_CHARACTERS = 4_000
BAR = 10


class Detail(VerticalScroll, can_focus=False):
    DEFAULT_CSS = """
    Detail { padding: 0 0 0 2; scrollbar-size-vertical: 1; scrollbar-gutter: stable; }
    """

    def __init__(self, today: Callable[[], date]) -> None:
        super().__init__(classes="panel")
        self._today = today
        self._prediction: Prediction | None = None
        self._text = Static()

    def compose(self) -> ComposeResult:
        yield self._text

    def show(self, prediction: Prediction | None) -> None:
        self._prediction = prediction
        if prediction is None:
            self.border_title = "Claim"
            self._text.update(Content.styled("Nothing matches. Try another filter or search.", "$text-muted"))
        else:
            self.border_title = "Claim" if prediction.outcome else "Did this claim come true?"
            self._text.update(Content("\n").join(self._lines(prediction)))
        self.scroll_home(animate=False, immediate=True)
        self.call_after_refresh(self._offer_more)

    def turn_page(self) -> None:
        """Down by a page, and from the end back to the top."""
        at_end = self.scroll_y >= self.max_scroll_y
        self.scroll_to(y=0 if at_end else self.scroll_y + self.size.height - 1, animate=False)

    def on_resize(self) -> None:
        self.show(self._prediction)

    def _offer_more(self) -> None:
        self.border_subtitle = "space More" if self.max_scroll_y else ""

    def _lines(self, prediction: Prediction) -> Iterator[Content]:
        yield Content.styled(one_line(prediction.claim, SHOWN_CHARACTERS), "bold")
        yield self._status(prediction)
        yield Content()
        yield from self._forecasts(prediction)
        yield Content()
        yield Content.assemble(("Decision ", "$text-muted"), one_line(prediction.decision, SHOWN_CHARACTERS))
        origin = f"{prediction.domain} · made {prediction.computed_at[:10]} · {prediction.prediction_id}"
        yield Content.styled(one_line(origin), "$text-muted")

    def _status(self, prediction: Prediction) -> Content:
        if outcome := prediction.outcome:
            state = (OUTCOMES[outcome].capitalize(), STATE_STYLES[outcome])
            keys = key_hints(("r", "Reopen"))
            return Content.assemble(state, (f" · {prediction.resolved_on}  ", "$text-muted"), keys)
        days = (prediction.resolve_by - self._today()).days
        span = counted(abs(days), "day")
        when = f"Due in {span}" if days > 0 else f"Due {span} ago" if days else "Due today"
        keys = key_hints(("y", "It came true"), ("n", "It did not"), ("v", "Cannot be known"))
        return Content.assemble((when, STATE_STYLES[prediction.state(self._today())]), "  ", keys)

    def _forecasts(self, prediction: Prediction) -> Iterator[Content]:
        verdict = prediction.recommendation.upper() + (f": {prediction.winner}" if prediction.winner else "")
        forecasts = [("Council", prediction.council_score, verdict, "bold")]
        if oracle := prediction.oracle:
            forecasts += [
                ("Oracle", oracle.score, f"{oracle.recommendation.upper()} · {oracle.model}", "bold")
            ]
        if prediction.user_score is not None:
            forecasts += [("You", prediction.user_score, "", "bold")]
        forecasts += [(voice.voice_display, voice.score, voice.model, "") for voice in prediction.voices]
        for name, score, note, style in forecasts:
            yield self._forecast(name, score, brier_of(score, prediction.outcome), note, style)

    def _forecast(self, name: str, score: float, error: float | None, note: str, style: str) -> Content:
        filled = round(score * BAR / 100)
        start = Content.assemble(
            cell(one_line(name), 16, style),
            (f" {score:3.0f} ", style),
            ("━" * filled, "$text-primary"),
            ("·" * (BAR - filled), "$text-muted"),
            " " if error is None else f" Brier {error:.4f} ",
        )
        room = self.scrollable_content_region.width - start.cell_length - 1
        return start + " " + cell(one_line(note), room, style or "$text-muted") if room > 3 else start
